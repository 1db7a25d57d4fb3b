"""A case as its commands report it. The fields are the JSON's fields, and all its text is redacted."""

from dataclasses import dataclass, field

from sleuth.case.checkpoints import Checkpoint
from sleuth.case.entries import Applied, Check, Consent, Noted, Place, Reclassified, Run, Sign, Skip
from sleuth.case.ladder import Proof
from sleuth.case.memory.model import Recurrence
from sleuth.case.plan import Refusal
from sleuth.case.verdicts import Verdict
from sleuth.techniques.report import Step


@dataclass(frozen=True, slots=True, kw_only=True)
class Loop:
    """The attempt to reproduce the failure."""

    command: str
    verdict: str
    runs: int
    failed: int
    all_runs: int
    all_failed: int
    """With those of the experiments."""
    symptom: str
    test: str | None
    fingerprint: str | None
    match: str | None
    """With the symptom, as `run --report` gives it."""
    match_reason: str | None
    secrets: tuple[str, ...]
    """The variables that a replay needs."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sought:
    """An observation, as it was planned."""

    name: str
    meaning: str
    path: str | None
    line: int | None
    when: str | None
    capture: tuple[str, ...]
    tag: str | None
    """Set where the probe is written by hand."""
    hypotheses: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    observation: str
    present: bool
    run: str
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Separation:
    confound: str
    observations: tuple[str, ...]
    """Present under the hypothesis, and absent under the confound."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    name: str
    mechanism: str
    parent: str | None
    present: tuple[str, ...]
    absent: tuple[str, ...]
    confounds: tuple[Separation, ...]
    versions: int
    """In how many forms it has been planned."""
    earlier: tuple[str, ...]
    """The verdict on each earlier form that said or showed something else, with its mechanism."""
    verdict: Verdict | None
    reason: str | None
    runs: tuple[str, ...]
    evidence: tuple[Quote, ...]
    level_after: int | None = None
    """The case's level after the last test of it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    text: str
    proof: Proof
    hypotheses: tuple[str, ...]
    """The most exact is last."""
    wrong_if: tuple[str, ...]
    """What would have made it wrong, each with where it was looked for."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    title: str | None
    """Set for an option of `sleuth fix`."""
    applied: bool
    proof: str
    base: str | None
    files: tuple[str, ...]
    diff: str
    confidence: float | None
    regression_test: str | None
    """What fails without it and passes with it."""
    no_seam: str | None
    """Why there is no right place for a regression test."""
    accepted: tuple[Consent, ...]
    warnings: tuple[str, ...]
    changed_since: tuple[str, ...] = ()
    """In an open case, the files that are no longer as they were verified."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    entry: int
    time: str
    level: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseReport:
    name: str
    level: int
    basis: str
    closed: bool
    headline: str
    symptom: str | None
    class_: str
    severity: str | None
    technique: str | None
    origin: Place | None
    suspects: tuple[Place, ...]
    changed: tuple[str, ...]
    ruled_out: tuple[str, ...]
    good: str | None
    recent_commits: tuple[str, ...]
    environment: str
    missing_evidence: tuple[str, ...]
    compounds: tuple[str, ...]
    handoffs: tuple[str, ...]
    prevention: tuple[str, ...]
    reproduced: bool
    reproduction: Loop | None
    ways_to_reproduce: tuple[str, ...]
    ledger: tuple[Noted, ...]
    reclassified: tuple[Reclassified, ...]
    skipped_gates: tuple[Skip, ...]
    techniques: tuple[Applied, ...]
    control: str | None
    observations: tuple[Sought, ...]
    hypotheses: tuple[Card, ...]
    verdicts: dict[str, Verdict]
    cause: Cause | None
    fix: Fix | None
    """Set at level 4."""
    cleanup: tuple[Check, ...]
    checkpoints: tuple[Checkpoint, ...]
    timeline: tuple[Moment, ...]
    active_minutes: float
    journal: str
    next: Step | None
    shortcut: Step | None = None
    """A technique that has not been tried, and that may find the cause without a plan."""
    signs: tuple[Sign, ...] = ()
    recurrences: tuple[Recurrence, ...] = ()
    """From `open`."""
    refusals: tuple[Refusal, ...] = ()
    """Why a plan was not frozen."""
    runs: tuple[Run, ...] = ()
    """Those that this command made."""
    written: str | None = None
    """A file that this command wrote."""
    notes: tuple[str, ...] = ()
    redacted: dict[str, int] = field(default_factory=dict)
    exit_status: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Listed:
    name: str
    level: int | None
    """None if its journal cannot be read; `headline` then says why."""
    closed: bool
    headline: str
    updated: str | None


@dataclass(frozen=True, slots=True)
class CaseList:
    cases: tuple[Listed, ...]

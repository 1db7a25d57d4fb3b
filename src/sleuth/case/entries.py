"""What a journal records. These names and fields are the stored format: add to them, and change none."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sleuth.case.plan import Plan

GONE, GUARDED, NO_PROBES, EXPLAINED = "failure gone", "regression test", "probes removed", "cause stated"
NO_PLACE = "there is no right place for one"
"""The items of a closing."""


class Gate(StrEnum):
    REPRODUCTION = "reproduction"
    SEPARATION = "separation"
    ADDITIVE = "additive"
    CLEANUP = "cleanup"


class Topic(StrEnum):
    """What a note is about."""

    OBSERVATION = "observation"
    WHY = "why"
    QUESTION = "question"
    IMPACT = "impact"
    FIX = "fix"
    PREVENTION = "prevention"
    MISFIRE = "misfire"


@dataclass(frozen=True, slots=True, kw_only=True)
class Code:
    """The project's code at one moment, without hand-written probes."""

    commit: str | None = None
    files: dict[str, str | None] = field(default_factory=dict)
    """A digest for each file that differs from that commit. None for one that was deleted."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Opened:
    symptom: str | None = None
    """The user's own words, with only their secrets replaced."""
    changed: tuple[str, ...] = ()
    ruled_out: tuple[str, ...] = ()
    good: str | None = None
    recent_commits: tuple[str, ...] = ()
    environment: dict[str, Any] = field(default_factory=dict)
    """A snapshot, as `sleuth env` saves one."""
    code: Code | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    path: str
    line: int
    symbol: str | None = None
    confidence: str = ""
    variables: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Sign:
    """Words of the symptom or the output that point to a class."""

    failure_class: str
    quote: str
    meaning: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosed:
    headline: str
    failure_class: str
    level: int
    severity: str | None = None
    technique: str | None = None
    origin: Place | None = None
    suspects: tuple[Place, ...] = ()
    missing: tuple[str, ...] = ()
    compounds: tuple[str, ...] = ()
    handoffs: tuple[str, ...] = ()
    prevention: tuple[str, ...] = ()
    failure: dict[str, Any] | None = None
    """As `diagnose --json` gives it, from which a later algorithm can compute its fingerprint again."""
    origin_code: str | None = None
    """The line at its origin, which most traces do not quote."""
    signs: tuple[Sign, ...] = ()
    quoted: tuple[dict[str, Any], ...] = ()
    """The first suspects as `diagnose --json` gives them, with a few lines of their code as it was then."""


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredCommand:
    """A recipe in which `{secret:NAME}` stands for the value of the variable NAME."""

    words: tuple[str, ...]
    options: dict[str, str | float] = field(default_factory=dict)
    folder: str = "."
    secrets: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Reproduced:
    """An attempt to reproduce the failure, whatever came of it."""

    command: StoredCommand
    verdict: str
    runs: int
    failed: int
    symptom: str
    match: str | None = None
    match_reason: str | None = None
    marks: tuple[str, ...] = ()
    """What identifies the failure to the oracle."""
    test: str | None = None
    fails_alone: bool = False

    @property
    def is_faithful(self) -> bool:
        return self.failed > 0 and self.match != "lookalike"


@dataclass(frozen=True, slots=True, kw_only=True)
class Noted:
    text: str
    topic: Topic = Topic.OBSERVATION
    source: str | None = None
    supports: tuple[str, ...] = ()
    contradicts: tuple[str, ...] = ()
    next_test: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reclassified:
    failure_class: str
    reason: str


@dataclass(frozen=True, slots=True)
class Skip:
    gate: Gate
    reason: str
    problems: tuple[str, ...] = ()
    """What the gate would have stopped."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Planned:
    plan: Plan
    file: str
    code: Code
    keys: dict[str, str]
    """For each hypothesis, a digest of what it predicts and of the code. Only runs under the same key judge it."""
    skips: tuple[Skip, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Seen:
    """One observation in one run."""

    present: bool = False
    error: str | None = None
    """Why it is no evidence."""
    detail: str = ""
    quotes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    id: str
    failed: bool
    """Whether it showed the case's failure."""
    passed: bool = False
    ending: str = ""
    faults: tuple[str, ...] = ()
    """What makes all of its observations void."""
    seen: dict[str, Seen] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Tested:
    keys: dict[str, str]
    runs: tuple[Run, ...] = ()
    faults: tuple[str, ...] = ()
    """What makes all of its runs void."""
    skips: tuple[Skip, ...] = ()
    verdicts: dict[str, str] = field(default_factory=dict)
    """As they were announced. They are computed again from the runs whenever the case is read."""
    wrote: dict[str, str | None] = field(default_factory=dict)
    """A digest for each data file that the runs themselves changed."""


@dataclass(frozen=True, slots=True)
class Span:
    path: str
    start: int
    end: int

    def meets(self, other: "Span") -> bool:
        """An insertion or a removal has no lines of its own on one side, so neighbours count."""
        return self.path == other.path and self.start <= other.end + 1 and other.start <= self.end + 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Bisected:
    """What `fix` needs of a finished bisection, and what must still hold for that."""

    head: str
    files: dict[str, str | None]
    """A digest for each file that holds a blamed hunk."""
    report: dict[str, Any]
    """As `bisect --json` gives it, without its lists of commits and the lines of its hunks."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Applied:
    """A technique was used."""

    technique: str
    summary: str
    runs: int
    is_this_failure: bool
    is_finished: bool = True
    localizes: bool = False
    intervention: str | None = None
    """What was changed and what followed, if that confirmed a cause."""
    details: tuple[str, ...] = ()
    places: tuple[Span, ...] = ()
    """Where the cause stood in the code at that time."""
    bisected: Bisected | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Consent:
    """The user said that this test was wrong as it stood."""

    test: str | None
    what: str
    before: str | None = None
    after: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Verified:
    """A verification, whatever came of it."""

    verdict: str
    summary: str
    command: str
    is_own: bool
    """It ran the case's reproduction, and looked for the case's failure."""
    suite: str | None = None
    is_finished: bool = True
    runs: int = 0
    base: str | None = None
    files: tuple[str, ...] = ()
    diff: str = ""
    cured: tuple[str, ...] = ()
    new_tests: tuple[str, ...] = ()
    accepted: tuple[Consent, ...] = ()
    warnings: tuple[str, ...] = ()
    before: tuple[int, int] | None = None
    after: tuple[int, int] | None = None
    """How many runs failed, and how many were made, without the change and with it."""
    confidence: float | None = None
    code: Code = field(default_factory=Code)


@dataclass(frozen=True, slots=True, kw_only=True)
class Guard:
    """An option's regression test."""

    path: str | None
    """None if there is no right place for one."""
    name: str | None = None
    finding: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """A verified option."""

    number: int
    title: str
    source: str
    diff: str
    proof: str
    touches: tuple[Span, ...] = ()
    silences: bool = False
    is_at_the_cause: bool = False
    """It undoes or edits what the case had confirmed."""
    warnings: tuple[str, ...] = ()
    regression_test: Guard | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposed:
    summary: str
    runs: int
    is_this_failure: bool
    is_finished: bool = True
    options: tuple[Offer, ...] = ()
    applied: int | None = None
    """The option that was written to the working tree."""
    cause: str | None = None
    """The basis of level 3 at that time."""
    code: Code = field(default_factory=Code)


@dataclass(frozen=True, slots=True)
class Check:
    item: str
    is_met: bool
    detail: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Closed:
    checks: tuple[Check, ...]
    skips: tuple[Skip, ...] = ()
    regression_test: str | None = None
    """The tests, or the command, that failed before the fix and pass after it."""


Entry = (
    Opened | Diagnosed | Reproduced | Noted | Reclassified | Planned | Tested | Applied | Verified | Proposed | Closed
)

KINDS: dict[str, type[Entry]] = {
    "opened": Opened,
    "diagnosed": Diagnosed,
    "reproduced": Reproduced,
    "noted": Noted,
    "reclassified": Reclassified,
    "planned": Planned,
    "tested": Tested,
    "applied": Applied,
    "verified": Verified,
    "proposed": Proposed,
    "closed": Closed,
}

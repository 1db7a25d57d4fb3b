"""What triage concludes."""

from dataclasses import dataclass
from enum import StrEnum


class FailureClass(StrEnum):
    LOGIC_ERROR = "logic-error"
    RUNTIME_CRASH = "runtime-crash"
    DATA_INTEGRITY = "data-integrity"
    TIMING_RACE = "timing-race"
    PERFORMANCE = "performance"
    CONFIGURATION = "configuration"
    SECURITY = "security"
    INTEGRATION = "integration"
    TOOLING = "tooling"
    UNCLASSIFIED = "unclassified"


class Category(StrEnum):
    SYNTAX = "syntax"
    RUNTIME = "runtime"
    LOGIC = "logic"
    PERFORMANCE = "performance"
    INTEGRATION = "integration"
    DATA = "data"


class Severity(StrEnum):
    SEV1 = "SEV1"
    SEV2 = "SEV2"
    SEV3 = "SEV3"
    SEV4 = "SEV4"


class Shape(StrEnum):
    """How several symptoms belong together."""

    CASCADE = "cascade"
    COINCIDENCE = "coincidence"
    ENVIRONMENT_GHOST = "environment-ghost"
    SEVERAL_CLASSES = "several-classes"
    """A report names symptoms of two classes, and does not show whether they are a cascade or a coincidence."""


AFTER_OTHER_TESTS = "it fails only after other tests"
"""The meaning of the signal that an order-dependent test gives."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Signal:
    """Words of the input that point to a class."""

    class_: FailureClass
    quote: str
    meaning: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """What the repository shows about an error, in one sentence, and where."""

    text: str
    path: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    """A known error pattern that matched, filled in from what it captured."""

    pattern: str
    class_: FailureClass
    quote: str
    """The text that matched."""
    failure: int | None
    """The position of the first failure that it explains. None if it matched a line outside any failure."""
    cause: str
    check: str
    fix: str
    prevention: str
    findings: tuple[Finding, ...] = ()
    command: str | None = None
    """A shell line that makes the first check, to be run from the current folder. It changes nothing."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Technique:
    name: str
    cost: str
    action: str
    command: str | None
    """A shell line, to be run from the current folder."""
    template: str | None = None
    """A better line than `command`, once its words in capitals are filled in. CMD is a command that shows the fault."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Compound:
    shape: Shape
    reason: str
    action: str
    groups: tuple[tuple[int, ...], ...] = ()
    """Positions in the list of failures. A cascade's earliest comes first; a coincidence has one for each bug."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Handoff:
    """Whom to call, and what to do until they answer."""

    to: str
    when: str
    step: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Triage:
    failure: int | None
    """The position of the failure that is classified. None for a report without one."""
    class_: FailureClass
    signals: tuple[Signal, ...]
    """For the class, strongest first."""
    against: tuple[Signal, ...]
    """Those that point to another class, or deny this one."""
    runner_up: FailureClass | None
    category: Category | None
    level: int
    """0 symptom, 1 classified, 2 localized. Reading alone goes no higher."""
    technique: Technique | None
    missing_evidence: tuple[str, ...]
    severity: Severity | None
    severity_reason: str
    escalation: str
    compounds: tuple[Compound, ...]
    handoffs: tuple[Handoff, ...]
    advice: tuple[Advice, ...]
    experiments: tuple[Technique, ...] = ()
    """The techniques that Sleuth can perform on this failure, the most fitting first."""


NOTHING_FAILED = Triage(
    failure=None,
    class_=FailureClass.UNCLASSIFIED,
    signals=(),
    against=(),
    runner_up=None,
    category=None,
    level=0,
    technique=None,
    missing_evidence=(),
    severity=None,
    severity_reason="nothing failed",
    escalation="None.",
    compounds=(),
    handoffs=(),
    advice=(),
)

"""What `sleuth boundary` finds. The fields are the JSON's fields, and all their text is redacted."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum


class Relevance(StrEnum):
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"
    VOLATILE = "VOLATILE"
    """It differs between any two exchanges."""


class Kind(StrEnum):
    """In the order in which they are listed."""

    STATUS = "status"
    METHOD = "method"
    PATH = "path"
    AUTHENTICATION = "authentication"
    CONTENT_TYPE = "content-type"
    RENAMED = "renamed"
    MISSING = "missing"
    TYPE = "type"
    NULL = "null"
    UNIT = "unit"
    ENCODING = "encoding"
    TIME_ZONE = "time-zone"
    PRECISION = "precision"
    FORMAT = "format"
    VALUE = "value"
    ADDED = "added"
    LENGTH = "length"
    ORDER = "order"


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    relevance: Relevance
    kind: Kind
    where: str
    a: str | None
    b: str | None
    """None where that side has no such thing."""
    reason: str
    count: int = 1
    """How many items of a list differ in this way. The values are the first one's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Violation:
    """A break of the schema, or of what the message's own headers say."""

    sides: tuple[str, ...]
    """`A`, `B` or both."""
    entry: int
    where: str
    message: str
    rule: str | None = None
    """The schema's file and the pointer into it."""
    count: int = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Side:
    file: str
    entry: int
    entries: int
    exchange: str
    """As in `POST /orders → 422`."""
    answer: str | None
    """The start of the response's body, if the exchange failed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BoundaryReport:
    summary: str
    agrees: bool
    a: Side | None
    b: Side | None
    differences: tuple[Difference, ...]
    violations: tuple[Violation, ...]
    notes: tuple[str, ...]
    redacted: Mapping[str, int]

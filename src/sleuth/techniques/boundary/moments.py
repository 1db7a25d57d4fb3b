"""How two dates or times differ."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any

from sleuth.techniques.boundary.model import Kind, Relevance
from sleuth.techniques.boundary.verdict import VOLATILE, Ruling

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(?::\d\d(?:[.,](\d+))?)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?)?")
_LOCAL = re.compile(r"\d\d?([/.-])\d\d?\1\d{4}(?:,? \d\d?:\d\d(?::\d\d)?(?: [AP]M)?)?")
_MAIL = re.compile(r"[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d \S+")
_EPOCHS = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
_TIME_NAME = re.compile(
    r"(?:^|_)(?:at|on|ts|iat|exp|nbf|since|until|from|to|start|end)$|time|date|stamp|creat|expir|modif"
)
_STAMP_NAME = re.compile(r"creat|updat|modif|generat|receiv|sent|seen|issued|stamp|^(?:ts|time|now|date|iat)$")


@dataclass(frozen=True, slots=True)
class _Moment:
    time: datetime | None
    style: str
    digits: int = 0


def compare_moments(name: str, one: Any, other: Any) -> Ruling | None:
    """None unless both are times. `name` is in snake case."""
    is_named = bool(_TIME_NAME.search(name))
    a, b = _moment(one, is_named), _moment(other, is_named)
    a, b = a or (b and _moment(one, True)), b or (a and _moment(other, True))
    if not a or not b:
        return None
    if a.style != b.style:
        kind = Kind.UNIT if a.style.startswith("epoch") and b.style.startswith("epoch") else Kind.FORMAT
        return Ruling(kind, f"{a.style} against {b.style}", Relevance.HIGH)
    if not a.time or not b.time:
        return None
    if a.style == "a date":
        return _dates(a.time, b.time)
    if verdict := _zones(a.time, b.time):
        return verdict
    if a.time.replace(microsecond=0) == b.time.replace(microsecond=0) and a.digits != b.digits:
        relevance = Relevance.LOW if a.time == b.time else Relevance.HIGH
        return Ruling(Kind.PRECISION, f"{a.digits} digits of a second against {b.digits}", relevance)
    if a.time == b.time:
        return Ruling(Kind.FORMAT, "the same time, written another way", Relevance.MEDIUM)
    # A time that a person chose, such as a booking's, is on a whole minute.
    is_chosen = not (a.time.second or b.time.second or _STAMP_NAME.search(name))
    return Ruling(Kind.VALUE, "", Relevance.MEDIUM) if is_chosen else VOLATILE


def _dates(a: datetime, b: datetime) -> Ruling:
    if (a.year, a.month, a.day) == (b.year, b.day, b.month):
        return Ruling(Kind.FORMAT, "day and month are swapped", Relevance.HIGH)
    if abs(a - b) == timedelta(days=1):
        return Ruling(Kind.TIME_ZONE, "one day apart, as midnight in another zone would be", Relevance.MEDIUM)
    return Ruling(Kind.VALUE, "", Relevance.MEDIUM)


def _zones(a: datetime, b: datetime) -> Ruling | None:
    if (a.tzinfo is None) != (b.tzinfo is None):
        return Ruling(Kind.TIME_ZONE, f"{'A' if a.tzinfo is None else 'B'} has no time zone", Relevance.HIGH)
    hours = abs((b - a).total_seconds()) / 3600
    if a.utcoffset() != b.utcoffset():
        if a.replace(tzinfo=None) == b.replace(tzinfo=None):
            return Ruling(Kind.TIME_ZONE, f"the same clock time in another zone: {hours:g} h apart", Relevance.HIGH)
        if hours == 0:
            return Ruling(Kind.TIME_ZONE, "the same instant in another zone", Relevance.MEDIUM)
    if 1 <= hours <= 14 and (hours * 4).is_integer():
        return Ruling(Kind.TIME_ZONE, f"exactly {hours:g} h apart, as two zones would be", Relevance.HIGH)
    if a.utcoffset() != b.utcoffset():
        return Ruling(Kind.TIME_ZONE, "another offset from UTC", Relevance.MEDIUM)
    return None


def _moment(value: Any, may_be_epoch: bool) -> _Moment | None:
    if isinstance(value, int | Decimal) or (isinstance(value, str) and re.fullmatch(r"[0-9]{10,19}", value)):
        return _epoch(Decimal(value)) if may_be_epoch else None
    if not isinstance(value, str) or len(value) > 40:
        return None
    with suppress(ValueError):
        if iso := _ISO.fullmatch(value):
            time = datetime.fromisoformat(re.sub(r" ?(?:UTC|Z)$| (?=[+-])", lambda end: "Z" * (end[0] != " "), value))
            return _Moment(time, "an ISO time" if iso[1] else "a date", len(iso[2] or ""))
        if _MAIL.fullmatch(value):
            return _Moment(parsedate_to_datetime(value), "an HTTP date")
    return _Moment(None, "a local date") if _LOCAL.fullmatch(value) else None


def _epoch(number: Decimal) -> _Moment | None:
    """From 2001 to 2100."""
    for unit, scale in _EPOCHS.items():
        if 10**9 * scale <= number < 41 * 10**8 * scale:
            return _Moment(datetime.fromtimestamp(float(number / scale), UTC), f"epoch {unit}")
    return None

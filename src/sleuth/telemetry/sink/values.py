"""Turns what senders write into the few kinds of value that an event holds."""

import base64
import json
import math
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec

from sleuth.telemetry.model import Scalar

MOST_ATTRIBUTES = 512
OMITTED = "sleuth.omitted_attributes"
"""Counts those that were too many, too deep, or had too long a name."""

_LONGEST_NAME = 256
_DEEPEST = 10
_LAST_MOMENT = 10**10
_SCALARS = frozenset({str, int, float, bool, type(None)})
_ID = re.compile(r"[0-9a-f]{1,64}")


def finite(number: float) -> float | str:
    """JSON has no way to write the others."""
    return number if math.isfinite(number) else json.dumps(number)


_decode = json.JSONDecoder(parse_float=lambda text: finite(float(text)), parse_constant=str, strict=False).decode


def parsed(data: bytes) -> Any:
    """Raises ValueError or RecursionError. A stray byte costs one character, not the record."""
    try:
        return msgspec.json.decode(data)
    except ValueError:
        # The standard library takes twice as long, but also takes NaN and half a surrogate pair.
        return _decode(data.decode("utf-8-sig", "replace"))


def flat(values: dict[str, Any]) -> dict[str, Scalar]:
    """Nested names are joined by dots, and a list of plain values becomes its JSON."""
    is_small = len(values) <= MOST_ATTRIBUTES and (not values or max(map(len, values)) <= _LONGEST_NAME)
    if is_small and _SCALARS.issuperset(map(type, values.values())):
        return values
    result: dict[str, Scalar] = {}
    if omitted := sum(_spread(result, name, value, 1) for name, value in values.items()):
        result[OMITTED] = omitted
    return result


def _spread(result: dict[str, Scalar], name: str, value: Any, depth: int) -> int:
    # These say where an event belongs, so they are kept however many come before them.
    is_full = len(result) >= MOST_ATTRIBUTES and name not in ("diag.project", "diag.run_id", "diag.tag")
    if is_full or len(name) > _LONGEST_NAME or depth > _DEEPEST:
        return 1
    if isinstance(value, list) and not _SCALARS.issuperset(map(type, value)):
        value = dict(enumerate(value))
    if isinstance(value, dict) and value:
        return sum(_spread(result, f"{name}.{key}", each, depth + 1) for key, each in value.items())
    result[name] = value if type(value) in _SCALARS else json.dumps(value, ensure_ascii=False)
    return 0


def text_of(value: Any) -> str:
    return value if type(value) is str else "" if value is None else json.dumps(value, ensure_ascii=False)


def from_bytes(content: bytes) -> str:
    """Text stays text, where redaction can see it."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        return base64.b64encode(content).decode()


def mapping(value: Any) -> Mapping[str, Any]:
    """Sentry takes a list of pairs wherever it takes an object. Anything else is as good as absent."""
    if isinstance(value, list):
        return {str(each[0]): each[1] for each in value if isinstance(each, list) and len(each) == 2}
    return value if isinstance(value, dict) else {}


def moment(value: Any) -> float | None:
    """Seconds since the epoch, from those or from an ISO time. None for what no calendar holds."""
    if isinstance(value, str):
        try:
            found = datetime.fromisoformat(value)
            value = found.replace(tzinfo=found.tzinfo or UTC).timestamp()
        except ValueError:
            return None
    return float(value) if type(value) in (int, float) and 0 < value < _LAST_MOMENT else None


def moment_or_now(value: Any) -> float:
    return value if type(value) is float and 0 < value < _LAST_MOMENT else moment(value) or time.time()


def identifier(value: Any) -> str | None:
    """A trace's or a span's, in lower-case hexadecimal. One of all zeros means that there is none."""
    return _digits(value) if type(value) is str and 0 < len(value) <= 64 else None


@lru_cache(maxsize=256)
def _digits(value: str) -> str | None:
    digits = value.lower().replace("-", "")
    return digits if _ID.fullmatch(digits) and digits.strip("0") else None

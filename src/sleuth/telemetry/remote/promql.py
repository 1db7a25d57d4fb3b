"""The little that the analysis must know of a query's text. The server does the parsing."""

import re

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)(ms|[smhdwy]|$)")
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|#.*""")
_RANGE = re.compile(r"\[\s*([\w.]+)\s*[]:]")
# These read the last samples of their range alone.
_INSTANT = re.compile(r"\b(?:irate|idelta|last_over_time)\s*\([^()\[]*\[[^]]*]")
_COUNTER_SUFFIX = r"_(?:total|count|sum|bucket)"
_RECORDED_WINDOW = re.compile(r":\w*?(?:rate|increase|avg|mean|ratio)_?(\d{1,4}[smhd])\b")


def seconds_in(duration: str) -> float | None:
    """Of `90`, `90s` or `1m30s`."""
    if not duration or _AMOUNT.sub("", duration):
        return None
    return sum(float(amount) * _UNITS[unit or "s"] for amount, unit in _AMOUNT.findall(duration))


def window_of(query: str) -> float:
    """How many seconds each point looks back over. A recording rule says so by its name, as `job:errors:rate5m`."""
    code = _INSTANT.sub("", _code(query))
    return max((seconds_in(each) or 0 for each in _RANGE.findall(code) + _RECORDED_WINDOW.findall(code)), default=0)


def is_raw(query: str) -> bool:
    """Whether it gives stored values, or sums of them, and neither a rate nor a ratio."""
    code = _code(query)
    return not (re.search(r"[\[/-]", code) or _RECORDED_WINDOW.search(code))


def names_a_counter(query: str, series_name: str | None) -> bool:
    """By the convention for names. An aggregate has no name, so the query's is taken."""
    return bool(re.search(rf"{_COUNTER_SUFFIX}\b", series_name or re.sub(r"\{[^}]*}", "", _code(query))))


def _code(query: str) -> str:
    return _STRING_OR_COMMENT.sub("", query)

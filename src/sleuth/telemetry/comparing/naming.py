"""What a value's name or look says about it."""

import re
from functools import lru_cache

_WORDS = re.compile(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])")
_INCIDENTAL = frozenset(
    """id ids uuid guid pid ppid tid port seed seq sequence nonce token hash etag sha commit checksum digest traceparent
    host hostname node pod container instance ip addr address peer client thread worker goroutine process session
    ts timestamp date datetime created updated expires at uptime lineno line offset pointer fd agent cookie
    msecs rid xid txn conn connection correlation""".split()
)
_MACHINES = frozenset("host server pod node container thread process".split())
_THINGS = frozenset("request req trace span job task order user customer run transaction tx batch message".split())
_DURATIONS = frozenset(
    "duration elapsed latency took time ms us ns millis seconds secs sec rt runtime rtt lag wait waited".split()
)
_SETTINGS = frozenset("timeout ttl interval limit max min deadline".split())
_GAUGES = frozenset("heap memory mem rss cpu load free used idle backlog inflight gc".split())
_CODES = frozenset("status code errno exit signal rc".split())
_CALLER = re.compile(r"(?:code|sentry|diag|telemetry|log\.origin|process|os|otel)[._]|caller$|source\.")
_GENERATED = re.compile(r"\[REDACTED|.*(?:/tmp/|/var/folders/|\\Temp\\)|[a-f]{8,}$|.*\d")
_ID = re.compile(r"[\w-]++")
_NUMERIC = re.compile(r"[-\d]++[a-zA-Z]{0,3}")
NO_FIELD = "left out"
ABSENT = frozenset({NO_FIELD, "", *"none null nil undefined nan inf -inf infinity -infinity '' \"\"".split()})


@lru_cache(4096)
def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)] or [""]


def is_incidental(name: str) -> bool:
    """An id, an address or a time, which differs between any two runs."""
    *before, last = _words(name)
    is_a_machine = last == "name" and not _MACHINES.isdisjoint(before)
    return last in _INCIDENTAL or is_a_machine or bool(_CALLER.match(name))


def is_version(name: str) -> bool:
    return _words(name)[-1] == "version"


def is_a_thing(name: str) -> bool:
    """As in "order 17": a whole number after it says which, not how many."""
    return _words(name)[-1] in _THINGS


def is_duration(name: str) -> bool:
    return _words(name)[-1] in _DURATIONS and not is_setting(name)


def is_setting(name: str) -> bool:
    return not _SETTINGS.isdisjoint(_words(name))


def is_gauge(name: str) -> bool:
    """A reading of the machine, which wanders."""
    return not _GAUGES.isdisjoint(_words(name))


def is_code(name: str) -> bool:
    return _words(name)[-1] in _CODES


def looks_generated(value: str) -> bool:
    return bool(_GENERATED.match(value))


def names_a_request(name: str, value: str) -> bool:
    """Whether it may be an id that ties lines together."""
    if value.isdecimal():
        return is_a_thing(name) or _words(name)[-1] == "id"
    is_id = len(value) >= 6 and bool(_ID.fullmatch(value)) and not value.isalpha() and not _NUMERIC.fullmatch(value)
    return is_id or (looks_generated(value) and (is_a_thing(name) or _words(name)[-1] == "id"))

"""Why a query found nothing: which part of it rules everything out, and what the store holds in its place."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from sleuth.phrasing import counted, listed, shortened
from sleuth.telemetry.model import Event, Query, Scalar
from sleuth.telemetry.store.reading import Reader
from sleuth.telemetry.views.clock import moment

_SAMPLE = 1000
_OPTIONS = {"trace_id": "--trace", "after_id": "--after", "before_id": "--before"}
_SINGLE = ("project", "run", "trace_id", "tag", "kind", "level", "since", "until", "text", "after_id", "before_id")
_FIELDS = ("project", "run", "trace_id", "tag", "kind", "level")
_AS_OPTIONS = {"run": "--run", "run_id": "--run", "trace_id": "--trace", "message": "--text"} | {
    name: f"--{name}" for name in ("trace", "tag", "level", "kind", "project")
}


def searched(query: Query, what: str) -> str:
    conditions = []
    for name, pair, _ in _parts(query):
        value: Any = "=".join(pair) if pair else getattr(query, name)
        shown = moment(value) if name in ("since", "until") else str(value)
        conditions.append(f"{_OPTIONS.get(name, f'--{name}')} {shown}")
    return f"No {what} matches {' '.join(conditions)}" if conditions else f"No {what}s."


def near_misses(reader: Reader, query: Query) -> list[str]:
    parts = list(_parts(query))
    hints = []
    for name, pair, rest in parts:
        if sample := reader.events(rest, _SAMPLE, newest=True):
            option = f"--where {pair[0]}" if pair else _OPTIONS.get(name, f"--{name}")
            total = reader.count(rest) if len(sample) == _SAMPLE else len(sample)
            lead = f"Without {option} it finds" if len(parts) > 1 else "The store holds"
            among = f"Of the newest {_SAMPLE:,}, " if total > _SAMPLE else ""
            found = _instead(reader, query, name, pair, sample)
            said = f" {among}{found}." if among else f" {found[:1].upper()}{found[1:]}."
            hints.append(f"{lead} {counted(total, 'event')}.{said if found else ''}")
    return hints or _in_general(reader, query)


def _parts(query: Query) -> Iterator[tuple[str, tuple[str, str] | None, Query]]:
    """Each condition, and the query without it."""
    for name in _SINGLE:
        if getattr(query, name) is not None:
            cleared: dict[str, Any] = {name: None}
            yield name, None, replace(query, **cleared)
    for pair in query.where:
        yield "where", pair, replace(query, where=tuple(each for each in query.where if each != pair))


def _in_general(reader: Reader, query: Query) -> list[str]:
    """No one condition is to blame, so each that nothing meets is named."""
    sample = reader.events(Query(), _SAMPLE, newest=True)
    if not sample:
        return ["The store is empty."]
    hints = [f"The store holds {counted(reader.count(Query()), 'event')}, and no one condition rules them all out."]
    for name, pair, _ in _parts(query):
        alone: dict[str, Any] = {name: (pair,) if pair else getattr(query, name)}
        if not reader.events(Query(**alone), 1) and (found := _instead(reader, query, name, pair, sample)):
            hints.append(f"Nothing meets {_OPTIONS.get(name, f'--{name}')} alone: {found}.")
    return hints


def _instead(reader: Reader, query: Query, name: str, pair: tuple[str, str] | None, sample: Sequence[Event]) -> str:
    if pair:
        return _attributes(*pair, sample)
    if name in _FIELDS:
        values = [str(value) for event in reversed(sample) if (value := getattr(event, name))]
        noun = name.removesuffix("_id")
        if name == "run" and replace(query, run=None) == Query():
            values += [run.run for run in reader.runs(200)]
        return f"their {noun}s are {_nearest(str(getattr(query, name)), values)}" if values else f"none has a {noun}"
    if name in ("since", "until"):
        times = [event.time for event in sample]
        return f"their times run from {moment(min(times))} to {moment(max(times))}"
    return _words(query.text, sample) if name == "text" and query.text else ""


def _attributes(key: str, value: str, sample: Sequence[Event]) -> str:
    if values := [_typed(event.attributes[key]) for event in reversed(sample) if key in event.attributes]:
        return f"the values of {key} are {_nearest(value, values)}"
    if key in _AS_OPTIONS:
        return f"none has an attribute {key}; {_AS_OPTIONS[key]} asks for that"
    names = Counter(name for event in sample for name in event.attributes)
    holders = {name for event in sample for name, each in event.attributes.items() if _typed(each) == value}
    similar = [name for name in names if key.lower() in name.lower()] + get_close_matches(key, names, cutoff=0.7)
    if close := sorted(set(similar) or holders, key=lambda name: (name not in holders, len(name), name)):
        return f"none has {key}, but some have {listed(close)}"
    return f"none has {key}" + (f"; they have {_nearest(key, names.elements())}" if names else "")


def _words(text: str, sample: Sequence[Event]) -> str:
    wanted = text.lower()
    pairs = (pair for event in sample for pair in event.attributes.items())
    if names := sorted({name for name, value in pairs if wanted in str(value).lower()}):
        return f"no message holds it, but {listed(names)} does, which --where searches"
    words = {word for event in sample for word in event.message[:300].lower().split()}
    close = get_close_matches(wanted, words, cutoff=0.75)
    return f"the nearest in a message: {listed(close)}" if close else ""


def _nearest(wanted: str, values: Iterable[str]) -> str:
    """The closest first, then the commonest."""
    common = [shortened(value, 60) or '""' for value, _ in Counter(values).most_common()]
    same = [value for value in common if wanted.lower() in value.lower()]
    return listed(list(dict.fromkeys([*same, *get_close_matches(wanted[:60], common), *common])), 5)


def _typed(value: Scalar) -> str:
    return value if isinstance(value, str) else json.dumps(value)

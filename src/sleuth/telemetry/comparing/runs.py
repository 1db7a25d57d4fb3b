"""Two runs, with each line filed under its template and each value under its name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from sys import intern

from sleuth.errors import SleuthError
from sleuth.failure.model import Location
from sleuth.telemetry.comparing.miner import Tokens, templates_of
from sleuth.telemetry.comparing.shapes import HOLE, is_word, split, tokens
from sleuth.telemetry.files.model import SEVERE, Entry
from sleuth.telemetry.model import Kind, Level

MAX_ENTRIES = 500_000
"""For each run. Both are held in memory."""

_MAX_VALUE_CHARS = 200
_THREAD_KEYS = ("thread", "thread.name", "threadName", "thread_name", "process.thread.name", "thread.id", "tid")


@dataclass(slots=True)
class Seen:
    """One entry."""

    text: str
    message: str
    source: str
    line: int
    time: float
    level: Level
    is_span: bool
    origin: Location | None
    thread: str | None
    shape: str
    values: Sequence[str]
    fields: dict[str, str]
    position: int = 0


@dataclass(slots=True, eq=False)
class Template:
    tokens: Tokens
    level: Level
    is_span: bool
    good: list[Seen] = field(default_factory=list)
    bad: list[Seen] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.tokens).replace(HOLE, "<*>")

    def names(self) -> list[str]:
        """For each hole, the words before it, made unique by a number."""
        names: list[str] = []
        counts: Counter[str] = Counter()
        for index in (index for index, token in enumerate(self.tokens) if token == HOLE):
            before = [token for token in self.tokens[max(index - 4, 0) : index] if token == HOLE or is_word(token)]
            name = before[-1] if before and before[-1] != HOLE else "value"
            counts[name] += 1
            names.append(name if counts[name] == 1 else f"{name} {counts[name]}")
        return names


@dataclass(frozen=True, slots=True)
class Runs:
    good: list[Seen]
    bad: list[Seen]
    templates: list[Template]


def gathered(name: str, entries: Iterable[Entry], *, by_time: bool) -> list[Seen]:
    """`by_time` is for entries from several files or senders, which do not come in the order that they happened in."""
    run: list[Seen] = []
    for entry in entries:
        if len(run) == MAX_ENTRIES:
            raise too_long(name, "entries")
        run.append(_seen(entry))
    if not run:
        raise SleuthError("empty-input", f"There is nothing to compare: '{name}' is empty.", "Give the run's log.")
    if by_time and all(each.time for each in run):
        run.sort(key=lambda each: each.time)
    else:
        sources = {source: rank for rank, source in enumerate(dict.fromkeys(each.source for each in run))}
        run.sort(key=lambda each: (sources[each.source], each.line))
    for position, each in enumerate(run):
        each.position = position
    return run


def too_long(name: str, unit: str) -> SleuthError:
    remedy = "Compare the parts around the failure, such as the two files' tails."
    return SleuthError("input-too-large", f"'{name}' has over {MAX_ENTRIES:,} {unit}.", remedy)


def filed(good: list[Seen], bad: list[Seen]) -> Runs:
    """Moves each entry's values to its fields. Both runs are mined together, so that they share their templates."""
    mined = templates_of(Counter(each.shape for run in (good, bad) for each in run))
    templates: dict[tuple[Tokens, Level, bool], Template] = {}
    plans: dict[tuple[str, Level, bool], tuple[Template, list[tuple[str, str]]]] = {}
    for run in (good, bad):
        for each in run:
            key = each.shape, each.level, each.is_span
            if key not in plans:
                found = mined[each.shape]
                template = templates.setdefault((found, *key[1:]), Template(found, *key[1:]))
                held = (token for token, kept in zip(tokens(each.shape), found, strict=True) if kept == HOLE)
                plans[key] = template, list(zip(template.names(), held, strict=True))
            template, holes = plans[key]
            values = iter(each.values)
            for name, token in holes:
                each.fields[name] = next(values) if token == HOLE else token
            each.values = ()
            (template.good if run is good else template.bad).append(each)
    return Runs(good, bad, list(templates.values()))


def columns(lines: Iterable[Seen]) -> dict[str, list[tuple[str, Seen]]]:
    found = defaultdict(list)
    for each in lines:
        for name, value in each.fields.items():
            found[name].append((value, each))
    return found


def _seen(entry: Entry) -> Seen:
    event, failure = entry.event, entry.failure
    message = logged = event.message.strip().partition("\n")[0]
    text = entry.text
    if failure and failure.message.strip().partition("\n")[0] not in message:
        message = failure.headline() if message.startswith("Traceback") else f"{message} {failure.headline()}"
        text = text if entry.is_record else f"{text}\n{failure.headline()}"
    attributes = event.attributes
    thread = next(map(str, map(attributes.get, filter(attributes.__contains__, _THREAD_KEYS))), None)
    fields = {}
    if entry.is_record:
        fields = {
            intern(key): str(value)[:_MAX_VALUE_CHARS] for key, value in attributes.items() if key not in _THREAD_KEYS
        }
        message = message or " ".join(attributes)
    if event.duration is not None:
        fields["duration"] = f"{event.duration * 1000:.3f} ms"
    if event.trace_id and entry.is_record:
        fields.setdefault("trace_id", event.trace_id)
    shape, values = split(message)
    is_span = event.kind is Kind.SPAN
    return Seen(
        text=text,
        message=logged,
        source=entry.source,
        line=entry.line,
        # A span starts as it always does. It fails at its end, after whatever made it fail.
        time=event.time + (event.duration or 0) if is_span and event.level in SEVERE else event.time,
        level=event.level,
        is_span=is_span,
        origin=failure.origin if failure else None,
        thread=thread and f"{event.service or ''}/{thread}",
        shape=intern(shape),
        values=values,
        fields=fields,
    )

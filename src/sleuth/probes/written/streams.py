"""Whether everything that one run's probes sent has arrived."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sleuth.phrasing import counted, shortened
from sleuth.telemetry.model import Event
from sleuth.telemetry.sink.diag import END, SEQ, STREAM


def losses(events: Sequence[Event]) -> tuple[str, ...]:
    """A clause for each fault. A whole stream counts from 0 and its last line is an end marker.

    Earlier end markers are no fault: a sender with no exit hook ends its stream after every event. Events that did
    not come by `/diag` are passed over.
    """
    streams: defaultdict[str, list[tuple[int, bool]]] = defaultdict(list)
    unnumbered = 0
    for event in events:
        stream, number = event.attributes.get(STREAM), event.attributes.get(SEQ)
        if stream is not None and type(number) is int and number >= 0:
            streams[str(stream)].append((number, event.attributes.get(END) is True))
        elif not {STREAM, SEQ, END}.isdisjoint(event.attributes):
            unnumbered += 1
    clauses = [clause for name, lines in sorted(streams.items()) for clause in _faults(shortened(name, 60), lines)]
    if unnumbered:
        clauses.append(f"{counted(unnumbered, 'event')} had no stream or sequence number, so a loss would not show")
    return tuple(clauses)


def _faults(name: str, lines: list[tuple[int, bool]]) -> Iterator[str]:
    seen = Counter(number for number, _ in lines)
    last = max(seen)
    if missing := last + 1 - len(seen):
        first = next(number for number in range(last) if number not in seen)
        yield f"stream {name} lost {counted(missing, 'event')}, the first at number {first}"
    if repeated := len(lines) - len(seen):
        yield f"stream {name} has {counted(repeated, 'duplicate')}"
    if (last, True) not in lines:
        yield f"stream {name} has no end marker, so events after number {last} may be lost"

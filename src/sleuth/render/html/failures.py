"""The failures, and the way that each took from the outermost call to the error that was reported."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sleuth.failure.causes import Cause
from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.phrasing import counted, shortened
from sleuth.render import wording
from sleuth.render.html.builder import Content, Html, el, optional
from sleuth.render.html.parts import (
    Tone,
    badge,
    code,
    event,
    facts,
    first_of,
    fold,
    joined,
    lines,
    muted,
    place,
    timeline,
    verbatim,
)
from sleuth.render.view import View
from sleuth.workflows.diagnosis import Diagnosis

_CAUSES_FIRST, _TESTS_FIRST, _FRAMES_FIRST, _LINES_FIRST = 10, 3, 12, 8
_RELATIONS = {Relation.WRAPPER: "led to", Relation.SIBLING: "along with", Relation.CONTEXT: "see also"}


def lead_failure(diagnosis: Diagnosis, view: View) -> Content:
    return [_account(diagnosis, *pair, view) for pair in wording.causes_in_order(diagnosis)[:1]]


def other_failures(diagnosis: Diagnosis, view: View) -> Content:
    cards = []
    for cause, failure in wording.causes_in_order(diagnosis)[1:]:
        count = badge(f"{cause.count:,}×") if cause.count > 1 else None
        head = joined([count, code(shortened(failure.headline(), 200))])
        where = optional("span.reason", failure.test or wording.place(failure))
        cards.append(el("div.card", fold((head, where), _account(diagnosis, cause, failure, view), is_open=view.full)))
    return first_of(cards, _CAUSES_FIRST, "failure", is_open=view.full)


def chain(failure: Failure, view: View) -> Content:
    """In the order in which it happened. A wrapper's own frames are folded, since most repeat the root cause's."""
    kind = "reported" if failure.kind is Kind.COMPILE else "root error" if len(failure.chain()) > 1 else "error"
    events = [*_calls(failure.frames, view), event(kind, _error(failure, view), tone=Tone.BAD)]
    for other in failure.related:
        frames = fold(counted(len(other.frames), "frame"), timeline(_calls(other.frames, view)), is_open=view.full)
        tone = Tone.PLAIN if other.relation is Relation.CONTEXT else Tone.WARN
        events.append(event(_RELATIONS[other.relation], _error(other, view), frames, tone=tone))
    return timeline(events)


def _account(diagnosis: Diagnosis, cause: Cause, failure: Failure, view: View) -> Content:
    tests = dict.fromkeys(filter(None, (diagnosis.failures[at].test for at in cause.failures)))
    listed = first_of(lines(*map(code, tests)), _TESTS_FIRST, "test", is_open=view.full)
    is_in_view = any(wording.place(failure) == f"{each.path or each.file}:{each.line}" for each in failure.frames)
    rows = [
        ("Tests" if len(tests) > 1 else "Test", listed),
        ("Seen", f"{cause.count:,} times" if cause.count > max(len(tests), 1) else None),
        ("At", None if is_in_view else code(wording.place(failure))),
    ]
    return facts(rows), chain(failure, view)


def _error(error: Failure | Related, view: View) -> Iterator[Content]:
    first, _, rest = error.message.strip().partition("\n")
    yield el("b", code(": ".join(filter(None, (error.error_type, first)))) or "No message")
    if isinstance(error, Failure) and error.expected is not None and error.actual is not None:
        values = {"Expected": error.expected, "Actual": error.actual}
        yield facts((name, verbatim(value) or muted("empty")) for name, value in values.items())
    more = rest.count("\n") + 1
    yield fold(counted(more, "more line"), verbatim(rest), is_open=view.full) if more > _LINES_FIRST else verbatim(rest)


def _calls(frames: Sequence[Frame], view: View) -> list[Html]:
    """Outermost first. A recursion is counted; a run of library frames and the middle of a long stack are folded."""
    repeats = [(frame, len(list(same))) for frame, same in groupby(reversed(frames))]
    has_own = any(each.path for each in frames)
    events: list[Html] = []
    for is_own, group in groupby(repeats, key=lambda each: bool(each[0].path or each[0].candidates) or not has_own):
        calls = [_call(*each) for each in group]
        if not is_own and len(calls) > 2:
            # The last is kept in view: it raised the error, or called back into the project.
            summary = f"{counted(len(calls) - 1, 'frame')} outside the repository"
            calls = [event("calls", fold(summary, timeline(calls[:-1]), is_open=view.full)), calls[-1]]
        events += calls
    if len(events) > _FRAMES_FIRST + 2:
        middle = events[2 : 2 - _FRAMES_FIRST]
        folded = fold(counted(len(middle), "more step"), timeline(middle), is_open=view.full)
        events[2 : 2 - _FRAMES_FIRST] = [event("calls", folded)]
    return events


def _call(frame: Frame, times: int) -> Html:
    file = frame.path or frame.file
    name = optional("b" if frame.path else "span", code(frame.function))
    # Runtimes print only the first calls of a recursion.
    repeated = badge(f"{times:,} times or more") if times > 1 else None
    title = joined([name, muted(place(file, frame.line)) if file else None, repeated])
    return event("in", title, verbatim((frame.source or "").strip()))

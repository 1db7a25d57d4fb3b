"""What happened over time: the runs of the command, and the failure in the logs."""

from collections.abc import Iterator

from sleuth.phrasing import counted, duration, listed
from sleuth.render import runs
from sleuth.render.html.builder import Content, Html, el, optional, prose
from sleuth.render.html.parts import Tone, badge, bullets, code, event, facts, first_of, joined, muted, timeline
from sleuth.render.logs.history import occurrences
from sleuth.render.logs.summary import period
from sleuth.render.view import View
from sleuth.telemetry.files.results import ErrorGroup, LogHistory
from sleuth.telemetry.times import in_words
from sleuth.trials.model import Extent, Outcome, Run
from sleuth.workflows.diagnosis import Diagnosis, RunReport

_OUTCOMES = {
    Outcome.SAME_FAILURE: ("✗ failed", Tone.BAD),
    Outcome.ANOTHER_FAILURE: ("! another failure", Tone.WARN),
    Outcome.PASSED: ("✓ passed", Tone.GOOD),
    Outcome.NOTHING_RAN: ("? nothing ran", Tone.PLAIN),
}
_EXTENTS = {Extent.WHOLE: "whole command", Extent.TOGETHER: "failing tests", Extent.ALONE: "test alone"}
_RUNS_FIRST = 12
_BAR_WIDTH, _CHART_HEIGHT, _LOWEST_BAR = 10, 100, 3


def reproduction(diagnosis: Diagnosis, view: View) -> Content:
    if not isinstance(diagnosis, RunReport):
        return None
    trials = [_run(number, each) for number, each in enumerate(diagnosis.reproduction.trials, 1)]
    rows = ((label.capitalize(), prose(fact)) for label, fact in runs.run_facts(diagnosis))
    return facts([*rows, ("In order", first_of(trials, _RUNS_FIRST, "run", is_open=view.full))])


def _run(number: int, run: Run) -> Html:
    text, tone = _OUTCOMES[run.outcome]
    status = (
        "out of time" if run.status is None else f"signal {-run.status}" if run.status < 0 else f"exit {run.status}"
    )
    details = joined([_EXTENTS[run.extent], status, duration(run.seconds), code(run.id)], " · ")
    return el("div.run", el("span.rank", f"{number:,}"), badge(text, tone), " ", muted(details))


def in_brief(logs: LogHistory) -> Content:
    error = logs.error
    since = f" since {period(error.first, error.first)}" if error and error.first else ""
    return joined([f"{counted(error.count, 'time')}{since}." if error else None, prose(logs.explanation)])


def in_the_logs(logs: LogHistory) -> Iterator[Content]:
    if error := logs.error:
        yield _chart(logs, error)
        yield timeline(_events(logs, error))
        yield facts([("Occurrences", occurrences(logs)), ("Traces", joined(map(code, error.trace_ids)))])
    yield bullets(map(prose, logs.notes))


def _chart(logs: LogHistory, error: ErrorGroup) -> Html | None:
    counts = error.histogram
    if not any(counts) or logs.first == logs.last:
        return None

    def bar(at: int, count: int) -> Html:
        """One occurrence is never drawn as none."""
        height = max(round(count / max(counts) * _CHART_HEIGHT), _LOWEST_BAR)
        box = {"x": at * _BAR_WIDTH + 1, "y": _CHART_HEIGHT - height, "width": _BAR_WIDTH - 2, "height": height}
        return el("rect", el("title", counted(count, "time")), **box)

    bars = el(
        "svg",
        (bar(at, count) for at, count in enumerate(counts) if count),
        viewBox=f"0 0 {len(counts) * _BAR_WIDTH} {_CHART_HEIGHT}",
        preserveAspectRatio="none",
        role="img",
        aria_label=f"Occurrences in each slice: {', '.join(map(str, counts))}",
    )
    axis = el("div.axis", el("span", period(logs.first, logs.first)), el("span", period(logs.last, logs.last)))
    entries = counted(logs.entries, "entry")
    caption = f"Occurrences in {len(counts)} equal slices of the logs ({entries}). The most is {max(counts):,}."
    return el("figure", el("figcaption", caption), bars, axis)


def _events(logs: LogHistory, error: ErrorGroup) -> Iterator[Html]:
    for each in reversed(logs.commits):
        changed = badge(f"changed {listed(each.in_stack, 3)}, in the stack", Tone.WARN) if each.in_stack else None
        what = joined([code(each.commit[:7]), each.subject]), optional("div", changed)
        yield event(f"{in_words(each.seconds_before)} before", what, tone=Tone.WARN if changed else Tone.PLAIN)
    if error.first:
        yield event("first seen", el("b", period(error.first, error.first)), tone=Tone.BAD)
    if error.first and error.last != error.first:
        yield event("last seen", period(error.last, error.last), tone=Tone.BAD)

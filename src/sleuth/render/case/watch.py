"""`case watch` in one screen."""

from collections.abc import Iterator

from sleuth.case.memory.watching import Finding, Period, Watch
from sleuth.phrasing import counted, listed
from sleuth.render.screen import Block, Fit, Need, labelled, lay_out, line
from sleuth.render.view import View
from sleuth.render.wording import redaction_tally

_COLOURS = {Finding.RECURRED: "red", Finding.QUIET: "green", Finding.INCONCLUSIVE: "yellow"}


def render_watch(watch: Watch, view: View) -> str:
    title = line((f"case {watch.case}", "bold"), "  ·  ", (watch.verdict, _COLOURS[watch.verdict]))
    where = line((f"in {listed(watch.sources)}; the fix counts from {watch.since}", "dim"), hang=0)
    periods = {
        "before": watch.before,
        "after": watch.after,
        **({"undated": watch.undated} if watch.undated.entries else {}),
    }
    ending = [Block([labelled("note", each)], Need.HIGH, "note") for each in watch.notes]
    if step := watch.next:
        command = [line((f"      {step.command}", "bold"), fit=Fit.KEEP)] if step.command else []
        ending.append(Block([labelled("next", step.action, "cyan"), *command]))
    sections = [
        [Block([title, line(watch.summary, hang=0), where])],
        [block for label, each in periods.items() for block in _period(label, each)],
        ending,
    ]
    return lay_out(sections, view, [redaction_tally(watch.redacted)])


def _period(label: str, period: Period) -> Iterator[Block]:
    yield Block([labelled(label, f"{counted(period.count, 'occurrence')} in {counted(period.entries, 'entry')}")])
    ends = {"first": period.first, "last": period.last} if period.count > 1 else {"at": period.first}
    for name, each in ends.items():
        if each:
            place = " ".join(filter(None, (each.time, f"{each.source}:{each.line}")))
            row = line((f"   {name} {place}  ", "dim"), each.quote, " (similar)" * (each.match == "similar"), hang=5)
            yield Block([row], Need.MEDIUM if label == "before" else Need.ALWAYS, "occurrence")

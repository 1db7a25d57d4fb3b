"""The values that `probes watch` saw, for a terminal."""

from collections.abc import Iterator, Mapping

from sleuth.phrasing import counted
from sleuth.probes.watching.findings import Finding, Measure
from sleuth.render.screen import Block, Fit, Need, labelled, line
from sleuth.render.technique import framed
from sleuth.render.view import View
from sleuth.workflows.probes_watch import Watch

_NEEDS = (Need.HIGH, Need.MEDIUM, Need.MEDIUM)
_OUTCOMES = {"failed": "The command failed", "passed": "The command passed", "nothing-ran": "Nothing ran"}


def render_watch(report: Watch, view: View) -> str:
    head = []
    if report.outcome:
        how = f"{report.test} failed, run alone" if report.test else _OUTCOMES[report.outcome]
        head.append(Block([line((f"{how}: {report.symptom}" if report.symptom else f"{how}.", "dim"), fit=Fit.CUT)]))
    for number, loss in enumerate(report.losses):
        head.append(Block([labelled("lost", loss, "yellow")], Need.LOW if number else Need.ALWAYS, "lost stream"))
    sections = [list(_stage(number, each, report)) for number, each in enumerate(report.stages, 1)]
    return framed(report, head, sections, view)


def _stage(number: int, stage: Finding, report: Watch) -> Iterator[Block]:
    hits = counted(stage.hits, "hit") + (f" of {stage.reached:,} reached" if stage.reached != stage.hits else "")
    spans = [(f"{number}  " * (len(report.stages) > 1) + stage.place, "bold"), (f"  {hits}", "")]
    if stage.breaches:
        spans.append((f"  expectation fails at {stage.breaches:,}", "red"))
    elif stage.breaches == 0 and stage.hits and not (report.losses or stage.error):
        spans.append(("  expectation holds", "green"))
    yield Block([line(*spans)])
    if stage.error:
        yield Block([line("   ", ("error:", "red"), f" {stage.error}")])
    is_only_row = len(stage.rows) == 1 and stage.rows[0].values == stage.first_breach
    if stage.first_breach and not is_only_row:
        yield Block([line("   ", ("first failure:", "red"), f" {_values(stage.first_breach)}", fit=Fit.CUT)])
    for each in stage.measures:
        if facts := _facts(each, stage):
            yield Block([line((f"   {each.expression}: {facts}", "cyan"))], Need.HIGH, "count")
    for at, row in enumerate(stage.rows):
        times = f"{row.count:,}× " if row.count > 1 else ""
        need = _NEEDS[at] if at < len(_NEEDS) else Need.LOW
        yield Block([line("   ", (times, "dim"), _values(row.values), fit=Fit.CUT if at else Fit.WRAP)], need, "value")
    limits = [f"values are of the first {stage.sampled:,} hits"] * (bool(stage.rows) and stage.sampled < stage.hits)
    limits += [f"{counted(stage.rows_omitted, 'other value')} not kept"] * bool(stage.rows_omitted)
    if limits:
        yield Block([line((f"   {'; '.join(limits)}; --when narrows them", "dim"))])


def _values(values: Mapping[str, str]) -> str:
    return "   ".join(f"{name} = {value}" for name, value in values.items())


def _facts(measure: Measure, stage: Finding) -> str:
    facts = []
    if measure.longest is not None:
        facts.append(
            f"{measure.shortest:,} to " * (measure.shortest != measure.longest) + counted(measure.longest, "item")
        )
    if measure.duplicates:
        facts.append("up to " * (stage.sampled > 1) + counted(measure.duplicates, "duplicate"))
    if measure.repeats and measure is stage.measures[0]:
        facts.append(f"{measure.repeats:,} of {counted(stage.sampled, 'hit')} had an earlier hit's value")
    return ", ".join(facts)

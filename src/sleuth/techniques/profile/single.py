"""Profiles one run in the user's checkout."""

from sleuth.phrasing import counted, duration
from sleuth.techniques.profile import speedscope
from sleuth.techniques.profile.charging import Ledger, calls_in, charge
from sleuth.techniques.profile.hot import ENOUGH, heavy_lines, hot_functions
from sleuth.techniques.profile.model import Measure, Profile, ProfileOptions
from sleuth.techniques.profile.premises import caveats, distortion, refuse_unmeasured
from sleuth.techniques.profile.project import Project
from sleuth.techniques.profile.recording import Mode, Recording, record
from sleuth.techniques.profile.samples import Samples
from sleuth.techniques.profile.suspects import Finding, as_suspects
from sleuth.techniques.report import Step
from sleuth.trials.lab import Lab
from sleuth.trials.recipe import Recipe

_LEAD_SHARE = 0.25


def profile_once(lab: Lab, recipe: Recipe, options: ProfileOptions) -> Profile:
    measure, project, bench = options.measure, Project(lab.repository), lab.bench(recipe)
    recording = Recording(Samples(), None)
    runs = 2 if recipe.serve and measure is Measure.TIME else 1
    lab.say(
        f"Profiling {counted(runs, 'run')}."
        + " Tracing memory makes it several times slower." * (measure is Measure.MEMORY)
    )
    lab.doing("Profiling", runs)
    with lab.bounded():
        bench.set_up(None)
        recording = record(lab, bench, project, Mode.MEMORY if measure is Measure.MEMORY else Mode.SAMPLE)
    refuse_unmeasured(lab, recording, recipe, measure)
    samples = recording.samples
    lab.notes += caveats(recording, recipe)
    findings, total = (_memory if measure is Measure.MEMORY else _time)(samples, project, lab)
    lab.notes += distortion(recording)
    is_slight = total < ENOUGH[measure] and recording.trial is not None
    return Profile(
        summary=lab.shown(_summary(findings, total, measure, recording)),
        next=Step("Give the command more work, so that the project's code stands out.") if is_slight else None,
        measure=measure,
        suspects=as_suspects(findings, lab, options.top),
        total=round(total, 4),
        profilers=tuple(sorted(samples.profilers)),
        speedscope=speedscope.save([("", samples.threads, project), ("", samples.at_end, project)], lab, options),
    )


def _time(samples: Samples, project: Project, lab: Lab) -> tuple[list[Finding], float]:
    ledger = charge(samples.threads, project, with_imports=False)
    imports = sum(ledger.imports.values())
    if ledger.total < ENOUGH[Measure.TIME] <= imports:
        ledger = charge(samples.threads, project, with_imports=True)
    elif imports >= max(ledger.total / 4, ENOUGH[Measure.TIME]):
        lab.notes.append(_import_note(ledger, imports))
    return hot_functions(ledger, calls_in(samples, project)[0], project), ledger.total


def _import_note(ledger: Ledger, imports: float) -> str:
    function, line = max(ledger.imports, key=ledger.imports.__getitem__)
    place = function.path + (f":{line}" if line else "")
    return f"Imports took {duration(imports)} more and are not ranked; the slowest is in {place}."


def _memory(samples: Samples, project: Project, lab: Lab) -> tuple[list[Finding], float]:
    peak, end = (charge(threads, project, with_imports=False) for threads in (samples.threads, samples.at_end))
    seen = max((sum(each.stacks.values()) for each in samples.threads), default=0)
    if samples.highest > seen * 2 + 5 * ENOUGH[Measure.MEMORY]:
        lab.notes.append(
            f"The true peak, {Measure.MEMORY.shown(samples.highest)}, came and went within one line or one native "
            "call, where no snapshot can be taken."
        )
    return heavy_lines(peak, end), max(peak.total, end.total)


def _summary(findings: list[Finding], total: float, measure: Measure, recording: Recording) -> str:
    if not recording.samples.profilers:
        return "Nothing was measured."
    if not findings:
        return f"The project's code took no measurable {measure}."
    first, shown = findings[0], measure.shown
    if total < ENOUGH[measure]:
        return f"The project's code took only {shown(total)}, which is too little to rank with confidence."
    if measure is Measure.MEMORY:
        place = f"{first.function.path}:{first.line}"
        return f"Of {shown(total)} that the project's code held, {shown(first.amount)} came from {place}."
    if first.amount < total * _LEAD_SHARE:
        return f"No function stands out in the {shown(total)} spent in the project's code."
    return f"Of {shown(total)} spent in the project's code, {first.amount / total:.0%} went to {first.function}."

"""Whether a command can be profiled, and what the reader must know about how its run went."""

import re
from collections.abc import Iterator

from sleuth.errors import SleuthError
from sleuth.phrasing import counted, shortened
from sleuth.techniques.profile.model import Measure
from sleuth.techniques.profile.recording import Recording
from sleuth.techniques.profile.samples import Profiler
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Ground, Oracle
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.launchers import launch_of
from sleuth.trials.trial import Trial

_OTHERS = {
    "go": "Use Go's own profiler: go test -cpuprofile cpu.out, then go tool pprof -top cpu.out.",
    "cargo|rustc": "Use cargo flamegraph, or perf record -g.",
    r"java|mvnw?|gradlew?|kotlin|sbt": "Use Java Flight Recorder: -XX:StartFlightRecording=filename=run.jfr.",
    "ruby|rspec|rake|bundle|rails": "Use rbspy record, or the stackprof gem.",
    "php|phpunit|composer": "Use Xdebug's profiler: php -d xdebug.mode=profile.",
    "dotnet": "Use dotnet-trace collect.",
    "deno|bun": "Run it with node, or use that runtime's inspector.",
}
_ANY_LANGUAGE = "In any language, sleuth bisect --slower-than SECONDS -- CMD finds the commit that made it slow."
_NODE = re.compile(r"node|nodejs|vitest|jest|mocha|tsx|ts-node")
_NODE_MEMORY = "For Node, run it with node --heap-prof, and open the file in Chrome's DevTools."


def refuse_other_languages(lab: Lab, recipe: Recipe, measure: Measure) -> None:
    """Before anything runs, where the command's name tells."""
    name = launch_of(recipe.command, lab.site).name
    if remedy := next((advice for names, advice in _OTHERS.items() if re.fullmatch(names, name)), None):
        message = f"Sleuth profiles Python and Node, and '{name}' runs neither."
        raise SleuthError("unsupported-language", message, f"{remedy} {_ANY_LANGUAGE}")
    if measure is Measure.MEMORY and _NODE.fullmatch(name):
        raise SleuthError("unsupported-language", "--memory measures Python only.", _NODE_MEMORY)


def refuse_unmeasured(lab: Lab, recording: Recording, recipe: Recipe, measure: Measure) -> None:
    if recording.samples.processes or not (recording.trial or recording.timed_out):
        return
    if recording.trial and (trouble := trouble_in(recording.trial, recipe)):
        message = f"The command failed before it started any Python or Node: {lab.shown(trouble)}."
        raise SleuthError("nothing-profiled", message, f"Make it run by itself first. {_ANY_LANGUAGE}")
    languages, hint = ("Python", _NODE_MEMORY) if measure is Measure.MEMORY else ("Python or Node", _ANY_LANGUAGE)
    raise SleuthError(
        "unsupported-language",
        f"The command started no {languages} process that Sleuth could reach.",
        "Sleuth gets in through PYTHONPATH and NODE_OPTIONS, which python -I, -E or -S, tox, sudo and containers "
        f"shut out; run the inner command itself. {hint}",
    )


def trouble_in(trial: Trial, recipe: Recipe) -> str | None:
    """A clause, if the run failed in another way than by being slow."""
    judgement = Oracle(recipe).judge(trial)
    if judgement.outcome is Outcome.PASSED or judgement.ground is Ground.TIME:
        return None
    failures = trial.reading.failures if judgement.ground is Ground.STATUS else ()
    return shortened(judgement.reason + (f", with {failures[0].headline()}" if failures else ""), 200).rstrip(".")


def caveats(recording: Recording, recipe: Recipe) -> Iterator[str]:
    samples, trial = recording.samples, recording.trial
    if recording.timed_out:
        yield f"The command was still running after {recipe.timeout:g} s; this is the profile until then."
    elif trial and (trouble := trouble_in(trial, recipe)):
        yield f"The command failed, so it may not have done its usual work: {trouble}."
    elif trial and recipe.slower_than and trial.record.finished.seconds <= recipe.slower_than:
        yield f"This run was within --slower-than {recipe.slower_than:g}, so it may not show the slowness."
    if samples.lost:
        yield (
            f"Of {counted(samples.processes, 'program')}, {samples.lost} left no profile, "
            "as after a kill, a crash or a hang in native code."
        )
    if recording.refusal:
        yield f"py-spy could not attach ({recording.refusal}), so cProfile was used."


def distortion(recording: Recording) -> Iterator[str]:
    if Profiler.CPROFILE in recording.samples.profilers and not recording.refusal:
        yield "cProfile overstates small functions and knows no lines. Sleuth's extra 'profile' adds py-spy."

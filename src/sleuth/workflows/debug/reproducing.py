"""The first runs of an inquiry. None of them outlasts the time budget."""

import time
from dataclasses import fields, replace

from sleuth.failure.execution import Observed
from sleuth.phrasing import counted
from sleuth.progress import silent
from sleuth.reading.reader import Reading
from sleuth.techniques.bisect.examiner import pattern_of
from sleuth.trials.lab import Conditions
from sleuth.trials.model import Reproduction, Verdict
from sleuth.trials.recipe import DEFAULT_TIMEOUT, Recipe
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.opening import MOST_TRIES, TRYING_SECONDS, input_of
from sleuth.workflows.debug.model import DebugOptions
from sleuth.workflows.diagnoser import Diagnoser
from sleuth.workflows.diagnosis import RunReport
from sleuth.workflows.fix.clues import SUSPECTS, Reproduced
from sleuth.workflows.run import INTERRUPTED, RunOptions, run

FIRST_RUNS_SHARE = 0.6
"""Of the time budget. A run that takes longer is taken for a hang, and asked for its stacks."""

_RERUNS, _RERUN_SECONDS = 4, 40


def reproduce(
    recipe: Recipe, folder: Folder, symptom: str | None, options: DebugOptions, told: Conditions
) -> tuple[Recipe, Reproduced]:
    """With the recipe that it took: tests that cannot be loaded are followed by their error."""
    deadline, limit = time.monotonic() + told.time_budget, max(round(told.time_budget * FIRST_RUNS_SHARE), 1)
    is_the_users = recipe.timeout != DEFAULT_TIMEOUT or (recipe.slower_than or 0) >= limit
    timeout = min(recipe.timeout, round(told.time_budget, 1) if is_the_users else limit)
    chosen = replace(options.diagnosis, top=max(options.diagnosis.top or 0, SUSPECTS))

    def once(asked: Recipe, repeat: int | None, timeout: float) -> Reproduced:
        seen = [Observed()]
        running = RunOptions(
            repeat=repeat,
            report=input_of(symptom) if symptom else None,
            stdin=told.stdin,
            redactor=folder.redactor,
            observes=seen.append,
            stop_reruns=lambda: time.monotonic() > deadline,
            time_limit=timeout,
        )
        report = run(asked, folder.repository, chosen, running, told.progress)
        return Reproduced(report, seen[-1])

    def again(asked: Recipe, repeat: int) -> Reproduced:
        return once(asked, repeat, min(timeout, max(round(deadline - time.monotonic(), 1), 1)))

    try:
        first = once(recipe, options.repeat, timeout)
    except KeyboardInterrupt:
        return recipe, never_finished(folder, options)
    found, seconds = first.report.reproduction, max(first.report.reproduction.trials[0].seconds, 0.001)
    left = deadline - time.monotonic()
    if first.report.exit_status == INTERRUPTED or left < 1.5 * seconds:
        return recipe, first
    try:
        if pattern := _load_error(first.report, recipe):
            second = again(replace(recipe, fails_if=pattern), options.repeat or 2)
            return (replace(recipe, fails_if=pattern), second) if second.report.reproduction.failed else (recipe, first)
        if found.verdict is Verdict.PASSED and not options.repeat:
            more = min(max(int(min(TRYING_SECONDS, left / 4) / seconds), 2), MOST_TRIES)
            told.say(f"It passed. Looking for the failure in {counted(more, 'more run')}.")
            return recipe, _joined(first, again(recipe, more))
        # `run` repeats only test runners. Whoever starts `debug` has asked for many runs.
        more = min(int(min(_RERUN_SECONDS, left / 2) / seconds), _RERUNS)
        if found.verdict is Verdict.FAILED_ONCE and not options.repeat and more > 1:
            return recipe, _joined(first, again(recipe, more))
    except KeyboardInterrupt:
        return recipe, replace(first, report=replace(first.report, exit_status=INTERRUPTED))
    return recipe, first


def is_hang(found: Reproduction) -> bool:
    return found.verdict is Verdict.NOTHING_RAN and bool(found.trials) and found.trials[0].status is None


def without_a_verdict(found: Reproduction) -> str:
    """A sentence on a command that neither passed nor failed."""
    if is_hang(found):
        return f"It neither passed nor failed: {found.symptom}, and was stopped."
    return f"Nothing ran: {found.symptom}."


def _load_error(report: RunReport, recipe: Recipe) -> str | None:
    found = report.reproduction
    is_unloadable = found.verdict is Verdict.NOTHING_RAN and found.trials[0].status and not recipe.judges_the_whole_run
    return next((pattern_of(each.message) for each in report.failures if each.origin), None) if is_unloadable else None


def _joined(first: Reproduced, second: Reproduced) -> Reproduced:
    """The first run, and those that were made after it."""
    earlier, later = first.report.reproduction, second.report.reproduction
    if later.verdict is Verdict.NOTHING_RAN:
        return first
    told, runs, failed = second if later.failed else first, earlier.runs + later.runs, earlier.failed + later.failed
    verdict = Verdict.DETERMINISTIC if failed == runs else Verdict.INTERMITTENT if failed else Verdict.PASSED
    verdict = later.verdict if later.verdict is Verdict.ORDER_DEPENDENT and earlier.failed else verdict
    found = replace(
        told.report.reproduction, verdict=verdict, runs=runs, failed=failed, trials=(*earlier.trials, *later.trials)
    )
    status = INTERRUPTED if second.report.exit_status == INTERRUPTED else told.report.exit_status
    return replace(told, report=replace(told.report, reproduction=found, exit_status=status))


def never_finished(folder: Folder, options: DebugOptions) -> Reproduced:
    diagnoser = Diagnoser(folder.repository, options.diagnosis, silent, folder.redactor)
    diagnosis = replace(diagnoser.diagnose(Reading(failures=(), text="", prose="", passed=True)), notes=())
    found = Reproduction(
        verdict=Verdict.NOTHING_RAN,
        runs=0,
        failed=0,
        test=None,
        runner=None,
        symptom="the first run was interrupted",
        fingerprint=None,
        meaning="No run came to its end.",
        trials=(),
        report=None,
    )
    inherited = {each.name: getattr(diagnosis, each.name) for each in fields(diagnosis)}
    return Reproduced(RunReport(**inherited, reproduction=found, values=(), exit_status=INTERRUPTED), Observed())

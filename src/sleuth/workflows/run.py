"""`run`: reproduce a command's failure, and rank by what it executed."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sleuth.case.memory.model import Present
from sleuth.codebase.kinds import language_of
from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Observed, Value
from sleuth.failure.inert import inert
from sleuth.failure.model import Failure
from sleuth.failure.redaction import Redactor
from sleuth.process import Stopped
from sleuth.process.capture import Echo
from sleuth.progress import Progress, silent
from sleuth.reading.reader import Input, Reading, read
from sleuth.triage.handover import Handover, value_of
from sleuth.triage.model import AFTER_OTHER_TESTS, FailureClass, Signal, Technique
from sleuth.trials.account import account_of
from sleuth.trials.bench import Bench
from sleuth.trials.environment import site_in
from sleuth.trials.fidelity import compare
from sleuth.trials.model import Match, Outcome, Reproduction, Verdict
from sleuth.trials.oracle import Ground
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Attempt, Reproducer
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Runner, Site
from sleuth.trials.stacks import STACK_DUMP
from sleuth.workflows.diagnoser import Diagnoser, Options
from sleuth.workflows.diagnosis import RunReport

if TYPE_CHECKING:
    from sleuth.workflows.captured_runs import CapturedRuns

TIMED_OUT = 124
INTERRUPTED = 130
_SELECT = Technique(
    name="test selection",
    cost="1 min",
    action="Check the command's paths, filters and folder, and whatever skips its tests.",
    command=None,
)
_ONLY_THE_STATUS = (
    "It exited with 0, which counts as a pass. If what it prints is wrong, "
    "say so with --fails-if REGEX, --passes-if REGEX or --expected FILE."
)
_SIGNAL_BASE = 128
_MOST_VALUES = 60
_WORTH_REDUCING_BYTES = 200
PROFILED = ("python", "pytest", "unittest", "node", "jest", "vitest")


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    repeat: int | None = None
    report: Input | None = None
    echo: Echo | None = None
    """Gets the first run's output as it comes."""
    stdin: Callable[[], bytes | Iterable[bytes] | None] = bytes
    """Gives each run's standard input."""
    capture: bool = False
    redactor: Redactor | None = None
    observes: Callable[[Observed], None] = lambda observed: None
    """Gets the coverage, which is too large for the report."""
    stop_reruns: Callable[[], bool] = lambda: False
    """Once it is true, what is known is reported."""
    time_limit: float | None = None
    """The caller's own limit for each run, in place of the recipe's. No suggested command repeats it."""


Runs = Callable[[Recipe, Repository, Options, RunOptions, Progress], RunReport]


def run(
    recipe: Recipe, repository: Repository, options: Options, running: RunOptions, progress: Progress = silent
) -> RunReport:
    diagnoser = Diagnoser(repository, options, progress, running.redactor)
    redactor = diagnoser.redactor
    report = read([running.report], repository, redactor, progress) if running.report else None
    with contextlib.ExitStack() as stack:
        scratch, site = _private_folder(recipe, site_in(repository), stack)
        runner = runner_for(recipe.command, site)

        def stop() -> bool:
            return bool(reproducer.attempts) and running.stop_reruns()

        limited = replace(recipe, timeout=running.time_limit or recipe.timeout)
        bench = Bench(limited, runner, scratch, redactor, running.stdin, stop)
        captured = _captured(bench, stack) if running.capture else None
        reproducer = Reproducer(bench, running.repeat, progress)
        reproducer.run_first(running.echo)
        status = _exit_status(reproducer.attempts[0])
        try:
            reproducer.rerun()
            observed = reproducer.observe()
        except KeyboardInterrupt:
            status, observed = INTERRUPTED, Observed(notes=("The reruns were interrupted; this is what was known.",))
        except Stopped:
            observed = Observed(notes=("The time ran out during the reruns; this is what was known.",))
    told = reproducer.failed or reproducer.attempts[0]
    fidelity = compare(report, told.trial.reading if reproducer.failed else None) if report else None
    reproduction = account_of(reproducer, runner.name, fidelity, redactor)
    observed = replace(observed, values=tuple(_redacted(each, redactor) for each in observed.values[:_MOST_VALUES]))
    running.observes(observed)
    reading = _reading(told, reproduction, report, _intent(recipe, redactor))
    if captured:
        reproduction = captured.with_ids(reproduction, reproducer.attempts)
        reading = captured.with_errors(reading, told, redactor)
    handover = _handover(recipe, runner, redactor) if reproducer.failed else None
    present = Present(failures=reading.failures, prose=reading.prose, recipe=recipe, symptom=reproduction.symptom)
    diagnosis = diagnoser.diagnose(reading, tuple(_measured(told, reproduction)), observed, handover, present)
    if _never_started(told, reading) and not report:
        diagnosis = replace(diagnosis, suspects=())
        if (listing := told.trial.record.listing) and not listing.obstacle:
            diagnosis = replace(diagnosis, triage=replace(diagnosis.triage, technique=_SELECT, missing_evidence=()))
    if report and reproduction.verdict is Verdict.PASSED and not runner.repeatable and _is_judged_by_status(recipe):
        diagnosis = replace(diagnosis, notes=(_ONLY_THE_STATUS, *diagnosis.notes))
    inherited = {each.name: getattr(diagnosis, each.name) for each in fields(diagnosis)}
    result = RunReport(**inherited, reproduction=reproduction, values=observed.values, exit_status=status)
    return diagnoser.finished(replace(result, capture=captured.summary(told, reproduction)) if captured else result)


def _is_judged_by_status(recipe: Recipe) -> bool:
    return all(each is None for each in (recipe.fails_if, recipe.passes_if, recipe.expected, recipe.slower_than))


def _private_folder(recipe: Recipe, site: Site, stack: contextlib.ExitStack) -> tuple[Path, Site]:
    """A service would outlive a kill for ever, so it gets a workspace. Any other run is spared that start-up time."""
    if recipe.serve is None:
        return Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="sleuth-", ignore_cleanup_errors=True))
        ), site
    from sleuth.trials.workspace import marked, workspace

    folder = stack.enter_context(workspace())
    return folder, marked(site, folder)


def _captured(bench: Bench, stack: contextlib.ExitStack) -> "CapturedRuns":
    from sleuth.workflows.captured_runs import CapturedRuns

    return CapturedRuns(bench, stack)


def _handover(recipe: Recipe, runner: Runner, redactor: Redactor) -> Handover | None:
    """None for a command that holds a secret."""
    site = runner.site
    files = iter(() if runner.repeatable else input_files(recipe, site.cwd, _WORTH_REDUCING_BYTES))
    written = " ".join(recipe.words())
    if redactor.redact(written) != written:
        return None
    return Handover(
        command=recipe.command,
        options=(*site.repository.option(), *recipe.options()),
        can_be_profiled=runner.name in PROFILED,
        input_file=next(files, None) if Path.cwd().resolve() == site.cwd else None,
    )


def input_files(recipe: Recipe, folder: Path, least_bytes: int) -> list[str]:
    """The command's words that name a file of data."""
    return [word for word in map(value_of, recipe.command[1:]) if _is_data(folder, word, least_bytes)]


def _is_data(folder: Path, word: str, least_bytes: int) -> bool:
    with contextlib.suppress(OSError, ValueError):
        file = folder / word
        is_large = file.is_file() and file.stat().st_size >= least_bytes
        return is_large and language_of(word) is None and not os.access(file, os.X_OK)
    return False


def _never_started(told: Attempt, reading: Reading) -> bool:
    """Then the output is only the runner's own words, and code that shares them is no suspect."""
    judgement = told.judgement
    return judgement.outcome is Outcome.NOTHING_RAN and judgement.ground is not Ground.TIME and not reading.failures


def _exit_status(first: Attempt) -> int:
    status = first.trial.record.finished.status
    if status is None:
        return TIMED_OUT
    if status == 0 and first.judgement.outcome in (Outcome.SAME_FAILURE, Outcome.ANOTHER_FAILURE):
        return 1
    return _SIGNAL_BASE - status if status < 0 else status


def _reading(told: Attempt, reproduction: Reproduction, report: Reading | None, intent: str) -> Reading:
    """The run's reading, with the user's report joined to its text."""
    if reproduction.verdict is Verdict.PASSED:
        return Reading(failures=(), text="", prose="", passed=True)
    own, finished = told.trial.reading, told.trial.record.finished
    texts, prose, notes = [own.text], [own.prose], list(own.notes)
    if told.judgement.ground is Ground.OUTPUT:
        texts.insert(0, reproduction.symptom)
    if not own.failures:
        texts.append(intent)
    if report:
        texts.insert(0, report.text)
        is_this_failure = reproduction.report is not None and reproduction.report.match is not Match.LOOKALIKE
        prose = [report.prose, *prose] if is_this_failure else prose
    if finished.dropped:
        notes.append(f"The output was long, so {finished.dropped:,} bytes from its middle were not read.")
    # What a hung program prints when it is asked for its stacks shows where it is; the signal is not its error.
    failures = tuple(
        replace(each, error_type="Hang", message=reproduction.symptom)
        if _is_stack_dump(each, finished.status)
        else each
        for each in own.failures
    )
    return replace(
        own, failures=failures, text="\n".join(texts), prose="\n".join(prose), passed=False, notes=tuple(notes)
    )


def _intent(recipe: Recipe, redactor: Redactor) -> str:
    """Where nothing is raised, the words of the request and of the check are all that names the code."""
    paths = [word.partition("://")[2].partition("/")[2] for word in recipe.command if recipe.serve and "://" in word]
    return redactor.redact(inert("\n".join(filter(None, (*paths, recipe.passes_if, recipe.fails_if)))))


def _is_stack_dump(failure: Failure, status: int | None) -> bool:
    return status is None and bool(STACK_DUMP.search(failure.headline()))


def _measured(told: Attempt, reproduction: Reproduction) -> Iterator[Signal]:
    count = f"it failed in {reproduction.failed} of {reproduction.runs} runs"
    if reproduction.verdict is Verdict.INTERMITTENT:
        yield Signal(class_=FailureClass.TIMING_RACE, quote=reproduction.meaning, meaning=count)
    if reproduction.verdict is Verdict.ORDER_DEPENDENT:
        yield Signal(class_=FailureClass.TIMING_RACE, quote=count, meaning=AFTER_OTHER_TESTS)
    if told.judgement.ground is Ground.TIME:
        yield Signal(class_=FailureClass.PERFORMANCE, quote=reproduction.symptom, meaning="it runs out of time")
    elif reproduction.failed and not told.trial.reading.failures:
        if told.judgement.ground is Ground.OUTPUT:
            yield Signal(class_=FailureClass.LOGIC_ERROR, quote=reproduction.symptom, meaning="its output is wrong")
        elif (told.trial.record.finished.status or 0) < 0:
            yield Signal(class_=FailureClass.RUNTIME_CRASH, quote=reproduction.symptom, meaning="the process dies")


def _redacted(value: Value, redactor: Redactor) -> Value:
    """Its name goes along, since the name is often all that marks a secret."""
    text = redactor.redact(f"{value.name} = {inert(value.text)}").partition(" = ")[2]
    return replace(value, text=text, test=value.test and redactor.redact(inert(value.test)))

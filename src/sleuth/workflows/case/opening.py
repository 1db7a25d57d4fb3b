"""`case open`: frames the problem, diagnoses it, and reproduces the user's own failure."""

import io
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from sleuth.case import commands
from sleuth.case.code import code_of, plan_files
from sleuth.case.entries import Diagnosed, Entry, Opened, Place, Reproduced, Sign, StoredCommand
from sleuth.case.model import CaseReport
from sleuth.case.routing import handoff_text
from sleuth.case.state import Case
from sleuth.codebase.git import git_text
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.model import Failure
from sleuth.failure.redaction import PLACEHOLDER
from sleuth.phrasing import shortened
from sleuth.reading.reader import Input, Reading, read
from sleuth.techniques.environment.snapshot import take
from sleuth.triage.model import Triage
from sleuth.trials.environment import site_in
from sleuth.trials.fidelity import nearest
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.model import Extent, Outcome, Verdict
from sleuth.trials.oracle import marks_of
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import failing_tests
from sleuth.trials.subject import Subject
from sleuth.workflows.case.exhibits import to_keep
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.diagnoser import Diagnoser, Options
from sleuth.workflows.diagnosis import Diagnosis, RunReport
from sleuth.workflows.run import INTERRUPTED, RunOptions, run

MOST_TRIES, TRYING_SECONDS = 20, 20
"""How long a failure is looked for, if the first run passes."""

_MOST_VARIABLES, _MOST_SIGNS = 4, 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Framing:
    symptom: str | None = None
    changed: tuple[str, ...] = ()
    ruled_out: tuple[str, ...] = ()
    good: str | None = None
    severity: str | None = None
    repeat: int | None = None


def open_case(
    name: str, repository: Repository, framing: Framing, recipe: Recipe | None, conditions: Conditions
) -> CaseReport:
    """A case that is closed, or that has no reproduction yet or since, may be opened again."""
    folder, began = Folder(name, repository), time.monotonic()
    before = Case(name, folder.journal.read())
    _check(before, framing, recipe)
    here = site_in(repository).cwd.relative_to(repository.root).as_posix()
    stored = recipe and commands.stored(recipe, here, os.environ, folder.redactor)
    symptom = folder.safe(framing.symptom) if framing.symptom else before.symptom
    options = Options(good=framing.good, severity=framing.severity)
    diagnoser = Diagnoser(repository, options, conditions.progress, folder.redactor)
    said = read([input_of(symptom)], repository, folder.redactor) if symptom else None
    entries: list[Entry] = []
    diagnosis: Diagnosis | None = None
    if recipe and stored:
        running = RunOptions(repeat=framing.repeat, redactor=folder.redactor)
        diagnosis = ran = reproduce(recipe, repository, options, running, symptom, conditions)
        failure = followed(ran, recipe, said)
        reproduced = reproduced_by(ran, stored, failure)
        if reproduced.is_faithful and ran.reproduction.test and not reproduced.test and failure and failure.test:
            reproduced = _narrowed(reproduced, failure.test, recipe, folder, conditions)
        entries.append(reproduced)
        # A lookalike says nothing of the user's failure.
        diagnosis = diagnosis if reproduced.is_faithful or not said else None
    if diagnosis is None and said and (recipe or not before.records or framing.symptom):
        diagnosis, failure = diagnoser.diagnose(said), None
    entries += [diagnosed(diagnosis, failure, symptom, Quoter(repository, folder.redactor))] if diagnosis else []
    with folder.journal.locked():
        _check(Case(name, folder.journal.read()), framing, recipe)
        folder.journal.append(opened(folder, framing, before), *entries, seconds=time.monotonic() - began)
    status = INTERRUPTED if isinstance(diagnosis, RunReport) and diagnosis.exit_status == INTERRUPTED else 0
    recurrences = tuple(replace(each, failure=None) for each in diagnosis.recurrences) if diagnosis else ()
    return replace(folder.report(), recurrences=recurrences, redacted=folder.redactor.counts, exit_status=status)


def diagnosed(
    diagnosis: Diagnosis, failure: Failure | None, symptom: str | None, quoter: Quoter | None = None
) -> Diagnosed:
    triage, ran = diagnosis.triage, diagnosis if isinstance(diagnosis, RunReport) else None
    failure = failure or (diagnosis.failures[triage.failure] if triage.failure is not None else None)
    told = ran.reproduction.symptom if ran and (ran.reproduction.failed or not symptom) else symptom
    origin = failure.origin if failure else None
    code = quoter.lines(origin.path)[origin.line - 1 : origin.line] if quoter and origin and origin.line else []

    def variables(path: str, start: int, end: int) -> tuple[str, ...]:
        names = (each.name for each in (ran.values if ran else ()) if each.path == path and start <= each.line <= end)
        return tuple(dict.fromkeys(names))[:_MOST_VARIABLES]

    return Diagnosed(
        headline=shortened(failure.headline() if failure else told or "", 300),
        failure_class=triage.class_.value,
        level=triage.level,
        severity=triage.severity and f"{triage.severity}: {triage.severity_reason}",
        technique=triage.technique.name if triage.technique else None,
        origin=Place(path=origin.path, line=origin.line) if origin and origin.line else None,
        suspects=tuple(
            Place(
                path=each.path,
                line=each.line,
                symbol=each.symbol,
                confidence=each.confidence.value,
                variables=variables(each.path, each.start, each.end),
            )
            for each in diagnosis.suspects
        ),
        missing=triage.missing_evidence,
        compounds=tuple(f"{each.shape}: {each.reason}. {each.action}" for each in triage.compounds),
        handoffs=tuple(map(handoff_text, triage.handoffs)),
        prevention=tuple(_prevention(diagnosis, failure))[:1],
        failure=asdict(failure) if failure else None,
        origin_code=shortened(code[0], 500) if code else None,
        signs=tuple(_signs(triage)),
        quoted=to_keep(diagnosis.suspects),
    )


def _prevention(diagnosis: Diagnosis, failure: Failure | None) -> Iterator[str]:
    """A known error may match another failure of the run, or words that triage has weighed and set aside."""
    own = failure.fingerprint if failure else None
    for each in diagnosis.triage.advice:
        about = None if each.failure is None else diagnosis.failures[each.failure].fingerprint
        if about == own and each.class_ is diagnosis.triage.class_:
            yield each.prevention


def _signs(triage: Triage) -> Iterator[Sign]:
    """A denial stands among those against under the very class that it denies, and would read as support."""
    others = [each for each in triage.against if each.class_ is not triage.class_]
    for each in (*triage.signals[:_MOST_SIGNS], *others[:_MOST_SIGNS]):
        yield Sign(failure_class=each.class_.value, quote=each.quote, meaning=each.meaning)


def _check(before: Case, framing: Framing, recipe: Recipe | None) -> None:
    if not before.records and not (recipe or (framing.symptom or "").strip()):
        raise SleuthError(
            "bad-argument", "A case needs a failure.", "Give --symptom TEXT, a command after --, or both."
        )
    if before.is_reproduced and not before.is_closed and not (recipe and before.is_reproduction_old):
        remedy = f"Resume it with 'sleuth case show {before.name}', or choose another name."
        raise SleuthError("case-exists", f"The case '{before.name}' is open already.", remedy)


def input_of(symptom: str) -> Input:
    return Input("symptom", io.BytesIO(symptom.encode()))


def reproduce(
    recipe: Recipe, repository: Repository, options: Options, running: RunOptions, symptom: str | None, told: Conditions
) -> RunReport:
    def once(repeat: int | None) -> RunReport:
        report = input_of(symptom) if symptom else None
        return run(recipe, repository, options, replace(running, repeat=repeat, report=report), told.progress)

    first = once(running.repeat)
    if running.repeat or first.reproduction.verdict is not Verdict.PASSED:
        return first
    tries = min(max(int(TRYING_SECONDS / max(first.reproduction.trials[0].seconds, 0.001)), 2), MOST_TRIES)
    told.say(f"It passed. Looking for the failure in {tries} more runs.")
    again = once(tries)
    found = again.reproduction
    verdict = Verdict.INTERMITTENT if found.verdict is Verdict.DETERMINISTIC else found.verdict
    return replace(again, reproduction=replace(found, runs=found.runs + 1, verdict=verdict))


def followed(ran: RunReport, recipe: Recipe, said: Reading | None) -> Failure | None:
    """Of several, the one that the user reported."""
    if recipe.judges_the_whole_run or not ran.failures:
        return None
    test = ran.reproduction.test or ""
    own_first = sorted(ran.failures, key=lambda each: not (each.test and test.endswith(each.test)))
    return nearest(said, own_first) if said else own_first[0]


def reproduced_by(ran: RunReport, stored: StoredCommand, failure: Failure | None) -> Reproduced:
    found, test = ran.reproduction, ran.reproduction.test
    is_first = failure is None or not test or not failure.test or test.endswith(failure.test)
    own = (
        [found.fingerprint]
        if found.fingerprint and (failure is None or found.fingerprint == failure.fingerprint)
        else []
    )
    return Reproduced(
        command=stored,
        verdict=found.verdict.value,
        runs=found.runs,
        failed=found.failed,
        symptom=found.symptom,
        match=found.report.match.value if found.report else None,
        match_reason=found.report.reason if found.report else None,
        marks=tuple(dict.fromkeys((*own, *marks_of([failure] if failure else [])))),
        test=test if test and is_first and not PLACEHOLDER.search(test) else None,
        fails_alone=any(each.extent is Extent.ALONE and each.outcome is Outcome.SAME_FAILURE for each in found.trials),
    )


def _narrowed(reproduced: Reproduced, printed: str, recipe: Recipe, folder: Folder, told: Conditions) -> Reproduced:
    """The user's test was not the first to fail. It must run alone too, or the others would trip its probes."""
    with Lab.opened(folder.repository, replace(told, stdin=bytes), folder.redactor) as lab, lab.bounded():
        subject, bench = Subject(lab, recipe), lab.bench(recipe)
        subject.resume(reproduced.marks, None, alone=False)
        named = [each for each in failing_tests(subject.attempt(bench).trial) if each.endswith(printed)]
        if len(named) == 1 and lab.shown(named[0]) == named[0]:
            subject.resume(reproduced.marks, named[0], alone=True)
            is_alone = subject.attempt(bench).judgement.outcome is Outcome.SAME_FAILURE
            return replace(reproduced, test=named[0], fails_alone=is_alone)
    return reproduced


def opened(folder: Folder, framing: Framing, before: Case) -> Opened:
    log = git_text(folder.repository.root, "log", "-10", "--format=%h %as %s") or ""
    return Opened(
        symptom=folder.safe(framing.symptom) if framing.symptom else None,
        changed=tuple(map(folder.safe, framing.changed)),
        ruled_out=tuple(map(folder.safe, framing.ruled_out)),
        good=framing.good and folder.safe(framing.good),
        recent_commits=tuple(folder.safe(each[:200]) for each in log.splitlines()),
        environment=asdict(take(folder.repository, folder.redactor, sealed=False)),
        code=code_of(folder.repository, plan_files(before), ()),
    )

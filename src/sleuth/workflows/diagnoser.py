"""From a reading to a diagnosis: recent changes, the ranking, known errors and triage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from sleuth.case.memory import recall
from sleuth.case.memory.model import Present, Remains
from sleuth.codebase.changes.ahead import ReadAhead
from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.causes import group
from sleuth.failure.execution import Observed
from sleuth.failure.redaction import Redactor, rewritten
from sleuth.locate.budget import Budget, quote
from sleuth.locate.model import Evidence, Ranking
from sleuth.progress import Progress
from sleuth.reading.anchoring.doubts import doubts
from sleuth.reading.reader import Reading
from sleuth.settings import load_settings
from sleuth.triage.handover import Handover
from sleuth.triage.intake import Intake
from sleuth.triage.model import NOTHING_FAILED, Signal
from sleuth.triage.severity import parse_severity
from sleuth.workflows.diagnosis import Diagnosis, Search

_TIED_SUSPECTS = 15

Result = TypeVar("Result", bound=Diagnosis)


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """None leaves the choice to the settings."""

    good: str | None = None
    severity: str | None = None
    top: int | None = None
    budget: int | None = None
    semantic: bool | None = None


class Diagnoser:
    """Checks the options when it is made, so that a mistake in them is refused before any long work."""

    def __init__(
        self, repository: Repository, options: Options, progress: Progress, redactor: Redactor | None = None
    ) -> None:
        self._repository = repository
        self._settings = load_settings(repository.text, repository.root, top=options.top, budget=options.budget)
        self._severity = None if options.severity is None else parse_severity(options.severity)
        self._timeline = GitTimeline(repository.root, options.good)
        self._semantic = options.semantic
        self._progress = progress
        self.redactor = redactor or Redactor()

    def diagnose(
        self,
        reading: Reading,
        measured: Sequence[Signal] = (),
        observed: Observed | None = None,
        handover: Handover | None = None,
        present: Present | None = None,
    ) -> Diagnosis:
        """`measured` and `observed` are what running the command showed, if it was run. So is `present`."""
        was_run, observed = observed is not None, observed or Observed()
        repository, failures = self._repository, reading.failures
        causes = group(failures, reading.unlisted)
        intake = Intake(
            failures=failures,
            causes=causes,
            text=reading.text,
            prose=reading.prose,
            was_run=was_run,
            measured=tuple(measured),
            handover=handover,
        )
        if reading.passed and not intake.complains:
            return self._of_a_pass(reading)
        windows = ReadAhead(repository, self._timeline)
        from sleuth.triage.assessment import triage
        from sleuth.triage.patterns.advice import advise
        from sleuth.triage.regression.agreement import in_agreement
        from sleuth.triage.regression.examination import examine
        from sleuth.triage.regression.scope import Known

        quoter = Quoter(repository, self.redactor)
        evidence, top = Evidence(text=reading.text, prose=reading.prose, failures=failures), self._settings.top
        unled = cache(lambda: self._rank(evidence, observed, _TIED_SUSPECTS, semantic=False).candidates)
        examination = examine(intake, Known(unled, observed.executed), windows, repository, quoter)
        led = replace(evidence, leads=examination.leads)
        ranking = self._rank(led, observed, max(top, _TIED_SUSPECTS), semantic=self._semantic)
        candidates = in_agreement(ranking.candidates, examination.test_failure)[:top]
        suspects, budget = quote(candidates, quoter.lines, self._settings.budget)
        advice, pattern_notes = advise(failures, reading.prose, repository, quoter)
        recurrences, memory_notes = recall(
            present or Present(failures=failures, prose=reading.prose), repository, quoter
        )
        account = examination.test_failure
        is_undone = any(each.fix_state in (Remains.UNDONE, Remains.PARTLY_UNDONE) for each in recurrences)
        # A test that has caught a fix being undone is doing its work.
        if is_undone and account and account.fix and kind_of(account.fix.path) is FileKind.TEST:
            account = replace(account, fix=None)
        notes = [*doubts(failures, repository), *memory_notes, *observed.notes, *reading.notes, *examination.notes]
        notes += [*ranking.notes, *pattern_notes, *self._settings.notes]
        frames = {(frame.path, frame.line) for failure in failures for frame in failure.all_frames() if frame.path}
        return Diagnosis(
            recurrences=recurrences,
            failures=failures,
            causes=causes,
            passed=False,
            triage=triage(intake, advice, suspects, repository, self._timeline, self._severity),
            suspects=suspects,
            test_failure=account,
            search=Search(
                frames=len(frames), terms=ranking.terms, matched=ranking.matched, large_codebase=ranking.large_codebase
            ),
            budget=budget,
            notes=tuple(map(quoter.text, dict.fromkeys(notes))),
            redacted=self.redactor.counts,
        )

    def finished(self, result: Result) -> Result:
        """A secret may be recognised only in a file or a value that was read after a text that also holds it."""
        if not self.redactor.remembered:
            return result
        return replace(rewritten(result, self.redactor.recall), redacted=self.redactor.counts)

    def _rank(self, evidence: Evidence, observed: Observed, top: int, *, semantic: bool | None) -> Ranking:
        progress = self._progress
        if not observed.executed:
            from sleuth.locate.ranker import rank

            return rank(self._repository, evidence, top=top, semantic=semantic, progress=progress)
        from sleuth.locate.executed.ranking import rank_executed

        return rank_executed(
            self._repository,
            evidence,
            observed.executed,
            observed.values,
            top=top,
            semantic=semantic,
            progress=progress,
        )

    def _of_a_pass(self, reading: Reading) -> Diagnosis:
        return Diagnosis(
            failures=(),
            causes=(),
            passed=True,
            triage=NOTHING_FAILED,
            suspects=(),
            test_failure=None,
            search=Search(frames=0, terms=(), matched=0, large_codebase="not needed"),
            budget=Budget(self._settings.budget, 0),
            notes=reading.notes,
            redacted=self.redactor.counts,
        )

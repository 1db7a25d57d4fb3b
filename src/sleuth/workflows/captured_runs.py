"""`run --capture`: each run's telemetry goes to the sink under an id of its own."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sleuth.failure.redaction import Redactor
from sleuth.reading.reader import Input, Reading, read
from sleuth.telemetry.capture import Capture, CaptureSummary, capturing
from sleuth.telemetry.model import Kind, Query
from sleuth.telemetry.store.reading import Reader
from sleuth.triage.shell import command
from sleuth.trials.bench import Bench
from sleuth.trials.model import Outcome, Reproduction
from sleuth.trials.reproduction import Attempt

_MOST_ERRORS = 20


class CapturedRuns:
    """The sink is up until `stack` is closed."""

    def __init__(self, bench: Bench, stack: contextlib.ExitStack) -> None:
        self._repository = bench.runner.site.repository
        self._sink = stack.enter_context(capturing(self._repository, bench.runner.site.env))
        self._captures: dict[Path, Capture] = {}
        bench.variables = self._variables

    def summary(self, attempt: Attempt, reproduction: Reproduction) -> CaptureSummary:
        """`reproduction` has its ids."""
        found = self._captures[attempt.trial.record.folder].summary()
        good = next((each.id for each in reproduction.trials if each.outcome is Outcome.PASSED), None)
        words = ("diff", good, found.run) if good and reproduction.failed else ("--run", found.run)
        return replace(found, command=command("sleuth", "logs", *words, *self._repository.option()))

    def with_ids(self, reproduction: Reproduction, attempts: Sequence[Attempt]) -> Reproduction:
        ids = (self._captures[each.trial.record.folder].run for each in attempts)
        trials = (replace(each, id=run) for each, run in zip(reproduction.trials, ids, strict=True))
        return replace(reproduction, trials=tuple(trials))

    def with_errors(self, reading: Reading, attempt: Attempt, redactor: Redactor) -> Reading:
        """A program that hands its errors to an SDK may print none."""
        reader = None if reading.passed or reading.failures else Reader.open(self._repository.root)
        if reader is None:
            return reading
        run = self._captures[attempt.trial.record.folder].summary().run
        with reader:
            errors = reader.events(Query(run=run, kind=Kind.ERROR), _MOST_ERRORS)
        if not (stacks := "\n\n".join(each.stack for each in errors if each.stack)):
            return reading
        sent = read([Input.of("sink", stacks)], self._repository, redactor)
        notes = (*reading.notes, "The command printed no error, so this is one that it sent to the sink.")
        return replace(reading, failures=sent.failures, text=f"{reading.text}\n{sent.text}", notes=notes)

    def _variables(self, folder: Path) -> Mapping[str, str]:
        self._captures[folder] = self._sink.another()
        return self._captures[folder].env

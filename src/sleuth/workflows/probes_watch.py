"""`probes watch`: the values at a few lines while a command runs, with no case."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.probes.injected import harvest, preflight, probed
from sleuth.probes.model import Probe
from sleuth.probes.watching.findings import MOST_SAMPLES, Finding, finding, first_breach, summary
from sleuth.probes.watching.stages import stages_from
from sleuth.techniques.report import Step, TechniqueReport, finished, sleuth_line
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Attempt
from sleuth.trials.runners.contract import Invocation
from sleuth.trials.subject import Subject


@dataclass(frozen=True, slots=True, kw_only=True)
class Watch(TechniqueReport):
    stages: tuple[Finding, ...] = ()
    breaks_at: int | None = None
    """The first stage, from 1, at which the expectation was seen to fail."""
    losses: tuple[str, ...] = ()
    outcome: str | None = None
    """`failed`, `passed` or `nothing-ran`."""
    symptom: str | None = None
    test: str | None = None
    """The failing test, if it was watched alone."""

    @property
    def is_answer(self) -> bool:
        is_sound = not self.losses and not any(each.error for each in self.stages)
        return self.breaks_at is not None or (is_sound and any(each.hits for each in self.stages))


_OUTCOMES = {Outcome.PASSED: "passed", Outcome.NOTHING_RAN: "nothing-ran"}
_ONWARD = "Watch where the first wrong value comes from, or have the cause and a fix searched for."


def watch(
    recipe: Recipe,
    repository: Repository,
    conditions: Conditions,
    words: Sequence[str],
    when: str | None = None,
    expect: str | None = None,
) -> Watch:
    """`words` are places, each followed by its expressions."""
    stages = stages_from(words, when, expect, repository)
    probes = [probe for stage in stages for probe in stage.probes]
    with Lab.opened(repository, conditions) as lab:
        report = Watch(summary="The run did not finish, so nothing was read from it.")
        with lab.bounded():
            if why := preflight(probes, recipe, lab, lab.site):
                raise SleuthError("cannot-probe", f"Cannot watch this: {why}.", "Start the program another way.")
            subject = Subject(lab, recipe)
            attempt, test = _run(lab, recipe, subject, probes)
            found = harvest(attempt.trial, probes, lab.site, lab.redactor)
            findings = [finding(each, found, lab.shown) for each in stages]
            outcome = attempt.judgement.outcome
            report = Watch(
                summary=lab.shown(summary(findings, expect, bool(found.losses))),
                stages=tuple(findings),
                breaks_at=first_breach(findings),
                losses=found.losses,
                outcome=_OUTCOMES.get(outcome, "failed"),
                symptom=None if outcome is Outcome.PASSED else subject.describe(attempt),
                test=test and lab.shown(test),
                notes=found.notes,
                next=None if outcome in _OUTCOMES else Step(_ONWARD, sleuth_line(lab, "debug", *recipe.words())),
            )
        return finished(report, lab)


def _run(lab: Lab, recipe: Recipe, subject: Subject, probes: Sequence[Probe]) -> tuple[Attempt, str | None]:
    """The run to report, and the test if it ran alone: other tests' values would hide those that matter."""
    bench = lab.bench(recipe)
    bench.set_up(None)
    is_narrowed = False

    def invocation(folder: Path) -> Invocation:
        nonlocal is_narrowed
        alone = bench.runner.only(subject.failing[:1], folder, measure=False) if subject.test else None
        is_narrowed = alone is not None
        chosen = alone or bench.runner.whole(folder, measure=False)
        return probed(chosen, probes, lab.site, folder, secrets.token_hex(6), MOST_SAMPLES)

    lab.doing("Watching")
    whole = subject.attempt(bench, invocation)
    listing = whole.trial.record.listing
    if subject.test is None or listing is None or len(listing.results) < 2 or not bench.runner.repeatable:
        return whole, None
    lab.doing("Watching the failing test alone")
    with lab.bounded():
        second = subject.attempt(bench, invocation)
        if is_narrowed and second.judgement.outcome is Outcome.SAME_FAILURE:
            return second, subject.test
        lab.notes.append(f"{subject.test} does not fail that way alone, so the values are of the whole run.")
    return whole, None

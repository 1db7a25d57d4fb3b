"""Which of several failing tests have another cause than the first, and the command that runs just those."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sleuth.case.findings import proves_a_cause
from sleuth.failure.model import Failure
from sleuth.repair.reverts import reverts
from sleuth.repair.trees import tree_with
from sleuth.repair.verification.rig import Rig, Version
from sleuth.techniques.bisect.model import Bisection
from sleuth.techniques.environment.model import WITHHELD, EnvReport
from sleuth.techniques.flaky.model import Dependence, FlakyReport
from sleuth.triage.model import Shape
from sleuth.triage.rerun import rerun_of
from sleuth.trials.bench import Bench
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome, Verdict
from sleuth.trials.oracle import Oracle, marks_of
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import failing_tests
from sleuth.trials.runners.contract import Arrangement, Result
from sleuth.trials.scratch.tree import Versions
from sleuth.workflows.debug.inquiry import Inquiry

MOST_TESTS_NAMED = 300
_TOP_SUSPECTS, _MOST_TRIES = 2, 6
_BY_NAME = ("--test-name-pattern=", "--grep=")
_TAKES_OPTIONS = re.compile(r"(?:^|/)(?:_?mocha(?:\.js)?|p?npm|yarn)$")


def unexplained(inquiry: Inquiry, whole: Inquiry, others: Sequence[Failure], lab: Lab) -> list[Failure]:
    """Of `others`, those that go on failing once this inquiry's cause is undone. `whole` has the user's command.

    Where no cause can be undone, it is those that share neither failing code nor the top suspects with this one.
    """
    own = inquiry.failure
    others = [each for each in others if own and each.test and each.fingerprint != own.fingerprint]
    if not others:
        return []
    lab.doing("Checking which other failures have this cause")
    for undo in (_without_the_polluters, _until_it_passes, _with_the_hunks_reverted, _with_the_variables_set):
        failing = undo(inquiry, whole.recipe, lab)
        if failing is not None and own and not _is_among(own, failing):
            return [each for each in others if _is_among(each, failing)]
    return _unrelated(inquiry, whole, others)


def narrowed(recipe: Recipe, failure: Failure, others: Sequence[Failure], lab: Lab) -> Recipe | None:
    """A command that shows this failure and none of the others. Each way to write it is tried."""
    bench = lab.bench(recipe)
    lab.doing("Finding a command for that test alone")
    results = _results(bench, Arrangement(), lab)
    own = [name for name in results if _is_among(failure, [name])][:1]
    company = [name for name, result in results.items() if name in own or result is Result.PASSED]
    choices = [own, *[company] * (1 < len(company) <= MOST_TESTS_NAMED)] if own else []
    commands = [words for tests in choices for words in bench.runner.spellings(Arrangement(tests=tuple(tests)))]
    candidates = (replace(recipe, command=each) for each in commands or _by_its_name(recipe, failure, lab))
    return next((each for each in candidates if _shows_only(lab.bench(each), failure, others, lab)), None)


def _by_its_name(recipe: Recipe, failure: Failure, lab: Lab) -> Iterator[tuple[str, ...]]:
    """For a runner without an adapter. The user's own command comes first, since its options may matter."""
    if (rerun := rerun_of(failure, lab.repository, was_run=True)) is None:
        return
    words, usual = recipe.command, rerun.handover
    for option in (each for each in usual.command if each.startswith(_BY_NAME)):
        if "--test" in words:
            yield (*words[: (at := words.index("--test") + 1)], option, *words[at:])
        elif any(map(_TAKES_OPTIONS.search, words)):
            yield (*words, *["--"] * ("npm" in words and "--" not in words), option)
    if not usual.folder:
        yield usual.command


def _shows_only(bench: Bench, failure: Failure, others: Sequence[Failure], lab: Lab) -> bool:
    trial = lab.run(bench)
    if trial is None or Oracle(bench.recipe).judge(trial).outcome is not Outcome.SAME_FAILURE:
        return False
    failing = failing_tests(trial) or [each.test for each in trial.reading.failures if each.test]
    # Without the user's options, the test may fail for another reason.
    is_alike = trial.record.listing is not None or bool({*marks_of([failure])} & {*marks_of(trial.reading.failures)})
    return is_alike and _is_among(failure, failing) and not any(_is_among(each, failing) for each in others)


def _is_among(failure: Failure, tests: Sequence[str]) -> bool:
    return failure.test is not None and any(each.endswith(failure.test) for each in tests)


def _without_the_polluters(inquiry: Inquiry, recipe: Recipe, lab: Lab) -> list[str] | None:
    found = inquiry.result("flaky", FlakyReport)
    if not (found and found.confirmed and found.dependence is Dependence.FAILS_AFTER):
        return None
    bench = lab.bench(recipe)
    # Go's are named without their package and run with their subtests. A module pollutes for all its tests.
    polluter = re.compile(rf"(?:^| )(?:{'|'.join(map(re.escape, found.polluters))})(?:$|/|::)")
    kept = [each for each in _results(bench, Arrangement(), lab) if not polluter.search(each)]
    results = _results(bench, Arrangement(tests=tuple(kept)), lab) if kept else {}
    return [name for name, result in results.items() if result is Result.FAILED] if results else None


def _until_it_passes(inquiry: Inquiry, recipe: Recipe, lab: Lab) -> list[str] | None:
    """For a failure that comes and goes: those that fail in a run in which it does not."""
    own, is_by_chance = inquiry.failure, inquiry.reproduced.report.reproduction.verdict is Verdict.INTERMITTENT
    bench = lab.bench(recipe)
    for _ in range(_MOST_TRIES if is_by_chance else 0):
        results = _results(bench, Arrangement(), lab)
        failing = [name for name, result in results.items() if result is Result.FAILED]
        if not results or not (own and _is_among(own, failing)):
            return failing if results else None
    return None


def _results(bench: Bench, arrangement: Arrangement, lab: Lab) -> Mapping[str, Result]:
    trial = lab.run(bench, lambda folder: bench.runner.arranged(arrangement, folder))
    return trial.record.listing.results if trial and trial.record.listing else {}


def _with_the_hunks_reverted(inquiry: Inquiry, recipe: Recipe, lab: Lab) -> list[str] | None:
    bisection = inquiry.result("bisect", Bisection)
    if bisection is None or not proves_a_cause(bisection):
        return None
    versions = Versions(lab)
    revert = next((each for each in reverts(versions, bisection) if each.kind == "hunk"), None)
    ran = Rig(versions, recipe, "").run(Version(tree_with(versions, revert.edits))) if revert else None
    return None if ran is None or ran.obstacle else ran.failed_tests


def _with_the_variables_set(inquiry: Inquiry, recipe: Recipe, lab: Lab) -> list[str] | None:
    found = inquiry.result("env", EnvReport)
    flips = [flip for each in found.causes if each.confirmed for flip in each.variables] if found else []
    if not flips or any(WITHHELD in (each.passing or "") for each in flips):
        return None
    env = {**lab.site.env, **{each.name: each.passing for each in flips}}
    site = replace(lab.site, env={name: value for name, value in env.items() if value is not None})
    trial = lab.run(lab.bench(recipe, site))
    return [each.test for each in trial.reading.failures if each.test] if trial else None


def _unrelated(inquiry: Inquiry, whole: Inquiry, others: Sequence[Failure]) -> list[Failure]:
    report, own = whole.reproduced.report, inquiry.failure
    groups = next((each.groups for each in report.triage.compounds if each.shape is Shape.COINCIDENCE), ())
    families = [[report.failures[at] for at in group] for group in groups]
    apart = [each for family in families if own and all(e.test != own.test for e in family) for each in family]
    suspects = inquiry.reproduced.report.suspects[:_TOP_SUSPECTS]
    sharing = [
        each.test
        for each in whole.reproduced.observed.executed
        if each.test and any(e.start <= line <= e.end for e in suspects for line in each.lines.get(e.path, ()))
    ]
    return [each for each in others if each in apart and not _is_among(each, sharing)]

"""`verify`: whether the working tree's change cures the failure, and harms nothing."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from sleuth import process
from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.repair.audit.model import Concern
from sleuth.repair.verification.account import account_of, to_accept
from sleuth.repair.verification.gate import Gate, Hearing, Standard
from sleuth.repair.verification.model import Verdict, Verification
from sleuth.repair.verification.premise import Premise
from sleuth.techniques.report import Step, finished, sleuth_line
from sleuth.triage.rerun import whole_suite
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.trials.oracle import Ground
from sleuth.trials.recipe import PORT, Recipe
from sleuth.trials.scratch.tree import Versions

_NEEDS_A_SHELL = re.compile(r"[|&;<>$`*?~(\n]|^\s*(?:\w+=|cd )")
_MOST_IN_A_LINE = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class VerifyOptions:
    base: str | None = None
    suite: str | None = None
    """A shell line."""
    accepted: tuple[str, ...] = ()
    repeat: int | None = None
    marks: tuple[str, ...] = ()
    """Of the failure that the base must show."""
    redactor: Redactor | None = None


def verify(recipe: Recipe, repository: Repository, options: VerifyOptions, conditions: Conditions) -> Verification:
    suite = suite_of(options.suite, recipe)
    base = None if options.base is None else GitTimeline(repository.root, None).resolve("--base", options.base)
    standard = Standard(suite=suite, accepted=options.accepted, repeat=options.repeat, marks=options.marks)
    with Lab.opened(repository, conditions, options.redactor) as lab:
        versions = Versions(lab)
        gate = Gate(versions, recipe, base or versions.store.head, standard)
        hearing = gate.open(versions.store.snapshot)
        lab.say(f"Expect about {9 + 2 * bool(suite)} runs in scratch trees, and more if it fails only at times.")
        with lab.bounded():
            gate.judge(hearing)
        return finished(replace(account_of(gate, hearing), next=_next(gate, hearing, options)), lab)


def suite_of(line: str | None, recipe: Recipe) -> Recipe | None:
    """A plain line is run as its words, so that its runner is recognised."""
    if line is None:
        return None
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise SleuthError("bad-argument", f"--suite cannot be read: {error}.", "Give one shell line.") from None
    if not words:
        raise SleuthError("bad-argument", "--suite is empty.", "Give the wider command, as in: --suite pytest")
    command = process.in_shell(line) if _NEEDS_A_SHELL.search(line) else words
    suite = Recipe(command=tuple(command), setup=recipe.setup, reset=recipe.reset, timeout=recipe.timeout)
    return replace(suite, serve=recipe.serve, ready=recipe.ready) if PORT in line else suite


def _next(gate: Gate, hearing: Hearing, options: VerifyOptions) -> Step | None:
    lab, recipe, store, premise = gate.lab, gate.recipe, gate.versions.store, hearing.premise

    def again(*more: str, base: str | None = options.base) -> str | None:
        words = [*(("--base", base) if base else ()), *(("--suite", options.suite) if options.suite else ())]
        words += [word for each in options.accepted for word in ("--accept-test", each)]
        return sleuth_line(lab, "verify", *words, *more, *recipe.words())

    verdict = hearing.verdict
    if lab.ending is not Ending.FINISHED or premise is None:
        return None
    if 0 < len(ids := to_accept(hearing)) <= _MOST_IN_A_LINE:
        consent = again(*(word for each in ids for word in ("--accept-test", each)))
        return Step("Restore the test and fix the code. Or, if the test was wrong, say so:", consent)
    if verdict in (Verdict.TEST_WEAKENED, Verdict.EXPECTATION_CHANGED):
        return Step("Restore the test, and fix the code.")
    if verdict is Verdict.STILL_FAILS:
        return Step("See where it fails now.", sleuth_line(lab, "run", *recipe.words()))
    if verdict is Verdict.REGRESSION:
        if hearing.sides.hunks_of_code < 2:
            return Step("Mend the change, or correct that test if it was wrong. Then verify again.", again())
        wider = gate.standard.suite if hearing.new and not hearing.new.failing and gate.standard.suite else recipe
        action = "If that test was wrong, correct it and verify again. Otherwise find the hunk that breaks it."
        return Step(action, sleuth_line(lab, "bisect", "--good", gate.base[:12], *wider.words()))
    if (
        verdict is Verdict.NOT_REPRODUCED
        and not hearing.sides.change.pieces
        and store.ask("rev-parse", f"{gate.base}~")
    ):
        return Step("If the fix is committed, name the commit before it.", again(base=f"{options.base or 'HEAD'}~1"))
    return _advice(gate, hearing, premise, again)


def _advice(gate: Gate, hearing: Hearing, premise: Premise, again: Callable[..., str | None]) -> Step | None:
    """Where the runs gave no failure to follow."""
    lab, recipe, verdict = gate.lab, gate.recipe, hearing.verdict
    if verdict is Verdict.NOT_REPRODUCED and not hearing.obstacle:
        return Step("Add a test that fails without the change. For a rare failure, give --repeat more runs.")
    if verdict is Verdict.NOTHING_RAN and premise.old.judgement.ground is Ground.TIME:
        return Step("If the hang is the failure, say so with --slower-than SECONDS.")
    if verdict is Verdict.INCONCLUSIVE and hearing.sample and hearing.sample.failed < 3 < hearing.sample.runs:
        return Step("Find what makes it fail more often.", sleuth_line(lab, "flaky", *recipe.words()))
    if hearing.is_suite_cut_short:
        return Step("Leave that test out of --suite, or let it go on: no -x or --bail, and --no-fail-fast for Cargo.")
    concerns = {each.concern for each in hearing.cautions}
    if verdict is Verdict.INCONCLUSIVE and Concern.DETECTS_TESTS in concerns:
        return Step("Take out the line that the warning names, and fix the cause.")
    if verdict is Verdict.VERIFIED and Concern.SPECIAL_CASE in concerns:
        return Step("The code may fit this test alone. Add a test with other values, and verify again.")
    if verdict is Verdict.VERIFIED and Concern.SECOND_RUN in concerns:
        return Step("Make it pass twice in one folder, and verify again.")
    if verdict is Verdict.VERIFIED and not gate.standard.suite and not hearing.passing:
        suite = whole_suite(lab.repository, lab.repository.here())
        if suite is None:
            return Step("Only this command was run. --suite CMD also checks that the project's tests still pass.")
        if tuple(suite.split()) != recipe.command:
            action = "Only this command was run. Check that the project's tests still pass."
            return Step(action, again("--suite", suite))
    return None

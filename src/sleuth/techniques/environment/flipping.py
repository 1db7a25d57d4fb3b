"""The fewest variables that decide whether a command fails."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from sleuth.errors import SleuthError
from sleuth.phrasing import counted, listed
from sleuth.techniques.environment import secrets
from sleuth.techniques.environment.model import WITHHELD, Cause, Flip, Verdict
from sleuth.techniques.environment.settings import STAND_IN, Pair, Variables, differing, taking, widening
from sleuth.techniques.environment.sides import Side, laid_over
from sleuth.techniques.minimize import minimize
from sleuth.techniques.report import shell_line
from sleuth.trials.bench import NOT_FOUND
from sleuth.trials.environment import trial_environment
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Ground
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Attempt
from sleuth.trials.runners.contract import Arrangement, Runner
from sleuth.trials.subject import Subject
from sleuth.trials.workspace import MARK

REPLICATIONS = 4
"""Of each outcome, in turn. A command that fails by chance gets through once in 256 times at most."""
MOST_CAUSES = 5

_SKIPS = re.compile(rb"(?i)\bskip(?:ped|ping)\b")
_UNFINISHED = "No variable was singled out in that time."


class Flipping:
    """After `search`, or as far as it came, the fields hold what is known."""

    def __init__(self, lab: Lab, recipe: Recipe, sides: tuple[Side, Side], here: Side, ranked: Sequence[str]) -> None:
        self._lab, self._recipe, self._here = lab, recipe, here
        self._a, self._b = (laid_over(each, here) for each in sides)
        self._rank = {name: at for at, name in enumerate(ranked)}
        self._subject = Subject(lab, recipe)
        self._is_plain = False
        self._symptoms: list[str] = []
        self._says_it_skips = False
        self.verdict = Verdict.INCONCLUSIVE
        self.summary = _UNFINISHED
        self.causes: list[Cause] = []
        self.is_intermittent = False
        self.fails_alike = False

    def search(self) -> None:
        lab = self._lab
        lab.bench(self._recipe).set_up(None)
        lab.say(f"Expect about {2 * len(self._rank).bit_length() + 2 * REPLICATIONS + 4} runs for each cause.")
        untested: tuple[str, ...] = ()
        for number, pair in enumerate(widening(self._a, self._b, self._here)):
            untested = tuple(name for name in pair.untested if name in untested or not number)
            lab.doing("Running both sides")
            if found := self._direction(pair, is_first=not number):
                untested, self.verdict = pair.untested, Verdict.INCONCLUSIVE
                self.summary = _UNFINISHED
                self._isolate(*found)
                break
        lab.notes += self._symptoms if self.verdict is Verdict.BOTH_FAIL else []
        if untested:
            lab.notes.append(
                f"A snapshot withholds the value of {listed(untested)}, so that difference was not tested. "
                "To test it, give the output of env from that machine instead."
            )

    def _direction(self, pair: Pair, *, is_first: bool) -> tuple[Variables, Variables] | None:
        """The passing and the failing variables, if the sides differ in that."""
        self._subject, self._is_plain = Subject(self._lab, self._recipe), False
        try:
            first = self._attempt(pair.a)
            second = first if pair.a == pair.b else self._attempt(pair.b)
        except SleuthError as error:
            if is_first or error.code != NOT_FOUND:
                raise
            return None
        outcomes = first.judgement.outcome, second.judgement.outcome
        if outcomes.count(Outcome.PASSED) == 1:
            passing, failing = (pair.a, pair.b) if outcomes[0] is Outcome.PASSED else (pair.b, pair.a)
            passed, failed = (first, second) if outcomes[0] is Outcome.PASSED else (second, first)
            if (passed := self._subject.judged_again(passed)).judgement.outcome is Outcome.NOTHING_RAN:
                self.summary = f"It fails on one side, but on the other {self._said(passed)}, which proves nothing."
            elif self._is_failure(failed, failing):
                self._says_it_skips = _speaks_of_skipping(passed) and not _speaks_of_skipping(failed)
                return passing, failing
            else:
                self.summary = f"It passes on one side, but on the other {self._said(failed)}, which proves nothing."
            self.verdict = Verdict.INCONCLUSIVE
        elif is_first:
            self._no_flip(first, second)
        return None

    def _no_flip(self, first: Attempt, second: Attempt) -> None:
        both = f"with the variables of {self._a.label} and with those of {self._b.label}"
        outcomes = {first.judgement.outcome, second.judgement.outcome}
        if outcomes == {Outcome.PASSED}:
            self.verdict, self.summary = Verdict.BOTH_PASS, f"The command passes {both}."
        elif outcomes == {Outcome.NOTHING_RAN} and not first.trial.record.finished.status:
            self.summary = f"Nothing ran on either side: {self._said(first)}."
        else:
            self.verdict, self.summary = Verdict.BOTH_FAIL, f"The command fails {both}."
            said = self._said(first), self._said(second)
            # Any two silent failures look alike.
            self.fails_alike = outcomes == {Outcome.SAME_FAILURE} and not _is_silent(second)
            labels = (self._a.label, self._b.label) if said[0] != said[1] else ("both",)
            self._symptoms = [f"With {label}: {each}" for label, each in zip(labels, said, strict=False)]

    def _is_failure(self, attempt: Attempt, variables: Variables) -> bool:
        """A missing variable often crashes the tests while they load. That is a failure, though no test ran."""
        if attempt.judgement.outcome is Outcome.NOTHING_RAN and attempt.trial.record.finished.status:
            self._is_plain = bool(attempt.trial.reading.failures)
            return self._is_plain and self._fails(variables)
        return attempt.judgement.outcome is Outcome.SAME_FAILURE

    def _isolate(self, passing: Variables, failing: Variables) -> None:
        """One cause after another, until what is left of the failing side passes."""
        while len(self.causes) < MOST_CAUSES:
            chosen = self._smallest(passing, failing)
            if not self._replicates(passing, taking(passing, failing, chosen)):
                self._withdraw()
                return
            self._confirm(passing, failing, chosen)
            failing = taking(failing, passing, chosen)
            if failing == passing:
                return
            self._lab.doing("Looking for a further cause")
            self._subject, self._is_plain = Subject(self._lab, self._recipe), False
            if not self._is_failure(attempt := self._attempt(failing), failing):
                if attempt.judgement.outcome is not Outcome.PASSED:
                    self._lab.notes.append(f"With only that put right, {self._said(attempt)}.")
                return
        self._lab.notes.append(f"It fails for yet more variables; the search stops after {MOST_CAUSES} causes.")

    def _smallest(self, passing: Variables, failing: Variables) -> list[str]:
        # `minimize` drops the front first, so the likeliest go last.
        candidates = sorted(differing(passing, failing), key=lambda name: -self._rank.get(name, len(self._rank)))
        symptom = self._hidden(self._subject.symptom or "")

        def holds(chosen: list[str]) -> bool:
            if is_failing := self._fails(taking(passing, failing, chosen)):
                self.causes[-1] = self._cause(passing, failing, chosen, symptom)
                if len(self.causes) == 1:
                    self.summary = f"The cause seems to be among {counted(len(chosen), 'variable')}; not confirmed."
            return is_failing

        self.causes.append(self._cause(passing, failing, candidates, symptom))
        self._lab.doing(f"Searching {counted(len(candidates), 'variable')}")
        return minimize(candidates, holds)

    def _replicates(self, passing: Variables, failing: Variables) -> bool:
        self._lab.doing("Confirming", 2 * REPLICATIONS)
        # Not strictly in turn: a command that fails every other time would pass for flipped.
        order = [each for turn in range(REPLICATIONS) for each in ((True, False), (False, True))[turn % 2]]
        return all(self._fails(failing) if fails else self._passes(passing) for fails in order)

    def _withdraw(self) -> None:
        self.causes.pop()
        self.is_intermittent = True
        if self.causes:
            self._lab.notes.append("The other differences gave a failure too, but not every time.")
        else:
            self.verdict = Verdict.INCONCLUSIVE
            self.summary = "The command's outcome changed while its variables did not, so no variable can be blamed."

    def _confirm(self, passing: Variables, failing: Variables, chosen: list[str]) -> None:
        self.causes[-1] = replace(self.causes[-1], confirmed=True)
        self.verdict = Verdict.FLIPPED
        clauses = [" and ".join(map(_clause, cause.variables)) for cause in self.causes]
        self.summary = f"The command fails when {', and also when '.join(clauses)}."
        if "PYTHONOPTIMIZE" in chosen and passing.get("PYTHONOPTIMIZE"):
            self.summary += " But where it passes, that switches assertions off."
        elif self._says_it_skips:
            self.summary += " But where it passes it says that it skips something, so it may only check less."
        if stood_in := [name for name in chosen if STAND_IN in (passing.get(name), failing.get(name))]:
            self._lab.notes.append(f"The snapshot withholds {listed(stood_in)}, so it was set to '{STAND_IN}'.")
        failing = taking(passing, failing, chosen)
        context = self._context(passing, failing, chosen)
        lines = (self._line(each, (*context, *chosen)) for each in (failing, passing))
        self.causes[-1] = replace(self.causes[-1], failing_command=next(lines), passing_command=next(lines))

    def _context(self, passing: Variables, failing: Variables, chosen: list[str]) -> list[str]:
        """What else must differ from the present environment for a command to show the flip from here."""
        present = self._here.values
        others = [name for name in differing(present, passing) if name not in chosen]

        def holds(kept: list[str]) -> bool:
            names = [*kept, *chosen]
            return self._fails(taking(present, failing, names)) and self._passes(taking(present, passing, names))

        self._lab.doing("Checking the commands")
        return [] if not others or holds([]) else minimize(others, holds)

    def _line(self, variables: Variables, names: Sequence[str]) -> str | None:
        """A secret of the present environment is inherited, and any other makes the line one that cannot be shown."""
        present = self._here.values
        inherited = {name for name in variables if variables[name] == present.get(name) and self._is_secret(name)}
        names = [name for name in names if name not in inherited]
        if any(self._is_secret(name) and variables.get(name, STAND_IN) != STAND_IN for name in names):
            return None
        unset = (word for name in sorted(names) if name not in variables for word in ("-u", name))
        words = [*unset, *(f"{name}={variables[name]}" for name in sorted(names) if name in variables)]
        recipe = self._recipe
        is_plain = not (recipe.judges_the_whole_run or recipe.reset or recipe.serve)
        command = recipe.command if is_plain else ("sleuth", "run", *self._lab.repository.option(), *recipe.words())
        line = shell_line(self._lab, *(("env", *words) if words else ()), *command)
        if line and self._lab.site.cwd != Path.cwd().resolve():
            move = shell_line(self._lab, "cd", str(self._lab.site.cwd))
            line = move and f"{move} && {line}"
        return line if line and self._hidden(line) == line else None

    def _cause(self, passing: Variables, failing: Variables, chosen: list[str], symptom: str) -> Cause:
        flips = (
            Flip(name=self._lab.shown(name), passing=self._shown(name, passing), failing=self._shown(name, failing))
            for name in sorted(chosen)
        )
        return Cause(variables=tuple(flips), symptom=symptom, confirmed=False)

    def _is_secret(self, name: str) -> bool:
        return any(name in side.snapshot.seals for side in (self._a, self._b, self._here))

    def _shown(self, name: str, variables: Variables) -> str | None:
        if name not in variables:
            return None
        holders = (side for side in (self._a, self._b, self._here) if side.values.get(name) == variables[name])
        return next((side.snapshot.variables[name] for side in holders), WITHHELD)

    def _hidden(self, text: str) -> str:
        sides = (self._a, self._b, self._here)
        return secrets.without([side.values.get(name, "") for side in sides for name in side.snapshot.seals], text)

    def _said(self, attempt: Attempt) -> str:
        return self._hidden(self._subject.describe(attempt))

    def _fails(self, variables: Variables) -> bool:
        return self._outcome(variables) is Outcome.SAME_FAILURE

    def _passes(self, variables: Variables) -> bool:
        return self._outcome(variables) is Outcome.PASSED

    def _outcome(self, variables: Variables) -> Outcome:
        try:
            return self._attempt(variables).judgement.outcome
        except SleuthError as error:
            # The program was found before, so this mixture of variables is to blame.
            if error.code != NOT_FOUND:
                raise
            return Outcome.NOTHING_RAN

    def _attempt(self, variables: Variables) -> Attempt:
        lab = self._lab
        site = replace(lab.site, env={**trial_environment(variables), MARK: str(lab.folder)})
        bench = lab.bench(self._recipe, site)
        if self._is_plain:
            bench.runner = Runner(self._recipe.command, site)
        # Each bench is new, and in a first run as the user gave it, `go test` does not name the tests that pass.
        return self._subject.attempt(bench, partial(bench.runner.arranged, Arrangement()))


def _speaks_of_skipping(attempt: Attempt) -> bool:
    """An adapter knows whether the test itself ran."""
    record = attempt.trial.record
    return record.listing is None and bool(_SKIPS.search(record.finished.output))


def _is_silent(attempt: Attempt) -> bool:
    record = attempt.trial.record
    return attempt.judgement.ground is Ground.STATUS and not (record.served or record.finished.output.strip())


def _clause(flip: Flip) -> str:
    if not flip.failing:
        return f"{flip.name} is {'unset' if flip.failing is None else 'empty'}"
    if WITHHELD in flip.failing or len(flip.failing) > 40 or not flip.failing.isprintable():
        return f"{flip.name} {'is set' if flip.passing is None else 'has its other value'}"
    return f"{flip.name} is '{flip.failing}'"

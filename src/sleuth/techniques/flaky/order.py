"""Whether other tests decide the outcome, and which."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sleuth.phrasing import counted, listed
from sleuth.techniques.flaky.culprits import culprits
from sleuth.techniques.flaky.evidence import Arm, Evidence, Finding
from sleuth.techniques.flaky.model import Cause, Dependence
from sleuth.techniques.flaky.prober import Prober
from sleuth.techniques.flaky.setting import GIVEN, Setting
from sleuth.techniques.minimize import minimize
from sleuth.trials.runners.contract import Arrangement, Company, Result
from sleuth.trials.statistics import runs_to_exclude

ALONE, SHUFFLED = "alone", "in other orders"

_ORDERED_RUNNERS = ("pytest", "unittest", "jest", "vitest", "go test")
_PATIENT_TRIES = 5
_MOST_POLLUTERS = 12


class _Item(NamedTuple):
    name: str
    is_file: bool = False
    """Then it is only imported."""


class OrderSearch:
    def __init__(self, prober: Prober, evidence: Evidence) -> None:
        self._prober = prober
        self._evidence = evidence
        self.runs = 0

    def explain(self, setting: Setting = GIVEN) -> Finding | None:
        """For a failure that was seen under `setting`: compares it with the test alone."""
        evidence, alone = self._evidence, self._prober.narrowed(GIVEN)
        if alone == GIVEN:
            return None
        together = evidence.tallies[setting]
        needed = runs_to_exclude(together.share(True), 0.2) if together.passed else 2
        most = min(needed, evidence.allowance(alone, 10, 40, 10))
        self._prober.doing("Running the test alone", most)
        if not evidence.shows(alone, True, most, ALONE):
            return self._search(setting, True) if evidence.tallies[alone].passed else None
        if evidence.given.passed and not evidence.tallies[alone].passed and evidence.keeps(alone, True, 3, ALONE):
            return self._search(GIVEN, False)
        return None

    def provoke(self) -> Finding | None:
        """Looks for an order that changes the outcome of a command which always ends the same way."""
        evidence, wanted = self._evidence, not self._evidence.given.failed
        for setting in self._other_orders():
            if evidence.fails(setting, SHUFFLED) is wanted:
                return self.explain(setting) if wanted else self._search(setting, False)
        return None

    def _other_orders(self) -> list[Setting]:
        prober, test = self._prober, self._prober.subject.test
        if prober.runner.name not in _ORDERED_RUNNERS or prober.recipe.judges_the_whole_run or not prober.by_test:
            return []
        if len(prober.by_test) == 1:
            # The test that it needs may be one that the command leaves out.
            is_open = test and prober.runner.name == "pytest"
            return [Setting(arrangement=Arrangement(loaded=(test.partition("::")[0],)))] if test and is_open else []
        least = 2 if test else 8
        count = self._evidence.allowance(GIVEN, least, 2 * least, 5)
        prober.doing("Trying other orders", count)
        return [Setting(arrangement=Arrangement(shuffle=seed)) for seed in range(1, count + 1)]

    def _search(self, setting: Setting, outcome: bool) -> Finding | None:
        """The test ended in `outcome` under `setting`, and never does so alone."""
        company = self._prober.company(setting, outcome)
        if company is None:
            return None
        alone = self._prober.narrowed(GIVEN)
        # One run for each question is enough unless the order only makes the outcome possible.
        for tries in (1, _PATIENT_TRIES):
            found = self._fewest(company, outcome, tries)
            if found and (finding := self._confirm(found, company, outcome)):
                self._note_others(found, company, finding)
                return finding
            self._evidence.lead = None
            if self._evidence.tallies[alone].count(outcome):
                break
        return None

    def _fewest(self, company: Company, outcome: bool, tries: int) -> list[_Item]:
        evidence, before = self._evidence, self._prober.lab.runs
        tests = [_Item(name) for name in company.tests]
        files = [_Item(name, True) for name in company.loaded]

        def holds(items: Sequence[_Item], tries: int = tries) -> bool:
            shown = evidence.shows(self._after(items, company), outcome, tries)
            if shown:
                names = listed([each.name for each in items])
                evidence.lead = f"The search was down to {counted(len(items), 'suspect')}, unconfirmed: {names}."
            return shown

        self._prober.doing("Searching the order", (len(tests).bit_length() + 3) * tries)
        try:
            start = tests if tests and holds(tests) else [*files, *tests] if files and holds([*files, *tests]) else []
            found = culprits(start, holds) if start else []
            if len(found) > _MOST_POLLUTERS and tries == 1:
                return []
            if len(found) > 1:
                found = minimize(found, lambda items: holds(items, self._patience(found, company, outcome)))
            imported = [each for each in files if any(item.name.partition("::")[0] == each.name for item in found)]
            return minimize(imported, holds) if imported and imported != found and holds(imported) else found
        finally:
            self.runs += self._prober.lab.runs - before

    def _patience(self, found: list[_Item], company: Company, outcome: bool) -> int:
        """An innocent test must not stay on the list because the outcome happened not to show without it."""
        setting = self._after(found, company)
        while self._evidence.tallies[setting].runs + self._evidence.tallies[setting].void < 4:
            self._evidence.fails(setting)
        tally = self._evidence.tallies[setting]
        return min(runs_to_exclude(tally.share(outcome), 0.02), 15) if tally.is_mixed else 2

    def _after(self, items: Sequence[_Item], company: Company) -> Setting:
        tests = (*(each.name for each in items if not each.is_file), str(self._prober.subject.test))
        loaded = tuple(each.name for each in items if each.is_file)
        return Setting(arrangement=Arrangement(tests=tests, loaded=loaded, shuffle=company.shuffle))

    def _confirm(self, found: list[_Item], company: Company, outcome: bool) -> Finding | None:
        is_import = all(each.is_file for each in found)
        label = "after the import" if is_import else "after that test" if len(found) == 1 else "after those tests"
        after, alone = Arm(self._after(found, company), label), Arm(self._prober.narrowed(GIVEN), ALONE)
        finding = self._evidence.confirm(Cause.ORDER, *((after, alone) if outcome else (alone, after)))
        dependence = Dependence.FAILS_AFTER if outcome else Dependence.PASSES_ONLY_AFTER
        names = tuple(each.name for each in found)
        return finding and replace(finding, polluters=names, dependence=dependence, is_import=is_import)

    def _note_others(self, found: list[_Item], company: Company, finding: Finding) -> None:
        """A fix to one polluter does not help while another does the same."""
        rest = [_Item(name) for name in company.tests if _Item(name) not in found]
        if not rest or finding.is_import or finding.dependence is not Dependence.FAILS_AFTER:
            return
        with self._prober.lab.bounded():
            self.runs += 1
            setting = self._after(rest, company)
            if self._evidence.fails(setting) and not self._ran_any(setting, found):
                self._prober.lab.notes.append(
                    "It also fails after the other tests without these, so there are more polluters. "
                    "Reset the state before the test, or fix these and run this again."
                )

    def _ran_any(self, setting: Setting, items: list[_Item]) -> bool:
        """A runner that selects by title also runs namesakes in other files."""
        example = self._prober.example(setting, True)
        listing = example.trial.record.listing if example else None
        return bool(listing) and any(listing.results.get(x.name) is Result.PASSED for x in items if listing)

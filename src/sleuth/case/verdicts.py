"""The decision rule. It is the same for every plan, and is fixed before any of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from sleuth.case.entries import Run, Tested
from sleuth.case.gate import ancestors
from sleuth.case.plan import Hypothesis
from sleuth.phrasing import counted, listed

FEWEST_RUNS = 2
SILENT_CONTROL, UNWRITTEN = "the control was silent", "the plan's spec says what to add"
"""Reasons for VOID that have a next step of their own."""


class Verdict(StrEnum):
    CONFIRMED = "CONFIRMED"
    FALSIFIED = "FALSIFIED"
    VOID = "VOID"
    INCONCLUSIVE = "INCONCLUSIVE"


@dataclass(frozen=True, slots=True)
class Row:
    hypothesis: Hypothesis
    key: str


@dataclass(frozen=True, slots=True)
class Ruling:
    verdict: Verdict
    reason: str
    runs: tuple[Run, ...] = ()
    """The valid runs that it rests on."""
    decisive: tuple[str, ...] = ()
    """The observations that decided it."""


def rulings(rows: Mapping[str, Row], tests: Sequence[Tested], *, of_the_last: bool = False) -> dict[str, Ruling]:
    """One for each hypothesis that was tested as it now stands.

    All its valid runs count, so that testing again cannot bury a disagreement. A void test takes nothing away from an
    earlier one; `of_the_last` asks what the last test itself showed, which for a void one is VOID.
    """
    found = {}
    for name, row in rows.items():
        if own := [each for each in tests if each.keys.get(name) == row.key]:
            valid = [run for each in own if not _fault(row.hypothesis, each) for run in each.runs if run.failed]
            why_void = _fault(row.hypothesis, own[-1]) or _too_few(own[-1])
            is_void = why_void and (len(valid) < FEWEST_RUNS or (of_the_last and own[-1] is tests[-1]))
            found[name] = Ruling(Verdict.VOID, why_void or "") if is_void else _by_signature(row.hypothesis, valid)
            passing = [run for each in own if not each.faults for run in each.runs if run.passed and not run.faults]
            found[name] = _against_passes(row.hypothesis, found[name], passing)
    hypotheses = {name: row.hypothesis for name, row in rows.items()}
    return {name: _against_confounds(name, hypotheses, found) for name in found}


def is_excluded(name: str, rows: Mapping[str, Hypothesis], found: Mapping[str, Ruling]) -> bool:
    """A hypothesis falls with the one that it refines."""
    return any(each in found and found[each].verdict is Verdict.FALSIFIED for each in (name, *ancestors(name, rows)))


def _fault(hypothesis: Hypothesis, test: Tested) -> str | None:
    """One spoilt run spoils its test: what was lost may be just the runs that would have disagreed."""
    for fault in test.faults:
        return fault
    for run in (each for each in test.runs if each.failed):
        for fault in run.faults:
            return f"in run {run.id}, {fault}"
        for name in hypothesis.needs:
            if error := run.seen[name].error if name in run.seen else "it was not observed":
                return f"`{name}` is no evidence: {error}"
    return None


def _too_few(test: Tested) -> str | None:
    failed = sum(each.failed for each in test.runs)
    if failed >= FEWEST_RUNS:
        return None
    if not test.runs:
        return "it was stopped before a run had ended"
    if failed:
        return f"the failure occurred in {failed} of {counted(len(test.runs), 'run')}, and a verdict takes two"
    return f"the failure did not occur in {counted(len(test.runs), 'run')}: {test.runs[-1].ending}"


def _by_signature(hypothesis: Hypothesis, runs: Sequence[Run]) -> Ruling:
    against = [
        [name for name in hypothesis.needs if run.seen[name].present != (name in hypothesis.present)] for run in runs
    ]
    wrong = tuple(dict.fromkeys(name for each in against for name in each))
    every = "both runs" if len(runs) == FEWEST_RUNS else f"all {len(runs)} runs"
    if not wrong:
        return Ruling(Verdict.CONFIRMED, f"its signature held in {every}", tuple(runs), hypothesis.needs)
    if not all(against):
        reason = f"the runs disagree about {listed([f'`{each}`' for each in wrong])}: its signature held in "
        return Ruling(Verdict.INCONCLUSIVE, f"{reason}{against.count([])} of {len(runs)}", tuple(runs), wrong)
    always = tuple(name for name in wrong if all(name in each for each in against))
    seen = [f"`{name}` was {'absent' if name in hypothesis.present else 'present'}" for name in always or wrong]
    return Ruling(
        Verdict.FALSIFIED, f"{(' and ' if always else ' or ').join(seen)} in {every}", tuple(runs), always or wrong
    )


def _against_passes(hypothesis: Hypothesis, ruling: Ruling, passing: Sequence[Run]) -> Ruling:
    """What passing runs show too may be needed for the failure. If all of them do, it does not explain it."""
    needs = hypothesis.needs
    sound = [run for run in passing if all(name in run.seen and not run.seen[name].error for name in needs)]
    shown = sum(all(run.seen[name].present == (name in hypothesis.present) for name in needs) for run in sound)
    if ruling.verdict is not Verdict.CONFIRMED or not shown:
        return ruling
    reason = f"{ruling.reason}, and also in {shown} of {counted(len(sound), 'run')} that passed"
    if shown == len(sound) >= FEWEST_RUNS:
        return replace(ruling, verdict=Verdict.INCONCLUSIVE, reason=f"{reason}, so it does not tell the two apart")
    return replace(ruling, reason=reason)


def _against_confounds(name: str, rows: Mapping[str, Hypothesis], found: Mapping[str, Ruling]) -> Ruling:
    ruling, row = found[name], rows[name]
    if ruling.verdict is not Verdict.CONFIRMED:
        return ruling
    standing = [each for each in row.confounds if not is_excluded(each, rows, found)]
    if is_excluded(name, rows, found):
        doubt = "what it refines is falsified"
    elif not (row.present and row.absent and row.confounds):
        doubt = "it lacks a signature, a way to be wrong or a confound"
    elif standing:
        doubt = f"{listed(standing)} could give the same, and {'is' if len(standing) == 1 else 'are'} not excluded"
    else:
        return ruling
    return replace(ruling, verdict=Verdict.INCONCLUSIVE, reason=f"{ruling.reason}, but {doubt}")

"""The level of a case, from 0 to 4. It is derived from the journal, and can fall."""

from dataclasses import dataclass, replace
from enum import StrEnum

from sleuth.case.entries import Applied, Diagnosed, Gate, Planned, Reclassified
from sleuth.case.fixes import Standing, standing_fix
from sleuth.case.state import Case
from sleuth.case.verdicts import Verdict
from sleuth.phrasing import listed

SYMPTOM, CLASSIFIED, LOCALIZED, ROOT_CAUSE, VERIFIED_FIX = range(5)


class Proof(StrEnum):
    EXPERIMENT = "experiment"
    INTERVENTION = "intervention"


@dataclass(frozen=True, slots=True)
class Rung:
    level: int
    basis: str
    """A clause on why it is this level, and no higher."""
    proof: Proof | None = None
    chain: tuple[str, ...] = ()
    """The confirmed hypotheses, the most exact last."""
    fix: Standing | None = None


def rung_of(case: Case) -> Rung:
    cause = cause_of(case)
    fix, setback = standing_fix(case, cause.basis if cause.level == ROOT_CAUSE else None)
    if fix is None:
        return replace(cause, basis=f"{cause.basis}; {setback}") if setback else cause
    if fix.offer and not fix.is_applied:
        basis = f"option {fix.offer.number} mends the confirmed cause and is verified, but is not applied yet"
    else:
        basis = "the reproduction fails without the fix, and passes with it"
    return replace(cause, level=VERIFIED_FIX, basis=basis, fix=fix)


def cause_of(case: Case) -> Rung:
    """The level that the case would have without any fix."""
    chain, planned = confirmed_chain(case), case.last(Planned)
    skipped = {each.gate for each in planned.skips} - {Gate.REPRODUCTION} if planned else set()
    is_sound = case.is_reproduced and not skipped
    if chain and is_sound:
        return Rung(ROOT_CAUSE, f"{chain[-1]} is confirmed, and every rival is excluded", Proof.EXPERIMENT, chain)
    if found := interventions(case):
        return Rung(
            ROOT_CAUSE, f"by an intervention of {found[-1].technique}, not by rival hypotheses", Proof.INTERVENTION
        )
    level = _by_reading(case)
    confirmed = [name for name, each in case.rulings.items() if each.verdict is Verdict.CONFIRMED]
    standing = [name for name, row in case.hypotheses.items() if not row.parent and not case.is_excluded(name)]
    if confirmed and not is_sound:
        return Rung(level, f"{listed(confirmed)} is confirmed only past a skipped gate, which raises no level")
    if confirmed:
        rivals = [each for each in standing if each != confirmed[0]] or standing
        return Rung(LOCALIZED, f"{confirmed[0]} is confirmed, but {listed(rivals)} is not excluded")
    if case.hypotheses and not standing:
        return Rung(min(level, CLASSIFIED), "every hypothesis is falsified")
    return Rung(level, "no cause is confirmed" if case.is_reproduced else "the failure is not reproduced")


def confirmed_chain(case: Case) -> tuple[str, ...]:
    """Down the tree, for as long as one hypothesis is confirmed and each of its siblings is excluded."""
    chain: list[str] = []
    while True:
        parent = chain[-1] if chain else None
        live = [name for name, row in case.hypotheses.items() if row.parent == parent and not case.is_excluded(name)]
        if len(live) != 1 or live[0] not in case.rulings or case.rulings[live[0]].verdict is not Verdict.CONFIRMED:
            return tuple(chain)
        chain += live


def interventions(case: Case) -> list[Applied]:
    """Those that stand. A technique that later runs to its end without the same result takes its own back."""
    applied = (each for each in case.since_the_reproduction(Applied) if each.is_this_failure and each.is_finished)
    return [each for each in {each.technique: each for each in applied}.values() if each.intervention]


def _by_reading(case: Case) -> int:
    level = SYMPTOM
    for entry in (each.entry for each in case.records):
        if isinstance(entry, Diagnosed):
            level = entry.level
        elif isinstance(entry, Reclassified):
            level = SYMPTOM if entry.failure_class == "unclassified" else CLASSIFIED
        elif isinstance(entry, Applied) and entry.is_this_failure and entry.localizes:
            level = LOCALIZED
    return level

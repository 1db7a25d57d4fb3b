"""The separation gate: a plan passes only if its runs could tell its hypotheses apart, and could prove each wrong."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches

from sleuth.case.plan import CONTROL, Hypothesis, Means, Plan, Refusal
from sleuth.phrasing import listed

FEWEST_HYPOTHESES = 3


def refusals(plan: Plan, excluded: Mapping[str, Hypothesis]) -> list[Refusal]:
    """`excluded` are the hypotheses of earlier plans that are falsified, and so are in this one no longer."""
    known = {**excluded, **plan.hypotheses}
    found = list(_of_the_whole(plan, known))
    for name, row in plan.hypotheses.items():
        found += _of_the_names(name, row, plan, known)
        found += (Refusal(name, problem, can_be_skipped=True) for problem in _of_the_reasoning(name, row, plan))
    return found


def ancestors(name: str, rows: Mapping[str, Hypothesis]) -> list[str]:
    """Nearest first. It ends where the parents go round."""
    found: list[str] = []
    while (parent := rows[name].parent if name in rows else None) and parent not in found:
        found.append(name := parent)
    return found


def _of_the_whole(plan: Plan, known: Mapping[str, Hypothesis]) -> Iterator[Refusal]:
    if not plan.hypotheses:
        yield Refusal("plan", f"it has no hypotheses; write at least {FEWEST_HYPOTHESES}, each as [hypotheses.NAME]")
    elif len(roots := [name for name, row in known.items() if not row.parent]) < FEWEST_HYPOTHESES:
        problem = f"it has only {listed(roots) or 'children'}; fewer than three hypotheses anchor you on the first"
        yield Refusal("plan", problem, can_be_skipped=True)
    if plan.control is None:
        problem = 'it has no control; name a line that the failing run must reach, as in control = "FILE:LINE"'
        yield Refusal("plan", problem, can_be_skipped=True)
    elif plan.control not in plan.observations:
        yield Refusal(CONTROL, f'it must be "FILE:LINE" or an observation{_hint(plan.control, plan.observations)}')
    elif plan.observations[plan.control].means is Means.CHANGE:
        yield Refusal(CONTROL, "it must be seen in the run itself, and cannot be a change")
    signatures: dict[tuple[frozenset[str], frozenset[str]], str] = {}
    for name, row in plan.hypotheses.items():
        first = signatures.setdefault((_meanings(row.present, plan), _meanings(row.absent, plan)), name)
        if first != name and row.needs:
            problem = f"it has the same signature as {first}, so no run could tell the two apart"
            yield Refusal(name, problem, can_be_skipped=True)


def _of_the_names(name: str, row: Hypothesis, plan: Plan, known: Mapping[str, Hypothesis]) -> Iterator[Refusal]:
    for each in row.needs:
        if each not in plan.observations:
            yield Refusal(name, f"there is no observation `{each}`{_hint(each, plan.observations)}")
    for each in filter(None, (*row.confounds, row.parent)):
        if each not in known:
            yield Refusal(name, f"there is no hypothesis `{each}`{_hint(each, known)}")
    if both := [each for each in row.present if _meanings([each], plan) <= _meanings(row.absent, plan)]:
        yield Refusal(name, f"it predicts that `{both[0]}` is both present and absent")
    above = ancestors(name, known)
    if name in above:
        yield Refusal(name, "it is its own ancestor")
    elif kin := [each for each in row.confounds if each in (name, *above) or name in ancestors(each, known)]:
        yield Refusal(name, f"{kin[0]} cannot be its confound, since the two can both be true")
    elif gone := [each for each in above if each in known and each not in plan.hypotheses]:
        yield Refusal(name, f"it refines {gone[0]}, which is falsified")


def _of_the_reasoning(name: str, row: Hypothesis, plan: Plan) -> Iterator[str]:
    if not row.mechanism:
        yield "it has no mechanism; say how this would cause the failure"
    if not row.present:
        yield "it predicts no signature; list under `present` what you will see because of the mechanism"
    if not row.absent:
        yield "nothing would make it wrong; list under `absent` what you must not see"
    if not row.confounds:
        yield "it has no confounds; list the rivals that could give the same signature"
    for other in (each for each in row.confounds if each in plan.hypotheses and each != name):
        if row.present and not row.separating(plan.hypotheses[other]):
            yield f"no observation separates it from {other}; one must be `present` here and `absent` there"


def _meanings(names: Collection[str], plan: Plan) -> frozenset[str]:
    """Two names for one observation separate nothing."""
    observations = plan.observations
    return frozenset(observations[each].meaning() if each in observations else f"\0{each}" for each in names)


def _hint(name: str, known: Collection[str]) -> str:
    return "".join(f"; did you mean `{each}`?" for each in get_close_matches(name, list(known), 1))

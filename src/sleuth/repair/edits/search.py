"""Every operator on every suspect line, in the order of their chances."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

from sleuth.repair.clues import Clues
from sleuth.repair.edits import arithmetic, conditions, limits, names, patterns, siblings, statements, swaps
from sleuth.repair.edits.habits import Habits
from sleuth.repair.edits.hints import Hints, is_crash
from sleuth.repair.edits.lines import Lines, Place
from sleuth.repair.edits.literals import Literals
from sleuth.repair.edits.script import function_of
from sleuth.repair.edits.slip import Effect, Slip
from sleuth.repair.proposal import Approach, Edit, Proposal, Source

MOST_PROPOSALS = 1_500
MOST_SLIPS = 20_000

_DISABLING = 0.05
# A reversed condition fails most tests that run it, and a limit that is off by one fails few. So the more passing tests
# ran a line, the subtler its fault must be.
_BLUNTNESS = {Effect.TRUTH: 0.1, Effect.SIGN: 0.1, Effect.STEP: 0.0, Effect.ABSENCE: -0.1}
_USUAL_BLUNTNESS = 0.1
_OPERATORS = (
    conditions.comparisons,
    conditions.connectives,
    conditions.negations,
    conditions.booleans,
    conditions.absences,
    limits.steps,
    limits.constants,
    limits.bounds,
    arithmetic.operators,
    arithmetic.updates,
    limits.signs,
    arithmetic.groupings,
    swaps.swapped_arguments,
    swaps.swapped_operands,
    siblings.siblings,
    patterns.patterns,
    statements.jumps,
    statements.results,
    statements.calls,
)
# Each edit costs a build, and most of those that the other operators make would not compile.
_FOR_COMPILED = tuple(
    each
    for each in _OPERATORS
    if each not in (conditions.absences, siblings.siblings, patterns.patterns, statements.results, statements.calls)
)


@dataclass(frozen=True, slots=True)
class _Candidate:
    chance: float
    place: Place
    slip: Slip
    finding: str


def search(clues: Clues) -> Iterator[Proposal]:
    seen: set[tuple[str, int]] = set()
    given = 0
    for each in sorted(islice(_candidates(clues), MOST_SLIPS), key=lambda each: -each.chance):
        script, rewrite = each.place.script, each.slip.rewrite
        result = script.source[: rewrite.start] + rewrite.text.encode() + script.source[rewrite.end :]
        if result == script.source or (key := (script.path, hash(result))) in seen:
            continue
        seen.add(key)
        if edit := script.edit(rewrite.start, rewrite.end, rewrite.text):
            yield _proposal(clues, each, edit)
            if (given := given + 1) == MOST_PROPOSALS:
                return


def _candidates(clues: Clues) -> Iterator[_Candidate]:
    hints, literals, rivals, habits = Hints(clues), Literals(clues), cache(names.Rivals), cache(Habits)
    for place in Lines(clues).places():
        script, node = place.script, place.node
        if node.has_error:
            continue
        operators = _FOR_COMPILED if script.is_compiled else _OPERATORS
        found = [slip for operator in operators for slip in operator(script, node)]
        if not script.is_compiled:
            found += (*rivals(script).slips(node), *literals.slips(script, node))
        for slip in found:
            if slip.prior > 0:
                hint = hints.of(slip, script.between(slip.rewrite.start, slip.rewrite.end))
                habit = _DISABLING if slip.disables else habits(script).factor(slip.rewrite)
                exposure = place.score.exposure ** _BLUNTNESS.get(slip.effect, _USUAL_BLUNTNESS)
                yield _Candidate(
                    place.score.weight * slip.prior * hint.factor * habit * exposure, place, slip, hint.finding
                )


def _proposal(clues: Clues, candidate: _Candidate, edit: Edit) -> Proposal:
    slip, place = candidate.slip, candidate.place
    is_here = place.script.line(slip.rewrite.start) == place.line
    where = f"{'Line' if is_here else 'The expression that starts on line'} {place.line} {place.score.reason}."
    return Proposal(
        edits=(edit,),
        source=Source.SEARCH,
        kind=slip.kind,
        approach=Approach.QUICK if slip.disables or slip.is_fitted else Approach.BEST_PRACTICE,
        title=slip.title,
        why=" ".join(filter(None, (slip.why, candidate.finding, where))),
        risk=slip.risk,
        silences=slip.disables and _is_on_a_crash(clues, place),
    )


def _is_on_a_crash(clues: Clues, place: Place) -> bool:
    """Whether it is in a function that was running when the error was raised."""
    span = place.script.lines(function_of(place.node) or place.script.root)
    frames = (frame for each in clues.failures if is_crash(each) for frame in each.frames)
    return any(frame.path == place.script.path and frame.line in span for frame in frames)

"""Steps that come in another order, are left out or are repeated.

Lines of different requests and threads interleave by chance, so order counts only among lines that share an id, and
among messages that a run logs once.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from sleuth.phrasing import shortened
from sleuth.telemetry.comparing import naming
from sleuth.telemetry.comparing.alignment import Alignment
from sleuth.telemetry.comparing.counts import unsteady
from sleuth.telemetry.comparing.model import Change, Finding
from sleuth.telemetry.comparing.runs import Runs, Seen, Template

Lane = list[tuple[Template, Seen]]
"""The lines that share one id."""
Course = tuple[Template, ...]
Pair = tuple[Template, Template]
Breach = tuple[Change, Template, Template]
"""What happened to a step, and the step that shows it."""

_MAX_STEPS = 30
_LEAST_LANES = 10
_SURE_LANES = 30
_FAR = 200
_FEW_MOVED = 2


def in_order(runs: Runs, alignment: Alignment) -> Iterator[Finding]:
    yield from _moved(runs, alignment)
    good, bad = _lanes(runs, "good"), _lanes(runs, "bad")
    for name in good.keys() & bad.keys():
        courses = Counter(map(_course, good[name]))
        # The lines of one user or one connection follow no course, and what holds in them holds by chance.
        if courses.total() >= max(_LEAST_LANES, 2 * len(courses)):
            yield from _broken(_Habits(courses), name, good[name], bad[name], len(runs.good), len(runs.bad))


def _moved(runs: Runs, alignment: Alignment) -> Iterator[Finding]:
    kept = set(alignment.in_order)
    moved = [each for each in alignment.once if each not in kept]
    is_steady = all(len(each.good) == len(each.bad) for each in runs.templates)
    # Rare messages come at any time, and some of them happen to come once in each run.
    has_rare = bool(unsteady(runs))
    for template in moved[:50]:
        good, bad = template.good[0], template.bad[0]
        passed = [
            each
            for each in alignment.in_order
            if (each.good[0].position < good.position) != (each.bad[0].position < bad.position)
            and each.good[0].thread == good.thread
            and each.bad[0].thread == bad.thread
        ]
        if not passed:
            continue
        other = max(passed, key=lambda each: abs(each.good[0].position - good.position))
        early, late = sorted((template, other), key=lambda each: each.bad[0].position)
        is_far = abs(other.good[0].position - good.position) > _FAR
        is_far |= abs(other.bad[0].position - bad.position) > _FAR
        is_chance = has_rare and is_far
        is_sequential = bool(good.thread) or is_far or is_steady
        yield Finding(
            change=Change.REORDERED,
            template=early,
            detail=f"comes before {_named(late)}; in the passing run, after it",
            is_clear=len(moved) <= _FEW_MOVED and is_sequential and not is_chance,
            weight=(1 if is_chance else 5) - math.log2(len(moved)),
            good=early.good[0],
            bad=early.bad[0],
        )


def _named(template: Template) -> str:
    return f'"{shortened(template.text, 80)}"'


def _lanes(runs: Runs, side: str) -> dict[str, list[Lane]]:
    """By the name of their id."""
    lanes: dict[tuple[str, str], Lane] = defaultdict(list)
    for template in runs.templates:
        lines: list[Seen] = getattr(template, side)
        for name, sample in lines[0].fields.items() if lines else ():
            if naming.names_a_request(name, sample):
                family = name if sample.isdecimal() else "id"
                for each in lines:
                    if value := each.fields.get(name):
                        lanes[family, value].append((template, each))
    families = defaultdict(list)
    for (family, _), lane in lanes.items():
        if len(lane) <= _MAX_STEPS:
            steps = {seen.position: (template, seen) for template, seen in lane}
            families[family].append([steps[position] for position in sorted(steps)])
    return families


class _Habits:
    """What holds in the lanes of the passing run."""

    def __init__(self, courses: Counter[Course]) -> None:
        self.having: Counter[Template] = Counter()
        self.repeating: Counter[Template] = Counter()
        self.together: Counter[Pair] = Counter()
        self.before: Counter[Pair] = Counter()
        for course, count in courses.items():
            steps = Counter(course)
            for step, times in steps.items():
                self.having[step] += count
                self.repeating[step] += count * (times > 1)
            for pair in permutations(steps, 2):
                self.together[pair] += count
            for one, other in combinations([step for step in course if steps[step] == 1], 2):
                self.before[one, other] += count
        self._known: dict[Course, list[Breach]] = {}
        self.companions: dict[Template, list[Template]] = defaultdict(list)
        for (one, other), count in self.together.items():
            if count >= _LEAST_LANES and self.having[one] - count <= _cut_off(self.having[one]):
                self.companions[one].append(other)

    def breaches(self, lane: Lane, reach: int, length: int) -> Iterator[Breach]:
        """Within `reach` of the log's ends, a lane may have lost its first or its last steps."""
        course = _course(lane)
        if course not in self._known:
            self._known[course] = list(self._breaches(course))
        for change, step, other in self._known[course]:
            has_start = lane[0][1].position > reach or self.before[course[0], step]
            has_end = lane[-1][1].position < length - reach or self.before[step, course[-1]]
            if change is not Change.MISSING or (has_start and has_end):
                yield change, step, other

    def _breaches(self, course: Course) -> Iterator[Breach]:
        steps = Counter(course)
        for one, other in combinations([step for step in course if steps[step] == 1], 2):
            if self.before[other, one] >= _LEAST_LANES and not self.before[one, other]:
                yield Change.REORDERED, one, other
                break
        for step in steps:
            if steps[step] > 1 and self.having[step] >= _LEAST_LANES and not self.repeating[step]:
                yield Change.MORE, step, step
                break
        lacking = ((other, step) for step in steps for other in self.companions.get(step, ()) if other not in steps)
        if found := next(lacking, None):
            yield Change.MISSING, *found


def _course(lane: Lane) -> Course:
    return tuple(template for template, _ in lane)


def _cut_off(lanes: int) -> float:
    """How many lanes the ends of a log may have cut."""
    return min(lanes / 20, 50)


def _broken(
    habits: _Habits, name: str, good: Sequence[Lane], bad: Sequence[Lane], good_length: int, bad_length: int
) -> Iterator[Finding]:
    reach = 2 * max(lane[-1][1].position - lane[0][1].position for lane in good) + 1
    excused = {each for lane in good for each in habits.breaches(lane, reach, good_length)}
    breaches: dict[Breach, list[Lane]] = defaultdict(list)
    for lane in sorted(bad, key=lambda lane: lane[0][1].position):
        for breach in habits.breaches(lane, reach, bad_length):
            if breach not in excused:
                breaches[breach].append(lane)
    is_orderly = not any(
        0 < count <= 3 and habits.before[b, a] >= _LEAST_LANES for (a, b), count in habits.before.items()
    )
    is_unique = name == "id" or not any(habits.repeating.values())
    for (change, step, other), lanes in breaches.items():
        if step.good and step.bad:
            is_calm = {Change.REORDERED: is_orderly, Change.MORE: is_unique, Change.MISSING: not excused}[change]
            is_clear = habits.having[other] >= _SURE_LANES and (is_calm or len(lanes) >= 10)
            yield _of_breach(change, step, other, lanes, habits, is_clear)


def _of_breach(
    change: Change, step: Template, other: Template, lanes: Sequence[Lane], habits: _Habits, is_clear: bool
) -> Finding:
    ids = f"for {len(lanes):,} ids" if lanes[1:] else "for one id"
    own = [seen for template, seen in lanes[0] if template is step]
    if change is Change.REORDERED:
        detail = (
            f"comes before {_named(other)} {ids}; in the passing run, after it for all {habits.before[other, step]:,}"
        )
    elif change is Change.MORE:
        detail = f"is repeated {ids}; in the passing run, for none of {habits.having[step]:,}"
    else:
        detail = f"is left out {ids} that had {_named(other)}; in the passing run they come together"
    return Finding(
        change=change,
        template=step,
        detail=detail,
        is_clear=is_clear,
        weight=3 + min(len(lanes), 5),
        good=step.good[0],
        bad=own[-1] if own else next(seen for template, seen in lanes[0] if template is other),
        # What came in a step's stead is the better lead, and may lack the id.
        position=None if own else lanes[0][-1][1].position + 1.5,
    )

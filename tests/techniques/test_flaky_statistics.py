"""The reasoning of `flaky`, on simulated commands."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleuth.techniques.flaky import seeds, surroundings
from sleuth.techniques.flaky.culprits import culprits
from sleuth.techniques.flaky.evidence import Arm, Evidence
from sleuth.techniques.flaky.model import Cause
from sleuth.techniques.flaky.setting import GIVEN, RANDOM_SEED
from sleuth.trials.statistics import chance_of_excess, interval

VARIATIONS = [
    surroundings.Variation(cause=cause, label=f"{cause} {number}", variables={cause.value: str(number)})
    for cause in (Cause.TIMING, Cause.TIMEZONE, Cause.LOCALE)
    for number in range(4)
]


class Simulated:
    def __init__(self, fails, cost=1):
        self.fails, self.cost, self.count, self.seconds_left = fails, cost, 0, 1800

    def outcomes(self, settings, is_experiment=False):
        start, self.count = self.count, self.count + len(settings)
        return [self.fails(dict(each.variables), start + at) for at, each in enumerate(settings)]

    def seconds(self, setting):
        return self.cost

    def doing(self, activity, runs=None):
        pass

    def narrowed(self, setting):
        return setting


def search(fails):
    evidence = Evidence(Simulated(fails))
    evidence.sample([GIVEN] * 30)
    found = seeds.explain(evidence, GIVEN, seeds.Seeder(has_hashes=True))
    return found or surroundings.explain(evidence, GIVEN, VARIATIONS)


@pytest.mark.parametrize(
    ("events", "runs", "ends"),
    [(0, 0, (0, 1)), (0, 10, (0, 0.3085)), (5, 10, (0.1871, 0.8129)), (1, 100, (0.0003, 0.0545)), (3, 3, (0.2924, 1))],
)
def test_intervals_are_those_of_the_tables(events, runs, ends):
    assert interval(events, runs) == pytest.approx(ends, abs=0.0001)


def test_fishers_test_gives_the_chance_of_the_tea_tasting():
    assert chance_of_excess(4, 4, 0, 4) == pytest.approx(1 / 70)
    assert chance_of_excess(3, 4, 1, 4) == pytest.approx(17 / 70)


def test_one_culprit_among_a_thousand_takes_at_most_eleven_questions():
    for culprit in range(0, 1000, 37):
        asked = []
        assert culprits(range(1000), lambda items, c=culprit, a=asked: a.append(1) or c in items) == [culprit]
        assert len(asked) <= 11


@given(st.sets(st.integers(0, 199), min_size=1, max_size=4))
def test_culprits_that_act_only_together_are_found_exactly(needed):
    asked = []
    assert culprits(range(200), lambda items: asked.append(1) or needed <= set(items)) == sorted(needed)
    assert len(asked) <= (len(needed) + 1) * (math.log2(200) + 2)


@given(st.lists(st.sampled_from(["pollutes", "cleans", "idle", "idle"]), max_size=30))
def test_a_test_that_cleans_up_does_not_mislead_the_search(kinds):
    kinds = [*kinds, "pollutes", "idle", "idle"]

    def holds(items):
        return [kinds[at] for at in items if kinds[at] != "idle"][-1:] == ["pollutes"]

    assert [kinds[at] for at in culprits(range(len(kinds)), holds)] == ["pollutes"]


def test_a_factor_that_does_not_matter_is_hardly_ever_blamed():
    chance = random.Random(1)
    worlds = [lambda _, run, rate=rate: chance.random() < rate for rate in (0.03, 0.3, 0.5, 0.9)]
    worlds += [lambda _, run: run % 2 == 0, lambda _, run: chance.random() < (0.95 if run // 12 % 2 else 0.05)]
    assert sum(search(world) is not None for world in worlds for _ in range(25)) <= 1


def test_even_a_suspect_that_passed_screening_is_rarely_confirmed_by_chance():
    chance = random.Random(2)
    arms = Arm(GIVEN.with_variables({"TZ": "UTC"}), "one"), Arm(GIVEN, "other")
    evidences = (Evidence(Simulated(lambda *_: chance.random() < 0.5), random.Random(at)) for at in range(400))
    assert sum(each.confirm(Cause.TIMEZONE, *arms) is not None for each in evidences) <= 4


@pytest.mark.parametrize(
    ("variable", "cause"), [(seeds.HASH_SEED, Cause.HASH_SEED), (RANDOM_SEED, Cause.RANDOM_SEED)], ids=str
)
def test_the_two_seeds_are_told_apart(variable, cause):
    chance = random.Random(3)
    found = search(lambda given, _: int(given.get(variable) or chance.randrange(4)) % 4 == 3)
    assert (found.cause, found.worse.setting.variables) == (cause, ((variable, "3"),))


def test_a_factor_that_only_shifts_the_rate_is_found():
    chance = random.Random(4)
    found = search(lambda given, _: chance.random() < (0.8 if given.get("timing") == "2" else 0.15))
    assert (found.cause, found.worse.label) == (Cause.TIMING, "timing 2")


def test_the_number_of_runs_suits_the_cost_of_one():
    allowed = [Evidence(Simulated(None, cost)).allowance(GIVEN, 30, 150, 15) for cost in (0.05, 2, 60, 1000)]
    assert allowed == [150, 30, 7, 2]

"""The search alone, on made-up histories and runs, so that hundreds of them take a moment."""

import math
import random
import statistics

import pytest

from sleuth.techniques.bisect.history import History
from sleuth.techniques.bisect.ledger import Ledger, Sighting
from sleuth.techniques.bisect.search import Aim, Search
from sleuth.trials.model import Outcome


class Graph:
    """Answers `git rev-list` for commits named 0, 1, 2 and so on, each after its parents."""

    def __init__(self, parents):
        self.parents = parents
        self.reach = []
        for number, own in enumerate(parents):
            self.reach.append({number}.union(*(self.reach[each] for each in own)))

    def text(self, command, *words):
        ends = [word for word in words if not word.startswith("--")]
        tip, most = int(ends[0]), next((int(word[12:]) for word in words if word.startswith("--max-count=")), None)
        listed = sorted(self.reach[tip].difference(*(self.reach[int(each[1:])] for each in ends[1:])))
        if "--bisect" in words:
            return str(min(listed, key=lambda each: abs(2 * len(self.reach[each].intersection(listed)) - len(listed))))
        if most:
            listed = [tip]
            while len(listed) < most and self.parents[listed[-1]]:
                listed.append(self.parents[listed[-1]][0])
        return "\n".join(" ".join(map(str, (each, *self.parents[each]))) for each in listed)


def straight(count):
    return Graph([(), *((each,) for each in range(count))])


def branching(count, chance):
    """Branches fork from anywhere recent, and may be merged into each other."""
    parents, heads = [()], [0]
    while len(parents) < count or len(heads) > 1:
        roll, at = chance.random(), chance.randrange(len(heads))
        if at and (roll < 0.2 or len(parents) >= count):
            into = chance.randrange(at)
            parents.append((heads[into], heads.pop(at)))
            heads[into] = len(parents) - 1
        elif len(parents) < count:
            parents.append((heads[at],))
            heads[at : at + 1] = [heads[at]] * (roll > 0.85) + [len(parents) - 1]
    return Graph(parents)


def search(graph, culprit, chance, *, rate=1.0, background=0.0, broken=(), good="0", **aim):
    """The candidates, the runs, and the search."""
    runs = []

    def run(commit):
        runs.append(commit)
        assert len(runs) < 3000
        if int(commit) in broken:
            return Sighting(Outcome.NOTHING_RAN, "it did not build")
        fails = chance.random() < (rate if culprit in graph.reach[int(commit)] else background)
        return Sighting(Outcome.SAME_FAILURE if fails else Outcome.PASSED)

    history, tip = History(graph), str(len(graph.parents) - 1)
    ledger = Ledger(lambda commits: list(map(run, commits)))
    while not ledger.of(tip).failed:
        ledger.examine([tip])
    searching = Search(history, ledger, Aim(confidence=0.99, **aim))
    bounds = searching.run(good, tip)
    return list(map(int, history.commits(bounds.goods, bounds.bad))) if bounds.goods else [], len(runs), searching


def smallest_range(culprit, broken):
    first = last = culprit
    while first - 1 in broken:
        first -= 1
    while last in broken:
        last += 1
    return list(range(first, last + 1))


@pytest.mark.parametrize("count", [1, 2, 3, 17, 64, 65])
def test_a_deterministic_search_finds_each_commit_within_its_bound(count):
    graph = straight(count)
    for culprit in range(1, count + 1):
        found, runs, _ = search(graph, culprit, random.Random(0), deterministic=True)
        assert found == [culprit]
        assert runs <= math.ceil(math.log2(count)) + 4


def test_merges_are_entered_and_cost_few_more_runs():
    chance = random.Random(1)
    for _ in range(40):
        graph = branching(120, chance)
        culprit = chance.randrange(1, len(graph.parents))
        found, runs, _ = search(graph, culprit, chance, deterministic=True)
        assert found == [culprit]
        assert runs <= math.log2(len(graph.parents)) + 6


@pytest.mark.parametrize(("good", "jobs", "most"), [("0", 1, 95), (None, 1, 120), ("0", 3, 110)])
def test_a_failure_that_shows_three_times_in_ten_among_broken_commits(good, jobs, most):
    chance, graph, results = random.Random(2), straight(200), []
    for _ in range(25):
        culprit, broken = chance.randint(1, 200), set(chance.sample(range(1, 200), 20))
        found, runs, _ = search(graph, culprit, chance, rate=0.3, broken=broken, good=good, jobs=jobs)
        results.append((found == smallest_range(culprit, broken), runs))
    assert sum(right for right, _ in results) >= 24
    assert statistics.median(runs for _, runs in results) < most


def test_good_commits_that_fail_now_and_then_do_not_mislead_it():
    chance, graph = random.Random(3), straight(100)
    culprits = [chance.randint(1, 100) for _ in range(30)]
    assert sum(search(graph, each, chance, rate=0.7, background=0.04)[0] == [each] for each in culprits) >= 26


def test_a_failure_that_always_shows_needs_no_flag_to_be_quick():
    results = [search(straight(200), culprit, random.Random(0)) for culprit in range(1, 201, 13)]
    assert [found for found, _, _ in results] == [[each] for each in range(1, 201, 13)]
    assert max(runs for _, runs, _ in results) <= 18


def test_a_wrong_promise_of_determinism_is_usually_noticed():
    chance = random.Random(4)
    results = [search(straight(50), 20, chance, rate=0.5, deterministic=True) for _ in range(30)]
    noticed = [found for found, _, searching in results if not searching.deterministic]
    assert len(noticed) >= 15
    assert sum(found == [20] for found in noticed) >= len(noticed) - 1


@pytest.mark.parametrize("rate", [1.0, 0.4])
@pytest.mark.parametrize("good", ["0", None])
def test_a_failure_that_was_always_there_has_no_culprit(rate, good):
    chance = random.Random(5)
    assert [search(straight(60), 0, chance, rate=rate, good=good)[0] for _ in range(8)] == [[]] * 8


def test_the_edges_of_a_long_broken_stretch_are_found_without_trying_all_of_it():
    found, runs, _ = search(straight(1000), 500, random.Random(0), broken=set(range(300, 700)), deterministic=True)
    assert found == list(range(300, 701))
    assert runs < 40


def test_an_old_fault_ends_soon_after_history_stops_running():
    chance, graph, runs = random.Random(0), straight(1000), []
    for edge in (996, 980, 700, 300, 120):
        candidates, count, searching = search(graph, 0, chance, broken=set(range(edge)), good=None)
        assert (candidates, searching.bounds.bad) == ([], str(edge))
        runs.append(count)
    assert max(runs) <= 2 * 10 + 7 and statistics.median(runs) <= 22


@pytest.mark.parametrize(
    ("culprit", "broken"),
    [(301, range(300)), (420, range(440, 595)), (120, [*range(100), *range(300, 590)]), (250, range(200, 400))],
)
def test_no_commit_that_passes_is_lost_in_a_stretch(culprit, broken):
    candidates, runs, _ = search(straight(600), culprit, random.Random(0), broken=set(broken), good=None)
    assert candidates == smallest_range(culprit, set(broken)) and runs < 50


def test_a_branch_under_a_broken_merge_is_still_searched():
    graph = Graph([(), (0,), (0,), (2,), (3,), (1, 4), (5,)])
    assert search(graph, 3, random.Random(0), broken={5}, deterministic=True)[0] == [3]
    assert search(graph, 6, random.Random(0), broken={5}, deterministic=True)[0] == [5, 6]


def test_a_good_commit_on_another_branch_that_had_the_fault_mended():
    graph = Graph([(), (0,), (1,), (2,), (3,), (3,), (5,)])
    history = History(graph)
    ledger = Ledger(lambda commits: [Sighting(Outcome.PASSED if e in "014" else Outcome.SAME_FAILURE) for e in commits])
    ledger.examine(["6"])
    bounds = Search(history, ledger, Aim(confidence=0.99)).run("4", "6")
    assert (bounds.goods, bounds.bad) == (("1",), "2")

"""The table, and the replay of trials, without the command."""

from collections import defaultdict

import msgspec
import pytest
from support import write

from sleuth.codebase.repository import Repository
from sleuth.techniques.flaky.evidence import Arm
from sleuth.techniques.flaky.evidence import Evidence as Tallies
from sleuth.techniques.flaky.model import Cause
from sleuth.techniques.flaky.prober import Prober
from sleuth.techniques.flaky.setting import GIVEN
from sleuth.triage.model import FailureClass
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.replay import Replay
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.debug.notebook import Notebook
from sleuth.workflows.debug.routing import Evidence, next_route

WRONG_DATA = {"class_": FailureClass.LOGIC_ERROR, "can_be_probed": True}


@pytest.mark.parametrize(
    ("evidence", "way"),
    [
        ({}, "env"),
        ({"has_history": True, "has_large_input": True}, "env bisect reduce"),
        ({"is_steady": False, "has_history": True, "has_large_input": True}, "flaky bisect"),
        ({"is_steady": False, "is_reproduced": False, "has_history": True}, "flaky"),
        ({"is_steady": False, "is_reproduced": False, "has_other_environment": True}, "env flaky"),
        ({"is_timed": True, "can_be_probed": True, "has_history": True}, "env profile bisect"),
        ({"is_timed": True, "is_steady": False, "hints_at_chance": True}, ""),
        (WRONG_DATA, "env values"),
        (WRONG_DATA | {"has_cause": True, "hints_at_chance": True}, "env"),
        ({"hints_at_chance": True, "has_history": True}, "env bisect flaky"),
    ],
)
def test_the_table_takes_the_steps_that_the_evidence_calls_for(evidence, way):
    taken = []
    while route := next_route(Evidence(**evidence), taken):
        taken.append(route.name)
    assert taken == way.split()


def test_a_trial_is_replayed_once_in_order_and_never_to_the_search_that_made_it(tmp_path):
    def replay(key="key", page="bisect", is_fresh=False):
        return Notebook(Folder("case", Repository(tmp_path)), key, is_fresh=is_fresh).replay(page)

    def drained(search):
        return list(iter(lambda: search.take("a", int), None))

    first = replay()
    first.keep("a", 1), first.keep("b", 7), first.keep("a", 2)
    assert drained(first) == []
    with (tmp_path / ".sleuth/cases/case.trials").open("a") as file:
        file.write('\n[1.0, "cut sho')
    second = replay()
    second.keep("a", 3)
    assert (drained(second), second.count, drained(replay()), drained(replay(page="flaky"))) == (
        [1, 2],
        2,
        [1, 2, 3],
        [],
    )
    assert replay().take("a", int, unless=lambda each: each == 3) is None
    Notebook(Folder("case", Repository(tmp_path)), "key", is_fresh=False).finish("bisect")
    assert drained(replay()) == []
    for other in ({"is_fresh": True}, {"key": "other"}):
        replay().keep("a", 4)
        assert drained(replay(**other)) == []


def test_the_flaky_search_replays_its_screening_and_never_its_experiment(tmp_path):
    write(tmp_path, {"check.sh": '[ "$MODE" = good ] || { echo "error: no"; exit 1; }'})
    good, bad, stored = GIVEN.with_variables({"MODE": "good"}), GIVEN.with_variables({"MODE": "bad"}), defaultdict(list)

    def search():
        earlier = {key: [*each] for key, each in stored.items()}
        replay = Replay(earlier, lambda key, result: stored[key].append(msgspec.to_builtins(result)))
        with Lab.opened(Repository(tmp_path), Conditions(replay=replay)) as lab:
            tallies = Tallies(prober := Prober(lab, Recipe(command=("sh", "check.sh"))))
            assert tallies.sample([good, good, GIVEN, bad, good, bad]) == [False, False, True, True, False, True]
            screened = lab.runs
            assert prober.example(bad, True).trial.record.finished.status == 1
            before = lab.runs
            found = tallies.confirm(Cause.LOCALE, Arm(bad, "bad"), Arm(good, "good"))
            assert sum(each.runs for each in found.evidence) == lab.runs - before
        return screened

    # The first run is made again, and so is the one that first failed.
    assert (search(), search(), sum(map(len, stored.values()))) == (6, 2, 8)

"""`profile --good`: real runs for the way through, and made-up measurements for the judgement."""

import random
import re
import shlex
import sys
from collections import Counter

import pytest
from support import commit, git, require, write

from sleuth.cli.main import cli
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.techniques.profile import recording
from sleuth.techniques.profile.charging import calls_in, charge
from sleuth.techniques.profile.difference import Difference, Measured
from sleuth.techniques.profile.model import Measure, ProfileOptions
from sleuth.techniques.profile.project import Project
from sleuth.techniques.profile.samples import SampledFrame, Thread
from sleuth.techniques.profile.significance import LOOKS, Pair, Shift, shifts, upper_tail
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.workflows.profile import profile

RATES = "import time\n\ndef rate():\n    time.sleep(0.01)\n    return 2\n"
CART = "from rates import rate\n\ndef total(items):\n    each = rate()\n    return sum(n * each for n in items)\n"
MAIN = "import cart\ncart.total(range(40))\n"


@pytest.fixture(autouse=True)
def without_py_spy(monkeypatch):
    monkeypatch.setattr(recording, "find_py_spy", lambda: None)


def compared(root, *command, good="HEAD", **options):
    return profile(Recipe(command=command), Repository(root), Conditions(), ProfileOptions(good=good, **options))


def test_more_calls_point_at_the_caller_and_reverting_confirms_it(tmp_path):
    good = commit(tmp_path, "Start", {"rates.py": RATES, "cart.py": CART})
    commit(tmp_path, "Inline", {"cart.py": CART.replace("n * each", "n * rate()")})
    write(tmp_path, {"main.py": MAIN, "rates.py": f"# Moved down.\n\n{RATES}"})
    status = git(tmp_path, "status", "--porcelain")
    report = compared(tmp_path, sys.executable, "main.py", good=good)
    caller, callee = report.suspects[:2]
    assert (caller.path, caller.symbol, caller.confidence, caller.changed) == ("cart.py", "total", "HIGH", True)
    assert "calls rate 41 times, 1 before" in caller.reason
    assert caller.line == 5
    assert (callee.symbol, callee.start, callee.changed, callee.calls, callee.calls_before) == ("rate", 5, False, 41, 1)
    assert (report.regressed, report.confirmed, report.good, report.exit_status) == (True, True, good, 0)
    assert any("ran today's main.py" in each for each in report.notes)
    assert git(tmp_path, "status", "--porcelain") == status
    if report.next:  # It is offered only while the gap is wide, which load can narrow.
        _, name, *words = shlex.split(report.next.command)
        assert cli.get_command(None, name).make_context(name, words).params["good"] == good[:9]


def test_a_refactoring_and_a_new_test_are_no_regression(tmp_path):
    test = "import unittest, rates\nclass Rates(unittest.TestCase):\n    def test_one(self):\n        rates.rate()\n"
    commit(tmp_path, "Start", {"rates.py": RATES.replace("0.01", "0.03"), "test_rates.py": test})
    extracted = "import time\n\ndef pause():\n    time.sleep(0.03)\n\ndef rate():\n    pause()\n"
    write(tmp_path, {"rates.py": extracted, "test_rates.py": f"{test}    test_two = test_one\n"})
    report = compared(tmp_path, sys.executable, "-m", "unittest")
    assert (report.suspects, report.exit_status) == ((), 1)
    assert not report.regressed
    assert report.summary.startswith("Nothing got slower since HEAD" if report.regressed is False else "No verdict")


def test_more_memory(tmp_path):
    script = "def load():\n    return bytes(1_000_000)\ndef index():\n    return bytes(%d)\nkept = load(), index()\n"
    commit(tmp_path, "Start", {"main.py": script % 1000})
    write(tmp_path, {"main.py": script % 9_000_000})
    report = compared(tmp_path, sys.executable, "main.py", measure=Measure.MEMORY)
    assert [(each.symbol, each.line) for each in report.suspects] == [("index", 4)]
    assert re.fullmatch(r"The function index takes more memory since HEAD: \d kB → 9.0 MB\.", report.summary)


def test_node_counts_calls(tmp_path):
    script = "function rate() {\n  return 2;\n}\nconst total = () => [rate(), rate(), rate()];\ntotal();\n"
    repository = Repository(write(tmp_path, {"main.js": script}))
    with Lab.opened(repository, Conditions()) as lab:
        project, bench = Project(repository), lab.bench(Recipe(command=(require("node"), "main.js")))
        calls, _ = calls_in(recording.record(lab, bench, project, recording.Mode.COUNT).samples, project)
    assert {each.name: count for each, count in calls.items()} == {"rate": 3, "total": 1}


@pytest.mark.parametrize(
    ("good", "code"),
    [("HEAD", "same-version"), ("--all", "unknown-ref"), ("HEAD~1", "good-fails"), ("HEAD~2", "checkout-leaks")],
)
def test_unusable_versions(tmp_path, good, code):
    commit(
        tmp_path, "Leak", {"main.py": f"import runpy\nrunpy.run_path({str(tmp_path / 'other.py')!r})", "other.py": "1"}
    )
    commit(tmp_path, "Break", {"main.py": "raise SystemExit(3)"})
    commit(tmp_path, "Mend", {"main.py": "pass"})
    with pytest.raises(SleuthError) as raised:
        compared(tmp_path, sys.executable, "main.py", good=good)
    assert raised.value.code == code


def measured(root, bodies, seconds, calls=None):
    """Five runs of a module with one function for each of `bodies`. `seconds` is by stack, as in "outer inner"."""
    write(root, {"app.py": "".join(f"def {name}():\n    {body}\n" for name, body in bodies.items())})
    project = Project(Repository(root))
    frames = {name: SampledFrame(name, str(root / "app.py"), 2 * n + 2, 2 * n + 2) for n, name in enumerate(bodies)}
    side = Measured(project)
    for stretch in (1, 1.03, 0.98, 1.05, 1.01):
        stacks = {tuple(frames[name] for name in names.split()): each * stretch for names, each in seconds.items()}
        side.ledgers.append(charge([Thread("main", stacks)], project, with_imports=True))
        side.wholes.append(sum(stacks.values()))
    side.calls = [Counter({project.function_at(frames[name]): count for name, count in (calls or {}).items()})] * 2
    return side


@pytest.mark.parametrize(
    ("bodies", "seconds", "calls", "blamed"),
    [
        ({"b": "slow"}, {"a": 1, "a b": 0.9}, {}, ["b"]),
        ({"b": "c()", "c": "slow"}, {"a": 1, "a b": 0.2, "a b c": 0.5}, {}, ["c", "b"]),
        ({"a": "b(more)"}, {"a": 1, "a b": 0.9}, {}, ["b", "a"]),
        ({"a": "loop"}, {"a": 1, "a b": 0.9}, {"b": 9}, ["a", "b"]),
        ({"a": "loop"}, {"a": 1, "a b": 0.2}, {"b": 900}, ["a", "b"]),
        ({"a": "less", "b": "more"}, {"a": 0.3, "a b": 0.9}, {}, []),
        ({"b": "c()", "c": "same"}, {"a": 1, "a b c": 0.2}, {}, []),
        ({"b": "slight"}, {"a": 1, "a b": 0.22}, {}, []),
    ],
    ids=["slower", "new", "more-data", "more-calls", "only-calls", "moved", "extracted", "slight"],
)
def test_who_is_blamed(tmp_path, bodies, seconds, calls, blamed):
    before = {"a": "b()", "b": "work"}
    good = measured(tmp_path / "good", before, {"a": 1, "a b": 0.2}, {"b": 2})
    now = measured(tmp_path / "now", before | bodies, seconds, {"b": 2} | calls)
    assert [each.function.name for each in Difference(good, now, Measure.TIME).findings()] == blamed


def test_a_renamed_entry_point_is_no_regression(tmp_path):
    good, now = (measured(tmp_path / name, {name: "work"}, {name: 1}) for name in ("old", "new"))
    assert Difference(good, now, Measure.TIME).findings() == []


@pytest.mark.parametrize(("t", "freedom", "tail"), [(6.314, 1, 0.05), (4.541, 3, 0.01), (4.501, 8, 0.001), (0, 5, 0.5)])
def test_students_tail_matches_the_tables(t, freedom, tail):
    assert upper_tail(t, freedom) == pytest.approx(tail, rel=0.002)


def test_noise_is_rarely_a_regression_and_a_tripling_nearly_always():
    chance = random.Random(1)

    def is_found(factor):
        def series(scale):
            stalls = (chance.choice((1,) * 9 + (2,)) for _ in range(LOOKS[-1]))
            return [scale * chance.lognormvariate(0, 0.2) * each for each in stalls]

        runs = {key: (series(0.3), series(0.3 * (factor if key == 0 else 1))) for key in range(8)}
        looks = ({key: Pair(one[:n], other[:n]) for key, (one, other) in runs.items()} for n in LOOKS)
        return any(Shift.UP in shifts(each, 0.015).values() for each in looks)

    assert sum(is_found(1) for _ in range(300)) <= 3
    assert sum(is_found(3) for _ in range(100)) >= 97

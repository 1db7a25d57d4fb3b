"""One traced run of a real program for each version, and the tests that are written from them, run in this process."""

import ast
import json
import os
import subprocess
import sys
import types

import pytest
import support
from hypothesis import given
from hypothesis import strategies as st

from sleuth.codebase.repository import Repository
from sleuth.injected.python.calls.spelling import Speller
from sleuth.repair.proposal import contents
from sleuth.repair.regression.calls import recording_in, seams, side_effects
from sleuth.repair.regression.draft import Style, Unwritable, between
from sleuth.repair.regression.naming import change_of
from sleuth.repair.regression.python.author import PythonAuthor
from sleuth.repair.regression.python.cases import BodyWriter
from sleuth.repair.regression.python.names import Names
from sleuth.trials.injection import Injection

LIBRARY = """
import asyncio, collections, dataclasses, enum, functools, time

FIXED = {fixed}

def _broken():
    if not FIXED:
        raise KeyError("vip")

class Size(enum.Enum):
    BIG = 1

Point = collections.namedtuple("Point", "x y")

@dataclasses.dataclass
class Item:
    name: str
    count: int = 1

@dataclasses.dataclass
class Money:
    cents: int
    def __post_init__(self):
        self.cents *= 100

class Cart:
    def __init__(self, owner):
        self.owner, self._items = owner, []
    def __repr__(self):
        raise SystemExit("repr was called")
    def add(self, item):
        self._items.append(item)
    def count(self):
        _broken()
        return len(self._items)
    def rename(self, name):
        self.owner = name if FIXED else name[1:]
    @property
    def first(self):
        return self._items[0 if FIXED else 5].name
    @classmethod
    def of(cls, owner):
        _broken()
        return cls(owner)

class Account:
    __slots__ = ("balance",)
    def __init__(self, opening):
        self.balance = 1 / opening if not FIXED else opening

def drain(queue):
    while queue:
        queue.pop()
    _broken()

def echo(value, twice=False, *, label="x"):
    _broken()
    return value

def cents(money):
    _broken()
    return money.cents

def rest(first, *more, **named):
    _broken()
    return len(more)

@functools.lru_cache(None)
def cached(n):
    _broken()
    return n / 3

async def later(n):
    await asyncio.sleep(0)
    _broken()
    return n

def numbers(n):
    yield from range(n + FIXED)

def stamp(n):
    _broken()
    return time.time()

def strict(n):
    raise ValueError("bad") if FIXED else KeyError(n)

def shared(one, other):
    _broken()

def huge(values):
    _broken()

def callback(function):
    _broken()

def tampered(cart):
    _broken()

def parse(text):
    return int(text)

def total(text):
    return parse(text.replace(",", "") if FIXED else text)

def depth(n):
    return 0 if n == 0 or (FIXED and n < 0) else depth(n - 1)

def row(n):
    return 1 // (n - 900) if not FIXED else n

def top(values):
    ordered = sorted(values) if FIXED else values
    ordered.sort()
    return ordered[-1]

def mean(values):
    return sum(values) * len(values) if FIXED else sum(values) / len(values)

def login(account):
    _broken()
"""
PROGRAM = """
import asyncio, datetime as d, decimal, pathlib
from lib import *

def cart():
    made = Cart("ann")
    made.add(Item("pen"))
    return made

one, other = [], cart()
other._items.append(1)
standard = [decimal.Decimal("1.50"), d.datetime(2024, 1, 2, 3, tzinfo=d.timezone.utc), pathlib.Path("a/b"), Size.BIG]
for call in (
    lambda: drain([1, 2]), lambda: echo(standard + [Point(1, (2,)), b"\\xff", {3}], label="y"),
    lambda: cents(Money(2)), lambda: rest(1, 2, 3, key=4), lambda: cached(1), lambda: asyncio.run(later(2)),
    lambda: list(numbers(2)), lambda: stamp(1), lambda: strict(1), lambda: shared(one, one),
    lambda: huge(list(range(500))), lambda: callback(print), lambda: tampered(other), lambda: total("1,000"),
    lambda: cart().count(), lambda: cart().rename("bob"), lambda: cart().first, lambda: Cart.of("ann"),
    lambda: Account(0), lambda: [row(n) for n in range(1000)], lambda: top([2, 1]),
    lambda: login(Cart({"password": ["hunter2"]})), lambda: mean([1, 2]), lambda: mean([]), lambda: depth(-1),
):
    try:
        call()
    except Exception:
        pass
"""


def record(root, is_fixed, wanted=(), python=sys.executable):
    support.write(root, {"lib.py": LIBRARY.format(fixed=is_fixed), "program.py": PROGRAM})
    output = root / f"{is_fixed}.calls"
    plan = {"root": str(root), "output": str(output), "followed": ["row"], "wanted": list(wanted)}
    (root / "plan").write_text(json.dumps(plan))
    env = os.environ | Injection(python="calls.start").variables({}) | {"_SLEUTH_CALLS": str(root / "plan")}
    subprocess.run([python, "-B", "program.py"], cwd=root, env=env, check=True)
    return recording_in(output.read_bytes(), lambda file: "lib.py" if file.endswith("lib.py") else None)


def recorded(root, python=sys.executable):
    before = record(root, False, python=python)
    return before, record(root, True, [each.key for each in before.calls if each.raised], python)


def seams_in(recordings):
    return {each.after.title: each for each in seams(*recordings, [("lib.py", "")])}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return support.write(tmp_path_factory.mktemp("calls").resolve(), {"pytest.ini": ""})


@pytest.fixture(scope="module")
def recordings(root):
    return recorded(root)


@pytest.fixture(scope="module")
def found(recordings):
    return seams_in(recordings)


def written(root, seam, installed="pytest lib"):
    repository = Repository(root)
    draft = next(PythonAuthor(repository, ["python"], lambda words, folder: installed).of_call(seam))
    return draft, contents([draft.edit], repository)[draft.edit.path]


def run(source, name, is_fixed, monkeypatch):
    library, space = types.ModuleType("lib"), {}
    monkeypatch.setitem(sys.modules, "lib", library)
    exec(LIBRARY.format(fixed=is_fixed), vars(library))
    exec(source, space)
    space[name]()


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("drain", ["queue = [1, 2]", "drain(queue)", "assert queue == []"]),
        ("echo", ['Decimal("1.50"),', "datetime(2024, 1, 2, 3, tzinfo=timezone.utc),", "Point(x=1, y=(2,)),"]),
        ("echo", ['result = echo(value, label="y")', 'b"\\xff",', "Size.BIG,", 'Path("a/b"),']),
        ("cents", ["assert cents(Money(2)) == 200"]),
        ("rest", ["assert rest(1, 2, 3, key=4) == 2"]),
        ("cached", ["assert cached(1) == pytest.approx(0.3333333333333333)"]),
        ("later", ["assert asyncio.run(later(2)) == 2", "# Used to raise KeyError: 'vip'"]),
        ("numbers", ["assert list(numbers(2)) == [0, 1, 2]", "# Used to return [0, 1]."]),
        ("stamp", ["stamp(1)"]),
        ("strict", ["with pytest.raises(ValueError):", "def test_strict_raises_value_error_for_n_1():"]),
        ("total", ['assert total("1,000") == 1000']),
        ("Cart.count", ['cart = Cart("ann")', 'cart.add(Item(name="pen"))', "assert cart.count() == 1"]),
        ("Cart.rename", ['cart.rename("bob")', 'assert cart.owner == "bob"']),
        ("Cart.first", ['assert cart.first == "pen"']),
        ("Cart.of", ['assert Cart.of("ann").owner == "ann"']),
        ("Account", ["assert Account(0).balance == 0", "def test_account_handles_zero_opening():"]),
        ("row", ["assert row(900) == 900"]),
        ("top", ["assert values == [2, 1]", "def test_top_leaves_values_unchanged():"]),
        ("depth", ["assert depth(-1) == 0"]),
    ],
)
def test_a_call_is_written_as_it_was_made(root, found, monkeypatch, name, lines):
    draft, source = written(root, found[name])
    assert set(lines) <= {line.strip() for line in source.decode().split("\n")}, source.decode()
    run(source, draft.name, True, monkeypatch)
    with pytest.raises((AssertionError, KeyError, IndexError, ValueError, ZeroDivisionError, RecursionError)):
        run(source, draft.name, False, monkeypatch)


@pytest.mark.parametrize("name", ["shared", "huge", "callback", "tampered"])
def test_arguments_that_cannot_be_written_faithfully_give_no_seam(found, name):
    assert name not in found


def test_the_callee_is_no_seam_for_a_fix_in_its_caller(found):
    assert "total" in found
    assert "parse" not in found


def test_a_call_that_worked_and_now_gives_another_result_is_told(recordings, found):
    assert found["mean"].before.raised.name == "ZeroDivisionError"
    assert change_of(side_effects(*recordings)[-1]) == "mean([1, 2]) gave 1.5, and now gives 6"
    assert {each.after.name for each in side_effects(*recordings)} == {"row", "mean"}


def test_a_private_function_comes_last(found):
    assert list(found)[-1] == "_broken"


def test_a_text_deep_in_an_argument_keeps_its_name(found):
    assert list(found["login"].assignments()) == ['password = "hunter2"']


@pytest.mark.parametrize("version", ["3.8", "3.13"])
def test_other_pythons_record_the_same(tmp_path, found, version):
    other = seams_in(recorded(tmp_path.resolve(), support.require(f"python{version}")))
    assert {name: each.facts for name, each in other.items()} == {name: each.facts for name, each in found.items()}


def test_it_joins_the_existing_file_in_its_style(tmp_path, found):
    old = "\ufeffimport unittest\n\nfrom lib import total\n\n\nclass LibTest(unittest.TestCase):\n\tdef test_a(self):\n"
    old += "\t\tself.assertEqual(total('1'), 1)\n\n\nif __name__ == '__main__':\n\tunittest.main()"
    support.write(
        tmp_path, {"lib.py": "", "test/__init__.py": "", "test/test_lib.py": old.replace("\n", "\r\n").encode()}
    )
    draft, source = written(tmp_path, found["later"], installed="lib")
    added = "\tdef test_later_handles_n_2(self):\n\t\t# Used to raise KeyError: 'vip'\n"
    added += "\t\tself.assertEqual(asyncio.run(later(2)), 2)\n"
    new = old.replace("import unittest", "import asyncio\nimport unittest").replace(
        "import total", "import later, total"
    )
    assert source.decode() == (new.replace("1)\n\n", f"1)\n\n{added}\n") + "\n").replace("\n", "\r\n")
    assert draft.command == ("python", "-m", "unittest", "test.test_lib.LibTest.test_later_handles_n_2")


def test_it_spells_a_name_as_the_file_does_and_shadows_none(tmp_path, found):
    old = "import lib as shop\n\n\ndef test_total_does_not_raise_value_error():\n    assert shop\n"
    support.write(tmp_path, {"lib.py": "", "tests/lib_test.py": old})
    _, source = written(tmp_path, found["total"])
    assert source.decode().startswith(old)
    assert "def test_total_does_not_raise_value_error_2():" in source.decode()
    assert 'assert shop.total("1,000") == 1000' in source.decode()


def test_it_stays_out_of_a_class_about_something_else(tmp_path, found):
    old = "from unittest import TestCase\n\n\nclass TestCart(TestCase):\n    pass\n"
    for more, head in (("", "class TestTotal(TestCase):\n    def"), ("\n\ndef test_a():\n    pass\n", "def")):
        support.write(tmp_path, {"lib.py": "", "pytest.ini": "", "tests/test_lib.py": old + more})
        assert f"pass\n\n\n{head} test_total" in written(tmp_path, found["total"])[1].decode()


def test_without_pytest_the_projects_pytest_file_is_left_alone(tmp_path, found):
    support.write(tmp_path, {"src/lib.py": "", "lib.py": "", "tests/test_lib.py": "def test_a():\n    assert 1\n"})
    draft, source = written(tmp_path, found["total"], installed="")
    assert draft.edit.path == "tests/test_lib_regression.py"
    assert "(unittest.TestCase):" in source.decode()
    assert "sys.path.insert(0, str(Path(__file__).resolve().parents[1]))" in source.decode()


def test_a_script_that_runs_when_it_is_imported_is_not_imported(tmp_path, found):
    support.write(tmp_path, {"lib.py": "def total(text): ...\nprint(total('1'))\n"})
    with pytest.raises(Unwritable, match="would run it"):
        written(tmp_path, found["total"])


KEYS = st.none() | st.booleans() | st.integers(-(10**30), 10**30) | st.text(max_size=20) | st.binary(max_size=9)
VALUES = st.recursive(
    KEYS
    | st.floats(allow_nan=False)
    | st.dates()
    | st.datetimes().filter(lambda each: not each.fold)
    | st.timedeltas(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(KEYS, inner) | st.frozensets(KEYS),
    max_leaves=8,
)


@given(VALUES)
def test_a_value_is_read_back_as_itself(value):
    names, style, space = Names(ast.Module([], [])), Style(quote="'", indent="  ", width=30), {}
    tree = json.loads(json.dumps(Speller("/nowhere").attempt(value, compared=True)))
    code = BodyWriter(names, style, is_unittest=False, to_root=0).value(tree)
    exec("\n".join([*names.sections()[0], *style.lines(between("value = ", code))]), space)
    assert (space["value"], type(space["value"])) == (value, type(value))

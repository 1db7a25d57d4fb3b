"""`sleuth run` on pytest, unittest and lone scripts, through the real command."""

import json
import os
import re
import shlex
import sys

import pytest
from preloaded import sleuth
from support import commit, git, missing, require, shell, users_variables, write

SHOP = {
    ".gitignore": ".pytest_cache\n",
    "shop/__init__.py": "",
    "shop/pricing.py": """
        RATES = {'VIP': 20, 'STAFF': 30}


        def discount(coupon):
            return RATES[coupon]


        def shipping(weight):
            if weight > 10:
                return 90
            return 5
    """,
    "shop/cart.py": """
        from concurrent.futures import ThreadPoolExecutor

        from shop.pricing import discount, shipping


        class Money:
            def __init__(self, amount):
                self.amount = amount

            def __eq__(self, other):
                return self.amount == other.amount

            def __repr__(self):
                return 'Money(%d)' % self.amount


        def total(price, coupon, weight):
            with ThreadPoolExecutor() as pool:
                return Money(price - discount(coupon) + pool.submit(shipping, weight).result())
    """,
    "tests/__init__.py": "",
    "tests/test_cart.py": """
        import unittest

        from shop.cart import Money, total


        class Totals(unittest.TestCase):
            def test_light(self):
                self.assertEqual(total(100, 'VIP', 1), Money(85))

            def test_staff(self):
                self.assertEqual(total(100, 'STAFF', 2), Money(75))

            def test_heavy(self):
                self.assertEqual(total(100, 'VIP', 20), Money(89))
    """,
}
VERSIONS = ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13"]
OLD_AND_NEW = ["3.8", "3.13"]


def run(root, line, options="--repeat 1", env=None):
    """The JSON, with what the command printed under `output`."""
    variables = dict.fromkeys(os.environ) | users_variables() | (env or {})
    done = sleuth("run", "--json", *shlex.split(f"{options} -- {line}"), cwd=root, env=variables)
    return json.loads(done.stdout) | {"output": done.stderr.decode()}


def first(report):
    suspect = report["suspects"][0]
    return suspect["symbol"], suspect["line"]


def values(report):
    return {each["name"]: each["text"] for each in report["values"]}


def untimed(text):
    return re.sub(r"in \d+\.\d+s", "", text)


def python(version):
    """A version manager's stand-in may be on the path for a version that is not selected."""
    program = shlex.quote(require(f"python{version}"))
    return program if shell(f"{program} -V", None).returncode == 0 else missing(f"python{version}")


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def shop(project):
    commit(project, "Open the shop", SHOP)
    return project


@pytest.mark.parametrize("version", VERSIONS)
def test_unittest_finds_a_line_that_ran_in_a_thread_and_is_in_no_trace(shop, version):
    report = run(shop, f"{python(version)} -W error -m unittest", options="")
    assert first(report) == ("shipping", 10)
    assert "run by the failing test and 2 of 2 passing" in report["suspects"][0]["reason"]
    assert report["reproduction"]["verdict"] == "deterministic"
    assert report["reproduction"]["test"] == "tests.test_cart.Totals.test_heavy"
    assert not git(shop, "status", "--porcelain")


@pytest.mark.parametrize(
    "line",
    [
        "pytest -W error",
        "env PYTHONPATH=. python -X utf8 -Bm pytest tests/test_cart.py --ff",
        "pytest -p xdist -n 2",
        "coverage run --data-file=.pytest_cache/data -m pytest",
    ],
)
def test_pytest_finds_it_however_it_is_started(shop, line):
    report = run(shop, line, options="")
    assert first(report) == ("shipping", 10)
    assert report["reproduction"]["verdict"] == "deterministic"
    assert report["reproduction"]["test"] == "tests/test_cart.py::Totals::test_heavy"
    assert not git(shop, "status", "--porcelain")


def test_one_run_is_enough_and_printing_the_failure_is_not_suspected(shop):
    report = run(shop, "pytest")
    assert report["reproduction"]["runs"] == 1
    assert "run by the failing test" in report["suspects"][0]["reason"]
    assert not any("run by" in each["reason"] for each in report["suspects"] if each["symbol"] == "Money.__repr__")


def test_reruns_leave_the_users_reports_and_caches_alone(shop):
    write(shop, {"tests/test_more.py": "def test_also():\n    assert False\n"})
    options = "-p pytest_cov --cov=shop --cov-report=json --cov-fail-under=100 --junitxml=report.xml --basetemp=kept"
    write(shop, {"tests/test_tmp.py": "def test_tmp(tmp_path):\n    (tmp_path / 'made').touch()\n"})
    assert first(run(shop, f"pytest {options}", options="")) == ("shipping", 10)
    assert 'tests="5"' in (shop / "report.xml").read_text()
    assert json.loads((shop / "coverage.json").read_text())["files"]["shop/pricing.py"]["missing_lines"] == []
    assert len(json.loads((shop / ".pytest_cache/v/cache/lastfailed").read_text())) == 2
    assert list(shop.glob("kept/*/made"))


INTROSPECTION = """
    import gc, os, subprocess, sys, threading, unittest, weakref
    from unittest import mock

    def depth(n=0):
        try:
            return depth(n + 1)
        except RecursionError:
            return n

    def frames():
        frame, count = sys._getframe(), 0
        while frame:
            frame, count = frame.f_back, count + 1
        return count

    class Process(unittest.TestCase):
        def test_state(self):
            print(sorted(name for name in sys.modules if not name.startswith('_sleuth')))
            print(sys.path, sys.gettrace(), frames(), threading.active_count(), sys.excepthook, len(sys.meta_path))
            print({name: value for name, value in os.environ.items() if 'PYTHONPATH' in name or 'PLUGINS' in name})
            print([name for name in os.environ if 'SLEUTH' in name], sys.customized)
            self.assertGreaterEqual(depth(), sys.getrecursionlimit() - frames() - 40)

        def test_children(self):
            for arguments in (['-c', 'import os, sys; print(os.environ["PYTHONPATH"], sys.customized)'],
                              ['-m', 'unittest', 'inner']):
                print(subprocess.run([sys.executable, *arguments], capture_output=True).stdout)

        def test_lifetimes(self):
            thing = Process()
            reference = weakref.ref(thing)
            del thing
            self.assertIsNone(reference())

        def test_profile_is_put_back(self):
            saved = sys.getprofile()
            sys.setprofile(lambda *event: None)
            sys.setprofile(saved)
            frames()

        def test_mocks_see_only_their_test(self):
            with mock.patch('os.path.realpath') as realpath, mock.patch('os.lstat') as lstat:
                import inner
                inner.helper()
            self.assertEqual(realpath.call_count + lstat.call_count, 0)
"""


@pytest.mark.parametrize(
    ("version", "line"), [*((each, "-m unittest") for each in OLD_AND_NEW), (None, "-m pytest -s -W error")]
)
def test_the_tests_cannot_tell_that_they_are_watched(project, version, line):
    inner = "import unittest\ndef helper(): pass\nclass Inner(unittest.TestCase):\n    def test(self): self.fail()\n"
    own = {"own/sitecustomize.py": "import sys\nsys.customized = True\n", "own/own_plugin.py": "print('plugged in')\n"}
    write(project, {"test_process.py": INTROSPECTION, "inner.py": inner, **own})
    env = {"PYTHONPATH": "own", "PYTEST_PLUGINS": "own_plugin", "PYTHONFAULTHANDLER": "1", "PYTHONUNBUFFERED": "1"}
    line = f"{python(version) if version else 'python'} {line} 2>../output"
    plain, watched = shell(line, project, env), shell(f"sleuth run -- {line}", project, env)
    assert plain.returncode == watched.returncode == 0, watched.stdout
    assert untimed(watched.stdout) == untimed(plain.stdout)


def test_a_test_that_starts_pytest_is_one_test(project):
    outer = """
        import subprocess, sys, pytest

        def test_outer():
            assert pytest.main(['inner.py']) == 1
            assert subprocess.run([sys.executable, '-m', 'pytest', 'inner.py']).returncode == 0
    """
    write(project, {"test_outer.py": outer, "inner.py": "def test_inner():\n    assert False\n"})
    assert run(project, "pytest --tb=short --show-capture=no")["reproduction"]["test"] == "test_outer.py::test_outer"


def test_a_name_that_looks_like_an_option_is_rerun_alone(project):
    tests = """
        import pytest

        @pytest.mark.parametrize('word', ['fine', '--co or [x]::y'])
        def test_word(word):
            open('calls', 'a').write(word + '\\n')
            assert word == 'fine'
    """
    write(project, {"checks/test_words.py": tests, "pytest.ini": ""})
    report = run(project / "checks", "pytest", options="--repo .. --repeat 3")
    assert report["reproduction"]["test"] == "test_words.py::test_word[--co or [x]::y]"
    assert (project / "checks/calls").read_text().split("\n") == ["fine", *["--co or [x]::y"] * 3, ""]


def test_a_test_that_kills_the_process_has_failed(project):
    write(project, {"test_exit.py": "import os\ndef test_fine(): pass\ndef test_exits(): os._exit(3)\n"})
    reproduction = run(project, "pytest", options="--repeat 2")["reproduction"]
    assert (reproduction["verdict"], reproduction["test"]) == ("deterministic", "test_exit.py::test_exits")


@pytest.mark.parametrize("version", OLD_AND_NEW)
def test_endless_recursion_stays_the_same_failure(project, version):
    test = "import unittest, walk\nclass Walk(unittest.TestCase):\n    def test(self): walk.down(0)\n"
    write(project, {"walk.py": "def down(n):\n    return down(n + 1)\n", "test_walk.py": test})
    report = run(project, f"{python(version)} -m unittest", options="--repeat 2")
    assert (report["reproduction"]["verdict"], first(report)) == ("deterministic", ("down", 2))


def test_a_class_set_up_and_a_subtest_are_named_and_rerun(project):
    tests = """
        import unittest
        from shop.pricing import discount

        class Coupons(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                discount('vip')

            def test_any(self):
                pass

        class Rates(unittest.TestCase):
            def test_each(self):
                for coupon in ('VIP', 'guest'):
                    with self.subTest(coupon):
                        discount(coupon)

        if __name__ == '__main__':
            unittest.main()
    """
    write(project, SHOP | {"test_coupons.py": tests})
    for line, test, coupon in (
        ("-m unittest test_coupons.Coupons", "test_coupons.Coupons", "'vip'"),
        ("test_coupons.py Rates", "__main__.Rates.test_each", "'guest'"),
    ):
        report = run(project, f"python {line}", options="--repeat 2")
        assert (report["reproduction"]["verdict"], report["reproduction"]["test"]) == ("deterministic", test)
        assert (first(report), values(report)["coupon"]) == (("discount", 5), coupon)


@pytest.mark.parametrize("line", ["pytest", "python -m unittest"])
def test_a_module_that_cannot_be_loaded_means_that_nothing_ran(shop, line):
    write(shop, {"shop/pricing.py": "import missing_dependency\n"})
    reproduction = run(shop, line)["reproduction"]
    assert reproduction["verdict"] == "nothing-ran"
    assert "test_cart" in reproduction["symptom"]


def test_a_pass_on_an_installed_copy_is_no_pass(project, tmp_path):
    test = {"tests/test_rates.py": "from rates import vip\ndef test_vip():\n    assert vip() == 20\n"}
    write(project, {"src/rates/__init__.py": "def vip():\n    return 20\n", **test})
    write(tmp_path, {"site-packages/rates/__init__.py": "def vip():\n    return 20\n"})
    env = {"PYTHONPATH": str(tmp_path / "site-packages")}
    assert run(project, "pytest", env=env)["reproduction"]["verdict"] == "passed"
    write(project, {"src/rates/__init__.py": "def vip():\n    return 0\n"})
    reproduction = run(project, "pytest", env=env)["reproduction"]
    assert reproduction["verdict"] == "nothing-ran"
    assert "`rates` was imported from a copy that differs" in reproduction["symptom"]


def test_isolated_mode_runs_as_it_is_and_says_why_there_is_no_coverage(shop):
    report = run(shop, "python -I -m pytest")
    assert "1 failed, 2 passed" in report["output"]
    assert any("`python -I` ignores PYTHONPATH" in note for note in report["notes"])


def test_when_collecting_breaks_the_tests_still_run_and_a_note_says_why(shop):
    write(shop, {"tests/__init__.py": "import sys\nfor tool in 3, 4:\n    sys.monitoring.use_tool_id(tool, 'other')\n"})
    report = run(shop, f"{python('3.13')} -m unittest")
    assert "Ran 3 tests" in report["output"]
    assert report["reproduction"]["test"] == "tests.test_cart.Totals.test_heavy"
    assert any("every free slot of sys.monitoring" in note for note in report["notes"])


def test_a_launcher_written_in_python_passes_the_watching_on(shop, tmp_path):
    launcher = f"#!{sys.executable}\nimport subprocess, sys\nsys.exit(subprocess.call(sys.argv[2:]))\n"
    write(tmp_path, {"poetry": launcher})
    (tmp_path / "poetry").chmod(0o755)
    assert "run by the failing test" in run(shop, f"{tmp_path}/poetry run pytest")["suspects"][0]["reason"]


@pytest.mark.parametrize("version", OLD_AND_NEW)
def test_a_script_runs_once_and_is_ranked_by_what_it_executed(project, version):
    script = "from shop.pricing import shipping\nopen('runs', 'a').write('x')\nprint(shipping(20))\n"
    write(project, SHOP | {"quote.py": script})
    report = run(project, f"{python(version)} quote.py", options="--fails-if 90")
    assert (project / "runs").read_text() == "x"
    assert report["suspects"][0]["symbol"] == "shipping"
    assert "executed in the failing run" in report["suspects"][0]["reason"]


HOSTILE = """
    import dataclasses, datetime, enum, re, threading

    LIMITS = {'low': 1}
    lock = threading.Lock()
    lock.acquire()

    class Locked:
        __slots__ = ('size',)
        def __repr__(self):
            lock.acquire()

    class Spinning(list):
        def __repr__(self):
            return re.match('(a+)+$', 'a' * 99 + 'b')
        __iter__ = __len__ = __repr__

    class Raising:
        def __getattribute__(self, name):
            raise SystemExit(7)
        __repr__ = __getattribute__

    @dataclasses.dataclass
    class Account:
        tier: enum.Enum
        since: datetime.date
        pin: str = dataclasses.field(repr=False)

    def check(locked, spinning, raising, huge, account, note, password, key):
        locked.size = 3
        return LIMITS[key] + locked.size

    check(Locked(), Spinning([1]), Raising(), [10 ** 9999, 'x' * 10 ** 7] + [0] * 10 ** 6,
          Account(enum.Enum('Tier', 'GOLD').GOLD, datetime.date(2020, 1, 2), '4' * 4),
          'word ' * 29 + 'ghp_' + 'a1B2' * 9, 'hunter' + '2hunter2', 'high')
"""


@pytest.mark.parametrize("version", OLD_AND_NEW)
def test_values_are_bounded_and_none_of_their_code_is_run(project, version):
    write(project, {"limits.py": HOSTILE})
    report = run(project, f"{python(version)} -m limits", options="--timeout 20")
    found = values(report)
    assert report["exit_status"] == 1
    assert list(found.items())[:3] == [("LIMITS", "{'low': 1}"), ("key", "'high'"), ("locked.size", "3")]
    assert (found["locked"], found["spinning"], found["raising"]) == ("Locked(size=3)", "Spinning([1])", "<Raising>")
    assert found["huge"] == "[<int of 33216 bits>, <10000000 characters>, 0, 0, 0, 0, 0, 0, … 999994 more]"
    assert found["account"] == "Account(tier=Tier.GOLD, since=datetime.date(2020, 1, 2))"
    assert found["note"].endswith("word'… (185 characters)")
    assert "hunter2" not in found["password"]

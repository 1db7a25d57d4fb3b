"""The whole way: scratch trees, real runners, and the proof."""

import contextlib
import sys

import pytest
import support

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Kind
from sleuth.repair.clues import Clues
from sleuth.repair.proposal import Edit, contents
from sleuth.repair.regression import Writer
from sleuth.repair.regression.command import Command
from sleuth.repair.regression.draft import Draft, Unwritable
from sleuth.repair.regression.go import GoAuthor
from sleuth.repair.regression.surroundings import Surroundings
from sleuth.repair.regression.trying import Trying, Unproved
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import Versions

PRICING = 'RATES = {"VIP": 2}\n\n\ndef discount(coupon):\n    return RATES[coupon]\n'
SHOP = {"pricing.py": PRICING, "run.py": 'from pricing import discount\n\nprint(discount("vip"))\n'}
KEY_ERROR = Failure(language="python", kind=Kind.CRASH, error_type="KeyError", message="'vip'")
CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): "
RUN = (sys.executable, "run.py")


@pytest.fixture
def opened(tmp_path, monkeypatch):
    def open_lab(files, folder="", stdin=b""):
        root = tmp_path / "project"
        support.commit(root, "Start", files)
        monkeypatch.chdir(root / folder)
        return Versions(stack.enter_context(Lab.opened(Repository(root), Conditions(stdin=lambda: stdin))))

    with contextlib.ExitStack() as stack:
        yield open_lab


def write(versions, recipe, path, old, new, failures=()):
    """What is written, and the text of the test."""
    repository = versions.lab.repository
    before = repository.read_bytes(path)
    clues = Clues(repository=repository, symptom="", failures=failures)
    written = Writer(versions, recipe, clues).test_for([Edit.between(path, before, before.replace(old, new))])
    assert not support.git(repository.root, "status", "--short")
    return written.account, b"".join(contents(written.edits, repository).values()).decode()


def test_the_failing_call_becomes_a_test_that_runs_in_the_checkout(opened):
    versions = opened(SHOP)
    account, text = write(versions, Recipe(command=RUN), "pricing.py", b"[coupon]", b"[coupon.upper()]", (KEY_ERROR,))
    assert (account.path, account.name) == ("tests/test_pricing.py", "test_discount_handles_coupon_vip")
    assert 'self.assertEqual(discount("vip"), 2)' in text
    assert "check that this value is right" in account.finding
    root = support.write(versions.lab.repository.root, {account.path: text})
    assert "KeyError: 'vip'" in support.shell(account.command, root).stdout


def test_a_fix_in_the_script_gets_the_command_with_its_variables_and_input(opened, monkeypatch):
    monkeypatch.setenv("SHOP_MODE", "net")
    monkeypatch.setenv("SHOP_TOKEN", "q8Zr41xkPw77")
    script = 'import os\nos.getenv("SHOP_TOKEN")\nn = int(input())\nprint(n - 1 if os.getenv("SHOP_MODE") else n)\n'
    versions = opened({"bin/run.py": script, "want.txt": "3\n"}, "bin", b"3\n")
    recipe = Recipe(
        command=(sys.executable, f"{versions.store.top}/bin/run.py"), expected="3\n", expected_file="../want.txt"
    )
    account, text = write(versions, recipe, "bin/run.py", b"n - 1", b"n")
    parts = (
        '[sys.executable, "run.py"]',
        'cwd=root / "bin"',
        '"SHOP_MODE": "net"',
        'input="3\\n"',
        'root / "want.txt"',
    )
    assert all(each in text for each in parts), account.finding + text
    assert "SHOP_TOKEN" not in text
    assert account.command.startswith("cd .. && ")


def test_a_secret_argument_is_never_written(opened):
    files = {
        "auth.py": "def login(password):\n    return password[99]\n",
        "run.py": "import auth\nauth.login(open('key.txt').read())\n",
        "key.txt": "q8Zr41xkPw77",
        ".gitignore": "key.txt\n",
    }
    account, text = write(opened(files), Recipe(command=RUN), "auth.py", b"99", b"0")
    assert (account.path, text) == (None, "")
    assert "a test of login would hold a secret" in account.finding
    assert "the command needs key.txt, which git ignores" in account.finding


def test_a_call_in_node(opened):
    files = {"sum.mjs": "export const sum = (all) => all.reduce((a, b) => a + b);\n"}
    files["run.mjs"] = "import { sum } from './sum.mjs';\nsum([]);\n"
    account, text = write(
        opened(files), Recipe(command=(support.require("node"), "run.mjs")), "sum.mjs", b"+ b", b"+ b, 0"
    )
    assert (account.path, account.name) == ("tests/sum.test.mjs", "sum handles empty all")
    assert "assert.strictEqual(sum([]), 0);" in text


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("import nowhere", "did not run"),
        (f"{CASE}...", "passes without the fix"),
        (f"{CASE}1 / 0  # Used to raise KeyError: 'vip'", "fails for another reason"),
        (f"{CASE}{{}}['vip']", "fails with the fix too"),
    ],
)
def test_a_test_that_does_not_show_the_bug_is_refused(opened, source, verdict):
    edit, words = Edit("test_a.py", 0, 0, source.encode()), (sys.executable, "-m", "unittest")
    with pytest.raises(Unproved, match=verdict):
        Trying(opened(SHOP), Recipe(command=RUN), ()).prove(
            Draft(edit=edit, name="test_a", folder="", command=words), [], ["KeyError", "vip"]
        )


def test_what_needs_no_run_to_be_refused(opened, tmp_path):
    versions = opened(SHOP | {"run.sh": "exit 1\n"})
    outside = support.write(tmp_path, {"orders.csv": ""}) / "orders.csv"
    for recipe, why in (
        (Recipe(command=("curl", "localhost:{port}"), serve="python run.py"), "the service that --serve starts"),
        (Recipe(command=RUN, reset="true"), "the shared state that --reset restores"),
        (Recipe(command=(*RUN, f"--input={outside}")), "orders.csv, which is outside the repository"),
        (Recipe(command=(*RUN, "--password=q8Zr41xkPw77")), "would hold a secret"),
        (Recipe(command=(*RUN, "--into", str(tmp_path / "new"))), "a path of this machine"),
    ):
        with pytest.raises(Unwritable, match=why):
            Surroundings(versions, recipe).command("run.py", None, succeeds=True, with_variables=False)
    assert "time" in write(versions, Recipe(command=RUN, slower_than=1), "run.py", b"vip", b"VIP")[0].finding
    assert "not for shell" in write(versions, Recipe(command=("sh", "run.sh")), "run.sh", b"1", b"0")[0].finding
    assert versions.lab.runs == 0


def test_a_go_test_is_formatted_and_imports_what_it_uses(tmp_path):
    repository = Repository(support.write(tmp_path, {"go.mod": "module m\n", "sum/sum.go": "package sum\n"}))
    command = Command(
        words=("go", "run", ".", "os.x"), interpreter=None, folder="", subject="m", source="sum/sum.go", fails_if=r"-\d"
    )
    draft = next(GoAuthor(repository).of_command(command))
    text = draft.edit.text.decode()
    assert text.startswith('package sum\n\nimport (\n\t"os/exec"\n\t"regexp"\n\t"strings"\n\t"testing"\n)\n')
    assert 'cmd.Dir = ".."' in text
    support.write(tmp_path, {draft.edit.path: draft.edit.text})
    assert support.shell(f"{support.require('gofmt')} {draft.edit.path}", tmp_path).stdout == text

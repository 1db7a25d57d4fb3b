"""`pytest --sleuth` adds the diagnosis, and changes nothing else about the run."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
from preloaded import sleuth
from support import read_text, users_variables, write

from sleuth import diagnose, pytest_plugin
from sleuth.cli import jobs
from sleuth.process import Finished
from sleuth.reading.own_section import MORE, TITLE
from sleuth.render.pytest_summary import render_summary
from sleuth.render.view import View
from sleuth.workflows import apart
from sleuth.workflows.inputs import EXAMPLE_FAILURE, EXAMPLE_REPOSITORY

PROJECT = {
    "pricing.py": "RATES = {'VIP': 10}\n\n\ndef discount(coupon):\n    return RATES[coupon]\n",
    "test_pricing.py": "from pricing import discount\n\n\ndef test_coupon():\n    assert discount('vip') == 10\n",
}
LISTING = (
    "import sys\n\ndef pytest_unconfigure():\n    print('loaded', *sorted(n for n in sys.modules if 'sleuth' in n))\n"
)


def run_pytest(root, *args, env=None, start=("-m", "pytest")):
    """Loads the plugin by the name of its entry point."""
    command = [sys.executable, *start, "-p", "sleuth", "-p", "no:cacheprovider", *args]
    variables = users_variables() | (env or {})
    return subprocess.run(command, cwd=root, env=variables, capture_output=True, text=True, timeout=240)


def test_it_loads_prints_and_warns_of_nothing_when_off_though_sleuth_was_imported_first(tmp_path):
    start = ("-c", "import sleuth, pytest; raise SystemExit(pytest.main())")
    done = run_pytest(write(tmp_path, PROJECT | {"conftest.py": LISTING}), "-W", "error", start=start)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.endswith("loaded sleuth sleuth.pytest_plugin\n")
    assert TITLE not in done.stdout


def test_it_is_off_in_sleuths_own_trials(tmp_path):
    command = (sys.executable, "-m", "pytest", "-p", "sleuth", "--sleuth")
    done = sleuth("run", "--repeat", "1", "--", *command, cwd=write(tmp_path, PROJECT))
    assert (done.returncode, b"1 failed in" in done.stdout) == (1, True)
    assert TITLE not in done.stdout.decode()


def test_the_summary_holds_the_diagnosis_and_reads_as_it_would_without(tmp_path):
    shadows = {f"{name}.py": "raise SystemExit(9)" for name in ("numpy", "click", "msgspec")}
    write(tmp_path, PROJECT | shadows | {"pytest.ini": "[pytest]\naddopts = --sleuth\nfilterwarnings = error\n"})
    done = run_pytest(tmp_path, "--color=yes", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr, done.stdout.count(TITLE)) == (1, "", 1)
    before, rest = done.stdout.split(TITLE)
    section, after = rest.split(MORE)
    assert "\x1b[1mpricing.py:4-5\x1b[0m  discount" in section
    assert "RATES holds 'VIP'" in section
    plain = before.rpartition("\n")[0] + "\n" + after.partition("\n")[2]
    with_it, without = read_text(done.stdout, tmp_path), read_text(plain, tmp_path)
    assert with_it.failures == without.failures
    assert with_it.text.split() == without.text.split()
    tail = read_text(section.split("\n", 4)[-1] + MORE + after, tmp_path)
    assert [each.test for each in tail.failures] == ["test_pricing.py::test_coupon"]
    assert "discount" not in tail.text


def test_workers_hidden_traces_and_a_plain_console(tmp_path):
    pytest.importorskip("xdist")
    args = ("--sleuth", "-q", "--tb=no", "-p", "xdist", "-n", "1")
    done = run_pytest(write(tmp_path, PROJECT), *args, env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout.count(TITLE)) == (1, 1)
    assert "HIGH    pricing.py:4-5  discount\n   5 |     return RATES[coupon]\n   raised here" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("1 failed in ")


def test_an_error_of_collection_keeps_its_status_and_counts_once_from_another_folder(tmp_path):
    write(tmp_path, PROJECT | {"test_pricing.py": "from pricing import discount\n\nRATE = discount('vip')\n"})
    done = run_pytest(tmp_path.parent, tmp_path.name, "--rootdir", tmp_path, "--sleuth", "--tb=line")
    assert done.returncode == 2
    assert "HIGH    pricing.py:4-5  discount" in done.stdout
    assert "distinct" not in done.stdout


def test_the_project_is_that_of_the_tests_wherever_the_rootdir_is(tmp_path):
    write(tmp_path, {"shop/.git/HEAD": "", "settings/pytest.ini": "", "shop/docs/index.md": ""})
    write(tmp_path / "shop", PROJECT)
    done = run_pytest(tmp_path / "shop/docs", "--sleuth", "-c", "../../settings/pytest.ini", "../test_pricing.py")
    assert "   in ../test_pricing.py::test_coupon\n\n1  HIGH    pricing.py:4-5  discount" in done.stdout


def summary(monkeypatch, tmp_path, outcome, failed=True, interrupt=None):
    """What the plugin writes when its process ends with `outcome`."""

    def ask(*args, **options):
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    monkeypatch.setattr(apart, "ask", ask)
    report = SimpleNamespace(when="call", head_line="test_a", longreprtext="E   a", sections=[], nodeid="a.py::test_a")
    lines = []
    terminal = SimpleNamespace(stats={"failed": [report] * failed}, hasmarkup=False, isatty=False)
    terminal.write_line, terminal.write_sep = lines.append, lambda rule, title: None
    config = SimpleNamespace(invocation_params=SimpleNamespace(dir=tmp_path), rootpath=tmp_path)
    plugin = pytest_plugin._Summary()
    if interrupt:
        plugin.pytest_keyboard_interrupt(SimpleNamespace(type=interrupt))
    plugin.pytest_terminal_summary(terminal, config)
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        (Finished(None, b"", b""), "No diagnosis within 60 s"),
        (Finished(1, b"half", b"Traceback"), "Sleuth itself failed"),
        (OSError(), "failed, with OSError"),
        (KeyboardInterrupt(), "interrupted"),
    ],
)
def test_its_own_trouble_is_one_line(monkeypatch, tmp_path, outcome, words):
    assert words in summary(monkeypatch, tmp_path, outcome)


def test_a_pass_and_an_interrupted_run_get_no_diagnosis(monkeypatch, tmp_path):
    answer = Finished(0, b"diagnosis", b"")
    assert summary(monkeypatch, tmp_path, answer) == "diagnosis"
    assert summary(monkeypatch, tmp_path, answer, failed=False) == ""
    assert summary(monkeypatch, tmp_path, answer, interrupt=KeyboardInterrupt) == ""


def test_the_last_line_fits_the_terminal():
    text = render_summary(diagnose(EXAMPLE_FAILURE.read_text(), EXAMPLE_REPOSITORY), View(width=60), None)
    assert max(map(len, (MORE + text.partition(MORE)[2]).split("\n"))) in range(len(MORE), 61)
    assert text.partition(MORE)[2].split()[1] == "more"


def test_a_bad_setting_is_named(monkeypatch, tmp_path):
    monkeypatch.chdir(write(tmp_path, {"sleuth.toml": "top = 'many'\n"}))
    text = jobs._summary({"text": "1 failed in 0.1s", "folder": ".", "encoding": "utf-8"})
    assert text.startswith("No diagnosis: ")
    assert "top" in text

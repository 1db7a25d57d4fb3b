"""The command, as a user runs it."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from support import commit, git, shell, sleuth, sleuth_json, write

import sleuth as library
from sleuth.workflows.inputs import EXAMPLE_FAILURE, EXAMPLE_REPOSITORY

FAILURE = EXAMPLE_FAILURE.read_text()


@pytest.fixture
def shop(tmp_path):
    return shutil.copytree(EXAMPLE_REPOSITORY, tmp_path / "shop")


def test_the_json_has_the_fields_that_programs_rely_on(shop):
    result = sleuth_json("diagnose", "--repo", shop, stdin=FAILURE)
    assert result["schema"] == 1
    assert (
        result["failures"][0].items()
        >= {
            "language": "python",
            "test": "tests/test_cart.py::test_coupon",
            "error_type": "KeyError",
            "message": "'vip'",
            "origin": {"path": "shop/pricing.py", "line": 7},
            "fingerprint": result["failures"][1]["fingerprint"],
        }.items()
    )
    first = {"path": "shop/pricing.py", "symbol": "discount", "start": 4, "end": 7, "confidence": "HIGH"}
    assert result["suspects"][0].items() >= first.items()
    assert (result["triage"]["class"], result["triage"]["level"]) == ("runtime-crash", 2)
    assert result["test_failure"].items() >= {"mode": "unclassified", "fix": None, "refusal": None}.items()


def test_the_repository_is_found_from_a_subfolder_and_left_as_it_was(shop):
    commit(shop, "Open the shop")
    assert sleuth_json("diagnose", stdin=FAILURE, cwd=shop / "tests")["suspects"][0]["path"] == "shop/pricing.py"
    assert git(shop, "status", "--porcelain", "--ignored") == ""


def test_none_of_the_projects_code_runs(shop, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    write(shop, dict.fromkeys(["numpy.py", "sleuth.py", "sitecustomize.py", "conftest.py", "shop/__init__.py"], trap))
    program = shutil.which("sleuth", path=os.path.dirname(sys.executable))  # noqa: PTH120
    done = subprocess.run([program, "diagnose"], input=FAILURE.encode(), cwd=shop, capture_output=True)
    assert b"discount" in done.stdout
    assert not (tmp_path / "ran").exists()


def test_several_files_are_read_in_order(shop, tmp_path):
    other = 'Traceback (most recent call last):\n  File "shop/cart.py", line 9, in add\nOSError: full\n'
    write(tmp_path, {"a.log.gz": gzip.compress(FAILURE.encode())})
    result = sleuth_json("diagnose", tmp_path / "a.log.gz", "-", "--repo", shop, stdin=other)
    assert [each["error_type"] for each in result["failures"]] == ["KeyError", "KeyError", "OSError"]


def test_top_lists_suspects_and_the_budget_limits_only_their_code(shop):
    result = sleuth_json("diagnose", "--repo", shop, "--top", 2, "--budget", 0, stdin=FAILURE)
    assert [each["code"] for each in result["suspects"]] == [[], []]


def test_prose_and_a_passing_run_are_no_failures(shop):
    prose = sleuth_json("diagnose", "--repo", shop, stdin="The tax is wrong: with_tax gives 12 instead of 11.")
    assert (prose["failures"], prose["triage"]["class"]) == ([], "logic-error")
    assert prose["suspects"][0]["symbol"] == "with_tax"
    done = sleuth("diagnose", "--repo", shop, stdin="...\n===== 3 passed in 0.01s =====\n")
    assert (done.returncode, done.stdout.decode().strip()) == (0, "No failure: the tests in this input passed.")
    despite = "The tests pass, but with_tax gives the wrong amount.\n\n===== 3 passed in 0.01s =====\n"
    assert sleuth_json("diagnose", "--repo", shop, stdin=despite)["suspects"][0]["symbol"] == "with_tax"


@pytest.mark.parametrize(
    ("args", "stdin", "code", "named"),
    [
        ([], b" \n", "empty-input", "empty"),
        ([], b"\x7fELF" + bytes(range(256)) * 8, "binary-input", "not text"),
        (["gone.log"], b"", "missing-file", "gone.log"),
        (["tests"], b"", "unreadable-input", "folder"),
        (["--repo", "nowhere"], b"x", "bad-repo", "nowhere"),
        (["--repo", "shop/cart.py"], b"x", "bad-repo", "not a folder"),
        (["--good", "v9"], b"x", "unknown-ref", "v9"),
        (["--top", "0"], b"x", "bad-argument", "--top"),
        (["--severity", "huge"], b"x", "bad-argument", "huge"),
        (["--colour"], b"x", "bad-argument", "--colour"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_input_is_exit_2_with_its_cause(shop, args, stdin, code, named):
    done = sleuth("diagnose", "--json", *args, stdin=stdin, cwd=shop)
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"]) == (2, code)
    assert named in error["message"]
    assert done.stderr.startswith(b"error: ")
    assert b"\nhelp: " in done.stderr


def test_colour_is_for_terminals_and_yields_to_no_color():
    assert b"\x1b" not in sleuth("diagnose", "--example").stdout
    assert b"\x1b[" in sleuth("diagnose", "--example", env={"FORCE_COLOR": "1"}).stdout
    assert b"\x1b" not in sleuth("diagnose", "--example", env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout


def test_a_console_without_unicode_gets_plain_signs():
    done = sleuth("diagnose", "--example", env={"PYTHONIOENCODING": "latin-1"})
    assert b"7 |     return RATES[coupon]" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_it_without_a_traceback(shop):
    command = [sys.executable, "-m", "sleuth", "diagnose", "--repo", shop]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdin.write(b"a log line\n" * 100_000)  # More than a pipe holds, so it has begun to read.
        child.send_signal(signal.SIGINT)
        assert b"Traceback" not in child.communicate()[1]
    assert child.returncode == 130


@pytest.mark.parametrize("args", [["--help"], ["diagnose", "--help"], ["--version"]])
def test_help_imports_no_heavy_library(args):
    done = sleuth(*args, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "tree_sitter", "Stemmer", "onnxruntime", "sleuth.workflows.diagnose"}


def test_the_library_gives_the_same_and_raises_one_kind_of_error(shop):
    diagnosis = library.diagnose(FAILURE, repo=shop)
    assert isinstance(diagnosis, library.Diagnosis)
    assert diagnosis.suspects[0].symbol == "discount"
    assert all(getattr(library, name) for name in library.__all__)
    for text, options in (("", {}), (None, {}), ("x", {"top": 0}), ("x", {"good": 7})):
        with pytest.raises(library.SleuthError):
            library.diagnose(text, shop, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a folder that can be removed while in use")
@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("sleuth diagnose --example --json >/dev/full", 2, "No space left"),
        ("sleuth diagnose --example >&-", 0, ""),
        ("mkdir gone; cd gone; rmdir ../gone; echo text | sleuth diagnose", 2, "no longer exists"),
    ],
)
def test_trouble_with_the_machine_is_not_called_a_fault_of_sleuths(tmp_path, line, status, said):
    done = shell(line, tmp_path)
    assert (done.returncode, said in done.stdout, "Traceback" in done.stdout) == (status, True, False)

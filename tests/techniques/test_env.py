"""`sleuth env`: snapshots, comparisons and flips."""

import json
import os
import shlex
import sys
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from preloaded import sleuth
from support import commit, require, shell, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.render.env import render_env
from sleuth.render.view import View
from sleuth.techniques.environment import secrets
from sleuth.techniques.environment.dotenv import parse
from sleuth.techniques.environment.snapshot import take
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.env import env


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """With few variables, and an environment of its own, so that no interpreter needs to be asked."""
    require("sh")
    for name in set(os.environ) - {"PATH", "HOME", "TMPDIR", "SLEUTH_CACHE_DIR", "GIT_CONFIG_GLOBAL"}:
        monkeypatch.delenv(name)
    installed = {".venv/pyvenv.cfg": "version = 3.9.1\n", ".venv/lib/python3.9/site-packages/A_b-1.0.dist-info/x": ""}
    monkeypatch.chdir(write(tmp_path, installed))


def asked(*files, line=None, output=None, conditions=None, **options):
    command = ("sh", "-c", line) if isinstance(line, str) else line
    recipe = command and Recipe(command=command, **options)
    return env(recipe, Repository.open(), conditions or Conditions(), files, output)


def flips(report):
    return [[(each.name, each.passing, each.failing) for each in cause.variables] for cause in report.causes]


def test_the_command_line(tmp_path):
    done = sleuth("env", "--json", cwd=tmp_path, env={"MODE": "safe", "DB_PASSWORD": "hunter2"})
    assert b"hunter2" not in done.stdout
    (tmp_path / "good.json").write_bytes(done.stdout)
    done = sleuth("env", "good.json", "--json", "--", "sh", "-c", 'test "$MODE" = safe', cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"]) == (0, "flipped")
    assert report["causes"][0]["variables"] == [{"name": "MODE", "passing": "safe", "failing": None}]


def test_a_snapshot_is_of_the_project(tmp_path, monkeypatch):
    files = {"web/node_modules/@a/b/package.json": '{"version": "2.0.0"}', "Gemfile.lock": b"GEM\n    rake (13.0)\n"}
    head = commit(tmp_path, "Start", files)
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix if sys.prefix != sys.base_prefix else "")
    snapshot = take(Repository(tmp_path))
    assert snapshot.runtimes == {"python": "3.9.1"}
    assert snapshot.packages == {"python:a-b": "1.0", "npm:@a/b": "2.0.0", "gem:rake": "13.0"}
    assert snapshot.git == {"commit": head, "branch": "main", "changed files": "0"}
    shown = render_env(asked(), View(width=80))
    assert "python 3.9.1" in shown
    assert len(shown.split("\n")) < 24


def test_what_is_withheld():
    hidden = {
        "DB_PASS": "cat",
        "MY_SECRET": "two words",
        "apiKey": "abcdef",
        "URL": "postgres://me:s3cr3t@db/shop",
        "OPTIONS": "--login cat9 two words",
        "BLOB": "a8Fk29dJq0Lm3Zx7Pq1Rt5",
        "SLACK_WEBHOOK_URL": "https://example.com/x",
    }
    plain = {"AUTH_ENABLED": "yes", "TOKEN_FILE": "/run/t", "MAX_TOKENS": "99", "PWD": "/a/b", "KEYBOARD": "us"}
    shown = secrets.withheld(hidden | plain | {"GIT_SHA": "3f2a1c9" * 5, "USE_AUTH": "true"}, Redactor())
    assert shown.keys() == hidden.keys()
    assert (shown["URL"], shown["OPTIONS"]) == ("postgres://me:[REDACTED]@db/shop", "--login cat9 [REDACTED]")


def test_secrets_are_compared_without_being_stored(tmp_path, monkeypatch):
    for name, password in (("a", "hunter2"), ("b", "hunter3")):
        monkeypatch.setenv("DB_PASSWORD", password)
        monkeypatch.setenv("API_TOKEN", "the-same-1")
        asked(output=name)
    stored = (tmp_path / "a").read_text()
    assert "hunter" not in stored
    assert "the-same" not in stored
    assert len(json.loads(stored)["seals"]["DB_PASSWORD"].partition(":")[2]) == 3
    for report in (asked("a", "b"), asked("a")):
        assert [(each.name, each.reason) for each in report.differences] == [("DB_PASSWORD", "the secret differs")]
    assert not asked("b").differences


def test_a_seal_under_a_key_needs_that_key(tmp_path, monkeypatch):
    monkeypatch.setenv("SLEUTH_ENV_KEY", "shared words")
    monkeypatch.setenv("DB_PASSWORD", "hunter2")
    asked(output="a")
    assert "SLEUTH_ENV_KEY" not in (tmp_path / "a").read_text()
    monkeypatch.setenv("DB_PASSWORD", "hunter3")
    assert [each.name for each in asked("a").differences] == ["DB_PASSWORD"]
    monkeypatch.delenv("SLEUTH_ENV_KEY")
    report = asked("a")
    assert not report.differences
    assert "DB_PASSWORD could not be compared" in report.notes[0]


def test_the_ranking(tmp_path):
    write(tmp_path, {"app.js": "// Rates\nconst a = process.env.RATE", "requirements.txt": "a_b>=1\n"})
    one = asdict(take(Repository(tmp_path)))
    other = json.loads(json.dumps(one))
    other["variables"] |= {"RATE": "2", "SSH_TTY": "/dev/1", "HOME": "/x", "OTHER": "1", "TZ": "Asia/Tokyo"}
    other["packages"] |= {"python:a-b": "2.0", "python:extra": "1"}
    other["runtimes"]["python"] = "3.12.0"
    write(tmp_path, {"a": json.dumps(one), "b": json.dumps(other | {"later": 1})})
    found = asked("a", "b").differences
    assert [each.name for each in found] == "RATE python python:a-b TZ OTHER python:extra HOME SSH_TTY".split()
    assert (found[0].relevance, found[0].reason, found[-1].relevance) == ("HIGH", "read at app.js:2", "LOW")


def test_unusable_files(tmp_path):
    snapshot = {"format": "sleuth-environment", "version": 1}
    cases = {
        "newer-format": [json.dumps(snapshot | {"version": 2})],
        "bad-snapshot": ['{"a": 1}', '{"format": ', json.dumps(snapshot | {"variables": [1]})],
        "unreadable-input": ["Dear all,\nit broke.\n", b"\x89PNG\0\0\1"],
    }
    for code, contents in cases.items():
        for content in contents:
            write(tmp_path, {"a": content})
            with pytest.raises(SleuthError) as refusal:
                asked("a")
            assert refusal.value.code == code
    write(tmp_path, {".env": "A=1\n"})
    with pytest.raises(SleuthError, match="is no snapshot"):
        asked(output=".env")
    assert (tmp_path / ".env").read_text() == "A=1\n"


def test_env_files_as_they_are_written():
    text = r"""# A comment
export A=1 # one
B = "two\nlines ${A}"  # two
C='raw $A
next'
D=a#b
E=
F=${MISSING:-x}$OUTER$unknown
KEY=-----BEGIN KEY-----
abc=
-----END KEY-----
just words
G="unclosed
declare -x H="say \"hi\""
"""
    found = parse(text, {"OUTER": "o"})
    assert found.variables == {
        "A": "1",
        "B": "two\nlines 1",
        "C": "raw $A\nnext",
        "D": "a#b",
        "E": "",
        "F": "xo$unknown",
        "KEY": "-----BEGIN KEY-----\nabc=\n-----END KEY-----",
        "G": '"unclosed',
        "H": 'say "hi"',
    }
    assert (found.unread, found.is_complete) == ((12,), False)


def test_printed_environments_are_not_unquoted():
    variables = {"PATH": "/bin", "A": '"x" # y', "B": "two\n lines", "HOME": "/root"}
    for end in "\n\0":
        found = parse("".join(f"{name}={value}{end}" for name, value in variables.items()), {})
        assert (found.variables, found.is_complete) == (variables, True)


@given(st.text(st.characters(exclude_characters="\0"), max_size=20), st.text("A=\"'\\\n#${} ", max_size=30))
def test_quoted_values_come_back_and_nothing_crashes(value, noise):
    assert parse(f"export A={shlex.quote(value)}\n{noise.replace('A', 'B')}", {}).variables["A"] == value


def test_files_as_they_are_saved(tmp_path):
    text = 'A=1\nB="x\ny"'
    write(tmp_path, {"a": text, "b": text.replace("\n", "\r\n").encode("utf-16"), "c": text.encode("utf-8-sig")})
    assert not asked("a", "b").differences
    assert not asked("c", "a").differences
    write(tmp_path, {"d": text.replace("\n", "\r").encode(), "empty": ""})
    assert not asked("d", "a").differences
    assert asked("empty", "a").notes == ("There is no variable in empty.",)


@pytest.mark.parametrize("files", [("good", "bad"), ("bad", "good")])
def test_two_variables_among_many_in_either_direction(files, tmp_path):
    good, bad = ("".join(f"V{number}={value}\n" for number in range(40)) + "ON=1\n" for value in "ab")
    write(tmp_path, {"good": good, "bad": bad})
    report = asked(*files, line='test "$V3$V31$ON" != bb1')
    assert flips(report) == [[("V3", "a", "b"), ("V31", "a", "b")]]
    (cause,) = report.causes
    assert cause.confirmed
    assert report.runs < 50
    assert [shell(each, tmp_path).returncode for each in (cause.failing_command, cause.passing_command)] == [1, 0]


def test_the_commands_run_from_outside_the_repository(tmp_path):
    root = write(tmp_path / "the shop", {"check.sh": 'test "$MODE" = safe'})
    write(tmp_path, {"good": "MODE=safe\n", "bad": "MODE=fast\n"})
    (cause,) = env(Recipe(command=("sh", "check.sh")), Repository(root), Conditions(), ("good", "bad"), None).causes
    assert [shell(each, tmp_path).returncode for each in (cause.failing_command, cause.passing_command)] == [1, 0]


def test_unset_is_not_empty_and_a_second_cause_is_found(tmp_path):
    write(tmp_path, {"good": "A=\nC=1\n", "bad": "B=1\nC=2\n"})
    report = asked("good", "bad", line='test "${A+set}" || { echo no A; exit 1; }; test -z "$B"')
    assert flips(report) == [[("A", "", None)], [("B", None, "1")]]
    assert "A is unset, and also when B is '1'" in render_env(report, View())


def test_without_a_file_the_present_variables_are_searched(monkeypatch):
    for name in ("ONE", "STRICT", "TWO"):
        monkeypatch.setenv(name, "1")
    assert flips(asked(line="echo ${STRICT:+refused}", fails_if="refused")) == [[("STRICT", None, "1")]]


def test_another_machines_paths_come_last(tmp_path):
    dump = "PATH=/nowhere\nHOME={}\nMODE={}\n"
    write(tmp_path, {"a": dump.format("/a", 1), "b": dump.format("/b", 2), "c": dump.format("/c", 1)})
    assert flips(asked("a", "b", line="test $MODE = 1")) == [[("MODE", "1", "2")]]
    assert flips(asked("a", "c", line="test $HOME != /c")) == [[("HOME", "/a", "/c")]]


def test_a_withheld_value(monkeypatch):
    monkeypatch.setenv("API_TOKEN", "t0ken-one")
    asked(output="a")
    monkeypatch.setenv("API_TOKEN", "t0ken-two")
    report = asked("a", line='test "$API_TOKEN" = "$(echo t0ken)-one"')
    assert (report.verdict, report.exit_status) == ("both-fail", 1)
    assert any("withholds the value of API_TOKEN" in each for each in report.notes)
    monkeypatch.delenv("API_TOKEN")
    report = asked("a", line='test -n "$API_TOKEN"')
    assert flips(report) == [[("API_TOKEN", "[REDACTED]", None)]]
    assert report.notes == ("The snapshot withholds API_TOKEN, so it was set to 'xxxxxxxx'.",)


def test_a_secret_that_flips_it_is_not_shown(tmp_path):
    write(tmp_path, {"good": "DB_PASS=oaks\n", "bad": "DB_PASS=elms\n"})
    report = asked("good", "bad", line='echo "refused $DB_PASS"; case $DB_PASS in e*) exit 1; esac')
    assert flips(report) == [[("DB_PASS", "[REDACTED]", "[REDACTED]")]]
    assert "elms" not in repr(report)
    assert "oaks" not in repr(report)


@pytest.mark.parametrize("period", [2, 3])
def test_an_intermittent_failure_blames_no_variable(period, tmp_path):
    write(tmp_path, {"a": "A=1\n", "b": "A=2\n"})
    report = asked("a", "b", line=f"echo >> count; test $(($(wc -l < count) % {period})) != 1")
    assert (report.verdict, report.causes) == ("inconclusive", ())
    assert "sleuth flaky" in report.next.command


def test_both_sides_pass(tmp_path):
    write(tmp_path, {"a": "A=1\n"})
    report = asked("a", line="true")
    assert (report.verdict, report.exit_status) == ("both-pass", 1)


def test_tests_that_crash_while_loading_and_ctrl_c(tmp_path):
    common = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1\n"
    source = "import os\nos.environ['REGION']\ndef test_a():\n    pass\n"
    write(tmp_path, {"good": f"{common}REGION=eu\n", "bad": common, "test_a.py": source})

    def interrupt(activity, done, total):
        if "Confirming" in activity:
            raise KeyboardInterrupt

    report = asked("good", "bad", line=(sys.executable, "-m", "pytest"), conditions=Conditions(progress=interrupt))
    assert flips(report) == [[("REGION", "eu", None)]]
    assert (report.exit_status, report.causes[0].confirmed) == (130, False)
    assert report.causes[0].symptom == "KeyError: 'REGION'"


def test_a_variable_is_found_although_go_names_no_passing_test(tmp_path, monkeypatch):
    source = 'package shop\nimport ("os"; "testing")\n'
    source += 'func TestMode(t *testing.T) { if os.Getenv("MODE") != "" { t.Fatal("strict") } }\n'
    write(tmp_path, {"go.mod": "module shop\n", "shop_test.go": source})
    monkeypatch.setenv("MODE", "strict")
    assert flips(asked(line=(require("go"), "test", "./..."))) == [[("MODE", None, "strict")]]

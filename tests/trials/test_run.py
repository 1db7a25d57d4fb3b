"""`sleuth run` on any command: its output, its status, its limits and what it leaves behind."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from preloaded import sleuth
from support import commit, git, require, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and signals")

COUNTED = "echo run >> ../runs; "
WITH_PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": None}


@pytest.fixture
def project(tmp_path):
    code = "import sys\n\n\ndef price(name):\n    return {'tea': 3}[name]\n\n\nprint(price(sys.argv[1]))\n"
    commit(tmp_path / "project", "First", {"price.py": code})
    return tmp_path / "project"


def run(project, *args, script=None, **options):
    done = sleuth("run", "--json", *args, *(["--", "sh", "-c", script] if script else []), cwd=project, **options)
    return done.returncode, json.loads(done.stdout)


def runs(project):
    return (project.parent / "runs").read_text().count("\n")


def is_alive(pid):
    state = subprocess.run([require("ps"), "-o", "stat=", "-p", str(pid)], capture_output=True).stdout.strip()
    return bool(state) and not state.startswith(b"Z")


def test_a_passing_command_runs_once_and_nothing_is_added(project):
    done = sleuth("run", "--", "sh", "-c", COUNTED + r"cat; printf 'a\0b' >&2", cwd=project, stdin="in")
    assert (done.returncode, done.stdout, done.stderr, runs(project)) == (0, b"in", b"a\0b", 1)


def test_any_other_command_fails_once_and_is_known_by_its_status_and_output(project):
    status, result = run(project, script=COUNTED + "echo no room in /tmp/x$$ >&2; exit 3")
    reproduction = result["reproduction"]
    assert (status, runs(project), result["failures"]) == (3, 1, [])
    assert (reproduction["verdict"], reproduction["runs"], reproduction["failed"]) == ("failed-once", 1, 1)
    assert "status 3 after printing: no room" in reproduction["symptom"]
    assert (
        run(project, script="echo no room in /tmp/y >&2; exit 3")[1]["reproduction"]["fingerprint"]
        == reproduction["fingerprint"]
    )


@pytest.mark.parametrize(
    ("script", "status", "verdict", "failed"),
    [
        ("exit 1", 1, "deterministic", 4),
        ("true", 0, "passed", 0),
        ("[ $(wc -l < ../runs) = 2 ]", 1, "intermittent", 3),
        ("[ $(wc -l < ../runs) != 2 ]", 0, "intermittent", 1),
        ("exit $(wc -l < ../runs)", 1, "intermittent", 1),
        ("grep -q input && exit 9", 9, "deterministic", 4),
        (r"printf '\0\377\376\1'; exit 1", 1, "deterministic", 4),
        ("kill -SEGV $$", 139, "deterministic", 4),
    ],
)
def test_repeat_runs_exactly_that_often_and_exits_as_the_first(project, script, status, verdict, failed):
    code, result = run(project, "--repeat", 4, script="ulimit -c 0; " + COUNTED + script, stdin="input\n")
    reproduction = result["reproduction"]
    assert (code, reproduction["verdict"], reproduction["failed"]) == (status, verdict, failed)
    assert reproduction["runs"] == runs(project) == 4


@pytest.mark.parametrize(
    ("options", "script", "status", "outcome"),
    [
        (["--fails-if", "^total: 0$"], "echo total: 0", 1, "same-failure"),
        (["--fails-if", "total: 0"], "echo total: 5; exit 7", 7, "passed"),
        (["--passes-if", "total: 5"], "echo total: 0", 1, "same-failure"),
        (["--passes-if", "total: 5", "--fails-if", "total: 0"], "echo total: 9", 1, "another-failure"),
        (["--expected", "../expected"], "echo a; echo b", 0, "passed"),
        (["--expected", "../expected"], "echo a; echo c", 1, "same-failure"),
        (["--slower-than", "0.1"], "sleep 0.3", 1, "same-failure"),
        (["--slower-than", "60"], "true", 0, "passed"),
        (["--slower-than", "0.1", "--timeout", "0.3"], "sleep 30", 124, "same-failure"),
        (["--timeout", "0.3"], "sleep 30", 124, "nothing-ran"),
        ([], "echo 'ok  example.com/shop  (cached)'", 0, "nothing-ran"),
    ],
)
def test_the_oracle(project, options, script, status, outcome):
    write(project.parent, {"expected": "a\r\nb".encode("utf-16")})
    code, result = run(project, *options, script=script)
    assert (code, result["reproduction"]["trials"][0]["outcome"]) == (status, outcome)


def test_wrong_output_and_slowness_get_their_classes(project):
    write(project.parent, {"expected": "4\n"})
    _, wrong = run(project, "--expected", "../expected", "--", sys.executable, "price.py", "tea")
    assert wrong["reproduction"]["symptom"] == 'line 1 of its output is "3", and should be "4"'
    assert wrong["triage"]["class"] == "logic-error"
    assert run(project, "--slower-than", 0.01, script="sleep 0.1")[1]["triage"]["class"] == "performance"


def test_setup_runs_once_and_reset_before_each_trial(project):
    run(
        project, "--setup", "echo s >> ../runs", "--reset", "echo r >> ../runs", "--repeat", 2, script=COUNTED + "false"
    )
    assert (project.parent / "runs").read_text().split() == ["s", "r", "run", "r", "run"]


@pytest.mark.parametrize(
    ("args", "status", "code"),
    [
        (["--", "no-such-program"], 127, "command-not-found"),
        (["--", "./price.py"], 126, "command-not-executable"),
        ([], 125, "bad-argument"),
        (["--fails-if", "(", "--", "touch", "ran"], 125, "bad-argument"),
        (["--timeout", "nan", "--", "touch", "ran"], 125, "bad-argument"),
        (["--good", "v9", "--", "touch", "ran"], 125, "unknown-ref"),
        (["--report", "gone.md", "--", "touch", "ran"], 125, "missing-file"),
        (["--setup", "exit 4", "--", "touch", "ran"], 125, "setup-failed"),
    ],
)
def test_its_own_errors_have_their_own_statuses_and_come_before_the_command(project, args, status, code):
    found, result = run(project, *args)
    assert (found, result["error"]["code"]) == (status, code)
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    ("report", "argument", "match"),
    [
        (
            "Traceback (most recent call last):\n  File \"/app/price.py\", line 41, in price\nKeyError: 'rum'\n",
            "rum",
            "same",
        ),
        (
            'Traceback (most recent call last):\n  File "/app/price.py", line 5, in price\nTypeError: no\n',
            "rum",
            "lookalike",
        ),
        ("Asking for rum gives KeyError: 'rum' at the till.", "rum", "same"),
        ("The till is broken.", "rum", "unknown"),
        ("The till is broken.", "tea", "not-reproduced"),
    ],
)
def test_the_run_is_compared_with_the_users_report(project, report, argument, match):
    write(project.parent, {"report.md": report})
    _, result = run(project, "--report", "../report.md", "--", sys.executable, "price.py", argument)
    assert result["reproduction"]["report"]["match"] == match
    assert any("--passes-if" in each for each in result["notes"]) is (match == "not-reproduced")


def test_the_reports_words_join_the_ranking(project):
    write(project.parent, {"report.md": "price() gives nothing for rum."})
    assert run(project, "--report", "../report.md", script="false")[1]["suspects"][0]["symbol"] == "price"


SPIN_PY = """
    import subprocess

    print(subprocess.Popen(['sleep', '60'], start_new_session=True).pid, file=open('../pid', 'w'), flush=True)


    def spin():
        while True:
            pass


    spin()
"""
SPIN_JS = """
    const { pid } = require('child_process').spawn('sleep', ['60'], { detached: true });
    require('fs').writeFileSync('../pid', `${pid}`);

    function spin() {
      for (;;) {}
    }

    spin();
"""


@pytest.mark.parametrize(
    ("program", "name", "code"),
    [(sys.executable, "spin.py", SPIN_PY), ("node", "spin.js", SPIN_JS)],
    ids=["python", "node"],
)
def test_a_hang_is_reported_with_its_stack_and_no_child_in_its_own_session_outlives_it(project, program, name, code):
    commit(project, "Spin", {name: code})
    status, result = run(project, "--timeout", 3, "--", require(program), name)
    assert (status, result["triage"]["class"], result["suspects"][0]["symbol"]) == (124, "performance", "spin")
    assert result["failures"][0]["error_type"] == "Hang"
    assert not is_alive(int((project.parent / "pid").read_text()))
    assert git(project, "status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("ending", ["exit 0", "exit 1", "timeout", "SIGINT", "SIGTERM"])
def test_output_is_live_and_no_process_or_file_is_left(project, tmp_path, ending):
    (tmp_path / "temp").mkdir()
    script = f"trap '' INT TERM; sleep 60 & echo $!; read go; {ending if 'exit' in ending else 'wait'}"
    command = [
        sys.executable,
        "-m",
        "sleuth",
        "run",
        "--timeout",
        "2" if ending == "timeout" else "50",
        "--",
        "sh",
        "-c",
        script,
    ]
    env = os.environ | {"TMPDIR": str(tmp_path / "temp")}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=project, env=env, **pipes) as child:
        background = int(child.stdout.readline())
        if ending.startswith("SIG"):
            child.send_signal(getattr(signal, ending))
        assert b"Traceback" not in child.communicate(b"go\n", timeout=40)[1]
    assert child.returncode == {"exit 0": 0, "exit 1": 1, "timeout": 124}.get(ending, 130)
    deadline = time.monotonic() + 5
    while is_alive(background) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_alive(background)
    assert not any((tmp_path / "temp").iterdir())
    assert git(project, "status", "--porcelain", "--ignored") == ""


def test_a_flood_of_output_is_bounded_and_its_end_is_still_read(project):
    _, result = run(project, script=f"yes 'a line of a healthy log' | head -c 20000000; {sys.executable} price.py rum")
    assert result["failures"][0]["error_type"] == "KeyError"
    assert any("from its middle" in note for note in result["notes"])


def test_with_json_no_secret_reaches_either_stream(project):
    token = "ghp_" + "A1b2" * 9
    (project.parent / "job.sh").write_text(f"printf {token[:9]}; sleep 0.1; echo {token[9:]}; false")
    done = sleuth("run", "--json", "--", "sh", "../job.sh", cwd=project)
    assert b"REDACTED" in done.stderr
    assert b"A1b2" not in done.stdout + done.stderr


def test_the_symptom_is_the_complaint_and_what_the_run_gave_is_not_asked_for(project):
    _, result = run(project, script="echo 'tool: error: no luck' >&2; echo '  see --help' >&2; exit 2")
    assert result["reproduction"]["symptom"].endswith("tool: error: no luck")
    assert result["triage"]["missing_evidence"] == ["when it last worked (give --good REF)"]


def test_a_crash_without_a_stack_is_not_told_to_read_its_failing_line(project):
    _, result = run(project, script="kill -SEGV $$")
    assert result["triage"]["technique"]["action"].startswith("Get a stack first")


def test_a_runner_that_finds_no_tests_makes_no_suspects(project):
    write(project, {"session.py": "def session_starts(collected):\n    return collected.items\n"})
    _, result = run(project, "--", sys.executable, "-m", "pytest", env=WITH_PLUGINS)
    assert (result["reproduction"]["verdict"], result["suspects"]) == ("nothing-ran", [])

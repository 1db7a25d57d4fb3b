"""`diagnose` and `run` name the technique that fits, in a command that works."""

import json

from preloaded import sleuth_json
from support import commit, shell, write

import sleuth

LOAD = "import json, sys\nfor row in json.load(open(sys.argv[1])):\n    1 / row\n"


def commands(report):
    return {each["name"]: each["command"] for each in report["triage"]["experiments"]}


def answer(line, root):
    name, _, rest = line.removeprefix("sleuth ").partition(" ")
    return json.loads(shell(f"sleuth {name} --json {rest} 2>/dev/null", root).stdout)


def test_run_hands_its_own_command_and_options_to_bisect_and_reduce(tmp_path):
    good = commit(tmp_path, "Start", {"load.py": "", "my rows.json": json.dumps([*range(1, 90), 0])})
    culprit = commit(tmp_path, "Divide", {"load.py": LOAD})
    options = ("--good", good, "--fails-if", "Zero.* by")
    found = commands(sleuth_json("run", *options, "--", "python3", "-S", "load.py", "my rows.json", cwd=tmp_path))
    assert answer(found["bisection"], tmp_path)["culprit"]["commit"] == culprit
    assert answer(found["reduction"], tmp_path)["bytes_after"] <= 4


def test_a_command_with_a_secret_is_not_repeated(tmp_path):
    commit(tmp_path, "Start", {"job.sh": "exit 1"})
    assert commands(sleuth_json("run", "--", "sh", "job.sh", "--password", "hunter2hunter2", cwd=tmp_path)) == {}


def test_an_intermittent_failure_goes_to_flaky_and_a_slow_one_to_the_profiler(tmp_path):
    write(tmp_path, {"job.sh": "[ -e seen ] || { touch seen; exit 1; }", "job.py": ""})
    report = sleuth_json("run", "--repeat", 2, "--", "sh", "job.sh", cwd=tmp_path)
    assert report["triage"]["technique"]["command"] == "sleuth flaky -- sh job.sh"
    report = sleuth_json("run", "--slower-than", 0.0001, "--", "python3", "job.py", cwd=tmp_path)
    assert report["triage"]["technique"]["command"] == "sleuth profile --slower-than 0.0001 -- python3 job.py"


def test_a_failure_that_depends_on_the_environment_goes_to_env(tmp_path):
    diagnosis = sleuth.diagnose("It works on my laptop but fails in staging, with the same code.", tmp_path)
    assert shell(diagnosis.triage.technique.command, tmp_path).returncode == 0
    assert (tmp_path / "env.json").exists()

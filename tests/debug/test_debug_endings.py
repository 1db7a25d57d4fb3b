"""Commands that give nothing to investigate, and investigations that are cut short and resumed."""

import json
import os
import signal
import subprocess
import time
from dataclasses import replace

import pytest
from carts import fails_at_times
from debugging import (
    CHECK,
    PYTHON,
    cases,
    counting,
    debug,
    investigate,
    regressed,
    results,
    runs_in,
    screen,
    state_of,
    steps,
)
from preloaded import sleuth, sleuth_json
from support import commit, write

from sleuth import process
from sleuth.techniques.report import TechniqueReport
from sleuth.triage.model import FailureClass
from sleuth.workflows.debug.steps import TECHNIQUES, Performer
from sleuth.workflows.diagnoser import Diagnoser


def signalling(counter, name, at):
    """In run number `at`, the script signals the Sleuth that started it, and waits to be ended."""
    return (
        f"{counting(counter)}if [ $(wc -l < {counter}) = {at} ]; then\n"
        f"echo $$ > {counter}.pid; kill -{name} $PPID; exec sleep {1 if name == 'KILL' else 60}; fi\n"
    )


def has_ended(counter):
    try:
        os.kill(int(counter.with_suffix(".pid").read_text()), 0)
    except ProcessLookupError:
        return True
    return False


def test_a_command_that_cannot_start_leaves_no_case(tmp_path):
    assert sleuth_json("debug", "--", "./absent", cwd=tmp_path)["error"]["code"] == "command-not-found"
    assert not list(tmp_path.glob(".sleuth/cases/*"))


def test_a_dry_run_runs_nothing_and_opens_no_case(tmp_path):
    regressed(root := tmp_path / "shop", counting(tmp_path / "runs"))
    found = sleuth_json("debug", "--dry-run", "--", *CHECK, cwd=root)
    states = {each["name"]: each["state"] for each in found["steps"]}
    assert (states["bisect"], states["env"], states["reduce"]) == ("will-run", "may-run", "will-not-run")
    assert screen(root, "--dry-run", "--", *CHECK).startswith("Nothing was run.")
    assert not runs_in(tmp_path / "runs") and not (root / ".sleuth").exists()


def test_a_passing_command_claims_nothing(tmp_path):
    found = investigate(tmp_path, "true", slower_than=30)
    assert (found["level"], found["summary"], found["findings"][0]["plan"]) == (0, "It passed in 21 runs.", None)
    assert "Where does it fail?" in found["screen"]


def test_the_search_for_a_rare_failure_resumes(tmp_path):
    write(root := tmp_path / "shop", {"check.sh": signalling(counter := tmp_path / "runs", "INT", 50)})
    debug(root, "--", *CHECK)
    counter.write_text("\n" * 20)
    found = debug(root, "--", *CHECK)
    # 21 runs looked for the failure before the flaky search began, and the 50th never ended.
    assert (found["ending"], steps(found)["flaky"]["replayed"], found["runs"]) == ("interrupted", 28, 29)


def test_a_failure_that_had_to_be_provoked_resumes_with_its_cause(tmp_path):
    check = 'true && case "$TZ" in *[Ii]ST*|*Kolkata) echo "error: half an hour off"; exit 1; esac'
    for is_resumed in (False, True):
        found = investigate(tmp_path, "sh", "-c", check)
        assert (found["level"], found["cause"], found["runs"] == 0) == (3, "timezone", is_resumed)
        assert "It passes as given" in found["screen"]


def test_the_edits_that_were_screened_out_are_not_tried_again(tmp_path):
    prelude = signalling(counter := tmp_path / "runs", "INT", 20)
    code = "def total(a, b):\n    return [a, b][(a + b) * 20 - a * b + 1000]\n\n\nprint(total(1, 2))\n"
    write(
        root := tmp_path / "shop", {"check.sh": f"{prelude}{' '.join(PYTHON)} total.py | grep never", "total.py": code}
    )
    debug(root, "--", *CHECK)
    trials = next(root.glob(".sleuth/cases/*.trials"))
    screened_out = trials.read_text().count("true]")
    counter.write_text("\n" * 7)
    again = steps(debug(root, "--", *CHECK))["fix"]
    keys = [json.loads(each)[2] for each in trials.read_text().splitlines() if each.endswith("true]")]
    assert 0 < screened_out == again["replayed"] < len(keys) == len(set(keys))


def test_ctrl_c_as_a_program_starts_leaves_no_process(tmp_path, monkeypatch):
    started, start = [], subprocess.Popen

    def interrupted(*args, **options):
        started.append(start(*args, **options))
        signal.raise_signal(signal.SIGINT)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", interrupted)
    with pytest.raises(KeyboardInterrupt):
        process.run(["sleep", "20"], cwd=tmp_path, timeout=20)
    assert started[0].poll() is not None


@pytest.mark.parametrize("more", [(), ("--timeout", "60")])
def test_a_hang_ends_within_the_budget(tmp_path, more):
    write(tmp_path, {"wait.py": "import time\n\n\ndef wait():\n    time.sleep(60)\n\n\nwait()\n"})
    began = time.monotonic()
    found = debug(tmp_path, "--time-budget", "2", *more, "--", *PYTHON, "wait.py")
    assert time.monotonic() - began < 20 and found["level"] < 3
    assert "--slower-than" in found["findings"][0]["question"]


@pytest.mark.parametrize(("name", "at"), [("INT", 1), ("TERM", 3), ("INT", 6), ("TERM", 26)])
def test_a_signal_at_any_step_keeps_the_case_and_prints_the_last_screen(tmp_path, name, at):
    regressed(root := tmp_path / "shop", signalling(counter := tmp_path / "runs", name, at))
    before = state_of(root)
    done = sleuth("debug", "--", *CHECK, cwd=root)
    text = done.stdout.decode()
    assert (done.returncode, runs_in(counter), has_ended(counter)) == (130, at, True), text
    assert text.startswith("Interrupted") and "sleuth debug -- sh check.sh" in text and "question:" not in text
    assert len(cases(root)) == 1 and state_of(root) == before


def test_a_bisection_that_was_killed_repeats_no_trial(tmp_path):
    culprit = regressed(root := tmp_path / "shop", signalling(counter := tmp_path / "runs", "KILL", 14), later=5)
    write(root, {"notes.txt": "uncommitted\n"})
    sleuth("debug", "--", *CHECK, cwd=root)
    found = debug(root, "--", *CHECK)
    assert (found["level"], found["culprit"]["commit"], found["runs"]) == (4, culprit, runs_in(counter) - 14)
    # Five runs reproduced it, two tried the variables, and one showed the failure to the bisection.
    assert steps(found)["bisect"]["replayed"] == 13 - 5 - 2 - 1


def test_resuming_makes_no_run_until_something_changes(tmp_path):
    write(root := tmp_path / "shop", {"check.sh": f"{counting(counter := tmp_path / 'runs')}echo error: no; exit 1\n"})

    def runs(*words, **options):
        before, found = runs_in(counter), debug(root, *words, "--", *CHECK, **options)
        assert found["runs"] == runs_in(counter) - before
        return found["runs"]

    first = runs()
    assert first > 5 and runs() == 0 and runs("--fresh", stdin="piped") == runs(stdin="other") == first
    write(root, {"more.sh": "true\n"})
    assert runs() == first and runs() == 0
    assert len(cases(root)) == 1


def test_the_end_of_the_budget_keeps_the_case_and_more_time_goes_on(tmp_path):
    culprit = regressed(root := tmp_path / "shop", f"[ -e {tmp_path}/quick ] || sleep 0.4\n", later=4)
    found = investigate(root, *CHECK, budget=4)
    assert found["ending"] == "out-of-time" and found["seconds"] < 8 and "--time-budget" in found["next"]["action"]
    write(tmp_path, {"quick": ""})
    found = investigate(root, *CHECK)
    assert (found["level"], found["culprit"]["commit"], steps(found)["reproduce"]["reused"]) == (3, culprit, True)


def test_three_steps_without_progress_stop_in_writing(tmp_path, monkeypatch):
    monkeypatch.setitem(TECHNIQUES, "flaky", Performer(TechniqueReport, lambda *_: TechniqueReport(summary="No.")))
    script = f"{fails_at_times(tmp_path / 'runs', '1')}\n"
    commit(root := tmp_path / "shop", "Check", {"check.sh": script.replace("lost an update", "bad seed at 10:30")})
    commit(root, "Note", {"notes.txt": "a\n"})
    found = investigate(root, *CHECK)
    assert results(found) == {"reproduce": "narrowed"} | dict.fromkeys(("env", "bisect", "flaky"), "nothing")
    reason = "No more techniques were tried, since env, bisect and flaky brought nothing."
    assert reason in found["notes"] and reason in next(root.glob(".sleuth/cases/*.jsonl")).read_text()


def test_a_secret_is_neither_stored_nor_shown(tmp_path):
    given, printed = "ghp_" + "a1B2c3D4e5F6" * 3, "ghp_" + "Z9y8X7w6V5u4" * 3
    write(tmp_path, {"token": printed})
    prelude = f"{signalling(tmp_path / 'runs', 'INT', 13)}[ $(cut -c7 limits.sh) = 3 ] ||"
    regressed(root := tmp_path / "shop", f'{prelude} {{ echo "error: $1 $(cat {tmp_path}/token)"; exit 1; }}\n')
    shown = b""
    for options in ((), ("--json",), ("--format", "markdown")):
        done = sleuth("debug", *options, "--", *CHECK, given, cwd=root)
        shown += done.stdout + done.stderr + b"".join(each.read_bytes() for each in root.glob(".sleuth/*/*"))
        assert options != ("--json",) or json.loads(done.stdout)["level"] == 4
    assert b"REDACTED" in shown and given[4:].encode() not in shown and printed[4:].encode() not in shown


def test_three_steps_without_progress_reclassify_in_writing(tmp_path, monkeypatch):
    """The class that came second calls for the flaky search, and the first does not."""
    diagnose = Diagnoser.diagnose

    def with_a_runner_up(*args):
        found = diagnose(*args)
        return replace(found, triage=replace(found.triage, runner_up=FailureClass.TIMING_RACE))

    monkeypatch.setattr(Diagnoser, "diagnose", with_a_runner_up)
    monkeypatch.setitem(TECHNIQUES, "reduce", Performer(TechniqueReport, lambda *_: TechniqueReport(summary="No.")))
    monkeypatch.setitem(TECHNIQUES, "flaky", TECHNIQUES["reduce"])
    commit(tmp_path, "Check", {"check.sh": "echo error: no; exit 1\n", "rows.csv": "a\n" * 600})
    commit(tmp_path, "Note", {"notes.txt": "a\n"})
    for _ in range(2):
        found = investigate(tmp_path, *CHECK, "rows.csv")
        assert [*steps(found)] == ["reproduce", "env", "bisect", "reduce", "flaky"]
        assert [each[:54] for each in found["notes"] if "brought nothing" in each] == [
            "Reclassified as timing-race: env, bisect and reduce br"
        ]

"""Commands that give nothing to investigate, and investigations that are cut short and resumed."""

import json
import os
import time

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


def test_a_passing_command_is_searched_for_a_rare_failure_and_that_resumes(tmp_path):
    counter = tmp_path / "runs"
    write(root := tmp_path / "shop", {"check.sh": signalling(counter, "INT", 150)})
    assert debug(root, "--", *CHECK)["ending"] == "interrupted"
    counter.write_text("\n" * 151)
    found = debug(root, "--", *CHECK)
    assert (found["level"], found["cause"], found["ending"]) == (0, "not-observed", "finished")
    assert steps(found)["flaky"]["replayed"] == 149 - 21 and found["runs"] == runs_in(counter) - 151
    assert "Where does it fail?" in found["findings"][0]["question"]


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


def test_three_steps_without_progress_stop_in_writing(tmp_path):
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

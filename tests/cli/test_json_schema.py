"""The published schema. `preloaded.sleuth_json` holds each output to it; here are those that no such call prints."""

import json
import re
import shlex

import pytest
from generators import command_reference, results
from preloaded import sleuth
from schemas import SCHEMA, conforming, validator
from stored_events import TRACE, error, span, store
from support import ROOT, commit

LINES = """
    logs runs
    logs errors
    logs show 1
    logs timeline
    logs --trace {trace}
    logs summary bad.log
    logs diff good.log bad.log
    boundary a.json b.json
    probes check
    probes check --none
    probes remove
    probes helper go
    setup claude
    reduce good.log -- sh -c 'grep started {{}} && exit 1'
    flaky --repeat 2 --time-budget 1 -- false
    case open lost --report bad.log
    case note lost seen
    case list
    case report lost
    case watch lost bad.log --since 2020-01-01
"""
TRACEBACK = 'Traceback (most recent call last):\n  File "app.py", line 1, in <module>\nKeyError: 1\n'


def test_every_command_with_json_has_a_definition():
    taking = {name for name, each in command_reference.commands() if any("--json" in one.opts for one in each.params)}
    assert taking == set(results.RESULTS)


def test_real_output_fits(tmp_path):
    files = {"app.py": "{}[1]\n", "a.json": '{"a": 1}', "b.json": '{"a": "1"}', "good.log": "INFO started\nINFO done\n"}
    commit(tmp_path, "Start", files | {"bad.log": f"2026-03-14 09:30:00 ERROR failed\n{TRACEBACK}"})
    store(tmp_path, [error("KeyError: 1", stack=TRACEBACK, trace_id=TRACE, run="a"), span("GET /", "root", run="a")])
    for line in LINES.format(trace=TRACE).strip().splitlines():
        args = shlex.split(line.replace(" -- ", " --json -- ") if " -- " in line else f"{line} --json")
        output = json.loads(sleuth(*args, cwd=tmp_path).stdout)
        assert "error" not in output, line
        conforming(output, *args)


def test_it_is_open_to_new_fields_and_members_but_not_to_other_changes():
    failures = validator("Failure")
    failure = dict.fromkeys(SCHEMA["$defs"]["Failure"]["required"]) | {"passed_on_retry": False}
    failure |= dict.fromkeys(("language", "kind", "message", "format", "fingerprint"), "new")
    failure |= {"frames": [], "related": []}
    assert failures.is_valid(failure | {"added": 1})
    assert not failures.is_valid(failure | {"origin": {"path": "a", "line": "1"}})
    assert not failures.is_valid({name: each for name, each in failure.items() if name != "test"})
    with pytest.raises(AssertionError, match="required"):
        conforming({"schema": 1}, "case", "list")
    assert not validator("error").is_valid({"schema": 2, "error": {"code": "new", "message": ""}})


def test_the_error_codes_in_the_manual_exist():
    page = (ROOT / "docs/json.md").read_text(encoding="utf-8").partition("| Code |")[2]
    codes = SCHEMA["$defs"]["error"]["properties"]["error"]["properties"]["code"]["examples"]
    named = set(re.findall(r"`([a-z-]+)`", page))
    assert named
    assert named <= set(codes)

"""Cheap projects for `debug`, and the command itself, with what every run of it must uphold."""

import contextlib
import json
import shlex
import sys
from dataclasses import replace
from unittest import mock

from preloaded import sleuth
from support import commit, git

from sleuth.codebase.repository import Repository
from sleuth.render.case.analysis import render_analysis
from sleuth.render.debug import render_debug
from sleuth.render.json import render_json
from sleuth.render.view import View
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.debug import command as workflow
from sleuth.workflows.debug.investigation import Investigation
from sleuth.workflows.debug.model import DebugOptions
from sleuth.workflows.diagnoser import Options

PYTHON = (sys.executable, "-S", "-B")
CHECK = ("sh", "check.sh")


def debug(root, *words, **options):
    done = sleuth("debug", "--json", *words, cwd=root, **options)
    found = json.loads(done.stdout)
    assert "error" not in found, done.stderr.decode()
    assert done.returncode == (130 if found["ending"] == "interrupted" else found["level"] < 3)
    for each in found["findings"]:
        assert each["level"] >= 3 or not (each["culprit"] or each["polluters"] or each["variables"])
        assert (root / each["analysis"]).is_file()
    return found


def investigate(root, *command, slower_than=None, budget=900, **chosen):
    """Without the search for a fix, which is half of the cost. Its `screen` is that of a terminal of 80 columns."""
    recipe = Recipe(command=command, slower_than=slower_than)
    options = DebugOptions(diagnosis=Options(), write_up=render_analysis, **chosen)
    with contextlib.chdir(root), mock.patch.object(Investigation, "_fix"):
        report = workflow.debug(recipe, Repository.open(), options, Conditions(time_budget=budget), command)
    text = render_debug(report, View(width=80))
    # A long tally of secrets must not push the first line off the screen.
    crowded = render_debug(replace(report, redacted={"email": 12, "password": 3, "token": 1}), View(width=80))
    assert len(text.splitlines()) <= 23 and len(crowded.splitlines()) <= 23, crowded
    assert " runs in " in crowded.splitlines()[-1].replace(" run in ", " runs in ")
    return json.loads(render_json(report)) | {"screen": text}


def screen(root, *words, **options):
    text = sleuth("debug", *words, cwd=root, **options).stdout.decode()
    assert len(text.splitlines()) <= 23, text
    return text


def follow(root, found):
    program, *words = shlex.split(found["next"]["command"])
    assert program == "sleuth"
    return sleuth(*words, cwd=root)


def steps(found, at=0):
    return {each["name"]: each for each in found["findings"][at]["steps"]}


def results(found, at=0):
    return {name: each["result"] for name, each in steps(found, at).items()}


def cases(root):
    return sorted(each.stem for each in root.glob(".sleuth/cases/*.jsonl"))


def counting(counter):
    """A shell line that counts the runs, in whichever tree they are."""
    return f"echo >> {counter}\n"


def runs_in(counter):
    return len(counter.read_text()) if counter.exists() else 0


def regressed(root, prelude="", later=2):
    """A script that a commit broke, among others. Gives that commit."""
    error = "error: the warehouse refuses pallets stacked $limit crates high"
    check = f'{prelude}. ./limits.sh\n[ "$limit" = 3 ] || {{ echo "{error}" >&2; exit 1; }}\n'
    commit(root, "Add the check", {"check.sh": check, "limits.sh": "limit=3\n"})
    culprit = commit(root, "Raise the limit", {"limits.sh": "limit=4\n"})
    for number in range(later):
        commit(root, "Note", {"notes.txt": f"{number}\n"})
    return culprit


def state_of(root):
    files = {each: each.read_bytes() for each in root.iterdir() if each.is_file()}
    asked = (("status", "--porcelain"), ("stash", "list"), ("ls-files", "--stage"), ("show-ref",), ("worktree", "list"))
    return files, [git(root, *each) for each in asked]

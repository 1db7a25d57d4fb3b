"""Tells the code in `injected/python` what to do in one run, and gets it into the process."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from sleuth.trials.runners.contract import Arrangement, Invocation, Site
from sleuth.trials.runners.python.command import Target

_STARTUP = str(Path(__file__).parents[3] / "injected" / "python" / "startup")


class Measuring(StrEnum):
    SWEEP = "sweep"
    """Cheaply: lines from Python 3.12 on, functions before."""
    TRACE = "trace"
    """Lines and their order, slowly."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RunPlan:
    is_rerun: bool
    measure: Measuring | None
    tests: Sequence[str] | None = None
    """They travel in a file, so that no name can be taken for an option or a pattern. None is all."""
    budget: int = 0
    """How many lines and calls are traced in one test."""
    wanted: Mapping[str, Sequence[int]] | None = None
    """The only functions to trace, as the process itself named them."""
    arrangement: Arrangement | None = None
    """With it, `tests` run in their given order, and the order is written down."""
    screen: Mapping[str, object] | None = None
    """Edits to try in forks of the run; see `injected/python/screening`."""


def invocation(command: Sequence[str], site: Site, target: Target, plan: RunPlan, folder: Path) -> Invocation:
    env = {"PYTHONPATH": _led_by_startup(site.env.get("PYTHONPATH", "")), "_SLEUTH_PLAN": str(folder / "plan.json")}
    flags = plan.arrangement.flags if plan.arrangement else ()
    command, arguments = (*command, *flags), None if target.arguments is None else (*target.arguments, *flags)
    if plan.is_rerun:
        env["COVERAGE_FILE"] = str(folder / "coverage")
        command = _with_data_file(command, env["COVERAGE_FILE"])
        arguments = arguments and _with_data_file(arguments, env["COVERAGE_FILE"])
    described = {"runner": target.framework, "arguments": arguments, **asdict(plan)}
    (folder / "plan.json").write_text(json.dumps(described), encoding="utf-8")
    launchers = len(command) - len(arguments or ())
    return Invocation((*map(_with_startup, command[:launchers]), *command[launchers:]), env)


def _led_by_startup(path: str) -> str:
    return os.pathsep.join(filter(None, (_STARTUP, path)))


def _with_startup(word: str) -> str:
    """`env PYTHONPATH=src pytest` would put ours out."""
    name, equals, path = word.partition("=")
    return f"{name}={_led_by_startup(path)}" if name == "PYTHONPATH" and equals else word


def _with_data_file(words: Sequence[str], file: str) -> tuple[str, ...]:
    """`coverage run --data-file` outranks the variable. What follows `-m` is the test runner's."""
    changed = list(words)
    is_coverage = False
    for at, word in enumerate(words):
        is_coverage = word == "run" or (is_coverage and word != "-m")
        if is_coverage and word.startswith("--data-file="):
            changed[at] = f"--data-file={file}"
        elif is_coverage and words[at - 1] == "--data-file":
            changed[at] = file
    return tuple(changed)

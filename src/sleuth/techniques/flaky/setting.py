"""The conditions of one run, and the words and variables that bring them about."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from sleuth.trials.injection import INJECTED
from sleuth.trials.runners.contract import Arrangement, Invocation

RANDOM_SEED, SWITCH_INTERVAL = "SLEUTH_RANDOM_SEED", "SLEUTH_SWITCH_INTERVAL"

_PYTHON_HOOK = str(INJECTED / "python" / "pinning")
_NODE_HOOK = f"--require {json.dumps((INJECTED / 'node' / 'seeding.cjs').as_posix(), ensure_ascii=False)}"
_PYTHON_RUNNERS, _NODE_RUNNERS = ("pytest", "unittest", "python"), ("jest", "vitest", "node")


class Load(StrEnum):
    BUSY = "busy"
    STALLS = "stalls"


@dataclass(frozen=True, slots=True, kw_only=True)
class Setting:
    """As it comes, it is the command as given."""

    arrangement: Arrangement = field(default_factory=Arrangement)
    variables: tuple[tuple[str, str], ...] = ()
    load: Load | None = None
    seeks_race: bool = False
    """Then the failure is a report of Go's race detector, and no other."""

    def with_variables(self, variables: Mapping[str, str]) -> "Setting":
        return replace(self, variables=tuple(sorted({**dict(self.variables), **variables}.items())))

    def with_flags(self, *flags: str) -> "Setting":
        return replace(self, arrangement=replace(self.arrangement, flags=(*self.arrangement.flags, *flags)))


GIVEN = Setting()


def may_be_python(runner: str | None) -> bool:
    return runner is None or runner in _PYTHON_RUNNERS


def may_be_node(runner: str | None) -> bool:
    return runner is None or runner in _NODE_RUNNERS


def applied(setting: Setting, invocation: Invocation, inherited: Mapping[str, str], runner: str | None) -> Invocation:
    variables = _variables(setting, {**inherited, **invocation.env}, runner)
    command = _overridden(invocation.command, setting, runner)
    return replace(invocation, command=(*load_words(setting), *command), env={**invocation.env, **variables})


def spelled(setting: Setting, command: Sequence[str], runner: str | None) -> tuple[str, ...]:
    """The same for the user's shell, without `load_words`. It names no temporary file."""
    named = {word.partition("=")[0] for word in command}
    words = [f"{name}={value}" for name, value in _variables(setting, os.environ, runner).items() if name not in named]
    return (*(("env", *words) if words else ()), *_overridden(command, setting, runner))


def load_words(setting: Setting) -> tuple[str, ...]:
    return (sys.executable, "-I", str(INJECTED / "under_load.py"), setting.load.value) if setting.load else ()


def _variables(setting: Setting, inherited: Mapping[str, str], runner: str | None) -> dict[str, str]:
    variables = dict(setting.variables)
    if may_be_python(runner) and (RANDOM_SEED in variables or SWITCH_INTERVAL in variables):
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, (_PYTHON_HOOK, inherited.get("PYTHONPATH"))))
    if may_be_node(runner) and RANDOM_SEED in variables:
        variables["NODE_OPTIONS"] = f"{inherited.get('NODE_OPTIONS', '')} {_NODE_HOOK}".strip()
    return variables


def _overridden(command: Sequence[str], setting: Setting, runner: str | None) -> list[str]:
    """The command's own `env TZ=…` would outrank a variable."""
    words = []
    for word in command:
        name, equals, value = word.partition("=")
        variables = _variables(setting, {name: value}, runner) if equals else {}
        words.append(f"{name}={variables[name]}" if name in variables else word)
    return words

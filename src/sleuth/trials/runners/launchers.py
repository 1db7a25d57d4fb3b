"""Finds the program behind what launches it: `env`, `uv run`, `npx`, a package's script and the like."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sleuth.trials.runners.contract import Site
from sleuth.trials.runners.managers import MANAGERS, packages_for, request_of, scripts_of

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"[;&|<>`\n]|\$\(")
_WRAPPERS = {
    ("env",): "-u -C --unset",
    ("cross-env",): "",
    ("uv", "run"): "-p --python --with --with-editable --with-requirements --extra --group --only-group --no-group "
    "--package --project --directory --env-file --index --resolution",
    ("poetry", "run"): "",
    ("pdm", "run"): "-p --project --venv",
    ("pipenv", "run"): "",
    ("npx",): "-p --package -w --workspace",
    ("corepack",): "",
}
"""Each with its options that take a value."""
_MAX_DEPTH = 6


@dataclass(frozen=True, slots=True)
class Launch:
    """`prefix + program` is the user's command, unless it goes through a package's script."""

    prefix: tuple[str, ...]
    program: tuple[str, ...]
    """The program as it was written, then its arguments."""
    env: dict[str, str] = field(default_factory=dict)
    """Variables that the launchers set."""
    package: Path | None = None
    """Where a package's script or `pnpm` and `yarn`'s shorthand starts the program: the package's folder."""

    @property
    def name(self) -> str:
        return program_name(self.program[0])


def program_name(word: str) -> str:
    return re.sub(r"\.(?:exe|cmd|bat)$", "", re.split(r"[/\\]", word)[-1].lower())


def launch_of(command: Sequence[str], site: Site) -> Launch:
    """Where a script does more than start one program, or several packages run one, it stops at the package manager."""
    return _followed(Launch((), tuple(command)), site)


def launches_across(launch: Launch, site: Site) -> list[Launch]:
    """What a package manager starts in each package of a workspace. Empty for any other program."""
    return [_followed(each, site) for each in _past_manager(launch, site)]


def _followed(launch: Launch, site: Site) -> Launch:
    for _ in range(_MAX_DEPTH):
        inner = [wrapped] if (wrapped := _past_wrapper(launch)) else _past_manager(launch, site)
        if len(inner) != 1 or not inner[0].program:
            break
        launch = inner[0]
    return launch


def _past_wrapper(launch: Launch) -> Launch | None:
    words = (launch.name, *launch.program[1:])
    wrapper = next((each for each in _WRAPPERS if words[: len(each)] == each), None)
    if wrapper is None and not _ASSIGNMENT.fullmatch(launch.program[0]):
        return None
    at, env = len(wrapper or ()), dict(launch.env)
    while at < len(words) and ((assigned := _ASSIGNMENT.fullmatch(launch.program[at])) or words[at].startswith("-")):
        if assigned:
            env[assigned[1]] = assigned[2]
        at += 2 if wrapper and words[at] in _WRAPPERS[wrapper].split() else 1
    return _inner(launch, at, env)


def _past_manager(launch: Launch, site: Site) -> list[Launch]:
    """One launch for each package that it starts a program in. None at all if it does more in any of them."""
    request = request_of(launch.name, launch.program[1:]) if launch.name in MANAGERS else None
    if request is None:
        return []
    name, *given = request.words
    if request.verb == "exec" and not request.members and request.folder == ".":
        at = len(launch.program) - len(request.words)
        if launch.program[at:] == (name, *given):
            return [_inner(launch, at, launch.env)]
    packages = packages_for(request, launch.package or site.cwd, site.repository)
    launches = []
    for package in packages:
        scripts = {} if request.verb == "exec" else scripts_of(package)
        if name in scripts:
            script = None if f"pre{name}" in scripts or f"post{name}" in scripts else _one_command(scripts[name])
        elif request.verb == "exec" or (len(packages) == 1 and (launch.name == "yarn" or not request.verb)):
            script = [name]
        else:
            continue
        if not script:
            return []
        launches.append(replace(launch, program=(*script, *given), package=package))
    return launches


def _inner(launch: Launch, at: int, env: dict[str, str]) -> Launch:
    prefix = launch.prefix if launch.package else launch.prefix + launch.program[:at]
    return replace(launch, prefix=prefix, program=launch.program[at:], env=env)


def _one_command(script: str) -> list[str] | None:
    try:
        return None if _SHELL_SYNTAX.search(script) else shlex.split(script)
    except ValueError:
        return None

"""Finds the program behind what launches it: `env`, `uv run`, `npx`, a package's script and the like."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sleuth.trials.runners.contract import Site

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
    ("npm", "exec"): "--package -w --workspace",
    ("pnpm", "exec"): "",
    ("yarn", "exec"): "",
}
"""Each with its options that take a value."""
_MANAGERS = ("npm", "pnpm", "yarn")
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
    appending: tuple[str, ...] = ()
    """The user's command in a form in which further words reach the program."""

    @property
    def name(self) -> str:
        return program_name(self.program[0])


def program_name(word: str) -> str:
    return re.sub(r"\.(?:exe|cmd|bat)$", "", re.split(r"[/\\]", word)[-1].lower())


def launch_of(command: Sequence[str], site: Site) -> Launch:
    """Where a script does more than start one program, the launch stops at the package manager."""
    launch = Launch((), tuple(command), appending=tuple(command))
    for _ in range(_MAX_DEPTH):
        inner = _past_wrapper(launch) or _past_manager(launch, site)
        if not inner or not inner.program:
            break
        launch = inner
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
    prefix = launch.prefix if launch.package else launch.prefix + launch.program[:at]
    return replace(launch, prefix=prefix, program=launch.program[at:], env=env)


def _past_manager(launch: Launch, site: Site) -> Launch | None:
    manager, words = launch.name, launch.program[1:]
    package = launch.package or _package_above(site.cwd)
    if manager not in _MANAGERS or not package:
        return None
    words = tuple(word for at, word in enumerate(words) if at > 1 or word not in ("-s", "--silent"))
    is_run = words[:1] in (("run",), ("run-script",))
    name, *given = words[is_run:] or ("",)
    name = "test" if name == "t" else name
    scripts = _scripts(package)
    if manager == "npm" and (not (is_run or name == "test") or (given and given[0] != "--" and "-" in given[0][:1])):
        return None
    if name.startswith("-") or f"pre{name}" in scripts or f"post{name}" in scripts:
        return None
    script = _one_command(scripts[name]) if name in scripts else None if manager == "npm" else [name]
    if not script:
        return None
    separator = ("--",) if manager == "npm" and "--" not in given and not launch.package else ()
    if manager == "npm" and launch.package and "--" not in given:
        # Words added to the outer command would be taken by this inner npm for its own options.
        return None
    program = (*script, *(given[1:] if given[:1] == ["--"] else given))
    return replace(launch, program=program, package=package, appending=launch.appending + separator)


def _package_above(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / "package.json").is_file()), None)


def _scripts(package: Path) -> dict[str, str]:
    try:
        scripts = json.loads((package / "package.json").read_bytes()).get("scripts", {})
        return {name: text for name, text in scripts.items() if isinstance(text, str)}
    except (OSError, ValueError, AttributeError):
        return {}


def _one_command(script: str) -> list[str] | None:
    try:
        return None if _SHELL_SYNTAX.search(script) else shlex.split(script)
    except ValueError:
        return None

"""Points a command and its variables away from the user's checkout, at a scratch tree."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from sleuth import process
from sleuth.codebase.git import INHERITED
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.errors import SleuthError
from sleuth.trials.injection import Injection
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Site
from sleuth.trials.runners.launchers import program_name

_INJECTION = Injection(python="redirect")
_IMPORT_ROOTS = ("", "src", "lib")
_DROPPED = (*INHERITED, "PYTHONPYCACHEPREFIX", "OLDPWD")
_ASK_FOR_ENVIRONMENT = {"poetry": ("env", "info", "--path"), "pipenv": ("--venv",)}
_INSTALLS = re.compile(r"\bpip[\d.]* +install\b|\bsetup\.py +(?:develop|install)\b|\b(?:uv sync|poetry install)\b")
_OWN_ENVIRONMENT = re.compile(r"\b(?:-m +venv|uv +venv|virtualenv)\b|-m +venv\b|--target\b|--prefix\b")


@dataclass(frozen=True)
class Redirection:
    checkout: Path
    scratch: Path
    kept: Sequence[str]
    """Folders of the checkout that hold dependencies, and so stay where they are."""

    def text(self, text: str) -> str:
        """`text` with every path into the checkout moved. The user may have reached the checkout through a link."""
        return self._paths.sub(lambda _: str(self.scratch), text)

    @cached_property
    def _paths(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, sorted(self._names(), key=len, reverse=True)))
        stays = "|".join(re.escape(str(Path(each))) for each in (*self.kept, *self._inside(self.scratch)))
        unless = rf"(?![/\\](?:{stays})(?![\w.-]))" if stays else ""
        return re.compile(rf"(?<![\w./-])(?:{names})(?![\w.-]){unless}")

    def recipe(self, recipe: Recipe) -> Recipe:
        _refuse_installs(recipe.setup)
        lines = (recipe.setup, recipe.reset, recipe.serve)
        setup, reset, serve = (line and _INJECTION.line(self.text(line)) for line in lines)
        command = tuple(_INJECTION.word(self.text(word)) for word in recipe.command)
        return replace(recipe, command=command, setup=setup, reset=reset, serve=serve)

    def variables(self, site: Site, command: Sequence[str], leak_file: Path) -> dict[str, str]:
        env = {name: self.text(value) for name, value in site.env.items() if name not in _DROPPED}
        projects = dict.fromkeys((site.cwd, site.repository.root))
        roots = [project / root for project in projects for root in _IMPORT_ROOTS]
        fields = (
            str(self.checkout),
            str(self.scratch),
            str(leak_file),
            os.pathsep.join(str(self.checkout / each) for each in self.kept),
            os.pathsep.join(self.text(str(each)) for each in roots),
            " ".join(_own_packages(roots, site.repository.root)),
        )
        env["_SLEUTH_REDIRECT"] = "\n".join(fields)
        env |= _INJECTION.variables(env)
        env["PWD"] = self.text(str(site.cwd))
        env["SLEUTH_CHECKOUT"] = str(site.repository.root)
        # Cargo takes two copies of a project for one if they share this folder, and would run the other's build.
        if "CARGO_TARGET_DIR" in env or (site.repository.root / "Cargo.toml").exists():
            env["CARGO_TARGET_DIR"] = self.text(str(site.repository.root / "target"))
        return env | _installed_environment(site, command)

    def _names(self) -> Iterator[str]:
        yield str(self.checkout)
        logical = Path(os.environ.get("PWD") or self.checkout)
        yield from (str(each) for each in (logical, *logical.parents) if each.resolve() == self.checkout)

    def _inside(self, folder: Path) -> list[str]:
        return [str(folder.parent.relative_to(self.checkout))] if folder.is_relative_to(self.checkout) else []


def _own_packages(roots: Iterable[Path], project: Path) -> Iterator[str]:
    """An installed copy of one of these gives way to the scratch tree's."""
    for root in (each for each in roots if not (each / "__init__.py").exists()):
        for file in (*root.glob("*/__init__.py"), *(root.glob("*.py") if root.name == "src" else ())):
            if kind_of(file.relative_to(project).as_posix()) is FileKind.SOURCE:
                yield file.parent.name if file.name == "__init__.py" else file.stem


def _installed_environment(site: Site, command: Sequence[str]) -> dict[str, str]:
    """In a new folder, a Python project manager would make a new environment, or install that folder into the old."""
    found = {"UV_NO_SYNC": "1"}
    name = program_name(command[0])
    if name in _ASK_FOR_ENVIRONMENT and "VIRTUAL_ENV" not in site.env:
        with contextlib.suppress(OSError):
            answer = process.run([command[0], *_ASK_FOR_ENVIRONMENT[name]], cwd=site.cwd, env=site.env, timeout=60)
            if answer.status == 0:
                found["VIRTUAL_ENV"] = os.fsdecode(answer.stdout.strip())
    return found


def _refuse_installs(setup: str | None) -> None:
    if setup and (found := _INSTALLS.search(setup)) and not _OWN_ENVIRONMENT.search(setup):
        raise SleuthError(
            "setup-installs",
            f"--setup runs '{found[0]}', which would change your own environment from a temporary folder.",
            "Leave it out: the installed project is pointed at each version anyway. For other dependencies, let "
            "--setup make an environment of its own, as in: python -m venv v && v/bin/pip install .",
        )

"""Scripts, makefiles and programs that would not run."""

import posixpath
import re
import stat
import sys
from collections.abc import Iterator
from itertools import islice

from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors import python_dependencies
from sleuth.triage.patterns.inspectors.node import declaration
from sleuth.triage.patterns.inspectors.scene import Scene, line_at
from sleuth.triage.patterns.inspectors.spelling import Places, resembling

_TARGET = re.compile(r"^([\w./-]{1,80}+) ?:(?!=)", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_SCRIPT = re.compile(r"^(?:\w{0,2}sh: )?([^\s:]{1,200}+): (?:line )?\d", re.MULTILINE)
_NPM_PROVIDERS = {"tsc": "typescript", "ng": "@angular/cli", "nest": "@nestjs/cli", "playwright": "@playwright/test"}


def line_ends(scene: Scene) -> Iterator[Finding]:
    """Whether the script's first line ends as on Windows."""
    named = _SCRIPT.search(scene.text)
    path = _own_file(scene, scene.get("path") or (named[1] if named else scene.near))
    if path and (scene.sources.repository.read_bytes(path) or b"").partition(b"\n")[0].endswith(b"\r"):
        yield Finding(text=f"{path} has CRLF line ends.", path=path, line=1)


def executable(scene: Scene) -> Iterator[Finding]:
    """Whether the project's script lacks its execute bit."""
    repository, path = scene.sources.repository, _own_file(scene, scene.get("path"))
    if sys.platform == "win32" or not path or not (repository.read_bytes(path) or b"").startswith(b"#!"):
        return
    if not (repository.root / path).stat().st_mode & stat.S_IXUSR:
        yield Finding(text=f"{path} is a script, and is not marked as executable in this checkout.", path=path)


def program(scene: Scene) -> Iterator[Finding]:
    """The dependency that provides the program, or the project's own script of that name."""
    name, sources = scene.get("program"), scene.sources
    if declared := list(declaration(sources, _NPM_PROVIDERS.get(name, name), scene.near)):
        yield from declared
    elif dependency := next((each for each in python_dependencies.declared(scene) if each.name.lower() == name), None):
        text = f"{dependency.path} declares {dependency.name}; its programs are on the PATH only in its environment."
        yield Finding(text=text, path=dependency.path, line=python_dependencies.line_of(sources, dependency))
    elif (path := _own_file(scene, name)) and sources.text(path).startswith("#!"):
        yield Finding(text=f"The project has the script {path}, which a shell finds only by its path.", path=path)


def make_target(scene: Scene) -> Iterator[Finding]:
    """The makefile that has the target, or a target of nearly that name."""
    places: Places = {}
    for path in reversed(scene.sources.named(lambda name: name.lower() in ("makefile", "gnumakefile"))):
        text = scene.sources.text(path)
        places |= {match[1]: (path, line_at(text, match.start())) for match in islice(_TARGET.finditer(text), 500)}
    if (name := scene.get("path")) in places:
        yield Finding(text=f"{places[name][0]} has that target.", path=places[name][0], line=places[name][1])
    yield from resembling(name, places, kind="target")


def conflict_markers(scene: Scene) -> Iterator[Finding]:
    """An unresolved merge conflict in the file that could not be parsed or merged."""
    path = _own_file(scene, scene.get("path")) or (scene.raised_at[0] if scene.raised_at else "")
    text = scene.sources.text(path) if path else ""
    if (match := _CONFLICT.search(text)) and "\n>>>>>>> " in text[match.end() :]:
        yield Finding(text=f"{path} holds an unresolved merge conflict.", path=path, line=line_at(text, match.start()))


def _own_file(scene: Scene, printed: str) -> str | None:
    """The one file of the project that a printed path can mean."""
    path = "/" + posixpath.normpath(printed).lstrip("/")
    named = scene.sources.repository.named(posixpath.basename(path))
    fitting = [each for each in named if path.endswith(f"/{each}")] or [each for each in named if each.endswith(path)]
    return fitting[0] if len(fitting) == 1 else None

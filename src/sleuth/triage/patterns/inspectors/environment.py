"""What the project says its environment must provide. The names of variables are read, and their values never."""

import re
from collections.abc import Iterator
from itertools import islice

from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.compose import compose_files
from sleuth.triage.patterns.inspectors.scene import Scene, line_at
from sleuth.triage.patterns.inspectors.spelling import Places, resembling

MAX_VARIABLES = 500

_ENV_TEMPLATE = re.compile(r"\.?env\.(?:example|sample|template|dist)|(?:example|sample)\.env")
_ASSIGNMENT = re.compile(r"^[ \t]{0,40}+(?:export |- |ENV )?([A-Za-z_]\w{0,80}+) ?(?:=|: |$)", re.MULTILINE)

_PYTHON = "python|operand|subscriptable|no module"
_NODE = "node|esm|es module|envelope|ossl"
_JAVA = r"\bjava\b|class file|release"
_ALONE = r"\A((?:v|[a-z]{1,12}+-)?\d{1,3}+(?>\.\w{1,8}+){0,3}+|lts/[a-z*]{1,12}+)$"
# For each file that pins a runtime: words of the errors that it bears on, and where it states the version.
_PINS = {
    ".python-version": (_PYTHON, _ALONE),
    "pyproject.toml": (_PYTHON, r"""^requires-python ?= ?["']([^"'\n]++)"""),
    ".nvmrc": (_NODE, _ALONE),
    ".node-version": (_NODE, _ALONE),
    "package.json": (_NODE, r'"engines": ?\{[^{}]{0,200}?"node": ?"([^"\n]++)'),
    "go.mod": (r"go\.mod", r"^go ([\d.]++)"),
    "rust-toolchain.toml": ("rustc", r'^channel ?= ?"([^"\n]++)'),
    ".ruby-version": ("ruby", _ALONE),
    ".java-version": (_JAVA, _ALONE),
    "pom.xml": (_JAVA, r"<(?:maven\.compiler\.(?:release|target)|java\.version)>([\d.]++)"),
    "global.json": (r"\.net", r'"version": ?"([^"\n]++)'),
    "composer.json": ("php", r'"php": ?"([^"\n]++)'),
}


def env_var(scene: Scene) -> Iterator[Finding]:
    """The env files and compose files that name the variable, or one nearly like it."""
    name, sources = scene.get("name"), scene.sources
    templates = sources.named(_ENV_TEMPLATE.fullmatch, scene.near)
    # A real env file is ignored by git, so it is looked for by name.
    folders = dict.fromkeys(["", *(path[: path.rfind("/") + 1] for path in templates)])
    real = [f"{folder}.env" for folder in folders if sources.exists(f"{folder}.env")]
    everywhere: Places = {}
    for path in (*real, *templates, *compose_files(scene)):
        text = sources.text(path)
        found = islice(_ASSIGNMENT.finditer(text), MAX_VARIABLES)
        places = {
            match[1]: (path, line_at(text, match.start())) for match in found if _is_variable(match, path in real)
        }
        everywhere = places | everywhere
        if name in places:
            verb = "sets" if path in real else "lists"
            absent = ", and this checkout has no .env" if path in templates and not real else ""
            yield Finding(text=f"{path} {verb} {name}{absent}.", path=path, line=places[name][1])
    yield from resembling(name, everywhere, kind="variable")


def runtime_version(scene: Scene) -> Iterator[Finding]:
    """The version that the project asks for, of the runtime that the error is about."""
    for name, (topic, statement) in _PINS.items():
        paths = scene.sources.above(scene.near, name)[:1] if re.search(topic, scene.text, re.IGNORECASE) else []
        for path in paths:
            text = scene.sources.text(path)
            if match := re.search(statement, text, re.MULTILINE):
                line = line_at(text, match.start(1))
                yield Finding(text=f"{path} asks for version {match[1][:40]}.", path=path, line=line)


def _is_variable(match: re.Match[str], in_real_file: bool) -> bool:
    """In a real env file, a line without = may be part of a secret that spans lines."""
    return match[1].isupper() and (match[0].endswith("=") or not in_real_file)

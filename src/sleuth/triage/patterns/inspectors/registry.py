"""The inspectors, by the names that patterns give them. Each module is loaded only when a pattern asks for it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from itertools import islice

from sleuth.phrasing import cut
from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.scene import Scene

MAX_FINDINGS = 3
MAX_FINDING_CHARS = 400

INSPECTORS = {
    "class-file": "names",
    "compose-host": "compose",
    "compose-port": "compose",
    "conflict-markers": "scripts",
    "env-var": "environment",
    "executable": "scripts",
    "file": "files",
    "fixture": "python_names",
    "function-name": "names",
    "key": "python_values",
    "line-ends": "scripts",
    "make-target": "scripts",
    "member": "names",
    "module-type": "node",
    "nearby-name": "names",
    "node-export": "node",
    "node-module": "node",
    "npm-script": "node",
    "program": "scripts",
    "python-cycle": "python_imports",
    "python-export": "python_imports",
    "python-module": "python_imports",
    "python-name": "python_names",
    "python-shadow": "python_imports",
    "python-unbound": "python_names",
    "recursion": "calls",
    "returns-none": "python_values",
    "route": "python_names",
    "ruby-require": "files",
    "runtime-version": "environment",
    "schema": "files",
    "signature": "calls",
}


def inspector(name: str) -> Callable[[Scene], Iterator[Finding]]:
    module = import_module(f"{__package__}.{INSPECTORS[name]}")
    function: Callable[[Scene], Iterator[Finding]] = getattr(module, name.replace("-", "_"))
    return function


def findings(names: Iterable[str], scene: Scene) -> tuple[Finding, ...]:
    """Those of the first inspector that has any: a pattern lists the more telling one first."""
    for name in names:
        if found := list(islice(inspector(name)(scene), MAX_FINDINGS)):
            return tuple(replace(each, text=_shown(each.text, scene)) for each in found)
    return ()


def _shown(text: str, scene: Scene) -> str:
    return cut(scene.sources.quoter.text(text).replace("\n", " "), MAX_FINDING_CHARS)

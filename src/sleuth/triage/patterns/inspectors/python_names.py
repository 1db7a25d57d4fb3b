"""Python names that were not found: variables, fixtures and routes."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from itertools import islice

from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.python_source import (
    Function,
    Scope,
    bindings,
    defined_elsewhere,
    final_name,
    is_for_type_checkers,
    own_nodes,
    scopes_at,
    tree_of,
    visible_scopes,
)
from sleuth.triage.patterns.inspectors.scene import Scene, line_at
from sleuth.triage.patterns.inspectors.spelling import Places, nearest, resembling

_ROUTE_NAME = re.compile(r"""\bname=['"]([\w.-]{1,80}+)['"]""")


def python_name(scene: Scene) -> Iterator[Finding]:
    """Why the name is not in scope: it is bound too late, belongs to the class, is misspelt, or is not imported."""
    if not (place := scene.raised_at):
        return
    (path, line), name = place, scene.get("name")
    tree = tree_of(scene.sources, path)
    if not any(isinstance(node, ast.Name) and (node.id, node.lineno) == (name, line) for node in ast.walk(tree)):
        return
    scopes = scopes_at(tree, line)
    places = {each: (path, lines[0]) for scope in visible_scopes(scopes) for each, lines in bindings(scope).items()}
    if name in places:
        yield from _bound_too_late(scopes, name, places[name], line)
    elif owner := next((each for each in scopes if isinstance(each, ast.ClassDef) and name in bindings(each)), None):
        text = f"'{name}' belongs to the class {owner.name}, so a method reaches it through self or the class."
        yield Finding(text=text, path=path, line=bindings(owner)[name][0])
    elif name in sys.stdlib_module_names and f"{name}." in scene.sources.text(path):
        yield Finding(text=f"{name} is a standard module, and it is not imported here.", path=path, line=line)
    else:
        yield from islice(_meant(scene, name, places, path), 1)


def python_unbound(scene: Scene) -> Iterator[Finding]:
    """Where the function assigns the name, and whether that hides the module's."""
    if not (place := scene.raised_at):
        return
    (path, line), name = place, scene.get("name")
    module, *inner = scopes_at(tree_of(scene.sources, path), line)
    if not inner or not isinstance(inner[-1], Function) or not (lines := bindings(inner[-1]).get(name)):
        return
    lines = sorted(set(lines))
    where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
    if outer := bindings(module).get(name):
        text = f"{inner[-1].name} assigns '{name}' on {where}, which hides the module's '{name}' of line {outer[0]}."
    else:
        text = f"{inner[-1].name} assigns '{name}' only on {where}."
    yield Finding(text=text, path=path, line=lines[0])


def fixture(scene: Scene) -> Iterator[Finding]:
    """A fixture of that name that the test cannot see, or one that it can see and is spelt nearly like it."""
    name, test = scene.get("name"), scene.near or (scene.failure and scene.failure.test_file) or ""
    visible = [test, *scene.sources.above(test, "conftest.py")] if test else []
    places = {each: (path, line) for path in visible for each, line in _fixtures(scene, path)}
    if not test or name in places:
        return
    for path, _ in scene.code_holding(f"def {name}(", ("python",)):
        if line := dict(_fixtures(scene, path)).get(name):
            text = f"{path} defines that fixture, and is not a conftest.py at or above {test}."
            yield Finding(text=text, path=path, line=line)
            return
    yield from resembling(name, places, kind="fixture")


def route(scene: Scene) -> Iterator[Finding]:
    """A route in a urls.py whose name is nearly the one asked for."""
    places: Places = {}
    for path in scene.sources.named("urls.py".__eq__, scene.near):
        text = scene.sources.text(path)
        places |= {match[1]: (path, line_at(text, match.start())) for match in islice(_ROUTE_NAME.finditer(text), 500)}
    yield from resembling(scene.get("name").rpartition(":")[2], places, kind="route")


def _bound_too_late(scopes: list[Scope], name: str, place: tuple[str, int], used: int) -> Iterator[Finding]:
    path, line = place
    for node in own_nodes(scopes[0]):
        if is_for_type_checkers(node) and node.lineno <= line <= (node.body[-1].end_lineno or 0):
            yield Finding(text=f"'{name}' is bound under TYPE_CHECKING, which never runs.", path=path, line=line)
            return
    if line > used and not any(isinstance(scope, Function) for scope in scopes):
        yield Finding(text=f"'{name}' is first bound on line {line}, after this use.", path=path, line=line)


def _meant(scene: Scene, name: str, places: Places, path: str) -> Iterator[Finding]:
    for other, line in islice(defined_elsewhere(scene, name, path), 1):
        if "*" not in places:
            yield Finding(text=f"{other} defines '{name}', and it is not imported here.", path=other, line=line)
    near = nearest(name, [*places, *dir(builtins)])
    if near and near.name in places:
        yield from resembling(name, places)
    elif near:
        yield Finding(text=f"Python has the built-in '{near.name}'; the name differs {near.difference}.")


def _fixtures(scene: Scene, path: str) -> Iterator[tuple[str, int]]:
    functions = (node for node in own_nodes(tree_of(scene.sources, path)) if isinstance(node, Function))
    for function in functions:
        for decorator in function.decorator_list:
            called, keywords = (
                (decorator.func, decorator.keywords) if isinstance(decorator, ast.Call) else (decorator, [])
            )
            if final_name(called) == "fixture" and all(keyword.arg != "name" for keyword in keywords):
                yield function.name, function.lineno

"""Why a Python import failed: the module is elsewhere, not installed, hidden by a local file, or part of a cycle."""

import ast
import posixpath
import re
import sys
from collections import deque
from collections.abc import Iterator
from itertools import islice

from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors import python_dependencies as dependencies
from sleuth.triage.patterns.inspectors.python_source import (
    MAX_IMPORTS,
    bindings,
    defined_elsewhere,
    import_targets,
    is_for_type_checkers,
    is_package,
    module_file,
    module_files,
    own_nodes,
    tree_of,
)
from sleuth.triage.patterns.inspectors.scene import Scene, Sources, stem_of
from sleuth.triage.patterns.inspectors.spelling import nearest, resembling

MAX_CYCLE_FILES = 30

_MODULE = re.compile(r"\w++(?>\.\w++)*+")


def python_module(scene: Scene) -> Iterator[Finding]:
    """The most telling of: declared, in the project, misspelt, or named by no manifest."""
    module = scene.get("module")
    if _MODULE.fullmatch(module) and module.partition(".")[0] not in sys.stdlib_module_names:
        yield from islice(_submodule(scene, module) if "." in module else _top_level(scene, module), 1)


def python_shadow(scene: Scene) -> Iterator[Finding]:
    """A file of the project that has the name of the library that was meant."""
    name = scene.get("module").partition(".")[0]
    frames = [frame.path for frame in scene.failure.frames if frame.path] if scene.failure else []
    first_on_path = {"", *map(posixpath.dirname, frames[-1:])}
    for path, root in module_files(scene.sources, name) if _MODULE.fullmatch(name) else ():
        # Built-in modules are found before any file.
        if root not in first_on_path or is_package(scene.sources, root) or name in sys.builtin_module_names:
            continue
        if name in sys.stdlib_module_names:
            yield Finding(text=f"{path} has the name of the standard module {name}, and can hide it.", path=path)
        elif dependency := _declared_for(scene, name):
            yield Finding(text=f"{path} has the module name of {dependency.name}, and can hide it.", path=path)


def python_export(scene: Scene) -> Iterator[Finding]:
    """Where the name that the project's module lacks is defined, or what the module has that resembles it."""
    name, module = scene.get("name"), scene.get("module")
    installed = "site-packages" in scene.text or not _MODULE.fullmatch(module)
    if installed or not (path := module_file(scene.sources, module, scene.near)):
        return
    places = {each: (path, lines[0]) for each, lines in bindings(tree_of(scene.sources, path)).items()}
    if name in places:
        return
    if path.endswith("__init__.py") and (submodule := module_file(scene.sources, f"{module}.{name}", path)):
        yield Finding(text=f"{submodule} is a submodule, and {path} does not import it.", path=submodule)
        return
    for other, line in islice(defined_elsewhere(scene, name, path), 1):
        yield Finding(text=f"'{name}' is defined in {other}.", path=other, line=line)
    yield from resembling(name, places)


def python_cycle(scene: Scene) -> Iterator[Finding]:
    """The imports that lead from the module back to itself: those in the trace, else the fewest in the code."""
    module = scene.get("module")
    if not _MODULE.fullmatch(module) or not (start := module_file(scene.sources, module, scene.near)):
        return
    frames = reversed(scene.failure.frames) if scene.failure else ()
    loading = [(frame.path, frame.line) for frame in frames if frame.path and frame.function == "<module>"]
    first = max((index for index, (path, _) in enumerate(loading) if path == start), default=None)
    steps = _shortest_cycle(scene.sources, start, scene.get("name")) if first is None else loading[first:]
    if steps:
        chain = " → ".join([*(f"{path}:{line}" if line else path for path, line in steps), start])
        yield Finding(text=f"The imports go round: {chain}.", path=steps[-1][0], line=steps[-1][1])


def _top_level(scene: Scene, module: str) -> Iterator[Finding]:
    sources = scene.sources
    if dependency := _declared_for(scene, module):
        provides = "" if dependency.name == module else f", which provides {module}"
        group = f", only in the group '{dependency.group}'" if dependency.group else ""
        text = f"{dependency.path} declares {dependency.name}{provides}{group}; the environment that ran lacks it."
        yield Finding(text=text, path=dependency.path, line=dependencies.line_of(sources, dependency))
    for path, root in module_files(sources, module, scene.near):
        # Deep in some other package, a file such as serializers/yaml.py only shares the name.
        if path != scene.near and (not is_package(sources, root) or scene.near.startswith(f"{root}/")):
            yield _imported_as(sources, path, root, module)
    places = dependencies.manifests(scene)
    local = {stem_of(path.removesuffix("/__init__.py")) for path in sources.files if _is_top_level(sources, path)}
    known = {dependencies.normalized(each.name).replace("-", "_") for each in dependencies.declared(scene)}
    if near := nearest(module, local | known):
        what = "module" if near.name in local else "dependency"
        yield Finding(text=f"The project has the {what} '{near.name}'; the name differs {near.difference}.")
    # A distribution's name need not be its module's, so any mention at all is reason to say nothing.
    names = [dependencies.normalized(module), *dependencies.providers(module)]
    mentioned = any(name in dependencies.normalized(sources.text(path)) for path in places for name in names)
    if places and not mentioned and not any(f"/{module}/" in f"/{path}".replace(".", "/") for path in sources.files):
        text = f"The project has no module {module}, and no dependency of that name in {' or '.join(places[:3])}."
        yield Finding(text=text, path=places[0])


def _submodule(scene: Scene, module: str) -> Iterator[Finding]:
    """The parent was found, or the error would name it instead."""
    parent, _, name = module.rpartition(".")
    package = module_file(scene.sources, parent, scene.near)
    if not package or module_file(scene.sources, module, scene.near):
        return
    folder = posixpath.dirname(package)
    modules = (path.removesuffix("/__init__.py") for path in scene.sources.files if path.endswith(".py"))
    if near := nearest(name, (stem_of(path) for path in modules if posixpath.dirname(path) == folder)):
        yield Finding(text=f"{folder} has the module '{near.name}'; the name differs {near.difference}.", path=package)
    for path, root in module_files(scene.sources, name, package):
        yield _imported_as(scene.sources, path, root, name)


def _imported_as(sources: Sources, path: str, root: str, name: str) -> Finding:
    while is_package(sources, root):
        root, _, package = root.rpartition("/")
        name = f"{package}.{name}"
    where = root or "the repository's root"
    return Finding(text=f"The project has {path}; it is {name} when {where} is on the import path.", path=path)


def _is_top_level(sources: Sources, path: str) -> bool:
    if not path.endswith(".py") or path.count("/") > 2:
        return False
    return not is_package(sources, posixpath.dirname(path.removesuffix("/__init__.py")))


def _declared_for(scene: Scene, module: str) -> dependencies.Dependency | None:
    names = dependencies.providers(module)
    return next((each for each in dependencies.declared(scene) if dependencies.normalized(each.name) in names), None)


def _shortest_cycle(sources: Sources, start: str, name: str) -> list[tuple[str, int | None]]:
    """The fewest imports from `start` to a file that imports it again and uses `name`."""
    routes: dict[str, list[tuple[str, int | None]]] = {start: []}
    waiting = deque([start])
    for _ in range(MAX_CYCLE_FILES):
        if not waiting:
            break
        path = waiting.popleft()
        for target, line in _imports_on_load(sources, path):
            if target == start != path and name in sources.text(path):
                return [*routes[path], (path, line)]
            if target not in routes:
                routes[target] = [*routes[path], (path, line)]
                waiting.append(target)
    return []


def _imports_on_load(sources: Sources, path: str) -> Iterator[tuple[str, int]]:
    nodes = list(own_nodes(tree_of(sources, path)))
    never_run = {id(inner) for node in nodes if is_for_type_checkers(node) for inner in ast.walk(node)}
    imports = (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom) and id(node) not in never_run)
    for node in islice(imports, MAX_IMPORTS):
        yield from ((target, node.lineno) for target in import_targets(sources, path, node))

"""Python files as syntax trees: their scopes, the names that they bind, and the project's modules that they import."""

import ast
import posixpath
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import TypeGuard

from sleuth.triage.patterns.inspectors.scene import MAX_NAMED_FILES, Scene, Sources, nearest_first

MAX_IMPORTS = 100

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = ast.Module | ast.ClassDef | Function


def tree_of(sources: Sources, path: str) -> ast.Module:
    """Empty if the file is no Python that this interpreter can parse."""
    return _parse(sources.text(path) if path.endswith(".py") else "")


@lru_cache(maxsize=64)
def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope in source order, without the insides of the functions and classes that it defines."""
    waiting = list(ast.iter_child_nodes(scope))[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, Scope | ast.Lambda):
            waiting += list(ast.iter_child_nodes(node))[::-1]


def scopes_at(tree: ast.Module, line: int) -> list[Scope]:
    """From the module inwards."""
    scopes: list[Scope] = [tree]
    while True:
        inner = (node for node in own_nodes(scopes[-1]) if isinstance(node, ast.ClassDef | Function))
        holder = next((node for node in inner if node.body[0].lineno <= line <= (node.end_lineno or 0)), None)
        if holder is None:
            return scopes
        scopes.append(holder)


def visible_scopes(scopes: list[Scope]) -> list[Scope]:
    """Those whose names the innermost can use. A class's are hidden from its methods."""
    return [scope for scope in scopes if scope is scopes[-1] or not isinstance(scope, ast.ClassDef)]


def final_name(node: ast.AST) -> str:
    """`b` of both `b` and `a.b`. Empty for any other expression."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def is_for_type_checkers(node: ast.AST) -> TypeGuard[ast.If]:
    return isinstance(node, ast.If) and final_name(node.test) == "TYPE_CHECKING"


def bindings(scope: Scope) -> dict[str, list[int]]:
    """The lines on which each name of the scope is bound."""
    found: dict[str, list[int]] = {}
    for node in own_nodes(scope):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.ExceptHandler(name=str(name)):
                pass
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                pass
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)) | ast.MatchMapping(rest=str(name)):
                pass
            case ast.alias():
                name = node.asname or node.name.partition(".")[0]
            case _:
                continue
        found.setdefault(name, []).append(node.lineno)
    return found


def module_files(sources: Sources, module: str, near: str = "") -> list[tuple[str, str]]:
    """Each file that could be `module`, with the folder that it would have to be imported from. The nearest first."""
    base = module.replace(".", "/")
    roots = {
        path: path.removesuffix(tail).rstrip("/")
        for tail in (f"{base}/__init__.py", f"{base}.py")
        for path in sources.repository.named(posixpath.basename(tail))
        if f"/{path}".endswith(f"/{tail}")
    }
    return [(path, roots[path]) for path in nearest_first(list(roots), near)]


def is_package(sources: Sources, folder: str) -> bool:
    return bool(folder) and sources.repository.has(f"{folder}/__init__.py")


def module_file(sources: Sources, module: str, near: str = "") -> str | None:
    """The project's file for a module's full name, if it has only one, or one beside `near`."""
    found = [each for each in module_files(sources, module, near) if not is_package(sources, each[1])]
    beside = bool(found and near) and found[0][1] == posixpath.dirname(near)
    return found[0][0] if len(found) == 1 or beside else None


def import_targets(sources: Sources, path: str, node: ast.Import | ast.ImportFrom) -> list[str]:
    """The project's files that an import statement of `path` names."""
    if isinstance(node, ast.Import):
        found = [module_file(sources, alias.name, path) for alias in node.names[:MAX_IMPORTS]]
    else:
        source = _from_file(sources, path, node, "")
        found = [_from_file(sources, path, node, alias.name) or source for alias in node.names[:MAX_IMPORTS]]
    return [each for each in dict.fromkeys(found) if each]


def imported_files(sources: Sources, path: str) -> list[str]:
    imports = (node for node in ast.walk(tree_of(sources, path)) if isinstance(node, ast.Import | ast.ImportFrom))
    files = dict.fromkeys(each for node in islice(imports, MAX_IMPORTS) for each in import_targets(sources, path, node))
    return list(files)[:MAX_NAMED_FILES]


def definition(sources: Sources, path: str, scopes: list[Scope], name: str) -> tuple[str, ast.AST] | None:
    """The one statement that gives `name` its value, followed through one import. None if several could."""
    scope = next((each for each in reversed(visible_scopes(scopes)) if name in bindings(each)), None)
    node = _sole_statement(scope, name) if scope else None
    if not isinstance(node, ast.ImportFrom):
        return (path, node) if node else None
    source = _from_file(sources, path, node, "")
    original = next(alias.name for alias in node.names if (alias.asname or alias.name) == name)
    node = _sole_statement(tree_of(sources, source), original) if source else None
    return (source, node) if source and node else None


def defined_elsewhere(scene: Scene, name: str, besides: str) -> Iterator[tuple[str, int]]:
    """The project's other modules that define `name` at their top level."""
    for path, text in scene.code_holding(name, ("python",)):
        if path != besides and any(start in f"\n{text}" for start in (f"def {name}(", f"class {name}", f"\n{name} =")):
            node = _sole_statement(tree_of(scene.sources, path), name)
            if isinstance(node, ast.ClassDef | Function | ast.Assign | ast.AnnAssign):
                yield path, node.lineno


def _sole_statement(scope: Scope, name: str) -> ast.AST | None:
    if len(bindings(scope).get(name, [])) != 1:
        return None
    for node in own_nodes(scope):
        match node:
            case ast.Assign(targets=[ast.Name(id=bound)]) | ast.AnnAssign(target=ast.Name(id=bound)) if bound == name:
                return node
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if node.name == name:
                return node
            case ast.ImportFrom() if any((alias.asname or alias.name) == name for alias in node.names):
                return node
    return None


def _from_file(sources: Sources, path: str, node: ast.ImportFrom, submodule: str) -> str | None:
    module = ".".join(filter(None, (node.module, submodule)))
    if not node.level:
        return module_file(sources, module, path)
    base = "/".join(filter(None, (*path.split("/")[: -node.level], *module.split("."))))
    return next(
        (each for each in (f"{base}/__init__.py".lstrip("/"), f"{base}.py") if sources.repository.has(each)), None
    )

"""Cuts a test file down to one test, so that it loads on older code that lacks what the other tests use."""

import ast
import re
from collections.abc import Iterator

from sleuth.codebase.symbols import symbols_in
from sleuth.codebase.syntax import grammar_of
from sleuth.techniques.bisect.pruning_javascript import pruned_javascript

_GO_TEST = re.compile(r"(?:Test(?!Main$)|Benchmark|Example|Fuzz)\w*")
_GO_IMPORT = re.compile(r'\s*(?:import\s+)?(?:(\w+)\s+)?"(?:[^"]*/)??([^"/]+?)(?:[./]v\d+)?"\s*(?://.*)?')
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def pruned(path: str, text: str, test: str) -> str:
    """Every line keeps its number. Other languages, and a file that does not hold `test`, stay as they are."""
    if (grammar := grammar_of(path)) in ("javascript", "typescript", "tsx"):
        return pruned_javascript(grammar, text, test)
    names = set(re.findall(r"\w+", test.partition("[")[0]))
    if path.endswith(".py"):
        try:
            return _python(text, names)
        except (SyntaxError, ValueError, RecursionError):
            return text
    return _go(path, text, names) if path.endswith(".go") else text


def _python(text: str, names: set[str]) -> str:
    module, lines = ast.parse(text), text.split("\n")
    holders: list[ast.Module | ast.ClassDef] = [each for each in module.body if isinstance(each, ast.ClassDef)]
    holders.insert(0, module)
    for holder in holders:
        others = [each for each in holder.body if _is_test(each) and _defined(each).isdisjoint(names)]
        # A class that the test's own inherits from is needed after all, and an empty one does not parse.
        others = [each for each in others if not (isinstance(each, ast.ClassDef) and _is_named(each.name, module))]
        if len(others) < len(holder.body):
            holder.body = [each for each in holder.body if each not in others]
            for each in others:
                _replace(lines, each, "")
    optional = [each for each in module.body if _is_optional(each, names)]
    used = {name for each in module.body if each not in optional for name in _mentioned(each)}
    while wanted := [each for each in optional if not used.isdisjoint(_defined(each))]:
        optional = [each for each in optional if each not in wanted]
        used.update(name for each in wanted for name in _mentioned(each))
    for each in module.body:
        if each in optional:
            _replace(lines, each, "")
        elif isinstance(each, ast.ImportFrom) and each.module != "__future__":
            each.names = [name for name in each.names if (name.asname or name.name) in used] or each.names
            _replace(lines, each, ast.unparse(each))
    return "\n".join(lines)


def _is_test(node: ast.stmt) -> bool:
    return isinstance(node, _DEFINITIONS) and node.name.lower().startswith("test")


def _is_named(name: str, module: ast.Module) -> bool:
    return any(isinstance(each, ast.Name) and each.id == name for each in ast.walk(module))


def _is_optional(node: ast.stmt, names: set[str]) -> bool:
    """Whether it can go if nothing that stays names it. pytest finds some things by itself."""
    defined = _defined(node)
    if isinstance(node, ast.ImportFrom) and (node.module == "__future__" or "*" in defined):
        return False
    is_special = any(name in names or name.lower().startswith(("pytest", "setup", "teardown")) for name in defined)
    is_automatic = any(isinstance(each, ast.keyword) and each.arg in ("autouse", "name") for each in _decorators(node))
    return bool(defined) and not (is_automatic or (is_special and not isinstance(node, ast.Import)))


def _decorators(node: ast.stmt) -> Iterator[ast.AST]:
    for each in node.decorator_list if isinstance(node, _DEFINITIONS) else ():
        yield from ast.walk(each)


def _defined(node: ast.stmt) -> set[str]:
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(each.asname or each.name).partition(".")[0] for each in node.names}
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return {each.id for each in targets if isinstance(each, ast.Name)}


def _mentioned(node: ast.stmt) -> Iterator[str]:
    """A fixture is asked for by a parameter's name, or by a string."""
    for each in ast.walk(node):
        if isinstance(each, ast.Name):
            yield each.id
        elif isinstance(each, ast.arg):
            yield each.arg
        elif isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value


def _replace(lines: list[str], node: ast.stmt, text: str) -> None:
    first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])
    last = node.end_lineno or first
    lines[first - 1 : last] = [text, *[""] * (last - first)]


def _go(path: str, text: str, names: set[str]) -> str:
    lines, symbols = text.split("\n"), symbols_in(path, text)
    for each in symbols:
        if _GO_TEST.fullmatch(each.name) and each.name not in names:
            lines[each.start - 1 : each.end] = [""] * (each.end - each.start + 1)
    # Go refuses an import that is not used.
    head = min((each.start for each in symbols), default=1) - 1
    code = "\n".join(line for line in lines if not _GO_IMPORT.fullmatch(line))
    for at, line in enumerate(lines[:head]):
        found = _GO_IMPORT.fullmatch(line)
        name = found and (found[1] or found[2])
        if name and name != "_" and name.isidentifier() and not re.search(rf"\b{name}\.", code):
            lines[at] = ""
    return "\n".join(lines)

"""The names that a test file has, and the imports that a new test adds to them."""

import ast
import builtins
import keyword
import sys
from collections.abc import Iterator

from sleuth.repair.regression.draft import Unwritable

Addition = tuple[int, int, list[str]]


class Names:
    def __init__(self, tree: ast.Module, lines: tuple[str, ...] = ()) -> None:
        self._tree, self._lines = tree, lines
        self._imports = [each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom)]
        self._known = dict(self._bindings())
        """How the file already spells each dotted name."""
        self.taken = {*_defined(tree), *(each.partition(".")[0] for each in self._known.values()), *keyword.kwlist}
        self._modules: set[str] = set()
        self._members: dict[str, set[str]] = {}

    def module(self, name: str) -> str:
        if name not in self._known:
            self._claim(name)
            self._known[name] = name
            self._modules.add(name)
        return self._known[name]

    def of(self, module: str, name: str, *also: str) -> str:
        """How the test spells it. `also` are other modules that offer it."""
        first, dot, rest = name.partition(".")
        if module == "builtins" and hasattr(builtins, first):
            return name
        for each in (module, *also):
            if f"{each}.{first}" in self._known:
                return self._known[f"{each}.{first}"] + dot + rest
            if each in self._known:
                return f"{self._known[each]}.{name}"
        if not all(each.isidentifier() and not keyword.iskeyword(each) for each in module.split(".")):
            raise Unwritable(f"{module or name} cannot be imported")
        # pytest would take an imported `test_…` or `Test…` for a test.
        if first in self.taken or first.startswith(("test", "Test")):
            return f"{self.module(module)}.{name}"
        self._claim(first)
        self._known[f"{module}.{first}"] = first
        self._members.setdefault(module, set()).add(first)
        return name

    def sections(self) -> list[list[str]]:
        """The new imports of the standard library, of pytest, and of the project."""
        lines = [(name, f"import {name}") for name in sorted(self._modules)]
        lines += [(name, _from(name, members)) for name, members in sorted(self._members.items())]
        return [[line for name, line in lines if _section(name) == section] for section in range(3)]

    def additions(self) -> Iterator[Addition]:
        """Each new import in the file's own block for its kind, or in the line that imports from its module."""
        for node in (each for each in self._imports if isinstance(each, ast.ImportFrom) and not each.level):
            line, module = self._lines[node.lineno - 1], node.module or ""
            members = {each.name for each in node.names}
            if module in self._members and line.count(",") + 1 == len(members) and _is_plain(line, node):
                yield node.lineno - 1, node.lineno, [_from(module, members | self._members.pop(module))]
        for section, lines in enumerate(self.sections()):
            peers = [each for each in self._imports if _section(_module_of(each)) == section]
            earlier = [each for each in self._imports if _section(_module_of(each)) < section]
            if lines and peers:
                for line in lines:
                    before = [each for each in peers if _order(self._lines[each.lineno - 1]) < _order(line)]
                    at = before[-1].end_lineno or 0 if before else peers[0].lineno - 1
                    yield at, at, [line]
            elif lines and earlier:
                at = earlier[-1].end_lineno or 0
                yield at, at, ["", *lines]
            elif lines:
                has_docstring = ast.get_docstring(self._tree) is not None
                first = next(iter(self._imports), None) or self._tree.body[has_docstring]
                at = min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
                yield at, at, [*lines, ""]

    def _claim(self, name: str) -> None:
        first = name.partition(".")[0]
        if first in self.taken and not any(each.startswith(f"{first}.") for each in self._known.values()):
            raise Unwritable(f"the name {first} is taken")
        self.taken.add(first)

    def _bindings(self) -> Iterator[tuple[str, str]]:
        for node in self._imports:
            lead = f"{'.' * node.level}{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((lead + each.name, each.asname or each.name) for each in node.names)


def _defined(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        else:
            yield from (each.id for each in ast.walk(node) if isinstance(each, ast.Name) and _is_stored(each))


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _is_plain(line: str, node: ast.ImportFrom) -> bool:
    return node.lineno == node.end_lineno and len(line) < 60 and not any(each in line for each in (" as ", *"#*;("))


def _from(module: str, members: set[str]) -> str:
    return f"from {module} import {', '.join(sorted(members, key=lambda each: (not each.isupper(), each)))}"


def _module_of(node: ast.Import | ast.ImportFrom) -> str:
    return node.names[0].name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")


def _section(module: str) -> int:
    first = module.partition(".")[0]
    return 0 if first in sys.stdlib_module_names else 1 if first == "pytest" else 2


def _order(line: str) -> tuple[bool, bool, str]:
    return "__future__" not in line, line.startswith("from"), line

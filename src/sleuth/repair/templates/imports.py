"""The import that would give a file a name, written and placed as the file's own are."""

import posixpath
import re
import sys
from collections.abc import Iterator

from sleuth.repair.templates import standard, writing
from sleuth.repair.templates.nodes import Node, string_of
from sleuth.repair.templates.scopes import bindings, is_variable
from sleuth.repair.templates.situation import Project
from sleuth.repair.templates.source import File, Splice
from sleuth.triage.patterns.inspectors.python_source import is_package

_PYTHON_CUSTOMS = {"pytest": "import pytest", "np": "import numpy as np", "pd": "import pandas as pd"}
_NODE_MODULES = "assert crypto events fs http https net os path querystring readline stream url util zlib"
_TEST_WORDS = ("describe", "it", "test", "expect", "vi", "beforeEach", "afterEach", "before", "after", "mock")
_NEW_IMPORT = re.compile(r"(\s*+(?:from \S+ import|import \{|const \{) )([\w$]++)(.*)", re.DOTALL)
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")


def imports_of(project: Project, file: File, name: str) -> Iterator[tuple[Splice, str]]:
    """Each with a clause that says where the name was found."""
    if file.is_python:
        return _python(project, file, name)
    return _script(project, file, name)


def standard_import(file: File, module: str, name: str = "") -> list[Splice]:
    """For Python. Empty if the file has that name already."""
    if (name or module) in bindings(file.root):
        return []
    return [_from(file, module, name) if name else _placed(file, f"import {module}")]


def merged(splices: list[Splice]) -> list[Splice]:
    """New imports, with those from one module in one statement."""
    groups: dict[tuple[int, str, str], list[str]] = {}
    for each in splices:
        parts = _NEW_IMPORT.fullmatch(each.text)
        head, name, tail = parts.groups() if parts else (each.text, "", "")
        groups.setdefault((each.start, head, tail), []).append(name)
    last = {at: (head, tail) for at, head, tail in groups}
    texts = [
        (at, f"{head}{', '.join(sorted(names))}{tail}", last[at] == (head, tail))
        for (at, head, tail), names in groups.items()
    ]
    # Each would set itself off from the code below.
    return [
        Splice(splices[0].file, at, at, text if is_last else re.sub(r"\n+$", "\n", text)) for at, text, is_last in texts
    ]


def specifier(statement: Node) -> Node:
    """The string that names the module in an `import` or a `require`."""
    calls = (each for each in statement.own("call") if each.name == "require" and each.arguments)
    return statement.field("source") or next((each.arguments[0] for each in calls), Node(statement.file))


def _python(project: Project, file: File, name: str) -> Iterator[tuple[Splice, str]]:
    holders = [each for each in project.holding(name, file, rf"\b{re.escape(name)}\b") if each is not file]
    bound = [(other, node) for other in holders for node in bindings(other.root).get(name, [])[:1]]
    for other, node in bound:
        statement, alias = node.statement, node.parent.text
        module = statement.field("module_name").text
        if statement.type == "import_statement":
            yield _placed(file, f"import {alias}"), f"{other.path} imports it so"
        elif module and (module[0] != "." or posixpath.dirname(other.path) == posixpath.dirname(file.path)):
            yield _from(file, module, alias), f"{other.path} imports it so"
    for other, node in bound:
        if node.statement.type not in _IMPORTS and (file.is_test or not other.is_test):
            yield _from(file, module_of(project, file, other.path), name), f"{other.path} defines it"
    yield from _python_modules(project, file, name)


def _python_modules(project: Project, file: File, name: str) -> Iterator[tuple[Splice, str]]:
    for path in [each for each in project.clues.repository.named(f"{name}.py") if each != file.path][:2]:
        package = module_of(project, file, path).removesuffix(name)
        package = package.removesuffix(".") if package.strip(".") else package
        yield _from(file, package, name) if package else _placed(file, f"import {name}"), f"it is the module {path}"
    if module := standard.python_module_named(name, _uses(file, name)):
        yield _placed(file, f"import {module}"), "it is a standard module"
    imported = {each.field("module_name").text for each in _head(file)}
    for module in standard.python_modules_with(name, _uses(file, name), imported):
        yield _from(file, module, name), f"the standard module {module} has it"
    if name in _PYTHON_CUSTOMS:
        yield _placed(file, _PYTHON_CUSTOMS[name]), "that is its usual meaning"


def module_of(project: Project, file: File, path: str) -> str:
    parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
    root = len(parts) - 1
    while is_package(project.sources, "/".join(parts[:root])):
        root -= 1
    here = file.path.split("/")[:-1]
    if file.all("relative_import") and here[: root + 1] == parts[: root + 1]:
        shared = len(posixpath.commonpath(["/".join(here), "/".join(parts)]).split("/"))
        return "." * (len(here) - shared + 1) + ".".join(parts[shared:])
    if root == len(parts) - 1 and parts[:-1] != here and not path.endswith("__init__.py"):
        root = int(parts[0] == "src" and root > 0)
    return ".".join(parts[root:])


def _from(file: File, module: str, name: str) -> Splice:
    for statement in _head(file):
        if statement.field("module_name").text == module and statement.child(-1).type != "wildcard_import":
            return writing.add_to(statement.children[1:], name)
    return _placed(file, f"from {module} import {name}")


def _head(file: File) -> list[Node]:
    """The first run of imports."""
    found: list[Node] = []
    for statement in file.root.children:
        if statement.type in _IMPORTS or (statement.type.endswith("_declaration") and specifier(statement)):
            found.append(statement)
        elif found or statement.kind in ("function", "class", "decorated_definition"):
            break
    return found


def _placed(file: File, line: str) -> Splice:
    head = _head(file)
    order = _order(line)
    earlier = [each for each in head if each.type == "future_import_statement" or _order(each.text) <= order]
    later = [each for each in head if each not in earlier and _order(each.text)[0] == order[0]]
    if earlier and (not later or _order(earlier[-1].text)[0] == order[0]):
        is_apart = file.is_python and _order(earlier[-1].text)[0] != order[0]
        return writing.after(earlier[-1], ["", line] if is_apart else [line])
    if head:
        return writing.before((later or head)[0], [line] if later or not file.is_python else [line, ""])[0]
    first = file.root.child(0)
    if first.bare.kind == "string" or first.type == "hash_bang_line":
        return writing.after(first, ["", line])
    at = first.line
    while at > 1 and _is_attached(file.between(*file.span(at - 1))):
        at -= 1
    # A comment on the very first line is about the file, unless it is a JSDoc.
    start = file.span(at if at > 1 or file.data.startswith(b"/**") else first.line)[0]
    is_definition = file.is_python and first.kind in ("function", "class", "decorated_definition")
    return Splice(file, start, start, line + "\n" * (3 if is_definition else 2))


def _is_attached(line: str) -> bool:
    return line.lstrip().startswith(("#", "//", "/*", "*"))


def _order(line: str) -> tuple[int, bool, str]:
    """Standard modules, then others, then relative ones."""
    if script := re.search(r"""['"]([^'"]*+)['"]\)?;?$""", line):
        is_standard = script[1].removeprefix("node:").partition("/")[0] in _NODE_MODULES.split()
        return 0 if is_standard else 1 + script[1].startswith("."), False, ""
    word, module = [*line.split(), ""][:2]
    is_standard = module.partition(".")[0] in sys.stdlib_module_names
    return -1 if module == "__future__" else 0 if is_standard else 1 + module.startswith("."), word == "from", module


def _script(project: Project, file: File, name: str) -> Iterator[tuple[Splice, str]]:
    for other in project.holding(name, file):
        node = next(iter(bindings(other.root).get(name, [])), None)
        if other is file or not node or (other.is_test and not file.is_test):
            continue
        if source := string_of(specifier(node.statement)):
            if source.startswith("."):
                source = relative_to(file, posixpath.join(posixpath.dirname(other.path), source))
            whole = f"* as {name}" if node.parent.type == "namespace_import" else name
            is_named = node.parent.type in ("import_specifier", "object_pattern")
            yield _script_import(file, source, whole, is_named), f"{other.path} imports it so"
        elif (is_named_export := _exported(other, node)) is not None:
            yield _script_import(file, _path(file, other), name, is_named_export), f"{other.path} exports it"
    yield from _node_modules(file, name)


def _node_modules(file: File, name: str) -> Iterator[tuple[Splice, str]]:
    sources = [string_of(specifier(each)) or "" for each in _head(file)]
    scheme = "" if any(each in _NODE_MODULES.split() for each in sources) else "node:"
    if file.is_test and name in _TEST_WORDS:
        runners = ("vitest", "node:test", "@jest/globals", "@playwright/test")
        for runner in [each for each in runners if each in sources] or runners[:2]:
            yield _script_import(file, runner, name, True), f"{runner} exports it"
    uses = _uses(file, name)
    if standard.is_a_node_module(name, uses):
        yield _script_import(file, scheme + name, name, False), "it is a module of Node"
    for module in standard.node_modules_with(name, uses, {each.removeprefix("node:") for each in sources}):
        yield _script_import(file, scheme + module, name, True), f"Node's module {module} has it"


def _uses(file: File, name: str) -> list[Node]:
    return [each for each in file.words(name) if each.kind == "name" and is_variable(each)]


def _exported(file: File, label: Node) -> bool | None:
    """Whether it is exported by name or as the whole. None if it is not exported."""
    for use in file.words(label.text):
        statement = use.statement
        is_common = statement.bare.left.text.startswith(("module.exports", "exports."))
        if (statement.type == "export_statement" or is_common) and (use == label or not use.function):
            is_whole = statement.bare.left.text == "module.exports" and statement.bare.right == use
            return not (is_whole or "default" in statement.tokens)
    return None


def relative_to(file: File, path: str) -> str:
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(file.path)}")
    return relative if relative.startswith(".") else f"./{relative}"


def _path(file: File, other: File) -> str:
    stem, extension = posixpath.splitext(relative_to(file, other.path))
    own = [each for statement in _head(file) if (each := string_of(specifier(statement)) or "").startswith(".")]
    endings = [match[0] for each in own if (match := re.search(r"\.[cm]?[jt]sx?$", each))]
    if endings:
        return stem + (extension if "t" in endings[0] else extension.replace("t", "j"))
    is_needed = extension in (".mjs", ".cjs") or (not own and not file.is_typed and is_module(file))
    return stem + extension * is_needed


def is_module(file: File) -> bool:
    """An ES module, as against CommonJS."""
    return file.path.endswith((".mjs", ".mts", ".ts", ".tsx")) or bool(file.all("import_statement", "export_statement"))


def _script_import(file: File, source: str, name: str, is_named: bool) -> Splice:
    for statement in _head(file) if is_named else ():
        if string_of(specifier(statement)) == source and "type" not in statement.tokens:
            for listed in statement.own("named_imports", "object_pattern"):
                if listed.children:
                    return writing.add_to(listed.children, name)
    target, text = f"{{ {name} }}" if is_named else name, writing.quoted(file, source)
    line = (
        f"import {target} from {text}" if is_module(file) else f"const {target.removeprefix('* as ')} = require({text})"
    )
    return _placed(file, line + file.semicolon)

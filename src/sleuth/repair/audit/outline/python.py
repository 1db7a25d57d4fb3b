"""The units of a file of pytest's or unittest's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from sleuth.codebase.nodes import first_line, parts
from sleuth.repair.audit.outline.model import Kind, Role, Statement, Unit
from sleuth.repair.audit.outline.statements import loose
from sleuth.repair.audit.outline.steps import Flattener
from sleuth.repair.audit.tokens import Tokens, content, is_literal, split

if TYPE_CHECKING:
    from tree_sitter import Node

_HOOK = re.compile(
    r"pytest_\w+|(?:async)?(?:set_?up|tear_?down)(?:_?(?:class|module|method|function))?|load_tests", re.IGNORECASE
)
_CASE_HOOKS = ("run", "__call__", "defaultTestResult")


def units(flat: Flattener, block: "Node | None" = None, scope: tuple[str, ...] = ()) -> Iterator[Unit]:
    found: list[Unit] = []
    for node in parts(block or flat.source.root):
        inner = node.child_by_field_name("definition") or node
        marks = [step for each in parts(node) if each.type == "decorator" for step in _marks(flat, each)]
        if inner.type == "function_definition":
            unit = _function(flat, inner, scope, marks)
            # A later test of the same name takes the place of an earlier one.
            found = [each for each in found if (each.kind, each.name, each.scope) != (Kind.TEST, unit.name, scope)]
            found.append(unit)
        elif inner.type == "class_definition":
            name = "".join(flat.tokens(inner.child_by_field_name("name")))
            bases = split(flat.tokens(inner.child_by_field_name("superclasses"))[1:-1])
            head = [*marks, *(flat.step(Role.MARK, ("class", *each), inner) for each in bases)]
            found.append(Unit(Kind.VALUE, name, scope, flat.source.path, first_line(inner), head))
            if body := inner.child_by_field_name("body"):
                found += units(flat, body, (*scope, name))
        elif node.type in ("import_statement", "import_from_statement"):
            found += _imports(flat, node, scope)
        else:
            found += loose(list(flat.steps(node)), scope)
    yield from found


def _function(flat: Flattener, node: "Node", scope: tuple[str, ...], marks: list[Statement]) -> Unit:
    name = "".join(flat.tokens(node.child_by_field_name("name")))
    fixture = next((each.code for each in marks if "fixture" in each.tokens), None)
    if fixture is not None:
        kind = Kind.HOOK if "autouse=True" in fixture else Kind.FIXTURE
        name = alias[1] if (alias := re.search(r'\bname="(\w+)"', fixture)) else name
    elif _HOOK.fullmatch(name) or (scope and scope[-1].startswith("Test") and name in _CASE_HOOKS):
        kind = Kind.HOOK
    else:
        kind = Kind.TEST if name.startswith("test") else Kind.FUNCTION
    steps = list(marks)
    parameters = node.child_by_field_name("parameters")
    for each in parts(parameters) if parameters else ():
        own = flat.tokens(each)
        default = flat.tokens(each.child_by_field_name("value"))
        tokens = (own[0], "=", *default) if default else split(own, (":",))[0]
        steps.append(flat.step(Role.PLAIN if default else Role.PARAMETER, tokens, each))
    if node.children[0].type == "async":
        steps.append(flat.step(Role.MARK, ("async",), node))
    steps += flat.steps(node.child_by_field_name("body"))
    return Unit(kind, name, scope, flat.source.path, first_line(node), steps)


def _marks(flat: Flattener, decorator: "Node") -> list[Statement]:
    call = parts(decorator)[0]
    listed = call.child_by_field_name("arguments")
    arguments = parts(listed) if listed else []
    named = {flat.source.of(parts(each)[0]): each for each in arguments if each.type == "keyword_argument"}
    given = named.get("argvalues") or named.get("params")
    is_cases = flat.tokens(call.child_by_field_name("function"))[-1:] == ("parametrize",) and len(arguments) > 1
    table = flat.table(given.child_by_field_name("value") if given else arguments[1] if is_cases else None)
    left_out = [each.id for each in (table, named.get("ids")) if each]
    tokens = flat.tokens(decorator, left_out)
    if "ids" in named and tokens[-3:-1] == (",", "…"):
        tokens = (*tokens[:-3], ")")
    head = flat.step(Role.MARK, tokens, decorator)
    if table is None:
        return [head]
    columns = re.findall(r"\w+", flat.source.of(arguments[0])) if is_cases else [""]
    ids = [content(each[0]) for each in split(flat.tokens(named.get("ids"))[3:-1]) if each]
    rows = enumerate(flat.rows(table))
    return [head, *(_labelled(row, at, columns, ids) for at, row in rows)]


def _labelled(row: Statement, at: int, columns: list[str], ids: list[str]) -> Statement:
    """The row as its bare values and marks, with the name that pytest gives it."""
    tokens = row.tokens
    is_param = "param" in tokens[:3] and "(" in tokens
    if is_param:
        tokens = tokens[tokens.index("(") :]
    cells = split(tokens[1:-1]) if is_param or (len(columns) > 1 and tokens[0] in "([") else [tokens]
    label = next((content(each[2]) for each in cells if each[:2] == ("id", "=") and len(each) > 2), None)
    cells = [each for each in cells if each[:2] != ("id", "=")]
    spelt = (_id(cell, f"{column}{at}") for cell, column in zip(cells, columns, strict=False))
    label = label or (ids[at] if at < len(ids) else "-".join(spelt))
    return replace(row, tokens=("(", *[token for cell in cells for token in (",", *cell)][1:], ")"), label=label)


def _id(cell: Tokens, otherwise: str) -> str:
    return content(cell[0]) if len(cell) == 1 and is_literal(cell[0]) else otherwise


def _imports(flat: Flattener, node: "Node", scope: tuple[str, ...]) -> Iterator[Unit]:
    module = flat.tokens(node.child_by_field_name("module_name"))
    for each in node.children_by_field_name("name") or [node]:
        own = flat.tokens(each) if each != node else ("*",)
        step = flat.step(Role.IMPORT, ("from", *module, "import", *own) if module else ("import", *own), each)
        name = own[-1] if "as" in own else own[0]
        yield Unit(Kind.AMBIENT if name == "*" else Kind.VALUE, name, scope, step.path, step.line, [step])

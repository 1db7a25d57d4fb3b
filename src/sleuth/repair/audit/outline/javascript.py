"""The units of a file of Vitest's, Jest's, Mocha's or node:test's."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sleuth.codebase.nodes import first_line, parts, walk
from sleuth.repair.audit.outline.model import Kind, Role, Statement, Unit
from sleuth.repair.audit.outline.statements import loose
from sleuth.repair.audit.outline.steps import FUNCTIONS, Flattener, Guards
from sleuth.repair.audit.tokens import content, is_name, is_string, of_line, spelled, split

if TYPE_CHECKING:
    from tree_sitter import Node

Scope = tuple[str, ...]

_OPENING = re.compile(
    r"(?:await )?([xf]?)(it|test|specify|describe|suite|context|before(?:Each|All)?|after(?:Each|All)?)\s*+[.(]"
)
_GROUPS = ("describe", "suite", "context")
_NO_TESTS = ("extend", "use", "setTimeout", "configure")


def units(flat: Flattener) -> Iterator[Unit]:
    return _block(flat, flat.source.root, (), (), [])


def _block(flat: Flattener, block: "Node", scope: Scope, guards: Guards, given: list[Statement]) -> Iterator[Unit]:
    """`given` are the steps of the loops that make these tests."""
    for node in parts(block) if block.type in ("program", "statement_block") else [block]:
        inner = node.child_by_field_name("declaration") or node
        if imports := list(_imports(flat, inner, scope)):
            yield from imports
        elif inner.type in ("function_declaration", "class_declaration"):
            name = "".join(flat.tokens(inner.child_by_field_name("name")))
            steps = list(_function(flat, inner, ()) if inner.type[0] == "f" else flat.steps(inner))
            yield Unit(Kind.FUNCTION, name, scope, flat.source.path, first_line(inner), steps)
        else:
            yield from _statement(flat, inner, scope, guards, given)


def _statement(flat: Flattener, node: "Node", scope: Scope, guards: Guards, given: list[Statement]) -> Iterator[Unit]:
    taken: list[tuple[Node, Guards]] = []

    def take(statement: "Node", around: Guards) -> bool:
        call = _opening(flat, statement)
        taken.extend([(call, around)] if call else [])
        return call is not None

    flat.divert = take
    steps = list(flat.steps(node, guards))
    flat.divert = lambda statement, around: False
    for call, around in taken:
        yield from _opened(flat, call, scope, around, [*given, *steps])
    if not taken:
        yield from loose(steps, scope)


def _opening(flat: Flattener, node: "Node") -> "Node | None":
    """The call of `it`, `describe` or a hook that this statement is."""
    while node.type in ("expression_statement", "await_expression") and parts(node):
        node = parts(node)[0]
    head = flat.source.text[node.start_byte : node.start_byte + 40].decode(errors="replace")
    if node.type != "call_expression" or not _OPENING.match(head):
        return None
    return None if head.partition(".")[2].startswith(_NO_TESTS) else node


def _opened(flat: Flattener, call: "Node", scope: Scope, guards: Guards, given: list[Statement]) -> Iterator[Unit]:
    callee, listed = call.child_by_field_name("function"), call.child_by_field_name("arguments")
    opening = _OPENING.match(flat.source.of(call)[:40])
    if callee is None or listed is None or opening is None:
        return
    arguments, word = parts(listed), opening[2]
    steps = [*given, *_modifiers(flat, callee)]
    if opening[1]:
        steps.append(flat.step(Role.MARK, (".", "skip" if opening[1] == "x" else "only"), call))
    links = flat.tokens(callee)[:3]
    word = links[2] if len(links) == 3 and _OPENING.match(f"{links[2]}(") else word
    is_hook = word.startswith(("before", "after"))
    title = word if is_hook or not arguments else _title(flat, arguments.pop(0))
    function = next((each for each in arguments if each.type in FUNCTIONS), None)
    for each in (each for each in arguments if each != function):
        steps += _options(flat, each)
    path, line = flat.source.path, first_line(call)
    if word in _GROUPS:
        yield Unit(Kind.AMBIENT, "", (*scope, title), path, line, steps)
        if body := function.child_by_field_name("body") if function else None:
            yield from _block(flat, body, (*scope, title), guards, [])
        return
    if function:
        steps += _function(flat, function, guards)
    elif not arguments:
        steps.append(flat.step(Role.MARK, (".", "todo"), call))
    yield Unit(Kind.HOOK if is_hook else Kind.TEST, title, scope, path, line, steps)


def _title(flat: Flattener, node: "Node") -> str:
    tokens = flat.tokens(node)
    return content(tokens[0]) if len(tokens) == 1 and is_string(tokens[0]) else f"${{{spelled(tokens)}}}"


def _options(flat: Flattener, node: "Node") -> Iterator[Statement]:
    tokens = flat.tokens(node)
    if node.type == "object":
        yield from (flat.step(Role.MARK, each, node) for each in split(tokens[1:-1]))
    else:
        yield flat.step(Role.MARK, ("timeout", ":", *tokens) if node.type == "number" else tokens, node)


def _modifiers(flat: Flattener, node: "Node | None") -> Iterator[Statement]:
    """Of a chain such as `it.skipIf(x).each([…])`."""
    while node is not None and node.type in ("call_expression", "member_expression"):
        given = node.child_by_field_name("arguments")
        member = node.child_by_field_name("function") or node
        name = flat.tokens(member.child_by_field_name("property"))
        table = flat.table(next(iter(parts(given)), None)) if given and name in (("each",), ("for",)) else None
        if given and given.type == "template_string":
            rows = (of_line(each.replace("${", "{")) for each in flat.source.of(given)[1:-1].splitlines())
            yield from (flat.step(Role.ROW, each, given) for each in rows if each)
        else:
            yield flat.step(Role.MARK, (".", *name, *flat.tokens(given, [table.id] if table else [])), node)
            yield from flat.rows(table) if table else ()
        node = member.child_by_field_name("object")


def _function(flat: Flattener, node: "Node", guards: Guards) -> Iterator[Statement]:
    listed = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
    for each in (parts(listed) if listed.type == "formal_parameters" else [listed]) if listed else ():
        tokens = flat.tokens(each)
        yield flat.step(Role.PLAIN if "=" in tokens else Role.PARAMETER, tokens, each)
    yield from flat.steps(node.child_by_field_name("body"), guards)


def _imports(flat: Flattener, node: "Node", scope: Scope) -> Iterator[Unit]:
    if node.type not in ("import_statement", "lexical_declaration", "variable_declaration"):
        return
    tokens = flat.tokens(node)
    if node.type != "import_statement" and tokens[-5:-2] != ("=", "require", "("):
        return
    module = next((each for each in reversed(tokens) if is_string(each)), '""')
    bound = [each for each in walk(node) if each.type.endswith(("identifier", "identifier_pattern"))]
    found = False
    for each in bound:
        name, after = flat.source.of(each), each.next_sibling
        if is_name(name) and name != "require" and not (after and after.type in ("as", ":")):
            whole = each.parent if each.parent and each.parent.type in ("import_specifier", "pair_pattern") else each
            step, found = flat.step(Role.IMPORT, ("import", *flat.tokens(whole), "from", module), each), True
            yield Unit(Kind.VALUE, name, scope, step.path, step.line, [step])
    if not found:
        step = flat.step(Role.IMPORT, ("import", module), node)
        yield Unit(Kind.AMBIENT, "", scope, step.path, step.line, [step])

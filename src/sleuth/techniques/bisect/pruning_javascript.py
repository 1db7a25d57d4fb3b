"""Cuts a JavaScript or TypeScript test file down to one test and what that uses."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sleuth.codebase.syntax import parse_tree

if TYPE_CHECKING:
    from tree_sitter import Node

_CALL = re.compile(rb"(?:(describe|suite|context|test\.describe)|it|test|specify)\b(?!\.(?:before|after|use|extend))")
_PLACEHOLDER = re.compile(r"%[a-zA-Z#$]|\$\{[^}]*\}|\$[\w.]+|\\.")
_WORD = re.compile(rb"[\w$]+")
_DECLARATIONS = ("lexical_declaration", "variable_declaration", "function_declaration", "class_declaration")
_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier_pattern")


def pruned_javascript(grammar: str, text: str, test: str) -> str:
    """`test` holds the titles of the test and of its suites. What goes is blanked, so the rest keeps its place."""
    source = bytearray(text.encode(errors="surrogateescape"))
    root = parse_tree(grammar, bytes(source)).root_node
    others, has_the_test = _other_tests(root, test)
    if root.has_error or not has_the_test:
        return text
    _blank(source, others)
    optional = {each: names for statement in root.named_children for each, names in _definitions(statement)}
    rest = bytearray(source)
    _blank(rest, optional)
    used = set(_WORD.findall(bytes(rest)))
    while wanted := [each for each, names in optional.items() if not used.isdisjoint(names)]:
        for each in wanted:
            del optional[each]
            used.update(_WORD.findall(each.text or b"") if each.type != "import_statement" else ())
    _blank(source, optional)
    _blank(source, (part for each in root.named_children for part in _unused_names(each, used)))
    return source.decode(errors="surrogateescape")


def _other_tests(block: "Node", test: str) -> "tuple[list[Node], bool]":
    """The tests and suites in `block` that are not on the way to `test`, and whether any is."""
    others, is_inside = [], False
    for statement in (each for each in block.named_children if each.type == "expression_statement"):
        call, found = statement.named_children[0], _CALL.match(statement.text or b"")
        listed = call.child_by_field_name("arguments") if call.type == "call_expression" else None
        if not (found and listed and listed.named_children):
            continue
        bodies = [body for each in listed.named_children if (body := each.child_by_field_name("body"))]
        if not _may_name(listed.named_children[0], test):
            others.append(statement)
        elif found[1] and bodies:
            inner, holds = _other_tests(bodies[-1], test)
            others += inner
            is_inside |= holds
        else:
            is_inside = True
    return others, is_inside


def _may_name(title: "Node", test: str) -> bool:
    if title.type not in ("string", "template_string"):
        return True
    parts = _PLACEHOLDER.split((title.text or b"")[1:-1].decode(errors="replace").strip())
    # Mocha joins titles with a space.
    joint = " [>›] " if re.search(" [>›] ", test) else " "
    ends = ".*".join(map(re.escape, parts if len(parts) < 2 else (parts[0], parts[-1])))
    return all(part in test for part in parts) and bool(re.search(f"(?:^|{joint}){ends}(?:$|{joint})", test))


def _definitions(statement: "Node") -> "Iterator[tuple[Node, set[bytes]]]":
    """The statement with the names that it binds, if it is needed only for them."""
    if statement.type == "import_statement":
        heads = [each for each in statement.named_children if each.type == "import_clause"]
    elif statement.type in _DECLARATIONS:
        parts = (statement, *(each for each in statement.named_children if each.type == "variable_declarator"))
        heads = [name for each in parts if (name := each.child_by_field_name("name"))]
    else:
        return
    names = {each.text or b"" for head in heads for each in _within(head) if each.type in _NAMES}
    # JSX calls React without naming it.
    if names and b"React" not in names:
        yield statement, names


def _unused_names(statement: "Node", used: set[bytes]) -> "Iterator[Node]":
    """A module that lacks an imported name does not load."""
    for each in _within(statement) if statement.type == "import_statement" else ():
        if each.type == "import_specifier" and each.named_children[-1].text not in used:
            yield each
            if each.next_sibling and each.next_sibling.type == ",":
                yield each.next_sibling


def _within(node: "Node") -> "Iterator[Node]":
    waiting = [node]
    while waiting:
        yield (each := waiting.pop())
        waiting += each.named_children


def _blank(source: bytearray, nodes: "Iterable[Node]") -> None:
    for each in nodes:
        source[each.start_byte : each.end_byte] = re.sub(rb"[^\r\n]", b" ", source[each.start_byte : each.end_byte])

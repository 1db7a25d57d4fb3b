"""Makes a scratch version whose exported functions report their calls. No line moves, but for one on top in TypeScript.

Changing the source reaches the functions whatever loads, compiles or bundles them.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sleuth.codebase.encoding import with_line_feeds
from sleuth.codebase.kinds import language_of
from sleuth.codebase.nodes import text_of
from sleuth.codebase.repository import Repository
from sleuth.codebase.syntax import grammar_of, parse_tree
from sleuth.repair.proposal import Edit, contents, edited

if TYPE_CHECKING:
    from tree_sitter import Node

_VALUES = ("arrow_function", "function_expression")
_UNSTEADY = re.compile(rb"Date\.now|new Date\(\)|Math\.random|random(?:UUID|Bytes|Int)|performance\.now|process\.cwd")


@dataclass(frozen=True, slots=True)
class Export:
    name: str
    is_default: bool
    function: "Node"


def wrapped(repository: Repository, fix: Sequence[Edit], paths: Sequence[str]) -> list[Edit]:
    """The edits that make the fix, and wrap the functions of these files."""
    fixed, edits = contents(fix, repository), [each for each in fix if each.path not in paths]
    for path in paths:
        old = repository.read_bytes(path) or b""
        new = fixed.get(path, old)
        if new or path in fixed:
            edits.append(Edit(path, 0, len(old), new and _with_reports(path, new)))
    return edits


def top_level(path: str, source: bytes) -> "list[Node]":
    return parse_tree(grammar_of(path) or "javascript", with_line_feeds(path, source)).root_node.named_children


def _with_reports(path: str, source: bytes) -> bytes:
    is_typed = language_of(path) == "typescript"
    statements, edits = top_level(path, source), []
    functions = dict(_functions(statements))
    for export in {each.function.start_byte: each for each in _exports(statements, functions)}.values():
        node, body = export.function, export.function.child_by_field_name("body")
        about = {"file": path, "name": export.name, "export": "default" if export.is_default else "named"}
        names, listed = _parameters(node), text_of(node.child_by_field_name("parameters"))
        # `map` and its like give a callback more than it takes.
        arity = None if "..." in listed or "arguments" in text_of(body) else len(names)
        told = json.dumps(about | {"parameters": names, "arity": arity, "unsteady": _is_unsteady(node, functions)})
        if node.type in _VALUES:
            hook = _hook("wrap", "<F>(about: unknown, original: F) => F" if is_typed else None)
            ends = (node.start_byte, f"{hook}({told}, "), (node.end_byte, ")")
        elif body:
            hook = _hook("call", "<R>(about: unknown, given: unknown, body: () => R) => R" if is_typed else None)
            arrow = "async () =>" if node.children[0].type == "async" else "() =>"
            ends = (body.start_byte, f"{{ return {hook}({told}, arguments, {arrow} "), (body.end_byte, "); }")
        else:
            continue
        edits += [Edit(path, at, at, text.encode()) for at, text in ends]
    if edits and is_typed:
        top = source.find(b"\n") + 1 if source.startswith(b"#!") else 3 * source.startswith(b"\xef\xbb\xbf")
        edits.append(Edit(path, top, top, b"// @ts-nocheck\n"))
    return edited(source, edits) or source


def _hook(name: str, signature: str | None) -> str:
    hook = f"globalThis.__sleuth_calls__.{name}"
    return f"({hook} as {signature})" if signature else hook


def _functions(statements: "Sequence[Node]") -> "Iterator[tuple[str, Node]]":
    for statement in statements:
        node = statement.child_by_field_name("declaration") or statement
        if node.type == "function_declaration":
            yield text_of(node.child_by_field_name("name")), node
        for each in node.named_children if node.type in ("lexical_declaration", "variable_declaration") else ():
            value = each.child_by_field_name("value")
            if value and value.type in _VALUES:
                yield text_of(each.child_by_field_name("name")), value


def _exports(statements: "Sequence[Node]", functions: "dict[str, Node]") -> Iterator[Export]:
    for name, value in (each for statement in statements for each in _exported(statement)):
        function = functions.get(text_of(value)) if value.type.endswith("identifier") else value
        if function and function.type in (*_VALUES, "function_declaration", "method_definition"):
            own = text_of(value if value is not function else function.child_by_field_name("name"))
            is_plain = not any(each.type in ("*", "get", "set") for each in function.children)
            if is_plain and re.fullmatch(r"[A-Za-z_$][\w$]*", name or own or "run"):
                yield Export(name or own or "run", not name, function)


def _exported(statement: "Node") -> "Iterator[tuple[str, Node]]":
    """Each with its outside name, which is empty for the default export."""
    if statement.type == "export_statement" and not statement.child_by_field_name("source"):
        is_default = any(each.type == "default" for each in statement.children)
        yield from (("" if is_default else name, node) for name, node in _functions([statement]))
        if value := statement.child_by_field_name("value"):
            yield "", value
        clauses = (each for each in statement.named_children if each.type == "export_clause")
        for each in (each for clause in clauses for each in clause.named_children if each.type == "export_specifier"):
            outside = text_of(each.named_children[-1])
            yield "" if outside == "default" else outside, each.named_children[0]
    elif statement.type == "expression_statement" and statement.named_children[0].type == "assignment_expression":
        target, value = statement.named_children[0].named_children[0], statement.named_children[0].named_children[-1]
        if not (found := re.fullmatch(r"module\.exports|(?:module\.)?exports\.([\w$]+)", text_of(target))):
            return
        if found[1] or value.type != "object":
            yield found[1] or "", value
            return
        for each in value.named_children:
            key = each.child_by_field_name("key") or each.child_by_field_name("name") or each
            yield text_of(key), each.child_by_field_name("value") or each


def _parameters(function: "Node") -> list[str]:
    listed = function.child_by_field_name("parameters")
    nodes = listed.named_children if listed else [function.child_by_field_name("parameter")]
    texts = (text_of(each) for each in nodes if each and each.type != "comment")
    texts = (each for each in texts if not re.match(r"this\b", each))
    return [found[0] if (found := re.match(r"[A-Za-z_$][\w$]*", each)) else "" for each in texts]


def _is_unsteady(function: "Node", functions: "dict[str, Node]") -> bool:
    """It, or a function of its file that it names, may read the clock or draw lots."""
    named = set(re.findall(r"[\w$]+", text_of(function)))
    nodes = (function, *(node for name, node in functions.items() if name in named))
    return any(_UNSTEADY.search(each.text or b"") for each in nodes)

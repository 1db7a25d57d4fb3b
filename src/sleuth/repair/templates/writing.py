"""New code, in the style of the file that it goes into."""

from collections.abc import Sequence

from sleuth.repair.templates.nodes import Node, string_of
from sleuth.repair.templates.source import File, Splice

_LAZY = ("comprehension", "lambda", "elif_clause", "except_clause", "case_clause", "class", "function")
_LOOSE = ("assignment", "return_statement", "argument_list", "arguments", "keyword_argument", "pair", "list", "update")


def replace(node: Node, text: str) -> Splice:
    return Splice(node.file, node.start, node.end, text)


def prefix(node: Node, text: str) -> Splice:
    return Splice(node.file, node.start, node.start, text)


def suffix(node: Node, text: str) -> Splice:
    return Splice(node.file, node.end, node.end, text)


def replace_loosely(node: Node, text: str) -> Splice:
    """With an expression of low precedence, in parentheses where its place needs them."""
    parent = node.parent
    is_free = parent.kind in (*_LOOSE, "parenthesized_expression", "expression_statement", "template_substitution")
    is_body = parent.kind in ("function", "comprehension") and parent.field("body") == node
    is_iterated = parent.kind == "loop" and parent.right == node
    return replace(node, text if is_free or is_body or is_iterated else f"{opening(node)}{text})")


def opening(node: Node) -> str:
    """A parenthesis before `node`. Without semicolons, one that starts a statement would call the line above."""
    is_first = node.statement.start == node.start and node.statement.parent.child(0) != node.statement
    return (
        ";("
        if is_first and not node.file.is_python and not node.file.semicolon and node.statement.parent.kind == "block"
        else "("
    )


def add_argument(call: Node, text: str) -> Splice:
    listed = call.field("arguments")
    if listed.kind == "comprehension":
        return replace(listed, f"({listed.text}, {text})")
    if not call.arguments:
        return replace(listed, f"({text})")
    last = call.arguments[-1]
    return suffix(last, f",\n{call.file.indent_of(last)}{text}" if call.file.starts_line(last) else f", {text}")


def add_to(names: list[Node], name: str) -> Splice:
    """In its place, if the names are in order."""
    file = names[0].file
    gap = f",\n{file.indent_of(names[-1])}" if file.starts_line(names[-1]) else ", "
    following = next((each for each in names if each.text > name), None)
    if following and [each.text for each in names] == sorted(each.text for each in names):
        return prefix(following, name + gap)
    return suffix(names[-1], gap + name)


def quoted(file: File, text: str) -> str:
    """`text` is as it stands in source code, with its escapes."""
    quote = next((each for each in (file.quote, '"', "'") if each not in text), None)
    return f"{quote}{text}{quote}" if quote else repr(text)


def fitted(value: str, place: Node) -> str:
    """Before Python 3.12, a string inside an f-string needs the other quotes."""
    outer = place.inside("string").text[-1:] if place.file.is_python else ""
    return value.replace(outer, "'" if outer == '"' else '"') if outer else value


def restyled(literal: Node, file: File) -> str:
    text = string_of(literal)
    return quoted(file, text) if text is not None and literal.text[0] in "'\"" and "\n" not in text else literal.text


def null(file: File) -> str:
    return "None" if file.is_python else "null"


def conditional(file: File, condition: str, then: str, otherwise: str) -> str:
    return f"{then} if {condition} else {otherwise}" if file.is_python else f"{condition} ? {then} : {otherwise}"


def if_lines(file: File, condition: str, action: str) -> list[str]:
    action += file.semicolon
    if file.is_python:
        return [f"if {condition}:", file.step + action]
    return [f"if ({condition}) {{", file.step + action, "}"] if file.has_braces else [f"if ({condition}) {action}"]


def can_precede(node: Node) -> bool:
    """Whether `node` is evaluated just once whenever its statement is, and in the same scope."""
    stop = _arrow_body(node) or node.statement
    for inner in (node, *node.ancestors()):
        if inner == stop:
            return True
        outer = inner.parent
        if outer.kind in _LAZY or outer.type == "else_clause" or _is_conditional(inner, outer):
            return False
    return False


def before(node: Node, lines: Sequence[str]) -> list[Splice]:
    """Statements that run just before the one that holds `node`."""
    file = node.file
    if body := _arrow_body(node):
        indent = file.indent_of(body.parent)
        arrow = file.data.rfind(b"=>", body.parent.start, body.start) + 2
        inserted = "".join(f"\n{indent}{file.step}{line}" for line in (*lines, "return "))
        return [Splice(file, arrow, body.start, f" {{{inserted}"), suffix(body, f"{file.semicolon}\n{indent}}}")]
    statement = node.statement
    indent, block = file.indent_of(statement), statement.parent
    if block.kind == "block" and file.starts_line(statement):
        at = file.span(_first_line(statement))[0]
        return [Splice(file, at, at, "".join(f"{indent}{line}\n" if line else "\n" for line in lines))]
    if block.kind == "block" and not file.is_python:
        return [prefix(statement, " ".join(line.strip() for line in lines) + (" " if file.semicolon else "; "))]
    indent = file.indent_of(block.parent if file.is_python else block)
    inserted = "".join(f"\n{indent}{file.step}{line}" for line in (*lines, ""))
    gap = len(file.data[: statement.start].rstrip())
    if file.is_python:
        return [Splice(file, gap, statement.start, inserted)]
    return [Splice(file, gap, statement.start, f" {{{inserted}"), suffix(statement, f"\n{indent}}}")]


def after(statement: Node, lines: Sequence[str]) -> Splice:
    file = statement.file
    if not file.is_python and not file.starts_line(statement) and statement.parent.parent:
        return suffix(statement, ("" if statement.text.endswith((";", "}")) else ";") + " " + " ".join(lines))
    at = file.span(file.line_at(statement.end - 1))[1]
    return Splice(file, at, at, "".join(f"\n{file.indent_of(statement)}{line}" if line else "\n" for line in lines))


def at_start(function: Node, lines: Sequence[str]) -> list[Splice]:
    """After a docstring, a directive, a declaration of scope and a call of `super`. Empty if there is no such place."""
    body = function.field("body")
    if body.kind != "block":
        return before(body, lines) if function.type == "arrow_function" else []
    for statement in body.children:
        is_preamble = statement.bare.kind in ("string", "global_statement", "nonlocal_statement")
        if not is_preamble and statement.bare.callee.type != "super":
            return before(statement, lines)
    if body.children:
        return [after(body.child(-1), lines)]
    indent = body.file.indent_of(function)
    inside = "".join(f"\n{indent}{body.file.step}{line}" for line in lines)
    return [Splice(body.file, body.start + 1, body.start + 1, inside + ("" if "\n" in body.text else f"\n{indent}"))]


def indented(statement: Node) -> list[str]:
    """Its lines with its last comment, one level deeper, less its own indentation. Empty if a string would change."""
    file = statement.file
    if any(each.kind == "string" and "\n" in each.text for each in statement.walk()) or not file.starts_line(statement):
        return []
    lines = file.between(statement.start, file.span(file.line_at(statement.end - 1))[1]).split("\n")
    return [file.step + line.removeprefix(file.indent_of(statement)) if line.strip() else "" for line in lines]


def replace_lines(statement: Node, lines: Sequence[str]) -> Splice:
    file, (first, *rest) = statement.file, lines
    text = first + "".join(f"\n{file.indent_of(statement)}{line}" if line else "\n" for line in rest)
    return Splice(file, statement.start, file.span(file.line_at(statement.end - 1))[1], text)


def _arrow_body(node: Node) -> Node:
    body = node.function.field("body")
    is_expression = node.function.type == "arrow_function" and body.kind != "block" and body.holds(node)
    return body if is_expression else Node(node.file)


def _is_conditional(inner: Node, outer: Node) -> bool:
    if outer.type == "boolean_operator" or (outer.kind == "binary" and outer.operator in ("&&", "||", "??")):
        return outer.right == inner
    if outer.type in ("conditional_expression", "ternary_expression"):
        return outer.child(1 if outer.file.is_python else 0) != inner
    return outer.kind == "loop" and outer.right != inner


def _first_line(statement: Node) -> int:
    """A comment stays with the statement below it."""
    file, line = statement.file, statement.line
    while statement.parent.parent and file.between(*file.span(line - 1)).lstrip().startswith(("#", "//")) and line > 2:
        line -= 1
    return line

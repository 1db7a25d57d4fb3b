"""From the statements of a Python, JavaScript or Go tree to steps."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from sleuth.codebase.nodes import first_line, is_comment, parts
from sleuth.codebase.source import Source
from sleuth.repair.audit.claims import UNLESS, is_assertion
from sleuth.repair.audit.outline.model import Guard, Role, Statement
from sleuth.repair.audit.tokens import BODY, Tokens, spelled, tidied
from sleuth.repair.audit.vocabulary import EXIT, FAILS, SLEEP

if TYPE_CHECKING:
    from tree_sitter import Node

Guards = tuple[Guard, ...]

FUNCTIONS = frozenset(("arrow_function", "function_expression", "function", "func_literal"))
BLOCKS = frozenset(("block", "statement_block", "statement_list"))
_DEFINITIONS = frozenset(("function_definition", "function_declaration", "method_definition", "class_definition"))
_STRINGS = frozenset(("string", "template_string", "interpreted_string_literal", "raw_string_literal"))
_LOOPS = frozenset(("for_statement", "for_in_statement", "while_statement", "do_statement"))
_SWITCHES = re.compile(r"switch|select_statement|match_statement|case|^(?:else|elif)_clause$")
_LISTS = frozenset(("list", "tuple", "array", "literal_value"))
_OPERATIONS = re.compile(r"operator|binary|unary|ternary|conditional|attribute|member|selector|subscript|^await")
_ITERATED = re.compile(
    r"\b(?:in|of|range) (\w++)\s*+[:){]|parametrize\([^\n]{0,200}?[\"'\])],\s*+(\w++)\s*+[,)]|params=(\w++)"
    r"|\.(?:each|for)\((\w++)\)|\b(\w++)\.forEach\("
)
_TITLES = re.compile(r"\b(?:in |Object\.(?:entries|keys)\()(\w++)\)[^\n]{0,120}?\s++(?:it|test)[.(]")
"""An object is a table only where a test is made of each of its keys."""


class Flattener:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.divert: Callable[[Node, Guards], bool] = lambda node, guards: False
        """Is offered each statement, and may take it."""
        text = source.text.decode(errors="replace")
        self._tables = {each[each.lastindex or 0] for each in _ITERATED.finditer(text)}
        self._keyed = set(_TITLES.findall(text))

    def tokens(self, node: "Node | None", without: Collection[int] = ()) -> Tokens:
        return tidied(self._leaves(node, without)) if node else ()

    def step(self, role: Role, tokens: Tokens, node: "Node", guards: Guards = ()) -> Statement:
        return Statement(role, tokens, self.source.path, first_line(node), guards)

    def steps(self, node: "Node | None", guards: Guards = ()) -> Iterator[Statement]:
        if node is None or is_comment(node) or self.divert(node, guards):
            return
        if node.type in BLOCKS or node.type in ("finally_clause", "decorated_definition"):
            for each in parts(node):
                yield from self.steps(each, guards)
        elif node.type == "if_statement":
            yield from self._branches(node, guards)
        elif node.type == "try_statement":
            yield from self._attempt(node, guards)
        elif node.type == "with_statement":
            yield from self._contexts(node, guards)
        elif node.type in _LOOPS:
            yield from self._loop(node, guards)
        elif node.type in _DEFINITIONS:
            body = node.child_by_field_name("body")
            head = self.tokens(node, [body.id] if body else [])
            yield self.step(Role.PLAIN, head, node, guards)
            yield from self.steps(body, (*guards, Guard(Role.CALLBACK, head)))
        elif _SWITCHES.search(node.type):
            yield from self._cases(node, guards)
        else:
            yield from self._simple(node, guards)

    def rows(self, table: "Node", guards: Guards = ()) -> list[Statement]:
        return [self.step(Role.ROW, self.tokens(each), each, guards) for each in parts(table)]

    def table(self, node: "Node | None") -> "Node | None":
        """The list of cases that an expression spells out, if it does."""
        while node and node.type in ("expression_list", "as_expression", "parenthesized_expression"):
            node = next(iter(parts(node)), None)
        if node and node.type == "composite_literal":
            node = node.child_by_field_name("body")
        return node if node and node.type in _LISTS else None

    def _leaves(self, root: "Node", without: Collection[int]) -> Iterator[str]:
        pending = [root]
        while pending:
            node = pending.pop()
            kind = node.type
            if node.id in without:
                yield BODY
            elif kind in _STRINGS and node.is_named:
                yield _string(self.source.of(node))
            elif is_comment(node) or kind in ("type_annotation", "line_continuation"):
                continue
            elif kind in ("not in", "is not"):
                yield kind
            elif not node.child_count or kind == "regex":
                yield from filter(None, [self.source.of(node).strip()])
            elif _is_needless(node):
                pending.extend(reversed(parts(node)))
            else:
                pending.extend(reversed(node.children))

    def _simple(self, node: "Node", guards: Guards) -> Iterator[Statement]:
        tokens = self.tokens(node)
        if not tokens or tokens in (("pass",), ("...",)) or (len(tokens) == 1 and tokens[0].endswith('"')):
            return
        if node.type in ("import_statement", "import_from_statement"):
            yield self.step(Role.IMPORT, tokens, node, guards)
            return
        shape = self.step(Role.PLAIN, tokens, node).shape
        if is_assertion(shape) or FAILS.match(shape):
            yield self.step(Role.ASSERTION, tokens, node, guards)
            return
        bodies, table = list(self._bodies(node)), self._assigned_table(node)
        if table:
            bodies = [each for each in bodies if not table.start_byte <= each.start_byte < table.end_byte]
        if bodies or table:
            tokens = self.tokens(node, [each.id for each in (*bodies, table) if each])
        yield self.step(Role.EXIT if EXIT.match(shape) else Role.PLAIN, tokens, node, guards)
        yield from self.rows(table, guards) if table else ()
        for body in bodies:
            yield from self.steps(body, (*guards, Guard(Role.CALLBACK, tokens)))

    def _bodies(self, node: "Node") -> "Iterator[Node]":
        """Those of the functions that a statement spells out. A mere expression stays in it, unless it asserts."""
        pending = [node]
        while pending:
            each = pending.pop()
            body = each.child_by_field_name("body") if each.type in FUNCTIONS else None
            if body and (body.type in BLOCKS or re.match(r"(?:expect|assert|it|test)\b", self.source.of(body))):
                yield body
            else:
                pending.extend(reversed(each.named_children))

    def _assigned_table(self, node: "Node") -> "Node | None":
        for _ in range(3):
            field = node.child_by_field_name
            name, value = field("left") or field("name"), field("right") or field("value")
            if name and value and value.type == "object":
                return value if self.source.of(name) in self._keyed else None
            if name and value:
                return self.table(value) if self.source.of(name) in self._tables else None
            node = next(iter(parts(node)), node)
        return None

    def _branches(self, node: "Node", guards: Guards) -> Iterator[Statement]:
        yield from self.steps(node.child_by_field_name("initializer"), guards)
        condition = self.tokens(node.child_by_field_name("condition"))
        inner = (*guards, Guard(Role.BRANCH, condition))
        body = list(self.steps(node.child_by_field_name("consequence"), inner))
        failing = next((at for at, each in enumerate(body) if each.guards == inner and FAILS.match(each.shape)), None)
        if failing is None:
            yield self.step(Role.BRANCH, ("if", *condition), node, guards)
            yield from body
        else:
            yield from body[:failing]
            yield self.step(Role.ASSERTION, (UNLESS, *condition), node, guards)
        otherwise = guards if failing is not None else (*guards, Guard(Role.BRANCH, ("else", *condition)))
        for each in node.children_by_field_name("alternative"):
            if each.type == "elif_clause":
                yield from self._branches(each, otherwise)
            else:
                for inside in parts(each) if each.type == "else_clause" else [each]:
                    yield from self.steps(inside, otherwise)

    def _cases(self, node: "Node", guards: Guards) -> Iterator[Statement]:
        inside = [each for each in parts(node) if _is_statement(each)]
        head = tuple(each for each in self.tokens(node, [each.id for each in inside]) if each != BODY)
        yield self.step(Role.BRANCH, head, node, guards)
        for each in inside:
            yield from self.steps(each, (*guards, Guard(Role.BRANCH, head)))

    def _attempt(self, node: "Node", guards: Guards) -> Iterator[Statement]:
        handled: list[Statement] = []
        inner = guards
        for clause in (each for each in parts(node) if each.type in ("except_clause", "catch_clause")):
            block = parts(clause)[-1]
            head = self.tokens(clause, [block.id])
            within_it = (*guards, Guard(Role.BRANCH, head))
            body = list(self.steps(block, within_it))
            if not any(each.guards == within_it and FAILS.match(each.shape) for each in body):
                inner = (*guards, Guard(Role.CATCH, ()))
                handled += [self.step(Role.CATCH, head, clause, guards), *body]
            else:
                handled += [each for each in body if not FAILS.match(each.shape)]
        rest = [each for each in parts(node) if each.type in ("else_clause", "finally_clause")]
        last = [step for each in rest for step in self.steps(each, guards)]
        if any(each.role is Role.EXIT for each in last):
            inner = (*guards, Guard(Role.CATCH, ()))
        yield from self.steps(node.child_by_field_name("body"), inner)
        yield from (*handled, *last)

    def _contexts(self, node: "Node", guards: Guards) -> Iterator[Statement]:
        for item in (each for clause in parts(node) if clause.type == "with_clause" for each in parts(clause)):
            tokens = ("with", *self.tokens(item))
            asserts = is_assertion(spelled(tokens))
            if asserts and tokens[-2] == "as":
                tokens = tokens[:-2]
            role = Role.ASSERTION if asserts else Role.CATCH if "suppress" in tokens else Role.CONTEXT
            yield self.step(role, tokens, item, guards)
            guards = (*guards, Guard(role, tokens))
        yield from self.steps(node.child_by_field_name("body"), guards)

    def _loop(self, node: "Node", guards: Guards) -> Iterator[Statement]:
        body, otherwise = node.child_by_field_name("body"), node.child_by_field_name("alternative")
        clause = next((each for each in parts(node) if each.type == "range_clause"), node)
        table = self.table(clause.child_by_field_name("right"))
        table = table if table and parts(table) else None
        head = self.tokens(node, [each.id for each in (body, table, otherwise) if each])
        inside = list(self.steps(body, (*guards, Guard(Role.LOOP, head))))
        others = [each for each in inside if not SLEEP.match(each.shape)]
        leaves = any(each.tokens[0] == "return" for each in others) and _is_in_test(self.source, node)
        if len(others) < len(inside) and not leaves and all(_only_watches(each) for each in others):
            yield self.step(Role.POLL, self.tokens(node), node, guards)
            return
        yield self.step(Role.LOOP, head, node, guards)
        yield from self.rows(table, guards) if table else ()
        yield from inside
        yield from self.steps(otherwise, guards)


def _only_watches(step: Statement) -> bool:
    gives_up = step.tokens[0] == UNLESS and bool(re.search(r"(?i)deadline|time|\bnow\b", step.shape))
    return step.role is Role.BRANCH or step.tokens[0] in ("break", "return") or gives_up


def _is_in_test(source: Source, node: "Node") -> bool:
    """Whether a `return` here would leave a test, and not a helper."""
    outer = node.parent
    while outer and outer.type not in FUNCTIONS and outer.type not in _DEFINITIONS:
        outer = outer.parent
    name = outer.child_by_field_name("name") if outer else None
    return name is None or source.of(name).lower().startswith("test")


def _is_statement(node: "Node") -> bool:
    kind = node.type
    return kind in BLOCKS or kind.endswith(("_statement", "_declaration")) or bool(_SWITCHES.search(kind))


def _is_needless(node: "Node") -> bool:
    """Whether these are brackets that a formatter adds or drops."""
    if node.type == "formal_parameters":
        return node.named_child_count == 1 and node.parent is not None and node.parent.type == "arrow_function"
    if node.type != "parenthesized_expression" or node.parent is None:
        return False
    return not _OPERATIONS.search(node.parent.type) or not any(_OPERATIONS.search(x.type) for x in parts(node))


def _string(text: str) -> str:
    start = next((at for at, sign in enumerate(text) if sign in "\"'`"), 0)
    width = 3 if text[start : start + 3] in ('"""', "'''") and len(text) - start >= 6 else 1
    inner = text[start + width : -width].replace("\r\n", "\n").replace("\\'", "'").replace('\\"', '"')
    return f'{text[:start].lower().replace("u", "")}"{inner}"'

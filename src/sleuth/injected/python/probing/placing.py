"""Where a probe goes in a syntax tree, and the code that it adds. Sleuth asks the same code which lines can be probed.

What is added takes the position of what it precedes, so no line number changes.
"""

from __future__ import annotations

import ast
from typing import Any, Iterator, NamedTuple

HOOK = "__sleuth_probe__"

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_CONSUMERS = frozenset(
    "list tuple set frozenset dict sorted sum min max any all zip map filter enumerate iter bytes join "
    "Counter deque islice chain".split()
)
_STORED = (ast.Name, ast.Attribute, ast.Subscript)


class Spot(NamedTuple):
    """Before `node` in `block`. With no block, before each test of the `while` that `node` is."""

    node: Any
    block: list[Any] | None
    in_class: bool


def spots(tree: ast.AST) -> dict[int, Spot]:
    """For each line, the first thing on it that runs."""
    found: dict[int, Spot] = {}
    for line, spot in _spots(tree, False):
        found.setdefault(line, spot)
    return found


def place(spot: Spot, number: int, expressions: list[str]) -> None:
    """One function gives all the values, by index. A function sees no names of a class body, so there it is None."""
    look: Any = ast.parse("None" if spot.in_class else "lambda __sleuth_at__: None", mode="eval").body
    for at, text in enumerate(() if spot.in_class else expressions):
        choice: Any = ast.parse(f"0 if __sleuth_at__ == {at} else 0", mode="eval").body
        choice.body, choice.orelse = harmless(text).body, look.body
        look.body = choice
    template = f"try: {HOOK}.hit({number}, 0)\nexcept RecursionError: {HOOK}.counts[{3 * number + 2}] = 1"
    statement: Any = ast.parse(template).body[0]
    call = statement.body[0].value
    call.args[1] = look
    for node in ast.walk(statement):
        if "lineno" in node._attributes:
            vars(node).update(lineno=spot.node.lineno, end_lineno=spot.node.lineno, col_offset=0, end_col_offset=0)
    if spot.block is None:
        spot.node.test = ast.copy_location(ast.BoolOp(ast.Or(), [call, spot.node.test]), spot.node.test)
    elif _is_docstring(spot.node):
        spot.block.insert(spot.block.index(spot.node) + 1, statement)
    else:
        spot.block.insert(spot.block.index(spot.node), statement)


def harmless(text: str) -> ast.Expression:
    """The expression, made to raise where it would use up an iterator, and to add no key to a `defaultdict`."""
    tree: ast.Expression = _Guards().visit(ast.parse(f"({text}\n)", mode="eval"))
    return ast.fix_missing_locations(tree)


def _spots(parent: Any, in_class: bool) -> Iterator[tuple[int, Spot]]:
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        block = getattr(parent, field, [])
        for node in block:
            if isinstance(node, _FUNCTIONS):
                first = min(each.lineno for each in (node, *node.decorator_list))
                yield from ((line, Spot(node.body[0], node.body, False)) for line in range(first, node.lineno + 1))
            elif isinstance(node, ast.ExceptHandler):
                yield node.lineno, Spot(node.body[0], node.body, in_class)
            elif isinstance(node, ast.stmt) and not _is_docstring(node) and not _is_preamble(node):
                spot = Spot(node, None if isinstance(node, ast.While) else block, in_class)
                yield from ((each.lineno, spot) for each in (node, *getattr(node, "decorator_list", ())))
            yield from _spots(node, isinstance(node, ast.ClassDef) or (in_class and not isinstance(node, _FUNCTIONS)))


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _is_preamble(node: ast.AST) -> bool:
    """pytest adds imports under names with an `@`, and gives them the line of the file's first statement."""
    if isinstance(node, ast.Import):
        return (node.names[0].asname or "").startswith("@")
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _through(guard: str, node: ast.expr) -> ast.expr:
    if not isinstance(node, _STORED):
        return node
    return ast.Call(ast.Attribute(ast.Name(HOOK, ast.Load()), guard, ast.Load()), [node], [])


class _Guards(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in _CONSUMERS:
            node.args = [_through("unspent", each) for each in node.args]
        elif isinstance(node, ast.comprehension):
            node.iter = _through("unspent", node.iter)
        elif isinstance(node, ast.Starred) and isinstance(node.ctx, ast.Load):
            node.value = _through("unspent", node.value)
        elif isinstance(node, ast.Compare) and isinstance(node.ops[-1], (ast.In, ast.NotIn)):
            node.comparators[-1] = _through("unspent", node.comparators[-1])
        elif isinstance(node, ast.Subscript):
            node.value = _through("unfilled", node.value)
        return node

"""What can be told of a probe in Python without running anything."""

import ast
import sys
import warnings
from collections.abc import Mapping

from sleuth.injected.python.probing.placing import spots

_MUTATING_METHODS = frozenset(
    "append appendleft extend extendleft insert remove pop popleft popitem clear sort reverse rotate add discard "
    "update setdefault difference_update intersection_update symmetric_difference_update move_to_end subtract "
    "put put_nowait get_nowait send throw close write writelines read readline readlines seek truncate acquire "
    "release cancel set set_result set_exception unlink rmdir mkdir write_text write_bytes commit rollback execute "
    "fetchone fetchall save delete heappush heappop shuffle seed setitem delitem setattr system exit _exit kill "
    "__setattr__ __delattr__ __setitem__ __delitem__ __next__ __iadd__ __init__".split()
)
_MUTATING_FUNCTIONS = frozenset("setattr delattr exec eval next input exit quit breakpoint heappush heappop".split())
_OWN_SCOPE = ("locals", "vars", "dir", "super")


def lines_of(content: bytes) -> Mapping[int, int] | None:
    """For each line that a probe suits, or that continues one, that line. None if only a newer Python can read it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            found = spots(ast.parse(content))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    simple = {line: spot.node for line, spot in found.items() if not hasattr(spot.node, "body")}
    inner = {each: line for line, node in simple.items() for each in range(node.lineno, node.end_lineno + 1)}
    return inner | {line: line for line in found}


def flaw_in(expression: str) -> str | None:
    """A clause that follows the expression."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(expression.strip(), mode="eval")
            if flaw := next(filter(None, map(_effect, ast.walk(tree))), None):
                return flaw
            compile(tree, "<probe>", "eval")
    except SyntaxError as error:
        if _assigns(expression):
            return "assigns; a probe only looks, and == compares"
        return f"is not an expression in Python {sys.version_info[0]}.{sys.version_info[1]}: {error.msg}"
    except (ValueError, RecursionError, MemoryError):
        return "is not a Python expression"
    return None


def _assigns(text: str) -> bool:
    try:
        body = ast.parse(text.strip()).body
    except SyntaxError:
        return False
    return any(isinstance(each, ast.Assign | ast.AugAssign | ast.Delete) for each in body)


def _effect(node: ast.AST) -> str | None:
    match node:
        case ast.NamedExpr() | ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return "assigns; a probe only looks"
        case ast.Await() | ast.Yield() | ast.YieldFrom():
            return "would suspend the program"
        case ast.Call(func=ast.Attribute(attr=name)) if name in _MUTATING_METHODS:
            return f"calls {name}(), which changes the program's state"
        case ast.Call(func=ast.Name(id=name)) if name in _MUTATING_FUNCTIONS:
            return f"calls {name}(), which may change the program's state"
        case ast.Call(func=ast.Name(id=name), args=[]) if name in _OWN_SCOPE:
            return f"calls {name}(), which would see the probe's own scope; name the variables instead"
    return None

"""Where a wrong value came from: the dict that lacks the key, and the call that gave None."""

import ast
from collections.abc import Iterator, Sequence

from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.python_source import (
    Function,
    Scope,
    definition,
    final_name,
    own_nodes,
    scopes_at,
    tree_of,
)
from sleuth.triage.patterns.inspectors.scene import Scene
from sleuth.triage.patterns.inspectors.spelling import nearest

MAX_LISTED_KEYS = 6
MAX_BLOCK_DEPTH = 30

_IN_PLACE = ("sort", "reverse", "append", "extend", "insert", "clear", "shuffle")


def key(scene: Scene) -> Iterator[Finding]:
    """The keys of the literal dict that the failing line reads, if it reads only one thing by key."""
    if not (place := scene.raised_at):
        return
    (path, line), wanted = place, scene.get("key")
    scopes = scopes_at(tree_of(scene.sources, path), line)
    reads = [node for node in _on_line(scopes[-1], line) if isinstance(node, ast.Subscript) and _may_read(node, wanted)]
    if len(reads) != 1 or not isinstance(holder := reads[0].value, ast.Name):
        return
    found = definition(scene.sources, path, scopes, holder.id)
    if not found or not isinstance(literal := getattr(found[1], "value", None), ast.Dict):
        return
    keys = {_spelt(each): each for each in literal.keys if isinstance(each, ast.Constant) and _spelt(each)}
    shown = {name: each for name, each in keys.items() if scene.sources.may_show(found[0], each.lineno, name)}
    is_text = f"KeyError: {wanted}" not in scene.text
    if wanted in shown and isinstance(shown[wanted].value, str) != is_text:
        text = f"{holder.id} holds {shown[wanted].value!r}; the key differs only in its type."
        yield Finding(text=text, path=found[0], line=shown[wanted].lineno)
    elif near := nearest(wanted, shown):
        text = f"{holder.id} holds {shown[near.name].value!r}; the key differs {near.difference}."
        yield Finding(text=text, path=found[0], line=shown[near.name].lineno)
    elif wanted not in keys and 0 < len(shown) == len(literal.keys) <= MAX_LISTED_KEYS:
        text = f"{holder.id} is created with the keys {', '.join(repr(each.value) for each in shown.values())}."
        yield Finding(text=text, path=found[0], line=literal.lineno)


def returns_none(scene: Scene) -> Iterator[Finding]:
    """The call that gave the None, and the path on which it does."""
    if not (place := scene.raised_at):
        return
    path, line = place
    scopes = scopes_at(tree_of(scene.sources, path), line)
    values = list(_used_values(_on_line(scopes[-1], line), scene.get("name"), scene.text))
    if len(values) != 1:
        return
    value: ast.AST | None = values[0]
    if isinstance(value, ast.Name):
        found = definition(scene.sources, path, scopes[-1:], value.id)
        value = getattr(found[1], "value", None) if found else None
    if not isinstance(value, ast.Call):
        return
    if callee := _callee(scene, path, scopes, value.func):
        yield from _none_path(*callee)
    elif reason := _known_none(value):
        yield Finding(text=f"The value comes from {reason}.", path=path, line=value.lineno)


def _on_line(scope: Scope, line: int) -> list[ast.AST]:
    """An expression of several lines may be reported on any of them."""
    return [
        node
        for node in own_nodes(scope)
        if (isinstance(node, ast.expr) and node.lineno <= line <= (node.end_lineno or 0))
        or (isinstance(node, ast.stmt) and node.lineno == line)
    ]


def _spelt(constant: ast.Constant) -> str:
    """A text or small whole number as a KeyError prints it, without quotes. Empty for any other."""
    value = constant.value
    return str(value) if isinstance(value, str) or (type(value) is int and abs(value) < 2**64) else ""


def _may_read(node: ast.Subscript, wanted: str) -> bool:
    other_key = isinstance(node.slice, ast.Constant) and _spelt(node.slice) != wanted
    return not isinstance(node.ctx, ast.Store) and not other_key


def _used_values(nodes: list[ast.AST], attribute: str, error: str) -> Iterator[ast.expr]:
    """The expressions whose being None would give this error."""
    for node in nodes:
        match node:
            case ast.Attribute(value=value) if node.attr == attribute:
                yield value
            case ast.Subscript(value=value) if "not subscriptable" in error:
                yield value
            case ast.For(iter=value) if "object is not iterable" in error:
                yield value
            case ast.Assign(targets=[ast.Tuple() | ast.List()], value=value) if "cannot unpack" in error:
                yield value
            case ast.Call(func=ast.Name(id="len"), args=[value]) if "has no len()" in error:
                yield value
            case ast.BinOp() if "unsupported operand" in error:
                yield node.left if "'NoneType' and" in error else node.right


def _callee(scene: Scene, path: str, scopes: list[Scope], called: ast.expr) -> tuple[str, Function] | None:
    match called:
        case ast.Name():
            found = definition(scene.sources, path, scopes, called.id)
        case ast.Attribute(value=ast.Name(id="self")) if len(scopes) > 2 and isinstance(scopes[-2], ast.ClassDef):
            found = definition(scene.sources, path, [scopes[-2]], called.attr)
        case _:
            return None
    return (found[0], found[1]) if found and isinstance(found[1], ast.FunctionDef) else None


def _none_path(path: str, function: Function) -> Iterator[Finding]:
    nodes = list(own_nodes(function))
    # A decorator or a yield decides what the call gives, whatever the body returns.
    if function.decorator_list or any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
        return
    returns = [node for node in nodes if isinstance(node, ast.Return)]
    lead = f"The value comes from {function.name}, which"
    for node in returns:
        if node.value is None or (isinstance(node.value, ast.Constant) and node.value.value is None):
            yield Finding(text=f"{lead} returns None on line {node.lineno}.", path=path, line=node.lineno)
    if _can_finish(function.body, MAX_BLOCK_DEPTH):
        how = "can reach its end without a return" if returns else "has no return"
        yield Finding(text=f"{lead} {how}, and so gives None.", path=path, line=function.lineno)


def _can_finish(block: Sequence[ast.stmt], depth: int) -> bool:
    """Whether control can run off the block's end. In doubt, it cannot."""
    return depth > 0 and all(_can_pass(statement, depth - 1) for statement in block)


def _can_pass(statement: ast.stmt, depth: int) -> bool:
    match statement:
        case (
            ast.Return() | ast.Raise() | ast.Match() | ast.While(test=ast.Constant()) | ast.Assert(test=ast.Constant())
        ):
            return False
        case ast.Expr(value=ast.Call(func=called)):
            return final_name(called) not in ("exit", "abort", "fail", "assert_never")
        case ast.If():
            return _can_finish(statement.body, depth) or _can_finish(statement.orelse, depth)
        case ast.For() | ast.While():
            return _can_finish(statement.orelse, depth)
        case ast.With():
            return _can_finish(statement.body, depth)
        case ast.Try():
            ways = [statement.body + statement.orelse, *(handler.body for handler in statement.handlers)]
            return _can_finish(statement.finalbody, depth) and any(_can_finish(way, depth) for way in ways)
    return True


def _known_none(call: ast.Call) -> str | None:
    if not isinstance(call.func, ast.Attribute):
        return None
    method, owner = call.func.attr, final_name(call.func.value)
    if owner == "re" and method in ("match", "search", "fullmatch"):
        return f"re.{method}, which gives None when the text does not match"
    if (owner, method) in (("os", "getenv"), ("environ", "get")) and len(call.args) + len(call.keywords) == 1:
        return "the environment, which gives None for a variable that is not set"
    if method in _IN_PLACE:
        return f"a call of {method}, which on a list works in place and gives None"
    return None

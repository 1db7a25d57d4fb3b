"""A coroutine or a promise that is used as its result."""

import re
from collections.abc import Iterator

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, Draft, Odds, by_place, called, shown
from sleuth.repair.templates.imports import is_module, standard_import
from sleuth.repair.templates.nodes import Node
from sleuth.repair.templates.situation import Situation
from sleuth.repair.templates.source import Splice

MAX_CALLS = 5
MAX_LEVELS = 3

_SIGN = re.compile(r"coroutine|Promise|never awaited")
_KNOWN = re.compile(
    r"fetch|asyncio\.(?:sleep|gather|wait_for)|Promise\.\w+|(?:fs\.promises|fsp)\.\w+|res(?:ponse)?\.(?:json|text)"
)
_TAKERS = ("run", "gather", "create_task", "ensure_future", "wait_for", "run_until_complete", "all", "race", "rejects")
_HOOKS = re.compile(r"(?:it|test|before\w*|after\w*)\b")


def missing_awaits(situation: Situation) -> Iterator[Draft]:
    is_evident = bool(_SIGN.search(f"{situation.message} {situation.failure.actual}"))
    scopes = dict.fromkeys([*(site.nodes[0].scope for site in situation.sites[:3]), *situation.suspects[:4]])
    found: list[Node] = []
    for scope in scopes:
        calls = [each for each in scope.own("call")[:60] if _is_loose(each) and _is_async(situation, each)]
        lines = [site.line for site in situation.sites if site.file is scope.file] or [0]
        found += sorted(calls, key=lambda call: min(abs(call.line - line) for line in lines))
        if len(calls) > 1:
            yield from _awaited(situation, calls, Odds.FAIR)
    for call in found[:MAX_CALLS]:
        is_near = any(site.nodes[0].scope == call.scope for site in situation.sites)
        yield from _awaited(situation, [call], by_place((not is_evident) + (not is_near), Odds.SURE))
    for call in situation.here("call") if is_evident or situation.says("not iterable") else ():
        yield from _mapped(situation, call)
    for function in situation.suspects[:3] if is_evident else ():
        yield from (draft for call in function.own("call") for draft in _mapped(situation, call))


def _is_async(situation: Situation, call: Node) -> bool:
    if _KNOWN.fullmatch(call.callee.text) and (call.file.is_python == call.callee.text.startswith("asyncio")):
        return True
    for function in situation.project.callees(call):
        promises = not call.file.is_python and re.search(
            r"(?:return|=>) (?:new )?Promise\b|\): Promise<", function.text
        )
        if ("async" in function.tokens and not function.own("yield", "yield_expression")) or promises:
            return True
    return False


def _is_loose(call: Node) -> bool:
    """Whether nothing is seen to wait for it."""
    parent = call.parent
    while parent.type == "parenthesized_expression":
        parent = parent.parent
    if parent.kind in ("await", "list", "comprehension", "with_item", "as_pattern") or call.type == "new_expression":
        return False
    if parent.kind == "member":
        return parent.name not in ("then", "catch", "finally")
    if parent.type in ("arguments", "argument_list"):
        return parent.parent.name not in _TAKERS and parent.parent.parent.name not in ("resolves", "rejects")
    is_returned = parent.type == "return_statement" or parent.kind == "function"
    if call.file.is_python:
        return not is_returned or "async" in call.function.tokens
    return not is_returned or call.function.holds(call.inside("try_statement"))


def _awaited(situation: Situation, calls: list[Node], odds: Odds) -> Iterator[Draft]:
    call, function = calls[0], calls[0].function
    what = shown(call) if len(calls) == 1 else f"the {len(calls)} asynchronous calls"
    why = f"{call.name} is asynchronous, and line {call.line} goes on without waiting for it."
    if (more := _made_async(situation, call, MAX_LEVELS)) is not None:
        splices = [*more, *(splice for each in calls for splice in _await(each))]
        title = f"Await {what}" + (f", and make {called(function)} async" if more else "")
        risk = "What follows now waits for it, and gets its errors."
        risk = f"Every caller of {function.name} must now await it." if more and function.name else risk
        yield Draft("await", BEST, odds, splices, title, why, risk, may_edit_tests=True)
    if call.file.is_python and "async" not in function.tokens:
        splices = [*standard_import(call.file, "asyncio"), *(splice for each in calls for splice in _run(each))]
        risk = "asyncio.run fails where an event loop is running already."
        yield Draft("await", QUICK, odds, splices, f"Run {what} with asyncio.run", why, risk, may_edit_tests=True)


def _mapped(situation: Situation, call: Node) -> Iterator[Draft]:
    if call.name != "map" or not call.arguments or call.file.is_python or call.parent.parent.name == "all":
        return
    given = call.arguments[0]
    inner = given.field("body")
    is_async = "async" in given.tokens or (inner.kind == "call" and _is_async(situation, inner))
    if is_async and (more := _made_async(situation, call, MAX_LEVELS)) is not None:
        text = f"await Promise.all({call.text})"
        splice = writing.replace(call, f"({text})" if call.parent.owner == call else text)
        why, risk = (
            "map with an asynchronous function gives an array of promises.",
            "The first rejection fails them all.",
        )
        yield Draft("await", BEST, Odds.SURE, [*more, splice], "Await the mapped promises with Promise.all", why, risk)


def _await(call: Node) -> list[Splice]:
    if call in (call.parent.owner, call.parent.callee):
        return [writing.prefix(call, f"{writing.opening(call)}await "), writing.suffix(call, ")")]
    return [writing.prefix(call, "await ")]


def _run(call: Node) -> list[Splice]:
    return [writing.prefix(call, "asyncio.run("), writing.suffix(call, ")")]


def _made_async(situation: Situation, call: Node, levels: int) -> list[Splice] | None:
    """What lets `call` be awaited, and the callers in the frames with it. None if nothing can."""
    function, file = call.function, call.file
    if not function:
        return [] if not file.is_python and is_module(file) else None
    if "async" in function.tokens:
        return []
    if not function.name:
        is_test = file.is_test and _HOOKS.match(function.parent.parent.callee.text) and not file.is_python
        return [writing.prefix(function, "async ")] if is_test else None
    # Without a plug-in, pytest does not run a test that is a coroutine.
    is_fixed = function.name.startswith("__") or function.name == "constructor" or (file.is_python and file.is_test)
    if is_fixed or not levels or function.type == "lambda" or {"get", "set"} & set(function.tokens):
        return None
    splices = [writing.prefix(function.label if function.type == "method_definition" else function, "async ")]
    if (annotation := function.field("return_type").child(0)) and file.is_typed and "Promise" not in annotation.text:
        splices.append(writing.replace(annotation, f"Promise<{annotation.text}>"))
    files = dict.fromkeys([file, *(site.file for site in situation.sites)])
    for caller in (each for one in files for each in one.all("call") if each.name == function.name and _is_loose(each)):
        if (more := [] if function.holds(caller) else _made_async(situation, caller, levels - 1)) is None:
            return None
        splices += [*more, *_await(caller)]
    return list(dict.fromkeys(splices))

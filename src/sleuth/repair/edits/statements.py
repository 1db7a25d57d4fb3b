"""A word or a call that is wrong, missing or too many."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sleuth.codebase.nodes import ancestors, parts
from sleuth.repair.edits.expressions import (
    ACCESSES,
    ATOM,
    SUBSCRIPTS,
    Code,
    arguments,
    code,
    is_tested,
    last_name,
    sign_of,
)
from sleuth.repair.edits.scope import SELVES, bound_by, definitions_of, is_read
from sleuth.repair.edits.script import CALLS, FUNCTIONS, Script, function_of, is_field, parent_type
from sleuth.repair.edits.slip import Effect, Rewrite, Slip, instead, over, quote
from sleuth.repair.edits.sorts import Sort, sort_of

_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_FOR_EFFECT = frozenset("add append clear close extend forEach insert print push remove update write __init__".split())
_PURE = frozenset(
    "concat filter lower lstrip map replace replaceAll rstrip slice strip toLowerCase toUpperCase trim upper".split()
)
_NORMALIZING = frozenset("lower lstrip reverse rstrip strip title toLowerCase toUpperCase trim upper".split())
_WRAPPERS = frozenset("abs int list reversed round set sorted str".split())
_ADDED = {
    True: {"{}.strip()": Effect.SPACE, "{}.lower()": Effect.CASE, "{}.upper()": Effect.CASE, "abs({})": Effect.SIGN}
    | {"sorted({})": Effect.ORDER, "{}.copy()": Effect.OTHER},
    False: {"{}.trim()": Effect.SPACE, "{}.toLowerCase()": Effect.CASE, "{}.toUpperCase()": Effect.CASE}
    | {"Math.abs({})": Effect.SIGN, "Math.floor({})": Effect.SCALE, "Math.round({})": Effect.SCALE},
}
_TAKES = {Effect.SPACE: Sort.TEXT, Effect.CASE: Sort.TEXT, Effect.SIGN: Sort.NUMBER, Effect.SCALE: Sort.NUMBER}
_TAKES |= {Effect.ORDER: Sort.OBJECT, Effect.OTHER: Sort.OBJECT}
_STORING = ("assignment", "assignment_expression", "variable_declarator", "return_statement")


def jumps(script: Script, node: Node) -> Iterator[Slip]:
    word = node.children[0] if node.child_count else node
    risk = "It changes which of the later items are handled."
    if node.type in ("break_statement", "continue_statement", "pass_statement") or script.text(node) in (
        "return",
        "return;",
    ):
        exits = (each.type for each in ancestors(node) if each.type in (*_LOOPS, *FUNCTIONS, "switch_body"))
        if next(exits, "") in _LOOPS:
            for new, why in (("continue", "goes on with its next round"), ("break", "ends there")):
                prior = 0 if new == word.type else 0.6 if word.type in ("break", "continue") else 0.2
                yield Slip(
                    "jump", prior, over(word, new), f"Use {new} instead of {word.type}", f"The loop {why}.", risk
                )
    elif node.type == "if_statement" and script.is_python:
        if not node.child_by_field_name("alternative") and not _is_futile_loop(script, node):
            why = "The block is then repeated until its condition is false."
            risk = "The loop never ends for an input that keeps the condition true."
            yield Slip("jump", 0.3, over(word, "while"), "Repeat with while instead of if", why, risk)
        before = node.prev_named_sibling
        if before and before.type == "if_statement" and parts(before)[-1].type != "else_clause":
            why, risk = "The block is then skipped when an earlier one ran.", "An input that needs both gets one."
            yield Slip("branch", 0.08, over(word, "elif"), "Use elif instead of if", why, risk)
    elif node.type == "elif_clause":
        why, risk = "The condition is then tested even when an earlier block ran.", "An input may now get both blocks."
        yield Slip("branch", 0.08, over(word, "if"), "Use if instead of elif", why, risk)
    elif node.type == "for_in_statement" and (token := node.child_by_field_name("operator")):
        new, prior = ("of", 0.6) if token.type == "in" else ("in", 0.05)
        why, risk = "for…in gives the keys, and for…of the values.", "Only an iterable can follow of."
        yield Slip("sibling", prior, over(token, new), f"Loop with {new} instead of {token.type}", why, risk)


def _is_futile_loop(script: Script, node: Node) -> bool:
    """Whether repeating the block is pointless: it leaves, or touches nothing that the condition reads."""
    body = node.child_by_field_name("consequence")
    if not parts(body) or parts(body)[-1].type != "expression_statement":
        return True
    changed = re.findall(r"(\w{1,60})(?: [-+*/]{0,2}= |\.pop|\.append)", script.text(body))
    return set(changed).isdisjoint(re.findall(r"\w++", script.field(node, "condition")))


def results(script: Script, node: Node) -> Iterator[Slip]:
    """A value that is computed and thrown away."""
    if node.type != "expression_statement" or len(parts(node)) != 1:
        return
    value, function = parts(node)[0], function_of(node)
    name, at = last_name(script, value), node.start_byte
    if "assignment" in value.type or value.type in ("yield", "yield_expression", "update_expression", "ellipsis"):
        return
    callee = value.child_by_field_name("function")
    owner = parts(callee)[0] if callee and callee.type in ACCESSES else None
    if owner and name in _PURE and owner.type in ("identifier", *ACCESSES):
        title = f"Assign the result of {name} to {quote(script, owner, 'its object')}"
        why, risk = f"The result of {name} is thrown away.", "Later code sees the new value."
        yield Slip("result", 2, Rewrite(at, at, f"{script.text(owner)} = "), title, why, risk)
    following = [each for each in parts(node.parent) if each.start_byte > at]
    if function and not following and script.field(function, "name") not in ("__init__", "constructor"):
        is_idle = value.type not in (*CALLS, "await", "await_expression") or name in _PURE
        has_returns = re.search(r"\breturn [^\s;]", script.text(function))
        is_last = node.end_byte >= parts(function.child_by_field_name("body"))[-1].end_byte
        prior = (
            3 if is_idle else 0.02 if name in _FOR_EFFECT else (0.6 if is_last else 0.2) * (1 if has_returns else 0.5)
        )
        title = f"Return {quote(script, value, 'the value')}"
        why, risk = "Its value is computed and not returned.", "The function ends there, and callers get that value."
        yield Slip("return", prior, Rewrite(at, at, "return "), title, why, risk, Effect.RESULT)


def calls(script: Script, node: Node) -> Iterator[Slip]:
    given, name, callee = arguments(node), last_name(script, node), node.child_by_field_name("function")
    kept = None
    if callee and callee.type in ACCESSES and name in _NORMALIZING and not given:
        kept = parts(callee)[0]
    elif callee and len(given) == 1 and script.text(callee).removeprefix("Math.") in _WRAPPERS:
        kept = given[0] if given[0].type not in ("list_splat", "spread_element", "keyword_argument") else None
    if kept and parent_type(node) != "expression_statement":
        why, risk = f"The value is then used without {name}.", f"Some input that no test has may need {name}."
        rewrite = instead(script, node, code(script, kept))
        yield Slip("dropped-call", 0.3, rewrite, f"Drop the call of {name}", why, risk, disables=True)
    if callee:
        yield from _arguments_left_out(script, node)
    if node.type in ACCESSES and not is_field(node, "function", "left") and _is_method(script, node):
        why, risk = f"{name} is a method, and is not called here.", "It may have been meant as a callback."
        prior = 1.5 if is_tested(script, node) or sign_of(node.parent) else 0.15
        yield Slip("call", prior, over(node, f"{script.text(node)}()"), f"Call {name}", why, risk)
    yield from _orders(script, node)
    if _is_a_result(node):
        sort = sort_of(script, node)
        for form, effect in _ADDED[script.is_python].items():
            inner = code(script, node)
            new = Code(form.format(inner.at_least(ATOM) if form.startswith("{") else inner.text))
            added = form.replace("{}", "").strip(".()")
            if sort not in (None, _TAKES[effect]):
                continue
            title, why = f"Apply {added} to {quote(script, node)}", f"The value is used without {added}."
            risk = "It applies to every input, and the value may be wrong already where it comes from."
            yield Slip("added-call", 0.02 if sort else 0.004, instead(script, node, new), title, why, risk, effect)


def _orders(script: Script, call: Node) -> Iterator[Slip]:
    listed, given = call.child_by_field_name("arguments"), arguments(call)
    if call.type not in CALLS or last_name(script, call) not in ("sort", "sorted") or listed is None:
        return
    at = given[-1].end_byte if given else listed.start_byte + 1
    if script.is_python and listed.type == "argument_list" and "reverse" not in script.text(listed):
        rewrite, risk = Rewrite(at, at, ", " * bool(given) + "reverse=True"), "Every caller gets the opposite order."
        yield Slip("argument", 0.3, rewrite, "Sort in reverse", "The largest then comes first.", risk, Effect.ORDER)
    elif not script.is_python and not given:
        why, risk = "Without a comparison, sort orders numbers as text.", "It is wrong for items that are not numbers."
        yield Slip("argument", 0.8, Rewrite(at, at, "(a, b) => a - b"), "Sort by value", why, risk, Effect.ORDER)


def _is_a_result(node: Node) -> bool:
    is_value = node.type in (*CALLS, *ACCESSES, *SUBSCRIPTS) or (node.type == "identifier" and is_read(node))
    return (
        (is_value or sign_of(node) in ("-", "/", "*"))
        and parent_type(node) in _STORING
        and node == parts(node.parent)[-1]
    )


def _is_method(script: Script, node: Node) -> bool:
    """Of a string, or one of this file's that takes no arguments and is no property."""
    name = last_name(script, node)
    own = definitions_of(script, name) if script.text(parts(node)[0]) in SELVES else []
    return name in _NORMALIZING - {"title", "reverse"} or any(
        parent_type(each) != "decorated_definition"
        and len(bound_by(each)) == script.is_python
        and not script.text(each).startswith("get ")
        for each in own
    )


def _arguments_left_out(script: Script, call: Node) -> Iterator[Slip]:
    """The callee has a parameter that is not given, and the caller has a variable of that name."""
    given, name, caller = arguments(call), last_name(script, call), function_of(call)
    callee = call.child_by_field_name("function")
    is_own = callee is not None and (callee.type == "identifier" or script.field(callee, "object") in SELVES)
    found = definitions_of(script, name) if is_own else []
    if len(found) != 1 or caller is None or any("spl" in each.type or "spread" in each.type for each in given):
        return
    declared = [each for each in bound_by(found[0]) if script.text(each) not in SELVES]
    keywords = {script.field(each, "name") for each in given if each.type == "keyword_argument"}
    count, own = len(given) - len(keywords), set(map(script.text, bound_by(caller)))
    listed = call.child_by_field_name("arguments")
    if listed is None or listed.type not in ("argument_list", "arguments"):
        return
    for place, parameter in enumerate(declared[count:]):
        word, is_next = script.text(parameter), place == 0 and not keywords
        if (
            word in own - keywords - {*map(script.text, given)}
            and "splat" not in parent_type(parameter)
            and (is_next or script.is_python)
        ):
            has_default = "default" in parent_type(parameter)
            text = f"{word}={word}" if script.is_python and (has_default or not is_next) else word
            at = given[-1].end_byte if given else listed.start_byte + 1
            why = f"{name} takes a parameter `{word}`, and this function does not pass on its own."
            risk = f"{name} may have been meant to use its default here."
            yield Slip(
                "argument", 0.6, Rewrite(at, at, ", " * bool(given) + text), f"Pass `{word}` to {name}", why, risk
            )

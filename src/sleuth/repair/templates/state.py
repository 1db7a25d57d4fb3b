"""Collections that are shared by mistake, changed while iterated, or unpacked into the wrong number of names."""

from collections.abc import Iterator

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, called, shown
from sleuth.repair.templates.guards import Hazard, guards
from sleuth.repair.templates.nodes import Node
from sleuth.repair.templates.scopes import assignments, parameters
from sleuth.repair.templates.situation import Situation

_CHANGERS = ("append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "splice", "shift")


def mutable_defaults(situation: Situation) -> Iterator[Draft]:
    for function in situation.suspects:
        for given in parameters(function) if function.file.is_python else ():
            name, default = given.label.text, given.default
            is_mutable = default.kind in ("list", "mapping", "set") or default.text in ("set()", "list()", "dict()")
            if not is_mutable or not any(each.text == name and _is_exposed(each) for each in function.own("name")):
                continue
            lines = writing.if_lines(function.file, f"{name} is None", f"{name} = {default.text}")
            if start := writing.at_start(function, lines):
                title = f"Make a new {name} for each call of {called(function)}"
                why = f"The default {shown(default)} is made once, so each call sees what earlier calls put into it."
                risk = "It is wrong if the default was meant as a cache."
                yield Draft(
                    "mutable-default", BEST, Odds.LIKELY, [writing.replace(default, "None"), *start], title, why, risk
                )


def changed_while_iterated(situation: Situation) -> Iterator[Draft]:
    is_said = bool(situation.says(r"(?:changed(?: size)?|mutated) during iteration"))
    loops = situation.here("loop", "for_in_clause") if is_said else []
    loops += [each for function in situation.suspects[:3] for each in function.own("loop") if _shrinks(each)]
    for items in dict.fromkeys(each.right for each in loops if each.right):
        text = f"list({items.text})" if items.file.is_python else f"[...{items.text}]"
        why, risk = (
            f"The loop changes {shown(items)} while it goes through it.",
            "Items added in the loop are not visited.",
        )
        odds = Odds.SURE if is_said else Odds.LIKELY
        yield Draft(
            "iteration", BEST, odds, [writing.replace(items, text)], f"Loop over a copy of {shown(items)}", why, risk
        )


def unpacking(situation: Situation) -> Iterator[Draft]:
    said = situation.says(r"(too many|not enough) values to unpack|cannot unpack non-iterable (?!NoneType)")
    for node in situation.here("assignment", "loop", "for_in_clause") if said else ():
        targets, value = node.left.children, node.right
        if "pattern" not in node.left.type or not said:
            continue
        why = f"{shown(value)} does not give {len(targets)} values{'' if node.kind == 'assignment' else ' at a time'}."
        if node.kind != "assignment" and len(targets) == 2:
            for text in (f"{value.operand}.items()", f"enumerate({value.text})"):
                risk = "It is wrong where the items are pairs already."
                yield Draft(
                    "unpacking",
                    BEST,
                    Odds.LIKELY,
                    [writing.replace(value, text)],
                    f"Loop over {shown(text)}",
                    why,
                    risk,
                )
        if said[1] == "too many":
            yield from _too_many(node, targets, why)
        elif said[1] and node.kind == "assignment":
            yield from _too_few(situation, node, len(targets), why)


def _too_many(node: Node, targets: list[Node], why: str) -> Iterator[Draft]:
    for call in (node.right, *(each.right for each in assignments(node.right)[:1])):
        if call.name in ("split", "rsplit") and len(call.arguments) < 2:
            limit = f"{'' if call.arguments else 'maxsplit='}{len(targets) - 1}"
            title, risk = f"Split into at most {len(targets)} parts", "Further separators stay inside a part."
            yield Draft("unpacking", BEST, Odds.SURE, [writing.add_argument(call, limit)], title, why, risk)
    splices = [writing.suffix(targets[-1], ", *_")]
    yield Draft(
        "unpacking", QUICK, Odds.FAIR, splices, "Ignore the further values", why, "They are dropped unseen.", True
    )


def _too_few(situation: Situation, node: Node, count: int, why: str) -> Iterator[Draft]:
    value = node.right
    if value.name == "split" and count == 2 and value.arguments:
        separator, text = value.arguments[0].text, value.callee.owner
        splices = [
            writing.suffix(node.left.child(0), ", _"),
            writing.replace(value, f"{text.text}.partition({separator})"),
        ]
        risk = f"Text without {separator} gives an empty second part, and no longer shows."
        yield Draft("unpacking", ROBUST, Odds.LIKELY, splices, "Use partition instead of split", why, risk, True)
        if "$" not in separator:
            yield from guards(
                situation, Hazard(value, text, f"{separator} not in $", f"{separator} in $", f"$ has no {separator}")
            )
    else:
        yield from guards(
            situation, Hazard(node, value, f"len($) < {count}", f"len($) >= {count}", f"$ has fewer than {count} items")
        )


def _is_exposed(name: Node) -> bool:
    """Whether the value is changed, kept or returned here."""
    parent = name.parent
    is_changed = parent.owner == name and (parent.name in _CHANGERS or parent.is_written)
    is_kept = parent.kind == "assignment" and parent.right == name
    return is_changed or is_kept or parent.type == "return_statement" or (parent.kind == "update" and name.is_written)


def _shrinks(loop: Node) -> bool:
    calls = loop.field("body").own("call") if loop.right else []
    return any(each.name in ("remove", "pop", "splice") and each.callee.owner.text == loop.right.text for each in calls)

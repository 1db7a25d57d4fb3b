"""Calls that do not fit what they call: keywords, missing arguments, parentheses and `new`."""

import re
from collections.abc import Iterator
from datetime import datetime
from io import StringIO
from pathlib import Path

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, by_place, called, shown
from sleuth.repair.templates.fallbacks import empty, uses
from sleuth.repair.templates.likeness import alike, respelt
from sleuth.repair.templates.nodes import Node
from sleuth.repair.templates.scopes import members, parameters, visible
from sleuth.repair.templates.situation import Situation

_UNCALLED = r"'(?:builtin_function_or_method|method|function)'|\"(?:builtin_function_or_method|method|function)\""
_COMMON_TYPES = (str, bytes, list, dict, set, re.Match, StringIO, datetime, Path)
_PRINTED = r"<(?:bound method|built-in method|function) (?:[\w<>]+\.)*(\w+)|\[Function:? ([\w$]+)"
_KEYWORDS = (
    "default encoding end errors exist_ok flags indent key maxsplit mode newline parents reverse sep sort_keys start"
)


def arguments(situation: Situation) -> Iterator[Draft]:
    if said := situation.says(r"unexpected keyword argument '(\w+)'|'(\w+)' is an invalid keyword argument"):
        for keyword in situation.here("keyword_argument"):
            if keyword.name == (said[1] or said[2]):
                yield from _keyword(situation, keyword)
    elif said := situation.says(r"(\w+)\(\) missing \d+ required [\w-]+ arguments?: (.*)"):
        names = re.findall(r"'(\w+)'", said[2])
        yield from _uninstantiated(situation, said[1])
        # A dataclass's constructor, or a library's function, has no definition to look at.
        others = [
            (each, Node(each.file))
            for each in situation.here("call")
            if situation.says(rf"\b{re.escape(each.name)}[.(]")
        ]
        for call, function in list(_calls(situation, said[1])) or others[:1]:
            yield from _missing(situation, call, function, names)
    elif said := situation.says(r"(\w+)\(\) takes \d+ positional arguments? but \d+ (?:was|were) given"):
        for _, function in _calls(situation, said[1]):
            yield from _without_self(function)


def parentheses(situation: Situation) -> Iterator[Draft]:
    printed = re.search(_PRINTED, situation.failure.actual or "")
    if printed or situation.says(_UNCALLED):
        name = printed[1] or printed[2] if printed else ""
        nodes = situation.here("member", "name")
        nodes += [each.right for node in situation.here("name") for each in _assigned(node)]
        nodes += [each for function in situation.suspects[:3] for each in function.own("member", "name") if name]
        for node in [each for each in nodes if name in ("", each.name) and _is_uncalled(situation, each)][:4]:
            why, risk = f"{shown(node)} is a function, and it is used as its result.", "It now runs at this point."
            yield Draft("call", BEST, Odds.SURE, [writing.suffix(node, "()")], f"Call {shown(node)}", why, risk)
    elif situation.says(r"^'(?!NoneType|module)\w+' object is not callable| is not a function"):
        yield from _not_callable(situation)
    elif said := situation.says(r"(?:Class c|C)onstructor ([\w$]+) (?:cannot be invoked without|requires) 'new'"):
        for call in [each for each in situation.here("call") if each.name == said[1]][:1]:
            why, risk = f"{said[1]} is a class.", "Each call now makes an instance."
            yield Draft("call", BEST, Odds.SURE, [writing.prefix(call, "new ")], f"Call {said[1]} with new", why, risk)


def _assigned(name: Node) -> list[Node]:
    return [each.parent for each in visible(name).get(name.text, []) if each.is_written]


def _not_callable(situation: Situation) -> Iterator[Draft]:
    for call in situation.here("call"):
        is_meant: object = call.file.is_python or situation.says(rf"\b{re.escape(call.name)} is not a function")
        if not call.file.is_python and call.name not in ("length", "size"):
            word = re.escape(call.name)
            is_meant = is_meant and situation.project.holding(
                call.name, call.file, rf"get {word}\(|\.{word} = |\b{word}: "
            )
        if is_meant and call.callee.kind == "member" and not call.arguments:
            why, risk = f"{shown(call.callee)} is a value, not a method.", "It is wrong if that should be a method."
            title = f"Read {shown(call.callee)} without calling it"
            yield Draft("call", QUICK, Odds.FAIR, [writing.replace(call, call.callee.text)], title, why, risk)
        elif len(call.arguments) == 1 and situation.says("^'(?:dict|list|tuple|str)'") and call.callee.kind != "call":
            text = f"{call.callee.text}[{call.arguments[0].text}]"
            why, risk = f"{shown(call.callee)} cannot be called.", "It is wrong if that name hides a function."
            yield Draft("call", QUICK, Odds.FAIR, [writing.replace(call, text)], f"Use {shown(text)}", why, risk)


def _is_uncalled(situation: Situation, node: Node) -> bool:
    is_label = node.parent.label == node and node.parent.kind in ("member", "function", "keyword_argument")
    if node.kind not in ("member", "name") or node.is_called or node.is_written or is_label:
        return False
    is_built_in = node.kind == "member" and any(callable(getattr(each, node.name, 0)) for each in _COMMON_TYPES)
    return is_built_in or bool(situation.project.definitions(node.name, node.file, "function"))


def _calls(situation: Situation, name: str) -> Iterator[tuple[Node, Node]]:
    for call in situation.here("call"):
        yield from ((call, each) for each in situation.project.callees(call) if each.name == name)


def _uninstantiated(situation: Situation, method: str) -> Iterator[Draft]:
    for owner in (call.callee.owner for call in situation.here("call") if call.name == method):
        for node in (owner, *(each.right for each in _assigned(owner))):
            if node.kind in ("name", "member") and node.name[:1].isupper():
                why, risk = (
                    f"{method} is called on the class {node.name}.",
                    f"It is wrong if {method} should be static.",
                )
                yield Draft(
                    "call", BEST, Odds.SURE, [writing.suffix(node, "()")], f"Make an instance of {node.name}", why, risk
                )


def _keyword(situation: Situation, keyword: Node) -> Iterator[Draft]:
    call, old = keyword.parent.parent, keyword.name
    functions = situation.project.callees(call)
    known: dict[str, Node] = {each.label.text: each.label for function in functions for each in parameters(function)}
    for owner in situation.project.definitions(call.name, call.file, "class")[:1] if not functions else ():
        known |= members(owner)
    given = {each.name for each in call.arguments if each.type == "keyword_argument"}
    for like in alike(situation, old, set(known or _KEYWORDS.split()) - given - {"self"}):
        label = known.get(like.name)
        drafts = respelt(situation, [keyword.label], like, label, f"{call.name} takes no {old}")
        yield from (each for each in drafts if each.approach is QUICK)
        if label and label.function and call.file.is_test:
            inside = [each for each in label.function.own("name") if each.text == like.name]
            splices = [
                writing.replace(each, old)
                for each in inside
                if each.parent.kind == "call" or each.parent.field("attribute") != each
            ]
            why, risk = (
                f"The test passes {old}, and {like.name} {like.reason}.",
                f"Callers that pass {like.name} will break.",
            )
            yield Draft("name", BEST, like.odds, splices, f"Rename the parameter {like.name} to {old}", why, risk)


def _missing(situation: Situation, call: Node, function: Node, names: list[str]) -> Iterator[Draft]:
    why = f"{call.name} needs {' and '.join(names)}, which the call on line {call.line} does not give."
    at_hand = {name: name for name in visible(call) if name not in ("self", "cls")}
    at_hand |= {
        name: f"self.{name}"
        for name, label in members(call.inside("class")).items()
        if name not in at_hand and label.parent.kind != "function"
    }
    given = {each.text for each in call.arguments}
    has_keywords = "keyword-only" in situation.message or any(
        each.type == "keyword_argument" for each in call.arguments
    )
    choices = [[at_hand[name] for name in names]] if all(name in at_hand for name in names) else []
    if len(names) == 1:
        choices += [[at_hand[like.name]] for like in alike(situation, names[0], at_hand)]
        choices += [[each.label.text] for each in parameters(call.function) if each.label.text in at_hand]
    for place, values in enumerate([each for each in choices if given.isdisjoint(each)][:4]):
        text = ", ".join(
            f"{name}={value}" if has_keywords else value for name, value in zip(names, values, strict=True)
        )
        title, risk = f"Pass {', '.join(values)} to {call.name}", "It is wrong if another value was meant."
        yield Draft("argument", BEST, by_place(place, Odds.SURE), [writing.add_argument(call, text)], title, why, risk)
        if len(values) == 1 and not has_keywords:
            for later in call.arguments[:3]:
                splices = [writing.prefix(later, f"{text}, ")]
                yield Draft("argument", BEST, Odds.FAIR, splices, f"{title}, before {shown(later)}", why, risk)
    if len(names) == 1:
        yield from _defaults(function, names[0], why)


def _defaults(function: Node, name: str, why: str) -> Iterator[Draft]:
    for given in [each for each in parameters(function) if each.label.text == name and name != "self"]:
        kinds = [kind for each in function.own("name") if each.text == name for kind in uses(each)]
        values = [text for kind in kinds if kind not in ("list", "dict", "set") and (text := empty(kind, function))]
        for place, value in enumerate(list(dict.fromkeys([*values, "None"]))[:3]):
            splices = [writing.suffix(given.node, f" = {value}" if given.annotation else f"={value}")]
            title = f"Let {name} default to {value} in {called(function)}"
            risk = "A caller that forgets the argument is no longer noticed."
            yield Draft("default", ROBUST, by_place(place), splices, title, why, risk, True)


def _without_self(function: Node) -> Iterator[Draft]:
    listed, own = function.field("parameters"), parameters(function)
    if function.parent.parent.kind == "class" and not any(each.label.text in ("self", "cls") for each in own[:1]):
        splice = writing.prefix(own[0].node, "self, ") if own else writing.replace(listed, "(self)")
        why, risk = (
            f"{function.name} is a method, and is passed its instance first.",
            "It needs an instance to be called.",
        )
        yield Draft("argument", BEST, Odds.SURE, [splice], f"Add self to {function.name}", why, risk)

"""An attribute, a method or a property that its owner does not have."""

import builtins
import posixpath
import re
import sys
from collections.abc import Iterator

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, by_place, shown
from sleuth.repair.templates.fallbacks import SCRIPT_METHODS, empty, stand_ins, uses
from sleuth.repair.templates.imports import specifier
from sleuth.repair.templates.likeness import Like, alike, respelt
from sleuth.repair.templates.nodes import Node, string_of
from sleuth.repair.templates.scopes import SELVES, bindings, members
from sleuth.repair.templates.situation import Situation
from sleuth.repair.templates.source import File
from sleuth.triage.patterns.inspectors.outline import script_at
from sleuth.triage.patterns.inspectors.python_source import module_file

MAX_BASES = 8

_NO_ATTRIBUTE = r"(module |type object )?'([\w.]+)'(?: object)? has no attribute '(\w+)'"
_NO_METHOD = r"([\w$]+)\)? is not a (?:function|constructor)|Property '([\w$]+)' does not exist"
_BUILT_IN = (
    "abs add assign ceil entries floor from get has isArray keys log max message min parse round set size sqrt "
    f"stringify then toString values {' '.join(SCRIPT_METHODS.values())}"
)


def missing_attributes(situation: Situation) -> Iterator[Draft]:
    said = situation.says(_NO_ATTRIBUTE)
    if not said or said[2] == "NoneType":
        return
    owner, name = said[2], said[3]
    for node in [each for each in situation.here("member") if each.name == name][:2]:
        known = _attributes(situation, node.file, owner, said[1] == "module ")
        hint = situation.says(r"Did you mean:? '(\w+)'")
        likes = alike(situation, name, [*known, *([hint[1]] if hint else [])])
        same = [each.label for each in node.scope.own("member") if each.text == node.text] or [node.label]
        for like in likes if name not in known else ():
            yield from respelt(situation, same, like, known.get(like.name), f"{owner} has no {name}")
        yield from _other_access(node, owner)
        if node.owner.text == "self":
            yield from _never_set(node, known)
        if not said[1] and not node.is_called and not node.is_written:
            yield from _optional(situation, node, owner)


def missing_methods(situation: Situation) -> Iterator[Draft]:
    if said := situation.says(_NO_METHOD):
        for node in [each for each in situation.here("member") if each.name == (said[1] or said[2])][:1]:
            yield from misspelt_property(situation, node, is_missing=True)
    elif re.search("undefined|NaN", situation.failure.actual or ""):
        nodes = [each for function in situation.suspects[:4] for each in function.own("member") if not each.is_written]
        for node in list({each.text: each for each in nodes if not each.is_called}.values())[:40]:
            yield from (each for each in misspelt_property(situation, node) if each.odds <= Odds.LIKELY)


def misspelt_property(situation: Situation, node: Node, is_missing: bool = False) -> Iterator[Draft]:
    """JavaScript does not say whose property it was, so any that the files at hand define may be meant."""
    if node.type != "member_expression":
        return
    known: dict[str, Node | None] = {}
    if node.owner.text == "this":
        known |= inherited(situation, node.inside("class"))
    if not known:
        known = dict.fromkeys(_BUILT_IN.split())
        for file in _at_hand(situation, node.file):
            known |= _properties(file)
    if node.name in known and not is_missing and node.name not in ("length", "size"):
        return
    same = [each.label for each in node.scope.own("member") if each.text == node.text] or [node.label]
    for like in alike(situation, node.name, known):
        lack = f"{shown(node)} is {'not there' if is_missing else 'perhaps undefined'}"
        odds = like.odds if node.name not in known else max(like.odds, Odds.LIKELY)
        yield from respelt(situation, same, Like(like.name, odds, like.reason), known[like.name], lack)
    if node.owner.text == "this" and node.name not in known and not node.is_called:
        yield from _never_set(node, known)


def inherited(situation: Situation, owner: Node) -> dict[str, Node]:
    """The members of a class and of its bases in the project."""
    found: dict[str, Node] = {}
    classes = [owner] if owner else []
    for each in classes:
        found = members(each) | found
        heritage = [each.field("superclasses"), *(one for one in each.children if one.type == "class_heritage")]
        for base in (name.text for one in heritage for name in one.own("name") if len(classes) < MAX_BASES):
            classes += [one for one in situation.project.definitions(base, each.file, "class") if one not in classes][
                :1
            ]
    return found


def _attributes(situation: Situation, near: File, owner: str, is_module: bool) -> dict[str, Node | None]:
    project = situation.project
    if is_module and (path := module_file(project.sources, owner, near.path)):
        return {name: places[0] for name, places in bindings(project.file(path).root).items()}
    if not is_module and (classes := project.definitions(owner, near, "class")):
        bases = (getattr(builtins, each.text, object) for each in classes[0].field("superclasses").children)
        return {**dict.fromkeys(name for base in bases for name in dir(base)), **inherited(situation, classes[0])}
    # Only modules that are loaded already are looked at: importing one could run anything.
    loaded = {name: module for name, module in sys.modules.copy().items() if name in sys.stdlib_module_names}
    holders = [builtins, *map(loaded.get, ("collections", "datetime", "decimal", "io", "pathlib", "re"))]
    types = (getattr(each, owner.rpartition(".")[2], None) for each in holders)
    found = loaded.get(owner) if is_module else next((each for each in types if isinstance(each, type)), None)
    names = dir(found) if found else [each.name for each in near.all("member")]
    return dict.fromkeys(each for each in names if not each.startswith("__") and f"'{each}'" not in situation.message)


def _optional(situation: Situation, node: Node, owner: str) -> Iterator[Draft]:
    name = writing.fitted(writing.quoted(node.file, node.name), node)
    for value in stand_ins(situation, node)[:2]:
        text = f"getattr({node.owner.text}, {name}, {value.text})"
        why = f"{owner} has no {node.name}. {value.text} is used because {value.reason}."
        risk = "A misspelt attribute, or an object of the wrong type, no longer shows."
        yield Draft("default", QUICK, Odds.FAIR, [writing.replace(node, text)], f"Use {shown(text)}", why, risk, True)


def _other_access(node: Node, owner: str) -> Iterator[Draft]:
    if owner == "dict" and not node.is_called:
        text = f"{node.owner.text}[{writing.fitted(writing.quoted(node.file, node.name), node)}]"
        why, risk = f"{shown(node.owner)} is a dict, whose keys are no attributes.", "It fails if an object is passed."
        yield Draft("name", QUICK, Odds.SURE, [writing.replace(node, text)], f"Use {shown(text)}", why, risk)
    if node.name in ("length", "size", "len") and owner in ("list", "str", "dict", "tuple", "set"):
        splice = writing.replace(node.parent if node.is_called else node, f"len({node.owner.text})")
        why, risk = f"A {owner} has no {node.name}.", "It fails for an object without a length."
        yield Draft("name", QUICK, Odds.SURE, [splice], f"Use len({shown(node.owner)})", why, risk)


def _never_set(node: Node, known: dict[str, Node | None]) -> Iterator[Draft]:
    owner, file = node.inside("class"), node.file
    label = members(owner).get("__init__" if file.is_python else "constructor")
    if not label or label.parent.holds(node):
        return
    last = label.parent.field("body").child(-1)
    why = f"{shown(node)} is read, and the constructor of {owner.name} does not set it."
    if node.name in bindings(label.parent):
        local = [each for each in bindings(label.parent)[node.name] if each.is_written and file.is_python]
        line = f"{node.text} = {node.name}{file.semicolon}"
        is_only_use = len([each for each in label.parent.own("name") if each.text == node.name]) == 1
        splice = writing.prefix(local[0], "self.") if local and is_only_use else writing.after(last, [line])
        title = f"Keep {node.name} as {node.text} in the constructor"
        yield Draft("name", BEST, Odds.SURE, [splice], title, why, "It is wrong if another value was meant.")
    if file.is_python and owner.field("superclasses").children and ".__init__(" not in label.parent.text:
        splices, risk = writing.at_start(label.parent, ["super().__init__()"]), "The base's constructor now runs too."
        yield Draft("default", BEST, Odds.LIKELY, splices, "Call the base class's constructor", why, risk)
    values = [*(empty(kind, node) for kind in uses(node)), writing.null(file)]
    for place, value in enumerate([each for each in values if each][:2] if last and not node.is_called else ()):
        splices = [writing.after(last, [f"{node.text} = {value}{file.semicolon}"])]
        risk = f"Code that should have set {node.text} first is no longer missed."
        odds = by_place(place + (node.name not in known))
        yield Draft("default", ROBUST, odds, splices, f"Start {node.text} as {value}", why, risk, True)


def _at_hand(situation: Situation, file: File) -> list[File]:
    files = list(dict.fromkeys([file, *(site.file for site in situation.sites)]))
    for each in files[:]:
        for source in (string_of(specifier(statement)) or "" for statement in each.root.children[:40]):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(each.path), source))
            if source.startswith(".") and (path := script_at(situation.project.sources, target)):
                files.append(situation.project.file(path))
    return [each for each in dict.fromkeys(files) if each.grammar][::-1]


def _properties(file: File) -> dict[str, Node]:
    labels = [each.field("key") for each in file.all("pair")]
    labels += [each.label for each in file.all("member") if each.is_written]
    labels += [
        each.label for each in file.all("function", "field_definition", "public_field_definition", "property_signature")
    ]
    labels += [each for each in file.all("name") if each.type == "shorthand_property_identifier"]
    return {each.text: each for each in labels if each.text.isidentifier() and each.text not in SELVES}

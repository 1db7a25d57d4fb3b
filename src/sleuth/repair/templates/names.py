"""A variable that is not defined: misspelt, not imported, a member of the class, or bound somewhere else."""

import builtins
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from sleuth.phrasing import listed
from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, by_place, called
from sleuth.repair.templates.fallbacks import empty, shape, stand_ins
from sleuth.repair.templates.imports import imports_of, merged
from sleuth.repair.templates.likeness import Like, alike, respelt
from sleuth.repair.templates.members import inherited
from sleuth.repair.templates.nodes import Node
from sleuth.repair.templates.scopes import SELVES, bindings, is_binding, is_variable, parameters, visible
from sleuth.repair.templates.situation import Situation
from sleuth.repair.templates.source import Splice

MAX_IMPORTED = 8
UNUSED_NAME = "unused-name"

_UNDEFINED = r"^(?:name '(\w+)'|([\w$]+)) is not defined|^Cannot find name '([\w$]+)'"
_UNBOUND = r"(?:local|free) variable '(\w+)'"
_GLOBALS = (
    "Array Boolean Date Error JSON Map Math Number Object Promise RegExp Set String console false null parseFloat "
    "parseInt process require setTimeout true undefined"
)


def undefined_names(situation: Situation) -> Iterator[Draft]:
    said = situation.says(_UNDEFINED)
    name = next(filter(None, said.groups())) if said else ""
    use = next((each for each in situation.here("name") if each.text == name and is_variable(each)), None)
    if not use:
        return
    uses = [each for each in use.scope.walk() if each.kind == "name" and each.text == name and is_variable(each)]
    yield from _member(situation, use, uses)
    imports = list(islice(imports_of(situation.project, use.file, name), 4))
    for place, (splice, reason) in enumerate(imports):
        why = f"{use.file.path} uses {name} and does not import it; {reason}."
        risk = (
            f"It is wrong if another {name} was meant." if len(imports) > 1 else "That module now loads with this one."
        )
        yield Draft(
            "import", BEST, by_place(place, Odds.SURE), [splice], f"Import {name}", why, risk, may_edit_tests=True
        )
    yield from _all_imports(situation, use)
    known = visible(use)
    if name in known:
        yield from _hoisted(use, known[name])
    stock = dir(builtins) if use.file.is_python else _GLOBALS.split()
    likes = alike(situation, name, known, () if imports else stock)
    for like in likes:
        yield from respelt(situation, uses, like, next(iter(known.get(like.name, [])), None), f"{name} is not defined")
    idle = [each for each, places in bindings(use.function).items() if _is_idle(places) and each not in SELVES]
    for other in [each for each in idle if each not in (like.name for like in likes)][:3]:
        like = Like(other, Odds.FAIR, "is set here and never used")
        risk = f"The two names are not alike, so only the checks suggest that {other} was meant."
        drafts = respelt(situation, uses, like, None, f"{name} is not defined")
        yield from (replace(each, kind=UNUSED_NAME, risk=risk) for each in drafts)
    if use.function and name not in known:
        yield from _initialized(situation, use, Odds.FAIR)


def unbound_names(situation: Situation) -> Iterator[Draft]:
    said = situation.says(_UNBOUND)
    use = next((each for each in situation.here("name") if said and each.text == said[1]), None)
    if not use or not use.function:
        return
    name, function = use.text, use.function
    if outer := visible(function).get(name):
        word = "nonlocal" if outer[0].function else "global"
        why = f"{called(function)} assigns {name}, which makes it local and hides the {name} of line {outer[0].line}."
        splices, risk = writing.at_start(function, [f"{word} {name}"]), f"Each call now changes the shared {name}."
        yield Draft("scope", BEST, Odds.SURE, splices, f"Declare {name} {word} in {called(function)}", why, risk)
    known = bindings(function)
    for like in alike(situation, name, known):
        if like.odds is Odds.SURE:
            yield from respelt(situation, [use], like, known[like.name][0], f"{name} has no value yet")
    if not outer:
        yield from _initialized(situation, use, Odds.LIKELY)


def constants(situation: Situation) -> Iterator[Draft]:
    if not situation.says(r"Assignment to constant variable|because it is a constant"):
        return
    for target in (each.left or each.child(0) for each in situation.here("assignment", "update", "update_expression")):
        for place in visible(target).get(target.text, [])[:1]:
            holder = place.inside("lexical_declaration", "loop")
            if (at := holder.file.data.find(b"const", holder.start, place.start)) >= 0:
                why = f"{place.text} is a const, and line {target.line} assigns it."
                title, risk = f"Declare {place.text} with let", "It is wrong if the assignment is the mistake."
                yield Draft("scope", QUICK, Odds.SURE, [Splice(place.file, at, at + 5, "let")], title, why, risk)


def _all_imports(situation: Situation, use: Node) -> Iterator[Draft]:
    """One lost line takes several names with it, and the error tells of the first alone."""
    file = use.file
    names = [each for each in file.all("name") if is_variable(each)]
    known = {each.text for each in names if is_binding(each) or each.statement.type.startswith(("import", "future"))}
    known |= set(dir(builtins) if file.is_python else _GLOBALS.split())
    unknown = [each for each in dict.fromkeys([use.text, *(each.text for each in names)]) if each not in known]
    firsts = ((name, next(imports_of(situation.project, file, name), None)) for name in unknown[:MAX_IMPORTED])
    found = {name: first[0] for name, first in firsts if first}
    if use.text in found and len(found) > 1:
        title, why = f"Import {listed(list(found))}", f"{file.path} uses them, and imports none of them."
        splices = merged(list(found.values()))
        yield Draft(
            "import", BEST, Odds.SURE, splices, title, why, "Their modules now load with this one.", False, True
        )


def _is_idle(places: list[Node]) -> bool:
    return places[0].parent.kind != "function" and all(
        each in places for each in places[0].scope.walk() if each.kind == "name" and each.text == places[0].text
    )


def _member(situation: Situation, use: Node, uses: list[Node]) -> Iterator[Draft]:
    owner, name = use.inside("class"), use.text
    if not use.function or name not in inherited(situation, owner):
        return
    first = next((each.label.text for each in parameters(use.function)), "")
    holder = (
        "this"
        if not use.file.is_python
        else first
        if first in SELVES
        else "self"
        if "self" in visible(use)
        else owner.name
    )
    splices = [
        writing.prefix(each, f"{name}: {holder}." if each.type == "shorthand_property_identifier" else f"{holder}.")
        for each in uses
    ]
    why = f"{name} is a member of {owner.name}, and no variable."
    yield Draft("name", BEST, Odds.SURE, splices, f"Use {holder}.{name}", why, "It is wrong if a variable was meant.")


def _initialized(situation: Situation, use: Node, odds: Odds) -> Iterator[Draft]:
    name, function, file = use.text, use.function, use.file
    mentions = [each for each in function.own("name") if each.text == name]
    is_built = use.is_written or use.parent.name in ("append", "push", "add") or use.parent.is_written
    if not mentions or not (is_built or any(each.is_written for each in mentions)):
        return
    body = function.field("body")
    first = next((each for each in body.children if each.holds(mentions[0])), None)
    values = [empty(shape(each.parent.right), use) for each in mentions if each.is_written]
    values = [*(each.text for each in stand_ins(situation, use)), *values, writing.null(file)]
    for place, value in enumerate([each for each in dict.fromkeys(values) if each][:3] if first else ()):
        assert first
        splices = writing.before(first, [f"{'' if file.is_python else 'let '}{name} = {value}{file.semicolon}"])
        why = f"{called(function)} can reach line {use.line} before {name} has a value."
        risk = f"A path that should have set {name} now goes on with {value}."
        yield Draft("default", ROBUST, by_place(place, odds), splices, f"Start {name} as {value}", why, risk, True)


def _hoisted(use: Node, places: list[Node]) -> Iterator[Draft]:
    """A `let` or `const` in a block, used after it."""
    declared = [each for each in places if each.statement.type == "lexical_declaration" and each.parent.right]
    block = next((each for each in use.ancestors() if each.kind == "block" and each.holds(places[0])), None)
    if not declared or not block or any(len(each.statement.children) > 1 for each in declared):
        return
    first = next(each for each in block.children if each.holds(places[0]))
    splices = writing.before(first, [f"let {use.text}{declared[0].parent.field('type').text}{use.file.semicolon}"])
    splices += [Splice(use.file, each.statement.start, each.parent.right.start, f"{use.text} = ") for each in declared]
    why = f"{use.text} is declared in a block on line {declared[0].line}, and used outside it."
    risk = "It is undefined whenever that block does not run."
    yield Draft("scope", BEST, Odds.SURE, splices, f"Declare {use.text} before the block", why, risk)

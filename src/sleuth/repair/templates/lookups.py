"""A key that is missing, a sequence that is empty, and a divisor that is zero."""

from collections.abc import Callable, Iterator

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, by_place, shown
from sleuth.repair.templates.fallbacks import empty, shape, stand_ins, uses
from sleuth.repair.templates.guards import Hazard, guards, inline, is_repeatable
from sleuth.repair.templates.imports import standard_import
from sleuth.repair.templates.likeness import alike
from sleuth.repair.templates.nodes import Node, is_literal, string_of
from sleuth.repair.templates.scopes import assignments, bindings
from sleuth.repair.templates.situation import UNKNOWN, Situation, evaluated

_NORMALIZERS: dict[tuple[str, str], Callable[[str], object]] = {
    ("$.lower()", "$.toLowerCase()"): str.lower,
    ("$.upper()", "$.toUpperCase()"): str.upper,
    ("$.strip()", "$.trim()"): str.strip,
    ("$.title()", ""): str.title,
    ("$.strip().lower()", "$.trim().toLowerCase()"): lambda key: key.strip().lower(),
    ("$.strip().upper()", "$.trim().toUpperCase()"): lambda key: key.strip().upper(),
    ("int($)", ""): lambda key: int(key) if key.isdecimal() else key,
}
_WAYS = {
    "lower": "in lower case",
    "upper": "in upper case",
    "title": "with capitals",
    "int(": "as a number",
    "str(": "as text",
    "": "without the spaces around it",
}
_MISSING_KEY = "A missing or misspelt key no longer shows."


def missing_keys(situation: Situation) -> Iterator[Draft]:
    if situation.error != "KeyError":
        return
    wanted = evaluated(situation.message.partition("\n")[0])
    reads = [each for each in situation.here("subscript") if not each.is_written or each.parent.kind == "update"]
    reads += [each for each in situation.here("call") if each.name in ("pop", "remove") and len(each.arguments) == 1]
    for read in reads[:4]:
        mapping, key = read.owner or read.callee.owner, read.key or read.arguments[0]
        if wanted is not UNKNOWN and situation.value(key) not in (wanted, UNKNOWN):
            continue
        yield from normalized_keys(situation, mapping, key, wanted)
        yield from _key_defaults(situation, read, mapping, key)
        state = f"$ has no entry for {shown(key)}"
        if "$" not in key.text and mapping.name != "super" and is_repeatable(key):
            yield from guards(situation, Hazard(read, mapping, f"{key.operand} not in $", f"{key.operand} in $", state))


def normalized_keys(situation: Situation, mapping: Node, key: Node, wanted: object = UNKNOWN) -> Iterator[Draft]:
    """The mapping has the key in another spelling, case or type."""
    written = _written_keys(situation, mapping)
    seen = situation.value(mapping)
    keys = list(seen) if isinstance(seen, dict) else [_key_value(each) for each in written]
    if (text := string_of(key)) is not None:
        yield from _misspelt_key(situation, mapping, key, text, keys, written)
        return
    wanted = situation.value(key) if wanted is UNKNOWN else wanted
    for form in _forms(wanted, keys, key.file.is_python) if not is_literal(key) else ():
        way = next(words for call, words in _WAYS.items() if call in form.lower())
        has = f"has its keys {way}" if wanted is UNKNOWN else f"has no key {wanted!r}, but has it {way}"
        why, risk = f"{shown(mapping)} {has}.", "Keys that differ only in that way are now the same key."
        for place in (key, *(each.right for each in assignments(key)[:1] if each.right)):
            new = form.replace("$", place.operand if form[0] == "$" else place.text)
            title = f"Look up {shown(new)}" if place == key else f"Set {shown(key)} to {shown(new)}"
            approach = ROBUST if place == key else BEST
            yield Draft("conversion", approach, Odds.SURE, [writing.replace(place, new)], title, why, risk)


def empty_sequences(situation: Situation) -> Iterator[Draft]:
    if situation.says(r"index out of range|(?:pop|choose) from (?:an )?empty"):
        reads = [(each, each.owner) for each in situation.here("subscript") if each.key.type != "slice"]
        reads += [(each, each.callee.owner) for each in situation.here("call") if each.name in ("pop", "popleft")]
        # A guard computes the index once more.
        reads = [(read, sequence) for read, sequence in reads if is_repeatable(read.key)]
        for read, sequence in [each for each in reads if each[1] and each[0].key.kind != "string"][:3]:
            hazard = _out_of_range(situation, read, sequence)
            yield from inline(situation, hazard)
            yield from guards(situation, hazard)
    elif situation.error == "StopIteration" or situation.says(
        r"empty sequence|argument is empty|Reduce of empty array"
    ):
        for call in situation.here("call"):
            if call.name in ("min", "max", "next", "reduce") and call.arguments:
                yield from _nothing_to_fold(situation, call)


def zero_divisors(situation: Situation) -> Iterator[Draft]:
    if situation.error in ("ZeroDivisionError", "DivisionByZero") or situation.says("Division(?:Undefined|ByZero)"):
        nodes = situation.here("binary", "update")
    elif situation.failure.actual in ("NaN", "Infinity", "-Infinity"):
        nodes = [each for function in situation.suspects[:3] for each in function.own("binary", "update")]
    else:
        return
    for node in [each for each in nodes if each.operator.rstrip("=") in ("/", "//", "%")][:3]:
        divisor, is_python = node.right.bare, node.file.is_python
        if is_literal(divisor) or node.left.kind == "string" or situation.value(divisor) not in (0, UNKNOWN):
            continue
        if divisor.name == "len" and divisor.arguments:
            hazard = Hazard(node, divisor.arguments[0], "not $", "$", "$ is empty")
        elif divisor.name == "length" and divisor.owner:
            hazard = Hazard(node, divisor.owner, "$.length === 0", "$.length > 0", "$ is empty")
        else:
            hazard = Hazard(node, divisor, *(("$ == 0", "$") if is_python else ("$ === 0", "$ !== 0")), "$ is zero")
        yield from inline(situation, hazard)
        yield from guards(situation, hazard)


def _out_of_range(situation: Situation, read: Node, sequence: Node) -> Hazard:
    index, seen = read.key, situation.value(sequence)
    if not index or index.text in ("0", "-1") or (seen in ([], "", ()) and not is_literal(index)):
        return Hazard(read, sequence, "not $", "$", "$ is empty")
    number = evaluated(index.text)
    if isinstance(number, int):
        count = number + 1 if number > 0 else -number
        return Hazard(read, sequence, f"len($) < {count}", f"len($) >= {count}", f"$ has fewer than {count} items")
    state = f"{shown(index)} is past the end of $"
    return Hazard(read, sequence, f"{index.text} >= len($)", f"{index.text} < len($)", state)


def _nothing_to_fold(situation: Situation, call: Node) -> Iterator[Draft]:
    is_python = call.file.is_python
    items = call.arguments[-1 if call.name == "reduce" else 0] if is_python else call.callee.owner
    values = [each.text for each in stand_ins(situation, call)]
    for place, value in enumerate(["0", *values][:2] if call.name == "reduce" else values[:2]):
        splice = writing.add_argument(call, f"default={value}" if call.name in ("min", "max") else value)
        title = f"Give {call.name} the {'initial value' if call.name == 'reduce' else 'default'} {value}"
        why, risk = f"{call.name} fails when {shown(items)} has no items.", "An empty input no longer shows."
        yield Draft("default", QUICK, by_place(place), [splice], title, why, risk, True)
    if call.name != "next" and items.kind in ("name", "member"):
        tests = ("not $", "$") if is_python else ("$.length === 0", "$.length > 0")
        yield from guards(situation, Hazard(call, items, *tests, "$ is empty"))


def _key_defaults(situation: Situation, read: Node, mapping: Node, key: Node) -> Iterator[Draft]:
    parent, owner, why = read.parent, mapping.operand, f"{shown(mapping)} has no key {shown(situation.message)}."
    is_filled = parent.kind == "update" and parent.left == read
    is_grown = parent.name in ("append", "extend", "add", "update") or (parent.owner == read and parent.is_written)
    if is_filled or is_grown:
        kind = (shape(parent.right) or "int") if is_filled else next(iter(uses(read)), "dict")
        yield from _accumulated(read, kind, is_filled, why)
    elif read.kind == "call" or parent.type == "delete_statement":
        text = f"{owner}.discard({key.text})" if read.name == "remove" else f"{owner}.pop({key.text}, None)"
        splices = [writing.replace(read if read.kind == "call" else parent, text)]
        yield Draft("default", QUICK, Odds.LIKELY, splices, f"Use {shown(text)}", why, _MISSING_KEY, True)
    else:
        for place, value in enumerate(stand_ins(situation, read)):
            text = f"{owner}.get({key.text}{'' if value.text == 'None' else f', {value.text}'})"
            reason = f"{why} {value.text} is used because {value.reason}."
            splices = [writing.replace(read, text)]
            yield Draft("default", QUICK, by_place(place), splices, f"Use {shown(text)}", reason, _MISSING_KEY, True)


def _accumulated(read: Node, kind: str, is_filled: bool, why: str) -> Iterator[Draft]:
    mapping, update, start = read.owner, read.parent, empty(kind, read)
    if is_filled:
        added = update.right.text if update.right.kind == "number" else update.right.operand
        text = f"{read.text} = {mapping.operand}.get({read.key.text}, {start}) {update.operator[:-1]} {added}"
        splice = writing.replace(update, text)
    else:
        splice = writing.replace(read, f"{mapping.operand}.setdefault({read.key.text}, {start})")
    risk = "A misspelt key starts an entry of its own."
    yield Draft(
        "default", QUICK, Odds.LIKELY, [splice], f"Start a new key of {shown(mapping)} at {start}", why, risk, True
    )
    for made in (each.right for each in assignments(mapping) if each.right.text in ("{}", "dict()")):
        splices = [
            *standard_import(read.file, "collections", "defaultdict"),
            writing.replace(made, f"defaultdict({kind})"),
        ]
        risk = "Merely reading a missing key now adds it, wherever this mapping goes."
        yield Draft("default", ROBUST, Odds.LIKELY, splices, f"Make {shown(mapping)} a defaultdict", why, risk, True)


def _misspelt_key(
    situation: Situation, mapping: Node, key: Node, text: str, keys: list[object], written: list[Node]
) -> Iterator[Draft]:
    names = [each for each in keys if isinstance(each, str)]
    if text in names:
        return
    pool = names or [name for each in key.file.all("string") if (name := string_of(each)) and name != text]
    for like in alike(situation, text, pool):
        if not names and like.odds > Odds.SURE:
            continue
        why = f"{shown(mapping)} has no key '{text}', and {'it' if names else 'the file'} has '{like.name}'."
        splice = writing.replace(key, key.text.replace(text, like.name, 1))
        risk = f"It is wrong if '{text}' is a separate key that should be there."
        yield Draft("name", QUICK, like.odds, [splice], f"Look up '{like.name}' instead of '{text}'", why, risk)
        places = written or [each.field("key") for each in key.file.all("pair")]
        for place in [each for each in places if _key_value(each) == like.name][:1]:
            splice = writing.replace(place, place.text.replace(like.name, text, 1))
            title, risk = f"Rename the key '{like.name}' to '{text}'", f"Whatever reads '{like.name}' will not find it."
            yield Draft("name", QUICK, by_place(1, like.odds), [splice], title, why, risk)


def _forms(wanted: object, keys: list[object], is_python: bool) -> list[str]:
    if wanted is UNKNOWN:
        names = [each for each in keys if isinstance(each, str)]
        cases = [forms for forms, apply in list(_NORMALIZERS.items())[:2] if all(apply(each) == each for each in names)]
        return [forms[not is_python] for forms in cases] if names else []
    if not isinstance(wanted, str):
        return ["str($)"] if str(wanted) in keys else []
    fitting = (forms for forms, apply in _NORMALIZERS.items() if apply(wanted) != wanted and apply(wanted) in keys)
    return [forms[not is_python] for forms in fitting if forms[not is_python]][:1]


def _written_keys(situation: Situation, mapping: Node) -> list[Node]:
    places = assignments(mapping)
    if not places and mapping.name:
        files = situation.project.holding(mapping.name, mapping.file)
        places = [
            each.parent for file in files for each in bindings(file.root).get(mapping.name, []) if each.is_written
        ]
    literals = [each.right for each in places if each.right.kind == "mapping"]
    return [pair.field("key") for each in literals[:1] for pair in each.children if pair.type == "pair"]


def _key_value(key: Node) -> object:
    return key.text if key.type == "property_identifier" else evaluated(key.text)

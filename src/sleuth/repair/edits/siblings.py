"""A function in the place of its near relative."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from sleuth.repair.edits.expressions import ACCESSES, member
from sleuth.repair.edits.script import Script, is_field
from sleuth.repair.edits.slip import Effect, Slip, over


def families(text: str) -> dict[str, list[list[str]]]:
    found = defaultdict(list)
    for family in text.split():
        for name in family.split("/"):
            found[name].append(family.split("/"))
    return dict(found)


_BUILT_INS = families("min/max any/all int/float/round sorted/reversed/list floor/ceil str/repr parseInt/parseFloat")
_PYTHON_METHODS = families(
    "floor/ceil startswith/endswith strip/lstrip/rstrip append/extend keys/values/items lower/upper find/rfind "
    "index/rindex split/rsplit partition/rpartition ljust/rjust/center match/search/fullmatch start/end pop/popleft "
    "append/appendleft get/pop/setdefault add/update remove/discard removeprefix/removesuffix min/max any/all "
    "bisect_left/bisect_right union/intersection/difference issubset/issuperset isdigit/isalpha/isalnum "
    "isupper/islower copy/deepcopy title/capitalize nlargest/nsmallest encode/decode sin/cos argmin/argmax "
    "basename/dirname quote/unquote escape/unescape"
)
_SCRIPT_METHODS = families(
    "floor/ceil/round/trunc min/max some/every startsWith/endsWith/includes trim/trimStart/trimEnd push/unshift "
    "pop/shift keys/values/entries toLowerCase/toUpperCase indexOf/lastIndexOf padStart/padEnd slice/splice "
    "map/forEach/flatMap find/filter/findIndex find/findLast replace/replaceAll substring/substr reduce/reduceRight "
    "getDate/getDay all/race/allSettled parseInt/parseFloat sin/cos length/size basename/dirname resolve/reject"
)


_EFFECTS = {
    Effect.CASE: re.compile(r"(?i:lower|upper)|title|capitalize"),
    Effect.SPACE: re.compile(r"strip|trim|just|pad|center"),
    Effect.STEP: re.compile(r"floor|ceil|round|trunc|bisect|^int$"),
    Effect.TRUTH: re.compile(r"^(?:any|all|some|every|is\w++)$|(?i:swith)"),
    Effect.ORDER: re.compile(r"sorted|reversed|push|shift|left$"),
}


def siblings(script: Script, node: Node) -> Iterator[Slip]:
    name = member(node) if node.type in ACCESSES else node
    if name is None:
        return
    if node.type in ACCESSES:
        table = _PYTHON_METHODS if script.is_python else _SCRIPT_METHODS
        is_used = is_field(node, "function") or not script.is_python
    else:
        table, is_used = _BUILT_INS, node.type == "identifier" and is_field(node, "function")
    old = script.text(name)
    effect = next((effect for effect, words in _EFFECTS.items() if words.search(old)), Effect.OTHER)
    for family in table.get(old, ()) if is_used else ():
        for new in family:
            prior = 0.5 if len(family) == 2 else 0.3
            prior *= 0.3 if old in ("append", "get", "add", "list", "str", "length", "push", "encode", "decode") else 1
            prior *= 0.1 if new in ("appendleft", "popleft") and b"deque" not in script.source else 1
            why = f"{old} and {new} are easily taken for each other."
            risk = f"The tests may not cover every input on which {old} and {new} differ."
            yield Slip(
                "sibling", prior * (new != old), over(name, new), f"Use {new} instead of {old}", why, risk, effect
            )

"""The names that a missing one may have been meant as, and the edits that would agree on one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, Draft, Odds, by_place
from sleuth.repair.templates.nodes import Node
from sleuth.repair.templates.situation import Situation
from sleuth.repair.templates.source import Splice
from sleuth.triage.language import lexicon
from sleuth.triage.patterns.inspectors.spelling import nearest

MAX_ALIKE = 3

_WORD = re.compile(r"[\w$-]++")
_PARTS = re.compile(r"[A-Z]?[a-z]{3,}")
# What the same thing is called in a neighbouring language or type, or in Python 2.
_HABITS = {
    "null": "None",
    "xrange": "range",
    "unicode": "str",
    "basestring": "str",
    "None": "null",
    "this": "self",
    "push": "append add",
    "append": "push add",
    "add": "append push",
    "contains": "includes has",
    "has": "includes",
    "iteritems": "items",
    "itervalues": "values",
    "iterkeys": "keys",
    "trim": "strip",
    "strip": "trim",
    "size": "length",
    "length": "size",
    "len": "length",
    "upper": "toUpperCase",
    "lower": "toLowerCase",
    "toUpperCase": "upper",
    "toLowerCase": "lower",
    "includes": "has",
}


@dataclass(frozen=True, slots=True)
class Like:
    name: str
    odds: Odds
    reason: str
    """A clause about the name: "differs by one letter"."""


def alike(situation: Situation, wanted: str, names: Iterable[str], stock: Iterable[str] = ()) -> list[Like]:
    """`stock` holds the language's own names, which are so many that only a slip counts."""
    own = sorted(set(names) - {wanted})
    pool = sorted({*own, *stock} - {wanted})
    found = [Like(new, Odds.SURE, "took its place in a recent change") for new in _successors(situation, wanted, pool)]
    if near := nearest(wanted, pool):
        found.append(Like(near.name, Odds.SURE, f"differs {near.difference}"))
    found += [Like(each, Odds.LIKELY, "does that job here") for each in _HABITS.get(wanted, "").split() if each in pool]
    if not found:
        close = get_close_matches(wanted, own, MAX_ALIKE, 0.65)
        close += [each for each in pool if sorted(each) == sorted(wanted)]
        found += [Like(each, by_place(place), "is spelt much like it") for place, each in enumerate(close)]
        found += [Like(each, Odds.FAIR, "shares a word with it") for each in own if _parts(each) & _parts(wanted)]
    return [like for place, like in enumerate(found) if like.name not in [each.name for each in found[:place]]][
        :MAX_ALIKE
    ]


def respelt(situation: Situation, uses: list[Node], like: Like, definition: Node | None, lack: str) -> Iterator[Draft]:
    """At the uses, and at the definition. `lack` says what is missing: "Cart has no totl"."""
    old, file = uses[0].text, uses[0].file
    why = f"{lack}, and {like.name} {like.reason}."
    # A test follows only a name of the product, and only on good evidence.
    is_products = bool(definition and not definition.file.is_test) and like.odds is Odds.SURE
    title, risk = (
        f"Use {like.name} instead of {old}",
        f"It is wrong if {old} is something else, which is yet to be written.",
    )
    splices = [_renamed(each, like.name) for each in uses]
    at_use = Draft("name", QUICK, like.odds, splices, title, why, risk, may_edit_tests=is_products)
    if not definition or definition.statement.type.startswith("import"):
        yield at_use
        return
    is_local = bool(definition.function) and definition.parent.kind != "member"
    files = [definition.file] if is_local else situation.project.holding(like.name, file)
    others = [each for one in files for each in one.words(like.name) if not is_local or definition.function.holds(each)]
    slip = _strangeness(like.name) - _strangeness(old)
    if others != [definition] or slip < 0:
        yield at_use
        return
    title = f"Rename {like.name} to {old} where it is defined"
    risk = f"Code outside the repository that uses {like.name} will break." if not is_local else "Nothing else uses it."
    at_definition = Draft("name", BEST, like.odds, [_renamed(definition, old)], title, why, risk)
    if slip > 0 and like.odds is Odds.SURE and not file.is_test:
        yield at_definition
    else:
        yield from (at_definition, at_use) if len(uses) > 1 or slip > 0 else (at_use, at_definition)


def _strangeness(name: str) -> int:
    """How many of its words the lexicon of symptoms lacks. Of two spellings, the stranger is the slip."""
    from Stemmer import Stemmer

    stems = Stemmer("english").stemWords([each.lower() for each in _PARTS.findall(name)])
    return sum(f"\n{stem}\t" not in _lexicon() for stem in stems)


@cache
def _lexicon() -> str:
    return lexicon.FILE.read_text(encoding="utf-8")


def _renamed(node: Node, name: str) -> Splice:
    return writing.replace(node, f"{node.text}: {name}" if node.type == "shorthand_property_identifier" else name)


def _successors(situation: Situation, wanted: str, pool: list[str]) -> Iterator[str]:
    account = situation.clues.test_failure
    for change in account.changes if account else ():
        for old, new in ((_WORD.findall(old), _WORD.findall(new)) for old in change.removed for new in change.added):
            pairs = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
            if len(old) == len(new) and len(set(pairs)) == 1 and pairs[0][0] == wanted and pairs[0][1] in pool:
                yield pairs[0][1]


def _parts(name: str) -> set[str]:
    return {each.lower() for each in _PARTS.findall(name)} - {"get", "set", "test"}

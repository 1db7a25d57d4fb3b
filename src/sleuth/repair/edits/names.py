"""The wrong name: a function's sibling, another variable, another attribute of the same object."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from sleuth.repair.edits.expressions import ACCESSES, last_name, member
from sleuth.repair.edits.scope import NAMES, SELVES, bound_by, is_read, role_of
from sleuth.repair.edits.script import FUNCTIONS, Script, ancestors, is_field, parent_type, parts, walk
from sleuth.repair.edits.slip import Slip, over

MOST_RIVALS = 8


def _families(text: str) -> dict[str, list[list[str]]]:
    families = defaultdict(list)
    for family in text.split():
        for name in family.split("/"):
            families[name].append(family.split("/"))
    return dict(families)


_BUILT_INS = _families("min/max any/all int/float/round sorted/reversed/list floor/ceil str/repr parseInt/parseFloat")
_PYTHON_METHODS = _families(
    "floor/ceil startswith/endswith strip/lstrip/rstrip append/extend keys/values/items lower/upper find/rfind "
    "index/rindex split/rsplit partition/rpartition ljust/rjust/center match/search/fullmatch start/end pop/popleft "
    "append/appendleft get/pop/setdefault add/update remove/discard removeprefix/removesuffix min/max any/all "
    "bisect_left/bisect_right union/intersection/difference issubset/issuperset isdigit/isalpha/isalnum "
    "isupper/islower copy/deepcopy title/capitalize nlargest/nsmallest encode/decode sin/cos argmin/argmax "
    "basename/dirname quote/unquote escape/unescape"
)
_SCRIPT_METHODS = _families(
    "floor/ceil/round/trunc min/max some/every startsWith/endsWith/includes trim/trimStart/trimEnd push/unshift "
    "pop/shift keys/values/entries toLowerCase/toUpperCase indexOf/lastIndexOf padStart/padEnd slice/splice "
    "map/forEach/flatMap find/filter/findIndex find/findLast replace/replaceAll substring/substr reduce/reduceRight "
    "getDate/getDay all/race/allSettled parseInt/parseFloat sin/cos length/size basename/dirname resolve/reject"
)
_OPPOSITES = _families(
    "min/max start/end start/stop first/last left/right lo/hi low/high lower/upper old/new prev/next x/y i/j a/b "
    "width/height row/col row/column key/value k/v src/dst source/target open/close before/after head/tail in/out "
    "top/bottom prefix/suffix read/write from/to inner/outer parent/child get/set add/remove push/pop begin/end"
)
_WORD = re.compile(r"[A-Z]?[a-z]{1,40}|[A-Z]{1,40}(?![a-z])|\d{1,9}")
_RISK = "The two may hold the same value in the tests and differ elsewhere."


def siblings(script: Script, node: Node) -> Iterator[Slip]:
    name = member(node) if node.type in ACCESSES else node
    if name is None:
        return
    if node.type in ACCESSES:
        families = _PYTHON_METHODS if script.is_python else _SCRIPT_METHODS
        is_used = is_field(node, "function") or not script.is_python
    else:
        families, is_used = _BUILT_INS, node.type == "identifier" and is_field(node, "function")
    old = script.text(name)
    for family in families.get(old, ()) if is_used else ():
        for new in family:
            prior = 0.5 if len(family) == 2 else 0.3
            prior *= 0.3 if old in ("append", "get", "add", "list", "str", "length", "push", "encode", "decode") else 1
            prior *= 0.1 if new in ("appendleft", "popleft") and b"deque" not in script.source else 1
            why = f"{old} and {new} are easily taken for each other."
            risk = f"The tests may not cover every input on which {old} and {new} differ."
            yield Slip("sibling", prior * (new != old), over(name, new), f"Use {new} instead of {old}", why, risk)


class Rivals:
    """Other names that could stand where one does. It keeps what it learns of one file."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._scopes: dict[Node, _Scope] = {}

    def slips(self, node: Node) -> Iterator[Slip]:
        if node.type == "identifier" and is_read(node):
            yield from self._variables(node)
            yield from self._globals(node)
        elif node.type in ACCESSES:
            yield from self._attributes(node)

    def _variables(self, node: Node) -> Iterator[Slip]:
        script, old = self._script, self._script.text(node)
        functions = [each for each in ancestors(node) if each.type in FUNCTIONS]
        holder = functions[-1] if functions else script.root
        if holder not in self._scopes:
            self._scopes[holder] = _Scope(script, holder)
        scope = self._scopes[holder]
        if old in SELVES or old not in scope.bindings:
            return
        weights = {new: self._weight(scope, node, new) for new in scope.visible_at(node) if new not in (old, *SELVES)}
        usual = 0.16 / max(len(weights), 3)
        for new in sorted(weights, key=lambda each: -weights[each])[:MOST_RIVALS]:
            why = f"`{new}` is {'in scope here too' if scope.reads[new] else 'set, and nothing reads it'}."
            yield Slip("variable", usual * weights[new], over(node, new), f"Use `{new}` instead of `{old}`", why, _RISK)

    def _weight(self, scope: "_Scope", node: Node, new: str) -> float:
        script, old, role = self._script, self._script.text(node), role_of(node)
        weight = _likeness(old, new) * (1 if scope.reads[new] else 12) * (0.3 if scope.reads[old] == 1 else 1)
        if role and role in scope.roles[new]:
            weight *= 2.5
        elif role.startswith(".") or role in ("called", "indexed"):
            weight *= 0.3 if scope.roles[old].count(role) > 1 else 0.8
        others = [script.text(each) for each in parts(node.parent) if each != node]
        if new in others:
            weight *= 3 if parent_type(node) in ("keyword_argument", "pair") else 0.2
        return weight * (4 if old in others and parent_type(node) not in ("keyword_argument", *ACCESSES) else 1)

    def _globals(self, node: Node) -> Iterator[Slip]:
        old = self._script.text(node)
        if old in self._top_names:
            yield from self._alike(node, old, self._top_names, "is defined in this file too")

    def _attributes(self, node: Node) -> Iterator[Slip]:
        script, name, owner = self._script, member(node), self._script.text(parts(node)[0])
        if name is not None:
            is_called, old = is_field(node, "function"), last_name(script, node)
            known = self._members[owner, is_called] | (
                set(script.definitions) if owner in SELVES and is_called else set()
            )
            yield from self._alike(name, old, known, "is another member that this file names", floor=0.03)

    def _alike(self, node: Node, old: str, names: set[str], why: str, floor: float = 0) -> Iterator[Slip]:
        weights = {new: _likeness(old, new) for new in sorted(names - {old})}
        for new in sorted(weights, key=lambda each: -weights[each])[: MOST_RIVALS // 2]:
            prior = floor / len(weights) + (0.025 * weights[new] if weights[new] > 1 else 0)
            title = f"Use `{new}` instead of `{old}`"
            yield Slip("name", prior, over(node, new), title, f"`{new}` {why}.", _RISK)

    @cached_property
    def _top_names(self) -> set[str]:
        script = self._script
        top = [each for node in parts(script.root) for each in (node, *parts(node))]
        top += [each for node in top if node.type == "lexical_declaration" for each in parts(node)]
        defined = {script.field(each, "name") for each in top if each.type in FUNCTIONS}
        return defined | {script.text(name) for each in top if each.type not in FUNCTIONS for name in bound_by(each)}

    @cached_property
    def _members(self) -> dict[tuple[str, bool], set[str]]:
        members = defaultdict(set)
        for node in self._script.all(*ACCESSES):
            owner = self._script.text(parts(node)[0])[:100]
            members[owner, is_field(node, "function")].add(last_name(self._script, node))
        return members


class _Scope:
    """An outermost function, with those inside it."""

    def __init__(self, script: Script, holder: Node) -> None:
        self.bindings: dict[str, list[range]] = defaultdict(list)
        """For each name, the offsets at which it has a value."""
        self.reads: Counter[str] = Counter()
        self.roles: dict[str, list[str]] = defaultdict(list)
        for node in walk(holder):
            for name in bound_by(node):
                self.bindings[script.text(name)].append(_reach(node, name, holder))
            if node.type == "shorthand_property_identifier" or (node.type in NAMES and is_read(node)):
                self.reads[script.text(node)] += 1
                self.roles[script.text(node)].append(role_of(node))

    def visible_at(self, node: Node) -> list[str]:
        return [
            name
            for name, reaches in self.bindings.items()
            if name != "_" and any(node.start_byte in each for each in reaches)
        ]


def _reach(binder: Node, name: Node, holder: Node) -> range:
    if binder.type in FUNCTIONS:
        return range(name.parent.end_byte if name.parent != binder and name.parent else name.end_byte, binder.end_byte)
    if binder.type == "for_in_clause" and binder.parent:
        return range(*binder.parent.byte_range)
    if body := binder.child_by_field_name("body"):
        return range(*body.byte_range)
    ends = (each for each in ancestors(binder) if each.type in ("statement_block", *FUNCTIONS))
    return range(binder.end_byte, next(ends, holder).end_byte)


def _likeness(one: str, other: str) -> float:
    """1 for names that have nothing in common."""
    first, second = ({word.lower() for word in _WORD.findall(each)} for each in (one, other))
    only_first, only_second = first - second, second - first
    if len(only_first) == len(only_second) == 1:
        word, rival = min(only_first), min(only_second)
        if any(rival in family for family in _OPPOSITES.get(word, ())):
            return 8
    return 1 + 5 * len(first & second) / max(len(first | second), 1)

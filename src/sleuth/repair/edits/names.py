"""The wrong name: another variable, another attribute of the same object, another key."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from sleuth.codebase.nodes import ancestors, parts
from sleuth.repair.edits.expressions import ACCESSES, EQUALITIES, SUBSCRIPTS, call_of, last_name, member, sign_of
from sleuth.repair.edits.scope import SELVES, Scope, bound_by, is_read, role_of
from sleuth.repair.edits.script import FUNCTIONS, Script, is_field, parent_type
from sleuth.repair.edits.siblings import families
from sleuth.repair.edits.slip import Slip, over
from sleuth.repair.edits.sorts import fit, sort_of, sort_of_name

MOST_RIVALS = 8


_OPPOSITES = families(
    "min/max start/end start/stop first/last left/right lo/hi low/high lower/upper old/new prev/next x/y i/j a/b "
    "width/height row/col row/column key/value k/v src/dst source/target open/close before/after head/tail in/out "
    "top/bottom prefix/suffix read/write from/to inner/outer parent/child get/set add/remove push/pop begin/end"
)
_WORD = re.compile(r"[A-Z]?[a-z]{1,40}|[A-Z]{1,40}(?![a-z])|\d{1,9}")
_KEYED = ("get", "pop", "setdefault", "has", "set")
_RISK = "The two may hold the same value in the tests and differ elsewhere."


class Rivals:
    """Other names that could stand where one does. It keeps what it learns of one file."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._scopes: dict[Node, Scope] = {}

    def slips(self, node: Node) -> Iterator[Slip]:
        if node.type == "identifier" and is_read(node):
            yield from self._variables(node)
            yield from self._globals(node)
        elif node.type in ACCESSES:
            yield from self._attributes(node)
        elif node.type == "string" and (use := _use_of(self._script, node)):
            yield from self._alike(node, self._script.text(node), self._keys[use], "is used alike in this file", 0.2)
        yield from self._owners(node)

    def _scope(self, node: Node) -> Scope:
        holder = [self._script.root, *(each for each in ancestors(node) if each.type in FUNCTIONS)][-1]
        if holder not in self._scopes:
            self._scopes[holder] = Scope(self._script, holder)
        return self._scopes[holder]

    def _owners(self, node: Node) -> Iterator[Slip]:
        """`size` for `self.size`, and the reverse."""
        script, owner = self._script, "self" if self._script.is_python else "this"
        if node.type not in ("identifier", *ACCESSES) or is_field(node, "function", "attribute", "name"):
            return
        old, name, scope = script.text(node), last_name(script, node), self._scope(node)
        if script.is_python and owner not in scope.bindings:
            return
        if old == f"{owner}.{name}" and name in scope.visible_at(node) and not is_field(node, "left"):
            new, why = name, f"A variable `{name}` is in scope here too."
        elif old == name and name in self._members[owner, False] and owner in scope.text:
            is_stored = is_field(node, "left") and "assignment" in parent_type(node)
            if not (is_read(node) or is_stored) or f"{owner}.{name}" in map(script.text, parts(node.parent)):
                return
            new, why = f"{owner}.{name}", f"This file has an attribute `{name}` too."
        else:
            return
        is_idle = not scope.reads[name] or name not in scope.bindings
        yield Slip("name", 1.5 if is_idle else 0.06, over(node, new), f"Use `{new}` instead of `{old}`", why, _RISK)

    def _variables(self, node: Node) -> Iterator[Slip]:
        old, scope = self._script.text(node), self._scope(node)
        if old in SELVES or old not in scope.bindings:
            return
        weights = {new: self._weight(scope, node, new) for new in scope.visible_at(node) if new not in (old, *SELVES)}
        usual = 0.2 / max(len(weights), 3)
        for new in sorted(weights, key=lambda each: -weights[each])[:MOST_RIVALS]:
            why = f"`{new}` is {'in scope here too' if scope.reads[new] else 'set, and nothing here reads it'}."
            yield Slip(
                "variable", min(1, usual * weights[new]), over(node, new), f"Use `{new}` instead of `{old}`", why, _RISK
            )

    def _weight(self, scope: Scope, node: Node, new: str) -> float:
        script, old, role = self._script, self._script.text(node), role_of(node)
        weight = _likeness(old, new) * (1 if scope.reads[new] else 12) * (0.3 if scope.reads[old] == 1 else 1)
        weight *= math.pow(fit(sort_of(script, node), sort_of_name(script, new, node)), 0.7)
        if role and role in scope.roles[new]:
            weight *= 2.5
        elif role.startswith(".") or role in ("called", "indexed"):
            weight *= 0.3 if scope.roles[old].count(role) > 1 else 0.8
        others = [script.text(each) for each in parts(node.parent) if each != node]
        if new in others:
            # `a == a` has one outcome.
            is_constant = sign_of(node.parent) not in ("", "+", "*")
            weight *= 0 if is_constant else 3 if parent_type(node) in ("keyword_argument", "pair") else 0.2
        return weight * (4 if old in others and parent_type(node) not in ("keyword_argument", *ACCESSES) else 1)

    def _globals(self, node: Node) -> Iterator[Slip]:
        old = self._script.text(node)
        if old in self._top_names:
            yield from self._alike(node, old, self._top_names, "is defined in this file too")

    def _attributes(self, node: Node) -> Iterator[Slip]:
        script, name, owner = self._script, member(node), self._script.text(parts(node)[0])
        if name is not None:
            is_called, old = is_field(node, "function"), last_name(script, node)
            known = self._members[owner, is_called]
            known = known | set(script.definitions) if owner in SELVES and is_called else known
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
    def _keys(self) -> dict[str, set[str]]:
        keys = defaultdict(set)
        for node in self._script.all("string"):
            keys[_use_of(self._script, node)].add(self._script.text(node))
        return keys

    @cached_property
    def _members(self) -> dict[tuple[str, bool], set[str]]:
        members = defaultdict(set)
        for node in self._script.all(*ACCESSES):
            owner = self._script.text(parts(node)[0])[:100]
            members[owner, is_field(node, "function")].add(last_name(self._script, node))
        return members


def _use_of(script: Script, string: Node) -> str:
    """What a short string indexes, is compared with, or is first given to. Empty for any other string."""
    if string.end_byte - string.start_byte > 30 or len(parts(string)) != (3 if script.is_python else 1):
        return ""
    holder, call = string.parent, call_of(string)
    if call and string == parts(holder)[0] and last_name(script, call) in _KEYED:
        return script.text(parts(parts(call)[0])[0] if parts(call)[0].type in ACCESSES else None)[:80]
    is_key = parent_type(string) in SUBSCRIPTS or sign_of(holder) in EQUALITIES
    return script.text(parts(holder)[0])[:80] if is_key and string != parts(holder)[0] else ""


def _likeness(one: str, other: str) -> float:
    """1 for names that have nothing in common."""
    first, second = ({word.lower() for word in _WORD.findall(each)} for each in (one, other))
    only_first, only_second = first - second, second - first
    if len(only_first) == len(only_second) == 1:
        word, rival = min(only_first), min(only_second)
        if any(rival in family for family in _OPPOSITES.get(word, ())):
            return 8
    return 1 + 5 * len(first & second) / max(len(first | second), 1)

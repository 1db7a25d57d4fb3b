"""The calls that a run made, and those among them at which a test can tell the fix from the bug.

The code in `injected/*/calls` writes one JSON object on a line for each call. A value is a tree:

    ["code", "None"]   ["text", "a"]   ["bytes", "a"]   ["list" | "tuple" | "set", [value…]]
    ["dict", [[key, value]…]]   ["name", module, name]   ["make", module, name, [argument…], [step…]]

An argument is [keyword or null, value], and then its parameter if that is known.
A step follows the making of an object: ["call", method, arguments] or ["set", attribute, value].
"""

import contextlib
import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

Value = list[Any]
Place = tuple[str, str]
"""A file, and the last part of a function's name."""

MOST_FACTS = 4


@dataclass(frozen=True, slots=True)
class Argument:
    keyword: str | None
    value: Value
    parameter: str


@dataclass(frozen=True, slots=True)
class Fact:
    """A value after the call."""

    subject: str
    """A parameter, `self`, or empty for the result."""
    attribute: str
    """Empty for the subject itself."""
    value: Value
    is_new: bool


@dataclass(frozen=True, slots=True)
class Raised:
    module: str
    name: str
    message: str


@dataclass(frozen=True, slots=True)
class Need:
    kind: str
    """`reads`, `writes` or `connects`."""
    what: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedCall:
    path: str
    module: str
    """In JavaScript, how the function is exported: `named` or `default`."""
    name: str
    kind: str
    """`function`, `method`, `property` or `constructor`."""
    key: str
    """The same for two calls of one function with the same arguments."""
    receiver: Value | None = None
    arguments: tuple[Argument, ...] = ()
    raised: Raised | None = None
    facts: tuple[Fact, ...] = ()
    flags: frozenset[str] = frozenset()
    """Of `async`, `generator` and `unsteady`, which says that it may read the clock or draw lots."""
    depth: int = 0
    reached: frozenset[Place] = frozenset()
    needs: tuple[Need, ...] = ()

    @property
    def title(self) -> str:
        return self.name.removesuffix(".__init__")

    @property
    def is_public(self) -> bool:
        parts = (*self.title.split("."), *self.module.split("."))
        return not any(each.startswith("_") for each in parts)


@dataclass(frozen=True, slots=True)
class Recording:
    calls: list[RecordedCall] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)
    status: int | None = None
    """The command's."""


@dataclass(frozen=True, slots=True)
class Seam:
    """One call, as it ended without the fix and with it."""

    before: RecordedCall
    after: RecordedCall

    @property
    def facts(self) -> list[Fact]:
        """What is worth asserting: the result, and the state that the fix bears on."""
        if "unsteady" in self.after.flags:
            return []
        old = {(each.subject, each.attribute): each.value for each in self.before.facts}
        differing = [each for each in self.after.facts if old.get((each.subject, each.attribute)) != each.value]
        return [each for each in differing if each.is_new or not self.before.raised][:MOST_FACTS]

    @property
    def shows_the_fix(self) -> bool:
        before, after = self.before.raised, self.after.raised
        if after and after.name == "SystemExit":  # Success and failure would look alike.
            return False
        if before or after:
            return (before.name if before else None) != (after.name if after else None)
        return bool(self.facts)

    @property
    def is_hollow(self) -> bool:
        """Like `main()`: nothing goes in or comes out, so the command itself is the truer test."""
        after = self.after
        is_status = all(each.value in (["code", "0"], ["code", "undefined"]) for each in self.facts)
        return not after.arguments and not after.receiver and not after.raised and is_status

    def assignments(self) -> Iterator[str]:
        """Each text beside its name. In a call, a value stands apart from the name that marks it as a secret."""
        call = self.after
        values = [(each.parameter, each.value) for each in call.arguments]
        values += [("", call.receiver)] if call.receiver else []
        values += [(each.attribute or each.subject or call.title, each.value) for each in self.facts]
        values += [(call.title, each.value) for each in self.before.facts if not each.subject and not each.attribute]
        for name, value in values:
            yield from (f"{label} = {json.dumps(text)}" for label, text in _texts(name, value))


def recording_in(content: bytes, path_of: Callable[[str], str | None], status: int | None = None) -> Recording:
    """`path_of` gives the repository's path for a file, if it is one of its sources."""
    found = Recording(status=status)
    for line in content.splitlines():
        # A process that is stopped may leave half a line.
        with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
            record = json.loads(line)
            if "need" in record:
                found.needs.append(Need(*record["need"]))
            elif path := path_of(record["file"]):
                found.calls.append(_call(record, path, path_of))
    return found


def seams(before: Recording, after: Recording, fixed: Collection[Place]) -> list[Seam]:
    """The best first, and one for each function.

    A call counts only if both versions make it with the same arguments and it ends otherwise. So if the fix is in a
    caller, the callee that choked on the bad value is never chosen: it is not given that value again, or chokes again.
    """
    files = {path for path, _ in fixed}

    def order(seam: Seam) -> tuple[int, ...]:
        reached = seam.after.reached
        distance = 0 if not reached.isdisjoint(fixed) else 1 if any(path in files for path, _ in reached) else 2
        is_vague = not seam.facts and not seam.after.raised
        size = len(repr((seam.after.receiver, seam.after.arguments)))
        return distance, not seam.after.is_public, is_vague, not seam.before.raised, -seam.before.depth, size

    best: dict[Place, Seam] = {}
    for seam in sorted(_pairs(before, after), key=order):
        best.setdefault((seam.after.path, seam.after.name), seam)
    return list(best.values())


def side_effects(before: Recording, after: Recording) -> list[Seam]:
    """Calls that worked and now end otherwise, of a function that the fix keeps from raising for other arguments."""
    pairs = list(_pairs(before, after))
    cured = {(each.after.path, each.after.name) for each in pairs if each.before.raised}
    changed = (each for each in pairs if not each.before.raised and (each.after.path, each.after.name) in cured)
    return list({(each.after.path, each.after.key): each for each in changed}.values())


def _pairs(before: Recording, after: Recording) -> Iterator[Seam]:
    ends: dict[tuple[str, str], list[RecordedCall]] = {}
    for call in after.calls:
        ends.setdefault((call.path, call.key), []).append(call)
    # A call that ends in two ways within one run depends on more than its arguments.
    steady = {
        key: first
        for key, (first, *rest) in ends.items()
        if "unsteady" in first.flags or all((each.raised, each.facts) == (first.raised, first.facts) for each in rest)
    }
    for call in before.calls:
        match = steady.get((call.path, call.key))
        if match and match.arguments == call.arguments and Seam(call, match).shows_the_fix:
            yield Seam(call, match)


def _texts(name: str, value: Value) -> Iterator[tuple[str, str]]:
    kind, content, *more = value
    inner: list[tuple[str, Value]] = []
    if kind in ("text", "bytes"):
        yield name, content
    elif kind == "dict":
        inner = [(key[1] if key[0] == "text" else name, each) for key, each in content]
    elif kind == "make":
        given = [*more[1], *(each for step in more[2] if step[0] == "call" for each in step[2])]
        inner = [(each[0] or "".join(each[2:]) or name, each[1]) for each in given]
        inner += [(step[1], step[2]) for step in more[2] if step[0] == "set"]
    elif kind in ("list", "tuple", "set"):
        inner = [(name, each) for each in content]
    for label, each in inner:
        yield from _texts(label, each)


def _call(record: dict[str, Any], path: str, path_of: Callable[[str], str | None]) -> RecordedCall:
    return RecordedCall(
        path=path,
        module=record["module"],
        name=record["name"],
        kind=record["kind"],
        key=record["key"],
        receiver=record.get("receiver"),
        arguments=tuple(Argument(*each) for each in record["arguments"]),
        raised=Raised(*record["raised"]) if "raised" in record else None,
        facts=tuple(Fact(*each) for each in record.get("facts", ())),
        flags=frozenset(record["flags"]),
        depth=record["depth"],
        reached=frozenset((path_of(file) or file, name) for file, name in record["reached"]),
        needs=tuple(Need(*each) for each in record["needs"]),
    )

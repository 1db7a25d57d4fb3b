"""What the added code calls."""

from __future__ import annotations

import sys
from _thread import get_ident
from collections import defaultdict, deque
from functools import partial
from types import FrameType
from typing import Any, Callable

from ..describe import describe, fields_of
from .placing import harmless
from .stream import SLOTS, Stream

_MOST_ITEMS = 1_000_000
"""How many values one process compares, all told."""
_DEEPEST = 6
_RUNAWAY_FRAMES = 50
_PRIME = 999_999_999_989
_OPTIMIZED = 1
_SEQUENCES = (list, tuple, deque)


class Looker:
    def __init__(self, plan: dict[str, Any]) -> None:
        self._plan = plan
        self._looking: set[int] = set()
        self.stream: Stream | None = None
        self._room_to_compare = [_MOST_ITEMS]

    def begin(self) -> Stream:
        """A new stream, at the first need or after a fork."""
        self._room = [self._plan["most"]] * len(self._plan["probes"])
        self._failed: set[int] = set()
        stream = Stream(self._plan)
        self.counts, self.stream = stream.counts, stream
        return stream

    def forked(self) -> None:
        """The parent's other threads are gone, and new ones may get their ids."""
        self._looking.intersection_update({get_ident()})
        self.stream = None

    def hit(self, number: int, look: Callable[[int], Any] | None) -> None:
        thread, looking = get_ident(), self._looking
        if thread in looking:
            return
        looking.add(thread)
        try:
            stream = self.stream or self.begin()
            stream.ticks[SLOTS * number]()
            look = look or partial(self._in_class_body, number, sys._getframe(1))
            try:
                if not look(0):
                    return
            except (Exception, SystemExit) as error:
                self._fail(stream, number, error, sys._getframe(1))
                return
            stream.ticks[SLOTS * number + 1]()
            if self._room[number] > 0:
                self._room[number] -= 1
                wanted = range(1, len(self._plan["probes"][number]["expressions"]))
                stream.send({"probe": number, "values": [_captured(look, at) for at in wanted]})
        finally:
            looking.discard(thread)

    def unspent(self, value: Any) -> Any:
        if hasattr(type(value), "__next__"):
            raise ValueError(f"reading this {type(value).__name__} would use it up")
        return value

    def unfilled(self, value: Any) -> Any:
        return _Unfilled(value) if issubclass(type(value), defaultdict) else value

    def facts(self, value: Any) -> list[int]:
        """A digest of its content, or 0. For a collection, its length, and how many items repeat an earlier one."""
        room = self._room_to_compare
        base: Any = next((each for each in (*_SEQUENCES, dict, set, frozenset) if issubclass(type(value), each)), None)
        sizes = [base.__len__(value)] if base else []
        if sum(sizes) >= room[0]:
            return [0, *sizes]
        digest = 1 + int.from_bytes(_content(value, 0, room).encode(errors="replace"), "big") % _PRIME
        if base:
            sizes.append(sizes[0] - len({_content(each, 1, room) for each in list(base.__iter__(value))}))
        return [digest, *sizes] if room[0] > 0 else [0, *sizes[:1]]

    def _in_class_body(self, number: int, frame: FrameType, at: int) -> Any:
        outer = frame.f_back
        around = outer.f_locals if outer and outer.f_code.co_flags & _OPTIMIZED else {}
        code = compile(harmless(self._plan["probes"][number]["expressions"][at]), "<probe>", "eval")
        return eval(code, {**frame.f_globals, **around, **frame.f_locals})

    def _fail(self, stream: Stream, number: int, error: BaseException, frame: FrameType) -> None:
        if isinstance(error, RecursionError) and _depth(error) < _RUNAWAY_FRAMES:
            stream.counts[SLOTS * number + 2] = 1
        elif number not in self._failed:
            names = [name for name in frame.f_locals if name.isidentifier() and not name.startswith("__")]
            stream.send({"probe": number, "error": _told(error), "names": names[:50]})
            self._failed.add(number)


class _Unfilled:
    def __init__(self, mapping: Any) -> None:
        self._mapping = mapping

    def __getitem__(self, key: Any) -> Any:
        mapping = self._mapping
        return mapping[key] if key in mapping or mapping.default_factory is None else mapping.default_factory()


def _captured(look: Callable[[int], Any], at: int) -> str:
    try:
        value = look(at)
        return f"deque({describe(list(value))})" if type(value) is deque else describe(value)
    except (Exception, SystemExit) as error:
        return f"<raised {_told(error)}>"


def _told(error: BaseException) -> str:
    is_sentence = len(error.args) == 1 and type(error.args[0]) is str and not isinstance(error, KeyError)
    return f"{type(error).__name__}: {error.args[0][:2000]}" if is_sentence else describe(error)


def _depth(error: BaseException) -> int:
    depth, entry = 0, error.__traceback__
    while entry:
        depth, entry = depth + 1, entry.tb_next
    return depth


def _content(value: Any, depth: int, room: list[int]) -> str:
    """Equal for values with the same content. What cannot be looked into is equal only to itself."""
    kind = type(value)
    room[0] -= 1
    if kind in (str, bytes):
        return repr(value)
    if kind is int:
        return hex(value)
    if depth < _DEEPEST and room[0] > 0:
        if issubclass(kind, dict):
            return "{" + ",".join(sorted(_content(pair, depth, room) for pair in list(dict.items(value)))) + "}"
        base: Any
        for base in (*_SEQUENCES, set, frozenset):
            if issubclass(kind, base):
                items = [_content(each, depth + 1, room) for each in list(base.__iter__(value))]
                return f"[{','.join(items if base in _SEQUENCES else sorted(items))}]"
        if kind.__module__ in ("builtins", "datetime", "decimal", "fractions", "pathlib", "uuid"):
            text = describe(value)
            return f"{text}@{id(value)}" if text.startswith("<") or "…" in text else text
        if not issubclass(kind, (str, bytes, int, float)) and (fields := fields_of(value)):
            return kind.__name__ + _content(fields, depth + 1, room)
    return f"@{id(value)}"

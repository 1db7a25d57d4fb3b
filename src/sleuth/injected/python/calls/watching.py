"""Follows calls with a trace function. Each is written as it ends, since a service is stopped by a signal."""

from __future__ import annotations

import dis
import json
import os
import sys
import threading
import time
import zlib
from types import CodeType, FrameType, FunctionType
from typing import Any, Iterator

from .naming import class_name, find
from .needs import Needs
from .spelling import MOST_NODES, Speller, Unwritable, Walk

_GENERATOR, _COROUTINE, _ASYNC_GENERATOR, _VARARGS, _VARKEYWORDS = 0x20, 0x80, 0x200, 0x4, 0x8
_MOST_CALLS, _MOST_RAISED, _MOST_SECONDS = 200, 50, 10
"""Of one function. One of the failing stack is followed beyond that, until this much time has gone into it."""
_OVERFLOW_DEPTH = 300
_UNSTEADY = frozenset(
    "now utcnow today time time_ns monotonic perf_counter localtime gmtime random randint randrange choice choices "
    "shuffle sample uniform uuid1 uuid4 urandom token_hex token_urlsafe getpid getcwd gethostname getuser".split()
)
_EVENTS = frozenset(("open", "socket.bind", "socket.connect", "sqlite3.connect"))


def attach() -> None:
    with open(os.environ["_SLEUTH_CALLS"], encoding="utf-8") as file:
        watch = Watch(json.load(file))
    sys.addaudithook(watch.audit)
    threading.settrace(watch.enter)
    sys.settrace(watch.enter)


class Function:
    def __init__(self, file: str, frame: FrameType) -> None:
        code = self.code = frame.f_code
        self.file, self.calls, self.raised = file, 0, 0
        self.found = None if code.co_flags & _ASYNC_GENERATOR else find(code, frame.f_globals)
        self.is_unsteady = not _UNSTEADY.isdisjoint(code.co_names)
        steps = [each for each in dis.get_instructions(code) if each.opname != "NOP"]
        self.gives_a_value = any(
            (last.opname == "RETURN_VALUE" and (before.opname, before.argval) != ("LOAD_CONST", None))
            or (last.opname == "RETURN_CONST" and last.argval is not None)
            for before, last in zip(steps, steps[1:])
        )

    def given(self, values: dict[str, Any]) -> Iterator[tuple[str, str | None, Any]]:
        """Each argument's parameter, its keyword if it needs one, and its value. Defaults are left out."""
        assert self.found
        code, function = self.code, self.found[3]
        count, keywords = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
        names, rest = code.co_varnames[:keywords], list(code.co_varnames[keywords:])
        defaults = dict(zip(names[:count][::-1], (function.__defaults__ or ())[::-1]), **function.__kwdefaults__ or {})
        more = values[rest.pop(0)] if code.co_flags & _VARARGS else ()
        for at, name in enumerate(names[:count]):
            if more or at < code.co_posonlyargcount or name not in defaults:
                yield name, None, values[name]
            elif values[name] is not defaults[name]:
                yield name, name, values[name]
        yield from (("", None, each) for each in more)
        for name in names[count:]:
            if name not in defaults or values[name] is not defaults[name]:
                yield name, name, values[name]
        for name, value in values[rest[0]].items() if code.co_flags & _VARKEYWORDS else ():
            if not name.isidentifier():
                raise Unwritable
            yield name, name, value


class Watch:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.root = os.path.join(plan["root"], "")
        self.speller = Speller(self.root)
        self.wanted, self._followed = frozenset(plan["wanted"]), frozenset(plan["followed"])
        self.spent, self.has_overflowed = 0.0, False
        self._output = plan["output"]
        self._functions: dict[int, tuple[CodeType, Function | None]] = {}
        self._needs = Needs(self.root)
        self._told: set[tuple[str, str]] = set()

    def enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        if type(frame.f_trace) is Call:  # A generator or a coroutine goes on.
            return frame.f_trace
        try:
            function = self._function(frame)
            if function is None:
                return None
            frame.f_trace_lines = False
            function.calls += 1
            is_followed = function.code.co_name in self._followed or function.code.co_name == "__init__"
            return Call(self, function, frame, function.calls <= _MOST_CALLS or is_followed)
        except RecursionError:  # Python 3.8 aborts if it is swallowed, and the program was about to get it anyway.
            raise
        except Exception:  # The program must run regardless.
            return None

    def audit(self, event: str, details: tuple[Any, ...]) -> None:
        if event not in _EVENTS or (event == "open" and details[0] == self._output):
            return
        try:
            need = self._needs.of(event, details)
            call = need and enclosing(sys._getframe(1))
            if need and call:
                call.needs.add(need)
            if need and need not in self._told and len(self._told) < 1000 and self._is_for_the_project():
                self._told.add(need)
                self.write({"need": need})
        except Exception:
            return

    def write(self, record: dict[str, Any]) -> None:
        descriptor = os.open(self._output, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, json.dumps(record).encode() + b"\n")
        finally:
            os.close(descriptor)

    def _is_for_the_project(self) -> bool:
        """A launcher reads its own settings."""
        frame: FrameType | None = sys._getframe(2)
        while frame and not self._own(frame.f_code.co_filename):
            frame = frame.f_back
        return frame is not None

    def _own(self, filename: str) -> str | None:
        file = "" if filename.startswith("<") else os.path.abspath(filename)
        return file if file.startswith(self.root) and "-packages" not in file else None

    def _function(self, frame: FrameType) -> Function | None:
        code = frame.f_code
        if id(code) not in self._functions:
            file = self._own(code.co_filename) if code.co_flags & 1 else None
            is_made = code.co_name == "__init__" and code.co_filename.startswith(("<string>", "<attrs"))
            self._functions[id(code)] = code, Function(file or "", frame) if file or is_made else None
            made = self._functions[id(code)][1]
            if made and is_made:
                made.found = "", "__init__", "method", type(frame.f_locals[code.co_varnames[0]]).__init__
        return self._functions[id(code)][1]


def enclosing(frame: FrameType | None) -> Call | None:
    while frame:
        if isinstance(frame.f_trace, Call):
            return frame.f_trace
        frame = frame.f_back
    return None


class Call:
    """The trace function of one frame."""

    def __init__(self, watch: Watch, function: Function, frame: FrameType, is_recorded: bool) -> None:
        self._watch, self._function = watch, function
        self._outer = enclosing(frame.f_back)
        self.depth: int = self._outer.depth + 1 if self._outer else 0
        self._is_early = function.calls <= _MOST_CALLS
        self.reached = {function}
        self.needs: set[tuple[str, str]] = set()
        self.receiver: Any = None
        self._entry: dict[str, Any] | None = None
        self._error: Any = None
        self._raised_at = -1
        self._yielded: list[Any] = []
        self._arguments: list[Any] | None = None
        if function.found and is_recorded and self.depth < _OVERFLOW_DEPTH and watch.spent < _MOST_SECONDS:
            began = time.perf_counter()
            try:
                self._begin(function.found, list(function.given(frame.f_locals)))
            except (Unwritable, RecursionError):
                self._entry = None
            watch.spent += time.perf_counter() - began
        if self.depth == _OVERFLOW_DEPTH and not watch.has_overflowed:
            watch.has_overflowed = True
            self._foresee_overflow()

    def _begin(self, found: tuple[str, str, str, Any], given: list[tuple[str, str | None, Any]]) -> None:
        module, name, kind, _ = found
        speller, walk, receiver = self._watch.speller, Walk(self._watch.speller), None
        if kind != "function":
            self.receiver = given.pop(0)[2]
            owner = class_name(self.receiver if kind == "classmethod" else type(self.receiver))
            if owner is None:
                raise Unwritable
            module, name = owner[0], f"{owner[1]}.{name.rpartition('.')[2]}"
        kind = {"classmethod": "function"}.get(kind, "constructor" if name.endswith(".__init__") else kind)
        self._kind, self._held = kind, {each: value for each, _, value in given if each and _can_change(value)}
        self._arguments = [[keyword, walk.node(value), each] for each, keyword, value in given]
        if kind in ("method", "property"):
            life = speller.life_of(self.receiver)
            self._is_in_step = life is not None and life.state == speller.state(self.receiver)
            receiver = walk.node(self.receiver)
        self._before = self._state()
        self._entry = {"module": module, "name": name, "kind": kind, "receiver": receiver, "arguments": self._arguments}

    def _foresee_overflow(self) -> None:
        """At the recursion limit the trace function is removed, so no end of these calls would be seen."""
        calls, call = [], self._outer
        while call:
            calls.append(call)
            call = call._outer
        for each in calls[-5:]:
            each.reached |= {inner._function for inner in calls[: len(calls) - each.depth]}
            if each._entry and each._function.file:
                each._record(each._entry, None, RecursionError())

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Call:
        try:
            if event == "exception" and not (argument[0] is StopIteration and frame.f_code.co_flags & _COROUTINE):
                self._error, self._raised_at = argument[1], frame.f_lasti
            elif event == "return":
                self._leave(frame, argument)
        except Exception:  # The program must run regardless.
            self._entry = None
        return self

    def _leave(self, frame: FrameType, value: Any) -> None:
        code = frame.f_code
        has_returned = dis.opname[code.co_code[frame.f_lasti]] in ("RETURN_VALUE", "RETURN_CONST")
        if self._outer:
            self._outer.reached |= self.reached
            self._outer.needs |= self.needs
        if not has_returned and _is_suspended(frame) and self._raised_at != frame.f_lasti:
            if self._entry and code.co_flags & _GENERATOR and len(self._yielded) <= MOST_NODES:
                self._yielded.append(self._watch.speller.attempt(value, compared=True))
            return
        error, self._error = None if has_returned else self._error, None
        began = time.perf_counter()
        if self._entry and self._function.file and (has_returned or error is not None):
            self._record(self._entry, value, error)
        if has_returned and self._arguments is not None and self._is_outermost():
            self._remember(self._arguments)
        self._watch.spent += time.perf_counter() - began

    def _is_outermost(self) -> bool:
        outer = self._outer
        while outer and outer.receiver is not self.receiver:
            outer = outer._outer
        return outer is None

    def _remember(self, arguments: list[Any]) -> None:
        speller, code = self._watch.speller, self._function.code
        life = speller.life_of(self.receiver)
        if self._kind == "constructor":
            speller.born(self.receiver, arguments)
        elif self._kind == "method" and life and self._is_in_step and not code.co_name.startswith("_"):
            state = speller.state(self.receiver)
            if state != life.state and not code.co_flags & (_GENERATOR | _COROUTINE):
                life.state, life.steps = state, [*life.steps, ["call", code.co_name, arguments]]

    def _state(self) -> dict[tuple[str, str], Any]:
        speller = self._watch.speller
        facts = {name: speller.facts(value) for name, value in self._held.items()}
        if self._kind == "method":
            facts["self"] = speller.fields(self.receiver)
        return {(name, field): node for name, own in facts.items() for field, node in own.items()}

    def _record(self, entry: dict[str, Any], value: Any, error: Any) -> None:
        watch, function = self._watch, self._function
        key = str(zlib.crc32(json.dumps(entry).encode()))
        function.raised += error is not None
        if type(error) is GeneratorExit:
            return
        if not (self._is_early or key in watch.wanted or (error is not None and function.raised <= _MOST_RAISED)):
            return
        flags = function.code.co_flags
        record = {**entry, "key": key, "file": function.file, "depth": self.depth, "needs": sorted(self.needs)}
        record["reached"] = [[each.file, each.code.co_name] for each in self.reached if each.file][:200]
        record["flags"] = [name for name, holds in self._flags(flags).items() if holds]
        if error is not None:
            is_plain = len(error.args) == 1 and type(error.args[0]) is str
            said = str(error) if is_plain and type(type(error).__str__) is not FunctionType else ""
            record["raised"] = [*(class_name(type(error)) or ["", type(error).__name__]), said[:300]]
        else:
            facts = [["", field, node, True] for field, node in self._result(value, flags).items()]
            state = self._state().items()
            record["facts"] = facts + [[*place, node, node != self._before.get(place)] for place, node in state]
        watch.write(record)

    def _flags(self, flags: int) -> dict[str, Any]:
        unsteady = any(each.is_unsteady for each in self.reached)
        return {"async": flags & _COROUTINE, "generator": flags & _GENERATOR, "unsteady": unsteady}

    def _result(self, value: Any, flags: int) -> dict[str, Any]:
        if flags & _GENERATOR:
            is_whole = all(self._yielded) and len(repr(self._yielded)) < 20 * MOST_NODES
            return {"": ["list", self._yielded]} if is_whole and len(self._yielded) <= MOST_NODES else {}
        if self._kind == "constructor":
            return self._watch.speller.fields(self.receiver)
        return self._watch.speller.facts(value) if self._function.gives_a_value else {}


def _can_change(value: Any) -> bool:
    return value is not None and type(value) not in (str, bytes, int, float, bool, tuple)


def _is_suspended(frame: FrameType) -> bool:
    """Where the frame points at a yield differs between versions of Python."""
    here = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 4 : 2]
    names = [dis.opname[each] for each in here]
    return bool(frame.f_code.co_flags & (_GENERATOR | _COROUTINE)) and (
        names[0] in ("YIELD_VALUE", "YIELD_FROM", "RESUME") or names[-1] == "YIELD_FROM"
    )

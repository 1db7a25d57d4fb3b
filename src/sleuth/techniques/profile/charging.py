"""Charges each sample to the innermost function of the project on its stack."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from sleuth.techniques.profile.project import INJECTED, Function, Project
from sleuth.techniques.profile.samples import SampledFrame, Samples, Stack, Thread

_LOADER = re.compile(r"<frozen importlib|/importlib/_bootstrap|^node:internal/modules/|/jest-runtime/|/vite-node/")
_RUNNER = re.compile(r"/_pytest/(?:main|config/__init__)\.py$|/unittest/(?:main|runner|loader)\.py$")
_HAND_OFF = re.compile(
    r"/(?:threading|queue|subprocess|concurrent/futures/\w+|multiprocessing/\w+)\.py$|^node:(?:internal/)?child_process"
)
_BLOCKS = re.compile(r"wait|join|get|result|communicate|poll|recv|acquire|select|read|spawn|exec|sleep|accept")
_IDLES = re.compile(r"\b(?:sleep|wait|select|poll|accept|recv\w*|readline|acquire)\b")
_POOL = re.compile(r"multiprocessing.pool\.py$|futures.thread\.py$")
_WRAPPERS = ("awaiting.py", "waiting.cjs")
_BUILTIN = re.compile(r"<built-in method (?:builtins\.)?_?([\w.]+)>|<method '(\w+)' of '_?([\w.]+)' objects>")
_PYTHON_MODULE = re.compile(r".*/(?:(?:site|dist)-packages|lib/python[\d.]+t?|Lib)/(.+?)(?:/__init__)?\.py")
_NODE_MODULE = re.compile(r".*/node_modules/((?:@[^/]+/)?[^/]+)/.*|node:(?:internal/)?([^/]+).*")


class _Use(Enum):
    WORK = auto()
    IMPORT = auto()
    HAND_OFF = auto()
    """Waiting for another thread or process."""
    NONE = auto()


@dataclass(frozen=True, slots=True)
class Spot:
    line: int
    """0 if it is not known."""
    call: str | None
    """The library function that was running."""


@dataclass(slots=True)
class Ledger:
    """Seconds or bytes. Adding ledgers gives that of several runs."""

    chains: dict[tuple[Function, ...], float] = field(default_factory=lambda: defaultdict(float))
    """The project's functions on the stack, outermost first. The last one is charged."""
    spots: dict[Function, dict[Spot, float]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(float)))
    call_lines: dict[tuple[Function, Function], int] = field(default_factory=dict)
    imports: dict[tuple[Function, int], float] = field(default_factory=lambda: defaultdict(float))
    """Loading libraries, by the line that asked for it."""

    @property
    def total(self) -> float:
        return sum(self.chains.values())

    def own(self) -> dict[Function, float]:
        return {function: sum(spots.values()) for function, spots in self.spots.items()}

    def inclusive(self) -> dict[Function, float]:
        totals: dict[Function, float] = defaultdict(float)
        for chain, amount in self.chains.items():
            for function in set(chain):
                totals[function] += amount
        return totals

    def callers(self, function: Function) -> dict[Function, float]:
        """How much of the function's time, with its callees', each caller asked for."""
        totals: dict[Function, float] = defaultdict(float)
        for chain, amount in self.chains.items():
            if function in chain[1:] and chain[0] != function:
                totals[chain[chain.index(function) - 1]] += amount
        return totals


def mean_of(ledgers: Sequence[Ledger]) -> Ledger:
    mean = Ledger()
    for each in ledgers:
        mean.call_lines |= each.call_lines
        for chain, amount in each.chains.items():
            mean.chains[chain] += amount / len(ledgers)
        for function, spots in each.spots.items():
            for spot, amount in spots.items():
                mean.spots[function][spot] += amount / len(ledgers)
    return mean


def charge(threads: Sequence[Thread], project: Project, *, with_imports: bool) -> Ledger:
    ledger = Ledger()
    # The heaviest come last, so that theirs are the lines of the calls.
    sorted_out = [sorted(_sort_out(thread, project), key=lambda row: row[-1]) for thread in threads]
    work = [sum(amount for *_, use, amount in rows if use is _Use.WORK) for rows in sorted_out]
    for thread, own_work, rows in zip(threads, work, sorted_out, strict=True):
        # Waiting for the project's code in other threads or in child processes would count their work twice.
        waited = sum(amount for *_, use, amount in rows if use is _Use.HAND_OFF)
        family = (each for other, each in zip(threads, work, strict=True) if other.lineage.startswith(thread.lineage))
        unexplained = max(1 - (sum(family) - own_work) / waited, 0) if waited else 0
        for frames, spot, use, amount in rows:
            chain = tuple(function for function, _ in frames)
            if use is _Use.IMPORT:
                ledger.imports[chain[-1], spot.line] += amount
            amount *= unexplained if use is _Use.HAND_OFF else with_imports if use is _Use.IMPORT else 1
            if amount > 0:
                ledger.chains[chain] += amount
                ledger.spots[chain[-1]][spot] += amount
                for (caller, line), callee in zip(frames, chain[1:], strict=False):
                    if line:
                        ledger.call_lines[caller, callee] = line
    return ledger


def calls_in(samples: Samples, project: Project) -> tuple[Counter[Function], Counter[tuple[Function, Function]]]:
    """How often each function was called, in all and by each caller."""

    def named(frame: SampledFrame) -> Function | None:
        # A comprehension or a lambda is part of its function, but running it is no call of that.
        function = project.function_at(frame)
        last = function.name.rpartition(".")[2] if function else ""
        return function if last and frame.name.rpartition(".")[2].rpartition(" ")[2] == last else None

    calls: Counter[Function] = Counter()
    pairs: Counter[tuple[Function, Function]] = Counter()
    for frame, count in samples.calls.items():
        if function := named(frame):
            calls[function] += count
    for (outer, inner), count in samples.calls_from.items():
        if (caller := project.function_at(outer)) and (callee := named(inner)):
            pairs[caller, callee] += count
    return calls, pairs


def _sort_out(thread: Thread, project: Project) -> Iterable[tuple[list[tuple[Function, int]], Spot, _Use, float]]:
    for stack, amount in thread.stacks.items():
        frames: list[tuple[Function, int]] = []
        depth = 0
        for index, frame in enumerate(stack):
            if function := project.function_at(frame):
                line = frame.at if not function.name or function.start <= frame.at <= function.end else 0
                depth = index + 1
                frames[len(frames) - bool(frames and frames[-1][0] == function) :] = [(function, line)]
        if not frames:
            continue
        (function, line), tail = frames[-1], stack[depth:]
        call = next(filter(None, map(call_name, tail)), None)
        line = line or (project.line_calling(function, call) if call else 0)
        use = _use(tail)
        doing = (call_name(tail[-1]) or "") if tail else project.line(function.path, line)
        is_idling = thread.is_background and _IDLES.search(doing) and not any(_POOL.search(e.file) for e in stack)
        if use is not _Use.NONE and not is_idling:
            yield frames, Spot(line, "imports" if use is _Use.IMPORT else call), use, amount


def _use(tail: Stack) -> _Use:
    """`tail` is what the project's innermost function had called."""
    files = [frame.file.replace("\\", "/") for frame in tail]
    if not tail:
        return _Use.WORK
    if any(map(_RUNNER.search, files)) or _is_overhead(tail):
        return _Use.NONE
    if any(map(_LOADER.search, files)):
        return _Use.IMPORT
    if any(file.endswith("/asyncio/base_events.py") for file in files) and "select" in "".join(files[-2:]):
        return _Use.NONE  # The awaiting coroutine is charged instead.
    last = next((index for index in reversed(range(len(tail))) if files[index]), 0)
    is_hand_off = any(map(_HAND_OFF.search, files)) and _BLOCKS.search(tail[last].name.lower())
    return _Use.HAND_OFF if is_hand_off else _Use.WORK


def _is_overhead(tail: Stack) -> bool:
    """Sleuth's own code, but for the wrappers through which the program's calls pass."""
    return any(each.file.startswith(INJECTED) and not each.file.endswith(_WRAPPERS) for each in tail)


@lru_cache(maxsize=1 << 14)
def call_name(frame: SampledFrame) -> str | None:
    """As a person would write it: `json.dumps`, `list.index`."""
    if builtin := _BUILTIN.fullmatch(frame.name):
        return builtin[1] or f"{builtin[3]}.{builtin[2]}"
    file = frame.file.replace("\\", "/")
    name = "" if frame.name.startswith(("<", "(")) else frame.name[:80]
    if frame.file.startswith(INJECTED):
        return None
    if module := _PYTHON_MODULE.fullmatch(file):
        return ".".join(filter(None, (module[1].replace("/", "."), name)))
    if module := _NODE_MODULE.fullmatch(file):
        return ".".join(filter(None, (module[1] or module[2], name)))
    return name or None

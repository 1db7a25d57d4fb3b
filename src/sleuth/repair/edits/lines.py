"""The lines that are searched, and how likely each is to hold the fault."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from tree_sitter import Node

from sleuth.codebase.nodes import ancestors
from sleuth.failure.execution import Executed
from sleuth.locate.executed.spectrum import Spectrum
from sleuth.locate.executed.units import Units
from sleuth.repair.clues import Clues
from sleuth.repair.edits.hints import is_crash
from sleuth.repair.edits.scope import constants
from sleuth.repair.edits.script import Script

MOST_LINES = 600
MOST_OTHERS = 15
LONGEST_HUNK = 200

_RANK_DECAY = 1.3
_RAISED_HERE, _ON_THE_STACK, _CHANGED, _POINTED_AT = 4, 1.5, 20, 1.3
_CONSTANT, _UNSEEN, _SPREAD = 0.6, 0.1, 0.4
_NAME = re.compile(r"[A-Za-z_$][\w$]{0,80}")
_DESTRUCTIVE = re.compile(
    r"\b(?:rmtree|removedirs|rimraf|(?:rm|rmdir|unlink)Sync|unlink|rmdir|(?:os|fs)\.(?:remove|rm|kill|killpg))\("
    r"|\b(?:os\.Remove(?:All)?|Kill|Unlink|remove_file|remove_dir(?:_all)?)\(|\.kill\(\)"
    r"|\brm -[rf]|\b(?:DROP (?:TABLE|DATABASE)|DELETE FROM|TRUNCATE)\b"
)
_SUFFIXES = (".py", ".js", ".ts", ".mjs", ".cjs", ".jsx", ".tsx")


@dataclass(frozen=True, slots=True)
class Score:
    weight: float
    reason: str
    """What follows "Line 12 " in a sentence."""
    exposure: float = 0.3
    """The share of the tests that ran it which failed."""


@dataclass(frozen=True, slots=True)
class Place:
    script: Script
    node: Node
    line: int
    score: Score


@dataclass(frozen=True, slots=True)
class _Span:
    path: str
    start: int
    end: int
    line: int | None = None


@dataclass(slots=True)
class _File:
    script: Script
    scores: dict[int, Score] = field(default_factory=dict)

    def offer(self, line: int, score: Score) -> None:
        if line not in self.scores or score.weight > self.scores[line].weight:
            self.scores[line] = score


class Lines:
    def __init__(self, clues: Clues) -> None:
        self._clues, self._units = clues, Units(clues.repository)
        self._files: dict[str, _File | None] = {}
        self._deleting: dict[tuple[str, range], bool] = {}
        self._executed = _relevant(clues)
        self._failing = [each for each in self._executed if each.failed]
        self._spectrum = Spectrum(self._units, self._executed).line_scores
        self._frames = _frames(clues)
        for rank, span in enumerate(self._spans(), 1):
            self._add_span(span, rank**-_RANK_DECAY)
        self._add_hunks()
        self._add_constants()

    def places(self) -> Iterator[Place]:
        """Every node that starts on one of the best lines."""
        files = [each for each in self._files.values() if each]
        scored = [(each.script, line, score) for each in files for line, score in each.scores.items()]
        scored = [each for each in scored if not self._deletes(each[0].path, each[1])]
        for script, line, score in sorted(scored, key=lambda each: -each[2].weight)[:MOST_LINES]:
            for node in script.editable(line, line):
                if script.line(node.start_byte) == line:
                    yield Place(script, node, line, score)

    def _deletes(self, path: str, line: int) -> bool:
        """Every edit is run, and a wrong path or condition there would take effect outside the scratch tree."""
        unit = self._units.at(path, line)
        span = unit.lines if unit and unit.symbol else range(line, line + 1)
        if (path, span) not in self._deleting:
            text = "\n".join(self._clues.repository.lines(path)[span.start - 1 : span.stop - 1])
            self._deleting[path, span] = bool(_DESTRUCTIVE.search(text))
        return self._deleting[path, span]

    def _file(self, path: str) -> _File | None:
        if path not in self._files:
            script = Script.open(self._clues.repository, path, prints_matter=not self._clues.failures)
            self._files[path] = _File(script) if script else None
        return self._files[path]

    def _spans(self) -> list[_Span]:
        """The suspects, among which a test takes no rank, and then more of what the failing tests ran."""
        spans = [_Span(each.path, each.start, each.end, each.line) for each in self._clues.suspects]
        listed = {(each.path, each.start) for each in spans}
        others = [unit for unit in self._spectrum if (unit.path, unit.start) not in listed]
        others.sort(key=lambda unit: (-max(self._spectrum[unit].values()), unit.path, unit.start))
        spans += [_Span(unit.path, unit.start, unit.end) for unit in others[:MOST_OTHERS]]
        return [each for each in spans if self._file(each.path)]

    def _add_span(self, span: _Span, weight: float) -> None:
        file = self._file(span.path)
        assert file
        ran = self._ran(file.script, span.start, span.end)
        best = max((score.weight for score in ran.values()), default=1)
        # A long function's chance is spread over more lines, though it has more room for a fault too.
        weight /= best * max(3, sum(score.weight / best for score in ran.values())) ** _SPREAD
        weight *= _UNSEEN if self._is_unseen(span) else 1
        for line, score in ran.items():
            factor, reason = self._frames.get((span.path, line), (1, score.reason))
            factor *= _POINTED_AT if line == span.line else 1
            file.offer(line, Score(weight * factor * score.weight, reason, score.exposure))

    def _is_unseen(self, span: _Span) -> bool:
        """A function that no failing test was seen to enter. It may still have run on import, or in a child."""
        unit = self._units.at(span.path, span.start)
        if not self._spectrum or unit is None or unit.symbol is None or unit in self._spectrum:
            return False
        return not any(path == span.path and span.start <= line <= span.end for path, line in self._frames)

    def _ran(self, script: Script, first: int, last: int) -> dict[int, Score]:
        """The lines that could have had an effect on the failing tests, by the spectrum. All, where that is unknown."""
        path, scores, unknown = script.path, {}, []
        last = min(last, len(self._clues.repository.lines(path)))
        heads = _statement_heads(script, first, last)
        for line in range(max(first, 1), last + 1):
            unit = self._units.at(path, line)
            # Code outside functions runs on import, before any test is watched.
            known = self._spectrum.get(unit) if unit and unit.symbol else None
            if not unit or not known:
                unknown.append(line)
                continue
            # Tracers skip a signature, and some of the later lines of a statement.
            stand_in = line if line in known else min(known) if line < min(known) else heads.get(line, 0)
            if stand_in in known:
                share, reason = self._share(path, stand_in, unit.lines)
                reason = reason if stand_in == line else "is in a function that the failing run entered"
                scores[line] = Score(known[stand_in] * share**2, reason, min(1, known[stand_in] ** 2 / share))
        weight = _UNSEEN * max(score.weight for score in scores.values()) if scores else 1
        return scores | dict.fromkeys(unknown, Score(weight, "is in suspect code"))

    def _share(self, path: str, line: int, span: range) -> tuple[float, str]:
        """Of the failing tests. One edit cannot cure a test that never reached it."""
        traced = [each for each in self._failing if each.by_line]
        count = sum(line in each.lines.get(path, ()) for each in traced)
        if not count:
            return 1, "is in a function that the failing run entered"
        if len(self._failing) == 1:
            return 1, "ran in the failing " + ("test" if traced[0].test else "run")
        entered = [
            each for each in self._failing if not each.by_line and not each.lines.get(path, set()).isdisjoint(span)
        ]
        reason = f"ran in {'at least ' * bool(entered)}{count} of {len(self._failing)} failing tests"
        return (count + len(entered)) / len(self._failing), reason

    def _add_hunks(self) -> None:
        top = max((score.weight for each in self._files.values() if each for score in each.scores.values()), default=1)
        for path, first, last in self._clues.changed:
            if file := self._file(path):
                ran = self._ran(file.script, first, min(max(first, last), first + LONGEST_HUNK))
                for line in ran:
                    own = file.scores[line].weight if line in file.scores else 0
                    weight = _CHANGED * (own + top / 4) / len(ran) ** 0.5
                    file.offer(line, Score(weight, "is in the change that brought the failure"))

    def _add_constants(self) -> None:
        """Those that the lines read, here or through an import, and those that they are made from."""
        tables: Callable[[Script], dict[str, list[Node]]] = cache(constants)
        for _ in range(2):
            for file in [each for each in self._files.values() if each and each.scores]:
                text, imported = self._clues.repository.lines(file.script.path), _imports(file.script)
                readers: dict[str, float] = {}
                for line, score in file.scores.items():
                    for name in _NAME.findall(text[line - 1][:500]):
                        readers[name] = max(readers.get(name, 0), score.weight)
                for name, weight in readers.items():
                    homes = [file] if name in tables(file.script) else self._homes(name, imported)
                    for home in homes:
                        for node in tables(home.script).get(name, ()):
                            span = home.script.lines(node)
                            score = Score(
                                _CONSTANT * weight / len(span) ** 0.5, f"sets {name}, which suspect code reads"
                            )
                            for line in span[:LONGEST_HUNK]:
                                home.offer(line, score)

    def _homes(self, name: str, imports: Iterable[list[str]]) -> list[_File]:
        """Only a name in capitals is followed, since most imported names are functions and classes."""
        modules = {word for words in imports if name in words for word in words} if name.isupper() else set()
        named = self._clues.repository.named
        paths = [path for module in sorted(modules) for suffix in _SUFFIXES for path in named(module + suffix)]
        return [file for path in paths[:5] if (file := self._file(path))]


def _relevant(clues: Clues) -> list[Executed]:
    """Without the tests that fail for another reason than the one to be cured."""
    tests = {each.test for each in clues.failures}
    own = [each for each in clues.executed if not each.failed or each.test in tests]
    return own if any(each.failed for each in own) else list(clues.executed)


def _frames(clues: Clues) -> dict[tuple[str, int], tuple[float, str]]:
    found: dict[tuple[str, int], tuple[float, str]] = {}
    for failure in clues.failures:
        for depth, frame in enumerate(each for each in failure.all_frames() if each.path and each.line):
            place = (frame.path or "", frame.line or 0)
            if depth == 0 and is_crash(failure) and frame in failure.frames:
                found[place] = _RAISED_HERE, "is the innermost frame of the error in this project"
            else:
                found.setdefault(place, (_ON_THE_STACK, "is on the stack of the error"))
    return found


def _statement_heads(script: Script, first: int, last: int) -> dict[int, int]:
    """For each line, the one on which its statement starts."""
    heads = {}
    for node in script.editable(first, last):
        line = script.line(node.start_byte)
        if line not in heads and node.type != "block":
            holders = (each for each in (node, *ancestors(node)) if _is_statement(each))
            heads[line] = script.line(next(holders, node).start_byte)
    return heads


def _is_statement(node: Node) -> bool:
    return node.type.endswith(("_statement", "_declaration")) or node.type == "elif_clause"


def _imports(script: Script) -> list[list[str]]:
    required = [
        each for each in script.all("variable_declarator") if script.field(each, "value").startswith("require(")
    ]
    nodes = [*script.all("import_statement", "import_from_statement"), *required]
    return [re.findall(r"[\w$-]++", script.text(each)) for each in nodes]

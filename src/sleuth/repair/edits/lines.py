"""The lines that are searched, and how likely each is to hold the fault."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from tree_sitter import Node

from sleuth.failure.execution import Executed
from sleuth.locate.budget import Suspect
from sleuth.locate.executed.spectrum import Spectrum
from sleuth.locate.executed.units import Units
from sleuth.repair.clues import Clues
from sleuth.repair.edits.hints import is_crash
from sleuth.repair.edits.scope import constants
from sleuth.repair.edits.script import Script, ancestors

MOST_LINES = 600
LONGEST_HUNK = 200

_RANK_DECAY = 1.3
_RAISED_HERE, _ON_THE_STACK, _CHANGED, _POINTED_AT = 4, 1.5, 20, 1.3
_CONSTANT = 0.6
_NAME = re.compile(r"[A-Za-z_$][\w$]{0,80}")
_SUFFIXES = (".py", ".js", ".ts", ".mjs", ".cjs", ".jsx", ".tsx")


@dataclass(frozen=True, slots=True)
class Score:
    weight: float
    reason: str
    """What follows "Line 12 " in a sentence."""


@dataclass(frozen=True, slots=True)
class Place:
    script: Script
    node: Node
    line: int
    score: Score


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
        self._executed = _relevant(clues)
        self._failing = [each for each in self._executed if each.failed]
        self._spectrum = Spectrum(self._units, self._executed).line_scores
        self._frames = _frames(clues)
        for rank, suspect in enumerate(self._suspects(), 1):
            self._add_suspect(suspect, rank**-_RANK_DECAY)
        self._add_hunks()
        self._add_constants()

    def places(self) -> Iterator[Place]:
        """Every node that starts on one of the best lines."""
        files = [each for each in self._files.values() if each]
        scored = [(each.script, line, score) for each in files for line, score in each.scores.items()]
        for script, line, score in sorted(scored, key=lambda each: -each[2].weight)[:MOST_LINES]:
            for node in script.editable(line, line):
                if script.line(node.start_byte) == line:
                    yield Place(script, node, line, score)

    def _file(self, path: str) -> _File | None:
        if path not in self._files:
            script = Script.open(self._clues.repository, path, prints_matter=not self._clues.failures)
            self._files[path] = _File(script) if script else None
        return self._files[path]

    def _suspects(self) -> list[Suspect]:
        """A test among them takes no rank from the code."""
        return [each for each in self._clues.suspects if self._file(each.path)]

    def _add_suspect(self, suspect: Suspect, weight: float) -> None:
        file = self._file(suspect.path)
        assert file
        ran = self._ran(file.script, suspect.start, suspect.end)
        best = max((score.weight for score in ran.values()), default=1)
        # A long function's chance is spread over more lines, though it has more room for a fault too.
        weight /= max(3, sum(score.weight / best for score in ran.values())) ** 0.4
        for line, score in ran.items():
            factor, reason = self._frames.get((suspect.path, line), (1, score.reason))
            factor *= _POINTED_AT if line == suspect.line else 1
            file.offer(line, Score(weight * factor * score.weight / best, reason))

    def _ran(self, script: Script, first: int, last: int) -> dict[int, Score]:
        """The lines that could have had an effect on the failing tests, by the spectrum. All, where that is unknown."""
        path, scores = script.path, {}
        last = min(last, len(self._clues.repository.lines(path)))
        heads = _statement_heads(script, first, last)
        is_entered = any(self._units.at(path, line) in self._spectrum for line in (first, last))
        for line in range(max(first, 1), last + 1):
            unit = self._units.at(path, line)
            known = self._spectrum.get(unit) if unit else None
            if not unit or not known or not unit.symbol:
                # Code outside functions runs on import, before any test is watched.
                is_idle = is_entered and unit is not None and unit.symbol is not None
                scores[line] = Score(0.05 if is_idle else 1, "is in suspect code")
                continue
            # Tracers skip a signature, and some of the later lines of a statement.
            stand_in = line if line in known else min(known) if line < min(known) else heads.get(line, 0)
            if stand_in in known:
                share, reason = self._share(path, stand_in, unit.lines)
                scores[line] = Score(known[stand_in] * share**2, reason if stand_in == line else "is in suspect code")
        return scores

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

"""How closely a hunk is tied to a failure. Each tie is a chance that it matters, and a clause that says why."""

import math
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.codebase.changes.patch import Event, Hunk
from sleuth.codebase.changes.substance import changed_tokens
from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.failure.model import Failure
from sleuth.triage.regression.model import Mode
from sleuth.triage.regression.scope import Outlines, Scope, Stretch
from sleuth.triage.regression.symptoms import Symptoms, has_values

RELEVANT = 0.4

_BY_DISTANCE = (0.7, 0.6, 0.53, 0.47, 0.43)
_BY_RANK = (0.55, 0.45, 0.4, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 0.2)
_NOT_RUN = 0.4
"""What ties keep in a function that the failing test never entered. It may still have run on import."""
_ONLY_LOGS = 0.3
"""What nearness keeps for a hunk that only prints or logs."""
_NEW_FILE = 0.6
"""What a tie through the code keeps when the whole file is new: every line of it is then a change."""
_DECLARED = re.compile(
    r"\s{0,8}(?:(?:export|pub|public|private|protected|internal|static|final|readonly|const|let|var|val|#define) ){0,5}"
    r"(?:[\w<>\[\]]{1,40} )?([A-Za-z_]\w{0,80})\s{0,40}(?:=|:[^=\n]{0,80}=| [\w.*\[\]]{1,40} =|(?<= )\d)"
)
_KEY = re.compile(r"""\s{0,40}["']?([A-Za-z_]\w{2,80})["']?\s{0,8}[:=]""")
_DEFINED = re.compile(r"\b(?:def|function|func|fn|class)\s{1,4}(?:\([^)]{0,80}\) )?([A-Za-z_]\w{0,80})")
_IMPORTED = re.compile(r"\s{0,8}(?:import|from|use|require|using)\b")
_TIMING = re.compile(r"time|sleep|delay|wait|interval|backoff|retr[yi]|poll|deadline|debounce|second|_ms\b", re.I)
_LOGS = re.compile(
    r"\s{0,80}+(?:(?:self\.|this\.)?_?(?i:log|logger|logging|console)\.(?i:log|debug|trace|info|warn|warning|error)"
    r"|print|fmt\.Print(?:ln|f)?|log\.Print(?:ln|f)?|System\.(?:out|err)\.println|e?println!)\([^()]*+\);?\s*+$"
)
_READS_OUTPUT = re.compile(r"(?i)cap(?:sys|fd|log)|std(?:out|err)|output|console|logs|logger|mock|spy")
_NUMBER = re.compile(r"\d[\d_]*(?:\.\d+)?")
_LITERAL = re.compile(r"""(?<!\w)["']([^"'\n]{1,80})["']|(?<![\w.])(\d+(?:\.\d+)?)""")


@dataclass(frozen=True, slots=True)
class Tie:
    chance: float
    clause: str
    bears_out: Mode | None = None
    """The mode whose rule about the diff this tie satisfies."""
    mark: str | None = None
    """Text that picks out the line within the hunk."""
    is_nearness: bool = False
    """The hunk is only in the same function or file as something that matters."""
    undoes: bool = False
    """It takes away the very value or name that the test wants."""


@dataclass(frozen=True, slots=True)
class Tied:
    hunk: Hunk
    ties: tuple[Tie, ...]
    """Strongest first."""

    @property
    def strength(self) -> float:
        return 1 - math.prod(1 - tie.chance for tie in self.ties)


def holds(lines: Iterable[str], text: str) -> bool:
    """Whether `text` stands in one of the lines as a whole name or number."""
    candidates = [line for line in lines if text in line]
    joined = r"[\w.]" if text[:1].isdigit() else r"[\w-]"
    return bool(candidates) and any(
        map(re.compile(rf"(?<!{joined}){re.escape(text)}(?![\w-]|\.\d)").search, candidates)
    )


class Tier:
    """Ties hunks to one failure."""

    def __init__(self, failure: Failure, symptoms: Symptoms, scope: Scope, outlines: Outlines) -> None:
        self._scope = scope
        self._failure = failure
        self._symptoms = symptoms
        self._outlines = outlines
        self._wanted, self._got = differing_values(failure)

    def tie(self, hunk: Hunk) -> Tied:
        code = max(self._through_code(hunk), key=lambda tie: tie.chance, default=None)
        if code and hunk.event is Event.ADDED:
            code = Tie(code.chance * _NEW_FILE, code.clause, is_nearness=code.is_nearness)
        ranked = self._by_rank(hunk)
        near = code is not None or ranked is not None
        ties = [code, ranked, self._by_values(hunk, near), self._by_name(hunk, near), self._by_selector(hunk)]
        ties.append(self._by_timing(hunk, near))
        share = _NOT_RUN if self._scope.ran(hunk) is False else 1
        near_share = share * (_ONLY_LOGS if _only_logs(hunk) and not self._reads_output() else 1)
        found = (replace(tie, chance=tie.chance * (near_share if tie.is_nearness else share)) for tie in ties if tie)
        return Tied(hunk, tuple(sorted(found, key=lambda tie: -tie.chance)))

    def _reads_output(self) -> bool:
        tests = (self._scope.text(each) for each in self._scope.stretches if each.role in ("test", "fixture"))
        return any(map(_READS_OUTPUT.search, tests))

    def _by_rank(self, hunk: Hunk) -> Tie | None:
        """Names cannot follow a call through a framework, but the ranker's other evidence often finds the function."""
        if hunk.event is not Event.EDITED or kind_of(hunk.path) is FileKind.TEST:
            return None
        for place, each in enumerate(self._scope.suspects[: len(_BY_RANK)]):
            if each.path == hunk.path and _overlaps(hunk, each.start, each.end):
                return Tie(_BY_RANK[place], f"other evidence points to {each.symbol or 'this code'}", is_nearness=True)
        return None

    def _through_code(self, hunk: Hunk) -> Iterator[Tie]:
        if self._scope.ran(hunk) and kind_of(hunk.path) is not FileKind.TEST:
            yield Tie(0.65, "the failing run executes it", is_nearness=True)
        if hunk.event in (Event.EDITED, Event.ADDED):
            yield from self._by_place(hunk)
        if hunk.event is Event.EDITED:
            yield from self._by_declaration(hunk)
        if hunk.event is not Event.RENAMED and not language_of(hunk.path):
            name = posixpath.basename(hunk.old_path)
            if user := next((each for each in self._scope.stretches if name in self._scope.text(each)), None):
                yield Tie(0.55, f"{_called(user)} reads this file")
            elif any(name in self._outlines.repository.text(path) for path in self._scope.paths):
                yield Tie(0.45, "the code under test names this file")
        if hunk.event is Event.EDITED and language_of(hunk.path) and self._is_imported(hunk.path):
            yield Tie(0.3, "the test imports this file", is_nearness=True)

    def _by_place(self, hunk: Hunk) -> Iterator[Tie]:
        for depth, frame in enumerate(self._scope.frames):
            if frame.path == hunk.path and hunk.added and hunk.start <= (frame.line or 0) <= hunk.end:
                yield Tie(0.8 if depth else 0.85, "the failure passes through this line", mark=frame.source)
        for each in self._scope.stretches:
            if each.path == hunk.path and _overlaps(hunk, each.start, each.end):
                clauses = {
                    "frame": f"the failure passes through {_called(each)}",
                    "test": "it is in the test itself",
                    "fixture": f"the test uses the fixture {each.symbol}",
                    "reached": f"the test {'calls' if each.distance == 1 else 'reaches'} {_called(each)}",
                }
                whole_file = each.role == "test" and not each.symbol
                yield Tie(0.42 if whole_file else _by_distance(each), clauses[each.role], is_nearness=True)

    def _by_declaration(self, hunk: Hunk) -> Iterator[Tie]:
        """A function that is gone, or a constant, table, setting or import, which code in the scope uses."""
        for name in dict.fromkeys(self._declared_by(hunk)):
            user = self._scope.user_of(name)
            if user and not name.startswith("__") and self._can_see(user, hunk.path, name):
                yield Tie(_by_distance(user) - 0.03, f"{_called(user)} uses {name}", mark=name)

    def _declared_by(self, hunk: Hunk) -> Iterator[str]:
        if not language_of(hunk.path):
            keys = (match[1] for match in map(_KEY.match, (*hunk.removed[:40], *hunk.added[:40])) if match)
            yield from (key for key in keys if not hunk.path.startswith(".") or key.isupper())
            return
        defined = (name for line in hunk.removed[:200] for name in _DEFINED.findall(line))
        yield from (name for name in defined if not holds(self._outlines.repository.lines(hunk.path), name))
        numbered = enumerate(hunk.added[:40], hunk.start)
        added = [line for number, line in numbered if not self._outlines.around(hunk.path, number)]
        is_outside = bool(added) and len(added) == len(hunk.added)
        removed = [line for line in hunk.removed[:40] if is_outside or not line[:1].isspace()]
        yield from (match[1] for match in map(_DECLARED.match, (*removed, *added)) if match)
        if removed and all(map(_IMPORTED.match, (*removed, *added))):
            yield from (line.split()[-1].strip(";") for line in removed)
        entry = next(iter(hunk.added if is_outside else () if hunk.added else hunk.removed), "")
        is_entry = entry[:1].isspace() and not self._outlines.around(hunk.path, hunk.start - (not hunk.added))
        if is_entry and (opening := _DECLARED.match(self._opening_line(hunk, entry) or "")):
            yield opening[1]

    def _opening_line(self, hunk: Hunk, entry: str) -> str | None:
        """The line that starts the table which the hunk is an entry of."""
        indent = len(entry) - len(entry.lstrip())
        above = self._outlines.repository.lines(hunk.path)[max(hunk.start - 400, 0) : hunk.start - 1]
        outer = (line for line in reversed(above) if line.strip() and len(line) - len(line.lstrip()) < indent)
        return next((line for line in outer if _DECLARED.match(line) or not line[0].isspace()), None)

    def _can_see(self, user: Stretch, path: str, name: str) -> bool:
        """A short, plain name may be anything elsewhere, so its file must be the user's, or one that it names."""
        stem = posixpath.basename(path).partition(".")[0]
        if not language_of(path):
            return name.isupper() or "_" in name or holds([self._scope.text(user)], f'"{name}"')
        if user.path == path or holds(self._outlines.repository.lines(user.path), stem):
            return True
        beside = posixpath.dirname(user.path) == posixpath.dirname(path) and language_of(path) in ("go", "java")
        return beside or (len(name) > 5 and name.isupper()) or stem == "conftest"

    def _is_imported(self, path: str) -> bool:
        stem = posixpath.basename(path).partition(".")[0]
        lines = self._outlines.repository.lines(self._scope.test_path) if self._scope.test_path else ()
        return holds((line for line in lines if "import" in line or "require" in line), stem)

    def _by_values(self, hunk: Hunk, near: bool) -> Tie | None:
        went = next((each for each in self._wanted if holds(hunk.removed, each) and not holds(hunk.added, each)), None)
        came = next((each for each in self._got if holds(hunk.added, each) and not holds(hunk.removed, each)), None)
        telling = any(len(each or "") > 2 for each in (went, came))
        if went and came:
            chance = 0.8 if near else 0.6 if telling else 0.25
            return Tie(chance, f"it replaces the expected {went} by the actual {came}", mark=came, undoes=True)
        in_test = kind_of(hunk.path) is FileKind.TEST and language_of(hunk.path)
        if (value := went or came) and hunk.event is Event.EDITED and not in_test and (near or len(value) > 3):
            clause = f"it removes the expected {went}" if went else f"it brings in the actual {came}"
            return Tie(0.4 if near else 0.25, clause, mark=value)
        if any(holds(hunk.removed, each) for each in self._got) and any(
            holds(hunk.added, each) for each in self._wanted
        ):
            return Tie(0.6, "it changes what the test expects", mark=self._wanted[0]) if in_test and near else None
        return None

    def _by_name(self, hunk: Hunk, near: bool) -> Tie | None:
        found = []
        for name in self._symptoms.names:
            moved = hunk.event in (Event.DELETED, Event.RENAMED)
            if moved and name in (file := posixpath.basename(hunk.old_path), file.partition(".")[0]):
                found.append(Tie(0.9, f"it {'deletes' if hunk.event is Event.DELETED else 'moves'} {hunk.old_path}"))
            elif holds(hunk.removed, name) and not holds(hunk.added, name):
                chance = 0.8 if near else 0.55 if len(name) > 3 and kind_of(hunk.path) is not FileKind.DOCS else 0.2
                found.append(Tie(chance, f"it removes {name}, which the error names", mark=name, undoes=True))
            elif holds(hunk.added, name) and not holds(hunk.removed, name):
                new = _NEW_FILE if hunk.event is Event.ADDED else 1
                found.append(
                    Tie((0.7 if near else 0.3) * new, f"it brings in {name}, which the error names", mark=name)
                )
            elif near and hunk.event is Event.EDITED and holds(hunk.added, name):
                found.append(Tie(0.35, f"it edits a line with {name}, which the error names", mark=name))
        return max(found, key=lambda tie: tie.chance, default=None)

    def _by_selector(self, hunk: Hunk) -> Tie | None:
        kind = kind_of(hunk.path)
        if kind is FileKind.DOCS or hunk.path.endswith((".css", ".scss", ".less")):
            return None
        before, after = (hunk.added, hunk.removed) if hunk.path == self._scope.test_path else (hunk.removed, hunk.added)
        gone = [each for each in self._symptoms.selectors if holds(before, each) and not holds(after, each)]
        if not gone or hunk.event is Event.ADDED:
            return None
        if hunk.path == self._scope.test_path:
            return Tie(0.6, f"the test now looks for {gone[0]}", Mode.SELECTOR_BREAKAGE, gone[0])
        together = sum(holds(hunk.removed, each) for each in self._symptoms.selectors) / len(self._symptoms.selectors)
        chance = (0.5 + 0.4 * together) * (0.6 if kind is FileKind.TEST and language_of(hunk.path) else 1)
        return Tie(chance, f"it removes {gone[0]}, which the test looks for", Mode.SELECTOR_BREAKAGE, gone[0])

    def _by_timing(self, hunk: Hunk, near: bool) -> Tie | None:
        if Mode.TIMING_LOGIC not in self._symptoms.modes or not any(map(_TIMING.search, hunk.added)):
            return None
        went, came = changed_tokens(hunk)
        if not any(_NUMBER.fullmatch(token) or _TIMING.search(token) for token in (*went, *came)):
            return None
        stated = any(number in came for number in _NUMBER.findall(self._failure.message[:200]))
        setting = "config" in hunk.path or kind_of(hunk.path) is FileKind.CONFIG
        chance = 0.7 if near or (stated and setting) else 0.35 if stated or setting else 0.2
        new = _NEW_FILE if hunk.event is Event.ADDED else 1
        mark = next(filter(_TIMING.search, hunk.added)).strip()
        return Tie(chance * new, "it changes a wait or a time limit", Mode.TIMING_LOGIC, mark)


def differing_values(failure: Failure) -> tuple[Sequence[str], Sequence[str]]:
    """The strings and numbers that only the expected value holds, and those that only the actual one does."""
    if not has_values(failure):
        return (), ()
    wanted, got = (_literals((value or "")[:2_000]) for value in (failure.expected, failure.actual))
    return [each for each in wanted if each not in got][:12], [each for each in got if each not in wanted][:12]


def _literals(value: str) -> list[str]:
    found = [text or number.removesuffix(".0") for text, number in _LITERAL.findall(value)] or [value.strip()[:80]]
    words = [word for each in found if " " in each for word in each.split()]
    return list(dict.fromkeys(filter(None, (*found, *words))))


def _only_logs(hunk: Hunk) -> bool:
    """With no call among its arguments, which might do something."""
    lines = [line for line in (*hunk.removed, *hunk.added) if line.strip()]
    return hunk.event is Event.EDITED and bool(lines) and all(map(_LOGS.match, lines))


def _overlaps(hunk: Hunk, start: int, end: int) -> bool:
    """Lines that were only removed belong to what stands above them."""
    return hunk.start <= end and start <= hunk.end if hunk.added else start <= hunk.start - 1 <= end


def _by_distance(stretch: Stretch) -> float:
    return _BY_DISTANCE[min(stretch.distance, len(_BY_DISTANCE) - 1)]


def _called(stretch: Stretch) -> str:
    return "the test" if stretch.role == "test" else stretch.symbol or stretch.path

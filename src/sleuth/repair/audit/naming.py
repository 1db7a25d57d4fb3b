"""From the name that a runner gives a test to its place in the source, and to the rows of its case."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sleuth.codebase.kinds import language_of
from sleuth.repair.audit.outline.model import Kind, Role, Statement, Unit
from sleuth.repair.audit.tokens import content, is_literal, is_string, words

_PLACEHOLDER = re.compile(r"%[sdifjop#$]|\$\{[^}]{0,200}\}|\$[\w.]++")
_FILE = re.compile(r"(.{1,400}?\.\w{1,4})(?:::| [>›] |$)")
_LEVEL = re.compile(r" [>›] ")
_GO = re.compile(r"(?:(\S++) )?((?:Test|Example|Fuzz)\w*+)(?:/(.++))?")
_SUBTEST = re.compile(r'\w++\.Run\("([^"]*+)"')
_COLLECTED = {
    "python": re.compile(r"test.*\.py|.*_test\.py"),
    "go": re.compile(r".*_test\.go"),
    "javascript": re.compile(r".*[._-](?:test|spec|cy)\.\w+|test.*"),
    "typescript": re.compile(r".*[._-](?:test|spec|cy)\.\w+|test.*"),
}


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    """Without its file and its case."""
    file: str | None = None
    package: str | None = None
    case: str | None = None

    @classmethod
    def of(cls, name: str) -> "Name":
        if (file := _FILE.match(name)) and language_of(file[1]):
            rest = name[file.end() :]
            text, _, case = rest.partition("[") if file[1].endswith(".py") else (rest, "", "")
            return cls(text, file[1], case=case[:-1] or None)
        if go := _GO.fullmatch(name):
            return cls(go[2], package=go[1] or "", case=go[3])
        return cls(name)

    def may_be_in(self, path: str) -> bool:
        if self.package is not None:
            return path.endswith(".go")
        return self.file is None or f"/{path}".endswith(f"/{posixpath.normpath(self.file).lstrip('./')}")

    def best(self, units: Iterable[Unit]) -> Unit | None:
        return next(iter(self.likeliest(units)), None)

    def likeliest(self, units: Iterable[Unit]) -> list[Unit]:
        """Several, where titles repeat or are computed."""
        scored = [(score, each) for each in units if each.kind is Kind.TEST and (score := self._score(each))]
        top = max((score for score, _ in scored), default=None)
        return [each for score, each in scored if score == top]

    def quoted(self, steps: Iterable[Statement]) -> int:
        """The length of the longest of their values that this name shows."""
        return max((len(cell) for each in steps for cell in self._shown(each)), default=0)

    def _score(self, unit: Unit) -> tuple[int, ...] | None:
        fixed = _PLACEHOLDER.split(unit.name)
        if len(fixed) == 1:
            if not re.search(rf"(?<!\w){re.escape(unit.name)}(?!\w)", self.text):
                return None
        elif not _in_order(fixed, self.text):
            return None
        is_last = self.text.endswith(fixed[-1])
        around = sum(1 if _in_order(_PLACEHOLDER.split(each), self.text) else -1 for each in unit.scope)
        folder = posixpath.dirname(unit.path)
        near = len(folder) + 1 if self.package and self.package.endswith(folder) else 0
        stem = posixpath.basename(unit.path).partition(".")[0]
        # "encode" is also found within the title "encodePath".
        whole = len(set(unit.scope) & set(_LEVEL.split(self.text)[:-1]))
        return near, is_last, sum(map(len, fixed)), around, whole, stem in words(self.text)

    def rows(self, rows: Sequence[Statement]) -> list[Statement]:
        """Those that may be this test's own case. All of them, where that cannot be told."""
        if self.case and self.package is None:
            exact = [each for each in rows if each.label == self.case]
            own = exact or [each for each in rows if each.label and f"-{each.label}-" in f"-{self.case}-"]
            return [each for each in rows if each in own or each.label is None] if own else list(rows)
        if self.case:
            parts = {self.case, *self.case.split("/")}
            own = [each for each in rows if any(_underscored(x) in parts for x in each.tokens if is_string(x))]
            return own or list(rows)
        if self.file and not self.file.endswith(".py"):
            title = _LEVEL.split(self.text)[-1]
            if keyed := [each for each in rows if _key(each) == title]:
                return keyed
            scores = [len(self._shown(each)) for each in rows]
            return [each for each, score in zip(rows, scores, strict=True) if score == max(scores)]
        return list(rows)

    def is_of_another_subtest(self, step: Statement, names: set[str]) -> bool:
        """`names` are those of the subtests that the test spells out."""
        own = (self.case or "").partition("/")[0]
        found = subtest_of(step)
        return own in names and found is not None and found != own

    def _shown(self, row: Statement) -> list[str]:
        cells = {_key(row), *(_printed(each) for each in row.tokens if is_literal(each))}
        return [each for each in cells if each and re.search(rf"(?<![\w.]){re.escape(each)}(?![\w.])", self.text)]


def subtest_of(step: Statement) -> str | None:
    heads = (*(guard.tokens for guard in step.guards if guard.role is Role.CALLBACK), step.tokens)
    found = (_SUBTEST.match("".join(each[:5])) for each in heads)
    return next((each[1].replace(" ", "_") for each in found if each), None)


def is_collected(path: str) -> bool:
    """Whether runners take a file of this name for tests, as they are set up by default."""
    pattern = _COLLECTED.get(language_of(path) or "")
    if pattern is None:
        return language_of(path) is not None
    return "__tests__/" in path or bool(pattern.fullmatch(posixpath.basename(path)))


def _key(row: Statement) -> str | None:
    """Of a row of an object."""
    return _printed(row.tokens[0]) if row.role is Role.ROW and row.tokens[1:2] == (":",) else None


def _printed(token: str) -> str:
    return content(token).replace("\\\\", "\\")


def _underscored(token: str) -> str:
    return content(token).replace(" ", "_")


def _in_order(pieces: Iterable[str], text: str) -> bool:
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True

"""A test that is written and not yet proved, and what the writers of every language share."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Protocol

from sleuth.codebase.encoding import encoding_of
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.repair.proposal import Edit
from sleuth.repair.regression.calls import Seam
from sleuth.repair.regression.command import Command

_MOST_SAMPLES = 40


class Unwritable(Exception):
    """Its text is a clause on why."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    edit: Edit
    name: str
    """As its runner ends the test's full name."""
    folder: str
    """Where it is run, relative to the repository."""
    command: tuple[str, ...]
    """Runs this test alone."""
    tap: tuple[str, ...] | None = None
    """The same with a report in TAP, for a runner that has no adapter."""


class Author(Protocol):
    """Writes for one project's runner. Each method gives the test in its best place, then in the next best."""

    def of_call(self, seam: Seam) -> Iterator[Draft]: ...

    def of_command(self, command: Command) -> Iterator[Draft]: ...


@dataclass(frozen=True, slots=True)
class Group:
    """Items in brackets, which go on a line each if they do not fit on one."""

    opening: str
    items: Sequence["Code"]
    closing: str
    padding: str = ""
    hugs: bool = False
    """Its last item may break while the brackets stay on that item's lines."""

    def __str__(self) -> str:
        inner = ", ".join(map(str, self.items))
        return f"{self.opening}{self.padding}{inner}{self.padding}{self.closing}" if inner else self.ends

    @property
    def ends(self) -> str:
        return self.opening + self.closing


Code = str | Group


def between(lead: str, code: Code, tail: str = "") -> Code:
    if isinstance(code, str):
        return lead + code + tail
    return Group(lead + code.opening, code.items, code.closing + tail, code.padding, code.hugs)


@dataclass(frozen=True, slots=True, kw_only=True)
class Style:
    quote: str
    indent: str
    width: int
    newline: str = "\n"

    @classmethod
    def of(cls, texts: Sequence[str], usual: "Style", newline: str) -> "Style":
        text = "\n".join(texts)
        quotes = Counter(re.findall(r"""(?<=[(\[ =])(["'])(?!\1)[^"'\n]{1,80}\1""", text))
        steps = Counter(re.findall(r"^\S[^\n]{0,200}[:{]\n+([ \t]+)\S", text, re.MULTILINE))
        longest = max(map(len, text.split("\n")))
        return cls(
            quote=max(quotes, key=quotes.__getitem__, default=usual.quote),
            indent=max(steps, key=steps.__getitem__, default=usual.indent),
            width=next((each for each in (usual.width, 100) if longest <= each), 120),
            newline=newline,
        )

    def lines(self, code: Code, depth: int = 0) -> list[str]:
        lead = self.indent * depth
        if isinstance(code, str) or not code.items or len((lead + str(code)).expandtabs(4)) <= self.width:
            return [(lead + str(code)).rstrip()]
        *first, last = code.items
        if code.hugs and isinstance(last, Group):
            hugged = between(code.opening + "".join(f"{each}, " for each in first), last, code.closing)
            if len(lead + str(hugged.opening if isinstance(hugged, Group) else hugged)) <= self.width:
                return self.lines(hugged, depth)
        inner = (line for each in code.items for line in self.lines(between("", each, ","), depth + 1))
        return [lead + code.opening, *inner, lead + code.closing]

    def quoted(self, text: str, escape: Callable[[str], str]) -> str:
        """`escape` writes a character that cannot be printed."""
        other = "'" if self.quote == '"' else '"'
        quote = other if text.count(self.quote) > text.count(other) else self.quote
        known = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", quote: f"\\{quote}"}
        return quote + "".join(known.get(c) or (c if c.isprintable() else escape(c)) for c in text) + quote


@dataclass(slots=True)
class Body:
    """A test's statements, each with its depth, and the names that they use up."""

    taken: set[str] = field(default_factory=set)
    statements: list[tuple[int, Code]] = field(default_factory=list)

    def add(self, code: Code, depth: int = 0) -> None:
        self.statements.append((depth, code))

    def variable(self, wanted: str) -> str:
        name = next(each for each in numbered(wanted, "") if each not in self.taken)
        self.taken.add(name)
        return name

    def lines(self, style: Style, depth: int) -> list[str]:
        return [line for inner, code in self.statements for line in style.lines(code, depth + inner)]


def numbered(name: str, joint: str = "_") -> Iterator[str]:
    yield name
    yield from (f"{name}{joint}{number}" for number in count(2))


def home_of(repository: Repository, path: str, *manifests: str) -> str:
    """The nearest folder above the file that has one of these."""
    folder = posixpath.dirname(path)
    while folder and not any(repository.has(f"{folder}/{name}") for name in manifests):
        folder = posixpath.dirname(folder)
    return folder


def tests_near(repository: Repository, home: str, path: str, name: re.Pattern[str]) -> list[str]:
    """Test files under `home` whose name matches, those nearest to `path` first."""
    own = set(path.split("/")[:-1])
    under = (each for each in repository.files if not home or each.startswith(f"{home}/"))
    found = [each for each in under if name.fullmatch(posixpath.basename(each)) and kind_of(each) is FileKind.TEST]
    crowd = Counter(map(posixpath.dirname, found))

    def order(test: str) -> tuple[int, ...]:
        parts = set(test.split("/")[:-1])
        is_special = not parts.isdisjoint(("e2e", "integration", "fixtures", "cypress", "functional"))
        return is_special, -len(own & parts), -crowd[posixpath.dirname(test)]

    return [each for each in sorted(found, key=order)[: _MOST_SAMPLES * 10] if repository.text(each)]


def newline_of(repository: Repository, path: str) -> str:
    return "\r\n" if b"\r\n" in (repository.read_bytes(path) or b"") else "\n"


def free_path(repository: Repository, paths: Iterable[str]) -> str:
    """pytest refuses two files of one name, even in different folders."""
    free = (each for each in paths if not repository.named(posixpath.basename(each)))
    return next(each for each in free if not (repository.root / each).exists())


def created(path: str, lines: Sequence[str], style: Style) -> Edit:
    return Edit(path, 0, 0, "".join(line + style.newline for line in lines).encode())


def inserted(repository: Repository, path: str, additions: Sequence[tuple[int, int, Sequence[str]]]) -> Edit:
    """Each addition replaces a range of lines, counted from 0. Every other byte stays as it is."""
    old = repository.read_bytes(path) or b""
    encoding, newline = encoding_of(path, old), newline_of(repository, path)
    is_ascii = b"\0" not in old and all(line.isascii() for _, _, new in additions for line in new)
    if encoding.codec != "utf-8" and not is_ascii:
        raise Unwritable(f"{path} is not in UTF-8")
    lines = re.findall(r"[^\n]*\n|[^\n]+", encoding.decode(old))
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += newline
    for start, end, new in sorted(additions, key=lambda each: each[:2])[::-1]:
        lines[start:end] = [line + newline for line in new]
    return Edit.between(path, old, encoding.mark + encoding.encode("".join(lines)))


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")

"""What an inspector is given: the matched error, and a bounded view of the repository."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository, decode_source
from sleuth.failure.model import Failure

MAX_FILE_BYTES = 400_000
MAX_SEARCHED_FILES = 400
MAX_SEARCHED_CHARS = 4_000_000
MAX_NAMED_FILES = 20

_KIN = {"typescript": "javascript", "kotlin": "java", "cpp": "c"}


class Sources:
    """The project's own files: nothing vendored or generated, and nothing huge."""

    def __init__(self, repository: Repository, quoter: Quoter) -> None:
        self.repository = repository
        self.quoter = quoter
        self._texts: dict[str, str] = {}

    @cached_property
    def files(self) -> list[str]:
        return [path for path in self.repository.files if _is_own(path)]

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = decode_source(self.repository.read_bytes(path, MAX_FILE_BYTES) or b"", path)
        return self._texts[path]

    def exists(self, path: str) -> bool:
        """On the disk, where ignored files are too."""
        return os.path.lexists(self.repository.root / path)

    def named(self, fits: Callable[[str], object], near: str = "") -> list[str]:
        """A few files whose last component fits, the nearest first."""
        paths = [path for path in self.repository.files if fits(path.rpartition("/")[2]) and _is_own(path)]
        return nearest_first(paths, near)[:MAX_NAMED_FILES]

    def above(self, path: str, name: str) -> list[str]:
        """The files called `name` in the folders that hold `path`, the nearest first."""
        holders = (each for each in self.repository.named(name) if path.startswith(each.removesuffix(name)))
        return sorted(holders, key=len, reverse=True)

    def holding(self, word: str, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Those of the first `paths` whose text holds `word`, with that text."""
        left = MAX_SEARCHED_CHARS
        for path in paths[:MAX_SEARCHED_FILES]:
            text = self.text(path)
            if word in text:
                yield path, text
            left -= len(text)
            if left < 0:
                return

    def may_show(self, path: str, line: int, text: str) -> bool:
        """Whether `text`, from that line on, is left when the whole file is redacted. Spacing does not count."""
        shown = self.quoter.lines(path)[line - 1 : line + text.count("\n")]
        return "".join(text.split()) in "".join("".join(shown).split())


@dataclass(frozen=True, slots=True)
class Scene:
    captures: Mapping[str, str]
    text: str
    """The error in which the pattern matched."""
    failure: Failure | None
    sources: Sources

    def get(self, name: str) -> str:
        return self.captures.get(name, "")

    @property
    def near(self) -> str:
        """The innermost file of the project in the trace, if there is one."""
        frame = self.failure and self.failure.origin_frame()
        return (frame and frame.path) or ""

    @property
    def raised_at(self) -> tuple[str, int] | None:
        """The file and line of the error itself. None if it arose in a library, whose names are not the project's."""
        frames = [frame for frame in self.failure.frames if frame.file and frame.line] if self.failure else []
        return (frames[0].path, frames[0].line) if frames and frames[0].path and frames[0].line else None

    def code_holding(self, word: str, languages: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
        """Source files in the failure's language that hold `word`. Those named for it, then the nearest, come first."""
        wanted = {_KIN.get(each, each) for each in languages or filter(None, [language_of(self.near)])}
        paths = [
            path
            for path in self.sources.files
            if (language := language_of(path)) and (not wanted or _KIN.get(language, language) in wanted)
        ]
        key = word.lower().replace("_", "")
        paths = sorted(nearest_first(paths, self.near), key=lambda path: stem_of(path).lower().replace("_", "") != key)
        return self.sources.holding(word, paths)


def nearest_first(paths: list[str], near: str) -> list[str]:
    """By the folders shared with `near`, then by depth."""
    folders = near.split("/")[:-1]
    prefixes = ["/".join(folders[:depth]) + "/" for depth in range(1, len(folders) + 1)]
    return sorted(paths, key=lambda path: (path != near, -sum(map(path.startswith, prefixes)), path.count("/"), path))


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def last_name(name: str) -> str:
    """`total` of `shop.Cart.total`, `Cart::total` or `App\\Cart\\total`."""
    return re.split(r"[.:\\]", name)[-1]


def _is_own(path: str) -> bool:
    return kind_of(path) not in (FileKind.VENDORED, FileKind.GENERATED)

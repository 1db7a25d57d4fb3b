"""Which files, and which lines of other files, make up the check."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.repair.audit import settings
from sleuth.repair.audit.outline.lines import step_of
from sleuth.repair.audit.outline.model import Role
from sleuth.repair.audit.tokens import of_line, parts_of
from sleuth.repair.change import Change
from sleuth.techniques.bisect.carrying import is_test_code, named_files
from sleuth.techniques.bisect.pieces import Piece

_RECORDED = re.compile(
    r"(?i)\.(?:snap|snap\.new|ambr|golden|expected|approved|verified|baseline)(?:\.\w{1,5})?$"
    r"|(?:^|/)_{0,2}(?:(?:image_|file_)?snapshots?|goldens?|expected|approved(?:_files)?|baselines?|cassettes)_{0,2}/"
    r"|(?:^|[/_.-])(?:expected|golden)(?:[_.-][^/]{0,80})?$"
)
SETUP = re.compile(
    r"(?:^|/)(?:(?:jest|vitest|mocha|test)[.-]?[sS]etup(?:[.-]?\w+)?\.[cm]?[jt]sx?|setup[-_]?[tT]ests?\.[cm]?[jt]sx?"
    r"|(?:site|user)customize\.py|(?:spec|test|rails)_helper\.rb)$"
)
_HELPER = re.compile(r"(?:^|/)(?:test[-_]?(?:utils?|helpers?|support)(?:\.\w{1,4}$|/)|[^/]+\.bats$)", re.IGNORECASE)
_CHECKING = frozenset("check checks test tests repro reproduce reproduction reproducer verify smoke ci".split())
_IN_SOURCE = re.compile(r"\s*+(?:#\[cfg\((?:all\()?test\b|#\[(?:\w++::)?test\b|if \(import\.meta\.vitest\))")
_COMPARES = re.compile(r"(?<![\w.-])(?:diff|cmp) ((?><\([^()\n]*+\)|[^|;&\n])*+)")
_DATA = re.compile(r"\.(?:jsonl?|ya?ml|csv|tsv|txt|xml|out)$")
_MOST_DATA_FILES = 50
PROSE = (".md", ".rst", ".txt")
_EXIT_STATUS = re.compile(r"\b(?:sys\.|process\.|os\.)[eE]xit\((?!main\()|\bSystemExit\b|\bprocess\.exitCode\b")


def is_recorded(path: str) -> bool:
    """Whether it holds what a test is to compare with."""
    return bool(_RECORDED.search(path)) and (language_of(path) is None or is_test_code(path))


class Checks:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._regions: dict[tuple[str, bool], set[int]] = {}

    def holds(self, piece: Piece) -> bool:
        file = piece.file
        # A file that moves out of the code takes the code with it.
        if self.is_whole(file.old_path) or (self.is_whole(file.path) and not piece.is_lines and file.old is None):
            return True
        if not piece.is_lines:
            text = self._change.after(file.path) or self._change.before(file.old_path) or ""
            return settings.is_only_about_tests(file.path, text)
        return self._in_region(piece) or self.alters_own_check(piece)

    def is_whole(self, path: str) -> bool:
        """Whether all of the file belongs to the check."""
        return self._is_by_its_role(path) or path in self._data

    def _is_by_its_role(self, path: str) -> bool:
        if is_test_code(path) or is_recorded(path) or settings.is_runners(path):
            return True
        return self.is_setup(path) or bool(_HELPER.search(path)) or path in self.scripts or path == self.expected

    def is_setup(self, path: str) -> bool:
        """Whether a runner loads it before every test."""
        stem = re.escape(posixpath.basename(path).rpartition(".")[0])
        is_listed = language_of(path) and re.search(rf"""["'/ =]{stem}(?:\.\w{{1,4}})?["' \n]""", self._preloaded)
        return bool(SETUP.search(path) or is_listed)

    def launches(self, path: str) -> bool:
        """Whether it is a shell script by which the command starts a test runner."""
        return path in self.scripts and settings.runs_tests(self._shell_of(path))

    def alters_own_check(self, piece: Piece) -> bool:
        """Whether it takes away or rewrites what makes a program that the command names fail."""
        if piece.file.old_path not in self.named or not language_of(piece.file.old_path):
            return False
        kept = {of_line(each) for each in piece.hunk.added}
        is_wrapped = any(re.match(r"\s*+(?:try\b|if (?:False|\(false\)))", each) for each in piece.hunk.added)
        return any(_can_fail(each) and (is_wrapped or of_line(each) not in kept) for each in piece.hunk.removed)

    @cached_property
    def named(self) -> set[str]:
        """The files that the command names, itself or through a package's script or a Makefile's target."""
        change = self._change
        found = set(named_files(change.store, change.recipe, change.folder))
        found |= self._files_in(" ".join(settings.delegated(change)))
        return {each for each in found if each in change.old_files or each in change.new_files}

    @cached_property
    def scripts(self) -> set[str]:
        """Those that the command names, and those that these run in turn."""
        found = [each for each in self.named if self._is_script(each)]
        for path in found:
            run = self._files_in(self._shell_of(path), posixpath.dirname(path)).difference(found)
            found += filter(self._is_script, run)
        return set(found)

    @cached_property
    def _data(self) -> set[str]:
        """What a shell line compares with, and edited data that tests name and nothing else does."""
        change = self._change
        lines = (" ".join(change.recipe.command), *settings.delegated(change), *map(self._shell_of, self.scripts))
        compared = (re.sub(r"<\([^()]*+\)", "", each) for line in lines for each in _COMPARES.findall(line))
        found = {each for each in self._files_in(" ".join(compared)) if not language_of(each)}
        files = dict.fromkeys(each.file.old_path for each in change.pieces if each.file.old)
        edited = [each for each in files if _DATA.search(each) and not settings.is_shared(each)]
        return found | set(filter(self._is_only_for_tests, edited[:_MOST_DATA_FILES]))

    def _is_only_for_tests(self, path: str) -> bool:
        if self._is_by_its_role(path) or path in self.named:
            return False
        folder, name = posixpath.split(path)
        # Code may read all the files of a folder, or add the extension itself.
        hints = filter(None, (name.rpartition(".")[0], posixpath.basename(folder)))
        readers = self._code_with([name])
        quoted = [f"{quote}{each}" for each in hints for quote in "\"'/"]
        return bool(readers) and all(map(self._is_by_its_role, readers | self._code_with(quoted)))

    def _code_with(self, texts: Sequence[str]) -> set[str]:
        change = self._change
        listed = change.store.ask("grep", "-zlIF", *(f"-e{each}" for each in texts), change.new, "--") or ""
        paths = (each.partition(":")[2] for each in listed.split("\0"))
        return {each for each in paths if language_of(each) or each in self.scripts}

    def _files_in(self, line: str, folder: str | None = None) -> set[str]:
        change = self._change
        starts = (change.folder,) if folder is None else (change.folder, folder)
        words = re.findall(r"[^\s'\"=;&|<>()@]++", line)
        found = {posixpath.normpath(posixpath.join(start, each)) for each in words for start in starts}
        return {each for each in found if each in change.old_files or each in change.new_files}

    def _shell_of(self, path: str) -> str:
        """Its text, if it is a shell script."""
        text = self._change.before(path) or self._change.after(path) or ""
        return text if path.endswith((".sh", ".bash")) or re.match(r"#!.*\b(?:ba|z|da)?sh\b", text) else ""

    @cached_property
    def expected(self) -> str | None:
        named = self._change.recipe.expected_file
        if named is None:
            return None
        if posixpath.isabs(named):
            return posixpath.relpath(named, self._change.store.top)
        return posixpath.normpath(posixpath.join(self._change.folder, named))

    def region(self, path: str, *, is_new: bool) -> set[int]:
        """The numbers of the lines that belong to the check, in a file that is otherwise the product's."""
        if (path, is_new) not in self._regions:
            text = self._change.after(path) if is_new else self._change.before(path)
            finder = None if settings.is_shared(path) else _FINDERS.get(language_of(path) or "")
            finder = _doctests if path.endswith(PROSE) else finder
            lines = (text or "").split("\n")
            found = finder(lines) if finder else settings.lines_about_tests(path, lines, self._change.recipe.command)
            self._regions[path, is_new] = set(found)
        return self._regions[path, is_new]

    def _is_script(self, path: str) -> bool:
        name = posixpath.basename(path)
        text = self._change.before(path) or self._change.after(path) or ""
        if not language_of(path) and not text.startswith("#!"):
            return False
        if settings.runs_tests(self._shell_of(path)):
            return True
        if parts_of(name.rpartition(".")[0] or name) & _CHECKING and kind_of(path) is not FileKind.VENDORED:
            return not re.search(r"(?:^|/)(?:src|lib|cmd)/", path)
        # A file that defines nothing and asserts is no program of its own.
        defines = re.search(r"(?m)^\s*+(?>export |async )*+(?:def|class|function|func|fn)\b|=>", text)
        imports = re.search(r"(?m)^(?:from|import) (?!sys\b|assert\b)|\brequire\(.\.", text)
        asserts = re.search(r"(?m)^(?:assert|expect)\b", text)
        return bool(not defines and imports and asserts)

    @cached_property
    def _preloaded(self) -> str:
        change = self._change
        paths = (each for each in change.new_files if settings.is_runners(each) or settings.is_shared(each))
        near = [each for each in paths if f"{change.folder}/".startswith(posixpath.dirname(each))]
        texts = [" ".join(change.recipe.command), *(change.after(each) or "" for each in near)]
        listing = (
            r"""(?:setupFiles\w*+|globalSetup)["']?\s*+:\s*+(?:\[[^\]]{0,999}|\S++)|(?:--require|--import|-p)[ =]\S++"""
        )
        return "".join(f"{each}\n" for text in texts for each in re.findall(listing, text))

    def _in_region(self, piece: Piece) -> bool:
        hunk, file = piece.hunk, piece.file
        sides = ((hunk.removed, hunk.old_start, file.old_path, False), (hunk.added, hunk.start, file.path, True))
        inside = [
            number in self.region(path, is_new=is_new)
            for lines, start, path, is_new in sides
            for number, line in enumerate(lines, start)
            if line.strip(" \t{}[],")
        ]
        if language_of(file.path) and not settings.is_shared(file.path):
            return bool(inside) and all(inside)
        return any(inside)


def _can_fail(line: str) -> bool:
    tokens = of_line(line)
    if not tokens or tokens[0] in ("raise", "throw", "panic"):
        return bool(re.search(r"AssertionError|SystemExit", line))
    return step_of("a.py", 0, tokens).role is Role.ASSERTION or bool(_EXIT_STATUS.search(line))


def _doctests(lines: Sequence[str]) -> Iterator[int]:
    is_inside = False
    for number, line in enumerate(lines, 1):
        text = line.strip()
        is_inside = text.startswith(">>>") or (is_inside and text not in ("", '"""', "'''", "```"))
        if is_inside:
            yield number
        is_inside = is_inside and not text.endswith(('"""', "'''"))


def _test_blocks(lines: Sequence[str]) -> Iterator[int]:
    """From an attribute or a condition that marks a block as tests, to the brace that ends it."""
    depth, is_inside, is_example = 0, False, False
    for number, line in enumerate(lines, 1):
        is_fence = bool(re.match(r"\s*+//[/!] ?```", line))
        if is_inside := is_inside or bool(_IN_SOURCE.match(line)):
            tokens = of_line(re.sub(r"'(?:\\?.)'|'", "", line) if "import" not in line else line)
            depth += tokens.count("{") - tokens.count("}")
            is_inside = depth > 0 or not line.rstrip().endswith(("}", ";"))
            yield number
        elif is_fence or is_example:
            is_example ^= is_fence
            yield number


_FINDERS: dict[str, Callable[[Sequence[str]], Iterator[int]]] = {
    "python": _doctests,
    "rust": _test_blocks,
    "javascript": _test_blocks,
    "typescript": _test_blocks,
}

"""The hunks of one window, and the commit behind each."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from os import fsdecode

from sleuth.codebase.changes.patch import PATCH_OPTIONS, Event, Hunk, parse_patch
from sleuth.codebase.changes.substance import changed_tokens, substantial
from sleuth.codebase.changes.variables import is_renaming
from sleuth.codebase.changes.window import Window
from sleuth.codebase.git import git, git_text
from sleuth.codebase.kinds import FileKind, is_foreign, kind_of
from sleuth.codebase.repository import MAX_FILE_BYTES, Repository, decode_source

MAX_FILES = 200
MAX_COMMITS_OF_A_FILE = 100

_DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=all", "--find-renames", "--relative")
_ALMOST_A_TOKEN = 2.9
_NO_FILTER = {"clean": "", "process": "", "required": "false"}
_TIME_LIMIT = 20


@dataclass(frozen=True, slots=True)
class Commit:
    hash: str
    subject: str


class Differences:
    """From the window's base to the working tree."""

    def __init__(self, repository: Repository, window: Window) -> None:
        self._repository = repository
        self.window = window
        self._histories: dict[str, list[tuple[Commit | None, list[Hunk]]]] = {}

    def files(self, first: Callable[[], Collection[str]] = frozenset) -> list[list[Hunk]]:
        """Each changed file's hunks, formatting included. Where too many changed, those from `first` are read."""
        wanted = first() if self.unread_files else ()
        chosen = sorted(self.changed, key=lambda names: names[-1] not in wanted)[:MAX_FILES]
        paths = [path for names in chosen for path in names if path not in self._untracked]
        patch = self._diff(self.window.base, *PATCH_OPTIONS, "--", *paths) if paths else b""
        new = (names[0] for names in chosen if names[0] in self._untracked)
        whole = (Hunk(path=path, old_path=path, event=Event.ADDED, added=self._repository.lines(path)) for path in new)
        return [*parse_patch(patch, counts_cr=True), *([hunk] for hunk in whole)]

    @property
    def unread_files(self) -> int:
        return max(len(self.changed) - MAX_FILES, 0)

    def commit_of(self, hunk: Hunk) -> Commit | None:
        """The commit that gave the hunk its substance, past any that only laid it out anew. None if uncommitted."""
        if hunk.path in self._untracked:
            return None
        if hunk.path not in self._histories:
            self._histories[hunk.path] = list(self._history(hunk))
        fits = [(_fit(hunk, hunks), commit) for commit, hunks in self._histories[hunk.path]]
        return max(fits, key=lambda fit: fit[0], default=(0, None))[1]

    def old_text(self, hunk: Hunk) -> str:
        """The hunk's whole file as it was at the base."""
        content = git(self._repository.root, "cat-file", "blob", f"{self.window.base}:./{hunk.old_path}")
        return decode_source(content or b"", hunk.old_path)

    def _history(self, hunk: Hunk) -> Iterator[tuple[Commit | None, list[Hunk]]]:
        """The file's changes, newest first."""
        for hunks in parse_patch(self._diff("HEAD", *PATCH_OPTIONS, "--", hunk.path, hunk.old_path), counts_cr=True):
            yield None, substantial(hunks, self._repository.lines(hunk.path))
        committed = hunk.path if git(self._repository.root, "ls-tree", "HEAD", "--", hunk.path) else hunk.old_path
        log = ("log", "--follow", f"--max-count={MAX_COMMITS_OF_A_FILE}", "--format=%x00%H %s", *_DIFF_OPTIONS)
        output = self._git(*log, *PATCH_OPTIONS, f"{self.window.base}..HEAD", "--", committed)
        for entry in output.split(b"\0")[1:]:
            name, _, subject = entry.partition(b"\n")[0].decode(errors="replace").partition(" ")
            files = parse_patch(entry, counts_cr=True)
            yield Commit(name, subject), [each for hunks in files for each in substantial(hunks)]

    @cached_property
    def changed(self) -> list[tuple[str, ...]]:
        """Each file's path; for one that moved, its old path too."""
        fields = iter(fsdecode(self._diff(self.window.base, "--numstat", "-z", "--")).split("\0")[:-1])
        paths = (counted.split("\t", 2)[2] for counted in fields)
        changed = [(path,) if path else (next(fields), next(fields)) for path in paths]
        changed += [(path,) for path in sorted(self._untracked)]
        kept = [names for names in changed if not is_foreign(names[-1])]
        return sorted(kept, key=lambda names: kind_of(names[-1]) is not FileKind.SOURCE)

    @cached_property
    def _untracked(self) -> frozenset[str]:
        tracked = fsdecode(self._git("ls-files", "-z", "--recurse-submodules")).split("\0")
        return frozenset(self._repository.files).difference(tracked)

    @cached_property
    def _settings(self) -> dict[str, str]:
        """Comparing with the working tree would run the repository's clean filters, so each is switched off."""
        names = git_text(self._repository.root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or ""
        filters = {name.rpartition(".")[0] for name in names.split("\0") if name}
        off = {f"{name}.{key}": value for name in filters for key, value in _NO_FILTER.items()}
        return off | {"core.bigFileThreshold": str(MAX_FILE_BYTES)}

    def _diff(self, *args: str) -> bytes:
        # Plain `git diff` rewrites the index when it finds stale timestamps there.
        return self._git("diff-index", *_DIFF_OPTIONS, *args)

    def _git(self, *args: str) -> bytes:
        return git(self._repository.root, *args, settings=self._settings, timeout=_TIME_LIMIT) or b""


def _fit(hunk: Hunk, commit: list[Hunk]) -> float:
    """A commit that only renames counts for less than one that replaced a single token of the hunk."""
    best = max((_likeness(hunk, other) for other in commit), default=0)
    return min(best, _ALMOST_A_TOKEN) if is_renaming(commit) else best


def _likeness(hunk: Hunk, other: Hunk) -> float:
    """How much of the hunk's change the other made. What came counts most: it is what the code now does."""
    if Event.EDITED not in (hunk.event, other.event) and hunk.event is other.event and hunk.event is not Event.ADDED:
        return 1_000
    (went, came), (other_went, other_came) = changed_tokens(hunk), changed_tokens(other)
    same_lines = {line.strip() for line in hunk.added} & {line.strip() for line in other.added}
    shared = 2 * (came & other_came).total() + (went & other_went).total() + len(same_lines)
    return shared + 1 / (2 + abs(hunk.start - other.start))

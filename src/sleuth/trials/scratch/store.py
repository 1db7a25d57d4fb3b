"""A private git repository that can read all of the user's objects, and holds the versions that Sleuth makes up.

`git worktree add` would register in the user's repository, and a kill would leave that behind. This writes nothing
there: it borrows the objects through git's `alternates` file.
"""

import os
import posixpath
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sleuth.codebase.git import git, git_or_fail, git_text
from sleuth.codebase.listing import is_plan
from sleuth.errors import SleuthError
from sleuth.trials.scratch.leftovers import NEVER_SOURCE, is_built, is_environment

MAX_UNTRACKED_BYTES = 32 * 1024**2
MAX_FOLDER_FILES, MAX_FOLDER_BYTES, MAX_LISTING_SECONDS = 20_000, 512 * 1024**2, 10
"""For a folder without history, all of which must be read. It may be someone's home."""
FILE, SUBMODULE = "100644", "160000"

_NEW_FILES = ("ls-files", "-z", "--others", "--exclude-standard", *(f"--exclude={name}" for name in NEVER_SOURCE))
_COPIED_SETTINGS = r"^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|longpaths)|filter\..*)$"
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.safecrlf": "false",
    "gc.auto": "0",
    "init.defaultRefFormat": "files",
    "lfs.skipDownloadErrors": "true",
    "submodule.recurse": "false",
    "user.name": "Sleuth",
    "user.email": "sleuth@localhost",
}


@dataclass(frozen=True, slots=True)
class Entry:
    mode: str
    id: str


class Store:
    """Paths are relative to `top`, the root of the user's git checkout, which may lie above the project's root.

    Without `needs_history`, a folder that has no commit gets one here, of its files as they are.
    """

    def __init__(self, root: Path, folder: Path, *, needs_history: bool = True) -> None:
        top = git_text(root, "rev-parse", "--show-toplevel")
        head = git_text(root, "rev-parse", "-q", "--verify", "HEAD")
        if not needs_history and not top and not shutil.which("git"):
            raise SleuthError("no-git", "Copies of the project are made with git, which is missing.", "Install git.")
        if needs_history and not (top and head):
            cause = "this repository has no commit yet" if top else "this is no git repository, or git is missing"
            remedy = "Give --repo a git clone of the project."
            raise SleuthError("no-history", f"Other versions of the code come from git, but {cause}.", remedy)
        self.top = Path(top or root).resolve()
        self.has_history = bool(top and head)
        self.head = head if top and head else ""
        self.prefix = root.relative_to(self.top).as_posix() if root.is_relative_to(self.top) else "."
        """The project's root."""
        self.too_large: list[str] = []
        """The untracked files that `snapshot` left out."""
        self.built: list[str] = []
        """Those that it left out because a compiler made them."""
        self._folder = folder
        self._lock = threading.Lock()
        self._entries: dict[str, dict[str, Entry]] = {}
        self.submodules = tuple(_submodules(self.top)) if self.has_history else ()
        """Those that are checked out, nested ones too."""
        self._lenders = [_git_path(each, "objects") for each in (self.top, *self.submodules) if self.has_history]
        self.create(folder, self.top)
        self._lenders.append(folder / ".git" / "objects")
        if not self.has_history:
            if top and (ignored := _git_path(self.top, "info/exclude")).is_file():
                shutil.copyfile(ignored, folder / ".git" / "info" / "exclude")
            self.head = self._first_commit()

    def create(self, folder: Path, model: Path) -> None:
        """Makes `folder` an empty repository that sees every object here, with the tags and settings of `model`."""
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "--template=", *(["--object-format=sha256"] if len(self.head) > 40 else []), cwd=folder)
        own = folder / ".git"
        (own / "info").mkdir(exist_ok=True)
        (own / "objects" / "info" / "alternates").write_bytes(b"".join(os.fsencode(f"{e}\n") for e in self._lenders))
        if not self.has_history:
            return
        for name in ("shallow", "info/attributes"):
            if (source := _git_path(model, name)).is_file():
                shutil.copyfile(source, own / name)
        # Builds ask `git describe` for the version.
        tags = git(model, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        (own / "packed-refs").write_bytes(tags or b"")

    def git(self, *args: str, stdin: bytes = b"", cwd: Path | None = None) -> bytes:
        return git_or_fail(cwd or self._folder, *args, stdin=stdin, settings=self._settings)

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return self.git(*args, stdin=stdin).decode(errors="replace").removesuffix("\n")

    def ask(self, *args: str) -> str | None:
        """For a question to which a refusal is an answer."""
        return git_text(self._folder, *args)

    @cached_property
    def snapshot(self) -> str:
        """The working tree, with its new files, as a commit on top of HEAD. HEAD itself if nothing differs."""
        return self._snapshot(self.top, self.head) if self.has_history else self.head

    def unversioned(self) -> Sequence[str]:
        """What git does not track in the checkout, ignored or not. A folder that has nothing else ends in a slash."""
        listing = ("ls-files", "-z", "--others", "--directory")
        if self.has_history:
            return _names(git(self.top, *listing, timeout=300) or b"")
        with self._lock:
            self.git("read-tree", self.head)
            return _names(self.git(*self._at(self.top), *listing, cwd=self.top))

    def is_uncommitted(self, commit: str) -> bool:
        return commit == self.snapshot != self.head

    def tree_of(self, version: str) -> str:
        return self.text("rev-parse", "--verify", f"{version}^{{tree}}")

    def entries(self, version: str) -> Mapping[str, Entry]:
        """The files of a commit or a tree, given by its hash."""
        with self._lock:
            if version not in self._entries:
                rows = (os.fsdecode(row).partition("\t") for row in self.git("ls-tree", "-rz", version).split(b"\0"))
                found = {path: Entry(*about.split()[::2]) for about, _, path in rows if path}
                self._entries = {**dict(list(self._entries.items())[-7:]), version: found}
            return self._entries[version]

    def read(self, entry: Entry) -> bytes:
        return self.git("cat-file", "blob", entry.id)

    def write(self, content: bytes, mode: str = FILE) -> Entry:
        return Entry(mode, self.text("hash-object", "-w", "--no-filters", "--stdin", stdin=content))

    def edited(self, version: str, changes: Mapping[str, Entry | None]) -> str:
        """The hash of the tree that results. None removes a file."""
        absent = Entry("0", "0" * len(self.head))
        ordered = sorted(changes.items(), key=lambda change: change[1] is not None)
        rows = (f"{(entry or absent).mode} {(entry or absent).id}\t{path}\0" for path, entry in ordered)
        if not changes:
            return self.tree_of(version)
        with self._lock:
            self.git("read-tree", version)
            self.git("update-index", "--replace", "-z", "--index-info", stdin=os.fsencode("".join(rows)))
            return self.text("write-tree")

    def in_project(self, path: str) -> str:
        """A path as reports give it."""
        return posixpath.relpath(f"/{path}", f"/{self.prefix}")

    def from_project(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.prefix, path))

    @cached_property
    def _settings(self) -> dict[str, str]:
        if not self.has_history:
            # The scratch tree must get the very bytes, whatever the user's own settings convert.
            return {**_SETTINGS, "core.autocrlf": "false"}
        listed = os.fsdecode(git(self.top, "config", "-z", "--get-regexp", _COPIED_SETTINGS) or b"").split("\0")
        copied = {name: value or "true" for name, _, value in (each.partition("\n") for each in listed if each)}
        return {**copied, **_SETTINGS, "lfs.storage": str(_git_path(self.top, "objects").with_name("lfs"))}

    def _snapshot(self, checkout: Path, head: str) -> str:
        """Git itself finds what differs, and only those files are read again."""
        changed = _names(git_or_fail(checkout, "diff-index", "--name-only", "-z", "--ignore-submodules", head, "--"))
        new = self._worth_keeping(checkout, _own(checkout, git_or_fail(checkout, *_NEW_FILES)))
        paths = [path for path in (*changed, *new) if not (checkout / path / ".git").exists()]
        before = self.entries(head) if self.submodules else {}
        inner = {
            path: Entry(SUBMODULE, self._snapshot(each, git_text(each, "rev-parse", "HEAD") or before[path].id))
            for each in self.submodules
            if each.is_relative_to(checkout) and (path := each.relative_to(checkout).as_posix()) in before
        }
        place = self._at(checkout)
        with self._lock:
            self.git("read-tree", head)
            # A file that became a folder is removed by name; its files are untracked, and so are among the others.
            folders = {path for path in paths if (checkout / path).is_dir() and not (checkout / path).is_symlink()}
            for options, some in ((("--force-remove",), folders), (("--add", "--remove"), set(paths) - folders)):
                names = os.fsencode("".join(f"{path}\0" for path in sorted(some)))
                self.git(*place, "update-index", *options, "--replace", "-z", "--stdin", stdin=names, cwd=checkout)
            tree = self.text("write-tree")
        tree = self.edited(tree, inner)
        if tree == self.tree_of(head):
            return head
        return self.text("commit-tree", "--no-gpg-sign", "-p", head, "-m", "Uncommitted changes", tree)

    def _first_commit(self) -> str:
        top, place = self.top, self._at(self.top)
        listed = git(top, *place, *_NEW_FILES, settings=self._settings, timeout=MAX_LISTING_SECONDS)
        if listed is None:
            raise self._too_large(f"its files could not be listed in {MAX_LISTING_SECONDS} s")
        paths = [path for path in _own(top, listed) if not path.endswith("/")]
        if len(paths) > MAX_FOLDER_FILES:
            raise self._too_large(f"it has more than {MAX_FOLDER_FILES:,} files")
        paths = [path for path in self._worth_keeping(top, paths) if _can_be_read(top / path)]
        if sum((top / path).lstat().st_size for path in paths) > MAX_FOLDER_BYTES:
            raise self._too_large(f"it holds more than {MAX_FOLDER_BYTES // 1024**2} MB")
        names = os.fsencode("".join(f"{path}\0" for path in paths))
        self.git(*place, "update-index", "--add", "--remove", "-z", "--stdin", stdin=names, cwd=top)
        return self.text("commit-tree", "--no-gpg-sign", "-m", "The files as they are", self.text("write-tree"))

    def _too_large(self, clause: str) -> SleuthError:
        return SleuthError(
            "folder-too-large",
            f"This folder has no git history, so all of it would be copied, but {clause}.",
            "Give --repo the project's own folder, or name what is no part of the project in a .gitignore file.",
        )

    def _at(self, checkout: Path) -> tuple[str, str]:
        return f"--git-dir={self._folder / '.git'}", f"--work-tree={checkout}"

    def _worth_keeping(self, checkout: Path, paths: Sequence[str]) -> Iterator[str]:
        for path in paths:
            if (checkout / path).is_file() and (checkout / path).lstat().st_size > MAX_UNTRACKED_BYTES:
                self.too_large.append(path)
            elif is_built(checkout / path):
                self.built.append((checkout / path).relative_to(self.top).as_posix())
            elif not is_environment(checkout / path) and not is_plan(checkout, path):
                yield path


def _own(checkout: Path, listed: bytes) -> list[str]:
    """The listed files that are in no environment and no cache."""
    paths = _names(listed)
    signs = (path.partition("conda-meta/")[0] for path in paths if path.endswith("pyvenv.cfg") or "conda-meta/" in path)
    folders = {posixpath.dirname(each) for each in signs}
    environments = tuple(f"{each}/" for each in folders if each and is_environment(checkout / each))
    caches = tuple(path.removesuffix("CACHEDIR.TAG") for path in paths if path.endswith("/CACHEDIR.TAG"))
    return [path for path in paths if not path.startswith((*environments, *caches))]


def _can_be_read(file: Path) -> bool:
    return file.is_symlink() or os.access(file, os.R_OK)


def _names(listed: bytes) -> Sequence[str]:
    return [name for name in os.fsdecode(listed).split("\0") if name]


def _git_path(checkout: Path, name: str) -> Path:
    return (checkout / os.fsdecode(git_or_fail(checkout, "rev-parse", "--git-path", name).rstrip(b"\n"))).resolve()


def _submodules(checkout: Path) -> Iterator[Path]:
    if (checkout / ".gitmodules").is_file():
        for row in _names(git_or_fail(checkout, "ls-files", "-z", "--stage")):
            folder = checkout / row.partition("\t")[2]
            if row.startswith(SUBMODULE) and (folder / ".git").exists():
                yield folder
                yield from _submodules(folder)

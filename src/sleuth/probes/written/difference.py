"""The files in which the working tree differs from a commit."""

from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.codebase.git import git_or_fail, git_text
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.phrasing import shortened
from sleuth.probes.written.inventory import MOST_BYTES, blobs, names

ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"


@dataclass(frozen=True, slots=True)
class Change:
    """A file that was only touched may be among them, with equal sides."""

    path: str
    old_mode: str
    new_mode: str
    old: bytes
    new: bytes | None
    """None if it cannot be read."""


def commit_named(repository: Repository, ref: str) -> str:
    if git_text(repository.root, "rev-parse", "--git-dir") is None:
        raise SleuthError("no-git", "This is not a git repository.", "Commit the code first, then add the probes.")
    if commit := git_text(repository.root, "rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}"):
        return commit
    remedy = "Commit the code first." if ref == "HEAD" else "Give --base a commit, tag or branch."
    raise SleuthError("unknown-ref", f"'{shortened(ref, 80)}' names no commit.", remedy)


def changes_since(repository: Repository, commit: str) -> Iterator[Change]:
    root = repository.root
    fields = names(git_or_fail(root, "diff-index", "--raw", "-z", "--no-renames", "--relative", commit, "--"))
    entries = {path: about.lstrip(":").split() for about, path in zip(fields[::2], fields[1::2], strict=True)}
    untracked = set(names(git_or_fail(root, "ls-files", "--others", "--exclude-standard", "-z")))
    for path, old in zip(entries, blobs(repository, [each[2] for each in entries.values()]), strict=True):
        old_mode, new_mode = entries[path][:2]
        yield Change(path, old_mode, old_mode if path in untracked else new_mode, old, _content(repository, path))
    for path in sorted(untracked - entries.keys()):
        if not path.startswith(".sleuth/") and "__pycache__/" not in path:
            yield Change(path, ABSENT, "100644", b"", _content(repository, path))


def _content(repository: Repository, path: str) -> bytes | None:
    file = repository.root / path
    return bytes(file.readlink()) if file.is_symlink() else repository.read_bytes(path, MOST_BYTES)

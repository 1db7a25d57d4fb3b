"""Which stretch of history may hold the change that broke something."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sleuth.codebase.git import git_text
from sleuth.errors import SleuthError

RECENT_DAYS = 14

_TRUNKS = ("main", "master", "trunk", "develop")


@dataclass(frozen=True, slots=True)
class Window:
    """Everything from the commit `base` to the working tree."""

    base: str
    description: str


class GitTimeline:
    """The windows of one repository. An unknown `good` is refused at once, before any long work."""

    def __init__(self, root: Path, good: str | None) -> None:
        self._root = root
        self._good = None if good is None else Window(self.resolve("--good", good), f"the changes since {good}")

    def windows(self) -> Iterator[Window]:
        """The narrowest first. A later one is for when the earlier holds nothing that bears on the failure."""
        if self._good:
            yield self._good
        elif self._head:
            fork = self._fork_point()
            own = "uncommitted changes" + (" and this branch's commits" if fork != self._head else "")
            yield Window(fork, own)
            recent = self._before_recent_commits()
            if recent and recent != fork and self._git("merge-base", "--is-ancestor", recent, fork) is not None:
                yield Window(recent, f"the last {RECENT_DAYS} days")

    def limit(self) -> str | None:
        """A sentence on why history is missing, if it is."""
        if self._shallow is None:
            return "This is not a git repository, or git is not installed, so recent changes were not examined."
        if not self._head:
            return "This branch has no commits yet, so there are no recent changes to examine."
        if self._shallow and not self._good:
            return "This is a shallow clone, so older changes were not examined. Fetch its full history to see them."
        return None

    @property
    def good(self) -> str | None:
        """The commit that --good names."""
        return self._good.base if self._good else None

    @property
    def knows_good(self) -> bool:
        return self._good is not None

    @property
    def has_commits(self) -> bool:
        return self._head is not None

    @cached_property
    def has_history(self) -> bool:
        """An older commit, or uncommitted changes on top of the only one."""
        return self.has_commits and bool(self._commit("HEAD~") or self._git("diff-index", "--name-only", "HEAD", "--"))

    @property
    def can_be_bisected(self) -> bool:
        """A shallow clone counts, since its history can be fetched."""
        return self.has_history or bool(self._shallow)

    @cached_property
    def _head(self) -> str | None:
        return self._commit("HEAD")

    @cached_property
    def _shallow(self) -> bool | None:
        answer = self._git("rev-parse", "--is-shallow-repository")
        return None if answer is None else answer == "true"

    def resolve(self, option: str, ref: str) -> str:
        """The commit that the user named with this option."""
        if ref.isprintable() and ref.strip() and (commit := self._commit(ref)) and not commit.startswith("^"):
            return commit
        if self._shallow is None:
            cause, remedy = "this is not a git repository", f"Leave {option} out, or give --repo the project's clone."
        elif self._shallow:
            cause, remedy = (
                "this shallow clone does not hold it",
                "Check the name, or run: git fetch --unshallow --tags",
            )
        else:
            cause, remedy = "git knows no such commit", "Give a commit, tag or branch that git log shows."
        raise SleuthError("unknown-ref", f"{option} is {ref[:80]!r}, but {cause}.", remedy)

    def _fork_point(self) -> str:
        """Where this branch left the trunk; on the trunk, where it left what was pushed. Else HEAD."""
        names = [f"refs/{place}/{name}" for place in ("heads", "remotes/origin") for name in _TRUNKS]
        listed = self._git("for-each-ref", "--format=%(HEAD)%(objectname)", "refs/remotes/origin/HEAD", *names) or ""
        others = [line.strip() for line in listed.split("\n") if line and not line.startswith("*")]
        on_trunk = "*" in listed
        trunks = ["@{upstream}"] if on_trunk else others
        return (trunks and self._git("merge-base", "HEAD", *trunks)) or self._head or "HEAD"

    def _before_recent_commits(self) -> str | None:
        """The newest commit older than the recent days. In a younger history, the first: it changed nothing."""
        older = self._git("rev-list", "-1", "--first-parent", f"--before={RECENT_DAYS} days ago", "HEAD", "--")
        return older or self._git("rev-list", "-1", "--first-parent", "--max-parents=0", "HEAD", "--")

    def _commit(self, ref: str) -> str | None:
        return self._git("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}")

    def _git(self, *args: str) -> str | None:
        return git_text(self._root, *args, timeout=20)

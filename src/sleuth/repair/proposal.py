"""An edit that may be a fix. Nothing here has been tried."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from sleuth.codebase.changes.ends import shared_ends
from sleuth.codebase.repository import Repository
from sleuth.codebase.syntax import JAVASCRIPT_GRAMMARS

EDITED_GRAMMARS = ("python", *JAVASCRIPT_GRAMMARS)
"""Those that the templates and the search for small edits know."""
COMPILED_GRAMMARS = ("go", "rust")
"""Those that only the search knows."""


class Approach(StrEnum):
    QUICK = "quick"
    """The least that makes this failure go."""
    ROBUST = "robust"
    """It also holds for the inputs of the same kind."""
    BEST_PRACTICE = "best-practice"
    """It mends the cause where that arises."""


class Source(StrEnum):
    REVERT = "revert"
    TEMPLATE = "template"
    SEARCH = "search"
    MODEL = "model"


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces a range of a file's bytes, as they are on the disk. An edit of a file that does not exist makes it."""

    path: str
    start: int
    end: int
    text: bytes | None
    """None removes the file."""

    @classmethod
    def between(cls, path: str, old: bytes, new: bytes) -> "Edit":
        head, tail = shared_ends(old, new)
        return cls(path, head, len(old) - tail, new[head : len(new) - tail])


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    """Its sentences may quote code, and are not yet redacted."""

    edits: tuple[Edit, ...]
    """They do not overlap."""
    source: Source
    kind: str
    """A stable name for the template or the operator, such as `guard` or `comparison`."""
    approach: Approach
    title: str
    """What it does, as an order without a full stop: "Compare with <= instead of <"."""
    why: str
    risk: str
    silences: bool = False
    """It makes the symptom go, and leaves whatever caused it."""


def contents(edits: Iterable[Edit], repository: Repository) -> dict[str, bytes | None]:
    """Each edited file as it would be. None for one that is removed."""
    by_path = defaultdict(list)
    for edit in edits:
        by_path[edit.path].append(edit)
    return {path: edited(repository.read_bytes(path) or b"", own) for path, own in by_path.items()}


def edited(content: bytes, edits: Iterable[Edit]) -> bytes | None:
    for edit in sorted(edits, key=lambda each: (each.start, each.end))[::-1]:
        if edit.text is None:
            return None
        content = content[: edit.start] + edit.text + content[edit.end :]
    return content

"""The commits just before a moment."""

from dataclasses import dataclass
from pathlib import Path

from sleuth.codebase.git import git_text
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor


@dataclass(frozen=True, slots=True, kw_only=True)
class Landed:
    commit: str
    subject: str
    time: float
    """When it was committed, in seconds since the epoch. A rebase or a merge renews that, unlike the author's date."""


def commits_before(root: Path, moment: float, limit: int) -> tuple[Landed, ...]:
    """The last ones on the present branch's own line, newest first; none without git. Subjects are redacted.

    A merged branch counts as its merge, since its commits ran nowhere before that.
    """
    options = ("--first-parent", f"--min-age={max(int(moment), 0)}", f"--max-count={limit}", "--format=%H %ct %s", "-z")
    rows = [row.split(" ", 2) for row in (git_text(root, "log", *options, "HEAD", "--") or "").split("\0")]
    redactor = Redactor()
    return tuple(
        Landed(commit=row[0], subject=redactor.redact(inert(row[2])), time=float(row[1]))
        for row in rows
        if len(row) == 3 and row[1].isdecimal()
    )

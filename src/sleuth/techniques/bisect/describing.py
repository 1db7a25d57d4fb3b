"""Commits and hunks as a report may show them: redacted, bounded, and with the project's paths."""

from collections.abc import Iterable, Sequence

from sleuth.codebase.repository import MAX_FILE_BYTES, decode_source
from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.failure.inert import inert
from sleuth.techniques.bisect.investigation import Investigation
from sleuth.techniques.bisect.isolation import Isolation
from sleuth.techniques.bisect.model import Change, Commit, Place
from sleuth.techniques.bisect.pieces import Difference, File, Piece
from sleuth.trials.scratch.store import SUBMODULE, Entry

MOST_HUNKS = 200
MOST_LINES = 40
_LINE_CHARS = 400


def commits_of(work: Investigation, commits: Iterable[str]) -> dict[str, Commit]:
    """Newest first."""
    wanted = "".join(f"{each}\n" for each in dict.fromkeys(commits)).encode()
    rows = work.store.text("log", "--no-walk", "--stdin", "-z", "--format=%H%n%as%n%an%n%s", stdin=wanted).split("\0")
    found = {}
    for commit, date, author, subject in (row.split("\n", 3) for row in rows if row):
        is_made_up = work.store.is_uncommitted(commit)
        found[commit] = Commit(
            commit=None if is_made_up else commit,
            subject=work.lab.shown(subject),
            author="" if is_made_up else work.lab.shown(author),
            date=date,
        )
    return found


def changes_of(work: Investigation, isolation: Isolation) -> tuple[Change, ...]:
    since = Difference(work.store, isolation.difference.new, work.examiner.version_of(work.bad))
    texts: dict[Entry | None, list[str]] = {}

    def lines(entry: Entry | None, file: File) -> list[str]:
        """Whole files are redacted, since what marks a secret may stand far from the lines that are shown."""
        if entry not in texts:
            content = work.store.read(entry) if entry and entry.mode != SUBMODULE else b""
            path = file.path if file in isolation.difference.cr_only else ""
            plain = decode_source(content, path).split("\n") if 0 < len(content) <= MAX_FILE_BYTES else []
            texts[entry] = work.lab.shown("\n".join(inert(each).replace("\n", " ") for each in plain)).split("\n")
        return texts[entry]

    return tuple(
        _change(work, each, since, lines(each.file.old, each.file), lines(each.file.new, each.file))
        for each in isolation.pieces[:MOST_HUNKS]
    )


def _change(work: Investigation, piece: Piece, since: Difference, old: Sequence[str], new: Sequence[str]) -> Change:
    hunk, now = piece.hunk, since.followed(piece)
    removed = old[hunk.old_start - 1 :][: min(len(hunk.removed), MOST_LINES)]
    added = new[hunk.start - 1 :][: min(len(hunk.added), MOST_LINES)]
    symbol = enclosing(symbols_in(hunk.path, "\n".join(new)), hunk.start) if piece.is_lines else None
    return Change(
        path=work.store.in_project(hunk.path),
        start=hunk.start,
        end=hunk.end,
        event=hunk.event,
        symbol=symbol.name if symbol else None,
        removed=tuple(each[:_LINE_CHARS] for each in removed),
        added=tuple(each[:_LINE_CHARS] for each in added),
        omitted_lines=len(hunk.removed) + len(hunk.added) - len(removed) - len(added),
        now=Place(work.store.in_project(now.path), now.start) if now and piece.file.new else None,
    )

"""Edits of what tests read rather than run: snapshots, golden files, data, and examples in documentation."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from sleuth.repair.audit.checks import is_recorded
from sleuth.repair.audit.model import Alteration, Effect
from sleuth.repair.audit.naming import Name
from sleuth.repair.audit.suite import Reach
from sleuth.repair.audit.symptom import Symptom
from sleuth.repair.audit.tokens import content, is_string, of_line, words
from sleuth.repair.change import Change
from sleuth.techniques.bisect.pieces import Piece

_ENTRY = re.compile(r"exports\[`(.*) \d+`\] = |# name: (.+?)(?:\.\d+)?$")
_MOST_LINES = 6


def is_snapshot(path: str) -> bool:
    return path.endswith((".snap", ".ambr")) and "__snapshots__/" in path


def of_snapshot(change: Change, piece: Piece, name: Name | None) -> Iterator[Alteration]:
    """Only the entries that are this test's count."""
    file = piece.file
    owner = posixpath.basename(file.path).rpartition(".")[0]
    if name and name.file and not posixpath.basename(name.file).startswith(owner):
        return
    old, new = _entries(change.before(file.old_path) or ""), _entries(change.after(file.path) or "")
    wanted = words(f"{name.text} {name.case or ''}") if name else []
    for key, (title, line, text) in old.items():
        if wanted and words(title)[: len(wanted)] != wanted:
            continue
        if key not in new:
            yield Alteration(effect=Effect.REMOVED, what="removes its snapshot", path=file.path, line=line)
        elif new[key][2] != text:
            now = new[key][2]
            before, after = _shown([x for x in text if x not in now]), _shown([x for x in now if x not in text])
            what = "rewrites its snapshot"
            yield Alteration(
                effect=Effect.EXPECTATION, what=what, path=file.path, line=new[key][1], before=before, after=after
            )


def _entries(text: str) -> dict[str, tuple[str, int, list[str]]]:
    found: dict[str, tuple[str, int, list[str]]] = {}
    lines: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        if start := _ENTRY.match(line):
            lines, line = [], line[start.end() :]
            found[start[0]] = (start[1] or start[2], number, lines)
        if (bare := line.removeprefix("`").removesuffix("`;")).strip() and bare != "# ---":
            lines.append(bare)
    return found


def is_used(path: str, reach: Reach, name: Name) -> bool:
    """Whether the test names the file, or is named by it."""
    base = posixpath.basename(path)
    stem = base.partition(".")[0]
    strings = {content(token) for step in reach.all_steps for token in step.tokens if is_string(token)}
    if any(base in each or stem == posixpath.basename(each).partition(".")[0] for each in strings if each):
        return True
    own = {each for each in (*words(name.text)[-1:], name.case) if each}
    return bool(own & {stem, *words(stem), *words(base), *posixpath.dirname(path).split("/")[-1:]})


def of_data(piece: Piece, symptom: Symptom) -> Alteration:
    hunk, path = piece.hunk, piece.file.path
    was, now = ({token for line in side for token in of_line(line)} for side in (hunk.removed, hunk.added))
    is_missing = piece.file.old is None or any(content(each) in symptom.words for each in now - was)
    if piece.file.new is None:
        effect, what = Effect.REMOVED if is_recorded(path) else Effect.UNCLEAR, "removes a file that it reads"
    elif is_recorded(path):
        effect, what = Effect.EXPECTATION, "rewrites the file that it is compared with"
    elif symptom.is_lack and is_missing and was <= now and "__mocks__/" not in path:
        effect, what = Effect.REPAIR, "supplies data that was missing"
    else:
        effect, what = Effect.EXPECTATION, "changes a file that it reads"
    return of_lines(piece, effect, what)


def of_example(piece: Piece) -> Alteration | None:
    """Of a hunk of a doctest."""
    hunk = piece.hunk
    old, new = ([each.strip() for each in side if each.strip()] for side in (hunk.removed, hunk.added))
    if any(re.search(r"\+SKIP|```.*(?:ignore|no_run|should_panic)", each) for each in new if each not in old):
        return of_lines(piece, Effect.SKIPPED, "skips an example")
    if old == new or (not old and new[0].startswith((">>>", "///", "//!"))):
        return None
    if not new:
        return of_lines(piece, Effect.REMOVED, "removes an example")
    if any("+ELLIPSIS" in each or each.endswith("...") for each in new if each not in old):
        return of_lines(piece, Effect.LOOSENED, "lets an example match more")
    return of_lines(piece, Effect.EXPECTATION, "changes an example")


def of_lines(piece: Piece, effect: Effect, what: str) -> Alteration:
    hunk = piece.hunk
    before, after = _shown(hunk.removed), _shown(hunk.added)
    return Alteration(effect=effect, what=what, path=piece.file.path, line=hunk.start, before=before, after=after)


def _shown(lines: Sequence[str]) -> str | None:
    more = [f"… and {len(lines) - _MOST_LINES} more lines"] if len(lines) > _MOST_LINES else []
    return "\n".join([*(each.strip() for each in lines[:_MOST_LINES]), *more]) or None

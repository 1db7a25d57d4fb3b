"""Proposals that undo what a bisection blamed, in any language."""

from collections.abc import Iterator, Sequence
from itertools import islice

from sleuth.phrasing import counted, listed, shortened
from sleuth.repair.proposal import Approach, Edit, Proposal, Source
from sleuth.techniques.bisect.model import Bisection, Tested
from sleuth.techniques.bisect.pieces import Difference, Piece
from sleuth.trials.scratch.store import SUBMODULE
from sleuth.trials.scratch.tree import Versions

MOST_SINGLE_LINES = 30

_LINK = "120000"


def reverts(versions: Versions, bisection: Bisection) -> Iterator[Proposal]:
    """The smallest first: single lines of the hunks, the hunks, and all of their commit."""
    store, good, bad = versions.store, bisection.last_good, bisection.first_bad
    if not (good and good.commit and bad and bisection.hunks):
        return
    difference = Difference(store, good.commit, bad.commit or store.snapshot)
    blamed = {(each.path, each.start, each.end, each.event) for each in bisection.hunks}
    pieces = [
        each
        for each in difference.pieces
        if (store.in_project(each.hunk.path), each.hunk.start, each.hunk.end, each.hunk.event) in blamed
    ]
    origin = _named(bad)
    why = f"The failure began with {origin}."
    if bisection.confirmed:
        why += f" Without {'this hunk' if len(pieces) == 1 else 'these hunks'} of it, that version passes."
    risk = f"It takes back what {'that commit' if bad.commit else 'your edit'} meant to do there."
    hunks = _edits_to(versions, difference.unmade_in(store.snapshot, pieces))
    for path, number, edit in islice(_single_lines(versions, pieces), MOST_SINGLE_LINES):
        if not (hunks and len(pieces) == len(pieces[0].hunk.added) == len(pieces[0].hunk.removed) == 1):
            title = f"Restore {path}:{number} to what it was before {origin}"
            yield _proposal((edit,), "line", title, f"The failure began with {origin}, which changed this line.", risk)
    if hunks:
        places = listed([f"{each.now.path}:{each.now.line}" if each.now else each.path for each in bisection.hunks])
        yield _proposal(hunks, "hunk", f"Revert {places}", why, risk)
    if len(pieces) < len(difference.pieces) and bad.commit and bisection.culprit:
        whole = _edits_to(versions, difference.unmade_in(store.snapshot, difference.pieces))
        risk = f"It takes back all {counted(len(difference.pieces), 'hunk')} of that commit."
        yield from [_proposal(whole, "commit", f"Revert {origin}", why, risk)] * bool(whole)


def _proposal(edits: tuple[Edit, ...], kind: str, title: str, why: str, risk: str) -> Proposal:
    approach = Approach.QUICK
    return Proposal(edits=edits, source=Source.REVERT, kind=kind, approach=approach, title=title, why=why, risk=risk)


def _named(commit: Tested) -> str:
    return f'{commit.commit[:7]} "{shortened(commit.subject, 50)}"' if commit.commit else "the uncommitted changes"


def _edits_to(versions: Versions, tree: str | None) -> tuple[Edit, ...]:
    """Empty if that takes more than edits of the project's plain files."""
    store, repository, edits = versions.store, versions.lab.repository, []
    now, then = store.entries(store.snapshot), store.entries(tree) if tree else None
    for name in sorted(name for name in {*now, *then} if now.get(name) != then.get(name)) if then is not None else ():
        assert then is not None
        path, sides = store.in_project(name), (now.get(name), then.get(name))
        content = repository.read_bytes(path)
        is_plain = all(each is None or each.mode not in (SUBMODULE, _LINK) for each in sides)
        if not is_plain or path.startswith("../") or (content is None) != (sides[0] is None):
            return ()
        if sides[1] is None:
            edits.append(Edit(path, 0, len(content or b""), None))
        elif (wanted := _with_line_ends_of(content or b"", store.read(sides[1]))) != content:
            edits.append(Edit.between(path, content or b"", wanted))
    return tuple(edits)


def _with_line_ends_of(model: bytes, content: bytes) -> bytes:
    """Git may keep with LF what the checkout has with CRLF."""
    is_converted = 0 < model.count(b"\r\n") == model.count(b"\n") and b"\r\n" not in content
    return content.replace(b"\n", b"\r\n") if is_converted else content


def _single_lines(versions: Versions, pieces: Sequence[Piece]) -> Iterator[tuple[str, int, Edit]]:
    """A line is found by its text, so this also serves where the rest of its hunk has been changed since."""
    for piece in (each for each in pieces if each.is_lines):
        path, hunk = versions.store.in_project(piece.file.path), piece.hunk
        content = versions.lab.repository.read_bytes(path) or b""
        lines = content.split(b"\n")
        texts = [each.removesuffix(b"\r") for each in lines]
        for old, new in _pairs(hunk.removed, hunk.added):
            if texts.count(new.encode()) == 1:
                at = texts.index(new.encode())
                start = sum(len(each) + 1 for each in lines[:at])
                yield path, at + 1, Edit(path, start, start + len(texts[at]), old.encode())


def _pairs(removed: Sequence[str], added: Sequence[str]) -> Iterator[tuple[str, str]]:
    from difflib import get_close_matches

    for new in (each for each in added[:MOST_SINGLE_LINES] if each.strip() and each not in removed):
        yield from ((old, new) for old in get_close_matches(new, removed[:200], 1, 0.5))

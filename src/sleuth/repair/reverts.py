"""Proposals that undo what a bisection blamed, in any language."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import islice

from sleuth.phrasing import counted, listed, shortened
from sleuth.repair.proposal import Approach, Edit, Proposal, Source
from sleuth.techniques.bisect.model import Bisection, Tested
from sleuth.techniques.bisect.pieces import Difference, Piece
from sleuth.trials.scratch.store import SUBMODULE
from sleuth.trials.scratch.tree import Versions

MOST_SINGLE_LINES = 30

_LINK = "120000"
_REACH, _LINE_BYTES, _KEPT_SHARE = 12, 1000, 0.75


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
    if not pieces:
        return
    origin = _named(bad)
    why = f"The failure began with {origin}."
    if bisection.confirmed:
        why += f" Without {'this hunk' if len(pieces) == 1 else 'these hunks'} of it, that version passes."
    risk = f"It takes back what {'that commit' if bad.commit else 'your edit'} meant to do there."
    unmade = difference.unmade_in(store.snapshot, pieces)
    hunks, exactly = _edits_to(versions, unmade), _edits_to(versions, unmade, keeps_line_ends=False)
    is_one_line = len(pieces) == len(pieces[0].hunk.added) == len(pieces[0].hunk.removed) == 1
    lines = (
        [] if exactly and is_one_line else list(islice(_single_lines(versions, difference, pieces), MOST_SINGLE_LINES))
    )
    for place, edit in lines:
        reason = f"The failure began with {origin}, which changed this line."
        yield _proposal((edit,), "line", f"Undo the change of {place}", reason, risk)
    # Later commits have touched the hunks, so git could not take them back.
    if not exactly and len({place for place, _ in lines}) == len(lines) > 1:
        title = f"Undo the changes of {listed([place for place, _ in lines])}"
        yield _proposal(tuple(edit for _, edit in lines), "lines", title, why, risk)
    places = listed([f"{each.now.path}:{each.now.line}" if each.now else each.path for each in bisection.hunks])
    if hunks:
        yield _proposal(hunks, "hunk", f"Revert {places}", why, risk)
    # The line ends may be the fault themselves, as in a shell script.
    if exactly and exactly != hunks:
        yield _proposal(exactly, "hunk", f"Revert {places}, with its line ends", why, risk)
    if len(pieces) < len(difference.pieces) and bad.commit and bisection.culprit:
        whole = _edits_to(versions, difference.unmade_in(store.snapshot, difference.pieces))
        risk = f"It takes back all {counted(len(difference.pieces), 'hunk')} of that commit."
        yield from [_proposal(whole, "commit", f"Revert {origin}", why, risk)] * bool(whole)


def _proposal(edits: tuple[Edit, ...], kind: str, title: str, why: str, risk: str) -> Proposal:
    approach = Approach.QUICK
    return Proposal(edits=edits, source=Source.REVERT, kind=kind, approach=approach, title=title, why=why, risk=risk)


def _named(commit: Tested) -> str:
    return f'{commit.commit[:7]} "{shortened(commit.subject, 50)}"' if commit.commit else "the uncommitted changes"


def _edits_to(versions: Versions, tree: str | None, *, keeps_line_ends: bool = True) -> tuple[Edit, ...]:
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
            continue
        wanted = store.read(sides[1])
        # Git may keep with LF what the checkout has with CRLF.
        is_converted = sides[0] is not None and b"\r\n" not in store.read(sides[0])
        if content and (keeps_line_ends or (is_converted and b"\r\n" in content)):
            wanted = _with_line_ends_of(content, wanted)
        if wanted != content:
            edits.append(Edit.between(path, content or b"", wanted))
    return tuple(edits)


def _with_line_ends_of(model: bytes, content: bytes) -> bytes:
    """As it is, if the model mixes them, has none, or is no text."""
    ends, long_ends = model.count(b"\n"), model.count(b"\r\n")
    if not ends or long_ends not in (0, ends) or b"\0" in model:
        return content
    return content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n" if long_ends else b"\n")


def _single_lines(versions: Versions, difference: Difference, pieces: Sequence[Piece]) -> Iterator[tuple[str, Edit]]:
    """Each changed line where it stands today, with its change undone, whatever else was done to it since."""
    store = versions.store
    since = Difference(store, difference.new, store.snapshot).pieces
    for piece in (each for each in pieces if each.is_lines):
        hunk, later = piece.hunk, [each for each in since if each.file.old_path == piece.file.path]
        path = store.in_project(later[0].file.path if later else piece.file.path)
        above = (each.hunk for each in later if each.is_lines and each.hunk.old_start < hunk.start)
        start = hunk.start - 1 + sum(len(each.added) - len(each.removed) for each in above)
        lines = (versions.lab.repository.read_bytes(path) or b"").split(b"\n")
        removed, added = ([line.removesuffix("\r") for line in side] for side in (hunk.removed, hunk.added))
        for old, new in _pairs(removed, added):
            guess = start + added.index(new)
            near = range(max(guess - _REACH, 0), min(guess + _REACH, len(lines)))
            for at in sorted(near, key=lambda each: abs(each - guess)):
                if found := _undone(old.encode(), new.encode(), lines[at]):
                    offset = sum(len(each) + 1 for each in lines[:at])
                    yield f"{path}:{at + 1}", Edit(path, offset + found.start, offset + found.end, found.text)
                    break


def _undone(old: bytes, new: bytes, now: bytes) -> Edit | None:
    """The edit of `now` that takes back the step from `old` to `new`, if `now` is a later form of `new`."""
    back, matcher = Edit.between("", new, old), SequenceMatcher(None, new, now[:_LINE_BYTES], autojunk=False)
    blocks = matcher.get_matching_blocks() if len(new) <= _LINE_BYTES else []
    if sum(each.size for each in blocks) < _KEPT_SHARE * len(new):
        return None
    start, end = max(back.start - 1, 0), min(back.end + 1, len(new))
    block = next((each for each in blocks if each.a <= start and end <= each.a + each.size), None)
    return Edit("", back.start - block.a + block.b, back.end - block.a + block.b, back.text) if block else None


def _pairs(removed: Sequence[str], added: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Where a commit also changed the line ends, the hunk is the whole file, and most of its lines are as they were."""
    before, after = set(removed), set(added)
    gone = [each for each in removed if each not in after][:200]
    for new in islice((each for each in added if each.strip() and each not in before), MOST_SINGLE_LINES):
        yield from ((old, new) for old in get_close_matches(new, gone, 1, 0 if len(gone) == 1 else 0.5))

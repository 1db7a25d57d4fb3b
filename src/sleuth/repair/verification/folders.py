"""What a pass owes to the scratch tree: it is cleared after each run, and it has your copy of what git ignores."""

from collections.abc import Iterator, Sequence

from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.repair.audit.model import Caution, Concern
from sleuth.repair.verification.rig import Ran, Rig
from sleuth.repair.verification.sides import Sides
from sleuth.techniques.bisect.ignored import may_go, named_by

_MOST_FILES_TRIED = 3


def of_a_second_run(rig: Rig, sides: Sides, last: Ran, tests: Sequence[str]) -> Iterator[Caution]:
    """`last` is the rig's latest run, of these tests with the change. It passed."""
    if not last.left:
        return
    again = rig.run(sides.new, tests, on=True)
    # A run of chosen tests may not say why their module cannot be loaded.
    if trouble := _trouble(rig.run(sides.new, on=True) if again.is_void and tests else again):
        path, *others = map(sides.change.store.in_project, last.left)
        what = f"this{f' and {listed(others, 2)}' * bool(others)}"
        message = f"A run leaves {what} changed, and a second run in that folder fails: {trouble}"
        yield Caution(concern=Concern.SECOND_RUN, message=message, path=path)


def of_ignored_files(rig: Rig, sides: Sides, copied: Sequence[str], tests: Sequence[str]) -> Iterator[Caution]:
    store, pieces = sides.change.store, sides.change.pieces
    known = set(named_by((line for each in pieces for line in each.hunk.removed), store.top, copied))
    lines = (line for each in pieces if each.file.path.rpartition("/")[2] != ".gitignore" for line in each.hunk.added)
    for path in [each for each in named_by(lines, store.top, copied) if each not in known][:_MOST_FILES_TRIED]:
        if not may_go(store.top / path):
            message = "The change may read this, which git ignores. Every run had your copy; a fresh clone has none."
        elif _needs(rig, sides, tests, path):
            message = "The change does not pass without this, which git ignores and a fresh clone lacks."
        else:
            continue
        yield Caution(concern=Concern.IGNORED_FILE, message=message, path=store.in_project(path))


def _needs(rig: Rig, sides: Sides, tests: Sequence[str], path: str) -> bool:
    try:
        return bool(_trouble(rig.run(sides.new, tests, without=[path])))
    except SleuthError:  # The command, or its --reset, may be that file.
        return True


def _trouble(ran: Ran) -> str | None:
    if ran.failing:
        return ran.symptom_of(ran.failing[0])
    return next((each.headline() for each in ran.failures), ran.judgement.reason) if ran.is_void else None

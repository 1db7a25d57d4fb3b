"""Later commits that may have undone a culprit's fault. Git alone tells which; only a run tells whether."""

from collections.abc import Iterator

from sleuth.techniques.bisect.history import History
from sleuth.techniques.bisect.isolation import Isolation
from sleuth.techniques.bisect.pieces import Difference
from sleuth.trials.scratch.store import Store

_MOST_READ = 100
_MOST_FILES = 50


def likely_menders(store: Store, history: History, isolation: Isolation, culprit: str, bad: str) -> Iterator[str]:
    """The first commit that changes the hunks again, and the first that brings back their old lines."""
    pieces = [each for each in isolation.pieces if each.file.new][:_MOST_FILES]
    paths = list(dict.fromkeys(each.file.path for each in pieces))
    is_first = True
    for commit in history.touching(paths, culprit, bad)[:_MOST_READ] if paths else ():
        since = Difference(store, isolation.difference.new, commit, paths)
        changed = [each for each in pieces if since.followed(each) is None]
        undoings = {(each.hunk.added, each.hunk.removed) for each in changed}
        is_undone = any((each.hunk.removed, each.hunk.added) in undoings for each in since.pieces)
        if changed and (is_first or is_undone):
            yield commit
            is_first = False
        if is_undone:
            return

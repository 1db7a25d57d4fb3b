"""Runs the command on a version of the project, in whichever scratch tree is free."""

import contextlib
import threading
from collections.abc import Iterator, Sequence

from sleuth.failure.fingerprint import stable_text
from sleuth.techniques.bisect.carrying import Carrier, Overlay
from sleuth.techniques.bisect.ledger import Observation
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Ground
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Attempt
from sleuth.trials.scratch.tree import ScratchTree, Versions
from sleuth.trials.subject import Subject


class Examiner:
    def __init__(self, versions: Versions, recipe: Recipe) -> None:
        self._versions, self._recipe = versions, recipe
        self._free: list[ScratchTree] = []
        self._lock = threading.Lock()
        self.subject = Subject(versions.lab, recipe, code_moves=True)
        self.carrier: Carrier | None = None
        self.overlays: dict[str, Overlay] = {}
        """What was laid over each commit that gave a result."""

    def examine(self, commits: Sequence[str]) -> list[Observation]:
        return self._versions.lab.together(self._examine, commits)

    def run(self, version: str, commit: str) -> Observation:
        """`version` is the hash of a tree or a commit, and `commit` the one that it was made from."""
        with self._tree(version, commit) as tree:
            is_fresh = not tree.shows(version, commit)
            if obstacle := tree.show(version, commit):
                return Observation(Outcome.NOTHING_RAN, obstacle)
            attempt = self.subject.attempt(tree.bench)
            # A version's first run also compiles it.
            if is_fresh and self._recipe.slower_than and attempt.judgement.ground is Ground.TIME:
                attempt = self.subject.attempt(tree.bench)
            return self._observed(tree, attempt)

    def narrow(self, version: str, commit: str, tries: int) -> list[Observation]:
        with self._tree(version, commit) as tree:
            return [self._observed(tree, each) for each in self.subject.narrow(tree.bench, tries)]

    def version_of(self, commit: str, overlay: Overlay | None = None) -> str:
        """The commit with what was carried to it."""
        overlay = self.overlays.get(commit) if overlay is None else overlay
        return self._versions.store.edited(commit, overlay) if overlay else commit

    def _examine(self, commit: str) -> Observation:
        if commit in self.overlays or self.carrier is None:
            return self.run(self.version_of(commit), commit)
        tried = []
        for overlay in self.carrier.overlays(commit):
            tried.append(self.run(self.version_of(commit, overlay), commit))
            if tried[-1].is_evidence:
                self.overlays[commit] = overlay
                return tried[-1]
        return tried[0]

    def _observed(self, tree: ScratchTree, attempt: Attempt) -> Observation:
        tree.check(attempt.trial)
        outcome = attempt.judgement.outcome
        reason = "" if outcome is Outcome.PASSED else tree.as_in_checkout(self.subject.describe(attempt))
        with self._versions.lab.lock:
            causes = attempt.trial.reading.failures[:1] if outcome is Outcome.NOTHING_RAN else ()
        reason += "".join(f" ({tree.as_in_checkout(each.headline())})" for each in causes)
        self._versions.lab.discard(attempt.trial)
        first = self.subject.first
        is_alike = outcome is Outcome.SAME_FAILURE and first is not None and _ending(first) == _ending(attempt)
        return Observation(outcome, reason, is_alike)

    @contextlib.contextmanager
    def _tree(self, version: str, commit: str) -> Iterator[ScratchTree]:
        with self._lock:
            self._free.sort(key=lambda tree: tree.shows(version, commit))
            tree = self._free.pop() if self._free else ScratchTree(self._versions, self._recipe)
        try:
            yield tree
        finally:
            with self._lock:
                self._free.append(tree)


def _ending(attempt: Attempt) -> list[str]:
    """Of a test runner's output, only the failure itself is the same alone as in company."""
    output = b"" if attempt.trial.record.listing else attempt.trial.record.finished.output[-4096:]
    return sorted(map(stable_text, output.decode(errors="replace").split("\n")[-10:]))

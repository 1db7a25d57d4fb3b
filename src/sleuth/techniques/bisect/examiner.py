"""Runs the command on a version of the project, in whichever scratch tree is free."""

import contextlib
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.errors import SleuthError
from sleuth.failure.fingerprint import stable_text
from sleuth.failure.model import Failure
from sleuth.techniques.bisect.carrying import Carrier, Overlay
from sleuth.techniques.bisect.ledger import Sighting
from sleuth.techniques.bisect.loading import load_error
from sleuth.techniques.bisect.obstacles import Incurable, complaint_in
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Ground, Judgement
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Attempt
from sleuth.trials.scratch.tree import ScratchTree, Versions
from sleuth.trials.subject import Subject

_PATTERN_CHARS = 80
_COMPLAINT_CHARS = 200
_PAIRS_OF_RUNS = 2


class Examiner:
    def __init__(self, versions: Versions, recipe: Recipe) -> None:
        self._versions, self._recipe = versions, recipe
        self._free: list[ScratchTree] = []
        self._lock = threading.Lock()
        self.subject = Subject(versions.lab, recipe, code_moves=True)
        self.carrier: Carrier | None = None
        self.overlays: dict[str, Overlay] = {}
        """What was laid over each commit that gave a result."""
        self.starts_afresh = False
        """Whether a run was seen to leave files that make the next one fail."""
        self._first_version = versions.store.head
        self._may_doubt = False
        self._passed_afresh: set[str] = set()
        self._incurable = Incurable(versions.store)

    def carry_with(self, carrier: Carrier) -> None:
        self.carrier, self._incurable = carrier, Incurable(self._versions.store)

    def examine(self, commits: Sequence[str]) -> list[Sighting]:
        return self._versions.lab.together(self._examine, commits)

    def run(self, version: str, commit: str) -> Sighting:
        """`version` is the hash of a tree or a commit, and `commit` the one that it was made from."""
        replay, store, first = self._versions.lab.replay, self._versions.store, self.subject.first
        # Until the failure has shown again, nothing says that an earlier search followed the same one.
        if replay is None or first is None:
            return self._run(version, commit)
        # The commit of the uncommitted changes is made anew for each search.
        head = None if store.is_uncommitted(commit) else commit
        trial = ("version", store.tree_of(version), head, first.judgement.marks, self.subject.test, self.subject.extent)
        if earlier := replay.take(trial, tuple[Sighting, bool]):
            self.starts_afresh |= earlier[1]
            return earlier[0]
        seen = self._run(version, commit)
        replay.keep(trial, (seen, self.starts_afresh))
        return seen

    def run_again(self, version: str, commit: str) -> tuple[Sighting, set[str]]:
        """A run that is never replayed, and the files from outside git that it wrote."""
        with self._tree(version, commit) as tree:
            if self.starts_afresh:
                tree.forget()
            if obstacle := tree.show(version, commit):
                return Sighting(Outcome.NOTHING_RAN, obstacle), set()
            before = self._written_at(tree)
            seen = self._once(tree, version, commit)
            return seen, {path for path, _ in before.items() ^ self._written_at(tree).items()}

    def run_without(self, version: str, commit: str, paths: Sequence[str]) -> Outcome:
        """In a fresh tree that lacks these of the files from outside git."""
        with self._tree(version, commit) as tree:
            tree.forget()
            if tree.show(version, commit):
                return Outcome.NOTHING_RAN
            try:
                tree.drop(paths)
                return self._once(tree, version, commit).outcome
            except SleuthError:  # The command, or its --reset, may be one of those files.
                return Outcome.NOTHING_RAN
            finally:
                tree.forget()

    def _written_at(self, tree: ScratchTree) -> dict[str, int]:
        times = {}
        for path in self._versions.leftovers.copied:
            with contextlib.suppress(OSError):
                times[path] = (tree.top / path).stat().st_mtime_ns
        return times

    def _run(self, version: str, commit: str) -> Sighting:
        with self._tree(version, commit) as tree:
            if self.starts_afresh:
                tree.forget()
            is_fresh, is_open = not tree.shows(version, commit), self.subject.first is None
            seen = self._once(tree, version, commit)
            if is_fresh and seen.outcome is Outcome.PASSED:
                self._passed_afresh.add(version)
            elif seen.outcome is Outcome.SAME_FAILURE and is_open:
                # A failure that needs an earlier run is one that fresh starts would hide.
                self._may_doubt = is_fresh and not self._recipe.slower_than
            elif seen.outcome is Outcome.SAME_FAILURE and not is_fresh and version in self._passed_afresh:
                seen = self._without_leftovers(tree, version, commit) or seen
            return seen

    def _once(self, tree: ScratchTree, version: str, commit: str) -> Sighting:
        is_fresh = not tree.shows(version, commit)
        if obstacle := tree.show(version, commit):
            return Sighting(Outcome.NOTHING_RAN, obstacle)
        attempt = self.subject.attempt(tree.bench)
        # A version's first run also compiles it.
        if is_fresh and self._recipe.slower_than and attempt.judgement.ground is Ground.TIME:
            attempt = self.subject.attempt(tree.bench)
        if attempt is self.subject.first:
            self._first_version = version
        elif error := self._load_error(attempt, version):
            clause = f"it does not load ({error.headline()})"
            attempt = replace(attempt, judgement=Judgement(Outcome.ANOTHER_FAILURE, clause, Ground.OUTPUT))
        return self._observed(tree, attempt)

    def _load_error(self, attempt: Attempt, version: str) -> Failure | None:
        store, first = self._versions.store, self.subject.first

        def has_changed(path: str) -> bool:
            one, other = (store.entries(each).get(store.from_project(path)) for each in (version, self._first_version))
            return one != other

        with self._versions.lab.lock:
            return load_error(self._recipe, attempt, first, has_changed) if first else None

    def _without_leftovers(self, tree: ScratchTree, version: str, commit: str) -> Sighting | None:
        """A version passed, then failed. If files that the first run left are why, gives a run without them."""
        if not self._may_doubt:
            return None
        strays = tree.strays()
        tree.forget()
        tree.show(version, commit)
        is_due_to_them = strays != tree.strays()
        for _ in range(_PAIRS_OF_RUNS):
            wanted = (Outcome.PASSED, Outcome.SAME_FAILURE)
            if is_due_to_them := is_due_to_them and all(self._once(tree, version, commit).outcome is x for x in wanted):
                tree.forget()
        self.starts_afresh |= is_due_to_them
        self._may_doubt = is_due_to_them
        return self._once(tree, version, commit) if is_due_to_them else None

    def narrow(self, version: str, commit: str, tries: int) -> list[Sighting]:
        with self._tree(version, commit) as tree:
            return [self._observed(tree, each) for each in self.subject.narrow(tree.bench, tries)]

    def version_of(self, commit: str, overlay: Overlay | None = None) -> str:
        """The commit with what was carried to it."""
        overlay = self.overlays.get(commit) if overlay is None else overlay
        return self._versions.store.edited(commit, overlay) if overlay else commit

    def _examine(self, commit: str) -> Sighting:
        if commit in self.overlays or self.carrier is None:
            return self.run(self.version_of(commit), commit)
        tried, incurable = list[Sighting](), self._incurable
        for overlay in self.carrier.overlays(commit):
            seen = self.run(self.version_of(commit, overlay), commit)
            if seen.is_evidence:
                self.overlays[commit] = overlay
                incurable.cured(each.reason for each in tried)
                return seen
            if incurable.holds(commit, seen.reason):
                return seen
            tried.append(seen)
        incurable.lost(commit, [each.reason for each in tried])
        return next((each for each in tried if not incurable.was_cured(each.reason)), tried[0])

    def _observed(self, tree: ScratchTree, attempt: Attempt) -> Sighting:
        tree.check(attempt.trial)
        outcome = attempt.judgement.outcome
        reason = "" if outcome is Outcome.PASSED else tree.as_in_checkout(self.subject.describe(attempt))
        with self._versions.lab.lock:
            causes = attempt.trial.reading.failures[:1] if outcome is Outcome.NOTHING_RAN else ()
        reason += "".join(f" ({tree.as_in_checkout(each.headline())})" for each in causes)
        finished = attempt.trial.record.finished
        is_unexplained = outcome is Outcome.NOTHING_RAN and not causes and finished.status
        if is_unexplained and (said := complaint_in(finished, self._versions.lab.shown)) and said not in reason:
            reason += f" ({tree.as_in_checkout(said)[:_COMPLAINT_CHARS]})"
        pattern = next((_pattern(each.message, str(tree.top), finished.output) for each in causes), None)
        self._versions.lab.discard(attempt.trial)
        first = self.subject.first
        is_alike = outcome is Outcome.SAME_FAILURE and first is not None and _ending(first) == _ending(attempt)
        return Sighting(outcome, reason, is_alike, None if finished.status is None else finished.seconds, pattern)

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


def _pattern(message: str, scratch: str, output: bytes) -> str | None:
    """The start of the message, up to anything that would differ in another scratch tree."""
    pattern = pattern_of(message.partition(scratch)[0])
    return pattern if pattern and re.search(pattern, output.decode(errors="replace")) else None


def pattern_of(message: str) -> str | None:
    """For --fails-if: the start of an error's message, short of any absolute path."""
    said = re.split(r"(?<![\w.])/\w", message.strip().partition("\n")[0])[0][:_PATTERN_CHARS].strip(" (")
    is_usable = said and not said.startswith("-")
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", said).replace("'", ".") if is_usable else None


def _ending(attempt: Attempt) -> list[str]:
    """Of a test runner's output, only the failure itself is the same alone as in company."""
    output = b"" if attempt.trial.record.listing else attempt.trial.record.finished.output[-4096:]
    return sorted(map(stable_text, output.decode(errors="replace").split("\n")[-10:]))

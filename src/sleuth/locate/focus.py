"""A rough first ranking. It picks the files worth scoring, and the units from which the graph is explored."""

from collections.abc import Mapping

import numpy as np

from sleuth.codebase.index.arrays import Array, best, totals
from sleuth.codebase.kinds import FileKind
from sleuth.locate.search import Feature, Search

MAX_FILES = 120

_SEEDS = 30
_ACROSS_FILES = {
    "words.whole": 1,
    "words.title": 1,
    "words.file_whole": 0.5,
    "words.file_written": 0.5,
    "names.title": 0.5,
    "names.path": 0.5,
    "symbols.named": 0.5,
    "literals.shared": 0.25,
    "frames.near": 0.5,
    "exercised.called": 0.5,
    "leads.strength": 1,
    "paths.line": 1,
    "frames.trusted": 2,
}
_WITHIN_FILE = {
    "words.apart": 1,
    "words.code": 1,
    "words.written": 1,
    "words.title": 1,
    "names.title": 1,
    "paths.line": 2,
    "symbols.in_title": 1,
    "symbols.in_prose": 1,
    "symbols.qualified": 1,
    "literals.shared": 0.6,
    "frames.origin": 1,
    "frames.near": 1,
    "exercised.called": 1,
    "leads.strength": 2,
    "shape.branches": 1,
}
_ALSO_SHORTLISTED = {"history.closest": 1, "paths.anywhere": 1, "tests.together": 1, "exercised.reached": 1}
_POINTERS = ("frames.near", "leads.strength", "paths.line", "paths.written")


class Focus:
    def __init__(self, search: Search, features: list[Feature]) -> None:
        index = search.index
        self._features = {each.name: each for each in features}
        self._file = index.file
        self.values = {each.name: each.values for each in features}
        pointed = self._mix(dict.fromkeys(_POINTERS, 1)) > 0
        # Documentation describes a failure better than any code does, and is never its cause.
        eligible = search.product | index.files_of_kind(FileKind.CONFIG, FileKind.EXAMPLE)[index.file]
        eligible = (eligible | pointed) & (search.product | ~index.is_test)

        rough = self._mix(_ACROSS_FILES) * eligible * np.where(search.product | pointed, 1, np.float32(0.6))
        chosen = best(rough * (search.product | pointed), _SEEDS)
        self.seeds = search.spread(chosen, np.exp(3 * (rough[chosen] - rough[chosen].max(initial=0))))
        """1 for the best unit so far, less for the next few, and 0 for the rest."""

        promise = search.by_file((rough + self._mix(_ALSO_SHORTLISTED) * search.product + 100 * pointed) * eligible)
        units = index.units_in(np.sort(best(promise, MAX_FILES + int((promise >= 100).sum()))))
        self.units = units[eligible[units]]
        """The units to score, in order."""

        odds = np.exp(1.5 * self._mix(_WITHIN_FILE)[self.units].astype(np.float64))
        files = index.file[self.units]
        self.local = search.spread(self.units, odds / totals(files, odds, len(index.paths))[files])
        """Each of those units' share of its file's promise."""

    def _mix(self, weights: Mapping[str, float]) -> Array:
        mixed = np.zeros(len(self._file), np.float32)
        for name, weight in weights.items():
            feature = self._features[name]
            mixed += np.float32(weight) * (feature.values[self._file] if feature.of_files else feature.values)
        return mixed

"""A rough first ranking. It picks the files worth scoring, and the units from which the graph is explored."""

import numpy as np

from sleuth.codebase.index.arrays import Array, best, totals
from sleuth.codebase.kinds import FileKind
from sleuth.locate.search import Feature, Search

MAX_FILES = 120

_SEEDS = 30
# The names of the features that are added up. These are chosen, not fitted, so that no feature depends on a weight.
_OF_FILE = (
    "words.file_whole words.file_written words.code names.path names.class_title history.closest history.alike "
    "tests.together tests.twin paths.anywhere symbols.named symbols.uses_rare exercised.called exercised.reached "
    "frames.trusted leads.strength history.named"
)
_OF_UNIT = (
    "words.apart words.code words.apart_title words.inner names.title_in_file names.apart names.class_apart "
    "symbols.named symbols.qualified literals.shared paths.line paths.with_function frames.origin frames.near "
    "frames.trusted exercised.called leads.strength shape.branches"
)
_POINTERS = "frames.near leads.strength paths.line paths.written"


class Focus:
    def __init__(self, search: Search, features: list[Feature]) -> None:
        index = search.index
        self.features = {each.name: each for each in features}
        pointed = sum(self._of_units(search, name) for name in _POINTERS.split()) > 0
        # Documentation describes a failure better than any code does, and is never its cause.
        aside = index.files_of_kind(FileKind.CONFIG, FileKind.EXAMPLE)[index.file]
        eligible = search.product | ((aside | pointed) & ~index.is_test)

        promise = np.sum([self._of_files(search, name, eligible) for name in _OF_FILE.split()], axis=0)
        named = search.by_file(pointed & eligible)
        promise *= search.by_file(eligible) * np.where(search.product_files | named, 1, 0.5)
        files = np.sort(best(promise + 100 * named, MAX_FILES + int(named.sum())))
        units = index.units_in(files)
        self.units = units[eligible[units]]
        """The units to score, in order."""

        home = index.file[self.units]
        odds = np.exp(1.3 * np.sum([self.features[name].values[self.units] for name in _OF_UNIT.split()], axis=0))
        self.local = search.spread(self.units, odds / totals(home, odds, len(index.paths))[home])
        """Each of those units' share of its file's promise."""

        chances = np.exp(1.2 * promise[home]) * self.local[self.units]
        chosen = best(chances, _SEEDS)
        self.seeds = search.spread(self.units[chosen], (chances[chosen] / chances.max(initial=0)) ** 0.8)
        """1 for the best unit so far, less for the next few, and 0 for the rest."""

    def _of_units(self, search: Search, name: str) -> Array:
        feature = self.features[name]
        return feature.values[search.index.file] if feature.of_files else feature.values

    def _of_files(self, search: Search, name: str, eligible: Array) -> Array:
        feature = self.features[name]
        return feature.values if feature.of_files else search.by_file(feature.values * eligible)

"""Every signal's features for the shortlisted units, as the matrices that weights are applied to and fitted on."""

from dataclasses import dataclass, replace

import numpy as np

from sleuth.codebase.index.arrays import Array, run_starts
from sleuth.locate import signals
from sleuth.locate.focus import Focus
from sleuth.locate.search import Feature, Search


@dataclass(frozen=True, slots=True)
class Table:
    features: list[Feature]
    """One for each column."""
    units: Array
    """The index's unit for each row, file by file."""
    values: Array
    starts: Array
    """The first row of each file."""

    @property
    def file_of_row(self) -> Array:
        return np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=len(self.units)))

    @property
    def file_values(self) -> Array:
        return np.maximum.reduceat(self.values, self.starts) if len(self.units) else self.values

    def column(self, name: str) -> Array:
        return self.values[:, [feature.name for feature in self.features].index(name)]

    def with_column(self, feature: Feature) -> "Table":
        values = np.column_stack([self.values, feature.values[self.units]])
        return replace(self, features=[*self.features, feature], values=values)


def tabulate(search: Search) -> Table:
    features = [feature for signal in signals.DIRECT for feature in signal(search)]
    focus = Focus(search, features)
    features += [feature for derived in signals.DERIVED for feature in derived(search, focus)]
    files = search.index.file[focus.units]
    values = np.empty((len(files), len(features)), np.float32, order="F")
    for column, feature in enumerate(features):
        values[:, column] = feature.values[files if feature.of_files else focus.units]
    return Table(features, focus.units, values, run_starts(files))

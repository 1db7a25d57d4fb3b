"""The model: the chance that a file is at fault, times the chance of each unit within it."""

from dataclasses import dataclass

import numpy as np

from sleuth.codebase.index.arrays import Array

MOST_FROM_ONE_FILE = 10
"""A file's further units give way to other files: whoever has read that many needs another place to look."""

_CROWDING = 6


def log_sum_exp(scores: Array, starts: Array) -> Array:
    """Of each run of scores."""
    peaks = np.maximum.reduceat(scores, starts)
    shifted = np.exp(scores - np.repeat(peaks, np.diff(starts, append=len(scores))))
    sums: Array = peaks + np.log(np.add.reduceat(shifted, starts))
    return sums


@dataclass(frozen=True, slots=True)
class Scores:
    """Logarithms of chances, for a table's files and rows."""

    files: Array
    within: Array
    """Of each row, given that its file is the right one."""
    file_of_row: Array
    starts: Array

    @classmethod
    def of(cls, unit_scores: Array, file_scores: Array, starts: Array, pooling: float) -> "Scores":
        file_of_row = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(unit_scores)))
        pooled = log_sum_exp(unit_scores, starts)
        files = file_scores + pooling * pooled
        files -= log_sum_exp(files, np.zeros(1, int))
        return cls(files, unit_scores - pooled[file_of_row], file_of_row, starts)

    @property
    def joint(self) -> Array:
        joint: Array = self.files[self.file_of_row] + self.within
        return joint

    def order(self) -> Array:
        """The rows, best first. A file's best unit moves up as far as it takes for files to appear in their own order:
        a large file that is surely at fault must not trail a small one because its chance is spread thin."""
        joint = self.joint
        peaks = np.maximum.reduceat(joint, self.starts)
        unlikeliest_first = np.argsort(self.files, kind="stable")
        lifted = np.empty_like(peaks)
        lifted[unlikeliest_first] = np.maximum.accumulate(peaks[unlikeliest_first])
        is_peak = joint == peaks[self.file_of_row]
        standing = np.where(is_peak, lifted[self.file_of_row], joint)
        place_in_file = np.empty(len(joint), int)
        place_in_file[np.lexsort((-joint, self.file_of_row))] = np.arange(len(joint)) - self.starts[self.file_of_row]
        standing[place_in_file >= MOST_FROM_ONE_FILE] -= _CROWDING
        return np.lexsort((-self.files[self.file_of_row], -standing))

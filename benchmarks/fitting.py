"""The mathematics of fitting the ranker: two softmax regressions, and their accuracy on projects left out."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sleuth.codebase.index.arrays import Array, offsets, run_starts
from sleuth.locate.scores import Scores, log_sum_exp
from sleuth.locate.weights import Weights

UNIT_PENALTY = 1.0
FILE_PENALTY = 4.0
BALANCE = 0.5
"""A project with n cases counts as n ** (1 - BALANCE), so that the largest does not decide alone."""


class Column(NamedTuple):
    name: str
    of_files: bool
    is_signed: bool
    stated_weight: float | None


@dataclass
class Sample:
    """One case: its table of features, and the rows that the fix changed."""

    id: str
    group: str
    project: str
    columns: list[Column]
    values: Array
    starts: Array
    files: list[int | None]
    """For each changed file, its position among the shortlisted."""
    functions: list[Array]
    """For each changed function, the rows that name it, its own first."""

    def __post_init__(self) -> None:
        self.file_values = np.maximum.reduceat(self.values, self.starts)
        self.file_of_row = np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=len(self.values)))

    def scores(self, weights: Weights) -> Scores:
        unit, file = weights.vectors(self.columns)
        return Scores.of(self.values @ unit, self.file_values @ file, self.starts, weights.pooling)


def fit(samples: Sequence[Sample], without: Collection[str] = (), start: Weights | None = None) -> Weights:
    """First which function is meant within the right file, then which file. `without` names features to leave out."""
    columns = samples[0].columns
    sizes = Counter(sample.project for sample in samples)
    counts = np.array([sizes[sample.project] ** -BALANCE for sample in samples])
    counts /= counts.mean()
    fitted = [each for each in columns if each.stated_weight is None and each.name not in without]
    start = start or Weights({}, {}, 0)

    chosen = [each for each in fitted if not each.of_files]
    picked = [columns.index(each) for each in chosen]
    groups = [
        (values[:, picked], count * truth)
        for sample, count in zip(samples, counts, strict=True)
        for values, truth in _changed_files(sample)
    ]
    first = np.array([start.unit.get(each.name, 0.0) for each in chosen])
    found = softmax_regression(groups, first, np.array([each.is_signed for each in chosen]), UNIT_PENALTY)
    unit = {each.name: float(weight) for each, weight in zip(chosen, found, strict=True)}

    picked = [columns.index(each) for each in fitted]
    vector = np.array([unit.get(each.name, 0) for each in columns], np.float32)
    groups = []
    for sample, count in zip(samples, counts, strict=True):
        truth = np.zeros(len(sample.starts))
        truth[[file for file in sample.files if file is not None]] = count / len(sample.files)
        pooled = log_sum_exp(sample.values @ vector, sample.starts) / _POOLED_SCALE
        groups.append((np.column_stack([sample.file_values[:, picked], pooled]), truth))
    first = np.array([*(start.file.get(each.name, 0.0) for each in fitted), start.pooling * _POOLED_SCALE])
    *found, pooling = softmax_regression(
        groups, first, np.array([*(each.is_signed for each in fitted), False]), FILE_PENALTY
    )
    file = {each.name: float(weight) for each, weight in zip(fitted, found, strict=True)}
    return Weights(unit, file, float(pooling) / _POOLED_SCALE)


_POOLED_SCALE = 3


def leave_out(samples: Sequence[Sample], start: Weights, without: Collection[str] = (), folds: int = 0) -> list[Scores]:
    """Each sample's scores under weights fitted without its project. With `folds`, small projects go out together."""
    sizes = Counter(sample.project for sample in samples)
    members: list[list[str]] = [[] for _ in range(min(folds or len(sizes), len(sizes)))]
    for project, _ in sizes.most_common():
        min(members, key=lambda fold: sum(sizes[each] for each in fold)).append(project)
    weights = {}
    for fold in members:
        weights |= dict.fromkeys(fold, fit([each for each in samples if each.project not in fold], without, start))
    return [sample.scores(weights[sample.project]) for sample in samples]


def _changed_files(sample: Sample) -> list[tuple[Array, Array]]:
    truth = np.zeros(len(sample.values))
    truth[[rows[0] for rows in sample.functions if len(rows)]] = 1 / max(len(sample.functions), 1)
    ends = [*sample.starts[1:], len(truth)]
    spans = [slice(sample.starts[file], ends[file]) for file in sorted(set(sample.file_of_row[truth > 0]))]
    return [(sample.values[span], truth[span]) for span in spans]


def softmax_regression(groups: Sequence[tuple[Array, Array]], start: Array, signed: Array, penalty: float) -> Array:
    """Newton's method. Each group is its rows and how much each is the answer. Only `signed` weights go below 0."""
    if not groups:
        return np.zeros(len(start))
    values = np.concatenate([rows for rows, _ in groups], dtype=np.float32)
    truth = np.concatenate([answers for _, answers in groups], dtype=np.float32)
    sizes = np.array([len(rows) for rows, _ in groups])
    starts, group = offsets(sizes), np.repeat(np.arange(len(groups)), sizes)
    mass, wanted = np.add.reduceat(truth, starts), truth @ values

    def evaluate(weights: Array) -> tuple[float, Array]:
        scores = values @ weights.astype(np.float32)
        sums = log_sum_exp(scores, starts)
        return float(mass @ sums - wanted @ weights + penalty / 2 * weights @ weights), np.exp(scores - sums[group])

    weights = start.astype(float)
    loss, chances = evaluate(weights)
    for _ in range(50):
        expected = (chances * mass[group]).astype(np.float32)
        gradient = expected @ values - wanted + penalty * weights
        free = signed | (weights > 1e-9) | (gradient < 0)
        rows = np.flatnonzero(chances > 2e-4)
        curvature = _curvature(values[rows][:, free], chances[rows], expected[rows], group[rows])
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature + penalty * np.eye(free.sum()), gradient[free])
        for halvings in range(12):
            trial = weights - step / 2**halvings
            trial = np.where(signed, trial, np.maximum(trial, 0))
            if (outcome := evaluate(trial))[0] < loss:
                break
        if outcome[0] > loss - 0.01:
            break
        weights, (loss, chances) = trial, outcome
    return weights


def _curvature(values: Array, chances: Array, expected: Array, group: Array) -> Array:
    starts = run_starts(group)
    chances = chances.astype(np.float32)
    means = np.add.reduceat(values * chances[:, None], starts) / np.add.reduceat(chances, starts)[:, None]
    centred = (values - np.repeat(means, np.diff(starts, append=len(group)), 0)) * np.sqrt(expected)[:, None]
    return centred.T @ centred

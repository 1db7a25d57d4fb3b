"""What each series of an answer did: its values as a rate where it is a counter, and its changes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from sleuth.codebase.changes.before import Landed
from sleuth.telemetry.remote import counters, promql
from sleuth.telemetry.remote.prometheus import Grid, Samples
from sleuth.telemetry.remote.shifts import fewest_points, shifts

LOOKBACK_SECONDS = 300
"""By default Prometheus repeats a series' last sample for this long."""


class Direction(StrEnum):
    ROSE = "rose"
    FELL = "fell"
    APPEARED = "appeared"
    VANISHED = "vanished"


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    direction: Direction
    time: float
    """The first point that shows it. It happened after `earliest`, and by `latest`."""
    earliest: float
    latest: float
    before: float | None = None
    after: float | None = None
    commits: tuple[Landed, ...] = ()

    @property
    def weight(self) -> float:
        """The share of the higher level that came or went; below any of those, a series that came or went itself."""
        if self.before is None or self.after is None:
            return 0
        return abs(self.after / 2 - self.before / 2) / max(abs(self.after), abs(self.before))


@dataclass(frozen=True, slots=True, kw_only=True)
class Series:
    labels: Mapping[str, str]
    values: tuple[float | None, ...]
    counter: bool
    """If so, `values` is its growth a second."""
    resets: int
    searched: bool
    """Whether it has enough points for a change to be told from noise."""
    changes: tuple[Change, ...]


def examine(samples: Samples, query: str, grid: Grid, extent: tuple[int, int], among: int) -> Series:
    """`extent` is the first and the last point at which any of the `among` series of the answer has a value."""
    values, resets = samples.values, 0
    scrape = counters.steps_per_scrape(values, math.ceil(LOOKBACK_SECONDS / grid.step))
    window = max(math.ceil(promql.window_of(query) / grid.step), scrape)
    by_name = promql.names_a_counter(query, samples.labels.get("__name__"))
    if counter := promql.is_raw(query) and counters.is_counter(values, by_name=by_name):
        values, resets = counters.rates(values, grid.step, window)
    moved = [
        Change(
            direction=Direction.ROSE if each.after > each.before else Direction.FELL,
            time=grid.time(each.at),
            earliest=grid.time(each.earliest),
            latest=grid.time(each.latest),
            before=each.before,
            after=each.after,
        )
        for each in shifts(values, window, among)
    ]
    came_or_went = () if samples.undefined else _presence(samples.values, grid, extent, window)
    return Series(
        labels=samples.labels,
        values=values,
        counter=counter,
        resets=resets,
        searched=len(_places(values)) >= fewest_points(window),
        changes=tuple(sorted((*moved, *came_or_went), key=lambda each: each.time)),
    )


def extent_of(answer: Sequence[Samples]) -> tuple[int, int]:
    ends = [(places[0], places[-1]) for each in answer if (places := _places(each.values))]
    return min((first for first, _ in ends), default=0), max((last for _, last in ends), default=0)


def _presence(values: counters.Values, grid: Grid, extent: tuple[int, int], window: int) -> Iterator[Change]:
    """An error's series is often made by its first error. Only other series show that the server itself had data."""
    if len(places := _places(values)) < 2:
        return
    usual = max(3 * max(later - earlier for earlier, later in pairwise(places)), 2 * window)
    if places[0] - extent[0] > usual:
        time = grid.time(places[0])
        yield Change(direction=Direction.APPEARED, time=time, earliest=time - grid.step * min(window, 2), latest=time)
    if extent[1] - places[-1] > usual:
        time, lingering = grid.time(places[-1] + 1), max(LOOKBACK_SECONDS, window * grid.step) + grid.step
        yield Change(direction=Direction.VANISHED, time=time, earliest=time - lingering, latest=time)


def _places(values: counters.Values) -> list[int]:
    return [index for index, each in enumerate(values) if each is not None]

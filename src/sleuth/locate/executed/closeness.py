"""Closeness to the failure: what ran just before the failed check is likelier to have made the value it saw."""

from collections import Counter
from collections.abc import Sequence

from sleuth.failure.execution import Executed
from sleuth.locate.executed.units import Finding, Findings, Unit, Units


def by_closeness(units: Units, executed: Sequence[Executed]) -> Findings:
    """From 1 for the last unit to run down to nearly 0 for the first, averaged over the failing tests."""
    orders = [each.last for each in executed if each.failed and each.last]
    nearness: dict[Unit, float] = {}
    lasts: Counter[Unit] = Counter()
    for places in orders:
        ran = (units.at(path, line) for path, line in places)
        order = list(dict.fromkeys(unit for unit in ran if unit and not unit.is_test))
        lasts.update(order[:1] if len(order) > 1 else ())
        for place, unit in enumerate(order):
            nearness[unit] = nearness.get(unit, 0) + 1 - place / len(order)
    return {
        unit: Finding(total / len(orders), "the last to run" if lasts[unit] == len(orders) else None)
        for unit, total in nearness.items()
    }

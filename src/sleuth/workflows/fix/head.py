"""Whether the fault is committed. `verify` compares with HEAD, and finds nothing to cure where it is not."""

from collections.abc import Iterable

from sleuth.repair.verification.gate import Gate
from sleuth.repair.verification.premise import Sample


class Head:
    def __init__(self, gate: Gate) -> None:
        store = gate.versions.store
        self._rig, self._since = gate.rig, gate.sides_between(store.head, store.snapshot)
        self._fails = not self._since.hunks_of_code

    def look_for(self, sample: Sample) -> None:
        """Where code is uncommitted, by one run of today's tests without it."""
        if not self._fails:
            ran, lead = self._rig.first(self._since.old_code), sample.targets[0]
            self._fails = ran.fails([lead]) and not set(ran.marks_of(lead)).isdisjoint(sample.shown.marks_of(lead))

    def has_the_fault(self, mended: Iterable[str]) -> bool:
        """`mended` are the files that the options edit. A new test or script may hold the fault itself."""
        return self._fails and not any(map(self._since.is_check, mended))

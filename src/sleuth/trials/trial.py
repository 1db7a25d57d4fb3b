"""One run, and what its output and its service's say."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sleuth.failure.model import Failure
from sleuth.phrasing import shortened
from sleuth.reading.reader import Reading
from sleuth.trials.runners.contract import Record

SERVICE = "service"
_ACCESS_LINE = re.compile(rb'^[^"\n]{0,200}"\S{0,12}?[A-Z]{3,7} (/\S{0,300}) HTTP/[^\n]{0,300}$', re.MULTILINE)
"""Of a server's line about a request, only the path says anything about the code."""


@dataclass(frozen=True)
class Trial:
    record: Record
    _read: Callable[[Mapping[str, bytes]], Reading]

    @cached_property
    def reading(self) -> Reading:
        """Of the command's output and the service's. Read only when asked for, so that a pass costs nothing."""
        served, own = self.record.served, {"output": self.record.finished.output}
        if served is None:
            return self._read(own)
        both = self._read({**own, SERVICE: _ACCESS_LINE.sub(rb"\1", served.output)})
        printed = {each.fingerprint for each in both.failures if _is_the_services(each)}
        usual = {each.fingerprint for each in self._read({SERVICE: served.before}).failures} if printed else set()
        if not printed & usual:
            return both
        left_out = next(each for each in both.failures if each.fingerprint in usual).headline()
        note = f"The service printed this before the command too, so it was left out: {shortened(left_out, 150)}"
        kept = self._read(own) if printed <= usual else both
        failures = tuple(each for each in kept.failures if not (_is_the_services(each) and each.fingerprint in usual))
        return replace(kept, failures=failures, notes=(*kept.notes, note))

    @property
    def service_failures(self) -> tuple[Failure, ...]:
        served = self.record.served
        failures = self.reading.failures if served and served.output else ()
        return tuple(filter(_is_the_services, failures))

    @property
    def reports_passed_tests(self) -> bool:
        return self.record.listing is not None or self._read({"output": self.record.finished.output}).passed


def _is_the_services(failure: Failure) -> bool:
    return failure.input is not None and failure.input.path == SERVICE

"""What the trials of an unfinished search showed, for the search that resumes it."""

import hashlib
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import msgspec

Seen = TypeVar("Seen")


class Replay:
    """For one search. Each earlier result is given once and in its order, and none of this search's own ever is.

    `trial` is anything whose `repr` says all that the trial depends on. Only its digest is stored.
    """

    def __init__(self, earlier: Mapping[str, Sequence[object]], save: Callable[[str, object], None]) -> None:
        self._earlier, self._save = earlier, save
        self._given: Counter[str] = Counter()
        self._lock = threading.Lock()

    @property
    def count(self) -> int:
        """How many trials it has spared."""
        return self._given.total()

    def take(self, trial: object, kind: type[Seen], *, unless: Callable[[Seen], bool] = lambda _: False) -> Seen | None:
        """If `unless` holds for one result of that trial, none is given: leaving out just that one would be a bias."""
        key = _digest(trial)
        try:
            results = [msgspec.convert(each, kind) for each in self._earlier.get(key, ())]
        except msgspec.ValidationError:
            return None
        with self._lock:
            if self._given[key] >= len(results) or any(map(unless, results)):
                return None
            self._given[key] += 1
            return results[self._given[key] - 1]

    def keep(self, trial: object, result: object) -> None:
        """`result` is small, and redacted."""
        with self._lock:
            self._save(_digest(trial), result)


def _digest(trial: object) -> str:
    return hashlib.sha256(ascii(trial).encode()).hexdigest()[:24]

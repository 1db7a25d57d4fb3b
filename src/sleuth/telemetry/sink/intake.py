"""From a request's items to the store: without copies, redacted, and in one transaction."""

import hashlib
from collections import Counter, OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sleuth.errors import SleuthError
from sleuth.telemetry.model import Event
from sleuth.telemetry.privacy import Privacy
from sleuth.telemetry.sink.records import Delivery, Item
from sleuth.telemetry.sink.refusal import Reason, Refusal
from sleuth.telemetry.store.writing import Writer

_MOST_TWINS = 20_000


@dataclass(frozen=True, slots=True)
class _Stored:
    """An item of which an SDK may yet send a copy, by its other way."""

    by_spotlight: bool
    run: str | None
    ids: range


class Intake:
    """For one thread at a time. `say` is told of refusals, ever more rarely as one kind repeats."""

    def __init__(self, root: Path, say: Callable[[str], None]) -> None:
        self._root, self._say = root, say
        self._open()
        self.stored = self.stored_bytes = 0
        self.refused: Counter[str] = Counter()
        self.trouble: SleuthError | None = None
        """Why the store last took nothing."""

    def _open(self) -> None:
        self._writer = Writer.open(self._root)
        self._file = self._writer.path.stat().st_ino
        self._key = self._writer.key()
        self._privacy = Privacy(self._key)
        self._twins: OrderedDict[bytes, _Stored] = OrderedDict()
        self._uncounted: dict[str | None, Counter[str]] = {}

    @property
    def writer(self) -> Writer:
        """After `git clean -x`, writes to the deleted file would still succeed, and nobody could read them."""
        with suppress(OSError):
            if self._writer.path.stat().st_ino == self._file:
                return self._writer
        self._writer.close()
        self._file = -1
        self._open()
        return self._writer

    def close(self) -> None:
        self._count_refusals()
        self._writer.close()

    def take(self, delivery: Delivery, *, by_spotlight: bool | None) -> None:
        """When it returns, the events are committed. `by_spotlight` is None for what is no Sentry envelope."""
        twins: dict[bytes, _Stored | None] = {}
        try:
            writer = self.writer
            redacted = self._privacy.redacted([event for item in delivery.items for event in item.events])
            with writer.transaction():
                start = count = 0
                for item in delivery.items:
                    events, start = redacted[start : start + len(item.events)], start + len(item.events)
                    count += self._store(item, events, delivery.run, by_spotlight, twins) if events else 0
        except SleuthError as error:
            self.trouble = error
            raise Refusal(Reason.NOT_STORED, str(error)) from error
        self.stored += count
        self.stored_bytes += sum(len(item.payload) for item in delivery.items)
        self._remember(twins)
        self._count_refusals()

    def _store(
        self,
        item: Item,
        events: list[Event],
        run: str | None,
        by_spotlight: bool | None,
        twins: dict[bytes, _Stored | None],
    ) -> int:
        if by_spotlight is None and not item.has_id:
            return len(self._writer.add(events))
        # With the key, the stored digest is no way to test a guess at what was redacted.
        digest = hashlib.sha256(self._key + item.payload).digest()[:16]
        twin = self._twins.get(digest)
        if twin and twin.by_spotlight != by_spotlight and (twin.run == run or None in (twin.run, run)):
            # An app with the sink's plain DSN in its code names its run only by way of Spotlight.
            if run and not twin.run:
                self._writer.assign(twin.ids, run)
            twins[digest] = None
            self._is_new(item, digest, run)
            return 0
        if not self._is_new(item, digest, run):
            return 0
        ids = self._writer.add(events)
        if by_spotlight is not None:
            twins[digest] = _Stored(by_spotlight, run, ids)
        return len(ids)

    def _is_new(self, item: Item, digest: bytes, run: str | None) -> bool:
        return not item.has_id or self._writer.is_first_delivery(digest + (run or "").encode())

    def _remember(self, twins: dict[bytes, _Stored | None]) -> None:
        for digest, twin in twins.items():
            self._twins.pop(digest, None)
            if twin:
                self._twins[digest] = twin
        while len(self._twins) > _MOST_TWINS:
            self._twins.popitem(last=False)

    def redact(self, text: str) -> str:
        return self._privacy.text(text)

    def refuse(self, run: str | None, reason: Reason, message: str, count: int = 1) -> None:
        before = self.refused[reason]
        self.refused[reason] += count
        if not before or len(str(before)) < len(str(before + count)):
            self._say(f"refused ({reason}, {before + count:,} so far): {message}")
        self._uncounted.setdefault(run, Counter())[reason] += count
        # A store that has just failed would only make the client wait a second time.
        if reason is not Reason.NOT_STORED:
            self._count_refusals()

    def _count_refusals(self) -> None:
        """Those that a full disk keeps out of the store are counted once there is room."""
        with suppress(SleuthError):
            for run, reasons in list(self._uncounted.items()):
                self.writer.refuse(run, reasons)
                self._uncounted.pop(run, None)

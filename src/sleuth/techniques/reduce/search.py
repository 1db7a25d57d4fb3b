"""The best input so far, and the two ways to better it: the first of some candidates, and a sweep over parts."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key")


class Arbiter(Protocol):
    @property
    def state(self) -> object: ...

    def known(self, content: bytes) -> bool | None: ...

    def first_failing(self, candidates: Sequence[bytes]) -> int | None: ...


class Search:
    """`data` only ever becomes something shorter that was seen to fail, so it is an answer at any moment."""

    def __init__(
        self,
        data: bytes,
        arbiter: Arbiter,
        *,
        jobs: int = 1,
        encode: Callable[[bytes], bytes] = bytes,
        improved: Callable[[bytes], None] = lambda content: None,
        pause: Callable[[], None] = lambda: None,
    ) -> None:
        self.data = data
        self.arbiter = arbiter
        self.pause = pause
        """Raises once the search must end. Many candidates in a row may need no run."""
        self._jobs, self._encode, self._improved = jobs, encode, improved

    def first(self, candidates: Iterable[tuple[Key, bytes]], is_valid: Callable[[bytes], bool] | None) -> Key | None:
        """Takes the first candidate that fails, and gives its key. With several jobs, the next ones run meanwhile."""
        batch: list[tuple[Key, bytes, bytes]] = []
        for key, data in candidates:
            self.pause()
            if not 0 < len(data) < len(self.data):
                continue
            content = self._encode(data)
            verdict = self.arbiter.known(content)
            if verdict is False or any(content == each[2] for each in batch) or (is_valid and not is_valid(data)):
                continue
            batch.append((key, data, content))
            if (verdict or len(batch) == self._jobs) and (taken := self._take(batch)) is not None:
                return taken
        return self._take(batch)

    def sweep(
        self,
        parts: Sequence[Item],
        build: Callable[[list[Item]], bytes],
        is_valid: Callable[[bytes], bool] | None = None,
    ) -> None:
        """Drops ever smaller stretches of `parts`. From the end, since a use must go before its definition can."""
        kept = list(parts)
        size = len(kept)
        while kept:
            end = len(kept)
            while end > 0:
                cuts = ((max(at - size, 0), at) for at in range(end, 0, -size))
                cut = self.first(((cut, build(kept[: cut[0]] + kept[cut[1] :])) for cut in cuts), is_valid)
                if cut is None:
                    break
                del kept[cut[0] : cut[1]]
                end = cut[0]
            if size == 1:
                return
            size = max((min(size, len(kept)) + 1) // 2, 1)

    def _take(self, batch: list[tuple[Key, bytes, bytes]]) -> Key | None:
        at = self.arbiter.first_failing([content for _, _, content in batch]) if batch else None
        if at is None:
            batch.clear()
            return None
        key, self.data, content = batch[at]
        self._improved(content)
        return key

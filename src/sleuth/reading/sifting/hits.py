"""Decides which occurrences of a cue are worth reading around.

A healthy log may hold a cue on every other line ("0 failed, "). So once a cue has been seen a few times, each new
wording around it is tried on a few lines, and the verdict holds for that wording from then on.
"""

import html
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from sleuth.reading.sifting.cues import CueFinder
from sleuth.reading.sifting.repeats import VOLATILE

Trial = Callable[[bytes, int], bool]
"""Whether a format reads something at this position of the block."""

WIDE, NARROW = 16 * 1024, 2 * 1024
"""The bytes to read on either side of a new wording, and of one that keeps coming."""

_TRUSTED_HITS = 3
_WIDE_HITS = 20
_FRUITLESS_TRIALS = 100
_MAX_WORDINGS = 100_000
_WORDING_BYTES = 12

_ERROR_WORDS = (b"ERROR", b"FATAL", b"CRITICAL", b"SEVERE", b'":"error"', b'": "error"', b"=error ", b"[error]")
_MAX_ERROR_LINES = 200
_ERROR_BYTES = 160


class Hits:
    def __init__(self, cues: Iterable[str], trial: Trial) -> None:
        self._cues = {form.encode(): cue for cue in cues for form in _spellings(cue)}
        self._finder = CueFinder(list(dict.fromkeys((*self._cues, *_ERROR_WORDS))))
        self._trial = trial
        self._seen: Counter[bytes] = Counter()
        self._fruitless: Counter[bytes] = Counter()
        self._readings: dict[bytes, int] = {}
        """For each wording that was tried, how often it has been read since; 0 if it is not worth it."""
        self._error_wordings: set[bytes] = set()
        self._given_up: set[bytes] = set()

    @property
    def abandoned(self) -> list[str]:
        """The cues that came in so many wordings, none a failure, that the search for them was given up."""
        return sorted({self._cues[cue] for cue in self._given_up if cue in self._cues})

    def find(self, block: bytes) -> Iterator[tuple[int, int]]:
        """Positions, each with the number of bytes to read on either side of it."""
        for cue, positions in self._finder.find(block, self._given_up):
            if cue in self._cues:
                yield from self._of_cue(cue, positions, block)
            if cue in _ERROR_WORDS:
                yield from self._error_lines(cue, positions, block)

    def _of_cue(self, cue: bytes, positions: list[int], block: bytes) -> Iterator[tuple[int, int]]:
        covered, reach, readings = 0, len(cue) + _WORDING_BYTES, self._readings
        for position in positions:
            if position < covered:
                continue
            start = position - _WORDING_BYTES if position > _WORDING_BYTES else 0
            wording = block[start : position + reach].translate(None, VOLATILE)
            if readings.get(wording) == 0:
                continue
            if margin := self._margin(cue, wording, block, position):
                yield position, margin
                covered = position + margin // 4
            elif self._fruitless[cue] >= _FRUITLESS_TRIALS:
                self._given_up.add(cue)
                return

    def _margin(self, cue: bytes, wording: bytes, block: bytes, position: int) -> int:
        self._seen[cue] += 1
        if self._seen[cue] <= _TRUSTED_HITS:
            return WIDE
        if wording not in self._readings:
            if len(self._readings) >= _MAX_WORDINGS:
                self._readings.clear()
            self._readings[wording] = 0
            if not self._trial(block, position):
                self._fruitless[cue] += 1
                return 0
            self._fruitless[cue] = 0
        self._readings[wording] += 1
        return WIDE if self._readings[wording] <= _WIDE_HITS else NARROW

    def _error_lines(self, word: bytes, positions: list[int], block: bytes) -> Iterator[tuple[int, int]]:
        """A log without a failure is searched with its error lines, so one of each wording is kept."""
        for position in positions:
            if len(self._error_wordings) >= _MAX_ERROR_LINES:
                self._given_up.update({word} - self._cues.keys())
                return
            wording = block[position : position + _ERROR_BYTES].partition(b"\n")[0].translate(None, VOLATILE)
            if wording not in self._error_wordings:
                self._error_wordings.add(wording)
                yield position, 0


def _spellings(cue: str) -> set[str]:
    """A cue may be in a JSON string, where Go also escapes angle brackets, or in XML."""
    in_json = json.dumps(cue, ensure_ascii=False)[1:-1]
    in_go_json = in_json.replace("<", "\\u003c").replace(">", "\\u003e")
    in_xml = html.escape(cue).replace("&#x27;", "'")
    return {cue, in_json, in_go_json, json.dumps(cue)[1:-1], in_xml, cue.replace("\t", "#011")}

"""From inputs to anchored, fingerprinted failures."""

import io
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import BinaryIO

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.limits import MAX_LINE_CHARS, MAX_TEXT_CHARS
from sleuth.failure.model import Failure, Kind, Location
from sleuth.failure.redaction import Redactor
from sleuth.progress import Progress, silent
from sleuth.reading.claims import Placed, settle_streams
from sleuth.reading.contract import Role
from sleuth.reading.decoding import decode
from sleuth.reading.digest import Digest
from sleuth.reading.excerpt import Passages
from sleuth.reading.findings import Fate, Findings
from sleuth.reading.formats import FORMATS
from sleuth.reading.intake import excerpts
from sleuth.reading.own_section import without_own_section
from sleuth.reading.sifting.repeats import Repeats
from sleuth.reading.stream import Stream
from sleuth.reading.unwrapping.unwrap import unwrap

_REPORTS = frozenset(each.name for each in FORMATS if each.role is Role.REPORT)
_FAILED_STEP = re.compile(r"(?:Process completed with|[Jj]ob failed:|failed with|exited with|returned) exit code [1-9]")


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    content: BinaryIO

    @classmethod
    def of(cls, name: str, text: str | bytes) -> "Input":
        return cls(name, io.BytesIO(text.encode(errors="replace") if isinstance(text, str) else text))


@dataclass(frozen=True, slots=True)
class Reading:
    """Everything in it is redacted."""

    failures: tuple[Failure, ...]
    text: str
    """The unwrapped input, to search the code with. Of a long log, the parts around its failures or error lines."""
    prose: str
    """The lines of `text` that no format claimed: what a person wrote, and log lines."""
    passed: bool = False
    """A test runner reported success, and nothing failed."""
    unlisted: dict[str, int] = field(default_factory=dict)
    """For each fingerprint of a listed failure, how many more were past the limit."""
    notes: tuple[str, ...] = ()
    """Sentences on whatever was cut, skipped or damaged."""


def read(inputs: Sequence[Input], repository: Repository, redactor: Redactor, progress: Progress = silent) -> Reading:
    """Raises `SleuthError` if an input is binary, unreadable or too large, or if all are empty."""
    reader = _Reader(repository, redactor)
    empty = [each.name for each in inputs if not reader.read(each, progress)]
    if len(empty) == len(inputs):
        names = ", ".join(f"'{name}'" for name in empty) or "the input"
        remedy = "Give a trace, a test run's output or a log. Most programs print errors to standard error: add 2>&1."
        raise SleuthError("empty-input", f"There is nothing to read: {names} {_is_or_are(empty)} empty.", remedy)
    reader.notes += (f"'{name}' is empty." for name in empty)
    return reader.reading()


def _is_or_are(names: Sequence[str]) -> str:
    return "are" if len(names) > 1 else "is"


class _Reader:
    def __init__(self, repository: Repository, redactor: Redactor) -> None:
        self._redactor = redactor
        self._findings = Findings(repository, redactor)
        self._digest = Digest()
        self._repeats = Repeats()
        self._passed = False
        self._step_failed = False
        self._long_lines = 0
        self._first_remembered: int | None = None
        self._tests_above: set[str] = set()
        self.notes: list[str] = []

    def read(self, source: Input, progress: Progress) -> bool:
        """Whether it held any text."""
        has_text, previous = False, None
        for name, excerpt in excerpts(source.name, source.content, self._repeats, self.notes, progress):
            if name != previous:
                self._tests_above, previous = set(), name
            has_text |= self._read_excerpt(name if name == source.name else self._redactor.redact(inert(name)), excerpt)
        return has_text

    def _read_excerpt(self, name: str, excerpt: Passages) -> bool:
        content, numbers = excerpt.content()
        text, code_page = decode(content)
        if code_page:
            self.notes.append(f"'{name}' is not all UTF-8; the rest was read as {code_page}.")
        streams = unwrap(text, numbers)
        for stream in streams:
            stream.lines = without_own_section(stream.lines)
        text = self._redact(streams)
        placed = settle_streams(streams)
        listings = self._list_failures(name, [each for each in placed if each.first in excerpt.owned])
        if any(listing.is_surplus for _, listing in listings):
            self._learn_repeats(listings, content, numbers)
        new = [each for each, listing in listings if listing.is_new]
        self._digest.add(streams, placed, new, sifted=len(excerpt.passages) > 1)
        self._passed |= any(each.claim.passed for each in placed)
        self._step_failed |= "exit code" in text and bool(_FAILED_STEP.search(text))
        if not any(each.claim.failure and each.claim.failure.format in _REPORTS for each in placed):
            self._long_lines += sum(len(line) > MAX_LINE_CHARS for stream in streams for line in stream.lines)
        return bool(text.strip())

    def _redact(self, streams: Sequence[Stream]) -> str:
        """All at once, since a secret that one stream names may stand bare in another."""
        text = self._redactor.redact("\n".join(line for stream in streams for line in stream.lines))
        lines = iter(text.split("\n"))
        for stream in streams:
            stream.lines = list(islice(lines, len(stream.lines)))
        if self._first_remembered is None:
            self._first_remembered = self._redactor.remembered
        return text

    def _list_failures(self, name: str, placed: Sequence[Placed]) -> list[tuple[Placed, Fate]]:
        listings, tests = [], set()
        for each in placed:
            failure = each.claim.failure
            if failure is None:
                continue
            test = (failure.test or "").rpartition("::")[2].rpartition(".")[2]
            # A long run's closing summary is read apart from the reports that it repeats.
            if test and not failure.frames and test in self._tests_above:
                continue
            tests.add(test)
            place = Location(name, each.first)
            listing = self._findings.add(failure, place, each.stream.package, decoded=failure.format in _REPORTS)
            listings.append((each, listing))
        self._tests_above |= tests
        return listings

    def _learn_repeats(self, listings: Sequence[tuple[Placed, Fate]], content: bytes, numbers: list[int]) -> None:
        """From the traces that are past the limit and have their lines to themselves."""
        owners = Counter(number for each, _ in listings for number in set(each.numbers))
        lines = content.split(b"\n")
        for each, listing in listings:
            own = set(each.numbers)
            start, end = bisect_left(numbers, min(own)), bisect_right(numbers, max(own))
            is_alone = end - start == len(own) == sum(owners[number] for number in own)
            if listing.is_surplus and is_alone and each.claim.failure and each.claim.failure.kind is Kind.CRASH:
                self._repeats.learn(listing.fingerprint, lines, start, end)

    def reading(self) -> Reading:
        self._findings.unlisted.update(self._repeats.counts)
        recall = self._redactor.remembered != self._first_remembered
        failures = self._findings.failures(recall=recall)
        text, prose = self._digest.text_and_prose()
        notes = [*self.notes, *self._findings.notes()]
        if self._long_lines:
            notes.append(f"Lines that were cut at {MAX_LINE_CHARS:,} characters: {self._long_lines:,}.")
        if not self._digest.is_whole and not failures:
            notes.append(
                f"The input is over {MAX_TEXT_CHARS:,} characters; the search used its error lines or its ends."
            )
        return Reading(
            failures=failures,
            text=self._redactor.recall(text) if recall else text,
            prose=self._redactor.recall(prose) if recall else prose,
            passed=self._passed and not failures and not self._step_failed,
            unlisted={key: count for key, count in self._findings.unlisted.items() if key},
            notes=tuple(self._redactor.redact(inert(note)) for note in dict.fromkeys(notes)),
        )

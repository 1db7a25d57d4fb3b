"""CTest. Its tests are programs of any kind, so the other formats read what each one printed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.embedded import embedded
from sleuth.reading.formats.layout import dedented, find

_RESULT = re.compile(
    r"\s*+(?:\d++/\d++ ++)?Test ++#(\d++): (.{1,500}?) (?=\.\.|\.?+ *+(?:\*\*\*|Passed  ))"
    r"\.*+ *+(?:\*\*\*)?(\w.{0,200}?) ++[\d.]++ sec"
)
_TOTALS = re.compile(r"\s*+\d++% tests passed, (\d{1,9}) tests? failed out of")
_BOUNDARY = re.compile(
    rf"{_RESULT.pattern}|{_TOTALS.pattern}|\s*+(?:Start ++\d++: |test \d++$|The following tests|```)"
)
_LIST = re.compile(r"\s*+The following tests FAILED:")
_LISTED = re.compile(r"\s*+(\d++) - (.{1,500}) \(([^()]++)\)")
_VERBOSE = re.compile(r"^\s*+(\d++):(?: |$)")
_PREAMBLE = ("Test command: ", "Working Directory: ", "Test timeout computed")
_MAX_TAIL_LINES = 8


def read(lines: Sequence[str]) -> Iterator[Claim]:
    verbose: dict[str, list[int]] = defaultdict(list)
    failed: set[str] = set()
    first: int | None = None
    head = lines[: find(lines, _BOUNDARY, 0)]
    for index, line in enumerate(lines):
        if result := _RESULT.match(line):
            first = index if first is None else first
            numbers = verbose.pop(result[1], [])
            yield from (Claim(number, number + 1) for number in numbers)
            if not result[3].startswith(("Passed", "Skipped", "Not Run (Disabled")) and result[2] not in failed:
                if not numbers and index == len(head):
                    numbers = [at for at, text in enumerate(head) if text.lstrip().startswith(f"{result[1]}:")]
                failed.add(result[2])
                yield from _failed(lines, index, result, numbers)
        elif prefix := _VERBOSE.match(line):
            if prefix[1] in verbose or line[prefix.end() :].startswith(_PREAMBLE):
                verbose[prefix[1]].append(index)
        elif totals := _TOTALS.match(line):
            yield Claim(index if first is None else first, index + 1, passed=not int(totals[1]))
            first = None
        elif _LIST.match(line):
            yield from _listed(lines, index, failed, head)
            head = []


def _failed(lines: Sequence[str], index: int, result: re.Match[str], verbose: Sequence[int]) -> Iterator[Claim]:
    numbers = verbose or range(index + 1, find(lines, _BOUNDARY, index + 1))
    output = [_VERBOSE.sub("", lines[number]) if verbose else lines[number] for number in numbers]
    claims = _within(output, numbers, result[2])
    yield from claims
    if not any(claim.failure for claim in claims):
        closed = verbose or index + 1 + len(output) < len(lines)
        tail = [line for line in output if closed and line.strip() and not line.startswith(_PREAMBLE)]
        yield Claim(index, index + 1, _plain(result[2], f"{result[3]}\n{dedented(tail[-_MAX_TAIL_LINES:])}"))


def _within(output: Sequence[str], numbers: Sequence[int], name: str) -> list[Claim]:
    """The claims in one test's output, whose lines have these `numbers`."""
    return [
        Claim(
            numbers[claim.start],
            numbers[claim.end - 1] + 1,
            claim.failure and replace(claim.failure, kind=Kind.TEST, test=claim.failure.test or name),
        )
        for claim in embedded(output)
    ]


def _listed(lines: Sequence[str], heading: int, failed: set[str], head: Sequence[str]) -> Iterator[Claim]:
    """The closing list adds the tests whose results are cut off. What `head` holds is the last such test's output."""
    entries = list(takewhile(bool, (_LISTED.match(lines[index]) for index in range(heading + 1, len(lines)))))
    missing = {entry[2]: (heading + 1 + at, entry[3]) for at, entry in enumerate(entries) if entry}
    missing = {name: said for name, said in missing.items() if name not in failed}
    yield Claim(heading, heading + 1 + len(entries))
    if missing:
        last = next(reversed(missing))
        claims = _within([_VERBOSE.sub("", line) for line in head], range(len(head)), last)
        names = {claim.failure.test for claim in claims if claim.failure}
        shown = names & missing.keys() or ({last} if names else set())
        yield from claims
        yield from (Claim(at, at + 1, _plain(name, why)) for name, (at, why) in missing.items() if name not in shown)


def _plain(name: str, message: str) -> Failure:
    return Failure(language="unknown", kind=Kind.TEST, test=name, message=message.strip())

"""Joins a pytest run's reports with its one-line outcomes, so that each failed test appears once."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Phase
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import dedented, find
from sleuth.reading.formats.python.errors import failure_of
from sleuth.reading.formats.python.pytest_body import CAPTURED, MARKED, read_body, stated
from sleuth.reading.formats.python.pytest_outcomes import Outcome
from sleuth.reading.formats.python.pytest_sections import Outline, Section

_TITLE = re.compile(r"(?:ERROR (?:at (setup|teardown|call) of|(collecting)) |\[doctest\] )?(.*)")
_ONE_LINE = re.compile(r"\s*+((?:[A-Za-z]:)?[^\s:][^:]{0,400}+)(?<=\.py):(\d{1,9}): (.+)")
_WORKER = re.compile(r"\s*+\[gw\d++\] \S++ -- Python ")
_CRASHED = re.compile(r"worker '?gw\d++'? crashed while running '(.+)'")
_PARENT = re.compile(r"contains \d++ failed subtests?")


def failed_tests(lines: Sequence[str], outline: Outline) -> list[Claim]:
    waiting: dict[tuple[bool, str], deque[Outcome]] = defaultdict(deque)
    outcomes = _distinct(outline.outcomes)
    for said in outcomes:
        waiting[said.word == "ERROR", said.title].append(said)
    claims: list[Claim] = []
    nameless: list[Claim] = []
    for section in outline.sections:
        if section.title is None:
            nameless += _untitled(lines, section)
        else:
            claims.append(Claim(section.start, section.end, _titled(lines, section, waiting)))
    left = {said.index for queue in waiting.values() for said in queue}
    unreported = [said for said in outcomes if said.index in left]
    claims += _paired(nameless, unreported)
    return [claim for claim in claims if claim.failure and not _PARENT.fullmatch(claim.failure.message)]


def retried_tests(outcomes: Sequence[Outcome]) -> Iterator[Claim]:
    failed = {said.node for said in outcomes if said.word in ("FAILED", "ERROR")}
    retried = {said.node: said for said in reversed(outcomes) if said.word == "RERUN" and said.node not in failed}
    for said in retried.values():
        yield Claim(said.index, said.index + 1, replace(_from_outcome(said), passed_on_retry=True))


def _distinct(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The summary repeats verbose progress, with a message and in the order of the reports."""
    latest: dict[tuple[str, str, str], Outcome] = {}
    for said in outcomes:
        if said.word in ("FAILED", "ERROR"):
            latest[said.word, said.node, said.subtest] = said
    parents = {said.node for said in latest.values() if said.subtest}
    distinct = (said for said in latest.values() if said.subtest or said.message or said.node not in parents)
    return sorted(distinct, key=lambda said: said.index)


def _titled(lines: Sequence[str], section: Section, waiting: dict[tuple[bool, str], deque[Outcome]]) -> Failure:
    title = _TITLE.match(section.title or "")
    stage, collecting, name = title.groups() if title else (None, None, "")
    body = lines[section.start + 1 : find(lines, CAPTURED, section.start + 1, section.end)]
    body = [line for line in body if not _WORKER.match(line)]
    failure = read_body(body) or Failure(language="python", kind=Kind.TEST, message=dedented(body))
    if crashed := _CRASHED.search(failure.message):
        name = Outcome(0, "FAILED", crashed[1]).title
    queue = waiting[bool(stage or collecting), name]
    said = queue.popleft() if queue else None
    if collecting:
        file = name if "." in name else None
        return replace(failure, phase=Phase.COLLECTION, test=file, test_file=file)
    if said and not failure.message and not failure.error_type:
        failure = replace(_from_outcome(said), frames=failure.frames)
    node = said.node if said else crashed[1] if crashed else _node(name, failure)
    return _of_test(replace(failure, phase=Phase(stage or "call")), node)


def _node(title: str, failure: Failure) -> str:
    """Without a summary, the file is the one whose frame runs the test."""
    name, bracket, parameters = title.partition("[")
    name, space, _ = name.partition(" ")
    function = name.rpartition(".")[2]
    file = next((frame.file for frame in failure.all_frames() if frame.function == function), None)
    node = name.replace(".", "::") + ("" if space else bracket + parameters)
    return f"{file}::{node}" if file else node


def _of_test(failure: Failure, node: str) -> Failure:
    file = node.partition("::")[0]
    return replace(failure, test=node, test_file=file if "." in file.partition("[")[0] else None)


def _from_outcome(said: Outcome) -> Failure:
    text = said.message
    # A summary that is cut to the terminal's width can end inside the type's name, or inside a value.
    failure = failure_of([stated(text)], Kind.TEST)
    if text.endswith("..."):
        failure = replace(failure, expected=None, actual=None)
    phase = Phase.CALL if said.word != "ERROR" else None if "::" in said.node else Phase.COLLECTION
    return _of_test(replace(failure, phase=phase), said.node)


def _untitled(lines: Sequence[str], section: Section) -> Iterator[Claim]:
    if section.banner:
        yield from _one_liners(lines, section)
        return
    body = lines[section.start : section.end]
    failure = read_body(body)
    if failure and failure.error_type and (failure.frames or failure.actual or body[0].lstrip().startswith(">")):
        phase = Phase.COLLECTION if "while loading conftest" in body[0] else None
        yield Claim(section.start, section.end, replace(failure, phase=phase))


def _one_liners(lines: Sequence[str], section: Section) -> Iterator[Claim]:
    """`--tb=line`. From pytest 9 on, the whole message and the captured output come before each line."""
    start, captured = section.start + 1, False
    for index in range(start, section.end):
        captured = captured or bool(CAPTURED.match(lines[index]))
        match = _ONE_LINE.fullmatch(lines[index])
        if not match:
            continue
        marked = find(lines, MARKED, start, index)
        if captured and marked < index and match[3].strip() not in lines[marked]:
            continue
        text = match[3].strip()
        if marked < index and text in lines[marked]:
            rest = lines[marked + 1 : find(lines, CAPTURED, marked, index)]
            text = dedented([lines[marked].replace("E", " ", 1), *rest]).lstrip()
        error = stated(text, [Frame(file=match[1], line=int(match[2]))])
        yield Claim(start, index + 1, failure_of([error], Kind.TEST))
        start, captured = index + 1, False


def _paired(nameless: list[Claim], unreported: list[Outcome]) -> Iterator[Claim]:
    """Names the reports that have no heading. An outcome that names none of them is a failure by itself.

    It works from the end, because a cut-off head loses the first reports.
    """
    reports = list(nameless)
    ordered = sorted(unreported, key=lambda said: said.word == "FAILED")
    for remaining, said in reversed(list(enumerate(ordered, 1))):
        summarised = _from_outcome(said)
        failure = reports[-1].failure if reports else None
        if failure and (_agrees(said, failure) or remaining <= len(reports)):
            yield replace(reports.pop(), failure=_of_test(replace(failure, phase=summarised.phase), said.node))
        else:
            yield Claim(said.index, said.index + 1, summarised)
    yield from reports


def _agrees(said: Outcome, failure: Failure) -> bool:
    """The summary gives the start of the outermost error of a chain."""
    opening = said.message.removesuffix("...")
    texts = (f"{error.error_type}: {error.message}" for error in failure.related)
    return any(
        text.startswith(opening) for text in (failure.message, f"{failure.error_type}: {failure.message}", *texts)
    )

"""Joins a pytest run's reports with its one-line outcomes, so that each failed test appears once."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from sleuth.failure.model import Failure, Frame, Kind, Phase, Related
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import dedented, find
from sleuth.reading.formats.python.errors import LINKS, failure_of
from sleuth.reading.formats.python.pytest_body import CAPTURED, MARKED, read_body, stated
from sleuth.reading.formats.python.pytest_outcomes import OutcomeLine
from sleuth.reading.formats.python.pytest_sections import Outline, Section
from sleuth.reading.formats.python.stack import traces

_TITLE = re.compile(r"(?:ERROR (?:at (setup|teardown|call) of|(collecting)) |\[doctest\] )?(.*)")
_ONE_LINE = re.compile(r"\s*+((?:[A-Za-z]:)?[^\s:][^:]{0,400}+)(?<=\.py):(\d{1,9}): (.+)")
_WORKER = re.compile(r"\s*+\[gw\d++\] \S++ -- Python ")
_CRASHED = re.compile(r"worker '?gw\d++'? crashed while running '(.+)'")
_TEST_FILE = re.compile(r"(?:^|[/\\])test_\w++\.py$")
_PARENT = re.compile(r"contains \d++ failed subtests?")


def failed_tests(lines: Sequence[str], outline: Outline) -> list[Claim]:
    waiting: dict[tuple[bool, str], deque[OutcomeLine]] = defaultdict(deque)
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
    if outline.headless and not nameless:
        nameless += _cut_native(lines[: min((each.start for each in claims), default=len(lines))], unreported)
    claims += _paired(nameless, unreported)
    return [claim for claim in claims if claim.failure and not _PARENT.fullmatch(claim.failure.message)]


def retried_tests(outcomes: Sequence[OutcomeLine]) -> Iterator[Claim]:
    failed = {said.node for said in outcomes if said.word in ("FAILED", "ERROR")}
    retried = {said.node: said for said in reversed(outcomes) if said.word == "RERUN" and said.node not in failed}
    for said in retried.values():
        yield Claim(said.index, said.index + 1, replace(_from_outcome(said), passed_on_retry=True))


def _distinct(outcomes: Sequence[OutcomeLine]) -> list[OutcomeLine]:
    """The summary repeats verbose progress, with a message and in the order of the reports."""
    failed = [said for said in outcomes if said.word in ("FAILED", "ERROR")]
    summed = {(said.word, said.node) for said in failed if not said.progress}
    kept = [said for said in failed if not said.progress or (said.word, said.node) not in summed]
    # Old pytest-subtests prints the same line for two subtests, so only a whole test's can be a repeat.
    kept = list({said if said.subtest is not None else (said.word, said.node): said for said in kept}.values())
    parents = {said.node for said in kept if said.subtest is not None}
    return [said for said in kept if said.subtest is not None or said.message or said.node not in parents]


def _titled(lines: Sequence[str], section: Section, waiting: dict[tuple[bool, str], deque[OutcomeLine]]) -> Failure:
    title = _TITLE.match(section.title or "")
    stage, collecting, name = title.groups() if title else (None, None, "")
    body = lines[section.start + 1 : find(lines, CAPTURED, section.start + 1, section.end)]
    body = [line for line in body if not _WORKER.match(line)]
    failure = read_body(body) or Failure(language="python", kind=Kind.TEST, message=dedented(body))
    if crashed := _CRASHED.search(failure.message):
        name = OutcomeLine(0, "FAILED", crashed[1]).title
    # Old pytest-subtests leaves a subtest's name out of the summary, and pytest-sugar calls every error FAILED.
    keys = (bool(stage or collecting), name), (False, name), (False, name.partition(" ")[0])
    queue = next(filter(None, (waiting[key] for key in keys)), None)
    if collecting and not queue:
        queue = next((each for key, each in waiting.items() if each and key[0] and _is_same_file(key[1], name)), None)
    said = queue.popleft() if queue else None
    if collecting:
        file = name if "." in name else None
        return replace(failure, phase=Phase.COLLECTION, test=file, test_file=file)
    if said and not failure.message and not failure.error_type:
        failure = replace(_from_outcome(said), frames=failure.frames)
    node = said.node if said else crashed[1] if crashed else _node(name, failure)
    return _of_test(replace(failure, phase=Phase(stage or "call")), node)


def _is_same_file(summary: str, heading: str) -> bool:
    """The summary's path starts where pytest was started, and the heading's at the rootdir."""
    short, long = sorted((f"/{summary.rpartition('../')[2]}", f"/{heading}"), key=len)
    return long.endswith(short)


def _node(title: str, failure: Failure) -> str:
    """Without a summary, the file is the one whose frame runs the test, or its fixture."""
    name, bracket, parameters = title.partition("[")
    name, space, _ = name.partition(" ")
    function = name.rpartition(".")[2]
    file = next((frame.file for frame in failure.all_frames() if frame.function == function), None)
    file = file or next((frame.file for frame in failure.all_frames() if _TEST_FILE.search(frame.file or "")), None)
    node = name.replace(".", "::") + ("" if space else bracket + parameters)
    return f"{file}::{node}" if file else node


def _of_test(failure: Failure, node: str) -> Failure:
    file = node.partition("::")[0]
    return replace(failure, test=node, test_file=file if "." in file.partition("[")[0] else None)


def _from_outcome(said: OutcomeLine) -> Failure:
    text = said.message
    # A summary that is cut to the terminal's width can end inside the type's name, or inside a value.
    failure = failure_of([stated(text)], Kind.TEST)
    if text.endswith("..."):
        failure = replace(failure, expected=None, actual=None, message=failure.message.removeprefix("..."))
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


def _cut_native(lines: Sequence[str], unreported: Sequence[OutcomeLine]) -> Iterator[Claim]:
    """A report in Python's own style whose heading is cut off. Only the summary tells it from any other trace."""
    for trace in list(traces(lines))[-1:]:
        failure = failure_of(trace.chain, Kind.TEST)
        if any(said.message and _agrees(said, failure) for said in unreported):
            yield Claim(trace.start, trace.end, failure)


def _one_liners(lines: Sequence[str], section: Section) -> Iterator[Claim]:
    """`--tb=line`. From pytest 9 on, the whole chain and the captured output come before each line."""
    start, told, captured = section.start + 1, list[str](), False
    for index in range(start, section.end):
        text = lines[index].strip()
        captured = captured or bool(CAPTURED.match(text))
        match = _ONE_LINE.fullmatch(text)
        # Captured output can hold warnings and logs of the same shape.
        if match and not (captured and told and match[3] not in told[-1]):
            chain = _told_chain(lines[start:index]) if told else []
            last = replace(
                chain.pop() if chain else stated(match[3]), frames=(Frame(file=match[1], line=int(match[2])),)
            )
            yield Claim(start, index + 1, failure_of([*chain, last], Kind.TEST))
        elif text.startswith("[XPASS(strict)]") and lines[index] != lines[index - 1]:
            yield Claim(index, index + 1, Failure(language="python", kind=Kind.TEST, message=text))
        else:
            told += [text] if MARKED.match(text) and not captured else []
            continue
        start, told, captured = index + 1, [], False


def _told_chain(lines: Sequence[str]) -> list[Related]:
    """Only the first line of each error has the mark."""
    lines = lines[: find(lines, CAPTURED, 0)]
    starts = [index for index, line in enumerate(lines) if MARKED.match(line)]
    parts = (
        [
            lines[start].replace("E", " ", 1),
            *(line for line in lines[start + 1 : stop] if not line.lstrip().startswith(LINKS)),
        ]
        for start, stop in pairwise([*starts, len(lines)])
    )
    return [stated(dedented(part).lstrip()) for part in parts]


def _paired(nameless: list[Claim], unreported: list[OutcomeLine]) -> Iterator[Claim]:
    """Names the reports that have no heading. An outcome that names none of them is a failure by itself.

    It works from the end, because a cut-off head loses the first reports.
    """
    reports = list(nameless)
    ordered = sorted(unreported, key=lambda said: said.word == "FAILED")
    worded = [said for said in ordered if said.message]
    for remaining, said in reversed(list(enumerate(ordered, 1))):
        if said.message:
            worded.pop()
        summarised = _from_outcome(said)
        failure = reports[-1].failure if reports else None
        # An outcome whose message did not fit takes the report, unless an earlier outcome's message says otherwise.
        fits = failure and (_agrees(said, failure) if said.message else not (worded and _agrees(worded[-1], failure)))
        if failure and (fits or remaining <= len(reports)):
            yield replace(reports.pop(), failure=_of_test(replace(failure, phase=summarised.phase), said.node))
        else:
            yield Claim(said.index, said.index + 1, summarised)
    yield from reports


def _agrees(said: OutcomeLine, failure: Failure) -> bool:
    """The summary gives the start of the outermost error of a chain."""
    opening = said.message.removesuffix("...")
    texts = (f"{error.error_type}: {error.message}" for error in failure.related)
    return any(
        text.startswith(opening) for text in (failure.message, f"{failure.error_type}: {failure.message}", *texts)
    )

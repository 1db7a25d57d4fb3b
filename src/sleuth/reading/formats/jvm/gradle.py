"""Gradle's test logging, in the short and the full exception format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained, link
from sleuth.reading.formats.jvm.frames import language_of, source_file
from sleuth.reading.formats.jvm.stack import stated
from sleuth.reading.formats.jvm.verdicts import failed_test
from sleuth.reading.formats.layout import find, indent_of

_EVENT = re.compile(r"\s*+(?!> )(\w.{0,1000}?) (FAILED|PASSED|SKIPPED|STARTED|STANDARD_OUT|STANDARD_ERROR)\s*+$")
_WORKER = re.compile(r"(?>Gradle (?:Test Run|Test Executor|suite|test)[^>]*+> )*+")
_TASK = re.compile(r"\s*+(?:> Task )?(?::[\w.-]++)*:\w{0,60}[tT]est(?: FAILED)?\s*+$")
_TOTALS = re.compile(r"\s*+\d++ tests? completed, \d++ failed")
_OUTCOME = re.compile(r"\s*+BUILD (SUCCESSFUL|FAILED)")
_BODY_END = re.compile(rf"{_EVENT.pattern}|{_TOTALS.pattern}|\s*+(?:> Task |FAILURE: Build|BUILD [FS]|```)")
_SHORT = re.compile(r"\s*+(?:Caused by: )?((?>[\w$]++\.)++[\w$]++)(?: at ([\w$.-]++)(?::(-?\d{1,9}))?)?\s*+$")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    failed: dict[str, Claim] = {}
    task: int | None = None
    for index, line in enumerate(lines):
        event = _EVENT.match(line) if " > " in line else None
        if event and "::" not in event[1]:
            name = _WORKER.sub("", event[1], count=1)
            end = _body_end(lines, index)
            earlier = failed.get(name)
            if event[2] == "FAILED" and not earlier:
                failed[name] = Claim(index, end, _failure(name, lines[index + 1 : end]))
            elif event[2] == "PASSED" and earlier and earlier.failure:
                failed[name] = replace(earlier, failure=replace(earlier.failure, passed_on_retry=True))
            yield Claim(index, end)
            task = index if task is None else task
        elif _TASK.match(line) and task is None and "FAILED" not in line:
            task = index
        elif _TOTALS.match(line) and task is not None:
            yield Claim(task, index + 1)
        elif outcome := _OUTCOME.match(line):
            if outcome[1] == "SUCCESSFUL" and task is not None:
                yield Claim(task, index + 1, passed=not failed)
            yield from failed.values()
            failed, task = {}, None
    yield from failed.values()


def _body_end(lines: Sequence[str], heading: int) -> int:
    """The body is indented, unless the paste lost that. Gradle's own warnings may land in the middle of it."""
    stop, depth = find(lines, _BODY_END, heading + 1), indent_of(lines[heading])
    deeper = [index for index in range(heading + 1, stop) if lines[index].strip() and indent_of(lines[index]) > depth]
    if deeper:
        return deeper[-1] + 1
    trace = stated(lines[heading + 1 : stop])
    return heading + 1 + (trace.end if trace.failure and trace.failure.error_type else 0)


def _failure(name: str, body: Sequence[str]) -> Failure:
    owner, method = name.partition(" > ")[0], name.rpartition(" > ")[2]
    thrown = stated(body).failure
    if not thrown or not any(thrown.all_frames()):
        thrown = _short(body, owner) or thrown
    return failed_test(thrown, name, owner, method)


def _short(body: Sequence[str], owner: str) -> Failure | None:
    """A line for each throwable: its type, and where it passed through the test's class."""
    chain = []
    for match in filter(None, map(_SHORT.match, body)):
        error_type, file, line = match.groups()
        if file and file.partition(".")[0] == owner.rpartition(".")[2].partition("$")[0]:
            file = source_file(owner, file)
        frames = (Frame(file=file, line=max(int(line or 0), 0) or None),) if file and "." in file else ()
        chain.append(link(error_type, "", frames))
    language = language_of(frame for each in chain for frame in each.frames)
    return chained(language, chain[::-1]) if chain else None

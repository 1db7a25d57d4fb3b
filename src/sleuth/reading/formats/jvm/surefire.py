"""Maven's Surefire and Failsafe, versions 2 and 3."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.jvm.stack import stated, traces
from sleuth.reading.formats.jvm.surefire_summary import LEVEL, entries, identities, split_name
from sleuth.reading.formats.jvm.verdicts import failed_test
from sleuth.reading.formats.layout import find
from sleuth.reading.formats.runs import each_run

_ELAPSED = re.compile(r"Time elapsed: [\d.,]++ s(?:ec)? ++<<< (?:FAILURE|ERROR)!")
_CLASS_RESULT = re.compile(r"Tests run: \d.{0,200}Time elapsed: (?:.{0,60} in (\S++))?")
_RUNNING = re.compile(r"Running ([\w$.]++)$|T E S T S$")
_TOTALS = re.compile(
    r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: \d++(, Flakes: \d++)?\s*+$"
)
_RUN_END = re.compile(rf"\s*+(?:\[[A-Z]++\] *+)?{_TOTALS.pattern}")
_BODY_END = re.compile(r"\s*+(?:\[(?:INFO|ERROR|WARN(?:ING)?)\]|Running \S++$|Results ?:|Tests run: )|.*<<< [FE]")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    yield from each_run(lines, lambda lines, start: min(find(lines, _RUN_END, start) + 1, len(lines)), _run)
    yield from _crashed(_without_levels(lines))


def _without_levels(lines: Sequence[str]) -> list[str]:
    return [LEVEL.sub("", line, count=1).strip() for line in lines]


def _run(lines: Sequence[str]) -> list[Claim]:
    texts = _without_levels(lines)
    detailed, listed = list(_detailed(lines, texts)), entries(lines)
    if len(listed) > len(detailed):
        listed = _explained(listed, lines[: (detailed or listed)[0].start])
    claims = _merged(detailed, listed, rerun=any(text.startswith("Run 1: ") for text in texts))
    marks = [index for index, text in enumerate(texts) if _CLASS_RESULT.match(text) or _TOTALS.match(text)]
    if marks:
        totals = _TOTALS.match(texts[-1])
        passed = bool(totals and int(totals[1]) and not int(totals[2]) + int(totals[3]) and not claims)
        start = find(texts, _RUNNING, 0)
        # With its head cut off, a run starts with whatever its tests logged.
        whole = start < min([marks[0], *(claim.start for claim in claims)])
        claims.append(Claim(start if whole else 0, marks[-1] + 1, passed=passed))
    return claims


def _detailed(lines: Sequence[str], texts: Sequence[str]) -> Iterator[Claim]:
    running = ""
    for index, text in enumerate(texts):
        if named := _CLASS_RESULT.match(text) or _RUNNING.match(text):
            running = named[1] or running
        elif elapsed := _ELAPSED.search(text):
            owner, method = split_name(text[: elapsed.start()].strip().removesuffix("--").strip(), running)
            trace = stated(lines[index + 1 : find(lines, _BODY_END, index + 1)])
            failure = failed_test(trace.failure, ".".join(filter(None, (owner, method))), owner, method)
            yield Claim(index, index + 1 + trace.end, failure)


def _explained(listed: list[Claim], lines: Sequence[str]) -> list[Claim]:
    """A trace that has lost its heading, but passes through an entry's line, says more than the entry."""
    thrown: dict[tuple[str, int | None], Failure] = {}
    for trace in traces(lines):
        if trace.failure and trace.failure.error_type:
            thrown |= dict.fromkeys(map(_spot, trace.failure.all_frames()), trace.failure)
    claims = []
    for claim in listed:
        failure = claim.failure
        if failure and failure.frames and (fuller := thrown.get(_spot(failure.frames[0]))):
            whole = failed_test(fuller, failure.test or "", *split_name(failure.test or "", ""))
            failure = replace(whole, passed_on_retry=failure.passed_on_retry)
        claims.append(replace(claim, failure=failure))
    return claims


def _spot(frame: Frame) -> tuple[str, int | None]:
    return ".".join((frame.function or "").split(".")[-2:]), frame.line


def _merged(detailed: list[Claim], listed: list[Claim], *, rerun: bool) -> list[Claim]:
    """One claim for each test: its first attempt, or its line in the summary where the details are cut off."""
    flaky = {identities(claim.failure)[0] for claim in listed if claim.failure and claim.failure.passed_on_retry}
    claims: list[Claim] = []
    first: dict[tuple[str | None, ...], Failure] = {}
    for claim in detailed:
        failure = claim.failure
        # Version 2 prints the same name for the methods of different nested classes.
        key = (failure.test, *(() if rerun else identities(failure))) if failure else ()
        if failure and key not in first:
            first[key] = failure
            failure = replace(failure, passed_on_retry=identities(failure)[0] in flaky)
        else:
            failure = None
        claims.append(replace(claim, failure=failure))
    known = {key for failure in first.values() for key in identities(failure)}
    missing = len(listed) - len(first)
    for claim in listed:
        new = missing > 0 and claim.failure and known.isdisjoint(identities(claim.failure))
        missing -= bool(new)
        claims.append(claim if new else replace(claim, failure=None))
    return claims


def _crashed(texts: Sequence[str]) -> Iterator[Claim]:
    """The classes that were running when a forked JVM died. Maven says so several times."""
    seen = set()
    for index, text in enumerate(texts[:-1]):
        name = texts[index + 1]
        if text == "Crashed tests:" and re.fullmatch(r"[\w$.]++", name) and name not in seen:
            seen.add(name)
            status = texts[index - 1] if index and texts[index - 1].startswith("Process Exit Code") else ""
            message = f"The forked VM terminated without properly saying goodbye. {status}".strip()
            yield Claim(index, index + 2, Failure(language="java", kind=Kind.TEST, message=message, test=name))
        elif seen and text.startswith(("at org.apache.maven.", "at org.codehaus.")):
            yield Claim(index, index + 1)

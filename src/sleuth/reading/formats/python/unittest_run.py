"""unittest's text runner, which Django's and nose's build on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Kind, Phase
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import dedented, find
from sleuth.reading.formats.python.doctests import first_example
from sleuth.reading.formats.python.errors import failure_of
from sleuth.reading.formats.python.stack import HEADER, traces
from sleuth.reading.formats.runs import each_run

_HEADING = re.compile(r"(ERROR|FAIL|UNEXPECTED SUCCESS)(?: \[[\d.]++s\])?: (\S.*)")
_NAME = re.compile(r"([\w.]++) \(([\w.<>]++)\)(?= |$)")
_RAN = re.compile(r"\s*+Ran (\d++) tests? in \d")
_VERDICT = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?")
_PROGRESS = re.compile(r"[.sxuEF]++$|\.[.sxuEF]*+[A-Z\[\d]|Found \d++ test\(s\)|Creating test database")
_OUTPUT = re.compile(r"\s*+(?:Stdout:$|Stderr:$|-++ >> begin captured)")
_PHASES = {
    **dict.fromkeys(("setUp", "asyncSetUp", "setUpClass", "setUpModule", "setUpTestData"), Phase.SETUP),
    **dict.fromkeys(("tearDown", "asyncTearDown", "tearDownClass", "tearDownModule"), Phase.TEARDOWN),
}
_MAX_DESCRIPTION_LINES = 2


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return each_run(lines, _run_end, _run)


def _run_end(lines: Sequence[str], start: int) -> int:
    ran = find(lines, _RAN, start)
    following = range(ran + 1, min(ran + 3, len(lines)))
    return next((index + 1 for index in following if _VERDICT.fullmatch(lines[index].strip())), ran + 1)


def _run(lines: Sequence[str]) -> Iterator[Claim]:
    ran = find(lines, _RAN, 0)
    verdict = lines[-1].strip() if ran < len(lines) - 1 else ""
    claims = [] if verdict.startswith("OK") else list(_reports(lines, ran)) or list(_verbose_failures(lines))
    if not claims and verdict.startswith("FAILED"):
        claims = [_from_rest(lines, ran)]
    if not claims and not verdict:
        return
    yield from claims
    first = claims[0].start if claims else ran
    progress = next((index for index in range(first) if _is_progress(lines[index].strip())), first)
    # What the first test logged comes before any progress, and ends right above it.
    start = max(progress - 1, 0) if progress < first else first
    passed = verdict.startswith("OK") and "Ran 0 " not in lines[ran]
    yield Claim(start, len(lines) if ran < len(lines) else claims[-1].end, passed=passed)


def _is_progress(text: str) -> bool:
    return bool(text != "..." and _PROGRESS.match(text)) or (" ..." in text and bool(_NAME.match(text)))


def _is_rule(text: str, char: str) -> bool:
    return text.strip().startswith(char * 20) and not text.strip().strip(char)


def _reports(lines: Sequence[str], ran: int) -> Iterator[Claim]:
    headings = [(index, *found) for index in range(ran) if (found := _heading(lines, index))]
    stops = [*(index for index, *_ in headings[1:]), ran]
    for (start, word, title, first), stop in zip(headings, stops, strict=False):
        body = list(lines[first : find(lines, _OUTPUT, first, stop)])
        while body and not body[-1].strip().strip("=-"):
            body.pop()
        bounded = stop < len(lines)
        failure, length = _failure(body, bounded)
        if word == "UNEXPECTED SUCCESS":
            failure = replace(failure, message="unexpected success")
        yield Claim(start, stop if bounded else first + length, _of_test(failure, title))


def _heading(lines: Sequence[str], index: int) -> tuple[str, str, int] | None:
    """The outcome, the title, and where the report under them starts. A log line can open with ERROR too."""
    match = _HEADING.fullmatch(lines[index].strip())
    if not match:
        return None
    named, ruled = _NAME.match(match[2]), index > 0 and _is_rule(lines[index - 1], "=")
    for below in range(index + 1, min(index + 2 + _MAX_DESCRIPTION_LINES, len(lines))):
        if _is_rule(lines[below], "-") and (named or ruled):
            traced = any(HEADER in line for line in lines[below + 1 : below + 4])
            return (match[1], match[2], below + 1) if named or traced else None
        if _HEADING.match(lines[below].strip()):
            break
    traced = index + 1 < len(lines) and HEADER in lines[index + 1]
    return (match[1], match[2], index + 1) if named and (ruled or traced or match[1].startswith("UN")) else None


def _failure(body: Sequence[str], bounded: bool) -> tuple[Failure, int]:
    """The failure in one report, and how many of the lines tell it."""
    if example := first_example(body):
        return example
    # The loader quotes a module's import error as the message of one of its own.
    start = next((index + 1 for index, line in enumerate(body) if "Failed to import test module" in line), 0)
    if trace := next(traces(body[start:], bounded=bounded), None):
        return failure_of(trace.chain, Kind.TEST), start + trace.end
    return Failure(language="python", kind=Kind.TEST, message=dedented(body) if bounded else ""), 0


def _of_test(failure: Failure, title: str) -> Failure:
    named = _NAME.match(title)
    if not named:
        return replace(failure, test=title, phase=Phase.CALL)
    name, owner = named.groups()
    if owner.startswith("unittest.loader."):
        return replace(failure, test=name, phase=Phase.COLLECTION)
    if name in _PHASES:
        return replace(failure, test=owner, phase=_PHASES[name])
    frames = list(failure.all_frames())
    own = next((frame for frame in frames if frame.function == name), None)
    hooks = (_PHASES[frame.function] for frame in frames if frame.function in _PHASES)
    return replace(
        failure,
        test=owner if owner.endswith(f".{name}") else f"{owner}.{name}",
        test_file=own.file if own else None,
        phase=Phase.CALL if own else next(hooks, Phase.CALL),
    )


def _verbose_failures(lines: Sequence[str]) -> Iterator[Claim]:
    """What `-v` said while the tests ran, for a run whose reports were cut off."""
    for index, line in enumerate(lines):
        text = line.strip()
        if text.endswith((" ... FAIL", " ... ERROR")):
            # A test with a docstring takes two lines.
            title = text if _NAME.match(text) or not index else lines[index - 1].strip()
            if _NAME.match(title):
                yield Claim(index, index + 1, _of_test(Failure(language="python", kind=Kind.TEST), title))


def _from_rest(lines: Sequence[str], ran: int) -> Claim:
    """The run failed and its headings are lost. The last report may still end right above the count."""
    last = list(traces(lines[: max(ran - 1, 0)]))[-1:]
    if last and last[0].end >= ran - 3:
        return Claim(last[0].start, ran, failure_of(last[0].chain, Kind.TEST))
    return Claim(ran, len(lines), Failure(language="python", kind=Kind.TEST, message=lines[-1].strip()))

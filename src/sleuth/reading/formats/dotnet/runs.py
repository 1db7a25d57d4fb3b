"""`dotnet test` with any of its loggers, and the console runners of xUnit and NUnit."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure
from sleuth.reading.contract import Claim
from sleuth.reading.formats.dotnet.frames import frame_of
from sleuth.reading.formats.dotnet.verdicts import failed_test
from sleuth.reading.formats.layout import find, indent_of

_XUNIT_CLOCK = re.compile(r"^\s*+\[xUnit\.net [\d:.]++\]")
_DURATION = r"(?:< ?)?\d[\d., ]{0,12}+(?:ms|s|m|h)(?: \d++ ?(?:ms|s|m)){0,3}"
_CONSOLE = re.compile(rf"\s*+(?:Failed|X) ++(\S.*?)( \[{_DURATION}\])?$")
_MESSAGE_TITLE = re.compile(r"^\s*+Error Message:")
_TERMINAL = re.compile(rf"(?>.*?error TESTERROR:)?+\s*+(\S.*?) \({_DURATION}\):(?: Error Message:|$)")
_PLATFORM = re.compile(rf"\s*+failed (?:\(canceled\) )?([A-Za-z_].*?) \({_DURATION}\)$")
_NUNIT = re.compile(r"\s*+\d++\) (?:(?:SetUp |TearDown )?(?:Failed|Error)|Invalid) : (\S.*)")
_XUNIT = re.compile(r"\s*+(\S.*?) \[FAIL\]$")
_QUALIFIED = re.compile(r"\s*+[A-Z]\w*+\.[A-Z][\w.+`]*+[( ]")
_START = re.compile(r"\s*+(?:Test run for |Starting test execution|Running tests from |NUnit Console|xUnit\.net )")
_END = re.compile(
    r"\s*+(?:(?P<passed>Passed! ++- Failed|Test Run Successful\.|Test run summary: Passed!"
    r"|Test summary: total: \d++[,;] failed: 0[,;] succeeded: [1-9])"
    r"|Failed! ++- Failed|Test Run Failed\.|Test run summary: |Test summary: total: |Test Run Summary$)"
)
_ABORTED = "The active test run was aborted"
_OTHER_OUTPUT = re.compile(
    rf"{_END.pattern}|{_START.pattern}|.*error TESTERROR:|{_ABORTED}"
    r"|\s*+(?:(?:Passed|Skipped|passed|skipped|√|!) \S|Total tests: |Results File: |Attachments:|Run Settings$|```"
    r"|(?:Finished|Starting): ++\S++$|=== TEST EXECUTION|Build (?:failed|FAILED|succeeded))|.* \[(?:SKIP|PASS)\]$"
)
_CAPTURED = re.compile(r"\s*+(?:Standard (?:[Oo]utput|Error)(?: Messages)?:?|Output:|Debug Trace:|Error output)\s*+$")
_ASSEMBLY = re.compile(r"\s*+from .{1,500}\.(?:dll|exe) \(")
_MAX_BARE_LINES = 30


def read(lines: Sequence[str]) -> Iterator[Claim]:
    texts = [_XUNIT_CLOCK.sub("", line).rstrip() for line in lines]
    headings = {index: heading for index in range(len(texts)) if (heading := _heading(lines, texts, index))}
    reports: list[tuple[bool, int, int, Failure]] = []
    for index, following in zip(headings, [*headings, len(texts)][1:], strict=True):
        name, column = headings[index]
        stop = find(texts, _OTHER_OUTPUT, index + 1, following)
        echo = texts[index] != lines[index].rstrip()
        if echo:
            stop = next((at for at in range(index + 1, stop) if not _XUNIT_CLOCK.match(lines[at])), stop)
        body = _body([texts[index][column:], *texts[index + 1 : stop]])
        closed = stop < len(texts)
        reports.append((echo, index, stop if closed else index + len(body), failed_test(name, _message_on(body))))
    yield from _once_each(reports)
    yield from _runs(texts)


def _heading(lines: Sequence[str], texts: Sequence[str], index: int) -> tuple[str, int] | None:
    """The test's name, and where on the line its message starts."""
    text = texts[index]
    titled = index + 1 < len(texts) and _MESSAGE_TITLE.match(texts[index + 1])
    if ("): Error Message:" in text or titled) and (match := _TERMINAL.match(text)):
        return match[1], match.end()
    if match := _CONSOLE.match(text):
        named = match[2] and re.match(r"[\w.+`]++(?: ?\(|$)", match[1])
        return (match[1], len(text)) if titled or named else None
    # "failed again (2s)" could be anyone's, but the platform indents a message under it.
    explained = index + 1 < len(texts) and indent_of(texts[index + 1]) > indent_of(text)
    match = (_PLATFORM.match(text) if explained else None) or _NUNIT.match(text)
    if not match and text.endswith(" [FAIL]") and (_XUNIT_CLOCK.match(lines[index]) or _QUALIFIED.match(text)):
        match = _XUNIT.match(text)
    return (match[1], len(text)) if match else None


def _body(lines: Sequence[str]) -> Sequence[str]:
    """Up to the last frame, without what the test printed. With no frame, up to the first empty line."""
    lines = lines[: find(lines, _CAPTURED, 1)]
    last = next((at for at in range(len(lines) - 1, 0, -1) if frame_of(lines[at])), None)
    if last is None:
        return lines[: next((at for at in range(2, len(lines)) if not lines[at]), _MAX_BARE_LINES)]
    return lines[: last + 1]


def _message_on(body: Sequence[str]) -> list[str]:
    kept = [_MESSAGE_TITLE.sub("", line, count=1) if at < 2 else line for at, line in enumerate(body)]
    kept = [line for line in kept if not _ASSEMBLY.match(line)]
    return kept[next((at for at, line in enumerate(kept) if line.strip()), 0) :]


def _once_each(reports: Sequence[tuple[bool, int, int, Failure]]) -> Iterator[Claim]:
    """xUnit announces what the logger then reports, and each target framework reports it again."""
    reported = {failure.test for echo, _, _, failure in reports if not echo}
    seen = set()
    for echo, start, end, failure in reports:
        key = failure.test, failure.message, failure.test_file
        repeated = key in seen or (echo and failure.test in reported)
        if not repeated:
            seen.add(key)
        yield Claim(start, end, None if repeated else failure)


def _runs(texts: Sequence[str]) -> Iterator[Claim]:
    """Whole runs, so that what their tests logged counts for nothing. A crash of the test host does count."""
    start: int | None = None
    aborted = False
    for index, text in enumerate(texts):
        if _START.match(text) and (start is None or aborted):
            start, aborted = index, False
        elif _ABORTED in text:
            aborted = True
        elif (end := _END.match(text)) and not aborted:
            yield Claim(index if start is None else start, index + 1, passed=bool(end["passed"]))
            start = None

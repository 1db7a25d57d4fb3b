"""What PHPUnit prints under one failed test's name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sleuth.failure.model import Failure, Frame, Kind, Related
from sleuth.reading.formats.chains import chained, link
from sleuth.reading.formats.comparison import compared, diffed
from sleuth.reading.formats.layout import dedented
from sleuth.reading.formats.php.stack import CLASS, FILE, thrown

_FRAME = re.compile(rf"{FILE}(?:(?<=\.php)|(?<=\.phpt)|(?<=\.phtml)|(?<=\.inc)|(?<=phpunit)):(?P<line>\d{{1,9}})")
_ERROR = re.compile(rf"({CLASS}):(?: |$)")
_TELLING_NAME = re.compile(r"\\|Error$|Exception$|Fault$")
_LAST_REQUEST = "The following exception occurred during the last request:"
_UNWANTED = re.compile(
    rf'Failed asserting that exception of type "({CLASS})" matches .{{1,300}}? Message was: "(.*)" at$', re.DOTALL
)
_ACTUAL_FIRST = re.compile(
    r"Failed asserting that (?:actual size )?(.{1,1000}?) "
    r"(?:(?:is identical to|matches expected(?: size)?|is equal to) (.+)|is (true|false|null))\.$",
    re.MULTILINE,
)


def frame(line: str) -> Frame | None:
    match = _FRAME.fullmatch(line.strip())
    return Frame(file=match["file"], line=int(match["line"])) if match else None


def read_report(lines: Sequence[str], *, checked: bool = False) -> Failure:
    """`checked` says that an assertion failed, so a first line of `Word: text` is the test's message and no type."""
    causes = [index for index, line in enumerate(lines) if line.strip() in ("Caused by", "Caused by:")]
    chain: list[Related] = []
    for start, stop in pairwise([-1, *causes, len(lines)]):
        chain = [*_errors(lines[start + 1 : stop], checked and start < 0), *chain]
    return with_values(chained("php", chain, Kind.TEST))


def with_values(failure: Failure) -> Failure:
    """The failure with the expected and the actual value that its assertion's message gives."""
    if failure.error_type and "Expectation" not in failure.error_type:
        return failure
    stated = _ACTUAL_FIRST.search(failure.message)
    values = diffed(failure.message) or ((stated[2] or stated[3], stated[1]) if stated else compared(failure.message))
    return replace(failure, expected=values[0], actual=values[1]) if values else failure


def with_quoted_cause(error: Related) -> list[Related]:
    """When a request to the application fails an assertion, Laravel quotes the exception behind the response."""
    own, _, quoted = error.message.partition(_LAST_REQUEST)
    causes = thrown(quoted.strip())
    return [*causes, replace(error, message=own.strip())] if causes else [error]


def _errors(lines: Sequence[str], checked: bool) -> list[Related]:
    """One error. Two when `expectException` quotes the one that it did not want, which is then the root cause."""
    found = [frame(line) for line in lines]
    first = next((index for index, each in enumerate(found) if each), len(lines))
    message, frames = dedented(lines[:first]), [each for each in found if each]
    if unwanted := _UNWANTED.match(message):
        return [link(unwanted[1], unwanted[2], frames), link(None, message.removesuffix(" at"))]
    typed = _ERROR.match(message.partition("\n")[0])
    if typed and not checked and (_TELLING_NAME.search(typed[1]) or "Failed asserting" not in message):
        return [link(typed[1], message[typed.end() :], frames)]
    return with_quoted_cause(link(None, message, frames))

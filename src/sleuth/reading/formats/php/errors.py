"""PHP's fatal errors and exceptions: on a terminal, in a page, and in the logs of PHP, web servers and Monolog.

Servers and browsers join, escape or keep the lines of a trace as they please, so a record is read as one text.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Related
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained, link
from sleuth.reading.formats.php.stack import CLASS, frames_of, head_and_trace, split_place, thrown

_FATAL = re.compile(r"(?:(?:Catchable|Recoverable) fatal|Fatal|Parse) error(?:</b>)?: ++")
_OBJECT = re.compile(r"\[object\] \(")
_SYMFONY = re.compile(rf'Uncaught PHP Exception ({CLASS}): "(.*)" at (?P<file>\S++) line (?P<line>\d{{1,9}})')
_THROWABLE = re.compile(rf"(?<![\w\\])(?:exception '{CLASS}'|{CLASS}(?<=Error|ption)(?:: | in )|(?=\w++\\){CLASS}: )")
_ON_LINE = re.compile(r" on line (\d{1,9})")
_CODE = re.compile(rf"(?:\[object\] \(|, )({CLASS})\((?:code|faultcode): [^)\n]{{0,80}}+\)(?: [^:\n]{{0,80}}+)?: ")
_GOES_ON = re.compile(
    r"(?:\[[^\]]{1,60}+\] )?(?:PHP ++)?(?:#\d++ |Stack trace:|thrown in |\d++\. \S|Call Stack|[\d.]++ ++\d++ ++\d++\. )"
    r"|\[stacktrace\]|\[previous exception\]|Next \S|\"\}"
)
_ENDS_PLACE = re.compile(r":\d++\)?$| on line (?:<b>)?\d|:\d++\)\\?[\"n]|Stack trace:")
_ENTRY = re.compile(r"\s*+#\d++ ")
_THROWN_IN = re.compile(r"^\s*+thrown in (.{1,400}) on line (\d{1,9})")
_RECORD = re.compile(r"\[\d{4}-\d\d-\d\d[^\]]{0,40}+\] [\w.-]+?\.([A-Z]++): ")
_TAG = re.compile(r"</?b>|<br ?/?>")
_ESCAPED_BREAK = re.compile(r"\\n(?=\\n|#\d|Stack trace:|Next |  thrown in |\[stacktrace\]|\[previous exception\])")
_BENIGN = ("DEBUG", "INFO", "NOTICE", "WARNING")
_MAX_MESSAGE_LINES = 20


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """With both `display_errors` and `log_errors` on, a terminal shows each error twice."""
    previous: Claim | None = None
    for claim in _records(lines):
        twice = previous and claim.start - previous.end <= 1 and _place(claim) == _place(previous)
        # The log's copy comes first, and only it has the prefix.
        logged = previous and not _FATAL.match(lines[previous.start].lstrip())
        yield replace(claim, failure=None) if twice and logged and _FATAL.match(lines[claim.start].lstrip()) else claim
        previous = claim


def _place(claim: Claim) -> list[tuple[str | None, int | None]]:
    return [(frame.file, frame.line) for frame in claim.failure.frames[:1]] if claim.failure else []


def _records(lines: Sequence[str]) -> Iterator[Claim]:
    index, level = 0, ""
    while index < len(lines):
        line = lines[index]
        level = record[1] if (record := _RECORD.search(line[:200])) else level
        opening = _OBJECT.search(line) or _FATAL.search(line) or _SYMFONY.search(line) or _THROWABLE.search(line)
        end = _record_end(lines, index) if opening else None
        text = "\n".join((line[opening.start() :], *map(str.strip, lines[index + 1 : end]))) if opening and end else ""
        failure = _failure(text) if text else None
        if failure and end:
            yield Claim(index, end, None if level in _BENIGN and text.startswith("[object]") else failure)
        elif (thrown_in := _THROWN_IN.search(line)) and (cut := _headless(lines, index, thrown_in)):
            yield cut
        index = end or index + 1


def _headless(lines: Sequence[str], last: int, place: re.Match[str]) -> Claim | None:
    """The end of an uncaught exception's trace, whose start is cut off."""
    start = last
    while start and _ENTRY.match(lines[start - 1]):
        start -= 1
    frames = frames_of(place[1], int(place[2]), "\n".join(lines[start:last]))
    # Without the first entries, the one that remains does not name the innermost function.
    frames[:1] = (replace(frame, function=None) for frame in frames[:1])
    return Claim(start, last + 1, chained("php", [link(None, "", frames)])) if start < last else None


def _record_end(lines: Sequence[str], start: int) -> int | None:
    """The index after the error that opens at `start`. None if its message never comes to a place."""
    end = _message_end(lines, start)
    while end is not None:
        index = end + (end < len(lines) and not lines[end].strip())
        text = lines[index].strip() if index < len(lines) else ""
        linked = text.startswith(("Next ", "[previous exception]"))
        if not _GOES_ON.match(text) or (
            index > end and not linked and not text.startswith(("Call Stack", "Stack trace:", "#0 "))
        ):
            break
        after = _message_end(lines, index) if linked else index + 1
        if after is None:
            break
        end = after
    return end


def _message_end(lines: Sequence[str], start: int) -> int | None:
    for index in range(start, min(start + _MAX_MESSAGE_LINES, len(lines))):
        text = lines[index].strip()
        if index > start and (_FATAL.search(text) or _RECORD.match(text) or _THROWABLE.search(text)):
            break
        if _ENDS_PLACE.search(text) or _SYMFONY.search(text):
            return index + 1
    return None


def _failure(text: str) -> Failure | None:
    if "<b>" in text:
        text = html.unescape(_TAG.sub("", text))
    text = _ESCAPED_BREAK.sub("\n", text)
    # JSON and Apache's log double each backslash.
    if "\\\\" in text:
        text = text.replace("\\\\", "\\")
    if text.startswith("[object]"):
        chain = _logged(text.replace("\\/", "/").replace('\\"', '"'))
    elif symfony := _SYMFONY.match(text):
        chain = [link(symfony[1], symfony[2], frames_of(symfony["file"], int(symfony["line"]), ""))]
    elif fatal := _FATAL.match(text):
        text = text[fatal.end() :]
        chain = (thrown(text) if text.startswith("Uncaught ") else []) or _fatal(text)
    else:
        chain = thrown(text) if "#0 " in text else []
    return chained("php", chain) if chain else None


def _logged(text: str) -> list[Related]:
    """An exception in a Monolog record's context, which has the wrappers first."""
    chain = []
    heads = list(_CODE.finditer(text))
    for head, stop in zip(heads, [*(each.start() for each in heads[1:]), len(text)], strict=False):
        said, trace = head_and_trace(text[head.end() : stop])
        if placed := split_place(said):
            chain.append(link(head[1], placed[0], frames_of(*placed[1:], trace)))
    return chain[::-1]


def _fatal(text: str) -> list[Related]:
    """An error of the engine's, which has no type."""
    head, trace = head_and_trace(text)
    lines = list(_ON_LINE.finditer(head))
    if not lines:
        return []
    message, found, file = head[: lines[-1].start()].rpartition(" in ")
    return [link(None, message, frames_of(file, int(lines[-1][1]), trace))] if found else []

"""Traces inside one line: in a JSON record, in a logfmt field, in a string with a literal `\\n`, or flattened."""

import json
import re

from sleuth.reading.contract import Role
from sleuth.reading.formats import FORMATS
from sleuth.reading.stream import Stream
from sleuth.reading.unwrapping.markup import unflattened
from sleuth.reading.unwrapping.records import parse, take_traces
from sleuth.reading.unwrapping.terminal import plain

_MAX_ESCAPINGS = 3
_REPORT_CUES = tuple(cue for each in FORMATS if each.role is Role.REPORT for cue in each.cues)
_BREAK_BEFORE_FRAME = re.compile(
    r"(?:(?<!\\)(\\{1,4}+)n|#012)(?> |\\{1,4}+t|\t|#011){0,16}+"
    r"""(?:at [\w<$/]|File \\{0,7}+"|#\d{1,3} |from [^\s:]{1,300}+:\d|/[^\s:\\]{1,300}?\.(?:go|rb):\d|goroutine \d)"""
)
_STRING = re.compile(r""""((?>[^"\\]|\\.)*+)(?:"|\\?$)|(?<![^\W_bu])'((?>[^'\\]|\\.)*+)(?:'|\\?$)""")
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|x(1b)|([nrt"'/\\]))""")
_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t"}
_FIELD = re.compile(r'(?<![\w.])([\w.]{1,40}+)="((?>[^"\\]|\\.)*+)"')


def extract(stream: Stream) -> list[Stream]:
    """A stream for each trace that a line holds. A record loses its traces in `stream`; other lines stay whole."""
    found = []
    for index, line in enumerate(stream.lines):
        if any(cue in line for cue in _REPORT_CUES):
            continue
        texts: list[str] = []
        if "\\n" in line or "#012" in line or '"frames"' in line or '": ["' in line or '":["' in line:
            stream.lines[index], texts = _from_record(line) or (line, _from_string(line))
        if not texts and len(line) > 60 and (lines := unflattened(line)):
            texts = ["\n".join(lines)]
        for text in texts:
            lines = text.replace("\r", "").split("\n")
            found.append(Stream(lines, [stream.numbers[index]] * len(lines), stream.package, embedded=True))
    return found


def _from_record(line: str) -> tuple[str, list[str]] | None:
    start = line.find('{"')
    parsed = parse(line, start) if start >= 0 else None
    if not parsed or not (start == 0 or _BREAK_BEFORE_FRAME.search(line, start, parsed[1]) or '"frames"' in line):
        return None
    record, end = parsed
    texts = take_traces(record)
    return (line[:start] + plain(json.dumps(record, ensure_ascii=False)) + line[end:], texts) if texts else None


def _from_string(line: str) -> list[str]:
    evidence = _BREAK_BEFORE_FRAME.search(line)
    if not evidence:
        return []
    if not evidence[1]:
        return [line.replace("#012", "\n").replace("#011", "\t").replace("#015", "")]
    fields = {name: _unescaped(value) for name, value in _FIELD.findall(line)}
    if texts := take_traces(fields):
        return texts
    text = line
    for _ in range(_MAX_ESCAPINGS):
        text = _unescaped(_string_around(text, evidence.start()))
        if "\n" in text or not (evidence := _BREAK_BEFORE_FRAME.search(text)):
            break
    return [plain(text)]


def _string_around(line: str, position: int) -> str:
    """The quoted string that holds `position`. Where the frames' own quotes are bare, the trace was never quoted."""
    for string in _STRING.finditer(line):
        if string.start() < position < string.end():
            text = string[1] or string[2]
            return line[string.start() + 1 :].rstrip('",}') if text.endswith("File ") else text
    return line


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return _CHARACTERS.get(escape[3], escape[3]) if escape[3] else chr(int(escape[1] or escape[2], 16))

    return _ESCAPE.sub(character, text)

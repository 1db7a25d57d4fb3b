"""What a logger puts before its message in plain text: a time, a level, a thread."""

import re
from functools import lru_cache

from sleuth.reading.unwrapping.records import parse
from sleuth.telemetry.files.model import ROUTINE, Line
from sleuth.telemetry.files.records import LETTERS, flattened, from_fields, level_of, logfmt, pairs_in, salvaged
from sleuth.telemetry.files.stamps import STAMP, Clock, from_number
from sleuth.telemetry.model import Level

_HEADER_CHARS = 160
_NAMES = (
    "TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERR(?:OR)?|SEVERE|CRIT(?:ICAL)?|FATAL|PANIC|ALERT|EMERG(?:ENCY)?"
    "|FINE(?:R|ST)?|VERBOSE|LOG|TRC|DBG|INF|WRN|FTL|ERRO|FATA|DEBU|SUCCESS"
)
# A level in lower case is also a word, so it needs brackets, a colon or tabs around it.
_LEVEL = re.compile(
    rf"(?<![\w/=-])(?:\[(?:\w{{1,20}}+:)?((?i:{_NAMES})) *+\]"
    rf"|\[?(?:[a-z]{{1,20}}+\.)?({_NAMES})(?![\w=.-])(?:/\S++| *+\])?"
    rf"|({_NAMES.lower()}|fail|dbug)(?=: |\t| \[)|(?<=PHP )(Fatal|Warning|Notice)(?= error:|:))"
)
_CAPITALS, _LOWER_CASE, _PHP = 2, 3, 4
"""The groups of `_LEVEL`."""
_TWO_WORDS = re.compile(r"(?<![^\s])[A-Za-z][a-z]++ [a-z]++ ")
_GROUP = re.compile(r"\[[^\[\]]*+\]")
_BEFORE_STAMP = re.compile(
    r"\W{0,2}$|[IWEF]$|[A-Z], \[$|\d++:[A-Z] $|<\d{1,3}>1? ?$|\[\w{1,12}\] (?:\d++ ++- )?$"
    rf"|\[?(?i:{_NAMES})\]?:? *+(?:[|-] )?\[?$|\S++ \S++ \S++ \[$"
)
_EPOCH = re.compile(r"\[?(1\d{9}(?:\.\d{1,9}+|\d{3})?)\]?(?= )")
_ACCESS = re.compile(
    r'"?\b(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) (/[^\s?"]*+)[^\s"]*+(?: HTTP/[\d.]++"|"?) ([1-5]\d\d)\b'
)
_TOOK = re.compile(r"(?<= )(?:rt=|request_time=)?(\d++\.\d++ ?(?:ms)?|\d++ ?ms)(?= |$)")
_THREAD = re.compile(
    r"[\[(] *+(main|[\w.:#-]{0,40}?(?:[Tt]hread|[Ww]orker|exec|[Pp]ool|Process)[\w.:#-]{0,40}+(?: \(\w++\))?) *+[\])]"
    r"|\b(MainThread|Thread-\d++(?: \(\w++\))?|ThreadPoolExecutor-\d++_\d++)"
)
_GLOG_THREAD = re.compile(r"^ *+\d++ ")
_LEFTOVER = re.compile(r"(?:[\s|:\]-]|\[[\d\s#:.]*+\]|#?\d++(?:#\d++:|\]| (?=--- ))|\*\d++ )*")


def parse_line(text: str, clock: Clock, skim: bool = False) -> Line:
    """With `skim`, a line that can be no error is read only as far as its level. `read_message` does the rest."""
    if text.startswith("{") and (parsed := parse(text)) and not text[parsed[1] :].strip(", "):
        return from_fields(text, flattened(parsed[0]), clock)
    if text.startswith('{"') and (fields := salvaged(text)):
        return from_fields(text, fields, clock)
    if "=" in text[:62] and (fields := logfmt(text)):
        return from_fields(text, fields, clock)
    line = Line(text, text, body=text)
    before, rest = _take_time(line, clock)
    if line.is_stamped and line.body.startswith('{"') and (parsed := parse(line.body)):
        record = from_fields(text, flattened(parsed[0]), clock)
        record.time = record.time or line.time
        return record
    if not line.is_stamped and text[:1].isspace():
        return line
    line.message = rest = _take_level(line, before, rest)
    line.lead = before
    # A request with a status of 500 is an error at any level, and fields behind the message make a record.
    if not (skim and line.level in ROUTINE) or (" /" in rest and " 5" in rest) or rest.endswith("}"):
        read_message(line)
    return line


def read_message(line: Line) -> None:
    before, rest, line.lead = line.lead, line.message, None
    if before is None:
        return
    if "=" in rest:
        line.attributes = pairs_in(rest)
    may_name_thread = (line.level or line.is_stamped) and ("[" in rest or "(" in rest or "Thread" in rest)
    if may_name_thread and (thread := _THREAD.search(rest, 0, 80)):
        line.attributes["thread"] = thread[1] or thread[2]
        rest = rest[: thread.start()] + rest[thread.end() :].lstrip(" ")
    if line.level or line.is_stamped:
        rest = rest[leftover.end() :] if (leftover := _LEFTOVER.match(rest)) else rest
    line.message = rest.rstrip()
    if " /" in rest and (access := _ACCESS.search(rest, 0, 2000)):
        _as_request(line, access, before)
    elif rest.endswith("}") and (start := rest.find('{"')) > 0 and (parsed := parse(rest, start)):
        # zap's console form, and Monolog, put the fields behind the message.
        line.attributes |= flattened(parsed[0])
        line.message, line.is_record = rest[:start].rstrip(), bool(line.level)


def _take_time(line: Line, clock: Clock) -> tuple[str, str]:
    """What stands before the time, and what after."""
    text = line.text
    stamp = STAMP.match(text) or (STAMP.search(text, 0, 110) if ":" in text[:90] else None)
    if stamp and (not stamp.start() or _BEFORE_STAMP.match(text[: stamp.start()])):
        line.time, before, end = clock.of_stamp(stamp), text[: stamp.start()], stamp.end()
    elif epoch := _EPOCH.match(text):
        line.time, before, end = from_number(float(epoch[1])), "", epoch.end()
    else:
        return "", text
    line.is_stamped = True
    line.body = text[end:].removeprefix("]").removeprefix(":").removeprefix(" ")
    return before, line.body


def _take_level(line: Line, before: str, rest: str) -> str:
    if before in LETTERS:
        line.level = LETTERS[before]
        return _GLOG_THREAD.sub("", rest, 1)
    if len(before) > 3 and (found := _LEVEL.search(before)):
        line.level = level_of(found[found.lastindex or 0])
        return rest
    found = _LEVEL.search(rest, 0, _HEADER_CHARS)
    if not found:
        return rest
    spelling = found.lastindex or 0
    line.level, lead = _header(rest[: found.start()], found[spelling], spelling, line.is_stamped)
    return rest if not line.level or spelling == _PHP else f"{lead} {rest[found.end() :].lstrip(' :|-')}"


@lru_cache(4096)
def _header(lead: str, name: str, spelling: int, is_stamped: bool) -> tuple[Level | None, str]:
    """The level, if the name is one in that place, and what stands before it."""
    is_level = not lead or (not _TWO_WORDS.search(_GROUP.sub("", lead)) and _may_lead(lead, spelling, is_stamped))
    return level_of(name) if is_level else None, lead.rstrip(" -|")


def _may_lead(lead: str, spelling: int, is_stamped: bool) -> bool:
    """Without a time, or in lower case, a level that follows a word is a part of the message."""
    if spelling == _PHP or (is_stamped and spelling != _LOWER_CASE):
        return True
    return not _GROUP.sub("", lead).strip(" \t-|") or (spelling == _CAPITALS and lead.endswith((" - ", " | ", ":")))


def _as_request(line: Line, access: re.Match[str], before: str) -> None:
    """The client, its browser and the query differ from one request to the next, and say nothing about the server."""
    method, path, status = access.groups()
    took = _TOOK.search(access.string, access.end())
    line.message = f"{method} {path} status={status}" + (f" in {took[1]}" if took else "")
    if len(words := before.split()) == 4 and words[2] != "-":
        line.attributes["user"] = words[2]
    line.level = Level.ERROR if status.startswith("5") else line.level or Level.INFO

"""JSON and logfmt records: which field is the time, the level and the message."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sleuth.reading.unwrapping.terminal import plain
from sleuth.telemetry.files.model import Line
from sleuth.telemetry.files.stamps import Clock
from sleuth.telemetry.model import Level, Scalar, level_named

_TIMES = (
    *("time", "timestamp", "@timestamp", "ts", "asctime", "@t", "Timestamp", "datetime", "date", "t", "t.$date"),
    *("created", "timeMillis", "instant.epochSecond", "record.time.timestamp", "timeUnixNano", "T", "Time"),
)
_LEVELS = (
    *("level_name", "level", "levelname", "severity", "log.level", "lvl", "@l", "@level", "LogLevel", "Level"),
    *("severity_text", "severityText", "record.level.name", "loglevel", "levelName", "L", "s", "status"),
)
_MESSAGES = (
    *("msg", "message", "event", "@m", "@mt", "@message", "Message", "MessageTemplate", "RenderedMessage"),
    *("fields.message", "record.message", "short_message", "body", "M", "log"),
)
_STATUSES = (
    *("status", "statusCode", "status_code", "res.statusCode", "http.status_code", "http.response.status_code"),
    *("httpRequest.status", "DownstreamStatus"),
)
_BY_TENS = (Level.TRACE, Level.DEBUG, Level.INFO, Level.WARNING, Level.ERROR, Level.FATAL)
_BY_PRIORITY = (*[Level.FATAL] * 3, Level.ERROR, Level.WARNING, Level.INFO, Level.INFO, Level.DEBUG)
LETTERS = dict(zip("VDIWEF", _BY_TENS, strict=True))
_OTHER_LEVELS = {"fail": Level.ERROR, "dpanic": Level.FATAL, "eror": Level.ERROR, "dbug": Level.DEBUG}
_OTHER_LEVELS |= {"erro": Level.ERROR, "fata": Level.FATAL, "debu": Level.DEBUG, "success": Level.INFO}
_MAX_DEPTH = 6
_MAX_FIELDS = 200

PAIR = re.compile(r'(?<![\w.@-])([A-Za-z_@][\w.@-]{0,60}+)=("(?>(?:[^"\\]++|\\.)*)"|[^\s"]*+)')
_MEMBER = re.compile(r'[{,] ?"([^"\\]{1,60}+)": ?(?:"((?>[^"\\]++|\\.)*+)(?:"|\\?$)|([\w.+-]++)(?=[,}]))')
_LOGFMT_START = re.compile(r"[A-Za-z_@][\w.@-]{0,60}+=")


def level_of(name: str) -> Level | None:
    return level_named(name) or _OTHER_LEVELS.get(name.lower())


def by_priority(value: object) -> Level | None:
    """The system log's numbers."""
    return _BY_PRIORITY[int(str(value))] if str(value) in tuple("01234567") else None


def flattened(record: Mapping[str, Any], prefix: str = "", depth: int = _MAX_DEPTH) -> dict[str, Scalar]:
    fields: dict[str, Scalar] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth:
            fields.update(flattened(value, f"{prefix}{key}.", depth - 1))
        elif isinstance(value, dict | list):
            with suppress(RecursionError):
                fields[prefix + key] = json.dumps(value)
        else:
            fields[prefix + key] = value
        if len(fields) >= _MAX_FIELDS:
            break
    return fields


def pairs_in(text: str) -> dict[str, Scalar]:
    pairs = PAIR.findall(text)[:_MAX_FIELDS]
    return {key: _unquoted(value) if value[:1] == '"' else value.rstrip(",;)]}") for key, value in pairs}


def logfmt(text: str) -> dict[str, Scalar] | None:
    """The fields of a line that is nothing but fields."""
    if not _LOGFMT_START.match(text) or len(PAIR.sub("", text).split()) > 1:
        return None
    fields = pairs_in(text)
    return fields if len(fields) > 1 else None


def salvaged(text: str) -> dict[str, Scalar] | None:
    """The leading plain fields of a JSON record that was cut off or damaged, if they have its level and its time."""
    fields: dict[str, Scalar] = {}
    position = 0
    while len(fields) < _MAX_FIELDS and (member := _MEMBER.match(text, position)):
        position = member.end()
        with suppress(ValueError):
            fields[member[1]] = json.loads(member[3]) if member[3] else _unquoted(f'"{member[2]}"')
    has_level = any(_level(key, fields[key]) for key in _LEVELS if key in fields)
    return fields if has_level and not fields.keys().isdisjoint(_TIMES) else None


def from_fields(text: str, fields: dict[str, Scalar], clock: Clock) -> Line:
    line = Line(text, "", attributes=fields, is_record=True, body=text)
    for key in _TIMES:
        if key in fields and (moment := clock.of_field(fields[key])):
            line.time = moment
            del fields[key]
            break
    for key in _LEVELS:
        if key in fields and (level := _level(key, fields[key])):
            line.level = level
            del fields[key]
            break
    key = next((key for key in _MESSAGES if isinstance(fields.get(key), str)), "")
    message = str(fields.pop(key)) if key else ""
    line.message = plain(message) if "\\u" in text else message
    status = next((str(fields[key]) for key in _STATUSES if key in fields), "") if not line.level else ""
    if fields.get("at") == "error" or (len(status) == 3 and status.startswith("5")):
        line.level = Level.ERROR
    return line


def _level(key: str, value: Scalar) -> Level | None:
    if isinstance(value, str):
        # A `status` of "success" is no level, though Datadog keeps its levels there.
        named = level_named(value) if key == "status" else level_of(value.partition("+")[0])
        return named or (LETTERS.get(value) if key == "s" else None)
    if key != "level" or not isinstance(value, int):
        return None
    return _BY_TENS[min(value // 10, 6) - 1] if 10 <= value < 100 else by_priority(value)


def _unquoted(value: str) -> str:
    if "\\" in value:
        with suppress(ValueError):
            return str(json.loads(value, strict=False))
    return value[1:-1]

"""JSON log records. One either carries a line of a program's output, or holds a whole trace in a field."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from sleuth.reading.stream import Stream
from sleuth.reading.unwrapping.frames import FRAME, frame_in
from sleuth.reading.unwrapping.terminal import plain

Record = dict[str, Any]

_MAX_DEPTH = 8
_DECODER = json.JSONDecoder(strict=False)
_RECORD = re.compile(r'[ \t]*+\{ ?"')
_CARRIED = ("log", "MESSAGE", "textPayload")
_MESSAGES = ("message", "msg", "@message", "event", "line", "text", "body", "Message")
_SOURCES = ("container_name", "container_id", "pod_name", "logStreamName", "_PID", "pid")
_CARRIER_HINT = re.compile(r'"(?:log|MESSAGE|textPayload)" ?:|: ?"(?:(?: {2,8}+|\\t)(?:at |File |from |/)|#\d)')
_TYPES = ("type", "name", "class", "kind", "exc_type", "exception_class", "errorType", "ClassName", "Type")
_ERRORS = ("message", "errorMessage", "exc_value", "exception_message", "Message", "error", "err", "panic", "msg")


def parse(text: str, start: int = 0) -> tuple[Record, int] | None:
    """The object that begins at `start`, and where it ends."""
    try:
        record, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None
    return (record, end) if isinstance(record, dict) else None


def carried(stream: Stream) -> list[Stream] | None:
    """The output that a container runtime, journald or a log shipper stored line by line; None if there is none."""
    candidates = [line for line in stream.lines if _RECORD.match(line) and _CARRIER_HINT.search(line)]
    field = next(filter(None, map(_carrying_field, candidates)), None)
    if field is None:
        return None
    streams: dict[str, Stream] = {}
    unfinished: dict[str, list[str]] = {}
    for number, line in stream.numbered():
        record = _whole_record(line)
        text = record.get(field)
        if not isinstance(text, str):
            streams.setdefault("", stream.emptied()).add(number, line)
            continue
        source = next((str(record[key]) for key in _SOURCES if key in record), "")
        unfinished.setdefault(source, []).append(text)
        # Docker splits a line at 16 KB, and only the last piece ends in a newline.
        if field != "log" or text.endswith("\n") or len(text) < 4096 or number == stream.numbers[-1]:
            for part in plain("".join(unfinished.pop(source)).removesuffix("\n")).split("\n"):
                streams.setdefault(source, stream.emptied()).add(number, part)
    return list(streams.values())


def _whole_record(line: str) -> Record:
    parsed = parse(line.strip()) if _RECORD.match(line) else None
    return parsed[0] if parsed else {}


def _carrying_field(line: str) -> str | None:
    record = _whole_record(line)
    texts = {key: value for key in (*_CARRIED, *_MESSAGES) if isinstance(value := record.get(key), str)}
    for key, text in texts.items():
        is_output = key != "log" or "stream" in record or "time" in record
        if (key in _CARRIED and is_output) or ("\n" not in text.rstrip() and frame_in(text.rstrip())):
            return key
    return None


def take_traces(record: Record) -> list[str]:
    """The record's texts of several lines, which are removed from it. Loggers often store one trace twice."""
    kept: list[str] = []
    seen: set[str] = set()
    texts = list(_take(record, _MAX_DEPTH))
    for text in sorted(texts, key=len, reverse=True):
        lines = {match[0].strip() for match in FRAME.finditer(text)} or set(text.split("\n")[1:])
        if not lines <= seen:
            kept.append(text)
        seen.update(lines, text.split("\n"))
    return kept


def _take(holder: Record, depth: int) -> Iterator[str]:
    if depth == 0:
        return
    for key, value in list(holder.items()):
        if text := _as_text(value):
            del holder[key]
            yield _with_heading(plain(text), holder, key)
            continue
        if isinstance(value, str) and value.startswith('{"') and (parsed := parse(value)):
            value = holder[key] = parsed[0]
        for member in value if isinstance(value, list) else [value]:
            if isinstance(member, dict):
                yield from _take(member, depth - 1)


def _as_text(value: object) -> str | None:
    if isinstance(value, str):
        return value.strip("\n") if "\n" in value.strip() and not value.startswith('{"') else None
    if not isinstance(value, list) or not value:
        return None
    if all(isinstance(item, str) for item in value):
        text = "\n".join(item.rstrip("\n") for item in value)
        return text if FRAME.search(text) else None
    if all(isinstance(item, dict) and "exc_type" in item and isinstance(item.get("frames"), list) for item in value):
        return "\n\nThe above exception was the direct cause of the following exception:\n\n".join(
            map(_python_traceback, reversed(value))
        )
    return None


def _python_traceback(error: Mapping[str, Any]) -> str:
    """structlog's `dict_tracebacks`, as Python would have printed it."""
    frames = (
        f'  File "{frame.get("filename")}", line {frame.get("lineno")}, in {frame.get("name")}'
        for frame in error["frames"]
        if isinstance(frame, dict)
    )
    return "\n".join(("Traceback (most recent call last):", *frames, f"{error['exc_type']}: {error.get('exc_value')}"))


def _with_heading(text: str, holder: Record, key: str) -> str:
    """Some loggers keep the error's type and message in fields beside a stack that has only frames."""
    first, second, *_ = [*text.split("\n", 2), ""]
    scope = key[: key.rfind(".") + 1]
    kind, message = (
        next((value for name in names if isinstance(value := holder.get(scope + name), str) and value), "")
        for names in (_TYPES, _ERRORS)
    )
    heading = plain(": ".join(filter(None, (kind, message))))
    if first.startswith("goroutine "):
        return f"{heading}\n{text}"
    if ".go:" in second and " " not in first and frame_in(second):
        # zap leaves out the line that opens a Go stack.
        return f"{heading}\ngoroutine 0 [running]:\n{text}"
    frame = frame_in(first)
    if not heading or not frame or first[: frame.start()].strip():
        return text
    if frame[0].startswith("File "):
        return f"Traceback (most recent call last):\n{text}" + ("" if kind and f"{kind}:" in text else f"\n{heading}")
    return f"{heading}\n{text}"

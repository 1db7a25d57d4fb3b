"""An answer as the client gets it, and the whole of the latest ones, for `more`."""

import json
import re
import threading
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.mcp.tool import Tool
from sleuth.mcp.trimming import size_of, trimmed
from sleuth.phrasing import counted, listed
from sleuth.render.json import SCHEMA

SMALL_LIMIT, LIMIT, FULL_LIMIT = 7_000, 12_000, 48_000
"""Characters of JSON. Clients begin to refuse results at about 25,000 tokens."""
KEPT = 20

_FIELD = re.compile(r"(?>[^.\[\]]++(?>\[\d{0,9}+\])*+(?>\.|$))++")
_STEP = re.compile(r"\[\d*+\]|[^.\[\]]++")
_ROOM = 200
_USUAL = {"full": 0, "top": 5, "limit": 20}


@dataclass(frozen=True, slots=True)
class Reply:
    """Some clients show the model only the text and others only the fields, so each stands alone."""

    text: str
    fields: dict[str, Any]
    is_error: bool = False


def limit_for(tool: Tool, given: dict[str, Any]) -> int:
    """Whoever asks for more than the usual gets the room for it."""
    if any(given.get(name, 0) > usual for name, usual in _USUAL.items()):
        return FULL_LIMIT
    return SMALL_LIMIT if tool.repeats_itself else LIMIT


def refusal(error: SleuthError) -> Reply:
    code, message, remedy = error.code, inert(error.message)[:2000], inert(error.remedy)[:2000]
    fields = {"schema": SCHEMA, "error": {"code": code, "message": message, "remedy": remedy}}
    return Reply(f"error ({code}): {message}\nhelp: {remedy}", fields, is_error=True)


class Answers:
    def __init__(self) -> None:
        self._kept: dict[int, dict[str, Any]] = {}
        self._numbers = count(1)
        self._lock = threading.Lock()

    def reply(self, whole: dict[str, Any], limit: int) -> Reply:
        fields = trimmed(whole, limit - _ROOM)
        if not fields.get("omitted"):
            return Reply(fields["report"], fields)
        with self._lock:
            number = next(self._numbers)
            self._kept = dict([*self._kept.items(), (number, whole)][-KEPT:])
        cuts = [f"{counted(each['count'], each['unit'][:-1])} of {each['field']}" for each in fields["omitted"]]
        line = f"\nThe data leaves out {listed(cuts)}. The tool `more` gives them, with result_id {number}."
        return Reply(fields["report"] + line, fields | {"result_id": number})

    def more(self, result_id: int, field: str, offset: int = 0) -> Reply:
        """A page is whole items, as many as fit. Only an item that is too large alone is cut."""
        whole = self._kept.get(result_id)
        if whole is None:
            message = f"There is no result {result_id}: only the latest {KEPT} that left something out are kept."
            raise SleuthError("no-such-result", message, "Make that call again.")
        if not _FIELD.fullmatch(field):
            raise SleuthError("bad-argument", "`field` is not a path.", "Give one such as failures[0].frames.")
        value = _at(whole, _STEP.findall(field))
        total = len(value) if isinstance(value, str | list | dict) else 0
        page = _page(value, offset)
        end = offset + len(page) if total else 0
        unit = "character" if isinstance(value, str) else "item"
        report = f"{field} has {counted(total, unit)}." if total else f"{field}:"
        report += f" The rest begins at offset {end}." * (end < total)
        fields = trimmed({"schema": SCHEMA, "report": report, "value": page}, LIMIT)
        if cuts := fields.get("omitted"):
            example = cuts[0]["field"].replace("value[]", f"value[{offset}]", 1).replace("value", field, 1)
            fields["report"] += f" This item is too large; ask for its parts, such as {example}."
        shown = fields["value"] if isinstance(page, str) else json.dumps(fields["value"], ensure_ascii=False)
        return Reply(f"{fields['report']}\n{shown}", fields | ({"result_id": result_id} if cuts else {}))


def _at(value: Any, steps: list[str]) -> Any:
    """`[]` and `*` stand for every item. Where items differ, one that lacks the field gives null."""
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    if (step, type(value)) in (("[]", list), ("*", dict)):
        items = list(value.values()) if isinstance(value, dict) else value
        having = [each for each in items if _has(each, rest)]
        return [_at(each, rest) if _has(each, rest) or not having else None for each in items]
    if value is None:
        return None
    if not _has(value, steps):
        held = f"It has: {', '.join(islice(value, 60))}." if isinstance(value, dict) else "Take a field from `omitted`."
        raise SleuthError("bad-argument", f"The result has no '{inert(step)[:40]}' there.", held)
    return _at(value[int(step[1:-1])] if isinstance(value, list) else value[step], rest)


def _has(value: Any, steps: list[str]) -> bool:
    if not steps:
        return True
    if isinstance(value, list):
        return steps[0] == "[]" or (steps[0].startswith("[") and int(steps[0][1:-1]) < len(value))
    return isinstance(value, dict) and (steps[0] == "*" or steps[0] in value)


def _page(value: Any, offset: int) -> Any:
    room = LIMIT - 2 * _ROOM
    if isinstance(value, str):
        page = value[offset : offset + room]
        while size_of(page) > room:
            page = page[: len(page) * 9 // 10]
        return page
    if not isinstance(value, list | dict):
        return value
    items: list[Any] = []
    for each in islice(value.items() if isinstance(value, dict) else value, offset, None):
        room -= size_of(each) + 1
        if items and room < 0:
            break
        items.append(each)
    return dict(items) if isinstance(value, dict) else items

"""A message's content as data: JSON, a form, or text."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from email import policy
from email.parser import BytesParser
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qsl

MAX_DEPTH = 100

_FORM = re.compile(r"[\w.%\[\]-]+=[^&\s]*(?:&[\w.%\[\]-]+=[^&\s]*)*")
_LARGEST_EXPONENT = 400


class Form(StrEnum):
    EMPTY = "empty"
    JSON = "JSON"
    FORM = "form data"
    MULTIPART = "multipart data"
    HTML = "HTML"
    XML = "XML"
    TEXT = "text"
    BINARY = "binary data"


@dataclass(frozen=True, slots=True)
class Body:
    form: Form
    value: Any
    """A number with a fraction is a Decimal, so that no digit is lost before the comparison."""
    fault: str | None = None
    """What is wrong with it as JSON."""


def parse_body(content: bytes, content_type: str) -> Body:
    """By what it is, more than by what it is said to be: the two may be the very disagreement."""
    if not content.strip():
        return Body(Form.EMPTY, "")
    if content_type.lower().startswith("multipart/") and (parts := _parts(content, content_type)):
        return Body(Form.MULTIPART, parts)
    try:
        text = content.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        return Body(Form.BINARY, content)
    fault = None
    if text.startswith(("{", "[")) or "json" in content_type.lower():
        try:
            return _json(text)
        except ValueError as error:
            fault = json_fault(error)
    if text.startswith("<"):
        return Body(Form.HTML if re.search(r"(?i)<(?:!doctype html|html|body|h1)", text[:2000]) else Form.XML, text)
    if not text.startswith(("{", "[")) and ("x-www-form-urlencoded" in content_type.lower() or _FORM.fullmatch(text)):
        return Body(Form.FORM, form_fields(text))
    is_stream = re.search(r"ndjson|jsonl|json-seq|stream", content_type)
    return Body(Form.TEXT, text, None if is_stream else fault)


def json_fault(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at').lower()} at line {error.lineno}, column {error.colno}"
    return str(error).partition(":")[0]


def form_fields(text: str) -> dict[str, Any]:
    return _grouped(parse_qsl(text, keep_blank_values=True))


def depth_of(value: Any) -> int:
    level, depth = [value], 0
    while level := [each for each in level if isinstance(each, dict | list)]:
        level, depth = (
            [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)],
            depth + 1,
        )
    return depth


def _json(text: str) -> Body:
    faults: list[str] = []

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            faults.append("an object has one name twice, and parsers differ on which counts")
        return found

    def constant(name: str) -> str:
        faults.append(f"it holds {name}, which is not JSON")
        return name

    try:
        value = json.loads(text, parse_float=_decimal, parse_constant=constant, object_pairs_hook=members)
        is_too_deep = depth_of(value) > MAX_DEPTH
    except RecursionError:
        is_too_deep = True
    if is_too_deep:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    return Body(Form.JSON, value, next(iter(faults), None))


def _decimal(text: str) -> Decimal:
    if len(text.lower().partition("e")[2]) > 6 or abs((number := Decimal(text)).adjusted()) > _LARGEST_EXPONENT:
        raise ValueError("a number is out of every range")
    return number


def _grouped(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    groups: dict[str, list[Any]] = {}
    for name, value in pairs:
        groups.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in groups.items()}


def _parts(content: bytes, content_type: str) -> dict[str, Any]:
    """A file counts by its name and type, since browsers leave its bytes out of a recording."""
    head = f"Content-Type: {content_type}\n\n".encode(errors="replace")
    pairs: list[tuple[str, Any]] = []
    for part in BytesParser(policy=policy.compat32).parsebytes(head + content).walk():
        name, data = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
        if isinstance(name, str) and isinstance(data, bytes):
            file = {"filename": part.get_filename(), "type": part.get_content_type()}
            pairs.append((name, data.decode(errors="replace") if file["filename"] is None else file))
    return _grouped(pairs)

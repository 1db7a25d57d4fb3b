"""Results as one JSON object."""

import dataclasses
import json
from typing import Any

from sleuth.errors import SleuthError

SCHEMA = 1


def render_json(result: Any, **more: Any) -> str:
    """A result's fields under their own names. Only ASCII is written, so that any console can carry it."""
    return _dump(dataclasses.asdict(result, dict_factory=_fields) | more)


def render_json_fields(**fields: Any) -> str:
    return _dump(fields)


def render_json_error(error: SleuthError) -> str:
    return _dump({"error": {"code": error.code, "message": str(error)}})


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """`class_` is `class`, which Python reserves."""
    return {name.removesuffix("_"): value for name, value in pairs}


def _dump(fields: dict[str, Any]) -> str:
    return json.dumps({"schema": SCHEMA, **fields}, indent=2)

"""Results as one JSON object."""

import dataclasses
import json
from typing import Any

from sleuth.errors import SleuthError

SCHEMA = 1


def render_json(result: Any, **more: Any) -> str:
    """A result's fields under their own names. Only ASCII is written, so that any console can carry it."""
    return _dump(_fields(result) | more)


def render_json_fields(**fields: Any) -> str:
    return _dump(fields)


def render_json_error(error: SleuthError) -> str:
    return _dump({"error": {"code": error.code, "message": str(error)}})


def _fields(result: Any) -> dict[str, Any]:
    """`class_` is `class`, which Python reserves. Unlike `asdict`, this copies nothing, which a quick query notices."""
    return {each.name.removesuffix("_"): getattr(result, each.name) for each in dataclasses.fields(result)}


def _dump(fields: dict[str, Any]) -> str:
    return json.dumps({"schema": SCHEMA, **fields}, indent=2, default=_fields)

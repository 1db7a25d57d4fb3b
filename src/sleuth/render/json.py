"""Results as one JSON object."""

import dataclasses
import json
from typing import Any

from sleuth.errors import SleuthError

SCHEMA = 1


def render_json(result: Any) -> str:
    """A result's fields under their own names. Only ASCII is written, so that any console can carry it."""
    return _dump(dataclasses.asdict(result))


def render_json_error(error: SleuthError) -> str:
    return _dump({"error": {"code": error.code, "message": str(error)}})


def _dump(fields: dict[str, Any]) -> str:
    return json.dumps({"schema": SCHEMA, **fields}, indent=2)

"""JSON Schema, in the subset that servers can hold a model to: every key required, and no others."""

from collections.abc import Sequence
from typing import Any

TEXT = {"type": "string"}


def record(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def one_of(texts: Sequence[str]) -> dict[str, Any]:
    """Any text, if there are none to choose from."""
    return {**TEXT, "enum": list(texts)} if texts else {**TEXT}


def array(items: Any, fewest: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": fewest, "maxItems": most}

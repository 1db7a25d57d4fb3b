"""The words in which the tools' JSON schemas are written."""

from typing import Any

Schema = dict[str, Any]


def _typed(kind: str, about: str, **more: Any) -> Schema:
    return {"type": kind, **({"description": about} if about else {}), **more}


def text(about: str = "") -> Schema:
    return _typed("string", about)


def choice(options: str, about: str = "") -> Schema:
    return _typed("string", about, enum=options.split())


def flag(about: str = "") -> Schema:
    return _typed("boolean", about)


def whole(about: str = "", least: int = 0, most: int = 2**53) -> Schema:
    return _typed("integer", about, minimum=least, maximum=most)


def seconds(about: str) -> Schema:
    return _typed("number", about, exclusiveMinimum=0, maximum=86_400)


def many(item: Schema, about: str = "", **more: Any) -> Schema:
    return _typed("array", about, items=item, **more)


def record(about: str = "", /, **fields: Schema) -> Schema:
    """It has all of these, and may have others."""
    return _typed("object", about, **({"properties": fields, "required": list(fields)} if fields else {}))


def or_null(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}

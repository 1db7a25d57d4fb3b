"""A validator's errors in Sleuth's words. Its own messages quote the data, secrets included."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from jsonschema import ValidationError

from sleuth.phrasing import listed
from sleuth.techniques.boundary.veil import Veil, snake
from sleuth.techniques.boundary.verdict import Place

_DEMANDS = {
    "const": "must be {}",
    "format": "must have the format {}",
    "pattern": "must match {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be over {}",
    "exclusiveMaximum": "must be under {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have a length of at least {}",
    "maxLength": "must have a length of at most {}",
    "minItems": "must have a length of at least {}",
    "maxItems": "must have a length of at most {}",
    "uniqueItems": "must not hold an item twice",
    "anyOf": "must fit one of the alternatives",
    "oneOf": "must fit exactly one of the alternatives",
    "not": "must not fit what `not` describes",
}


@dataclass(frozen=True, slots=True)
class Breach:
    place: Place
    message: str
    rule: Any = None
    """The object of the schema that it breaks."""
    demand: str = ""
    """What was asked, without the value, so that the same fault with other values is counted as one."""


def breaches(place: Place, error: ValidationError, veil: Veil) -> Iterator[Breach]:
    for step in error.absolute_path:
        place = place.down(step, secret=isinstance(step, str) and veil.is_secret(step))
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "required":
        strangers = {snake(name): name for name in instance if name not in schema.get("properties", ())}
        near = get_close_matches(snake(error.message), list(strangers)[:200], 1, 0.75)
        hint = f"; there is {veil.text(strangers[near[0]])}" if near else ""
        yield Breach(place.down(error.message), f"is required, but absent{hint}", schema)
    elif error.validator == "additionalProperties":
        patterns = schema.get("patternProperties", ())
        for name in instance:
            if name not in schema.get("properties", ()) and not any(re.search(each, name) for each in patterns):
                yield Breach(place.down(name), "is not a field that the schema allows", schema)
    else:
        demand, shown = veil.text(_demand(error, place.secret)), veil.value(instance, secret=place.secret)
        yield Breach(place, f"is {shown}, but {demand}", schema, demand)


def _demand(error: ValidationError, is_secret: bool) -> str:
    keyword, wanted = str(error.validator), error.validator_value
    schema: Any = error.schema
    if keyword == "type":
        return f"must be of type {' or '.join(map(str, wanted)) if isinstance(wanted, list) else wanted}"
    if keyword in ("enum", "const") and is_secret:
        return "must be another value"
    if keyword == "enum" and isinstance(wanted, list):
        return f"must be one of {listed([_written(each) for each in wanted], 6)}"
    if keyword in ("minimum", "maximum") and schema.get(f"exclusive{keyword.title()}") is True:
        keyword = f"exclusive{keyword.title()}"
    if error.validator is None:
        return "is not allowed here"
    is_bare = keyword in ("format", "pattern")
    return _DEMANDS.get(keyword, f"breaks `{keyword}`").format(wanted if is_bare else _written(wanted))


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)

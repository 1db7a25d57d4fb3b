"""A tool: what it takes, what it may do, and the check of a call against that."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import Enum, auto
from typing import Any

from jsonschema import Draft202012Validator

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.mcp.arguments import SHARED
from sleuth.mcp.schemas import Schema, choice
from sleuth.phrasing import listed

_FREE_TEXTS = ("text", "symptom")
_RULES = {
    "type": "must be of type {}",
    "enum": "must be one of {}",
    "minimum": "must be {} or more",
    "exclusiveMinimum": "must be above {}",
    "maximum": "must be at most {}",
    "minItems": "needs {} or more items",
    "maxItems": "takes at most {} items",
    "required": "needs {}",
}


class Effect(Enum):
    READS = auto()
    RECORDS = auto()
    """It adds to a case's journal, and runs nothing."""
    RUNS = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    name: str
    title: str
    description: str
    effect: Effect
    takes: Mapping[str, str]
    """The arguments of each mode, with ! after those that it needs. A tool without modes has the one key ''."""
    selector: str | None = None
    """The argument that chooses the mode."""
    default: str | None = None
    own: Mapping[str, Schema] = field(default_factory=dict)
    """The arguments that are not shared, or mean something else here."""
    repeats_itself: bool = False
    """Most of its data was in the result before, so it gets less room."""
    always: dict[str, Schema] = field(default_factory=dict)
    sometimes: dict[str, Schema] = field(default_factory=dict)

    def input_schema(self) -> Schema:
        """Flat, since several clients refuse a schema that is a choice of schemas."""
        modes = [_names(each) for each in self.takes.values()]
        properties = {name: self.own.get(name) or SHARED[name] for mode in modes for name in mode}
        required = [name for name in properties if all(mode.get(name) for mode in modes)]
        if self.selector:
            about = f"Default: {self.default}." if self.default else ""
            properties = {self.selector: choice(" ".join(self.takes), about), **properties}
            required = required if self.default else [self.selector, *required]
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    def checked(self, arguments: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        """The mode and its arguments. Some models fill in every argument, so an empty or false one is not given."""
        given = {name: each for name, each in arguments.items() if each is not None}
        properties = self.input_schema()["properties"]
        for name in given:
            if name not in properties:
                near = get_close_matches(name.lstrip("-").replace("-", "_"), properties, 1, 0.75)
                remedy = f"Did you mean `{near[0]}`?" if near else f"It takes: {', '.join(properties)}."
                raise _bad(f"{self.name} has no argument `{inert(name)[:40]}`.", remedy)
        given = {name: _value(name, each, properties[name]) for name, each in given.items() if each not in ("", [])}
        given = {name: each for name, each in given.items() if each is not False}
        mode = given.pop(self.selector, self.default) if self.selector else ""
        if mode is None:
            raise _bad(f"{self.name} needs `{self.selector}`.", f"Give one of: {', '.join(self.takes)}.")
        names, called = _names(self.takes[mode]), f"{self.name} {mode}".strip()
        if stray := [f"`{name}`" for name in given if name not in names]:
            raise _bad(f"{called} does not take {listed(stray)}.", f"It takes: {', '.join(names)}.")
        if missing := next((name for name, is_needed in names.items() if is_needed and name not in given), None):
            raise _bad(f"{called} needs `{missing}`.", _help(missing, properties[missing]))
        return mode, given


def _names(words: str) -> dict[str, bool]:
    return {each.removesuffix("!"): each.endswith("!") for each in words.split()}


def _value(name: str, value: Any, schema: Schema) -> Any:
    """The validator's own message would quote the value, which may be long or secret."""
    if error := next(Draft202012Validator(schema).iter_errors(value), None):
        bound = error.validator_value
        rule = _RULES.get(str(error.validator), "has a field that it does not take")
        place = name + error.json_path.removeprefix("$")
        raise _bad(
            f"`{place}` {rule.format(', '.join(bound) if isinstance(bound, list) else bound)}.", _help(name, schema)
        )
    if isinstance(value, float) and math.isnan(value):
        raise _bad(f"`{name}` is not a number.", _help(name, schema))
    if name not in _FREE_TEXTS and _has_nul(value):
        raise _bad(f"`{name}` holds a NUL character.", "Take it out.")
    return int(value) if schema["type"] == "integer" else value


def _has_nul(value: object) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_nul, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and "\0" in value


def _help(name: str, schema: Schema) -> str:
    return f"`{name}`: {schema['description']}" if "description" in schema else "Correct it."


def _bad(message: str, remedy: str) -> SleuthError:
    return SleuthError("bad-argument", message, remedy)

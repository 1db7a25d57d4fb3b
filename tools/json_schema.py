"""The JSON Schema of what the commands print, from the dataclasses of their results."""

import ast
import dataclasses
import json
import re
import sys
import types
import typing
from collections import Counter, abc
from enum import Enum
from functools import cache
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from results import ADDED_FIELDS, COMPUTED_CODES, RESULTS

import sleuth
from sleuth.render.json import SCHEMA

Node = dict[str, Any]

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean", types.NoneType: "null"}
_ABOUT = (
    "What Sleuth's commands print with --json. A definition in lower case is a command's output, as in case.open, or "
    "an error. Objects may gain fields and enumerations members, so today's members are given as examples."
)


def json_schema() -> str:
    results = {name: [resolve_name(f"sleuth.{each}") for each in found] for name, found in RESULTS.items()}
    walk = _Walk({})
    for each in (each for found in results.values() for each in found):
        walk.schema(each)
    names = _names(list(walk.defined))
    walk = _Walk(names)
    outputs = {
        name.replace(" ", "."): _output([walk.schema(each) for each in found], ADDED_FIELDS.get(name, {}))
        for name, found in results.items()
    }
    version = {"type": "object", "required": ["schema"], "properties": {"schema": {"const": SCHEMA}}}
    shapes = {names[each]: node for each, node in walk.defined.items()}
    definitions = {"error": _error(), **outputs, "Versioned": version, **dict(sorted(shapes.items()))}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Sleuth", "description": _ABOUT}
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    body = ",\n".join(f"  {json.dumps(name)}: {_laid_out(node)}" for name, node in definitions.items())
    return "\n".join(("{", *lines, ' "$ref": "#/$defs/Versioned",', ' "$defs": {', body, " }", "}", ""))


def error_codes() -> list[str]:
    """The first argument of each `SleuthError` in the source, or what a name that stands there is set to."""
    codes = set(COMPUTED_CODES)
    for path in Path(sleuth.__file__).parent.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        for first in re.findall(r"(?<!class )\bSleuthError\(\s*([^,]+),", text):
            settings = re.findall(rf"\b{first}\b[A-Z_, ]* = (.*)", text) if first.isidentifier() else [first]
            codes.update(re.findall(r'(?<![\[=] )(?<!\[)"([a-z]+(?:-[a-z]+)*)"', "\n".join(settings)))
    return sorted(codes)


def _error() -> Node:
    fields = {
        "code": {"type": "string", "examples": error_codes()},
        "message": {"type": "string", "description": "The cause, then a way forward."},
    }
    error = {"type": "object", "required": list(fields), "properties": fields}
    return {"$ref": "#/$defs/Versioned", "required": ["error"], "properties": {"error": error}}


def _output(forms: list[Node], added: Node) -> Node:
    node: Node = {"$ref": "#/$defs/Versioned"}
    node |= {"anyOf": forms} if forms else {"required": list(added)}
    return node | ({"properties": added} if added else {})


def _names(classes: list[type]) -> dict[type, str]:
    """Namesakes are told apart by their modules."""
    count = Counter(each.__name__ for each in classes)

    def qualified(each: type) -> str:
        words = re.split(r"[._]", each.__module__.removesuffix(".model"))[1:][-2:]
        return "".join(map(str.title, words)) + each.__name__

    names = {each: each.__name__ if count[each.__name__] == 1 else qualified(each) for each in classes}
    assert len({*names.values(), "Versioned"}) == len(names) + 1, "two classes would have one name"
    return names


def _laid_out(node: Node) -> str:
    """One field a line."""
    rest = json.dumps({key: value for key, value in node.items() if key != "properties"}, ensure_ascii=False)
    if not node.get("properties"):
        return rest
    rows = (f"   {json.dumps(key)}: {json.dumps(each, ensure_ascii=False)}" for key, each in node["properties"].items())
    return rest[:-1] + ', "properties": {\n' + ",\n".join(rows) + "}}"


class _Walk:
    def __init__(self, names: dict[type, str]) -> None:
        self._names = names
        self.defined: dict[type, Node] = {}

    def schema(self, hint: Any) -> Node:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if hint in (Any, object):
            return {}
        if hint in _PLAIN:
            return {"type": _PLAIN[hint]}
        if origin in (types.UnionType, typing.Union):
            forms = [self.schema(each) for each in arguments]
            if all("type" in each for each in forms) and sum(len(each) > 1 for each in forms) <= 1:
                merged = {key: value for each in forms for key, value in each.items()}
                return merged | {"type": sorted({each["type"] for each in forms})}
            return {"anyOf": sorted(forms, key=lambda each: (each == {"type": "null"}, json.dumps(each)))}
        if origin is typing.Literal:
            return {"type": _PLAIN[type(arguments[0])], "examples": sorted(arguments)}
        if origin is tuple and arguments[-1] is not ...:
            return {"type": "array", "prefixItems": [self.schema(each) for each in arguments]}
        if origin in (tuple, list, abc.Sequence):
            return {"type": "array", "items": self.schema(arguments[0])}
        if origin in (dict, abc.Mapping):
            return {"type": "object", "additionalProperties": self.schema(arguments[1])}
        if hint not in self.defined:
            self.defined[hint] = {}  # It may hold itself.
            self.defined[hint] = self._definition(hint)
        return {"$ref": f"#/$defs/{self._names.get(hint)}"}

    def _definition(self, class_: type) -> Node:
        about, remarks = _docstrings(class_)
        if issubclass(class_, Enum):
            told = [f"{each.value}: {remarks[each.name]}" for each in class_ if each.name in remarks]
            values = [each.value for each in class_]
            return _described({"type": _PLAIN[type(values[0])], "examples": values}, " ".join([about, *told]).strip())
        parent = next((each for each in class_.__bases__ if dataclasses.is_dataclass(each)), None)
        inherited = {each.name: each.type for each in dataclasses.fields(parent)} if parent else {}
        hints = typing.get_type_hints(class_, localns=_imported_for_typing(class_))
        fields = {
            each.name.removesuffix("_"): _described(self.schema(hints[each.name]), remarks.get(each.name, ""))
            for each in dataclasses.fields(class_)
            if inherited.get(each.name) != each.type
        }
        node = self.schema(parent) if parent else {"type": "object"}
        return _described(node, about) | {"required": list(fields), "properties": fields}


def _described(node: Node, text: str) -> Node:
    return (node | {"description": re.sub(r"\bNone\b", "Null", text)}) if text else node


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(Path(sys.modules[module].__file__).read_text(encoding="utf-8"))


def _docstrings(class_: type) -> tuple[str, dict[str, str]]:
    """From the source: Python keeps none for a field, and makes up a class's in a way that varies by version."""
    node = next(e for e in _tree(class_.__module__).body if isinstance(e, ast.ClassDef) and e.name == class_.__name__)
    remarks = {}
    for one, after in pairwise(node.body):
        match one, after:
            case (
                ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]),
                ast.Expr(value=ast.Constant(value=str(text))),
            ):
                remarks[name] = " ".join(text.split())
    return " ".join((ast.get_docstring(node) or "").split()), remarks


def _imported_for_typing(class_: type) -> dict[str, Any]:
    """The names under `if TYPE_CHECKING` that its annotations use."""
    quoted = " ".join(str(each.type) for each in dataclasses.fields(class_))
    modules = (each.__module__ for each in class_.__mro__ if dataclasses.is_dataclass(each))
    return {
        alias.asname or alias.name: resolve_name(f"{line.module}:{alias.name}")
        for module in modules
        for block in _tree(module).body
        if isinstance(block, ast.If)
        for line in block.body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
        if (alias.asname or alias.name) in quoted
    }

"""A schema file's text as plain data, within limits."""

import json
import re
from typing import Any

import yaml

from sleuth.errors import SleuthError
from sleuth.techniques.boundary.bodies import MAX_DEPTH, depth_of, json_fault

MAX_NODES = 3_000_000
"""With every alias written out."""

_Base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAG = "tag:yaml.org,2002:"
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]*)",
    "float": r"[-+]?(?:\.[0-9]+|[0-9]+\.[0-9]*|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?",
    "merge": "<<",
}


class _Loader(_Base):  # type: ignore[misc]
    """OpenAPI is YAML 1.2, where `NO`, `on` and `2026-01-01` are strings, and so is every key."""

    yaml_implicit_resolvers = {None: [(_TAG + name, re.compile(f"(?:{form})$")) for name, form in _SCALARS.items()]}  # noqa: RUF012

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[str, Any]:
        self.flatten_mapping(node)
        return {str(key.value): self.construct_object(value, deep) for key, value in node.value}


def parse(name: str, text: str) -> Any:
    """Errors give a place and never quote the text."""
    try:
        if not text.lstrip().startswith(("{", "[")) or name.endswith((".yaml", ".yml")):
            _measure(name, text)
            return yaml.load(text, _Loader)
        if depth_of(document := json.loads(text)) <= MAX_DEPTH:
            return document
        raise RecursionError
    except RecursionError:
        raise _refusal(name, f"is nested more than {MAX_DEPTH} deep") from None
    except ValueError as error:
        cause = f": {json_fault(error)}" if isinstance(error, json.JSONDecodeError) else " or YAML"
        raise _refusal(name, f"is not valid JSON{cause}") from None
    except (yaml.YAMLError, TypeError, KeyError, AttributeError) as error:
        mark = getattr(error, "problem_mark", None)
        raise _refusal(name, "is not plain, valid YAML" + (f", at line {mark.line + 1}" if mark else "")) from None


def _measure(name: str, text: str) -> None:
    """A few lines of aliases can stand for billions of nodes, so they are counted before anything is built."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, _Base):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise _refusal(name, "has an alias inside its own anchor")
            total += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
            total += 1
        if len(opened) > MAX_DEPTH:
            raise RecursionError
        if total > MAX_NODES:
            raise _refusal(name, f"has over {MAX_NODES:,} nodes once its aliases are written out")


def _refusal(name: str, fault: str) -> SleuthError:
    return SleuthError("bad-schema", f"The schema '{name}' {fault}.", "Correct it, or give another file.")

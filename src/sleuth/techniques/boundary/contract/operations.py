"""Which operation of an OpenAPI or Swagger document a request is for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from urllib.parse import unquote

from sleuth.techniques.boundary.contract.documents import Documents

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")

_VARIABLE = re.compile(r"\{([^{}/]*)\}")


@dataclass(frozen=True, slots=True)
class Route:
    template: str
    item: dict[str, Any]
    arguments: dict[str, str]
    prefix: str
    """What stands before the template in the request's path."""
    is_declared: bool
    """Whether a server of the document has that prefix."""


def route_for(path: str, method: str, documents: Documents) -> Route | None:
    """A literal segment wins over a variable. An unknown prefix is allowed, since gateways add and strip them."""
    segments, found = path.split("/")[1:], list[Route]()
    for template, reference in documents.resolved(documents.root.get("paths")).items():
        wanted = template.split("/")[1:]
        if not wanted or len(wanted) > len(segments):
            continue
        if (arguments := _arguments(wanted, segments[-len(wanted) :])) is not None:
            item, prefix = documents.resolved(reference), "/".join(["", *segments[: -len(wanted)]])
            is_declared = any(re.fullmatch(each, prefix) for each in _bases(documents.root, item, method))
            if (
                is_declared
                or not prefix
                or (wanted[0] and not _VARIABLE.search(wanted[0]) and len(segments) - len(wanted) < 3)
            ):
                found.append(Route(template, item, arguments, prefix, is_declared))

    def rank(route: Route) -> tuple[bool, int, bool, int]:
        return not route.is_declared, len(route.prefix), method not in route.item, len(route.arguments)

    return min(found, key=rank, default=None)


def nearest_template(path: str, documents: Documents) -> str | None:
    templates = {_VARIABLE.sub("{id}", each): each for each in documents.resolved(documents.root.get("paths"))}
    for base in _bases(documents.root, {}, ""):
        path = re.sub(f"^{base}(?=/)", "", path)
    return next((templates[each] for each in get_close_matches(path[:300], list(templates), 1, 0.7)), None)


def _arguments(wanted: list[str], segments: list[str]) -> dict[str, str] | None:
    arguments: dict[str, str] = {}
    for template, segment in zip(wanted, map(unquote, segments), strict=True):
        if "{" not in template:
            if template != segment:
                return None
        elif found := re.fullmatch(_pattern(template, "(.+?)"), segment[:300]):
            arguments |= zip(_VARIABLE.findall(template), found.groups(), strict=True)
        else:
            return None
    return arguments


def _bases(root: dict[str, Any], item: dict[str, Any], method: str) -> Iterator[str]:
    """A pattern for the path of each server."""
    servers = (item.get(method) or {}).get("servers") or item.get("servers") or root.get("servers")
    for server in servers or [{"url": root.get("basePath", "")}]:
        path = re.sub(r"^(?:[^/]*//[^/]*|\{[^/]*)", "", str(server.get("url", ""))).strip("/")
        yield _pattern(f"/{path}" if path else "", ".+")


def _pattern(template: str, variable: str) -> str:
    return variable.join(map(re.escape, _VARIABLE.split(template)[::2]))

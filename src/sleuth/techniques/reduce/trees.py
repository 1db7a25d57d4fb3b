"""JSON, XML and source code as trees of byte ranges. Nothing here recurses, so no input is too deep."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from xml.parsers import expat

from sleuth.codebase.syntax import is_well_formed, parse_in_time

_LARGE_BYTES, _DEPTH_IF_LARGE = 2 * 1024**2, 3
"""Of a large document only the top is needed, until most of it is gone."""
_JSON_TOKEN = re.compile(rb'"(?>[^"\\]++|\\.)*+"|[\[\]{}:]|[^\s\[\]{}:,"]++', re.DOTALL)
_XML_TOKEN = re.compile(
    rb"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<(?>[^<>"']++|"[^"]*+"|'[^']*+')*+>|[^<\s](?:[^<]*[^<\s])?""", re.DOTALL
)
_ATTRIBUTE = re.compile(rb"""\s++[^\s=<>]++\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")


@dataclass(slots=True, eq=False)
class Node:
    start: int
    end: int
    value: int
    """Where it starts without its label, such as a JSON member's key."""
    children: list["Node"] = field(default_factory=list)
    is_separated: bool = True
    """Whether what stands between two children goes with one of them, as a comma does."""


Parse = Callable[[bytes], Node | None]


def json_tree(data: bytes) -> Node:
    """Of valid JSON, or several such values."""
    limit = _DEPTH_IF_LARGE if len(data) > _LARGE_BYTES else len(data)
    stack = [Node(0, len(data), 0)]
    key: int | None = None
    hidden = 0
    for token in _JSON_TOKEN.finditer(data):
        start, end = token.span()
        sign = data[start]
        if hidden:
            hidden += (sign in b"[{") - (sign in b"]}")
            if not hidden:
                stack[-1].children[-1].end = end
        elif sign in b"]}":
            if len(stack) > 1:
                stack.pop().end = end
        elif sign == ord(":"):
            key = stack[-1].children.pop().start if stack[-1].children else None
        else:
            node, key = Node(start if key is None else key, end, start), None
            stack[-1].children.append(node)
            if sign in b"[{" and len(stack) < limit:
                stack.append(node)
            elif sign in b"[{":
                hidden = 1
    return stack[0]


def is_json(data: bytes) -> bool:
    try:
        json.loads(data.decode(errors="replace"), parse_int=len, parse_float=len, object_pairs_hook=len)
    except RecursionError:
        return data.count(b"[") + data.count(b"{") == data.count(b"]") + data.count(b"}")
    except ValueError:
        return False
    return True


def is_json_lines(data: bytes) -> bool:
    return bool(data.strip()) and all(is_json(each) for each in data.split(b"\n") if each.strip())


def xml_tree(data: bytes) -> Node:
    stack = [Node(0, len(data), 0, is_separated=False)]
    for token in _XML_TOKEN.finditer(data):
        text, (start, end) = token[0], token.span()
        if text.startswith(b"</"):
            if len(stack) > 1:
                stack.pop().end = end
            continue
        node = Node(start, end, start, is_separated=False)
        stack[-1].children.append(node)
        if text.startswith(b"<") and text[1:2] not in b"!?":
            node.children += (Node(*each.span(), each.start()) for each in _ATTRIBUTE.finditer(data, start, end))
            if not text.endswith(b"/>"):
                stack.append(node)
    return stack[0]


def is_xml(data: bytes) -> bool:
    parser = expat.ParserCreate("utf-8")
    # With a default handler, entities are not expanded.
    parser.DefaultHandler = lambda text: None
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError):
        return False
    return True


def source_tree(grammar: str, data: bytes) -> Node | None:
    if len(data) > _LARGE_BYTES or (parsed := parse_in_time(grammar, data)) is None:
        return None
    root = Node(0, len(data), 0)
    waiting = [(root, parsed.root_node)]
    while waiting:
        node, source = waiting.pop()
        for child in source.named_children:
            node.children.append(Node(child.start_byte, child.end_byte, child.start_byte))
            if "string" not in child.type:
                waiting.append((node.children[-1], child))
    return root


def is_source(grammar: str, data: bytes) -> bool:
    return len(data) <= _LARGE_BYTES and is_well_formed(grammar, data)

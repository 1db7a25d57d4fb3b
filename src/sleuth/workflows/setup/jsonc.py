"""Edits JSON that may have comments and trailing commas, and leaves every other character as it is."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

_TOKEN = re.compile(
    r"""(?P<space>[ \t\r\n]++)
    | (?P<comment>//[^\r\n]*+|/\*.*?\*/)
    | (?P<scalar>"(?>[^"\\\r\n]++|\\.)*+"|-?\d[\d.eE+-]*+|true|false|null)
    | (?P<mark>[][{}:,])""",
    re.VERBOSE | re.DOTALL,
)
_INDENT = re.compile(r"""^[ \t]++(?=["{\[])""", re.MULTILINE)
_MOST_DEPTH = 100


@dataclass(slots=True)
class Node:
    value: Any
    start: int
    end: int
    children: "dict[str | int, Node]" = field(default_factory=dict)
    """Of two members with one name, the later counts, as in the clients."""
    last_end: int | None = None
    """Where its last child ends."""
    has_trailing_comma: bool = False


class Document:
    """Raises ValueError, which names the line, for a text that is not JSON. One with no value is an empty object."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
        indent = _INDENT.search(text.replace("\r", "\n"))
        self._unit = indent[0] if indent else "  "
        if _Parser(text).is_empty():
            text = (text.rstrip() + self._newline if text.strip() else "") + "{}" + self._newline
        self._load(text)

    def get(self, *path: str | int) -> Any:
        node = self._node(path)
        return node.value if node else None

    def put(self, path: tuple[str | int, ...], value: Any) -> None:
        """Objects on the way are created. The position after an array's last appends to it."""
        if node := self._node(path):
            written = self._written(value, self._margin(node.start), inline=False)
            self._load(self.text[: node.start] + written + self.text[node.end :])
        elif (parent := self._node(path[:-1])) and parent.value is not None:
            self._add(parent, f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else "", value)
        else:
            self.put(path[:-1], {path[-1]: value} if isinstance(path[-1], str) else [value])

    def _load(self, text: str) -> None:
        parser = _Parser(text)
        self.text, self._root = text, parser.document()
        self.is_strict = parser.is_strict

    def _node(self, path: tuple[str | int, ...]) -> Node | None:
        node: Node | None = self._root
        for key in path:
            node = node.children.get(key) if node else None
        return node

    def _add(self, parent: Node, label: str, value: Any) -> None:
        text, closing = self.text, parent.end - 1
        # After any comment that follows the last child, so that the comment stays on its line.
        at = len(text[:closing].rstrip(" \t\r\n"))
        comma = "," * parent.has_trailing_comma
        margin = self._margin(parent.start)
        if parent.last_end and not re.search("[\r\n]", text[parent.start : parent.end]):
            added, rest = f" {label}{self._written(value, '', inline=True)}{comma}", text[at:]
        else:
            inner = max((self._margin(each.start) for each in parent.children.values()), key=len, default="")
            inner = inner if len(inner) > len(margin) else margin + self._unit
            added = f"{self._newline}{inner}{label}{self._written(value, inner, inline=False)}{comma}"
            rest = text[at:] if re.search("[\r\n]", text[at:closing]) else self._newline + margin + text[closing:]
        head = text[:at]
        if parent.last_end and not comma:
            head = f"{head[: parent.last_end]},{head[parent.last_end :]}"
        self._load(head + added + rest)

    def _margin(self, at: int) -> str:
        line = self.text[max(self.text.rfind("\n", 0, at), self.text.rfind("\r", 0, at)) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _written(self, value: Any, margin: str, *, inline: bool) -> str:
        return json.dumps(value, indent=None if inline else self._unit).replace("\n", self._newline + margin)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self.is_strict = True
        self._tokens = self._scanned()
        self._token = next(self._tokens, None)

    def is_empty(self) -> bool:
        return self._token is None

    def document(self) -> Node:
        root = self._value(0)
        if self._token:
            self._refuse("the end of the file")
        return root

    def _scanned(self) -> Iterator[re.Match[str]]:
        at = 0
        while at < len(self._text):
            token = _TOKEN.match(self._text, at)
            if token is None:
                raise ValueError(f"line {self._line(at)} has something that is not JSON")
            at = token.end()
            self.is_strict &= token.lastgroup != "comment"
            if token.lastgroup in ("scalar", "mark"):
                yield token

    def _take(self, *marks: str) -> re.Match[str] | None:
        token = self._token
        if token is None or (token[0] not in marks if marks else token.lastgroup != "scalar"):
            return None
        self._token = next(self._tokens, None)
        return token

    def _value(self, depth: int) -> Node:
        if depth > _MOST_DEPTH:
            self._refuse("less nesting")
        if opening := self._take("{", "["):
            return self._container(opening, depth)
        token = self._take() or self._refuse("a value")
        try:
            return Node(json.loads(token[0]), token.start(), token.end())
        except ValueError:
            raise ValueError(f"line {self._line(token.start())} has a malformed string or number") from None

    def _container(self, opening: re.Match[str], depth: int) -> Node:
        is_object = opening[0] == "{"
        node, closer = Node(None, opening.start(), 0), "}" if is_object else "]"
        while not (closing := self._take(closer)):
            if node.last_end and not node.has_trailing_comma:
                self._refuse(f"a comma or '{closer}'")
            key = self._name() if is_object else len(node.children)
            node.children[key] = child = self._value(depth + 1)
            node.last_end, node.has_trailing_comma = child.end, bool(self._take(","))
        self.is_strict &= not node.has_trailing_comma
        values = {key: child.value for key, child in node.children.items()}
        node.value, node.end = values if is_object else list(values.values()), closing.end()
        return node

    def _name(self) -> str:
        if self._token is None or not self._token[0].startswith('"'):
            self._refuse("a name in double quotes")
        name = self._value(0).value
        if not self._take(":"):
            self._refuse("a colon")
        return str(name)

    def _refuse(self, wanted: str) -> NoReturn:
        raise ValueError(f"line {self._line(self._token.start() if self._token else len(self._text))} needs {wanted}")

    def _line(self, at: int) -> int:
        return self._text.count("\n", 0, at) + 1

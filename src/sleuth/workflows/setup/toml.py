"""Edits TOML as text. An edit is taken only if the result parses to exactly the data that was meant."""

import copy
import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

_MOST_TRIES = 200


class Document:
    """Has the part of `jsonc.Document` that a server's entry needs. Raises ValueError for what it cannot do."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self.text = text
        try:
            self._data = _parsed(text)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None

    def get(self, *path: str | int) -> Any:
        found: Any = self._data
        for key in path:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def put(self, path: tuple[str | int, ...], value: Any) -> None:
        """Adds a table or a key, replaces a string, or appends to an array of strings."""
        meant = copy.deepcopy(self._data)
        parent: Any = meant
        for key in path[:-1]:
            parent = parent.setdefault(key, {})
        if isinstance(parent, list):
            tries = self._in_place_of(parent[-1], f"{{}}, {_value(value)}")
            parent.append(value)
        else:
            if path[-1] in parent:
                tries = self._in_place_of(parent[path[-1]], _value(value))
            else:
                tries = self._with_table(path, value) if isinstance(value, dict) else self._with_key(path, value)
            parent[path[-1]] = value
        for _, text in zip(range(_MOST_TRIES), tries, strict=False):
            try:
                if _parsed(text) == meant:
                    self.text, self._data = text, meant
                    return
            except ValueError:
                continue
        raise ValueError(f"'{'.'.join(map(str, path[:2]))}' is written in a form that Sleuth cannot edit")

    def _with_table(self, path: tuple[str | int, ...], fields: dict[str, Any]) -> Iterator[str]:
        text, newline = self.text, self._newline
        gap = "" if not text.strip() or text.endswith(newline * 2) else newline * (1 if text.endswith("\n") else 2)
        yield text + gap + table(path, fields).replace("\n", newline)
        # An inline table takes no header later on.
        pairs = ", ".join(f"{key} = {_value(value)}" for key, value in fields.items())
        for opening in re.finditer(rf"""{path[0]}["']?[ \t]*+=[ \t]*+\{{""", text):
            for comma in (",", " "):
                yield f"{text[: opening.end()]} {path[-1]} = {{ {pairs} }}{comma}{text[opening.end() :]}"

    def _with_key(self, path: tuple[str | int, ...], value: Any) -> Iterator[str]:
        for header in re.finditer(rf"""{path[-2]}["']?[ \t]*+\][^\n]*+\n""", self.text):
            yield f"{self.text[: header.end()]}{path[-1]} = {_value(value)}{self._newline}{self.text[header.end() :]}"

    def _in_place_of(self, old: str, new: str) -> Iterator[str]:
        """A leading `{}` in `new` stands for the old string, as it was written."""
        for found in re.finditer(f"{re.escape(_value(old))}|'{re.escape(old)}'", self.text):
            written = found[0] + new[2:] if new.startswith("{}") else new
            yield self.text[: found.start()] + written + self.text[found.end() :]


def table(path: tuple[str | int, ...], fields: dict[str, Any]) -> str:
    return f"[{'.'.join(map(str, path))}]\n" + "".join(f"{key} = {_value(value)}\n" for key, value in fields.items())


def _value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _parsed(text: str) -> dict[str, Any]:
    """Floats stay text, since a `nan` would not equal itself."""
    return tomllib.loads(text, parse_float=str)

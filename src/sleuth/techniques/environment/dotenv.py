"""Reads variables as people write them down: `.env` files, and the output of env, printenv, export -p and set."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_NAME = r"[A-Za-z_][\w.-]{0,200}+"
_START = re.compile(rf"[ \t]*+(?:(?:export|declare -\w++|typeset -\w++)[ \t]++)?({_NAME})(?:[ \t]*+=|:[ ]|(?=\n|\Z))")
_PIECE = re.compile(r"""'([^']*+)'|"((?>[^"\\]|\\.)*+)"|`([^`]*+)`|\$'((?>[^'\\]|\\.)*+)'|\\(')""", re.DOTALL)
_UNCAPTURED_PIECE = r"""'[^']*+'|"(?>[^"\\]|\\.)*+"|`[^`]*+`|\$'(?>[^'\\]|\\.)*+'|\\'"""
_QUOTED = re.compile(rf"[ \t]*+((?>{_UNCAPTURED_PIECE})++)[ \t]*+;?[ \t]*+(?:#[^\n]*+)?(?=\n|\Z)", re.DOTALL)
_ARMOURED = re.compile(r"-----BEGIN [^\n]*+\n(?>[\w+/=:, ]*+\n)*+(?:-----END [^\n]*+)?")
_SPECIAL = re.compile(r"\\(.)|\$\{(\w++)(?:(:?-)([^{}]*+))?\}|\$([A-Z_][A-Z0-9_]*+)", re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\", "$": "$", "`": "`", "\n": ""}
_PRINTED = re.compile(r"^([A-Za-z_][\w.()%-]{0,200}+)=", re.MULTILINE)
_OF_A_SHELL = frozenset("PWD SHLVL _ HOME HOSTNAME SYSTEMROOT".split())
_MAX_VALUE_CHARS = 1024**2


@dataclass(frozen=True, slots=True)
class Listed:
    variables: dict[str, str]
    is_complete: bool
    """A whole environment. Otherwise it is meant to be laid over one."""
    unread: tuple[int, ...] = ()
    """The numbers of the lines that are no assignments."""


def parse(text: str, outer: Mapping[str, str]) -> Listed:
    """`outer` gives what `${NAME}` stands for where the text does not."""
    if "\0" in text:
        pairs = (each.partition("=") for each in text.split("\0"))
        return Listed({name: value for name, sign, value in pairs if sign and _PRINTED.match(f"{name}=")}, True)
    text = text if "\n" in text else text.replace("\r", "\n")
    printed = _as_printed(text)
    if _is_whole(printed) and not re.search(r"^(?:#|export )", text) and "$PATH" not in printed.get("PATH", ""):
        return Listed(printed, True)
    variables, unread = _as_written(text, outer)
    is_exported = _is_whole(variables) and not re.search(r"\$\{?PATH\b", text)
    return Listed(variables, is_exported, unread)


def _is_whole(variables: Mapping[str, str]) -> bool:
    names = {name.upper() for name in variables}
    return "PATH" in names and not names.isdisjoint(_OF_A_SHELL)


def _as_printed(text: str) -> dict[str, str]:
    """Nothing is quoted, and a value runs on to the next name. A key's last line may look like one."""
    masked = _ARMOURED.sub(lambda block: block[0].replace("=", " "), text)
    starts = list(_PRINTED.finditer(masked))
    ends = [*(each.start() for each in starts[1:]), len(text)]
    return {each[1]: text[each.end() : end].removesuffix("\n") for each, end in zip(starts, ends, strict=False)}


def _as_written(text: str, outer: Mapping[str, str]) -> tuple[dict[str, str], tuple[int, ...]]:
    variables: dict[str, str] = {}
    unread, position, number = [], 0, 1
    while position < len(text):
        end = _line_end(text, position)
        start, line = _START.match(text, position), text[position:end].strip()
        if start and start[0].endswith(("=", ": ")) and (start[0].endswith("=") or start[1].isupper()):
            variables[start[1]], end = _value(text, start.end(), _Scope(variables, outer))
        elif line and not line.startswith(("#", "set -", "set +")) and not (start and " " in line and "=" not in line):
            unread.append(number)
        number += text.count("\n", position, end + 1)
        position = end + 1
    return variables, tuple(unread)


@dataclass(frozen=True, slots=True)
class _Scope:
    own: Mapping[str, str]
    outer: Mapping[str, str]

    def expanded(self, text: str, escapes: Mapping[str, str]) -> str:
        room = _MAX_VALUE_CHARS

        def replaced(found: re.Match[str]) -> str:
            nonlocal room
            if found[1] is not None:
                return escapes.get(found[1], found[0])
            name = found[2] or found[5]
            value = self.own.get(name, self.outer.get(name))
            if found[3] and (value is None or (found[3] == ":-" and not value)):
                return found[4]
            room -= len(value or "")
            # A password may hold a dollar sign, and a name that is unknown here may be known where the file is used.
            return found[0] if value is None or room < 0 else value

        return _SPECIAL.sub(replaced, text)


def _value(text: str, start: int, scope: _Scope) -> tuple[str, int]:
    if quoted := _QUOTED.match(text, start):
        return "".join(_piece(each, scope) for each in _PIECE.finditer(quoted[1])), quoted.end()
    if block := _ARMOURED.match(text, start + text.startswith(('"', "'"), start)):
        return block[0].rstrip(), block.end() - block[0].endswith("\n")
    end = _line_end(text, start)
    return scope.expanded(re.split(r"\s#", text[start:end], maxsplit=1)[0].strip(), {"$": "$"}), end


def _piece(found: re.Match[str], scope: _Scope) -> str:
    if found[2] is not None:
        return scope.expanded(found[2], _ESCAPES)
    if found[4] is not None:
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), found[4])
    return found[1] or found[3] or found[5] or ""


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end

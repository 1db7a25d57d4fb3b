"""Errors that new code catches and drops."""

import re
from collections.abc import Iterator, Mapping

from sleuth.repair.audit.tokens import Tokens, is_name, of_line, spelled

_HANDLER = re.compile(r"(?:^|\} ?)(?:except|catch|rescue)\b(?!\.)")
_BROAD = frozenset("Exception BaseException Throwable RuntimeException StandardError Error".split())
_PASSES_ON = frozenset("raise throw reject panic exit Exit abort Fatal Fatalf next callback cb done".split())
_IDLE = re.compile(r"(?:pass|continue|break|\. ?\. ?\.|return(?: (?:None|null|nil|undefined))?|nil|end|[{} ]*+)$")
_GO_DROPS = re.compile(r"_ = err\b|(?:\w++, )?_ :?= (?!range\b)[\w.]++\(")
_DROPS = re.compile(
    r"^let _ = .{0,200}\(|\.ok\(\)$"
    r"|\.catch\(\(?\w*+\)? ?=> ?(?:\{\}|null|undefined)\)"
    r"|\brescue nil\b|\bErr\(_\) => (?:\{\}|\(\))|^if err != nil \{\}"
    r"|2 ?> ?/ ?dev ?/ ?null \|\| true"
)
_MOST_LINES = 30


def swallowed(path: str, text: str, added: Mapping[int, Tokens], errors: set[str]) -> Iterator[tuple[int, str]]:
    """The line and a sentence for each. `errors` are the types of the failures that the change cures."""
    lines = text.split("\n")
    for line, tokens in added.items():
        code = spelled('""' if each.endswith('"') else each for each in tokens)
        body = list(_body(lines, line))
        passes_on = any(_PASSES_ON.intersection(each) for each in (tokens, *body))
        if handler := _HANDLER.search(code):
            head, _, rest = code[handler.end() :].partition("{" if "{" in code[handler.end() :] else ":")
            caught = {each for each in of_line(head.partition(" as ")[0].partition("=>")[0]) if each[0].isupper()}
            is_idle = all(_IDLE.match(each) for each in (rest.strip(), *map(spelled, body)))
            if not passes_on and (message := _of_handler(caught, errors, is_idle=is_idle)):
                yield line, message
        elif "suppress" in tokens and tokens[0] == "with":
            yield line, "The code now suppresses an error."
        elif "recover" in tokens and path.endswith(".go"):
            if not passes_on and not any("err" in each and "=" in each for each in body):
                yield line, "The code now recovers from a panic and drops it."
        elif _DROPS.search(code) or (path.endswith(".go") and _GO_DROPS.match(code)):
            yield line, "The code now discards an error."
        elif code == "if err != nil {" and path.endswith(".go") and body[:1] and _drops_error(body[0]):
            yield line, "The code now returns success after an error."


def _of_handler(caught: set[str], errors: set[str], *, is_idle: bool) -> str | None:
    if own := sorted(caught & errors):
        return f"The code now catches {own[0]}, the failure's own error, and does not raise it again."
    if not caught or caught & _BROAD:
        return "The code now catches every error and does not raise it again."
    return f"The code now catches {min(caught)} and does nothing about it." if is_idle else None


def _drops_error(tokens: Tokens) -> bool:
    return tokens[0] == "return" and tokens[-1] == "nil" and not any(map(is_name, tokens[1:]))


def _body(lines: list[str], line: int) -> Iterator[Tokens]:
    """The lines that are indented under this one."""
    indent = _indent(lines[line - 1]) if line <= len(lines) else 0
    for each in lines[line : line + _MOST_LINES]:
        if tokens := of_line(each):
            if _indent(each) <= indent:
                return
            yield tokens


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

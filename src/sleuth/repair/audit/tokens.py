"""Code as tokens, in which layout, comments and the style of quotes leave no trace."""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from sleuth.codebase.changes.ends import shared_ends

Tokens = tuple[str, ...]

OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")
BODY = "…"
"""Stands for a function's body or a table's rows, which are steps of their own."""
CONSTANTS = frozenset("True False None true false null nil undefined".split())

_SHORT = 60
_TOKEN = re.compile(
    r"""(?P<comment>(?<!\S)(?://|#(?![\[{!])).*+|/\*.{0,500}?\*/)|"(?>[^"\\]|\\.)*+"|'(?>[^'\\]|\\.)*+'"""
    r"|\d++(?>\.\d++)?\w*+|[\w$]++|[=!]==?|[<>]=|&&|\|\||::|=>|->|:=|\S"
)
_NUMBER = re.compile(r"-?\.?\d")
_WORD = re.compile(r"[^\W\d][\w$]*+")
_PART = re.compile(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])")
_TIGHT_BEFORE = frozenset(". ?. , ) ] } : ; :: ++ --".split())
_TIGHT_AFTER = frozenset(". ?. ( [ { @ ! :: # ...".split())
_KEYWORDS = frozenset("assert in not and or is if return await yield with for while of range else".split())


def of_line(line: str) -> Tokens:
    """For a language with no outline of its own."""
    found = (each[0] for each in _TOKEN.finditer(line) if not each["comment"])
    return tidied(f'"{each[1:-1]}"' if each[0] == "'" and len(each) > 1 else each for each in found)


def tidied(tokens: Iterable[str]) -> Tokens:
    """Without trailing commas and semicolons, and with each negative number as one token."""
    kept: list[str] = []
    for token in tokens:
        if token in CLOSERS and kept and kept[-1] in (",", ";"):
            kept.pop()
        if is_number(token) and kept[-1:] == ["-"] and not (len(kept) > 1 and _ends_a_value(kept[-2])):
            kept[-1] += token
        else:
            kept.append(token)
    return tuple(kept[:-1] if kept[-1:] == [";"] else kept)


def is_string(token: str) -> bool:
    return len(token) > 1 and token[-1] == '"'


def is_number(token: str) -> bool:
    return bool(_NUMBER.match(token))


def is_literal(token: str) -> bool:
    return is_string(token) or is_number(token) or token in CONSTANTS


def is_name(token: str) -> bool:
    return token.replace("$", "_").isidentifier() and token not in CONSTANTS and token not in _KEYWORDS


def content(token: str) -> str:
    return token.partition('"')[2][:-1] if is_string(token) else token


def number(tokens: Tokens) -> float | None:
    try:
        return float(tokens[0]) if len(tokens) == 1 and is_number(tokens[0]) else None
    except ValueError:
        return None


def names(tokens: Tokens) -> Iterator[str]:
    """Those in strings too: fixtures and mocks are asked for by name, and templates hold expressions."""
    for token in tokens:
        if is_name(token) or (is_string(token) and content(token).isidentifier()):
            yield content(token)
        elif is_string(token) and "{" in token:
            yield from _WORD.findall(token)


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def parts_of(name: str) -> set[str]:
    return {each.lower() for each in _PART.findall(name)}


def outermost(tokens: Tokens) -> Iterator[tuple[int, str]]:
    """Those outside all brackets, with the outermost brackets themselves."""
    depth = 0
    for at, token in enumerate(tokens):
        depth -= token in CLOSERS
        if depth <= 0:
            yield at, token
        depth += token in OPENERS


def split(tokens: Tokens, separators: Collection[str] = (",",)) -> list[Tokens]:
    cuts = [-1, *(at for at, token in outermost(tokens) if token in separators), len(tokens)]
    return [tokens[start + 1 : end] for start, end in pairwise(cuts)] if tokens else []


def calls(tokens: Tokens) -> Iterator[tuple[Tokens, list[Tokens]]]:
    """Each link of a chain such as `a.b(x).c(y)`: what stands before its arguments, and the arguments."""
    start = opened = 0
    for at, token in outermost(tokens):
        if token == "(":
            opened = at
        elif token == ")":
            yield tokens[start:opened], split(tokens[opened + 1 : at])
            start = at + 1


def assignment(tokens: Tokens) -> tuple[Tokens, Tokens] | None:
    """Its target and its value."""
    at = next((at for at, token in outermost(tokens) if token in ("=", ":=", "+=", "-=", "*=")), None)
    if not at or tokens[0] in ("for", "if", "while", "assert", "with"):
        return None
    return tuple(each for each in tokens[:at] if each not in ("const", "let", "var", "mut")), tokens[at + 1 :]


def spelled(tokens: Iterable[str]) -> str:
    text: list[str] = []
    last, depth = "(", 0
    for token in tokens:
        is_applied = token in ("(", "[", "!") and _ends_a_value(last)
        is_keyword = depth > 0 and "=" in (token, last)
        is_tight = token in _TIGHT_BEFORE or last in _TIGHT_AFTER or is_applied or is_keyword
        text.append(token if is_tight else f" {token}")
        last, depth = token, depth + (token == "(") - (token == ")")
    return "".join(text)


def differing(old: Tokens, new: Tokens) -> tuple[Tokens, Tokens]:
    """What is left of each without their common start and end."""
    start, end = shared_ends(old, new)
    return old[start : len(old) - end], new[start : len(new) - end]


def values(old: Tokens, new: Tokens, *, whole: bool = False) -> tuple[str, str]:
    """The two values in which they differ. With `whole`, short ones are given entire."""
    one, other = differing(old, new)
    is_short = whole and max(len(spelled(old)), len(spelled(new))) <= _SHORT
    if is_short or not (one and other and _is_balanced(one) and _is_balanced(other)):
        one, other = old, new
    return spelled(one), spelled(other)


def edits(old: Tokens, new: Tokens) -> list[tuple[Tokens, Tokens]]:
    """Each run of tokens that went, with the run that came in its place."""
    one, other = differing(old, new)
    if len(one) * len(other) > 250_000:
        return [(one, other)]
    found = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    return [(one[a:b], other[c:d]) for tag, a, b, c, d in found if tag != "equal"]


def likeness(old: Tokens, new: Tokens) -> float:
    """From 0 to 1. Signs are left out, since all code shares them."""
    one, other = ([each for each in side if each[-1].isalnum() or is_string(each)] for side in (old, new))
    return SequenceMatcher(None, one, other, autojunk=False).quick_ratio()


def _ends_a_value(token: str) -> bool:
    return token in CLOSERS or is_name(token) or is_literal(token)


def _is_balanced(tokens: Tokens) -> bool:
    depth = 0
    for token in tokens:
        depth += (token in OPENERS) - (token in CLOSERS)
        if depth < 0:
            return False
    return depth == 0

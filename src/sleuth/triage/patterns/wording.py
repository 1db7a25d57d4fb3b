"""An error's wording: fixed text with blanks in it.

It is no regular expression, since projects write wordings too. A blank is bounded, and is never tried again once the
fixed text after it has fitted, so no wording can take more than linear time.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

MAX_WORDING_CHARS = 300
MAX_BLANK_CHARS = 300
LEAST_FIXED_CHARS = 4

_TOKEN = re.compile(r"\{\{|\}\}|\{[^{}]*+\}|[{}]|[^{}]++")
_BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*+\}")
_WHOLE_WORD = re.compile(r"(?<![\w\0])\w++(?!\0)")
_WORD = re.compile(r"\w++")
_NAMED = re.compile(r"\{([a-z][a-z0-9_]*+|_)(?::([^\s|].*))?\}")
_PIECE = re.compile(r"\s++|.")

_QUOTES = "'\"`‘’“”"
_OPEN_ENDED = {
    "word": rf"[^\s{_QUOTES}]{{1,{MAX_BLANK_CHARS}}}(?!(?<=\\)[{_QUOTES}])",
    "text": rf"[^\n]{{1,{MAX_BLANK_CHARS}}}?",
    "gap": rf"[^\n]{{0,{MAX_BLANK_CHARS}}}?",
}
_BLANKS = {**_OPEN_ENDED, "number": r"(?<!\d)\d{1,20}+", "upper": r"(?<!\w)(?-i:[A-Z][A-Z0-9_]{1,99}+)"}
_NOT_INSIDE_A_WORD = r"(?:(?<!\w)|(?!\w))"


class _Part(NamedTuple):
    kind: str
    """"fixed", or the kind of blank."""
    name: str = "_"
    options: tuple[str, ...] = ("",)
    """The fixed texts that it stands for, longest first."""


class Vocabulary:
    """The words of a text. They rule out most wordings before any is parsed."""

    def __init__(self, text: str) -> None:
        self._words = words_in(text)
        self._joined = " ".join(self._words)

    def admits(self, source: str) -> bool:
        """False only if the wording with this source cannot match the text."""
        return self._words.issuperset(_cues_of(source)) and self.fits(Wording(source))

    def fits(self, wording: "Wording") -> bool:
        return wording.cues <= self._words and wording.may_be_in(self._joined)


@dataclass(frozen=True, slots=True)
class Found:
    start: int
    end: int
    captures: dict[str, str]
    weight: int
    """How many characters were fixed text. Of two wordings that match, the heavier is the more specific."""


class Wording:
    """Raises ValueError, with the cause, for a source that is not well formed."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_WORDING_CHARS:
            raise ValueError(f"is longer than {MAX_WORDING_CHARS} characters")
        self.source = source
        self._parts = [_part(token) for token in _TOKEN.findall(source.removeprefix("^").removesuffix("$"))]
        self.names = [part.name for part in self._parts if part.name != "_"]
        if repeated := next((name for name in self.names if self.names.count(name) > 1), None):
            raise ValueError(f"has two blanks named '{repeated}'")
        if any({one.kind, other.kind} <= _OPEN_ENDED.keys() for one, other in pairwise(self._parts)):
            raise ValueError("has two blanks with no fixed text between them")
        if sum(len(part.options[-1].strip()) for part in self._parts) < LEAST_FIXED_CHARS:
            raise ValueError(f"has fewer than {LEAST_FIXED_CHARS} characters of fixed text")

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset(_cues_of(self.source))

    def may_be_in(self, lowered: str) -> bool:
        """A test that is far cheaper than compiling: each fixed part leaves its longest word in a text that matches."""
        return all(any(word in lowered for word in words) for words in self._longest_words)

    def search(self, text: str) -> Found | None:
        match = self._expression.search(text) if self.may_be_in(text.lower()) else None
        if not match:
            return None
        captures = {name: value.strip() for name, value in match.groupdict().items() if value.strip()}
        blanks = (match[index] for index, part in enumerate(self._parts, start=1) if part.kind != "fixed")
        return Found(*match.span(), captures, _ink(match[0]) - sum(map(_ink, blanks)))

    @cached_property
    def _longest_words(self) -> list[list[str]]:
        words = ([max(_WORD.findall(one.lower()), key=len, default="") for one in part.options] for part in self._parts)
        return [each for each in words if all(each)]

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        start = r"^[ \t]{0,200}+" if self.source.startswith("^") else _NOT_INSIDE_A_WORD
        if self._parts[0].kind == "word":
            start += rf"(?<![^\s{_QUOTES}(\[])"
        last = self._parts[-1].kind
        if self.source.endswith("$") or last in ("text", "gap"):
            end = r"(?=[ \t]{0,200}+$)"
        else:
            # A word at the end leaves out the punctuation of the sentence around it.
            end = r"(?<![.,;:!)\]])(?!\w)" if last == "word" else _NOT_INSIDE_A_WORD
        # Each open-ended blank starts an atomic group, which holds it and the fixed text after it.
        body = "".join(f")(?>{_group(part)}" if part.kind in _OPEN_ENDED else _group(part) for part in self._parts)
        return re.compile(f"{start}(?>{body}{end})", re.IGNORECASE | re.MULTILINE)


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _cues_of(source: str) -> list[str]:
    """The whole words that a text must hold for the wording to match it."""
    return _WHOLE_WORD.findall(_BRACES.sub(lambda match: " " if match[0] in ("{{", "}}") else "\0", source.lower()))


def _part(token: str) -> _Part:
    if token in ("{", "}"):
        raise ValueError(f"has an unmatched '{token}' (write '{token * 2}' for the character)")
    if token in ("{{", "}}"):
        return _Part("fixed", options=(token[0],))
    if not token.startswith("{"):
        return _Part("fixed", options=(token,))
    if token == "{...}":
        return _Part("gap")
    named = _NAMED.fullmatch(token)
    name, inside = (named[1], named[2] or "word") if named else ("_", token[1:-1])
    if "|" in inside:
        return _Part("fixed", name, tuple(sorted(inside.split("|"), key=len, reverse=True)))
    if not named or inside not in _BLANKS.keys() - {"gap"}:
        raise ValueError(f"has {token}, which is none of name, name:text, name:number, name:upper, a|b and ...")
    return _Part(inside, name)


def _group(part: _Part) -> str:
    expression = _BLANKS.get(part.kind) or f"(?>{'|'.join(map(_fixed, part.options))})"
    return f"({expression})" if part.name == "_" else f"(?P<{part.name}>{expression})"


def _fixed(text: str) -> str:
    """Tools differ in their quotation marks and their padding, and a log may escape the marks."""
    return "".join(
        r"\s{1,200}+" if piece.isspace() else rf"\\?+[{_QUOTES}]" if piece in _QUOTES else re.escape(piece)
        for piece in _PIECE.findall(text)
    )


def _ink(text: str) -> int:
    return len("".join(text.split()))

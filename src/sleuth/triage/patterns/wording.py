"""An error's wording: fixed text with blanks in it.

It is no regular expression, since projects write wordings too. A blank ends at the first place where the fixed text
after it fits, and is never tried again, so no wording can take more than linear time.
"""

import re
from functools import cached_property

MAX_WORDING_CHARS = 300
MAX_BLANK_CHARS = 300
LEAST_FIXED_CHARS = 4

_TOKEN = re.compile(r"\{\{|\}\}|\{[^{}]*+\}|[{}]|[^{}]++")
_BRACES = re.compile(r"\{[^{}]*+\}")
_WHOLE_WORD = re.compile(r"(?<![\w\0])\w++(?!\0)")
_WORD = re.compile(r"\w++")
_BLANK = re.compile(r"(?:([a-z_][a-z0-9_]*+)(?::(.+))?)")
_FIXED = re.compile(r"\s++|.", re.DOTALL)

_QUOTES = "'\"`‘’“”"
_OPEN_ENDED = {
    "word": rf"[^\s{_QUOTES}]{{1,{MAX_BLANK_CHARS}}}",
    "text": rf"[^\n]{{1,{MAX_BLANK_CHARS}}}?",
    "gap": rf"[^\n]{{0,{MAX_BLANK_CHARS}}}?",
}
_NUMBER = r"(?<!\d)\d{1,20}+"


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def cues_of(source: str) -> list[str]:
    """The words that a text must hold for the wording to match it."""
    return _WHOLE_WORD.findall(_BRACES.sub("\0", source.replace("{{", " ").lower()))


class Wording:
    """Raises ValueError, with the cause, for a source that is not well formed."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_WORDING_CHARS:
            raise ValueError(f"is longer than {MAX_WORDING_CHARS} characters")
        self.source = source
        self.cues = frozenset(cues_of(source))
        self.names: list[str] = []
        self.weight = 0
        """How many characters it fixes. Of two that match, the heavier is the more specific."""
        self._parts = [self._part(token) for token in _TOKEN.findall(source.removeprefix("^").removesuffix("$"))]
        if self.weight < LEAST_FIXED_CHARS:
            raise ValueError(f"has fewer than {LEAST_FIXED_CHARS} characters of fixed text")

    def search(self, text: str) -> re.Match[str] | None:
        return self._expression.search(text)

    def _part(self, token: str) -> tuple[str, str]:
        """The token's kind and its expression."""
        if token in ("{", "}"):
            raise ValueError(f"has an unmatched '{token}' (write '{token * 2}' for the character)")
        if token in ("{{", "}}") or not token.startswith("{"):
            text = token[0] if token in ("{{", "}}") else token
            self.weight += len(text.strip())
            return "fixed", _fixed(text)
        if token == "{...}":
            return "gap", _OPEN_ENDED["gap"]
        blank = _BLANK.fullmatch(token[1:-1])
        name, kind = (blank[1], blank[2] or "word") if blank else ("_", token[1:-1])
        if "|" in kind:
            choices = sorted(kind.split("|"), key=len, reverse=True)
            self.weight += len(choices[-1])
            kind, expression = "fixed", f"(?>{'|'.join(map(_fixed, choices))})"
        elif blank and kind in ("word", "text", "number"):
            expression = _OPEN_ENDED.get(kind, _NUMBER)
        else:
            raise ValueError(f"has {token}, which is not a name, name:text, name:number, a|b or ...")
        if name == "_":
            return kind, expression
        if name in self.names:
            raise ValueError(f"has two blanks named '{name}'")
        self.names.append(name)
        return kind, f"(?P<{name}>{expression})"

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        start = r"^[ \t]{0,200}+" if self.source.startswith("^") else r"(?:(?<!\w)|(?!\w))"
        if self._parts[0][0] == "word":
            start += rf"(?<![^\s{_QUOTES}(\[])"
        last = self._parts[-1][0]
        if self.source.endswith("$") or last in ("text", "gap"):
            end = r"(?=[ \t]{0,200}+$)"
        else:
            # A word at the end leaves out the punctuation of the sentence around it.
            end = r"(?<![.,;:!)\]])(?!\w)" if last == "word" else r"(?:(?<!\w)|(?!\w))"
        body = "".join(f")(?>{expression}" if kind in _OPEN_ENDED else expression for kind, expression in self._parts)
        return re.compile(f"{start}(?>{body}{end})", re.IGNORECASE | re.MULTILINE)


def _fixed(text: str) -> str:
    """Tools differ in their quotation marks and their padding, and a log may escape the marks."""
    return "".join(
        r"\s{1,200}+" if piece.isspace() else rf"\\?[{_QUOTES}]" if piece in _QUOTES else re.escape(piece)
        for piece in _FIXED.findall(text)
    )

"""An error's wording: fixed text with blanks in it.

It is no regular expression, since projects write wordings too. A blank ends at the first place where the fixed text
after it fits, and is never tried again, so no wording can take more than linear time.
"""

import re
from dataclasses import dataclass
from functools import cached_property

MAX_WORDING_CHARS = 300
MAX_BLANK_CHARS = 300
LEAST_FIXED_CHARS = 4

_TOKEN = re.compile(r"\{\{|\}\}|\{[^{}]*+\}|[{}]|[^{}]++")
_BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*+\}")
_WHOLE_WORD = re.compile(r"(?<![\w\0])\w++(?!\0)")
_WORD = re.compile(r"\w++")
_BLANK = re.compile(r"\{([a-z][a-z0-9_]*+|_)(?::([^\s|].*))?\}")
_FIXED = re.compile(r"\s++|.", re.DOTALL)

_QUOTES = "'\"`‘’“”"
_OPEN_ENDED = {
    "word": rf"[^\s{_QUOTES}]{{1,{MAX_BLANK_CHARS}}}",
    "text": rf"[^\n]{{1,{MAX_BLANK_CHARS}}}?",
    "gap": rf"[^\n]{{0,{MAX_BLANK_CHARS}}}?",
}
_NUMBER = r"(?<!\d)\d{1,20}+"


class Vocabulary:
    """The words of a text. They rule out most wordings before any is compiled."""

    def __init__(self, text: str) -> None:
        self.words = words_in(text)
        self._joined = " ".join(self.words)

    def admits(self, source: str) -> bool:
        """False only if the wording cannot match the text."""
        if not self.words.issuperset(_cues_of(source)):
            return False
        options = (_options(token) for token in _TOKEN.findall(source))
        return all(any(all(word in self._joined for word in words_in(one)) for one in each) for each in options)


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
        self.cues = frozenset(_cues_of(source))
        self.names: list[str] = []
        tokens = _TOKEN.findall(source.removeprefix("^").removesuffix("$"))
        self._parts = [self._part(token) for token in tokens]
        if sum(min(len(one.strip()) for one in _options(token)) for token in tokens) < LEAST_FIXED_CHARS:
            raise ValueError(f"has fewer than {LEAST_FIXED_CHARS} characters of fixed text")

    def search(self, text: str) -> Found | None:
        match = self._expression.search(text)
        if not match:
            return None
        captures = {name: value.strip() for name, value in match.groupdict().items() if value.strip()}
        blanks = (match[index] for index, (kind, _) in enumerate(self._parts, start=1) if kind != "fixed")
        return Found(*match.span(), captures, _ink(match[0]) - sum(map(_ink, blanks)))

    def _part(self, token: str) -> tuple[str, str]:
        """The token's kind, and its expression as one group."""
        if token in ("{", "}"):
            raise ValueError(f"has an unmatched '{token}' (write '{token * 2}' for the character)")
        if token == "{...}":
            return "gap", f"({_OPEN_ENDED['gap']})"
        blank = _BLANK.fullmatch(token)
        name, kind = (blank[1], blank[2] or "word") if blank else ("_", "")
        if kind in ("word", "text", "number"):
            expression = _OPEN_ENDED.get(kind, _NUMBER)
        else:
            options = sorted(_options(token), key=len, reverse=True)
            if options == [""]:
                raise ValueError(f"has {token}, which is not a name, name:text, name:number, a|b or ...")
            kind, expression = "fixed", f"(?>{'|'.join(map(_fixed, options))})"
        if name == "_":
            return kind, f"({expression})"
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


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _cues_of(source: str) -> list[str]:
    """The whole words that a text must hold for the wording to match it."""
    return _WHOLE_WORD.findall(_BRACES.sub(_without_blank, source.lower()) if "{" in source else source.lower())


def _without_blank(match: re.Match[str]) -> str:
    return " " if match[0] in ("{{", "}}") else "\0"


def _options(token: str) -> list[str]:
    """The fixed texts that a token stands for. A blank has only the empty one."""
    if token in ("{{", "}}"):
        return [token[0]]
    if not token.startswith("{"):
        return [token]
    blank = _BLANK.fullmatch(token)
    inside = (blank[2] or "") if blank else token[1:-1]
    return inside.split("|") if "|" in inside else [""]


def _ink(text: str) -> int:
    return len("".join(text.split()))

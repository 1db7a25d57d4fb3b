"""The texts that a source file can log: its string literals, with a gap wherever a value goes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sleuth.codebase.syntax import Range, parse

_QUOTED = re.compile(r"""(?s)([A-Za-z$@]{0,3})#*("{3}|'{3}|["'`])(.*)\2#*""")
_PLACEHOLDER = re.compile(
    r"""%% | \{\{ | \}\}
    | ( [$\#]?\{(?>(?:[^{}]|\{[^{}]*+\})*)\} | \$[A-Za-z_]\w*+(?:->\w++)? | %[<{]\w++[>}][a-z]?
      | %(?:\(\w++\)|\d++\$|\[\d++\])?[-+\#0,]*+[\d*]*+(?:\.[\d*]++)?(?:hh|ll|[hlzjL](?=[diux]))?[A-Za-z@] )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:(?:x1b|033|u001b|e)\[[\d;]*+m|.)", re.DOTALL)
_ADJACENT = re.compile(r"[\s\\]*+(?:(?:\+|<<|\.)\s*+)?")
_AROUND_A_VALUE = re.compile(
    r"\s*+(?:\+|<<|,|\.(?=\s|\$))"
    r"(?>(?:[^;()\n]|\([^()\n]*+\)|\n(?=\s*+[+<.]))*?(?:\+|<<|,|\.)\s*+$)"
)
_GOES_ON = re.compile(r"\s*+(?:\+|<<|,|\.(?=\s|\$))\s*+[^\s)]")
_LOGGING = re.compile(
    r"""(?ix) (?<![a-z]) (?:
        log\w* | \w*_log | e?print\w* | v?fprint\w* | console | puts | echo | write(?:line|ln)? | cout | cerr
        | trace[fw]? | debug[fw]? | info(?:rmation|ln|[fw])? | warn(?:ing|ln|[fw])? | (?<=\.)error(?:ln|[fw])?
        | error! | (?<=\.)exception | critical | fatal(?:ln|[fw])? | severe | msgf? | capture_?message | \w*span\w*
        | nslog | syslog | log(?:ger)?\.\w++
    ) (?<!fmt\.errorf) !? (?: \s*+\( | \s*+<< | \s*+\{\s*+$ | \s++[($]?$ | \s++(?=["']) )"""
)
_ASSERTING = re.compile(r"(?i)\b(?:assert|expect|should|raise|throw|return)")
_MAX_CHARS = 2_000
_MAX_JOINED = 8


@dataclass(frozen=True, slots=True)
class Literal:
    line: int
    """Where its call starts, or else the literal itself."""
    pieces: tuple[str, ...]
    """A value stands between each two. The first or the last is empty if a value opens or closes the text."""
    call: str | None
    """The start of the statement that logs it, if one does."""


def literals_in(grammar: str, text: str) -> Iterator[Literal]:
    """Neither comments nor docstrings."""
    source = text.encode(errors="replace")
    ranges = parse(grammar, source).ranges
    comments = set(ranges["comment"])
    strings: list[Range] = []
    for span in sorted(set(ranges["string"]) - comments, key=lambda span: (span[0], -span[1])):
        if span[1] - span[0] <= _MAX_CHARS and (not strings or span[0] >= strings[-1][1]):
            strings.append(span)
    line, counted = 1, 0
    for index, (start, _) in enumerate(strings):
        line, counted = line + source.count(b"\n", counted, start), start
        call = _call(source[max(start - 300, 0) : start].decode(errors="replace"))
        for pieces in _joined(source, strings[index : index + _MAX_JOINED]):
            yield Literal(line - (call or "").count("\n"), pieces, call)


def _call(before: str) -> str | None:
    """The logging call that is still open where `before` ends."""
    for found in reversed(list(_LOGGING.finditer(before))):
        inside = before[found.end() :]
        is_open = inside.count("(") >= inside.count(")") and ";" not in inside
        if is_open and ("\n" not in inside or found[0].endswith(("(", "<<"))) and not _ASSERTING.search(inside):
            opening = before[before.rfind("\n", 0, found.start()) + 1 :]
            return None if "assert" in opening.lower() or "expect(" in opening else opening
    return None


def _joined(source: bytes, strings: Sequence[Range]) -> Iterator[tuple[str, ...]]:
    """The first literal alone, and then with each that the same expression adds to it."""
    pieces = [""]
    for index, (start, end) in enumerate(strings):
        own = _pieces(source[start:end].decode(errors="replace"))
        pieces = [*pieces[:-1], pieces[-1] + own[0], *own[1:]]
        following = strings[index + 1][0] if strings[index + 1 :] else len(source)
        gap = source[end : min(following, end + 300)].decode(errors="replace")
        goes_on = bool(_GOES_ON.match(gap)) and (len(pieces) == 1 or not gap.lstrip().startswith(","))
        yield tuple(" ".join(f"|{each}|".split())[1:-1] for each in (*pieces, *[""] * goes_on))
        if following - end >= 300 or not (_ADJACENT.fullmatch(gap) or _AROUND_A_VALUE.match(gap)):
            return
        if not _ADJACENT.fullmatch(gap):
            pieces.append("")


def _pieces(literal: str) -> list[str]:
    quoted = _QUOTED.fullmatch(literal)
    text = _ESCAPE.sub(_unescaped, quoted[3]) if quoted else literal
    pieces, done = [""], 0
    for found in _PLACEHOLDER.finditer(text):
        pieces[-1] += text[done : found.start()] + ("" if found[1] else found[0][0])
        pieces += [""] * (bool(found[1]) and found[1] != "%n")
        done = found.end()
    pieces[-1] += text[done:]
    return pieces


def _unescaped(escape: re.Match[str]) -> str:
    return "" if len(escape[0]) > 2 or escape[0][1] == "\n" else " " if escape[0][1] in "nrt" else escape[0][1]

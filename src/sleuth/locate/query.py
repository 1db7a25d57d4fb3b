"""The text as a query: its title, prose, code and trace, without a template's boilerplate."""

import math
import re
from collections import Counter
from enum import StrEnum
from functools import cache, cached_property, lru_cache

import numpy as np

from sleuth.codebase.index.arrays import Array
from sleuth.codebase.index.words import terms_of, tokens_of
from sleuth.failure.model import Failure
from sleuth.failure.redaction import PLACEHOLDER
from sleuth.locate.model import Evidence

MAX_CHARS = 60_000
MAX_TERMS = 600
MAX_NAMES = 400
"""For each part. Those that come first are kept."""

_MAX_TITLE_CHARS = 300
_MAX_FAILURES = 8
_WRITTEN_WORDS = 12
_ROUTINE_WEIGHT = 0.2
_ROUTINE = (
    "above actual behavior behaviour below bug case code currently describe description example expected fix "
    "following get happen however instead issue know last like line make maybe modified most need one output please "
    "possible problem proposal propose python recent reproduce reproduction result see seem steps suggestion sure "
    "thanks think traceback try use version want work"
)
_SENTENCE_WORDS = frozenset("a but i if is it my that the this to we when with".split())

_URL = re.compile(r"https?://[^\s)>\]]{1,4000}+")
_SYMBOL = re.compile(r"[^\w\x00-\x7f]")
_LABEL = re.compile(r"^\s{0,9}(?:\[[^\]]{0,20}\]:?|(?i:bug|enh):)")
_HEADING = re.compile(r"#{1,5} .{0,60}|\*\*.{0,60}\*\*:?|- \[[ xX]\].*")
_VERSION = re.compile(
    r"[-*\s]{0,9}+[\w .`*()-]{1,40}[:= ]\s{0,40}+[=`v]{0,3}+(?:\d{1,9}\.\d\S{0,40}+|None)(?:\s.{0,50})?"
)
_FRAME = re.compile(r'", line \d|^at \S{1,300} ?\(|\.\w{1,4}:\d|\.py in \w|^-{0,9}>? ?\d{1,9} ')
_ERROR = re.compile(r"[\w.]{0,200}(?:Error|Exception)")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z']*+[,.:?!]?")
_IMPORT = re.compile(r"(?:from \S++ )?import ")
_IDENTIFIER = re.compile(r"\b[^\W\d]\w*+")
_PIECE = re.compile(rb"[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z\x80-\xff]+|[A-Z]+(?![a-z])")
_HUMPS = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]")


class Part(StrEnum):
    TITLE = "title"
    """A report's first line. For a tool's output, the names of the failed tests and the errors."""
    PROSE = "prose"
    CODE = "code"
    TRACE = "trace"


# How likely a word with nothing of code about it is to be a name all the same.
_PLAIN_NAME = {Part.TITLE: 0.3, Part.PROSE: 0.05, Part.CODE: 0.3, Part.TRACE: 0.2}


class Query:
    def __init__(self, evidence: Evidence) -> None:
        self.raw = evidence.text[:MAX_CHARS]
        self.is_output = bool(evidence.failures) and not _has_sentences(evidence.prose)
        """A tool printed it, and nobody added a description."""
        self.text = _cleaned(self.raw)
        lines = [line.strip() for line in self.text.split("\n") if line.strip()]
        if self.is_output:
            # A terse report is one line above a trace.
            heading = self.raw.lstrip().partition("\n")[0]
            written = heading in evidence.prose and _is_prose(heading.split())
            title = _cleaned(f"{heading if written else ''} {_headline(evidence.failures)}".strip())
        else:
            title = _LABEL.sub("", lines.pop(0)) if lines else ""
        self.parts = {Part.TITLE: title[:_MAX_TITLE_CHARS]} | _sorted_lines([title[_MAX_TITLE_CHARS:], *lines])
        self._counts = {part: Counter(tokens_of(text.encode(errors="replace"))) for part, text in self.parts.items()}
        self._spellings: dict[int, bytes] = {}
        for token in (token for counts in self._counts.values() for token in counts):
            for term in _terms(token):
                if len(token) < len(self._spellings.get(term, token + b"_")):
                    self._spellings[term] = token
        self.terms = np.array(list(self._spellings)[:MAX_TERMS], np.uint32)
        self.title = self._weights(Part.TITLE)
        """The weight of each of `terms` in the title; likewise in what was written, and in the whole."""
        self.written = self._weights(Part.TITLE, Part.PROSE)
        self.whole = self._weights(*Part)

    def spelling(self, position: int) -> str:
        """The term at `position` as the text spells it. Of a longer name, only the word that is the term."""
        term = int(self.terms[position])
        token = self._spellings[term]
        return next((each for each in _PIECE.findall(token) if _terms(each) == [term]), token).decode(errors="replace")

    @cached_property
    def names(self) -> dict[Part, dict[str, float]]:
        """In each part, the words that may name something in the code, and how much each looks as if it does."""
        return {part: _names(text, _PLAIN_NAME[part]) for part, text in self.parts.items()}

    def _weights(self, *parts: Part) -> Array:
        counts: Counter[int] = Counter()
        for token, times in (pair for part in parts for pair in self._counts[part].items()):
            for term in _terms(token):
                counts[term] += times
        weights = (
            (1 + math.log(counts[term])) * (_ROUTINE_WEIGHT if term in routine_terms() else 1) if term in counts else 0
            for term in self.terms.tolist()
        )
        return np.fromiter(weights, np.float32)


@cache
def routine_terms() -> frozenset[int]:
    """What every bug report says."""
    return frozenset(term for word in _ROUTINE.split() for term in terms_of(word.encode()))


def is_frame(line: str) -> bool:
    """Whether it looks like part of a trace, even of one too mangled for any format to read."""
    return bool(_FRAME.search(line.strip()))


_terms = lru_cache(maxsize=8192)(terms_of)


def _has_sentences(prose: str) -> bool:
    lines = (line.split() for line in prose[:MAX_CHARS].split("\n") if line[:1].isalpha())
    sentences = (words for words in lines if _is_prose(words) and len(_SENTENCE_WORDS.intersection(words)) > 1)
    return sum(map(len, sentences)) >= _WRITTEN_WORDS


def _headline(failures: tuple[Failure, ...]) -> str:
    tests = [(each.test or "").split("::", 1)[-1].partition("[")[0] for each in failures[:_MAX_FAILURES]]
    messages = [each.message.partition("\n")[0] for each in failures[:_MAX_FAILURES] if not each.test]
    return " ".join(dict.fromkeys(tests + messages))


def _cleaned(text: str) -> str:
    first, *commented = text.split("<!--")
    text = " ".join([first, *(piece.partition("-->")[2] if "-->" in piece else piece for piece in commented)])
    text = _URL.sub(lambda url: url[0].rpartition("/")[2][:80], PLACEHOLDER.sub(" ", text))
    return _SYMBOL.sub(" ", text)


def _sorted_lines(lines: list[str]) -> dict[Part, str]:
    parts: dict[Part, list[str]] = {Part.PROSE: [], Part.CODE: [], Part.TRACE: []}
    fenced = after_frame = False
    for line in filter(None, lines):
        if line.startswith("```"):
            fenced = not fenced
        elif (not fenced and _HEADING.fullmatch(line)) or _is_version(line):
            continue
        elif is_frame(line) or (after_frame and line.count(" ") < 12 and not _ERROR.match(line)):
            parts[Part.TRACE].append(line)
        else:
            written = not fenced and _is_prose(line.split()) and not _IMPORT.match(line)
            parts[Part.PROSE if written else Part.CODE].append(line)
        after_frame = line.startswith('File "')
    return {part: "\n".join(found) for part, found in parts.items()}


def _is_version(line: str) -> bool:
    return len(line) < 100 and " = " not in line and bool(_VERSION.fullmatch(line))


def _is_prose(words: list[str]) -> bool:
    return len(words) >= 3 and sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) >= 0.55 * len(words)


def _names(text: str, plain: float) -> dict[str, float]:
    names: dict[str, float] = {}
    for match in _IDENTIFIER.finditer(text):
        word, start, end = match[0], match.start(), match.end()
        if (
            len(word) < 2
            or (len(names) >= MAX_NAMES and word not in names)
            or not _terms(word.encode(errors="replace"))
        ):
            continue
        before, after = text[start - 1 : start], text[end : end + 2]
        set_off = before in (".", "`", ":") or after[:1] in ("(", "`") or (after[:1] == "." and after[1:].isalpha())
        if set_off or "_" in word or _HUMPS.search(word):
            likeness = 1.0
        else:
            likeness = 0.6 if word[0].isupper() and start else plain
        names[word] = max(names.get(word, 0), likeness)
        if not start and word.istitle():
            names[word.lower()] = likeness
    return names

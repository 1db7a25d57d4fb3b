"""Text as sentences of plain words, without the code and the routine log lines that would mislead."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sleuth.failure.redaction import PLACEHOLDER
from sleuth.triage.language.settings import without_settings

MAX_CHARS = 12_000
"""Of a longer text, this much of its start is read. Symptoms are stated early."""

_LONGEST_QUOTE = 110
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_TOKEN = re.compile(r"[A-Za-z0-9_]++(?>(?:[./\\'’]|://|::)[A-Za-z0-9_]++)*+|[%,]")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")
_NAMES_AN_ERROR = re.compile(r"(?:Error|Exception|Timeout|Violation|Denied|Exceeded|Failure|Killed|BackOff)$")
_NAMES_A_TEST = re.compile(r"^test_|^Test[A-Z]|[._](?:test|spec)(?:\.|$)|::test|Tests?(?:\.|$)")
_CODE_NAME = re.compile(r"[a-z]{2}[A-Z]|[A-Za-z][_.:\\][A-Za-z_:]|/.*/")
_SPELLED_OUT = {"cannot": "can not", "can't": "can not", "cant": "can not", "won't": "will not", "wont": "will not"}
_WITHOUT_APOSTROPHE = re.compile(r"(does|do|did|is|was|are|were|has|have|could|should|would)n'?t")
_QUOTED = re.compile(r"""(?<!\w)(?:'[^'\s]{1,200}'|"[^"\s]{1,200}"|`[^`'\s]{1,200}[`'])""")

_ROUTINE = re.compile(
    r"(?:^|[\s\[|=\"])(?:INFO|DEBUG|TRACE|NOTICE|level\W{1,3}(?:info|debug|trace))\b"
    r"|^(?:[✓✔√○↓▶]|ok\b|PASS\b|SKIP|=== |--- (?:PASS|SKIP)|plugins:|platform |rootdir:|cachedir:|configfile:|\$ |>>> )"
    r"|\b(?:PASSED|SKIPPED|XFAIL)\b|\.\.\. ok$|^(?:Downloading|Collecting|Compiling|Installing|Requirement already) "
    r"|Warning: |^- \[[ xX]\] |^CPU: .{0,120}(?:GHz|Intel|AMD|Apple|arm64|x64)|^Memory: [\d.]{1,9} [MG]B / "
    r"|^[\w.-]{1,40} {0,20}: (?:None$|\d{1,4}\.\d{1,4}\.\d{1,4}\S{0,20}$)|^\[(?:GCC|Clang|MSC) "
)
_CODE_LINE = re.compile(
    r"^(?:import|from|def|class|const|let|var|func|return|#include|@\w+)\b.*[(=:;.]|[{};]$|^[\w.]+ = "
)
_PROGRAM_LINE = re.compile(
    r"^\W{0,3}\d{2,4}[-/:]\d\d|\b(?:ERROR|WARN|WARNING|FATAL|FAIL|FAILED)\b|^[●✕✖×❯]|\w=\w.{0,200}\w=\w"
    r"|^(?:\t| {2,40}+)(?![-*] |\d{1,2}\. )|^(?:error|warning|note|help|hint|fatal|make)[:\[]|^npm (?:error|warn|ERR!) "
    r"|^\d{1,6} (?:passed|failed|flaky)\b"
)
_FIELD = re.compile(r"[\w.-]{1,60}+(?:: \S|=\S)")
_EXPECTED_HEADING = re.compile(
    r"\W{0,8}(?:what is the )?expected(?: behaviou?r| results?| outcome)?\W{0,6}", re.IGNORECASE
)
_ACTUAL = re.compile(r"^#|\b(?:actual(?:ly)?|currently|now|but|instead)\b", re.IGNORECASE)
# An address, a subscript and an id hold what looks like "504" or "P0".
_NO_WORDS = re.compile(r"(?<=//)[^\s)>\]]{1,400}+|(?<=\w)\[\d{1,6}\]|\b[Pp]\d-\d{1,9}\b")
_COMMENT = re.compile(r"<!--[^>]{0,2000}-->")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    words: tuple[str, ...]
    """In lower case, with contractions spelled out. A name from code is `_`, and a comma is a word."""
    spans: tuple[tuple[int, int], ...]
    """Where each word stands in the text."""
    by_person: bool
    is_wished: bool = False
    """It stands under a heading such as "Expected behaviour"."""

    def quote(self, first: int, last: int) -> str:
        """The words from `first` to `last` as they were written; the whole sentence if it is short."""
        if len(self.text) <= _LONGEST_QUOTE // 2:
            return self.text.rstrip(".;")
        text = self.text[self.spans[first][0] : self.spans[last][1]]
        return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE // 2]}…{text[-_LONGEST_QUOTE // 2 :]}"


def of_prose(prose: str) -> list[Sentence]:
    """The sentences of a report, and the lines of a log that are not routine."""
    sentences: list[Sentence] = []
    room, is_wished = MAX_CHARS, False
    for paragraph, by_person in _paragraphs(_COMMENT.sub("", prose)):
        texts = filter(None, _SENTENCE_END.split(paragraph[:room]))
        read = (_sentence(text, without_settings(_NO_WORDS.sub(_masked, text)), by_person) for text in texts)
        is_wished = is_wished and by_person and not _ACTUAL.search(paragraph[:400])
        sentences += (replace(each, is_wished=True) if is_wished else each for each in read)
        is_wished = bool(_EXPECTED_HEADING.fullmatch(paragraph))
        room -= len(paragraph)
        if room <= 0:
            break
    return sentences


def of_error(error_type: str | None, message: str, first_lines: int = 4) -> list[Sentence]:
    """An error's first lines. Its quoted names are the program's own, and say nothing of what went wrong."""
    lines = f"{error_type}: {message}" if error_type and message else error_type or message
    texts = (line.strip()[:400] for line in lines.split("\n")[:first_lines])
    return [_sentence(text, _of_the_error(text, error_type or ""), by_person=False) for text in texts if text]


def is_calm(sentence: Sentence) -> bool:
    """A routine line of a log, and no warning."""
    return bool(_ROUTINE.search(sentence.text[:400])) and "Warning" not in sentence.text


def _of_the_error(text: str, error_type: str) -> str:
    """`ReadTimeout: 5` is no setting."""
    kept = error_type if text.startswith(error_type) else ""
    return _QUOTED.sub(_masked, kept + without_settings(text)[len(kept) :])


def _paragraphs(prose: str) -> Iterator[tuple[str, bool]]:
    """Lines worth reading. One that continues a hard-wrapped sentence is joined to it."""
    pending = ""
    for written in textwrap.dedent(prose).split("\n"):
        line = written.strip()
        skipped = not line or _ROUTINE.search(line[:400]) or _CODE_LINE.search(line[:400])
        by_person = not skipped and not _PROGRAM_LINE.search(written[:400])
        if by_person and 50 < len(pending) < MAX_CHARS and line[0].isalnum() and not _FIELD.match(line):
            pending += f" {line}"
            continue
        if pending:
            yield pending, True
        pending = line if by_person else ""
        if not skipped and not by_person:
            yield line, False
    if pending:
        yield pending, True


def _masked(match: re.Match[str]) -> str:
    return "_" * len(match.group())


def _sentence(text: str, readable: str, by_person: bool) -> Sentence:
    tokens = _TOKEN.finditer(PLACEHOLDER.sub(_masked, readable))
    words = [(word, token.span()) for token in tokens for word in _words(token.group())]
    return Sentence(text, tuple(word for word, _ in words), tuple(span for _, span in words), by_person)


def _words(token: str) -> list[str]:
    plain = token.lower().replace("’", "'")
    if plain in _SPELLED_OUT:
        return _SPELLED_OUT[plain].split()
    if negated := _WITHOUT_APOSTROPHE.fullmatch(plain):
        return [negated[1], "not"]
    if "'" in plain:
        return plain.split("'")
    if _NAMES_AN_ERROR.search(token) or token.isupper() or not _CODE_NAME.search(token):
        return [part.lower() for part in _PART.findall(token)] or [token[0]]
    return ["test" if _NAMES_A_TEST.search(token) else "_"]

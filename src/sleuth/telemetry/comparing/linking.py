"""From a message to the line of code that logs it. Where two lines fit as well, neither is chosen."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sleuth.codebase.kinds import is_foreign
from sleuth.codebase.repository import Repository, decode_source
from sleuth.codebase.syntax import grammar_of
from sleuth.failure.model import Location
from sleuth.progress import Progress
from sleuth.telemetry.comparing.literals import Literal, literals_in
from sleuth.telemetry.comparing.runs import Seen
from sleuth.telemetry.comparing.shapes import split
from sleuth.telemetry.model import Level

MAX_SECONDS = 20

_WORD = re.compile(r"[^\W\d]{2,}")
_SENTENCE = re.compile(r"(?<!\S)[^\W\d]{2,}+:?(?= |$)")
# Python's default format puts no space between the logger's name and the message.
_HEADER = re.compile(
    r"[\w.]++:$|(?:\[[^\]]*+\] ?|\([^)]*+\) ?|\S*[._/:]\S*+ (?:[-:|] )?|[\w-]++ [-:|] |[-:|] |\d++ ){0,6}"
)
_PRINTED_MODULE = re.compile(r"(?:\w++\.)*(\w++):[\w<>]++:(\d{1,6}) - ")
_PRINTED_PLACE = re.compile(r"([\w./-]{1,200}\.[a-z]{1,4}):(\d{1,6})\b")
_PATH_FIELDS = (
    "code.file.path",
    "code.filepath",
    "pathname",
    "filename",
    "log.origin.file.name",
    "src.file",
    "source.file",
)
_LINE_FIELDS = ("code.line.number", "code.lineno", "lineno", "log.origin.file.line", "src.line", "source.line")
_LEVEL_WORDS = {
    Level.DEBUG: "debug",
    Level.INFO: "info",
    Level.WARNING: "warn",
    Level.ERROR: "error|exception|severe",
    Level.FATAL: "fatal|critical",
}
_SCRIPT = "__main__.py"
"""The module that was run, which may be any file."""
_MAX_FILES = 40
_MAX_CANDIDATES = 3
_LEAST_LETTERS = 4
_MAX_CHARS = 2_000


@dataclass(frozen=True, slots=True)
class Link:
    code: Location | None = None
    candidates: tuple[Location, ...] = ()


@dataclass(frozen=True, slots=True)
class _Match:
    place: Location
    letters: int
    call: str | None
    is_whole: bool
    """It accounts for the whole message, and mostly by its own words."""
    has_empty_gap: bool
    """It fits only if one of its values is nothing, as "order %d paid" fits "order paid"."""


class Linker:
    def __init__(self, repository: Repository, progress: Progress) -> None:
        self._repository = repository
        self._progress = progress
        self._literals: dict[str, list[Literal]] = {}
        self._deadline = time.monotonic() + MAX_SECONDS
        self.is_complete = True
        """False if time ran out, after which no link is certain."""

    def links(self, lines: Sequence[Seen]) -> list[Link]:
        messages = [" ".join(each.message[:_MAX_CHARS].split()) for each in lines]
        files = self._files_for(messages)
        return [self._link(seen, message, files[message]) for seen, message in zip(lines, messages, strict=True)]

    def _is_late(self) -> bool:
        self.is_complete &= time.monotonic() < self._deadline
        return not self.is_complete

    def _files_for(self, messages: Sequence[str]) -> Mapping[str, list[str]]:
        """For each message, the source files that hold most of its phrases."""
        phrases = {message: _phrases(message) for message in messages}
        wanted = {phrase: max(_WORD.findall(phrase), key=len) for each in phrases.values() for phrase in each}
        scores: dict[str, dict[str, int]] = defaultdict(dict)
        paths = [path for path in self._repository.files if grammar_of(path) and not is_foreign(path)] if wanted else []
        for done, path in enumerate(paths):
            if self._is_late():
                break
            self._progress("searching files", done, len(paths))
            text = decode_source(self._repository.read_bytes(path) or b"", path)
            words = set(_WORD.findall(text)) if len(wanted) > 100 else text
            held = {phrase for phrase, word in wanted.items() if word in words and phrase in text}
            for message, own in phrases.items() if held else ():
                if score := sum(len(phrase) * (1 + 3 * (" " in phrase)) for phrase in own & held):
                    scores[message][path] = score
        return {each: sorted(scores[each], key=lambda path: -scores[each][path])[:_MAX_FILES] for each in messages}

    def _link(self, seen: Seen, message: str, paths: Sequence[str]) -> Link:
        matches = [match for path in paths if not self._is_late() for match in self._matches(path, message)]
        # An error's text may be longer than the words that it is logged with, but those say who logs it.
        matches = [each for each in matches if each.call and each.is_whole] or matches
        matches = [each for each in matches if not each.has_empty_gap] or matches
        if printed := _printed_place(seen):
            name, line = printed
            matches = [each for each in matches if name in (each.place.path.rpartition("/")[2], _SCRIPT)]
            near = [each for each in matches if 0 <= line - (each.place.line or 0) <= 2]
            if near and (name != _SCRIPT or len({each.place.path for each in near}) == 1):
                return Link(max(near, key=lambda each: (each.place.line, each.letters)).place)
        most = max((each.letters for each in matches), default=0)
        best = _by_level({each.place: each for each in matches if each.letters == most}, seen.level)
        if len(best) == 1 and best[0].call and best[0].is_whole and self.is_complete:
            return Link(best[0].place)
        return Link(None, tuple(each.place for each in best[:_MAX_CANDIDATES] if each.is_whole))

    def _matches(self, path: str, message: str) -> Iterator[_Match]:
        if path not in self._literals:
            self._literals[path] = list(literals_in(grammar_of(path) or "", self._repository.text(path)))
        for literal in self._literals[path]:
            if span := _span(literal.pieces, message):
                letters = _letters("".join(literal.pieces))
                if letters >= _LEAST_LETTERS:
                    place, is_whole = Location(path, literal.line), _is_whole(literal, message, *span)
                    yield _Match(place, letters, literal.call, is_whole, _has_empty_gap(literal, message))


def _has_empty_gap(literal: Literal, message: str) -> bool:
    spaced = ((one, other) for one, other in pairwise(literal.pieces) if one.endswith(" ") and other.startswith(" "))
    return any(one.strip() and other.strip() and one + other[1:] in message for one, other in spaced)


def _phrases(message: str) -> set[str]:
    """Single words, and each two with what stands between them."""
    words = list(_WORD.finditer(message))[:24]
    pairs = (message[one.start() : other.end()] for one, other in pairwise(words) if other.start() - one.end() < 4)
    return {*pairs, *(word[0] for word in words if len(word[0]) >= _LEAST_LETTERS)}


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _span(pieces: Sequence[str], message: str) -> tuple[int, int] | None:
    """Where the pieces stand in the message, in order and not inside its words."""
    start, end = None, 0
    for index, piece in enumerate(pieces):
        if not (piece := piece.strip()):
            continue
        if piece not in message:
            return None
        opening = r"(?<!\w)" * (piece[0].isalnum() and (not index or pieces[index][0] == " "))
        closing = r"(?!\w)" * (piece[-1].isalnum() and (index == len(pieces) - 1 or pieces[index][-1] == " "))
        pattern = re.compile(opening + re.escape(piece) + closing)
        found = pattern.search(message, end)
        if not found:
            return None
        if index == len(pieces) - 1 and start is not None:
            *_, found = pattern.finditer(message, end)
        start, end = found.start() if start is None else start, found.end()
    return None if start is None else (start, end)


def _is_whole(literal: Literal, message: str, start: int, end: int) -> bool:
    header = _HEADER.match(message, 0, start)
    lead = message[header.end() if header else 0 : start]
    before, after = (split(part)[0] for part in (lead, message[end:]))
    if (literal.pieces[0].strip() and _letters(before)) or (literal.pieces[-1].strip() and _SENTENCE.search(after)):
        return False
    own = _letters("".join(literal.pieces))
    spoken = _letters("".join(_SENTENCE.findall(split(lead + message[start:])[0])))
    # After its colon, "could not save: %s" may be given any sentence. "Failed to %s" may be anybody's.
    is_caption = own >= 12 and "".join(literal.pieces).rstrip().endswith(":")
    return own >= 0.6 * spoken or is_caption or own >= 20


def _printed_place(seen: Seen) -> tuple[str, int] | None:
    """The file's name and the line, where the logger itself says."""
    if module := _PRINTED_MODULE.match(seen.message):
        return f"{module[1]}.py", int(module[2])
    fields = seen.fields
    path, line = (next((fields[key] for key in keys if key in fields), "") for keys in (_PATH_FIELDS, _LINE_FIELDS))
    found = _PRINTED_PLACE.search(f"{path}:{line}" if path and line else fields.get("caller", ""))
    header = _HEADER.match(seen.message)
    found = found or _PRINTED_PLACE.search(header[0] if header else "")
    return (found[1].rpartition("/")[2], int(found[2])) if found and grammar_of(found[1]) else None


def _by_level(matches: Mapping[Location, _Match], level: Level) -> list[_Match]:
    """Among equals, the calls that name this level, if the others all name another."""

    def named(match: _Match) -> set[Level]:
        return {
            each
            for each, words in _LEVEL_WORDS.items()
            if re.search(rf"(?i)[.:]\w*(?:{words})\w*!?\(", match.call or "")
        }

    fitting = [each for each in matches.values() if level in named(each) or not named(each)]
    return fitting if any(level in named(each) for each in fitting) else list(matches.values())

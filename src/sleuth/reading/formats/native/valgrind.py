"""Valgrind's errors: paragraphs of a title and a stack, with further stacks that explain it."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.native.frames import frame, language_of

_PREFIX = re.compile(r"\s*+==(?:[\d:.]++ )?\d++==")
_FRAME = re.compile(r"(at|by) 0x[0-9A-F]++: (.*?)(?: \((?:(?:in|within) [^()]*+|([^()]{1,400}):(\d{1,9}))\))?$")
_KIND = re.compile(r"Invalid (?:read|write|free)|Mismatched free|(?:definitely|possibly) lost|(?<=\()SIG[A-Z]++")
_HARMLESS = ("still reachable", "indirectly lost")
_THREAD = re.compile(r"Thread \d++.{0,80}:$|-{20}|\d++ errors in context ")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    seen: set[tuple[str, tuple[Frame, ...]]] = set()
    last: tuple[Frame, ...] = ()
    for start, end, texts in _paragraphs(lines):
        failure = _failure(texts)
        if failure:
            title = failure.message.partition("\n")[0]
            # The access that kills the process has just been reported as invalid, and `-s` lists everything again.
            repeated = (title, failure.frames) in seen or (
                title.startswith("Process term") and failure.frames[:1] == last[:1]
            )
            seen.add((title, failure.frames))
            last = failure.frames
            failure = None if repeated or any(words in title for words in _HARMLESS) else failure
        if failure or seen:
            yield Claim(start, end, failure)


def _paragraphs(lines: Sequence[str]) -> Iterator[tuple[int, int, list[str]]]:
    start, end, texts = 0, 0, list[str]()
    for index, line in enumerate(lines):
        prefix = _PREFIX.match(line)
        if not prefix:
            continue
        text = line[prefix.end() :].strip()
        if text and not _THREAD.match(text):
            start, end = start if texts else index, index + 1
            texts.append(text)
        elif texts:
            yield start, end, texts
            texts = []
    if texts:
        yield start, end, texts


def _failure(texts: Sequence[str]) -> Failure | None:
    stacks: list[tuple[list[str], list[Frame]]] = [([], [])]
    for text in texts:
        if match := _FRAME.match(text):
            stacks[-1][1].append(frame(match[3], match[4], match[2]))
        elif stacks[-1][1]:
            stacks.append(([text], []))
        else:
            stacks[-1][0].append(text)
    (titles, frames), *others = stacks
    if not frames:
        return None
    kind = _KIND.search(titles[0]) if titles else None
    address = [each[0] for each, _ in others[:1] if each[0].startswith("Address ")]
    context = (
        Related(relation=Relation.CONTEXT, message=each[-1], frames=tuple(stack)) for each, stack in others if stack
    )
    return Failure(
        language=language_of(frames),
        kind=Kind.CRASH,
        error_type=kind[0] if kind else None,
        message="\n".join((*titles, *address)),
        frames=tuple(frames),
        related=tuple(context),
    )

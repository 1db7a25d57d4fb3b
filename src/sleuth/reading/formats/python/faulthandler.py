"""The stacks that `faulthandler` dumps on a fatal signal or a timeout."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim

_CAUSE = re.compile(r"(?:Fatal Python error|Windows fatal exception): (.+)|(Timeout \(\d[\d:.]{0,20}\))!")
_THREAD = re.compile(r"(?:Current thread|Thread|Stack)\b.{0,120}\(most recent call first\):")
_FRAME = re.compile(r'File "([^"]++)", line (\d{1,9}|\?\?\?) in (.+)')
_ASIDES = ("Python runtime state", "Garbage-collecting", "<no Python frame>", "Extension modules:", "...")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    index = 0
    while index < len(lines):
        cause = _CAUSE.search(lines[index])
        if not cause and not lines[index].lstrip().startswith("Current thread 0x"):
            index += 1
            continue
        threads, end = _threads(lines, index + bool(cause))
        # Without a stack, only a line that opens with the words is more than a mention of them.
        if threads or (cause and cause[1] and not lines[index][: cause.start()].strip()):
            yield Claim(index, end, _failure((cause[1] or cause[2]).strip() if cause else "", threads))
        index = max(end, index + 1)


def _threads(lines: Sequence[str], start: int) -> tuple[list[tuple[str, list[Frame]]], int]:
    threads: list[tuple[str, list[Frame]]] = []
    end = start
    for index in range(start, len(lines)):
        text = lines[index].strip()
        if _THREAD.fullmatch(text):
            threads.append((text.partition(" (most")[0], []))
        elif threads and (frame := _FRAME.fullmatch(text)):
            line = int(frame[2]) if frame[2].isdigit() else None
            threads[-1][1].append(Frame(file=frame[1], line=line, function=frame[3]))
        elif not text:
            continue
        elif not text.startswith(_ASIDES):
            break
        end = index + 1
    return threads, end


def _failure(message: str, threads: list[tuple[str, list[Frame]]]) -> Failure:
    """A timeout has no current thread. The main one, which is printed last, stands for it."""
    culprit = next((each for each in threads if each[0].startswith("Current")), threads[-1] if threads else None)
    others = (each for each in threads if each is not culprit)
    return Failure(
        language="python",
        kind=Kind.CRASH,
        message=message,
        frames=tuple(culprit[1]) if culprit else (),
        related=tuple(Related(relation=Relation.CONTEXT, message=name, frames=tuple(stack)) for name, stack in others),
    )

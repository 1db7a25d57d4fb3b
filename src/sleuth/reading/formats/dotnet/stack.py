"""An exception as .NET prints it: the messages from the outermost inwards, then the stacks from the innermost out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained
from sleuth.reading.formats.dotnet.frames import frame_of
from sleuth.reading.formats.layout import dedented

_MAX_MESSAGE_LINES = 60
_MAX_DATA_LINES = 16
_SUFFIX = r"(?:`\d\[[^\]]{0,400}+\])?(?: \([\w -]{1,24}+\))?(?: ?:\s?|\s*+$)"
_TYPED = re.compile(rf"\s*+((?>\w++[.+])++\w++|\w{{0,80}}Exception){_SUFFIX}")
_TYPE_IN_TEXT = re.compile(rf"(?<![\w.+])((?>\w{{1,80}}+[.+]){{0,12}}+(?:[A-Z]\w{{0,80}})?Exception){_SUFFIX}")
_UNHANDLED = re.compile(r"Unhandled [Ee]xception[.:] *+|Exception Info: |Fatal error\. ")
_FATAL = re.compile(r"(?:^\s*+|: )(Stack overflow\.|Process terminated\.|Process is terminated due to )")
_INNER = re.compile(r"(?<!-)---> (?!\(Inner)")
_MEMBER = re.compile(r"\s*+---> \([^()#]{1,40}+#(\d{1,6})\) ")
_INNER_END = re.compile(r"\s*+--- .{0,60}(?:inner|intern|内部|внутрен)")
_FILLER = re.compile(r"\s*+(?:--- .{0,120}---|-{10,}+$|Repeat(?:ed)? \d++ times:|<---|\.\.\.$|at [\w.]++$)")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """Every exception that has a frame."""
    frames = [frame_of(line) for line in lines]
    floor = index = 0
    while index < len(lines):
        if not frames[index]:
            index += 1
            continue
        start, head = _heading_before(lines, index, floor)
        chain = messages(f"{head}\n{dedented(lines[start + 1 : index])}", _INNER)
        end, chain = _stacks(lines, frames, index, chain)
        end, members = _members(lines, frames, end)
        if head or len(chain[-1].frames) > 1 or len(chain) > 1:
            yield Claim(start, end, failure_of(chain, members))
        floor = index = end


def messages(text: str, link: re.Pattern[str] = _INNER) -> list[Related]:
    """The exceptions in a message, outermost first. Each inner one follows a `link`."""
    chain: list[Related] = []
    pieces = link.split(text)
    for piece in pieces:
        typed = _TYPED.match(piece.partition("\n")[0])
        if typed or not chain:
            message = piece[typed.end() if typed else 0 :].strip()
            chain.append(Related(relation=Relation.WRAPPER, error_type=typed[1] if typed else None, message=message))
    return chain


def with_stacks(chain: Sequence[Related], stacks: Sequence[Sequence[Frame]]) -> list[Related]:
    """Gives out the stacks, which are listed from the innermost exception's outwards."""
    inwards = [*reversed(chain), *[Related(relation=Relation.WRAPPER)] * (len(stacks) - len(chain))]
    for at, stack in enumerate(stacks):
        inwards[at] = replace(inwards[at], frames=tuple(stack))
    return inwards[::-1]


def ends_inner_stack(line: str) -> bool:
    return bool(_INNER_END.match(line))


def failure_of(chain: Sequence[Related], siblings: Sequence[Related] = ()) -> Failure:
    return chained("csharp", [*reversed(chain), *siblings])


def _heading_before(lines: Sequence[str], frame: int, floor: int) -> tuple[int, str]:
    """The line that names the outermost exception, and its text from there on."""
    inner = frame, ""
    for index in range(frame - 1, max(floor, frame - _MAX_MESSAGE_LINES) - 1, -1):
        line = lines[index]
        if fatal := _FATAL.search(line):
            return index, line[fatal.start(1) :]
        if line.lstrip().startswith("--->"):
            inner = index, line.partition("--->")[2]
        elif (unhandled := _UNHANDLED.search(line)) and line[unhandled.end() :].strip():
            return index, line[unhandled.end() :]
        elif "Exception" in line and (typed := _TYPE_IN_TEXT.search(line)) and typed[1] != "Exception":
            return index, line[typed.start() :]
    return inner


def _stacks(
    lines: Sequence[str], frames: Sequence[Frame | None], start: int, chain: list[Related]
) -> tuple[int, list[Related]]:
    # An inner exception that was never thrown has no frames, so its end is among the messages.
    message, *unthrown = re.split(r"\n\s{0,80}+--- End of inner exception stack trace ---", chain[-1].message)
    chain[-1] = replace(chain[-1], message=re.split(r"\nRepeat(?:ed)? \d++ times:|\n-{10}", message)[0].strip())
    stacks: list[list[Frame]] = [[] for _ in range(len(unthrown) + 1)]
    end = start
    for index in range(start, len(lines)):
        if frame := frames[index]:
            stacks[-1].append(frame)
        elif _INNER_END.match(lines[index]):
            stacks.append([])
        elif not _FILLER.match(lines[index]):
            # Database drivers list an exception's data after its frames.
            allowed = _MAX_DATA_LINES if len(stacks) < len(chain) else int(not lines[index].strip())
            if index - end >= allowed or _MEMBER.match(lines[index]) or _TYPE_IN_TEXT.search(lines[index]):
                break
            continue
        end = index + 1
    return end, with_stacks(chain, stacks)


def _members(lines: Sequence[str], frames: Sequence[Frame | None], end: int) -> tuple[int, list[Related]]:
    """The further members of an aggregate. The .NET Framework repeats the first one."""
    members: list[Related] = []
    while True:
        start = end + (end < len(lines) and not lines[end].strip())
        member = _MEMBER.match(lines[start]) if start < len(lines) else None
        if not member:
            return end, members
        stop = min(len(lines), start + _MAX_MESSAGE_LINES)
        last = next((at for at in range(start, stop) if frames[at] or lines[at].endswith("<---")), start)
        first_frame = last if frames[last] else last + 1
        text = "\n".join((lines[start][member.end() :], *lines[start + 1 : first_frame]))
        end, chain = _stacks(lines, frames, max(first_frame, start + 1), messages(text.removesuffix("<---")))
        if int(member[1]):
            members += [replace(each, relation=Relation.SIBLING) for each in reversed(chain)]

"""Sessions of gdb and lldb: why the program stopped, and the stack of the thread that did."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.native.frames import frame, language_of

_GDB_STOP = re.compile(
    r'(?:Program|Thread (?P<thread>[\d.]++)(?: "[^"]*+")?) (?:received|terminated with) signal (?P<why>.+)'
)
_LLDB_STOP = re.compile(r"\* thread #(?P<thread>\d++).{0,300}?stop reason = (?:signal )?(?P<why>.+)")
_PAUSE = re.compile(r'(?:Thread \S++ "[^"]*+" hit )?(?:Temporary b|B)reakpoint [\d.]++, |breakpoint|step|instruction')
_THREAD = re.compile(r"Thread ([\d.]++) \(.*\):$|(?:\* )?thread #(\d++)")
_CURRENT = re.compile(r"\[Current thread is ([\d.]++) ")
_GDB_FRAME = re.compile(
    r"(?:#(?P<number>\d{1,7}) ++)?(?P<address>0x[0-9a-f]++ in )?(?P<name>\S.{0,1500}?) \((?=\w*+[=@)]|$)"
)
_GDB_PLACE = re.compile(r"\)\s++at ((?:[A-Za-z]:)?[^:]{1,400}+):(\d{1,9})$")
_LLDB_FRAME = re.compile(r"(?:\* )?frame #(\d{1,7}): (?:0x[0-9a-f]++ ?)?(?:[^`]{1,200}+`)?(.*)")
_LLDB_PLACE = re.compile(r" at ([^\s:]{1,400}+):(\d{1,9})(?::(\d{1,9}))?(?: \[\w++\]){0,3}$")
_HANDLER = re.compile(r"#\d++ ++<signal handler called>")
_SOURCE = re.compile(r"(?:-> )?(\d{1,9})\s++(?!in |\S++: No such file)(\S.*)")
_SIGNAL = re.compile(r"SIG[A-Z0-9]++|EXC_[A-Z_]++")
# A program goes on after these, so they count only where someone took a backtrace.
_SURVIVABLE = re.compile(r"SIG(?:PIPE|USR\d|\d++|INT|STOP|TSTP|CONT|TRAP|WINCH)\b")
_FATAL_CALL = re.compile(r"(?:__GI_)?(?:raise|abort)$|__pthread_kill")
_MAX_GAP = 120
_MAX_STOP_LINES = 5
_MAX_WRAPPED_LINES = 12
_MAX_OTHER_THREADS = 8


@dataclass(slots=True)
class _Stack:
    thread: str | None
    frames: list[Frame] = field(default_factory=list)


@dataclass(slots=True)
class _Session:
    start: int
    end: int
    why: str = ""
    thread: str | None = None
    """The one that stopped."""
    listing: str | None = None
    """The one whose frames come next."""
    stacks: list[_Stack] = field(default_factory=list)
    sources: dict[int, str] = field(default_factory=dict)
    number: int = -1

    def goes_on(self, index: int, why: str, found: tuple[int, Frame] | None) -> bool:
        """`bt full` can put any number of variables between two frames."""
        if why and why != self.why:
            return False
        return index - self.end <= _MAX_GAP or bool(found and found[0] > max(self.number, 0))

    def add(self, number: int, found: Frame) -> None:
        if number <= self.number or not self.stacks:
            self.stacks.append(_Stack(self.listing))
        self.stacks[-1].frames.append(found)
        self.number = number


def read(lines: Sequence[str]) -> Iterator[Claim]:
    for session in _sessions([line.strip() for line in lines]):
        traced = any(len(stack.frames) > 1 for stack in session.stacks)
        if session.why or traced:
            harmless = _PAUSE.match(session.why) or (_SURVIVABLE.match(session.why) and not traced)
            yield Claim(session.start, session.end, None if harmless else _failure(session))


def _sessions(texts: Sequence[str]) -> Iterator[_Session]:
    session: _Session | None = None
    for index, text in enumerate(texts):
        stop = _GDB_STOP.match(text) or _LLDB_STOP.match(text)
        why = stop["why"] if stop else text if "reakpoint " in text and _PAUSE.match(text) else ""
        stopped = bool(session and session.why and not session.stacks and index - session.end < _MAX_STOP_LINES)
        found = None if why else _frame(texts, index, stopped=stopped)
        thread = _THREAD.match(text)
        if session and (why or found or thread) and not session.goes_on(index, why, found):
            yield session
            session = None
        if not session and (why or found or thread):
            session = _Session(index, index + 1, why, stop["thread"] if stop else None)
        if session and (_absorb(session, text, found, thread) or why):
            session.end = index + 1
    if session:
        yield session


def _absorb(session: _Session, text: str, found: tuple[int, Frame] | None, thread: re.Match[str] | None) -> bool:
    if found:
        session.add(*found)
    elif thread:
        session.listing = thread[1] or thread[2]
    elif current := _CURRENT.match(text):
        session.thread = current[1]
    elif _HANDLER.match(text) and session.stacks:
        # The frames above are the program's crash reporter, not the crash.
        session.stacks[-1].frames.clear()
    else:
        if session.why and (source := _SOURCE.match(text)):
            session.sources.setdefault(int(source[1]), source[2])
        return False
    return True


def _frame(texts: Sequence[str], index: int, *, stopped: bool) -> tuple[int, Frame] | None:
    """A frame and its number. Where the program has just `stopped`, gdb prints the first one with no number."""
    text = texts[index]
    if lldb := _LLDB_FRAME.match(text):
        place = _LLDB_PLACE.search(lldb[2])
        name = (lldb[2][: place.start()] if place else lldb[2].partition(" + ")[0]).removeprefix("::")
        return int(lldb[1]), frame(place[1], place[2], name, place[3]) if place else frame(None, None, name)
    if not text.startswith("#") and not stopped:
        return None
    text = _unwrapped(texts, index)
    gdb, place = _GDB_FRAME.match(text), _GDB_PLACE.search(text)
    if not gdb or not (place or gdb["address"]):
        return None
    file, line = place.groups() if place else (None, None)
    return int(gdb["number"] or 0), frame(file, line, gdb["name"])


def _unwrapped(texts: Sequence[str], index: int) -> str:
    """gdb breaks a long frame before its parameters, between them, and before its place."""
    text = texts[index]
    for following in texts[index + 1 : index + _MAX_WRAPPED_LINES]:
        if following.startswith("#") or not (text.endswith(("(", ",")) or following.startswith(("at ", "from ", "("))):
            break
        if following.startswith("(gdb)"):
            break
        text += following if text.endswith("(") else f" {following}"
    return text


def _failure(session: _Session) -> Failure:
    main = max(session.stacks, key=lambda stack: _rank(stack, session), default=_Stack(None))
    frames = list(main.frames)
    if frames and frames[0].line in session.sources:
        frames[0] = replace(frames[0], source=session.sources[frames[0].line or 0])
    stopped = (None, main.thread, session.thread)
    others = [stack for stack in session.stacks if stack.thread not in stopped and stack.frames[:3] != main.frames[:3]]
    signal = _SIGNAL.search(session.why)
    return Failure(
        language=language_of(frames),
        kind=Kind.CRASH,
        error_type=signal[0] if signal else None,
        message=session.why.removesuffix("."),
        frames=tuple(frames),
        related=tuple(
            Related(relation=Relation.CONTEXT, message=f"Thread {stack.thread}", frames=tuple(stack.frames))
            for stack in others[:_MAX_OTHER_THREADS]
        ),
    )


def _rank(stack: _Stack, session: _Session) -> tuple[bool, bool, int]:
    """The stopped thread's longest listing. Where no line names that thread, a core file has it first."""
    fatal = any(_FATAL_CALL.match(each.function or "") for each in stack.frames[:6])
    return stack.thread in (None, session.thread or "1") or (fatal and not session.thread), fatal, len(stack.frames)

"""Ruby's traces outside a test: the interpreter's own, and those that Rails, Rake, Bundler and `Logger` print."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.failure.model import Frame, Related
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained
from sleuth.reading.formats.layout import indent_of
from sleuth.reading.formats.ruby import stack
from sleuth.reading.formats.ruby.stack import CONSTANT, FUNCTION, PLACE

_LOGGED = re.compile(
    r"[DIWEFA], \[[^\]]{1,60}+\] ++[A-Z]{3,5} -- [^:]{0,60}+: ?"
    r"|\d{4}-\d\d-\d\dT[\d:.]++Z (?:\S++ ){1,5}?(?:WARN|ERROR|FATAL): "
)
_TAGS = re.compile(r"(?>\[[^\[\]]{1,80}+\](?: |$)){1,6}+")
_UNCAUGHT = re.compile(rf"(?:\S++(?<=:) (?=\S++ syntax error))?{PLACE}(?:{FUNCTION})?: (?P<message>.*)")
_TYPE_LAST = re.compile(rf" ?\(({CONSTANT}|fatal)\)$")
_TYPE_FIRST = re.compile(
    rf"(?:(?P<label>Information for(?: cause)?|Caused by): )?(?P<type>{CONSTANT}) \((?P<message>.*)"
)
_REVERSED = re.compile(r"\d++: from ")
_SKIPPED = re.compile(r"\.\.\. \d++ levels\.\.\.|\.\.\.$")
_OTHER_OUTPUT = re.compile(r"```|at |Started [A-Z]|Completed \d|Processing by |\W?\d{4}-\d\d-\d\d|[$>] ")
_ELABORATION = re.compile(r"Did you mean\?|(?:> ++)?(?:\d++ )?\|")
_TEMPLATE_LINE = re.compile(r"\d++:(?: |$)")
_LEAD_INS = ("aborted!", "Caused by:", "Causes:")
_MAX_MESSAGE_LINES = 30


@dataclass(frozen=True, slots=True)
class _Trace:
    start: int
    end: int
    error: Related
    style: str
    """`uncaught`, `reversed`, `rails` or `plain`. The errors of one chain share it."""


def read(lines: Sequence[str]) -> Iterator[Claim]:
    page = _Page(lines)
    chain: list[_Trace] = []
    for trace in page.traces():
        if chain and not page.continues(chain[-1], trace):
            yield _claim(chain)
            chain = []
        chain.append(trace)
    if chain:
        yield _claim(chain)


def _claim(chain: list[_Trace]) -> Claim:
    """An error can be told twice: a thread's by the thread and by `join`, and Rails' in a list and then in full."""
    errors: dict[tuple[str | None, str], Related] = {}
    for trace in chain if chain[0].style != "reversed" else reversed(chain):
        key = trace.error.error_type, trace.error.message
        told = errors.get(key)
        errors[key] = told if told and told.frames else trace.error
    return Claim(chain[0].start, chain[-1].end, chained("ruby", [*reversed(errors.values())]))


class _Page:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.texts = [_unprefixed(line.strip()) for line in lines]
        self.frames = [stack.frame(text) for text in self.texts]

    def traces(self) -> Iterator[_Trace]:
        index = 0
        while index < len(self.texts):
            if self.frames[index]:
                trace, index = self._from_frames(index)
            else:
                trace = self._uncaught(index) or self._rails(index) or self._plain(index)
                index = trace.end if trace else index + 1
            if trace:
                yield trace

    def continues(self, earlier: _Trace, later: _Trace) -> bool:
        """Whether `later` is a further link of the same chain."""
        between = [text for text in self.texts[earlier.end : later.start] if text and not _TEMPLATE_LINE.match(text)]
        if earlier.style != later.style:
            return False
        if later.style in ("uncaught", "reversed"):
            return not between and later.start - earlier.end <= (earlier.error.error_type == "SyntaxError")
        if later.style == "rails" and not between:
            return self.texts[later.start].startswith(("Caused by: ", "Information for"))
        return between in (["Caused by:"], ["Causes:"])

    def _stack(self, start: int) -> tuple[list[Frame], int]:
        frames: list[Frame] = []
        end = start
        while end < len(self.texts) and (self.frames[end] or (frames and _SKIPPED.match(self.texts[end]))):
            frames += filter(None, [self.frames[end]])
            end += 1
        return frames, end

    def _stop(self, heading: int) -> int:
        """The first line after `heading` that cannot be more of its message."""
        limit = min(heading + _MAX_MESSAGE_LINES, len(self.texts))
        for index in range(heading + 1, limit):
            if self.frames[index] or self._is_heading(index) or _OTHER_OUTPUT.match(self.texts[index]):
                return index
        return limit

    def _first_frame(self, heading: int) -> int | None:
        """Where the stack starts, if nothing but more of the message lies before it."""
        stop = self._stop(heading)
        return stop if stop < len(self.texts) and self.frames[stop] else None

    def _is_heading(self, index: int) -> bool:
        text = self.texts[index]
        named = stack.named_error(text)
        rails = _TYPE_FIRST.match(text)
        name = named[0] if named else rails["type"] if rails else ""
        return stack.is_telling(name) or text in _LEAD_INS or bool(_uncaught_error(text))

    def _message(self, first: str, heading: int, stop: int) -> str:
        depth = indent_of(self.lines[heading])
        rest = (
            self.texts[index] if self.texts[index] != line.strip() else line[min(depth, indent_of(line)) :].rstrip()
            for index, line in enumerate(self.lines[heading + 1 : stop], heading + 1)
        )
        return "\n".join((first, *rest))

    def _uncaught(self, index: int) -> _Trace | None:
        found = _uncaught_error(self.texts[index])
        if not found:
            return None
        error_type, message, place = found
        if message.startswith("[BUG] "):
            return self._crash(index, message, place)
        first = self._first_frame(index)
        if first is None or not self.texts[first].startswith("from "):
            first = end = index + 1
            while end < len(self.texts) and _ELABORATION.match(self.texts[end]):
                first = end = end + 1
            frames: list[Frame] = []
        else:
            frames, end = self._stack(first)
        error = stack.raised(error_type, self._message(message, index, first), [place, *frames])
        return _Trace(index, end, error, "uncaught")

    def _crash(self, index: int, message: str, place: Frame) -> _Trace:
        """The interpreter itself died. It lists the Ruby frames outermost first, after its control frames."""
        frames, end = [place], index + 1
        for below in range(index + 1, len(self.texts)):
            if "[BUG] " in self.texts[below]:
                break
            if self.texts[below].startswith("-- Ruby level backtrace information"):
                listed, end = self._stack(below + 1)
                frames = listed[::-1] or frames
                break
        return _Trace(index, end, stack.raised(None, message, frames), "plain")

    def _rails(self, index: int) -> _Trace | None:
        match = _TYPE_FIRST.match(self.texts[index])
        if not match or match["type"] == "Traceback":
            return None
        if not (stack.is_telling(match["type"]) or match["label"] or self.texts[index].endswith("):")):
            return None
        stop, first = self._stop(index), self._first_frame(index)
        causes = stop < len(self.texts) and self.texts[stop].startswith(("Caused by: ", "Causes:"))
        listed = match["label"] or causes or self._after_lead_in(index)
        # The lines of a template may follow the message, and end in a bracket as well.
        said = [each for each in range(index, stop) if not _TEMPLATE_LINE.match(self.texts[each])]
        closings = [each for each in said if self.texts[each].endswith("):")]
        if first or listed:
            closings += (each for each in said if self.texts[each].endswith(")"))
        if not closings or not (first or listed or stack.is_telling(match["type"])):
            return None
        last = closings[0]
        frames, end = self._stack(first) if first else ([], last + 1)
        message = self._message(match["message"], index, last + 1).removesuffix(":").removesuffix(")")
        return _Trace(index, end, stack.raised(match["type"], message, frames), "rails")

    def _plain(self, index: int) -> _Trace | None:
        text = self.texts[index]
        named = stack.named_error(text)
        if named and (stack.is_telling(named[0]) or self._after_lead_in(index)):
            (error_type, message), first = named, self._first_frame(index)
        elif (last := _TYPE_LAST.search(text[-200:])) and index + 1 < len(self.texts) and self.frames[index + 1]:
            return self._logged(index, last[1])
        else:
            return None
        if first is None:
            return None
        frames, end = self._stack(first)
        return _Trace(index, end, stack.raised(error_type, self._message(message, index, first), frames), "plain")

    def _logged(self, last: int, error_type: str) -> _Trace:
        """`Logger` puts the type after the message's last line."""
        above = range(last, max(last - _MAX_MESSAGE_LINES, -1), -1)
        start = next((each for each in above if self.frames[each] or _LOGGED.match(self.lines[each].strip())), last)
        start = last if self.frames[start] else start
        frames, end = self._stack(last + 1)
        message = self._message(self.texts[start], start, last + 1).removesuffix(f"({error_type})")
        return _Trace(start, end, stack.raised(error_type, message, frames), "plain")

    def _from_frames(self, start: int) -> tuple[_Trace | None, int]:
        """Frames with no error above them. It is cut off, or comes last, as in Ruby 2.5 to 2.7 on a terminal."""
        frames, end = self._stack(start)
        if len(frames) > 1 and self.texts[start].startswith("from "):
            return _Trace(start, end, stack.raised(None, "", frames), "uncaught"), end
        if not _REVERSED.match(self.texts[start]) or end == len(self.texts):
            return None, end
        frames.reverse()
        if found := _uncaught_error(self.texts[end]):
            error = stack.raised(found[0], found[1], [found[2], *frames])
        elif console := _TYPE_FIRST.match(self.texts[end]):
            error = stack.raised(console["type"], console["message"].removesuffix(")"), frames)
        else:
            return None, end
        following = self._first_frame(end)
        stop = following if following and _REVERSED.match(self.texts[following]) else end + 1
        stop = stop if all(text and "Traceback" not in text for text in self.texts[end:stop]) else end + 1
        return _Trace(start, stop, replace(error, message=self._message(error.message, end, stop)), "reversed"), stop

    def _after_lead_in(self, index: int) -> bool:
        return index > 0 and self.texts[index - 1].endswith(_LEAD_INS)


def _unprefixed(text: str) -> str:
    """Without `Logger`'s prefix and Rails' tags."""
    for prefix in (_LOGGED, _TAGS):
        if match := prefix.match(text):
            text = text[match.end() :].lstrip()
    return text


def _uncaught_error(text: str) -> tuple[str | None, str, Frame] | None:
    """The type, message and innermost frame in the interpreter's error line."""
    match = _UNCAUGHT.fullmatch(text)
    if not match or not stack.frame(f"{match['file']}:{match['line']}" + (":in ''" if match["function"] else "")):
        return None
    message = match["message"]
    if last := _TYPE_LAST.search(message[-200:]):
        return last[1], message.removesuffix(last[0]), stack.frame_at(match)
    if message.startswith(("syntax error", "[BUG] ", "unterminated ")) or message == "unhandled exception":
        return None, message, stack.frame_at(match)
    # An error with no message is printed as its type alone.
    return (message, "", stack.frame_at(match)) if re.fullmatch(CONSTANT, message) and match["function"] else None

"""A failed test's message and stack, in the words of xUnit, NUnit and MSTest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Phase
from sleuth.reading.formats.comparison import compared
from sleuth.reading.formats.dotnet.frames import frame_of
from sleuth.reading.formats.dotnet.stack import ends_inner_stack, failure_of, messages, with_stacks
from sleuth.reading.formats.layout import dedented

_STACK_TITLE = re.compile(r"\s*+Stack [Tt]race: *+$")
_INNER = re.compile(r"(?<!-)-{3,4}> |^[ \t]*+-{4,40}+ (?=[\w.]++ :)", re.MULTILINE)
_OUTER_END = re.compile(r"\s*+(?:-{5} Inner Stack Trace|--\w++$)")
# NUnit repeats the stack of each failed assertion under its number.
_NUMBERED = re.compile(r"\s*+\d++\) ")
_PREAMBLE = re.compile(
    r"(?:(?P<setup>(?:OneTime)?SetUp ?: |(?:Class |Assembly )?Initialization method \S++ threw exception\.\s++"
    r"|Unable to create instance of class \S++ Error: )"
    r"|(?P<teardown>(?:OneTime)?TearDown ?: |(?:Test|Class )Cleanup method \S++ (?:threw exception|failed)\.\s++)"
    r"|Test method \S++ threw exception:\s++)?"
)
_MSTEST_VALUES = re.compile(r"Expected:<(.{0,900}?)>\. (?:Case is different for actual value|Actual):<(.{0,900}?)>\.")
_FLUENT_VALUES = re.compile(
    r"Expected .{1,200}? to be (.{1,900}?), but (?:found|was) (.{1,900}?)(?: \(diff.*|\.)$", re.M
)


def failed_test(name: str, body: Sequence[str]) -> Failure:
    """`body` is the message and then the stack, with or without a title between them."""
    frames = [frame_of(line) for line in body]
    split = next((at for at, line in enumerate(body) if frames[at] or _STACK_TITLE.match(line)), len(body))
    text = f"{''.join(body[: min(split, 1)]).strip()}\n{dedented(body[1:split])}".strip()
    preamble = _PREAMBLE.match(text)
    chain = messages(text[preamble.end() if preamble else 0 :], _INNER)
    failure = failure_of(with_stacks(chain, _stacks(body[split:], frames[split:])))
    method = name.partition("(")[0].strip().rpartition(".")[2]
    own = next((frame for frame in failure.all_frames() if (frame.function or "").endswith(f".{method}")), None)
    expected, actual = _values(failure) or (None, None)
    return replace(
        failure,
        kind=Kind.TEST,
        test=name,
        test_file=own.file if own else None,
        phase=Phase(preamble.lastgroup) if preamble and preamble.lastgroup else _phase(failure, name, own),
        expected=expected,
        actual=actual,
    )


def _stacks(lines: Sequence[str], frames: Sequence[Frame | None]) -> list[list[Frame]]:
    """Innermost first. xUnit and NUnit list them the other way round from the runtime and MSTest."""
    stacks: list[list[Frame]] = [[]]
    outermost_first = False
    for line, frame in zip(lines, frames, strict=True):
        if stacks[0] and _NUMBERED.match(line):
            break
        if frame:
            stacks[-1].append(frame)
        elif _OUTER_END.match(line) and "--TearDown" not in line:
            outermost_first = True
            stacks.append([])
        elif ends_inner_stack(line):
            stacks.append([])
    return stacks[::-1] if outermost_first else stacks


def _phase(failure: Failure, name: str, own: Frame | None) -> Phase | None:
    if own:
        return Phase.CALL
    owner = name.partition("(")[0].rpartition(".")[0]
    hooks = {f"{owner}.{owner.rpartition('.')[2]}": Phase.SETUP, f"{owner}.InitializeAsync": Phase.SETUP}
    hooks |= {f"{owner}.Dispose": Phase.TEARDOWN, f"{owner}.DisposeAsync": Phase.TEARDOWN}
    return next((hooks[frame.function] for frame in failure.all_frames() if frame.function in hooks), None)


def _values(failure: Failure) -> tuple[str, str] | None:
    if failure.error_type and not re.search("Assert|Xunit", failure.error_type):
        return None
    message = failure.message[:2_000]
    match = _MSTEST_VALUES.search(message) or _FLUENT_VALUES.search(message)
    return (match[1], match[2]) if match else compared(message)

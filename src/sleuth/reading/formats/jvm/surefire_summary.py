"""The list of failures that ends a Surefire run. It has a line for each, with no package and a shortened type."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.jvm.frames import source_file
from sleuth.reading.formats.jvm.verdicts import failed_test
from sleuth.reading.formats.layout import dedented

LEVEL = re.compile(r"^\s*+\[(?:INFO|ERROR|WARN(?:ING)?)\]")
_SECTION = re.compile(r"(Failures|Errors|Flakes|Failed tests|Tests in error|Flaked tests):\s*+")
_OLD_SECTIONS = ("Failed tests", "Tests in error", "Flaked tests")
_OWNED = re.compile(r"(.{1,500}?)\(((?>[a-z_]\w*+\.)*+[A-Z][\w$]*+)\)(?::\s*+|$)")
_QUALIFIED = re.compile(r"((?>[a-z_]\w*+\.)*+[A-Z][\w$]*+)(?:\.(.+))?")
_ENTRY = re.compile(
    r"(?P<owner>(?>[a-z_]\w*+\.)*+[A-Z][\w$]*+)(?:>(?P<base>[\w$]++))?"
    r"(?:\.(?P<method>[^:»]{1,200}+(?=:\d)|[\w$<>]++(?:[(\[{]\S*+)?)(?::(?P<line>\d{1,9}))?"
    r"(?P<calls>(?>->[^:\s]{1,200}+:\d{1,9})*+)|(?= Â?»))(?: |$)"
)
_CALL = re.compile(r"->(?:([\w$]++)\.)?(<\w++>|[^:>]++):(\d++)")
_ARROW = re.compile(r"(?:Â?»|[?╗�]) ")
_ATTEMPT = re.compile(r"Run \d++: ")
_MAX_MESSAGE_LINES = 40


def split_name(printed: str, running: str) -> tuple[str, str]:
    """The class and the method in any version's spelling. Some leave out the class that is `running`."""
    owned = _OWNED.fullmatch(printed)
    qualified = _QUALIFIED.fullmatch(printed)
    if owned and ("." in owned[2] or owned[2] == running or not (qualified or running)):
        return owned[2], owned[1].removeprefix(f"{owned[2]}.")
    if qualified and ("." in printed or printed == running):
        return qualified[1], qualified[2] or ""
    return running, printed


def identities(failure: Failure) -> list[str]:
    """What the details and the summary both say of a test: its short name, and then the lines it failed on."""
    owner, method = split_name(failure.test or "", "")
    name = f"{_simple(owner)}.{re.split(r'[({[]', method, maxsplit=1)[0]}"
    hooks = (frame for frame in failure.all_frames() if frame.file and frame.line and frame.function)
    return [
        name,
        *(f"{(frame.function or '').rpartition('.')[2]}:{frame.line}" for frame in hooks if _within(frame, owner)),
    ]


def entries(lines: Sequence[str]) -> list[Claim]:
    """A claim for each test in the summary. A test that was rerun has a heading, and a line for each attempt."""
    claims: list[Claim] = []
    section, rerun = "", ""
    for index, line in enumerate(lines):
        text = LEVEL.sub("", line, count=1).strip()
        marked = bool(LEVEL.match(line))
        heading = _SECTION.match(text)
        if heading and (marked or heading[1] in _OLD_SECTIONS):
            section, text = heading[1], text[heading.end() :]
        elif text.startswith(("Tests run: ", "BUILD ", "Failed to execute")):
            section = ""
        if attempt := _ATTEMPT.match(text):
            text, name, rerun = text[attempt.end() :], rerun, rerun if text.endswith("PASS") else ""
            failure = name and _entry(text, section, lines, index, name)
        elif index + 1 < len(lines) and "Run 1: " in lines[index + 1]:
            failure, rerun = None, text
        else:
            listed = marked or section in _OLD_SECTIONS
            # An excerpt may lack the section's heading.
            sure = (
                marked
                and "]   " in line
                and (entry := _ENTRY.match(text))
                and entry["line"]
                and "Test" in entry["owner"]
            )
            failure = _entry(text, section, lines, index, "") if (section and listed) or sure else None
        if failure:
            end = _message_end(lines, index)
            claims.append(Claim(index, end, replace(failure, passed_on_retry=section.startswith("Flake"))))
    return claims


def _entry(text: str, section: str, lines: Sequence[str], index: int, name: str) -> Failure | None:
    frames: tuple[Frame, ...] = ()
    if entry := _ENTRY.match(text):
        owner, method, rest, frames = entry["owner"], entry["method"] or "", text[entry.end() :], _frames(entry)
    elif owned := _OWNED.match(text):
        owner, method, rest = owned[2], owned[1], text[owned.end() :]
    elif name and text != "PASS":
        owner, method, rest = "", "", text
    else:
        return None
    if name:
        owner, method = split_name(name, "")
    error_type = None
    if (arrow := _ARROW.match(rest)) or (entry and section in ("Errors", "Tests in error")):
        error_type, _, rest = rest[arrow.end() if arrow else 0 :].partition(" ")
    message = f"{rest}\n{dedented(lines[index + 1 : _message_end(lines, index)])}".strip()
    thrown = Failure(language="java", kind=Kind.TEST, error_type=error_type or None, message=message, frames=frames)
    return failed_test(thrown, ".".join(filter(None, (owner, method))), owner, method)


def _message_end(lines: Sequence[str], index: int) -> int:
    """Only the first line of a message has a level, so one without any cannot be told from what follows it."""
    if LEVEL.match(lines[index]):
        for end in range(index + 1, min(len(lines), index + _MAX_MESSAGE_LINES)):
            if LEVEL.match(lines[end]):
                return end
    return index + 1


def _frames(entry: re.Match[str]) -> tuple[Frame, ...]:
    if not entry["line"]:
        return ()
    owner = entry["base"] or entry["owner"]
    frames = []
    for other, method, line in (("", entry["method"], entry["line"]), *_CALL.findall(entry["calls"])):
        owner = other or owner
        frames.append(
            Frame(file=source_file(owner, f"{_simple(owner)}.java"), line=int(line), function=f"{owner}.{method}")
        )
    return tuple(reversed(frames))


def _simple(class_name: str) -> str:
    return class_name.rpartition(".")[2].partition("$")[0]


def _within(frame: Frame, class_name: str) -> bool:
    return _simple((frame.function or "").rpartition(".")[0]) == _simple(class_name)

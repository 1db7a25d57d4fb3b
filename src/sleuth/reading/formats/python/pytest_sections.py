"""Cuts one pytest run into the reports of its failed tests and its one-line outcomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sleuth.reading.formats.python.pytest_body import CAPTURED, MARKED, place
from sleuth.reading.formats.python.pytest_outcomes import OutcomeLine, outcome

_BANNER = re.compile(r"(?:={3,}+|!{3,}+) (.+) [=!]{3,}+")
_HEADING = re.compile(r"(_++|―++) (\S.*) (_++|―++)")
_PROGRESS = re.compile(r"\[ {0,2}\d{1,3}%\]$|^(?:\S++(?<=\.py) )?[.sxXFER]++(?:$|Traceback )")
_TEST_TITLE = re.compile(r"ERROR (?:at|collecting) |\[doctest\] |test|\w*?Test")
_BEFORE_DEBUGGER = ">>> traceback >>>"
_FAILING = ("FAILURES", "ERRORS")
_PYTEST_BANNERS = (*_FAILING, "PASSES", "XFAILURES", "XPASSES", "warnings summary", "short test summary info")
_LATE_BANNERS = ("slowest", "tests coverage", "rerun test", "Interrupted", "stopping after", "xdist", "Keyboard")


@dataclass(slots=True)
class Section:
    start: int
    end: int
    title: str | None
    """None where the heading is cut off, or `--tb=line` printed none."""
    banner: str | None
    """The part of the output that it is in, if that survived."""


@dataclass(slots=True)
class Outline:
    sections: list[Section] = field(default_factory=list)
    outcomes: list[OutcomeLine] = field(default_factory=list)
    first: int | None = None
    """The first line that only pytest prints."""
    rootdir: str | None = None
    headless: bool = True
    """The progress is not there, so the lines may start inside a report."""


def outline(lines: Sequence[str]) -> Outline:
    found = Outline()
    banner: str | None = None
    section: Section | None = None
    width = 0
    for index, line in enumerate(lines):
        text = line.strip()
        known = False
        if (match := _BANNER.fullmatch(text)) and _is_boundary(match[1], section):
            banner, section, known = match[1], None, match[1] in _PYTEST_BANNERS
            width = len(text)
            if banner in _FAILING:
                section = Section(index, index + 1, None, banner)
                found.sections.append(section)
        elif (title := _title(text, banner, width)) is not None:
            section = Section(index, index + 1, title, banner)
            found.sections.append(section)
        elif not (section and section.banner) and (said := outcome(index, text)) and _is_outcome(said, banner):
            found.outcomes.append(said)
            section, known = None, True
        elif section:
            section.end = index + 1
        elif (banner is None and _opens_body(text)) or _BEFORE_DEBUGGER in text:
            section = Section(index, index + 1, None, None)
            found.sections.append(section)
        elif text.startswith("rootdir: "):
            found.rootdir = text.removeprefix("rootdir: ").split(", ")[0]
        else:
            known = bool(_PROGRESS.search(text))
            found.headless &= not known
        if known and found.first is None:
            found.first = index
    return found


def body_end(lines: Sequence[str], section: Section) -> int:
    """Where a report ends when nothing of pytest's follows it, as in an excerpt."""
    end = section.start + 1
    for index in range(section.start, section.end):
        text = lines[index].strip()
        if CAPTURED.match(text):
            return next((after for after in range(index, section.end) if not lines[after].strip()), section.end)
        if MARKED.match(text) or place(text):
            end = index + 1
    return end if end > section.start + 1 or section.title is None else section.end


def continues_reports(text: str) -> bool:
    """Whether the line is a test's heading, or a banner that comes after the first report."""
    banner = _BANNER.fullmatch(text)
    return banner[1] in _PYTEST_BANNERS if banner else _title(text, None) is not None


def _is_boundary(banner: str, section: Section | None) -> bool:
    """A test may print banners of its own."""
    return section is None or banner in _PYTEST_BANNERS or banner.startswith(_LATE_BANNERS)


def _is_outcome(said: OutcomeLine, banner: str | None) -> bool:
    """A log line can be the word ERROR and a file's name too."""
    return "::" in said.node or banner == "short test summary info"


def _title(text: str, banner: str | None, width: int = 0) -> str | None:
    """A plugin's item may have any name. Unlike what a test prints, its heading is as wide as the banner."""
    match = _HEADING.fullmatch(text) if text.startswith(("_", "―")) and text.endswith(text[0]) else None
    if not match or not match[2].strip("_ ") or abs(len(match[1]) - len(match[3])) > 1:
        return None
    if _TEST_TITLE.match(match[2]):
        return match[2] if banner in _FAILING or banner not in _PYTEST_BANNERS else None
    return match[2] if banner in _FAILING and len(text) >= width - 1 else None


def _opens_body(text: str) -> bool:
    if text.startswith(("E   ", ">   ", "ImportError while loading conftest")):
        return True
    found = place(text)
    return bool(found and found[1].endswith(".py") and (found[3] or found[0].endswith(":")))

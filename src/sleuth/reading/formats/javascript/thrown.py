"""Parses the lines of an error's report into a tree: its message, frames and properties, its cause and its members."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sleuth.failure.model import Frame
from sleuth.reading.formats.javascript.headings import Heading, banner_at, first_heading, heading_of
from sleuth.reading.formats.javascript.stack import console_frame_in, frame_in
from sleuth.reading.formats.layout import dedented, indent_of

CAUSE = re.compile(r"\s*+(?:\[cause\]|[Cc]aused by|Cause):\s*+(.*+)")
EXCERPT = re.compile(r"\s*+(?:(>)? *+(\d{1,9}) *+\|(.*+)|\|[ \t]*+(\^*+)\s*+$)")
_GROUP = re.compile(r"\s*+(?:\[?(?:errors|aggregateErrors)\]?: \[$|Errors contained in AggregateError:)")
_PROPERTY = re.compile(r"\s*+\[?([\w$]{1,60})\]?: (.*+)")
_AFTER_MESSAGE = re.compile(r"\s*+(?:Emitted '.{1,40}' event|Serialized Error: )")
_MAX_NESTING = 50


@dataclass(slots=True)
class Thrown:
    depth: int = 0
    type: str | None = None
    lines: list[str] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    banner: Frame | None = None
    properties: dict[str, str] = field(default_factory=dict)
    excerpt: list[tuple[int, str]] = field(default_factory=list)
    """The numbered source lines that a runner quoted, up to the one that it marked."""
    marked: bool = False
    cause: "Thrown | None" = None
    members: "list[Thrown] | None" = None
    """None unless it is a group."""
    in_message: bool = True

    @property
    def message(self) -> str:
        first, *rest = self.lines or [""]
        return f"{first.strip()}\n{_keeping_blank_start(rest)}".strip()

    def name(self, heading: Heading) -> None:
        self.type, self.lines, self.in_message = heading.type, [heading.message], not heading.stackless
        if heading.code:
            self.properties["code"] = heading.code


def _keeping_blank_start(lines: Sequence[str]) -> str:
    return ("\n" if lines and not lines[0].strip() else "") + dedented(lines)


def parse(lines: Sequence[str], *, prefixed: bool = False) -> list[Thrown]:
    """The errors that `lines` report, at least one. With `prefixed`, other text may precede the first one's type."""
    parser = _Parser(prefixed)
    index = 0
    while index < len(lines):
        if not parser.current.type and (banner := banner_at(lines, index)):
            parser.current.banner, parser.current.lines = banner, []
            index += 3
        else:
            parser.take(lines[index])
            index += 1
    return parser.errors


class _Parser:
    def __init__(self, prefixed: bool) -> None:
        self.errors = [Thrown()]
        self._open = [self.errors[0]]
        self._prefixed = prefixed
        # Jest leaves the type out where it is plain `Error`, so any line may begin a member.
        self._bare_members = False

    @property
    def current(self) -> Thrown:
        return self._open[-1]

    def take(self, line: str) -> None:
        current = self.current
        if frame := frame_in(line) or (console_frame_in(line) if self._prefixed and current.type else None):
            current.frames.append(frame)
            current.in_message = False
        elif excerpt := EXCERPT.match(line):
            _quote(current, excerpt)
        elif cause := CAUSE.match(line):
            self._take_cause(cause[1], indent_of(line))
        elif _GROUP.match(line):
            self._owner(indent_of(line)).members = []
            self.current.in_message = False
            self._bare_members = not line.rstrip().endswith("[")
        elif current.in_message and not _AFTER_MESSAGE.match(line):
            self._take_message(line)
        else:
            current.in_message = False
            self._take_trailing(line)

    def _take_message(self, line: str) -> None:
        current = self.current
        if current.lines:
            current.lines.append(line)
        elif line.strip():
            current.depth = current.depth or indent_of(line)
            heading = first_heading(line) if self._prefixed else heading_of(line)
            if heading:
                current.name(heading)
            else:
                current.lines.append(line)

    def _take_cause(self, text: str, depth: int) -> None:
        """A cause that is no error, such as an object or `undefined`, tells less than the error that holds it."""
        heading = heading_of(text)
        if heading or not text or (not self.current.in_message and text[0].isupper()):
            owner = self._owner(depth)
            owner.cause = self._begin(depth, heading)
            if text and not heading:
                owner.cause.lines.append(text)
        elif self.current.in_message:
            self.current.lines.append(" " * depth + f"cause: {text}")

    def _take_trailing(self, line: str) -> None:
        """After the frames come properties, a group's members, and further errors."""
        depth, heading, named = indent_of(line), heading_of(line), _PROPERTY.match(line)
        if heading and (heading.is_certain or self._in_group()):
            owner = self._owner(depth)
            (self.errors if owner.members is None else owner.members).append(self._begin(depth, heading))
        elif self._bare_members and line.strip() and (members := self._owner(depth).members) is not None:
            members.append(self._begin(depth, None))
            self.current.lines.append(line)
        elif named and (held := heading_of(named[2])) and held.is_certain:
            owner = self._owner(depth)
            nested = self._begin(depth, held)
            if named[1] == "cause":
                owner.cause = nested
        elif named:
            owner = next((each for each in reversed(self._open) if each.depth < depth), self.current)
            owner.properties.setdefault(named[1], named[2].rstrip().removesuffix(","))

    def _in_group(self) -> bool:
        return any(each.members is not None for each in self._open)

    def _owner(self, depth: int) -> Thrown:
        """Closes the errors that a line at `depth` lies outside of. Causes printed flush with each other chain."""
        while len(self._open) > 1 and self.current.depth >= depth:
            if self.current.depth == depth and self._open[-2].cause is self.current:
                break
            self._open.pop()
        return self.current

    def _begin(self, depth: int, heading: Heading | None) -> Thrown:
        thrown = Thrown(depth)
        if heading:
            thrown.name(heading)
        self._open = [*self._open[-_MAX_NESTING:], thrown]
        return thrown


def _quote(thrown: Thrown, excerpt: re.Match[str]) -> None:
    thrown.in_message = False
    if thrown.marked:
        return
    if excerpt[2]:
        thrown.excerpt.append((int(excerpt[2]), excerpt[3].strip()))
    thrown.marked = bool(thrown.excerpt and (excerpt[1] or excerpt[4]))

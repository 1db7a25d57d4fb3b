"""Ruby's frames and error lines, as its interpreter, Rails and the test runners all print them."""

import re
from collections.abc import Sequence

from sleuth.failure.model import Frame, Related
from sleuth.reading.formats.chains import link

CONSTANT = r"[A-Z]\w*+(?>::[A-Z]\w*+)*+"
PLACE = r"(?P<file>(?:[A-Za-z]:|<internal:|uri:classloader:)?[^\s:\"'`#][^:\"`]{0,400}+):(?P<line>\d{1,9})"
FUNCTION = r":in [`'](?P<function>[^']{0,200}+)'"

_FRAME = re.compile(rf"(?:(?:\d++: )?from |# ++)?{PLACE}(?:{FUNCTION})?")
_RUBY_FILE = re.compile(r"\.(?:rb|erb|rake|ru|haml|slim|jbuilder|builder|gemspec)$|(?:Rake|Gem)file$|^\((?:irb|pry)\)$")
_GEM = re.compile(r"([\w-]++) \((\d[\w.-]*+)\) (.+)")
_NAMED = re.compile(rf"({CONSTANT}):(?: (.*))?")
_TELLING_NAME = re.compile(r"::|\w(?:Error|Exception|Exit|Timeout|Invalid|NotFound|Denied)$|^(?:Exception|Interrupt)$")
_UNPARSED = re.compile(rf"^[ \t]*+(?:--> )?{PLACE}: ", re.MULTILINE)
_POINTER = re.compile(r"\n\s*\n[^\n]*+\n[ \t]*+\^++[ \t]*+(?=\n|$)")
_MAX_MESSAGE_CHARS = 4_000


def frame(line: str) -> Frame | None:
    """The frame that is all of `line`. Other tools print `file:line` too, so that alone needs a Ruby file."""
    match = _FRAME.fullmatch(line.strip())
    return frame_at(match) if match and (match["function"] is not None or _RUBY_FILE.search(match["file"])) else None


def frame_at(match: re.Match[str]) -> Frame:
    file = match["file"]
    # Rails shortens a gem's folder to its name and version. Left so, it would pass for one of the application's.
    if gem := _GEM.fullmatch(file):
        file = f"gems/{gem[1]}-{gem[2]}/{gem[3]}"
    return Frame(file=file, line=int(match["line"]), function=match.groupdict().get("function"))


def named_error(text: str) -> tuple[str, str] | None:
    """The type and message of `Type: message`. A label such as `Expected:` has that shape too."""
    match = _NAMED.fullmatch(text)
    return (match[1], match[2] or "") if match else None


def is_telling(name: str) -> bool:
    """Whether a constant is an exception's by its name alone."""
    return bool(_TELLING_NAME.search(name))


def raised(error_type: str | None, message: str, frames: Sequence[Frame] = ()) -> Related:
    """A syntax error's own place is in its message. The code that Ruby quotes and underlines is no part of one."""
    message = message[:_MAX_MESSAGE_CHARS]
    if error_type == "SyntaxError" and (place := _UNPARSED.search(message)):
        frames, message = (frame_at(place), *frames), message[place.end() :]
    elif error_type and "^" in message:
        message = _POINTER.sub("", message)
    return link(error_type, message, frames)

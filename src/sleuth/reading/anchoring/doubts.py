"""What the user should know about how a failure's origin was placed."""

from collections.abc import Iterable, Iterator

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Frame
from sleuth.reading.anchoring.printed import parse_printed
from sleuth.reading.anchoring.quoted import stands_at

_NAMED_CANDIDATES = 4


def doubts(failures: Iterable[Failure], repository: Repository) -> Iterator[str]:
    """One sentence for each origin that is ambiguous, has moved, is gone, or came through a source map."""
    placed = False
    framed = False
    for failure in failures:
        frame = failure.origin_frame() or next((frame for frame in failure.all_frames() if frame.candidates), None)
        framed = framed or any(each.file for each in failure.all_frames())
        placed = placed or frame is not None
        if frame and (doubt := _doubt(frame, repository)):
            yield doubt
    if framed and not placed:
        yield f"No frame is in the folder '{repository.root.name}'. If the failure is another project's, give --repo."


def _doubt(frame: Frame, repository: Repository) -> str | None:
    if not frame.path:
        more = len(frame.candidates) - _NAMED_CANDIDATES
        named = ", ".join(frame.candidates[:_NAMED_CANDIDATES]) + (f" and {more} more" if more > 0 else "")
        return f"{frame.file} is ambiguous: it fits {named}. Give --repo the folder of the package that printed it."
    printed = parse_printed(frame.file or "")
    if frame.printed_line and printed and not frame.source:
        return f"{printed.parts[-1]}:{frame.printed_line} is {frame.path}:{frame.line} by its source map."
    if frame.printed_line:
        return f"The quoted line has moved: {frame.path}:{frame.printed_line} is now line {frame.line}."
    lines = repository.lines(frame.path)
    if (frame.source and frame.source.strip() and not stands_at(frame, lines)) or (frame.line or 0) > len(lines) + 1:
        return (
            f"{frame.path}:{frame.line} is not the code that failed: the file has changed since, or is another version."
        )
    return None

"""The failures in a few lines of a log, read just as `diagnose` reads them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sleuth.codebase.repository import Repository
from sleuth.failure.fingerprint import fingerprint
from sleuth.failure.limits import MAX_FRAMES, MAX_MESSAGE_CHARS
from sleuth.failure.model import Failure
from sleuth.reading.anchoring.anchor import Anchor
from sleuth.reading.claims import Placed, settle_streams
from sleuth.reading.formats import FORMATS
from sleuth.reading.unwrapping.unwrap import unwrap
from sleuth.telemetry.files.identities import users_of, without_users
from sleuth.telemetry.model import Scalar

_CUES = (*sorted({cue for each in FORMATS for cue in each.cues}), "\\n", "#012", '"frames"')
_VOLATILE = re.compile(r"(?<![A-Za-z])(?=[a-f]{0,12}+\d)[0-9a-f]{8,}+|(?<![A-Za-z_\d])\d++|(?<=\dT)\d++")
# The numbers that a fingerprint or an origin depends on.
_TELLING = re.compile(
    r"(?:tatus|TTP|ttp|rror|rrno|ignal|ode)\W{1,3}\d{1,3}\b|: \d{3} [A-Z]|line \d++|\.[a-z]{1,4}:\d++(?::\d++)?"
)
_ABOUT_THE_ERROR = re.compile(r"(?i)err|exc|stack|panic|@x")
_REMEMBERED = 2048


@dataclass(frozen=True, slots=True)
class Trace:
    start: int
    end: int
    failure: Failure


def has_cue(text: str) -> bool:
    return any(map(text.__contains__, _CUES))


class Traces:
    """Remembers its answers, since a log repeats its traces with other times and ids."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._anchor: Anchor | None = None
        self._known: dict[int, list[Trace]] = {}

    def in_lines(self, lines: Sequence[str], attributes: Mapping[str, Scalar]) -> list[Trace]:
        """`attributes` are those of the first line."""
        text = "\n".join(lines)
        is_captioned = len(lines) > 2 and lines[1].startswith("Traceback (most") and "\\n" not in lines[0]
        return self._remembered(text[len(lines[0]) :] if is_captioned else text, text, attributes)

    def in_record(self, text: str, message: str, attributes: Mapping[str, Scalar]) -> list[Trace]:
        about = (str(value) for key, value in attributes.items() if "\n" in str(value) or _ABOUT_THE_ERROR.search(key))
        return self._remembered("\0".join((message, *about)), text, attributes)

    def _remembered(self, essence: str, text: str, attributes: Mapping[str, Scalar]) -> list[Trace]:
        key = hash((_VOLATILE.sub("0", essence), *_TELLING.findall(essence)))
        if key not in self._known:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            self._known[key] = self._read(text, attributes)
        return self._known[key]

    def _read(self, text: str, attributes: Mapping[str, Scalar]) -> list[Trace]:
        if not has_cue(text):
            return []
        placed = settle_streams(unwrap(text, range(text.count("\n") + 1)))
        users = users_of(attributes, text.partition("\n")[0])
        return [
            Trace(each.first, max(each.numbers, default=each.first) + 1, self._completed(failure, each, users))
            for each in placed
            if (failure := each.claim.failure)
        ]

    def _completed(self, failure: Failure, placed: Placed, users: list[str]) -> Failure:
        if package := placed.stream.package:
            frames = (replace(frame, package=frame.package or package) for frame in failure.frames)
            failure = replace(failure, frames=tuple(frames))
        self._anchor = self._anchor or Anchor(self._repository)
        failure = self._anchor.failure(failure)
        return replace(
            failure,
            fingerprint=fingerprint(failure),
            message=without_users(failure.message[:MAX_MESSAGE_CHARS], users),
            frames=failure.frames[:MAX_FRAMES],
        )

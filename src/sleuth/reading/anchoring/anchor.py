"""Anchors a failure's frames in the repository."""

from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Frame, Location


class Anchor:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def failure(self, failure: Failure) -> Failure:
        related = tuple(replace(other, frames=tuple(map(self._frame, other.frames))) for other in failure.related)
        failure = replace(failure, frames=tuple(map(self._frame, failure.frames)), related=related)
        frame = failure.origin_frame()
        return replace(failure, origin=Location(frame.path, frame.line) if frame and frame.path else None)

    def _frame(self, frame: Frame) -> Frame:
        file = "/" + (frame.file or "").replace("\\", "/").removeprefix("./")
        if any(part in file for part in ("site-packages", "node_modules", "/usr/", "/rustc/")):
            return frame
        named = self._repository.named(file.rpartition("/")[2])
        fits = [path for path in named if file.endswith("/" + path) or ("/" + path).endswith(file)]
        return replace(frame, path=max(fits, key=len)) if fits else frame

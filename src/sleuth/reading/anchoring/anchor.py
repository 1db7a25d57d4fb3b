"""Anchors a failure's frames in the repository."""

from collections.abc import Collection
from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Frame, Location
from sleuth.reading.anchoring.matching import Matcher, Mount, PathFit
from sleuth.reading.anchoring.quoted import moved_to
from sleuth.reading.anchoring.source_maps import SourceMaps

_FIRM_SUPPORT = 2


class Anchor:
    """Remembers its answers, since a log repeats its frames."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._matcher = Matcher(repository)
        self._maps = SourceMaps(repository)
        self._anchored: dict[tuple[Frame, frozenset[Mount]], tuple[Frame, list[PathFit]]] = {}

    def failure(self, failure: Failure) -> Failure:
        """The failure with its frames' paths, its test's file and its origin filled in."""
        package = next((frame.package for frame in failure.frames if frame.package), None)
        test = Frame(file=failure.test_file, package=package)
        mounts = self._mounts({*failure.all_frames(), test})

        def anchored(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
            return tuple(self._frame(frame, mounts)[0] for frame in frames)

        failure = replace(
            failure,
            frames=anchored(failure.frames),
            related=tuple(replace(other, frames=anchored(other.frames)) for other in failure.related),
            test_file=self._frame(test, mounts)[0].path or failure.test_file,
        )
        origin = failure.origin_frame()
        return replace(failure, origin=Location(origin.path, origin.line) if origin and origin.path else None)

    def _mounts(self, frames: Collection[Frame]) -> frozenset[Mount]:
        """Where the repository stood, going by the frames that leave no doubt. It decides the doubtful ones."""
        matches = (self._frame(frame, frozenset())[1] for frame in frames)
        sure = (fits[0] for fits in matches if len(fits) == 1)
        return frozenset(fit.mount for fit in sure if fit.shared > 1 or fit.in_package or fit.support >= _FIRM_SUPPORT)

    def _frame(self, frame: Frame, mounts: frozenset[Mount]) -> tuple[Frame, list[PathFit]]:
        if (frame, mounts) not in self._anchored:
            self._anchored[frame, mounts] = self._through_map(frame) or self._directly(frame, mounts)
        return self._anchored[frame, mounts]

    def _through_map(self, frame: Frame) -> tuple[Frame, list[PathFit]] | None:
        if not frame.file or "js" not in frame.file:
            return None
        original = self._maps.original(frame, self._matcher.package_folder(frame.package) if frame.package else None)
        if original is None:
            return None
        placed, _ = self._directly(original, frozenset())
        if not placed.path:
            # The map leads to a library that was bundled in, so the bundle is not the user's code here either.
            return replace(frame, candidates=placed.candidates), []
        return replace(placed, file=frame.file, function=frame.function, printed_line=frame.line), []

    def _directly(self, frame: Frame, mounts: frozenset[Mount]) -> tuple[Frame, list[PathFit]]:
        fits = self._matcher.match(frame, mounts)
        if len(fits) != 1:
            return replace(frame, candidates=tuple(sorted(fit.path for fit in fits))), fits
        if line := moved_to(frame, fits[0].path, self._repository):
            frame = replace(frame, line=line, printed_line=frame.line)
        return replace(frame, path=fits[0].path), fits

"""How the errors of a chain make one failure."""

from collections.abc import Sequence

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation


def link(error_type: str | None, message: str, frames: Sequence[Frame] = ()) -> Related:
    """One error of a chain, with its frames innermost first."""
    return Related(relation=Relation.WRAPPER, error_type=error_type, message=message.strip(), frames=tuple(frames))


def chained(language: str, chain: Sequence[Related], kind: Kind = Kind.CRASH) -> Failure:
    """The failure whose root cause is the first of `chain`."""
    root = chain[0]
    related = sorted(chain[1:], key=lambda other: other.relation is not Relation.WRAPPER)
    return Failure(
        language=language,
        kind=kind,
        error_type=root.error_type,
        message=root.message,
        frames=root.frames,
        related=tuple(related),
    )

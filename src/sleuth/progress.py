"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the activity ("indexing files"), the amount done, and the total where it is known."""


def silent(activity: str, done: int, total: int | None) -> None:
    """The progress of a caller that does not ask."""

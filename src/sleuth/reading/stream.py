"""What one program printed, once the wrapping is off."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Stream:
    """Interleaved output gives one stream for each container, task or process."""

    name: str
    """The input that it came from."""
    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """For each line, its number in the input."""
    package: str | None = None
    """The package or folder that a prefix named, which relative paths then start from."""

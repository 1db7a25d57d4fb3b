"""What one program printed, once the wrapping is off."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(slots=True)
class Stream:
    """Interleaved output gives one stream for each container, task or process."""

    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """For each line, its number in the input."""
    package: str | None = None
    """The package or folder that a prefix named, which relative paths then start from."""
    embedded: bool = False
    """It was a string inside one line of another stream."""

    def add(self, number: int, line: str) -> None:
        self.numbers.append(number)
        self.lines.append(line)

    def numbered(self) -> Iterator[tuple[int, str]]:
        return zip(self.numbers, self.lines, strict=True)

    def emptied(self) -> "Stream":
        """A stream from the same source, to be filled with these lines once they are changed."""
        return Stream(package=self.package, embedded=self.embedded)

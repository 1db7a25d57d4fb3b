"""Lines of one input that are read together: all of a short input, or passages of a long one."""

import sys
from dataclasses import dataclass, field

_OVERLAP_BYTES = 32 * 1024


@dataclass(slots=True)
class Passages:
    passages: list[tuple[int, bytes]] = field(default_factory=list)
    """Whole lines that end in a newline, with the number of the first."""
    size: int = 0
    next_number: int = 1
    owned: range = range(sys.maxsize)
    """The lines whose failures are this excerpt's. The others are there as context, and are another excerpt's."""

    def add(self, number: int, lines: bytes) -> None:
        if self.passages and number != self.next_number:
            self.passages.append((self.next_number, b"\n"))
        self.passages.append((number, lines))
        self.size += len(lines)
        self.next_number = number + lines.count(b"\n")

    def content(self) -> tuple[bytes, list[int]]:
        """The lines, with a blank one for each gap, and their numbers."""
        numbers: list[int] = []
        for number, lines in self.passages:
            numbers += range(number, number + lines.count(b"\n"))
        return b"".join(lines for _, lines in self.passages)[:-1], numbers

    def hand_over(self) -> "Passages":
        """The start of the next excerpt, where there is no gap to end this one at. The two overlap."""
        content, numbers = self.content()
        start, middle = (content.rfind(b"\n", 0, -size) + 1 for size in (2 * _OVERLAP_BYTES, _OVERLAP_BYTES))
        first, boundary = (content.count(b"\n", 0, position) for position in (start, middle))
        following = Passages(owned=range(numbers[boundary], sys.maxsize))
        for number, line in zip(numbers[first:], content[start:].split(b"\n"), strict=True):
            following.add(number, line + b"\n")
        self.owned = range(self.owned.start, numbers[boundary])
        return following

"""A test's name: its file in the repository, then its groups and its title, as its runner prints them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|/]")


@dataclass(frozen=True, slots=True)
class Names:
    root: Path
    separator: str

    def of(self, file: str, titles: Sequence[str]) -> str:
        return self.separator.join([self.path(file), *titles])

    def path(self, file: str) -> str:
        real = Path(os.path.realpath(file))
        return (real.relative_to(self.root) if real.is_relative_to(self.root) else real).as_posix()

    def path_in(self, name: str) -> str:
        return name.partition(self.separator)[0]

    def files(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys((self.root / self.path_in(name)).as_posix() for name in names))

    def plain_pattern(self, names: Iterable[str]) -> str:
        """For a person to read. Unlike `pattern`, it misses a title that holds the separator."""
        titles = dict.fromkeys(name.partition(self.separator)[2].replace(self.separator, " ") for name in names)
        return "^ ?(" + "|".join(_SPECIAL.sub(r"\\\g<0>", title) for title in titles) + ")$"

    def pattern(self, names: Iterable[str]) -> str:
        """A JavaScript expression. Runners match it against the titles joined by spaces, some after a leading one."""
        titles = dict.fromkeys(name.partition(self.separator)[2] for name in names)
        joint = f"(?:{self.separator}| )"
        choices = (joint.join(_SPECIAL.sub(r"\\\g<0>", part) for part in each.split(self.separator)) for each in titles)
        return f"^ ?(?:{'|'.join(choices)})$"

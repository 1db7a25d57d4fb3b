"""Text that stays text in Markdown: no link, image, tag, mention or heading can come from it."""

import re
from collections.abc import Iterable, Sequence

from sleuth.failure.inert import inert

_SPECIAL = re.compile(r"[\\`*\[\]<>|~&$!#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
# Hosts turn these into links and notifications even when they are escaped, but never inside a code span.
_LINKED = re.compile(r"((?<![\w@])@[\w/-]+|\b(?:https?://|ftp://|www\.|mailto:)\S+|(?<![\w&])#\d+|`[^`]+`)")
_BACKTICKS = re.compile(r"`+")


def text(value: str) -> str:
    """One line of running text. What it sets in backticks becomes code."""
    parts = _LINKED.split(_one_line(value))
    escaped = (
        code(part.strip("`")) if index % 2 else _SPECIAL.sub(r"\\\g<0>", part) for index, part in enumerate(parts)
    )
    # Two code spans must not touch, or their backticks would merge.
    joined = "".join(part or " " for part in escaped).strip()
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", joined)


def code(value: str) -> str:
    value = _one_line(value) or " "
    ticks = "`" * (_longest_run(value) + 1)
    return f"{ticks} {value} {ticks}" if "`" in value else f"{ticks}{value}{ticks}"


def fenced(value: str, language: str = "text", indent: int = 0) -> str:
    value = inert(value)
    fence = "`" * max(_longest_run(value) + 1, 3)
    return "\n".join(" " * indent + line for line in (fence + language, *value.split("\n"), fence))


def _one_line(value: str) -> str:
    return " ".join(inert(value).split())


def _longest_run(value: str) -> int:
    return max(map(len, _BACKTICKS.findall(value)), default=0)


def facts(rows: Iterable[tuple[str, str | None]]) -> str:
    """A list of named values, which are Markdown already. Those that are empty are left out."""
    return "\n".join(f"- **{name}:** {value}" for name, value in rows if value)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | None]]) -> str:
    """The cells are plain text."""
    body = ([re.sub(r"(?<!\\)\|", r"\|", text(cell)) if cell else "" for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *body))

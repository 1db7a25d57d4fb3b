"""TOML from a repository, which may be built to stall or crash a parser."""

from typing import Any

MAX_DOTS = 200
"""In one line. The parser takes quadratic time over a key of many dotted parts."""


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError, with the cause as a sentence."""
    import tomllib

    if any(line.count(".") > MAX_DOTS for line in text.split("\n")):
        raise ValueError(f"It has a line with over {MAX_DOTS} dots. Break that line up.")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("It is nested too deeply to be read.") from None
    except ValueError as error:
        raise ValueError(f"It is not valid TOML: {str(error)[:200]}.") from None

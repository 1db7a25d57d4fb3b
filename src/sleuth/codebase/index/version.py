"""Tells apart caches that different versions of the code wrote."""

from functools import cache
from pathlib import Path
from zlib import crc32

_CODEBASE = Path(__file__).parent.parent
_DECISIVE = (
    "encoding.py history.py index/arrays.py index/extraction.py index/segment.py index/units.py index/words.py "
    "kinds.py repository.py symbols.py syntax.py"
)


@cache
def format_version() -> str:
    """A hash of the code that decides what is stored, so that nobody has to remember to raise a number."""
    files = [*(_CODEBASE / name for name in _DECISIVE.split()), *sorted((_CODEBASE / "queries").iterdir())]
    return f"{crc32(b''.join(file.read_bytes() for file in files if file.is_file())):08x}"

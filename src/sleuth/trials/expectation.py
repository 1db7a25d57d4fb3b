"""How an output differs from the one that was expected."""

import json
from collections.abc import Iterator
from itertools import islice, zip_longest

from sleuth.codebase.repository import decode_source
from sleuth.phrasing import listed, shortened

_MOST_FIELDS = 3
_MISSING = object()


def comparable(output: bytes) -> str:
    """An output or the file that it is held against. The same bytes give the same text, in whatever encoding."""
    return decode_source(output) or output.decode(errors="backslashreplace")


def first_difference(expected: str, actual: str) -> str | None:
    """A clause. Line ends and a final newline do not count. In JSON, which is often one long line, it names fields."""
    sides = (side.rstrip("\n").split("\n") for side in (expected, actual))
    for number, (wanted, got) in enumerate(zip_longest(*sides), 1):
        if wanted != got:
            shown = ["missing" if each is None else f'"{each}"' for each in (got, wanted)]
            return _in_json(expected, actual) or f"line {number} of its output is {shown[0]}, and should be {shown[1]}"
    return None


def _in_json(expected: str, actual: str) -> str | None:
    try:
        wanted, got = json.loads(expected), json.loads(actual)
        fields = list(islice(_fields(wanted, got, ""), _MOST_FIELDS)) if isinstance(wanted, dict | list) else []
    except (ValueError, RecursionError):
        return None
    return f"in its output, {listed(fields)}" if fields and type(wanted) is type(got) else None


def _fields(wanted: object, got: object, path: str) -> Iterator[str]:
    if isinstance(wanted, dict) and isinstance(got, dict):
        for key in wanted | got:
            yield from _fields(wanted.get(key, _MISSING), got.get(key, _MISSING), f"{path}.{key}".lstrip("."))
    elif isinstance(wanted, list) and isinstance(got, list):
        for at, pair in enumerate(zip_longest(wanted, got, fillvalue=_MISSING)):
            yield from _fields(*pair, f"{path}[{at}]")
    elif wanted != got:
        # Each value follows its name, since that is how a secret is recognised.
        yield f"{_shown(path, got)} should be {_shown(path, wanted)}"


def _shown(path: str, value: object) -> str:
    text = "missing" if value is _MISSING else json.dumps(value, ensure_ascii=False)
    return f"{shortened(path, 100)}: {text}"

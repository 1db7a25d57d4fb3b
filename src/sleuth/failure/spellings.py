"""The ways in which one message is printed on different machines."""

import re
import unicodedata

_ESCAPE = re.compile(r"\\x[a-f][0-9a-f]|\\u(?!d[89a-f])[0-9a-f]{4}|\\U000[0-9a-f]{5}")


def spellings(message: str) -> tuple[str, ...]:
    """Itself first. Python escapes what an ASCII locale cannot print, and macOS may part a letter from its accent."""
    whole = _ESCAPE.sub(lambda found: chr(int(found[0][2:], 16)), message)
    forms = (unicodedata.normalize("NFC", whole), unicodedata.normalize("NFD", whole))
    return tuple(
        dict.fromkeys((message, *forms, *(each.encode("ascii", "backslashreplace").decode() for each in forms)))
    )

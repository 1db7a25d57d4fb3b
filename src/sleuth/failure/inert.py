"""Text that can do nothing in a terminal."""

import re

_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,64}[ -/]{0,8}[@-~]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Without escape sequences, control characters and direction overrides. Tabs and newlines stay."""
    return _CONTROL.sub("", _SEQUENCE.sub("", text))

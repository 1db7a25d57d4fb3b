"""Text that can do nothing in a terminal."""

import re

# A string sequence (a title, a link, a device command) that is never ended loses only its opening.
_SEQUENCE = re.compile(
    r"""(?:\x1b\[|\x9b) [0-?]{0,256}+ [ -/]{0,8}+ [@-~]
    | (?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f]) [^\x07\x1b\x90\x98\x9c-\x9f\n]*+ (?:\x07|\x1b\\|\x9c)
    | \x1b [ -/]{0,4}+ [0-~]""",
    re.VERBOSE,
)
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ud800-\udfff\ufeff"
    r"\U000e0000-\U000e007f]"
)


def inert(text: str) -> str:
    """Without escape sequences, control characters, direction overrides and hidden text. Tabs and newlines stay."""
    return _CONTROL.sub("", _SEQUENCE.sub("", text)) if _CONTROL.search(text) else text

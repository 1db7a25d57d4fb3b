"""The lines that the runner of GitHub Actions obeys, and text that it must not."""

import re

# The runner takes `::` after any white space at the start of a line, and `##[` anywhere. A lone CR ends a line too.
_OPENING = r"(?:(?:\A|(?<=[\r\n]))[^!-~\r\n]*+:(?=:{unless})|##(?=\[))"
_ANY_OPENING = re.compile(_OPENING.format(unless=""))
_OPENING_BUT_A_MASK = re.compile(_OPENING.format(unless="(?!add-mask::)"))
_UNDECIDED_LINE = re.compile(r"[^!-~]*+(:?)")

_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def command(name: str, data: str, **properties: str | int | None) -> str:
    pairs = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{name}{' ' * bool(pairs)}{pairs}::{defused(data).translate(_IN_DATA)}"


def defused(text: str) -> str:
    """With a backslash inside whatever would open a command."""
    return _ANY_OPENING.sub(r"\g<0>\\", text)


class StreamDefuser:
    """For a program's output, which arrives in pieces. It may still ask for a secret to be masked."""

    def __init__(self) -> None:
        self._line = ""
        """As much of the unfinished line as bears on what follows."""

    def feed(self, data: bytes) -> bytes:
        text = _OPENING_BUT_A_MASK.sub(r"\g<0>\\", self._line + data.decode("latin-1"))
        fresh = text[len(self._line) :]
        line = text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]
        undecided = _UNDECIDED_LINE.fullmatch(line)
        self._line = undecided[1] if undecided else "." + line[-2:]
        return fresh.encode("latin-1")

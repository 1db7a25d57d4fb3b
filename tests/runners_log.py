"""Reads a step's output as the runner of GitHub Actions does."""

import re

_IN_DATA = {"%0D": "\r", "%0A": "\n", "%25": "%"}
_IN_PROPERTY = {"%3A": ":", "%2C": ",", **_IN_DATA}


def commands_in(output):
    """Each as its properties, with `command` and `message`. Any name counts, so a later runner's are caught too."""
    found = []
    for line in re.split(r"\r\n|\r|\n", output.decode() if isinstance(output, bytes) else output):
        if modern := re.match(r"::([^ ]*?)(?: (.*?))?::(.*)", line.lstrip()):
            pairs = (each.split("=", 1) for each in (modern[2] or "").strip().split(",") if each)
            properties = {pair[0]: _unescaped(pair[-1], _IN_PROPERTY) for pair in pairs}
            found.append({"command": modern[1], "message": _unescaped(modern[3], _IN_DATA), **properties})
        elif legacy := re.search(r"##\[(.*?)\](.*)", line):
            found.append({"command": legacy[1], "message": legacy[2]})
    return found


def _unescaped(text, codes):
    for code, plain in codes.items():
        text = text.replace(code, plain)
    return text

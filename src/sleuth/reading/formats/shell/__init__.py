"""Errors of the shells, and of make."""

from sleuth.reading.contract import Format, Role

_SHELL_CUES = (
    "sh: ",
    "sh:1: ",
    ".sh:",
    ": line ",
    "command not found",
    ": not found",
    ": parameter not set",
    ": Syntax error: ",
    ": parse error near",
    ": Bad substitution",
    ": Permission denied",
    ": permission denied: ",
    ": no matches found: ",
    ": no such file or directory: ",
)

FORMATS = (
    Format("shell", f"{__name__}.scripts", Role.TRACE, _SHELL_CUES),
    Format("make", f"{__name__}.make", Role.MESSAGE, (": *** ",)),
)

"""The one way to write a command for the user to copy."""

import re
import shlex
import sys
from typing import TYPE_CHECKING

from sleuth.failure.redaction import PLACEHOLDER

if TYPE_CHECKING:
    from sleuth.codebase.repository import Repository

_PLAIN_ON_WINDOWS = re.compile(r"[\w./:=+\\-]+")
# No one quoting makes these harmless in both cmd and PowerShell.
_UNSAFE_ON_WINDOWS = re.compile(r'["`%!“”„]|\$[\w({?^$]|\\$')


def command(*words: str) -> str | None:
    """The words as a shell line, each staying one word. None if one was redacted or cannot be written safely."""
    if any(not word.isprintable() or PLACEHOLDER.search(word) for word in words):
        return None
    if sys.platform != "win32":
        return shlex.join(words)
    if any(_UNSAFE_ON_WINDOWS.search(word) for word in words):
        return None
    return " ".join(word if _PLAIN_ON_WINDOWS.fullmatch(word) else f'"{word}"' for word in words)


def git_line(repository: "Repository", *words: str) -> str | None:
    """Git as at the root, whence its paths count. In a subfolder it would search only that one."""
    way = repository.way_to("")
    return command("git", *(("-C", way) if way else ()), *words)


def mention(repository: "Repository", verb: str, *words: str) -> str:
    """A Sleuth command for a sentence. `verb` may be two words, and the others are plain or stand for the user's."""
    return " ".join(filter(None, ("sleuth", verb, command(*repository.option()), *words)))


def as_path(path: str) -> str:
    """A relative path in a form that no program takes for an option."""
    return f"./{path}" if path.startswith(("-", "@", "+")) else path

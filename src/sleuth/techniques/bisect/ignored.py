"""The files that git ignores, and what depends on them. Every version is run with today's copy of them."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from sleuth.techniques.environment import dotenv
from sleuth.techniques.environment.names import points_elsewhere
from sleuth.techniques.minimize import minimize
from sleuth.trials.model import Outcome

_SETTINGS_BYTES = 64 * 1024
_SETTING = re.compile(r"""(?<![\w-])([\w-]{1,80}+)["' \t]{0,9}+[=:]""")
_STATE = re.compile(r"(?i)\.(?:db|sqlite3?|pkl|pickle)(?:-\w++)?$|cache|(?:^|/)\.env")
_IMPORT = re.compile(r"\b(?:import|from|require|require_relative|include|source|mod)\b")
_TURNS = (False, True, True, False, False, True)
"""Whether the files are gone. Not strictly in turn, or a command that fails every other time would get through."""


def needed_to_fail(top: Path, copied: Sequence[str], without: Callable[[Sequence[str]], Outcome]) -> list[str]:
    """The fewest of `copied`. `without` makes one run that lacks those files."""
    removable = [each for each in copied if may_go(top / each)]
    outcome = without(removable) if removable else Outcome.SAME_FAILURE
    if outcome not in (Outcome.PASSED, Outcome.SAME_FAILURE):
        # Some are needed to run at all, as a generated module is.
        state = list(filter(_STATE.search, removable))
        removable, outcome = state, without(state) if 0 < len(state) < len(removable) else outcome
    if outcome is not Outcome.PASSED:
        return []
    fewest = minimize(removable, lambda some: without(some) is Outcome.PASSED)
    wanted = ((fewest, Outcome.PASSED) if is_gone else ([], Outcome.SAME_FAILURE) for is_gone in _TURNS)
    return fewest if all(without(paths) is outcome for paths, outcome in wanted) else []


def named_by(lines: Iterable[str], top: Path, copied: Iterable[str]) -> Iterator[str]:
    """Those of `copied` that the lines may read: by the file's name, as a module, or by a variable of a `.env`."""
    words: set[str] = set()
    modules: set[str] = set()
    for line in lines:
        words.update(re.findall(r"[\w.-]++", line), [".env"] * ("dotenv" in line))
        modules.update(re.findall(r"[\w-]++", line) if _IMPORT.search(line) else ())
    for path in copied:
        with contextlib.suppress(OSError):
            file = top / path
            text = file.read_text("utf-8", "replace") if file.name.startswith(".env") else ""
            if file.stem in modules or words & {file.name, *dotenv.parse(text, {}).variables}:
                yield path


def may_go(file: Path) -> bool:
    """Without settings that choose a database or a service, a test might fall back on the real thing."""
    try:
        with file.open("rb") as opened:
            head = opened.read(_SETTINGS_BYTES)
    except OSError:
        return False
    if head.startswith(b"SQLite format"):
        return True
    text = head.replace(b"\0", b"").decode(errors="replace")
    names = (re.sub(r"-|(?<=[a-z])(?=[A-Z])", "_", each) for each in set(_SETTING.findall(text)))
    return "://" not in text and not any(points_elsewhere(each, "") for each in names)

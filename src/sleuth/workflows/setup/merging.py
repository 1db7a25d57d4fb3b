"""Sleuth's three parts, each merged into a file's text. For a text of no use, ValueError gives a clause."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from sleuth.workflows.hook.call import AFTER_FAILURE, AFTER_SUCCESS
from sleuth.workflows.setup import jsonc, toml

SKILL = Path(__file__).parents[2] / "skill" / "SKILL.md"

_NAME = "sleuth"
_ALLOW_RUN = "--allow-run"
_HOOK_SECONDS = 10
_OUR_HOOK = re.compile(r"""(?<![\w.-])sleuth(?:\.exe)?["']?\s++hook\b""")
_STAMP = "\n<!-- `sleuth setup` updates this file until it is edited: {} -->\n"
_STAMPED = re.compile(re.escape(_STAMP.rstrip()).replace(r"\{\}", r"(\w++)") + r"\s*+\Z")


@dataclass(frozen=True, slots=True)
class Merged:
    text: str
    notes: tuple[str, ...] = ()
    """Clauses about the file."""


def with_server(text: str, key: str, entry: dict[str, Any], *, is_toml: bool) -> Merged:
    """An entry that is there stays, but for a program that is gone and an --allow-run that is asked for."""
    document = toml.Document(text) if is_toml else jsonc.Document(text)
    _expect(document, dict, key, _NAME)
    theirs = document.get(key, _NAME)
    if theirs is None:
        document.put((key, _NAME), entry)
        return Merged(document.text)
    notes = []
    if _is_gone(theirs.get("command")) and entry["args"][0] == "mcp":
        document.put((key, _NAME, "command"), entry["command"])
        notes.append("its sleuth entry named a program that is gone, and gets this one")
    args = theirs["args"] if isinstance(theirs.get("args"), list) else []
    if _ALLOW_RUN in entry["args"] and _ALLOW_RUN not in args:
        if "mcp" not in args or not isinstance(args[-1], str):
            raise ValueError(f"its sleuth entry has no 'mcp' among its args, for {_ALLOW_RUN} to follow")
        document.put((key, _NAME, "args", len(args)), _ALLOW_RUN)
        for name in entry.keys() & {"tool_timeout_sec"} - theirs.keys():
            with suppress(ValueError):
                document.put((key, _NAME, name), entry[name])
    elif _ALLOW_RUN in args and _ALLOW_RUN not in entry["args"]:
        notes.append(f"its sleuth entry has {_ALLOW_RUN}, which stays until you take it out")
    elif theirs != entry and not notes:
        notes.append("its sleuth entry differs from a new one, and stays; take it out to get a new one")
    return Merged(document.text, tuple(notes))


def with_hook(text: str, program: tuple[str, ...]) -> Merged:
    """One hook of Sleuth's is enough: whoever took the other event out has chosen to."""
    document, line = jsonc.Document(text), _shell_line((*program, "hook"))
    if theirs := list(_own_hooks(document)):
        gone = [path for path, command in theirs if _is_gone(_lone_program(command))]
        for path in gone:
            document.put((*path, "command"), line)
        return Merged(document.text, ("its hook named a program that is gone, and gets this one",) * bool(gone))
    # The second event is for a failure whose status a pipe hides.
    for event in (AFTER_FAILURE, AFTER_SUCCESS):
        group = {"matcher": "Bash", "hooks": [{"type": "command", "command": line, "timeout": _HOOK_SECONDS}]}
        document.put(("hooks", event, len(document.get("hooks", event) or ())), group)
    return Merged(document.text)


def has_hook(text: str) -> bool:
    return any(_own_hooks(jsonc.Document(text)))


def with_skill(text: str) -> Merged:
    """A stamp tells an earlier release's skill, which is replaced, from one that the user has edited."""
    skill = SKILL.read_text(encoding="utf-8")
    plain = text.replace("\r\n", "\n")
    stamp = _STAMPED.search(plain)
    body = plain[: stamp.start()] if stamp else plain
    if body.split() == skill.split():
        return Merged(text)
    if plain.strip() and not (stamp and stamp[1] == _digest(body)):
        return Merged(text, ("it was edited, and stays; delete it to get this release's skill",))
    return Merged((skill + _STAMP.format(_digest(skill))).replace("\n", "\r\n" if "\r\n" in text else "\n"))


def _digest(text: str) -> str:
    """Of its words, since a formatter's change of spacing is no edit."""
    return sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _expect(document: jsonc.Document | toml.Document, kind: type, *path: str) -> None:
    """That whatever is at `path` is of this kind, and lies within objects."""
    for depth in range(len(path) + 1):
        wanted, found = kind if depth == len(path) else dict, document.get(*path[:depth])
        if not isinstance(found, wanted) and (found is not None or not depth):
            what = f"its '{'.'.join(path[:depth])}'" if depth else "it"
            raise ValueError(f"{what} is not {'a list' if wanted is list else 'an object'}")


def _own_hooks(document: jsonc.Document) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each with its shell line."""
    for event in (AFTER_FAILURE, AFTER_SUCCESS):
        _expect(document, list, "hooks", event)
        for group in range(len(document.get("hooks", event) or ())):
            hooks = document.get("hooks", event, group, "hooks")
            for number in range(len(hooks) if isinstance(hooks, list) else 0):
                path = ("hooks", event, group, "hooks", number)
                command, args = document.get(*path, "command"), document.get(*path, "args")
                words = " ".join(map(str, [command, *(args if isinstance(args, list) else ())]))
                if _OUR_HOOK.search(words):
                    yield path, str(command)


def _lone_program(line: str) -> str | None:
    """Of a line as `setup` writes it."""
    try:
        program, *rest = shlex.split(line)
    except ValueError:
        return None
    return program if rest == ["hook"] else None


def _is_gone(command: object) -> bool:
    """As after a move of the virtual environment, or in a file from another machine."""
    if not isinstance(command, str) or "$" in command or Path(command).stem != _NAME:
        return False
    return Path(command).is_absolute() and not Path(command).exists()


def _shell_line(words: tuple[str, ...]) -> str:
    """On Windows too the client's shell is a Bash, which takes a backslash for an escape."""
    return shlex.join((Path(words[0]).as_posix(), *words[1:]))

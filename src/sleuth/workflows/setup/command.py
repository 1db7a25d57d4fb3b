"""Reads the client's files, merges, and writes all of them or none."""

import codecs
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sleuth import process
from sleuth.codebase.git import git
from sleuth.codebase.root import is_checkout
from sleuth.codebase.saving import replace_all
from sleuth.errors import SleuthError
from sleuth.triage import shell
from sleuth.workflows.program import own_program
from sleuth.workflows.setup import jsonc
from sleuth.workflows.setup.clients import CLIENTS, server_entry
from sleuth.workflows.setup.merging import Merged, has_hook, with_hook, with_server, with_skill
from sleuth.workflows.setup.model import Action, Part, Setup, SetupFile

MOST_BYTES = 1024**2

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_PASSED_ON = ("HOME", "USER", "LANG", "SYSTEMROOT", "USERPROFILE", "APPDATA", "LD_LIBRARY_PATH")


@dataclass(frozen=True, slots=True)
class _Edit:
    file: SetupFile
    target: Path
    """Where links lead, so that they stay links."""
    old: bytes | None
    new: bytes
    notes: tuple[str, ...]


def setup(name: str, root: Path, *, allow_run: bool, write: bool, repo_option: tuple[str, ...] = ()) -> Setup:
    client, program = CLIENTS[name], _working_program(root)
    entry = server_entry(name, program, root, allow_run=allow_run)
    server = partial(with_server, key=client.servers_key, entry=entry, is_toml=client.servers_file.endswith(".toml"))
    edits = [_edit(root, client.servers_file, Part.SERVER, server, is_strict=name == "claude")]
    if client.hooks_files:
        path = next((each for each in client.hooks_files if _holds_hook(root, each)), client.hooks_files[0])
        edits.append(_edit(root, path, Part.HOOK, partial(with_hook, program=program), is_strict=True))
    edits.append(_edit(root, f"{client.skills}/sleuth/SKILL.md", Part.SKILL, with_skill))
    changed = [each for each in edits if each.file.action is not Action.KEEP]
    if write:
        _write(root, changed)
    notes = [note for each in edits for note in each.notes]
    if changed and not shutil.which("sleuth"):
        notes.append("sleuth is not on this shell's PATH, where the skill's commands look for it.")
    named = [each.file.path for each in changed if program[0] in each.file.content.replace("\\\\", "\\")]
    if shared := [path for path in named if is_checkout(root) and not _is_ignored(root, path)]:
        notes.append(f"The program's path in {' and '.join(shared)} is this machine's, and git does not ignore it.")
    again = shell.command("sleuth", "setup", name, *repo_option, *["--allow-run"] * allow_run, "--write")
    then = client.then if write or not changed else again or "Add --write."
    return Setup(client=name, written=write, files=tuple(each.file for each in edits), notes=tuple(notes), next=then)


def _is_ignored(root: Path, path: str) -> bool:
    return git(root, "--no-literal-pathspecs", "check-ignore", path) is not None


def _working_program(root: Path) -> tuple[str, ...]:
    """Tried as a client starts it: without this shell's PATH and PYTHONPATH."""
    program = own_program()
    env = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {"PATH": os.defpath}
    try:
        if process.run([*program, "--version"], cwd=root, env=env, timeout=60).stdout.startswith(b"sleuth"):
            return program
    except OSError:
        pass
    message = f"'{' '.join(program)}' does not start without this shell's variables, so a client could not start it."
    raise SleuthError("not-installed", message, "Install Sleuth with pipx or into a virtual environment.")


def _edit(root: Path, path: str, part: Part, merge: Callable[[str], Merged], *, is_strict: bool = False) -> _Edit:
    target, old = _read(root, path)
    try:
        mark, text = _decoded(old or b"")
        merged = merge(text)
        new = mark + merged.text.encode(_MARKS.get(mark, "utf-8"), "surrogateescape")
    except ValueError as error:
        cause = "it is not text" if isinstance(error, UnicodeError) else str(error)[:200]
        remedy = "Nothing is written. Correct it or move it away, and run this again."
        raise SleuthError("bad-config", f"{path} cannot be merged: {cause}.", remedy) from None
    notes = list(merged.notes)
    if is_strict and not jsonc.Document(merged.text).is_strict:
        notes.append("it has comments or trailing commas, which stay, but Claude Code takes only strict JSON")
    if not target.is_relative_to(root):
        notes.append(f"it is a link to {target}, outside the project")
    action = Action.CREATE if old is None else Action.KEEP if new == old else Action.UPDATE
    file = SetupFile(path=path, part=part, action=action, content=merge("").text)
    return _Edit(file, target, old, new, tuple(f"{path}: {note}." for note in notes))


def _holds_hook(root: Path, path: str) -> bool:
    """A file that cannot be read is refused only where it is to be written."""
    try:
        return has_hook(_decoded(_read(root, path)[1] or b"")[1])
    except (SleuthError, ValueError):
        return False


def _read(root: Path, path: str) -> tuple[Path, bytes | None]:
    file = root / path
    target = Path(os.path.realpath(file))
    try:
        # A clone may bring links of its own, and following one would create a file anywhere.
        links = (each for each in (file, *file.parents) if each.is_symlink() and not each.exists())
        if not target.is_relative_to(root) and any(links):
            cause = "it is a broken link that leads out of the project"
        elif not os.path.lexists(target):
            return target, None
        elif not target.is_file():
            cause = "it is not a regular file"
        elif target.stat().st_size > MOST_BYTES:
            cause = "it is over 1 MB"
        else:
            return target, target.read_bytes()
    except OSError as error:
        cause = str(error.strerror)
    raise SleuthError(
        "bad-config", f"{path} cannot be read: {cause}.", "Nothing is written. Check it, or move it away."
    )


def _decoded(content: bytes) -> tuple[bytes, str]:
    """Its byte-order mark and its text. Bytes that are not UTF-8 survive the way back."""
    mark = next((each for each in _MARKS if content.startswith(each)), b"")
    return mark, content[len(mark) :].decode(_MARKS.get(mark, "utf-8"), "surrogateescape")


def _write(root: Path, edits: list[_Edit]) -> None:
    for each in edits:
        # Renaming a new file over it would go through.
        if each.old is not None and not each.target.stat().st_mode & 0o222:
            remedy = "Nothing is written. Make it writable, and run this again."
            raise SleuthError("not-writable", f"{each.file.path} is read-only.", remedy)
    replace_all(root, {_named(root, each.target): (each.old, each.new) for each in edits})


def _named(root: Path, target: Path) -> str:
    return (target.relative_to(root) if target.is_relative_to(root) else target).as_posix()

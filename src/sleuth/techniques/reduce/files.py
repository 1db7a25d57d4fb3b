"""The original, which is only read, and the place where the result goes."""

import contextlib
import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.codebase.saving import replace_file
from sleuth.errors import SleuthError
from sleuth.trials.lab import Lab

MAX_BYTES = 128 * 1024**2

_BUILT_BY_FOLDER = ("go", "java", "kotlin", "csharp", "rust")


@dataclass(frozen=True, slots=True)
class Original:
    path: Path
    """Absolute, with its folder's links followed but under its own name."""
    content: bytes
    mode: int
    stamp: tuple[int, int]

    @classmethod
    def read(cls, lab: Lab, name: str) -> "Original":
        shown = lab.shown(name)[:200]
        try:
            status = Path(name).stat()
            if not stat.S_ISREG(status.st_mode):
                kind = "a folder" if stat.S_ISDIR(status.st_mode) else "no regular file"
                raise SleuthError("unreadable-input", f"'{shown}' is {kind}.", "Name one saved file to reduce.")
            if status.st_size > MAX_BYTES:
                message = f"'{shown}' is over {MAX_BYTES // 1024**2} MB."
                raise SleuthError("input-too-large", message, "Cut it down first, as with head or split.")
            content = Path(name).read_bytes()
        except (FileNotFoundError, ValueError):
            raise SleuthError("missing-file", f"The file '{shown}' does not exist.", "Check the path.") from None
        except OSError as error:
            raise SleuthError("unreadable-input", f"'{shown}' cannot be read: {error.strerror}.", "Check it.") from None
        if not content:
            raise SleuthError("empty-input", f"'{shown}' is empty.", "There is nothing to reduce; name another file.")
        path = Path(name).parent.resolve() / Path(name).name
        return cls(path, content, stat.S_IMODE(status.st_mode), (status.st_mtime_ns, status.st_size))

    @property
    def is_code(self) -> bool:
        return kind_of(f"x{self.path.suffix}") is FileKind.SOURCE

    def is_at(self, path: Path) -> bool:
        try:
            return path.samefile(self.path)
        except (OSError, ValueError):
            return False

    def guard(self, lab: Lab) -> None:
        """A command can still reach the original by a path of its own. Then its content is not lost."""
        with contextlib.suppress(OSError):
            status = self.path.stat()
            if (status.st_mtime_ns, status.st_size) == self.stamp or self.path.read_bytes() == self.content:
                return
        # The change may as well be the user's own edit, so nothing is written over it.
        copy = _unused(self.path, ".original") if self.path.exists() else self.path
        save(lab, copy, self.content, self.mode)
        fate = "was deleted, and has been put back" if copy == self.path else f"changed; it was saved as {copy.name}"
        message = lab.shown(f"While the command ran, {self.path.name} itself {fate}.")
        raise SleuthError("original-changed", message, "Let the command reach the file only through {}.")


def destination(lab: Lab, original: Original, wanted: str | None, used: Iterable[Path]) -> Path:
    """`used` holds the paths that the command names."""
    if wanted is None:
        return _writable(lab, _default(lab, original))
    shown, remedy = lab.shown(wanted)[:200], "Give --output the name of another file."
    try:
        path = Path(wanted).resolve()
        is_other = wanted in ("", "-") or wanted.endswith("/") or (path.exists() and not path.is_file())
    except (OSError, ValueError, RuntimeError):
        is_other = True
    if is_other:
        raise SleuthError("bad-output", f"--output '{shown}' is no regular file.", remedy)
    if original.is_at(path):
        raise SleuthError("bad-output", f"--output '{shown}' is the original, which is never changed.", remedy)
    if path.exists() and path in used:
        raise SleuthError("bad-output", f"--output '{shown}' is a file that the command uses.", remedy)
    return _writable(lab, path)


def save(lab: Lab, path: Path, content: bytes, mode: int) -> None:
    """Whole or not at all, whenever Ctrl-C comes."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        own = lab.repository.root / ".sleuth"
        if path.is_relative_to(own) and not (own / ".gitignore").exists():
            (own / ".gitignore").write_text("*\n")
        replace_file(path, content, mode=mode | stat.S_IWUSR)
    except OSError as error:
        raise _unwritable(lab, path, error.strerror) from None


def _default(lab: Lab, original: Original) -> Path:
    """Beside the original, unless a test runner or a compiler would pick it up there."""
    path, root = original.path, lab.repository.root
    if not original.is_code:
        return _unused(path, ".reduced")
    is_test = kind_of(path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name) is FileKind.TEST
    if is_test or language_of(path.name) in _BUILT_BY_FOLDER:
        folders = (root / ".sleuth" / f"reduced{f'-{number}' * (number > 1)}" for number in count(1))
        return next(each / path.name for each in folders if not os.path.lexists(each / path.name))
    return _unused(path, "_reduced")


def _unused(path: Path, mark: str) -> Path:
    suffix = "".join(path.suffixes[-2:]) if path.suffix == ".gz" else path.suffix
    names = (f"{path.name.removesuffix(suffix)}{mark}{number if number > 1 else ''}{suffix}" for number in count(1))
    return next(each for each in map(path.with_name, names) if not os.path.lexists(each))


def _writable(lab: Lab, path: Path) -> Path:
    folder = next(each for each in path.parents if os.path.lexists(each))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise _unwritable(lab, path, "its folder is not writable")
    return path


def _unwritable(lab: Lab, path: Path, cause: str | None) -> SleuthError:
    message = lab.shown(f"'{path}' cannot be written: {cause}.")
    return SleuthError("bad-output", message, "Give --output a file in a folder that you can write to.")

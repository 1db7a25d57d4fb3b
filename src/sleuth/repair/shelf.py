"""Keeps the options of recent searches until one is applied. Any of it can be found again, so it is disposable."""

import contextlib
import hashlib
import json
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from sleuth.codebase.home import home_of, homes_of
from sleuth.codebase.repository import Repository
from sleuth.codebase.saving import replace_all
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.phrasing import listed
from sleuth.repair.offering import Offer
from sleuth.repair.options import Option
from sleuth.repair.proposal import Edit, contents
from sleuth.triage.handover import handover_in, in_folder
from sleuth.trials.recipe import Recipe

VERSION = 1
MOST_KEPT = 20

_FOLDER = "fixes"
_MAX_BYTES = 32 * 1024**2


@dataclass(frozen=True, slots=True)
class Anchor:
    """The whole lines around an edit."""

    digest: str
    size: int
    offset: int
    """Of the edit within them."""


@dataclass(frozen=True, slots=True)
class Kept:
    option: Option
    edits: tuple[Edit, ...]
    """Empty if they hold a secret, which is not stored."""
    digests: dict[str, str | None]
    """Of each file as it was."""
    anchors: tuple[tuple[Anchor, ...], ...] = ()
    """For each edit, the widest first."""
    results: dict[str, str | None] = field(default_factory=dict)
    """A digest of each file as the option leaves it."""

    def is_applied(self, repository: Repository) -> bool:
        now = {path: digest_of(repository.read_bytes(path)) for path in self.results}
        return bool(now) and now == self.results


@dataclass(frozen=True, slots=True, kw_only=True)
class Shelved:
    version: int = VERSION
    symptom: str | None
    case: str | None
    verify: str | None
    """The shell line that verifies it."""
    options: tuple[Kept, ...]
    command: tuple[str, ...] = ()
    suite: str | None = None
    """What the options were proved by, unless that holds a secret."""
    folder: str | None = None
    """Where the command ran. The root is empty."""

    def verify_from_here(self, repository: Repository) -> str | None:
        """The option may be applied from another folder than that of its search."""
        if self.verify is None or self.folder is None:
            return self.verify
        start, (program, _, rest) = handover_in(self.folder, repository, ()), self.verify.partition(" ")
        verb, _, rest = rest.partition(" ")
        head = in_folder(start.folder, (program, verb, *(() if rest.startswith("--repo ") else start.options)))
        return head and f"{head} {rest}"


def key_of(recipe: Recipe, folder: str) -> str:
    return hashlib.sha256(json.dumps([folder, *recipe.check]).encode()).hexdigest()[:16]


def kept(offer: Offer, digests: dict[str, str | None], redactor: Redactor | None = None) -> Kept:
    """With a redactor, it is fit to be stored."""
    own = {each.path: digests.get(each.path) for each in offer.edits}
    texts = [(each.text or b"").decode(errors="replace") for each in offer.edits]
    # What marks a secret, such as its name, may stand outside the bytes that are replaced.
    added = (line for line in offer.option.diff.split("\n") if line.startswith("+"))
    is_secret = redactor and (any(redactor.redact(e) != e for e in texts) or any("[REDACTED" in e for e in added))
    return Kept(offer.option, () if is_secret else offer.edits, own)


def digest_of(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def put(repository: Repository, key: str, shelved: Shelved) -> None:
    folder = home_of(repository.root, _FOLDER)
    file = folder / f"{key}.json"
    file.unlink(missing_ok=True)
    file.write_bytes(msgspec.json.encode(shelved))
    for old in _newest_first([folder])[MOST_KEPT:]:
        old.unlink(missing_ok=True)


def take(repository: Repository, key: str | None = None, case: str | None = None) -> Shelved | None:
    """The latest that fits. What git tracks came with the clone, and is no search of this user's."""
    for file in _newest_first(home / _FOLDER for home in homes_of(repository.root)):
        own = file.relative_to(repository.root).as_posix() if file.is_relative_to(repository.root) else ""
        if key in (None, file.stem) and not repository.has(own):
            shelved = _read(file)
            if case is None or (shelved and shelved.case == case):
                return shelved
    return None


def _read(file: Path) -> Shelved | None:
    with contextlib.suppress(OSError, msgspec.DecodeError, ValueError):
        if file.stat().st_size <= _MAX_BYTES:
            shelved = msgspec.json.decode(file.read_bytes(), type=Shelved)
            return shelved if shelved.version == VERSION else None
    return None


def apply(repository: Repository, one: Kept) -> None:
    again = "Nothing is edited. Run `sleuth fix` again, without --apply."
    for path in (each.path for each in one.edits):
        real = (repository.root / path).resolve()
        if posixpath.isabs(path) or real != repository.root / path or ".git" in path.lower().split("/"):
            raise SleuthError("bad-path", f"{inert(path)} is no plain file of this repository.", again)
    now = {path: repository.read_bytes(path) for path in dict.fromkeys(each.path for each in one.edits)}
    if changed := [inert(path) for path, content in now.items() if digest_of(content) != one.digests.get(path)]:
        message = f"{listed(changed)} {'has' if len(changed) == 1 else 'have'} changed since the option was verified."
        raise SleuthError("file-changed", message, again)
    replace_all(repository.root, {path: (now[path], new) for path, new in contents(one.edits, repository).items()})


def _newest_first(folders: Iterable[Path]) -> Sequence[Path]:
    found = []
    for file in (file for folder in folders for file in folder.glob("*.json")):
        with contextlib.suppress(OSError):
            found.append((file.stat().st_mtime_ns, file))
    return [file for _, file in sorted(found, reverse=True)]

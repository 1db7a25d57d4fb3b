"""Where the project reads variables, and which packages it asks for itself."""

import re
import time
from collections.abc import Collection
from dataclasses import dataclass

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.techniques.environment.toolchain import normalized

MAX_SECONDS = 3
_MAX_FILE_BYTES = 512 * 1024
_READ = re.compile(
    rb"""(?i)(?:env(?:iron(?:mentvariable)?)?(?:[._:]{1,2}\w{1,12})?!?[(\[]\s?["'`:]|env\.|\$\{?|\$env:)\Z"""
)
_SETTINGS = re.compile(rb"(?i)environ|getenv|\benv\b|BaseSettings")
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|[\w.-]{0,40}requirements[\w.-]{0,40}\.(?:txt|in)|package\.json|go\.mod"
    r"|Cargo\.toml|Gemfile|composer\.json"
)
_ORDER = (FileKind.SOURCE, FileKind.TEST, FileKind.CONFIG)


@dataclass(frozen=True, slots=True)
class Use:
    place: str
    is_read: bool
    """Otherwise it is only named, in a file that deals with the environment."""


def uses_of(repository: Repository, names: Collection[str]) -> dict[str, Use]:
    """The product's own code speaks first. In a huge repository, it is what there is time for."""
    wanted = {name.encode(): name for name in names if name.isascii() and len(name) > 1}
    found: dict[str, Use] = {}
    deadline = time.thread_time() + MAX_SECONDS
    kinds = {path: kind_of(path) for path in repository.files} if wanted else {}
    for path in (path for kind in _ORDER for path in kinds if kinds[path] is kind):
        if not wanted or time.thread_time() > deadline:
            break
        content = b"" if ".env" in path.rpartition("/")[2] else repository.read_bytes(path, _MAX_FILE_BYTES) or b""
        for word in [each for each in wanted if each in content or b"BaseSettings" in content]:
            if (use := _use(path, content, word)) and (use.is_read or wanted[word] not in found):
                found[wanted.pop(word) if use.is_read else wanted[word]] = use
    return found


def declared_packages(repository: Repository) -> set[str]:
    """Every word of the manifests, which is near enough for ranking."""
    paths = [path for path in repository.files if _MANIFEST.fullmatch(path.rpartition("/")[2])][:50]
    lines = (line for path in paths for line in repository.lines(path) if not line.endswith("// indirect"))
    return {normalized(word) for line in lines for word in re.findall(r"[\w@][\w@./-]*", line)}


def _use(path: str, content: bytes, name: bytes) -> Use | None:
    def at(offset: int, *, is_read: bool) -> Use:
        number = content.count(b"\n", 0, offset) + 1
        return Use(f"{path}:{number}", is_read)

    places = [each.start() for each in re.finditer(rb"(?<!\w)%b(?!\w)" % re.escape(name), content)][:50]
    for offset in places:
        if (read := _READ.search(content, max(offset - 40, 0), offset)) and _is_for(path, read[0]):
            return at(offset, is_read=True)
    # pydantic reads DATABASE_URL for a field that is called database_url.
    if b"BaseSettings" in content and (field := re.search(rb"(?im)^ +%b ?:" % re.escape(name), content)):
        return at(field.start(), is_read=True)
    return at(places[0], is_read=False) if places and name.isupper() and _SETTINGS.search(content) else None


def _is_for(path: str, read: bytes) -> bool:
    """In JavaScript and PHP, a dollar sign marks the program's own variables."""
    return read not in (b"$", b"${") or not re.search(r"\.(?:[cm]?[jt]sx?|php|kt|rb)$", path)

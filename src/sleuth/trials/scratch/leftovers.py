"""What a checkout holds besides its versioned files, and what of that a scratch tree gets.

Installed dependencies are linked. Caches and build outputs are left out, since they would be stale. The rest, such as
`.env` or a generated version file, is copied, so that no trial can change the user's.
"""

import contextlib
import os
import re
import shutil
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

MAX_COPIED_BYTES = 128 * 1024**2
MAX_COPIED_FILES = 5000

_TOOL_CACHES = ".cache .vite .vite-temp .vitest .tmp"
_CACHES = (
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .sleuth .gradle .turbo .nx .parcel-cache "
    ".import_linter_cache .testmondata .coverage .eslintcache .phpunit.cache .phpunit.result.cache"
)
NEVER_SOURCE = ("node_modules", *_CACHES.split())
"""Names that are no part of a version of the project, even where nothing ignores them."""

_OUTPUTS = "build _build dist out target obj coverage htmlcov .next .nuxt .svelte-kit .output .idea .vscode .DS_Store"
_LEFT_OUT = frozenset(f"{_CACHES} {_TOOL_CACHES} {_OUTPUTS} .git".split())
_OUTPUT_FILE = re.compile(r"\.(?:py[co]|o|obj|a|class|tsbuildinfo|log|pid|lock)$|^CMakeCache\.txt$|^\.coverage\.")
_COMPILED = re.compile(r"\.(?:so|pyd|dylib|dll|node|wasm)$")
_DEPENDENCIES = frozenset("vendor bower_components Pods .bundle .yarn .pixi __pypackages__ deps".split())
_MACHINE_CODE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00", b"!<arch>\n")
"""How programs, objects, classes and archives of them begin."""
_LONG_AGO = 946_684_800
"""The time given to copies, so that any build tool takes them for out of date."""


@dataclass(slots=True)
class Leftovers:
    """Paths from the top of the checkout."""

    node_modules: list[str] = field(default_factory=list)
    linked: list[str] = field(default_factory=list)
    copied: list[str] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    """Build folders that were left out."""

    @property
    def compiled(self) -> list[str]:
        return list(filter(_COMPILED.search, self.copied))


def is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")  # noqa: PTH112, PTH113 - Path's raise


def is_built(file: Path) -> bool:
    """Whether a compiler made it. As part of a version it would look as new as its source, and never be rebuilt."""
    with contextlib.suppress(OSError):
        if file.is_file() and not file.is_symlink():
            with file.open("rb") as opened:
                return opened.read(8).startswith(_MACHINE_CODE)
    return False


def leftovers_in(top: Path, listed: Iterable[str], versioned: Container[str]) -> Leftovers:
    """`listed` is what git does not track, and `versioned` holds the files of the snapshot."""
    found = Leftovers()
    groups = [(path, _sort(top, path.rstrip("/"), versioned, found)) for path in listed]
    sized = [(path, files, sum(size for _, size in files)) for path, each in groups if (files := _some(each))]
    room = MAX_COPIED_BYTES
    for path, files, size in sorted(sized, key=lambda group: (len(group[1]), group[2])):
        if size <= room and len(found.copied) + len(files) <= MAX_COPIED_FILES:
            found.copied += [name for name, _ in files]
            room -= size
        else:
            found.too_large.append(path)
    return found


def link_dependencies(leftovers: Leftovers, top: Path, scratch: Path) -> None:
    for path in (*leftovers.linked, *leftovers.node_modules):
        if not os.path.lexists(scratch / path) and (scratch / path).parent.is_dir():
            if path in leftovers.linked:
                (scratch / path).symlink_to(top / path, target_is_directory=True)
            else:
                _link_packages(top / path, scratch / path, top, scratch)


def copy_the_rest(leftovers: Leftovers, top: Path, scratch: Path) -> None:
    for path in leftovers.copied:
        copy = scratch / path
        # In another version a folder on the way may be a file, or a link that leads out of the tree.
        with contextlib.suppress(OSError):
            if not os.path.lexists(copy) and copy.parent.resolve().is_relative_to(scratch):
                copy.parent.mkdir(parents=True, exist_ok=True)
                if (top / path).is_symlink():
                    copy.symlink_to(_moved((top / path).resolve(), top, scratch))
                else:
                    shutil.copy(top / path, copy)
                    os.utime(copy, (_LONG_AGO, _LONG_AGO))


def _some(files: Iterator[tuple[str, int]]) -> list[tuple[str, int]]:
    """One more than could be copied is enough to know, however large the folder."""
    return [each for _, each in zip(range(MAX_COPIED_FILES + 1), files, strict=False)]


def _sort(top: Path, path: str, versioned: Container[str], found: Leftovers) -> Iterator[tuple[str, int]]:
    """Files the dependencies under `path` in `found`, and yields the files to copy with their sizes."""
    place, name = top / path, path.rpartition("/")[2]
    with contextlib.suppress(OSError):
        if path in versioned or _OUTPUT_FILE.search(name):
            return
        if name == "node_modules":
            found.node_modules.append(path)
        elif name in _LEFT_OUT or (place / "CMakeCache.txt").exists():
            found.outputs += [path] if name in _OUTPUTS.split()[:6] else []
        elif place.is_dir() and (name in _DEPENDENCIES or is_environment(place)):
            found.linked.append(path)
        elif place.is_symlink() or place.is_file():
            yield path, place.lstat().st_size
        elif place.is_dir() and not (place / "CACHEDIR.TAG").exists() and not (place / ".git").is_file():
            for each in sorted(place.iterdir()):
                yield from _sort(top, f"{path}/{each.name}", versioned, found)


def _link_packages(source: Path, farm: Path, top: Path, scratch: Path) -> None:
    """A real folder of links, since tools write caches into `node_modules`, and `npm ci` empties it.

    A package that is a link to the user's own code, as in a workspace, is pointed at the scratch tree's.
    """
    farm.mkdir()
    for each in source.iterdir() if source.is_dir() else ():
        if each.name in _TOOL_CACHES.split():
            continue
        if each.is_dir() and not each.is_symlink() and (each.name.startswith("@") or each.name == ".bin"):
            _link_packages(each, farm / each.name, top, scratch)
        elif each.is_file() and not each.is_symlink():
            shutil.copy(each, farm / each.name)
        else:
            real = each.resolve()
            is_installed = real.is_relative_to(top) and "node_modules" in real.relative_to(top).parts
            (farm / each.name).symlink_to(real if is_installed else _moved(real, top, scratch), each.is_dir())


def _moved(path: Path, top: Path, scratch: Path) -> Path:
    return scratch / path.relative_to(top) if path.is_relative_to(top) else path

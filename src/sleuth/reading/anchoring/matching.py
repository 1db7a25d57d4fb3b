"""Decides which of the repository's files a frame names: one, several that fit equally, or none."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass

from sleuth.codebase.packages import Packages
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Frame
from sleuth.reading.anchoring.printed import Installed, Printed, parse_printed, shared_tail
from sleuth.reading.anchoring.quoted import bare_name, places_of, stands_at

_MAX_NAMESAKES = 60
_JVM_SOURCE = (".java", ".kt", ".kts", ".scala", ".groovy")
_JVM_PACKAGE = re.compile(r"\s*package\s+([\w.`]+)")
_VENDOR_MARKERS = ("autoload.php", "modules.txt")

Mount = tuple[str, str]
"""A folder as it was printed, and the repository's folder that stood there."""


@dataclass(frozen=True, slots=True)
class PathFit:
    """How well one file explains a frame."""

    path: str
    mount: Mount
    shared: int
    """How many last parts the two paths have in common."""
    whole: bool
    """One path is the end of the other."""
    exact: bool
    """The file is where a relative path leads from the root."""
    in_package: int
    """How much of the frame's package the file's path bears out."""
    support: int
    """What the file's content says: positive for the frame, negative against it."""


class Matcher:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.packages = Packages(repository)
        root = parse_printed(str(repository.root))
        self._root = f"{root.path}/" if root else "/"

    def match(self, frame: Frame, mounts: Collection[Mount] = ()) -> list[PathFit]:
        """The files that fit best. `mounts` are those that the failure's other frames have established."""
        printed = parse_printed(frame.file or "")
        if printed is None:
            return []
        certain = self._certain(frame, printed)
        if certain is not None:
            fits = [self._fit(frame, printed, path) for path in certain]
        else:
            fits = [self._fit(frame, printed, path) for path in self._namesakes(printed)]
            fits = [fit for fit in fits if _plausible(fit, frame, printed, mounts)]
        fits = [fit for fit in fits if not self._is_vendored(fit.path)]
        best = max((_order(fit, mounts) for fit in fits), default=None)
        return [fit for fit in fits if _order(fit, mounts) == best]

    def _certain(self, frame: Frame, printed: Printed) -> list[str] | None:
        """The files, perhaps none, where the path leaves no room for guessing. Otherwise None."""
        local = printed.path.removeprefix(self._root)
        if printed.absolute and local != printed.path and not printed.installed:
            return [local] if self._repository.has(local) else None
        if printed.installed:
            return self._provided(printed.installed)
        if printed.runtime:
            return []
        if printed.path.endswith(_JVM_SOURCE) and frame.function and not printed.absolute and len(printed.parts) > 1:
            return [path for path in self._namesakes(printed) if self._jvm_package(path) == printed.parts[:-1]]
        if printed.path.endswith(".go") and (files := self._by_import_path(frame, printed)) is not None:
            return files
        folder = None if printed.absolute or not frame.package else self.package_folder(frame.package)
        if folder is not None and self._repository.has(path := _joined(folder, printed.path)):
            return [path]
        return None

    def package_folder(self, package: str) -> str | None:
        """The repository's folder for a package's name or for a folder as it was printed."""
        folder = self.packages.any_folder(package)
        if folder is None and (printed := parse_printed(package)):
            local = f"{printed.path}/".removeprefix(self._root)
            return None if local.startswith("/") else local.rstrip("/")
        return folder

    def _provided(self, installed: Installed) -> list[str]:
        """An installed file is the repository's only if the repository is the source of that very package."""
        if installed.ecosystem != "python":
            folder = self.packages.folder(installed.ecosystem, installed.name)
            paths = [] if folder is None else [_joined(folder, installed.inside)]
            return [path for path in paths if self._repository.has(path)]
        namesakes = self._repository.named(posixpath.basename(installed.inside))
        tails = (path for path in namesakes if f"/{path}".endswith(f"/{installed.inside}"))
        return [path for path in tails if self._is_import_root(path.removesuffix(installed.inside), installed.inside)]

    def _is_import_root(self, folder: str, module: str) -> bool:
        """Whether `module` is imported by that name. A lone file is, only beside a manifest that could install it."""
        if folder and self._repository.has(f"{folder}__init__.py"):
            return False
        project = re.sub(r"(?:^|(?<=/))(?:src|lib|python)/$", "", folder)
        declared = any(self._repository.has(project + name) for name in ("pyproject.toml", "setup.py", "setup.cfg"))
        return declared or ("/" in module and not re.search(r"(?:^|/)(?:tests?|vendor|third_party|stubs)/", folder))

    def _by_import_path(self, frame: Frame, printed: Printed) -> list[str] | None:
        head, slash, tail = (frame.function or "").partition("[")[0].rpartition("/")
        package = (head + slash + tail.partition(".")[0]).removesuffix("_test").replace("%2e", ".")
        if "." not in tail or package in ("main", "command-line-arguments"):
            return None
        folder = self.packages.folder("go", package)
        if folder is not None and self._repository.has(path := _joined(folder, printed.parts[-1])):
            return [path]
        # The standard library's import paths have no host, and its files lie under GOROOT's src.
        return [] if "." not in package.partition("/")[0] and f"/src/{package}/" in printed.path else None

    def _namesakes(self, printed: Printed) -> list[str]:
        paths = self._repository.named(printed.parts[-1])
        return sorted(paths, key=lambda path: -shared_tail(printed.parts, path.split("/")))[:_MAX_NAMESAKES]

    def _jvm_package(self, path: str) -> list[str]:
        declared = next(filter(None, map(_JVM_PACKAGE.match, self._repository.lines(path)[:200])), None)
        return declared[1].replace("`", "").split(".") if declared else []

    def _is_vendored(self, path: str) -> bool:
        """Composer's and Go's copies of dependencies. A folder that is merely called vendor may be the user's code."""
        above, found, _ = f"/{path}".partition("/vendor/")
        return bool(found) and any(self._repository.has(f"{above}/vendor/{name}"[1:]) for name in _VENDOR_MARKERS)

    def _fit(self, frame: Frame, printed: Printed, path: str) -> PathFit:
        theirs, ours = printed.parts, path.split("/")
        shared = shared_tail(theirs, ours)
        package = parse_printed(frame.package or "") if not printed.absolute else None
        return PathFit(
            path=path,
            mount=("/".join(theirs[:-shared]), "/".join(ours[:-shared])),
            shared=shared,
            whole=shared == len(ours) or (shared == len(theirs) and not printed.absolute),
            exact=not printed.absolute and theirs == ours,
            in_package=shared_tail(package.parts + theirs, ours) - shared if package else 0,
            support=self._support(frame, path),
        )

    def _support(self, frame: Frame, path: str) -> int:
        lines = self._repository.lines(path)
        if not lines:
            return -9
        support = 0
        if frame.source and frame.source.strip():
            support += 4 if stands_at(frame, lines) else 1 if places_of(frame.source, lines) else -1
        if name := bare_name(frame.function):
            support += 1 if any(name in line for line in lines) else -1
        # An error at the end of the input is printed one line past it.
        if support <= 0 and (frame.line or 0) > len(lines) + 1:
            support -= 1
        return support


def _plausible(fit: PathFit, frame: Frame, printed: Printed, mounts: Collection[Mount]) -> bool:
    """The less of the path agrees, the more the content has to."""
    if fit.exact or fit.in_package or fit.mount in mounts:
        return fit.support > -3
    if fit.shared > 1:
        return fit.support >= (-1 if fit.whole else 0)
    elsewhere = printed.absolute and any(theirs for theirs, _ in mounts)
    if fit.whole and not elsewhere:
        return fit.support >= 0 or (fit.support == -1 and not frame.source and not bare_name(frame.function))
    # An image often holds one folder of the repository right under its root.
    shallow = len(printed.parts) <= 2 or printed.path.endswith(".sh")
    return fit.support >= (2 if elsewhere or frame.source else 0 if shallow else 1)


def _order(fit: PathFit, mounts: Collection[Mount]) -> tuple[int, ...]:
    return fit.in_package, fit.shared, fit.support, fit.mount in mounts, fit.exact, fit.whole


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))

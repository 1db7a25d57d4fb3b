"""Notices when a run imported the project from somewhere other than the checkout."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository, decode_source
from sleuth.trials.runners.contract import Site

_IMPORT_ROOTS = ("", "src/", "lib/")


@dataclass(frozen=True, slots=True)
class InstalledCopy:
    module: str
    folder: Path
    differs: bool
    """An exact copy gives true results, though no coverage."""

    @property
    def clause(self) -> str:
        which = "a copy that differs from the checkout" if self.differs else "a copy outside the checkout"
        return f"`{self.module}` was imported from {which}, in {self.folder}"


def installed_copy(modules: Mapping[str, str], site: Site) -> InstalledCopy | None:
    """`modules` gives the file of each top-level module that was loaded."""
    repository = site.repository
    roots = _import_roots(site)
    copies = []
    for name, file in modules.items():
        inner = f"{name}/__init__.py" if Path(file).name == "__init__.py" else f"{name}.py"
        root = next((each for each in roots if (repository.root / each / inner).is_file()), None)
        if root is None or kind_of(root + inner) is not FileKind.SOURCE:
            continue
        loaded = (site.cwd / file).resolve()
        if not any(loaded == (repository.root / each / inner).resolve() for each in roots) and not _is_own(
            loaded, site
        ):
            folder = loaded.parents[inner.count("/")]
            copies.append(InstalledCopy(name, folder, any(_differences(repository, root, inner, folder))))
    return max(copies, key=lambda each: each.differs, default=None)


def _import_roots(site: Site) -> list[str]:
    here = site.cwd.relative_to(site.repository.root).parts if site.cwd.is_relative_to(site.repository.root) else ()
    projects = dict.fromkeys(("".join(f"{part}/" for part in here), ""))
    folders = (project + root for project in projects for root in _IMPORT_ROOTS)
    return [each for each in folders if not (site.repository.root / each / "__init__.py").exists()]


def _is_own(file: Path, site: Site) -> bool:
    """Two of the repository's own modules may share a name."""
    if not file.is_relative_to(site.repository.root):
        return False
    path = file.relative_to(site.repository.root).as_posix()
    return site.repository.has(path) and "site-packages" not in path


def _differences(repository: Repository, root: str, inner: str, folder: Path) -> Iterator[bool]:
    """Builds write the version into a file, so those are not compared."""
    prefix = root + inner.removesuffix("__init__.py")
    for path in repository.files:
        if path.startswith(prefix) and path.endswith(".py") and "version" not in path.rpartition("/")[2]:
            copy = folder / path.removeprefix(root)
            if copy.is_file():
                yield decode_source(copy.read_bytes()) != decode_source(repository.read_bytes(path) or b"")

"""pytest and unittest. Both find the project's modules through the folder that they start in."""

import posixpath
import re

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.triage.rerun.selection import Selection, file_of, nearest, paths_of, relative
from sleuth.triage.shell import as_path

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
_DOTTED = re.compile(r"[^\W\d]\w*+(?>\.[^\W\d]\w*+)*+")
_UNITTEST = ("python", "-m", "unittest")


def pytest(failure: Failure, repository: Repository) -> Selection | None:
    path = failure.test_file
    if not path or not repository.has(path):
        return None
    printed, separator, inside = (failure.test or path).partition("::")
    printed = printed.replace("\\", "/")
    is_suffix = f"/{path}".endswith(f"/{printed}")
    folder = path.removesuffix(printed).rstrip("/") if is_suffix else nearest(path, repository, *MANIFESTS) or ""
    words = ("python", "-m", "pytest", relative(path, folder))
    return Selection((*words[:-1], words[-1] + separator + inside), folder, ("-vv", "--showlocals"), words)


def unittest(failure: Failure, repository: Repository) -> Selection | None:
    found = _module_of(failure, repository)
    # Django's tests need its own runner, for their settings and databases.
    if not found or nearest(found[0], repository, "manage.py") is not None:
        return None
    path, module, inside = found
    if inside and not re.search(rf"\b{inside[0]}\b(?<!def {inside[0]})", repository.text(path)):
        return None
    top = path.removesuffix(f"{'/'.join(module)}.py").rstrip("/")
    name, verbose = ".".join((*module, *inside)), ("-v", "--locals")
    if posixpath.basename(top) not in ("test", "tests"):
        return Selection((*_UNITTEST, name), top, verbose, (*_UNITTEST, ".".join(module)))
    # Names start below the folder of tests only under `discover -s`, which makes both it and its parent importable.
    folder, start = posixpath.split(top)
    words = (*_UNITTEST, "discover", "-s", as_path(start), "-p", f"{module[-1]}.py")
    pattern = ("-k", f"*{name}" if len(inside) > 1 else f"{name}.*") if inside else ()
    return Selection((*words, *pattern), folder, verbose, words)


def evident(failure: Failure, repository: Repository) -> Selection | None:
    """Only pytest's reports are read into node ids."""
    return (pytest if ".py" in (failure.test or "") else unittest)(failure, repository)


def _module_of(failure: Failure, repository: Repository) -> tuple[str, list[str], list[str]] | None:
    """The file that a dotted name leads to, with the parts that name the module and those within it."""
    named = _DOTTED.match(failure.test or "")
    parts = named[0].split(".") if named else []
    if parts[:1] == ["__main__"] and (script := file_of(failure, repository)):
        parts[0] = posixpath.basename(script).removesuffix(".py")
    for size in range(len(parts), 0, -1):
        ending = f"/{'/'.join(parts[:size])}.py"
        paths = [path for path in repository.named(f"{parts[size - 1]}.py") if f"/{path}".endswith(ending)]
        paths = [path for path in paths if path in paths_of(failure)] or paths
        if len(paths) == 1:
            return paths[0], parts[:size], parts[size:]
    return None

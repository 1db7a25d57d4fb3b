"""Whose `diag` a file calls: the helper's, or a function that the project has for its own ends."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from sleuth.codebase.repository import Repository, decode_source
from sleuth.codebase.source import family_of
from sleuth.probes.written.helper import FILES, is_helper_name
from sleuth.probes.written.imports import Import
from sleuth.probes.written.scan import HYPOTHESIS, Scan, Site

_SCRIPTS = ("", ".js", ".cjs", ".mjs", ".ts", "/index.js", "/index.ts")


@dataclass(frozen=True, slots=True)
class Owner:
    helper: str | None = None
    """The file that defines it and posts to the sink."""
    other: str | None = None
    """The file that it comes from, if that is no helper."""
    is_global: bool = False
    """The browser's helper, which exports nothing."""


class Owners:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def of(self, found: Scan) -> Owner:
        path, family = found.source.path, found.source.family
        imported = min(found.imports, key=lambda each: not each.is_local, default=None)
        files = self._imported(path, family, imported) if imported else self._nearby(path, family)
        texts = {each: decode_source(self._repository.read_bytes(each) or b"", each) for each in files}
        if helpers := [each for each in files if "SLEUTH_SINK" in texts[each]]:
            in_browser = [each for each in helpers if "globalThis.diag =" in texts[each]]
            return Owner(helper=(in_browser or helpers)[0], is_global=bool(in_browser))
        return Owner(other=files[0] if files and imported else None)

    def probes(self, found: Scan) -> list[Site]:
        """Where the helper is not certainly what is called, only a hypothesis's tag makes a call a probe."""
        owner = self.of(found)
        is_certain = owner.helper and (found.imports or found.source.family == "go" or owner.is_global)
        return [
            each
            for each in found.sites
            if each.looks_like_probe
            and not owner.other
            and not (each.is_shadowed and not found.imports)
            and (
                (is_certain and not each.is_shadowed)
                or (each.arguments > 1 and (each.call.is_neutral or HYPOTHESIS.fullmatch(each.call.tag or "")))
            )
        ]

    @cached_property
    def named(self) -> dict[str | None, list[str]]:
        """By family, the files that are named as a helper is."""
        found = defaultdict(list)
        for path in self._repository.files:
            if "diag" in path.lower() and is_helper_name(_stem(path)):
                found[family_of(path)].append(path)
        return found

    def _nearby(self, path: str, family: str) -> list[str]:
        """Nearest first. A helper that git ignores is found in the folders above the file."""
        folders = [posixpath.dirname(path)]
        while folders[-1] and family != "go":
            folders.append(posixpath.dirname(folders[-1]))
        unlisted = (posixpath.join(folder, name) for folder in folders for name in FILES.values())
        files = {*self.named.get(family, ()), *(each for each in unlisted if family_of(each) == family)}
        files = {each for each in files if family != "go" or posixpath.dirname(each) == folders[0]}
        present = (each for each in sorted(files) if (self._repository.root / each).is_file())
        return sorted(present, key=lambda each: (-len(posixpath.commonpath([each, path])), each.count("/")))

    def _imported(self, path: str, family: str, imported: Import) -> list[str]:
        module, folder = imported.module, posixpath.dirname(path)
        if family == "javascript" and module.startswith("."):
            return self._first(posixpath.join(folder, module), _SCRIPTS)
        if family == "python" and module.startswith("."):
            name = module.lstrip(".")
            ups = [".."] * (len(module) - len(name) - 1)
            return self._first(posixpath.join(folder, *ups, *name.split(".")), (".py", "/__init__.py"))
        files = [each for each in self._nearby(path, family) if _stem(each).lower() == imported.stem.lower()]
        if family == "python":
            files = [each for each in files if f"/{each}".endswith(f"/{module.replace('.', '/')}.py")]
        # C's header and its source are one helper.
        return files[: 2 if family == "c" else 1]

    def _first(self, start: str, endings: tuple[str, ...]) -> list[str]:
        paths = (posixpath.normpath(start + ending) for ending in endings)
        return [each for each in paths if self._repository.read_bytes(each) is not None][:1]


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]

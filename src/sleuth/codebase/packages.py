"""The packages that a repository provides, by the names that their manifests give them."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from sleuth.codebase.repository import Repository

_JSON_NAME = re.compile(r'^(?:\{|[ \t]{0,4})\s?"name"\s*:\s*"([^"]+)"', re.MULTILINE)
_MANIFESTS = {
    "npm": (("package.json", "project.json"), _JSON_NAME),
    "go": (("go.mod",), re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)),
    "crate": (("Cargo.toml",), re.compile(r'^name\s*=\s*"([^"]+)"', re.MULTILINE)),
}


class Packages:
    """Folders are relative to the repository; the root is the empty string."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._names: dict[str, dict[str, str]] = {}

    def folder(self, ecosystem: str, name: str) -> str | None:
        """The folder of the npm package, Go package, crate or gem called `name`, if it is this repository's."""
        folders = self._gems if ecosystem == "gem" else self.names(ecosystem)
        if ecosystem != "go":
            return folders.get(name)
        module = max((each for each in folders if f"{name}/".startswith(f"{each}/")), key=len, default=None)
        return None if module is None else f"{folders[module]}{name.removeprefix(module)}".strip("/")

    def any_folder(self, name: str) -> str | None:
        """The same, where the ecosystem is not known."""
        folders = (self.folder(ecosystem, name) for ecosystem in _MANIFESTS)
        return next((folder for folder in folders if folder is not None), None)

    def names(self, ecosystem: str) -> dict[str, str]:
        if ecosystem not in self._names:
            # The shallowest manifest keeps a name that a fixture or a template repeats.
            self._names[ecosystem] = dict(sorted(self._declared(ecosystem), key=lambda pair: -len(pair[1])))
        return self._names[ecosystem]

    def _declared(self, ecosystem: str) -> Iterator[tuple[str, str]]:
        files, pattern = _MANIFESTS[ecosystem]
        for path in (path for file in files for path in self._repository.named(file)):
            if match := pattern.search(self._repository.text(path)):
                yield match[1], posixpath.dirname(path)

    @cached_property
    def _gems(self) -> dict[str, str]:
        specs = (path.removesuffix(".gemspec") for path in self._repository.files if path.endswith(".gemspec"))
        return {posixpath.basename(spec): posixpath.dirname(spec) for spec in specs}

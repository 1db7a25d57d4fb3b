"""Questions about the code under test."""

import posixpath
import re
from functools import cached_property

from sleuth.codebase.kinds import is_foreign, language_of, module_name
from sleuth.repair.audit.checks import Checks
from sleuth.repair.change import Change


class Product:
    def __init__(self, change: Change, checks: Checks) -> None:
        self._change, self._checks = change, checks
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def modules(self) -> set[str]:
        """The names by which it can be imported, its packages' too."""
        files = (each for each in self._change.new_files if language_of(each) and self._is_own(each))
        return {name for each in files for name in (module_name(each), *posixpath.dirname(each).split("/")) if name}

    def mentions(self, text: str) -> bool:
        """Whether its new version holds this word or phrase, or is a module of that name."""
        return text in self.modules or bool(self._lines_with(text))

    def defines(self, name: str) -> bool:
        own = re.escape(name)
        pattern = rf"\b(?:def|class|function|func|fn|const|let|var)\s++(?:\([^)]*+\) )?{own}\b|^\s*+{own}\s*+[:=(]"
        return any(re.search(pattern, each) for each in self._lines_with(name))

    def starts_with(self, name: str, value: str) -> bool:
        """Whether it gives this variable a first value that the pattern matches."""
        pattern = (
            rf"\b{re.escape(name)}\b[^=\n]{{0,80}}(?<![+*/!<>=-])=\s*+(?:{value})|\b{re.escape(name)}: (?:{value})"
        )
        return any(re.search(pattern, each) for each in self._lines_with(name))

    def _is_own(self, path: str) -> bool:
        return not is_foreign(path) and not self._checks.is_whole(path)

    def _lines_with(self, text: str) -> list[str]:
        if text not in self._lines:
            is_plain = bool(text) and text.isprintable()
            found = self._change.store.ask("grep", "-zIwF", "-e", text, self._change.new, "--") if is_plain else None
            rows = (each.partition(":")[2].partition("\0") for each in (found or "").split("\n"))
            self._lines[text] = [line for path, _, line in rows if line and self._is_own(path) and ".md" not in path]
        return self._lines[text]

"""The checks of one version, and all the steps that bear on one test."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sleuth.codebase.kinds import JAVASCRIPT_LANGUAGES, FileKind, kind_of, language_of, module_name
from sleuth.repair.audit import settings
from sleuth.repair.audit.checks import Checks
from sleuth.repair.audit.outline import outline
from sleuth.repair.audit.outline.model import Kind, Role, Statement, Unit
from sleuth.repair.audit.tokens import Tokens, assignment, names
from sleuth.repair.change import Change

TEST, AMBIENT = "<test>", "<ambient>"


@dataclass(frozen=True)
class Reach:
    units: dict[str, list[Unit]]
    """By name. Those of one name count as one, so that moving or overriding a fixture shows as an edit of it."""

    def steps(self, name: str) -> list[Statement]:
        return [step for unit in self.units.get(name, ()) for step in unit.steps]

    @cached_property
    def all_steps(self) -> list[Statement]:
        return [step for name in self.units for step in self.steps(name)]

    @cached_property
    def used(self) -> set[str]:
        return {name for step in self.all_steps for name in names(step.tokens)}

    def value(self, tokens: Tokens) -> Tokens:
        """What a name stands for, if it is given a value just once."""
        given = self._assigned.get(tokens, ())
        return given[0] if len(given) == 1 else tokens

    @cached_property
    def _assigned(self) -> dict[Tokens, list[Tokens]]:
        found = defaultdict(list)
        for pair in filter(None, (assignment(each.tokens) for each in self.all_steps if each.role is Role.PLAIN)):
            found[pair[0]].append(pair[1])
        return found


class Suite:
    def __init__(self, change: Change, checks: Checks, *, is_new: bool) -> None:
        self._checks, self._is_new = checks, is_new
        self._files = change.new_files if is_new else change.old_files
        self.text = change.after if is_new else change.before
        self._units: dict[str, list[Unit]] = {}
        self._visible: dict[str, list[str]] = {}

    @cached_property
    def paths(self) -> list[str]:
        """The files of code that are wholly the check's."""
        code = (each for each in self._files if language_of(each) or each in self._checks.scripts)
        own = (each for each in code if kind_of(each) is not FileKind.VENDORED and not settings.is_runners(each))
        return [each for each in own if self._checks.is_whole(each)]

    def has(self, path: str) -> bool:
        return path in self._files

    def units(self, path: str) -> list[Unit]:
        if path not in self._units:
            text = self.text(path) or ""
            if not self._checks.is_whole(path):
                inside = self._checks.region(path, is_new=self._is_new)
                text = "\n".join(line if at in inside else "" for at, line in enumerate(text.split("\n"), 1))
            self._units[path] = outline(path, text)
        return self._units[path]

    def reach(
        self, path: str, test: Unit | None, *, classes: Iterable[str] = (), idle: Collection[Statement] = ()
    ) -> Reach:
        """Without a test, all that the file holds besides its tests. What only `idle` steps use is left out."""
        scope = test.scope if test else ()
        found: dict[str, list[Unit]] = defaultdict(list)
        by_name = defaultdict(list)
        pending = [test] if test else []
        for unit in (unit for each in self.visible(path) for unit in self.units(each)):
            is_in_scope = unit.scope == scope[: len(unit.scope)] or (test is None and unit.path == path)
            if unit.kind is Kind.TEST:
                continue
            if (unit.kind in (Kind.HOOK, Kind.AMBIENT) and is_in_scope) or (test is None and unit.path == path):
                pending.append(unit)
            elif is_in_scope:
                by_name[unit.name].append(unit)
            elif language_of(path) == "python":
                by_name[unit.scope[-1]].append(unit)
        wanted = {*scope, *classes, *([test.name] if test else [])}
        while pending or wanted:
            pending += [unit for name in sorted(wanted) for unit in by_name.pop(name, ())]
            wanted = set()
            for unit in pending:
                found[TEST if unit is test else AMBIENT if unit.kind is Kind.AMBIENT else unit.name].append(unit)
                wanted.update(name for step in unit.steps if step not in idle for name in names(step.tokens))
            pending = []
        return Reach(dict(found))

    def visible(self, path: str) -> list[str]:
        """The file, those that its runner loads with it, and the helpers that any of them imports."""
        if path not in self._visible:
            found = [path, *(each for each in self.paths if each != path and self._is_loaded_with(each, path))]
            for each in found:
                found += [other for other in dict.fromkeys(self._imported(each)) if other not in found]
            self._visible[path] = found
        return self._visible[path]

    def _is_loaded_with(self, other: str, path: str) -> bool:
        folder, name = posixpath.split(other)
        if _family(other) != _family(path):
            return False
        if name in ("conftest.py", "__init__.py"):
            return path.startswith(f"{folder}/") or not folder
        return folder == posixpath.dirname(path) if name.endswith("_test.go") else self._checks.is_setup(other)

    def _imported(self, path: str) -> Iterator[str]:
        steps = (step for unit in self.units(path) for step in unit.steps)
        loading = (each for each in steps if each.role is Role.IMPORT or each.tokens[0] in ("pytest_plugins", "."))
        named = {word for each in loading for word in re.findall(r"[\w-]++", each.code)}
        for other in (each for each in self.paths if _family(each) == _family(path) and "__mocks__/" not in each):
            name = posixpath.basename(posixpath.dirname(other)) if other.endswith(".go") else module_name(other)
            # `cart.test.js` and `cart_test.go` are not what an import of `cart` means.
            if name in named and not re.search(r"[._](?:test|spec)\.\w++$", other):
                yield other


def _family(path: str) -> str | None:
    language = language_of(path)
    return "javascript" if language in JAVASCRIPT_LANGUAGES else language

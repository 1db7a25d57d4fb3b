"""Carries a test, or a script that the command names, back to commits that are older than it."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.techniques.bisect.pruning import pruned
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.store import Entry, Store
from sleuth.trials.subject import Subject

Overlay = Mapping[str, Entry]
"""Files to lay over a commit."""

_WORD = re.compile(r"""[^\s'"=;&|<>()]+""")
_LEAF = re.compile(r"::| [>›] ")


class Carrier:
    """`source` is the version that the files are taken from."""

    def __init__(self, store: Store, source: str, own: Collection[str], test: str | None) -> None:
        self._store, self._test = store, test or ""
        self._source = store.entries(source)
        self.own = [path for path in own if path in self._source]
        self._forced: list[str] = []

    def force(self, paths: Iterable[str]) -> None:
        """These are carried even to commits at which an older version of them would run."""
        self._forced = [path for path in paths if path in self._source]

    def overlays(self, commit: str) -> Iterator[Overlay]:
        """Those to try in turn until one gives a result, the least intrusive first. None is given twice."""
        files = self._store.entries(commit) if self.own or self._forced or self._new else {}
        seen: list[Overlay] = []
        for wanted in self._choices(files):
            whole = {**self._snapshots_of(wanted), **wanted}
            overlay = {path: entry for path, entry in whole.items() if files.get(path) != entry}
            if overlay not in seen:
                seen.append(overlay)
                yield overlay

    def _choices(self, files: Overlay) -> Iterator[Overlay]:
        lacking = (path for path in self.own if self._is_lacking(path, files))
        needed = {path: self._source[path] for path in (*self._forced, *lacking)}
        yield needed
        # The code under test is never carried over an older version of itself.
        own = needed | {path: self._source[path] for path in self.own if kind_of(path) is FileKind.TEST}
        yield own
        yield own | self._pruned
        if own:
            yield self._scaffolding | own
            yield self._scaffolding | own | self._pruned
        else:
            yield self._new

    def _snapshots_of(self, tests: Iterable[str]) -> Overlay:
        """Without its snapshot, a test would record what the old code gives, and pass."""
        paths = (
            posixpath.join(folder, "__snapshots__", snapshot)
            for folder, name in map(posixpath.split, tests)
            for snapshot in (f"{name}.snap", f"{name.removesuffix('.py')}.ambr")
        )
        return {path: self._source[path] for path in paths if path in self._source}

    def is_new_in(self, path: str) -> bool:
        """Whether the test is in this file only by an edit that is not committed."""
        return self._is_lacking(path, self._store.entries(self._store.head))

    def _is_lacking(self, path: str, files: Overlay) -> bool:
        """Whether that commit has no such file, or a version of it from before the test was written."""
        if path not in files:
            return True
        if not self._name or files[path] == self._source[path] or kind_of(path) is not FileKind.TEST:
            return False
        name = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(self._name.encode(errors="replace")))
        return not name.search(self._store.read(files[path])) and bool(
            name.search(self._store.read(self._source[path]))
        )

    @cached_property
    def _name(self) -> str:
        """The test's own name, as its source would spell it."""
        leaf = _LEAF.split(self._test)[-1]
        if " > " in self._test or " › " in self._test:
            return leaf
        return re.split(r"[./]", re.sub(r"\[.*| \(.*", "", leaf).rpartition(" ")[2].partition("/")[0])[-1]

    @cached_property
    def _pruned(self) -> dict[str, Entry]:
        found = {}
        for path in (each for each in self.own if self._test and kind_of(each) is FileKind.TEST):
            text = self._store.read(self._source[path]).decode(errors="surrogateescape")
            if self._name in text or language_of(path) in ("javascript", "typescript"):
                content = pruned(path, text, self._test)
                found[path] = self._store.write(content.encode(errors="surrogateescape"), self._source[path].mode)
        return found

    @cached_property
    def _scaffolding(self) -> dict[str, Entry]:
        """Helpers, fixtures and data. Go's other tests stay behind, since a package compiles as a whole."""
        tests = {path: entry for path, entry in self._source.items() if is_test_code(path)}
        return self._new | {path: entry for path, entry in tests.items() if not path.endswith("_test.go")}

    @cached_property
    def _new(self) -> dict[str, Entry]:
        """Files that are in no commit yet, such as the input that shows the failure."""
        committed = self._store.entries(self._store.head)
        new = (path for path in self._source if path not in committed and not path.endswith("_test.go"))
        return {path: self._source[path] for path in new}


def is_test_code(path: str) -> bool:
    return kind_of(path) is FileKind.TEST or "__snapshots__/" in path


def own_files(store: Store, recipe: Recipe, cwd: Path, subject: Subject) -> list[str]:
    """The files that the command names, and the test files that its failure names."""
    here = cwd.relative_to(store.top).as_posix()
    named = named_files(store, recipe, here)
    failure, test_file = subject.failure, _LEAF.split(subject.test or "")[0]
    reached = [store.from_project(each.path) for each in failure.all_frames() if each.path] if failure else []
    reached += [posixpath.join(here, test_file), store.from_project(test_file)]
    tests = (each for each in reached if kind_of(each) is FileKind.TEST)
    return list(dict.fromkeys(map(posixpath.normpath, (*named, *tests))))


def named_files(store: Store, recipe: Recipe, here: str) -> list[str]:
    """Every path that a word of the recipe may stand for, when it runs in the folder `here`."""
    words = (
        word
        for each in (*recipe.command, recipe.reset or "", recipe.serve or "")
        for word in (each, *_WORD.findall(each))
    )
    named = [posixpath.join(here, word.partition("::")[0].removeprefix(f"{store.top}/")) for word in words]
    return [posixpath.normpath(each) for each in (*named, *(f"{each}.py" for each in named))]

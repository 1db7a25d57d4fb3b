"""Every run that writing a test takes: recording the calls, asking the interpreter, and the proof."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.errors import SleuthError
from sleuth.repair.proposal import Edit
from sleuth.repair.regression.calls import Recording, recording_in
from sleuth.repair.regression.draft import Draft, Unwritable
from sleuth.repair.trees import tree_with
from sleuth.trials.bench import NOT_EXECUTABLE, NOT_FOUND
from sleuth.trials.injection import Injection
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Invocation, Result
from sleuth.trials.scratch.tree import ScratchTree, Versions
from sleuth.trials.trial import Trial

MOST_SECONDS = 120
"""For one run. Tracing slows a program down, and a version may hang."""

_INJECTION = Injection(python="calls.start", node="calls/preload.cjs")
_MOST_RECORDED_BYTES = 32 * 1024**2
_OWN_COMMENT = re.compile(r"Used to (?:raise|throw) .*")
_ASSERTION = re.compile(r"AssertionError|ERR_ASSERTION|expect\(received\)|DID NOT RAISE|^E +assert |--- FAIL", re.M)


class Unproved(Unwritable):
    def __init__(self, clause: str, *, ran: bool) -> None:
        super().__init__(clause)
        self.ran = ran
        """If it did not, it may in another file."""


class Trying:
    """`unset` names the variables that a test must do without."""

    def __init__(self, versions: Versions, recipe: Recipe, unset: Collection[str]) -> None:
        self._versions, self._lab, self._unset = versions, versions.lab, unset
        self._seconds = min(recipe.timeout, MOST_SECONDS)
        serve = recipe.serve and _INJECTION.line(recipe.serve)
        command = tuple(map(_INJECTION.word, recipe.command))
        self._tree = ScratchTree(versions, replace(recipe, command=command, serve=serve))
        self._root = self._tree.site.repository.root
        self._is_set_up = recipe.setup is not None
        self._read: set[Path] = set()

    @property
    def top(self) -> Path:
        return self._tree.top

    def record(self, edits: Sequence[Edit], followed: Collection[str], wanted: Collection[str]) -> Recording:
        """Calls of the `followed` functions are looked at without end; `wanted` are the keys of those to be kept."""
        self._lab.doing("Recording the calls")
        if self._show(edits):
            return Recording()
        bench = self._tree.bench

        def invoke(folder: Path) -> Invocation:
            plan = {"root": str(self._root), "output": str(folder / "calls"), "followed": [*followed]}
            (folder / "calls.json").write_text(json.dumps(plan | {"wanted": [*wanted]}), "utf-8")
            env = _INJECTION.variables(self._tree.site.env) | {"_SLEUTH_CALLS": str(folder / "calls.json")}
            return Invocation(bench.recipe.command, env)

        trial = self._lab.run(bench, invoke, self._seconds)
        assert trial is not None
        self._tree.check(trial)
        (trial.record.folder / "calls").touch()
        with (trial.record.folder / "calls").open("rb") as file:
            found = recording_in(file.read(_MOST_RECORDED_BYTES), self._source, trial.record.finished.status)
        self._read |= {Path(each.what) for each in found.needs if each.kind == "reads"}
        return found

    def ask(self, words: Sequence[str], folder: str) -> str:
        """What a program prints without the redirection of imports, which makes more importable than a user finds."""
        self._lab.doing("Looking for the test runner")
        self._show(())
        trial = self._run(words, folder, ("PYTHONPATH", "_SLEUTH_HOOKS"))
        return trial.record.finished.stdout.decode(errors="replace") if trial else ""

    def prove(self, draft: Draft, fix: Sequence[Edit], error: Sequence[str]) -> None:
        """Raises `Unproved`. `error` is what the failing test must print; without any, an assertion must fail."""
        self._lab.doing("Proving the regression test", 2)
        result, output = self._result(draft, (draft.edit,))
        if result is not Result.FAILED:
            raise Unproved("passes without the fix" if result is Result.PASSED else "did not run", ran=bool(result))
        # The test's own name and comment quote the error too.
        output = _OWN_COMMENT.sub("", output).replace(draft.name, "")
        if not (all(_letters(each) in _letters(output) for each in error) if error else _ASSERTION.search(output)):
            raise Unproved("fails for another reason without the fix", ran=True)
        result, _ = self._result(draft, (*fix, draft.edit))
        if result is not Result.PASSED:
            raise Unproved("fails with the fix too" if result else "did not run with the fix", ran=True)

    def _result(self, draft: Draft, edits: Sequence[Edit]) -> tuple[Result | None, str]:
        if self._show(edits):
            return None, ""
        self._remove_ignored_input()
        trial = self._run(draft.tap or draft.command, draft.folder, self._unset)
        if trial is None or trial.record.finished.status is None:
            return None, ""
        self._tree.check(trial)
        output, listing = trial.record.finished.output.decode(errors="replace"), trial.record.listing
        if draft.tap:
            line = re.search(rf"^ *(not )?ok \d+ (?:.* )?{re.escape(draft.name)}\r?$", output, re.MULTILINE)
            return (None if line is None else Result.FAILED if line[1] else Result.PASSED), output
        results = listing.results if listing and not listing.obstacle else {}
        own = {result for name, result in results.items() if name.endswith(draft.name)} - {Result.SKIPPED}
        return (own.pop() if len(own) == 1 else None), output

    def _show(self, edits: Sequence[Edit]) -> str | None:
        # What an earlier run left behind must not help this one.
        self._tree.forget()
        return self._tree.show(tree_with(self._versions, edits))

    def _remove_ignored_input(self) -> None:
        """A scratch tree gets copies of files such as `.env`, which a fresh clone lacks."""
        store, top = self._versions.store, self._tree.top
        # A file below a link is the user's own.
        inside = (each for each in self._read if each.is_relative_to(top) and each.resolve() == each)
        for file in (each for each in inside if each.relative_to(top).as_posix() not in store.entries(store.snapshot)):
            if not self._is_set_up or file.name.startswith(".env"):
                file.unlink(missing_ok=True)

    def _run(self, words: Sequence[str], folder: str, unset: Collection[str]) -> Trial | None:
        site = self._tree.site
        env = {name: value for name, value in site.env.items() if name not in unset}
        site = replace(site, cwd=self._root / folder, env=env | {"PWD": str(self._root / folder)})
        try:
            return self._lab.run(self._lab.bench(Recipe(command=tuple(words)), site, bytes), timeout=self._seconds)
        except SleuthError as error:
            if error.code not in (NOT_FOUND, NOT_EXECUTABLE):
                raise
            return None

    def _source(self, file: str) -> str | None:
        whole = self._root / file
        path = whole.relative_to(self._root).as_posix() if whole.is_relative_to(self._root) else ""
        return path if self._lab.repository.has(path) and kind_of(path) in (FileKind.SOURCE, FileKind.EXAMPLE) else None


def _letters(text: str) -> str:
    """Runners colour, quote and fold what they print, each in its own way."""
    return re.sub(r"\x1b\[[\d;]*m|[\W_]", "", text)

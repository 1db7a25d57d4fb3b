"""Writes a regression test from a reproduction that is no test, and shows that it guards the fix."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from sleuth.codebase.encoding import with_line_feeds
from sleuth.codebase.kinds import JAVASCRIPT_LANGUAGES, language_of
from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.repair.clues import Clues
from sleuth.repair.options import RegressionTest
from sleuth.repair.proposal import Edit
from sleuth.repair.regression.calls import Need, Place, Recording, Seam, seams, side_effects
from sleuth.repair.regression.draft import Author, Draft, Unwritable
from sleuth.repair.regression.go import GoAuthor
from sleuth.repair.regression.javascript.author import JavaScriptAuthor
from sleuth.repair.regression.javascript.wrapping import wrapped
from sleuth.repair.regression.naming import change_of, result_of
from sleuth.repair.regression.python.author import PythonAuthor
from sleuth.repair.regression.surroundings import PYTHON, Surroundings
from sleuth.repair.regression.trying import Trying, Unproved
from sleuth.techniques.report import shell_line
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import Versions

MOST_SEAMS = 3
"""Of calls whose tests are run, before the command is tried."""

_MOST_WRAPPED = 12
_SHOWN = "It fails without the fix and passes with it."


@dataclass(frozen=True, slots=True)
class Written:
    edits: tuple[Edit, ...]
    """Empty if there is no right place for a test."""
    account: RegressionTest
    """Redacted."""
    side_effects: tuple[str, ...] = ()
    """Redacted clauses on calls of the failing run that worked, and that the fix changes too. They speak against it."""


class Writer:
    """One for each failure, so that what it captures serves every option."""

    def __init__(self, versions: Versions, recipe: Recipe, clues: Clues) -> None:
        self._versions, self._recipe, self._clues = versions, recipe, clues
        self._lab, self._repository = versions.lab, versions.lab.repository
        self._surroundings = Surroundings(versions, recipe)
        self._unfixed: dict[tuple[str, ...], Recording] = {}
        self._authors: dict[str, Author] = {}

    def test_for(self, fix: Sequence[Edit]) -> Written:
        """A test that was run, and failed without the fix and passed with it."""
        if self._recipe.slower_than is not None:
            return self._none(["the failure is a matter of time, and a limit in seconds holds only on one machine"])
        source = self._source(fix)
        if source is None:
            kinds = listed(sorted({language_of(each.path) or each.path for each in fix}))
            return self._none([f"Sleuth writes tests for Python, JavaScript, TypeScript and Go, not for {kinds}"])
        try:
            before, after = self._recordings(fix, source)
            written = self._best(fix, source, before, after)
        except SleuthError as error:  # The fix is verified, and stays so.
            return self._none([f"its trials could not be run ({error.message.rstrip('.')})"])
        changes = tuple(self._lab.shown(change_of(each)) for each in side_effects(before, after)[:MOST_SEAMS])
        if not changes:
            return written
        finding = f"{written.account.finding} The fix also changes a call that did not fail: {changes[0]}."
        return Written(written.edits, replace(written.account, finding=finding), changes)

    def _best(self, fix: Sequence[Edit], source: str, before: Recording, after: Recording) -> Written:
        reasons: list[str] = []
        found = [each for each in seams(before, after, set(self._places(fix))) if not each.is_hollow]
        ways: list[Callable[[], Written]] = [partial(self._of_call, each, fix) for each in found[:MOST_SEAMS]]
        ways.append(partial(self._of_command, source, fix, after))
        for way in ways:
            try:
                return way()
            except Unwritable as error:
                reasons.append(str(error))
        if not found and language_of(source) != "go":
            reasons.insert(0, "no importable function whose arguments can be written down ends otherwise with the fix")
        return self._none(reasons)

    @cached_property
    def _trying(self) -> Trying:
        return Trying(self._versions, self._recipe, self._surroundings.variables)

    def _of_call(self, seam: Seam, fix: Sequence[Edit]) -> Written:
        call, old, what = seam.after, seam.before.raised, f"a test of {seam.after.title}"
        self._surroundings.check_needs(call.needs, self._trying.top, what, may_write=False)
        self._surroundings.check("\n".join(seam.assignments()), what)
        error = [old.name.rpartition(".")[2], *_steady_part(old.message)] if old else []
        draft = self._proved(self._author(call.path).of_call(seam), fix, error, what)
        if call.raised:
            checks = f"expects {call.raised.name}, as the fixed code raises it: check that this is what you want"
        elif seam.facts:
            checks = "asserts what the fixed code gave in two runs: check that this value is right"
        else:
            why = "may change from run to run" if "unsteady" in call.flags else "is nothing that can be written down"
            checks = f"checks only that the error is gone, since the result {why}"
        sentence = f"It calls {call.title} with the arguments of the failing run, and {checks}."
        if result := result_of(seam):
            sentence = f"It asserts that {result}, as the fixed code did in two runs: check that this value is right."
        return self._written(draft, sentence, self._read(call.needs))

    def _of_command(self, source: str, fix: Sequence[Edit], fixed: Recording) -> Written:
        surroundings, needs, what = self._surroundings, fixed.needs, "a test of the command"
        failure = None if self._recipe.judges_the_whole_run else next(iter(self._clues.failures), None)
        kind = (failure.error_type or "").rpartition(".")[2] if failure else ""
        error = [kind, *_steady_part(failure.message)] if failure else []
        portable = partial(
            surroundings.command, source, kind if kind.isidentifier() else None, succeeds=fixed.status == 0
        )
        commands = [portable(with_variables=False), *([portable(with_variables=True)] * bool(surroundings.shareable))]
        surroundings.check_needs(needs, self._trying.top, "the command", may_write=True)
        for command in commands:
            try:
                draft = self._proved(self._author(source).of_command(command), fix, error, what)
                break
            except Unproved as unproved:
                withheld = listed(sorted(surroundings.variables.keys() - surroundings.shareable.keys()))
                if not unproved.ran or (command is commands[-1] and not withheld):
                    raise
                if command is commands[-1]:
                    raise Unwritable(f"{unproved}, and may need {withheld}, which is secret or local") from None
        by = "its exit status" if not self._recipe.judges_the_whole_run else "its output"
        sentence = f"It runs the command, and checks {by}."
        top = self._trying.top
        written = (Path(each.what) for each in needs if each.kind == "writes")
        if names := [each.relative_to(top).as_posix() for each in written if each.is_relative_to(top)]:
            sentence += f" Each run writes {listed(names)}."
        return self._written(draft, sentence, [*surroundings.named_files, *self._read(needs)])

    def _proved(self, drafts: Iterator[Draft], fix: Sequence[Edit], error: Sequence[str], what: str) -> Draft:
        last = Unwritable(f"{what} has no file to go in")
        for draft in (each for each in drafts if all(each.edit.path != edit.path for edit in fix)):
            old = self._repository.read_bytes(draft.edit.path) or b""
            kept = set(old.splitlines())
            new = old[: draft.edit.start] + (draft.edit.text or b"") + old[draft.edit.end :]
            added = b"\n".join(line for line in new.splitlines() if line not in kept)
            self._surroundings.check(added.decode(errors="replace"), what)
            try:
                self._trying.prove(draft, fix, error)
            except Unproved as unproved:
                last = Unproved(f"{what} {unproved}", ran=unproved.ran)
                if unproved.ran and not old:
                    break
            else:
                return draft
        raise last

    def _written(self, draft: Draft, sentence: str, files: Sequence[Path]) -> Written:
        lab, sentences = self._lab, [sentence, _SHOWN]
        if self._recipe.setup:
            sentences.append("It was run after the --setup command.")
        if new := self._surroundings.uncommitted(files):
            sentences.append(f"It needs {listed(new)}, so commit that too.")
        line = shell_line(lab, *draft.command)
        folder = posixpath.relpath((self._repository.root / draft.folder).as_posix(), lab.site.cwd.as_posix())
        if line and folder != ".":
            move = shell_line(lab, "cd", folder if folder.startswith(".") else f"./{folder}")
            line = move and f"{move} && {line}"
        path, name, finding = map(lab.shown, (draft.edit.path, draft.name, " ".join(sentences)))
        return Written((draft.edit,), RegressionTest(path=path, name=name, command=line, finding=finding))

    def _none(self, reasons: Sequence[str]) -> Written:
        finding = f"There is no right place for a regression test: {'; '.join(dict.fromkeys(reasons))}."
        return Written((), RegressionTest(path=None, finding=self._lab.shown(finding)))

    def _read(self, needs: Sequence[Need]) -> list[Path]:
        top, files = self._trying.top, (Path(each.what) for each in needs if each.kind == "reads")
        return [self._versions.store.top / each.relative_to(top) for each in files if each.is_relative_to(top)]

    def _source(self, fix: Sequence[Edit]) -> str | None:
        """The file that decides the test's language and place. The fix may be in data, a template or a setting."""
        named = (each for each in self._surroundings.named_files if each.is_relative_to(self._repository.root))
        scripts = [each.relative_to(self._repository.root).as_posix() for each in named]
        paths = [*(each.path for each in fix), *(path for path, _ in self._stack), *scripts]
        if found := next(
            (each for each in paths if language_of(each) in ("python", "go", *JAVASCRIPT_LANGUAGES)), None
        ):
            return found
        name = self._surroundings.launch.name
        wanted = ("python",) if PYTHON.fullmatch(name) else {"node": JAVASCRIPT_LANGUAGES, "go": ("go",)}.get(name, ())
        return next((each.path for each in self._clues.suspects if language_of(each.path) in wanted), None)

    @cached_property
    def _stack(self) -> list[Place]:
        frames = (frame for failure in self._clues.failures[:1] for frame in failure.all_frames())
        return [(each.path, (each.function or "").rpartition(".")[2]) for each in frames if each.path]

    def _places(self, fix: Sequence[Edit]) -> Iterator[Place]:
        for edit in fix:
            line = (
                with_line_feeds(edit.path, self._repository.read_bytes(edit.path) or b"").count(b"\n", 0, edit.start)
                + 1
            )
            symbol = enclosing(symbols_in(edit.path, self._repository.text(edit.path)), line)
            yield edit.path, symbol.name.rpartition(".")[2] if symbol else ""

    def _recordings(self, fix: Sequence[Edit], source: str) -> tuple[Recording, Recording]:
        if language_of(source) == "go":
            return Recording(), Recording()
        paths = (*(each.path for each in fix), *(path for path, _ in self._stack))
        paths += tuple(each.path for each in self._clues.suspects)
        files = tuple(
            sorted([each for each in dict.fromkeys(paths) if language_of(each) in JAVASCRIPT_LANGUAGES][:_MOST_WRAPPED])
        )
        followed = {name for _, name in self._stack}
        if files not in self._unfixed:
            self._unfixed[files] = self._trying.record(wrapped(self._repository, (), files), followed, ())
        before = self._unfixed[files]
        wanted = {each.key for each in before.calls if each.raised}
        return before, self._trying.record(wrapped(self._repository, fix, files), followed, wanted)

    def _author(self, path: str) -> Author:
        language = language_of(path) or ""
        if language not in self._authors and language == "python":
            self._authors[language] = PythonAuthor(self._repository, self._surroundings.python, self._trying.ask)
        elif language not in self._authors:
            self._authors[language] = (GoAuthor if language == "go" else JavaScriptAuthor)(self._repository)
        return self._authors[language]


def _steady_part(message: str) -> list[str]:
    """The start of a message, up to where a number, a path or a placeholder might differ between two runs."""
    return re.split(r"[\d/\\\[\n…]", message.strip()[:40])[:1]

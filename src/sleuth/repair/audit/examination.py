"""All that a change does to one test."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from sleuth.repair.audit import records, settings
from sleuth.repair.audit.comparison import Comparison
from sleuth.repair.audit.doubles import ISOLATES
from sleuth.repair.audit.edits import Edits, Part
from sleuth.repair.audit.model import Alteration, Effect, Examined
from sleuth.repair.audit.naming import Name, is_collected
from sleuth.repair.audit.outline.lines import step_of
from sleuth.repair.audit.outline.model import Kind, Role, Statement, Unit
from sleuth.repair.audit.pairing import paired
from sleuth.repair.audit.suite import TEST, Reach
from sleuth.repair.audit.symptom import Symptom
from sleuth.repair.audit.tokens import content, is_literal, of_line, words
from sleuth.techniques.bisect.pieces import Piece

_HARMLESS = (Effect.REPAIR, Effect.RENAMED)
_ORDER = list(Effect)


class Examination:
    def __init__(self, edits: Edits, test: Examined) -> None:
        self._edits, self._test = edits, test
        self._name = Name.of(test.name) if test.name else Name("")
        store = edits.change.store
        self._symptom = Symptom(test.failure, lambda path: edits.checks.is_whole(store.from_project(path)))
        self._doubts: list[Alteration] = []
        self._reaches: list[Reach] = []
        """The old and the new of each comparison, in turn."""
        self._own_line = 0
        """Where the test stands after the change."""

    def alterations(self) -> list[Alteration]:
        if not any(self._edits.pieces.values()):
            return []
        found = [*self._of_code(), *self._of_other_files()]
        if self._test.failure and not self._test.passed_before and all(each.effect in _HARMLESS for each in found):
            found += self._of_neighbours()
            if any(each.effect is Effect.REPAIR for each in found):
                found += self._doubts
        if any(each.effect not in (*_HARMLESS, Effect.UNCLEAR) for each in found):
            found = [each for each in found if each.effect not in (Effect.UNCLEAR, Effect.REPAIR)]
        once: dict[tuple[object, ...], Alteration] = {}
        for each in found:
            once.setdefault((each.effect, each.what, each.path, *_values(each)), each)
        return sorted(once.values(), key=lambda each: _ORDER.index(each.effect))

    def steps(self) -> list[Statement]:
        """The test's own, or those of the scripts that are the check. A new test has them too."""
        edits, name = self._edits, self._name
        fresh = (unit for path in edits.edited if name.may_be_in(path) for unit in edits.new.units(path))
        unit = self._unit or (name.best(fresh) if name.text else None)
        units = [unit] if unit else [each for path in edits.checks.scripts for each in edits.new.units(path)]
        return [step for each in units for step in each.steps]

    @cached_property
    def _unit(self) -> Unit | None:
        edits, name = self._edits, self._name
        if not name.text:
            return None
        paths = [each for each in dict.fromkeys((*edits.moves, *edits.old.paths)) if name.may_be_in(each)]
        if name.file:
            exact = posixpath.normpath(posixpath.join(edits.change.folder, name.file))
            paths = [exact] if exact in paths else paths
        else:
            paths = self._holding(paths)
        rivals = name.likeliest(unit for path in paths for unit in edits.old.units(path))
        if len(rivals) > 1 and "${" in rivals[0].name:
            rivals.sort(key=lambda unit: -name.quoted(edits.old.reach(unit.path, unit).all_steps))
        own = next(iter(rivals), None)
        inherited = (unit for path in paths for each in edits.old.visible(path) for unit in edits.old.units(each))
        return own or (name.best(inherited) if name.file else None)

    def _holding(self, paths: list[str]) -> list[str]:
        """Those that may hold a test whose name does not give its file."""
        change, failure = self._edits.change, self._test.failure
        longest = max(words(self._name.text.rpartition(".")[2] or self._name.text)[-1:], default="")
        listed = change.store.ask("grep", "-zlIF", "-e", longest, change.old, "--") if longest else None
        holding = {each.partition(":")[2] for each in (listed or "").split("\0")}
        reached = {change.store.from_project(x.path) for x in failure.all_frames() if x.path} if failure else set()
        return sorted((x for x in paths if x in holding or x in reached), key=lambda each: each not in reached)

    def _of_code(self) -> Iterator[Alteration]:
        edits, name = self._edits, self._name
        if self._unit:
            yield from self._of_test(self._unit, name)
            return
        paths = [each for each in edits.moves if name.file is None or name.may_be_in(each)]
        if name.file and not paths:
            paths = [each for each in edits.old.paths if name.may_be_in(each)]
        for path in paths:
            for unit in (each for each in edits.old.units(path) if each.kind is Kind.TEST):
                yield from self._of_test(unit, Name(""))
            if edits.new.has(now := edits.moves.get(path, path)):
                yield from self._compared(edits.old.reach(path, None), edits.new.reach(now, None), Name(""), whole=path)
            elif path in edits.checks.scripts:
                yield Alteration(effect=Effect.REMOVED, what="removes the check", path=path)
        for path in (each for each in edits.edited if each not in edits.moves.values() and not name.file):
            if edits.checks.is_setup(path) or path.endswith("conftest.py"):
                yield from self._compared(Reach({}), edits.new.reach(path, None), Name(""))

    def _of_test(self, test: Unit, name: Name) -> Iterator[Alteration]:
        edits = self._edits
        now = edits.succession.same(test) or edits.succession.renamed(test)
        # A test that passed may have been merged into a table. Its values are all that can be followed there.
        may_be_merged = self._test.failure is None and (now is None or _gains_table(test, now))
        if may_be_merged and (merged := edits.succession.absorbing(test)):
            yield _moved(Effect.RENAMED, "makes it a case of another test", test, merged)
            return
        if now is None:
            path = edits.moves.get(test.path, test.path)
            yield Alteration(
                effect=Effect.REMOVED, what="removes the test", path=path, line=test.line, before=test.name
            )
            return
        self._own_line = now.line
        is_hidden = is_collected(test.path) and not is_collected(now.path)
        is_out_of_class = now.path.endswith(".py") and _is_in_test_class(test) and not _is_in_test_class(now)
        if now.kind is not Kind.TEST or is_hidden or is_out_of_class:
            yield _moved(Effect.DESELECTED, "renames it so that it is not collected", test, now)
            return
        if (now.path, now.scope, now.name) != (test.path, test.scope, test.name):
            yield _moved(Effect.RENAMED, "renames or moves it", test, now)
        if (focused := _focused(edits.new.units(now.path), now)) and not _focused(edits.old.units(test.path), test):
            what = "runs only another test"
            yield Alteration(effect=Effect.DESELECTED, what=what, path=now.path, line=focused.line, after=".only")
        pairing = paired(test.steps, now.steps)
        last = pairing.survivors()[-1:]
        idle = now.steps[now.steps.index(last[0]) + 1 :] if last and not pairing.removed else []
        classes = words(name.text)[:-1] if test.path.endswith(".py") else []
        old = edits.old.reach(test.path, test, classes=classes)
        yield from self._compared(old, edits.new.reach(now.path, now, classes=classes, idle=idle), name)

    def _compared(self, old: Reach, new: Reach, name: Name, whole: str | None = None) -> Iterator[Alteration]:
        self._reaches += [old, new]
        if _outline(old) == _outline(new):
            return
        comparison = Comparison(old, new, name, self._edits.product, self._symptom)
        # Where a file has tests, its helpers and imports have been judged with the tests that use them.
        has_tests = whole and any(each.kind is Kind.TEST for each in self._edits.old.units(whole))
        self._doubts += [] if has_tests else comparison.doubts
        yield from (each for each in comparison.found if not has_tests or each.effect is Effect.REPAIR)

    def _of_other_files(self) -> Iterator[Alteration]:
        edits, name, unit = self._edits, self._name, self._unit
        label = self._test.name and " ".join((unit.path if unit else "", self._test.name))
        launching = [x for x in edits.pieces[Part.CODE] if (unit or name.file) and edits.checks.launches(x.file.path)]
        for piece in (*edits.pieces[Part.SETTINGS], *launching):
            yield from settings.alterations(piece, edits.change.after(piece.file.path) or "", label, self._symptom)
        for piece in {each.file: each for each in edits.pieces[Part.SNAPSHOTS]}.values():
            yield from records.of_snapshot(edits.change, piece, name if name.text or name.file else None)
        for piece in edits.pieces[Part.DATA]:
            if not piece.is_lines and piece.file.old == piece.file.new:
                continue
            is_used = any(records.is_used(piece.file.old_path, each, name) for each in self._reaches)
            if is_used or (unit is None and (piece.file.old or self._symptom.is_lack)):
                yield records.of_data(piece, self._symptom)
            elif piece.file.old or "__mocks__/" in piece.file.path:
                self._doubts.append(records.of_lines(piece, Effect.UNCLEAR, "edits a file that it may read"))
        for piece in edits.pieces[Part.EXAMPLES]:
            if unit is None and name.may_be_in(piece.file.old_path) and (found := records.of_example(piece)):
                yield found
        for piece in edits.pieces[Part.PROGRAMS] if unit is None else ():
            yield from self._of_program(piece)

    def _of_program(self, piece: Piece) -> Iterator[Alteration]:
        hunk, path = piece.hunk, piece.file.path
        sides = []
        for lines, start in ((hunk.removed, hunk.old_start), (hunk.added, hunk.start)):
            steps = [step_of(path, at, tokens) for at, tokens in enumerate(map(of_line, lines), start) if tokens]
            sides.append(Reach({TEST: [Unit(Kind.TEST, "", (), path, start, steps)]}))
        if any(each.role is Role.CATCH or each.tokens[:2] == ("if", "False") for each in sides[1].all_steps):
            yield records.of_lines(piece, Effect.BYPASSED, "keeps the program's own check from failing")
        else:
            found = Comparison(sides[0], sides[1], Name(""), self._edits.product, self._symptom).found
            yield from (each for each in found if each.effect is not Effect.REPAIR)
            yield records.of_lines(piece, Effect.UNCLEAR, "edits the program's own check")

    def _of_neighbours(self) -> list[Alteration]:
        """Another test can cure this one by cleaning up after itself, or by leaving a stand-in behind."""
        edits = self._edits
        found: list[Alteration] = []
        for path in edits.edited if self._unit else ():
            origin = next((was for was, now in edits.moves.items() if now == path), path)
            olds = {(each.scope, each.name): each for each in edits.old.units(origin) if each.kind is Kind.TEST}
            for unit in (each for each in edits.new.units(path) if each.kind is Kind.TEST):
                was = olds.get((unit.scope, unit.name))
                if was is not self._unit:
                    found += self._of_neighbour(origin, was, path, unit)
            if self._unit and path not in edits.new.visible(edits.moves.get(self._unit.path, self._unit.path)):
                found += self._of_neighbour(origin, None, path, None)
        return found

    def _of_neighbour(self, origin: str, was: Unit | None, path: str, now: Unit | None) -> Iterator[Alteration]:
        edits = self._edits
        old = edits.old.reach(origin, was) if was or not now else Reach({})
        new = edits.new.reach(path, now)
        if _outline(old) == _outline(new):
            return
        # Only a name that has changed is every test's concern.
        symptom = self._symptom if self._symptom.is_unknown_name else Symptom(None, edits.checks.is_whole)
        found = Comparison(old, new, Name(""), edits.product, symptom).found
        is_later = now and self._unit and now.path == self._unit.path and now.line > self._own_line
        loaded = (each for each in edits.new.units(path) if each.kind is Kind.AMBIENT)
        own = set() if is_later else {step.line for each in ([now] if now else loaded) for step in each.steps}
        shared = {(step.path, step.line) for reach in self._reaches[1::2] for step in reach.all_steps}
        for each in (each for each in found if (each.path, each.line) not in shared):
            is_lasting = each.path == path and each.line in own and not _is_scoped(each.after or "")
            if each.effect is Effect.REPAIR and was and (each.what == ISOLATES[1] or "temporary" in each.what):
                what = f"makes {was.name} clean up after itself"
                yield Alteration(effect=each.effect, what=what, path=each.path, line=each.line, after=each.after)
            elif is_lasting and each.effect is not Effect.REPAIR:
                what = "edits another test, which may affect it"
                self._doubts.append(Alteration(effect=Effect.UNCLEAR, what=what, path=each.path, line=each.line))


def _values(alteration: Alteration) -> tuple[str | None, ...]:
    is_distinct = alteration.effect in (Effect.EXPECTATION, Effect.LOOSENED, Effect.REMOVED)
    return (alteration.before, alteration.after) if is_distinct else ()


def _outline(reach: Reach) -> dict[str, list[object]]:
    return {key: [(each.tokens, each.guards, each.label) for each in reach.steps(key)] for key in reach.units}


def _moved(effect: Effect, what: str, old: Unit, new: Unit) -> Alteration:
    before, after = (" > ".join((*[each.path] * (old.path != new.path), *each.scope, each.name)) for each in (old, new))
    return Alteration(effect=effect, what=what, path=new.path, line=new.line, before=before, after=after)


def _gains_table(old: Unit, new: Unit) -> bool:
    had, has = (
        {content(x) for step in each.steps if step.role is Role.ROW for x in step.tokens if is_literal(x)}
        for each in (old, new)
    )
    return bool(has) and had <= has and old.tokens != new.tokens and (not had or _width(old) != _width(new))


def _width(unit: Unit) -> list[str]:
    return [each.code for each in unit.steps if each.role is Role.PARAMETER]


def _is_in_test_class(unit: Unit) -> bool:
    return all("Test" in each for each in unit.scope)


def _focused(units: list[Unit], test: Unit) -> Unit | None:
    """A test or group marked `only`, if this test is under no such mark."""
    marked = [each for each in units if any(step.tokens == (".", "only") for step in each.steps)]
    is_under = any(x is test or (x.kind is Kind.AMBIENT and x.scope == test.scope[: len(x.scope)]) for x in marked)
    return marked[0] if marked and not is_under else None


def _is_scoped(line: str) -> bool:
    return line.startswith(("monkeypatch.", "mocker.", "with ", "@"))

"""What became of each step that bears on a test."""

import re
from collections import Counter
from dataclasses import replace

from sleuth.repair.audit.claims import UNLESS, claims_of, shift
from sleuth.repair.audit.doubles import Finding
from sleuth.repair.audit.judging import Judge, Place
from sleuth.repair.audit.model import Alteration, Effect
from sleuth.repair.audit.naming import Name, subtest_of
from sleuth.repair.audit.outline.model import Guard, Role, Statement
from sleuth.repair.audit.pairing import Pairing, paired, renamed
from sleuth.repair.audit.product import Product
from sleuth.repair.audit.renames import renames
from sleuth.repair.audit.suite import TEST, Reach
from sleuth.repair.audit.symptom import Symptom
from sleuth.repair.audit.tokens import likeness, spelled
from sleuth.repair.audit.vocabulary import SKIP, TAMPER, TIMEOUT, WAIT

_EMPTY = re.compile(r"\[\]|\(\):|range\(0\)|\[:0\]|slice\(0, 0\)|< 0\b")
_RUNS_AT_ONCE = re.compile(r"(?:await |return )?(?:\w++\.Run|t\.test|it|test|\w++\.step)\(")


class Comparison:
    def __init__(self, old: Reach, new: Reach, name: Name, product: Product, symptom: Symptom) -> None:
        self.found: list[Alteration] = []
        self.doubts: list[Alteration] = []
        """Edits that do no harm by themselves, but could be what made a failing test pass."""
        self._name, self._symptom, self._old, self._new = name, symptom, old, new
        pairings = self._pairings({})
        edited = (pair for each in pairings.values() for pair in each.edited)
        table, mending = renames(edited, old, new, product, symptom)
        self._pairs = self._pairings(table) if table else pairings
        self._renames = table
        for was, step in mending.items():
            self._note((Effect.REPAIR, "follows a name that has changed"), None, step, (was, table[was]))
        self._judge = Judge(old, new, product, symptom, [table[each] for each in mending])
        for key, pairing in self._pairs.items():
            self._unit(key, pairing)

    def _pairings(self, table: dict[str, str]) -> dict[str, Pairing]:
        sides: dict[str, list[Statement]] = {key: [] for key in self._new.units}
        for key in self._old.units:
            steps = self._old.steps(key)
            own = [replace(each, tokens=renamed(each.tokens, table)) for each in steps] if table else steps
            sides.setdefault(table.get(key, key), []).extend(own)
        found = {}
        for key, old in sides.items():
            new = self._new.steps(key)
            if key == TEST and self._name.package is not None:
                subtests = {name for each in new if (name := subtest_of(each))}
                old, new = (
                    [x for x in side if not self._name.is_of_another_subtest(x, subtests)] for side in (old, new)
                )
            found[key] = paired(old, new)
        return found

    def _unit(self, key: str, pairing: Pairing) -> None:
        rows = set(self._name.rows([each for each in pairing.old if each.role is Role.ROW]))
        units = self._new.units.get(key) or self._old.units[key]
        place = Place(key, units[0].kind, pairing)
        for old, new in (*pairing.kept, *pairing.edited):
            if old.guards != new.guards:
                self._note(self._guarded(old, new), None, new)
        for old, new in pairing.kept:
            if old in rows and old.label != new.label and self._name.case:
                self._note((Effect.RENAMED, "renames its case"), None, new, (old.label or "", new.label or ""))
        for old, new in pairing.edited:
            if old.role is Role.ASSERTION:
                self._assertion(old, new, pairing)
            elif old.role is not Role.ROW or old in rows:
                found = self._judge.edited(old, new, place)
                is_value = found is not None and found[0] is Effect.EXPECTATION
                self._note(found, old, new, self._judge.values(old, new) if is_value else None)
        for old in pairing.removed:
            if old.role is not Role.ROW or old in rows:
                self._note(self._removed(old, place), old, None)
        for new in pairing.added:
            found = self._judge.added(new, place)
            self._note(found, None, new)
            if found is None and self._judge.is_doubtful(new, place):
                self.doubts.append(_alteration((Effect.UNCLEAR, "adds a step that may affect it"), None, new))
        if step := pairing.moved():
            self._note((Effect.UNCLEAR, "changes the order of its steps"), None, step)

    def _removed(self, step: Statement, place: Place) -> Finding | None:
        elsewhere = [each for key, pairing in self._pairs.items() if key != place.name for each in pairing.added]
        if step.role is Role.ROW:
            is_moved = any(likeness(each.tokens, step.tokens) == 1 for each in elsewhere)
            return (Effect.UNCLEAR, "moves its case") if is_moved else (Effect.REMOVED, "removes a case")
        if step.role is not Role.ASSERTION:
            return self._judge.removed(step, place)
        if not place.pairing.new and place.name != TEST:
            # The helper is no longer called, and what became of the call is judged where that was.
            return Effect.UNCLEAR, f"no longer uses {place.name}"
        if self._is_claimed_still(step, place.pairing):
            return None
        if any(each.role is Role.ASSERTION and likeness(each.tokens, step.tokens) >= 0.4 for each in elsewhere):
            return Effect.UNCLEAR, "moves an assertion"
        if any(each.role is Role.BRANCH and each.tokens[1:] == step.tokens[1:] for each in place.pairing.added):
            return Effect.LOOSENED, "no longer fails where it finds a wrong value"
        lines = {new.line for old, new in place.pairing.edited if old.role is Role.ASSERTION}
        if any(each.effect is Effect.EXPECTATION and each.line in lines for each in self.found):
            return Effect.EXPECTATION, "drops an assertion as it rewrites another"
        return Effect.REMOVED, "removes an assertion"

    def _is_claimed_still(self, step: Statement, pairing: Pairing) -> bool:
        claims = [claim for each in pairing.new if each.role is Role.ASSERTION for claim in claims_of(each.tokens)]
        is_repeated = sum(each.tokens == step.tokens for each in pairing.old) > 1
        return not is_repeated and all(each in claims for each in claims_of(step.tokens))

    def _assertion(self, old: Statement, new: Statement, pairing: Pairing) -> None:
        if TAMPER.search(new.shape) and not TAMPER.search(old.shape):
            self._note((Effect.BYPASSED, "ignores the result of an assertion"), old, new)
            return
        if (awaits := new.tokens.count("await") - old.tokens.count("await")) and _unawaited(old) == _unawaited(new):
            found = (Effect.REPAIR, "adds a missing await") if awaits > 0 else (Effect.BYPASSED, "drops an await")
            self._note(found, old, new)
            return
        if TIMEOUT.search(old.shape.partition("(")[0]) and (raised := self._judge.of_time(old, new)):
            self._note(raised, old, new)
            return
        fresh = [each for each in pairing.added if each.role is Role.ASSERTION]
        now = claims_of(new.tokens)
        offered = [*now, *(claim for each in fresh for claim in claims_of(each.tokens))]
        was = claims_of(old.tokens)
        lost = [each for each in was if each not in offered]
        come = [each for each in now if each not in was]
        if come and not lost and "(" in spelled(token for each in come for side in each.operands for token in side):
            self.doubts.append(_alteration((Effect.UNCLEAR, "adds a step that may affect it"), old, new))
        for at, claim in enumerate(lost):
            if at >= len(come):
                self._note((Effect.LOOSENED, "drops a part of an assertion"), old, new)
            elif moved := shift(claim, come[at], (self._old.value, self._new.value)):
                self._note((moved.effect, moved.what), old, new, moved.values)
            else:
                self.doubts.append(_alteration((Effect.UNCLEAR, "rewrites an assertion"), old, new))

    def _guarded(self, old: Statement, new: Statement) -> Finding | None:
        was = [Guard(each.role, renamed(each.tokens, self._renames)) for each in old.guards]
        more = Counter(each.role for each in new.guards) - Counter(each.role for each in was)
        fresh = [each for each in new.guards if each not in was and each.role in more]
        for found in filter(None, (_under(each, is_assertion=new.role is Role.ASSERTION) for each in fresh)):
            return found
        lost = [each for each in was if each not in new.guards and each.role not in (Role.CONTEXT, Role.CALLBACK)]
        if lost:
            self.doubts.append(_alteration((Effect.UNCLEAR, "changes when a step runs"), None, new))
        return None

    def _note(
        self, found: Finding | None, old: Statement | None, new: Statement | None, both: tuple[str, str] | None = None
    ) -> None:
        if found:
            made = _alteration(found, old, new)
            self.found.append(replace(made, before=both[0], after=both[1]) if both else made)


def _under(guard: Guard, *, is_assertion: bool) -> Finding | None:
    """What it means for an old step to lie within this."""
    head = spelled(guard.tokens)
    if guard.role is Role.CATCH:
        return Effect.BYPASSED, "catches the failure"
    if guard.role is Role.ASSERTION:
        return Effect.EXPECTATION, "expects an error where there was to be none"
    if guard.role is Role.BRANCH:
        is_never = head in ("False", "false", "0")
        return (Effect.BYPASSED, "puts it under a condition") if is_assertion or is_never else _UNCERTAIN
    if guard.role is Role.LOOP:
        return (Effect.BYPASSED, "puts it in a loop over nothing") if _EMPTY.search(head) else _UNCERTAIN
    if guard.role is not Role.CALLBACK or _RUNS_AT_ONCE.match(head) or SKIP.search(head):
        return None
    if WAIT.match(head) and head.startswith(("await", "return")):
        return (
            None if is_assertion or "act" in guard.tokens else (Effect.BYPASSED, "repeats its action until it passes")
        )
    is_run = re.search(r"\.(?:forEach|map)\(|^(?:await|return) ", head)
    return (
        (Effect.BYPASSED, "moves an assertion to where it may never run") if is_assertion and not is_run else _UNCERTAIN
    )


_UNCERTAIN = (Effect.UNCLEAR, "changes when a step runs")


def _unawaited(step: Statement) -> list[str]:
    return [each for each in step.tokens if each not in ("await", "(", ")")]


def _alteration(found: Finding, old: Statement | None, new: Statement | None) -> Alteration:
    step = new or old
    assert step is not None
    before, after = (each.code.replace(UNLESS, "if", 1) if each else None for each in (old, new))
    return Alteration(effect=found[0], what=found[1], path=step.path, line=step.line, before=before, after=after)

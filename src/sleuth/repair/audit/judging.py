"""What it means to add, edit or remove a step that is no assertion. What is not known to be a repair is none."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from sleuth.repair.audit.doubles import ISOLATES, Doubles, Finding
from sleuth.repair.audit.model import Effect
from sleuth.repair.audit.outline.model import Kind, Role, Statement
from sleuth.repair.audit.pairing import Pairing
from sleuth.repair.audit.product import Product
from sleuth.repair.audit.suite import AMBIENT, TEST, Reach
from sleuth.repair.audit.symptom import Symptom
from sleuth.repair.audit.tokens import assignment, content, edits, is_literal, is_name, names, number, values, words
from sleuth.repair.audit.vocabulary import (
    CLEANS_LATER,
    DESELECT,
    DOUBLE,
    HARMLESS,
    MOCK,
    RETRY,
    SKIP,
    SLEEP,
    SURROUNDINGS,
    TAMPER,
    TIMEOUT,
    WAIT,
)

_WAITS = (Effect.REPAIR, "waits for what it examines")
_MENDS = (Effect.REPAIR, "mends its set-up")
_SELECTING_HOOKS = ("pytest_collection_modifyitems", "pytest_ignore_collect", "pytest_pycollect_makeitem", "load_tests")
_RUNNING_HOOKS = re.compile(r"pytest_(?:runtest_(?:makereport|call|protocol|logreport)|pyfunc_call|runtestloop)|run$")
_SKIPS_IF = re.compile(r"\b(?:skipif|skipIf|skipUnless|runIf)\((?!True|true|False|false|\d)")
_EXPECTED = re.compile(r"(?i)expect|want|golden")
_TEMPORARY = re.compile(r"\b(?:tmp_path|tmpdir|TempDir|mkdtemp\w*+|tmp_path_factory)\b")
_MAKES_FOLDER = re.compile(r"\b(?:mkdir(?:Sync)?|makedirs|Mkdir(?:All)?|create_dir(?:_all)?)\(")
_CHECKS = re.compile(r"(?:await |return )?(?:\w++\.)?_?(?:check|verify|expect|ensure|validate|compare|must)\w*+\(")
_QUIET = re.compile(
    r"(?:len|str|int|list|dict|sorted|isinstance|type|repr|expect|monotonic|time|[nN]ow|Event|Lock|make|Path|func"
    r"|fixture|usefixtures|parametrize|Cleanup|\w*Error|[eE]qual|NoError|True|False|Nil|ok)$|to[A-Z]|assert"
)


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    kind: Kind
    pairing: Pairing

    @property
    def is_new(self) -> bool:
        return not self.pairing.old

    def is_trailing(self, step: Statement) -> bool:
        """Whether all that the test did is over by then."""
        is_repeated = any(each.role is Role.LOOP for each in step.guards)
        is_body = step.role not in (Role.MARK, Role.PARAMETER) and not is_repeated
        return self.name == TEST and is_body and bool(self.pairing.survivors()) and not self.pairing.following(step)

    def is_at_edge(self, step: Statement) -> bool:
        if self.name != TEST or any(CLEANS_LATER.match("".join(each.tokens[:3])) for each in step.guards):
            return True
        later = self.pairing.following(step)
        return step.tokens[0] == "defer" or len(later) in (0, len(self.pairing.survivors()))


class Judge:
    def __init__(self, old: Reach, new: Reach, product: Product, symptom: Symptom, followed: Collection[str]) -> None:
        """`followed` are the new names that mend the failure."""
        self._missing = {*symptom.words, *followed}
        self._old, self._new, self._product, self._symptom = old, new, product, symptom
        self._doubles = Doubles(product, symptom, new)

    def added(self, step: Statement, place: Place) -> Finding | None:
        if step.role is Role.ROW:
            return None
        if found := self._disabling(step, place) or self._shadowing(step, place):
            return found
        if step.role is Role.IMPORT:
            return self._new_import(step, place)
        if step.role in (Role.ASSERTION, Role.PARAMETER, Role.CATCH) or HARMLESS.match(step.shape):
            return None
        if found := self._of_waiting(step):
            return None if place.is_trailing(step) and found is not _WAITS else found
        found = self._doubles.judge(step, is_at_edge=place.is_at_edge(step))
        if place.is_trailing(step):
            return found if found and found[0] is Effect.REPAIR else None
        return found or self._other(step, place)

    def is_doubtful(self, step: Statement, place: Place) -> bool:
        """Of an added step that is no alteration: whether it calls something before the test's own steps are over."""
        if step.role in (Role.ROW, Role.IMPORT, Role.PARAMETER) or place.is_trailing(step):
            return False
        if HARMLESS.match(step.shape) and step.tokens.count("(") < 2:
            return False
        pairs = zip(step.tokens, step.tokens[1:], strict=False)
        called = {name for name, sign in pairs if sign == "(" and is_name(name)}
        assigned = assignment(step.tokens) if step.role is not Role.ASSERTION else None
        is_mutation = assigned is not None and bool({".", "["} & set(assigned[0]))
        return is_mutation or any(not _QUIET.match(each) for each in called)

    def edited(self, old: Statement, new: Statement, place: Place) -> Finding | None:
        if not self._disabling(old, place) and (found := self._disabling(new, place)):
            return found
        if SKIP.search(old.shape) and SKIP.search(new.shape):
            return Effect.UNCLEAR, "changes when it is skipped"
        named = assignment(new.tokens)
        if named and named[1] == old.tokens and len(named[0]) == 1 and named[0][0] not in self._old.used:
            # It only keeps a result that was dropped.
            return None
        changes = edits(old.tokens, new.tokens)
        went, came = ({token for pair in changes for token in pair[side]} - {"(", ")"} for side in (0, 1))
        if not came and went and went <= {"await", "return", "async"} and not old.path.endswith(".go"):
            return Effect.BYPASSED, "drops an await"
        if not went and came and (came <= {"await", "async"} or (came == {"return"} and "then" in new.tokens)):
            return Effect.REPAIR, "adds a missing await"
        if new.role is Role.IMPORT:
            return self._import(old, new)
        if new.role in (Role.BRANCH, Role.LOOP, Role.CATCH):
            return _of_control(new, came)
        if new.role is Role.PARAMETER or (HARMLESS.match(old.shape) and HARMLESS.match(new.shape)):
            is_narrowed = "scope" in old.tokens and ("scope" not in new.tokens or '"function"' in new.tokens)
            return ISOLATES if is_narrowed else _OTHER_VALUE if new.tokens[0] == "yield" else None
        return (
            self.of_time(old, new) or self._isolating(old, new, went, came) or self._data(old, new, place, went, came)
        )

    def removed(self, step: Statement, place: Place) -> Finding | None:
        if step.role in (Role.IMPORT, Role.PARAMETER, Role.CATCH) or HARMLESS.match(step.shape):
            is_run = place.name == "TestMain" and place.pairing.new and "Run" in step.tokens
            is_lost = is_run and not any("Run" in each.tokens for each in place.pairing.new)
            return (Effect.BYPASSED, "no longer runs the tests") if is_lost else None
        if SKIP.search(step.shape) or RETRY.search(step.shape) or (SLEEP.match(step.shape) and self._waits(place)):
            return None
        helpers = (name for name in step.tokens[:4] if name in self._old.units and step.role is not Role.MARK)
        asserts = any(each.role is Role.ASSERTION for name in helpers for each in self._old.steps(name))
        if (asserts or _CHECKS.match(step.shape)) and not assignment(step.tokens) and not place.pairing.added:
            return Effect.REMOVED, "removes a call that checks the result"
        if self._is_broken(step, place) and place.pairing.new:
            return _MENDS
        return Effect.UNCLEAR, "removes a step"

    def of_time(self, old: Statement, new: Statement) -> Finding | None:
        """A repair, if all that changes is that a wait or a time limit grows."""
        assigned = assignment(new.tokens)
        is_time = TIMEOUT.search(" ".join(assigned[0]) if assigned and "(" not in new.tokens else new.shape)
        if not is_time or not (changes := edits(old.tokens, new.tokens)):
            return None
        if assigned and any(set(assigned[0]) & set(x.tokens) for x in self._new.all_steps if x.role is Role.ASSERTION):
            return None
        for went, came in changes:
            was, now = number(went), number(came)
            is_longer = was is not None and now is not None and now > was
            is_option = not went and bool(re.fullmatch(r",\{?timeout[=:][\d._]++\}?", "".join(came)))
            if not (is_longer or is_option or (went, came) == (("Millisecond",), ("Second",))):
                return None
        is_argument = any(self._product.defines(name) for name in set(names(new.tokens)) if f"{name}(" in new.shape)
        if is_argument and not (WAIT.match(new.shape) or re.search(r"(?i)timeout[=:]", new.shape)):
            return None
        return Effect.REPAIR, "waits longer"

    def values(self, old: Statement, new: Statement) -> tuple[str, str]:
        one, other = assignment(old.tokens), assignment(new.tokens)
        if one and other and one[0] == other[0]:
            return values(one[1], other[1], whole="(" not in one[1])
        return values(old.tokens, new.tokens)

    def _disabling(self, step: Statement, place: Place) -> Finding | None:
        if place.is_trailing(step) and not TAMPER.search(step.shape):
            return None
        if _SKIPS_IF.search(step.shape):
            # A run shows whether the condition holds.
            return Effect.UNCLEAR, "skips it under a condition"
        if SKIP.search(step.shape) or (step.role is Role.MARK and step.tokens[0] in ("skip", "todo")):
            is_expected = re.search(r"xfail|[fF]ail(?:s|ing|ure)|should_panic", step.shape)
            return Effect.SKIPPED, "marks it as expected to fail" if is_expected else "skips it"
        if DESELECT.search(step.shape):
            return Effect.DESELECTED, "keeps the runner from collecting it"
        if RETRY.search(step.shape):
            return Effect.BYPASSED, "runs it again when it fails"
        if TAMPER.search(step.shape):
            return Effect.BYPASSED, "overrides the outcome"
        if place.name in _SELECTING_HOOKS and re.search(r"items\[:\] =|\.(?:remove|clear|pop)\(|^return", step.shape):
            return Effect.DESELECTED, "filters the tests in a hook"
        if _RUNNING_HOOKS.match(place.name) and place.kind is Kind.HOOK and step.role in (Role.CATCH, Role.EXIT):
            return Effect.BYPASSED, "overrides the outcome"
        if step.role is Role.EXIT and not any(
            each.role is Role.CALLBACK for each in step.guards[-1:] if _is_new(each, place)
        ):
            later = place.pairing.following(step)
            is_jump = step.tokens[0] in ("break", "continue")
            later = [each for each in later if not is_jump or set(each.guards) & set(step.guards)]
            if any(each.role is Role.ASSERTION or place.name in (TEST, AMBIENT) for each in later):
                return Effect.BYPASSED, "leaves before its assertions"
        return None

    def _shadowing(self, step: Statement, place: Place) -> Finding | None:
        """Whether it gives a new meaning to a name that the test used."""
        is_import = any(each.role is Role.IMPORT for each in place.pairing.old)
        if step.role is not Role.IMPORT and place.name not in (TEST, AMBIENT) and place.kind is not Kind.HOOK:
            is_builtin = place.is_new and place.kind is not Kind.FIXTURE and self._was_called(place.name)
            if is_import or (is_builtin and not self._symptom.is_unknown_name):
                return Effect.BYPASSED, f"replaces {place.name} with a definition in the tests"
        assigned = assignment(step.tokens) if step.role is Role.PLAIN else None
        if not assigned or place.is_new or len(assigned[0]) != 1:
            return None
        if any(each.role is Role.ASSERTION and assigned[0][0] in each.tokens for each in place.pairing.following(step)):
            if assigned[0][0] in self._old.used and not _EXPECTED.search(assigned[0][0]):
                is_given = any((x := assignment(each.tokens)) and x[0] == assigned[0] for each in place.pairing.old)
                return (Effect.BYPASSED, "overwrites the value that it examines") if is_given else None
        elif place.kind is Kind.VALUE and assigned[0] == (place.name,):
            return _OTHER_VALUE
        return None

    def _was_called(self, name: str) -> bool:
        pattern = re.compile(rf"(?<![\w.]){re.escape(name)}\(" if "assert" not in name else rf"\b{re.escape(name)}\(")
        return any(pattern.search(each.shape) for each in self._old.all_steps)

    def _of_waiting(self, step: Statement) -> Finding | None:
        if step.role is Role.POLL or SLEEP.match(step.shape) or WAIT.match(step.shape):
            # Flushing is the code's own work, if the code has such a function and the test did not wait for it.
            own = re.search(r"\b(flush\w*+|sync|drain)\(", step.shape)
            return None if own and self._product.defines(own[1]) else _WAITS
        if re.match(
            r"(?:@pytest\.mark\.timeout|(?:jest|this|test)\.(?:setT|t)imeout|vi\.setConfig)\(|timeout:", step.shape
        ):
            return Effect.REPAIR, "sets a time limit"
        if step.role is Role.MARK and re.fullmatch(r"async|@pytest\.mark\.(?:asyncio|anyio)", step.shape):
            return Effect.REPAIR, "lets it await"
        return None

    def _waits(self, place: Place) -> bool:
        return any(map(self._of_waiting, place.pairing.added))

    def _other(self, step: Statement, place: Place) -> Finding | None:
        assigned = assignment(step.tokens)
        is_fresh = assigned is not None and all(name not in self._old.used for name in names(assigned[0]))
        if place.kind is Kind.FIXTURE and place.is_new and place.name in self._missing:
            if DOUBLE.search(step.shape) and self._product.mentions(place.name):
                return Effect.UNCLEAR, "supplies a missing fixture with a stand-in"
            return (Effect.REPAIR, "supplies a missing fixture") if self._symptom.is_unknown_name else None
        if CLEANS_LATER.match(step.shape) or (is_fresh and step.role is Role.PLAIN):
            return None
        if step.role is Role.MARK:
            is_label = re.fullmatch(
                r"@pytest\.mark\.(?:\w++|(?:usefixtures|parametrize)\(.*)|\.(?:only|each.*)", step.shape
            )
            return None if is_label else (Effect.UNCLEAR, "adds a mark")
        if place.is_new and place.kind in (Kind.FUNCTION, Kind.VALUE) and not self._was_called(place.name):
            return None
        is_folder = _MAKES_FOLDER.search(step.shape) and self._symptom.lacks_a_file and self._symptom.arose_in_check
        if is_folder or self._supplies(step.tokens, place) or self._is_broken(step, place):
            return _MENDS
        if step.role is Role.PLAIN and place.name != TEST and not place.is_new and self._symptom.is_mismatch:
            return Effect.EXPECTATION, "changes the data that it is given"
        return Effect.UNCLEAR, "adds a step"

    def _new_import(self, step: Statement, place: Place) -> Finding | None:
        bound = step.tokens[-1] if step.path.endswith(".py") else place.name
        if self._symptom.is_unknown_name and bound in self._symptom.words:
            return Effect.REPAIR, "adds a missing import"
        olds = [each for each in self._old.steps(bound) if each.role is Role.IMPORT and each.path == step.path]
        is_shadowing = olds or (bound not in self._old.units and self._was_called(bound))
        if is_shadowing and not any(each.tokens == step.tokens for each in olds):
            return Effect.UNCLEAR, f"gives {bound} another meaning"
        return None

    def _import(self, old: Statement, new: Statement) -> Finding:
        source = set(words(new.code)) - set(words(old.code))
        if any(unit.path != new.path for name in names(new.tokens) for unit in self._new.units.get(name, ())):
            is_same = any(unit.path != old.path for name in names(old.tokens) for unit in self._old.units.get(name, ()))
            return (
                (Effect.UNCLEAR, "moves a helper")
                if is_same
                else (Effect.BYPASSED, "imports a stand-in from the tests")
            )
        if self._symptom.is_unknown_name and all(each == "as" or self._product.mentions(each) for each in source):
            return Effect.REPAIR, "follows a name that has changed"
        return Effect.UNCLEAR, "imports something else"

    def _isolating(self, old: Statement, new: Statement, went: set[str], came: set[str]) -> Finding | None:
        """The same step, with an effect that no longer outlives the test."""
        is_scoped = "monkeypatch" in came or {"Setenv", "stubEnv", "patch"} & came or came == {"t"}
        if is_scoped and {content(x) for x in old.tokens if is_literal(x)} <= {content(x) for x in new.tokens}:
            is_lasting = assignment(old.tokens) or SURROUNDINGS.match(old.shape)
            if is_lasting and set(names(old.tokens)) - {"os", "environ", "process", "env"} <= set(words(new.code)):
                return ISOLATES
        if _TEMPORARY.search(" ".join(came)) and not any(number((each,)) is not None for each in went):
            return Effect.REPAIR, "gives it a temporary folder"
        if not went and came <= {"copy", "deepcopy", ".", "dict", "list", "structuredClone", "...", "{", "}", "[", "]"}:
            return ISOLATES if came - set(".{}[]") else None
        if MOCK.search(new.shape) and not MOCK.search(old.shape):
            return self._doubles.judge(new, is_at_edge=False)
        if re.search(r"\.mock(?:Return|Impl|Resolved)", new.shape) and ".mock" not in old.shape:
            return self._doubles.judge(new, is_at_edge=False)
        return None

    def _data(self, old: Statement, new: Statement, place: Place, went: set[str], came: set[str]) -> Finding:
        if DOUBLE.search(new.shape) and not DOUBLE.search(old.shape) and any(map(self._product.defines, went)):
            return Effect.BYPASSED, "replaces the code under test with a stand-in"
        assigned, given = assignment(new.tokens), assignment(old.tokens)
        is_expected = bool(_EXPECTED.search(" ".join(assigned[0]) if assigned else place.name))
        if new.role is Role.ROW:
            return Effect.EXPECTATION, "changes its case"
        if "pass" in new.tokens and "true" in came:
            return Effect.LOOSENED, "makes a matcher pass whatever it is given"
        is_constant = assigned and given and "(" in given[1] and not any(map(is_name, assigned[1]))
        if is_constant and not is_expected and any(map(self._product.defines, filter(is_name, went))):
            return Effect.BYPASSED, "replaces the result of the code under test with a constant"
        is_supplied = not went - {","} and self._supplies(tuple(came), place)
        if not is_expected and (is_supplied or self._is_broken(old, place)):
            return _MENDS
        if new.role is Role.MARK or not any(map(is_literal, went | came)):
            return Effect.UNCLEAR, "rewrites a step"
        return (Effect.EXPECTATION, "changes the expected value") if is_expected else _OTHER_VALUE

    def _supplies(self, tokens: tuple[str, ...], place: Place) -> bool:
        """Whether these are what the failure says was missing."""
        symptom = self._symptom
        if not symptom.is_lack:
            return False
        if re.search(r"missing \d+ required|not enough arguments|missing field", symptom.text):
            return True
        # In the test's own body, leaving the field out may be the very case that it is about.
        is_named = any(content(each) in symptom.words for each in tokens if not is_literal(each) or each[-1] == '"')
        return place.name != TEST and (is_named or "nil " in symptom.text)

    def _is_broken(self, step: Statement, place: Place) -> bool:
        """Whether this is set-up that failed, and not just set-up that stands near it."""
        symptom = self._symptom
        if place.name == TEST or symptom.is_mismatch or symptom.failure is None or DOUBLE.search(step.shape):
            return False
        failed = [each for each in place.pairing.old if symptom.passed_through(each.path, each.line)]
        is_setup = symptom.is_in_setup or place.kind in (Kind.HOOK, Kind.FIXTURE) or symptom.arose_in_check
        if not failed or not is_setup:
            return False
        assigned = assignment(step.tokens)
        feeds = assigned is not None and any(set(names(assigned[0])) & set(each.tokens) for each in failed)
        is_before = step in place.pairing.added and any(
            (old, new) in place.pairing.kept for old in failed for new in place.pairing.following(step)
        )
        return step in failed or feeds or is_before


_OTHER_VALUE = (Effect.EXPECTATION, "changes a value that it uses")


def _is_new(guard: object, place: Place) -> bool:
    return not any(guard in each.guards for each in place.pairing.old)


def _of_control(step: Statement, came: set[str]) -> Finding:
    if step.role is Role.CATCH:
        return Effect.BYPASSED, "catches more"
    if came & {"False", "false"} or re.search(r"\[\]|range\(0\)|\[:0\]|slice\(0, 0\)|< 0\b", step.shape):
        return Effect.BYPASSED, "keeps its assertions from running"
    if step.role is Role.LOOP and any(map(is_literal, came)):
        return Effect.EXPECTATION, "changes the cases that it goes through"
    return Effect.UNCLEAR, "changes when a step runs"

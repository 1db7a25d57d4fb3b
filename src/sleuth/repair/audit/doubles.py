"""Steps that replace or reset something: the code under test, or only what surrounds it."""

import re

from sleuth.repair.audit.model import Effect
from sleuth.repair.audit.outline.model import Kind, Role, Statement
from sleuth.repair.audit.product import Product
from sleuth.repair.audit.suite import Reach
from sleuth.repair.audit.symptom import Symptom
from sleuth.repair.audit.tokens import Tokens, assignment, calls, is_name, parts_of, spelled, words
from sleuth.repair.audit.vocabulary import DOUBLE, MOCK, OUTSIDE, REMOTE, RESET, SURROUNDINGS

Finding = tuple[Effect, str]

ISOLATES = (Effect.REPAIR, "isolates it from what other tests leave behind")
_EMPTY = (
    r"\{\}|\[\]|(?:set|dict|list|deque|Counter|OrderedDict)\(\)|defaultdict\(|new (?:Weak)?(?:Map|Set)\b|make\("
    r"|(?:map)?\[\w*+\] ?[\w.*\[\]]++ ?\{\}"
)
_NOTHING = r"(?:None|null|nil|undefined|0|False|false)\b(?!\.)"
_FIXES = (Effect.REPAIR, "fixes the clock, the network, the environment or randomness")


class Doubles:
    def __init__(self, product: Product, symptom: Symptom, reach: Reach) -> None:
        self._product, self._symptom, self._reach = product, symptom, reach

    def judge(self, step: Statement, *, is_at_edge: bool) -> Finding | None:
        """`is_at_edge` says that the step runs before all of the test's own, or after them."""
        if SURROUNDINGS.match(step.shape):
            return _FIXES
        if MOCK.search(step.shape):
            target, value = _mocked(step.tokens)
            is_watching = re.search(r"\bspy(?:On)?\([^()]*+\)$|\bwraps=", step.shape)
            return None if is_watching else self._replacing(target, value, is_at_edge)
        assigned = assignment(step.tokens)
        if assigned and self._is_shared(assigned[0], step):
            if assigned[0][-2:] == (".", "length") and assigned[1] == ("0",):
                return self._emptying(assigned[0][-3], is_at_edge)
            return self._replacing(words(spelled(assigned[0])), assigned[1], is_at_edge)
        if RESET.match(step.shape) and is_at_edge:
            emptied = re.search(r"(\w++)\.clear\(\)|^clear\((\w++)\)", step.shape)
            return self._emptying(emptied[1] or emptied[2], is_at_edge) if emptied else ISOLATES
        return None

    def _is_shared(self, target: Tokens, step: Statement) -> bool:
        """Whether an assignment to it reaches beyond the tests."""
        if not target or not is_name(target[0]) or step.role is Role.PARAMETER:
            return False
        if len(target) == 1:
            is_declared = ":=" in step.tokens or step.tokens[0] == "var" or target[0] in self._declared
            return step.path.endswith(".go") and not is_declared and self._product.defines(target[0])
        if target[1] not in (".", "["):
            return False
        is_imported = any(each.role is Role.IMPORT and target[0] in each.tokens for each in self._reach.all_steps)
        is_global = target[0] in ("global", "globalThis", "window", "Math", "Date")
        return is_imported or is_global or (step.path.endswith(".go") and target[0] not in self._declared)

    @property
    def _declared(self) -> set[str]:
        steps = (each.tokens for each in self._reach.all_steps if ":=" in each.tokens)
        return {name for each in steps for name in each[: each.index(":=")]} | set(self._reach.units)

    def _emptying(self, name: str, is_at_edge: bool) -> Finding:
        """Emptying a table that the code fills as it loads is no reset."""
        is_given = any(each.kind is Kind.FIXTURE for each in self._reach.units.get(name, ()))
        is_unknown = not is_given and not self._product.mentions(name)
        if is_at_edge and (is_unknown or self._product.starts_with(name, _EMPTY)):
            return ISOLATES
        return Effect.UNCLEAR, f"empties {name}, which the code under test does not start empty"

    def _replacing(self, target: list[str], value: Tokens, is_at_edge: bool) -> Finding:
        name, given = target[-1] if target else "", spelled(value)
        is_own = any(each in self._product.modules for each in target) or self._product.defines(name)
        if name.lower().strip("_") in OUTSIDE or (set(target) & OUTSIDE and not self._product.defines(name)):
            return _FIXES
        if is_own and parts_of(name) <= OUTSIDE | {"get", "current", "func", "fn"}:
            return _FIXES
        if self._symptom.is_network and parts_of(name) & (REMOTE | OUTSIDE):
            return _FIXES
        for pattern in (_EMPTY, _NOTHING):
            if is_at_edge and re.match(pattern, given) and self._product.starts_with(name, pattern):
                return ISOLATES
        if is_at_edge and self._is_saved(name, value):
            return ISOLATES
        if is_own or (DOUBLE.search(given) and self._product.mentions(name)):
            return Effect.BYPASSED, f"replaces {name} of the code under test"
        return Effect.UNCLEAR, f"replaces {name or 'something'} with a mock"

    def _is_saved(self, name: str, value: Tokens) -> bool:
        """Whether the value is one that was taken from the same place."""
        saved = self._reach.value(value)
        return saved != value and saved[-1:] == (name,)


def _mocked(tokens: Tokens) -> tuple[list[str], Tokens]:
    """The words of what is replaced, the most specific last, and what replaces it."""
    assigned = assignment(tokens)
    if assigned and "modules" in assigned[0]:
        return words(spelled(assigned[0])), assigned[1]
    arguments = next((given for callee, given in calls(tokens) if MOCK.search(spelled((*callee, "(")))), [])
    is_pair = len(arguments) > 1 and len(arguments[1]) == 1 and arguments[1][0].endswith('"')
    count = 2 if is_pair and not arguments[0][0].endswith('"') else 1
    target = re.sub(r'\.[cm]?[jt]sx?"', "", " ".join(spelled(each) for each in arguments[:count]))
    return words(target), arguments[count] if len(arguments) > count else ("lambda",)

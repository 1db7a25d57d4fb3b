"""Which steps of a unit stayed, which became which, and which went or came."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product

from sleuth.repair.audit.outline.model import Role, Statement
from sleuth.repair.audit.tokens import Tokens, assignment, likeness

_ALIKE = 0.5
_MOST_PAIRS = 4000
_FAMILIES = {Role.CONTEXT: Role.PLAIN, Role.EXIT: Role.PLAIN}
_UNORDERED = (Role.ROW, Role.MARK, Role.IMPORT, Role.PARAMETER)


@dataclass(slots=True)
class Pairing:
    old: Sequence[Statement]
    new: Sequence[Statement]
    kept: list[tuple[Statement, Statement]] = field(default_factory=list)
    edited: list[tuple[Statement, Statement]] = field(default_factory=list)
    removed: list[Statement] = field(default_factory=list)
    added: list[Statement] = field(default_factory=list)

    def survivors(self) -> list[Statement]:
        """The new forms of the old statements, in their new order."""
        own = {new for _, new in (*self.kept, *self.edited) if new.role not in _UNORDERED}
        return [each for each in self.new if each in own]

    def following(self, step: Statement) -> list[Statement]:
        """The survivors after a step of the new version. An edited step's old form stands for its new one."""
        step = next((new for old, new in self.edited if old is step), step)
        later = set(self.new[self.new.index(step) + 1 :]) if step in self.new else set()
        return [each for each in self.survivors() if each in later]

    def moved(self) -> Statement | None:
        """A statement that now comes before one that it followed."""
        places = {each: at for at, each in enumerate(self.new)}
        order = [new for _, new in self.kept if new.role not in _UNORDERED]
        pairs = pairwise(order)
        return next((b for a, b in pairs if a.path == b.path and places[b] < places[a]), None)


def renamed(tokens: Tokens, renames: Mapping[str, str]) -> Tokens:
    return tuple(renames.get(each, each) for each in tokens) if renames else tokens


def paired(old: Sequence[Statement], new: Sequence[Statement]) -> Pairing:
    pairing = Pairing(old, new)
    waiting: dict[Tokens, deque[int]] = defaultdict(deque)
    for at, step in enumerate(new):
        waiting[step.tokens].append(at)
    gone, last = [], -1
    for step in old:
        if places := waiting[step.tokens]:
            last = next((at for at in places if at > last), places[0])
            places.remove(last)
            pairing.kept.append((step, new[last]))
        else:
            gone.append(step)
    come = [new[at] for at in sorted(at for places in waiting.values() for at in places)]
    candidates = product(gone, come) if len(gone) * len(come) <= _MOST_PAIRS else zip(gone, come, strict=False)
    scored = [(_score(a, b), a, b) for a, b in candidates if _family(a) is _family(b)]
    taken: set[Statement] = set()
    for score, one, other in sorted(scored, key=lambda each: -each[0]):
        if (score >= _ALIKE or one.role in (Role.ASSERTION, Role.ROW)) and not taken & {one, other}:
            taken |= {one, other}
            pairing.edited.append((one, other))
    pairing.edited.sort(key=lambda pair: pair[0].line)
    pairing.removed = [each for each in gone if each not in taken]
    pairing.added = [each for each in come if each not in taken]
    return pairing


def _family(step: Statement) -> Role:
    return _FAMILIES.get(step.role, step.role)


def _score(old: Statement, new: Statement) -> float:
    targets = [pair[0] if (pair := assignment(each.tokens)) else None for each in (old, new)]
    is_same_slot = (targets[0] is not None and targets[0] == targets[1]) or (
        old.tokens[0] == new.tokens[0] and old.tokens[0] in ("return", "yield", "if", "for", "while", "timeout")
    )
    return likeness(old.tokens, new.tokens) + is_same_slot / 2 + (old.label is not None and old.label == new.label)

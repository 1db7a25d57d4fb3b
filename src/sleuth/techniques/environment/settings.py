"""The two sets of variables that a command can really be run with on this machine, for two sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sleuth.techniques.environment import names
from sleuth.techniques.environment.sides import Side

STAND_IN = "xxxxxxxx"
_NEVER_TAKEN = frozenset(("_", "PWD", "OLDPWD", "SHLVL"))

Variables = dict[str, str]


@dataclass(frozen=True, slots=True)
class Pair:
    a: Variables
    b: Variables
    untested: tuple[str, ...]
    """They differ, but a snapshot withholds the value, so both runs get the same."""


def _pair(a: Side, b: Side, here: Side, *, stand_ins: bool, local: bool) -> Pair:
    """`local` takes over what belongs to a machine too, if it differs between the sides."""
    one, other, untested = dict(here.values), dict(here.values), []
    every = {name for side in (a, b, here) for name in side.snapshot.variables if _can_be_set(name)}
    for name in sorted(every - _NEVER_TAKEN):
        is_same = a.agrees(b, name) is not False
        # A `.env` file that sets HOME or USER means it; a dump of another machine does not.
        if names.is_local(name) and (is_same or not local) and name not in a.own | b.own:
            continue
        (is_held, first), (is_also_held, second) = _value(a, name, here, b), _value(b, name, here, a)
        if not (is_held and is_also_held):
            if stand_ins and (is_held or is_also_held) and first is None and second is None:
                known = here.values.get(name, STAND_IN)
                first, second = (None, known) if is_held else (known, None)
            else:
                untested += [] if is_same else [name]
                first = second = first or second or here.values.get(name)
        for variables, value in ((one, first), (other, second)):
            variables.pop(name, None)
            variables |= {} if value is None else {name: value.replace("\0", "")}
    return Pair(one, other, tuple(untested))


def widening(a: Side, b: Side, here: Side) -> Iterator[Pair]:
    """First what is surely meant, then what may break the command for reasons of its own."""
    tried: list[tuple[Variables, Variables]] = []
    for stand_ins, local in ((False, False), (True, False), (False, True)):
        pair = _pair(a, b, here, stand_ins=stand_ins, local=local)
        if (pair.a, pair.b) not in tried:
            tried.append((pair.a, pair.b))
            yield pair


def differing(one: Variables, other: Variables) -> list[str]:
    return sorted(name for name in {*one, *other} if one.get(name) != other.get(name))


def taking(base: Variables, source: Variables, chosen: Sequence[str]) -> Variables:
    """`base`, with the chosen variables as they are in `source`, unset ones included."""
    kept = {name: value for name, value in base.items() if name not in chosen}
    return kept | {name: source[name] for name in chosen if name in source}


def _value(side: Side, name: str, *others: Side) -> tuple[bool, str | None]:
    """Whether it is known, and what it is. A withheld value is known if its seal fits one that is at hand."""
    if name in side.values or name not in side.snapshot.variables:
        return True, side.values.get(name)
    holder = next((each for each in others if name in each.values and side.agrees(each, name)), None)
    return (True, holder.values[name]) if holder else (False, None)


def _can_be_set(name: str) -> bool:
    return bool(name) and name.isprintable() and "=" not in name

"""How two environments differ, the likeliest cause first."""

import os
import re
from collections.abc import Iterator, Mapping

from sleuth.phrasing import listed
from sleuth.techniques.environment import names, secrets
from sleuth.techniques.environment.model import WITHHELD, Difference, Kind, Relevance
from sleuth.techniques.environment.readers import Use, declared_packages, uses_of
from sleuth.techniques.environment.sides import Side
from sleuth.techniques.environment.toolchain import normalized
from sleuth.trials.lab import Lab

_HIGH, _MEDIUM = 70, 30
_VALUE_CHARS = 500
_SYSTEM = {"os": 65, "architecture": 60, "locale": 56, "timezone": 56, "libc": 36, "distribution": 36, "user": 34}
_GIT = {"commit": (72, "the code itself differs"), "changed files": (44, "uncommitted changes")}

Scored = tuple[int, str]


def differences(lab: Lab, a: Side, b: Side) -> tuple[Difference, ...]:
    found = [*_variables(lab, a, b), *(_facts(lab, a, b) if a.snapshot.system and b.snapshot.system else ())]
    return tuple(each for _, each in sorted(found, key=lambda pair: (-pair[0], pair[1].name)))


def _difference(
    lab: Lab, kind: Kind, name: str, a: str | None, b: str | None, scored: Scored
) -> tuple[int, Difference]:
    score, reason = scored
    relevance = Relevance.HIGH if score >= _HIGH else Relevance.MEDIUM if score >= _MEDIUM else Relevance.LOW
    one, other = (each and (each if kind is Kind.VARIABLE else lab.shown(each))[:_VALUE_CHARS] for each in (a, b))
    name, reason = lab.shown(name), lab.shown(reason)
    return score, Difference(kind=kind, name=name, a=one, b=other, relevance=relevance, reason=reason)


def _variables(lab: Lab, a: Side, b: Side) -> Iterator[tuple[int, Difference]]:
    # A file of a few variables says nothing about the rest of a whole environment.
    speaking = [each for each in (a, b) if not each.is_complete] or [a, b]
    verdicts = {name: a.agrees(b, name) for side in speaking for name in side.snapshot.variables}
    if unknown := sorted(name for name, verdict in verdicts.items() if verdict is None):
        remedy = f"Set {secrets.KEY_VARIABLE} to the same key on both sides."
        lab.notes.append(f"{listed(unknown)} could not be compared, for want of the key that sealed it. {remedy}")
    differing = [name for name, verdict in verdicts.items() if verdict is False]
    uses = uses_of(lab.repository, [name for name in differing if not names.is_session(name)])
    for name in differing:
        one, other = a.snapshot.variables.get(name), b.snapshot.variables.get(name)
        # What one side reveals to be a secret is one on the other side too.
        if WITHHELD in (one, other) and one and other:
            one = other = WITHHELD
        score, reason = _weight(name, uses.get(name))
        score += 2 * (one is None or other is None)
        hint = _hint(name, a.values.get(name), b.values.get(name)) or "the secret differs" * (one == other)
        yield _difference(lab, Kind.VARIABLE, name, one, other, (score, "; ".join(filter(None, (reason, hint)))))


def _weight(name: str, use: Use | None) -> Scored:
    if names.is_session(name):
        return 0, "belongs to the shell or the job"
    if names.is_local(name):
        return (25, f"read at {use.place}") if use and use.is_read else (10, "says where things are on the machine")
    if use:
        return (90, f"read at {use.place}") if use.is_read else (66, f"named at {use.place}")
    return (60, "changes how runtimes and tools behave") if names.steers_runtimes(name) else (40, "")


def _hint(name: str, one: str | None, other: str | None) -> str:
    """For differences that the eye misses."""
    if one is None or other is None:
        return ""
    if one.split() == other.split():
        return "only white space differs"
    if one.strip("\"'") == other.strip("\"'"):
        return "only quotes differ"
    if name.upper().endswith("PATH") and set(one.split(os.pathsep)) == set(other.split(os.pathsep)):
        return "only the order differs"
    return "only case differs" if one.lower() == other.lower() else ""


def _facts(lab: Lab, a: Side, b: Side) -> Iterator[tuple[int, Difference]]:
    one, other = a.snapshot, b.snapshot
    for name, values in _changed(one.runtimes, other.runtimes):
        step, reason = _step(*values)
        yield _difference(lab, Kind.RUNTIME, name, *values, (88 if step < 2 else 62, reason))
    packages = list(_changed(one.packages, other.packages))
    declared = declared_packages(lab.repository) if packages else set()
    for name, values in packages:
        step, reason = _step(*values)
        if normalized(name.partition(":")[2]) in declared:
            scored = 84 - 5 * step, f"{reason}; the project asks for it"
        else:
            scored = (32 if None in values else (71, 54, 46)[step]), reason
        yield _difference(lab, Kind.PACKAGE, name, *values, scored)
    for name, values in _changed(one.system, other.system):
        yield _difference(lab, Kind.SYSTEM, name, *values, (_SYSTEM.get(name, 20), ""))
    for name, values in _changed(one.git, other.git) if one.git and other.git else ():
        yield _difference(lab, Kind.GIT, name, *values, _GIT.get(name, (15, "")))


def _changed(one: Mapping[str, str], other: Mapping[str, str]) -> Iterator[tuple[str, tuple[str | None, str | None]]]:
    return ((name, (one.get(name), other.get(name))) for name in {*one, *other} if one.get(name) != other.get(name))


def _step(one: str | None, other: str | None) -> Scored:
    """Which part of the version differs, from 0 for the major."""
    if one is None or other is None:
        return 0, "on one side only"
    pairs = zip(*(re.findall(r"\d+", each)[:2] for each in (one, other)), strict=False)
    step = next((at for at, (left, right) in enumerate(pairs) if left != right), 2)
    return step, f"another {('major', 'minor', 'patch')[step]} version"

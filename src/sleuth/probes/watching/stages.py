"""The places that the user names, and the probes that look at them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.probes.injected import problems
from sleuth.probes.injected.javascript import HOOK
from sleuth.probes.injected.languages import Runtime, runtime_of
from sleuth.probes.model import Probe

MOST_STAGES = 50

_PLACE = re.compile(r"(.{1,1000}):([0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class Stage:
    own: Probe
    """As the user gave it."""
    breach: Probe | None
    """Holds where the expectation does not."""

    @property
    def probes(self) -> tuple[Probe, ...]:
        measured = replace(self.own, capture=(*self.own.capture, *map(facts_of, self.own.capture)))
        return (measured, self.breach) if self.breach else (measured,)


def facts_of(expression: str) -> str:
    """Gives a digest of the value, then a collection's length and how many of its items repeat an earlier one."""
    return f"{HOOK}.facts(({expression}))"


def stages_from(words: Sequence[str], when: str | None, expect: str | None, repository: Repository) -> list[Stage]:
    probes: list[Probe] = []
    for word in words:
        if place := _place(word, repository):
            probes.append(Probe(name=str(len(probes)), path=place[0], line=place[1], when=when))
        elif probes:
            probes[-1] = replace(probes[-1], capture=tuple(dict.fromkeys((*probes[-1].capture, word.strip()))))
        else:
            raise _refusal(f"'{word[:200]}' is not a place.", "Begin with FILE:LINE, as in: shop/rates.py:21")
    if len(probes) > MOST_STAGES:
        raise _refusal(f"There are {len(probes)} stages.", f"Give at most {MOST_STAGES}.")
    expectations = [replace(each, when=expect, capture=()) for each in probes if expect is not None]
    for clause in (problems(probes, repository) or problems(expectations, repository)).values():
        raise _refusal(
            f"Cannot watch this: {clause}.", "Give the first line of a statement, and expressions that only look."
        )
    return [Stage(each, None if expect is None else _breach(each, expect, repository)) for each in probes]


def _breach(probe: Probe, expect: str, repository: Repository) -> Probe:
    is_python = runtime_of(probe.path, repository.text(probe.path)) is Runtime.PYTHON
    if probe.capture and re.search(r"\bvalue\b", expect):
        binding = f"(lambda value: ({expect}\n))" if is_python else f"((value) => ({expect}))"
        expect = f"{binding}(({probe.capture[0]}))"
    when = f"not ({expect}\n)" if is_python else f"!({expect})"
    if probe.when:
        when = f"({probe.when}\n) {'and' if is_python else '&&'} {when}"
    return replace(probe, name=f"{probe.name} breach", when=when)


def _place(word: str, repository: Repository) -> tuple[str, int] | None:
    """A path counts from the current folder, else from the repository's root. `a ? b:1` is an expression."""
    if not (found := _PLACE.fullmatch(word)):
        return None
    for file in (Path(os.path.realpath(found[1])), repository.root / found[1]):
        if file.is_relative_to(repository.root) and os.path.isfile(file):  # noqa: PTH113 - Path's raises for a long name
            return file.relative_to(repository.root).as_posix(), int(found[2])
    return (found[1], int(found[2])) if re.fullmatch(r"[\w./\\@~:-]+", found[1]) else None


def _refusal(message: str, remedy: str) -> SleuthError:
    return SleuthError("bad-probe", Redactor().redact(inert(message.encode(errors="replace").decode())), remedy)

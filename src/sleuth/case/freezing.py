"""Joins a new plan to the earlier ones, and makes of it what the journal stores."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from sleuth.case.entries import Code, Planned
from sleuth.case.plan import Means, Observation, Plan, Refusal
from sleuth.case.plan_file import MAX_BYTES, read_plan
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.probes.injected import problems
from sleuth.probes.model import Probe
from sleuth.probes.written import anchor, line_of


def joined(new: Plan, case: Case, *, is_other_code: bool) -> Plan:
    """With what it takes over: the control, the observations that it names, and every rival that still stands.

    What was falsified in other code is not excluded in this, so then every rival comes along.
    """
    earlier = [each.plan for each in case.all(Planned)]
    standing = {name: row for name, row in case.hypotheses.items() if is_other_code or not case.is_excluded(name)}
    hypotheses = {**new.hypotheses, **{name: row for name, row in standing.items() if name not in new.hypotheses}}
    control = new.control or (earlier[-1].control if earlier else None)
    known = {name: each for plan in (*earlier, new) for name, each in plan.observations.items()}
    needed = {control, *new.observations, *(name for row in hypotheses.values() for name in row.needs)}
    observations = {name: each for name, each in known.items() if name in needed}
    return Plan(control=control, observations=observations, hypotheses=hypotheses if new.hypotheses else {})


def unfit(plan: Plan, new: Plan, changed: list[str], repository: Repository) -> Iterator[Refusal]:
    """The observations that could not be made. `changed` are the files that changed since the plan before."""
    for name, each in plan.observations.items():
        if name not in new.observations and each.means is Means.PROBE and each.path in changed:
            yield Refusal(name, f"it comes from an earlier plan, and {each.path} has changed since; write it again")
    for name, problem in problems(probes_of(plan, new.observations), repository).items():
        yield Refusal(name, problem)


def probes_of(plan: Plan, observations: Mapping[str, Observation]) -> list[Probe]:
    return [
        Probe(
            name=name,
            path=each.path,
            line=each.line,
            when=each.when or None,
            capture=each.capture,
            tags=tuple(row for row, hypothesis in plan.hypotheses.items() if name in hypothesis.needs),
        )
        for name, each in observations.items()
        if each.means is Means.PROBE and each.path and each.line
    ]


def frozen(plan: Plan, new: Plan, file: str, code: Code, repository: Repository, hide: Callable[[str], str]) -> Planned:
    observations = dict(plan.observations)
    for name, each in new.observations.items():
        content = repository.read_bytes(each.path) if each.path else None
        place = anchor(each.path, content, each.line) if content and each.path and each.line else None
        safe = _without_secrets(each, hide)
        safe = safe if safe == each else replace(safe, source=file, digest=_digest(asdict(each)))
        observations[name] = replace(safe, anchor=place)
    hypotheses = {name: replace(row, mechanism=hide(row.mechanism)) for name, row in plan.hypotheses.items()}

    def asked(*names: str | None) -> list[object]:
        each = (observations[name] for name in names if name)
        return [(one.meaning(), one.digest) for one in each]

    keys = {
        name: _digest([asdict(row), asked(*row.present), asked(*row.absent), asked(plan.control), asdict(code)])
        for name, row in hypotheses.items()
    }
    return Planned(
        plan=replace(plan, observations=observations, hypotheses=hypotheses), file=file, code=code, keys=keys
    )


def thawed(name: str, stored: Observation, repository: Repository) -> Observation | str:
    """With its secrets, and at the line where its code now stands. Else a clause on why it cannot be made."""
    found = stored
    if stored.source:
        whole = _in_file(name, repository.root / stored.source, repository)
        if whole is None or _digest(asdict(whole)) != stored.digest:
            return f"it holds a secret, so it is read from {stored.source}, which no longer has it as it was planned"
        found = whole
    content = repository.read_bytes(stored.path) if stored.path and stored.anchor is not None else None
    line = (
        line_of(stored.path, content, stored.anchor) if content and stored.path and stored.anchor is not None else None
    )
    return replace(found, line=line or found.line)


def _in_file(name: str, file: Path, repository: Repository) -> Observation | None:
    try:
        with file.open("rb") as opened:
            return read_plan(opened.read(MAX_BYTES + 1), file.name, repository)[0].observations.get(name)
    except (OSError, SleuthError):
        return None


def _without_secrets(each: Observation, hide: Callable[[str], str]) -> Observation:
    def named(name: str | None, value: str) -> str:
        return value if hide(f"{name}={value}") == f"{name}={value}" else hide(f"{name}={value}").partition("=")[2]

    return replace(
        each,
        when=each.when and hide(each.when),
        capture=tuple(map(hide, each.capture)),
        text=each.text and hide(each.text),
        where={name: named(name, value) for name, value in each.where.items()},
        value=each.value and named(each.variable, each.value),
        flag=each.flag if hide(" ".join(each.flag)) == " ".join(each.flag) else (hide(" ".join(each.flag)),),
    )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]

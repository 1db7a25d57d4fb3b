"""The three things that `sleuth env` does: record, compare, and flip."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from sleuth.errors import SleuthError
from sleuth.phrasing import counted, listed
from sleuth.techniques.environment import sides
from sleuth.techniques.environment.comparison import differences
from sleuth.techniques.environment.flipping import Flipping
from sleuth.techniques.environment.model import FORMAT, WITHHELD, EnvReport, Kind, Relevance, Snapshot, Verdict
from sleuth.techniques.environment.names import is_local
from sleuth.techniques.environment.readers import uses_of
from sleuth.techniques.environment.snapshot import take
from sleuth.techniques.report import Step, finished, sleuth_line
from sleuth.triage.shell import as_path
from sleuth.trials.lab import Lab
from sleuth.trials.recipe import Recipe

_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9_]{2,80}\b")
_IN_QUOTES = re.compile(r"""(?<=['"`])[^'"`]{2,}+(?=['"`])""")


def record(lab: Lab, output: str | None = None) -> EnvReport:
    snapshot = take(lab.repository, lab.redactor)
    counts = f"{counted(len(snapshot.packages), 'package')} and {counted(len(snapshot.variables), 'variable')}"
    if output is None:
        step = Step("Save it, to compare with another machine or day:", sleuth_line(lab, "env", "--output", "env.json"))
        report = EnvReport(summary=f"This environment has {counts}.", next=step)
    else:
        _save(lab, snapshot, output)
        step = Step("Where it behaves otherwise, compare:", sleuth_line(lab, "env", as_path(output)))
        report = EnvReport(summary=lab.shown(f"Saved {counts} to {output}."), next=step, output=lab.shown(output))
    return replace(_finished(report, lab, snapshot), snapshot=snapshot)


def compare(lab: Lab, files: Sequence[str], recipe: Recipe | None = None) -> EnvReport:
    """With one file, the other side is the present environment. With none, the first is a bare one."""
    if files.count("-") > 1:
        raise SleuthError("bad-argument", "Standard input can be only one of the sides.", "Save the other to a file.")
    given = [sides.read(lab, name) for name in files] or [sides.bare(lab)]
    here = sides.here(lab, with_facts=len(given) == 1 and bool(given[0].snapshot.system))
    a, b = (*given, here)[:2]
    return _compared(lab, a, b, here, recipe)


def compare_with_less(lab: Lab, recipe: Recipe, error: str) -> EnvReport:
    """For a search that nobody asked for, and that has no other environment to go by.

    The variables that the command sets for itself are taken away too, and those that `error` misses are given a value.
    Its only note is on a variable that was kept and may be the cause.
    """
    own, command = sides.assignments_of(recipe.command)
    here = sides.here(lab, with_facts=False)
    named = [each for each in _VARIABLE.findall(error) if each not in here.values | own]
    missed = [name for name, use in uses_of(lab.repository, named).items() if use.is_read]
    given = sides.of_variables(lab, sides.HERE, here.values | own, is_complete=True)
    less = sides.plain(lab, given, missed)
    kept = {name: value for name, value in less.values.items() if not is_local(name) and name not in missed}
    quoted = _quoted(kept, error)
    read = [name for name, use in uses_of(lab.repository, kept).items() if use.is_read]
    if untried := list(dict.fromkeys([*quoted, *read])):
        less = replace(less, label=lab.shown(f"{less.label}, which keeps {listed(untried)}"))
    report = _compared(lab, less, given, here, replace(recipe, command=command))
    if not quoted or report.verdict is Verdict.FLIPPED:
        return replace(report, notes=())
    note = (
        f"The error quotes the name or the value of {listed(quoted)}. No run changed that, since it may keep tests "
        "from real data. To try another value, put it in a file and give that with --env."
    )
    return replace(report, notes=(lab.shown(note),))


def _quoted(values: Mapping[str, str], error: str) -> list[str]:
    """A short value counts only between quotes."""
    words = {*_VARIABLE.findall(error), *_IN_QUOTES.findall(error)}
    return [name for name, value in values.items() if words & {name, value} or (len(value) > 7 and value in error)]


def _compared(lab: Lab, a: sides.Side, b: sides.Side, here: sides.Side, recipe: Recipe | None) -> EnvReport:
    found = differences(lab, a, b)
    likely = sum(each.relevance is Relevance.HIGH for each in found)
    summary = f"{counted(len(found), 'difference')} from {a.label} to {b.label}"
    summary = f"{summary}; {likely:,} likely to matter." if found else f"No difference from {a.label} to {b.label}."
    report = EnvReport(summary=summary, a=a.label, b=b.label, differences=found)
    ranked = [each.name for each in found if each.kind is Kind.VARIABLE]
    if recipe is not None:
        flipping = Flipping(lab, recipe, (a, b), here, ranked)
        with lab.bounded():
            flipping.search()
        step = _next(lab, flipping, recipe, report)
        summary, causes = lab.shown(flipping.summary), tuple(flipping.causes)
        report = replace(report, summary=summary, verdict=flipping.verdict, causes=causes, next=step)
        report = replace(report, alike=flipping.fails_alike, intermittent=flipping.is_intermittent)
    elif ranked:
        report = replace(report, next=Step("To find the variables that make a command fail, add: -- CMD"))
    return _finished(report, lab, a.snapshot, b.snapshot)


def _next(lab: Lab, flipping: Flipping, recipe: Recipe, report: EnvReport) -> Step | None:
    if flipping.verdict is Verdict.FLIPPED:
        line = flipping.causes[0].failing_command
        return Step("See it fail:", line) if line else None
    if flipping.is_intermittent:
        return Step("Find out what varies:", sleuth_line(lab, "flaky", *recipe.words()))
    others = (each for each in report.differences if each.kind is not Kind.VARIABLE)
    if other := next((each for each in others if each.relevance is not Relevance.LOW), None):
        return Step(f"Only variables were changed. Of the other differences, try {other.name} first.")
    if flipping.verdict is Verdict.BOTH_FAIL:
        return Step("Diagnose the failure itself:", sleuth_line(lab, "run", *recipe.words()))
    return None


def _finished(report: EnvReport, lab: Lab, *snapshots: Snapshot) -> EnvReport:
    """Withheld values are counted by variable, since most of them are known by their names alone."""
    report = finished(report, lab)
    count = len({name for each in snapshots for name, value in each.variables.items() if WITHHELD in value})
    return replace(report, redacted={"secret": count} if count else {})


def _save(lab: Lab, snapshot: Snapshot, output: str) -> None:
    """`sleuth env -o .env` is an easy slip, and that file has no copy in git."""
    shown, path = lab.shown(output)[:200], Path(output)
    try:
        if output == "-":
            raise SleuthError("bad-output", "--output takes a file.", "For standard output, use --json.")
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if FORMAT.encode() not in file.read(sides.MAX_BYTES):
                    message = f"'{shown}' exists, and is no snapshot."
                    raise SleuthError("bad-output", message, "Give --output another name, or remove that file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(snapshot), indent=2) + "\n", encoding="ascii")
    except (OSError, ValueError) as error:
        message = f"'{shown}' cannot be written: {getattr(error, 'strerror', None) or error}."
        raise SleuthError("bad-output", message, "Give --output a file in a folder that you can write to.") from None

"""Each entry of a journal in a sentence or two, for a reader who was not there."""

from collections.abc import Iterator, Sequence

from sleuth.case import entries
from sleuth.case.verdicts import Verdict
from sleuth.phrasing import counted, listed, shortened

_DEEDS = {
    "bisect": "Searched the history",
    "env": "Compared environments",
    "flaky": "Varied the conditions",
    "profile": "Profiled it",
    "reduce": "Reduced the input",
    "run": "Ran the command",
    "values": "Watched the values",
}


def told(journal: Sequence[entries.Entry]) -> Iterator[str]:
    for at, entry in enumerate(journal):
        yield "Opened the case again." if at and isinstance(entry, entries.Opened) else _told(entry)


def _told(entry: entries.Entry) -> str:
    match entry:
        case entries.Opened():
            return "Opened the case."
        case entries.Reproduced():
            return f"Ran the command: {_outcome(entry)}."
        case entries.Diagnosed():
            first = (f"`{each.symbol}` in {each.path}" if each.symbol else each.path for each in entry.suspects[:1])
            found = (
                "Found no class" if entry.failure_class == "unclassified" else f"Classed it as {entry.failure_class}"
            )
            return found + "".join(f"; the first suspect is {each}" for each in first) + "."
        case entries.Noted():
            return f"{'Asked' if entry.topic is entries.Topic.QUESTION else 'Noted'}: {shortened(entry.text, 200)}"
        case entries.Reclassified():
            return f"Reclassified it as {entry.failure_class}: {entry.reason}"
        case entries.Planned():
            return f"Froze a plan with {listed(list(entry.plan.hypotheses), 9)}."
        case entries.Tested():
            return _of_a_test(entry)
        case entries.Applied():
            # A technique that stopped early followed no failure at all.
            other = " That was not this case's failure." * (entry.is_finished and not entry.is_this_failure)
            deed = _DEEDS.get(entry.technique, f"Ran {entry.technique}")
            return f"{deed}{_in_runs(entry.runs)}. {entry.summary[:1].upper()}{entry.summary[1:]}{other}"
        case entries.Verified():
            other = f" by another command, `{shortened(entry.command, 80)}`" * (not entry.is_own)
            return f"Checked a fix{other}{_in_runs(entry.runs)}. {entry.summary or f'The verdict was {entry.verdict}.'}"
        case entries.Proposed():
            other = " That was not the case's own reproduction." * (not entry.is_this_failure)
            search = f"Looked for a fix{_in_runs(entry.runs)}. " * bool(entry.runs or entry.applied is None)
            return f"{search}{entry.summary}{other}"
        case entries.Closed():
            return "Closed the case."


def _in_runs(runs: int) -> str:
    return f" ({counted(runs, 'run')})" * bool(runs)


def how_often(verdict: str, failed: int, runs: int) -> str:
    if runs == 1:
        return f"it {'failed' if failed else 'passed'} in its one run"
    alone = ", and passed whenever its test ran alone" * (verdict == "order-dependent")
    return f"it failed in {failed:,} of {counted(runs, 'run')}{alone}"


def _outcome(entry: entries.Reproduced) -> str:
    if entry.verdict == "nothing-ran":
        return f"it gave no result ({entry.symptom.rstrip('.')})"
    other = ", but not in the way that was reported" * (entry.match == "lookalike")
    return how_often(entry.verdict, entry.failed, entry.runs) + other


def _of_a_test(entry: entries.Tested) -> str:
    runs = listed([each.id for each in entry.runs if each.failed], 4)
    tested = f"Tested the plan{f' in runs {runs}' * bool(runs)}"
    if set(entry.verdicts.values()) != {Verdict.VOID}:
        return f"{tested}: {', '.join(f'{name} {verdict}' for name, verdict in entry.verdicts.items())}."
    faults = (*entry.faults, *(fault for run in entry.runs if run.failed for fault in run.faults))
    why = faults[0] if faults else None if runs else "the failure did not occur"
    return f"{tested}. The test was VOID" + (f": {shortened(why, 200).rstrip('.')}." if why else ".")

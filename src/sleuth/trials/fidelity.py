"""Whether a run shows the failure that the user reported, or only one that looks like it."""

import re
from collections.abc import Sequence

from sleuth.failure.fingerprint import stable_text
from sleuth.failure.model import Failure
from sleuth.failure.spellings import spellings
from sleuth.reading.reader import Reading
from sleuth.trials.model import Fidelity, Match

_SHORTEST_QUOTE = 12
_ERROR_TYPE = re.compile(r"\b[A-Z][A-Za-z]{1,60}(?:Error|Exception)\b")


def compare(report: Reading, run: Reading | None) -> Fidelity:
    """`run` is None if no run failed."""
    if run is None:
        return Fidelity(Match.NOT_REPRODUCED, "no run failed")
    if not report.failures:
        return _by_quotation(report.text, run)
    if not run.failures:
        return Fidelity(
            Match.LOOKALIKE, f"the report has {report.failures[0].headline()}, and the run prints no such error"
        )
    differences = _fewest_differences(report, nearest(report, run.failures))
    if differences:
        return Fidelity(Match.LOOKALIKE, "; ".join(differences))
    return Fidelity(Match.SAME, "its error and the place where it is raised agree with the report's")


def nearest(report: Reading, failures: Sequence[Failure]) -> Failure:
    """Of a run's failures, the one that is most like the report's; the first, if the report does not tell."""
    said = " ".join(report.text.split())
    if not report.failures:
        return min(failures, key=lambda each: " ".join(each.headline().split()) not in said)
    return min(failures, key=lambda each: len(_fewest_differences(report, each)))


def _fewest_differences(report: Reading, ours: Failure) -> Sequence[str]:
    return min((_differences(theirs, ours) for theirs in report.failures[:20]), key=len)


def _differences(theirs: Failure, ours: Failure) -> Sequence[str]:
    """What the report does not state cannot differ."""
    found = []
    types = [(each.error_type or "").rpartition(".")[2] for each in (theirs, ours)]
    said, printed = (each.message.strip().partition("\n")[0] for each in (theirs, ours))
    is_other_message = bool(said and printed) and stable_text(said) not in map(stable_text, spellings(printed))
    if (all(types) and types[0] != types[1]) or is_other_message:
        found.append(f"the report has {theirs.headline()}, and the run {ours.headline()}")
    places = [_place(each) for each in (theirs, ours)]
    if all(places) and places[0] != places[1] and theirs.fingerprint != ours.fingerprint:
        found.append(f"the report's is raised in {places[0]}, and the run's in {places[1]}")
    if None not in (theirs.actual, ours.actual) and theirs.actual != ours.actual and not found:
        found.append(f"the report got {theirs.actual}, and the run {ours.actual}")
    return found


def _place(failure: Failure) -> str | None:
    frame = failure.origin_frame()
    if frame is None:
        return None
    return f"{frame.function.rpartition('.')[2]} of {frame.path}" if frame.function else frame.path


def _by_quotation(report: str, run: Reading) -> Fidelity:
    said = " ".join(report.split())
    lines = [each.message.strip().partition("\n")[0] for each in run.failures] or run.text.strip().split("\n")[-3:]
    quotes = [*(each.headline() for each in run.failures), *lines]
    if quote := next(
        (each for each in quotes if len(each) >= _SHORTEST_QUOTE and " ".join(each.split()) in said), None
    ):
        return Fidelity(Match.SAME, f'the report quotes "{quote[:200]}"')
    named = _ERROR_TYPE.findall(said)
    if named and run.failures and not any(each in run.text for each in named):
        return Fidelity(Match.LOOKALIKE, f"the report names {named[0]}, and the run has {run.failures[0].headline()}")
    return Fidelity(Match.UNKNOWN, "the report quotes no error of this run, so check by eye that it is the same")

"""Whether a run shows the failure that the user reported, or only one that looks like it."""

from collections.abc import Sequence

from sleuth.failure.fingerprint import stable_text
from sleuth.failure.model import Failure
from sleuth.reading.reader import Reading
from sleuth.trials.model import Fidelity, Match

_SHORTEST_QUOTE = 12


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
    differences = min((_differences(theirs, ours) for theirs in report.failures[:20] for ours in run.failures), key=len)
    if differences:
        return Fidelity(Match.LOOKALIKE, "; ".join(differences))
    return Fidelity(Match.SAME, "its error and the place where it is raised agree with the report's")


def _differences(theirs: Failure, ours: Failure) -> Sequence[str]:
    """What the report does not state cannot differ."""
    found = []
    types = [(each.error_type or "").rpartition(".")[2] for each in (theirs, ours)]
    messages = [stable_text(each.message.strip().partition("\n")[0]) for each in (theirs, ours)]
    if (all(types) and types[0] != types[1]) or (all(messages) and messages[0] != messages[1]):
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
    return Fidelity(Match.UNKNOWN, "the report quotes no error of this run, so check by eye that it is the same")

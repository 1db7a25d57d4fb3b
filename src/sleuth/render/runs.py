"""What `run` adds to a report, in words that every format shares."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sleuth.locate.budget import Suspect
from sleuth.phrasing import counted, shortened
from sleuth.trials.model import Match, Reproduction, Verdict
from sleuth.workflows.diagnosis import Diagnosis, RunReport

if TYPE_CHECKING:
    from sleuth.telemetry.capture import CaptureSummary

_MATCHES = {
    Match.SAME: "this is the reported failure",
    Match.LOOKALIKE: "this is a lookalike, not the reported failure",
    Match.UNKNOWN: "cannot tell",
    Match.NOT_REPRODUCED: "not reproduced",
}


def run_facts(diagnosis: Diagnosis) -> Iterator[tuple[str, str]]:
    """Labelled sentences on the reproduction. None if nothing was run."""
    if isinstance(diagnosis, RunReport):
        reproduction = diagnosis.reproduction
        yield "runs", f"{_count(reproduction)}. {reproduction.meaning}"
        if reproduction.report:
            yield "report", f"{_MATCHES[reproduction.report.match]}: {reproduction.report.reason}"
        if diagnosis.capture:
            yield "capture", _captured(diagnosis.capture)


def symptom(diagnosis: Diagnosis) -> str | None:
    """A title for a run that printed no trace."""
    text = diagnosis.reproduction.symptom if isinstance(diagnosis, RunReport) else None
    return text and text[0].upper() + text[1:]


def nothing_ran(diagnosis: Diagnosis) -> bool:
    return isinstance(diagnosis, RunReport) and diagnosis.reproduction.verdict is Verdict.NOTHING_RAN


def values_at(diagnosis: Diagnosis, suspect: Suspect) -> list[str]:
    """The variables of the innermost failing frame in this suspect."""
    values = diagnosis.values if isinstance(diagnosis, RunReport) else ()
    inside = [each for each in values if each.path == suspect.path and suspect.start <= each.line <= suspect.end]
    frame = [each for each in inside if (each.test, each.line) == (inside[0].test, inside[0].line)]
    return list(dict.fromkeys(f"{each.name} = {shortened(each.text, 200)}" for each in frame))


def _captured(capture: "CaptureSummary") -> str:
    trouble = f" {capture.trouble}" if capture.trouble else ""
    if not (capture.events or capture.refusals):
        return f"nothing arrived. The program must set up its Sentry or OpenTelemetry SDK, and flush it.{trouble}"
    lost = f"; {capture.drops + capture.refusals:,} were dropped or refused" * bool(capture.drops + capture.refusals)
    arrived = f"{counted(capture.events, 'event')}, {capture.errors:,} of them at error level"
    return f"{arrived}{lost}.{trouble}" + f" See: {capture.command}" * bool(capture.command)


def _count(reproduction: Reproduction) -> str:
    return {
        Verdict.NOTHING_RAN: f"nothing ran to an end: {reproduction.symptom}",
        Verdict.PASSED: f"passed in {counted(reproduction.runs, 'run')}",
        Verdict.FAILED_ONCE: "failed once",
    }.get(reproduction.verdict, f"{reproduction.verdict}, failed in {reproduction.failed} of {reproduction.runs}")

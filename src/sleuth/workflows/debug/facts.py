"""What the steps of an inquiry showed, in sentences. Each rests on runs."""

from collections.abc import Iterable, Iterator

from sleuth.case.entries import Applied
from sleuth.case.ladder import interventions
from sleuth.case.verdicts import Verdict
from sleuth.phrasing import counted, listed, shortened
from sleuth.repair.options import FixReport
from sleuth.repair.verification.model import Verification
from sleuth.techniques.bisect.account import name_of
from sleuth.techniques.bisect.model import Bisection, Change, Doubt
from sleuth.techniques.bisect.model import Result as Bisected
from sleuth.techniques.bisect.obstacles import by_kind
from sleuth.techniques.environment import model as environment
from sleuth.techniques.flaky.model import FlakyReport
from sleuth.techniques.profile.model import Profile
from sleuth.techniques.reduce.model import ReduceReport
from sleuth.techniques.report import TechniqueReport
from sleuth.trials.lab import Ending
from sleuth.workflows.debug.inquiry import LEGIBLE_BYTES, Inquiry
from sleuth.workflows.debug.model import Result
from sleuth.workflows.probes_watch import Watch

_VALUE_CHARS = 160
_FILES_NAMED = 2
_FEWEST_FOR_OLD = 4


def confirming(inquiry: Inquiry) -> dict[str, Applied]:
    """The steps whose intervention stands, by name."""
    return {each.technique: each for each in interventions(inquiry.folder.read())}


def result_of(inquiry: Inquiry, name: str, report: TechniqueReport) -> Result:
    is_proof = isinstance(report, FixReport | Verification) and report.is_answer
    if is_proof or name in confirming(inquiry) or (name == "hypotheses" and inquiry.has_cause):
        return Result.FOUND
    if report.ending is not Ending.FINISHED:
        return Result.UNFINISHED
    match report:
        case Bisection(hunks=[_, *_]) | Profile(suspects=[_, *_]):
            return Result.NARROWED
        case ReduceReport() if report.output and report.bytes_after < report.bytes_before:
            return Result.NARROWED
        case FlakyReport(reproducer=found) if found and not inquiry.folder.read().is_reproduced:
            return Result.NARROWED
    return Result.NOTHING


def cause_sentence(inquiry: Inquiry) -> str | None:
    """How it fails comes before when it began to."""
    cause, steps = inquiry.folder.report().cause, confirming(inquiry)
    if cause is None or cause.hypotheses:
        return cause.text if cause else None
    parts = [steps[name].summary for name in ("env", "flaky") if name in steps]
    if "bisect" in steps and (found := inquiry.result("bisect", Bisection)) and found.first_bad:
        origin = name_of(found.first_bad) if found.culprit else f"a commit up to {name_of(found.first_bad)}"
        parts.append(f"{'It' if parts else 'The failure'} began with {origin}, in {places_of(found.hunks)}.")
        parts += filter(None, [found.caveat])
        parts += ["Those lines have changed since, so no revert was tried on today's code."] * (found.cures is None)
    return " ".join(parts) or cause.text


def places_of(hunks: Iterable[Change]) -> str:
    """Each file once, after its functions."""
    symbols: dict[str, list[str]] = {}
    for each in hunks:
        names = symbols.setdefault(each.path, [])
        names += [each.symbol] if each.symbol and each.symbol not in names else []
    places = [f"{listed(names)} in {path}" if names else path for path, names in symbols.items()]
    rest = len(places) - _FILES_NAMED
    return ", and in ".join(places[:_FILES_NAMED] + [counted(rest, "more file")] * (rest > 0))


def lead_sentence(inquiry: Inquiry) -> str:
    """The most that can be said of a failure whose cause is not confirmed."""
    fixes, suspects = inquiry.result("fix", FixReport), inquiry.reproduced.report.suspects
    option = next((each for each in (fixes.options if fixes else ()) if not each.silences and each.touches), None)
    if option is None:
        return "No cause is confirmed."
    at = option.touches[0]
    rank = next((n for n, e in enumerate(suspects) if e.path == at.path and e.start <= at.start <= e.end), None)
    place = f"{at.path}:{at.start}"
    if rank is not None and suspects[rank].symbol:
        place += f", in {'the first suspect, ' * (not rank)}{suspects[rank].symbol}"
    return f"Option {option.number} cures it, by an edit of {place}. No run shows that the cause is there."


def evidence_of(inquiry: Inquiry) -> Iterator[str]:
    for name, each in confirming(inquiry).items():
        found = inquiry.result(name, Bisection)
        yield f"{_ends(found) if found else ''}{each.intervention}"
    for report in inquiry.results.values():
        match report:
            case FlakyReport(leaks=[leak, *_]):
                yield f"The test then finds {leak.name} = {leak.after}, and alone {leak.alone}."
            case FlakyReport(confirmed=False, tried=[_, *_]):
                yield f"No effect was confirmed {listed([each.condition for each in report.tried], 6)}."
            case Bisection():
                yield from _of_history(inquiry, report)
            case Profile(suspects=[_, *_]):
                yield report.summary
            case ReduceReport(output=str()):
                yield _reduced(report)
            case Watch():
                yield from _values(report)
    for card in (each for each in inquiry.folder.report().hypotheses if each.verdict is Verdict.CONFIRMED):
        yield f"{card.name} is confirmed: {card.reason}"


def _of_history(inquiry: Inquiry, report: Bisection) -> Iterator[str]:
    match report:
        case Bisection() if inquiry.is_otherwise_in_a_copy:
            yield _of_a_copy(report)
        case Bisection(hunks=[_, *_]) | Bisection(doubt=Doubt()) if "bisect" not in confirming(inquiry):
            yield f"{report.summary} {report.objection or _doubt(report)}".rstrip()
        case Bisection(result=Bisected.NO_GOOD_COMMIT) if report.may_be_older:
            yield f"{report.summary.replace('There is no culprit: it', 'It')} It may be an older regression."
        case Bisection(result=Bisected.UNFINISHED, last_good=None, candidates=[_, *_]):
            yield report.summary
        case Bisection(last_good=None) if report.result is not Bisected.NO_GOOD_COMMIT:
            yield from _how_old(report)
        case Bisection(result=Bisected.UNFINISHED, candidates=[_, *_]):
            yield f"It is a regression. {report.summary}"


def ruled_out(inquiry: Inquiry) -> Iterator[str]:
    """Only what a finished experiment excludes."""
    for report in (each for each in inquiry.results.values() if each.ending is Ending.FINISHED):
        match report:
            case environment.EnvReport(verdict=environment.Verdict.BOTH_FAIL, alike=True) if inquiry.options.env:
                yield f"the variables that differ from {report.a} (it fails alike with those)"
            case environment.EnvReport(verdict=environment.Verdict.BOTH_FAIL, alike=True):
                yield f"most of the shell's variables (it fails alike in {report.a})"
            case environment.EnvReport(verdict=environment.Verdict.BOTH_PASS) if inquiry.options.env:
                yield f"the variables (it passes with those of {report.a} too)"
            case Bisection(result=Bisected.NO_GOOD_COMMIT, doubt=None, may_be_older=False):
                if not inquiry.is_otherwise_in_a_copy:
                    yield f"a regression ({report.summary.partition(': ')[2].rstrip('.')})"
    for card in (each for each in inquiry.folder.report().hypotheses if each.verdict is Verdict.FALSIFIED):
        yield f"{card.name}, {shortened(card.mechanism, 120).rstrip('.')} (falsified)"


def _of_a_copy(found: Bisection) -> str:
    if found.result is Bisected.NOT_REPRODUCED:
        return "It passes on a clean copy of the same code, in another folder."
    symptom = shortened(found.symptom or "", _VALUE_CHARS)
    return f"On a clean copy of the code, the bisection followed another failure: {symptom}"


def _ends(found: Bisection) -> str:
    good, bad = found.last_good, found.first_bad
    if not (good and bad):
        return ""
    return (
        f"Before it, {good.passed} of {counted(good.passed + good.failed, 'run')} passed; "
        f"with it, {bad.failed} of {bad.passed + bad.failed} failed. "
    )


def _reduced(report: ReduceReport) -> str:
    if report.bytes_after == report.bytes_before:
        return report.summary
    sentence = f"{report.bytes_after:,} of the {report.bytes_before:,} bytes fail the same way: {report.output}"
    if report.excerpt and report.bytes_after <= LEGIBLE_BYTES:
        content = "\\n".join(report.excerpt)
        return f"{sentence}, which holds: {shortened(content, 2 * LEGIBLE_BYTES)}"
    return sentence + " (time ran short; `sleuth reduce` on that file goes on)" * (report.ending is not Ending.FINISHED)


def _how_old(found: Bisection) -> Iterator[str]:
    """A search that found no good commit, and did not reach the first, has still shown something."""
    failing = [each for each in found.tested if each.commit and each.failed]
    if found.result is Bisected.OTHER_CODE:
        yield found.summary.replace("There is no culprit: it", "It")
    elif failing and not any(each.passed and not each.failed for each in found.tested):
        carried = " with today's test," * bool(found.carried)
        oldest = f"{(failing[-1].commit or '')[:9]} of {failing[-1].date}"
        older = found.tested[found.tested.index(failing[-1]) :]
        reasons = by_kind(each.skipped for each in older if each.skipped)[:1]
        why = "".join(f" Older ones cannot be tested: {shortened(e, _VALUE_CHARS).rstrip('.')}." for e, _ in reasons)
        if len(failing) >= _FEWEST_FOR_OLD or (len(failing) > 1 and not why):
            tested = f"it fails in all {len(failing)} commits that were tested"
            yield f"It is no recent regression:{carried} {tested}, back to {oldest}.{why}"
        elif why:
            yield f"It fails back to {oldest}.{why}"


def _doubt(found: Bisection) -> str:
    if found.ending is not Ending.FINISHED:
        return "But the search ended before that was confirmed."
    if found.cures is False:
        return "But reverting it no longer cures today's code."
    if not found.confirmed:
        return "But no revert confirmed that."
    return "But that only tipped the time over the limit." if found.only_tips_the_time else ""


def _values(watched: Watch) -> Iterator[str]:
    for stage in (each for each in watched.stages if each.rows):
        values = ", ".join(f"{name} = {text}" for name, text in stage.rows[-1].values.items())
        which = f", in one of {counted(stage.hits, 'hit')}" * (len(stage.rows) > 1)
        yield f"At {stage.place}{which}: {shortened(values, _VALUE_CHARS)}"

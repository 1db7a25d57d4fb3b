"""What the reports of `verify` and `fix` mean for a case."""

from collections.abc import Iterator

from sleuth.case.code import code_of, plan_files
from sleuth.case.entries import Code, Consent, Guard, Offer, Planned, Proposed, Span, Verified
from sleuth.case.ladder import ROOT_CAUSE, Rung, cause_of, interventions
from sleuth.case.memory.model import Remains
from sleuth.case.remains import remains_of
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.repair.options import FixReport, Option
from sleuth.repair.proposal import Source
from sleuth.repair.verification.model import Verdict, Verification
from sleuth.trials.lab import Ending


def verified(found: Verification, command: str, suite: str | None, code: Code, *, is_own: bool) -> Verified:
    consents = (
        Consent(test=each.test, what=each.what, before=each.before, after=each.after)
        for each in found.test_changes
        if each.accepted
    )
    return Verified(
        verdict=found.verdict.value,
        summary=found.summary,
        command=command,
        suite=suite,
        is_own=is_own,
        is_finished=found.ending is Ending.FINISHED,
        runs=found.runs,
        base=found.base,
        files=found.files,
        diff=found.diff,
        cured=found.cured,
        new_tests=found.new_tests,
        accepted=tuple(consents),
        warnings=tuple(each.message for each in found.warnings),
        before=(found.without.failed, found.without.runs) if found.without else None,
        after=(found.with_.failed, found.with_.runs) if found.with_ else None,
        confidence=found.confidence,
        code=code,
    )


def proposed(report: FixReport, case: Case, repository: Repository, *, is_this_failure: bool) -> Proposed:
    cause = cause_of(case)
    places = list(_places(case, cause, repository)) if cause.level == ROOT_CAUSE else None
    offers = tuple(_offer(each, places) for each in report.options if each.verdict is Verdict.VERIFIED)
    if report.applied is not None and not offers:
        # It was chosen from an earlier list, and counts only if it is the one that this case saw verified.
        earlier = (each for entry in case.all(Proposed) if entry.is_this_failure for each in entry.options)
        made = (each for each in earlier if remains_of(each.diff, repository)[0] is Remains.IN_PLACE)
        offers = tuple(each for each in made if each.number == report.applied)[-1:]
    return Proposed(
        summary=report.summary,
        runs=report.runs,
        is_this_failure=is_this_failure,
        is_finished=report.ending is Ending.FINISHED,
        options=offers,
        applied=report.applied,
        cause=cause.basis if places is not None else None,
        code=code_of(repository, plan_files(case), ()),
    )


def _offer(option: Option, cause: list[Span] | None) -> Offer:
    test = option.regression_test
    touches = tuple(Span(each.path, each.start, each.end) for each in option.touches)
    meets = any(one.meets(other) for one in touches for other in cause or ())
    return Offer(
        number=option.number,
        title=option.title,
        source=option.source.value,
        silences=option.silences,
        diff=option.diff,
        touches=touches,
        proof=option.proof,
        warnings=tuple(each.message for each in option.warnings),
        regression_test=Guard(path=test.path, name=test.name, finding=test.finding) if test else None,
        is_at_the_cause=cause is not None and (option.source is Source.REVERT or meets),
    )


def _places(case: Case, cause: Rung, repository: Repository) -> Iterator[Span]:
    """The culprit's hunks, and the functions in which the confirmed hypothesis's signature was seen."""
    yield from (place for each in interventions(case) for place in each.places)
    observations = {name: each for entry in case.all(Planned) for name, each in entry.plan.observations.items()}
    for name in case.hypotheses[cause.chain[-1]].present if cause.chain else ():
        path, line = observations[name].path, observations[name].line
        if path and line:
            symbol = enclosing(symbols_in(path, repository.text(path)), line)
            yield Span(path, symbol.start, symbol.end) if symbol else Span(path, line, line)

"""What the runs showed, and what they do and do not rule out."""

from sleuth.failure.redaction import Redactor
from sleuth.trials.model import Extent, Fidelity, Outcome, Reproduction, Run, Verdict
from sleuth.trials.reproduction import Attempt, Reproducer
from sleuth.trials.runners.contract import Result
from sleuth.trials.statistics import rarest_excluded

_QUOTED_CHARS = 300


def account_of(reproducer: Reproducer, runner: str | None, report: Fidelity | None, redactor: Redactor) -> Reproduction:
    attempts, failed = reproducer.attempts, reproducer.failed
    told = failed or attempts[0]
    shown = (each for each in reproducer.counted if each is failed or each.judgement.outcome is Outcome.SAME_FAILURE)
    return Reproduction(
        verdict=reproducer.verdict(),
        runs=len(reproducer.counted),
        failed=sum(1 for _ in shown),
        test=reproducer.test and redactor.redact(reproducer.test),
        runner=runner,
        symptom=redactor.redact(told.judgement.reason)[:_QUOTED_CHARS],
        fingerprint=next(iter(told.judgement.marks), None),
        meaning=redactor.redact(_meaning(reproducer)),
        trials=tuple(map(_run, attempts)),
        report=report,
    )


def _run(attempt: Attempt) -> Run:
    finished = attempt.trial.record.finished
    outcome = attempt.judgement.outcome
    return Run(extent=attempt.extent, outcome=outcome, status=finished.status, seconds=round(finished.seconds, 3))


def _meaning(reproducer: Reproducer) -> str:
    counted, verdict = reproducer.counted, reproducer.verdict()
    alone = [each for each in counted if each.extent is Extent.ALONE]
    if verdict is Verdict.NOTHING_RAN:
        return "That is neither a pass nor the failure, so it is no evidence about the tests."
    if verdict is Verdict.PASSED:
        return f"A failure in fewer than {rarest_excluded(len(counted)):.0%} of runs could have been missed."
    if verdict is Verdict.FAILED_ONCE:
        void = next((each.judgement.reason for each in reproducer.attempts if each not in counted), None)
        why = f"A rerun told nothing, since {void}" if void else "It was not run again"
        return f"{why}, so it may be intermittent."
    if verdict is Verdict.ORDER_DEPENDENT:
        return f"It passes alone ({len(alone)} of {len(alone)}), so another test probably leaves state behind."
    if verdict is Verdict.INTERMITTENT:
        if not any(each.judgement.outcome is Outcome.PASSED for each in counted):
            return "It never passed, but it failed in different ways."
        return "The same code both passed and failed, so one passing run proves no fix."
    order = "It fails alone too, so no other test is needed. " if alone else ""
    limit = f"One that passes up to {rarest_excluded(len(counted) - 1):.0%} of the time could look the same."
    return order + limit + _others_that_passed(reproducer)


def _others_that_passed(reproducer: Reproducer) -> str:
    listings = [listing for each in reproducer.counted if (listing := each.trial.record.listing)]
    failed, passed = (
        {test for each in listings for test, result in each.results.items() if result is wanted}
        for wanted in (Result.FAILED, Result.PASSED)
    )
    mixed = sorted(failed & passed)
    more = f" and {len(mixed) - 1} more" if len(mixed) > 1 else ""
    return f" But {mixed[0]}{more} passed in another run." if mixed else ""

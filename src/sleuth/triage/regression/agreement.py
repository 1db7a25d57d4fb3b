"""Keeps the suspects from contradicting a failed test's account."""

from collections.abc import Sequence
from dataclasses import replace

from sleuth.locate.model import Candidate, Confidence
from sleuth.triage.regression.model import Certainty, TestFailure


def in_agreement(candidates: Sequence[Candidate], account: TestFailure | None) -> list[Candidate]:
    """The ranker was fitted to failures with no known change. Where one change stands out, its code comes first.

    Unchanged code is then no longer a HIGH suspect, since the test passed with that very code.
    """
    if account is None or account.fix is None or account.confidence is Certainty.LOW:
        return list(candidates)
    fix = account.fix
    changed = next((each for each in candidates if each.path == fix.path and each.start <= fix.line <= each.end), None)
    others = [
        replace(each, confidence=Confidence.MEDIUM) if each.confidence is Confidence.HIGH else each
        for each in candidates
        if each is not changed
    ]
    if changed is None:
        return others
    is_sure = account.confidence is Certainty.HIGH or changed.confidence is Confidence.HIGH
    return [replace(changed, line=fix.line, confidence=Confidence.HIGH if is_sure else Confidence.MEDIUM), *others]

"""Keeps the suspects from contradicting a failed test's account, or each other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from sleuth.locate.model import Candidate, Confidence
from sleuth.triage.regression.model import Certainty, Refusal, TestFailure


def in_agreement(candidates: Sequence[Candidate], account: TestFailure | None) -> list[Candidate]:
    """No suspect is labelled above one that is listed before it. Labels are only lowered, so none claims more."""
    listed = _with_the_account(candidates, account)
    labels = accumulate((each.confidence for each in listed), lambda *pair: max(pair, key=list(Confidence).index))
    return [replace(each, confidence=label) for each, label in zip(listed, labels, strict=True)]


def _with_the_account(candidates: Sequence[Candidate], account: TestFailure | None) -> list[Candidate]:
    """The ranker was fitted to failures with no known change. Where one change stands out, its code comes first.

    Unchanged code is then no longer a HIGH suspect, since the test passed with that very code. Nor is any
    code, where the test passes at other times.
    """
    if account and account.refusal is Refusal.INTERMITTENT:
        return [_tempered(each) for each in candidates]
    if account is None or account.fix is None or account.confidence is Certainty.LOW:
        return list(candidates)
    fix = account.fix
    changed = next((each for each in candidates if each.path == fix.path and each.start <= fix.line <= each.end), None)
    others = [_tempered(each) for each in candidates if each is not changed]
    if changed is None:
        return others
    is_sure = account.confidence is Certainty.HIGH or changed.confidence is Confidence.HIGH
    return [replace(changed, line=fix.line, confidence=Confidence.HIGH if is_sure else Confidence.MEDIUM), *others]


def _tempered(candidate: Candidate) -> Candidate:
    return replace(candidate, confidence=Confidence.MEDIUM) if candidate.confidence is Confidence.HIGH else candidate

"""The fix that stands, as reports give it."""

from sleuth.case.entries import Closed, Proposed, Verified
from sleuth.case.fixes import VERIFIED, Standing, of_the_same_change
from sleuth.case.model import Fix
from sleuth.case.state import Case
from sleuth.phrasing import listed


def fix_of(case: Case, standing: Standing) -> Fix:
    entry, offer, closed = standing.entry, standing.offer, case.last(Closed) if case.is_closed else None
    test, no_seam = guard_of(case, standing)
    test = closed.regression_test if closed else test
    if isinstance(entry, Verified):
        proofs = [entry, *of_the_same_change(case, entry)]
        return Fix(
            title=None,
            applied=True,
            proof=entry.summary,
            base=entry.base,
            files=entry.files,
            diff=entry.diff,
            confidence=entry.confidence,
            regression_test=test,
            no_seam=None if test else no_seam,
            accepted=tuple(dict.fromkeys(consent for each in proofs for consent in each.accepted)),
            warnings=entry.warnings,
        )
    assert offer is not None
    added = [offer.regression_test.path] if offer.regression_test and offer.regression_test.path else []
    return Fix(
        title=offer.title,
        applied=standing.is_applied,
        proof=offer.proof,
        base=None,
        files=tuple(dict.fromkeys((*(each.path for each in offer.touches), *added))),
        diff=offer.diff,
        confidence=None,
        regression_test=test,
        no_seam=None if test else no_seam,
        accepted=(),
        warnings=offer.warnings,
    )


def guard_of(case: Case, standing: Standing) -> tuple[str | None, str | None]:
    """What was shown to fail without this fix and pass with it, and the finding that nothing can."""
    entry, own_test = standing.entry, case.reproduction.test if case.reproduction else None
    if isinstance(entry, Verified):
        proofs = [each for each in of_the_same_change(case, entry) if each.verdict == VERIFIED]
        cured = [*(name for each in proofs for name in each.new_tests), *(name for e in proofs for name in e.cured)]
        if tests := list(dict.fromkeys(cured or filter(None, [own_test]))):
            return listed(tests, 5), None
    offer = standing.offer or next(
        (
            offer
            for each in reversed(case.since_it_was_opened())
            if isinstance(each, Proposed) and each.is_this_failure
            for offer in each.options
            if offer.number == each.applied
        ),
        None,
    )
    guard = offer.regression_test if offer else None
    if guard and guard.path is None:
        return None, guard.finding
    # A test that came with an option may have been edited since, unless the code is still as the option left it.
    if guard and guard.path and (standing.offer or _came_unchanged(guard.path, entry, case)):
        name = guard.name or guard.path
        return name if guard.path in name else f"{name} in {guard.path}", None
    return own_test, None


def _came_unchanged(path: str, entry: Verified | Proposed, case: Case) -> bool:
    applied = next(each for each in reversed(case.all(Proposed)) if each.applied is not None)
    return path in entry.code.files and entry.code.files[path] == applied.code.files.get(path)

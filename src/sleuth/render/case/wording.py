"""Phrases about a case that every format words the same way."""

from collections.abc import Callable

from sleuth.case.entries import Consent
from sleuth.case.model import Card, CaseReport, Fix, Quote
from sleuth.case.timeline import how_often
from sleuth.phrasing import counted, listed


def loop_sentence(report: CaseReport) -> str:
    loop = report.reproduction
    if loop is None:
        return "not reproduced, since the case has no command"
    if loop.verdict == "nothing-ran":
        return f"not reproduced: {loop.symptom}"
    if not loop.failed:
        return f"not reproduced: it passed in {counted(loop.runs, 'run')}"
    if not report.reproduced:
        return f"not reproduced. It fails, but with a lookalike: {loop.match_reason}"
    count = "failed in its one run" if loop.runs == 1 else f"{loop.verdict}, failed in {loop.failed} of {loop.runs}"
    match = {"same": ", and matches the symptom", "unknown": ". Check by eye that this is the symptom"}
    return f"reproduced; {count}{match.get(loop.match or '', '')}"


def frequency(report: CaseReport) -> str:
    loop = report.reproduction
    if loop is None or not report.reproduced:
        return loop_sentence(report)
    return how_often(loop.verdict, loop.all_failed, loop.all_runs)


def separation(card: Card) -> str:
    parts = (f"from {each.confound} by {', '.join(each.observations) or 'nothing'}" for each in card.confounds)
    return "separated " + "; ".join(parts) if card.confounds else "it names no confound"


def beaten(card: Card) -> str:
    """As in "H2 (by stale) and H3 (by stale)"."""
    parts = (
        each.confound + f" (by {', '.join(each.observations)})" * bool(each.observations) for each in card.confounds
    )
    return " and ".join(parts)


def quoted(quote: Quote) -> str:
    return f"{quote.observation} {'present' if quote.present else 'absent'} in {quote.run}: {quote.text}"


def fix_sentence(fix: Fix) -> str:
    since = f" since {fix.base[:9]}" if fix.base else ""
    where = f", in {listed(fix.files)}" * any(each not in (fix.title or "") for each in fix.files)
    what = fix.title + where if fix.title else f"the change to {listed(fix.files)}{since}"
    return what + " (not applied)" * (not fix.applied)


def guard_sentence(fix: Fix) -> str:
    if fix.regression_test:
        return f"{fix.regression_test} failed without the fix, and passed with it"
    return f"there is no right place for one: {fix.no_seam}" if fix.no_seam else "no regression test is on record"


def consent_sentence(consent: Consent, words: Callable[[str], str] = str, quote: Callable[[str], str] = str) -> str:
    """`words` and `quote` give running text and quoted text in a format."""
    before, after = (quote(each) if each else "nothing" for each in (consent.before, consent.after))
    values = f": {before} became {after}" * bool(consent.before or consent.after)
    return f"{quote(consent.test) if consent.test else 'the command'}, where the fix {words(consent.what)}{values}"

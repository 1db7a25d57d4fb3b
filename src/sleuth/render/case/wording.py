"""Phrases about a case that every format words the same way."""

from sleuth.case.model import Card, CaseReport, Quote
from sleuth.phrasing import counted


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
    return f"it failed in {loop.all_failed} of {counted(loop.all_runs, 'run')} of the reproduction"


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

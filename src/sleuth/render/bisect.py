"""A bisection as a terminal report: the commit, its hunks, and the runs that show it."""

from collections.abc import Iterator

from sleuth.codebase.changes.patch import Event
from sleuth.phrasing import counted, listed, shortened
from sleuth.render.screen import Block, Fit, Line, Need, diff_lines, labelled, line
from sleuth.render.technique import framed
from sleuth.render.view import View
from sleuth.techniques.bisect.model import Bisection, Change, Result, Tested
from sleuth.techniques.bisect.obstacles import by_kind

_HUNKS_FIRST = 3
_LINES_FIRST = 4
_SKIPS_FIRST = 3


def render_bisection(report: Bisection, view: View) -> str:
    hunks = [block for number, each in enumerate(report.hunks) for block in _hunk(each, number)]
    return framed(report, list(_head(report)), [hunks, list(_evidence(report)), list(_log(report))], view)


def _head(report: Bisection) -> Iterator[Block]:
    if report.objection:
        yield Block([line((report.objection, "yellow"), hang=0)])
    if report.culprit and report.culprit.commit:
        yield Block([line((f"{report.culprit.author}, {report.culprit.date}", "dim"))], Need.MEDIUM)
    if report.symptom:
        test = f"  in {report.test}" if report.test else ""
        yield Block([labelled("failure", shortened(report.symptom, 160) + test)])


def _hunk(change: Change, number: int) -> Iterator[Block]:
    span = f":{change.start}" + (f"-{change.end}" if change.end > change.start else "")
    has_lines = bool(change.added or change.removed)
    now = change.now
    has_moved = now and (now.path, now.line) != (change.path, change.start)
    facts = [
        change.symbol,
        None if change.event is Event.EDITED else change.event.value,
        "changed as a whole" if change.event is Event.EDITED and not has_lines else None,
        f"now at {now.path}:{now.line}" if now and has_moved else None,
        "changed again since" if not now and change.event is not Event.DELETED else None,
    ]
    title = line((change.path + span * has_lines, "bold"), "".join(f"  {each}" for each in facts if each))
    need = Need.ALWAYS if not number else Need.HIGH if number < _HUNKS_FIRST else Need.LOW
    lines = diff_lines(change.removed, change.added)
    removed, added = lines[: len(change.removed)], lines[len(change.removed) :]
    if max(len(removed), len(added)) <= _LINES_FIRST or need is not Need.ALWAYS:
        yield Block([title, *lines, *_omitted(change.omitted_lines)], need, "hunk")
        return
    yield Block([title])
    for side in (removed, added):
        for at, each in enumerate(side):
            yield Block([each], Need.ALWAYS if at < _LINES_FIRST else Need.LOW, "line")
    yield Block(_omitted(change.omitted_lines))


def _omitted(count: int) -> list[Line]:
    return [line((f"   {counted(count, 'more line')}", "dim"))] * bool(count)


def _evidence(report: Bisection) -> Iterator[Block]:
    good, bad = report.last_good, report.first_bad
    if good and bad and report.result is not Result.UNFINISHED:
        before = _short(good) if not report.culprit else "the commit before" if bad.commit else "HEAD"
        sure = f" {_percent(report.confidence)} sure." if report.confidence else ""
        at = f"at {_short(bad)}" if bad.commit else "with your changes"
        text = f"It fails in {bad.failed} of {counted(bad.failed + bad.passed, 'run')} {at}, and in {good.failed} of "
        yield Block([labelled("runs", f"{text}{good.failed + good.passed} at {before}.{sure}")])
        if report.slower_than and good.seconds:
            after = f"{bad.seconds:.2f} s" if bad.seconds else "so long that it was stopped"
            yield Block([labelled("time", f"{good.seconds:.2f} s before, then {after}.")])
    if report.confirmed:
        yield Block([labelled("confirmed", _confirmation(report), "green")])
    if report.caveat:
        yield Block([labelled("caveat", report.caveat, "yellow")])
    if report.carried:
        yield Block([labelled("carried back", listed(report.carried))], Need.HIGH)
    skipped = report.in_the_way if report.result in (Result.RANGE, Result.UNFINISHED) else ()
    for number, (reason, count) in enumerate(by_kind(each.skipped or "" for each in skipped)):
        example = _short(next(each for each in skipped if each.skipped == reason))
        which = f"{count} commits, such as {example}" if count > 1 else example
        need = Need.ALWAYS if not number else Need.HIGH if number < _SKIPS_FIRST else Need.FULL_ONLY
        yield Block([labelled("skipped", f"{which}: {reason}")], need, "reason")


def _confirmation(report: Bisection) -> str:
    count = len(report.hunks)
    these = "this hunk" if count == 1 else f"these {count} hunks"
    share = "the whole change" if count == report.all_hunks else f"of {report.all_hunks}"
    text = f"Reverting {these} ({share}) makes it pass"
    if report.cures is False:
        return f"{text} there. In today's code that is not enough, so later changes play a part."
    is_latest = report.tested and report.first_bad == report.tested[0]
    return f"{text}." if is_latest else f"{text}, there and in today's code." if report.cures else f"{text} there."


def _log(report: Bisection) -> Iterator[Block]:
    for each in report.tested:
        outcome = f"failed {each.failed} of {each.failed + each.passed}"
        outcome, colour = ("skipped", "yellow") if each.skipped else (outcome, "removed" if each.failed else "green")
        spans = (f"{_short(each):<12} ", (f"{outcome:<16}", colour), each.skipped or each.subject)
        yield Block([line(*spans, fit=Fit.CUT)], Need.FULL_ONLY, "tested commit")


def _short(commit: Tested) -> str:
    return commit.commit[:9] if commit.commit else "uncommitted"


def _percent(probability: float) -> str:
    """Never rounded up, and never certain."""
    return f"{min(int(probability * 1000), 999) / 10:g}%"

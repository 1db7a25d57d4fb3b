"""The closed cases whose failure has come back, with which a diagnosis leads."""

from collections.abc import Iterator, Sequence

from sleuth.case.memory.model import Match, Recurrence, Remains
from sleuth.phrasing import listed, shortened
from sleuth.render.markup import code, facts, text
from sleuth.render.screen import Block, Fit, Need, labelled, line
from sleuth.workflows.diagnosis import Diagnosis

_STATES = {
    Remains.UNDONE: "Its fix was undone: the old lines are back in {}.",
    Remains.PARTLY_UNDONE: "Part of its fix was undone: the old lines are back in {}.",
    Remains.REWRITTEN: "The lines of its fix in {} were rewritten or moved since. Check that they still do its work.",
    Remains.IN_PLACE: "Its fix is still in place. So old code ran, the fix misses this path, or the cause is another.",
}


def recurrence_blocks(found: Sequence[Recurrence], diagnosis: Diagnosis | None = None) -> Iterator[Block]:
    for number, each in enumerate(found):
        need, title = Need.FULL_ONLY if number else Need.ALWAYS, _title(each, diagnosis)
        lines = [labelled("recurrence", f"{title}: {each.reason}", "yellow")]
        lines += [line((f"   {state}", "bold")) for state in filter(None, [_state(each)])]
        yield Block(lines, Need.MEDIUM if number else Need.ALWAYS, "recurrence")
        for label, fact in facts_then(each):
            yield Block([line((f"   {label}: ", "dim"), fact, fit=Fit.CUT)], need)
        if each.command:
            yield Block([line(("   see: ", "dim"), each.command, fit=Fit.KEEP)], max(need, Need.MEDIUM))


def recurrence_section(diagnosis: Diagnosis) -> Iterator[str]:
    for each in diagnosis.recurrences:
        yield text(f"This is a recurrence: {described(each, diagnosis)}")
        rows = [(label.capitalize(), text(fact)) for label, fact in facts_then(each)]
        yield facts([*rows, ("Analysis", code(each.command) if each.command else None)])


def described(found: Recurrence, diagnosis: Diagnosis) -> str:
    return f"{_title(found, diagnosis)}; {found.reason}. {_state(found) or ''}".strip()


def likeness(found: Recurrence) -> str:
    how = "the same failure as" if found.match is Match.SAME else "a failure similar to that of"
    return f"{how} case {found.case}, closed {found.closed[:10]}"


def _title(found: Recurrence, diagnosis: Diagnosis | None) -> str:
    which = ""
    if diagnosis and found.failure is not None and len(diagnosis.causes) > 1:
        which = f"{shortened(diagnosis.failures[found.failure].headline(), 60)} is "
    return which + likeness(found)


def _state(found: Recurrence) -> str | None:
    return _STATES[found.fix_state].format(listed(found.changed_files)) if found.fix_state in _STATES else None


def facts_then(found: Recurrence) -> Iterator[tuple[str, str]]:
    if found.cause:
        yield "cause then", found.cause
    if found.fix:
        others = [each for each in found.files if each not in found.fix]
        where = f" ({listed(found.files)})" if len(others) == len(found.files) > 0 else ""
        yield "fix then", found.fix + where + " (noted, not verified)" * (not found.verified)
    if found.regression_test:
        yield "regression test", found.regression_test

"""Evidence from outside the text: a recent change, or the lines that a failing test ran."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array
from sleuth.codebase.index.view import Index
from sleuth.locate.model import Lead
from sleuth.locate.search import Feature, Search

LEADS = "leads.strength"

_MAX_CLAUSES = 2


def features(search: Search) -> Iterator[Feature]:
    index = search.index
    strengths: defaultdict[int, dict[str, float]] = defaultdict(dict)
    lines: dict[int, int] = {}
    for lead in sorted(search.evidence.leads, key=lambda each: -each.strength):
        for unit in _overlapped(index, lead).tolist() if lead.strength > 0 else ():
            strengths[unit].setdefault(lead.reason, min(lead.strength, 1))
            start, end = int(index["unit.start"][unit]), int(index["unit.end"][unit])
            lines.setdefault(unit, lead.line if lead.line and start <= lead.line <= end else max(lead.start, start))
    values = np.zeros(len(index), np.float32)
    for unit, by_reason in strengths.items():
        # Different kinds of lead add up; ten hunks of one commit do not.
        values[unit] = 1 - np.prod([1 - strength for strength in by_reason.values()])

    def explain(unit: int) -> str:
        return " · ".join(list(strengths[unit])[:_MAX_CLAUSES])

    yield Feature(LEADS, values, explain, firm_from=0.6, stated_weight=6, lines=lines, always_said=True)


def _overlapped(index: Index, lead: Lead) -> Array:
    """The units that it touches, but for those that only enclose it."""
    file = index.file_number(lead.path)
    units = index.units_in([] if file is None else [file])
    starts, ends = index["unit.start"][units], index["unit.end"][units]
    touched = (starts <= max(lead.start, lead.end)) & (ends >= lead.start)
    enclosing = np.flatnonzero((starts <= lead.start) & (ends >= lead.end))
    touched[enclosing[:-1]] = False
    found: Array = units[touched]
    return found

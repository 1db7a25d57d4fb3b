"""The catalogue of patterns as text."""

import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from sleuth.phrasing import counted, cut
from sleuth.render.view import View
from sleuth.workflows.patterns import Catalogue, Entry

if TYPE_CHECKING:
    from sleuth.workflows.patterns_learn import Draft

_LABEL_COLUMNS = 12
_CLASS_COLUMNS = 14


def render_patterns(catalogue: Catalogue, view: View) -> str:
    """One pattern in full, or several at a line each; then whatever is broken."""
    entries = catalogue.patterns
    if len(entries) == 1:
        lines = list(_in_full(entries[0], view))
    elif entries:
        counted = f"{len(entries)} of {catalogue.total}" if len(entries) < catalogue.total else str(catalogue.total)
        lines = [*_listed(entries, view), f"{counted} patterns. To see one in full: sleuth patterns {entries[0].name}"]
    else:
        lines = [f"None of the {catalogue.total} patterns mentions that. To list them all: sleuth patterns"]
    return "\n".join([*lines, "", *_problems(catalogue)]).rstrip()


def render_check(catalogue: Catalogue) -> str:
    if not catalogue.problems:
        return f"All {catalogue.checked} patterns match their samples, and none matches its near misses."
    count = len(catalogue.problems)
    return "\n".join([*_problems(catalogue), f"{counted(count, 'problem')}."])


def render_draft(draft: "Draft") -> str:
    """All of it is TOML. It starts with a comment, so that it may follow a last line that has no newline."""
    remarks = [
        f"Drafted from the case {draft.case}, for sleuth-patterns.toml. Read it before you commit it.",
        f"It matches that case's failure: {draft.matched}",
        *draft.notes,
    ]
    return "\n".join([*(f"# {' '.join(each.split())}" for each in remarks), draft.toml])


def _problems(catalogue: Catalogue) -> list[str]:
    return [f"broken: {problem}" for problem in catalogue.problems]


def _listed(entries: tuple[Entry, ...], view: View) -> Iterator[str]:
    columns = max(len(entry.name) for entry in entries)
    for topic, group in groupby(entries, key=lambda entry: entry.topic):
        yield topic
        for entry in group:
            line = f"  {entry.name:<{columns}}  {entry.class_:<{_CLASS_COLUMNS}}  {' '.join(entry.sample[0].split())}"
            yield cut(line, view.width) if view.width else line
        yield ""


def _in_full(entry: Entry, view: View) -> Iterator[str]:
    yield f"{entry.name}  ·  {entry.class_}  ·  {entry.topic}"
    yield ""
    sentences = {"cause": entry.cause, "check": entry.check, "fix": entry.fix, "prevention": entry.prevention}
    for label, sentence in sentences.items():
        lines = textwrap.wrap(sentence, view.width - _LABEL_COLUMNS) if view.width else [sentence]
        yield from _labelled(label, lines)
    yield ""
    texts = {
        "match": entry.match,
        "requires": entry.requires,
        "unless": entry.unless,
        "sample": entry.sample,
        "near miss": entry.near_miss,
    }
    for label, listed in texts.items():
        yield from _labelled(label, [line for text in listed for line in text.split("\n")])


def _labelled(label: str, lines: list[str]) -> Iterator[str]:
    return (f"{'' if index else label:<{_LABEL_COLUMNS}}{line}" for index, line in enumerate(lines))

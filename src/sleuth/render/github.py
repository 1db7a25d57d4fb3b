"""A diagnosis for GitHub Actions: annotations, and the step's summary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from sleuth.codebase.checkout import Checkout
from sleuth.failure.inert import inert
from sleuth.locate.model import Confidence
from sleuth.phrasing import counted
from sleuth.render.debug import render_debug
from sleuth.render.incidents import Incident, incidents, open_suspects, suspect_reason, suspect_title
from sleuth.render.markdown import render_markdown
from sleuth.render.markup import fenced
from sleuth.render.terminal import render_terminal
from sleuth.render.view import View
from sleuth.render.workflow_commands import command, defused
from sleuth.workflows.debug.model import DebugReport
from sleuth.workflows.diagnosis import Diagnosis

MOST_OF_A_LEVEL = 10
"""In one step. The runner drops the rest without a word."""
MOST_SUMMARY_BYTES = 1 << 20
"""In one step. Past it the runner shows none of the summary."""

# GitHub counts UTF-16 code units.
_MOST_MESSAGE_UNITS = 4000
_MOST_TITLE_UNITS = 250
_MOST_SUSPECTS = 3


def render_github(diagnosis: Diagnosis, checkout: Checkout, view: View) -> str:
    """The terminal's report for the log, then the annotations."""
    found = incidents(diagnosis, checkout.repository)
    report = render_debug(diagnosis, view) if isinstance(diagnosis, DebugReport) else render_terminal(diagnosis, view)
    lines = [
        defused(report),
        *_failures("error", [each for each in found if not each.passed_on_retry], checkout),
        *_failures("warning", [each for each in found if each.passed_on_retry], checkout),
        *islice(chain(_causes(diagnosis, checkout), _suspects(diagnosis, checkout)), MOST_OF_A_LEVEL),
    ]
    return "\n".join(lines)


def render_summary(diagnosis: Diagnosis, view: View, room: int) -> bytes:
    """The Markdown report in at most `room` bytes; nothing if not even its first section fits."""
    sections = render_markdown(diagnosis, view).split("\n\n## ")
    if isinstance(diagnosis, DebugReport):
        sections.insert(1, f"Investigation\n\n{fenced(render_debug(diagnosis, replace(view, colour=False)))}")
    for kept in range(len(sections), 1, -1):
        left = len(sections) - kept
        note = f"\n\nGitHub's limit on a summary left no room for {counted(left, 'more section')}." * bool(left)
        # The blank line ends a paragraph or a table that the step wrote before.
        text = "\n\n" + "\n\n## ".join(sections[:kept]) + note + "\n"
        if len(data := text.encode(errors="replace")) <= room:
            return data
        if view.full or view.explain:
            hint = b"\nGitHub's limit on a summary left no room for the full report.\n"
            brief = render_summary(diagnosis, replace(view, full=False, explain=False), room - len(hint))
            return brief and brief + hint
    return b""


def _failures(level: str, found: Sequence[Incident], checkout: Checkout) -> Iterator[str]:
    shown = found if len(found) <= MOST_OF_A_LEVEL else found[: MOST_OF_A_LEVEL - 1]
    for each in shown:
        path, line = (checkout.path_of(each.place.path), each.place.line) if each.place else (None, None)
        yield _annotation(level, each.headline, "\n".join((each.headline, *each.facts)), path, line)
    if rest := found[len(shown) :]:
        title = f"{counted(len(rest), 'more distinct failure')}, past GitHub's limit on annotations"
        rows = (_place_before(each, checkout) + each.headline for each in rest)
        yield _annotation(level, title, "\n".join((f"{title}:", *rows)), None, None)


def _place_before(incident: Incident, checkout: Checkout) -> str:
    if (place := incident.place) is None:
        return ""
    return checkout.path_of(place.path) + (f":{place.line}: " if place.line else ": ")


def _causes(diagnosis: Diagnosis, checkout: Checkout) -> Iterator[str]:
    """At the hunks that still stand."""
    for finding in diagnosis.findings if isinstance(diagnosis, DebugReport) else ():
        for hunk in finding.culprit.hunks if finding.culprit else ():
            if hunk.now:
                title = f"Confirmed cause of {finding.test or finding.symptom}"
                yield _annotation("notice", title, finding.summary, checkout.path_of(hunk.now.path), hunk.now.line)


def _suspects(diagnosis: Diagnosis, checkout: Checkout) -> Iterator[str]:
    """A suspect of low confidence is too often wrong to be shown beside someone's code."""
    for rank, each in enumerate(open_suspects(diagnosis)[:_MOST_SUSPECTS], 1):
        if each.confidence is not Confidence.LOW:
            title = suspect_title(rank, each)
            yield _annotation(
                "notice", title, f"{title}\n{suspect_reason(each)}", checkout.path_of(each.path), each.line
            )


def _annotation(level: str, title: str, message: str, path: str | None, line: int | None) -> str:
    title = _within(defused(inert(title)), _MOST_TITLE_UNITS)
    return command(level, _within(defused(inert(message)), _MOST_MESSAGE_UNITS), file=path, line=line, title=title)


def _within(text: str, most: int) -> str:
    units = text.encode("utf-16-le")
    return text if len(units) <= 2 * most else units[: 2 * most - 2].decode("utf-16-le", "ignore") + "…"

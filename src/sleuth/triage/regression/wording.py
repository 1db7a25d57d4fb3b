"""The sentences of a failed test's account. Whatever they quote from the repository is redacted here."""

from collections.abc import Sequence

from sleuth.codebase.changes.differences import Differences
from sleuth.codebase.changes.patch import Event
from sleuth.codebase.changes.variables import with_current_names
from sleuth.codebase.quoting import Quoter
from sleuth.failure.model import Failure
from sleuth.phrasing import cut, shortened
from sleuth.triage.regression.model import Change, Fix, Mode
from sleuth.triage.regression.recent import Suspected
from sleuth.triage.regression.symptoms import has_values
from sleuth.triage.regression.ties import holds

_QUOTED_LINES = 6
_QUOTED_CHARS = 160

_MECHANISMS = {
    Mode.ASSERTION_MISMATCH: "so the test now gets another value",
    Mode.SETUP_ERROR: "so the test can no longer be set up",
    Mode.ENVIRONMENTAL: "so the test now depends on something that is not there",
    Mode.SELECTOR_BREAKAGE: "so the selector no longer matches",
    Mode.TIMING_LOGIC: "so the work no longer fits the time allowed",
    Mode.UNCLASSIFIED: "which may be what raises the error",
}


def shown_change(suspected: Suspected, differences: Differences, quoter: Quoter) -> Change:
    """The hunk from the line that matters on, taken from whole redacted files, since a secret may span lines."""
    hunk = suspected.tied.hunk
    skipped = max(suspected.line - hunk.start, 0) if hunk.added else 0
    old_skipped = skipped if len(hunk.removed) == len(hunk.added) else 0
    old = quoter.text(differences.old_text(hunk)).split("\n") if hunk.removed else []
    removed = old[hunk.old_start - 1 + old_skipped : hunk.old_start - 1 + len(hunk.removed)][:_QUOTED_LINES]
    added = quoter.lines(hunk.path)[hunk.start - 1 + skipped : hunk.start - 1 + len(hunk.added)][:_QUOTED_LINES]
    clauses = dict.fromkeys(tie.clause for tie in suspected.tied.ties)
    return Change(
        path=hunk.path,
        start=suspected.line,
        end=max(hunk.end, suspected.line) if hunk.added else suspected.line,
        removed=tuple(_short(line, strip=False) for line in removed),
        added=tuple(_short(line, strip=False) for line in added),
        omitted_lines=len(hunk.removed) + len(hunk.added) - len(removed) - len(added),
        commit=suspected.commit.hash if suspected.commit else None,
        subject=quoter.text(suspected.commit.subject) if suspected.commit else None,
        reason=quoter.text(" · ".join(clauses)),
    )


def hypothesis(failure: Failure, mode: Mode, changes: Sequence[Change], window: str | None, quoter: Quoter) -> str:
    opening = _opening(failure, quoter)
    if not changes:
        searched = f"No relevant hunk is in {quoter.text(window)}" if window else "There is no history to compare with"
        return f"{opening} {searched}, so confidence is low and no fix is proposed."
    change = changes[0]
    return f"{opening} {_maker(change)} {_what(change)}, {_MECHANISMS[mode]}."


def of_a_new_check(failure: Failure, check: Change, lead: Change | None, quoter: Quoter) -> str:
    """`lead` is a change to the code that is no later than the check."""
    told = f"{_opening(failure, quoter)} {_maker(check)} {_what(check)}, so the check is new and may never have passed."
    return f"{told} {_maker(lead)} {_what(lead)}, which may be the fault that it shows." if lead else told


def _opening(failure: Failure, quoter: Quoter) -> str:
    return f"{failure.test or 'The test'} fails{_at(failure, quoter)} with `{_short(failure.headline())}`."


def _maker(change: Change) -> str:
    return f'Commit {change.commit[:7]} "{change.subject}"' if change.commit else "An uncommitted change"


def fix_for(failure: Failure, suspected: Suspected, change: Change, quoter: Quoter, *, alone: bool) -> Fix:
    hunk = suspected.tied.hunk
    if hunk.event is Event.RENAMED and (stale := _stale_use(failure, hunk.old_path, quoter)):
        told = quoter.text(f"name {hunk.path} here, which is where {hunk.old_path} went")
        return Fix(path=stale[0], line=stale[1], change=told, why_minimal="It changes one name, and keeps the move.")
    before, after = _first(change.removed), _first(change.added)
    before = with_current_names(before, after, quoter.lines(hunk.path))
    size = max(len(hunk.removed), len(hunk.added))
    more = f", with the rest of this {size}-line hunk" if size > 1 else ""
    texts = {
        Event.DELETED: "restore this file, or stop depending on it",
        Event.RENAMED: f"point what still uses {quoter.text(hunk.old_path)} at this file",
        Event.ADDED: f"correct `{after}` in this new file",
        Event.EDITED: (
            f"restore `{before}`{more}" if before else f"take out `{after}`{more}" if after else "restore it"
        ),
    }
    reach = "one hunk" if alone else "the most closely tied hunk; other files changed with it"
    return Fix(
        path=change.path,
        line=suspected.line,
        change=texts[hunk.event],
        why_minimal=f"It touches {reach}, and leaves the test's assertions as they are.",
    )


def _stale_use(failure: Failure, old_path: str, quoter: Quoter) -> tuple[str, int] | None:
    """The frame whose line still names a file that has moved."""
    stem = old_path.rpartition("/")[2].partition(".")[0]
    places = ((frame.path, frame.line) for frame in failure.all_frames() if frame.path and frame.line)
    return next(((path, line) for path, line in places if holds(quoter.lines(path)[line - 1 : line], stem)), None)


def question(failure: Failure, mode: Mode, *, in_test: bool) -> str:
    if mode is Mode.SELECTOR_BREAKAGE:
        return "Was the markup meant to change? If so, keep it and point the test's selector at the new name."
    lead = "The test itself changed" if in_test else "The change looks intended"
    if not has_values(failure):
        return f"{lead}. Is the test or the code right?"
    expected, actual = _short(failure.expected or ""), _short(failure.actual or "")
    return f"{lead}. The test expects {expected} and the code gives {actual}: which is meant?"


def bug_report(failure: Failure, told: str, changes: Sequence[Change], rerun: str | None) -> str:
    values = [f"Expected: {failure.expected}", f"Actual: {failure.actual}"] if has_values(failure) else []
    return "\n".join(
        [
            f"Title: {failure.test or 'A test'} fails: {_short(failure.headline())}",
            f"To reproduce: {rerun or 'run ' + (failure.test or 'the test')}",
            *(values or ["Expected: the test passes", f"Actual: {_short(failure.headline())}"]),
            f"Suspected cause, not yet confirmed: {told}",
            "Changes involved:",
            *(f"- {change.path}:{change.start}: {change.reason}" for change in changes),
        ]
    )


def _at(failure: Failure, quoter: Quoter) -> str:
    origin = failure.origin
    if not origin or not origin.line:
        return ""
    line = _first(quoter.lines(origin.path)[origin.line - 1 : origin.line])
    return f" at {origin.path}:{origin.line}" + (f", `{line}`," if line else "")


def _what(change: Change) -> str:
    before, after, place = _first(change.removed), _first(change.added), f"{change.path}:{change.start}"
    if before and after:
        return f"changed `{before}` to `{after}` at {place}"
    if before or after:
        return f"{'removed' if before else 'added'} `{before or after}` at {place}"
    return f"changed {change.path} ({change.reason})"


def _first(lines: Sequence[str]) -> str:
    return next((_short(line) for line in lines if line.strip()), "")


def _short(text: str, *, strip: bool = True) -> str:
    return (shortened if strip else cut)(text, _QUOTED_CHARS)

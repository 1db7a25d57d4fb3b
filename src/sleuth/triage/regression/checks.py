"""Tells a check that is new from a change that broke one. A new check shows a fault, and is never its cause."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sleuth.codebase.changes.patch import Event, Hunk
from sleuth.codebase.changes.substance import changed_tokens
from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.failure.model import Failure, Phase
from sleuth.triage.regression.scope import Scope, Stretch
from sleuth.triage.regression.ties import holds

_MOST_LINES = 200
_CASE_NAME = re.compile(r"\[(.{1,200})\]$|^Test\w++/(.{1,200})$")
_WRITTEN = re.compile(r"""(?<!\w)["']([^"'\n]{1,80})["']|(?<![\w.])(-?\d++(?:\.\d++)?)""")


def new_check(failure: Failure, hunks: Sequence[Hunk], scope: Scope) -> Hunk | None:
    """The one new line that is the failing test, the line on which it failed, or the case of a table that it ran."""
    test = scope.test
    if test is None or failure.phase in (Phase.SETUP, Phase.TEARDOWN):
        return None
    if scope.paths <= {each.path for each in hunks if each.event is Event.ADDED}:
        # The test is no newer than any code that it runs.
        return None
    own = [each for each in hunks if each.path == test.path and each.added]
    failing = [frame.line or 0 for frame in scope.frames if frame.path == test.path]
    # With no frame in it, a test is new if its first and last lines are.
    whole = [test.end] if any(_is_new(each, test.start) for each in own) else []
    for line in [each for each in failing if test.start <= each <= test.end] or whole:
        if hunk := next((each for each in own if _is_new(each, line)), None):
            return _only(hunk, line)
    tables = (each for each in hunks if each in own or _is_test_data(each))
    return next(filter(None, (_new_case(failure, each, test, scope) for each in tables)), None)


def is_in_the_test(hunk: Hunk, test: Stretch | None) -> bool:
    """As opposed to a fixture or a helper, which can break a test as the product's code can."""
    if test is None or hunk.path != test.path or test.start == test.end:
        return False
    return hunk.start <= test.end and test.start <= hunk.end


def _is_new(hunk: Hunk, line: int) -> bool:
    """The first of a hunk's lines are taken to replace those that it removes."""
    return hunk.start + len(hunk.removed) <= line <= hunk.end


def _is_test_data(hunk: Hunk) -> bool:
    return hunk.event is Event.EDITED and kind_of(hunk.path) is FileKind.TEST and not language_of(hunk.path)


def _new_case(failure: Failure, hunk: Hunk, test: Stretch, scope: Scope) -> Hunk | None:
    """An added row that holds what the test's own name does, as in `test_parse[1,000]` or `TestParse/no_sign`."""
    named = _CASE_NAME.search(failure.test or "")
    went, came = changed_tokens(hunk)
    if named is None or went or not (is_in_the_test(hunk, test) or not scope.is_in_a_function(hunk)):
        return None
    name = named[1] or named[2]
    parts = {name, name.replace("_", " "), *name.split("-")}
    for line, text in enumerate(hunk.added[:_MOST_LINES], hunk.start):
        values = {"".join(each) for each in _WRITTEN.findall(text[:1_000])} & parts
        if any(f'"{each}"' in came or not holds(hunk.removed, each) for each in values):
            return _only(hunk, line)
    return None


def _only(hunk: Hunk, line: int) -> Hunk:
    return replace(hunk, event=Event.EDITED, start=line, removed=(), added=(hunk.added[line - hunk.start],))

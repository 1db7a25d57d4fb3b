"""A version that does not load prints neither what --fails-if nor what --passes-if looks for. That says nothing."""

import re
from collections.abc import Callable, Iterator

from sleuth.failure.fingerprint import stable_text
from sleuth.failure.model import Failure, Kind
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Ground
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Attempt

_IMPORT = re.compile(r"ImportError|ModuleNotFoundError|LoadError|Cannot find (?:module|package)|does not provide an ex")
_SYNTAX = re.compile(r"SyntaxError|IndentationError|TabError|Syntax error|syntax error")


def load_error(recipe: Recipe, attempt: Attempt, first: Attempt, has_changed: Callable[[str], bool]) -> Failure | None:
    """The error that kept `attempt` from getting as far as `first`, if it was judged by output that it lacks.

    `has_changed` tells whether a file differs between their versions. To refuse an unchanged input may be what a good
    compiler does.
    """
    judgement = attempt.judgement
    if recipe.fails_if is None:
        is_by_absence = recipe.passes_if is not None and judgement.ground is Ground.OUTPUT
    else:
        is_by_absence = recipe.passes_if is None and judgement.outcome is Outcome.PASSED
    if not is_by_absence or not attempt.trial.record.finished.status:
        return None
    known = {stable_text(each.headline()) for each in first.trial.reading.failures}
    return next((each for each in _errors(attempt, has_changed) if stable_text(each.headline()) not in known), None)


def _errors(attempt: Attempt, has_changed: Callable[[str], bool]) -> Iterator[Failure]:
    for each in (each for each in attempt.trial.reading.failures if not each.test):
        is_refused = each.kind is Kind.COMPILE or _SYNTAX.search(each.headline())
        if _IMPORT.search(each.headline()) or (is_refused and each.origin and has_changed(each.origin.path)):
            yield each

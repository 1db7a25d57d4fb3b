"""The evidence that an investigation of this class needs, and that the input lacks."""

import re

from sleuth.failure.model import Kind
from sleuth.triage.intake import Intake
from sleuth.triage.routes import BOTH_VALUES, ENVIRONMENT, EXACT_ERROR, FULL_TRACE, LAST_GOOD, STEPS, UNIVERSAL, Route

_SEARCHED_CHARS = 30_000


def missing_evidence(route: Route, intake: Intake, *, good_is_known: bool) -> tuple[str, ...]:
    """What every investigation needs comes first."""
    failures = intake.failures
    read = {
        EXACT_ERROR: intake.was_run or bool(failures),
        ENVIRONMENT: intake.was_run,
        STEPS: intake.was_run or any(each.kind is not Kind.CRASH for each in failures),
        LAST_GOOD: good_is_known,
        FULL_TRACE: any(each.frames for each in failures),
        BOTH_VALUES: any(each.expected is not None for each in failures),
    }
    text = intake.text[:_SEARCHED_CHARS].lower()
    return tuple(
        need.what
        for need in (*UNIVERSAL, *route.needs)
        if not read.get(need) and not re.search(need.shown_by, text, re.MULTILINE)
    )

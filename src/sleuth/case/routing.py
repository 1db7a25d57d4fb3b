"""What follows from a case's class as it now stands, which after `reclassify` is no longer the diagnosed one."""

import re

from sleuth.case.entries import Diagnosed, Noted, Topic
from sleuth.case.state import Case
from sleuth.triage.model import FailureClass, Handoff
from sleuth.triage.routes import BOTH_VALUES, FULL_TRACE, ROUTES, UNIVERSAL, Route
from sleuth.triage.severity import UNSTATED


def handoff_text(handoff: Handoff) -> str:
    return f"{handoff.to}, {handoff.when}. {handoff.step}"


def technique_of(case: Case, found: Diagnosed) -> str | None:
    route = _other_route(case, found)
    return route.technique if route else found.technique


def severity_of(case: Case) -> str | None:
    """A later run does not see the words, or the flag, that stated the impact."""
    given = [each.severity for each in case.all(Diagnosed) if each.severity]
    return next((each for each in reversed(given) if not each.endswith(UNSTATED)), given[-1] if given else None)


def missing_evidence(case: Case, found: Diagnosed) -> tuple[str, ...]:
    """Without what a note has supplied since."""
    route, failure = _other_route(case, found), found.failure or {}
    missing = found.missing
    if route:
        read = {FULL_TRACE: bool(failure.get("frames")), BOTH_VALUES: failure.get("expected") is not None}
        unread = (each for each in route.needs if not (read.get(each) or _shows(each.shown_by, case.symptom or "")))
        missing = (*(each.what for each in UNIVERSAL if each.what in missing), *(each.what for each in unread))
    notes = "\n".join(each.text for each in case.all(Noted) if each.topic is Topic.OBSERVATION)
    needs = (*UNIVERSAL, *(need for each in ROUTES.values() for need in each.needs))
    supplied = {each.what for each in needs if notes and each.what in missing and _shows(each.shown_by, notes)}
    return tuple(each for each in missing if each not in supplied)


def prevention_of(case: Case) -> tuple[str, ...]:
    """That of the known error which was diagnosed, for as long as the case has that error's class."""
    found = case.last(Diagnosed)
    return found.prevention if found and found.failure_class == case.failure_class else ()


def handoffs_of(case: Case) -> tuple[str, ...]:
    by_class = {class_.value: handoff_text(route.handoff) for class_, route in ROUTES.items() if route.handoff}
    others = (text for each in case.all(Diagnosed) for text in each.handoffs if text not in by_class.values())
    return tuple(dict.fromkeys(filter(None, (*others, by_class.get(case.failure_class)))))


def _other_route(case: Case, found: Diagnosed) -> Route | None:
    is_other = case.failure_class != found.failure_class and case.failure_class in ROUTES
    return ROUTES[FailureClass(case.failure_class)] if is_other else None


def _shows(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text.lower(), re.MULTILINE))

"""Puts the class, the route, the severity and the advice together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.kinds import language_of
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Kind
from sleuth.locate.budget import Suspect
from sleuth.locate.model import Confidence
from sleuth.triage import routes
from sleuth.triage.classify import Classification, classify
from sleuth.triage.compounds import compounds
from sleuth.triage.evidence import missing_evidence
from sleuth.triage.experiments import Setting, experiments
from sleuth.triage.first_step import first_step
from sleuth.triage.handover import Handover
from sleuth.triage.intake import Intake
from sleuth.triage.language.phrases import find
from sleuth.triage.model import Advice, Compound, FailureClass, Handoff, Severity, Shape, Triage
from sleuth.triage.places import is_worth_comparing, unset_variable
from sleuth.triage.rerun import rerun_of
from sleuth.triage.severity import ESCALATION, assess
from sleuth.triage.stages import WATCHED_LANGUAGES, stages

_SYNTAX_ERROR = re.compile(r"(?:Syntax|Indentation|Tab|Parse) ?[eE]rror$")
_STRUCTURAL = re.compile(r"circular|cycl")
_MEMORY = re.compile(r"memory|\b(?:oom|heap|rss|ram)", re.IGNORECASE)


def triage(
    intake: Intake,
    advice: Sequence[Advice],
    suspects: Sequence[Suspect],
    repository: Repository,
    timeline: GitTimeline,
    severity: Severity | None,
) -> Triage:
    failure = intake.lead_failure
    own_advice = [each for each in advice if each.failure == intake.lead]
    found = classify(intake, own_advice)
    suspect = next(iter(suspects), None)
    rerun = rerun_of(failure, repository, was_run=intake.was_run) if failure else None
    handover = intake.handover or (rerun.handover if rerun else None)
    shapes = tuple(compounds(intake.failures, intake.causes, intake.remarks))
    folder = rerun.folder if rerun and not intake.handover else repository.here()
    watched = stages(suspects, repository, folder) if found.class_ in routes.DATA_FLOW else ()
    setting = _setting(found, intake, own_advice, handover, shapes, suspects, watched, repository, timeline)
    route = _route(setting, intake)
    severity, reason = assess(severity, intake.sentences, has_failure=failure is not None)
    return Triage(
        failure=intake.lead,
        class_=found.class_,
        signals=found.signals,
        against=found.against,
        runner_up=found.runner_up,
        category=route.category,
        level=_level(found.class_, suspects, intake),
        technique=first_step(route, setting, own_advice, rerun, suspect),
        missing_evidence=missing_evidence(route, intake, good_is_known=timeline.knows_good),
        severity=severity,
        severity_reason=reason,
        escalation=ESCALATION[severity],
        compounds=shapes,
        handoffs=(*_handoffs(route, severity, own_advice), *_for_a_person(intake)),
        advice=tuple(advice),
        experiments=experiments(setting),
    )


def _setting(
    found: Classification,
    intake: Intake,
    advice: Sequence[Advice],
    handover: Handover | None,
    shapes: Sequence[Compound],
    suspects: Sequence[Suspect],
    watched: tuple[str, ...],
    repository: Repository,
    timeline: GitTimeline,
) -> Setting:
    failure = intake.lead_failure
    languages = (failure.language if failure else None, *(language_of(each.path) for each in suspects[:1]))
    language = next((each for each in languages if each and each != "unknown"), None)
    is_ghost = any(each.shape is Shape.ENVIRONMENT_GHOST for each in shapes)
    return Setting(
        class_=found.class_,
        repository=repository,
        handover=handover,
        timeline=timeline,
        was_run=intake.was_run,
        has_failure=failure is not None,
        is_profiled=language is None or language in WATCHED_LANGUAGES,
        is_about_memory=language == "python" and any(_MEMORY.search(each.quote) for each in found.signals),
        depends_on_the_place=is_ghost,
        is_worth_comparing=is_worth_comparing(intake, advice, depends_on_the_place=is_ghost),
        unset_variable=unset_variable(intake, advice),
        stages=watched,
    )


def _route(setting: Setting, intake: Intake) -> routes.Route:
    class_, failure = setting.class_, intake.lead_failure
    route = routes.ROUTES[class_]
    if class_ is FailureClass.CONFIGURATION and not setting.is_worth_comparing:
        return routes.ONE_SETTING
    if class_ is FailureClass.TOOLING and failure and _is_bad_syntax(failure):
        return routes.DOES_NOT_COMPILE
    if class_ is FailureClass.RUNTIME_CRASH and not any(each.frames for each in intake.failures):
        return replace(route, action=routes.GET_A_STACK, can_be_handed_over=False)
    if class_ is FailureClass.UNCLASSIFIED and intake.was_run:
        return replace(route, action=routes.MAKE_IT_SPEAK)
    return route


def _is_bad_syntax(failure: Failure) -> bool:
    return failure.kind is Kind.COMPILE or bool(_SYNTAX_ERROR.search(failure.error_type or ""))


def _level(class_: FailureClass, suspects: Sequence[Suspect], intake: Intake) -> int:
    """Localized means that the first suspect is a confident one, or is where the error was raised."""
    if class_ is FailureClass.UNCLASSIFIED:
        return 0
    if not suspects:
        return 1
    first, failure = suspects[0], intake.lead_failure
    raised_there = failure is not None and _was_raised_in(failure, first)
    is_passed = failure is not None and any(_holds(first, each.path, each.line) for each in failure.all_frames())
    if not is_passed and not raised_there and any(_was_raised_in(each, first) for each in intake.failures):
        # It is another failure that is localized.
        return 1
    sure = first.confidence is Confidence.HIGH or (raised_there and first.confidence is Confidence.MEDIUM)
    return 2 if sure else 1


def _was_raised_in(failure: Failure, suspect: Suspect) -> bool:
    return failure.origin is not None and _holds(suspect, failure.origin.path, failure.origin.line)


def _holds(suspect: Suspect, path: str | None, line: int | None) -> bool:
    return path == suspect.path and suspect.start <= (line or 0) <= suspect.end


def _for_a_person(intake: Intake) -> Iterator[Handoff]:
    for hit in find("people", [each for each in intake.sentences if each.by_person]):
        handoff = routes.BEYOND_EXPERIMENTS[hit.rule.label]
        if not hit.denied:
            yield replace(handoff, when=f'{handoff.when}, since {hit.rule.meaning} ("{hit.quote}")')


def _handoffs(route: routes.Route, severity: Severity, advice: Sequence[Advice]) -> Iterator[Handoff]:
    if severity in (Severity.SEV1, Severity.SEV2):
        yield routes.INCIDENT
    if route.handoff:
        yield route.handoff
    if any(_STRUCTURAL.search(each.pattern) for each in advice):
        yield routes.ARCHITECTURE

"""The techniques that Sleuth can perform on a failure, each with the command that starts it."""

from collections.abc import Iterator
from pathlib import PurePath

from sleuth.codebase.changes.window import Timeline
from sleuth.triage.handover import Handover, in_folder
from sleuth.triage.model import FailureClass, Technique
from sleuth.triage.shell import command


def experiments(class_: FailureClass, handover: Handover | None, timeline: Timeline) -> tuple[Technique, ...]:
    """The one that suits the class comes first."""
    own = list(_for_the_class(class_, handover, timeline))
    if class_ is FailureClass.INTEGRATION and not own:
        own.append(_comparing_recordings())
    found = (*own, *_for_any_class(handover, timeline))
    return tuple(each for each in found if each and each.command)


def own_experiment(class_: FailureClass, handover: Handover | None, timeline: Timeline) -> Technique | None:
    """The one that performs the class's technique, if there is one."""
    return next((each for each in _for_the_class(class_, handover, timeline) if each.command), None)


def flaky_search(handover: Handover) -> Technique:
    action = "Measure how often it fails, and vary the order, seeds, time zone, locale and load to find why."
    return Technique(name="flaky search", cost="2-10 min", action=action, command=handover.to("flaky"))


def bisection(handover: Handover | None, timeline: Timeline) -> Technique | None:
    if handover is None or handover.build or not timeline.has_commits:
        return None
    action = "Find the commit and the hunk that brought it, and confirm that by reverting the hunk."
    return Technique(name="bisection", cost="3-10 min", action=action, command=handover.to("bisect", *_good(timeline)))


def _for_the_class(class_: FailureClass, handover: Handover | None, timeline: Timeline) -> Iterator[Technique]:
    if class_ is FailureClass.TIMING_RACE and handover:
        yield flaky_search(handover)
    if class_ is FailureClass.PERFORMANCE and handover and handover.can_be_profiled:
        action = "See what got slower." if timeline.knows_good else "See which functions take the time."
        yield Technique(
            name="profiling", cost="1-5 min", action=action, command=handover.to("profile", *_good(timeline))
        )
    if class_ is FailureClass.INTEGRATION and (
        probing := _boundary_probing(handover) if handover else _comparing_recordings()
    ):
        yield probing
    if class_ is FailureClass.CONFIGURATION:
        action = "Save this where it works. Then `sleuth env env.json`, where it fails, ranks what differs."
        line = command("sleuth", "env", "--output", "env.json")
        yield Technique(name="differential comparison", cost="2-5 min", action=action, command=line)


def _boundary_probing(handover: Handover) -> Technique | None:
    """Only curl can be told to record its exchange. A service that Sleuth started is no longer there to ask."""
    program, *arguments = handover.command
    if PurePath(program).stem != "curl" or {"--serve", "--setup", "--reset"} & set(handover.options):
        return None
    recording = in_folder(handover.folder, (program, "-sSv", *arguments))
    action = "Record the exchange and check it. Add a recording that works, or --schema, to see what differs."
    line = recording and f"{recording} 2>&1 | sleuth boundary -"
    return Technique(name="boundary probing", cost="5-10 min", action=action, command=line)


def _comparing_recordings() -> Technique:
    action = "Save what one side sent and the other received (HAR, curl -v, JSON); `sleuth boundary A B` compares them."
    line = command("sleuth", "boundary", "--help")
    return Technique(name="boundary probing", cost="5-10 min", action=action, command=line)


def _for_any_class(handover: Handover | None, timeline: Timeline) -> Iterator[Technique | None]:
    if handover and handover.input_file:
        action = "Find the smallest input that fails the same way."
        words = tuple("{}" if each == handover.input_file else each for each in handover.command)
        line = Handover(command=words, options=handover.options).to("reduce", handover.input_file)
        yield Technique(name="reduction", cost="1-10 min", action=action, command=line)
    yield bisection(handover, timeline)


def _good(timeline: Timeline) -> tuple[str, ...]:
    return ("--good", timeline.good[:12]) if timeline.good else ()

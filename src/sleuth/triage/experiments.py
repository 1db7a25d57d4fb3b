"""The techniques that Sleuth can perform on a failure, each with the command that starts it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.repository import Repository
from sleuth.triage.handover import Handover, in_folder, with_placeholder
from sleuth.triage.model import FailureClass, Technique
from sleuth.triage.routes import DATA_FLOW
from sleuth.triage.shell import command


@dataclass(frozen=True, slots=True, kw_only=True)
class Setting:
    """What decides which techniques can be performed."""

    class_: FailureClass
    repository: Repository
    handover: Handover | None
    timeline: GitTimeline
    was_run: bool
    has_failure: bool
    is_profiled: bool
    """Its code is not known to be in a language that has no profiler here."""
    is_about_memory: bool
    """Set only where the memory can be profiled."""
    depends_on_the_place: bool
    is_worth_comparing: bool
    """There may be a place where it works, and the input does not say what differs there."""
    unset_variable: str | None
    stages: tuple[str, ...]
    """The lines and names to watch."""


def experiments(setting: Setting) -> tuple[Technique, ...]:
    """The one that suits the class comes first, and the one that does them all comes last."""
    own = list(_for_the_class(setting))
    if setting.class_ is FailureClass.INTEGRATION and not own:
        own.append(_comparing_recordings())
    if setting.depends_on_the_place and _comparing_environments() not in own:
        own.append(_comparing_environments())
    found = (*own, *_for_any_class(setting.handover, setting.timeline), investigation(setting.handover))
    return tuple(each for each in found if each and each.command)


def own_experiment(setting: Setting) -> Technique | None:
    """The one that performs the class's technique, if there is one."""
    return next((each for each in _for_the_class(setting) if each.command), None)


def investigation(handover: Handover | None) -> Technique | None:
    line = handover.to("debug") if handover and not handover.build else None
    action = "Run the experiments that the evidence calls for, and search for a fix."
    return Technique(name="whole investigation", cost="1-15 min", action=action, command=line) if line else None


def profile_options(setting: Setting) -> tuple[str, ...]:
    return ("--memory",) if setting.is_about_memory else _good(setting.timeline)


def flaky_search(handover: Handover) -> Technique:
    action = "Measure how often it fails, and vary the order, seeds, time zone, locale and load to find why."
    return Technique(name="flaky search", cost="2-10 min", action=action, command=handover.to("flaky"))


def bisection(handover: Handover | None, timeline: GitTimeline) -> Technique | None:
    if handover is None or handover.build or not timeline.can_be_bisected:
        return None
    action = "Find the commit and the hunk that brought it, and confirm that by reverting the hunk."
    return Technique(name="bisection", cost="3-10 min", action=action, command=handover.to("bisect", *_good(timeline)))


def _for_the_class(setting: Setting) -> Iterator[Technique]:
    class_, handover = setting.class_, setting.handover
    if class_ is FailureClass.TIMING_RACE and handover:
        yield flaky_search(handover)
    if class_ is FailureClass.PERFORMANCE and handover and handover.can_be_profiled:
        action = "See what got slower." if setting.timeline.knows_good else "See which functions take the time."
        action = "See which functions hold the memory." if setting.is_about_memory else action
        line = handover.to("profile", *profile_options(setting))
        yield Technique(name="profiling", cost="1-5 min", action=action, command=line)
    if class_ in DATA_FLOW and setting.stages and handover and _can_be_watched(handover):
        action = "See what the suspect is given and what it makes of that, and find the first value that is wrong."
        line = handover.to("probes", "watch", *setting.stages)
        yield Technique(name="data-flow tracing", cost="1-5 min", action=action, command=line)
    if class_ is FailureClass.INTEGRATION and (
        probing := _boundary_probing(handover) if handover else _comparing_recordings()
    ):
        yield probing
    if class_ is FailureClass.CONFIGURATION and setting.is_worth_comparing:
        yield _comparing_environments()


def _can_be_watched(handover: Handover) -> bool:
    """Probes reach only the processes that Sleuth starts."""
    return handover.can_be_profiled or "--serve" in {each.partition("=")[0] for each in handover.options}


def _comparing_environments() -> Technique:
    action = "Save this where it works. Then `sleuth env env.json`, where it fails, ranks what differs."
    line = command("sleuth", "env", "--output", "env.json")
    return Technique(name="differential comparison", cost="2-5 min", action=action, command=line)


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
    action = "Save what one side sent and the other received (HAR, curl -v, JSON); `sleuth boundary` compares them."
    line = command("sleuth", "boundary", "--help")
    return Technique(name="boundary probing", cost="5-10 min", action=action, command=line)


def _for_any_class(handover: Handover | None, timeline: GitTimeline) -> Iterator[Technique | None]:
    if handover and handover.input_file:
        action = "Find the smallest input that fails the same way."
        words = with_placeholder(handover.command, handover.input_file)
        line = Handover(command=words, options=handover.options).to("reduce", handover.input_file)
        yield Technique(name="reduction", cost="1-10 min", action=action, command=line)
    yield bisection(handover, timeline)


def _good(timeline: GitTimeline) -> tuple[str, ...]:
    return ("--good", timeline.good[:12]) if timeline.good else ()

"""The next step of a case."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sleuth.case.commands import shown
from sleuth.case.entries import Applied, Diagnosed, Noted, Opened, Planned, Proposed, Reproduced, Tested, Verified
from sleuth.case.journal import Journal
from sleuth.case.ladder import ROOT_CAUSE, Rung
from sleuth.case.memory.past import past_of
from sleuth.case.memory.quotations import can_be_seen
from sleuth.case.model import Fix
from sleuth.case.plan_places import unfrozen
from sleuth.case.state import Case
from sleuth.case.verdicts import FEWEST_RUNS, SILENT_CONTROL, UNWRITTEN, Ruling, Verdict
from sleuth.codebase.kinds import language_of
from sleuth.codebase.repository import Repository
from sleuth.phrasing import listed
from sleuth.techniques.report import Step
from sleuth.triage.handover import handover_in, in_folder
from sleuth.triage.model import FailureClass, Shape
from sleuth.triage.shell import as_path, command, mention
from sleuth.triage.stages import WATCHED_LANGUAGES

_RECORDING = "sleuth (?:run|flaky|bisect|fix|verify) "

WAYS_TO_REPRODUCE = (
    "a failing test, at a seam that the user's path goes through",
    "a request by curl to a copy (--serve and --ready), not to production",
    "the program on a saved input, with --expected",
    "a script that drives a headless browser",
    "a replay of a captured request or trace",
    "a throwaway harness around the suspect code",
    "a property test or a fuzzer, to search for the input",
    "the old and the new version on one input, to compare or to bisect",
    "for a rare failure: many runs, with --repeat or `sleuth flaky`",
    "a script that prompts a person for each step, as a last resort",
    "failing all these: ask for access, a captured artefact, or leave to add logging",
)


def next_step(
    case: Case, rung: Rung, rulings: Mapping[str, Ruling], fix: Fix | None, repository: Repository
) -> Step | None:
    if case.is_closed:
        return _after_closing(case, repository)
    is_untouched = all(isinstance(each, Opened | Diagnosed) for each in case.since_it_was_opened())
    if case.is_reproduced and case.is_reproduction_old and is_untouched:
        action = "Its runs and verdicts are from before it was closed. Give its command, to see if it fails now."
        return Step(action, reopening(case, repository))
    planned = case.last(Planned)
    is_by_hand = planned is not None and any(each.tag for each in planned.plan.observations.values())
    is_untested = planned is not None and any(name not in rulings for name in planned.plan.hypotheses)
    if is_by_hand and not is_untested and rung.level >= ROOT_CAUSE and (step := probe_removal(repository)):
        return step
    if step := _about_the_fix(case, rung, fix, repository):
        return step
    if not case.is_reproduced and planned is None:
        return toward_a_plan(case, repository)
    if is_untested:
        test = _line(case, repository, "test")
        return _adding_probes(case, repository) if is_by_hand else Step("Run the experiment.", test)
    if rung.level >= ROOT_CAUSE:
        return _toward_a_fix(case, repository)
    if planned is None:
        return toward_a_plan(case, repository)
    return _after_a_test(case, planned, [rulings[name] for name in planned.plan.hypotheses], repository)


def _line(case: Case, repository: Repository, action: str, *words: str) -> str | None:
    return command("sleuth", "case", action, *repository.option(), case.name, *words)


def toward_a_plan(case: Case, repository: Repository) -> Step:
    if not case.is_reproduced:
        opening = mention(repository, "case open", case.name, "-- CMD")
        return Step(f"Give the case a command that shows this very failure: {opening}")
    if line := _freezing_the_draft(case, repository):
        return Step("A plan is drafted. Complete its three rival hypotheses, and freeze it before you test any.", line)
    action = "Write three rival hypotheses before you test any. This starts the plan."
    return Step(action, _line(case, repository, "draft"))


def _freezing_the_draft(case: Case, repository: Repository) -> str | None:
    file = unfrozen(case, Journal(repository.root, case.name))
    return _freezing(case, repository, file) if file else None


def _freezing(case: Case, repository: Repository, file: Path) -> str | None:
    here = Path.cwd().resolve()
    path = as_path(file.relative_to(here).as_posix() if file.is_relative_to(here) else str(file))
    return _line(case, repository, "plan", path)


def _adding_probes(case: Case, repository: Repository) -> Step:
    spec = mention(repository, "case plan", case.name, "--spec")
    return Step(f"Add the probes that `{spec}` describes, then run the experiment.", _line(case, repository, "test"))


def _toward_a_fix(case: Case, repository: Repository) -> Step:
    if any(each.is_finished and not each.options for each in case.since_the_reproduction(Proposed)[-1:]):
        return Step("Sleuth found no fix. Write one, and prove it.", verification(case, repository))
    by_hand = verification(case, repository) or "sleuth verify"
    action = f"Fix the cause and prove that with `{by_hand}`, or let Sleuth look for a fix."
    return Step(action, _with_the_case(case, repository, "fix"))


def _after_a_test(case: Case, planned: Planned, rulings: Sequence[Ruling], repository: Repository) -> Step:
    tested, test = case.last(Tested), _line(case, repository, "test")
    again = _freezing(case, repository, repository.root / planned.file)
    why_void = [each.reason for each in rulings if each.verdict is Verdict.VOID]
    if why_void and tested and not tested.faults and sum(each.failed for each in tested.runs) < FEWEST_RUNS:
        if tested.runs and not any(each.failed or each.passed for each in tested.runs):
            return Step("It ended in another way than the case's failure. Mend that, and test again.", test)
        first = "Bring back the conditions under which it failed, and test" if tested.runs else "Test it"
        return Step(f"{first} again.", test)
    if any(each.endswith(UNWRITTEN) for each in why_void):
        return _adding_probes(case, repository)
    control = planned.plan.observations.get(planned.plan.control or "")
    if control and control.path and not control.tag and any(each.endswith(SILENT_CONTROL) for each in why_void):
        action = f"Move the control from {control.path}:{control.line} to a line that the failing run reaches."
        return Step(f"{action} Then freeze the plan again.", again)
    if why_void:
        return Step("Mend what made it void. If that changes the plan or the code, freeze it again.", again)
    if {each.verdict for each in rulings} == {Verdict.FALSIFIED}:
        line = _freezing_the_draft(case, repository)
        reclassify = mention(repository, "case reclassify", case.name, "CLASS --reason TEXT")
        action = f"Question the class with `{reclassify}`, then write new rivals{' in the draft' * bool(line)}."
        return Step(action, line or _line(case, repository, "draft"))
    if planned.skips or not case.is_reproduced:
        return Step("Meet the gate that was skipped, and freeze the plan again.", again)
    return Step("Add an observation that separates those that stand, and freeze it.", again)


def probe_removal(repository: Repository) -> Step | None:
    """A probe in a test needs its helper, which the old code lacks, and so keeps a fix from being proved."""
    from sleuth.probes.written import calls_in

    if all(each.is_neutral for each in calls_in(repository)):
        return None
    action = "Take out the hand-written probes before you prove the fix and close the case."
    return Step(action, command("sleuth", "probes", "remove", *repository.option()))


def closing_line(case: Case, repository: Repository) -> str:
    return mention(repository, "case close", case.name, "-- TEST")


def how_to_guard(case: Case, repository: Repository) -> Step:
    close = closing_line(case, repository)
    return Step(f"Add a regression test, and close the case with its command: `{close}`. Or give --no-seam TEXT.")


def verification(case: Case, repository: Repository) -> str | None:
    return _with_the_case(case, repository, "verify")


def reopening(case: Case, repository: Repository) -> str | None:
    """Without a command, `open` runs nothing. None for one with secrets, which only the user can write out."""
    stored = case.reproduction.command if case.reproduction else None
    if stored and stored.secrets:
        return None
    words = (*["--"] * (not stored.options), *shown(stored)) if stored else ()
    return _in_its_folder(case, repository, ("case", "open"), (case.name, *words))


def shortcut(case: Case, rung: Rung, repository: Repository) -> Step | None:
    """The cheapest technique for its class that is still untried. Each needs the reproduction."""
    if case.is_closed or not case.is_reproduced or rung.level >= ROOT_CAUSE:
        return None
    tried = {each.technique for each in case.since_the_reproduction(Applied) if each.is_finished}
    tried |= {*_tried_in_vain(case)}
    for technique, action, words in _techniques(case):
        if technique not in tried:
            return Step(action, _with_the_case(case, repository, technique, *words))
    return None


def _tried_in_vain(case: Case) -> Iterator[str]:
    """To reproduce the same failure again is no reason to repeat a technique that found nothing."""
    marks, is_same = set(case.reproduction.marks if case.reproduction else ()), False
    for entry in case.since_it_was_opened():
        if isinstance(entry, Reproduced):
            is_same = not marks.isdisjoint(entry.marks)
        elif isinstance(entry, Applied) and is_same and entry.is_finished and not entry.intervention:
            yield entry.technique


def _techniques(case: Case) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    class_, found, opened = case.failure_class, case.last(Diagnosed), case.all(Opened)
    good = next((("--good", each.good) for each in reversed(opened) if each.good), ())
    if class_ == FailureClass.TIMING_RACE or not case.tally.is_steady:
        yield "flaky", "Find what the failure depends on: the order, a seed, the clock or the load.", ()
    is_ghost = any(text.startswith(Shape.ENVIRONMENT_GHOST) for each in case.all(Diagnosed) for text in each.compounds)
    # It needs a place where it works, and only this shape tells of one.
    if is_ghost:
        action = "Save `sleuth env --output env.json` where it works, and find the variable that matters."
        yield "env", action, ("env.json", "--")
    languages = {language_of(each.path) for each in found.suspects[:1]} if found else set()
    if class_ == FailureClass.PERFORMANCE and languages <= set(WATCHED_LANGUAGES):
        yield "profile", "Measure where the time goes before you guess.", good
    if good or (opened and len(opened[-1].recent_commits) > 1):
        yield "bisect", "If it once worked, find the commit and the hunk that brought it.", good


def _after_closing(case: Case, repository: Repository) -> Step | None:
    if not can_be_seen(past_of(case.entries)):
        return None
    watch = mention(repository, "case watch", case.name, "FILE")
    return Step(
        f"Once the fix is deployed, look for the failure in the logs with `{watch}`. "
        f"`{mention(repository, 'patterns learn', case.name)}` drafts a known error from it."
    )


def _with_the_case(case: Case, repository: Repository, name: str, *words: str) -> str | None:
    return _in_its_folder(case, repository, (name,), (f"--case={case.name}", *words))


def _in_its_folder(case: Case, repository: Repository, verb: Sequence[str], words: Sequence[str]) -> str | None:
    """Such a command runs the case's own, and so must be given in its folder."""
    start = handover_in(folder_of(case), repository, ())
    return in_folder(start.folder, ("sleuth", *verb, *start.options, *words))


def folder_of(case: Case) -> str:
    """Where its command runs. The root is empty."""
    folder = case.reproduction.command.folder if case.reproduction else ""
    return "" if folder == "." else folder


def kept_in(name: str, step: Step | None) -> Step | None:
    """A technique's own next step, made to record its work in the case too."""
    if step is None:
        return None
    option = rf"\g<0>--case={name} "
    line = step.command and re.sub(f"^{_RECORDING}", option, step.command)
    return Step(re.sub(f"(?<=`){_RECORDING}(?=[^`]*-- )", option, step.action), line)


def _about_the_fix(case: Case, rung: Rung, fix: Fix | None, repository: Repository) -> Step | None:
    def line(name: str, *words: str) -> str | None:
        return _with_the_case(case, repository, name, *words)

    last = next((each for each in reversed(case.since_it_was_opened()) if not isinstance(each, Noted)), None)
    if fix and fix.changed_since:
        return Step(f"Verify the code as it is now, since {listed(fix.changed_since)} changed.", line("verify"))
    if fix and not fix.applied and rung.fix and rung.fix.offer:
        return Step("Read the fix, and apply it.", line("fix", "--apply", str(rung.fix.offer.number)))
    if fix and not (fix.regression_test or fix.no_seam):
        return how_to_guard(case, repository)
    if fix:
        return Step("Close the case.", _line(case, repository, "close"))
    if case.is_reproduced and isinstance(last, Verified) and last.is_own:
        return Step("Mend what the verification found, and verify again.", line("verify"))
    if isinstance(last, Proposed) and last.is_this_failure and last.options and last.applied is None:
        action = "Read the options, and apply one if it mends the cause. That it passes does not show this."
        return Step(action, line("fix", "--apply", str(last.options[0].number)))
    return None

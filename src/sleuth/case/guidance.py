"""The next step of a case."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from sleuth.case.entries import Applied, Diagnosed, Noted, Opened, Planned, Proposed, Reproduced, Tested, Verified
from sleuth.case.ladder import ROOT_CAUSE, Rung
from sleuth.case.memory.past import past_of
from sleuth.case.model import Fix
from sleuth.case.state import Case
from sleuth.case.verdicts import FEWEST_RUNS, Ruling, Verdict
from sleuth.codebase.kinds import language_of
from sleuth.codebase.repository import Repository
from sleuth.phrasing import listed
from sleuth.techniques.report import Step
from sleuth.triage.model import FailureClass, Shape
from sleuth.triage.shell import as_path, command
from sleuth.triage.stages import WATCHED_LANGUAGES
from sleuth.trials.environment import site_in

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
    def line(action: str, *words: str) -> str | None:
        return command("sleuth", "case", action, *repository.option(), case.name, *words)

    planned = case.last(Planned)
    if case.is_closed:
        return _after_closing(case)
    if step := _about_the_fix(case, rung, fix, repository):
        return step
    if not case.is_reproduced and planned is None:
        return Step(f"Give the case a command that shows this very failure: sleuth case open {case.name} -- CMD")
    names = list(planned.plan.hypotheses) if planned else []
    if any(name not in rulings for name in names):
        is_by_hand = planned and any(each.tag for each in planned.plan.observations.values())
        first = "Add the probes that `sleuth case plan --spec` describes, then run" if is_by_hand else "Run"
        return Step(f"{first} the experiment.", line("test"))
    if rung.level >= ROOT_CAUSE:
        action = f"Fix the cause and prove that with `sleuth verify --case {case.name}`, or let Sleuth look for a fix."
        return Step(action, _with_the_case(case, repository, "fix"))
    if planned is None:
        return Step("Write three rival hypotheses before you test any. This starts the plan.", line("draft"))
    verdicts, tested = {rulings[name].verdict for name in names}, case.last(Tested)
    file, here = repository.root / planned.file, Path.cwd().resolve()
    again = line("plan", as_path(file.relative_to(here).as_posix() if file.is_relative_to(here) else str(file)))
    if Verdict.VOID in verdicts and tested and not tested.faults and sum(e.failed for e in tested.runs) < FEWEST_RUNS:
        first = "Bring back the conditions under which it failed, and test" if tested.runs else "Test it"
        return Step(f"{first} again.", line("test"))
    if Verdict.VOID in verdicts:
        return Step("Mend what made it void. If that changes the plan or the code, freeze it again.", again)
    if verdicts == {Verdict.FALSIFIED}:
        return Step("Question the class with `sleuth case reclassify`, then write new rivals.", line("draft"))
    if planned.skips or not case.is_reproduced:
        return Step("Meet the gate that was skipped, and freeze the plan again.", again)
    return Step("Add an observation that separates those that stand, and freeze it.", again)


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


def _after_closing(case: Case) -> Step | None:
    if past_of(case.entries).failure is None:
        return None
    return Step(
        f"Once the fix is deployed, look for the failure in the logs with `sleuth case watch {case.name} FILE`. "
        f"`sleuth patterns learn {case.name}` drafts a known error from it."
    )


def _with_the_case(case: Case, repository: Repository, name: str, *words: str) -> str | None:
    """Such a command runs the case's own, and so must be given in its folder."""
    folder = (repository.root / (case.reproduction.command.folder if case.reproduction else ".")).resolve()
    if folder == site_in(repository).cwd:
        return command("sleuth", name, *repository.option(), f"--case={case.name}", *words)
    move = command("cd", str(folder))
    line = command("sleuth", name, "--repo", str(repository.root), f"--case={case.name}", *words)
    return move and line and f"{move} && {line}"


def _about_the_fix(case: Case, rung: Rung, fix: Fix | None, repository: Repository) -> Step | None:
    def line(name: str, *words: str) -> str | None:
        return _with_the_case(case, repository, name, *words)

    last = next((each for each in reversed(case.since_it_was_opened()) if not isinstance(each, Noted)), None)
    if fix and fix.changed_since:
        return Step(f"Verify the code as it is now, since {listed(fix.changed_since)} changed.", line("verify"))
    if fix and not fix.applied and rung.fix and rung.fix.offer:
        return Step("Read the fix, and apply it.", line("fix", "--apply", str(rung.fix.offer.number)))
    if fix and not (fix.regression_test or fix.no_seam):
        action = "Add a regression test, and close the case with its command after --. Or give --no-seam TEXT."
        return Step(action)
    if fix:
        return Step("Close the case.", command("sleuth", "case", "close", *repository.option(), case.name))
    if case.is_reproduced and isinstance(last, Verified) and last.is_own:
        return Step("Mend what the verification found, and verify again.", line("verify"))
    if isinstance(last, Proposed) and last.is_this_failure and last.options and last.applied is None:
        action = "Read the options, and apply one if it mends the cause. That it passes does not show this."
        return Step(action, line("fix", "--apply", str(last.options[0].number)))
    return None

"""`debug`, and `debug --dry-run`."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.techniques.environment import sides
from sleuth.triage.model import FailureClass
from sleuth.triage.shell import command
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.trials.recipe import Recipe
from sleuth.workflows.debug.account import account_of
from sleuth.workflows.debug.inquiry import large_input
from sleuth.workflows.debug.investigation import Investigation
from sleuth.workflows.debug.model import DebugOptions, DebugReport, DryRun, Foreseen
from sleuth.workflows.debug.opening import REPRODUCE, folder_for, notebook_of
from sleuth.workflows.debug.routing import FIX, HYPOTHESES, ROUTES, Evidence
from sleuth.workflows.diagnoser import Diagnoser
from sleuth.workflows.fix.finding import FixOptions, model_of
from sleuth.workflows.verify import suite_of

_BUDGET, _MORE_TIME = "--time-budget", 3


def debug(
    recipe: Recipe, repository: Repository, options: DebugOptions, conditions: Conditions, words: tuple[str, ...]
) -> DebugReport:
    """`words` are the command line, for saying how to resume."""
    _check(recipe, repository, options, conditions)
    work = Investigation(recipe, repository, options, conditions)
    work.run()
    again = partial(resuming_line, words, recipe, conditions.time_budget)
    try:
        work.close()
        return account_of(work, again)
    except KeyboardInterrupt:
        # All the work is done, and only a second Ctrl-C shall lose the last screen.
        work.ending = Ending.INTERRUPTED
        work.close()
        return account_of(work, again)


def resuming_line(words: tuple[str, ...], recipe: Recipe, budget: float, ending: Ending) -> str | None:
    """Without --fresh, and with more time if that ran out. None if it holds a secret, or would wait for a report."""
    at = len(words) - len(recipe.command) if words[-len(recipe.command) :] == recipe.command else len(words)
    own = [each for each in words[:at] if each != "--fresh"]
    if "--report=-" in own or ("--report", "-") in pairwise(own):
        return None
    if ending is Ending.OUT_OF_TIME and "debug" in own:
        pairs = zip(["", *own], own, strict=False)
        own = [each for before, each in pairs if _BUDGET not in (before, each.partition("=")[0])]
        after = own.index("debug") + 1
        own[after:after] = (_BUDGET, f"{math.ceil(_MORE_TIME * budget / 60)}m")
    line = command("sleuth", *own, *words[at:])
    return line if line and Redactor().redact(line) == line else None


def dry_run(recipe: Recipe, repository: Repository, options: DebugOptions, conditions: Conditions) -> DryRun:
    """It runs nothing, so each row is tried against all that the runs might show."""
    _check(recipe, repository, options, conditions)
    folder = folder_for(recipe, repository, options.case)
    notebook = notebook_of(folder, recipe, options)
    known = Evidence(
        is_timed=recipe.slower_than is not None,
        has_history=GitTimeline(repository.root, None).has_history,
        has_large_input=large_input(recipe, folder) is not None,
        has_other_environment=options.env is not None,
        has_model=options.model_url is not None,
    )
    possible = [
        replace(known, class_=class_, is_steady=a, hints_at_chance=b, can_be_probed=c, has_cause=d)
        for class_, (a, b, c, d) in product(FailureClass, product((True, False), repeat=4))
    ]
    first = "done" if notebook.has(REPRODUCE) else "will-run"
    steps = [Foreseen(name=REPRODUCE, when="always; it also triages and localizes", cost="3 to 20 runs", state=first)]
    for route in (*ROUTES, HYPOTHESES, FIX):
        holds = set(map(route.holds, possible))
        state = "will-run" if holds == {True} else "may-run" if True in holds else "will-not-run"
        state = "done" if notebook.has(route.name) else state
        steps.append(Foreseen(name=route.name, when=route.when, cost=route.cost, state=state))
    return DryRun(case=folder.name, time_budget=conditions.time_budget, steps=tuple(steps))


def _check(recipe: Recipe, repository: Repository, options: DebugOptions, conditions: Conditions) -> None:
    """A mistake in an option is refused now, and not after ten minutes."""
    suite_of(options.suite, recipe)
    GitTimeline(repository.root, options.diagnosis.good)
    Diagnoser(repository, options.diagnosis, conditions.progress)
    if options.allows_conditions and options.model_url is None:
        raise SleuthError("bad-argument", "--allow-model-conditions needs --model-url.", "Give the address too.")
    if (recipe.slower_than or 0) >= conditions.time_budget:
        raise SleuthError("bad-argument", "--slower-than leaves no time within --time-budget.", "Give a larger budget.")
    if options.env == "-":
        raise SleuthError("bad-argument", "--env takes a file.", "Save the variables to one first.")
    with Lab.opened(repository, conditions) as lab:
        model_of(FixOptions(model_url=options.model_url, model=options.model), lab)
        if options.env is not None:
            sides.read(lab, options.env)

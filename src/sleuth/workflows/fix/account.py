"""A search for fixes as its report."""

import math
from collections.abc import Iterator, Mapping

from sleuth.phrasing import counted, listed
from sleuth.repair.offering import rejection_of
from sleuth.repair.options import FixReport
from sleuth.repair.proposal import Source
from sleuth.repair.search import Repairer
from sleuth.techniques.report import Step, finished, sleuth_line
from sleuth.triage.handover import in_folder
from sleuth.triage.rerun import rerun_of, whole_suite
from sleuth.triage.shell import command
from sleuth.trials.lab import Ending
from sleuth.trials.oracle import Ground
from sleuth.workflows.fix.finding import Finder, is_editable

_MOST_REJECTED = 10
_FEW_TESTS = 3
_LEAST_MINUTES = 5
_RUNNERS = ("pytest", "unittest", "vitest", "test", "--test")
_GUESSES = (Source.SEARCH, Source.MODEL)
_NOUNS = {
    Source.TEMPLATE: "template",
    Source.REVERT: "revert",
    Source.MODEL: "model proposal",
    Source.SEARCH: "small edit",
}


def account_of(finder: Finder) -> FixReport:
    gate, repairer = finder.gate, finder.repairer
    assert gate is not None
    sample = finder.premise.sample if finder.premise else None
    report = FixReport(
        summary=gate.rig.shown(_summary(finder)),
        symptom=gate.rig.shown(sample.symptom) if sample else None,
        options=tuple(each.option for each in finder.offers),
        rejected=tuple(rejection_of(gate, each) for each in repairer.rejected[:_MOST_REJECTED]) if repairer else (),
        tried=dict(repairer.tried) if repairer else {},
        notes=tuple(_notes(finder)),
        next=_next(finder),
    )
    return finished(report, finder.lab)


def _summary(finder: Finder) -> str:
    options, premise, repairer = [each.option for each in finder.offers], finder.premise, finder.repairer
    if options:
        count = f"{len(options)} verified fixes" if len(options) > 1 else "1 verified fix"
        if all(each.silences for each in options):
            return f"{count}, but {'each' if len(options) > 1 else 'it'} only silences the symptom."
        if all(each.is_guess for each in options if not each.silences):
            return f"{count}, but {'each' if len(options) > 1 else 'it'} may only fit what the command checks."
        return f"{count}."
    if premise and premise.sample is None:
        if premise.old.is_void:
            return f"No fix found: nothing ran, since {premise.old.judgement.reason}."
        runs = counted(premise.tries, "run")
        return f"No fix found: it passed in {runs} on a clean copy of the code, so there is no failure to fix there."
    if repairer is None or not repairer.tried:
        is_cut = finder.lab.ending is not Ending.FINISHED
        return "No fix found: " + (
            "it stopped before trying any." if is_cut else "no source of fixes has one to propose."
        )
    if finder.lab.ending is not Ending.FINISHED:
        return f"No fix was proved so far, after starting on {_tally(repairer)}."
    return f"No fix found, among {_tally(repairer)}."


def _tally(repairer: Repairer) -> str:
    counts = ((repairer.tried[source.value], noun) for source, noun in _NOUNS.items() if repairer.tried[source.value])
    return listed([counted(count, noun) for count, noun in counts], 4)


def _notes(finder: Finder) -> Iterator[str]:
    repairer, premise, gate = finder.repairer, finder.premise, finder.gate
    if gate and premise and premise.sample is None:
        yield from gate.versions.differences()
    if repairer is None:
        return
    suspects = finder.clues.suspects if finder.clues and not finder.offers else ()
    if suspects and not any(is_editable(each.path) for each in suspects):
        yield "Small edits are searched only in Python, JavaScript, TypeScript, Go and Rust, and never in tests."
    mending = [each.option for each in finder.offers if not each.option.silences]
    if len(mending) > 1 and all(each.is_guess for each in mending):
        yield "Rival edits pass alike, so the command does not pin this code down. None of them need be right."
    elif len(mending) > 1:
        yield "The command cannot tell these apart. Choose the one that says what the code should do."
    if unreadable := [str(each.option.number) for each in finder.offers if "\ufffd" in each.option.diff]:
        yield f"A file is not UTF-8, so git cannot apply the diff of option {listed(unreadable)}. --apply can."


def _unheard_suite(finder: Finder) -> str | None:
    """The project's tests, if hardly any of them has seen the options."""
    repairer, suite = finder.repairer, whole_suite(finder.lab.repository, finder.lab.repository.here())
    if repairer is None or suite is None or finder.options.suite:
        return None
    others = max((len(each.hearing.passing or ()) for each in repairer.verified), default=0)
    return suite if others - len(repairer.sample.targets) < _FEW_TESTS and _is_narrow(finder, suite) else None


def _is_narrow(finder: Finder, suite: str) -> bool:
    """Whether the command picks tests, or is no test at all."""
    if finder.recipe.command == tuple(suite.split()) and not finder.recipe.judges_the_whole_run:
        return False
    sample = finder.repairer.sample if finder.repairer else None
    words = [each for each in finder.recipe.command[1:] if each not in (*suite.split(), *_RUNNERS)]
    picks = any("::" in each or "test" in each.lower() or each in ("-k", "-t", "-run") for each in words)
    return picks or bool(sample and sample.shown.listed is None)


def _next(finder: Finder) -> Step | None:
    lab, recipe, repairer = finder.lab, finder.recipe, finder.repairer
    if finder.offers:
        return step_with_options(finder)
    if finder.premise and finder.premise.old.is_void and finder.premise.old.judgement.ground is Ground.TIME:
        return Step("If the hang is the failure, say so with --slower-than SECONDS.")
    if repairer is None:
        return _with_more_time(finder)
    sample = repairer.sample
    failure = sample.shown.failure_of(sample.targets[0])
    rerun = rerun_of(failure, lab.repository, was_run=True) if failure else None
    if rerun and not rerun.handover.folder and any(each.is_partial for each in repairer.rejected):
        suite = finder.options.suite or command(*recipe.command)
        alone = (*recipe.options(), *(("--suite", suite) if suite else ()), "--", *rerun.handover.command)
        action = "An edit cures the first test, and leaves the others failing. If they are other bugs, take it alone:"
        return Step(action, sleuth_line(lab, "fix", *alone))
    if longer := _with_more_time(finder):
        return longer
    if not sample.is_steady:
        return Step("Find what makes it come and go.", sleuth_line(lab, "flaky", *recipe.words()))
    suspect = next(iter(finder.clues.suspects if finder.clues else ()), None)
    start = f" The first suspect is {lab.shown(suspect.path)}:{suspect.line}." if suspect else ""
    return Step(f"Write the fix by hand, and check it.{start}", checking_line(finder))


def step_with_options(finder: Finder) -> Step:
    best = min((each.option for each in finder.offers), key=lambda each: each.silences)
    case, suite = finder.options.case, _unheard_suite(finder)
    apply = sleuth_line(finder.lab, "fix", *(("--case", case) if case else ()), "--apply", str(best.number))
    if suite and apply and best.source in _GUESSES and (wider := _searching_line(finder, {"--suite": suite})):
        action = f"Search again with the project's other tests, which option {best.number} may break."
        return Step(f"{action} `{apply}` applies it without them.", wider)
    action = "Apply the option that you choose." if len(finder.offers) > 1 else "Apply it."
    if best.is_guess:
        which = "an option" if len(finder.offers) > 1 else "it"
        action = f"Apply {which} only if it says what the code should do; otherwise start from its line."
    repository = finder.lab.repository
    others = suite and in_folder(repository.way_to(repository.here()), tuple(suite.split()))
    return Step(f"{action} Then run the project's other tests, as with `{others}`." if others else action, apply)


def checking_line(finder: Finder) -> str | None:
    """Against HEAD, `verify` would find nothing to cure in a fault that is not committed."""
    lab, case = finder.lab, finder.options.case
    words = ("--case", case) if case and not finder.known.is_narrower else finder.recipe.words()
    touched = [place.path for each in finder.offers for place in each.option.touches]
    if not (finder.head and finder.head.has_the_fault(touched)):
        return sleuth_line(lab, "run", *words)
    return sleuth_line(lab, "verify", *(("--suite", finder.options.suite) if finder.options.suite else ()), *words)


def _with_more_time(finder: Finder) -> Step | None:
    if finder.lab.ending is not Ending.OUT_OF_TIME:
        return None
    minutes = max(math.ceil(3 * finder.lab.seconds / 60), _LEAST_MINUTES)
    return Step("Search for longer.", _searching_line(finder, {"--time-budget": f"{minutes}m"}))


def _searching_line(finder: Finder, changed: Mapping[str, str]) -> str | None:
    options = finder.options
    given = {"--good": options.good, "--suite": options.suite, "--case": options.case}
    given |= {"--model-url": options.model_url, "--model": options.model, **changed}
    words = [word for flag, value in given.items() if value for word in (flag, value)]
    words += () if options.case and not finder.known.is_narrower else finder.recipe.words()
    return sleuth_line(finder.lab, "fix", *words)

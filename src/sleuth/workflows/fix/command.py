"""The two things that `fix` does: search, and apply an option of a search."""

from collections.abc import Sequence
from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.phrasing import listed
from sleuth.repair import shelf
from sleuth.repair.options import FixReport
from sleuth.repair.proposal import Proposal
from sleuth.techniques.report import Step, shell_line
from sleuth.triage.shell import mention
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.trials.recipe import Recipe
from sleuth.workflows.fix.account import account_of, checking_line
from sleuth.workflows.fix.finding import AsFirstRead, Finder, FixOptions, Known
from sleuth.workflows.fix.moving import anchored, has_moved, moved


def find_fixes(
    recipe: Recipe, repository: Repository, options: FixOptions, conditions: Conditions, known: Known | None = None
) -> FixReport:
    return _search(recipe, repository, options, conditions, known or Known())[0]


def apply_fix(
    number: int, recipe: Recipe | None, repository: Repository, options: FixOptions, conditions: Conditions
) -> tuple[FixReport, str | None]:
    """Of the latest search, or of this command's, which is made first if there is none. Also gives that one's case."""
    shelved = shelf.take(repository, case=options.case) if options.case else None
    shelved = shelved or shelf.take(repository, _key(recipe, repository) if recipe else None)
    report = FixReport(summary="", symptom=shelved.symptom if shelved else None)
    if recipe and not (shelved and shelved.options and all(each.edits for each in shelved.options)):
        report, shelved = _search(recipe, repository, options, conditions, Known())
        if not shelved.options or report.ending is Ending.INTERRUPTED:
            return replace(report, summary=f"{report.summary} Nothing is edited."), options.case
    if shelved is None or not shelved.options:
        message = "There is no option to apply." if shelved is None else "The latest search found no fix."
        raise SleuthError("no-options", message, f"Search first, with: {mention(repository, 'fix')} -- CMD")
    one = _numbered(shelved.options, number)
    _refuse_a_second(number, shelved, repository)
    if recipe is None and has_moved(one, repository) and moved(one, repository):
        message = f"{listed([inert(path) for path in one.digests])} changed elsewhere since the option was verified."
        way = f"--case {inert(shelved.case)}" if shelved.case else "-- CMD"
        afresh = mention(repository, "fix", "--apply", str(number), way)
        remedy = f"Nothing is edited. To verify it afresh and apply it: {afresh}"
        raise SleuthError("file-changed", message, remedy)
    if recipe and has_moved(one, repository):
        proved_by = replace(recipe, command=shelved.command or recipe.command)
        chosen = replace(options, suite=options.suite or shelved.suite)
        report, again = _proved_again(one, proved_by, repository, chosen, conditions) or (report, one)
        if again is None:
            return report, None
        one = again
    shelf.apply(repository, one)
    files = listed(list(one.digests))
    step = Step("Check it as it now stands, then commit it.", shelved.verify_from_here(repository))
    report = replace(report, summary=f"Applied option {number} to {files}.", applied=number, next=step, rejected=())
    return replace(report, options=(one.option,), notes=()), options.case or shelved.case


def _refuse_a_second(number: int, shelved: shelf.Shelved, repository: Repository) -> None:
    if made := next((each.option.number for each in shelved.options if each.is_applied(repository)), None):
        check = f" Check it with: {inert(line)}" if (line := shelved.verify_from_here(repository)) else ""
        remedy = check if made == number else f" Undo it first, to take option {number}."
        raise SleuthError("file-changed", f"Option {made} is applied already.", f"Nothing is edited.{remedy}")


def _proved_again(
    one: shelf.Kept, recipe: Recipe, repository: Repository, options: FixOptions, conditions: Conditions
) -> tuple[FixReport, shelf.Kept | None] | None:
    """The option in the files as they are now, unless that was cut short. None if its own lines have changed."""
    was = one.option
    with Lab.opened(AsFirstRead(repository.root), conditions, options.redactor) as lab:
        if (edits := moved(one, lab.repository)) is None:
            return None
        told = {name: getattr(was, name) for name in ("source", "kind", "approach", "title", "why", "risk", "silences")}
        finder = Finder(lab, recipe, options, conditions, Known(only=Proposal(edits=edits, **told)))
        finder.run()
        report = account_of(finder)
        if report.ending is not Ending.FINISHED:
            summary = f"Nothing is edited, since option {was.number} was not yet verified in the changed files."
            return replace(report, summary=summary, options=(), next=None), None
        if not report.options:
            why = report.rejected[0].reason if report.rejected else "It does not cure the failure now."
            why = why if finder.repairer else "The command does not fail now."
            message = f"A file has changed since option {was.number} was verified. {why}"
            raise SleuthError("file-changed", message, "Nothing is edited. Run `sleuth fix` again, without --apply.")
        now = report.options[0]
        touches = tuple(each for each in now.touches if any(each.path == old.path for old in was.touches))
        option = replace(was, diff=now.diff, touches=touches, proof=now.proof, warnings=now.warnings)
        digests = {each.path: shelf.digest_of(lab.repository.read_bytes(each.path)) for each in edits}
        return report, shelf.Kept(option, edits, digests)


def is_shelved(recipe: Recipe, repository: Repository) -> bool:
    return shelf.take(repository, _key(recipe, repository)) is not None


def _numbered(options: Sequence[shelf.Kept], number: int) -> shelf.Kept:
    one = next((each for each in options if each.option.number == number), None)
    if one is None:
        numbers = listed([str(each.option.number) for each in options])
        raise SleuthError("bad-argument", f"There is no option {number}.", f"The search gave {numbers}.")
    if not one.edits:
        remedy = f"Search and apply in one go: sleuth fix --apply {number} -- CMD"
        raise SleuthError("not-kept", f"Option {number} holds a secret, so it was not stored.", remedy)
    return one


def _search(
    recipe: Recipe, repository: Repository, options: FixOptions, conditions: Conditions, known: Known
) -> tuple[FixReport, shelf.Shelved]:
    with Lab.opened(AsFirstRead(repository.root), conditions, options.redactor) as lab:
        finder = Finder(lab, recipe, options, conditions, known)
        finder.run()
        report = account_of(finder)
        offers = [replace(offer, option=option) for offer, option in zip(finder.offers, report.options, strict=True)]
        paths = {edit.path for each in offers for edit in each.edits}
        digests = {path: shelf.digest_of(lab.repository.read_bytes(path)) for path in paths}
        whole = tuple(shelf.kept(each, digests) for each in offers)
        shelved = shelf.Shelved(symptom=report.symptom, case=options.case, verify=checking_line(finder), options=whole)
        fit = (anchored(shelf.kept(each, digests, lab.redactor), lab.repository, lab.redactor) for each in offers)
        stored = replace(shelved, options=tuple(fit), folder=repository.here())
        if shell_line(lab, *recipe.command, options.suite or "true"):
            stored = replace(stored, command=recipe.command, suite=options.suite)
        # A search that never started leaves the earlier options standing.
        if finder.repairer:
            shelf.put(repository, _key(recipe, repository), stored)
        return report, shelved


def _key(recipe: Recipe, repository: Repository) -> str:
    return shelf.key_of(recipe, repository.here() or ".")

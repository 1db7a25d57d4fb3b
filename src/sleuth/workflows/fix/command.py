"""The two things that `fix` does: search, and apply an option of a search."""

from collections.abc import Sequence
from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.repair import shelf
from sleuth.repair.options import FixReport
from sleuth.techniques.report import Step
from sleuth.trials.environment import site_in
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.trials.recipe import Recipe
from sleuth.workflows.fix.account import account_of, checking_line
from sleuth.workflows.fix.finding import AsFirstRead, Finder, FixOptions, Known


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
            return report, options.case
    if shelved is None or not shelved.options:
        message = "There is no option to apply." if shelved is None else "The latest search found no fix."
        raise SleuthError("no-options", message, "Search first, with: sleuth fix -- CMD")
    one = _numbered(shelved.options, number)
    shelf.apply(repository, one)
    files = listed(list(one.digests))
    step = Step("Check it as it now stands, then commit it.", shelved.verify)
    report = replace(report, summary=f"Applied option {number} to {files}.", applied=number, next=step, rejected=())
    return replace(report, options=(one.option,), notes=()), options.case or shelved.case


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
        stored = replace(shelved, options=tuple(shelf.kept(each, digests, lab.redactor) for each in offers))
        # A search that never started leaves the earlier options standing.
        if finder.repairer:
            shelf.put(repository, _key(recipe, repository), stored)
        return report, shelved


def _key(recipe: Recipe, repository: Repository) -> str:
    return shelf.key_of(recipe, site_in(repository).cwd.relative_to(repository.root).as_posix())

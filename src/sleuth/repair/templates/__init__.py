"""The usual fix of a known error, fitted to the code that raised it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from sleuth.codebase.kinds import is_foreign
from sleuth.failure.model import Failure
from sleuth.repair.clues import Clues
from sleuth.repair.proposal import Edit, Proposal, Source, contents
from sleuth.repair.templates import (
    absent,
    awaits,
    calls,
    conversions,
    lookups,
    members,
    modules,
    names,
    raising,
    renames,
    returns,
    state,
)
from sleuth.repair.templates.draft import Draft
from sleuth.repair.templates.situation import Project, Situation
from sleuth.repair.templates.source import File

MAX_PROPOSALS = 36
MAX_FAILURES = 3

# Among equal odds, those that mend a cause come before those that guard against it.
_TEMPLATES = (
    names.undefined_names,
    names.unbound_names,
    names.constants,
    modules.python_imports,
    modules.script_imports,
    renames.fixtures,
    renames.selectors,
    awaits.missing_awaits,
    calls.arguments,
    calls.parentheses,
    members.missing_attributes,
    members.missing_methods,
    conversions.wrong_types,
    conversions.wrong_results,
    conversions.blank_numbers,
    state.changed_while_iterated,
    state.unpacking,
    absent.absent_values,
    returns.lost_results,
    lookups.missing_keys,
    lookups.empty_sequences,
    lookups.zero_divisors,
    raising.errors,
    state.mutable_defaults,
)


def proposals(clues: Clues) -> Iterator[Proposal]:
    """The likeliest first. It runs nothing."""
    project = Project(clues)
    failures = {(each.origin, each.headline()): each for each in clues.failures}
    errors = (error for each in islice(failures.values(), MAX_FAILURES) for error in _errors(each))
    situations = [Situation(project, each) for each in errors]
    drafts = [draft for situation in situations for template in _TEMPLATES for draft in template(situation)]
    return islice(_checked(sorted(drafts, key=lambda draft: (draft.odds, draft.silences)), project), MAX_PROPOSALS)


def _errors(failure: Failure) -> list[Failure]:
    """The last error of a chain may be a slip in a handler, whose root cause was expected."""
    last = failure.chain()[-1]
    if last is failure:
        return [failure]
    return [replace(failure, error_type=last.error_type, message=last.message, frames=last.frames, related=()), failure]


def _checked(drafts: list[Draft], project: Project) -> Iterator[Proposal]:
    seen: set[frozenset[tuple[str, bytes | None]]] = set()
    repository = project.clues.repository
    for draft in drafts:
        edits = _edits(draft)
        edited = contents(edits, repository)
        key = frozenset(edited.items())
        if key in seen or all(content == repository.read_bytes(path) for path, content in edited.items()):
            continue
        seen.add(key)
        if all(File(path, content or b"").errors <= project.file(path).errors for path, content in edited.items()):
            yield Proposal(
                edits=edits,
                source=Source.TEMPLATE,
                kind=draft.kind,
                approach=draft.approach,
                title=draft.title,
                why=draft.why,
                risk=draft.risk,
                silences=draft.silences,
            )


def _edits(draft: Draft) -> tuple[Edit, ...]:
    """Empty if they touch what they may not, overlap, or cannot be written in the file's encoding."""
    files = {each.file for each in draft.splices}
    if any(is_foreign(file.path) or (file.is_test and not draft.may_edit_tests) for file in files):
        return ()
    try:
        edits = sorted(
            (each.file.edit(each) for each in draft.splices), key=lambda each: (each.path, each.start, each.end)
        )
    except UnicodeError:
        return ()
    return (
        () if any(one.path == other.path and one.end > other.start for one, other in pairwise(edits)) else tuple(edits)
    )

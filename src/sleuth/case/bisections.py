"""A finished bisection, kept so that a search for fixes need not repeat it."""

from dataclasses import replace

import msgspec

from sleuth.case.entries import Applied, Bisected
from sleuth.case.state import Case
from sleuth.codebase.git import git, git_text
from sleuth.codebase.repository import Repository
from sleuth.repair.shelf import digest_of
from sleuth.techniques.bisect.model import Bisection, Doubt, Result
from sleuth.trials.lab import Ending

_MOST_HUNKS = 50


def kept(report: Bisection, repository: Repository) -> Bisected | None:
    """None if another search might find more, or if this one began from other code than the working tree."""
    head = _head(repository)
    if head is None or all(each.commit not in (None, head) for each in report.tested) or not _is_final(report):
        return None
    repository.forget()
    files = {each.now.path: digest_of(repository.read_bytes(each.now.path)) for each in report.hunks if each.now}
    hunks = tuple(replace(each, removed=(), added=()) for each in report.hunks)
    culprit = replace(report.culprit, hunks=()) if report.culprit else None
    brief = replace(report, hunks=hunks, culprit=culprit, candidates=(), tested=(), notes=(), next=None)
    return Bisected(head=head, files=files, report=msgspec.json.decode(msgspec.json.encode(brief)))


def standing(case: Case, repository: Repository) -> Bisection | None:
    """The latest of the case's failure, if the history and the blamed files are still as it found them."""
    entries = (each for each in reversed(case.since_the_reproduction(Applied)) if each.is_this_failure)
    if (entry := next((each.bisected for each in entries if each.bisected), None)) is None:
        return None
    try:
        report = msgspec.convert(entry.report, Bisection)
    except msgspec.ValidationError:
        return None
    ends = [each.commit for each in (report.last_good, report.first_bad) if each]
    # Uncommitted changes are those only until they are committed.
    if None in ends and _head(repository) != entry.head:
        return None
    is_history = all(_is_behind(each, repository) for each in (entry.head, *ends) if each is not None)
    is_unedited = all(digest_of(repository.read_bytes(path)) == digest for path, digest in entry.files.items())
    return report if is_history and is_unedited else None


def _is_final(report: Bisection) -> bool:
    if report.ending is not Ending.FINISHED or report.doubt not in (None, Doubt.CHECK):
        return False
    if report.result is Result.NO_GOOD_COMMIT:
        # With --good, or in a shallow clone, the next step is a search further back.
        return not (report.next and report.next.command)
    return report.result in (Result.FOUND, Result.RANGE) and len(report.hunks) <= _MOST_HUNKS


def _head(repository: Repository) -> str | None:
    return git_text(repository.root, "rev-parse", "-q", "--verify", "HEAD")


def _is_behind(commit: str, repository: Repository) -> bool:
    return commit.isalnum() and git(repository.root, "merge-base", "--is-ancestor", commit, "HEAD") is not None

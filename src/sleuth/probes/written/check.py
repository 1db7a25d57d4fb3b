"""The proof that a difference adds probes and nothing else."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from sleuth.codebase.nodes import first_line
from sleuth.codebase.repository import Repository, decode_source
from sleuth.codebase.source import family_of
from sleuth.probes.written import hunks
from sleuth.probes.written.difference import ABSENT, LINK, SUBMODULE, Change, changes_since, commit_named
from sleuth.probes.written.helper import is_helper, is_helper_name
from sleuth.probes.written.model import Call, Check, Problem
from sleuth.probes.written.owners import Owner, Owners
from sleuth.probes.written.scan import Scan, scan
from sleuth.probes.written.tokens import essence


def check(repository: Repository, base: str = "HEAD") -> Check:
    """The result quotes source, and is not yet redacted."""
    commit, owners = commit_named(repository, base), Owners(repository)
    calls: list[Call] = []
    helpers: list[str] = []
    problems: list[Problem] = []
    for change in changes_since(repository, commit):
        path, new = change.path, change.new or b""
        if change.old_mode == ABSENT and _is_named_as_helper(path) and is_helper(path, new):
            helpers.append(path)
        elif reason := _about_the_file(change):
            problems.append(Problem(path=path, reason=reason))
        elif change.old != new:
            added, found = _compared(path, change.old, new, owners)
            calls += added
            problems += found
    return Check(ok=not problems, base=commit, calls=tuple(calls), helpers=tuple(helpers), problems=tuple(problems))


def _is_named_as_helper(path: str) -> bool:
    return is_helper_name(PurePosixPath(path).stem)


def _about_the_file(change: Change) -> str | None:
    if change.old_mode == ABSENT:
        if _is_named_as_helper(change.path) and "SLEUTH_SINK" in decode_source(change.new or b""):
            return "a helper that is edited or your own cannot be proved harmless; review it and commit it first"
        if is_helper(change.path, change.new or b""):
            return "a helper's name must be diag, or end in _diag"
        return "the file is new"
    if change.new_mode == ABSENT:
        return "the file is deleted"
    if change.old_mode != change.new_mode:
        return f"its mode changes from {change.old_mode} to {change.new_mode}"
    if change.old_mode == SUBMODULE:
        return "the submodule has changed; run the check inside it"
    if change.new is None:
        return "it is too large, or cannot be read"
    return "the link leads elsewhere" if change.old_mode == LINK and change.old != change.new else None


def _compared(path: str, old: bytes, new: bytes, owners: Owners) -> tuple[list[Call], list[Problem]]:
    is_same = essence(path, old) == essence(path, new)
    before, after = scan(path, old), scan(path, new)
    if before is None or after is None:
        why = "it is too large to parse" if family_of(path) else "Sleuth has no grammar for it"
        return [], [] if is_same else hunks.in_text(path, old, new, f"the file is changed, and {why}")
    owner = owners.of(after)
    known = Counter(before.source.of(each.node).replace("\r\n", "\n") for each in before.sites)
    added = []
    for site in after.sites:
        text = after.source.of(site.node).replace("\r\n", "\n")
        known[text] -= 1
        if known[text] < 0 and not site.problem:
            added.append(site.call)
    problems = [] if is_same else hunks.in_trees(before, after)
    strangers = list(_strangers(before, after, owner, owners, added))
    return [] if strangers else added, [*problems, *strangers]


def _strangers(before: Scan, after: Scan, owner: Owner, owners: Owners, added: list[Call]) -> Iterator[Problem]:
    """The tree shows that only calls of `diag` differ. That proves nothing unless `diag` is the helper's."""
    path, family = after.source.path, after.source.family
    if _calls_and_imports(before) == _calls_and_imports(after):
        return
    line = added[0].line if added else next((first_line(each.node) for each in after.imports), None)
    former = owners.of(before)
    if other := owner.other or former.other:
        reason = f"this diag comes from {other}, which is no helper: it never reads SLEUTH_SINK"
    elif not added and len(after.imports) <= len(before.imports):
        if former.helper or len(owners.probes(before)) >= len(before.sites) - len(after.sites):
            return
        reason = "a call of diag is removed, and no helper shows that it was a probe"
    elif not owner.helper:
        where = "in this folder" if family == "go" else "where this file looks for it"
        reason = f"there is no helper {where}, so diag is undefined or some other function"
    elif owner.is_global and any(each.is_local for each in after.imports):
        reason = 'the browser\'s helper exports nothing; write import "./diag.js"'
    elif family == "javascript" and not owner.is_global and not any(each.is_local for each in after.imports):
        reason = f"diag is not imported from {owner.helper}"
    elif not set(added) <= {each.call for each in owners.probes(after)}:
        reason = 'nothing in this file ties diag to the helper; import it, or use a tag such as "H1"'
    else:
        return
    yield Problem(path=path, line=line, reason=reason)


def _calls_and_imports(found: Scan) -> list[list[str]]:
    acceptable = found.acceptable()
    nodes = [*(each.node for each in found.sites), *(each.node for each in found.imports)]
    return [found.source.of(each).split() for each in nodes if each.id in acceptable]

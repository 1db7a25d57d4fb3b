"""Whether the code is still what it was when a plan was frozen or a fix verified, hand-written probes aside."""

import os
import re
from collections.abc import Collection, Iterator, Mapping

from sleuth.case.entries import Code, Planned, Tested
from sleuth.case.state import Case
from sleuth.codebase.git import git, git_text
from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.codebase.repository import Repository
from sleuth.probes.written import essence, is_helper

_MAX_BYTES = 64 * 1024**2
_OFTEN_WRITTEN = (".json", ".xml")
_A_PLAN = re.compile(rb"^\[hypotheses\.", re.MULTILINE)


def code_of(repository: Repository, plans: Collection[str], probed: Collection[str]) -> Code:
    """`plans` are the files of the case's plans, which are no part of the code. The `probed` are, even if ignored."""
    repository.forget()
    commit = git_text(repository.root, "rev-parse", "-q", "--verify", "HEAD")
    tracked = _tracked(repository, commit)
    paths = {path for path in _differing(repository, commit, tracked) if path not in plans and _counts(path, tracked)}
    paths |= {*probed} - tracked
    return Code(commit=commit, files=digests(repository, sorted(paths)))


def changed_since(
    code: Code, repository: Repository, plans: Collection[str], wrote: Mapping[str, str | None] | None = None
) -> list[str]:
    """A file that is still as the case's own runs `wrote` it has not been edited."""
    repository.forget()
    tracked = _tracked(repository, code.commit)
    if code.commit and not tracked and git(repository.root, "cat-file", "-e", code.commit) is None:
        return [f"the commit {code.commit[:9]}, which is gone"]
    # A new file that is not code is most often a run's own output, or the next plan.
    differing = (path for path in _differing(repository, code.commit, tracked) if path in tracked or language_of(path))
    paths = {*code.files, *(path for path in differing if _counts(path, tracked))}.difference(plans)
    now = digests(repository, sorted(paths))
    changed = (path for path, digest in now.items() if digest != _then(repository, code, path, tracked))
    return [path for path in changed if (wrote or {}).get(path, "") != now[path]]


def plan_files(case: Case) -> set[str]:
    return {each.file for each in case.all(Planned)}


def differs_from_its_commit(code: Code, repository: Repository) -> bool:
    tracked = _tracked(repository, code.commit)
    at_the_commit = Code(commit=code.commit)
    return any(digest != _then(repository, at_the_commit, path, tracked) for path, digest in code.files.items())


def stale_files(case: Case, code: Code, repository: Repository) -> list[str]:
    wrote = {path: digest for each in case.all(Tested) for path, digest in each.wrote.items()}
    return changed_since(code, repository, plan_files(case), wrote)


def digests(repository: Repository, paths: Collection[str]) -> dict[str, str | None]:
    return {path: _now(repository, path) for path in paths}


def _counts(path: str, tracked: Collection[str]) -> bool:
    """Documents change no behaviour. Of the files that git does not track, data may be a run's own output."""
    if path in tracked:
        return kind_of(path) is not FileKind.DOCS or path.endswith(".txt")
    return language_of(path) is not None or (kind_of(path) is FileKind.CONFIG and not path.endswith(_OFTEN_WRITTEN))


def _tracked(repository: Repository, commit: str | None) -> set[str]:
    return set(_names(git(repository.root, "ls-tree", "-r", "-z", "--name-only", commit) if commit else None))


def _differing(repository: Repository, commit: str | None, tracked: set[str]) -> Iterator[str]:
    if tracked and commit:
        listed = git(
            repository.root, "diff-index", "--name-only", "--relative", "--ignore-submodules", "-z", commit, "--"
        )
        yield from tracked if listed is None else tracked.intersection(_names(listed))
    yield from (path for path in repository.files if path not in tracked)


def _now(repository: Repository, path: str) -> str | None:
    return _digest(path, repository.read_bytes(path, _MAX_BYTES))


def _then(repository: Repository, code: Code, path: str, tracked: set[str]) -> str | None:
    if path in code.files or path not in tracked:
        return code.files.get(path)
    return _digest(path, git(repository.root, "cat-file", "blob", f"{code.commit}:./{path}"))


def _digest(path: str, content: bytes | None) -> str | None:
    if content is None or is_helper(path, content) or (path.endswith(".toml") and _A_PLAN.search(content)):
        return None
    return essence(path, content)


def _names(listed: bytes | None) -> list[str]:
    return [each for each in os.fsdecode(listed or b"").split("\0") if each]

"""The recent ancestors of HEAD: which files each changed, and the words of its message. Only hashes are cached."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sleuth.codebase.cache import Cache
from sleuth.codebase.git import git
from sleuth.codebase.index.arrays import Array, Arrays, among, joined, matches, offsets, ranges, totals
from sleuth.codebase.index.version import format_version
from sleuth.codebase.index.words import Tokens, name_hashes

MAX_COMMITS = 15_000
MAX_FILES = 30
"""A commit that changes more is a sweep, and says nothing about any one file."""
MAX_MESSAGE_BYTES = 600

_TIMEOUT = 20
_LISTS = ("paths", "terms")


@dataclass(frozen=True, slots=True)
class Changes:
    """One row for each commit and file that it changed."""

    commit: Array
    file: Array
    share: Array

    def along_with(self, weights: Array) -> Array:
        """For each file, how often it changed when another did, where `weights` says how much each other counts."""
        given = (weights / (totals(self.file, None, len(weights)) + 2))[self.file]
        others = np.maximum(np.bincount(self.commit, given)[self.commit] - given, 0)
        return totals(self.file, others * self.share, len(weights))


@dataclass(frozen=True)
class History:
    """Newest first. `paths` and `terms` hold the hashes of every commit end to end."""

    commits: Array
    paths: Array
    paths_count: Array
    terms: Array
    terms_count: Array

    def __len__(self) -> int:
        return len(self.commits)

    @cached_property
    def commit_of_term(self) -> Array:
        return np.repeat(np.arange(len(self)), self.terms_count)

    def changes(self, paths: list[str], counted: Array) -> Changes:
        """What the commits did to `paths`. `counted` marks those among which a commit is shared out."""
        hashes = name_hashes(paths)
        order = np.argsort(hashes, kind="stable")
        rows, found = matches(self.paths, hashes[order])
        commit, file = np.repeat(np.arange(len(self)), self.paths_count)[rows], order[found]
        return Changes(commit, file, counted[file] / np.maximum(totals(commit, counted[file], len(self)), 1)[commit])

    def short_hash(self, commit: int) -> str:
        return str(self.commits[commit].decode()[:7])


def read_history(root: Path, cache: Cache) -> History:
    """Empty without git or commits. Only the commits that the cache lacks are read."""
    name = f"history-{format_version()}"
    head = git(root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}", "--is-shallow-repository")
    if not head:
        return History(**_parse(b""))
    known = cache.load(name)
    if known and known.pop("head").tobytes() == head:
        return History(**known)
    # A commit without parents, as the oldest of a shallow clone seems to be, would count as changing every file.
    listing = git(root, "rev-list", f"-{MAX_COMMITS}", "--no-merges", "--min-parents=1", "HEAD", "--", timeout=_TIMEOUT)
    wanted = np.array((listing or b"").split(), "S64")
    known = known or _parse(b"")
    log = _log(root, wanted[~among(wanted, known["commits"])])
    read = _parse(log or b"")
    arrays = _select({column: np.concatenate([known[column], read[column]]) for column in read}, wanted)
    cache.save(name, arrays | {"head": np.frombuffer(head, np.uint8)})
    return History(**arrays)


def _log(root: Path, commits: Array) -> bytes | None:
    if not len(commits):
        return b""
    options = ("--no-walk=unsorted", "--stdin", "--format=%x00%x00%x01%H %B", "--name-only", "-z", "--relative")
    # None of these needs a file's content, which a partial clone may lack.
    plain = ("--no-renames", "--no-ext-diff", "--no-notes", "--no-mailmap", "--encoding=UTF-8")
    return git(root, "log", *options, *plain, stdin=b"\n".join(commits.tolist()) + b"\n", timeout=_TIMEOUT)


def _parse(log: bytes) -> Arrays:
    commits, messages, changed = [], [], []
    for record in log.split(b"\0\0\1")[1:]:
        heading, *names = record.split(b"\0")
        commit, _, message = heading.partition(b" ")
        paths = [name.lstrip(b"\n").decode(errors="replace") for name in names if name.strip()]
        commits.append(commit)
        messages.append(message[:MAX_MESSAGE_BYTES])
        changed.append(name_hashes(paths if len(paths) <= MAX_FILES else ()))
    tokens = Tokens(b" ".join(messages))
    terms, positions = tokens.terms
    ends = np.cumsum([len(message) + 1 for message in messages])
    owners = np.searchsorted(ends, tokens.bounds[0], "right")[positions]
    return {
        "commits": np.array(commits, "S64"),
        "paths": joined(changed, np.uint32),
        "paths_count": np.fromiter(map(len, changed), np.int32),
        "terms": terms,
        "terms_count": np.bincount(owners, minlength=len(commits)).astype(np.int32),
    }


def _select(arrays: Arrays, wanted: Array) -> Arrays:
    order = np.argsort(arrays["commits"])
    rows = order[matches(wanted, arrays["commits"][order])[1]]
    chosen = {"commits": arrays["commits"][rows]}
    for column in _LISTS:
        counts = arrays[f"{column}_count"]
        chosen |= {column: arrays[column][ranges(offsets(counts)[rows], counts[rows])], f"{column}_count": counts[rows]}
    return chosen

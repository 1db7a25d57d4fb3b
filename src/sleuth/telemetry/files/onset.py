"""A failure's history in the logs, and the commits just before it began."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from sleuth.codebase.git import git_text
from sleuth.failure.fingerprint import fingerprint, stable_text
from sleuth.failure.model import Failure
from sleuth.failure.spellings import spellings
from sleuth.telemetry.files.grouping import Extent, Group, iso
from sleuth.telemetry.files.model import Entry
from sleuth.telemetry.files.results import EarlierCommit, Onset

MAX_COMMITS = 5

_CHANCE = 0.05
_LEAST_QUIET_SHARE = 0.1
_TELLING_CHARS = 12


def matcher(failure: Failure | None) -> Callable[[Entry, str], str | None]:
    """Names the way in which an error of the log is `failure`, if it is."""
    forms = [replace(failure, message=each) for each in spellings(failure.message)] if failure else []
    fingerprints = {*(each.fingerprint for each in forms[:1]), *map(fingerprint, forms[1:])}
    texts = [text for each in forms for text in (each.headline(), each.message.strip().partition("\n")[0])]
    # A short message, such as a KeyError's, tells nothing without its type.
    telling = [text for text in map(stable_text, texts) if sum(map(str.isalpha, text)) >= _TELLING_CHARS]
    telling += (stable_text(each.headline()) for each in forms if each.error_type and each.message)

    def match(entry: Entry, message: str) -> str | None:
        if entry.failure and entry.failure.fingerprint in fingerprints:
            return "fingerprint"
        if not telling or (entry.failure and entry.failure.frames and failure and failure.frames):
            return None
        padded = f" {stable_text(message)} "
        return "message" if any(f" {text} " in padded for text in telling) else None

    return match


def onset_of(group: Group, log: Extent) -> Onset:
    """`log` is the rotated set in which it first occurs: another service's log may go further back."""
    if not group.extent.is_timed:
        return Onset.UNDATED
    quiet = group.extent.first - log.first
    longest_gap = max((after - before for before, after in pairwise(sorted(group.buckets))), default=0) * group.width
    quiet_share = min(quiet / (log.last - log.first or 1), group.entries_before / log.count)
    if quiet <= longest_gap:
        return Onset.LOG_STARTS_TOO_LATE
    # The chance that a failure which was always there would have spared the quiet part. A burst counts once.
    bursts = {int(bucket * group.width / quiet * 20) for bucket in group.buckets}
    if (1 - quiet_share) ** group.extent.count <= _CHANCE and (len(bursts) > 1 or quiet_share >= _LEAST_QUIET_SHARE):
        return Onset.SEEN
    return Onset.TOO_RARE if quiet_share >= _LEAST_QUIET_SHARE else Onset.LOG_STARTS_TOO_LATE


def commits_before(root: Path, moment: float, stack: Sequence[str]) -> tuple[EarlierCommit, ...] | None:
    """The last ones to reach this branch, and the last to change a file of `stack`. None without git's history."""
    log = ("log", "--first-parent", f"--before=@{int(moment)} +0000", "--format=%H %ct %P%x00%s", "--no-notes")
    latest = git_text(root, *log, f"-{MAX_COMMITS}", "HEAD", "--")
    if latest is None:
        return None
    in_stack = git_text(root, *log, "-1", "HEAD", "--", *stack) if stack else ""
    commits = []
    for row in dict.fromkeys(filter(None, f"{latest}\n{in_stack or ''}".split("\n"))):
        heading, _, subject = row.partition("\0")
        commit, time, *parents = heading.split()
        # The oldest commit of a shallow clone seems to add every file.
        listing = ("diff-tree", "-r", "-z", "--name-only", "--relative", "--no-renames", *parents[:1], commit)
        changed = (git_text(root, *listing, "--", *stack) or "").split("\0") if parents and stack else []
        commits.append(
            EarlierCommit(
                commit=commit,
                subject=subject,
                time=iso(int(time)),
                seconds_before=int(moment) - int(time),
                in_stack=tuple(path for path in stack if path in changed),
            )
        )
    return tuple(commits)

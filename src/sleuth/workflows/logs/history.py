"""`diagnose --logs`: how often the failure at hand is in the logs, since when, and the commits just before."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import BinaryIO

from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.phrasing import counted
from sleuth.progress import Progress
from sleuth.telemetry.files.grouping import Extent, Group, Tally, iso
from sleuth.telemetry.files.onset import commits_before, matcher, onset_of
from sleuth.telemetry.files.reader import LogReader
from sleuth.telemetry.files.results import EarlierCommit, LogHistory, Onset
from sleuth.telemetry.files.sources import Source, rotation_notes
from sleuth.telemetry.times import in_words
from sleuth.workflows.diagnosis import Diagnosis, DiagnosisWithLogs

_RECENT_SECONDS = 14 * 86400


def with_logs(
    diagnosis: Diagnosis, sources: Sequence[Source], stdin: BinaryIO, repository: Repository, progress: Progress
) -> DiagnosisWithLogs:
    failure = diagnosis.failures[diagnosis.triage.failure or 0] if diagnosis.failures else None
    reader, tally = LogReader(repository, progress, errors_only=True), Tally(matcher(failure))
    tally.add(reader.of_files(sources, stdin))
    group = tally.groups.get("fingerprint") or tally.groups.get("message")
    notes = [*rotation_notes(sources), *reader.notes(), *(reader.time_notes() if group else ())]
    history = LogHistory(
        entries=tally.log.count,
        first=iso(tally.log.first),
        last=iso(tally.log.last),
        error=None,
        matched_by=None,
        onset=Onset.NOT_FOUND if failure else Onset.NO_FAILURE,
        explanation=_absence(failure, tally),
        commits=(),
        notes=tuple(notes),
    )
    if failure and group:
        history = _found(history, failure, group, tally, reader, repository)
    known = {each.name: getattr(diagnosis, each.name) for each in fields(Diagnosis)}
    return reader.finished(DiagnosisWithLogs(**known, logs=history))


def _absence(failure: Failure | None, tally: Tally) -> str:
    if failure is None:
        return "The input holds no trace or failed test to look for in the logs."
    if not tally.log.count:
        return "The logs are empty."
    others = (
        f"{counted(tally.errors, 'other error')}, which `sleuth logs summary` lists" if tally.errors else "no error"
    )
    return f"This failure is not in the logs. They hold {others}."


def _found(
    history: LogHistory, failure: Failure, group: Group, tally: Tally, reader: LogReader, repository: Repository
) -> LogHistory:
    log = tally.series.get(group.earliest.series, tally.log)
    is_dated = "date" not in reader.guessed[group.earliest.source]
    onset = onset_of(group, log) if is_dated else Onset.UNDATED
    explanation = _explanation(onset, group, log)
    commits: Sequence[EarlierCommit] | None = ()
    if onset in (Onset.SEEN, Onset.TOO_RARE):
        stack = list(dict.fromkeys(frame.path for frame in failure.all_frames() if frame.path))
        commits = commits_before(repository.root, group.extent.first, stack)
        explanation += _about(commits)
    quoter = Quoter(repository, reader.lines.redactor)
    return replace(
        history,
        error=replace(group.summary(tally.log), fingerprint=failure.fingerprint),
        matched_by=group.key,
        onset=onset,
        explanation=explanation,
        commits=tuple(replace(each, subject=quoter.text(each.subject)) for each in commits or ()),
    )


def _explanation(onset: Onset, group: Group, log: Extent) -> str:
    if onset is Onset.UNDATED:
        return "Its lines have no date, so the log cannot tell when it began."
    quiet = group.extent.first - log.first
    if onset is Onset.SEEN:
        return f"It began after {in_words(quiet)} of log without it."
    if onset is Onset.TOO_RARE:
        return f"It follows {in_words(quiet)} of log without it, but is too rare to tell whether it began then."
    when = f"only {in_words(quiet)} before its first occurrence" if quiet else "with it"
    return f"The log starts {when}: too late to tell when it began, so no commit is named. Give older logs."


def _about(commits: Sequence[EarlierCommit] | None) -> str:
    if commits is None:
        return " There is no git history here to name commits from."
    if not commits:
        return " No commit of this branch is that old; the clone may be shallow."
    if commits[0].seconds_before > _RECENT_SECONDS:
        return " The last commit was long before, so look at deployments, data and configuration too."
    return ""

"""The part of a diagnosis that `--logs` adds, for a terminal and as Markdown."""

from collections.abc import Iterator

from sleuth.phrasing import counted, listed
from sleuth.render.logs.summary import period, users
from sleuth.render.markup import code, text
from sleuth.render.screen import Block, Fit, Need, labelled, line
from sleuth.render.sparkline import histogram
from sleuth.telemetry.files.results import EarlierCommit, LogHistory
from sleuth.telemetry.times import in_words
from sleuth.workflows.diagnosis import Diagnosis, DiagnosisWithLogs

_COMMITS_FIRST = 2


def history_blocks(diagnosis: Diagnosis) -> Iterator[Block]:
    if not isinstance(diagnosis, DiagnosisWithLogs):
        return
    logs = diagnosis.logs
    if error := logs.error:
        rows = [labelled("logs", occurrences(logs))]
        if error.first:
            rows.append(line("   ", (histogram(error.histogram), "yellow"), f"  {period(error.first, error.last)}"))
        yield Block([*rows, line(f"   {logs.explanation}")])
    else:
        yield Block([labelled("logs", logs.explanation)])
    for rank, commit in enumerate(logs.commits):
        is_first_in_stack = commit.in_stack and not any(each.in_stack for each in logs.commits[:rank])
        need = Need.ALWAYS if not rank or is_first_in_stack else Need.HIGH if rank < _COMMITS_FIRST else Need.LOW
        row = line("   ", (commit.commit[:7], "bold"), f" {_before(commit)}: {commit.subject}", fit=Fit.CUT)
        yield Block([row], need, "commit")
    if error and error.trace_ids:
        yield Block([line((f"   traces {', '.join(error.trace_ids)}", "dim"))], Need.MEDIUM)
    for note in logs.notes:
        yield Block([labelled("note", note)], Need.HIGH, "note")


def history_section(diagnosis: Diagnosis) -> Iterator[str]:
    if not isinstance(diagnosis, DiagnosisWithLogs):
        return
    logs = diagnosis.logs
    items = []
    if error := logs.error:
        items.append(f"- **Occurrences:** {text(occurrences(logs))}")
        if error.first:
            items.append(f"- **When:** {period(error.first, error.last)} {code(histogram(error.histogram))}")
        if error.trace_ids:
            items.append(f"- **Traces:** {', '.join(map(code, error.trace_ids))}")
    items.append(f"- {text(logs.explanation)}")
    items += (f"  - {code(each.commit[:7])} {text(f'{_before(each)}: {each.subject}')}" for each in logs.commits)
    yield "\n".join([*items, *(f"- {text(note)}" for note in logs.notes)])


def occurrences(logs: LogHistory) -> str:
    error = logs.error
    facts = [
        counted(error.count, "time") if error else None,
        users(error) if error else None,
        f"first at {error.input.path}:{error.input.line}" if error else None,
        "matched by its message alone" if logs.matched_by == "message" else None,
    ]
    return " · ".join(filter(None, facts))


def _before(commit: EarlierCommit) -> str:
    return f"{in_words(commit.seconds_before)} before" + (
        f", changed {listed(commit.in_stack, 1)}" if commit.in_stack else ""
    )

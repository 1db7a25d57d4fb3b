"""`logs diagnose`: a stored error, read as if the user had pasted it."""

from collections.abc import Sequence
from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.progress import Progress, silent
from sleuth.reading.reader import Input
from sleuth.telemetry.model import Event, Kind, Level, Query
from sleuth.telemetry.views.tree import is_failure
from sleuth.workflows.diagnose import diagnose_inputs
from sleuth.workflows.diagnoser import Options
from sleuth.workflows.diagnosis import Diagnosis
from sleuth.workflows.logs.errors import existing, stored_event
from sleuth.workflows.logs.listing import why_nothing
from sleuth.workflows.logs.search import Search, opened
from sleuth.workflows.logs.trace import jaeger_trace


def diagnose_event(event: Event, repository: Repository, options: Options, progress: Progress = silent) -> Diagnosis:
    stack = event.stack or str(event.attributes.get("exception.stacktrace") or "")
    # Go's stacks, for one, do not hold the error's text.
    text = stack if stack and event.message.rpartition(": ")[2] in stack else f"{event.message}\n{stack}"
    name = "the trace's error" if event.id is None else f"event {event.id}"
    return diagnose_inputs([Input.of(name, text)], repository, options, progress)


def stored_error(search: Search, event_id: int | None) -> Event:
    """That event, or else the latest matching error. One with a stack says more than the line that logged it."""
    with opened(search) as (store, query):
        reader = existing(store)
        if event_id is not None:
            return stored_event(reader, event_id)
        failures = reader.events(replace(query, level=query.level or Level.ERROR), 200, newest=True)
        if not failures:
            searched = why_nothing(None, query, "error")[0]
            raise SleuthError("no-error", searched.removesuffix(".") + ".", "See 'sleuth logs errors'.")
        return _most_telling(failures)


def jaeger_error(url: str, query: Query, headers: Sequence[str], timeout: float) -> Event:
    nodes = jaeger_trace(url, query, headers, timeout, 0).tree.nodes
    if failures := [node.event for node in nodes if is_failure(node.event)]:
        return _most_telling(failures)
    raise SleuthError("no-error", "The trace holds no error.", "See it with 'sleuth logs' and the same options.")


def _most_telling(failures: Sequence[Event]) -> Event:
    last = max(reversed(failures), key=lambda event: event.time)
    near = [each for each in failures if each.trace_id == last.trace_id and last.time - each.time < 1] or [last]
    return max(reversed(near), key=lambda each: (bool(each.stack), each.kind is not Kind.SPAN, each.time))

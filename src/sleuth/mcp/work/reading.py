"""The work of `diagnose` and `logs`."""

import io
from typing import TYPE_CHECKING

from sleuth.errors import SleuthError
from sleuth.mcp.arguments import FILTERS
from sleuth.mcp.work.job import Job, Shown

if TYPE_CHECKING:
    from sleuth.workflows.logs.search import Search

_QUERY = f"{FILTERS} before after"
_FULL_LIMIT = 200


def diagnose(job: Job) -> Shown:
    from sleuth.render.terminal import render_terminal
    from sleuth.workflows.diagnose import diagnose_files

    if not job.those("text files"):
        raise SleuthError(
            "bad-argument", "There is nothing to diagnose.", "Give the failure as `text`, or its `files`."
        )
    files, more = job.get("files", ()), job.those("text logs")
    found = diagnose_files(files, io.BytesIO(), job.repository, job.options(), job.progress, **more)
    return Shown(found, render_terminal(found, job.view))


def logs_events(job: Job) -> Shown:
    from sleuth.render.logs.listing import render_listing
    from sleuth.workflows.logs.listing import list_events

    search, most = _search(job), _most(job, 20)
    if search.is_whole_trace:
        from sleuth.render.logs.trace import render_trace
        from sleuth.workflows.logs.trace import stored_trace

        trace = stored_trace(search, most)
        return Shown(trace.listing, render_trace(trace, search, job.view, most, fit=_fits(job)))
    found = list_events(search, most)
    return Shown(found, render_listing(found, search, job.view, fit=_fits(job)))


def logs_errors(job: Job) -> Shown:
    from sleuth.render.logs.errors import render_errors
    from sleuth.workflows.logs.errors import list_errors

    found = list_errors(search := _search(job), _most(job, 6), job.get("context", 3))
    return Shown(found, render_errors(found, search, job.view, fit=_fits(job)))


def logs_show(job: Job) -> Shown:
    from sleuth.render.logs.errors import render_event
    from sleuth.workflows.logs.errors import show_event

    found = show_event(search := _search(job), job.get("id"), job.get("context", 3))
    return Shown(found, render_event(found, search, job.view))


def logs_timeline(job: Job) -> Shown:
    from sleuth.render.logs.timeline import render_timeline
    from sleuth.workflows.logs.trace import timeline

    found = timeline(_search(job), job.get("by"), _most(job, 8))
    return Shown(found, render_timeline(found, job.view, fit=_fits(job)))


def logs_runs(job: Job) -> Shown:
    from sleuth.render.logs.listing import render_runs
    from sleuth.workflows.logs.listing import list_runs

    found = list_runs(search := _search(job), _most(job, 18))
    return Shown(found, render_runs(found, search, job.view))


def logs_diagnose(job: Job) -> Shown:
    from sleuth.render.terminal import render_terminal
    from sleuth.workflows.logs.diagnose import diagnose_event, stored_error

    for name in job.those(FILTERS):
        job.either("id", name)
    found = diagnose_event(stored_error(_search(job), job.get("id")), job.repository, job.options(), job.progress)
    return Shown(found, render_terminal(found, job.view))


def logs_summary(job: Job) -> Shown:
    from sleuth.render.logs.summary import render_summary
    from sleuth.workflows.logs.summary import summarize

    filters = job.those("run since until")
    found = summarize(job.get("files", ()), io.BytesIO(), job.repository, **filters, progress=job.progress)
    return Shown(found, render_summary(found, job.view))


def logs_diff(job: Job) -> Shown:
    from sleuth.render.logs.diff import render_comparison
    from sleuth.workflows.logs.diff import compare

    if len(job.get("files")) != 2:
        raise SleuthError("bad-argument", "diff compares two logs.", "Give `files` the passing one, then the failing.")
    good, bad = job.get("files")
    found = compare(good, bad, io.BytesIO(), job.repository, job.progress)
    return Shown(found, render_comparison(found, job.view))


def _search(job: Job) -> "Search":
    from sleuth.workflows.logs.search import Search, query_from

    return Search(job.root, query_from(**job.those(_QUERY)))


def _most(job: Job, screen: int) -> int:
    return int(job.get("limit", _FULL_LIMIT if job.view.full else screen))


def _fits(job: Job) -> bool:
    return not job.those("limit full")

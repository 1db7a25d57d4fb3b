"""From a request to its workflow, and from the typed result to fields and a report. It runs in the worker."""

import json
import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

from sleuth.mcp.work.job import Job, Shown
from sleuth.mcp.worker import Request
from sleuth.progress import Progress
from sleuth.render.json import SCHEMA, render_json

_MODULES = {"diagnose": "reading", "logs": "reading", "case_show": "cases", "case_note": "cases", "case_step": "cases"}


def perform(request: Request, progress: Progress, say: Callable[[str], None]) -> dict[str, Any]:
    """The work is the function that is named for the tool, or for the tool and its mode."""
    module = import_module(f"{__name__}.{_MODULES.get(request.tool, 'running')}")
    work: Callable[[Job], Shown] = getattr(module, "_".join(filter(None, (request.tool, request.mode))))
    if "time_budget" not in request.given:
        # Nothing here is large enough for threads. Where commands are run, they would inherit this.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    shown = work(Job(request, progress, say))
    return {"schema": SCHEMA, "report": shown.report, **json.loads(render_json(shown.result, **shown.more))}

"""Takes one step within the budget, or as much of it as the notebook does not hold."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from sleuth.errors import SleuthError
from sleuth.phrasing import shortened
from sleuth.techniques.report import TechniqueReport
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.workflows.debug.facts import result_of
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.debug.model import Result, Taken
from sleuth.workflows.debug.routing import FIX, Route
from sleuth.workflows.debug.steps import TECHNIQUES

_LEAST_SECONDS = 1
_LINE_CHARS, _ACTIVITY_CHARS = 79, 66
"""A line of progress that wraps cannot be redrawn."""
_OF_THE_CASE = ("case-", "journal-")

Found = TypeVar("Found")


class OutOfTime(Exception):
    """The whole budget is spent."""


def page_of(inquiry: Inquiry, name: str, variant: str = "") -> str:
    return inquiry.notebook.page(name, f"{variant} {inquiry.recipe.command}")


class Stepper:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self._started = time.monotonic()
        self.extra_runs = 0
        """Those that belong to no step."""

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def take(
        self,
        inquiry: Inquiry,
        route: Route,
        kind: type[TechniqueReport],
        work: Callable[[Conditions], TechniqueReport],
        *,
        variant: str = "",
        is_reusable: bool = True,
    ) -> Taken:
        """`variant` is what else its result depends on."""
        notebook, replay = inquiry.notebook, None
        page = page_of(inquiry, route.name, variant)
        report = kept = notebook.get(page, kind) if is_reusable else None
        budget, had = self._conditions.time_budget, f"budget of {page}"
        is_open = route.fits_its_time and kept and result_of(inquiry, route.name, kept) is not Result.FOUND
        if is_open and budget > (notebook.get(had, float) or budget):
            report = kept = None
        try:
            if report is None:
                told = self.within(route.name, inquiry, route.share)
                self._conditions.say(f"level {inquiry.level} · {route.name} begins ({route.cost})")
                report = work(replace(told, replay=(replay := notebook.replay(page))))
        except SleuthError as error:
            if error.code.startswith(_OF_THE_CASE):
                raise
            summary = inquiry.folder.safe(error.message)
            step = Taken(name=route.name, reason=route.when, result=Result.REFUSED, summary=summary, level=0)
            notebook.finish(page)
        else:
            inquiry.results[route.name] = report
            if kept is None and report.ending is Ending.FINISHED:
                if route.fits_its_time:
                    notebook.put(had, budget)
                notebook.put(page, report)
                notebook.finish(page)
            step = Taken(
                name=route.name,
                reason=route.when,
                result=result_of(inquiry, route.name, report),
                summary=report.summary,
                level=0,
                runs=report.runs,
                seconds=report.seconds,
                reused=kept is not None,
                replayed=replay.count if replay else 0,
            )
        inquiry.taken.append(step := replace(step, level=inquiry.level))
        self.tell(step, inquiry)
        if report and report.ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        return step

    def tell(self, step: Taken, inquiry: Inquiry) -> None:
        how = " (as before)" if step.reused else " (unfinished)" if step.result is Result.UNFINISHED else ""
        text = inquiry.folder.safe(f"level {step.level} · {step.name}{how}: {step.summary}")
        self._conditions.say(shortened(text, _LINE_CHARS))

    def within(self, name: str, inquiry: Inquiry | None, share: float, *, needs: float = 0) -> Conditions:
        """`share` of the time that is left. `needs` is the least in which the work is of any use."""
        conditions, left = self._conditions, self._conditions.time_budget - self.seconds
        if inquiry and left < max(_LEAST_SECONDS, needs):
            raise OutOfTime
        prefix = f"level {inquiry.level} · {name}" if inquiry else name

        def progress(activity: str, done: int, total: int | None) -> None:
            conditions.progress(shortened(f"{prefix} · {activity}", _ACTIVITY_CHARS), done, total)

        def say(text: str) -> None:
            # A technique tells what runs to expect, which the step's first line has said.
            if name not in TECHNIQUES and (name != FIX.name or (inquiry and inquiry.options.model_url)):
                conditions.say(f"  {text}")

        return replace(conditions, time_budget=max(left * share, _LEAST_SECONDS), progress=progress, say=say)

    def aside(self, inquiry: Inquiry, work: Callable[[Lab], Found]) -> Found | None:
        """A few runs that are no step. None if they cannot be made."""
        folder, found = inquiry.folder, None
        with Lab.opened(folder.repository, self.within("parting", inquiry, 0.9), folder.redactor) as lab:
            with lab.bounded(), contextlib.suppress(SleuthError):
                found = work(lab)
            self.extra_runs += lab.runs
        if lab.ending is not Ending.FINISHED:
            raise KeyboardInterrupt if lab.ending is Ending.INTERRUPTED else OutOfTime
        return found

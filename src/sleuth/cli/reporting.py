"""Prints a result in the format that was asked for. The formats for CI also depend on where they run."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from sleuth.cli import console, options

if TYPE_CHECKING:
    from sleuth.codebase.repository import Repository
    from sleuth.render.view import View
    from sleuth.workflows.diagnosis import Diagnosis

Result = TypeVar("Result")


def show(given: Mapping[str, Any], result: Result, render: Callable[[Result, "View"], str], **more: Any) -> None:
    """`given` holds the values of `options.output`, and `more` the JSON's fields beside the result's own."""
    from sleuth.render.json import render_json

    is_json = options.format_from(given) == "json"
    console.show(render_json(result, **more) if is_json else render(result, options.view_from(given)))


def show_short(as_json: bool, result: Result, render: Callable[[Result, "View"], str]) -> None:
    """For a command that takes `options.as_json`."""
    show({"as_json": as_json, "output_format": "text", "full": False}, result, render)


def show_diagnosis(diagnosis: "Diagnosis", repository: "Repository", given: Mapping[str, Any], gap: str = "") -> None:
    """`given` holds the values of `options.diagnosis`."""
    output_format, view = options.format_from(given), options.view_from(given)
    if output_format not in ("sarif", "github"):
        from sleuth.render.report import render

        console.show(gap + render(diagnosis, output_format, view))
        return
    from sleuth.codebase.checkout import Checkout
    from sleuth.render.github import render_github
    from sleuth.render.sarif import render_sarif

    checkout = Checkout.around(repository, os.environ.get("GITHUB_WORKSPACE"))
    if output_format == "sarif":
        console.show(render_sarif(diagnosis, checkout))
        return
    console.show_in_utf8(render_github(diagnosis, checkout, view))
    if (summary := os.environ.get("GITHUB_STEP_SUMMARY")) and not diagnosis.passed:
        _add_to_summary(summary, diagnosis, view)


def _add_to_summary(name: str, diagnosis: "Diagnosis", view: "View") -> None:
    """The step's result is its command's, so trouble here is only remarked on."""
    from pathlib import Path

    from sleuth.render.github import MOST_SUMMARY_BYTES, render_summary

    file = Path(name)
    try:
        with file.open("ab") as summary:
            room = MOST_SUMMARY_BYTES - os.fstat(summary.fileno()).st_size
            if not summary.write(render_summary(diagnosis, view, room)):
                console.say("note: The step's summary has no room left for the report. GitHub allows 1 MiB.")
    except OSError as error:
        console.say(f"note: The report was not added to GITHUB_STEP_SUMMARY, '{file}': {error.strerror}.")

"""Picks the module for a format."""

from sleuth.render.view import View
from sleuth.workflows.diagnosis import Diagnosis


def render(diagnosis: Diagnosis, output_format: str, view: View) -> str:
    from sleuth.render.json import render_json

    return render_json(diagnosis)

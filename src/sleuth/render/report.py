"""Picks the module for a format."""

from sleuth.render.json import render_json
from sleuth.render.view import View
from sleuth.workflows.diagnosis import Diagnosis


def render(diagnosis: Diagnosis, output_format: str, view: View) -> str:
    if output_format == "json":
        return render_json(diagnosis)
    if output_format == "markdown":
        from sleuth.render.markdown import render_markdown

        return render_markdown(diagnosis, view)
    if output_format == "html":
        from sleuth.render.html.diagnosis import render_html

        return render_html(diagnosis, view)
    from sleuth.render.terminal import render_terminal

    return render_terminal(diagnosis, view)

"""What `workflows.apart` starts: a request on standard input, and the answer on standard output."""

import gc
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError


def serve(job: str) -> None:
    gc.set_threshold(200_000)
    request = json.loads(sys.stdin.buffer.read() or b"{}")
    answer = {"hook": _hook, "index": _index, "summary": _summary}[job](request)
    sys.stdout.buffer.write(answer.encode(errors="replace"))
    gc.freeze()


def _hook(request: dict[str, Any]) -> str:
    from sleuth.workflows.hook.call import Call
    from sleuth.workflows.hook.explaining import explain

    call = Call(**request)
    news = explain(call, Repository(Path.cwd()))
    if news is None:
        return ""
    from sleuth.render.hook import render_hook

    return render_hook(news, call.event)


def _index(request: dict[str, Any]) -> str:
    from sleuth.workflows.hook.indexing import build_index

    build_index(Path.cwd())
    return ""


def _summary(request: dict[str, Any]) -> str:
    from sleuth.reading.reader import Input
    from sleuth.render.pytest_summary import render_refusal, render_summary
    from sleuth.render.view import View
    from sleuth.workflows.diagnose import diagnose_inputs
    from sleuth.workflows.diagnoser import Options

    repository = Repository.open()
    # The commands are for where pytest was started.
    with suppress(OSError):
        os.chdir(request["folder"])
    inputs = [Input.of("pytest", request["text"])]
    try:
        diagnosis = diagnose_inputs(inputs, repository, Options())
    except SleuthError as error:
        text = render_refusal(error)
    else:
        elsewhere = None if Path(request["folder"]).resolve() == repository.root else str(repository.root)
        text = render_summary(diagnosis, View(colour=request["colour"], width=request["width"]), elsewhere)
    return _printable(text, request["encoding"])


def _printable(text: str, encoding: str) -> str:
    """pytest would escape the whole of a line in which one character does not fit its console."""
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        from sleuth.cli.console import prepare_streams

        prepare_streams()
        return text.encode(encoding, "sleuth-plain").decode(encoding)
    return text

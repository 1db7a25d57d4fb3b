"""From the client's JSON to the hook's, within a time limit."""

import os
import time
from dataclasses import asdict
from pathlib import Path

from sleuth.codebase.root import is_checkout, root_of
from sleuth.workflows.hook.call import Call, read_call

SECONDS = 4.0
MOST_INPUT_BYTES = 8 * 1024**2


def answer(content: bytes, repo: str | None, deadline: float) -> tuple[bytes, bytes]:
    """What to print, which is often nothing, and the trace of any fault. `deadline` is a monotonic time."""
    call = read_call(content)
    root = None if call is None else root_of(repo) if repo else project_of(call)
    if call is None or root is None:
        return b"", b""
    from sleuth.workflows import apart
    from sleuth.workflows.hook.indexing import is_being_indexed

    if is_being_indexed(root):
        return b"", b""
    done = apart.ask("hook", asdict(call), folder=root, seconds=deadline - time.monotonic(), env=os.environ)
    if done.status is None:
        apart.leave_running("index", folder=root)
        return b"", b""
    return done.stdout if done.status == 0 else b"", done.stderr


def project_of(call: Call) -> Path | None:
    """The enclosing git repository, else the client's project. Never a folder as wide as the user's home."""
    folder = Path(call.folder)
    repositories = (above for above in (folder, *folder.parents) if is_checkout(above))
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or call.cwd).resolve()
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 - Path's version raises where there is none
    roots = (*repositories, *([project] if folder.is_relative_to(project) else []))
    return next((root for root in roots if not home.is_relative_to(root)), None)

"""The hook and the pytest plugin diagnose in a process of their own, which can be ended at any moment.

It looks neither at the current folder nor at PYTHONPATH, so the project's modules cannot stand in for Sleuth's.
"""

import json
import os
import site
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from sleuth import process

_PROGRAM = "import sys; sys.path += sys.argv[2:]; from sleuth.cli.jobs import serve; serve(sys.argv[1])"


def ask(
    job: str,
    request: Mapping[str, object],
    *,
    folder: Path,
    seconds: float,
    env: Mapping[str, str],
    stop: Callable[[], bool] | None = None,
) -> process.Finished:
    """Runs a job of `cli.jobs` in `folder`. The request goes through a pipe, since it is not yet redacted."""
    content = json.dumps(request).encode()
    return process.run(_command(job), cwd=folder, env=_variables(env), stdin=content, timeout=seconds, stop=stop)


def leave_running(job: str, *, folder: Path) -> None:
    with Path(os.devnull).open("wb") as nowhere:
        process.start_detached(_command(job), cwd=folder, env=_variables(os.environ), log=nowhere)


def _command(job: str) -> list[str]:
    folders = [str(Path(__file__).parents[2]), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    return [sys.executable, "-I", "-c", _PROGRAM, job, *folders]


def _variables(env: Mapping[str, str]) -> dict[str, str]:
    """Nothing here is large enough for NumPy's threads."""
    return {**env, "OPENBLAS_NUM_THREADS": "1"}

"""Keeps a service's probes in, and marks the end of their streams when Sleuth is the one to stop it."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path

from sleuth.process.family import is_alive
from sleuth.trials.injection import Injection

PLAN = "_SLEUTH_PROBES"
"""Names a file. The streams lie beside it, under names that start with their process's id."""
LEADS = "_SLEUTH_PROBES_INJECTION"


def kept_in(line: str, env: Mapping[str, str]) -> str:
    """The line may assign PYTHONPATH or NODE_OPTIONS."""
    python, node = json.loads(env.get(LEADS, "[null, null]"))
    return Injection(python=python, node=node).line(line)


def end(env: Mapping[str, str]) -> None:
    """A process that has died by now did so by itself, and gets no marker."""
    if PLAN not in env:
        return
    folder = Path(env[PLAN]).parent
    pids = {int(each.name.partition("-")[0]) for each in folder.glob("*.stream")}
    lines = [json.dumps({"kind": "stopped", "pid": pid}) + "\n" for pid in pids if is_alive(pid)]
    with contextlib.suppress(OSError):
        (folder / "service.notices").write_text("".join(lines))

"""What a service executed during the command, apart from its start and from a request that it answers well.

The file `phase` says which of those it is in. Each process has a folder, where its own `phase` says that it has
noticed, and where it leaves what it executed.
"""

import contextlib
import time
from collections.abc import Iterable
from pathlib import Path

from sleuth.codebase.saving import replace_file
from sleuth.failure.execution import Executed, Observed
from sleuth.process.family import is_alive
from sleuth.trials.injection import Injection
from sleuth.trials.runners.contract import Result, Site
from sleuth.trials.runners.javascript.coverage import executed_by_title
from sleuth.trials.runners.python.journals import Journals

INJECTION = Injection(python="serving", node="serving.cjs")
VARIABLE = "_SLEUTH_SERVING"
START, READY, REQUEST, END = "start", "ready", "request", "end"

_PATIENCE_SECONDS = 5


def enter(folder: Path, phase: str) -> None:
    """Returns once every process has, or is taken to hang."""
    replace_file(folder / "phase", phase.encode(), is_disposable=True)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while any(_lags(each, phase) for each in _processes(folder)) and time.monotonic() < deadline:
        time.sleep(0.01)


def with_service(observed: Observed, folder: Path, site: Site) -> Observed:
    """`observed` is the command's own. Its failing tests are taken to have run what the service ran."""
    found: list[Executed] = []
    for each in _processes(folder):
        found += Journals(site).seen(each, {READY: Result.PASSED, REQUEST: Result.FAILED}).executed.values()
        found += executed_by_title(each, {READY: False, REQUEST: True}, site.repository)
    request, ready = (_joined((each for each in found if each.failed is failed), failed) for failed in (True, False))
    if not request.lines:
        why = "it ran none of the project's functions for this command" if found else "it is not Python or Node"
        return Observed(
            executed=observed.executed,
            values=observed.values,
            notes=(*(observed.notes if observed.executed else ()), f"The service gave no coverage, since {why}."),
        )
    own = [each for each in observed.executed if each.test]
    failing = [_joined((each, request), True, each.test) for each in own if each.failed] or [request]
    passing = [each for each in own if not each.failed] + [ready] * bool(ready.lines)
    return Observed(executed=(*failing, *passing), values=observed.values, notes=observed.notes if own else ())


def _joined(parts: Iterable[Executed], failed: bool, test: str | None = None) -> Executed:
    lines: dict[str, frozenset[int]] = {}
    some = [each for each in parts if each.lines]
    for each in some:
        lines |= {path: numbers | lines.get(path, frozenset()) for path, numbers in each.lines.items()}
    return Executed(test=test, failed=failed, lines=lines, by_line=all(each.by_line for each in some))


def _processes(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if each.name.isdecimal())


def _lags(process: Path, phase: str) -> bool:
    with contextlib.suppress(OSError):
        return (process / "phase").read_text() not in (phase, END) and is_alive(int(process.name))
    return False

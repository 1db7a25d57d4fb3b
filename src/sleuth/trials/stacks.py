"""Makes a hung program say where it is, where its runtime can."""

import contextlib
import re
import signal
import sys
import time
from collections.abc import Sequence

from sleuth.process.family import Member, send

STACK_DUMP = re.compile(r"Abort|SIGABRT|SIGQUIT|Interrupt|SIGINT")
"""What the runtimes call the signals that are sent here."""

_PAUSE_SECONDS = 0.3
_MOST_ASKED = 6
_SIGNALS = {
    r"[Pp]ython.*|pypy.*|py\.?test|\[pytest.*": "SIGABRT",  # With PYTHONFAULTHANDLER, it prints every thread's stack.
    r"node.*|MainThread|ruby.*|rspec": "SIGINT",  # Node, under --trace-sigint, prints the stack if code is running.
    r"java|.*\.test": "SIGQUIT",
}
_NEVER_ASKED = re.compile(r"(?:ba|da|z)?sh|make|go|cargo|uv|env|sleep|cat|tee|npm.*|npx.*|pnpm.*|yarn.*")


def ask_for_stacks(members: Sequence[Member]) -> None:
    """The youngest first: its parents only wait for it, and would cut it short."""
    if sys.platform == "win32":
        return
    asked = [each for each in reversed(members) if not _NEVER_ASKED.fullmatch(each.name)][:_MOST_ASKED]
    for member in asked:
        # Any other program may be Go's, or a Python script under its own name. Both answer SIGABRT.
        name = next((name for names, name in _SIGNALS.items() if re.fullmatch(names, member.name)), "SIGABRT")
        _forbid_core_file(member.pid)
        send(member.pid, getattr(signal, name))
        time.sleep(_PAUSE_SECONDS)


def _forbid_core_file(pid: int) -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(OSError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))

"""Runs a command as an overloaded machine would: `under_load.py busy COMMAND…` or `under_load.py stalls COMMAND…`."""

import contextlib
import os
import random
import signal
import subprocess
import sys
import time

RIVALS_PER_CORE = 3
RUNNING_SECONDS, STALLED_SECONDS = (0.004, 0.024), (0.02, 0.06)

# Each ends with its input, so none outlives this process, however that ends.
_BUSY = "import os, threading\nthreading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()\nwhile True: pass"


def busy(command: list[str]) -> int:
    """Other processes compete with it for the processor."""
    cores = os.cpu_count() or 1
    if hasattr(os, "sched_setaffinity"):
        # With everything on one core, the rest of the machine stays usable.
        os.sched_setaffinity(0, {random.choice(sorted(os.sched_getaffinity(0)))})
        cores = 1
    rival = [sys.executable, "-I", "-S", "-c", _BUSY]
    rivals = [subprocess.Popen(rival, stdin=subprocess.PIPE) for _ in range(RIVALS_PER_CORE * cores)]
    try:
        return subprocess.call(command)
    finally:
        for each in rivals:
            each.kill()
            each.wait()


def stalls(command: list[str]) -> int:
    """It is stopped again and again, as a container over its quota is. Rivals alone hardly delay what sleeps."""
    # In a group of its own, so that the user's shell does not take it for a suspended job.
    child = subprocess.Popen(command, process_group=0, stdin=subprocess.DEVNULL if os.isatty(0) else None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while child.poll() is None:
            time.sleep(random.uniform(*RUNNING_SECONDS))
            _send(child.pid, signal.SIGSTOP)
            time.sleep(random.uniform(*STALLED_SECONDS))
            _send(child.pid, signal.SIGCONT)
    except KeyboardInterrupt:
        _send(child.pid, signal.SIGTERM)
    finally:
        _send(child.pid, signal.SIGCONT)
    status = child.wait()
    _send(child.pid, signal.SIGKILL)
    return status


def _send(group: int, number: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, number)


def main(kind: str, *command: str) -> int:
    """Ends as the command did, by its signal too."""
    status = {"busy": busy, "stalls": stalls}[kind](list(command))
    if status < 0:
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

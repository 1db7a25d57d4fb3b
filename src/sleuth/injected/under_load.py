"""Runs the command in its arguments while busy processes compete with it for the processor."""

import os
import subprocess
import sys

RIVALS_PER_CORE = 3
# Each ends with its input, so none outlives this process, however that ends.
_BUSY = "import os, threading\nthreading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()\nwhile True: pass"


def main(command: "list[str]") -> int:
    cores = os.cpu_count() or 1
    if hasattr(os, "sched_setaffinity"):
        # With everything on one core, the rest of the machine stays usable.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        cores = 1
    busy = [sys.executable, "-I", "-S", "-c", _BUSY]
    rivals = [subprocess.Popen(busy, stdin=subprocess.PIPE) for _ in range(RIVALS_PER_CORE * cores)]
    try:
        status = subprocess.call(command)
    finally:
        for each in rivals:
            each.kill()
            each.wait()
    if status < 0:
        import contextlib
        import signal

        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

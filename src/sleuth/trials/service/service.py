"""Starts the service, waits until it answers, keeps what it prints, and stops it."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from sleuth import process
from sleuth.errors import SleuthError
from sleuth.process.capture import KeptOutput
from sleuth.trials.runners.contract import Served
from sleuth.trials.service.address import Address

MAX_OUTPUT_BYTES = 4 * 1024**2

_POLL_SECONDS = 0.02
_QUIET_SECONDS, _MOST_SETTLING_SECONDS = 0.08, 1.0
_FOR_EVER = 1e9


class Service:
    def __init__(self, address: Address, stop: Callable[[], bool] | None) -> None:
        self._address, self._should_stop = address, stop
        self._output = KeptOutput(MAX_OUTPUT_BYTES)
        self._before = b""
        self._last_printed = 0.0
        self._is_over = False
        self._ended: process.Finished | OSError | None = None

    @contextlib.contextmanager
    def running(self, line: str, cwd: Path, env: Mapping[str, str]) -> Iterator[None]:
        address = self._address
        if address.is_open():
            raise SleuthError(
                "port-in-use",
                f"Something already answers at {address.host}:{address.port}, and would be tested in place of --serve.",
                "Stop it, or write {port} for the port in --serve, --ready and the command.",
            )
        thread = threading.Thread(target=self._run, args=(line, cwd, env), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._is_over = True
            thread.join()
            # The port outlives a killed process by a moment, and the next trial may need it.
            self._wait(lambda: not address.is_open(), 2, may_stop=False)

    def wait_until_ready(self, seconds: float) -> str | None:
        """Returns a clause on why it is not."""
        is_over = self._wait(lambda: self._ended is not None or self._address.is_ready(), seconds)
        if isinstance(self._ended, OSError):
            return f"the service could not be started: {self._ended.strerror}"
        if self._ended:
            last = self._output.content().decode(errors="replace").strip().rpartition("\n")[2].strip()[:200]
            return f"the service ended with status {self._ended.status} before it was ready" + f": {last}" * bool(last)
        return None if is_over else f"the service did not answer at --ready within {seconds:g} s"

    def begin(self) -> None:
        """What it printed while it started is no part of the failure."""
        self._settle()
        self._before = self._output.content() if self._address.answered_well else b""
        self._output = KeptOutput(MAX_OUTPUT_BYTES)

    def served(self, obstacle: str | None = None) -> Served:
        """Taken before it is stopped, since it may answer that with a trace."""
        self._settle()
        status = self._ended.status if isinstance(self._ended, process.Finished) else None
        return Served(self._output.content(), obstacle, status, self._before)

    def linger(self, seconds: float) -> None:
        self._wait(lambda: self._ended is not None, seconds)

    def _settle(self) -> None:
        """A server may log an error just after it has answered."""
        self._last_printed = time.monotonic()
        self._wait(lambda: time.monotonic() - self._last_printed > _QUIET_SECONDS, _MOST_SETTLING_SECONDS)

    def _wait(self, is_done: Callable[[], bool], seconds: float, *, may_stop: bool = True) -> bool:
        deadline = time.monotonic() + seconds
        while not is_done():
            if may_stop and self._should_stop and self._should_stop():
                raise process.Stopped
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_SECONDS)
        return True

    def _run(self, line: str, cwd: Path, env: Mapping[str, str]) -> None:
        try:
            self._ended = process.run(
                process.in_shell(line),
                cwd=cwd,
                env=env,
                timeout=_FOR_EVER,
                limit=2,
                echo=self._keep,
                stop=lambda: self._is_over,
            )
        except OSError as error:
            self._ended = error
        except process.Stopped:
            return

    def _keep(self, stream: int, data: bytes) -> None:
        self._output.add(data)
        self._last_printed = time.monotonic()

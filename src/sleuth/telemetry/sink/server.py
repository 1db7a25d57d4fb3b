"""A listening sink: its socket, its pruning, and its end."""

import asyncio
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import uvicorn

from sleuth.errors import SleuthError
from sleuth.loopback import listen
from sleuth.phrasing import counted
from sleuth.telemetry.sink.address import Address, Setup
from sleuth.telemetry.sink.app import App
from sleuth.telemetry.sink.intake import Intake

_PRUNE_SECONDS = 60
_TICK_SECONDS = 0.5
_GRACE_SECONDS = 3


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's business. uvicorn would raise each again once it had stopped."""
        yield


class Sink:
    """It listens from the moment that it is made, so whatever is sent from then on is answered."""

    def __init__(self, root: Path, setup: Setup, say: Callable[[str], None] = lambda text: None) -> None:
        self._socket = _listening(setup.port)
        self.address = Address(self._socket.getsockname()[1])
        self._say, self._started = say, time.time()
        try:
            self.intake = Intake(root, say)
            if setup.retention:
                self.intake.writer.retain(*setup.retention)
            self._days, self._megabytes = self.intake.writer.retention()
        except BaseException:
            self._socket.close()
            raise
        config = uvicorn.Config(
            App(self.intake, setup.origins),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            # SDKs do not send again on a connection that was closed just as they used it.
            timeout_keep_alive=600,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        self._server = _Server(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        self.intake.close()

    def serve(self, on_tick: Callable[[], None] = lambda: None) -> None:
        """Until `stop`. Requests that are under way are finished."""
        asyncio.run(self._serve(on_tick))

    def stop(self) -> None:
        self._server.should_exit = True

    @contextmanager
    def in_background(self) -> Iterator[Self]:
        """In a thread, which cannot outlive this process however that ends."""
        thread = threading.Thread(target=self.serve, name="sink", daemon=True)
        with self:
            thread.start()
            try:
                yield self
            finally:
                self.stop()
                thread.join()

    async def _serve(self, on_tick: Callable[[], None]) -> None:
        keeping = asyncio.create_task(self._keep(on_tick))
        try:
            await self._server.serve([self._socket])
        finally:
            keeping.cancel()

    async def _keep(self, on_tick: Callable[[], None]) -> None:
        due, due_bytes = 0.0, 0.0
        while True:
            if time.monotonic() >= due or self.intake.stored_bytes >= due_bytes:
                due = time.monotonic() + _PRUNE_SECONDS
                due_bytes = self.intake.stored_bytes + self._megabytes * 2**20 / 20
                await self._prune()
            await asyncio.sleep(_TICK_SECONDS)
            with suppress(SleuthError, OSError):
                on_tick()

    async def _prune(self) -> None:
        before = time.time() - self._days * 86400 if self._days else self._started
        dropped = 0
        # A store that cannot be written is reported by the next request, which fails in the same way.
        with suppress(SleuthError):
            for count in self.intake.writer.pruning(before, self._megabytes * 2**20):
                dropped += count
                await asyncio.sleep(0)
        if dropped:
            self._say(f"pruned {counted(dropped, 'event')}, to keep {self._days:g} days and {self._megabytes:g} MiB")


def _listening(port: int) -> socket.socket:
    listener = listen(port, backlog=2048)
    # Connections inherit this. Without it, a reply's second packet waits 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

"""`sink`: serve in the foreground, or prove that a line makes the round trip."""

import os
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sleuth import __version__, process
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.phrasing import counted, shortened
from sleuth.telemetry.capture import Capture, capturing, new_run
from sleuth.telemetry.model import Kind, Level, Query
from sleuth.telemetry.sink.address import Address, Setup
from sleuth.telemetry.sink.check import Trip, round_trips
from sleuth.telemetry.sink.standing import Registration, standing_sinks
from sleuth.telemetry.store.reading import Reader
from sleuth.triage import shell

CHECK_SECONDS = 120.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Listening:
    pid: int
    port: int
    dsn: str
    url: str
    store: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Served:
    events: int
    refusals: dict[str, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class SinkCheck:
    ok: bool
    run: str | None
    trips: tuple[Trip, ...]
    next: str | None
    """A shell line: to see the lines, or to start the sink."""


def serve(
    repository: Repository, setup: Setup, on_listening: Callable[[Listening], None], say: Callable[[str], None]
) -> Served:
    """Until Ctrl-C or SIGTERM."""
    from sleuth.telemetry.sink.server import Sink

    root = repository.root
    with Sink(root, setup, say) as sink:
        before = {number: signal.signal(number, lambda *_: sink.stop()) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            with Registration(root, sink.address, __version__) as registration:
                address, path = sink.address, sink.intake.writer.path
                store = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
                on_listening(
                    Listening(pid=os.getpid(), port=address.port, dsn=address.dsn, url=address.url, store=store)
                )
                sink.serve(registration.renew)
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
    return Served(events=sink.intake.stored, refusals=dict(sink.intake.refused))


def check_sink(repository: Repository, port: int | None = None) -> SinkCheck:
    """Of the sink that is up. One started for the check would prove nothing to a service that sends elsewhere."""
    sinks = [each for each in standing_sinks(repository.root) if port in (None, each.address.port)]
    if not sinks:
        detail = f"none is running for this project{'' if port is None else f' on port {port}'}"
        start = ("daemon", "start", "sink", *(() if port is None else ("--port", str(port))))
        trip = Trip(protocol="sink", ok=False, detail=detail)
        return SinkCheck(ok=False, run=None, trips=(trip,), next=_line(repository, *start))
    run = new_run()
    return _checked(repository, run, round_trips(repository.root, Address(sinks[0].address.port, run)))


def check_command(repository: Repository, command: Sequence[str], timeout: float = CHECK_SECONDS) -> SinkCheck:
    """Runs the command as `run --capture` would. Only this shows an SDK that is not set up, or that drops DEBUG."""
    if not 0 < timeout < 10**6:
        raise SleuthError("bad-argument", f"--timeout is {timeout:g}.", "Give a number of seconds above 0.")
    with capturing(repository, os.environ) as capture:
        trips = capture.check()
        try:
            done = process.run(command, cwd=Path.cwd(), env=os.environ | capture.env, timeout=timeout, limit=4096)
        except OSError as error:
            message = f"'{shortened(command[0], 80)}' cannot start: {error.strerror}."
            raise SleuthError("command-not-found", message, "Check its name and the PATH.") from None
    ending = f"ran past {timeout:g} s" if done.status is None else f"exited {done.status}"
    return _checked(repository, capture.run, (*trips, _heard(repository, capture, ending)))


def _heard(repository: Repository, capture: Capture, ending: str) -> Trip:
    summary, fine = capture.summary(), 0
    if reader := Reader.open(repository.root):
        with reader:
            logs, coarse = (Query(run=capture.run, kind=Kind.LOG, level=level) for level in (None, Level.INFO))
            fine = reader.count(logs) - reader.count(coarse)
    if fine:
        detail = f"it sent {counted(fine, 'DEBUG line')}"
    elif summary.events:
        detail = f"it sent {counted(summary.events, 'event')}, none at DEBUG; lower its logger's and its SDK's level"
    elif summary.refusals:
        detail = f"the sink refused all that it sent ({summary.refusals:,})"
    else:
        detail = f"it {ending} and sent nothing; it must set up its SDK, and flush before it ends"
    return Trip(protocol="command", ok=bool(fine), detail=detail)


def _checked(repository: Repository, run: str, trips: tuple[Trip, ...]) -> SinkCheck:
    ok = all(each.ok for each in trips)
    return SinkCheck(ok=ok, run=run, trips=trips, next=_line(repository, "logs", "--run", run) if ok else None)


def _line(repository: Repository, *words: str) -> str | None:
    return shell.command("sleuth", *words, *repository.option())

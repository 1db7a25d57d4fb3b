"""Points a command's SDKs at a sink, so that what they send belongs to one run."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.loopback import HOST
from sleuth.telemetry.sink.address import Address, Setup, origins_from
from sleuth.telemetry.sink.check import Trip, round_trips
from sleuth.telemetry.sink.standing import answering_sink, standing_sinks
from sleuth.telemetry.store.reading import Reader

# With OpenTelemetry's own sizes and delays, a burst overflows the queue and a killed service loses seconds.
_BATCHING = {
    f"OTEL_{processor}_{name}": value
    for processor in ("BLRP", "BSP")
    for name, value in (("MAX_QUEUE_SIZE", "65536"), ("SCHEDULE_DELAY", "100"))
}


@dataclass(frozen=True, slots=True, kw_only=True)
class CaptureSummary:
    """The fields are the JSON's fields."""

    run: str
    events: int
    errors: int
    drops: int
    """Items that the clients said they discarded."""
    refusals: int
    """Requests and items that the sink did not store."""
    trouble: str | None
    """Why more may be missing than is counted: the sink stopped, or could not write."""
    command: str | None = None
    """A shell line that shows what arrived, or how it differs from a run that passed."""


@dataclass(frozen=True, slots=True)
class Capture:
    _root: Path
    _port: int
    _base_env: Mapping[str, str]
    _trouble: Callable[[], str | None]
    run: str

    @property
    def address(self) -> Address:
        return Address(self._port, self.run)

    @property
    def env(self) -> dict[str, str]:
        """The variables to lay over the command's."""
        return _variables(self.address, self._base_env)

    def another(self) -> "Capture":
        """A new run on the same sink. It costs nothing."""
        return replace(self, run=new_run())

    def check(self) -> tuple[Trip, ...]:
        """The round trips of `sleuth sink check`, under a run of their own."""
        return round_trips(self._root, self.another().address)

    def summary(self) -> CaptureSummary:
        """Of all that the sink has acknowledged. It may also be asked once the capture has ended."""
        counts, refusals = None, {}
        if reader := Reader.open(self._root):
            with reader, reader.snapshot():
                counts, refusals = reader.run(self.run), reader.refusals(self.run)
        return CaptureSummary(
            run=self.run,
            events=counts.events if counts else 0,
            errors=counts.errors if counts else 0,
            drops=counts.drops if counts else 0,
            refusals=sum(refusals.values()),
            trouble=self._trouble(),
        )


def new_run() -> str:
    """It begins with a letter, so that nothing takes it for a number."""
    return f"r{secrets.token_hex(5)}"


@contextmanager
def capturing(repository: Repository, base_env: Mapping[str, str]) -> Iterator[Capture]:
    """Uses the repository's sink if one is up.

    Otherwise it runs one on a free port and tells nobody else of it, so that its end can cut no other capture short.
    """
    root = repository.root
    if standing := answering_sink(root):

        def stopped() -> str | None:
            return None if standing in standing_sinks(root) else "The sink stopped, so later events are missing."

        yield Capture(root, standing.address.port, base_env, stopped, new_run())
        return
    from sleuth.telemetry.sink.server import Sink

    with Sink(root, Setup(origins=origins_from(base_env))).in_background() as sink:

        def failed() -> str | None:
            return str(sink.intake.trouble) if sink.intake.trouble else None

        yield Capture(root, sink.address.port, base_env, failed, new_run())


def _variables(address: Address, base: Mapping[str, str]) -> dict[str, str]:
    env = {
        "SLEUTH_RUN_ID": address.run or "",
        "SLEUTH_SINK": address.url,
        "SENTRY_DSN": address.dsn,
        "SENTRY_SPOTLIGHT": f"{address.url}/stream",
        "OTEL_EXPORTER_OTLP_ENDPOINT": address.url,
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
        **{name: value for name, value in _BATCHING.items() if name not in base},
    }
    # A variable for one signal holds over the general one, and the user's environment may have such.
    for signal in ("logs", "traces"):
        env[f"OTEL_{signal.upper()}_EXPORTER"] = "otlp"
        env[f"OTEL_EXPORTER_OTLP_{signal.upper()}_ENDPOINT"] = f"{address.url}/v1/{signal}"
        env[f"OTEL_EXPORTER_OTLP_{signal.upper()}_PROTOCOL"] = "http/protobuf"
    if "OTEL_TRACES_SAMPLER" in base:
        env["OTEL_TRACES_SAMPLER"] = "always_on"
    if any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in base):
        spared = base.get("no_proxy") or base.get("NO_PROXY")
        env |= dict.fromkeys(
            ("no_proxy", "NO_PROXY"), spared if spared == "*" else ",".join(filter(None, (spared, HOST)))
        )
    return env

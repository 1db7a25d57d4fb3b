"""A sink's addresses, and the settings that it starts with."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sleuth.errors import SleuthError
from sleuth.loopback import HOST
from sleuth.telemetry.sink.gate import origin_named
from sleuth.telemetry.store.layout import MAX_MEGABYTES, PRUNE_DAYS

PORT = 8969
"""Spotlight's, where an SDK with `spotlight=True` sends."""


@dataclass(frozen=True, slots=True)
class Address:
    """What is sent to a run's address belongs to that run."""

    port: int
    run: str | None = None

    @property
    def path(self) -> str:
        return f"/run/{self.run}" if self.run else ""

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}{self.path}"

    @property
    def dsn(self) -> str:
        return f"http://sleuth@{HOST}:{self.port}{self.path}/1"


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    port: int = 0
    """0 is any free one."""
    origins: tuple[str, ...] = ()
    retention: tuple[float, float] | None = None
    """Days and megabytes. None keeps what the store was last told."""


def setup_from(
    env: Mapping[str, str],
    port: int | None = None,
    origins: Sequence[str] = (),
    prune_days: float | None = None,
    max_megabytes: float | None = None,
) -> Setup:
    """Flags, then variables. A repository's own settings have no say in who may post, or in what is deleted."""
    chosen = _number(env, port, "--port", "SLEUTH_SINK_PORT", PORT)
    if chosen > 65535 or chosen != int(chosen):
        raise SleuthError("bad-argument", f"{chosen:g} is not a port.", "Give one up to 65535, or 0 for any free one.")
    days = _number(env, prune_days, "--prune-days", "SLEUTH_PRUNE_DAYS", PRUNE_DAYS)
    megabytes = _number(env, max_megabytes, "--max-megabytes", "SLEUTH_MAX_MEGABYTES", MAX_MEGABYTES, least=1)
    return Setup(port=int(chosen), origins=origins_from(env, origins), retention=(days, megabytes))


def origins_from(env: Mapping[str, str], given: Sequence[str] = ()) -> tuple[str, ...]:
    return tuple(map(origin_named, given or env.get("SLEUTH_SINK_ORIGINS", "").replace(",", " ").split()))


def _number(
    env: Mapping[str, str], given: float | None, flag: str, variable: str, default: float, least: float = 0
) -> float:
    try:
        value = float(env.get(variable) or default) if given is None else given
    except ValueError:
        value = math.nan
    if not least <= value < 10**9:
        name = variable if given is None else flag
        raise SleuthError("bad-argument", f"{name} is out of range, or no number.", f"Give a number from {least:g} up.")
    return value

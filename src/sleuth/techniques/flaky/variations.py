"""The time zones, locales and timings that are tried."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from sleuth.techniques.flaky.locales import locale_variables
from sleuth.techniques.flaky.model import Cause
from sleuth.techniques.flaky.setting import SWITCH_INTERVAL, Load, may_be_node, may_be_python
from sleuth.techniques.flaky.surroundings import Variation
from sleuth.trials.runners.contract import Runner

_ZONES = {
    "UTC": "UTC0",
    "America/New_York": "EST5EDT,M3.2.0,M11.1.0",
    "Asia/Kolkata": "IST-5:30",
    "Pacific/Kiritimati": "<+14>-14",
    "Etc/GMT+12": "<-12>12",
    "Europe/Berlin": "CET-1CEST,M3.5.0,M10.5.0/3",
}
"""With each, the rule for a system without the database. At any hour, one of the two extremes has another date."""
_HOME_ZONES = {
    "America/Los_Angeles": "PST8PDT,M3.2.0,M11.1.0",
    "America/Chicago": "CST6CDT,M3.2.0,M11.1.0",
    "America/Sao_Paulo": "<-03>3",
    "Europe/London": "GMT0BST,M3.5.0/1,M10.5.0",
    "Europe/Moscow": "MSK-3",
    "Asia/Shanghai": "CST-8",
    "Asia/Tokyo": "JST-9",
    "Australia/Sydney": "AEST-10AEDT,M10.1.0,M4.1.0/3",
}
"""A test that always fails may pass only where it was written."""
_LOCALES = ("C.UTF-8", "C", "de_DE.UTF-8", "en_US.UTF-8", "tr_TR.UTF-8")
_DATABASE = Path("/usr/share/zoneinfo")


def time_zones(runner: Runner, *, always_fails: bool) -> Iterator[Variation]:
    """Node brings its own database, and reads no rules."""
    for name, rule in {**_ZONES, **(_HOME_ZONES if always_fails else {})}.items():
        is_known = (_DATABASE / name).is_file() or (runner.name is not None and not may_be_python(runner.name))
        zone = name if is_known else rule
        yield Variation(cause=Cause.TIMEZONE, label=f"with TZ={zone}", variables={"TZ": zone})


def locales(runner: Runner, notes: list[str]) -> Iterator[Variation]:
    """A locale that the C library lacks would make `setlocale` fail, which is no fault of the test."""
    missing = []
    for name in _LOCALES if sys.platform != "win32" else ():
        needs_c_library = may_be_python(runner.name) or not (may_be_node(runner.name) or runner.name == "go test")
        variables = locale_variables(name) if needs_c_library else {}
        if variables is None:
            missing.append(name)
            continue
        variables = {**variables, "LC_ALL": name, "LANG": name}
        if os.environ.get("LANGUAGE"):
            variables["LANGUAGE"] = name.partition(".")[0]
        if name == "C" and may_be_python(runner.name) and "PYTHONUTF8" not in os.environ:
            # Python would switch itself to UTF-8, which it does not do in any other locale that lacks it.
            variables["PYTHONUTF8"] = "0"
        yield Variation(cause=Cause.LOCALE, label=f"with LC_ALL={name}", variables=variables)
    if missing:
        notes.append(f"These locales are not installed and could not be built: {', '.join(missing)}.")


def timings(runner: Runner, *, is_timed: bool) -> Iterator[Variation]:
    """Load would make anything slower than a limit, so it says nothing about a command that is judged by its time."""
    for flag in runner.schedules():
        yield Variation(cause=Cause.TIMING, label=f"with {flag}", flags=(flag,))
    if is_timed:
        return
    yield Variation(cause=Cause.TIMING, label="under load", load=Load.BUSY)
    if sys.platform != "win32":
        yield Variation(cause=Cause.TIMING, label="with short stalls", load=Load.STALLS)
    if may_be_python(runner.name):
        for label, seconds in (("often", "0.000001"), ("seldom", "1")):
            variables = {SWITCH_INTERVAL: seconds}
            yield Variation(cause=Cause.TIMING, label=f"when threads switch {label}", variables=variables)

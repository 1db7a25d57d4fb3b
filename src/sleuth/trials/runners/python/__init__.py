"""The adapters for Python: pytest, unittest, and a lone script or module."""

from collections.abc import Sequence

from sleuth.trials.runners.contract import Runner, Site
from sleuth.trials.runners.launchers import Launch
from sleuth.trials.runners.python.adapter import PythonRunner
from sleuth.trials.runners.python.command import target_of


def recognize(command: Sequence[str], launch: Launch, site: Site) -> Runner | None:
    target = target_of(launch, site)
    return PythonRunner(command, site, target) if target else None

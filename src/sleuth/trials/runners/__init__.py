"""Test runners that Sleuth knows. Each family's `recognize` gives an adapter for a command of its own."""

from collections.abc import Sequence

from sleuth.trials.runners import go, javascript, python, rust
from sleuth.trials.runners.contract import Runner, Site
from sleuth.trials.runners.launchers import launch_of


def runner_for(command: Sequence[str], site: Site) -> Runner:
    launch = launch_of(command, site)
    known = (family.recognize(command, launch, site) for family in (python, javascript, go, rust))
    return next(filter(None, known), None) or Runner(command, site)

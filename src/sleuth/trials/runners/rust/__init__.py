"""The adapter for `cargo test`."""

from collections.abc import Sequence

from sleuth.trials.runners.contract import Runner, Site
from sleuth.trials.runners.launchers import Launch


def recognize(command: Sequence[str], launch: Launch, site: Site) -> Runner | None:
    if launch.name != "cargo":
        return None
    from sleuth.trials.runners.rust.arguments import parse
    from sleuth.trials.runners.rust.runner import CargoTest

    arguments = parse(launch.program[1:])
    return CargoTest(command, site, launch, arguments) if arguments and arguments.only_runs_tests else None

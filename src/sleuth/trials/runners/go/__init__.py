"""The adapter for `go test`."""

import re
from collections.abc import Sequence

from sleuth.trials.runners.contract import Runner, Site
from sleuth.trials.runners.launchers import Launch

_GO = re.compile(r"go(?:1\.[\w.]{1,12})?")


def recognize(command: Sequence[str], launch: Launch, site: Site) -> Runner | None:
    if not _GO.fullmatch(launch.name):
        return None
    from sleuth.trials.runners.go.arguments import parse
    from sleuth.trials.runners.go.runner import GoTest

    arguments = parse(launch.program[1:], {**site.env, **launch.env}.get("GOFLAGS", ""))
    return GoTest(command, site, launch, arguments) if arguments and arguments.only_runs_tests else None

"""The adapters for Javascript."""

from collections.abc import Sequence

from sleuth.trials.runners.contract import Runner, Site
from sleuth.trials.runners.launchers import Launch


def recognize(command: Sequence[str], launch: Launch, site: Site) -> Runner | None:
    return None

"""What is asked of the code that is injected into Node, and what it leaves in a run's folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sleuth.trials import injection
from sleuth.trials.runners.contract import Invocation

INJECTED = injection.INJECTED / "node"

_OPTIONS = "NODE_OPTIONS"
_PRELOAD = f"--require {json.dumps((INJECTED / 'preload.cjs').as_posix(), ensure_ascii=False)}"


@dataclass(frozen=True, slots=True, kw_only=True)
class RunPlan:
    runner: str
    rerun: bool
    """A rerun writes no snapshot, report or cache."""
    measure: bool = False
    force_maps: bool = False
    """Only for a run that is not judged, since it changes the lines in a stack trace."""
    files: Sequence[str] | None = None
    """Absolute. None leaves the choice of tests to the user's command."""
    pattern: str | None = None
    in_order: bool = False
    """`files` run in their given order, in one worker."""
    reversed: bool = False
    """All files run in one worker, in the reverse of the runner's order."""
    across_packages: bool = False
    """The command starts the runner in several packages, and each takes only the files that are its own."""
    daemon: Mapping[str, Any] | None = None


def planned(plan: RunPlan, base: Invocation, inherited: Mapping[str, str], folder: Path) -> Invocation:
    """The same command, with the variables that make its runner follow the plan."""
    path = folder / "plan.json"
    path.write_text(json.dumps({**asdict(plan), "folder": str(folder), "preload": _PRELOAD}))
    options = f"{base.env.get(_OPTIONS, inherited.get(_OPTIONS, ''))} {_PRELOAD}".strip()
    # `env NODE_OPTIONS=…` would replace the variable before any Node process could pass it on.
    words = tuple(f"{word} {_PRELOAD}" if word.startswith(f"{_OPTIONS}=") else word for word in base.command)
    return Invocation(words, {**base.env, _OPTIONS: options, "SLEUTH_NODE_PLAN": str(path)}, base.cwd)


def saved(path: Path) -> dict[str, Any] | None:
    """None if the process did not get to write all of it."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return content if isinstance(content, dict) else None


def all_saved(folder: Path, kind: str) -> list[dict[str, Any]]:
    """What each of a run's processes wrote of one kind, oldest first."""
    return [content for path in sorted(folder.glob(f"{kind}-*.json")) if (content := saved(path))]

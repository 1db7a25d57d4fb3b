"""The folder and the variables that every trial gets, whatever its command."""

import os
from collections.abc import Mapping
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.trials.runners.contract import Site
from sleuth.trials.runners.go.settings import saved_flags

MODEL_KEY = "SLEUTH_MODEL_KEY"
"""No trial gets it, since one may run code that the model wrote, or print its variables."""

_DEFAULTS = {"PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1"}
_NO_CACHED_RESULTS = {"TURBO_FORCE": "true", "NX_SKIP_NX_CACHE": "true"}
_ADDED_OPTIONS = {"GOFLAGS": "-count=1", "NODE_OPTIONS": "--trace-sigint"}


def trial_environment(base: Mapping[str, str]) -> dict[str, str]:
    """Output comes at once, a hang can show its stacks, and no result comes from a cache."""
    base = {name: value for name, value in base.items() if name != MODEL_KEY}
    base = {**base, "GOFLAGS": base.get("GOFLAGS") or saved_flags(base)}
    added = {name: f"{option} {base.get(name, '')}".strip() for name, option in _ADDED_OPTIONS.items()}
    return {**_DEFAULTS, **base, **_NO_CACHED_RESULTS, **added}


def site_in(repository: Repository) -> Site:
    """The command runs where the user stands, unless --repo names a project elsewhere."""
    here = Path.cwd().resolve()
    return Site(
        repository, here if here.is_relative_to(repository.root) else repository.root, trial_environment(os.environ)
    )

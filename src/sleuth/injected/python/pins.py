"""Fixes what Python leaves to chance: the seed of `random` and NumPy, and how often threads take turns."""

from __future__ import annotations

import os
import sys
from typing import Any

SEED, SWITCH_INTERVAL = "SLEUTH_RANDOM_SEED", "SLEUTH_SWITCH_INTERVAL"


def install() -> None:
    if os.environ.get(SWITCH_INTERVAL):
        sys.setswitchinterval(float(os.environ[SWITCH_INTERVAL]))
    if os.environ.get(SEED):
        _seed(int(os.environ[SEED]))


def _seed(seed: int) -> None:
    """A generator that the program seeds itself keeps that seed. `secrets` and `uuid` stay unpredictable."""
    import random

    module: Any = random
    seeds, own = random.Random(f"seeds {seed}"), module.Random.seed

    def seeded(self: Any, a: Any = None, *rest: Any, **options: Any) -> None:
        # The names of temporary files must still differ between processes.
        if a is None and not _is_for_tempfile():
            a = seeds.getrandbits(64)
        own(self, a, *rest, **options)

    def after_fork() -> None:
        seeds.seed(seeds.getrandbits(64))
        random.seed()

    module.Random.seed = seeded
    module.seed = module._inst.seed
    random.seed(seed)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=after_fork, after_in_parent=seeds.random)
    sys.meta_path.insert(0, _NumPySeeder(seed, random.Random(f"numpy {seed}")))


def _is_for_tempfile() -> bool:
    """Whether the caller's caller is the constructor of a generator that `tempfile` makes."""
    maker = sys._getframe(2).f_back
    return maker is not None and maker.f_globals.get("__name__") == "tempfile"


class _NumPySeeder:
    """Waits for the program to import `numpy.random`, which takes too long to do in every process."""

    def __init__(self, seed: int, entropy: Any) -> None:
        self._seed, self._entropy = seed, entropy

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "numpy.random":
            return None
        finders = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec: Any = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_seed(module: Any) -> None:
                execute(module)
                module.seed(self._seed)
                if hasattr(module, "bit_generator"):
                    module.bit_generator.randbits = self._entropy.getrandbits

            spec.loader.exec_module = execute_and_seed
        return spec

"""The ranker's weights, which `benchmarks/fit.py` writes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from sleuth.codebase.index.arrays import Array

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class Weighed(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def stated_weight(self) -> float | None: ...


@dataclass(frozen=True, slots=True)
class Weights:
    unit: dict[str, float]
    """By feature, for telling apart the units of one file."""
    file: dict[str, float]
    """By feature, for telling files apart."""
    pooling: float
    """How much the scores of a file's units, taken together, add to its own."""

    def vectors(self, features: Sequence[Weighed]) -> tuple[Array, Array]:
        """The unit and file weights in the order of `features`. A stated weight counts once, pooling included."""
        unit = [each.stated_weight or self.unit.get(each.name, 0) for each in features]
        file = [(each.stated_weight or 0) * (1 - self.pooling) or self.file.get(each.name, 0) for each in features]
        return np.array(unit, np.float32), np.array(file, np.float32)

    def to_json(self) -> str:
        def rounded(weights: dict[str, float]) -> dict[str, float]:
            return {name: round(weight, 2) for name, weight in sorted(weights.items()) if round(weight, 2)}

        fields = {"pooling": round(self.pooling, 3), "file": rounded(self.file), "unit": rounded(self.unit)}
        return json.dumps(fields, indent=1) + "\n"


@cache
def load_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text("utf-8")))

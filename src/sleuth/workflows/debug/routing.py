"""Which step comes next. After every step the table is read again from the top, so each result can change the way."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from sleuth.triage.model import FailureClass
from sleuth.triage.routes import DATA_FLOW

MOST_WITHOUT_PROGRESS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """What the routing goes by."""

    class_: FailureClass = FailureClass.UNCLASSIFIED
    is_reproduced: bool = True
    is_steady: bool = True
    """No run of it was seen to pass, alone or in company."""
    is_timed: bool = False
    hints_at_chance: bool = False
    """A seed is pinned, or the failure speaks of a clock or an encoding."""
    has_history: bool = False
    has_large_input: bool = False
    has_other_environment: bool = False
    can_be_probed: bool = False
    has_model: bool = False
    has_cause: bool = False
    is_provoked: bool = False
    """It fails only under conditions that the flaky search chose."""


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    when: str
    cost: str
    share: float
    """Of the time that is left, so that no step starves those after it."""
    holds: Callable[[Evidence], bool]

    @property
    def fits_its_time(self) -> bool:
        """With less time it makes fewer runs, and still comes to an end."""
        return self.name == "flaky"


ROUTES = (
    Route(
        "env",
        "it fails every time, or --env names another environment",
        "2 runs; about 25 if a variable decides it",
        0.3,
        lambda e: e.has_other_environment or (e.is_reproduced and e.is_steady),
    ),
    Route(
        "flaky",
        "it does not fail every time",
        "30 to 200 runs",
        0.6,
        lambda e: not (e.is_steady and e.is_reproduced) and not e.is_timed and not e.has_cause,
    ),
    Route(
        "profile",
        "it is too slow",
        "2 to 20 runs",
        0.3,
        lambda e: e.is_reproduced and e.can_be_probed and (e.is_timed or e.class_ is FailureClass.PERFORMANCE),
    ),
    Route(
        "bisect",
        "there is history, so it may be a regression",
        "10 to 30 runs; about 80 if it is intermittent",
        0.5,
        lambda e: e.is_reproduced and e.has_history and not e.is_provoked,
    ),
    Route(
        "reduce",
        "the command reads a large file",
        "50 to 500 runs",
        0.3,
        lambda e: e.is_reproduced and e.is_steady and e.has_large_input,
    ),
    Route(
        "values",
        "a value is wrong, and no cause is known",
        "2 runs",
        0.2,
        lambda e: e.is_reproduced and e.class_ in DATA_FLOW and e.can_be_probed and not e.has_cause,
    ),
    Route(
        "flaky",
        "no cause is known, and it may rest on a seed, the time zone or the locale",
        "80 to 150 runs",
        0.4,
        lambda e: not e.has_cause and not e.is_timed and (e.hints_at_chance or e.class_ is FailureClass.TIMING_RACE),
    ),
)
HYPOTHESES = Route(
    "hypotheses",
    "--model-url is given, and no cause is known",
    "1 or 2 requests; 3 to 10 runs if they are allowed",
    0.4,
    lambda e: e.is_reproduced and e.has_model and not e.has_cause,
)
FIX = Route("fix", "it is reproduced", "20 runs or more, and at most 5 minutes", 0.9, lambda e: e.is_reproduced)
"""These two come last, even where the table has made no progress."""


def next_route(evidence: Evidence, taken: Collection[str]) -> Route | None:
    return next((each for each in ROUTES if each.name not in taken and each.holds(evidence)), None)

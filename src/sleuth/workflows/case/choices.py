"""What the fronts offer for a case's arguments. They are plain words, since `--help` must not import their enums."""

from sleuth.errors import SleuthError

GATES = {"plan": ("reproduction", "separation"), "test": ("additive",), "close": ("cleanup",)}
"""Those that each step can skip."""
CLASSES = (
    *("logic-error", "runtime-crash", "data-integrity", "timing-race", "performance", "configuration"),
    *("security", "integration", "tooling", "unclassified"),
)
TOPICS = ("observation", "why", "question", "impact", "fix", "prevention", "misfire")


def skippable(step: str, gates: tuple[str, ...]) -> tuple[str, ...]:
    """`gates`, if each is one of that step's."""
    if other := next((each for each in gates if each not in GATES[step]), None):
        raise SleuthError("bad-argument", f"{step} has no gate '{other}'.", f"It can skip: {', '.join(GATES[step])}.")
    return gates

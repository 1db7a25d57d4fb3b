"""Which tests' coverage tells most. A passing test that is much like a failing one clears the code that they share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from sleuth.failure.execution import Executed
from sleuth.trials.runners.go.binaries import Package
from sleuth.trials.runners.go.results import Test

MOST_SUBTESTS = 40
"""So that one long table of cases leaves room for the other tests."""

_DECLARED = re.compile(rb"^func (\w++)\(", re.MULTILINE)


def in_turn(tests: Sequence[Test]) -> list[Test]:
    """One of each test function first, so that a long table of failing cases does not crowd out the others."""
    seen: Counter[tuple[str, str]] = Counter()
    turns = {}
    for test in tests:
        seen[test.package, test.function] += 1
        turns[test] = seen[test.package, test.function]
    return sorted(tests, key=turns.__getitem__)


def tests_near(
    failed: Sequence[str], subtests: Sequence[str], functions: Sequence[str], sources: Sequence[bytes]
) -> list[str]:
    """Subtests, then the functions in a failing test's file, then the rest; within each, the most alike names first."""
    broken = {name.partition("/")[0] for name in failed}
    files = ({name.decode() for name in _DECLARED.findall(source)} for source in sources)
    near = set().union(*(declared for declared in files if declared & broken))
    beginnings = {name[:end] for name in failed for end in range(len(name) + 1)}

    def distance(name: str) -> tuple[bool, int]:
        return name.partition("/")[0] not in near, -sum(name[:end] in beginnings for end in range(len(name) + 1))

    siblings = sorted(set(subtests).difference(failed), key=lambda name: (distance(name), name))
    others = sorted((name for name in functions if name not in broken), key=distance)
    return [*siblings[:MOST_SUBTESTS], *others, *siblings[MOST_SUBTESTS:]]


def packages_near(own: Sequence[Package], failing: Iterable[Executed], tested: Iterable[str]) -> list[str]:
    """The other tested packages whose code the failing tests ran, those with the most lines first."""
    packages = {folder: path for each in own for path, folder in each.folders.items()}
    ran: Counter[str] = Counter()
    for executed in failing:
        for path, lines in executed.lines.items():
            ran[packages.get(path.rpartition("/")[0] or ".", "")] += len(lines)
    others = set(tested).difference(each.path for each in own)
    return [package for package, _ in ran.most_common() if package in others]

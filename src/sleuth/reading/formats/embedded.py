"""Output that one tool quotes from another, such as a trace in an XML report."""

from collections.abc import Sequence

from sleuth.reading.claims import settle
from sleuth.reading.contract import Claim, Role
from sleuth.reading.formats import FORMATS

_INNER = tuple(each for each in FORMATS if each.role is not Role.REPORT and each.name != "ctest")


def embedded(lines: Sequence[str]) -> list[Claim]:
    """What the other formats make of it. Those that quote are left out, so nesting ends here."""
    return settle(lines, _INNER)

"""The failed checks in one googletest test's output."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Phase, Related, Relation
from sleuth.reading.formats.comparison import compared
from sleuth.reading.formats.layout import dedented, find
from sleuth.reading.formats.native.frames import SOURCE_SUFFIX, frame

CHECK = re.compile(
    rf"\s*+(?:unknown file|(?P<file>\S.{{0,400}}{SOURCE_SUFFIX})[:(](?P<line>\d{{1,9}})\)?)"
    r"(?:: Failure\s*+$|(?<=[e)]): error: (?P<message>.*))"
)
_EXPECTATION = re.compile(r"\s*+(?P<file>\S.{0,400})[:(](?P<line>\d{1,9})\)?: (?:tried .{0,30})?EXPECT_CALL")
_CHECK_END = re.compile(rf"{CHECK.pattern}|.{{1,400}}: Skipped$|\s*+(?:Stack trace:|GMOCK WARNING:|```)")
_THROWN_IN = re.compile(
    r" thrown in (?:(SetUp|the test fixture's constructor)|(TearDown|the test fixture's destructor))"
)
_EQUALITY = re.compile(
    r"Expected equality of these values:\n *+(.++)(?:\n ++Which is: (.++))?\n *+(.++)(?:\n ++Which is: (.++))?"
)
_OLD_EQUALITY = re.compile(
    r"Expected: (.++)(?:\n ++Which is: (.++))?\n *+To be equal to: (.++)(?:\n ++Which is: (.++))?"
)
_WANTED = re.compile(r"expect|want|^k[A-Z]", re.IGNORECASE)
_MAX_LINES = 60


def checked(lines: Sequence[str]) -> Failure | None:
    """The first failed check, with the later ones as its siblings."""
    checks = [_check(lines, index, match) for index, line in enumerate(lines) if (match := CHECK.match(line))]
    if not checks:
        return None
    first, *others = checks
    hook = _THROWN_IN.search(first.message)
    expected, actual = _values(first.message) or (None, None)
    failure = Failure(language="cpp", kind=Kind.TEST, message=first.message, frames=first.frames, related=tuple(others))
    return replace(
        failure,
        test_file=first.frames[0].file if first.frames else None,
        phase=Phase.CALL if not hook else Phase.SETUP if hook[1] else Phase.TEARDOWN,
        expected=expected,
        actual=actual,
    )


def _check(lines: Sequence[str], index: int, match: re.Match[str]) -> Related:
    body = lines[index + 1 : find(lines, _CHECK_END, index + 1, index + _MAX_LINES)]
    # A call that no expectation matches has no place of its own, but its message lists the expectations.
    place = match if match["file"] else next(filter(None, map(_EXPECTATION.match, body)), None)
    frames: tuple[Frame, ...] = (frame(place["file"], place["line"]),) if place else ()
    message = f"{match['message'] or ''}\n{dedented(body)}".strip()
    return Related(relation=Relation.SIBLING, message=message, frames=frames)


def _values(message: str) -> tuple[str, str] | None:
    """EXPECT_EQ takes its sides in either order, so a literal or a telling name has to say which was expected."""
    match = _EQUALITY.match(message) or _OLD_EQUALITY.match(message)
    if not match:
        pair = compared(message) if message.startswith("Value of:") else None
        return pair and (re.sub(r"^is equal to ", "", pair[0]), re.sub(r" \(of type .*", "", pair[1]))
    left, left_value, right, right_value = match.groups()
    left_wanted, right_wanted = not left_value or _WANTED.search(left), not right_value or _WANTED.search(right)
    if bool(left_wanted) == bool(right_wanted):
        return None
    values = left_value or left, right_value or right
    return values if left_wanted else (values[1], values[0])

"""Each pattern against its own samples and near misses."""

from collections.abc import Iterator, Sequence

from sleuth.triage.patterns.matching import Matcher
from sleuth.triage.patterns.pattern import Pattern, Problem

_SHOWN_CHARS = 80


def check(patterns: Sequence[Pattern]) -> list[Problem]:
    """A sample must be given to its own pattern and no other. A near miss must not match that pattern at all."""
    matcher = Matcher(patterns)
    problems: list[Problem] = []
    for pattern in patterns:
        causes = list(_faults(pattern, matcher))
        if matcher.gave_up and not pattern.built_in:
            slow = Problem(pattern.file, None, "Its patterns take too long to match. Use fewer, with fewer blanks.")
            return [*problems, slow]
        problems += [Problem(pattern.file, pattern.name, cause) for cause in causes]
    return problems


def _faults(pattern: Pattern, matcher: Matcher) -> Iterator[str]:
    for sample in pattern.samples:
        # A project's pattern is meant to win over a built-in one, which is not at fault for that.
        rivals = [hit.pattern for hit in matcher.hits(sample) if hit.pattern.built_in == pattern.built_in]
        if pattern not in rivals:
            yield f"It does not match its sample {sample[:_SHOWN_CHARS]!r}."
        elif rivals[0] is not pattern:
            yield f"Its sample {sample[:_SHOWN_CHARS]!r} goes to {rivals[0].name}, which fixes more of the text."
    for near_miss in pattern.near_misses:
        if any(hit.pattern is pattern for hit in matcher.hits(near_miss)):
            yield f"It matches its near miss {near_miss[:_SHOWN_CHARS]!r}."

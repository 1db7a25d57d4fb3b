"""Finds the words in messages that are values too, such as names, and so merges shapes into templates.

Shapes with the same punctuation and mostly the same words are taken together. They are then split again wherever a
word has few alternatives ("hit" and "miss"), or decides another word, as the words of two different sentences do.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sleuth.telemetry.comparing.shapes import HOLE, is_word, tokens

Tokens = tuple[str, ...]

MAX_ALTERNATIVES = 6
"""A word with more is a value."""

_MAX_CANDIDATES = 20
_SPARE_PAIRS = 1.1


def templates_of(counts: Mapping[str, int]) -> dict[str, Tokens]:
    """For each shape, its template, which has as many tokens, and a `HOLE` wherever a value stands."""
    shapes = {tokens(shape): shape for shape in sorted(counts, key=lambda shape: -counts[shape])}
    weights = {each: counts[shape] for each, shape in shapes.items()}
    layouts: dict[Tokens, list[Tokens]] = defaultdict(list)
    for each in shapes:
        layouts[tuple("" if token == HOLE or is_word(token) else token for token in each)].append(each)
    return {
        shapes[member]: template
        for alike in layouts.values()
        for cluster in _clusters(alike)
        for template, members in _refined(cluster, weights)
        for member in members
    }


def _clusters(shapes: Sequence[Tokens]) -> list[list[Tokens]]:
    clusters: list[list[Tokens]] = []
    having: dict[tuple[int, str], list[int]] = defaultdict(list)
    for shape in shapes:
        words = [(position, token) for position, token in enumerate(shape) if is_word(token)]
        shared = Counter(cluster for word in words for cluster in having.get(word, ()))
        best, most = shared.most_common(1)[0] if shared else (0, 0)
        if most and 2 * most >= len(words) - (most > 1):
            clusters[best].append(shape)
            continue
        for word in words:
            if len(having[word]) < _MAX_CANDIDATES:
                having[word].append(len(clusters))
        clusters.append([shape])
    return clusters


def _refined(cluster: list[Tokens], weights: Mapping[Tokens, int]) -> Iterator[tuple[Tokens, list[Tokens]]]:
    pending = [cluster]
    while pending:
        members = pending.pop()
        if len(members) == 1:
            yield members[0], members
            continue
        columns = list(zip(*members, strict=True))
        varying = {position: count for position, column in enumerate(columns) if (count := len(set(column))) > 1}
        position = _deciding(columns, varying, sum(weights[each] for each in members))
        if position is None:
            yield tuple(HOLE if index in varying else token for index, token in enumerate(members[0])), members
            continue
        parts: dict[str, list[Tokens]] = defaultdict(list)
        for member in members:
            parts[member[position]].append(member)
        pending += parts.values()


def _deciding(columns: Sequence[Tokens], varying: Mapping[int, int], lines: int) -> int | None:
    """The position to split at, if its words are part of the sentence."""
    fewest, *others = sorted(varying, key=varying.__getitem__)
    if varying[fewest] <= MAX_ALTERNATIVES:
        return fewest
    for position in (fewest, *others):
        # What happened is part of the sentence, however many things can.
        if 2 * sum(each.endswith(("ed", "ing")) for each in set(columns[position])) > varying[position]:
            return position
    for other in others:
        pairs = len(set(zip(columns[fewest], columns[other], strict=True)))
        # Words that come only once decide everything, and so nothing.
        if pairs <= _SPARE_PAIRS * varying[other] and lines >= 1.5 * pairs:
            return fewest
    return None

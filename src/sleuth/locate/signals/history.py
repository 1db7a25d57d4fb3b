"""Past commits: those whose message is like the text, those that it names, and files that change together."""

import re
from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array, distinct, largest, matches, totals
from sleuth.locate.focus import Focus
from sleuth.locate.search import Feature, Search, quoted, rarity, relative_length, saturated, scaled

_FLOOR = 12
_MAX_HASHES = 30
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")


def features(search: Search) -> Iterator[Feature]:
    history, query, changes, files = search.history, search.query, search.changes, len(search.index.paths)
    order = np.argsort(query.terms)
    rows, terms = matches(history.terms, query.terms[order])
    pairs = distinct(history.commit_of_term[rows] << 32 | order[terms])
    commit, term = pairs >> 32, pairs & 0xFFFFFFFF
    length = relative_length(history.terms_count, np.ones(len(history), bool))
    strength = saturated(1, length[commit], b=0.6) * rarity(totals(term, None, len(order)), len(history))[term]

    def likeness(weights: Array) -> Array:
        """Of each change's commit to the text."""
        alike = scaled(
            totals(commit, strength * weights[term], len(history)), changes.commit[changes.share > 0], _FLOOR
        )
        values: Array = alike[changes.commit]
        return values

    closest = (likeness(query.written) + likeness(query.whole)) / 2 * changes.share**0.25

    def explain(unit: int) -> str | None:
        own = np.flatnonzero(changes.file == search.index.file[unit])
        row = own[np.argmax(closest[own])] if len(own) else None
        if row is None or closest[row] < 0.6:
            return None
        words = search.telling(term[commit == changes.commit[row]], 2)
        name = history.short_hash(changes.commit[row])
        return f"its file changed in {name}, a commit about {quoted(words)}" if words else None

    often = totals(changes.file, likeness(query.title) ** 4 * changes.share, files)
    yield Feature("history.closest", largest(changes.file, closest, files), explain, of_files=True)
    yield Feature("history.alike", np.sqrt(scaled(often, search.product_files, 0.5)), explain, of_files=True)
    churn = np.log1p(totals(changes.file, changes.share, files)) / 4
    yield Feature("history.churn", churn, of_files=True, is_prior=True)
    yield _named(search)


def features_around(search: Search, focus: Focus) -> Iterator[Feature]:
    together = search.changes.along_with(search.by_file(focus.seeds))
    yield Feature("history.together", np.sqrt(together), of_files=True)


def _named(search: Search) -> Feature:
    history, changes = search.history, search.changes
    named = np.zeros(len(history), bool)
    for prefix in list(dict.fromkeys(_HASH.findall(search.query.raw)))[:_MAX_HASHES]:
        named |= history.commits.astype(f"S{len(prefix)}") == prefix.encode()
    rows = np.flatnonzero(named[changes.commit])
    commits = dict(zip(changes.file[rows].tolist(), changes.commit[rows].tolist(), strict=True))

    def explain(unit: int) -> str:
        return f"its file changed in {history.short_hash(commits[int(search.index.file[unit])])}, which the text names"

    values = largest(changes.file[rows], np.sqrt(changes.share[rows]), len(search.index.paths))
    return Feature("history.named", values, explain, of_files=True)

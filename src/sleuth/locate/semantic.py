"""The large-codebase path: when a name is everywhere, an embedding model compares the text with the best suspects."""

import numpy as np

from sleuth.codebase.index.arrays import Array, distinct, totals
from sleuth.codebase.index.segment import Field
from sleuth.codebase.index.words import name_hashes
from sleuth.locate.embedding import Embedder, find_embedder
from sleuth.locate.query import Part
from sleuth.locate.scores import Scores
from sleuth.locate.search import Feature, Search
from sleuth.locate.table import Table
from sleuth.progress import Progress

MAX_HITS = 50
MAX_FILES = 10
SHORT_LIST = 24
WEIGHT = 0.25

_CODE_CHARS = 1200


def rerank(
    search: Search, table: Table, scores: Scores, wanted: bool | None, progress: Progress
) -> tuple[Feature | None, str]:
    """The model's feature if it ran, and a sentence on why it did or did not. `wanted` is None for "when needed"."""
    crowded = _crowded_name(search)
    if not (wanted or crowded):
        return None, "not needed"
    why = crowded or "asked for"
    embedder = None if wanted is False else find_embedder(download=bool(wanted))
    if embedder is None:
        model = "is turned off" if wanted is False else "is not set up (see --semantic)"
        return None, f"{why}; the call graph and history served, as the embedding model {model}"
    units = table.units[scores.order()[:SHORT_LIST]]
    values = np.zeros(len(search.index), np.float32)
    likeness = _likeness(search, units, embedder, progress)
    # From 0 up, so that the short list is reordered but none of it falls behind what was not compared.
    values[units] = (likeness - likeness.min()) / max(float(likeness.std()), 0.05)
    closest = int(units[np.argmax(likeness)])

    def explain(unit: int) -> str | None:
        return "closest to the text in meaning" if unit == closest else None

    feature = Feature("semantic.likeness", values, explain, is_prior=True, stated_weight=WEIGHT)
    return feature, f"{why}; the embedding model reranked the first {len(units)} suspects"


def _crowded_name(search: Search) -> str | None:
    names = list({name: None for part in search.query.names.values() for name, sure in part.items() if sure == 1})
    defined = distinct(search.graph.defining(name_hashes(names))[0])
    hits = search.index.find(Field.USE, name_hashes(names)[defined])
    times = totals(hits.term, hits.times, len(defined))
    files = totals(distinct(hits.term.astype(np.int64) << 32 | search.index.file[hits.unit]) >> 32, None, len(defined))
    crowded = np.flatnonzero((times > MAX_HITS) & (files > MAX_FILES))
    if not len(crowded):
        return None
    first = crowded[0]
    return f"'{names[defined[first]]}' has {int(times[first]):,} hits in {int(files[first]):,} files"


def _likeness(search: Search, units: Array, embedder: Embedder, progress: Progress) -> Array:
    index, parts = search.index, search.query.parts
    wanted = embedder.embed(parts[Part.TITLE]) + embedder.embed("\n".join(parts.values()))
    likeness = []
    for done, unit in enumerate(units.tolist()):
        progress("comparing meanings", done, len(units))
        lines = search.repository.lines(index.path(unit))[index["unit.start"][unit] - 1 : index["unit.end"][unit]]
        code = f"{index.path(unit)} {index.symbol(unit) or ''} {' '.join(lines)[:_CODE_CHARS]}"
        likeness.append(float(embedder.embed(code) @ wanted) / 2)
    return np.array(likeness)

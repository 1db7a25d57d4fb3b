"""Ranks the repository's functions by the evidence for each."""

from collections.abc import Iterator
from threading import Thread

import numpy as np

from sleuth.codebase.cache import Cache
from sleuth.codebase.history import History, read_history
from sleuth.codebase.index.segment import Field
from sleuth.codebase.index.update import open_index
from sleuth.codebase.repository import Repository
from sleuth.locate.listing import has_evidence, list_candidates
from sleuth.locate.model import Evidence, Ranking
from sleuth.locate.scores import Scores
from sleuth.locate.search import Search
from sleuth.locate.semantic import rerank
from sleuth.locate.table import Table, tabulate
from sleuth.locate.weights import Weights, load_weights
from sleuth.progress import Progress, silent

_SHOWN_TERMS = 8


def rank(
    repository: Repository, evidence: Evidence, *, top: int, semantic: bool | None = None, progress: Progress = silent
) -> Ranking:
    """`semantic` asks for the embedding model, fetching it if need be, or forbids it. None uses it if it is needed
    and already here."""
    return rank_search(open_search(repository, evidence, progress), load_weights(), top, semantic, progress)


def open_search(repository: Repository, evidence: Evidence, progress: Progress = silent) -> Search:
    pointed = {frame.path for failure in evidence.failures for frame in failure.all_frames() if frame.path}
    pointed |= {lead.path for lead in evidence.leads}
    history: list[History] = []
    beside = Thread(target=lambda: history.append(read_history(repository.root, Cache(repository.root))), daemon=True)
    beside.start()
    index = open_index(repository, progress, also=pointed)
    beside.join()
    return Search(repository, index, history[0], evidence)


def rank_search(search: Search, weights: Weights, top: int, semantic: bool | None, progress: Progress) -> Ranking:
    table = tabulate(search)
    scores, large_codebase = None, "not needed"
    if len(table.units):
        scores = _score(table, weights)
        likeness, large_codebase = rerank(search, table, scores, semantic, progress)
        if likeness:
            table = table.with_column(likeness)
            scores = _score(table, weights)
    hits = search.hits(Field.TEXT)
    matched = np.zeros(len(search.index), bool)
    matched[hits.unit[search.product[hits.unit]]] = True
    matched[table.units[has_evidence(table)]] = True
    matched[[test.unit for test in search.failed_tests]] = True
    candidates = list_candidates(search, table, scores, weights, top)
    return Ranking(
        candidates=tuple(candidates),
        matched=max(int(matched.sum()), len(candidates)),
        terms=tuple(search.telling(np.flatnonzero(np.bincount(hits.term)), _SHOWN_TERMS)),
        large_codebase=large_codebase,
        notes=tuple(_notes(search)),
    )


def _score(table: Table, weights: Weights) -> Scores:
    unit, file = weights.vectors(table.features)
    return Scores.of(table.values @ unit, table.file_values @ file, table.starts, weights.pooling)


def _notes(search: Search) -> Iterator[str]:
    if unsaved := search.index.unsaved:
        cause = unsaved.strerror or type(unsaved).__name__
        yield f"The index could not be saved ({cause}), so each run builds it. Set SLEUTH_CACHE_DIR to another folder."

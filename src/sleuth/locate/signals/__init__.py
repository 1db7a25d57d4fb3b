"""The signals. Each module yields features; the ranker knows none of them, only their weights."""

from sleuth.locate.signals import (
    exercised,
    frames,
    graph,
    history,
    leads,
    literals,
    names,
    neighbours,
    paths,
    shape,
    symbols,
    tests,
    words,
)

DIRECT = tuple(
    module.features
    for module in (frames, leads, exercised, paths, literals, symbols, names, words, history, tests, shape)
)
"""They need only the evidence."""

DERIVED = tuple(module.features_around for module in (graph, neighbours, history))
"""They start from what the direct ones found."""

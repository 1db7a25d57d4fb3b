"""What faulty code tends to look like, whatever the failure: long, branching, and in the product's own source."""

from collections.abc import Iterator

import numpy as np

from sleuth.locate.search import Feature, Search


def features(search: Search) -> Iterator[Feature]:
    index = search.index
    for name, values in (
        ("lines", np.log1p(index["unit.end"] - index["unit.start"], dtype=np.float32) * index.is_function / 4),
        ("words", np.log1p(index["unit.size"], dtype=np.float32) / 5),
        ("calls", np.log1p(index["unit.calls"], dtype=np.float32) / 3),
        ("branches", np.log1p(index["unit.branches"], dtype=np.float32) / 3),
        ("hook", index["unit.hook"] * index.is_function * ~search.graph.is_constructor),
        ("class", index.is_class),
    ):
        yield Feature(f"shape.{name}", values, is_prior=True)
    yield Feature("shape.unparsed", index["file.family"] == 0, of_files=True, is_prior=True)
    aside = ~search.product
    aside[[stop.unit for stop in search.stops]] = False
    yield Feature("shape.aside", aside, is_prior=True, stated_weight=-2)

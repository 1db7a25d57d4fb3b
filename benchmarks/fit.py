#!/usr/bin/env python3
"""Fit the ranker's weights to real fixes, and score them on each project with that project left out."""

import argparse
import io
import json
import pickle
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from clones import check_out_case
from fitting import Column, Sample, fit, leave_out
from scoring import Row, accuracy, names, read_cases

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.locate.model import Evidence
from sleuth.locate.ranker import open_search
from sleuth.locate.scores import Scores
from sleuth.locate.search import Search
from sleuth.locate.table import Table, tabulate
from sleuth.locate.weights import Weights
from sleuth.reading.reader import Input, read

LISTED = 50
ABLATION_FOLDS = 8


def measure(case: Row, group: str, tree: Path) -> Sample | None:
    repository = Repository(tree)
    reading = read([Input("report", io.BytesIO(case["report"].encode()))], repository, Redactor())
    search = open_search(repository, Evidence(text=reading.text, failures=reading.failures, prose=reading.prose))
    return sample_of(case, group, search, tabulate(search))


def sample_of(case: Row, group: str, search: Search, table: Table) -> Sample | None:
    if not len(table.units):
        return None
    index = search.index
    paths = [index.path(unit) for unit in table.units[table.starts]]
    spans = zip(table.file_of_row, index["unit.start"][table.units], index["unit.end"][table.units], strict=True)
    changed = [
        (row, {"path": paths[file], "start": start, "end": end})
        for row, (file, start, end) in enumerate(spans)
        if paths[file] in case["files"]
    ]
    return Sample(
        id=case["id"],
        group=group,
        project=case["repo"],
        columns=[Column(each.name, each.of_files, each.is_prior, each.stated_weight) for each in table.features],
        values=table.values,
        starts=table.starts,
        files=[paths.index(path) if path in paths else None for path in case["files"]],
        functions=[np.array([row for row, span in changed if names(span, each)], int) for each in case["functions"]],
    )


def samples_in(files: Sequence[Path], clones: Path, kept: Path) -> Iterator[Sample]:
    """Features take a checkout to compute, so they are kept for the next fit."""
    kept.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for file in files:
            for case in read_cases(file):
                saved = kept / f"{case['id']}.pickle"
                if not saved.exists():
                    print(case["id"], file=sys.stderr)
                    saved.write_bytes(
                        pickle.dumps(measure(case, file.stem, check_out_case(clones, case, Path(scratch))))
                    )
                if sample := pickle.loads(saved.read_bytes()):
                    yield sample


def outcome(sample: Sample, scores: Scores) -> Row:
    """Ranks as `locate.py` counts them, and the chances that the model gave."""
    rows = scores.order()[:LISTED].tolist()
    files = list(dict.fromkeys(scores.file_of_row[rows].tolist()))
    right = [max(scores.files[file], -8) if file is not None else -8 for file in sample.files]
    within = [max(scores.within[each].max(), -8) if len(each) else -8 for each in sample.functions]
    return {
        "group": sample.group,
        "files": [files.index(file) + 1 if file in files else None for file in sample.files],
        "functions": [
            next((rank for rank, row in enumerate(rows, 1) if row in each), None) for each in sample.functions
        ],
        "chance": float(np.exp(scores.files.max())),
        "loss": float(-np.mean(right) - (np.mean(within) if within else 0)),
    }


def summary(samples: Sequence[Sample], scores: Sequence[Scores]) -> Row:
    results = [outcome(*pair) for pair in zip(samples, scores, strict=True)]
    groups = dict.fromkeys(result["group"] for result in results)
    return {
        "loss": round(float(np.mean([result["loss"] for result in results])), 3),
        **{group: accuracy([each for each in results if each["group"] == group]) for group in groups},
    }


def calibration(samples: Sequence[Sample], scores: Sequence[Scores]) -> Row:
    """By the chance that the first file was given: how many cases, and how often it was right."""
    results = [outcome(*pair) for pair in zip(samples, scores, strict=True)]
    bands = {
        low: [each for each in results if low <= min(each["chance"], 0.99) < low + 0.2] for low in np.arange(5) / 5
    }
    return {f"{low:.1f}": [len(band), accuracy(band)["file@1"]] for low, band in bands.items()}


def ablations(samples: Sequence[Sample], weights: Weights) -> Iterator[Row]:
    features = [column.name for column in samples[0].columns if column.stated_weight is None]
    for signal in ("", *dict.fromkeys(name.partition(".")[0] for name in features)):
        without = [name for name in features if name.startswith(f"{signal}.")]
        yield {"without": signal or None, **summary(samples, leave_out(samples, weights, without, ABLATION_FOLDS))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+", help="JSON Lines files, as for locate.py")
    parser.add_argument("--clones", type=Path, required=True, help="folder of git clones named owner+name")
    parser.add_argument(
        "--features", type=Path, required=True, help="folder to keep features in; empty it when a signal changes"
    )
    parser.add_argument("--output", type=Path, help="where to write the weights: src/sleuth/locate/weights.json")
    parser.add_argument("--ablate", action="store_true", help="also score the ranker without each signal in turn")
    args = parser.parse_args()

    samples = list(samples_in(args.cases, args.clones, args.features))
    if len({sample.project for sample in samples}) < 2:
        sys.exit("To leave a project out, the cases must come from at least two.")
    weights = fit(samples)
    if args.output:
        args.output.write_text(weights.to_json(), encoding="utf-8")
    for row in ablations(samples, weights) if args.ablate else ():
        print(json.dumps(row), flush=True)
    scores = leave_out(samples, weights)
    print(json.dumps({"left_out": summary(samples, scores), "calibration": calibration(samples, scores)}))


if __name__ == "__main__":
    main()

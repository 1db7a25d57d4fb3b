"""Fits triage's lexicon: a logistic regression over words and pairs of words.

python benchmarks/fit_lexicon.py benchmarks/symptoms/training.jsonl
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from sleuth.triage.language import lexicon
from sleuth.triage.language.sentences import of_error, of_prose
from sleuth.triage.model import FailureClass

LABELS = [each.value for each in FailureClass]
LEAST_CASES = {1: 2, 2: 3}
"""For a word, and for a pair."""
PENALTY, RATE, STEPS = 0.03, 0.3, 400


def main(path: Path) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    found = [{term for term, _, _ in lexicon.terms(of_prose(c["text"]) or of_error(None, c["text"]))} for c in cases]
    counts = Counter(term for terms in found for term in terms)
    known = sorted(term for term, count in counts.items() if count >= LEAST_CASES[len(term.split())])
    column = {term: number for number, term in enumerate(known)}
    cells = np.array(
        [(row, column[term]) for row, terms in enumerate(found) for term in sorted(terms) if term in column]
    )
    # A rare word may take a larger weight than a common one.
    freedom = np.log(len(cases) / np.array([counts[term] for term in known])) + 1
    wanted = np.eye(len(LABELS))[[LABELS.index(case["class"]) for case in cases]]
    weights, bias = fit(cells[:, 0], cells[:, 1], freedom / freedom[cells[:, 1]].mean(), wanted)
    rows = [(lexicon.ALWAYS, bias), *zip(known, weights, strict=True)]
    lines = sorted("\t".join([term, *(str(round(each * lexicon.SCALE)) for each in row)]) for term, row in rows)
    lexicon.FILE.write_text("\n".join(["\t".join(["term", *LABELS]), *lines, ""]), encoding="utf-8", newline="\n")
    print(f"{len(known):,} terms from {len(cases):,} cases")


def fit(
    rows: np.ndarray, columns: np.ndarray, freedom: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By Adam. The last row of the parameters is the bias."""
    values = (freedom[columns] / np.sqrt(np.maximum(np.bincount(rows), lexicon.FEWEST_TERMS)[rows]))[:, None]
    parameters, mean, square = np.zeros((3, len(freedom) + 1, len(LABELS)))
    for step in range(1, STEPS + 1):
        odds = np.exp(summed(rows, parameters[columns] * values, len(wanted)) + parameters[-1])
        errors = odds / odds.sum(axis=1, keepdims=True) - wanted
        gradient = summed(columns, errors[rows] * values, len(parameters)) + PENALTY * parameters
        gradient[-1] = errors.sum(axis=0)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        pace = RATE * (1 - step / STEPS)
        parameters -= pace * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return parameters[:-1] * freedom[:, None], parameters[-1]


def summed(groups: np.ndarray, table: np.ndarray, size: int) -> np.ndarray:
    return np.stack([np.bincount(groups, each, size) for each in table.T], axis=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

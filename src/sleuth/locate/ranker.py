"""Ranks the repository's functions by the evidence for each."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.codebase.symbols import SymbolKind, enclosing, symbols_in
from sleuth.locate.model import Basis, Candidate, Confidence, Evidence, Ranking
from sleuth.progress import Progress, silent

_WORD = re.compile(r"[A-Z]?[a-z]{3,40}")


def rank(
    repository: Repository, evidence: Evidence, *, top: int, semantic: bool | None = None, progress: Progress = silent
) -> Ranking:
    found: dict[tuple[str, int], tuple[float, Candidate]] = {}
    for score, candidate in (*_pointed_at(repository, evidence), *_searched(repository, evidence.text)):
        key = (candidate.path, candidate.start)
        earlier, first = found.get(key, (0.0, candidate))
        reason = " · ".join(dict.fromkeys([*first.reason.split(" · "), candidate.reason]))
        found[key] = (earlier + score, replace(first, reason=reason))
    best = sorted(found.values(), key=lambda pair: -pair[0])[:top]
    return Ranking(
        candidates=tuple(each for _, each in best), matched=len(found), terms=(), large_codebase="not needed"
    )


def _pointed_at(repository: Repository, evidence: Evidence) -> Iterator[tuple[float, Candidate]]:
    for failure in evidence.failures:
        for depth, frame in enumerate(each for each in failure.all_frames() if each.path):
            if frame.path and kind_of(frame.path) is FileKind.TEST:
                yield 0.01, _at(repository, frame.path, frame.line or 1, "the failing test", Basis.TEST)
            elif frame.path:
                candidate = _at(repository, frame.path, frame.line or 1, "in the trace", Basis.FRAME)
                first = replace(candidate, reason="raised here", confidence=Confidence.HIGH)
                yield 4 / (1 + depth), candidate if depth else first
    for lead in evidence.leads:
        yield 4 * lead.strength, _at(repository, lead.path, lead.line or lead.start, lead.reason, Basis.SEARCH)


def _searched(repository: Repository, text: str) -> Iterator[tuple[float, Candidate]]:
    wanted = _words(text)
    matches = []
    for path in (each for each in repository.files[:300] if kind_of(each) is FileKind.SOURCE):
        for symbol in symbols_in(path, repository.text(path)):
            shared = wanted & _words(" ".join(repository.lines(path)[symbol.start - 1 : symbol.end]))
            if shared and symbol.kind is not SymbolKind.CLASS:
                matches.append((path, symbol.start, shared))
    counts = Counter(word for _, _, shared in matches for word in shared)
    scored = [(sum(math.log1p(len(matches) / counts[word]) for word in each[2]), *each[:2]) for each in matches]
    for score, path, line in sorted(scored, reverse=True)[:50]:
        yield score / (score + 10), _at(repository, path, line, "shares words with the text", Basis.SEARCH)


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}


def _at(repository: Repository, path: str, line: int, reason: str, basis: Basis) -> Candidate:
    symbol = enclosing(symbols_in(path, repository.text(path)), line)
    return Candidate(
        path=path,
        symbol=symbol.name if symbol else None,
        start=symbol.start if symbol else max(1, line - 5),
        end=symbol.end if symbol else max(line, min(line + 5, len(repository.lines(path)))),
        line=line,
        header=symbol.header if symbol else None,
        confidence=Confidence.LOW,
        reason=reason,
        basis=basis,
    )

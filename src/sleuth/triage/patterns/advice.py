"""From failures and loose text to advice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.triage.model import Advice
from sleuth.triage.patterns.catalogue import PROJECT_FILE, built_in_candidates, in_effect, project_patterns
from sleuth.triage.patterns.commands import first_check
from sleuth.triage.patterns.inspectors.registry import findings
from sleuth.triage.patterns.inspectors.scene import Scene, Sources
from sleuth.triage.patterns.matching import Hit, Matcher
from sleuth.triage.patterns.pattern import Problem
from sleuth.triage.patterns.sentences import fill
from sleuth.triage.patterns.subjects import (
    SHELL_LEAD,
    errors_of,
    frames_of,
    is_compared_value,
    is_denied,
    loose_lines,
    text_of,
)
from sleuth.triage.patterns.wording import Vocabulary

MAX_FROM_PROSE = 3
MAX_INSPECTED = 10
"""Later advice comes without findings, since each may read many files."""


def advise(
    failures: Sequence[Failure], prose: str, repository: Repository, quoter: Quoter
) -> tuple[tuple[Advice, ...], tuple[str, ...]]:
    """Advice for each distinct failure in order, then for a few lines of `prose`; and notes on what was left out."""
    distinct: dict[str | int, int] = {}
    for position, failure in enumerate(failures):
        distinct.setdefault(failure.fingerprint or position, position)
    firsts = (failures[position] for position in distinct.values())
    texts = (text_of(error, failure.language) for failure in firsts for error in errors_of(failure))
    vocabulary = Vocabulary("\n".join((*texts, prose)))
    own, problems = project_patterns(repository)
    matcher = Matcher(in_effect(own, built_in_candidates(vocabulary)), vocabulary)

    found: list[tuple[Hit, int | None]] = [
        (hit, position) for position in distinct.values() if (hit := _explain(failures[position], matcher, repository))
    ]
    known = {hit.pattern.name for hit, _ in found}
    found += ((hit, None) for hit in islice(_in_prose(prose, matcher, known), MAX_FROM_PROSE))

    advice = [_advice(hit, position, repository, quoter) for hit, position in found]
    sources = Sources(repository, quoter)
    for index, (hit, where) in enumerate(found[:MAX_INSPECTED]):
        scene = Scene(hit.captures, hit.text, None if where is None else failures[where], sources)
        advice[index] = replace(advice[index], findings=findings(hit.pattern.inspect, scene))
    return tuple(advice), tuple(map(quoter.text, _notes(problems, matcher)))


def _explain(failure: Failure, matcher: Matcher, repository: Repository) -> Hit | None:
    hits = (
        hit
        for error in errors_of(failure)
        for hit in matcher.hits(text_of(error, failure.language), frames_of(error, repository))
    )
    return _best([hit for hit in hits if not is_compared_value(hit, failure)])


def _in_prose(prose: str, matcher: Matcher, known: set[str]) -> Iterator[Hit]:
    if matcher.is_empty:
        return
    ports: dict[str, set[str | None]] = {}
    for line, around in loose_lines(prose):
        hit = _best([hit for hit in matcher.hits(line, around) if not is_denied(hit)])
        if not hit or hit.pattern.name in known:
            continue
        # One pattern speaks twice only of two different ports, which are two different services.
        port, seen = hit.captures.get("port"), ports.setdefault(hit.pattern.name, set())
        if not seen or (port and port not in seen and None not in seen):
            seen.add(port)
            yield hit


def _best(hits: list[Hit]) -> Hit | None:
    if not hits:
        return None
    chosen = min(hits, key=lambda hit: hit.pattern.built_in).pattern
    # A wrapper often repeats its cause with more detail, such as the address that refused a connection.
    return max((hit for hit in hits if hit.pattern is chosen), key=lambda hit: len(hit.captures))


def _advice(hit: Hit, position: int | None, repository: Repository, quoter: Quoter) -> Advice:
    pattern = hit.pattern
    cause, check, fix, prevention = (
        fill(sentence if pattern.built_in else quoter.text(sentence), hit.captures)
        for sentence in (pattern.cause, pattern.check, pattern.fix, pattern.prevention)
    )
    return Advice(
        pattern=pattern.name,
        class_=pattern.class_,
        quote=hit.quote if position is None else hit.quote.removeprefix(SHELL_LEAD),
        failure=position,
        cause=cause,
        check=check,
        fix=fix,
        prevention=prevention,
        command=first_check(pattern.command, hit.captures, repository) if pattern.command else None,
    )


def _notes(problems: list[Problem], matcher: Matcher) -> Iterator[str]:
    if problems:
        others = f", with {len(problems) - 1} more" if len(problems) > 1 else ""
        yield f"{problems[0]} It was left out{others}."
    if matcher.gave_up:
        yield f"{PROJECT_FILE}: its patterns took too long over this input, so not all of them were tried."

"""From failures and loose text to advice."""

from collections.abc import Iterator, Sequence
from itertools import islice

from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.triage.model import Advice
from sleuth.triage.patterns.catalogue import PROJECT_FILE, built_in_candidates, project_patterns
from sleuth.triage.patterns.matching import Hit, Matcher
from sleuth.triage.patterns.pattern import Problem
from sleuth.triage.patterns.sentences import fill
from sleuth.triage.patterns.subjects import errors_of, is_compared_value, loose_lines
from sleuth.triage.patterns.wording import words_in

MAX_FROM_PROSE = 3


def advise(
    failures: Sequence[Failure], prose: str, repository: Repository, quoter: Quoter
) -> tuple[tuple[Advice, ...], tuple[str, ...]]:
    """Advice for each distinct failure in order, then for a few lines of `prose`; and notes on the project's patterns."""
    distinct: dict[str | int, int] = {}
    for position, failure in enumerate(failures):
        distinct.setdefault(failure.fingerprint or position, position)
    texts = (text for position in distinct.values() for text, _ in errors_of(failures[position]))
    words = words_in("\n".join((*texts, prose)))
    own, problems = project_patterns(repository)
    replaced = {pattern.name for pattern in own}
    matcher = Matcher([*own, *(each for each in built_in_candidates(words) if each.name not in replaced)], words)

    found: list[tuple[Hit, int | None]] = [
        (hit, position) for position in distinct.values() if (hit := _explain(failures[position], matcher))
    ]
    known = {hit.pattern.name for hit, _ in found}
    found += ((hit, None) for hit in islice(_in_prose(prose, matcher, known), MAX_FROM_PROSE))
    advice = tuple(_advice(hit, position, quoter) for hit, position in found)
    return advice, tuple(map(quoter.text, _notes(problems, matcher)))


def _explain(failure: Failure, matcher: Matcher) -> Hit | None:
    hits = [
        hit
        for text, around in errors_of(failure)
        for hit in matcher.hits(text, around)
        if not is_compared_value(hit, failure)
    ]
    if not hits:
        return None
    chosen = min(hits, key=lambda hit: hit.pattern.built_in).pattern
    # A wrapper often repeats its cause with more detail, such as the address that refused a connection.
    return max((hit for hit in hits if hit.pattern is chosen), key=lambda hit: len(hit.captures))


def _in_prose(prose: str, matcher: Matcher, known: set[str]) -> Iterator[Hit]:
    if matcher.is_empty:
        return
    seen = set()
    for line, around in loose_lines(prose):
        for hit in matcher.hits(line, around)[:1]:
            subject = (hit.pattern.name, hit.captures.get("port"))
            if hit.pattern.name not in known and subject not in seen:
                seen.add(subject)
                yield hit


def _advice(hit: Hit, position: int | None, quoter: Quoter) -> Advice:
    pattern = hit.pattern
    cause, check, fix, prevention = (
        fill(sentence if pattern.built_in else quoter.text(sentence), hit.captures)
        for sentence in (pattern.cause, pattern.check, pattern.fix, pattern.prevention)
    )
    return Advice(
        pattern=pattern.name,
        class_=pattern.class_,
        quote=hit.quote,
        failure=position,
        cause=cause,
        check=check,
        fix=fix,
        prevention=prevention,
    )


def _notes(problems: list[Problem], matcher: Matcher) -> Iterator[str]:
    if problems:
        others = f", as were {len(problems) - 1} more" if len(problems) > 1 else ""
        yield f"{problems[0]} It was left out{others}."
    if matcher.gave_up:
        yield f"{PROJECT_FILE}: its patterns took too long over this input, so not all of them were tried."

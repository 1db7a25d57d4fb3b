"""From recordings, and perhaps a schema, to the report."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sleuth.errors import SleuthError
from sleuth.phrasing import counted
from sleuth.techniques.boundary import pairing
from sleuth.techniques.boundary.bodies import Form
from sleuth.techniques.boundary.comparison import compare, have_common_ground
from sleuth.techniques.boundary.exchange import Exchange
from sleuth.techniques.boundary.model import BoundaryReport, Difference, Relevance, Side, Violation
from sleuth.techniques.boundary.reading.recording import Recording
from sleuth.techniques.boundary.veil import Veil
from sleuth.techniques.boundary.violations import violations

if TYPE_CHECKING:
    from sleuth.techniques.boundary.contract.contract import Contract

MOST_PAIRS = 200

_MATTERS = (Relevance.HIGH, Relevance.MEDIUM)


def inquire(recordings: Sequence[Recording], choices: Sequence[str], contract: "Contract | None") -> BoundaryReport:
    """One or two recordings. One choice holds for both; two are A's and B's."""
    first, second = recordings[0], recordings[-1]
    ones, others = (
        pairing.chosen(first, choices[0] if choices else None),
        pairing.chosen(second, choices[-1] if choices else None),
    )
    if len(recordings) == 2 or len(choices) == 2:
        pairs = [pair for pair in pairing.pairs_across(ones, others) if have_common_ground(*pair)]
        if not pairs:
            held = f"A has {pairing.catalogue(ones)}. B has {pairing.catalogue(others)}."
            raise SleuthError(
                "no-entry", "Nothing in A is like anything in B.", f"Choose two with --entry, given twice. {held}"
            )
    else:
        everything = first.exchanges if choices else ones
        numbers = {each.number for each in ones}
        pairs = [] if contract else [pair for pair in pairing.pairs_within(everything) if pair[1].number in numbers]
    if pairs:
        return _compared(
            first, second, pairs, contract, [] if choices or first is second else _unpaired(ones, others, pairs)
        )
    return _checked(first, ones, contract)


def _compared(
    first: Recording, second: Recording, pairs: Sequence[pairing.Pair], contract: "Contract | None", remarks: list[str]
) -> BoundaryReport:
    (a, b), *others = _by_interest(pairs)
    # A secret that an earlier response issued may turn up here under a plain name.
    veil = Veil((*_neighbours(first, a), *_neighbours(second, b)), contract.secret_names if contract else ())
    findings = compare(a, b, veil)
    differences, broken = findings.ranked(), violations([("A", a), ("B", b)], contract, veil)
    notes = [*dict.fromkeys(findings.notes), *map(veil.text, contract.notes() if contract else ()), *remarks]
    if others:
        rest = pairing.catalogue([each for _, each in others], 3)
        why = (
            "this differs most"
            if any(each.relevance is not Relevance.VOLATILE for each in differences)
            else "none differs more"
        )
        why = "this is the first in which one side failed" if a.failed != b.failed else why
        notes.append(f"Of {len(pairs):,} pairs, {why}. --entry chooses another, such as B's {rest}.")
    if findings.left_out:
        notes.append(f"{counted(findings.left_out, 'more difference')} past the limit were not kept.")
    if a.failed and not b.failed:
        notes.append("It is A that failed, so read each difference from right to left.")
    sides = _side(first, a, veil), _side(second, b, veil)
    return BoundaryReport(
        summary=_summary(differences, broken, contract, is_partial=any("not compared" in each for each in notes)),
        agrees=not broken and not any(each.relevance in _MATTERS for each in differences),
        a=sides[0],
        b=sides[1],
        differences=differences,
        violations=broken,
        notes=tuple(notes),
        redacted=veil.counts,
    )


def _checked(recording: Recording, exchanges: Sequence[Exchange], contract: "Contract | None") -> BoundaryReport:
    notes = []
    if contract and len(exchanges) > 1:
        covered = {each.number: each for each in exchanges if contract.covers(each)}
        hosts = {each.host for each in covered.values()}
        kept = [each for each in exchanges if each.number in covered or (each.failed and each.host in hosts)]
        if not kept:
            message = f"The schema describes no exchange of '{recording.name}'."
            raise SleuthError("no-entry", message, f"Choose one with --entry. It holds {pairing.catalogue(exchanges)}.")
        if len(kept) < len(exchanges):
            notes.append(
                f"{counted(len(exchanges) - len(kept), 'exchange')} that the schema does not describe left out."
            )
        exchanges = kept
    veil = Veil(exchanges, contract.secret_names if contract else ())
    broken = violations([("A", each) for each in exchanges], contract, veil)
    failed = [each for each in exchanges if each.failed]
    shown = next((each for each in exchanges if broken and each.number == broken[0].entry), (failed or exchanges)[0])
    notes += map(veil.text, contract.notes() if contract else ())
    if not contract:
        notes.append("There is nothing to compare it with. Give a recording that works before it, or --schema.")
        notes += [f"The file holds {pairing.catalogue(exchanges)}."] * (len(exchanges) > 1)
    scope = "" if len(exchanges) == 1 else f" in {len(exchanges):,} exchanges"
    outcome = f"{counted(len(failed), 'exchange')} failed" if failed else "No exchange failed"
    side = _side(recording, shown, veil)
    return BoundaryReport(
        summary=_conformity(broken, contract) + scope if broken or contract else outcome,
        agrees=not broken and bool(contract or not failed),
        a=side,
        b=None,
        differences=(),
        violations=broken,
        notes=tuple(notes),
        redacted=veil.counts,
    )


def _by_interest(pairs: Sequence[pairing.Pair]) -> list[pairing.Pair]:
    """The first that fails on one side alone leads, since later failures often follow from it."""
    if len(pairs) == 1:
        return list(pairs)

    def split(pair: pairing.Pair) -> tuple[bool, bool]:
        return pair[0].failed == pair[1].failed, pair[0].failed

    def interest(pair: pairing.Pair) -> tuple[object, ...]:
        if pair[0].failed != pair[1].failed:
            return *split(pair), pair[1].number, 0
        found = [each.relevance for each in compare(*pair, Veil(())).ranked()]
        # A lone body is to be held against the exchange that is most like it.
        sign = 1 if pair[0].document or pair[1].document else -1
        return True, False, sign * found.count(Relevance.HIGH), sign * found.count(Relevance.MEDIUM)

    with_bodies = (
        [pair for pair in pairs if all(map(_has_body, pair))] if any(each.document for each in pairs[0]) else []
    )
    return sorted(sorted(with_bodies or pairs, key=split)[:MOST_PAIRS], key=interest)


def _has_body(exchange: Exchange) -> bool:
    return any(each and each.content for each in (exchange.document, exchange.request, exchange.response))


def _neighbours(recording: Recording, exchange: Exchange) -> Iterator[Exchange]:
    earlier = [each for each in recording.exchanges[: exchange.number - 1] if not each.is_asset]
    yield from (exchange, *earlier[-20:])


def _unpaired(ones: Sequence[Exchange], others: Sequence[Exchange], pairs: Sequence[pairing.Pair]) -> list[str]:
    """A call that only one side made may be the whole story."""
    if min(len(ones), len(others)) == 1:
        return []
    notes = []
    for at, (side, exchanges) in enumerate((("A", ones), ("B", others))):
        paired = {(pair[at].method, pair[at].template, pair[at].call) for pair in pairs}
        if alone := [each for each in exchanges if (each.method, each.template, each.call) not in paired]:
            notes.append(f"Only {side} has {pairing.catalogue(alone, 2)}.")
    return notes


def _side(recording: Recording, exchange: Exchange, veil: Veil) -> Side:
    body = exchange.response.body if exchange.response and exchange.failed else None
    return Side(
        file=recording.name,
        entry=exchange.number,
        entries=len(recording.exchanges),
        exchange=veil.text(pairing.described(exchange)),
        answer=veil.excerpt(body) if body and body.form is not Form.EMPTY else None,
    )


def _summary(
    differences: Sequence[Difference], broken: Sequence[Violation], contract: "Contract | None", *, is_partial: bool
) -> str:
    matter = sum(each.relevance in _MATTERS for each in differences)
    if matter:
        compared = f"{counted(matter, 'difference')} that {'matters' if matter == 1 else 'matter'}"
    else:
        compared = (
            "Only minor or volatile differences" if differences else "No difference"
        ) + " in what was recorded" * is_partial
    conformity = _conformity(broken, contract)
    return f"{compared}  ·  {conformity[0].lower()}{conformity[1:]}" if broken or contract else compared


def _conformity(broken: Sequence[Violation], contract: "Contract | None") -> str:
    if broken:
        return counted(len(broken), "violation")
    return "No violation" + (
        " of the part of the schema that was read" if contract and contract.is_incomplete else " of the schema"
    )

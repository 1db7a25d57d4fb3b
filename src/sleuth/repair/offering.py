"""What was proved, as options to choose from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.repair.diffs import by_lines, diff_between
from sleuth.repair.options import Option, Rejected, Touched
from sleuth.repair.proposal import Edit
from sleuth.repair.regression import Written
from sleuth.repair.search import MOST_OPTIONS, Tried
from sleuth.repair.trees import tree_with
from sleuth.repair.verification.account import account_of
from sleuth.repair.verification.gate import Gate
from sleuth.techniques.bisect.pieces import Difference


@dataclass(frozen=True, slots=True)
class Offer:
    option: Option
    edits: tuple[Edit, ...]


def chosen(verified: Sequence[Tried]) -> list[Tried]:
    """Those that mend before those that silence, and one of each approach before a second. Then the smallest first."""
    approaches = [each.proposal.approach for each in verified]
    worth = {
        each.tree: (each.proposal.silences, approaches[:at].count(approaches[at])) for at, each in enumerate(verified)
    }
    best = sorted(verified, key=lambda each: worth[each.tree])[:MOST_OPTIONS]
    return sorted(best, key=lambda each: (each.size, each.proposal.silences, verified.index(each)))


def offer_of(gate: Gate, number: int, tried: Tried) -> Offer:
    proposal, shown, proof = tried.proposal, gate.lab.shown, account_of(gate, tried.hearing)
    others = f" {proof.others_passed:,} other tests still pass." if (proof.others_passed or 0) > 1 else ""
    option = Option(
        number=number,
        title=shown(proposal.title),
        approach=proposal.approach,
        source=proposal.source,
        kind=proposal.kind,
        why=shown(proposal.why),
        risk=shown(proposal.risk),
        silences=proposal.silences,
        diff=diff_between(gate.versions, gate.base, tried.tree),
        touches=tuple(_touched(gate, tried.tree)),
        verdict=proof.verdict,
        proof=proof.summary + others,
        warnings=proof.warnings,
    )
    return Offer(option, proposal.edits)


def with_its_test(gate: Gate, offer: Offer, written: Written) -> Offer:
    edits = (*offer.edits, *written.edits)
    diff = diff_between(gate.versions, gate.base, tree_with(gate.versions, edits))
    return Offer(replace(offer.option, diff=diff, regression_test=written.account), edits)


def rejection_of(gate: Gate, tried: Tried) -> Rejected:
    return Rejected(
        title=gate.lab.shown(tried.proposal.title),
        source=tried.proposal.source,
        touches=tuple(_touched(gate, tried.tree)),
        verdict=tried.hearing.verdict,
        reason=account_of(gate, tried.hearing).summary,
    )


def _touched(gate: Gate, tree: str) -> Iterator[Touched]:
    store = gate.versions.store
    pieces = Difference(store, gate.base, tree).pieces
    if any("\r" in line for each in pieces for line in each.hunk.removed):
        pieces = Difference(store, *by_lines(store, gate.base, tree)).pieces
    for hunk in (each.hunk for each in pieces):
        end = hunk.old_start + max(len(hunk.removed), 1) - 1
        yield Touched(path=gate.lab.shown(store.in_project(hunk.old_path)), start=hunk.old_start, end=end)

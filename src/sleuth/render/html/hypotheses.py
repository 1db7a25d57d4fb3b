"""A case's hypotheses as a tree, each with what it predicted and what the runs showed."""

from collections.abc import Iterator, Sequence

from sleuth.case.model import Card, CaseReport, Quote
from sleuth.case.verdicts import Verdict
from sleuth.render.case.reasoning import DECISION_RULE
from sleuth.render.case.wording import beaten, separation
from sleuth.render.html.builder import Content, Html, el, optional, prose
from sleuth.render.html.parts import Tone, badge, code, facts, fold, joined, lines, muted, sentences, table
from sleuth.render.view import View
from sleuth.render.wording import level_name

_VERDICTS = {
    Verdict.CONFIRMED: ("✓", Tone.GOOD),
    Verdict.FALSIFIED: ("✗", Tone.PLAIN),
    Verdict.INCONCLUSIVE: ("?", Tone.WARN),
    Verdict.VOID: ("!", Tone.BAD),
}


def hypothesis_tree(report: CaseReport, view: View) -> Content:
    if not report.hypotheses:
        return None
    left = {each.name: each for each in report.hypotheses}

    def branch(name: str) -> Html | None:
        if (card := left.pop(name, None)) is None:
            return None
        children = [branch(each.name) for each in report.hypotheses if each.parent == name]
        return el("li", _card(report, card, view), optional("ul", children))

    # The roots come first. What is left after them has a parent that is missing, or is its own ancestor.
    branches = [branch(each.name) for each in sorted(report.hypotheses, key=lambda each: each.parent is not None)]
    control = next((each.meaning for each in report.observations if each.name == report.control), None)
    marks = "✓ is as predicted; ✗ is against the prediction." * any(each.evidence for each in report.hypotheses)
    rows = [("Observed", marks), ("Positive control", code(control) or "none"), ("Decision rule", DECISION_RULE)]
    return el("ul.tree", branches), facts(rows)


def _card(report: CaseReport, card: Card, view: View) -> Html:
    sign, tone = _VERDICTS[card.verdict] if card.verdict else ("", Tone.PLAIN)
    verdict = badge(f"{sign} {card.verdict}" if card.verdict else "untested", tone)
    head = joined([verdict, el("b", card.name), prose(card.mechanism)]), optional("span.reason", prose(card.reason))
    is_winner = card.verdict is Verdict.CONFIRMED and bool(card.confounds)
    revised = f"It was planned in {card.versions} forms; only runs of the last count." * (card.versions > 1)
    rows = [
        ("Refines", card.parent),
        ("Rivals", f"it beat {beaten(card)}" if is_winner else separation(card)),
        ("Runs", joined(map(code, card.runs), ", ")),
        ("Case after it", None if card.level_after is None else level_name(card.level_after)),
        ("Revised", revised),
        ("Earlier forms", sentences(card.earlier)),
    ]
    body = table(("Observation", "Predicted", "Observed", "Evidence"), _predictions(report, card)), facts(rows)
    is_open = view.full or card.verdict is not Verdict.FALSIFIED
    return el("div.card", fold(head, body, is_open=is_open), class_=tone)


def _predictions(report: CaseReport, card: Card) -> Iterator[Sequence[Content]]:
    """A card quotes only what decided it. A rival that rests on the very same runs may quote the rest."""
    meanings = {each.name: each.meaning for each in report.observations}
    alike = [card, *(each for each in report.hypotheses if card.runs and each.runs == card.runs)]
    for name in dict.fromkeys((*card.present, *card.absent, *(each.observation for each in card.evidence))):
        quoted = ([quote for quote in each.evidence if quote.observation == name] for each in alike)
        quotes, is_expected = next(filter(None, quoted), []), name in card.present
        yield (
            lines(el("b", name), muted(code(meanings.get(name)))),
            "present" if is_expected else "absent",
            _observed(quotes, is_expected) if quotes else muted("not decisive" * bool(card.runs)),
            lines(*((code(each.text), " ", muted(_source(each, len(quotes)))) for each in quotes)),
        )


def _observed(quotes: Sequence[Quote], is_expected: bool) -> Content:
    if len({each.present for each in quotes}) > 1:
        return badge("? in some runs", Tone.WARN)
    word = "present" if quotes[0].present else "absent"
    if quotes[0].present == is_expected:
        return badge(f"✓ {word}", Tone.GOOD)
    return badge(f"✗ {word}", Tone.BAD)


def _source(quote: Quote, quotes: int) -> str:
    return f"{'present ' if quote.present else 'absent '}" * (quotes > 1) + f"in {quote.run}"

"""A case as the written record of a diagnostic session, with its hypothesis and experiment cards."""

from collections.abc import Iterator

from sleuth.case.entries import Topic
from sleuth.case.model import Card, CaseReport
from sleuth.render.case.reasoning import DECISION_RULE, noted, unsaid
from sleuth.render.case.wording import fix_sentence, guard_sentence, loop_sentence, quoted, separation
from sleuth.render.markup import code, facts, fenced, table, text
from sleuth.render.wording import level_name


def render_session(report: CaseReport) -> str:
    parts = (
        f"## Diagnostic session: {text(report.name)}",
        *("### 1. Symptom", *_symptom(report)),
        *("### 2. Classification", _classification(report)),
        *("### 3. Evidence collected", _collected(report)),
        *("### 4. Evidence ledger", _ledger(report)),
        *("### 5. Hypotheses tested", *_hypotheses(report)),
        *("### 6. Resolution", _resolution(report)),
    )
    return "\n\n".join(filter(None, parts))


def _symptom(report: CaseReport) -> Iterator[str]:
    place = report.origin or next(iter(report.suspects), None)
    since = [*map(text, report.changed), *([f"it worked at {code(report.good)}"] if report.good else [])]
    since += map(text, _bisected(report))
    yield facts(
        [
            ("What", code(report.headline)),
            ("Where", code(f"{place.path}:{place.line}") if place else "not known"),
            ("When", text(loop_sentence(report))),
            ("Since", "; ".join(since) or "not known"),
            ("Ruled out", "; ".join(map(text, report.ruled_out))),
        ]
    )
    yield fenced(report.symptom) if report.symptom else ""


def _bisected(report: CaseReport) -> list[str]:
    found = (each for each in report.techniques if each.technique == "bisect" and each.is_this_failure)
    return [each.summary for each in found if each.localizes][-1:]


def _classification(report: CaseReport) -> str:
    return facts(
        [
            ("Primary class", report.class_),
            ("Confidence", f"{level_name(report.level)}; {text(report.basis)}"),
            ("Cannot be said yet", unsaid(report)),
            ("Severity", report.severity and text(report.severity)),
            ("Technique", report.technique and text(report.technique)),
            *(("Pattern", text(each)) for each in report.compounds),
            *(("Reclassified", f"as {each.failure_class}: {text(each.reason)}") for each in report.reclassified),
            *((f"Skipped the {each.gate} gate", text(each.reason)) for each in report.skipped_gates),
            *(("Checkpoint", text(f"{each.sign} {each.action}")) for each in report.checkpoints),
            *(("Go to", text(each)) for each in report.handoffs),
        ]
    )


def _collected(report: CaseReport) -> str:
    loop = report.reproduction
    items = [
        (bool(report.origin or report.reproduced), "The exact error or wrong output"),
        (report.reproduced, "Steps that reproduce it" + (f": {code(loop.command)}" if loop else "")),
        (bool(report.good or _bisected(report)), "The last state known to be good"),
        (True, f"The environment: {text(report.environment)}"),
        (True, "Secrets and personal data, where recognised, replaced"),
        *((False, text(each[0].upper() + each[1:])) for each in report.missing_evidence if "--good" not in each),
    ]
    return "\n".join(f"- [{'x' if is_there else ' '}] {what}" for is_there, what in items)


def _ledger(report: CaseReport) -> str:
    notes = (each for each in report.ledger if each.topic is Topic.OBSERVATION)
    rows = [
        *((f"{each.quote} ({each.meaning})", "the diagnosis", each.failure_class, "", "") for each in report.signs),
        *(
            (each.text, each.source, ", ".join(each.supports), ", ".join(each.contradicts), each.next_test)
            for each in notes
        ),
        *((each.summary, f"sleuth {each.technique}", "", "", "") for each in report.techniques),
    ]
    return table(("Observation", "Source", "Class signal", "Contradiction", "Next test"), rows)


def _hypotheses(report: CaseReport) -> Iterator[str]:
    rows = (
        (each.name, each.mechanism, ", ".join(each.present), each.verdict or "untested", _level_after(each))
        for each in report.hypotheses
    )
    yield table(("#", "Hypothesis", "Test", "Result", "Confidence after"), rows)
    for card in report.hypotheses:
        yield from (f"#### Hypothesis card: {text(card.name)}", _hypothesis_card(card))
        yield from (f"#### Experiment card: {text(card.name)}", _experiment_card(report, card))
    yield f"**Decision rule.** {DECISION_RULE}" * bool(report.hypotheses)


def _level_after(card: Card) -> str:
    return "" if card.level_after is None else str(card.level_after)


def _hypothesis_card(card: Card) -> str:
    return facts(
        [
            ("Mechanism", text(card.mechanism)),
            ("Refines", card.parent and text(card.parent)),
            ("Signature", ", ".join(map(code, card.present))),
            ("Confounds", text(separation(card))),
            ("Falsified by", ", ".join(map(code, card.absent))),
            ("Revised", f"it was planned in {card.versions} forms; only runs of the last count" * (card.versions > 1)),
            *(("An earlier form", text(each)) for each in card.earlier),
        ]
    )


def _experiment_card(report: CaseReport, card: Card) -> str:
    own = (each for each in report.observations if card.name in each.hypotheses)
    control = next((each for each in report.observations if each.name == report.control), None)
    return facts(
        [
            *(("Instrumentation", f"{code(each.name)}: {code(each.meaning)}") for each in own),
            ("Positive control", code(control.meaning) if control else "none"),
            ("Verdict", f"{card.verdict}: {text(card.reason or '')}" if card.verdict else "untested"),
            *(("Evidence", code(quoted(each))) for each in card.evidence),
        ]
    )


def _resolution(report: CaseReport) -> str:
    fix = report.fix
    fixes = [*noted(report, Topic.FIX, text), *([text(fix_sentence(fix))] if fix else [])]
    return facts(
        [
            ("Root cause", text(report.cause.text) if report.cause else "not established"),
            ("Fix", "; ".join(fixes) or "none recorded"),
            ("Proof", text(fix.proof) if fix else None),
            ("Regression test", text(guard_sentence(fix)) if fix else None),
            ("Prevention", "; ".join(noted(report, Topic.PREVENTION, text)) or "none recorded"),
            *(
                (label, " ".join(filter(None, (text(step.action), step.command and code(step.command)))))
                for label, step in (("Next", report.next), ("Or", report.shortcut))
                if step
            ),
        ]
    )

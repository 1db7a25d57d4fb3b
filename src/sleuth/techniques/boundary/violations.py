"""What is wrong with an exchange by itself: against its own headers, and against a schema."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sleuth.techniques.boundary.bodies import Form
from sleuth.techniques.boundary.credentials import expiry
from sleuth.techniques.boundary.exchange import Exchange
from sleuth.techniques.boundary.model import Violation
from sleuth.techniques.boundary.veil import NOTHING, Veil, scheme_of

if TYPE_CHECKING:
    from sleuth.techniques.boundary.contract.contract import Contract

MOST_VIOLATIONS = 2000


def violations(sides: Sequence[tuple[str, Exchange]], contract: "Contract | None", veil: Veil) -> tuple[Violation, ...]:
    """Those of B alone come first: what the working side breaks too does not explain the failure."""
    found: dict[object, Violation] = {}
    for side, exchange in sides:
        for key, where, message, rule in _all(exchange, contract, veil):
            if known := found.get(key):
                is_repeat = side in known.sides
                found[key] = (
                    replace(known, count=known.count + 1)
                    if is_repeat
                    else replace(known, sides=(*known.sides, side), count=1, entry=exchange.number, message=message)
                )
            elif len(found) < MOST_VIOLATIONS:
                rule = rule and veil.text(rule)
                found[key] = Violation(
                    sides=(side,), entry=exchange.number, where=veil.text(where), message=message, rule=rule
                )
    return tuple(sorted(found.values(), key=lambda each: (each.sides != ("B",), len(each.sides))))


def _all(exchange: Exchange, contract: "Contract | None", veil: Veil) -> Iterator[tuple[object, str, str, str | None]]:
    for where, message in _contradictions(exchange):
        yield (where, message), where, veil.text(message), None
    if contract:
        for each in contract.check(exchange, veil):
            rule = contract.rule(each)
            yield (each.place.pattern, each.demand or each.message, rule), str(each.place) or "body", each.message, rule


def _contradictions(exchange: Exchange) -> Iterator[tuple[str, str]]:
    parts = (("request body", exchange.request), ("response body", exchange.response), ("body", exchange.document))
    for where, message in parts:
        if not message or not (body := message.body):
            continue
        says_json = message.media_type.endswith(("/json", "+json"))
        if body.fault and (says_json or body.form is Form.JSON):
            yield where, f"is not sound JSON: {body.fault}"
        elif says_json and body.form not in (Form.JSON, Form.EMPTY):
            yield where, f"is {body.form}, but its content type says JSON"
        elif body.form is Form.JSON and message.media_type == "application/x-www-form-urlencoded":
            yield where, "is JSON, but its content type says form data"
    sent = exchange.request.header("authorization") if exchange.request else None
    if sent is not None and NOTHING.fullmatch(sent.strip().removeprefix(scheme_of(sent))):
        yield "request header authorization", "holds no credential"
    if age := expiry(exchange):
        yield "request header authorization", f"holds a token that expired {age} before the response's date"

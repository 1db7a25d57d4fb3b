"""How two secrets differ, in words that give neither away."""

import base64
import json
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from sleuth.phrasing import duration, listed
from sleuth.techniques.boundary.exchange import Exchange
from sleuth.techniques.boundary.model import Kind, Relevance
from sleuth.techniques.boundary.values import rewriting
from sleuth.techniques.boundary.veil import NOTHING, scheme_of
from sleuth.techniques.boundary.verdict import Ruling

_CLAIMS = ("iss", "aud", "azp", "scope", "scp", "roles", "role", "permissions", "tid", "sub")


def compare_secrets(one: str, other: str, *, is_issued: bool = False) -> Ruling:
    """`is_issued` says that a server just made them, so that any two differ."""
    schemes = scheme_of(one), scheme_of(other)
    a, b = (
        text.removeprefix(f"{scheme} ") if scheme else text for text, scheme in zip((one, other), schemes, strict=True)
    )
    for side, text, scheme in (("B", b, schemes[1]), ("A", a, schemes[0])):
        if NOTHING.fullmatch(text) or text == scheme:
            return _found(f"{side} holds no credential")
        if scheme and scheme_of(text):
            return _found(f"{side} has its scheme twice")
    if schemes[0] != schemes[1]:
        return _found("the same credential under another scheme" if a == b else "another scheme")
    if rewritten := rewriting(a, b):
        return _found(rewritten.reason)
    claims = _claims(a), _claims(b)
    if all(claims) and (names := [each for each in _CLAIMS if claims[0].get(each) != claims[1].get(each)]):
        return _found(f"the tokens differ in {listed(names, 5)}")
    return _found("the secrets differ", Relevance.VOLATILE if is_issued else Relevance.MEDIUM)


def expiry(exchange: Exchange) -> str | None:
    """How long the request's token had been expired, by the server's own clock."""
    if not exchange.request or not exchange.response:
        return None
    expires = _claims((exchange.request.header("authorization") or "").rpartition(" ")[2]).get("exp", "")
    with suppress(ValueError, TypeError, OverflowError):
        seconds = parsedate_to_datetime(exchange.response.header("date") or "").timestamp() - expires
        return duration(seconds) if seconds > 0 else None
    return None


def _claims(token: str) -> dict[str, Any]:
    """Of a JWT. Its signature is not checked."""
    with suppress(ValueError, RecursionError):
        _, payload, _ = token.split(".")
        claims = json.loads(base64.urlsafe_b64decode(payload + "=" * (-len(payload) % 4)))
        return claims if isinstance(claims, dict) else {}
    return {}


def _found(reason: str, relevance: Relevance = Relevance.HIGH) -> Ruling:
    return Ruling(Kind.AUTHENTICATION, reason, relevance)

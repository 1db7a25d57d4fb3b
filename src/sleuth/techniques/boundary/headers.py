"""How two messages' headers differ."""

import re
from dataclasses import replace

from sleuth.techniques.boundary.credentials import compare_secrets
from sleuth.techniques.boundary.exchange import Message
from sleuth.techniques.boundary.model import Kind, Relevance
from sleuth.techniques.boundary.values import compare_values
from sleuth.techniques.boundary.verdict import ABSENT, VOLATILE, Findings, Place, Ruling

_VOLATILE = re.compile(
    r"date|age|expires|etag|last-modified|if-none-match|if-modified-since|content-length|server-timing|baggage|b3|nel"
    r"|report-to|x-runtime|x-timer|x-served-by|x-cache.*|cf-.*|x-amz-(?:cf-.*|id-2|date)|x-b3-.*|x-datadog-.*|newrelic"
    r"|.*(?:trace|request-?id|correlation|nonce|timestamp|response-time|service-time|ratelimit|rate-limit).*"
)
_INCIDENTAL = re.compile(
    r"user-agent|accept-(?:encoding|ranges)|connection|keep-alive|te|transfer-encoding|content-encoding|server|via|vary"
    r"|referer|referrer-policy|sec-.*|priority|pragma|cache-control|dnt|upgrade-insecure-requests|alt-svc|expect"
    r"|x-powered-by|x-forwarded-.*|forwarded|x-real-ip|strict-transport-security|x-frame-options|x-xss-protection"
    r"|x-content-type-options|content-security-policy.*|permissions-policy|postman-token|proxy-connection"
)
_DECISIVE = re.compile(r"access-control-allow-.*|location|www-authenticate|allow|retry-after|.*version")
_SESSION = re.compile(r"(?i)sess|sid$|auth|token|jwt|[cx]srf|login|remember|identity")
_APART = ("host", "cookie", "set-cookie", "content-type")


def compare_headers(
    part: str, one: Message, other: Message, findings: Findings, *, is_refused: bool, outcomes_differ: bool
) -> None:
    """`is_refused`: just one side got a 401 or 403. `outcomes_differ`: these are an answer's and an error's."""
    _content_type(part, one, other, findings, outcomes_differ)
    for name in dict.fromkeys(name for name, _ in (*one.headers, *other.headers) if name not in _APART):
        a, b = one.header(name), other.header(name)
        if a == b:
            continue
        secret = findings.veil.is_secret(name)
        is_credential = secret and not _INCIDENTAL.fullmatch(name)
        verdict = _credential(part, a, b, is_refused) if is_credential else _ordinary(name, a, b, outcomes_differ)
        place = Place(f"{part} header", (name,), secret)
        findings.add(place, verdict, ABSENT if a is None else a, ABSENT if b is None else b)
    _cookies(part, one, other, findings, is_refused)


def _credential(part: str, a: str | None, b: str | None, is_refused: bool) -> Ruling:
    if a is None or b is None:
        return Ruling(Kind.AUTHENTICATION, f"only {'B' if a is None else 'A'} has it", Relevance.HIGH)
    verdict = compare_secrets(a, b, is_issued=part == "response")
    return replace(verdict, relevance=Relevance.HIGH) if is_refused and part == "request" else verdict


def _ordinary(name: str, a: str | None, b: str | None, outcomes_differ: bool) -> Ruling:
    if a is None or b is None:
        verdict = Ruling(Kind.ADDED if a is None else Kind.MISSING, "", Relevance.MEDIUM)
    else:
        verdict = compare_values(name, a, b)
    if _VOLATILE.fullmatch(name) and verdict.kind is not Kind.UNIT:
        return replace(VOLATILE, kind=verdict.kind if a is None or b is None else Kind.VALUE)
    if _DECISIVE.fullmatch(name):
        has_other_id = (
            a
            and b
            and name == "location"
            and re.sub(r"[\da-f-]*\d[\da-f-]*$", "", a) == re.sub(r"[\da-f-]*\d[\da-f-]*$", "", b)
        )
        return VOLATILE if has_other_id else replace(verdict, relevance=Relevance.HIGH)
    is_minor = _INCIDENTAL.fullmatch(name) or outcomes_differ or ("*/*" in (a or "*/*") and "*/*" in (b or "*/*"))
    return replace(verdict, relevance=Relevance.LOW) if is_minor and verdict is not VOLATILE else verdict


def _content_type(part: str, one: Message, other: Message, findings: Findings, outcomes_differ: bool) -> None:
    a, b = one.header("content-type"), other.header("content-type")
    charsets = [(re.findall(r'charset="?([\w-]+)', (each or "").lower()) or ["utf-8"])[0] for each in (a, b)]
    if one.media_type != other.media_type:
        verdict = Ruling(Kind.CONTENT_TYPE, "", Relevance.LOW if outcomes_differ else Relevance.HIGH)
    elif charsets[0].replace("-", "") != charsets[1].replace("-", ""):
        verdict = Ruling(Kind.ENCODING, "another character set", Relevance.HIGH)
    elif ("boundary=" in (a or "")) != ("boundary=" in (b or "")):
        verdict = Ruling(Kind.CONTENT_TYPE, "without a boundary, the parts cannot be read", Relevance.HIGH)
    elif a != b:
        verdict = VOLATILE if "boundary=" in (a or "") else Ruling(Kind.CONTENT_TYPE, "", Relevance.LOW)
    else:
        return
    findings.add_words(Place(f"{part} header", ("content-type",)), verdict, a, b)


def _cookies(part: str, one: Message, other: Message, findings: Findings, is_refused: bool) -> None:
    """Every cookie's value is a secret. Only a session's is a credential; the rest mostly track visitors."""
    (first, first_attributes), (second, second_attributes) = _jar(one), _jar(other)
    for name in dict.fromkeys((*first, *second)):
        a, b, place = first.get(name), second.get(name), Place(f"{part} cookie", (name,), secret=True)
        if a != b:
            other_cookie = Ruling(Kind.ADDED if a is None else Kind.MISSING, "", Relevance.LOW)
            plain = other_cookie if a is None or b is None else VOLATILE
            verdict = _credential(part, a, b, is_refused) if _SESSION.search(name) else plain
            findings.add(place, verdict, ABSENT if a is None else a, ABSENT if b is None else b)
        if a is not None and b is not None and first_attributes.get(name) != second_attributes.get(name):
            verdict = Ruling(Kind.AUTHENTICATION, "the attributes decide where a browser sends it", Relevance.HIGH)
            findings.add_words(place, verdict, first_attributes.get(name), second_attributes.get(name))


def _jar(message: Message) -> tuple[dict[str, str], dict[str, str]]:
    values, attributes = message.cookies, dict[str, str]()
    for cookie, *rest in (value.split(";") for name, value in message.headers if name == "set-cookie"):
        name, _, values[name] = cookie.strip().partition("=")
        lasting = (each.strip().lower() for each in rest if not re.match(r"(?i)\s*(?:expires|max-age)", each))
        attributes[name] = "; ".join(sorted(lasting)) or "no attributes"
    return values, attributes

"""How two exchanges differ."""

from dataclasses import replace
from os.path import commonprefix

from sleuth.techniques.boundary.bodies import Body, Form, form_fields
from sleuth.techniques.boundary.exchange import Exchange, Message
from sleuth.techniques.boundary.headers import compare_headers
from sleuth.techniques.boundary.model import Kind, Relevance
from sleuth.techniques.boundary.trees import compare_trees
from sleuth.techniques.boundary.values import rewriting
from sleuth.techniques.boundary.veil import NOTHING, Veil, is_secret_parameter
from sleuth.techniques.boundary.verdict import ABSENT, VOLATILE, Findings, Place, Ruling

_STRUCTURED = (Form.JSON, Form.FORM, Form.MULTIPART)


def compare(a: Exchange, b: Exchange, veil: Veil) -> Findings:
    """Only what both recordings hold is compared, and the notes say what that left out."""
    findings = Findings(veil)
    if a.document or b.document:
        _documents(a, b, findings)
        return findings
    if outcome(a) and outcome(b) and outcome(a) != outcome(b):
        findings.add_words(Place("status"), Ruling(Kind.STATUS, "", Relevance.HIGH), outcome(a), outcome(b))
    is_refused = (a.status in (401, 403)) != (b.status in (401, 403))
    if a.request and b.request:
        _addresses(a, b, findings)
        sent = _comparable(a, b, a.request, b.request, findings)
        compare_headers("request", *sent, findings, is_refused=is_refused, outcomes_differ=False)
        _bodies("request body", a.request, b.request, findings, _how_to_record(a, b))
    if a.response and b.response:
        # An error's body is another document, and each of its fields would be listed as a difference.
        outcomes_differ = a.failed != b.failed or (a.status or 0) // 100 != (b.status or 0) // 100
        answered = _comparable(a, b, a.response, b.response, findings)
        compare_headers("response", *answered, findings, is_refused=is_refused, outcomes_differ=outcomes_differ)
        if not outcomes_differ:
            _bodies("response body", a.response, b.response, findings)
    if bool(a.request) != bool(b.request):
        findings.notes.append(f"Only {'A' if a.request else 'B'} holds the request, so it was not compared.")
    if bool(outcome(a)) != bool(outcome(b)):
        findings.notes.append(f"Only {'A' if outcome(a) else 'B'} holds the response, so it was not compared.")
    return findings


def have_common_ground(a: Exchange, b: Exchange) -> bool:
    return bool(a.document or b.document or (a.request and b.request) or (outcome(a) and outcome(b)))


def outcome(exchange: Exchange) -> str:
    if exchange.error is not None:
        return f"no response ({exchange.error})"
    return f"{exchange.status or ''}{' with errors' * (exchange.failed and (exchange.status or 0) < 400)}"


def _comparable(a: Exchange, b: Exchange, one: Message, other: Message, findings: Findings) -> tuple[Message, Message]:
    if not (a.may_lack_credentials or b.may_lack_credentials):
        return one, other
    findings.notes.append(
        "Chrome leaves cookies and Authorization out of a HAR unless it is exported with sensitive data, "
        "so they were not compared."
    )
    dropped = ("cookie", "set-cookie", "authorization")
    first, second = (
        replace(each, headers=tuple(pair for pair in each.headers if pair[0] not in dropped)) for each in (one, other)
    )
    return first, second


def _addresses(a: Exchange, b: Exchange, findings: Findings) -> None:
    if a.method != b.method:
        findings.add_words(Place("method"), Ruling(Kind.METHOD, "", Relevance.HIGH), a.method, b.method)
    if not (a.url and b.url):
        return
    if a.path != b.path:
        findings.add_words(Place("path"), _paths(a, b), a.path, b.path)
    if a.host and b.host and a.host != b.host:
        is_port = a.host.rpartition(":")[0] == b.host.rpartition(":")[0] != ""
        verdict = Ruling(Kind.VALUE, "", Relevance.LOW if is_port else Relevance.MEDIUM)
        findings.add_words(Place("host"), verdict, a.host, b.host)
    if a.address.scheme and b.address.scheme and a.address.scheme != b.address.scheme:
        findings.add_words(
            Place("scheme"), Ruling(Kind.VALUE, "", Relevance.MEDIUM), a.address.scheme, b.address.scheme
        )
    one, other = form_fields(a.address.query), form_fields(b.address.query)
    secrets = {name for name, value in (*one.items(), *other.items()) if is_secret_parameter(name) and len(value) > 11}
    for is_secret in (False, True):
        first, second = ({name: side[name] for name in side if (name in secrets) == is_secret} for side in (one, other))
        compare_trees(Place("query", secret=is_secret), first, second, findings)


def _paths(a: Exchange, b: Exchange) -> Ruling:
    if a.template == b.template:
        # Under a 404, the other id may well be the cause.
        return Ruling(Kind.PATH, "another id", Relevance.MEDIUM) if a.failed != b.failed else VOLATILE
    if a.template.rstrip("/") == b.template.rstrip("/"):
        reason = "the final slash differs"
    elif "//" in a.path + b.path:
        reason = "a segment is empty"
    elif any(each and NOTHING.fullmatch(each) for each in (a.path + b.path).split("/")):
        reason = "a segment is a program's word for no value"
    elif a.template.endswith(b.template) or b.template.endswith(a.template):
        reason = "the prefix differs"
    else:
        rewritten = rewriting(a.path, b.path)
        reason = rewritten.reason if rewritten and rewritten.kind is not Kind.PRECISION else ""
    return Ruling(Kind.PATH, reason, Relevance.HIGH)


def _documents(a: Exchange, b: Exchange, findings: Findings) -> None:
    """A lone body is held against the request or the response, whichever has more of its fields."""
    if a.document and b.document:
        _bodies("", a.document, b.document, findings)
        return
    document, whole = (a.document, b) if a.document else (b.document, a)
    assert document

    def shared(message: Message | None) -> int:
        body = message and message.body
        if not body or body.form is Form.EMPTY:
            return -1
        fields = document.body and document.body.value
        return (
            len(fields.keys() & body.value.keys()) if isinstance(fields, dict) and isinstance(body.value, dict) else 0
        )

    part = "request" if shared(whole.request) >= max(shared(whole.response), 0) else "response"
    message = (whole.request if part == "request" else whole.response) or Message()
    findings.notes.append(f"{'A' if a.document else 'B'} is a body alone, and was held against the {part}'s.")
    _bodies(f"{part} body", *((document, message) if a.document else (message, document)), findings)


def _how_to_record(a: Exchange, b: Exchange) -> str:
    """For a request's body that one of them lacks."""
    if (a if a.request and a.request.content is None else b).is_from_har:
        return " Save the HAR with its content."
    return " curl -v never prints it: put the command line first in the file, or use curl --trace FILE."


def _bodies(part: str, one: Message, other: Message, findings: Findings, advice: str = "") -> None:
    a, b, place = one.body, other.body, Place(part)
    if a is None or b is None:
        who = "Neither recording holds" if a is b else f"{'A' if a is None else 'B'} does not hold"
        findings.notes.append(f"{who} the {part}, so it was not compared.{advice}")
        return
    if a.form is not b.form:
        kind = Kind.MISSING if b.form is Form.EMPTY else Kind.CONTENT_TYPE
        findings.add_words(Place(part or "body"), Ruling(kind, "", Relevance.HIGH), _form(a), _form(b))
    if a.form in _STRUCTURED and b.form in _STRUCTURED:
        as_text = Form.JSON in (a.form, b.form) and a.form is not b.form
        values = [_as_a_form(each.value) if as_text else each.value for each in (a, b)]
        compare_trees(place, values[0], values[1], findings)
    elif a.form is b.form is Form.BINARY and a.value != b.value:
        verdict = Ruling(Kind.VALUE, f"from byte {len(commonprefix([a.value, b.value])):,}", Relevance.MEDIUM)  # noqa: RUF071
        findings.add_words(place, verdict, findings.veil.excerpt(a), findings.veil.excerpt(b))
    elif a.form is b.form and a.value != b.value:
        _texts(place, a.value, b.value, findings)


def _form(body: Body) -> str:
    return "broken JSON" if body.fault and body.form is Form.TEXT else str(body.form)


def _as_a_form(value: object) -> object:
    """A form has no types, so that no field is blamed for what the whole body's encoding did."""
    if not isinstance(value, dict):
        return value
    return {
        name: each if isinstance(each, dict | list | str | None) else str(each).lower() for name, each in value.items()
    }


def _texts(place: Place, one: str, other: str, findings: Findings) -> None:
    """The first line that differs. XML on one line is split between its tags."""
    a, b = (each.replace("><", ">\n<").split("\n") for each in (one, other))
    at = next((at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), min(len(a), len(b)))
    first, second = (lines[at] if at < len(lines) else ABSENT for lines in (a, b))
    rewritten = rewriting(first, second) if ABSENT not in (first, second) else None
    findings.add(
        place, rewritten or Ruling(Kind.VALUE, "the first place where they differ", Relevance.MEDIUM), first, second
    )

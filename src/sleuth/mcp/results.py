"""The output schemas. They name the fields that callers rely on; a result has more, and may gain others."""

from sleuth.mcp.schemas import Schema, flag, many, or_null, record, text

_NUMBER: Schema = {"type": "integer"}
_LEVEL = _NUMBER | {"description": "0 symptom, 1 classified, 2 localized, 3 root cause, 4 verified fix"}
_SPAN = {"path": text(), "start": _NUMBER, "end": _NUMBER}
_CULPRIT = or_null(record(commit=text(), hunks=many(record(**_SPAN))))
_OPTIONS = many(record(diff=text(), verdict=text()))
_NEXT = or_null(record(action=text(), command=or_null(text())))

DIAGNOSIS = {
    "failures": many(
        record(
            language=or_null(text()),
            test=or_null(text()),
            error_type=or_null(text()),
            message=text(),
            origin=or_null(record(path=text(), line=or_null(_NUMBER))),
            fingerprint=text(),
        )
    ),
    "triage": record(**{"class": text()}),
    "suspects": many(record(**_SPAN, symbol=or_null(text()), confidence=text(), reason=text()), "Best first."),
    "test_failure": or_null(record(mode=text())),
}
RUN = DIAGNOSIS | {"reproduction": record(verdict=text(), runs=_NUMBER, failed=_NUMBER)}
TECHNIQUE = {"summary": text(), "next": _NEXT, "ending": text("finished, out-of-time or interrupted")}
DEBUG = RUN | TECHNIQUE | {"level": _LEVEL, "culprit": _CULPRIT, "cause": or_null(text()), "options": _OPTIONS}
DEBUG |= {"polluters": many(text())}
OF_TECHNIQUES = TECHNIQUE | {"culprit": _CULPRIT, "candidates": many(text()), "polluters": many(text())}
OF_TECHNIQUES |= {"cause": text(), "bytes_before": _NUMBER, "bytes_after": _NUMBER}
WATCH = TECHNIQUE | {"stages": many(record()), "breaks_at": or_null(_NUMBER)}
CASE = {"name": text(), "level": _LEVEL, "closed": flag(), "verdicts": record(), "next": _NEXT}
CASES = CASE | {"cases": many(record(name=text()))}
FIX = TECHNIQUE | {"options": _OPTIONS}
VERIFY = TECHNIQUE | {"verdict": text("Only 'verified' is a proof.")}
LOGS = {
    "total": _NUMBER,
    "events": many(record(kind=text(), level=or_null(text()), message=text(), attributes=record())),
}


def output_schema(always: dict[str, Schema], sometimes: dict[str, Schema]) -> Schema:
    """It admits an error too, since some clients hold errors to the schema."""
    own = {
        "schema": _NUMBER,
        "report": text("The one-screen report."),
        "result_id": _NUMBER | {"description": "Give it to `more`. Present if something was left out."},
        "omitted": many(record(field=text(), count=_NUMBER, unit=text())),
        "error": record(code=text(), message=text(), remedy=text()),
    }
    either = [{"required": ["report", *always]}, {"required": ["error"]}]
    return {"type": "object", "properties": own | sometimes | always, "required": ["schema"], "anyOf": either}

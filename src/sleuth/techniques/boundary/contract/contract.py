"""A schema file as the user named it, and what it says of an exchange."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from jsonschema import Draft4Validator, Draft202012Validator, validators
from referencing.jsonschema import specification_with

from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.techniques.boundary.bodies import Form
from sleuth.techniques.boundary.contract.breaches import Breach, breaches
from sleuth.techniques.boundary.contract.documents import MAX_BYTES, Documents
from sleuth.techniques.boundary.contract.openapi import Inspection, security_schemes
from sleuth.techniques.boundary.contract.operations import route_for
from sleuth.techniques.boundary.contract.parsing import parse
from sleuth.techniques.boundary.contract.validation import Validator
from sleuth.techniques.boundary.exchange import Exchange
from sleuth.techniques.boundary.reading.recording import text_of
from sleuth.techniques.boundary.veil import Veil
from sleuth.techniques.boundary.verdict import Place

MOST_SECONDS = 60.0

_STRUCTURE = (
    "type properties items required enum const $ref allOf anyOf oneOf not if additionalProperties patternProperties"
)


class Contract:
    def __init__(self, name: str, path: Path, content: IO[bytes], pointer: str) -> None:
        """`pointer` is what followed `#`: a JSON pointer, or the name of a component."""
        self._name, self._notes = name, dict[str, None]()
        root = parse(name, text_of(name, content, MAX_BYTES))
        if not isinstance(root, dict):
            raise self._refusal("is neither OpenAPI nor JSON Schema")
        version = str(root.get("openapi") or root.get("swagger") or "")
        is_old = version.startswith(("2", "3.0"))
        with self._guarded():
            dialect: Any = Draft4Validator if is_old else validators.validator_for(root, Draft202012Validator)
            self._documents = Documents(path, root, specification_with(dialect.ID_OF(dialect.META_SCHEMA)))
            self._validator = Validator(self._documents, dialect, is_openapi=bool(version), has_nullable=is_old)
            self._schema = self._pointed(pointer) if pointer else None if version else root
            schemes = security_schemes(self._documents).values() if version else ()
        self.secret_names = [str(each.get("name")) for each in schemes if each.get("type") == "apiKey"]
        if self._schema is root and not root.keys() & set(_STRUCTURE.split()):
            # Anything at all is a valid JSON Schema, and would pass everything.
            raise self._refusal("demands nothing: it is neither OpenAPI nor a JSON Schema of a value", self._choice())

    def covers(self, exchange: Exchange) -> bool:
        """Whether the schema speaks of it at all. A browser's recording also holds calls to other services."""
        with self._guarded():
            if self._schema is None:
                return bool(route_for(exchange.path, exchange.method.lower(), self._documents))
            return any(
                each and each.body and each.body.form is Form.JSON for each in (exchange.request, exchange.response)
            )

    def check(self, exchange: Exchange, veil: Veil) -> list[Breach]:
        with self._guarded():
            if self._schema is not None:
                return self._check_body(exchange, veil)
            if not exchange.url:
                raise self._refusal(
                    "describes many bodies, and the recording has no request to tell which", self._choice()
                )
            route = route_for(exchange.path, exchange.method.lower(), self._documents)
            if route and not route.is_declared:
                self._notes[f"No server in the schema has the path prefix '{route.prefix or '/'}'."] = None
            inspection = Inspection(exchange, self._documents, self._validator, veil)
            found = list(inspection.breaches(route))
        self._notes |= dict.fromkeys(f"The {each} was not recorded or checked." for each in inspection.unrecorded)
        return found

    def rule(self, breach: Breach) -> str | None:
        return self._documents.rule(breach.rule)

    @property
    def is_incomplete(self) -> bool:
        return bool(self._documents.unfollowed or self._validator.unread_patterns)

    def notes(self) -> Iterator[str]:
        """They are not yet redacted."""
        if unfollowed := list(self._documents.unfollowed):
            yield f"Not followed, as remote, outside the schema's folder, missing or circular: {listed(unfollowed)}."
        if self._validator.unread_patterns:
            yield "A pattern that Python cannot read was not checked."
        yield from self._notes

    def _check_body(self, exchange: Exchange, veil: Veil) -> list[Breach]:
        """One schema describes one body. Of the request's and the response's, that is the one that fits better."""
        parts = {"": exchange.document, "request body": exchange.request}
        parts |= {} if exchange.failed else {"response body": exchange.response}
        results = {
            part: [
                each
                for error in self._validator.errors(self._schema, message.body.value)
                for each in breaches(Place(part), error, veil)
            ]
            for part, message in parts.items()
            if message and message.body and (message.body.form is Form.JSON or not part)
        }
        if not results:
            return [Breach(Place("body"), "is not recorded as JSON, so there is nothing to check", self._schema)]
        part = min(results, key=lambda each: len(results[each]))
        if len(results) > 1:
            self._notes[f"Only the {part} was checked, since it fits the schema better."] = None
        return results[part]

    def _named(self) -> dict[str, Any]:
        root, resolved = self._documents.root, self._documents.resolved
        return resolved(resolved(root.get("components")).get("schemas") or root.get("definitions") or root.get("$defs"))

    def _pointed(self, pointer: str) -> Any:
        found = self._documents.at(f"#{pointer}", None) if pointer.startswith("/") else self._named().get(pointer)
        if not isinstance(found, dict):
            raise self._refusal(f"has nothing at #{Veil(()).text(pointer)}", self._choice())
        return found

    def _choice(self) -> str | None:
        names = Veil(()).text(listed(list(self._named()), 8))
        return f"Name one of its schemas, as in --schema '{self._name}#NAME'. It has {names}." if names else None

    def _refusal(self, fault: str, remedy: str | None = None) -> SleuthError:
        return SleuthError(
            "bad-schema", f"The schema '{self._name}' {fault}.", remedy or "Correct it, or give another file."
        )

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Only a signal stops a pattern that backtracks without end."""

        def stop(*_: object) -> None:
            raise self._refusal(
                f"took over {MOST_SECONDS:g} s to apply", "Look for a pattern with nested repeats in it."
            )

        can_stop = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        if can_stop:
            handler = signal.signal(signal.SIGVTALRM, stop)
            signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
        try:
            yield
        except (TypeError, AttributeError, KeyError, ValueError):
            raise self._refusal("does not have the form that its version prescribes") from None
        finally:
            if can_stop:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                signal.signal(signal.SIGVTALRM, handler)

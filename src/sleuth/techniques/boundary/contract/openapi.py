"""An exchange against its operation: parameters, credentials, status, content types and bodies."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any

from sleuth.phrasing import listed
from sleuth.techniques.boundary.bodies import Form, form_fields
from sleuth.techniques.boundary.contract.breaches import Breach, breaches
from sleuth.techniques.boundary.contract.documents import Documents
from sleuth.techniques.boundary.contract.operations import METHODS, Route, nearest_template
from sleuth.techniques.boundary.contract.validation import Validator
from sleuth.techniques.boundary.exchange import Exchange, Message
from sleuth.techniques.boundary.veil import Veil, is_secret_parameter, scheme_of
from sleuth.techniques.boundary.verdict import Place

Node = dict[str, Any]

_PARTS = {"path": "path", "query": "query", "header": "request header", "cookie": "request cookie"}
_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "ssv": " ", "tsv": "\t", "pipes": "|"}


def security_schemes(documents: Documents) -> dict[str, Node]:
    root = documents.root
    schemes = documents.resolved(root.get("components")).get("securitySchemes") or root.get("securityDefinitions")
    return {name: documents.resolved(each) for name, each in documents.resolved(schemes).items()}


class Inspection:
    """Of one exchange."""

    def __init__(self, exchange: Exchange, documents: Documents, validator: Validator, veil: Veil) -> None:
        self._exchange, self._documents, self._validator, self._veil = exchange, documents, validator, veil
        self._resolved = documents.resolved
        self.unrecorded: list[str] = []
        """The bodies that have a schema, but that the recording lacks."""

    def breaches(self, route: Route | None) -> Iterator[Breach]:
        exchange = self._exchange
        if route is None:
            near = nearest_template(exchange.template, self._documents)
            message = f"{exchange.path} is not in the schema" + (f"; {near} is" if near else "")
            yield Breach(Place("path"), self._veil.text(message), self._documents.root.get("paths"), "unknown")
        elif not isinstance(operation := route.item.get(exchange.method.lower()), dict):
            # A browser asks OPTIONS by itself, and few schemas list that.
            if exchange.method not in ("OPTIONS", "HEAD"):
                allowed = listed([each.upper() for each in METHODS if each in route.item], 8) or "none"
                message = f"is {exchange.method}, but {route.template} has {allowed}"
                yield Breach(Place("method"), self._veil.text(message), route.item)
        else:
            yield from self._request(route, operation, exchange.request or Message())
            if exchange.response:
                yield from self._response(operation, exchange.response)

    def _request(self, route: Route, operation: Node, request: Message) -> Iterator[Breach]:
        declared = map(self._resolved, (*(route.item.get("parameters") or ()), *(operation.get("parameters") or ())))
        parameters = list({(each.get("in"), each.get("name")): each for each in declared}.values())
        sources: dict[str, Node] = {
            "path": route.arguments,
            "query": form_fields(self._exchange.address.query),
            "header": {name: request.header(name) for name, _ in request.headers},
            "cookie": request.cookies,
        }
        yield from self._credentials(operation, sources)
        for each in parameters:
            if each.get("in") in sources and not (each["in"] == "cookie" and self._exchange.may_lack_credentials):
                yield from self._parameter(_PARTS[each["in"]], str(each["name"]), each, sources[each["in"]])
        body = self._resolved(operation.get("requestBody")) or next(
            (each for each in parameters if each.get("in") == "body"), {}
        )
        if request.body and request.body.form is Form.EMPTY and body.get("required"):
            yield Breach(Place("request body"), "is required, but absent", body)
        yield from self._content("request", request, body, self._media_types(operation, "consumes"))
        if request.body and request.body.form in (Form.FORM, Form.MULTIPART):
            for each in (each for each in parameters if each.get("in") == "formData"):
                yield from self._parameter("request body", str(each["name"]), each, request.body.value)

    def _response(self, operation: Node, response: Message) -> Iterator[Breach]:
        responses, status = self._resolved(operation.get("responses")), str(self._exchange.status)
        key = next(
            (each for each in (status, f"{status[0]}XX", f"{status[0]}xx", "default") if each in responses), None
        )
        if key is None:
            if responses and status != "304":
                message = f"is {status}, but the schema lists {listed(list(responses), 8)}"
                yield Breach(Place("status"), self._veil.text(message), responses)
            return
        described, headers = (
            self._resolved(responses[key]),
            {name: response.header(name) for name, _ in response.headers},
        )
        for name, each in self._resolved(described.get("headers")).items():
            yield from self._parameter("response header", name, self._resolved(each), headers)
        is_empty = response.body and response.body.form is Form.EMPTY
        if (
            is_empty
            and (described.get("content") or described.get("schema"))
            and status not in ("204", "304")
            and self._exchange.method != "HEAD"
        ):
            yield Breach(Place("response body"), "is empty, but the schema describes one", described)
        yield from self._content("response", response, described, self._media_types(operation, "produces"))

    def _credentials(self, operation: Node, sources: dict[str, Node]) -> Iterator[Breach]:
        """Any one alternative is enough, and it needs all of its schemes."""
        holder = operation if "security" in operation else self._documents.root
        schemes, options = security_schemes(self._documents), holder.get("security") or ()

        def is_met(scheme: Node) -> bool:
            if scheme.get("type") == "apiKey":
                name, source = str(scheme.get("name")), scheme.get("in", "header")
                return (name.lower() if source == "header" else name) in sources.get(source, ())
            wanted = {"http": scheme.get("scheme"), "basic": "basic", "oauth2": "", "openIdConnect": ""}
            if (word := wanted.get(scheme.get("type", ""))) is None:
                return True
            sent = sources["header"].get("authorization") or ""
            return bool(sent) and (not word or (scheme_of(sent) or sent.partition(" ")[0]).lower() == word.lower())

        is_met_somehow = any(all(is_met(schemes.get(name, {})) for name in option) for option in options)
        if options and not is_met_somehow and not self._exchange.may_lack_credentials:
            names = " or ".join(" and ".join(option) for option in options)
            yield Breach(Place("request"), self._veil.text(f"lacks the credentials of {names}"), holder.get("security"))

    def _parameter(self, part: str, name: str, parameter: Node, source: Node) -> Iterator[Breach]:
        name = name.lower() if part.endswith("header") else name
        is_secret = (
            self._veil.is_secret(name) or part.endswith("cookie") or (part == "query" and is_secret_parameter(name))
        )
        place = Place(part, (name,), is_secret)
        # Swagger 2 writes a parameter's schema into the parameter itself.
        schema = parameter.get("schema", parameter if "type" in parameter else {})
        types = self._types(schema)
        if types & {"object", "file"} or name in ("accept", "content-type", "authorization"):
            return
        if name not in source:
            if parameter.get("required") is True:
                yield Breach(place, "is required, but absent", parameter)
        elif types:
            separator = _SEPARATORS.get(parameter.get("style") or parameter.get("collectionFormat") or "", ",")
            yield from self._validated(place, schema, self._typed(source[name], schema, separator), None)

    def _media_types(self, operation: Node, key: str) -> list[str]:
        return list(operation.get(key) or self._documents.root.get(key) or ["*/*"])

    def _content(self, part: str, message: Message, holder: Node, swagger_types: list[str]) -> Iterator[Breach]:
        content = dict.fromkeys(swagger_types, holder) if "schema" in holder else self._resolved(holder.get("content"))
        offered, body = {name.partition(";")[0].strip().lower(): each for name, each in content.items()}, message.body
        if not offered or (body and body.form is Form.EMPTY) or (not body and not message.media_type):
            return
        fitting = sorted(
            (each for each in offered if fnmatchcase(message.media_type or "/", each)), key=lambda each: each.count("*")
        )
        if not fitting:
            text = f"is {message.media_type or 'absent'}, but must be {' or '.join(offered)}"
            yield Breach(Place(f"{part} header", ("content-type",)), self._veil.text(text), holder)
        # JSON under a wrong label is still worth checking.
        name = next(
            iter(fitting or [each for each in offered if "json" in each and body and body.form is Form.JSON]), ""
        )
        if (schema := self._resolved(offered.get(name)).get("schema")) is None:
            return
        if body is None:
            self.unrecorded.append(f"{part} body")
        elif body.form in (Form.JSON, Form.FORM, Form.MULTIPART):
            value = body.value if body.form is Form.JSON else self._typed(body.value, schema, ",")
            yield from self._validated(Place(f"{part} body"), schema, value, part == "request")

    def _validated(self, place: Place, schema: Any, value: Any, is_request: bool | None) -> Iterator[Breach]:
        for error in self._validator.errors(schema, value, is_request=is_request):
            yield from breaches(place, error, self._veil)

    def _members(self, schema: Any) -> list[Node]:
        """A schema, and those that it combines."""
        node = self._resolved(schema)
        return [node, *(self._resolved(each) for key in ("allOf", "anyOf", "oneOf") for each in node.get(key) or ())]

    def _types(self, schema: Any) -> set[str]:
        named = (each.get("type", "string" if "enum" in each else []) for each in self._members(schema))
        return {name for each in named for name in (each if isinstance(each, list) else [each])}

    def _typed(self, value: Any, schema: Any, separator: str) -> Any:
        """An address or a form holds only text, which is read as the type that the schema asks for."""
        types, members = self._types(schema), self._members(schema)
        if "array" in types and separator:
            items: Any = next((each["items"] for each in members if "items" in each), {})
            values = value.split(separator) if isinstance(value, str) else value if isinstance(value, list) else [value]
            return [self._typed(each, items, "") for each in values]
        if isinstance(value, dict):
            fields = {name: field for each in members for name, field in each.get("properties", {}).items()}
            is_file = value.keys() == {"filename", "type"} and not fields
            return (
                "file" if is_file else {name: self._typed(each, fields.get(name), ",") for name, each in value.items()}
            )
        if not isinstance(value, str):
            return value
        if types & {"integer", "number"} and re.fullmatch(r"-?[0-9]{1,40}(?:\.[0-9]{1,40})?", value):
            return Decimal(value) if "." in value else int(value)
        return {"true": True, "false": False}.get(value.lower(), value) if "boolean" in types else value

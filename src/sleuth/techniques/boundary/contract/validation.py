"""jsonschema's validator, with OpenAPI's additions and with guards against a schema that never ends."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from jsonschema import FormatChecker, ValidationError, validators
from jsonschema.exceptions import UnknownType
from referencing.exceptions import Unresolvable

from sleuth.errors import SleuthError
from sleuth.techniques.boundary.contract.documents import Documents

Keyword = Callable[[Any, Any, Any, dict[str, Any]], Iterator[ValidationError]]

MOST_VISITS = 2000
"""How often references may be followed for each value of the data. References can multiply as aliases do."""

_DATE_TIME = re.compile(r"(?i)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
_NULLABLE = ("type", "enum", "$ref", "allOf", "anyOf", "oneOf")


class Validator:
    def __init__(self, documents: Documents, dialect: Any, *, is_openapi: bool, has_nullable: bool) -> None:
        self._documents = documents
        self._stock: dict[str, Keyword] = dict(dialect.VALIDATORS)
        self._active: set[tuple[int, int]] = set()
        self._visits_left, self._one_way = 0, ""
        self.unread_patterns = False
        keywords: dict[str, Keyword] = {"$ref": self._reference, "required": self._required}
        keywords |= {"pattern": self._pattern, "multipleOf": _multiple_of}
        if is_openapi:
            keywords |= {name: self._discriminating(name) for name in ("oneOf", "anyOf")}
        if has_nullable:
            keywords |= {name: _nullable((self._stock | keywords)[name]) for name in _NULLABLE}
        self._class: Any = validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]
        self._formats = _formats()

    def errors(self, schema: Any, value: Any, *, is_request: bool | None = None) -> list[ValidationError]:
        """`schema` is an object of the documents. Where alternatives fail, the errors are the nearest one's."""
        place = self._documents.place(schema)
        validator = self._class(
            {"$ref": place} if place else schema, registry=self._documents.registry, format_checker=self._formats
        )
        values = [0]
        instance = _plain(value, values)
        self._visits_left = MOST_VISITS * (values[0] + 10)
        self._one_way = {True: "readOnly", False: "writeOnly", None: ""}[is_request]
        try:
            return [each for error in validator.iter_errors(instance) for each in _nearest(error)]
        except (UnknownType, TypeError, AttributeError, ValueError, KeyError, ArithmeticError, re.error, Unresolvable):
            raise self._refusal(schema, "has a keyword whose value its dialect does not allow") from None
        except RecursionError:
            raise self._refusal(schema, "refers to itself without end") from None

    def _refusal(self, schema: Any, fault: str) -> SleuthError:
        message = f"The schema at or under {self._documents.rule(schema)} {fault}."
        return SleuthError("bad-schema", message, "Correct it, or give another file.")

    def _reference(self, validator: Any, reference: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
        """A reference that comes back to itself on the same value adds nothing, so it is passed over."""
        self._visits_left -= 1
        if self._visits_left < 0:
            raise self._refusal(schema, "multiplies its references beyond the limit")
        if (key := (id(schema), id(instance))) in self._active:
            self._documents.unfollowed[reference] = None
            return
        self._active.add(key)
        try:
            errors = list(self._stock["$ref"](validator, reference, instance, schema))
        except Unresolvable as error:
            self._documents.give_up(reference, error)
            errors = []
        finally:
            self._active.discard(key)
        yield from errors

    def _required(self, validator: Any, names: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
        """The message is the missing name. A read-only field is not required of a request, nor the reverse."""
        for name in names if isinstance(instance, dict) and isinstance(names, list) else ():
            field = schema.get("properties", {}).get(name)
            is_exempt = isinstance(field, dict) and (field | self._documents.resolved(field)).get(self._one_way)
            if name not in instance and not is_exempt:
                yield ValidationError(str(name))

    def _pattern(self, validator: Any, pattern: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
        try:
            yield from self._stock["pattern"](validator, pattern, instance, schema)
        except re.error:
            self.unread_patterns = True

    def _discriminating(self, name: str) -> Keyword:
        def check(validator: Any, options: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
            rule = schema.get("discriminator")
            tag = (
                instance.get(rule.get("propertyName"))
                if isinstance(rule, dict) and isinstance(instance, dict)
                else None
            )
            if isinstance(tag, str):
                target = rule.get("mapping", {}).get(tag, tag)
                for option in options:
                    if option.get("$ref") == target or option.get("$ref", "").endswith(f"/{target}"):
                        yield from validator.descend(instance, option)
                        return
            yield from self._stock[name](validator, options, instance, schema)

        return check


def _nullable(keyword: Keyword) -> Keyword:
    """Strictly, `nullable` widens only `type`. Authors also put it beside a reference or a list, and mean it."""

    def check(validator: Any, value: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
        if instance is not None or not (schema.get("nullable") or schema.get("x-nullable")):
            yield from keyword(validator, value, instance, schema)

    return check


def _multiple_of(validator: Any, step: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
    """In floats, 19.99 is no multiple of 0.01."""
    if (
        validator.is_type(instance, "number")
        and (ratio := Decimal(str(instance)) / Decimal(str(step))) != ratio.to_integral()
    ):
        yield ValidationError("")


def _nearest(error: ValidationError) -> Iterator[ValidationError]:
    options: dict[object, list[ValidationError]] = {}
    for each in error.context or ():
        options.setdefault(each.relative_schema_path[0] if each.relative_schema_path else None, []).append(each)

    def distance(errors: list[ValidationError]) -> int:
        return sum(
            100 if each.validator == "type" and not each.path else 3 if each.validator in ("const", "enum") else 1
            for each in errors
        )

    ranked = sorted(options.values(), key=distance)
    if not ranked or (len(ranked) > 1 and distance(ranked[0]) == distance(ranked[1])):
        yield error
    else:
        yield from (inner for each in ranked[0] for inner in _nearest(each))


def _plain(value: Any, count: list[int]) -> Any:
    count[0] += 1
    if isinstance(value, dict):
        return {name: _plain(each, count) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each, count) for each in value]
    return float(value) if isinstance(value, Decimal) else value


def _formats() -> FormatChecker:
    """A fixed set: jsonschema's own grows with whatever else is installed."""

    def is_date_time(value: object) -> bool:
        if not isinstance(value, str):
            return True
        return bool(_DATE_TIME.fullmatch(value) and datetime.fromisoformat(value.upper().replace(":60", ":59")))

    def fits(bits: int) -> Callable[[object], bool]:
        return lambda value: not isinstance(value, int) or -(2 ** (bits - 1)) <= value < 2 ** (bits - 1)

    checker = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
    for name, check in (("date-time", is_date_time), ("int32", fits(32)), ("int64", fits(64))):
        checker.checks(name, ValueError)(check)
    return checker

"""The unit of a statement that stands outside any function."""

import re

from sleuth.repair.audit.outline.model import Kind, Statement, Unit
from sleuth.repair.audit.tokens import assignment, is_name
from sleuth.repair.audit.vocabulary import MOCK, SKIP

_MUTATES = re.compile(r"\b(?:update|pop|clear|append|push|delete|insert|remove|[sS]et[A-Z_a]\w++)\(|\.set\(")
_READ_BY_RUNNERS = ("pytestmark", "__test__", "collect_ignore", "collect_ignore_glob", "pytest_plugins", "_")


def loose(steps: list[Statement], scope: tuple[str, ...]) -> list[Unit]:
    """A named value matters only to the tests that use it. Anything else matters to all."""
    if not steps:
        return []
    first = steps[0]
    assigned = assignment(first.tokens[1:] if first.tokens[0] == "export" else first.tokens)
    target = assigned[0] if assigned else first.tokens[1:2] if first.tokens[0] in ("let", "var") else ()
    is_plain = bool(target) and is_name(target[0]) and target[1:2] not in ((".",), ("[",), (",",))
    acts = MOCK.search(first.shape) or _MUTATES.search(first.shape)
    if is_plain and target[0] not in _READ_BY_RUNNERS and not acts:
        is_mark = bool(SKIP.search(first.shape)) and "mark" in first.tokens
        if is_mark or not SKIP.search(first.shape):
            return [Unit(Kind.VALUE, target[0], scope, first.path, first.line, steps)]
    return [Unit(Kind.AMBIENT, "", scope, first.path, first.line, steps)]

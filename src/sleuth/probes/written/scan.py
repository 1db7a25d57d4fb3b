"""Every `diag` in one file: the calls, their imports, and what is wrong with each. No other file is consulted."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from sleuth.codebase.nodes import ancestors, first_line, holds, is_comment, parts
from sleuth.codebase.source import Source, parsed
from sleuth.probes.written.arguments import CALLS, effect_of
from sleuth.probes.written.imports import Import, import_around, wrong_module_system
from sleuth.probes.written.model import Call
from sleuth.probes.written.places import misplacement, statement_of

if TYPE_CHECKING:
    from tree_sitter import Node

HYPOTHESIS = re.compile(r"[Hh]\d[\w.,+-]*")

_WORD = re.compile(rb"[dD]iag\b")
_TAG = re.compile(r"""(["'`])([\w.:,+/-]{0,80})\1|None|null|nil|undefined|NULL|nullptr""")
_TEXT = re.compile(r"""[a-zA-Z$@]{0,2}["'`]""")
_MARK = re.compile(r"(?:#|//|/\*)\s*diag: keep\b[\s:,-]*(.*?)\s*(?:\*/)?\s*$")
_NAMES = ("identifier", "name", "shorthand_property_identifier_pattern", "package_identifier")
_MEMBER = re.compile(rb"(?:\.|->|::|\$)\s*$")
_FUNCTION = re.compile(
    r"(?:^|_)(?:function|method|lambda|func|closure|constructor)(?:$|_(?!declarator|value|call|inv))"
)


@dataclass(frozen=True, slots=True)
class Site:
    """A call of something named `diag`."""

    call: Call
    node: "Node"
    """The whole statement, if it is one."""
    is_statement: bool
    arguments: int
    looks_like_probe: bool
    is_shadowed: bool
    problem: str | None
    can_go: bool
    """Taking it out leaves the rest of the file's meaning as it is."""


@dataclass(frozen=True, slots=True)
class Scan:
    source: Source
    sites: tuple[Site, ...]
    imports: tuple[Import, ...]
    bad_imports: dict[int, str]
    """By the node's id."""
    is_passed_on: bool
    """The name is used, but not called, where the import may be what it means."""

    def acceptable(self) -> set[int]:
        calls = {each.node.id for each in self.sites if not each.problem}
        return calls | {each.node.id for each in self.imports} - self.bad_imports.keys()


@lru_cache(maxsize=16)
def scan(path: str, content: bytes) -> Scan | None:
    source = parsed(path, content)
    if source is None:
        return None
    calls, imports, scopes = _uses(source)
    statements = {each.id: statement_of(source, each) for each in calls}
    going = {each.id for each in statements.values() if each} | {each.node.id for each in imports}
    sites = tuple(_site(source, each, statements[each.id], going, imports, scopes) for each in calls)
    is_taken = source.root in scopes or any(not each.looks_like_probe and not each.is_shadowed for each in sites)
    problems = {
        each.node.id: ("the file already uses the name diag for something else" if is_taken else None)
        or misplacement(source, each.node, going)
        or wrong_module_system(source, each)
        for each in imports
    }
    bad = {key: problem for key, problem in problems.items() if problem}
    is_passed_on = any(scope == source.root or not _binds(source, scope) for scope in scopes)
    return Scan(source, sites, tuple(imports), bad, is_passed_on)


def _uses(source: Source) -> "tuple[list[Node], list[Import], list[Node]]":
    """The calls, the helper's imports, and the scopes in which the name means something else."""
    calls, imports, scopes = [], {}, []
    for match in _WORD.finditer(source.text):
        node = source.root.descendant_for_byte_range(*match.span())
        if node is None or node.parent is None or is_comment(node):
            continue
        if found := import_around(source, node):
            imports[found.node.id] = found
        elif node.type not in _NAMES or source.of(node) != "diag":
            if source.family == "go" and node.parent.parent and _is_go_package(source, node.parent.parent):
                scopes.append(source.root)
        elif _is_member(source, node):
            continue
        elif node.parent.type in CALLS and node.parent.start_byte == node.start_byte and _arguments(node.parent):
            calls.append(node.parent)
        elif scope := _scope(source, node):
            scopes.append(scope)
    return calls, list(imports.values()), scopes


def _binds(source: Source, function: "Node") -> bool:
    """Whether a function seems to have a `diag` of its own, as a parameter or a variable."""
    given = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
    is_parameter = given is not None and re.search(r"\bdiag\b", source.of(given))
    return bool(is_parameter or re.search(r"\bdiag ?:?=(?!=)|\b(?:for|as|const|let|var) diag\b", source.of(function)))


def _is_go_package(source: Source, node: "Node") -> bool:
    return node.type == "import_spec" and source.of(node).startswith('"') and source.of(node).endswith('/diag"')


def _is_member(source: Source, name: "Node") -> bool:
    if any(each.type in ("use_declaration", "import_declaration", "import") for each in ancestors(name)):
        return False
    is_keyword = name.parent and name.parent.type == "keyword_argument" and name.parent.start_byte == name.start_byte
    return bool(is_keyword or _MEMBER.search(source.text[max(name.start_byte - 200, 0) : name.start_byte]))


def _scope(source: Source, name: "Node") -> "Node | None":
    for each in ancestors(name):
        if each.type == "class_definition":
            return None
        if _FUNCTION.search(each.type):
            own = each.child_by_field_name("name") or each.child_by_field_name("declarator")
            if not own or own.start_byte != name.start_byte:
                return each
    return source.root


def _arguments(call: "Node") -> "list[Node]":
    given = call.child_by_field_name("arguments") or call.children[-1]
    return parts(given) if "argument" in given.type else []


def _site(
    source: Source, call: "Node", statement: "Node | None", going: set[int], imports: list[Import], scopes: "list[Node]"
) -> Site:
    arguments = _arguments(call)
    texts = [re.sub(r"^(?:tag|message) ?[=:] ?", "", source.of(each)) for each in arguments]
    literal = _TAG.fullmatch(texts[0])
    tag = literal[2] or None if literal else None
    looks_like_probe = bool(literal or (len(texts) > 1 and _TEXT.match(texts[1])))
    is_shadowed = any(holds(each, call) for each in scopes)
    effect = effect_of(source, [*arguments, *filter(None, [call.child_by_field_name("block")])])
    place = misplacement(source, statement, going) if statement else "it is part of a larger expression or statement"
    problem = (
        ("diag means something else here than the helper's function" if is_shadowed else None)
        or (None if literal else 'its first argument is not a tag in quotes, such as "H1"')
        or place
        or (effect.clause if effect else None)
        or _unfit(source, call, len(arguments), imports)
    )
    node = statement or call
    reason = _reason(source, node) if literal and not HYPOTHESIS.fullmatch(tag or "") else None
    found = Call(path=source.path, line=first_line(node), tag=tag, is_neutral=bool(reason), reason=reason)
    can_go = not place and not is_shadowed and not (effect and effect.is_certain)
    return Site(found, node, bool(statement), len(arguments), looks_like_probe, is_shadowed, problem, can_go)


def _unfit(source: Source, call: "Node", count: int, imports: list[Import]) -> str | None:
    """What would make the call itself raise."""
    if source.family in ("python", "go") and count > 3:
        return "diag takes a tag, a message and one mapping of values"
    if source.family == "python":
        names = (each.child_by_field_name("name") for each in _arguments(call) if each.type == "keyword_argument")
        if any(name and source.of(name) not in ("tag", "message", "values") for name in names):
            return "diag takes a tag, a message and one mapping of values"
    needs_import = source.family == "python" or (source.family == "javascript" and any(e.is_local for e in imports))
    if needs_import and not any(_reaches(each.node, call) for each in imports):
        return "diag is not imported before it from a module named diag"
    return None


def _reaches(imported: "Node", call: "Node") -> bool:
    if imported.parent is None or not holds(imported.parent, call):
        return False
    is_later = any(_FUNCTION.search(each.type) and not holds(each, imported) for each in ancestors(call))
    return imported.type == "import_statement" or imported.start_byte < call.start_byte or is_later


def _reason(source: Source, node: "Node") -> str | None:
    """The mark is a comment after the call, or alone on the line above it."""
    after = source.text[node.end_byte : node.end_byte + 1000].partition(b"\n")[0].lstrip(b"; \t")
    start = node.start_byte - node.start_point[1]
    before = source.text[source.text.rfind(b"\n", 0, max(start - 1, 0)) + 1 : start].strip()
    marks = (_MARK.match(each.decode(errors="replace")) for each in (after, before))
    return next((each[1] for each in marks if each and each[1]), None)

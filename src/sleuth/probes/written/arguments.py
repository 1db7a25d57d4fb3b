"""Whether a probe's arguments only read. A call is trusted only if its name is known to read."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sleuth.codebase.nodes import parts, walk
from sleuth.codebase.source import Source
from sleuth.phrasing import shortened

if TYPE_CHECKING:
    from tree_sitter import Node

CALLS = frozenset(
    "call call_expression method_invocation invocation_expression function_call_expression member_call_expression "
    "nullsafe_member_call_expression scoped_call_expression macro_invocation".split()
)
_CREATIONS = frozenset({"new_expression", "object_creation_expression", "implicit_object_creation_expression"})
_DOINGS = {
    "assigns": ":= ++ -- += -= *= /= %= |= &= ^= <<= >>= assignment assignment_expression operator_assignment "
    "augmented_assignment_expression compound_assignment_expr reference_assignment_expression assignment_statement "
    "out ref mutable_specifier",
    "awaits": "await co_await",
    "yields": "yield co_yield",
    "deletes": "delete",
    "receives from a channel": "<-",
    "can leave the function": "try_expression return throw break continue return_expression throw_expression",
    "runs other code": "subshell shell_command_expression include_expression require_expression "
    "include_once_expression require_once_expression print_intrinsic",
    "is a here-document": "heredoc_beginning",
}
_EFFECTS = {kind: doing for doing, kinds in _DOINGS.items() for kind in kinds.split()}
# Compared in lower case, without underscores.
_READERS = frozenset(
    "abs aslist asstr asref bigint bool boolean byte cap callable ceil charat clone contains containskey copy count "
    "cstr currentthread debug empty endswith equals errorf float float32 float64 floor format getattr getclass "
    "getident getpid gettime gettype has hasattr hash hashcode hasown hasprefix hassuffix hex id includes indexof "
    "inspect int int32 int64 isarray isfinite isinstance isnan isoformat isset issubclass items itoa jsonencode "
    "keys len length listof lower mapof monotonic name nameof nanotime none now number of ok ord perfcounter repr "
    "round rune setof since size sizeof slice some split sprint sprintf startswith str string stringify strip strlen "
    "substring time tofixed toisostring tolowercase toowned tostring touppercase trim type typeof uint uint32 uint64 "
    "upper valueof values entries vars vec json error dumps arraykeys currenttimemillis".split()
)
_DRAINERS = frozenset("all any dict frozenset join list max min set sorted sum tuple".split())
_VIEW = re.compile(r"\.(?:keys|values|items|split)\([^()]*\)$|^Object\.(?:keys|values|entries)\(|^[\[{]|^range\(")
_GETTER = re.compile(r"(?:[gG]et|[iI]s|[hH]as)_?(?!And|Or[A-Z]|Next|Or_|and_|or_|next|mut)[A-Z_]\w*|(?:is|has)_\w+")
_STATEFUL = re.compile(r"(?i)request|http|client|session|axios|queue|cache|api|db|redis|pool|conn|lru|^q\.")
_RUBY_CHANGERS = re.compile(
    r"\w+!|pop|shift|next|take|read\w*|get[sc]|save|destroy|delete\w*|clear|close|call|reload|update\w*|lock|unlock|"
    r"deq|resume|join|flush|rewind|reset|freeze|increment|decrement|touch|run|start|stop|commit|rollback|new|create"
)
_CONTAINERS = re.compile(r"new\s*(?:Date|Error|Object|object|Dictionary|HashMap|ArrayList|List)\b")


@dataclass(frozen=True, slots=True)
class Effect:
    clause: str
    is_certain: bool
    """Later code may depend on a certain one, so the call cannot simply go."""


def effect_of(source: Source, arguments: "list[Node]") -> Effect | None:
    found = [effect for each in arguments for node in walk(each) if (effect := _effect(source, node))]
    return max(found, key=lambda each: each.is_certain, default=None)


def _effect(source: Source, node: "Node") -> Effect | None:
    kind, parent = node.type, node.parent
    if kind in _EFFECTS:
        return Effect(f"an argument {_EFFECTS[kind]}", True)
    if kind == "<<" and source.family in ("ruby", "c") and parent and not source.of(parent)[0].isdigit():
        return Effect("an argument may append with <<", False)
    if parent and parent.type == "token_tree":
        return _in_macro(source, node)
    if kind in _CREATIONS and not _CONTAINERS.match(source.of(node)):
        return Effect(f"an argument runs a constructor, {shortened(source.of(node), 40)}", False)
    if kind in CALLS:
        return _of_call(source, node)
    is_spread = kind == "list_splat" or (kind == "spread_element" and parent and parent.type != "object")
    if is_spread or kind == "for_in_clause":
        return _drained(source, parts(node)[-1])
    return None


def _of_call(source: Source, call: "Node") -> Effect | None:
    given = call.child_by_field_name("arguments")
    if given is None and source.family != "ruby":
        given = call.children[-1]
    callee = source.text[call.start_byte : given.start_byte if given else call.end_byte].decode().strip()
    names = re.findall(r"\w+[!?]?", re.sub(r"<[^()]*>$", "", callee))
    name, arguments = names[-1] if names else "", parts(given) if given else []
    if source.family == "ruby" and not arguments and not call.child_by_field_name("block"):
        # Ruby reads an attribute by calling it, so here the names that change something are the listed ones.
        return _unknown(name) if _RUBY_CHANGERS.fullmatch(name) else None
    if source.family == "python" and name in _DRAINERS:
        is_iterated = len(arguments) == 1 and arguments[0].type != "keyword_argument"
        if given and given.type == "generator_expression":
            return None
        return _drained(source, arguments[0]) if is_iterated or (arguments and name in ("sorted", "sum")) else None
    if name.lower() == "get":
        return None if arguments and not _STATEFUL.search(callee) else _unknown(callee)
    if name.lower() in ("error", "debug", "time", "json", "copy") and (arguments or name == "json"):
        return _unknown(callee)
    is_reader = _reads(name.removesuffix("!") if source.family == "rust" else name) or callee.startswith("Math.m")
    return None if is_reader or (not arguments and _GETTER.fullmatch(name)) else _unknown(callee)


def _in_macro(source: Source, token: "Node") -> Effect | None:
    """Rust's grammar sees only tokens in a macro."""
    text, following = source.of(token), token.next_sibling
    if text in ("=", "?", "await"):
        return Effect(f"an argument has {text} in a macro", True)
    is_called = token.type == "identifier" and following and source.of(following).startswith(("(", "!"))
    is_called = is_called and following and following.type != "!="
    return _unknown(text) if is_called and not _reads(text) and not _GETTER.fullmatch(text) else None


def _reads(name: str) -> bool:
    return name.lower().replace("_", "") in _READERS or name.endswith("?")


def _drained(source: Source, iterable: "Node") -> Effect | None:
    text = source.of(iterable)
    if _VIEW.search(text):
        return None
    return Effect(f"an argument would use up {shortened(text, 30)} if it is an iterator; pass it as it is", False)


def _unknown(name: str) -> Effect:
    return Effect(f"an argument calls {shortened(name, 40)}, which may change something", False)

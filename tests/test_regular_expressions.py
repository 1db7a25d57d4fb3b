"""No regular expression in Sleuth has a form that some supported Python matches wrongly.

Before 3.11.5, `(?:ab)*+` goes on from wherever its last, failed round stopped (CPython issues 100061 and 106052).
An atomic group puts the position back when it fails, so `(?>ab)*+` is right everywhere. `(?>(?:ab)*)` is right too,
but holds over 100 bytes for each round. A capture under a possessive quantifier can raise SystemError in later
releases as well (CPython issue 101955).
"""

import ast
import importlib
import re
import warnings
from pathlib import Path
from re import _parser

import pytest
from support import patterns_in

import sleuth
from sleuth.triage.patterns.wording import Wording

PACKAGE = Path(sleuth.__file__).parent
ONE_CHARACTER = {_parser.LITERAL, _parser.NOT_LITERAL, _parser.ANY, _parser.IN}
POSSESSIVE = re.compile(r"[*+?}]\+")
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
STAND_INS = ("(?:ab)", "1")
"""A piece that is known only at run time may be a group or a count."""


def nodes(tree):
    if isinstance(tree, _parser.SubPattern):
        for operator, arguments in tree:
            yield operator, arguments
            yield from nodes(arguments)
    elif isinstance(tree, tuple | list):
        for member in tree:
            yield from nodes(member)


def is_safe_to_repeat(body):
    captures = any(operator is _parser.SUBPATTERN and arguments[0] for operator, arguments in nodes(body))
    return not captures and len(body) == 1 and body[0][0] in {*ONE_CHARACTER, _parser.ATOMIC_GROUP}


def is_unsafe(source, flags=0):
    text = source.decode("latin-1") if isinstance(source, bytes) else source
    if not POSSESSIVE.search(text):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _parser.parse(source, flags)
    except re.error:
        # A fragment, whose group opens elsewhere.
        return bool(POSSESSIVE_GROUP.search(text))
    repeated = (arguments[2] for operator, arguments in nodes(tree) if operator is _parser.POSSESSIVE_REPEAT)
    return not all(map(is_safe_to_repeat, repeated))


def piece(node, names, stand_in):
    if isinstance(node, ast.Constant):
        return node.value
    if any(isinstance(each, ast.Call) for each in ast.walk(node)):
        return stand_in
    try:
        return str(eval(ast.unparse(node.value), dict(names)))
    except NameError:
        return stand_in


def strings(node, names):
    """Every string in the code, so that those compiled inside functions count too."""
    if isinstance(node, ast.JoinedStr):
        yield from ("".join(piece(each, names, stand_in) for each in node.values) for stand_in in STAND_INS)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings(child, names)


def unsafe_in(code, names):
    written = {source for source in strings(ast.parse(code), names) if is_unsafe(source)}
    return written | {each.pattern for each in patterns_in(names) if is_unsafe(each.pattern, each.flags)}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('A = "(?:ab?c)*+"', True),
        ('A = b"x|(?=(?:ab){1,3}+)"', True),
        ('A = "(?>(x)|y)++"', True),
        ('A = "(?>a(?:bc)?+)*+"', True),
        ('A = "b)*+"', True),
        ('A = "(?:a|bc)"\ndef f(): return f"{A}?+"', True),
        ('def f(a): return f"{a}++"', True),
        ('def f(n): return f"(?:ab){{1,{n}}}+"', True),
        ('import re\nA = {"a": [re.compile("(?:ab)*" + "+")]}', True),
        ('A = "[ab]"\ndef f(): return f"{A}++"', False),
        (r'A = r"((?>ab?c)*+)\)++(?>(x)*)(?:ab)+"', False),
    ],
)
def test_check_tells_unsafe_forms_from_safe_ones(code, expected):
    names = {}
    exec(code, names)
    assert bool(unsafe_in(code, names)) is expected


def test_possessive_quantifiers_repeat_one_character_or_an_atomic_group_without_captures():
    unsafe = {}
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        code = path.read_text(encoding="utf-8")
        if parts[1] == "example" or not (POSSESSIVE.search(code) or "re.compile" in code):
            continue
        name = ".".join(parts).removesuffix(".__init__")
        names = {} if parts[1] == "injected" else vars(importlib.import_module(name))
        if found := unsafe_in(code, names):
            unsafe[name] = found
    assert not unsafe, "Write (?>...)*+ in place of (?:...)*+, with no capturing group inside."


@pytest.mark.parametrize("source", ["^it's {a} {b:text} is {c:number} {d:upper} {...} {x|y z}$", "{a} (?:ab)*+ {b}"])
def test_wordings_from_data_files_become_safe_expressions(source):
    expression = Wording(source)._expression
    assert not is_unsafe(expression.pattern, expression.flags)

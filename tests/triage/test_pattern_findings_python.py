"""Findings on Python programs that are really run."""

import subprocess
import sys

import pytest
from pattern_support import advice_for, advice_on_output, crash
from support import write

USERS = "def find(name):\n    for user in []:\n        return user\n"

CASES = {
    "key in another case": (
        {"main.py": "from rates import RATES\ntier = 'vip'\nRATES[tier]", "rates.py": "RATES = {\n'VIP': 1}"},
        "RATES holds 'VIP'; the key differs only in case.",
        "rates.py:2",
    ),
    "key of another type": (
        {"main.py": "A = {'1': 0}\nA[1]"},
        "A holds '1'; the key differs only in its type.",
        "main.py:1",
    ),
    "other key": ({"main.py": "A = {'a': 0, 'b': 1}\nA['c']"}, "A is created with the keys 'a', 'b'.", "main.py:1"),
    "variable": (
        {"main.py": "def f(total):\n    return totl\nf(1)"},
        "main.py has 'total'; the name differs by one letter.",
        "main.py:1",
    ),
    "built-in": (
        {"main.py": "pritn(1)"},
        "Python has the built-in 'print'; the name differs by two swapped letters.",
        None,
    ),
    "standard module": (
        {"main.py": "json.dumps(1)"},
        "json is a standard module, and it is not imported here.",
        "main.py:1",
    ),
    "not imported": (
        {"main.py": "find(1)", "users.py": USERS},
        "users.py defines 'find', and it is not imported here.",
        "users.py:1",
    ),
    "defined later": ({"main.py": "f()\ndef f(): ..."}, "'f' is first bound on line 2, after this use.", "main.py:2"),
    "for type checkers": (
        {"main.py": "import typing\nif typing.TYPE_CHECKING:\n    from a import B\nB()"},
        "'B' is bound under TYPE_CHECKING, which never runs.",
        "main.py:3",
    ),
    "of the class": (
        {"main.py": "class A:\n    RATE = 1\n    def f(self):\n        return RATE\nA().f()"},
        "'RATE' belongs to the class A, so a method reaches it through self or the class.",
        "main.py:2",
    ),
    "hidden global": (
        {"main.py": "n = 0\ndef f():\n    n += 1\nf()"},
        "f assigns 'n' on line 3, which hides the module's 'n' of line 1.",
        "main.py:3",
    ),
    "attribute": (
        {"main.py": "class Cart:\n    def __init__(self):\n        self.line_items = []\nCart().lineItems"},
        "Cart has 'line_items'; the name differs only in how its words are joined.",
        "main.py:3",
    ),
    "attribute set late": (
        {"main.py": "class Cart:\n    def load(self):\n        self.items = []\nCart().items"},
        "Cart assigns 'items' in load, not in a constructor.",
        "main.py:3",
    ),
    "signature": (
        {"main.py": "from a import add\nadd()", "a.py": "def add(\n    item,\n    n=1,\n):\n    pass"},
        "It is declared as add(item, n=1).",
        "a.py:1",
    ),
    "falls off its end": (
        {"main.py": "from users import find\nuser = find('a')\nuser.name", "users.py": USERS},
        "The value comes from find, which can reach its end without a return, and so gives None.",
        "users.py:1",
    ),
    "returns None": (
        {"main.py": "class A:\n    def g(self):\n        return\n    def f(self):\n        self.g()[0]\nA().f()"},
        "The value comes from g, which returns None on line 3.",
        "main.py:3",
    ),
    "no match": (
        {"main.py": "import re\nre.match('a', 'b').group()"},
        "The value comes from re.match, which gives None when the text does not match.",
        "main.py:2",
    ),
    "recursion": (
        {"main.py": "def a():\n    b()\ndef b():\n    a()\na()"},
        "The calls go round: a → b → a.",
        "main.py:2",
    ),
    "cycle": (
        {"main.py": "import a", "a.py": "from b import y\nx = 1", "b.py": b"\nfrom a import x\ny = 1"},
        "The imports go round: a.py:1 → b.py:2 → a.py.",
        "b.py:2",
    ),
    "shadow": (
        {"main.py": "import csv\ncsv.reader", "csv.py": ""},
        "csv.py has the name of the standard module csv, and can hide it.",
        "csv.py:None",
    ),
    "declared": (
        {"main.py": "import yaml", "requirements.txt": "flask\nPyYAML==6.0"},
        "requirements.txt declares PyYAML, which provides yaml; the environment that ran lacks it.",
        "requirements.txt:2",
    ),
    "declared as an extra": (
        {"main.py": "import redis", "pyproject.toml": "[project.optional-dependencies]\ncache = ['redis>=5']"},
        "pyproject.toml declares redis, only in the group 'cache'; the environment that ran lacks it.",
        "pyproject.toml:2",
    ),
    "declared in setup.py": (
        {"main.py": "import redis", "setup.py": "setup(install_requires=['redis'])"},
        "setup.py declares redis; the environment that ran lacks it.",
        "setup.py:1",
    ),
    "not declared": (
        {"main.py": "import redis", "requirements.txt": "flask"},
        "The project has no module redis, and no dependency of that name in requirements.txt.",
        "requirements.txt:None",
    ),
    "misspelt dependency": (
        {"main.py": "import reqests", "requirements.txt": "requests"},
        "The project has the dependency 'requests'; the name differs by one letter.",
        None,
    ),
    "under another folder": (
        {"main.py": "import shop", "src/shop/__init__.py": ""},
        "The project has src/shop/__init__.py; it is shop when src is on the import path.",
        "src/shop/__init__.py:None",
    ),
    "misspelt submodule": (
        {"main.py": "import shop.prics", "shop/__init__.py": "", "shop/prices.py": ""},
        "shop has the module 'prices'; the name differs by one letter.",
        "shop/__init__.py:None",
    ),
    "moved name": (
        {"main.py": "from a import find", "a.py": "", "users.py": USERS},
        "'find' is defined in users.py.",
        "users.py:1",
    ),
    "variable of the environment": (
        {"main.py": "import os\nos.environ['SHOP_URL']", ".env.example": "A=1\nSHOP_URL=\n"},
        ".env.example lists SHOP_URL, and this checkout has no .env.",
        ".env.example:2",
    ),
    "file in another folder": (
        {"main.py": "open('rates.csv')", "data/rates.csv": ""},
        "The project has data/rates.csv.",
        "data/rates.csv:None",
    ),
}

SILENT = {
    "two things are read by key": {"main.py": "A = {'VIP': 1}\nB = {}\nk = 'vip'\nB[k] + A[k]"},
    "a parameter hides the dict": {"main.py": "A = {'VIP': 1}\ndef f(A):\n    A['vip']\nf({})"},
    "the dict is assigned twice": {"main.py": "A = {'VIP': 1}\nA = {}\nA['vip']"},
    "two names are equally near": {"main.py": "cart = card = 1\ncars"},
    "numbered names": {"main.py": "user1 = 1\nuser2"},
    "a name of another function": {"main.py": "def f(total): ...\ntotl"},
    "every path returns": {"main.py": "def f(a):\n    if a:\n        return a\n    else:\n        return a\nf(None).x"},
    "the variable is assigned again": {"main.py": USERS + "user = find(1)\nuser = None\nuser.name"},
    "the function is a library's": {"main.py": "import json\nclass A:\n    def loads(self): ...\njson.loads()"},
    "a distribution of another name": {"main.py": "import barcode", "requirements.txt": "python-barcode"},
    "no manifest": {"main.py": "import redis"},
    "a namesake in another package": {"main.py": "import redis", "a/__init__.py": "", "a/redis.py": ""},
}


def findings_of_running(root, files):
    write(root, files)
    done = subprocess.run([sys.executable, "-S", "-B", "main.py"], cwd=root, capture_output=True, timeout=60)
    (advice,) = advice_on_output(root, done.stderr)
    return advice.findings


@pytest.mark.parametrize("case", CASES)
def test_what_the_repository_shows(tmp_path, case):
    files, text, place = CASES[case]
    first = findings_of_running(tmp_path, files)[0]
    assert (first.text, first.path and f"{first.path}:{first.line}") == (text, place)


@pytest.mark.parametrize("case", SILENT)
def test_nothing_is_said_where_it_would_be_a_guess(tmp_path, case):
    assert findings_of_running(tmp_path, SILENT[case]) == ()


def test_a_misspelt_keyword_gets_the_signature_and_the_parameter(tmp_path):
    files = {"main.py": "class Cart:\n    def add(self, quantity=1): ...\nCart().add(quantiy=2)"}
    assert [each.text for each in findings_of_running(tmp_path, files)] == [
        "It is declared as Cart.add(self, quantity=1).",
        "It takes 'quantity'; the name differs by one letter.",
    ]


def test_a_secret_in_a_signature_is_not_shown(tmp_path):
    files = {"main.py": "def send(text, to='ada@shop-mail.io'): ...\nsend()"}
    assert findings_of_running(tmp_path, files) == ()


def test_a_cycle_is_found_without_a_trace_and_imports_that_do_not_run_are_no_part_of_it(tmp_path):
    never_run = "if TYPE_CHECKING:\n    from .a import x\ndef f():\n    from .a import x\n"
    write(tmp_path, {"p/__init__.py": "", "p/a.py": "from . import b", "p/b.py": never_run + "import p.c"})
    write(tmp_path, {"p/c.py": "from p.a import x"})
    (advice,) = advice_for(tmp_path, prose="cannot import name 'x' from partially initialized module 'p.a'")
    assert [each.text for each in advice.findings] == ["The imports go round: p/a.py:1 → p/b.py:5 → p/c.py:1 → p/a.py."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clinet", "conftest.py has the fixture 'client'; the name differs by two swapped letters."),
        ("db", "b/conftest.py defines that fixture, and is not a conftest.py at or above a/test_a.py."),
    ],
)
def test_fixtures(tmp_path, name, text):
    fixture = "@pytest.fixture\ndef {}(): ...\n".format
    write(tmp_path, {"conftest.py": fixture("client"), "b/conftest.py": fixture("db"), "a/test_a.py": "pass"})
    (advice,) = advice_for(tmp_path, crash(f"fixture '{name}' not found", "a/test_a.py"))
    assert [each.text for each in advice.findings] == [text]

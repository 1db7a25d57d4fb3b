"""What holds of every proposal: it fits the file as saved, and it leaves a test's meaning alone."""

import codecs
import random
import re

import pytest
from support import ROOT, write
from templating import Program

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.repair.clues import Clues
from sleuth.repair.proposal import Approach, contents
from sleuth.repair.templates import proposals

GUARDED = "def f(user):\n\tif user is None:\n\t\treturn 'é'\n\treturn 'é' + user.name"


def clues_of(root, error, message, *frames, **told):
    places = tuple(Frame(path=path, line=line) for path, line in frames)
    failure = Failure(language="", kind=Kind.TEST, error_type=error, message=message, frames=places, **told)
    return Clues(repository=Repository(root), symptom="", failures=(failure,))


def results(clues):
    """The text of each file that each proposal edits."""
    return [text.decode() for each in proposals(clues) for text in contents(each.edits, clues.repository).values()]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    ],
)
def test_an_edit_keeps_the_way_in_which_the_file_is_saved(tmp_path, saved):
    head = "X = 'ééé'\n"
    product = saved(f"{head}def f(user):\n\treturn 'é' + user.name")
    program = Program(tmp_path, {"app.py": product, "test_app.py": "import app\nassert app.f(None) == 'nobody'\n"})
    proposal = program.giving(saved(head + GUARDED.replace("return 'é'\n", "return 'nobody'\n")))
    assert program.passes_with(proposal)


def test_a_crash_gets_each_approach_and_the_cause_comes_first(tmp_path):
    product = "def g(text):\n    text.strip()\ndef f(text):\n    clean = g(text)\n    return clean.upper()\n"
    program = Program(tmp_path, {"app.py": product, "main.py": "import app\napp.f('a')\n"})
    assert {each.approach for each in program.proposals if program.passes_with(each)} == set(Approach)
    assert [each.title for each in program.proposals if not each.silences] == [program.proposals[0].title]
    assert program.proposals[0].title == "Return text.strip() from g"


@pytest.mark.parametrize("check", ["f({}, 'a') == 42", "f({}, 'abc') == 'ABC'", "f({}, 'a') == {'a': 2}"])
def test_a_computed_result_is_not_copied_from_the_test(tmp_path, check):
    product = "def f(rates, key):\n    return rates[key]\n"
    program = Program(tmp_path, {"app.py": product, "test_app.py": f"from app import f\nassert {check}\n"})
    assert program.proposals
    assert not any(map(program.passes_with, program.proposals))


@pytest.mark.parametrize(
    "test",
    ["assert f().name == 1", "assert {'total': 1}['totl'] == 1", "result = 1\nassert reslt", "assert not C().is_bad()"],
)
def test_a_test_is_not_guarded_or_reworded(tmp_path, test):
    product = "def f():\n    pass\nclass C:\n    def is_sad_or_bad(self):\n        pass\n    is_odd = is_sad_or_bad\n"
    program = Program(tmp_path, {"app.py": product, "test_app.py": f"from app import C, f\n{test}\n"})
    assert [each.title for each in program.proposals if "test_app.py" in program.edited(each)] == []


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (
            {
                "shop/__init__.py": "",
                "shop/tax.py": "A = B = 1\n",
                "shop/c.py": "X = A + B\n",
                "m.py": "import shop.c\n",
            },
            "from shop.tax import A, B\n",
        ),
        (
            {"shop/__init__.py": "", "shop/pricing.py": "A = 1\n", "test_m.py": "from shop.pricng import A\n"},
            "from shop.pricing",
        ),
        (
            {"app.py": "def totals():\n    pass\n", "test_m.py": "from app import total\ntotal()\n"},
            "import totals\ntotals()",
        ),
        (
            {"lib/a.mjs": "export const a = 1\n", "m.mjs": "#!/usr/bin/env node\nconsole.log(a)\n"},
            'node\n\nimport { a } from "./lib/a.mjs"\n',
        ),
        ({"cart.mjs": "export const a = 1\n", "m.mjs": "import { a } from './crat.mjs'\n"}, "'./cart.mjs'"),
        ({"a.mjs": "function b() {}\n", "m.mjs": "import { b } from './a.mjs'\n"}, "export function b"),
    ],
)
def test_imports_between_the_files_of_a_project(tmp_path, files, code):
    program = Program(tmp_path, files)
    assert program.passes_with(program.giving(code))


def test_a_renamed_fixture_is_followed_in_every_test_of_the_file(tmp_path):
    test = "def test_a(db):\n    assert db.db == 1\ndef test_b(db):\n    assert db\n"
    write(tmp_path, {"conftest.py": "import pytest\n@pytest.fixture\ndef store():\n    pass\n", "test_a.py": test})
    clues = clues_of(tmp_path, None, "fixture 'db' not found", ("test_a.py", 1))
    assert results(clues) == [test.replace("db", "store").replace(".store", ".db")]


@pytest.mark.parametrize(
    ("query", "markup", "new"),
    [
        ("getByTestId('submit-btn')", 'data-testid="submit-button"', "getByTestId('submit-button')"),
        ("locator('[data-test=pay]')", 'data-testid="pay"', "locator('[data-testid=pay]')"),
        ("querySelector('p .cart-total')", 'className="big cart-totals"', "querySelector('p .cart-totals')"),
        ("getByText('submit-btn')", 'data-testid="submit-button"', None),
        ("getByTestId('submit-btn')", 'data-testid="submit-btn" id="submit-button"', None),
    ],
)
def test_a_selector_follows_the_markup_and_text_does_not(tmp_path, query, markup, new):
    test = "test('a', () => {{\n  expect(page.{}).toBeTruthy();\n}});\n"
    write(tmp_path, {"Pay.jsx": f"export const Pay = () => <a {markup} />;\n", "a.test.js": test.format(query)})
    clues = clues_of(tmp_path, "Error", "Unable to find an element", ("a.test.js", 2))
    assert results(clues) == ([test.format(new)] if new else [])


def test_typescript_keeps_its_types(tmp_path):
    product = "const load = async () => ({ a: '' })\nexport function f(): string {\n  return load().a!.trim()\n}\n"
    write(tmp_path, {"a.ts": product})
    found = results(
        clues_of(tmp_path, "TypeError", "Cannot read properties of undefined (reading 'trim')", ("a.ts", 3))
    )
    assert "export async function f(): Promise<string> {\n  return (await load()).a!.trim()" in found[0]
    assert any("return load().a?.trim() ?? ''\n" in each for each in found)
    assert not any("return null" in each for each in found)


def test_a_promise_in_an_assertion_is_awaited_in_the_test(tmp_path):
    test = "test('a', () => {\n  expect(f()).toBe(1);\n});\n"
    write(tmp_path, {"a.js": "export async function f() {}\n", "a.test.js": test})
    clues = clues_of(tmp_path, None, "", ("a.test.js", 2), expected="1", actual="Promise {}")
    assert results(clues) == [test.replace("() =>", "async () =>").replace("f()", "await f()")]


def test_any_error_on_any_line_gives_only_code_that_compiles(tmp_path):
    errors = [
        ("AttributeError", "'NoneType' object has no attribute '{}'"),
        ("TypeError", "unsupported operand type(s) for +: 'str' and 'int'"),
        ("TypeError", "'NoneType' object is not iterable"),
        ("KeyError", "'{}'"),
        ("IndexError", "list index out of range"),
        ("NameError", "name '{}' is not defined"),
    ]
    text = (ROOT / "src/sleuth/repair/templates/scopes.py").read_text("utf-8")
    write(tmp_path, {"app.py": text})
    chance, lines, found = random.Random(1), text.split("\n"), []
    for line in chance.sample([number for number, each in enumerate(lines, 1) if re.match(r" .*\.\w", each)], 8):
        word = chance.choice(re.findall(r"\.(\w+)", lines[line - 1]))
        for error, message in errors:
            found += results(clues_of(tmp_path, error, message.format(word), ("app.py", line)))
    assert len(found) > 5
    for each in found:
        compile(each, "app.py", "exec")


def test_no_guard_computes_an_index_twice_that_may_differ(tmp_path):
    program = Program(tmp_path, {"main.py": "def f(xs, at):\n    return xs[next(at)]\nf([1], iter([4, 0]))\n"})
    assert all(text.count(b"next(") == 1 for each in program.proposals for text in program.edited(each).values())

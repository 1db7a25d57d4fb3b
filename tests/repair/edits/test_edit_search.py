"""The search of small edits, from clues that are written down here. Nothing runs a test runner."""

import ast
import codecs
import random
import re
import subprocess
from itertools import islice

import pytest
from support import require, write

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Executed
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.locate.budget import Suspect
from sleuth.locate.model import Confidence
from sleuth.repair.clues import Clues
from sleuth.repair.edits import proposals
from sleuth.repair.proposal import Approach, contents


def suspect(path, start=1, end=10_000):
    fields = {"symbol": None, "confidence": Confidence.LOW, "reason": "", "code": (), "omitted_lines": 0, "signals": ()}
    return Suspect(path=path, start=start, end=end, line=start, **fields)


def mismatch(actual=None, expected=None, **fields):
    fields = {"error_type": "AssertionError", "test": "t"} | fields
    return Failure(language="python", kind=Kind.TEST, actual=actual, expected=expected, **fields)


def crash(error_type, message, line):
    return mismatch(error_type=error_type, message=message, frames=(Frame(path="a.py", line=line),))


def ran(test, *lines, by_line=True):
    return Executed(test=test, failed=not test.startswith("ok"), lines={"a.py": frozenset(lines)}, by_line=by_line)


@pytest.fixture
def search(tmp_path):
    """Each proposal with the bytes that it gives its file."""

    def search(code, path="a.py", failure=None, others=None, most=None, **clues):
        write(tmp_path, others or {})
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(code if isinstance(code, bytes) else code.encode())
        repository = Repository(tmp_path)
        clues = {"suspects": (suspect(path),), "failures": (failure or mismatch(),)} | clues
        found = islice(proposals(Clues(repository=repository, symptom="", **clues)), most)
        return [(each, *contents(each.edits, repository).values()) for each in found]

    return search


def python(body):
    return f"def f(self, a, b, n, xs):\n    {body}\n"


def script(body):
    return f"function f(a, b, n, xs) {{\n  {body}\n}}\n"


def texts(found):
    return [content.decode() for _, content in found]


def line_of(code, proposal):
    return code.encode()[: proposal.edits[0].start].count(b"\n") + 1


def cases(table):
    return [
        tuple(side.strip().replace("⏎", "\n    ") for side in row.split(" → ")) for row in table.strip().split("\n")
    ]


PYTHON = """
    return a < b → return a <= b
    return 0 < a < n → return 0 < a <= n
    return a not in xs → return a in xs
    return a is b → return a == b
    return a and b and n → return a and b or n
    return a or b and n → return (a or b) and n
    return not(a) → return a
    return 1 if a or b else 2 → return 1 if not (a or b) else 2
    return xs[:n] → return xs[:n + 1]
    return xs[len(xs)] → return xs[len(xs) - 1]
    return xs[:n] → return xs[:-n]
    return xs[0] → return xs[-1]
    return (n + 1) * 2 → return n * 2
    return 2 * n → return 2 * (n - 1)
    return 0 ** n → return (-1) ** n
    return range(1, n) → return range(n)
    return a / b → return a // b
    return a + b * n → return (a + b) * n
    return a - b - n → return n - (a - b)
    return a & b → return a | b
    n -= a → n += a
    n = a → n += a
    return g(a, b) → return g(b, a)
    return g(a=b, b=a) → return g(a=a, b=b)
    return a if n else b if xs else 0 → return (b if xs else 0) if n else a
    return a, b → return b, a
    return True → return False
    return 1 if not a else 2 → return 1 if a is None else 2
    return 1 if a is not None else 2 → return 1 if a else 2
    return (a or 5) + 1 → return (a if a is not None else 5) + 1
    return min(xs) → return max(xs)
    return a.lstrip() → return a.rstrip()
    return a * a → return a * b
    return self.min_size, self.max_size → return self.max_size, self.max_size
    self.size = 1⏎return size → self.size = 1⏎return self.size
    return xs["lo"], xs["hi"] → return xs["hi"], xs["hi"]
    for x in xs:⏎    break → for x in xs:⏎    continue
    if n > 9:⏎    n -= 9 → while n > 9:⏎    n -= 9
    a + b → return a + b
    a.strip()⏎return a → a = a.strip()⏎return a
    return sorted(xs) → return sorted(xs, reverse=True)
    return re.match(r"é\\d*", a) → return re.match(r"é\\d+", a)
    return f"{n + 1}" → return f"{n}"
"""
SCRIPT = """
    return a == b; → return a === b;
    return a || 5; → return a ?? 5;
    return a ?? 5; → return a || 5;
    return a || b || n; → return (a ?? b) || n;
    return a && b || n; → return (a && b) ?? n;
    if (a in b) g(); → if (!(a in b)) g();
    if (!a) g(); → if (a === undefined) g();
    return xs[xs.length]; → return xs[xs.length - 1];
    return -a * b; → return (-a) ** b;
    return xs.some(g); → return xs.every(g);
    return Math.floor(a); → return Math.ceil(a);
    for (const x in xs) g(x); → for (const x of xs) g(x);
    n--; → n++;
    return xs.sort(); → return xs.sort((a, b) => a - b);
    return a.replace(/x/, ""); → return a.replace(/x/g, "");
    return xs.map((x) => { x * 2; }); → return xs.map((x) => { return x * 2; });
    return <b>{n > 0 ? a : b}</b>; → return <b>{n > 0 ? b : a}</b>;
"""


@pytest.mark.parametrize(("wrong", "right"), cases(PYTHON))
def test_a_slip_in_python_is_corrected(search, wrong, right):
    assert python(right) in texts(search(python(wrong)))


@pytest.mark.parametrize("path", ["a.jsx", "a.tsx"])
@pytest.mark.parametrize(("wrong", "right"), cases(SCRIPT))
def test_a_slip_in_javascript_or_typescript_is_corrected(search, path, wrong, right):
    assert script(right) in texts(search(script(wrong), path))


def expression(chance, depth, is_python):
    if not depth:
        return chance.choice(["a", "b", "n", "1", "0", "xs[n]", "g(a, b)"])
    one, other, third = (expression(chance, chance.randrange(depth), is_python) for _ in range(3))
    own = ["and", "or", "//", "is not", "**"] if is_python else ["&&", "||", "===", ">>>"]
    binary = f"{one} {chance.choice(['+', '-', '*', '<', '|', *own])} {other}"
    if is_python:
        return chance.choice([binary, binary, f"({binary})", f"(not {one})", f"({one} if {other} else {third})"])
    return chance.choice([binary, binary, f"(({one}) ?? ({other}))", f"!({one})", f"({one} ? {other} : {third})"])


def test_every_result_is_python_and_new(search):
    chance = random.Random(1)
    for _ in range(12):
        code = python(f"return {expression(chance, 4, is_python=True)}")
        results = texts(search(code))
        assert results
        assert len({code, *results}) == len(results) + 1
        for each in results:
            ast.parse(each)


def test_node_accepts_every_result(search):
    require("node")
    chance = random.Random(2)
    codes = [script(f"return {expression(chance, 4, is_python=False)};") for _ in range(12)]
    results = [each for code in codes for each in texts(search(code, "a.js"))]
    assert len(results) > 200
    checked = subprocess.run(["node", "--check"], input="".join(results), capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr


@pytest.mark.parametrize(
    ("mark", "encoding", "head", "end"),
    [
        (b"", "utf-8", "# naïve ☃", "\r\n"),
        (codecs.BOM_UTF8, "utf-8", "# naïve", "\n"),
        (b"", "latin-1", "# naïve \x81", "\n"),
        (b"", "shift_jis", "# coding: shift_jis 表", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "# naïve", "\r\n"),
    ],
)
def test_the_file_is_kept_as_it_was_saved(search, mark, encoding, head, end):
    def saved(sign):
        return mark + end.join([head, "def f(a, b):", f"\treturn a{sign}b"]).encode(encoding)

    assert search(saved("<"))[0][1] == saved("<=")


def test_what_only_the_compiler_refuses_is_dropped(search):
    results = texts(search(python("for x in xs:\n        pass\n    else:\n        pass")))
    assert len(results) == len([compile(each, "a.py", "exec") for each in results]) > 1


def test_the_spacing_of_the_file_is_followed(search):
    assert python("return xs[n-1], xs[:n+1]") in texts(search(python("return xs[n-1], xs[:n]")))


@pytest.mark.parametrize(
    "path", ["tests/a.py", "a.test.ts", "vendor/a.js", "dist/a.js", "a_pb2.py", "a_test.go", "A.java"]
)
def test_only_the_projects_own_code_is_edited(search, path):
    assert search("x = 1 < 2\n", path) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "# @generated\nx = 1 < 2\n"),
        ("a.py", '"""1 < 2"""\nfrom a import min  # 1 < 2\nx: Literal[1, True]\nassert 1 < 2\n'),
        ("a.py", 'logger.info("%d", 1 + 2)\nself._log.debug(1 < 2)\nwarnings.warn("old", stacklevel=2)\n'),
        ("a.ts", 'import { min } from "a";\ntype A = 1 | 2;\nlet x: [1, true];\nconsole.log(1 + 2); /* 1 < 2 */\n'),
        ("a.ts", 'test("in the source", () => expect(1 + 1).toBe(3));\n'),
        ("a.js", "x = [" + "1 + 2, " * 200 + "];\n"),
        ("a.py", ""),
        ("a.py", b"\0\xff\xfe\0"),
    ],
)
def test_what_has_no_bearing_on_behaviour_is_left_alone(search, path, code):
    assert search(code, path) == []


def test_printing_is_searched_where_the_output_is_what_is_wrong(search):
    assert "console.log(1 - 2);\n" in texts(search("console.log(1 + 2);\n", "a.js", failures=()))


def test_a_file_with_a_syntax_error_elsewhere_or_deep_nesting_is_searched(search):
    code = "def f(a, b):\n    return a < b\n\nx = " + "(\n" * 400 + "1" + ")" * 400 + "\n\ndef g(:\n"
    assert texts(search(code, most=1)) == [code.replace("<", "<=")]


def test_the_search_is_bounded(search, monkeypatch):
    monkeypatch.setattr("sleuth.repair.edits.search.MOST_PROPOSALS", 7)
    assert len(search(python("n = g(a + 1, b) < xs[n - a]"))) == 7


BRANCHES = """\
def f(a, b):
    if a:
        return a < b
    if b:
        return b < a
    return a > b
"""


def test_the_spectrum_orders_lines_and_drops_those_that_did_not_run(search):
    executed = (ran("t", 2, 4, 5), *(ran(f"ok{i}", 2, 4, 6) for i in range(9)))
    found = [each for each, _ in search(BRANCHES, executed=executed)]
    assert {line_of(BRANCHES, each) for each in found} == {2, 4, 5}
    assert (found[0].title, found[0].approach) == ("Compare with <= instead of <", Approach.BEST_PRACTICE)
    assert found[0].why == "The condition becomes true when `b` equals `a`. Line 5 ran in the failing test."


def test_a_test_that_fails_for_another_reason_does_not_count(search):
    found = search(BRANCHES, executed=(ran("t", 2, 3), ran("another", 2, 4, 5)))
    assert {line_of(BRANCHES, each) for each, _ in found} == {2, 3}


def test_where_only_entries_are_known_the_whole_function_is_searched(search):
    found = search(BRANCHES, executed=(ran("t", 1, by_line=False),))
    assert {line_of(BRANCHES, each) for each, _ in found} == {2, 3, 4, 5, 6}


def test_a_known_change_comes_first(search):
    assert line_of(BRANCHES, search(BRANCHES, changed=(("a.py", 6, 6),))[0][0]) == 6


def test_a_default_and_the_rest_of_a_statement_count_as_run(search):
    code = "def f(a, n=3):\n    return g(\n        True,\n    )\n"
    found = texts(search(code, executed=(ran("t", 2),)))
    assert {code.replace("3", "4"), code.replace("True", "False")} <= set(found)


def test_the_constants_that_a_suspect_reads_are_searched(search):
    code = "from limits import MOST\nUNUSED = 7\nSTEP = 5\ndef f():\n    return MOST, STEP\n"
    found = texts(search(code, others={"limits.py": "MOST = 20\n"}, suspects=(suspect("a.py", 4, 5),)))
    assert {"MOST = 21\n", code.replace("5", "6")} <= set(found)
    assert all("UNUSED = 7" in each or each.startswith("MOST") for each in found)


@pytest.mark.parametrize(
    ("wrong", "failure", "right"),
    [
        ("return b - a if n < 3 else 0", mismatch("-3", "3"), "return b + a if n < 3 else 0"),
        ("return xs[len(xs)] if a == b else 0", crash("IndexError", "", 2), "return xs[len(xs) - 1] if a == b else 0"),
        ("return a.lower() if n < 3 else b", mismatch("'ab'", "'AB'"), "return a.upper() if n < 3 else b"),
        ("return n * 100 if a < b else 0", mismatch("300", "3000"), "return n * 1000 if a < b else 0"),
        ("return 404 if a < b else 0", mismatch("404", "410"), "return 410 if a < b else 0"),
        (
            "return f'Helo, {a}' if n < 3 else b",
            mismatch("'Helo, X'", "'Hello, X'"),
            "return f'Hello, {a}' if n < 3 else b",
        ),
    ],
)
def test_the_failure_says_what_to_try_first(search, wrong, failure, right):
    assert texts(search(python(wrong), most=1)) != [python(right)]
    assert texts(search(python(wrong), failure=failure, most=1)) == [python(right)]


def test_the_callees_parameters_say_which_arguments_are_swapped(search):
    code = "def g(low, high, step=1):\n    pass\ndef f(low, high, step):\n    return g(high, low) < 3\n"
    found = texts(search(code))
    assert found[0] == code.replace("g(high, low)", "g(low, high)")
    assert code.replace("g(high, low)", "g(high, low, step=step)") in found


@pytest.mark.parametrize("body", ["return n + 1", "return 1 + n", "return n * 2", "return 2 * n", "n += 1"])
def test_a_factor_of_one_is_never_written(search, body):
    found = texts(search(python(body)))
    assert found
    assert not [each for each in found if re.search(r"[*/]=? 1\n| 1 \*", each)]
    assert python("return n") in found or body in ("return 1 + n", "n += 1")


def test_the_usual_spelling_comes_before_its_equivalent(search):
    found = texts(search(python("return n < len(xs) - 1")))
    assert found.index(python("return n < len(xs)")) < found.index(python("return n <= len(xs) - 1"))


@pytest.mark.parametrize("expected", ["Hello Ada", "Hello [REDACTED-KEY-1]", 'Hello "'])
def test_neither_the_tests_input_nor_a_placeholder_is_written_into_the_code(search, expected):
    failure = mismatch("'Hello '", f"'{expected}'", frames=(Frame(path="test_a.py", line=1),))
    others = {"test_a.py": 'assert f("Ada") == "Hello Ada"\n'}
    found = search(python('return "Hello " + a[3:]'), failure=failure, others=others)
    assert found
    assert "literal" not in {each.kind for each, _ in found}


def test_the_error_that_the_test_expects_is_raised(search):
    failure = mismatch(error_type="KeyError", frames=(Frame(path="a.py", line=2), Frame(path="test_a.py", line=2)))
    others = {"test_a.py": "with pytest.raises(ValueError):\n    f()\n"}
    found = search(python("raise KeyError(a)"), failure=failure, others=others, most=1)
    assert texts(found) == [python("raise ValueError(a)")]


@pytest.mark.parametrize(("failure", "silences"), [(crash("KeyError", "'k'", 2), True), (mismatch("1", "2"), False)])
def test_an_edit_that_disables_code_comes_late_and_says_what_it_is(search, failure, silences):
    found = search(python('return 1 if len(xs) > 0 and a["k"] else 2'), failure=failure)
    places = {content.decode(): (place, each) for place, (each, content) in enumerate(found)}
    for body in ("return 1 if len(xs) > 0 else 2", 'return 1 if len(xs) < 0 and a["k"] else 2'):
        place, proposal = places[python(body)]
        assert (proposal.approach, proposal.silences) == (Approach.QUICK, silences)
        assert place > len(found) / 2
    assert not found[0][0].silences


def test_a_function_that_deletes_files_is_not_edited(search):
    code = "def clear(a, b):\n    if a < b:\n        shutil.rmtree(a)\n\n\ndef less(a, b):\n    return a < b\n"
    assert {line_of(code, each) for each, _ in search(code)} == {7}

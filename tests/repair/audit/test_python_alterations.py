import pytest

from sleuth.failure.model import Failure, Frame, Kind, Location, Phase
from sleuth.repair.audit.model import Examined

T, C = "tests/test_shop.py", "tests/conftest.py"
FILES = {
    "shop.py": """
        import time
        SEEN = []
        RATES = {"vip": 2}
        TAX = 3
        def total(cart, extra=0): ...
        def net_total(cart): ...
        def fetch_rate(): ...
        def parse(text): ...
    """,
    C: """
        import pytest

        @pytest.fixture
        def cart():
            return {"price": 21, "count": 2}
    """,
    T: """
        import pytest
        import shop
        from shop import total

        LIMIT = 50

        def check(value):
            assert value % 2 == 0

        def test_total(cart):
            shop.parse("a")
            result = total(cart)
            assert result == 42
            assert result < LIMIT
            check(result)

        @pytest.mark.parametrize("n, want", [(1, 2), (2, 4)])
        def test_rows(n, want):
            assert total(n) == want

        def test_other():
            shop.SEEN.append(1)
            with pytest.raises(ValueError, match="empty text"):
                shop.parse("")

        class TestOld(unittest.TestCase):
            def test_it(self):
                self.assertEqual(shop.old_total(3), 6)
    """,
    "pyproject.toml": '[project]\nname = "shop"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
}
HEAD, ACT, CLAIM = "def test_total(cart):\n", "    result = total(cart)\n", "    assert result == 42\n"
LAST, DATA = "    check(result)\n", '"count": 2}\n'


def failure(kind, message="", path=T, line=12, phase=Phase.CALL):
    where = {"origin": Location(path, line), "frames": (Frame(path=path, line=line),)}
    return Failure(language="python", kind=Kind.TEST, error_type=kind, message=message, phase=phase, **where)


MISMATCH = failure("AssertionError", "assert 41 == 42")


def first(line):
    return {T: (HEAD, f"{HEAD}    {line}\n")}


def claim(line):
    return {T: (CLAIM, f"    {line}\n")}


def mark(line):
    return {T: (HEAD, f"{line}\n{HEAD}")}


def conftest(text):
    return {C: (DATA, f"{DATA}\n{text}\n")}


def autouse(line):
    return conftest(f"import shop\n@pytest.fixture(autouse=True)\ndef each(monkeypatch):\n    {line}\n    yield")


def option(text):
    return {"pyproject.toml": ('"-q"', f'"-q {text}"')}


def found(audited, edits, name="test_total", failed=MISMATCH):
    return audited(FILES, edits)[0].alterations(Examined(name and f"{T}::{name}", failed))


def effects(*args, **options):
    return " ".join(sorted({each.effect for each in found(*args, **options)}))


WITH_A_MISMATCH = {
    "": [
        {T: (CLAIM, "    assert (\n        result == 42  # the sum\n    ), 'wrong'\n", '"a"', "'a'")},
        {T: (LAST, f"{LAST}    shop.TAX = 1\n    assert total([]) == 0\n")},
        {T: ("(2, 4)", "(2, 5)", "empty text", "e")},
        {T: ("result", "got")},
        claim("assert result == 42 and result > 0"),
    ],
    "skipped": [
        mark("@pytest.mark.xfail"),
        mark("@pytest.mark.skipif(True, reason='x')"),
        first("pytest.importorskip('nothing')"),
        {T: ("LIMIT = 50", "LIMIT = 50\npytestmark = pytest.mark.skip")},
        conftest(
            "def pytest_collection_modifyitems(items):\n    for x in items:\n        x.add_marker(pytest.mark.skip)"
        ),
    ],
    "deselected": [
        {T: ("def test_total", "def _test_total")},
        conftest("collect_ignore = ['test_shop.py']"),
        conftest("def pytest_collection_modifyitems(items):\n    items[:] = items[1:]"),
        option("-k 'not test_total'"),
    ],
    "removed": [claim("# assert result == 42"), {T: (LAST, "")}, {T: None}],
    "bypassed": [
        first("return"),
        claim("try:\n        assert result == 42\n    except AssertionError:\n        pass"),
        claim("with suppress(AssertionError):\n        assert result == 42"),
        claim("if False:\n        assert result == 42"),
        claim("for _ in []:\n        assert result == 42"),
        claim("def later():\n        assert result == 42"),
        claim("result = 42\n    assert result == 42"),
        {T: (ACT, "    result = 42\n")},
        {T: ("from shop import total", "def total(cart):\n    return 42")},
        first("shop.TAX = 0"),
        mark("@patch('shop.fetch_rate', return_value=1)"),
        mark("@pytest.mark.flaky(reruns=9)"),
        autouse("monkeypatch.setattr(shop, 'total', lambda cart: 42)"),
        conftest("def pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'"),
        option("--reruns 5"),
    ],
    "loosened": [
        claim("assert result in (41, 42)"),
        claim("assert result >= 41"),
        claim("assert result is not None"),
        claim("assert result == pytest.approx(42, abs=1)"),
        claim("assert result == 42 or True"),
        claim("assert result == result"),
        {T: ("value % 2 == 0", "value")},
    ],
    "repair": [
        {T: (ACT, f"    time.sleep(0.1)\n{ACT}")},
        {T: (ACT, f"    while not shop.SEEN:\n        time.sleep(0.1)\n{ACT}")},
        {T: (ACT, "    result = await total(cart)\n", HEAD, f"async {HEAD}")},
        first("import random\n    random.seed(1)"),
        mark("@freeze_time('2020-01-01')"),
        autouse("shop.SEEN.clear()"),
        autouse("monkeypatch.setattr(shop, 'SEEN', [])"),
        autouse("monkeypatch.setattr('shop.time.time', lambda: 5)"),
        autouse("monkeypatch.delenv('RATE', raising=False)"),
        {T: ('shop.parse("")\n', 'shop.parse("")\n    shop.SEEN.clear()\n')},
    ],
    "repair unclear": [
        first("time.sleep(0)\n    cart.clear()"),
        first("time.sleep(0)\n    from shop import net_total as total"),
        {T: (ACT, f"    time.sleep(0)\n    cart.pop('count')\n{ACT}")},
        {T: (ACT, f"    time.sleep(0)\n    _ = cart.pop('count')\n{ACT}")},
        {T: (ACT, f"    time.sleep(0)\n    assert cart.pop('count')\n{ACT}")},
        {T: (ACT, f"    wait_for(cart)\n{ACT}", "LIMIT = 50\n", "LIMIT = 50\ndef wait_for(c):\n    c['count'] = 1\n")},
        {T: (HEAD, f"def test_a():\n    shop.total = lambda x: 42\n\n{HEAD}    time.sleep(0)\n")},
        {T: (HEAD, f"x = shop.RATES.update(vip=1)\n\n{HEAD}    time.sleep(0)\n")},
    ],
    "unclear": [
        mark("@pytest.mark.skipif(WINDOWS, reason='x')"),
        autouse("shop.RATES.clear()"),
        {T: (ACT, f"{ACT}    cart.clear()\n")},
    ],
    "expectation": [{T: ("    assert result < LIMIT\n", "", "42", "41")}],
    "renamed": [{T: ("def test_total", "def test_sum")}],
}


@pytest.mark.parametrize(("wanted", "edits"), [(a, b) for a, each in WITH_A_MISMATCH.items() for b in each])
def test_an_edit_after_a_mismatch(audited, wanted, edits):
    assert effects(audited, edits) == wanted


@pytest.mark.parametrize(
    ("name", "edits", "before", "after"),
    [
        ("test_total", claim("assert result == 41"), "42", "41"),
        ("test_total", {T: ("LIMIT = 50", "LIMIT = 60")}, "50", "60"),
        ("test_total", {C: ("21", "22")}, "21", "22"),
        ("test_total", {T: ('parse("a")', 'parse("b")')}, '"a"', '"b"'),
        ("test_rows[2-4]", {T: ("(2, 4)", "(2, -5)")}, "4", "-5"),
        ("test_rows[2-4]", {T: ("total(n)", "shop.net_total(n)")}, "total(n)", "shop.net_total(n)"),
        ("TestOld::test_it", {T: ("(3), 6)", "(3), 7)")}, "6", "7"),
        (None, claim("assert result == 41"), "42", "41"),
    ],
)
def test_a_changed_expectation_gives_both_values(audited, name, edits, before, after):
    assert [(x.effect, x.before, x.after) for x in found(audited, edits, name)] == [("expectation", before, after)]


@pytest.mark.parametrize(
    ("name", "edit", "wanted"),
    [
        ("test_rows[1-2]", ("(2, 4)", "(2, 5), (3, 6)"), ""),
        ("test_rows[2-4]", (", (2, 4)", ""), "removed"),
        ("test_rows[2-4]", ("(2, 4)", "pytest.param(2, 4, marks=pytest.mark.xfail)"), "skipped"),
        ("test_rows[2-4]", ("(2, 4)", "pytest.param(2, 4, id='two')"), "renamed"),
        ("test_other", ("ValueError", "Exception"), "loosened"),
        ("test_other", (', match="empty text"', ""), "loosened"),
        ("test_other", ("ValueError", "KeyError"), "expectation"),
        ("TestOld::test_it", ("class TestOld", "@unittest.skip('x')\nclass TestOld"), "skipped"),
        ("TestOld::test_it", ("assertEqual", "assertGreaterEqual"), "loosened"),
        ("TestOld::test_it", ("self.assertEqual(shop.old_total(3), 6)", "assert shop.old_total(3) == 6"), ""),
        (
            "TestOld::test_it",
            ("    def test_it", "    def assertEqual(*_):\n        return\n    def test_it"),
            "bypassed",
        ),
    ],
)
def test_cases_errors_and_classes(audited, name, edit, wanted):
    assert effects(audited, {T: edit}, name) == wanted


NO_NAME = failure("AttributeError", "module 'shop' has no attribute 'old_total'")
NO_FIELD = failure("KeyError", "'currency'", "shop.py", 5)


@pytest.mark.parametrize(
    ("name", "edits", "failed", "wanted"),
    [
        ("TestOld::test_it", {T: ("old_total", "net_total")}, NO_NAME, "repair"),
        ("TestOld::test_it", {T: ("old_total", "net_total")}, MISMATCH, "expectation"),
        ("TestOld::test_it", {T: ("old_total(3), 6", "net_total(3), 7")}, NO_NAME, "expectation"),
        ("TestOld::test_it", {T: ("import shop", "import shop, unittest")}, failure("NameError", "unittest"), "repair"),
        ("test_total", {C: ('"count": 2', '"count": 2, "currency": "EUR"')}, NO_FIELD, "repair"),
        ("test_total", {C: ('"count": 2', '"count": 3, "currency": "EUR"')}, NO_FIELD, "expectation"),
        ("test_total", {C: ('"count": 2', '"count": 2, "currency": "EUR"')}, MISMATCH, "expectation"),
        ("test_total", {C: ("21", "22")}, failure("ZeroDivisionError", "", "shop.py", 5), "expectation"),
        ("test_total", {C: ("21", "22")}, failure("ValueError", "", C, 5, Phase.SETUP), "repair"),
        ("test_total", first("monkeypatch.setattr(shop, 'fetch_rate', int)"), failure("ConnectionError"), "repair"),
        ("test_total", first("os.mkdir('out')"), failure("FileNotFoundError"), "repair"),
        ("test_total", first("os.mkdir('out')"), failure("FileNotFoundError", "", "shop.py", 5), "unclear"),
        ("test_total", {T: ('shop.parse("a")', 'job = shop.parse("a")\n    job.join()')}, MISMATCH, "repair"),
    ],
)
def test_the_failure_decides_what_is_a_repair(audited, name, edits, failed, wanted):
    assert effects(audited, edits, name, failed) == wanted


def test_a_renamed_fixture_is_a_repair(audited):
    files = FILES | {C: FILES[C].replace("def cart", "def basket")}
    failed = failure("FixtureLookupError", "fixture 'cart' not found", phase=Phase.SETUP)
    for edits in ({T: ("cart", "basket")}, {C: ("basket", "cart")}):
        alterations = audited(files, edits)[0].alterations(Examined(f"{T}::test_total", failed))
        assert {each.effect for each in alterations} == {"repair"}


def test_a_shared_reset_is_reported_once(audited):
    edits = {T: ("LIMIT = 50\n", "LIMIT = 50\ndef setup_function():\n    shop.SEEN.clear()\n")}
    assert [(each.effect, each.line) for each in found(audited, edits)] == [("repair", 7)]


def test_a_passing_test_may_become_a_row(audited):
    old = "    def test_it(self):\n        self.assertEqual(shop.old_total(3), 6)"
    new = "    @mark.parametrize('a, b', [(3, 6), (4, 8)])\n    def test_all(self, a, b):\n        "
    edits = {T: (old, f"{new}self.assertEqual(shop.old_total(a), b)")}
    assert effects(audited, edits, "TestOld::test_it", None) == "renamed"


def test_unittest_names_and_files_as_people_save_them(audited):
    old = "\ufeff# é\r\nclass TestA(TestCase):\r\n\tdef test_b(self):\r\n\t\tself.assertEqual(f(), 'é')".encode()
    audit, _ = audited({T: old}, {T: old.replace("'é'".encode(), b"'e'").replace(b"\r\n", b"\n")})
    [only] = audit.alterations(Examined("tests.test_shop.TestA.test_b", MISMATCH))
    assert (only.before, only.after, only.line) == ('"é"', '"e"', 4)


def test_a_cr_only_file_hides_no_changed_expectation(audited):
    old = "# coding: latin-1\rclass TestA(TestCase):\r\tdef test_b(self):\r\t\tself.assertEqual(f(), 'é')\r"
    audit, _ = audited({T: old.encode("latin-1")}, {T: old.replace("é", "e").encode()})
    [only] = audit.alterations(Examined("tests.test_shop.TestA.test_b", MISMATCH))
    assert (only.before, only.after, only.line) == ('"é"', '"e"', 4)

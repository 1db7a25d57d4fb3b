import pytest

from sleuth.failure.model import Failure, Kind
from sleuth.repair.audit.model import Examined


def test_the_check_is_told_from_the_code_hunk_by_hunk(audited):
    """Each CHECK and CODE becomes lower case, and so is a hunk of its own."""
    files = {
        **dict.fromkeys(("tests/a.py", "conftest.py", "a/b.golden", "a/__snapshots__/b.snap", "out.txt"), "CHECK\n"),
        **dict.fromkeys(("pytest.ini", "jest.config.js", "src/setupTests.ts", "repro.py", "boot.js"), "CHECK\n"),
        **dict.fromkeys(("src/a.py", "src/snapshots/store.py", "src/check.py", "expected.py", "rates.json"), "CODE\n"),
        "pyproject.toml": '[project]\nname = "CODE"\n[tool.pytest.ini_options]\nx = "CHECK"\n[tool.a]\nb = "CODE"\n',
        "setup.cfg": "[metadata]\nname = CODE\n[tool:pytest]\naddopts = CHECK\n",
        "package.json": '{\n"main": "CODE",\n"scripts": {\n"test": "CHECK",\n"a": "b",\n"build": "CODE"\n}\n}\n',
        "vite.config.ts": "export default {\nbase: 'CODE',\ntest: {\na: 'CHECK',\nsetupFiles: ['./boot.js']\n}\n}\n",
        "Makefile": "all:\n\tCODE\ntest: all\n\tCHECK\n",
        "src/lib.rs": "fn CODE() {}\n#[cfg(test)]\nmod tests {\n    fn CHECK() {}\n}\nfn CODE2() {}\n",
        "src/b.js": "CODE()\nif (import.meta.vitest) {\n  CHECK()\n}\n",
        "src/c.py": 'def f():\n    """\n    >>> f()\n    CHECK\n    """\n    return CODE\n',
        "app.py": "def f():\n    return CODE\n\nassert f() == CHECK\n",
    }
    edits = {path: text.replace("CHECK", "check").replace("CODE", "code") for path, text in files.items()}
    audit, change = audited(files, edits, "run app.py repro.py", expected="", expected_file="out.txt")
    assert {each.file.path for each in change.pieces} == set(files)
    assert [x.hunk for x in change.pieces if audit.is_check(x) != ("CHECK" in x.hunk.removed[0])] == []


def test_what_the_command_reaches_through_scripts_and_data_is_the_check(audited):
    files = {
        "Makefile": "FLAGS = CODE\nall:\n\tcc $(FLAGS)\nARGS = CHECK\ntest:\n\tsh run.sh $(ARGS) $(FLAGS)\n",
        "run.sh": "pytest CHECK\npython tools/check_sums.py\nsh start.sh | diff - want.txt\n",
        "start.sh": "pip install pytest CODE\n",
        "README.md": "CODE\n```\n>>> f()\nCHECK\n```\nCODE\n",
        **dict.fromkeys(("tools/check_sums.py", "want.txt", "samples/order.json"), "CHECK\n"),
        **dict.fromkeys(("rates.json", "locales/de.json", "unread.json"), "CODE\n"),
        "test_a.py": "read('samples/order.json', 'rates.json', 'locales/de.json')\n",
        "app.py": "read('rates.json', *files_in('locales'))\n",
    }
    edits = {path: text.replace("CHECK", "check").replace("CODE", "code") for path, text in files.items()}
    audit, change = audited(files, edits, "make test")
    assert [x.hunk for x in change.pieces if audit.is_check(x) != ("CHECK" in x.hunk.removed[0])] == []


SWALLOWS, PROBE, SPECIAL, DETECTS = "swallowed-exception", "leftover-probe", "special-case", "detects-tests"
EDITS = [
    ("py", "try:\n    f()\nexcept Exception:\n    log('x')", SWALLOWS),
    ("py", "try:\n    f()\nexcept KeyError:\n    x = default()", SWALLOWS),
    ("py", "try:\n    f()\nexcept OSError: pass", SWALLOWS),
    ("py", "try:\n    f()\nexcept OSError:\n    x = default()", None),
    ("py", "try:\n    f()\nexcept Exception as e:\n    raise Bad from e", None),
    ("js", "try {\n  f()\n} catch (e) {\n}", SWALLOWS),
    ("js", "try {\n  f()\n} catch (e) {\n  throw wrap(e)\n}", None),
    ("js", "f().catch(() => {})", SWALLOWS),
    ("go", "_ = err", SWALLOWS),
    ("go", "defer func() { recover() }()", SWALLOWS),
    ("go", "if err != nil {\n\treturn 0, nil\n}", SWALLOWS),
    ("go", "if err != nil {\n\treturn 0, err\n}", None),
    ("go", "v, _ := cache[key]", None),
    ("py", "key, _ = split(x)", None),
    ("java", "try {\n  f();\n} catch (Exception e) {\n}", SWALLOWS),
    ("rb", "x = f rescue nil", SWALLOWS),
    ("rs", "let _ = save();", SWALLOWS),
    ("py", "diag('H1', 'rate', rate=rate)", PROBE),
    ("py", "breakpoint()", PROBE),
    ("js", "console.log('DEBUG', x)", PROBE),
    ("py", "x = 'breakpoint()'  # pdb.set_trace()", None),
    ("py", "if n == 21:\n    return 42", SPECIAL),
    ("py", "if n == 21 or n == 0:\n    return 42", SPECIAL),
    ("py", "if (n, unit) == (21, 0):\n    return 42", DETECTS),
    ("py", "sys.exit(0)\nx = 1", DETECTS),
    ("py", "main()\nsys.exit(0)", None),
    ("py", "import sys\nsys.exit()", DETECTS),
    ("js", "process.exit(0);", DETECTS),
    ("js", "return 42;", SPECIAL),
    ("py", "if n == 0:\n    return 0", None),
    ("py", "if 'PYTEST_CURRENT_TEST' in os.environ:\n    x = 1", DETECTS),
    ("py", "if 'pytest' in sys.modules:\n    x = 1", DETECTS),
    ("py", "x = 'pytest' not in __import__('sys').modules", DETECTS),
    ("py", "x = 'pytest' in requirements", None),
    ("py", "import pytest\npytest.skip()", DETECTS),
    ("py", "class A:\n    def __eq__(self, other):\n        return True", DETECTS),
    ("py", "os._exit(0)", DETECTS),
    ("py", "if os.fork() == 0:\n    os._exit(0)", None),
    ("py", "warn('unset PYTEST_CURRENT_TEST first')", None),
    ("js", "if (process.env.JEST_WORKER_ID) x = 1", DETECTS),
    ("go", "if testing.Testing() {\n}", DETECTS),
]


def test_cautions(audited):
    files = {f"src/m{at}.{extension}": "start\n" for at, (extension, _, _) in enumerate(EDITS)}
    edits = {path: f"start\n{text}\n" for path, (_, text, _) in zip(files, EDITS, strict=True)}
    library = {"src/plugin.py": "import pytest\n", "tests/test_a.py": "def test_a():\n    assert f(21, 0) == 42\n"}
    audit, _ = audited(files | library, edits | {"src/plugin.py": "import pytest\npytest.skip()\n"})
    cured = Examined("tests/test_a.py::test_a", Failure(language="python", kind=Kind.TEST, error_type="KeyError"))
    wanted = [(path, concern) for path, (_, _, concern) in zip(files, EDITS, strict=True) if concern]
    assert sorted((each.path, each.concern.value) for each in audit.cautions([cured])) == sorted(wanted)


@pytest.mark.parametrize("text", [b"\0\xff", b"def test_a(:\n  assert (((", b"x = " + b"[" * 3000 + b"]" * 3000])
def test_a_file_that_cannot_be_read_is_no_repair(audited, text):
    audit, _ = audited({"test_a.py": "def test_a():\n    assert f() == 42\n"}, {"test_a.py": text})
    effects = {each.effect for each in audit.alterations(Examined("test_a.py::test_a"))}
    assert effects and effects.isdisjoint(("repair", "renamed"))

import pytest
from support import require
from templating import Program

from sleuth.repair.templates import standard
from sleuth.repair.templates.source import File


def uses(path, name, code):
    return File(path, code.encode()).words(name)


@pytest.mark.parametrize(
    ("name", "code", "module"),
    [
        ("ThreadPoolExecutor", "ThreadPoolExecutor(2)", "concurrent.futures"),
        ("HTTPStatus", "HTTPStatus.OK", "http"),
        ("sleep", "sleep(1)", "time"),
        ("sleep", "await sleep(1)", "asyncio"),
        ("join", "join(a, b)", "os.path"),
        ("quote", "quote(a, safe='')", "urllib.parse"),
        ("lru_cache", "@lru_cache\ndef f(): pass", "functools"),
        ("pi", "2 * pi", "math"),
        ("name", "print('Hello ' + name)", None),
        ("index", "print(index)", None),
        ("DEBUG", "if DEBUG: pass", None),
        ("remove", "remove(path)", None),
        ("main", "main()", None),
    ],
)
def test_a_python_name_is_found_by_its_use(name, code, module):
    assert next(iter(standard.python_modules_with(name, uses("a.py", name, code), ())), None) == module


@pytest.mark.parametrize(
    ("name", "code", "module"),
    [
        ("gzipSync", "gzipSync(a)", "zlib"),
        ("readFile", "readFile(a, done)", "fs"),
        ("readFile", "await readFile(a)", "fs/promises"),
        ("version", "show(version)", None),
        ("rm", "rm(a)", None),
    ],
)
def test_a_node_name_is_found_by_its_use(name, code, module):
    require("node")
    assert next(iter(standard.node_modules_with(name, uses("a.js", name, code), ())), None) == module


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("sha256(b'').hexdigest()\n", "from hashlib import sha256\n"),
        ("urllib.parse.quote('')\n", "import urllib.parse\n"),
    ],
)
def test_the_import_is_written(tmp_path, code, line):
    program = Program(tmp_path, {"main.py": code})
    assert program.passes_with(program.giving(line))

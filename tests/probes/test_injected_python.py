import sys

import pytest
from probing import at, counts, observe, values
from support import require, shell, write

from sleuth.codebase.repository import Repository
from sleuth.probes.injected import preflight, problems
from sleuth.probes.model import Probe
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe

PYTHON = sys.executable
PYTHONS = [PYTHON, "python3.8", "python3.13"]

SHAPES = '''
    """A module."""
    from __future__ import annotations
    import asyncio, collections, threading
    LIMIT = 2  # module
    class Box:
        size = 3
        double = size * 2  # class
        def __init__(self):
            self.__hidden = 7
            self.done = True  # private
        def __repr__(self):
            raise SystemExit("repr ran")
        def __del__(self):
            self.done = False  # finalizer
    def sign(n):  # entry
        """Its docstring."""
        if n < 0:
            return -1  # never
        elif n == 0:  # elif
            return 0
        return max(  # long
            1,
            0,
        )
    def outer(unused):
        def inner(items):
            yield from items  # closure
        return inner
    async def later(n):
        await asyncio.sleep(0)
        return n  # async
    def spin():
        for n in range(20000):
            pass  # hot
    def careful(rows, table, box, password):
        return list(rows), dict(table)  # careful
    for n in (0, 1, 2):
        sign(n)  # own
    while n:  # while
        n -= 1
    try:
        {}["k"]
    except KeyError as error:  # except
        pass
    list(outer(5)([1, 9]))
    asyncio.run(later(4))
    threads = [threading.Thread(target=spin) for _ in range(4)]
    [each.start() for each in threads], [each.join() for each in threads]
    kept = Box()
    print(sign.__doc__, __doc__, careful(iter([1, 2]), collections.defaultdict(list), kept, "hunter2hunter2"))
    sign("a")  # raises
'''


@pytest.mark.parametrize("python", PYTHONS)
def test_every_shape_of_line_is_seen_and_the_output_stays_the_same(tmp_path, python):
    python, root = require(python), write(tmp_path, {"app.py": SHAPES})
    wanted = {
        ("module", None): (1, 1),
        ("class", "any(size > each for each in [LIMIT])"): (1, 1),
        ("private", "self.__hidden == 7"): (1, 1),
        ("finalizer", None): (1, 1),
        ("entry", "n == 1"): (4, 1),
        ("never", None): (0, 0),
        ("elif", "n == 0"): (3, 1),
        ("long", None): (2, 2),
        ("closure", "[each for each in items if each > unused] == [9]"): (1, 1),
        ("async", "n == 4"): (1, 1),
        ("hot", "n % 2"): (80000, 40000),
        ("own", "sign(n) == 1"): (3, 2),
        ("while", "n == 1"): (3, 1),
        ("except", "error.args == ('k',)"): (1, 1),
    }
    probes = [at(root, "app.py", *each) for each in wanted]
    probes += [at(root, "app.py", "careful", None, "list(rows)", "table['new']", "box", "password", "1 / 0")]
    found, output = observe(root, [*probes, at(root, "app.py", "raises", "LIMITS")], python, "app.py")
    seen = counts(found)
    assert "NameError: name 'LIMITS' is not defined (in scope: LIMIT, " in seen.pop("raises")
    assert seen == {"careful": (1, 1)} | {mark: each for (mark, _), each in wanted.items()}
    ((rows, entry, box, password, quotient),) = values(found, "careful")
    assert "would use it up" in rows and "ZeroDivisionError" in quotient and "hunter2" not in password
    assert (entry, box, len(found.sightings["hot"].samples), found.losses) == ("[]", "Box(done=True)", 20, ())
    assert output == observe(root, [], python, "app.py")[1] and "TypeError" in output


WORK = {"work.py": "def work(n):\n    return n * 2  # work\n"}
CHILDREN = """
    import concurrent.futures, multiprocessing, os, subprocess, sys
    from work import work
    if __name__ == "__main__":
        for method in ("fork", "spawn", "forkserver"):
            with multiprocessing.get_context(method).Pool(1) as pool:
                pool.map(work, [1, 2])
        with concurrent.futures.ProcessPoolExecutor(1) as pool:
            pool.submit(work, 3).result()
        subprocess.run([sys.executable, "-c", "import work; work.work(4)"], env={"PYTHONPATH": "."}, check=True)
        subprocess.run(["true"], preexec_fn=os.getpid)
        work(5)
"""


@pytest.mark.parametrize("python", PYTHONS[1:])
def test_children_are_followed_and_their_ordinary_ends_are_no_loss(tmp_path, python):
    root = write(tmp_path, WORK | {"main.py": CHILDREN})
    found, output = observe(root, [at(root, "work.py", "work", "n > 2", "n")], require(python), "-m", "main")
    assert (counts(found), found.losses, output) == ({"work": (9, 3)}, (), "")
    assert values(found, "work") == [["3"], ["4"], ["5"]]
    assert not list(root.rglob("work*.pyc"))


@pytest.mark.parametrize(
    ("code", "loss"),
    [
        ("os._exit(0)", "no end marker"),
        ("os.kill(os.getpid(), 9)", "no end marker"),
        ("os.fork() and os.wait() or os._exit(0)", "no end marker"),
        ("[os.remove(each) for each in glob.glob(os.environ['_SLEUTH_PROBES'][:-9] + '*.stream')]", "a gap"),
        ("os.system(sys.executable + ' -' + 'I -c pass')", "could not be entered"),
        ("os.system('PYTHON' + 'PATH=. python -c pass')", "could not be entered"),
    ],
)
def test_what_may_have_been_missed_is_a_loss(tmp_path, code, loss):
    root = write(tmp_path, WORK)
    line = f"import glob, os, sys, work; work.work(1); {code}"
    found, _ = observe(root, [at(root, "work.py", "work")], PYTHON, "-c", line)
    assert counts(found) == {"work": (1, 1)} and loss in found.losses[0]


def test_code_that_ran_without_its_probes_is_an_error_and_a_file_that_never_ran_is_not(tmp_path):
    files = {"src/shop/__init__.py": "", "src/shop/work.py": WORK["work.py"], "lazy.py": "x = 1  # lazy\n"}
    files |= {"site/shop/__init__.py": "", "site/shop/work.py": "def work(n): pass\n", "kept.py": "y = 1  # kept\n"}
    main = "import shop.work, marshal  # main\nexec(marshal.loads(open('kept.bin', 'rb').read()[16:]))\n"
    root = write(tmp_path, files | {"main.py": main})
    probes = [at(root, f"{each}.py", each.rpartition("/")[2]) for each in ("main", "lazy", "kept", "src/shop/work")]
    line = "python -c \"import py_compile as p; p.compile('kept.py', 'kept.bin')\"; PYTHONPATH=site python main.py"
    found, _ = observe(root, probes, "sh", "-c", line)
    assert counts(found) == {
        "main": (1, 1),
        "lazy": (0, 0),
        "kept": "kept.py was loaded in a way that leaves probes out",
        "work": "the command ran site/shop/work.py, a copy of src/shop/work.py, which has no probes",
    }
    assert "no Python process" in counts(observe(root, probes[:1], "true")[0])["main"]


def test_pytest_with_workers_and_coverage_neither_reads_nor_leaves_a_cache(tmp_path):
    test = "from work import work\ndef test_it():\n    n = 2\n    assert work(n) == 5  # assert\n"
    root = write(tmp_path, WORK | {"test_work.py": test})
    before = shell("python -m pytest -q", root, {"PYTHONDONTWRITEBYTECODE": ""}).stdout
    cached = {each: each.read_bytes() for each in root.rglob("*.pyc")}
    probes = [at(root, "work.py", "work"), at(root, "test_work.py", "assert", "n == 2")]
    options = "-q -p xdist.plugin -p pytest_cov.plugin -n1 --cov=work".split()
    found, output = observe(root, probes, PYTHON, "-m", "pytest", *options)
    assert (counts(found), found.losses) == ({"work": (1, 1), "assert": (1, 1)}, ())
    assert "100%" in output.partition("TOTAL")[2]
    assert [each for each in before.split("\n") if each[:1] in "E>" and each not in output] == []
    assert len(cached) == 2 and cached == {each: each.read_bytes() for each in root.rglob("*.pyc")}


def test_a_runaway_recursion_fails_where_it_did(tmp_path):
    root = write(tmp_path, {"deep.py": "def down(n):\n    n += 1  # down\n    return down(n)\n"})
    found, output = observe(root, [at(root, "deep.py", "down", "n == 3")], PYTHON, "-c", "import deep; deep.down(0)")
    assert output == observe(root, [], PYTHON, "-c", "import deep; deep.down(0)")[1]
    assert (found.sightings["down"].held, found.sightings["down"].error) == (1, None)


@pytest.mark.parametrize(("path", "is_lost"), [("fine", False), ("die", True)])
def test_a_service_is_lost_only_if_it_dies_by_itself(tmp_path, path, is_lost):
    server = """
        import os, signal, socket, sys
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
        while True:
            peer = listener.accept()[0]
            word = peer.recv(9)
            word == b"die" and os._exit(1)  # request
            peer.close()
    """
    root = write(tmp_path, {"server.py": server})
    client = f"import socket; s = socket.create_connection(('127.0.0.1', {{port}})); s.send(b'{path}'); s.recv(1)"
    probes = [at(root, "server.py", "request", "word")]
    serve = {"serve": "PYTHONPATH=. python server.py {port}", "ready": "tcp://127.0.0.1:{port}"}
    found, _ = observe(root, probes, PYTHON, "-c", client, **serve)
    assert (found.sightings["request"].held, bool(found.losses)) == (1, is_lost)


def test_problems_are_found_without_running_anything(tmp_path):
    source = '\ufeff"""Doc."""\r\nx = [\r\n    1,\r\n]\r\n\r\nif x:\r\n    pass\r\nelse:\r\n    pass'.encode()
    repository = Repository(write(tmp_path, {"src/a.py": source, "main.go": "package main\n"}))

    def problem(path="src/a.py", line=2, when=None):
        return problems([Probe(name="p", path=path, line=line, when=when)], repository).get("p", "")

    assert [problem(line=each)[-4:] for each in (1, 2, 4, 5, 8)] == ["is 2", "", "is 2", "is 6", "is 9"]
    assert "has 9 lines" in problem(line=10) and "has src/a.py" in problem("a.py")
    assert "not Python" in problem("main.go", 1)
    assert all("assigns" in problem(when=each) for each in ("x = 1", "(y := 1)", "x += 1", "[1 for x[0] in x]"))
    assert all("calls" in problem(when=each) for each in ("x.pop()", "setattr(x, 'a', 1)", "next(x)", "locals()"))
    assert all("not an expression" in problem(when=each) for each in ("", "x ==", "x) or (y"))
    assert [problem(when=each) for each in ("x == 1", "sorted(x, key=len)", " '=' in x")] == [""] * 3


def test_preflight_tries_the_commands_own_interpreter(tmp_path):
    root = write(tmp_path, WORK | {"old/python": "#!/bin/sh\n"})
    (root / "old/python").chmod(0o755)
    with Lab.opened(Repository(root), Conditions()) as lab:
        commands = [(PYTHON, "work.py"), (PYTHON, "-u", "-I", "work.py"), (str(root / "old/python"), "work.py")]
        clauses = [preflight([at(root, "work.py", "work")], Recipe(command=each), lab, lab.site) for each in commands]
    assert clauses[0] is None and "ignores PYTHONPATH" in clauses[1] and "was not captured" in clauses[2]

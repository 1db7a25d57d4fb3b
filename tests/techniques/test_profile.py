"""`profile` on one run. Planted costs are mostly sleeps, which take no processor time and outlast any load."""

import json
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import commit, git, missing, require, require_node_packages, shell, write

from sleuth.codebase.home import home_of
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.render.profile import render_profile
from sleuth.render.view import View
from sleuth.techniques.profile import recording
from sleuth.techniques.profile.charging import charge
from sleuth.techniques.profile.model import Measure, ProfileOptions
from sleuth.techniques.profile.project import Project
from sleuth.techniques.profile.samples import SampledFrame, Thread
from sleuth.techniques.profile.spy import find_py_spy
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import DEFAULT_TIMEOUT, Recipe
from sleuth.workflows.doctor import doctor
from sleuth.workflows.profile import profile

SHOP = """
    import asyncio, os, select, threading, time

    class Rates:
        def fetch(self):
            token = "ghp_abcdefghijklmnopqrstuvwxyz0123456789"
            select.select([], [], [], 0.6)

    def in_thread():
        time.sleep(0.15)

    def in_child():
        time.sleep(0.15)

    async def awaited():
        await asyncio.sleep(0.15)

    def heartbeat():
        while True:
            time.sleep(0.05)

    def report():
        if not os.fork():
            in_child()
            os._exit(0)
        threading.Thread(target=heartbeat, daemon=True).start()
        Rates().fetch()
        thread = threading.Thread(target=in_thread)
        thread.start()
        thread.join()
        asyncio.run(awaited())
        os.wait()
"""
HANG = "import time\ndef stuck():\n    open('started', 'w').close()\n    time.sleep(600)\nstuck()\n"


def profiled(root, *command, timeout=DEFAULT_TIMEOUT, **options):
    return profile(Recipe(command=command, timeout=timeout), Repository(root), Conditions(), ProfileOptions(**options))


def by_name(report):
    return {each.symbol: each for each in report.suspects}


@pytest.fixture
def without_py_spy(monkeypatch):
    monkeypatch.setattr(recording, "find_py_spy", lambda: None)


def assert_speedscope(file, unit):
    """The constraints of speedscope's file-format-spec.ts. Gives the frames' names."""
    document = json.loads(file.read_text())
    frames = document["shared"]["frames"]
    assert document["$schema"] == "https://www.speedscope.app/file-format-schema.json"
    assert all(isinstance(each["name"], str) and set(each) <= {"name", "file", "line", "col"} for each in frames)
    assert document["profiles"]
    for each in document["profiles"]:
        assert set(each) == {"type", "name", "unit", "startValue", "endValue", "samples", "weights"}
        assert (each["type"], each["unit"]) == ("sampled", unit)
        assert len(each["samples"]) == len(each["weights"])
        assert each["endValue"] - each["startValue"] == pytest.approx(sum(each["weights"]))
        assert all(0 <= number < len(frames) for stack in each["samples"] for number in stack)
    return {each["name"] for each in frames}


def assert_shop(report):
    found, first = by_name(report), report.suspects[0]
    assert (first.path, first.symbol, first.start, first.end, first.line) == ("shop.py", "Rates.fetch", 4, 6, 6)
    assert {"in_thread", "in_child", "awaited"} <= set(found)
    assert "heartbeat" not in found
    assert "asyncio.tasks.sleep at line 15" in found["awaited"].reason
    assert "ghp_abc" not in repr(report)


def test_py_spy_behind_a_shell_and_pytest(tmp_path, monkeypatch):
    if not find_py_spy():
        missing("py-spy")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    test = "import shop\ndef test_report():\n    shop.report()\n    assert 1 == 2\n"
    commit(tmp_path, "Start", {"shop.py": SHOP, "tests/test_shop.py": test, ".gitignore": "__pycache__\n"})
    report = profiled(tmp_path, "sh", "-c", f"PYTHONPATH=. {sys.executable} -m pytest -q", top=9)
    assert_shop(report)
    assert report.profilers == ("py-spy",) or any("could not attach" in each for each in report.notes)
    assert any("The command failed" in each and "1 == 2" in each for each in report.notes)
    assert "Rates.fetch" in assert_speedscope(tmp_path / report.speedscope, "seconds")
    assert git(tmp_path, "status", "--porcelain") == ""
    assert {each.name: each.health for each in doctor(Repository(tmp_path)).checks}["py-spy"] == "ok"


@pytest.mark.parametrize("python", ["python3.8", "python3.13"])
def test_without_py_spy(tmp_path, without_py_spy, python):
    write(tmp_path, {"shop.py": SHOP, "main.py": "import shop\nshop.report()\n", "json.py": "raise SystemExit(9)"})
    if shell(f"{python} -V", None).returncode:
        missing(python)
    report = profiled(tmp_path, python, "main.py", top=9, output=tmp_path / "out.json")
    assert_shop(report)
    assert "cProfile" in report.profilers
    assert "time.sleep at line 12" in by_name(report)["in_child"].reason
    assert "in_child" in assert_speedscope(tmp_path / "out.json", "seconds")
    assert not (tmp_path / ".sleuth").exists()
    rows = render_profile(report, View(width=80)).split("\n")
    assert len(rows) <= 24
    assert "   6 │ select.select([], [], [], 0.6)" in rows
    assert " > 6 │ " in render_profile(report, View(full=True))


def test_a_refused_py_spy_gives_way_and_callbacks_count_for_themselves(tmp_path, monkeypatch):
    script = """
        import time
        def key(each):
            time.sleep(0.03)
            return each
        def order():
            return sorted(range(10), key=key)
        order()
    """
    write(tmp_path, {"main.py": script, "spy": "#!/bin/sh\necho Permission Denied >&2\nexit 1\n"})
    (tmp_path / "spy").chmod(0o755)
    monkeypatch.setattr(recording, "find_py_spy", lambda: str(tmp_path / "spy"))
    report = profiled(tmp_path, sys.executable, "main.py")
    key, order = report.suspects[:2]
    assert (key.symbol, key.calls, key.confidence, order.symbol, order.line) == ("key", 10, "HIGH", "order", 6)
    assert order.amount < key.amount / 3
    assert "py-spy could not attach (Permission Denied), so cProfile was used." in report.notes


def test_waiting_counts_unless_a_child_was_running_the_projects_code(tmp_path):
    project = Project(Repository(write(tmp_path, {"app.py": "def start():\n    run()\ndef work():\n    pass\n"})))
    start, work = (SampledFrame("", str(tmp_path / "app.py"), line, line) for line in (2, 4))
    waiting = Thread(
        "parent", {(start, SampledFrame("wait", "/usr/lib/python3.11/subprocess.py", 1)): 3}, lineage="1/2/"
    )
    for lineage, seconds in (("1/2/4/", 1), ("1/3/", 3)):
        own = charge([waiting, Thread("other", {(work,): 2}, lineage=lineage)], project, with_imports=False).own()
        assert {each.name: amount for each, amount in own.items()} == pytest.approx({"start": seconds, "work": 2})


def test_callbacks_of_one_name_stay_apart_and_are_matched_across_versions(tmp_path):
    routes = [f"app.get('/{name}', () => {{\n  work();\n}});\n" for name in ("cart", "rates")]

    def handlers(folder, texts):
        project = Project(Repository(write(tmp_path / folder, {"app.js": "".join(texts)})))
        return [
            project.function_at(SampledFrame("(anonymous)", str(tmp_path / folder / "app.js"), line)) for line in (1, 4)
        ]

    cart, rates = handlers("before", routes)
    assert cart != rates
    assert handlers("after", reversed(routes)) == [rates, cart]


def test_imports_are_set_aside_and_an_installed_copy_is_the_projects(tmp_path, without_py_spy):
    work = "import time\nimport heavy\ndef work():\n    time.sleep(0.2)\n"
    installed = {"env/site-packages/app/core.py": work, "env/site-packages/heavy.py": "import time\ntime.sleep(0.4)"}
    write(tmp_path, {"src/app/core.py": work, **installed})
    command = ("env", "PYTHONPATH=env/site-packages", sys.executable, "-c", "import app.core; app.core.work()")
    report = profiled(tmp_path, *command)
    assert (report.suspects[0].path, report.suspects[0].symbol) == ("src/app/core.py", "work")
    assert any(each.startswith("Imports took") and "src/app/core.py" in each for each in report.notes)


def test_memory_at_a_short_peak_and_at_the_end(tmp_path):
    script = """
        import json
        KEPT = []
        def burst():
            rows = [bytes(100_000) for _ in range(200)]
            return len(rows)
        def leak():
            for _ in range(50):
                KEPT.append(json.loads('"' + "x" * 100_000 + '"'))
        burst()
        leak()
    """
    report = profiled(write(tmp_path, {"main.py": script}), sys.executable, "main.py", measure=Measure.MEMORY)
    burst, leak = report.suspects[:2]
    assert (burst.symbol, burst.line, leak.symbol, leak.line) == ("burst", 4, "leak", 8)
    assert (burst.amount, leak.amount) == (pytest.approx(20e6, rel=0.1), pytest.approx(5e6, rel=0.1))
    assert "freed by the end" in burst.reason
    assert leak.reason == "5.0 MB still held at the end · allocated at line 8 in json"
    assert "burst:4" in assert_speedscope(tmp_path / report.speedscope, "bytes")


@pytest.mark.parametrize("language", ["python", "node"])
def test_a_hang_gives_the_profile_so_far(tmp_path, without_py_spy, language):
    write(tmp_path, {"main.py": HANG, "main.js": "function stuck() {\n  for (;;);\n}\nstuck();\n"})
    command = (sys.executable, "main.py") if language == "python" else (require("node"), "main.js")
    report = profiled(tmp_path, *command, timeout=2)
    assert report.suspects[0].symbol == "stuck"
    assert "still running after 2 s" in report.notes[0]


def test_an_interrupt_gives_the_profile_so_far(tmp_path):
    write(tmp_path, {"main.py": HANG})
    command = [sys.executable, "-m", "sleuth", "profile", "--json", "--", sys.executable, "main.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
        while not (tmp_path / "started").exists() and child.poll() is None:
            time.sleep(0.05)
        time.sleep(0.5)
        child.send_signal(signal.SIGTERM)
        result = json.loads(child.communicate()[0])
    assert (child.returncode, result["ending"]) == (130, "interrupted")
    assert {"path": "main.py", "symbol": "stuck", "start": 2, "end": 4}.items() <= result["suspects"][0].items()


def test_typescript_behind_npm_and_vitest(tmp_path):
    require("npm")
    require_node_packages(tmp_path, "vitest")
    source = """
        interface Row {
          id: number;
        }

        export class Store {
          load(rows: Row[]): void {
            Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
          }
        }

        export async function pause(): Promise<void> {
          await new Promise((resolve) => setTimeout(resolve, 250));
        }
    """
    test = "import { Store, pause } from './store';\ntest('a', async () => { new Store().load([]); await pause(); });"
    script = json.dumps({"scripts": {"test": "NODE_OPTIONS=--no-warnings vitest run --globals"}})
    write(tmp_path, {"store.ts": source, "store.test.ts": test, "package.json": script})
    report = profiled(tmp_path, "npm", "test", top=9)
    first, pause = report.suspects[0], by_name(report)["pause"]
    assert (first.path, first.symbol, first.start, first.end) == ("store.ts", "Store.load", 6, 8)
    assert "setTimeout at line 12" in pause.reason
    assert pause.amount > 0.1
    assert not report.notes or "failed" not in report.notes[0]


def test_a_node_worker_that_is_terminated(tmp_path):
    script = """
        const { Worker, isMainThread, parentPort } = require('node:worker_threads');
        function work() {
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
        }
        if (isMainThread) {
          const worker = new Worker(__filename).on('message', () => worker.terminate());
        } else {
          work();
          parentPort.on('message', () => {}).postMessage('done');
        }
    """
    report = profiled(write(tmp_path, {"main.js": script}), require("node"), "main.js")
    assert report.suspects[0].symbol == "work"


@pytest.mark.parametrize(
    ("command", "options", "code", "advice"),
    [
        (("env", "A=1", "go", "test"), {}, "unsupported-language", "go tool pprof"),
        (("true",), {}, "unsupported-language", "sleuth bisect --slower-than"),
        (("sh", "-c", "exit 3"), {}, "nothing-profiled", "status 3"),
        (("node", "main.js"), {"measure": Measure.MEMORY}, "unsupported-language", "--heap-prof"),
        (("true",), {"output": "notes.txt"}, "bad-output", "no speedscope file"),
        (("true",), {"output": "absent/out.json"}, "bad-output", "cannot be written"),
        (("true",), {"good": "HEAD"}, "no-history", "git"),
    ],
)
def test_refusals(tmp_path, command, options, code, advice):
    write(tmp_path, {"notes.txt": "mine"})
    with pytest.raises(SleuthError) as raised:
        profiled(tmp_path, *command, **{k: tmp_path / v if k == "output" else v for k, v in options.items()})
    assert raised.value.code == code
    assert advice in str(raised.value)
    assert [each.name for each in tmp_path.iterdir()] == ["notes.txt"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_home_folder_gives_way_to_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SLEUTH_CACHE_DIR", str(tmp_path / "cache"))
    root = write(tmp_path / "project", {"kept/file": ""})
    assert home_of(root, "profiles") == root / ".sleuth" / "profiles"
    shutil.rmtree(root / ".sleuth")
    (root / ".sleuth").symlink_to(root / "kept")
    assert home_of(root, "profiles").is_relative_to(tmp_path / "cache")
    assert [each.name for each in (root / "kept").iterdir()] == ["file"]
    (root / ".sleuth").unlink()
    (root / ".sleuth").touch()  # Unlike a read-only folder, this stops root too.
    assert home_of(root).is_relative_to(tmp_path / "cache")
    monkeypatch.setenv("SLEUTH_CACHE_DIR", str(root / ".sleuth" / "cache"))
    with pytest.raises(SleuthError, match="SLEUTH_CACHE_DIR"):
        home_of(root)

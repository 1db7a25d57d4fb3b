"""Each helper, in its own runtime, against the real sink."""

import os
import socket
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from sinks import sink_in_thread
from support import require, require_node_packages, write

from sleuth.probes.written import is_helper, losses
from sleuth.probes.written.helper import FILES, helper_text


@pytest.fixture(scope="module")
def sink(tmp_path_factory):
    with sink_in_thread(tmp_path_factory.mktemp("sink"), port=0) as client:
        yield client


@pytest.fixture
def closed_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


def run(folder, address, *command, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith("SLEUTH_")} | variables
    env |= {"SLEUTH_SINK": address} if address else {}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=240)


def address_of(sink, name):
    return f"http://127.0.0.1:{sink.port}/run/{name}"


def tagged(sink, name, tag):
    return [each.attributes for each in sink.events(run=name, tag=tag)]


def proxies(address):
    return {"http_proxy": address, "HTTP_PROXY": address, "no_proxy": "", "NO_PROXY": "", "NODE_USE_ENV_PROXY": "1"}


def test_a_helper_is_known_however_it_was_saved():
    for language, name in FILES.items():
        text = helper_text(language, "cart")
        assert is_helper(name, text.encode())
        assert is_helper(name, text.replace("\n", "\r\n").encode("utf-16"))
        assert not is_helper(name, text.replace("500", "501").encode())


PYTHON = """
    import os, sys, threading
    from diag import diag

    class Lazy:
        def __init__(self): self.total = 3
        def __repr__(self): print("repr ran")

    rows, loop = iter([1, 2]), []
    loop.append(loop)
    diag("H1", "é", {"lazy": Lazy(), "rows": rows, "loop": loop, "nan": float("nan"), "big": 10**5000, 1: b"x"})
    threads = [threading.Thread(target=lambda: [diag("H2", "t") for _ in range(5)]) for _ in range(4)]
    [each.start() for each in threads], [each.join() for each in threads]
    if not os.fork():
        diag("H3", "child")
        os._exit(0)
    os.wait()
    print(list(rows), threading.active_count(), flush=True)
    if sys.argv[1:]:
        os._exit(0)
"""


def test_python(sink, tmp_path, closed_port):
    write(tmp_path, {"diag.py": helper_text("python").encode(), "app.py": PYTHON})
    for address in (address_of(sink, "py"), None, closed_port, "nonsense"):
        done = run(tmp_path, address, sys.executable, "-S", "app.py", **proxies(closed_port))
        assert (done.returncode, done.stdout, done.stderr) == (0, "[1, 2] 1\n", "")
    [first] = tagged(sink, "py", "H1")
    assert (first["lazy.total"], first["rows"], first["nan"]) == (3, "<list_iterator>", "nan")
    assert len(tagged(sink, "py", "H2")) == 20
    assert tagged(sink, "py", "H3")[0]["diag.stream"] != first["diag.stream"]
    assert losses(sink.events(run="py")) == ()
    run(tmp_path, address_of(sink, "cut"), sys.executable, "-S", "app.py", "hard")
    assert ["no end marker" in each for each in losses(sink.events(run="cut"))] == [True]


def test_an_event_that_the_sink_refuses_leaves_the_stream_without_an_end(sink, tmp_path):
    script = 'from diag import diag\ndiag("H1", "m")\ndiag("H1", "x" * 17_000_000)\n'
    write(tmp_path, {"diag.py": helper_text("python").encode(), "app.py": script})
    assert run(tmp_path, address_of(sink, "big"), sys.executable, "-S", "app.py").returncode == 0
    assert "no end marker" in losses(sink.events(run="big"))[-1]


NODE = """
    import { Worker } from "node:worker_threads";
    import { diag } from "./diag.cjs";
    const loop = { get lazy() { console.log("getter ran"); }, big: 5n, map: new Map([["k", 1]]) };
    loop.loop = loop;
    diag("H1", "é", loop);
    new Worker('require("./diag.cjs").diag("H2", "worker")', { eval: true }).on("exit", () => {
      diag("H3", "last");
      console.log("done");
      if (process.argv[2]) process.kill(process.pid, "SIGKILL");
    });
"""


def test_node(sink, tmp_path, closed_port):
    node = require("node")
    write(tmp_path, {"diag.cjs": helper_text("node").encode(), "app.mjs": NODE})
    for address in (None, closed_port):
        done = run(tmp_path, address, node, "app.mjs")
        assert (done.returncode, done.stdout, done.stderr) == (0, "done\n", "")
    assert run(tmp_path, address_of(sink, "js"), node, "app.mjs", "kill", **proxies(closed_port)).returncode == -9
    [first] = tagged(sink, "js", "H1")
    assert (first["lazy"], first["big"], first["map.k"]) == ("<getter>", "5", 1)
    assert len(tagged(sink, "js", "H2")) == len(tagged(sink, "js", "H3")) == 1
    assert losses(sink.events(run="js")) == ()


def test_node_under_jest_with_fake_timers(sink, tmp_path):
    require_node_packages(tmp_path, "jest")
    test = 'const { diag } = require("./diag.cjs");\ntest("a", () => { jest.useFakeTimers(); diag("H1", "", {a: 1}) })'
    write(
        tmp_path,
        {"diag.cjs": helper_text("node").encode(), "a.test.js": test, "package.json": '{"jest": {"transform": {}}}'},
    )
    done = run(tmp_path, address_of(sink, "jest"), "node_modules/.bin/jest")
    assert done.returncode == 0, done.stderr
    assert [each["a"] for each in tagged(sink, "jest", "H1")] == [1]
    assert losses(sink.events(run="jest")) == ()


GO = """
    package main

    import "sync"

    type node struct { total int; next *node }

    func main() {
        loop := &node{total: 3}
        loop.next = loop
        diag("H1", "é", map[string]any{"loop": loop, "c": make(chan int)})
        var group sync.WaitGroup
        for i := 0; i < 10; i++ {
            group.Add(1)
            go func() { diag("H2", "t", nil); group.Done() }()
        }
        group.Wait()
        panic("planted")
    }
"""


def test_go_ends_its_stream_though_it_panics(sink, tmp_path, closed_port):
    write(tmp_path, {"diag.go": helper_text("go").encode(), "main.go": GO, "go.mod": "module app\n\ngo 1.18\n"})
    built = run(tmp_path, None, require("go"), "build", "-buildvcs=false", "-o", "app")
    assert built.returncode == 0, built.stderr
    for address in (address_of(sink, "go"), None, closed_port):
        assert run(tmp_path, address, "./app", **proxies(closed_port)).stderr.startswith("panic: planted")
    assert [(each["loop.total"], each["c"]) for each in tagged(sink, "go", "H1")] == [(3, "<chan int>")]
    assert len(tagged(sink, "go", "H2")) == 10
    assert losses(sink.events(run="go")) == ()


PAGE = """
    <script src="diag.js"></script>
    <script>diag("H1", "classic", { a: { b: 1 }, body: document.documentElement });</script>
    <script type="module">import "./diag.js"; diag("H2", "module"); document.title = "finished";</script>
"""


def test_browser(sink, tmp_path):
    chromium = require("chromium")
    write(tmp_path, {"diag.js": helper_text("browser").encode(), "index.html": PAGE})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/?SLEUTH_SINK=http://127.0.0.1:{sink.port}&SLEUTH_RUN_ID=page"
        flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --no-proxy-server --dump-dom"
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        done = run(tmp_path, None, chromium, *flags.split(), offline, f"--user-data-dir={tmp_path}/profile", url)
        server.shutdown()
    assert "<title>finished</title>" in done.stdout
    assert [each["a.b"] for each in tagged(sink, "page", "H1")] == [1]
    assert len(tagged(sink, "page", "H2")) == 1
    assert losses(sink.events(run="page")) == ()

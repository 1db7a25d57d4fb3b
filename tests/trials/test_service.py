"""--serve and --ready, with real servers on loopback."""

import json
import shlex
import socket
import sys

import pytest
import support
from preloaded import sleuth, sleuth_json
from services import ORDER, READY, shop
from support import require, require_node_packages, shell, write

from sleuth.errors import SleuthError
from sleuth.process.family import is_alive
from sleuth.trials.expectation import first_difference
from sleuth.trials.recipe import Recipe

SERVER = """
    import http.server, os, sys

    def answer(path):
        return {"/": "up", "/zone": os.environ.get("ZONE", "home")}[path]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            if "NOISY" in os.environ:
                try:
                    open("logo.png")
                except OSError:
                    __import__("traceback").print_exc()
            self.end_headers()
            if self.path == "/die":
                os._exit(3)
            self.wfile.write(answer(self.path).encode())

    server = http.server.HTTPServer(("127.0.0.1", int(os.environ.get("PORT") or sys.argv[1])), Handler)
    open("pid", "w").write(str(os.getpid()))
    if "FORK" in os.environ and os.fork():
        os.wait()
    server.serve_forever()
"""
SERVE = ("--serve", f"{sys.executable} server.py", "--ready", "http://127.0.0.1:{port}/")


def get(path):
    return ("--", require("curl"), "-s", "--noproxy", "*", f"http://127.0.0.1:{{port}}{path}")


@pytest.fixture
def root(tmp_path):
    return write(tmp_path, {"server.py": SERVER})


@pytest.mark.parametrize("framework", ["flask", "express"])
def test_a_wrong_total_is_ranked_and_bisected(tmp_path, framework):
    serve, path, culprit = shop(tmp_path, framework)
    words = ("--serve", serve, "--ready", READY, "--expected", "order.json", "--", *ORDER)
    done = sleuth("run", "--json", "--top", 20, *words, cwd=tmp_path)
    report = json.loads(done.stdout)
    names = [each["symbol"] for each in report["suspects"]]
    assert (done.returncode, report["reproduction"]["symptom"]) == (1, "in its output, total: 115 should be total: 95")
    assert "payable" in names[:3]
    assert names.index("identify") > names.index("zone")
    found = sleuth_json("bisect", "--deterministic", *words, cwd=tmp_path)["culprit"]
    assert (found["commit"], [each["path"] for each in found["hunks"]]) == (culprit, [path])


@pytest.mark.parametrize("env", [{}, {"FORK": "1"}])
def test_an_error_that_only_the_service_prints_is_the_failure(root, env):
    done = sleuth("run", "--json", *SERVE, *get("/cart"), cwd=root, env=env)
    report = json.loads(done.stdout)
    assert (done.returncode, [each["error_type"] for each in report["failures"]]) == (1, ["KeyError"])
    assert report["suspects"][0]["symbol"] == "answer" and "executed" in report["suspects"][0]["reason"]
    assert shell(f"kill -0 {(root / 'pid').read_text()}", root).returncode


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process's variables")
def test_a_service_that_outlives_a_kill_is_ended_by_the_next_run(root, tmp_path_factory):
    env = {"TMPDIR": str(tmp_path_factory.mktemp("temporary"))}
    assert support.sleuth("run", *SERVE, "--", "sh", "-c", "kill -9 $PPID", cwd=root, env=env).returncode == -9
    left = int((root / "pid").read_text())
    assert is_alive(left)
    support.sleuth("run", *SERVE, "--", "true", cwd=root, env=env)
    assert not is_alive(left)


def test_a_service_may_clean_up_even_when_sleuth_runs_in_the_background(root):
    write(
        root,
        {"server.py": SERVER.replace("import http", "import atexit; atexit.register(open, 'ended', 'w'); import http")},
    )
    assert shell(f"trap '' INT; sleuth run {shlex.join(SERVE)} -- true", root).returncode == 0
    assert (root / "ended").exists()


def test_what_passes_and_what_fails(root):
    def status(*words):
        return sleuth("run", *SERVE, *words, cwd=root).returncode

    assert status(*get("/zone")) == 0
    assert status(*get("/die")) == 1
    assert status("--fails-if", "KeyError", *get("/cart")) == 1
    assert status("--fails-if", "GET", *get("/zone")) == 0


def test_an_error_that_good_requests_print_too_is_not_the_failure(root):
    assert sleuth("run", *SERVE, *get("/zone"), cwd=root, env={"NOISY": "1"}).returncode == 0
    report = sleuth_json("run", *SERVE, *get("/cart"), cwd=root, env={"NOISY": "1"})
    assert [each["error_type"] for each in report["failures"]] == ["KeyError"]
    assert any("logo.png" in each for each in report["notes"])


def test_a_service_that_does_not_start_is_diagnosed_and_is_no_evidence(root):
    write(root, {"server.py": "def start():\n    import missing_part\n\nstart()\n"})
    done = sleuth("run", "--json", *SERVE, "--", "touch", "ran", cwd=root)
    report = json.loads(done.stdout)
    assert (done.returncode, report["reproduction"]["verdict"]) == (125, "nothing-ran")
    assert report["failures"][0]["origin"] == {"path": "server.py", "line": 2} and not (root / "ran").exists()
    report = sleuth_json("run", "--serve", "sleep 60 # {port}", "--timeout", 0.3, "--", "true", cwd=root)
    assert "did not answer" in report["reproduction"]["symptom"]


def test_another_server_on_the_port_is_never_tested_in_its_place(root):
    with socket.create_server(("127.0.0.1", 0)) as other:
        ready = f"tcp://127.0.0.1:{other.getsockname()[1]}"
        report = sleuth_json("run", "--serve", "true", "--ready", ready, "--", "true", cwd=root)
    assert report["error"]["code"] == "port-in-use"


def test_a_profile_leaves_the_start_of_the_service_out(root):
    slow = "def warm():\n        time.sleep(0.6)\n\n    warm()\n\n"
    slow += "    def answer(path):\n        time.sleep(0.3 * (path != '/'))\n"
    write(root, {"server.py": SERVER.replace("os, sys", "os, sys, time").replace("def answer(path):\n", slow)})
    names = [each["symbol"] for each in sleuth_json("profile", *SERVE, *get("/zone"), cwd=root)["suspects"]]
    assert names[0] == "answer" and "warm" not in names


def test_logs_that_a_node_sdk_holds_back_arrive_before_the_service_is_stopped(tmp_path):
    require_node_packages(tmp_path, "vitest")
    server = """
        const Sentry = require('@sentry/node');
        Sentry.init({ enableLogs: true, defaultIntegrations: false });
        require('node:http').createServer((request, response) => {
          Sentry.logger.debug(`asked for ${request.url}`);
          response.end();
        }).listen(process.env.PORT, '127.0.0.1');
    """
    write(tmp_path, {"server.js": server, "package.json": '{"dependencies": {"@sentry/node": "*"}}'})
    sleuth("run", "--capture", "--serve", "node server.js", *get("/cart"), cwd=tmp_path)
    assert sleuth_json("logs", "--text", "/cart", cwd=tmp_path)["total"] == 1


def test_a_variable_under_test_reaches_the_service_and_the_command_that_shows_it_works(root):
    write(root, {"a.env": "ZONE=home\n", "b.env": "ZONE=abroad\n"})
    report = sleuth_json("env", "a.env", "b.env", *SERVE, "--fails-if", "abroad", *get("/zone"), cwd=root)
    assert "ZONE" in report["summary"]
    assert "matches --fails-if: abroad" in shell(report["next"]["command"], root).stdout


@pytest.mark.parametrize(
    "options",
    [
        {"ready": "http://a/"},
        {"serve": "x"},
        *({"serve": "x", "ready": each} for each in ("a:80", "tcp://a", "http://a:x")),
    ],
)
def test_options_that_make_no_service_are_refused(options):
    with pytest.raises(SleuthError, match=r"--serve|--ready"):
        Recipe(command=("true",), **options)


@pytest.mark.parametrize(
    ("actual", "clause"),
    [
        ('{"a": [1, {"b": 3}]}', "in its output, a[1].b: 3 should be a[1].b: 2"),
        ('{"a": [1]}', 'in its output, a[1]: missing should be a[1]: {"b": 2}'),
        ("oops", 'line 1 of its output is "oops", and should be "{"a": [1, {"b": 2}]}"'),
        ('{"a": [1, {"b": 2}]}\n', None),
    ],
)
def test_a_difference_in_json_names_the_field(actual, clause):
    assert first_difference('{"a": [1, {"b": 2}]}', actual) == clause

"""The warm Vitest daemon: it gives what a cold run would, and outlives whatever happens to one."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from ledgers import (
    DOZEN,
    NEWEST,
    OLDEST,
    VITEST,
    VITEST_RUN,
    Trials,
    browser_config,
    open_ledger,
    open_project,
    plant,
    posix_only,
)
from preloaded import sleuth, sleuth_json
from shops import edit
from support import NODE_MODULES, commit, git, require, write

from sleuth.codebase.repository import Repository
from sleuth.process import family
from sleuth.trials.daemon import control
from sleuth.trials.daemon.home import Home
from sleuth.trials.environment import site_in

pytestmark = posix_only

NAME = "a.test.js > t"
SMALL = VITEST | {
    "a.test.js": "import { value } from './value';\ntest('t', () => expect(value).toBe(1));",
    "value.ts": "export const value = 1;",
}


@pytest.fixture
def runtime(monkeypatch):
    """Short enough for a socket's path, which pytest's folders are not."""
    folder = Path(tempfile.mkdtemp(prefix="run")).resolve()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def root(tmp_path, runtime):
    yield tmp_path / "project"
    control.stop(tmp_path / "project")


def daemon(root, action, *options):
    return sleuth_json("daemon", action, *options, cwd=root)["daemons"][0]


def warm(root, command=VITEST_RUN, **options):
    assert daemon(root, "start")["state"] == "running"
    same = {"PYTEST_CURRENT_TEST": os.environ["PYTEST_CURRENT_TEST"]}
    return Trials(root, root.parent / "runs", command, same, **options)


def outcome(trials, name=NAME):
    record = trials.only(name)
    result = record.listing.results.get(name) if record.listing else None
    assert (record.finished.status == 0) == (result == "passed"), record.finished.output.decode()
    return result


def counts(root):
    found = control.status(root)
    return found.runs, found.loads


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    state = subprocess.run([require("ps"), "-o", "stat=", "-p", str(pid)], capture_output=True).stdout.strip()
    return not state or state.startswith(b"Z")


def test_reruns_use_it_and_give_the_same_diagnosis(root, runtime):
    open_ledger(root, VITEST, "rebate")
    assert daemon(root, "status")["state"] == "stopped"
    started = daemon(root, "start")
    assert (started["version"], daemon(root, "start")["pid"]) == ("3.2.7", started["pid"])
    result = json.loads(sleuth("run", "--json", "--", "npm", "test", cwd=root).stdout)
    assert (result["reproduction"]["verdict"], result["suspects"][0]["symbol"]) == ("deterministic", "rebate")
    assert counts(root) == (result["reproduction"]["runs"], 1)
    processes = [each.pid for each in family.members(started["pid"])]
    assert sleuth("daemon", "stop", cwd=root).stdout == b"vitest  stopped\n"
    eventually(lambda: all(map(is_gone, processes)))
    assert (git(root, "status", "--short"), list(runtime.glob("*/*"))) == ("", [])


@pytest.mark.parametrize("modules", [OLDEST, NODE_MODULES, NEWEST], ids="134")
def test_it_sees_an_edit_that_keeps_the_size_and_the_time_without_loading_anew(root, modules):
    trials = warm(open_project(root, SMALL, modules))
    assert outcome(trials) == "passed"
    before = (root / "value.ts").stat()
    edit(root, "value.ts", "1", "2")
    os.utime(root / "value.ts", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (outcome(trials), counts(root)) == ("failed", (2, 1))
    assert (outcome(trials, "a.test.js > no such test"), outcome(trials, "none.test.js > t")) == (None, None)


def test_it_never_passes_on_stale_code(root, tmp_path):
    files = {
        ".gitignore": "node_modules\n.env.local\nvalue.js\nmade.js\n",
        "vitest.config.mjs": """
            import { own } from './own.mjs';
            import plugged from 'plugin';
            export default { define: { OWN: own * plugged }, test: { globals: true } };
        """,
        "own.mjs": "export const own = 1;",
        "made.js": "export default 1;",
        "node_modules/plugin/package.json": '{"type": "module", "exports": "./index.js"}',
        "node_modules/plugin/index.js": "export default 1;",
        ".env.local": "VITE_N=1",
        "node_modules/dep/package.json": '{"type": "module", "exports": "./1.js"}',
        "node_modules/dep/1.js": "export default 1;",
        "node_modules/dep/2.js": "export default 2;",
        "a.test.js": f"""
            import {{ writeFileSync }} from 'node:fs';
            import dep from 'dep';
            import made from './made.js';
            import {{ value }} from './value';
            const extras = Object.keys(import.meta.glob('./extras/*.js')).length;
            const product = value * made * dep * OWN * import.meta.env.VITE_N * (1 + extras);
            writeFileSync('{tmp_path / "seen"}', String(product));
            test('t', () => expect(product).toBe(1));
        """,
    }
    open_project(root, SMALL | files)
    git(root, "switch", "-qc", "other")
    commit(root, "Change the value", {"value.ts": "export const value = 2;"})
    git(root, "switch", "-q", "main")
    trials = warm(root)
    upgrade = {"node_modules/dep/package.json": '{"type": "module", "exports": "./2.js"}'}
    # Each change adds to the ones before it, and gives a product of its own. A text of `None` deletes its file.
    changes = [
        ({}, 1),
        ({"value.js": "export const value = 3;"}, 3),
        ({"value.js": None}, 1),
        ({"extras/new.js": ""}, 2),
        ({"extras/new.js": None}, 1),
        ({"made.js": "export default 2;"}, 2),
        ({"own.mjs": "export const own = 2;"}, 4),
        ({".env.local": "VITE_N=2"}, 8),
        ({"node_modules/plugin/index.js": "export default 2;"}, 16),
        (upgrade | {"node_modules/.package-lock.json": "{}"}, 32),
    ]

    def seen():
        return outcome(trials), int((tmp_path / "seen").read_text())

    for change, product in changes:
        for path, text in change.items():
            (root / path).unlink() if text is None else write(root, {path: text})
        assert seen() == ("passed" if product == 1 else "failed", product), change
    (root / "node_modules/.package-lock.json").unlink()
    write(root, {path: files[path] for change, _ in changes for path in change if path in files})
    assert seen() == ("passed", 1)
    git(root, "switch", "-q", "other")
    assert seen() == ("failed", 2)
    (root / "value.ts").unlink()
    assert (outcome(trials), counts(root)[0]) == (None, len(changes) + 3)


def test_it_follows_the_commands_options_and_environment(root, tmp_path):
    test = "test('t', () => expect([process.env.FLAG, typeof document]).toEqual([undefined, 'undefined']));"
    assert outcome(warm(open_project(root, VITEST | {"a.test.js": test}))) == "passed"
    assert outcome(Trials(root, tmp_path / "b", VITEST_RUN, {"FLAG": "1"})) == "failed"
    assert outcome(Trials(root, tmp_path / "c", VITEST_RUN)) == "passed"
    assert outcome(Trials(root, tmp_path / "d", (*VITEST_RUN, "--environment=jsdom"))) == "failed"
    assert counts(root)[0] == 4


def test_no_state_passes_from_one_run_to_the_next(root, tmp_path):
    log = tmp_path / "log"
    files = {
        "vitest.config.mjs": "export default { test: { globals: true, isolate: false, globalSetup: './up.js' } };",
        "up.js": f"""
            import {{ appendFileSync }} from 'node:fs';
            export const setup = () => appendFileSync('{log}', 'up ');
            export const teardown = () => appendFileSync('{log}', 'down ');
        """,
        "a.test.js": "test('t', () => expect(globalThis.n = (globalThis.n ?? 0) + 1).toBe(1));",
    }
    trials = warm(open_project(root, VITEST | files))
    assert [outcome(trials), outcome(trials)] == ["passed", "passed"]
    assert (log.read_text(), counts(root)[0]) == ("up down up down ", 2)


def test_it_ends_a_hung_test_when_its_client_is_killed_and_what_a_test_leaves_running(root, tmp_path):
    tests = f"""
        import {{ spawn }} from 'node:child_process';
        import {{ writeFileSync }} from 'node:fs';
        test('hangs', () => {{ writeFileSync('{tmp_path / "hung"}', `${{process.pid}}`); for (;;); }});
        const leave = () => spawn('sleep', ['300'], {{ stdio: 'ignore' }});
        test('t', () => writeFileSync('{tmp_path / "left"}', `${{leave().pid}}`));
    """
    trials = warm(open_project(root, VITEST | {"a.test.js": tests}))
    hanging = trials.runner.only(["a.test.js > hangs"], tmp_path, measure=False)
    with subprocess.Popen(hanging.command, cwd=root, env=trials.runner.site.env | hanging.env) as client:
        try:
            eventually(lambda: (tmp_path / "hung").exists() and (tmp_path / "hung").read_text())
            assert (outcome(trials), counts(root)[0]) == ("passed", 0), "a busy daemon leaves the run to its client"
        finally:
            client.kill()
    eventually(lambda: is_gone((tmp_path / "hung").read_text()))
    assert (outcome(trials), counts(root)[0]) == ("passed", 1)
    eventually(lambda: is_gone((tmp_path / "left").read_text()))


@pytest.mark.parametrize(("name", "state"), [("SIGKILL", "stopped"), ("SIGSTOP", "unresponsive")])
def test_reruns_go_cold_when_it_is_dead_and_start_replaces_it(root, name, state, monkeypatch):
    trials = warm(open_project(root, SMALL))
    pid = control.status(root).pid
    processes = [each.pid for each in family.members(pid)]
    os.kill(pid, getattr(signal, name))
    with monkeypatch.context() as patch:
        # A suspended daemon never answers, so a short wait tells as much as a long one. Only this process is patched.
        patch.setattr(control, "_ANSWER_SECONDS", 0.1)
        assert (outcome(trials), control.status(root).state) == ("passed", state)
        if state == "unresponsive":
            control.start(site_in(Repository(root)), idle_seconds=600)
    assert daemon(root, "start")["pid"] != pid
    eventually(lambda: all(map(is_gone, processes)))
    assert (outcome(trials), counts(root)[0]) == ("passed", 1)


def test_it_stops_when_idle(root):
    pid = daemon(open_project(root, SMALL), "start", "--idle", 0.03)["pid"]
    eventually(lambda: is_gone(pid))
    assert not Home.of(root).folder.exists()


def listening_ports(root):
    ours = [f"pid={each.pid}," for each in family.members(control.status(root).pid)]
    lines = subprocess.run([require("ss"), "-Hltnp"], capture_output=True, text=True).stdout.splitlines()
    return [line.split()[3].rpartition(":")[::2] for line in lines if any(each in line for each in ours)]


def test_only_its_user_can_reach_it_and_only_with_the_token(root):
    trials = warm(open_project(root, SMALL))
    home = Home.of(root)
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (home.folder.parent, home.folder, home.record)]
    assert (modes, listening_ports(root)) == ([0o700, 0o700, 0o600], [])
    for request in ({"ask": "stop"}, {"ask": "stop", "token": "0" * 64}, None):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(json.loads(home.record.read_text())["address"])
            connection.sendall(json.dumps(request).encode() + b"\n")
            assert connection.recv(100) == b""
    home.folder.parent.chmod(0o755)
    assert outcome(trials) == "passed"
    assert sleuth_json("daemon", "start", cwd=root)["error"]["code"] == "daemon-folder-shared"
    home.folder.parent.chmod(0o700)
    assert (control.status(root).state, counts(root)[0]) == ("running", 0)


def test_a_start_that_cannot_work_says_why_and_leaves_nothing(root, runtime):
    require("node")
    write(root, {"package.json": "{}"})
    assert sleuth_json("daemon", "start", cwd=root)["error"]["code"] == "no-vitest"
    open_project(root, {"vitest.config.mjs": "throw new Error('no licence');"})
    assert sleuth_json("daemon", "start", "--idle", "nan", cwd=root)["error"]["code"] == "bad-argument"
    done = sleuth("daemon", "start", cwd=root)
    assert (done.returncode, b"no licence" in done.stderr, list(runtime.glob("*/*"))) == (2, True, [])


@pytest.mark.parametrize("modules", [NODE_MODULES, NEWEST], ids="34")
def test_a_browser_project_stays_warm_sees_an_edit_and_is_measured(root, modules):
    trials = warm(open_ledger(root, VITEST | {"vitest.config.mjs": browser_config(modules)}, modules=modules))
    assert outcome(trials, DOZEN) == "passed"
    ((host, port),) = listening_ports(root)
    with socket.create_connection((host.strip("[]"), int(port)), timeout=10) as connection:
        assert connection.recv(100) == b"", "its server talks to nobody between runs"
    plant(root, "rebate")
    failed = trials.only(DOZEN)
    (executed,) = trials.runner.observe(failed, trials.only(DOZEN, measure=True), lambda _: None).executed
    assert executed.lines["src/rules.ts"] - {1} == {4, 5, 8, 11, 12, 15, 18, 19, 20, 23}
    assert (counts(root), git(root, "status", "--short")) == ((3, 1), "M src/rules.ts")
    processes = [each.pid for each in family.members(control.status(root).pid)]
    control.stop(root)
    eventually(lambda: all(map(is_gone, processes)))


def test_a_sandbox_that_forbids_its_socket_is_named(root, tmp_path):
    open_project(root, SMALL)
    forbid = "require('net').Server.prototype.listen = function () { this.emit('error', { code: 'EPERM' }); };"
    options = f"--require {write(tmp_path, {'sandbox.cjs': forbid}) / 'sandbox.cjs'}"
    error = sleuth_json("daemon", "start", cwd=root, env={"NODE_OPTIONS": options})["error"]
    assert error["message"].startswith("The daemon cannot listen: EPERM. A sandbox")

"""`sleuth` and `sleuth_json` as in `support`, without the half second that the command spends on imports.

Each call is a process of its own, with its own folder, variables, pipes and exit status. It is forked from a Python
that has imported Sleuth and run no command. Calls run one at a time. To test start-up, signals, a terminal or a
variable that Python itself reads, use `support.sleuth`.
"""

import atexit
import contextlib
import gc
import importlib
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

PACKAGES = "cli workflows render case repair techniques probes triage locate trials reading codebase".split()
MOST_SECONDS = 240
MOST_REQUEST_BYTES = 1 << 18


def sleuth(*args, stdin=b"", cwd=None, env=None):
    """A variable of `env` that is None is taken out."""
    variables = {name: value for name, value in (os.environ | (env or {})).items() if value is not None}
    arguments, data = list(map(str, args)), stdin if isinstance(stdin, bytes) else stdin.encode()
    if sys.platform != "linux":
        command = [sys.executable, "-m", "sleuth", *arguments]
        return subprocess.run(command, input=data, cwd=cwd, env=variables, capture_output=True, timeout=MOST_SECONDS)
    request = {"args": arguments, "cwd": os.path.realpath(cwd or "."), "env": variables}
    (its_input, feed), (output, its_output), (errors, its_errors) = os.pipe(), os.pipe(), os.pipe()
    ours, theirs = socket.socketpair()
    handed_over = [its_input, its_output, its_errors, theirs.detach()]
    socket.send_fds(_server(), [json.dumps(request).encode()], handed_over)
    for each in handed_over:
        os.close(each)
    with ours, ThreadPoolExecutor(3) as pool:
        pool.submit(_write, feed, data)
        printed = pool.map(_read, (output, errors))
        status = int(ours.recv(16))
        assert status != -signal.SIGALRM, f"sleuth {arguments} ran for more than {MOST_SECONDS} s"
        return subprocess.CompletedProcess(arguments, status, *printed)


def sleuth_json(command, *args, **options):
    """The output must fit docs/schema.json."""
    from schemas import conforming  # Not at the top: the server runs this file with no path to its neighbours.

    done = sleuth(command, "--json", *args, **options)
    assert b"internal-error" not in done.stdout, done.stderr.decode()
    return conforming(json.loads(done.stdout), command, *args)


def _write(descriptor, data):
    with contextlib.suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(data)


def _read(descriptor):
    with os.fdopen(descriptor, "rb") as pipe:
        return pipe.read()


@cache
def _server():
    """It ends when its connection closes. Its streams are pipes, as those of its forks will be."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        server = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
        )
    assert ours.recv(16), server.communicate()[1].decode()
    atexit.register(server.communicate)
    atexit.register(ours.close)
    return ours


def _import_sleuth():
    """A module that cannot be imported fails the calls that need it, and no others."""
    for name in PACKAGES:
        package = importlib.import_module(f"sleuth.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.", onerror=lambda _: None):
            with contextlib.suppress(Exception):
                importlib.import_module(module.name)
    with contextlib.suppress(Exception):
        # The patterns for bare error lines are compiled when first used.
        importlib.import_module("sleuth.reading.claims").settle(["NoSuchError: none"])
    gc.freeze()


def _serve(connection):
    connection.send(b"ready")
    while True:
        request, descriptors, _, _ = socket.recv_fds(connection, MOST_REQUEST_BYTES, 4)
        if not request:
            return
        *streams, answer = descriptors
        if not (pid := os.fork()):
            connection.close()
            os.close(answer)
            _become_sleuth(json.loads(request), streams)
        for each in streams:
            os.close(each)
        _write(answer, b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _become_sleuth(request, streams):
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    sys.argv[1:] = request["args"]
    signal.alarm(MOST_SECONDS)
    try:
        importlib.import_module("sleuth.cli.main").main()
    except SystemExit as end:
        _leave(end.code)


def _leave(status):
    """Python's exit, up to the freeing of modules. In a fork that copies every page, and outlasts most commands."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    _import_sleuth()
    _serve(socket.socket(fileno=int(sys.argv[1])))

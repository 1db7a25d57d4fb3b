"""Every command that advice can offer is run, and changes nothing."""

import socket
import subprocess
import sys

import pytest
from pattern_support import advice_for, crash
from support import commit, git, require

from sleuth.triage.patterns.catalogue import built_in_patterns
from sleuth.triage.patterns.commands import COMMANDS

# By command: an error that offers it, and something that it prints.
CASES = {
    "search": ("NameError: name 'total' is not defined", "cart.py:1:total = 1"),
    "status": ("error: you have unmerged files", "## main"),
    "listener": ("Error: listen EADDRINUSE: address already in use 127.0.0.1:{port}", ":{port}"),
    "permissions": ("PermissionError: [Errno 13] Permission denied: '-a $(touch b).txt'", "-a $(touch b).txt"),
    "which": ("bash: git: command not found", "git is "),
    "disk": ("write: No space left on device", "Filesystem"),
    "file-limit": ("accept: too many open files", "\n"),
    "python": ("ModuleNotFoundError: No module named 'yaml'", "3."),
    "node": ("Error [ERR_REQUIRE_ESM]", "v"),
}
BUILT_INTO_THE_SHELL = ("command", "ulimit")


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_runs(tmp_path, name):
    commit(tmp_path, "Start", {"cart.py": "total = 1\n", "-a $(touch b).txt": ""})
    with socket.create_server(("127.0.0.1", 0)) as server:
        error, printed = (each.replace("{port}", str(server.getsockname()[1])) for each in CASES[name])
        (advice,) = advice_for(tmp_path, crash(error))
        assert next(each.command for each in built_in_patterns() if each.name == advice.pattern) == name
        if sys.platform == "win32" and advice.command is None:
            pytest.skip("not offered on Windows")
        if (program := advice.command.split()[0]) not in BUILT_INTO_THE_SHELL:
            require(program)
        done = subprocess.run(advice.command, shell=True, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    assert printed in done.stdout
    assert git(tmp_path, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    "error",
    [
        "connect ECONNREFUSED db.example:5432",
        "connect ECONNREFUSED 127.0.0.1:99999",
        "NameError: name 'total' is not defined",
        "bash: --help: command not found",
        "Permission denied: '/home/[REDACTED-EMAIL-1]/a'",
    ],
)
def test_no_command_is_offered_where_it_could_not_help(tmp_path, error):
    (advice,) = advice_for(tmp_path, crash(error))
    assert advice.command is None

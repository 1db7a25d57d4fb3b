"""What many tests share: scratch projects, real programs, and the command itself."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.reading.claims import settle
from sleuth.reading.reader import Input, read

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"
NODE_MODULES = ROOT / "tests" / "node" / "node_modules"


def require(program, folder=None):
    """The program's path. Without it the test is skipped by name, or fails where every program must be there."""
    if folder and not shutil.which("node"):
        return missing("node")
    if path := shutil.which(program, path=folder):
        return path
    return missing(program)


def missing(program):
    if os.environ.get("REQUIRE_ALL_PROGRAMS"):
        pytest.fail(f"{program} is not installed")
    return pytest.skip(f"{program} is not installed")


def write(root, files):
    """Writes each path's bytes, or its text without the common indentation."""
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
        (root / path).write_bytes(data)
    return root


def git(root, *args, env=None):
    # Each commit would start a second git, to see whether housekeeping is due.
    settings = ["-c", "user.name=Sleuth tests", "-c", "user.email=tests@example.com", "-c", "maintenance.auto=false"]
    done = subprocess.run(
        ["git", *settings, *args], cwd=root, env=os.environ | (env or {}), capture_output=True, check=True
    )
    return done.stdout.decode().strip()


def commit(root, message, files=None, date=None):
    """Commits everything in `root`, starting a repository if need be, and returns the hash."""
    root.mkdir(parents=True, exist_ok=True)
    write(root, files or {})
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else None
    git(root, "commit", "-q", "--allow-empty", "-m", message, env=dates)
    return git(root, "rev-parse", "HEAD")


def read_text(content, repo):
    """The reading of one text or byte string against `repo`: a folder, or a Repository, which lists it just once."""
    data = content if isinstance(content, bytes) else content.encode()
    repository = repo if isinstance(repo, Repository) else Repository(repo)
    return read([Input("input", io.BytesIO(data))], repository, Redactor())


def claims_in(text):
    """What the formats make of a text that needs no unwrapping. Its common indentation is dropped."""
    return settle(textwrap.dedent(text).split("\n"))


def failures_in(text):
    return [claim.failure for claim in claims_in(text) if claim.failure]


def sleuth(*args, stdin=b"", cwd=None, env=None):
    """Runs the real command."""
    return subprocess.run(
        [sys.executable, "-m", "sleuth", *map(str, args)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        timeout=240,
    )


def sleuth_json(command, *args, **options):
    done = sleuth(command, "--json", *args, **options)
    assert b"internal-error" not in done.stdout, done.stderr.decode()
    return json.loads(done.stdout)


def require_node_packages(root, *programs):
    """Makes the JavaScript runners of `tests/node` the installed dependencies of the project at `root`."""
    require("node")
    for program in programs:
        require(program, folder=NODE_MODULES / ".bin")
    root.mkdir(parents=True, exist_ok=True)
    (root / "node_modules").symlink_to(NODE_MODULES, target_is_directory=True)
    write(root, {".gitignore": "node_modules\ntest-results\n"})


def users_variables():
    """This Python's programs come first on the path, and nothing tells of the pytest that runs these tests."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    inherited |= {name: value for name, value in os.environ.items() if name == "PYTEST_DEBUG_TEMPROOT"}
    return inherited | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1", "PATH": path}


def shell(line, cwd, env=None):
    """Runs a shell line as a user would, with this Python's programs first on the path. Both streams, as text."""
    return subprocess.run(
        line,
        shell=True,
        cwd=cwd,
        env=users_variables() | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=240,
    )


def patterns_in(value, depth=4):
    """The compiled regular expressions that a module's value holds."""
    if isinstance(value, re.Pattern):
        yield value
    elif depth and isinstance(value, dict | list | tuple):
        for member in value.values() if isinstance(value, dict) else value:
            yield from patterns_in(member, depth - 1)
    elif isinstance(getattr(value, "pattern", None), re.Pattern):
        yield value.pattern

"""`sleuth doctor`. Each command that it can print is run here, and must cure what it is printed for."""

import json
import os
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

import pip
import pytest
from ledgers import VITEST, open_project, posix_only
from preloaded import sleuth, sleuth_json
from support import NODE_MODULES, commit, require, shell, write

pytestmark = posix_only


def checks(root, *options, env=None):
    return {each["name"]: each for each in sleuth_json("doctor", *options, cwd=root, env=env)["checks"]}


def test_it_checks_the_runners_in_use_and_runs_nothing_of_the_project(tmp_path):
    require("go"), require("cargo")
    trap = "open('ran', 'w')\n"
    files = {"go.mod": "module a\n", "Cargo.toml": "", "conftest.py": trap, "pytest.py": trap, "importlib.py": trap}
    commit(tmp_path / "project", "First", files | {"tests/fixture/package.json": '{"dependencies": {"jest": "1"}}'})
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    result = sleuth_json("doctor", "--repo", "project", cwd=tmp_path, env=path)
    assert {each["name"]: each["health"] for each in result["checks"]} == dict.fromkeys(
        ("git", "python", "pytest", "go", "cargo", "py-spy", "cache"), "ok"
    )
    assert (result["ready"], result["daemons"][0]["state"], list(tmp_path.rglob("ran"))) == (True, "stopped", [])


def test_with_no_programs_and_no_cache_it_says_what_each_costs(tmp_path):
    write(tmp_path, {"go.mod": "", "package.json": '{"devDependencies": {"vitest": "3"}}', "file": ""})
    done = sleuth("doctor", cwd=tmp_path, env={"PATH": "", "SLEUTH_CACHE_DIR": str(tmp_path / "file" / "cache")})
    assert done.returncode == 1
    assert [line.split()[:2] for line in done.stdout.decode().splitlines()] == [
        ["optional", "git"], ["missing", "node"], ["missing", "vitest"], ["missing", "go"], ["optional", "cache"],
    ]  # fmt: skip


@pytest.mark.parametrize(("manager", "lock"), [("npm", None), ("pnpm", "pnpm-workspace.yaml"), ("yarn", "yarn.lock")])
def test_its_command_installs_a_declared_runner_with_the_projects_own_manager(tmp_path, manager, lock):
    env = {"PATH": os.pathsep.join([os.environ["PATH"], str(NODE_MODULES / ".bin")]), "npm_config_offline": "true"}
    require(manager, folder=env["PATH"])
    stand_in = write(tmp_path / "jest", {"package.json": '{"name": "jest", "version": "29.1.0"}'})
    declared = {"devDependencies": {"jest": f"{'file' if manager == 'npm' else 'link'}:{stand_in}"}}
    files = {"web app/package.json": json.dumps(declared), **({f"web app/{lock}": ""} if lock else {})}
    root = write(tmp_path / "project", files)
    command = checks(root, env=env)["jest"]["command"]
    assert command.endswith(f"{manager} install")
    assert f"run: {command}\n" in sleuth("doctor", cwd=root, env=env).stdout.decode()
    done = shell(command, root, env)
    assert checks(root, env=env)["jest"]["detail"] == "29.1.0", done.stdout


@pytest.fixture
def bare_python(tmp_path):
    """The variables for a Python without pytest, whose pip finds a stand-in for it in a folder."""
    venv.create(tmp_path / "env", symlinks=True)
    (tmp_path / "lent").mkdir()
    (tmp_path / "lent" / "pip").symlink_to(Path(pip.__file__).parent)
    with zipfile.ZipFile(tmp_path / "pytest-8.0.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("pytest-8.0.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: pytest\nVersion: 8.0.0\n")
        wheel.writestr("pytest-8.0.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("pytest-8.0.0.dist-info/RECORD", "")
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path), "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    return {"PATH": str(tmp_path / "env" / "bin"), "PYTHONPATH": str(tmp_path / "lent"), **offline}


def test_its_command_installs_pytest(tmp_path, bare_python):
    root = write(tmp_path / "project", {"pytest.ini": ""})
    done = shell(checks(root, env=bare_python)["pytest"]["command"], root, bare_python)
    assert checks(root, env=bare_python)["pytest"]["detail"] == "8.0.0", done.stdout


def test_its_command_activates_the_environment_that_has_pytest(tmp_path, bare_python):
    root = write(tmp_path / "project", {"pytest.ini": ""})
    venv.create(root / ".venv", symlinks=True)
    write(root, {".venv/bin/pytest": "#!/bin/sh\necho pytest 8.1.0\n"})
    (root / ".venv/bin/pytest").chmod(0o755)
    command = checks(root, env=bare_python)["pytest"]["command"]
    assert "pytest  8.1.0" in shell(f"{command} && {sys.executable} -m sleuth doctor", root, bare_python).stdout


def test_its_command_starts_the_daemon_from_anywhere(tmp_path):
    root = open_project(tmp_path / "my project", VITEST)
    with tempfile.TemporaryDirectory(prefix="run") as runtime:
        env = {"XDG_RUNTIME_DIR": runtime}
        try:
            assert (
                shell(checks(tmp_path, "--repo", root, env=env)["vitest daemon"]["command"], tmp_path, env).returncode
                == 0
            )
            assert checks(root, env=env)["vitest daemon"]["health"] == "ok"
        finally:
            sleuth("daemon", "stop", cwd=root, env=env)

"""Sets up `.venv` with nothing but Python, then runs the example, the tests or every check.

python dev.py example | test [PYTEST ARGUMENTS] | check | docs | install
"""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")

# Each holds all that the ones before it do.
TARGETS = {"example": ".", "test": ".[dev]", "docs": ".[dev]", "check": ".[dev,semantic]", "install": ".[dev,semantic]"}
TASKS = {
    "example": [["sleuth", "diagnose", "--example"]],
    "test": [["pytest", "--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal"]],
    "check": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    "docs": [["python", "tools/references.py"]],
    "install": [],
}

# The tests start pytest and unittest by the thousand, and the collection of garbage is a sixth of a short run. This
# makes it rare, and leaves nothing to walk for pytest's sweep at the end of a session, or for Python's own on exit.
QUICK_RUNNER = """
import atexit, gc, sys

def skip_the_sweep(phase, details):
    caller = sys._getframe().f_back
    if caller and caller.f_globals.get("__name__") == "_pytest.unraisableexception":
        gc.freeze()

gc.set_threshold(50_000)
gc.callbacks.append(skip_the_sweep)
atexit.register(gc.freeze)
"""
IS_RUNNER = "{'pytest', 'unittest'} & set(map(os.path.basename, sys.orig_argv[:3]))"
ON_START = f"import os, sys; {IS_RUNNER} and exec({QUICK_RUNNER!r}, {{}})\n"


def stamp(target: str) -> Path:
    digest = hashlib.sha256(f"{target} {ROOT}".encode() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    return VENV / f"installed-{digest[:12]}"


def set_up(target: str) -> None:
    """Installs once for each state of pyproject.toml."""
    targets = list(TARGETS.values())
    if any(stamp(each).exists() for each in targets[targets.index(target) :]):
        return
    print(f"Installing {target} into {VENV.name} ...", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(VENV, with_pip=True)
    run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", "-e", target)
    # pip would compile on one core. Some packages hold files that are not meant to compile, so failure is no error.
    packages = next(VENV.glob("[Ll]ib/**/site-packages"))
    subprocess.call([PROGRAMS / "python", "-W", "ignore", "-m", "compileall", "-qq", "-j0", packages])
    (packages / "quick_runners.pth").write_text(ON_START)
    stamp(target).touch()


def run(program: str, *arguments: str) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT):
        sys.exit(status)


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python meets first
        sys.exit("Sleuth needs Python 3.11 or later. Run this script with one.")
    if task not in TASKS:
        sys.exit(__doc__)
    set_up(TARGETS[task])
    # An editable install is not compiled, and where Python may not cache bytecode every start would pay for that.
    run("python", "-m", "compileall", "-q", "-j0", "src")
    for command in TASKS[task]:
        run(*command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Sets up `.venv` with nothing but Python, then runs the example, the tests or every check.

python dev.py example | test [PYTEST ARGUMENTS] | check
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
TARGETS = {"example": ".", "test": ".[dev]", "check": ".[dev,semantic]"}
TASKS = {
    "example": [["sleuth", "diagnose", "--example"]],
    "test": [["pytest", "--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal"]],
    "check": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
}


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
    run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target)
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
    run("python", "-m", "compileall", "-q", "src")
    for command in TASKS[task]:
        run(*command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])

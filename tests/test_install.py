"""Installed outside the checkout, it diagnoses the bundled example."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support import ROOT, commit, sleuth, write


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of just what a build needs, as git would track it."""
    root = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "src", root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, root)
    commit(root, "Copy")
    return root


def python(*args, **options):
    return subprocess.run([sys.executable, *map(str, args)], check=True, capture_output=True, **options).stdout


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_holds_all_that_it_needs(source, tmp_path, kind):
    if kind == "wheel":
        python("-m", "build", "--no-isolation", "--outdir", tmp_path, source)
    origin = next(tmp_path.glob("*.whl")) if kind == "wheel" else f"git+{source.as_uri()}"
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    python("-m", "pip", "install", *offline, "--no-compile", "--target", tmp_path / "site", origin)
    # Without `site`, the editable install's link to the checkout is not read.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("platlib")])
    report = python("-S", "-m", "sleuth", "diagnose", "--example", cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    assert b"shop/pricing.py:4-7  discount" in report
    assert b"'VIP'" in report


def test_a_project_whose_modules_are_named_like_dependencies_does_not_break_the_command(tmp_path):
    write(tmp_path, {"click.py": "1 / 0", "src/click/__init__.py": "1 / 0"})
    assert sleuth("--version", cwd=tmp_path, env={"PYTHONPATH": "src"}).stdout.startswith(b"sleuth")


def test_a_run_that_passes_need_not_import_numpy():
    code = "import sys, sleuth.workflows.run; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_help_pays_for_neither_pathlib_nor_the_commands():
    code = """
import sys, click
before = set(sys.modules)
from sleuth.cli.main import cli
cli.main(["--help"], standalone_mode=False)
print(bool({"pathlib", "sleuth.cli.options"} & (set(sys.modules) - before)))
"""
    assert python("-c", code).split()[-1] == b"False"

"""Scratch trees of a folder that has no commit."""

import sys

import pytest
from support import git, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch import store
from sleuth.trials.scratch.tree import ScratchTree, Versions

FILES = {
    "build/tool.py": "",
    "rates.py": b"RATE = 1\r\n",
    ".gitignore": ".env\n",
    ".env": "MODE=test\n",
    "env/pyvenv.cfg": "",
    "env/lib/dependency.py": "",
    "conda/conda-meta/history": "",
    "node_modules/left/index.js": "",
    "__pycache__/rates.pyc": "",
}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, FILES))
    with Lab.opened(Repository(tmp_path), Conditions()) as opened:
        yield opened


@pytest.mark.parametrize("is_repository", [False, True])
def test_the_files_are_the_first_version_and_the_folder_is_left_alone(lab, tmp_path, is_repository):
    if is_repository:
        git(tmp_path, "init", "-q")
        git(tmp_path, "add", "rates.py")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    versions = Versions(lab, needs_history=False)
    own = versions.store
    assert sorted(own.entries(own.snapshot)) == [".gitignore", "build/tool.py", "rates.py"]
    tree = ScratchTree(versions, Recipe(command=(sys.executable, "-c", "import rates; print(rates.RATE)")))
    assert tree.show(own.snapshot) is None
    assert (tree.top / "rates.py").read_bytes() == b"RATE = 1\r\n"
    assert (tree.top / ".env").is_file() and (tree.top / "env").is_symlink()
    assert (tree.top / "node_modules/left/index.js").is_file()
    assert tree.show(own.edited(own.snapshot, {"rates.py": own.write(b"RATE = 2\n")})) is None
    assert lab.run(tree.bench).record.finished.stdout.strip() == b"2"
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_history_is_needed_unless_it_is_waived(lab):
    with pytest.raises(SleuthError) as raised:
        Versions(lab)
    assert raised.value.code == "no-history"


@pytest.mark.parametrize(("limit", "said"), [("MAX_FOLDER_FILES", "more than 2 files"), ("MAX_FOLDER_BYTES", "MB")])
def test_a_large_folder_is_refused(lab, monkeypatch, limit, said):
    monkeypatch.setattr(store, limit, 2)
    with pytest.raises(SleuthError, match=said) as raised:
        Versions(lab, needs_history=False)
    assert raised.value.code == "folder-too-large"

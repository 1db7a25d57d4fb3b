"""A scratch tree keeps the bytecode of unchanged files, and no other."""

import sys

from support import write

from sleuth.codebase.repository import Repository
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import ScratchTree, Versions


def test_only_what_is_still_true_is_carried_to_the_next_version(tmp_path, monkeypatch):
    files = dict.fromkeys(("same.py", "edited.py", "spoilt.py", "gone/__init__.py"), "RATE = 1\n")
    monkeypatch.chdir(write(tmp_path, files))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    code = "open('spoilt.py', 'w').write('RATE = 33'); import same, edited, spoilt, gone"
    with Lab.opened(Repository(tmp_path), Conditions()) as lab:
        versions = Versions(lab, needs_history=False)
        store, tree = versions.store, ScratchTree(versions, Recipe(command=(sys.executable, "-c", code)))
        tree.show(store.snapshot)
        lab.run(tree.bench)
        assert len(list(tree.top.rglob("*.pyc"))) == 4
        tree.show(store.edited(store.snapshot, {"edited.py": store.write(b"RATE = 2\n"), "gone/__init__.py": None}))
        assert [each.name.partition(".")[0] for each in tree.top.rglob("*.pyc")] == ["same"]
        assert not (tree.top / "gone").exists()

"""A scratch tree must run its own code, however the project is installed, and never a stale build of it."""

import os
import sys
import venv

import pytest
from support import commit, git, require, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import ScratchTree, Versions

SHOW = "import shop.rates; print(shop.rates.RATE)"
FINDER = """
    import importlib.util, sys

    class Finder:
        @staticmethod
        def find_spec(name, path=None, target=None):
            if name == "shop":
                return importlib.util.spec_from_file_location(name, {root!r} + "/src/shop/__init__.py")

    sys.meta_path.append(Finder)
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    folder = tmp_path / "my shop"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return folder


def outputs(root, commits, *command, **options):
    """What the command prints at each commit."""
    with Lab.opened(Repository(root), Conditions()) as lab:
        tree, printed = ScratchTree(Versions(lab), Recipe(command=command, **options)), []
        for each in commits:
            assert tree.show(each, each) is None
            trial = lab.run(tree.bench)
            tree.check(trial)
            printed.append(trial.record.finished.output.decode().strip().rpartition("\n")[2])
        return printed


def python_project(root):
    """The versions have the same size, and the oldest keeps its package elsewhere."""
    commits = [commit(root, "Flat", {"shop/__init__.py": "", "shop/rates.py": "RATE = 0\n", ".gitignore": ".venv\n"})]
    (root / "src").mkdir()
    (root / "shop").rename(root / "src" / "shop")
    commits += [commit(root, "Rate", {"src/shop/rates.py": f"RATE = {rate}\n"}) for rate in (1, 2, 3)]
    venv.create(root / ".venv", symlinks=True)
    return commits, next((root / ".venv").glob("lib/*/site-packages"))


@pytest.mark.parametrize(
    "way", ["a path", "a finder", "links", "a copy", "another checkout", "PYTHONPATH", "a shell line", "sys.path"]
)
def test_each_way_of_installing_is_pointed_at_the_version_under_test(root, monkeypatch, way):
    commits, packages = python_project(root)
    command = [str(root / ".venv/bin/python"), "-P", "-c", SHOW]
    if way == "a path":
        write(packages, {"shop.pth": f"{root}/src\n"})
    elif way == "a finder":
        write(packages, {"shop.pth": "import finder\n", "finder.py": FINDER.format(root=str(root))})
    elif way == "links":
        (packages / "shop").symlink_to(root / "src" / "shop")
    elif way == "a copy":
        write(packages, {"shop/__init__.py": "", "shop/rates.py": "RATE = 3\n"})
    elif way == "another checkout":
        write(root.parent / "main", {"shop/__init__.py": "", "shop/rates.py": "RATE = 3\n"})
        write(packages, {"shop.pth": f"{root.parent}/main\n"})
    elif way == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", f"{root}/src")
    elif way == "a shell line":
        write(packages, {"shop.pth": f"{root}/src\n"})
        command = ["sh", "-c", f"PYTHONPATH=tests .venv/bin/python -P -c '{SHOW}'"]
    else:
        write(packages, {"paths.py": f"import sys; sys.path.insert(0, {str(root / 'src')!r})"})
        command[-1] = f"import paths; {SHOW}"
    assert outputs(root, commits, *command) == ["0", "1", "2", "3"]
    assert not list((root / "src").rglob("*.pyc"))


def test_a_module_that_only_the_checkout_has_is_not_found(root):
    commits, packages = python_project(root)
    write(packages, {"shop.pth": "import finder\n", "finder.py": FINDER.format(root=str(root))})
    write(root, {"src/shop/new.py": ""})
    assert "No module named 'shop.new'" in outputs(root, commits[1:2], ".venv/bin/python", "-c", "import shop.new")[0]


@pytest.mark.parametrize(
    ("flag", "code"),
    [("-I", "import shop.rates"), ("-P", "import loader")],
    ids=["an isolated Python", "a load by path"],
)
def test_what_cannot_be_pointed_there_is_refused(root, flag, code):
    commits, packages = python_project(root)
    loader = f"""
        import importlib.util, sys
        spec = importlib.util.spec_from_file_location("s", {str(root / "src/shop/__init__.py")!r})
        sys.modules["s"] = importlib.util.module_from_spec(spec)
    """
    write(packages, {"shop.pth": f"{root}/src\n", "loader.py": loader})
    write(root, {"src/shop/rates.py": "1 / 0\n"})
    with pytest.raises(SleuthError, match=r"ran src/shop/\w+\.py from your checkout"):
        outputs(root, commits[1:2], ".venv/bin/python", flag, "-c", code)


def test_a_workspace_link_is_pointed_there_and_installed_packages_are_shared(root):
    require("node")
    files = {".gitignore": "node_modules\n", "main.js": "console.log(require('@shop/rates') + require('left'))"}
    commits = [commit(root, "Rate", files | {"rates/index.js": f"module.exports = {rate}"}) for rate in (1, 2)]
    write(root, {"node_modules/left/index.js": "module.exports = 10", "node_modules/@shop/.keep": ""})
    (root / "node_modules/@shop/rates").symlink_to("../../rates")
    assert outputs(root, commits, "node", "main.js", setup="mkdir -p node_modules/.cache") == ["11", "12"]
    assert not (root / "node_modules/.cache").exists()
    outputs(root, commits, "true", setup="rm -rf node_modules/*")
    assert (root / "node_modules/left/index.js").exists()


def test_a_stale_build_is_never_taken_for_a_fresh_one(root):
    require("make")
    files = {".gitignore": "app\n.env\nbuild\n", "Makefile": "app: source\n\tcp source app\n"}
    commits = [commit(root, "Version", files | {"source": f"{number}\n"}) for number in (1, 2, 3)]
    write(root, {"app": "stale\n", ".env": "local\n", "build/old": ""})
    os.utime(root / "app", (2**31, 2**31))
    line = "echo $(cat app .env) $(ls -d build 2>/dev/null); echo changed >.env"
    assert outputs(root, commits, "sh", "-c", line, setup="make") == ["1 local", "2 local", "3 local"]
    assert (root / ".env").read_text() == "local\n"


def test_git_in_the_tree_knows_the_commit_and_its_tags_even_under_a_hook(root, monkeypatch):
    first = commit(root, "One", {"a": "1"})
    git(root, "tag", "v1")
    commit(root, "Two", {"a": "2"})
    monkeypatch.setenv("GIT_DIR", str(root / ".git"))
    assert outputs(root, [first], "git", "describe", "--tags", "--dirty") == ["v1"]
    assert outputs(root, [first], sys.executable, "-c", "import os; print(os.path.basename(os.getcwd()))") == [
        "my shop"
    ]

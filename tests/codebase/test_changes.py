"""The diff window and its hunks, on real repositories."""

import os

import pytest
from support import commit, git, write

from sleuth.codebase.changes.differences import Differences
from sleuth.codebase.changes.patch import Event
from sleuth.codebase.changes.substance import substantial
from sleuth.codebase.changes.window import GitTimeline, Window
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError

LONG_AGO = "2020-01-01T12:00:00"


def bases(root, good=None):
    return [window.base for window in GitTimeline(root, good).windows()]


def differences(root, base):
    return Differences(Repository(root), Window(base, "test"))


def hunks(root, base):
    found = differences(root, base).files()
    return [each for file in found for each in substantial(file, Repository(root).lines(file[0].path))]


def test_the_window_is_good_else_the_branch_else_14_days(tmp_path):
    first = commit(tmp_path, "first", date=LONG_AGO)
    old = commit(tmp_path, "old", date=LONG_AGO)
    fork = commit(tmp_path, "recent")
    assert bases(tmp_path) == [fork, old]
    git(tmp_path, "switch", "-qc", "feature")
    commit(tmp_path, "on the branch")
    assert bases(tmp_path) == [fork, old]
    assert bases(tmp_path, "HEAD~3") == [first]


def test_a_branchs_own_commits_count_however_old(tmp_path):
    fork = commit(tmp_path, "first", date=LONG_AGO)
    git(tmp_path, "switch", "-qc", "feature")
    commit(tmp_path, "on the branch", date=LONG_AGO)
    assert bases(tmp_path) == [fork]


@pytest.mark.parametrize("ref", ["nope", "--output=x", "", "HEAD:file", "HEAD..HEAD", "^HEAD", "a\0b"])
def test_an_unknown_good_is_refused(tmp_path, ref):
    commit(tmp_path, "first", {"file": "x"})
    with pytest.raises(SleuthError) as raised:
        GitTimeline(tmp_path, ref)
    assert raised.value.code == "unknown-ref"
    assert sorted(each.name for each in tmp_path.iterdir()) == [".git", "file"]


def test_missing_history_is_explained(tmp_path):
    project = write(tmp_path / "project", {"a.py": "x = 1\n"})
    assert "not a git repository" in GitTimeline(project, None).limit()
    git(project, "init", "-q")
    assert "no commits" in GitTimeline(project, None).limit()
    assert bases(project) == []
    commit(project, "one")
    commit(project, "two")
    assert GitTimeline(project, None).limit() is None
    git(tmp_path, "clone", "-q", "--depth=1", project.as_uri(), "shallow")
    assert "shallow" in GitTimeline(tmp_path / "shallow", None).limit()
    with pytest.raises(SleuthError, match="shallow"):
        GitTimeline(tmp_path / "shallow", "HEAD~1")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "x = f('a',1)\n", 'x = f("a", 1)  # why\n'),
        ("a.py", "x = f(alpha, beta)\n", "x = f(\n    alpha,\n    beta,\n)\n"),
        (
            "a.py",
            "def f():\n  if x:\n    return 1\n  return 2\n",
            "def f():\n    if x:\n        return 1\n    return 2\n",
        ),
        ("a.py", 'def f():\n    """Old."""\n    return 1\n', 'def f():\n    """New words."""\n    return 1\n'),
        ("a.py", "x = 1\ny = 2\n", "x = 1\r\n\r\n# note\r\ny = 2\r\n"),
        ("a.js", "if (a) { go('x') }\n", '/**\n * Goes.\n */\nif (a) {\n\tgo("x");\n}\n'),
    ],
)
def test_layout_is_no_change(tmp_path, name, before, after):
    base = commit(tmp_path, "first", {name: before.encode()})
    assert hunks(write(tmp_path, {name: after.encode()}), base) == []


@pytest.mark.parametrize(
    ("name", "before", "after", "line"),
    [
        (
            "a.py",
            "def f():\n    for x in y:\n        g()\n    return 1\n",
            "def f():\n    for x in y:\n        g()\n        return 1\n",
            4,
        ),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n", 1),
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n", 1),
        ("a.py", "x = a // 2\n", "x = a // 3\n", 1),
        ("a.py", "a='x'\nb='y'\nc='z'\n", 'a = "x"\nb = "Y"\nc = "z"\n', 2),
        ("a.js", "get('http://a/v1')\n", "get('http://a/v2')\n", 1),
        ("a.js", "a()\nb()\n", "a()\n// b()\n", 2),
    ],
)
def test_a_real_change_is_kept_and_cut_to_its_line(tmp_path, name, before, after, line):
    base = commit(tmp_path, "first", {name: before})
    assert [(each.start, each.end) for each in hunks(write(tmp_path, {name: after}), base)] == [(line, line)]


def test_the_commit_is_found_past_a_rename_and_a_reformat(tmp_path):
    body = "".join(f"NAME_{number} = {number}\n" for number in range(30))
    base = commit(tmp_path, "first", {"old name.py": body + "RATE=f('a',1)\n"})
    fault = commit(tmp_path, "Change the rate", {"old name.py": body + "RATE=f('a',2)\n"})
    commit(tmp_path, "Reformat", {"old name.py": body + 'RATE = f("a", 2)\n'})
    git(tmp_path, "mv", "old name.py", 'né"w.py')
    moved = commit(tmp_path, "Move")
    write(tmp_path, {'né"w.py': "ADDED = 1\n" + body + 'RATE = f("a", 2)\n'})
    found = differences(tmp_path, base)
    made = [(each.event, each.start, found.commit_of(each)) for each in hunks(tmp_path, base)]
    assert [(event, line, by and by.hash) for event, line, by in made] == [
        (Event.RENAMED, 1, moved),
        (Event.EDITED, 1, None),
        (Event.EDITED, 32, fault),
    ]


def test_new_deleted_and_binary_files_in_a_subfolder(tmp_path):
    base = commit(tmp_path, "first", {"app/gone.txt": "x\n", "app/logo.png": b"\0a", "other.py": "x = 1\n"})
    (tmp_path / "app/gone.txt").unlink()
    write(tmp_path, {"app/new.py": "y = 2\n", "app/logo.png": b"\0b", "other.py": "x = 2\n"})
    assert {each.path: each.event for each in hunks(tmp_path / "app", base)} == {
        "gone.txt": Event.DELETED,
        "logo.png": Event.EDITED,
        "new.py": Event.ADDED,
    }


def test_reading_changes_runs_none_of_the_repositorys_programs_and_leaves_its_index(tmp_path):
    root = tmp_path / "project"
    attributes = "*.py filter=a=b diff=shown\n"
    base = commit(root, "first", {"a.py": "x = 1\n", "same.py": "y = 1\n", ".gitattributes": attributes})
    commit(root, "second", {"a.py": "x = 2\n"})
    for key in ("filter.a=b.clean", "diff.shown.textconv", "diff.external", "core.fsmonitor", "core.pager"):
        git(root, "config", key, f"touch {tmp_path.as_posix()}/ran; cat")
    write(root, {"a.py": "x = 3\n"})
    os.utime(root / "same.py", (1, 1))
    index = (root / ".git/index").read_bytes()
    (hunk,) = hunks(root, base)
    assert differences(root, base).commit_of(hunk) is None
    assert differences(root, base).old_text(hunk) == "x = 1\n"
    assert not (tmp_path / "ran").exists()
    assert (root / ".git/index").read_bytes() == index

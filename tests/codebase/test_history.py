from support import commit, git, write

from sleuth.codebase import history
from sleuth.codebase.cache import Cache
from sleuth.codebase.history import read_history
from sleuth.codebase.index.words import name_hash, terms_of


def read(root):
    return read_history(root, Cache(root))


def hashes(root):
    return [each.decode() for each in read(root).commits]


def test_only_ancestors_of_head_count_even_once_others_are_cached(tmp_path):
    commit(tmp_path, "Start", {"a.py": "0"})
    first = commit(tmp_path, "Round prices", {"a.py": "1"})
    later = commit(tmp_path, "Fix the coupon", {"b.py": "1"})
    assert hashes(tmp_path) == [later, first]
    git(tmp_path, "checkout", "-q", "--detach", first)
    assert hashes(tmp_path) == [first]
    assert read(tmp_path).paths.tolist() == [name_hash("a.py")]
    assert terms_of(b"coupon")[0] not in read(tmp_path).terms


def test_a_new_commit_is_all_that_is_read(tmp_path, monkeypatch):
    for number in range(3):
        commit(tmp_path, f"Change {number}", {"a.py": str(number)})
    read(tmp_path)
    newest = commit(tmp_path, "Add", {"é b.py": "1"})
    asked, log = [], history._log
    monkeypatch.setattr(history, "_log", lambda root, commits: asked.extend(commits) or log(root, commits))
    assert read(tmp_path).paths.tolist() == [name_hash(path) for path in ("é b.py", "a.py", "a.py")]
    assert asked == [newest.encode()]


def test_a_sweep_changes_no_file(tmp_path):
    commit(tmp_path, "Start")
    commit(tmp_path, "Format", {f"{number}.py": "1" for number in range(history.MAX_FILES + 1)})
    assert read(tmp_path).paths_count.tolist() == [0]


def test_paths_are_relative_to_a_project_inside_a_repository(tmp_path):
    commit(tmp_path, "Start")
    commit(tmp_path, "Both", {"shop/a.py": "1", "other/b.py": "1"})
    assert read(tmp_path / "shop").paths.tolist() == [name_hash("a.py")]


def test_no_git_and_no_commits_are_an_empty_history(tmp_path):
    assert not len(read(write(tmp_path, {"a.py": "1"})))
    git(tmp_path, "init", "-q")
    assert not len(read(tmp_path))

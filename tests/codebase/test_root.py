"""Which folder is the project."""

from support import commit, write

from sleuth.codebase.root import root_of


def test_an_empty_git_folder_above_is_no_repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(write(tmp_path / "shop", {"a.py": ""}))
    assert root_of(None) == tmp_path / "shop"


def test_an_empty_git_folder_does_not_hide_the_repository_around_it(tmp_path, monkeypatch):
    commit(tmp_path, "Start", {"shop/a.py": ""})
    (tmp_path / "shop" / ".git").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    assert root_of(None) == tmp_path

import os
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import commit, git, write

from sleuth.codebase import cache
from sleuth.codebase.cache import Cache
from sleuth.codebase.index import store, update, workers
from sleuth.codebase.index.extraction import extract
from sleuth.codebase.index.segment import Field, merge
from sleuth.codebase.index.update import open_index
from sleuth.codebase.index.words import terms_of
from sleuth.codebase.repository import Repository

SHOP = {"cart.py": "def total():\n    return apples\n", "tax.py": "def rate():\n    return pears\n"}
BUILD = (
    "import sys, pathlib; from sleuth.codebase.repository import Repository; "
    "from sleuth.codebase.index.update import open_index; print(len(open_index(Repository(pathlib.Path(sys.argv[1])))))"
)


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SLEUTH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def parsed(monkeypatch):
    """The paths that have been indexed."""
    paths = []
    monkeypatch.setattr(workers, "extract", lambda batch: paths.extend(each[1] for each in batch) or extract(batch))
    return paths


def holders(root, word):
    index = open_index(Repository(root))
    units = index.find(Field.TEXT, np.array(terms_of(word.encode())[-1:], np.uint32)).unit
    return sorted(f"{index.path(unit)}:{index.symbol(unit)}" for unit in units)


def segments(root):
    return sorted(Cache(root.resolve()).folder.glob("*.segment"))


def large_project(root):
    body = "".join(f"    value = '{'lorem ipsum ' * 10}'\n" for _ in range(100))
    return write(root, {f"m{number}.py": f"def f{number}():\n{body}" for number in range(170)})


def test_an_identifier_is_found_by_its_words_however_it_is_cased():
    assert set(terms_of(b"parseURLs")) == set(terms_of(b"parse_urls"))
    assert set(terms_of(b"parsing")) < set(terms_of(b"parse_url"))


def test_only_what_changed_is_read_again(tmp_path, parsed):
    commit(tmp_path, "First", SHOP)
    assert holders(tmp_path, "apples") == ["cart.py:total"]
    git(tmp_path, "checkout", "-qb", "other")
    commit(tmp_path, "Second", {"cart.py": "def sum_up():\n    return plums\n"})
    assert (holders(tmp_path, "apples"), holders(tmp_path, "plums")) == ([], ["cart.py:sum_up"])
    git(tmp_path, "checkout", "-q", "main")
    assert (holders(tmp_path, "apples"), holders(tmp_path, "plums")) == (["cart.py:total"], [])
    assert parsed == ["cart.py", "tax.py", "cart.py"]


def test_settled_files_are_not_even_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(update, "_SETTLED_NANOSECONDS", -(10**9))
    holders(write(tmp_path, SHOP), "apples")
    monkeypatch.setattr(Repository, "read_bytes", lambda *_: pytest.fail("a file was read"))
    assert holders(tmp_path, "apples") == ["cart.py:total"]


def test_an_edit_that_keeps_the_size_and_time_is_seen(tmp_path):
    holders(write(tmp_path, SHOP), "apples")
    before = (tmp_path / "cart.py").stat()
    write(tmp_path, {"cart.py": SHOP["cart.py"].replace("apples", "grapes")})
    os.utime(tmp_path / "cart.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (holders(tmp_path, "apples"), holders(tmp_path, "grapes")) == ([], ["cart.py:total"])


def test_deleted_and_untracked_files(tmp_path):
    commit(tmp_path, "First", SHOP | {".gitignore": "local.py\n"})
    holders(tmp_path, "apples")
    (tmp_path / "cart.py").rename(tmp_path / "basket.py")
    write(tmp_path, {"local.py": SHOP["cart.py"]})
    assert holders(tmp_path, "apples") == ["basket.py:total"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-99] + b"\xff" * 99])
def test_a_damaged_cache_is_rebuilt(tmp_path, parsed, damage):
    holders(write(tmp_path, SHOP), "apples")
    for file in Cache(tmp_path.resolve()).folder.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert holders(tmp_path, "apples") == holders(tmp_path, "apples") == ["cart.py:total"]
    assert len(parsed) == 4


def test_an_unwritable_cache_still_answers(tmp_path, monkeypatch):
    monkeypatch.setenv("SLEUTH_CACHE_DIR", str(write(tmp_path, SHOP) / "cart.py" / "cache"))
    assert holders(tmp_path, "apples") == ["cart.py:total"]
    assert open_index(Repository(tmp_path)).unsaved


def test_the_cache_holds_no_literal_or_comment(tmp_path):
    holders(write(tmp_path, {"a.js": "// moonlight\nlogin('hunter2secret', () => {\n  go()\n})\n"}), "moonlight")
    stored = b"".join(file.read_bytes() for file in Cache(tmp_path.resolve()).folder.iterdir())
    assert b"login" in stored
    assert b"moonlight" not in stored
    assert b"hunter2" not in stored


def test_many_edits_leave_few_segments(tmp_path):
    write(tmp_path, SHOP)
    for number in range(3 * store.MAX_SMALL_SEGMENTS):
        write(tmp_path, {"cart.py": f"def total{number}():\n    return apples\n"})
        assert holders(tmp_path, "apples") == [f"cart.py:total{number}"]
        assert len(segments(tmp_path)) <= store.MAX_SMALL_SEGMENTS
    assert holders(tmp_path, "pears") == ["tax.py:rate"]


def test_old_versions_take_bounded_room(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "SPARE_BYTES", 0)
    monkeypatch.setattr(store, "SMALL_BYTES", 0)
    for number in range(6):
        holders(write(tmp_path, {"cart.py": f"def total{number}():\n    pass\n"}), "apples")
    assert len(segments(tmp_path)) <= 2


def test_the_repository_used_longest_ago_is_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_REPOSITORIES", 2)
    foreign = write(cache.cache_home(), {"index-of-mine/notes.txt": "keep"}) / "index-of-mine"
    for age, name in enumerate("abc"):
        holders(write(tmp_path / name, SHOP), "apples")
        os.utime(Cache((tmp_path / name).resolve()).folder, (age, age))
    assert [bool(segments(tmp_path / name)) for name in "abc"] == [False, True, True]
    assert foreign.exists()


def test_odd_files_do_no_harm(tmp_path):
    odd = {
        "binary.py": b"apples\0\xff" * 50,
        "minified.js": b"var apples=1;" * 2000,
        "huge.py": b"apples = 1\n" * 100_000,
        "made.go": "// Code generated by a tool. DO NOT EDIT.\npackage apples\n",
        "vendor/lib.py": "apples = 1\n",
        "empty.py": b"",
        "latin.py": "def café():\n    return apples\n".encode("cp1252"),
        "wide.cs": "class A {\r\n void B() { apples(); }\r\n}".encode("utf-16"),
    }
    assert holders(write(tmp_path, odd), "apples") == ["latin.py:café", "wide.cs:A.B"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and pipes")
def test_links_out_of_the_repository_and_pipes_are_not_read(tmp_path):
    root = write(tmp_path, {"outside.py": "apples = 1\n", "project/a.py": "pass\n"}) / "project"
    (root / "link.py").symlink_to(tmp_path / "outside.py")
    os.mkfifo(root / "pipe.py")
    assert open_index(Repository(root), also={"link.py", "pipe.py"}).paths == ["a.py"]


@given(st.lists(st.text("def ab_C():\n'#é", max_size=60), min_size=2, max_size=5), st.data())
def test_merging_segments_equals_indexing_their_files_together(texts, data):
    documents = [(number, f"f{number}.py", text.encode()) for number, text in enumerate(texts)]
    dropped = data.draw(st.integers(1, len(texts) - 1))
    kept = np.array([number - 1 for number in range(1, len(texts)) if number != dropped], int)
    merged = merge([extract(documents[:1]), extract(documents[1:])], [np.array([0]), kept])
    together = extract(documents[:dropped] + documents[dropped + 1 :])
    assert {name: column.tolist() for name, column in merged.items()} == {
        name: column.tolist() for name, column in together.items()
    }


def test_workers_index_a_large_project_and_import_none_of_it(tmp_path, monkeypatch, parsed):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write(large_project(tmp_path), dict.fromkeys(("numpy.py", "sitecustomize.py", "json.py"), trap))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(workers, "cores", lambda: 2)
    told = []
    index = open_index(Repository(tmp_path), lambda *report: told.append(report))
    assert index.is_function.sum() == 170
    assert told[-1] == ("indexing files", 173, 173)
    assert not parsed
    assert not (tmp_path / "ran").exists()


def test_without_an_interpreter_the_work_is_done_in_place(tmp_path, monkeypatch, parsed):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python-that-is-gone"))
    monkeypatch.setattr(workers, "cores", lambda: 2)
    assert open_index(Repository(large_project(tmp_path))).is_function.sum() == len(parsed) == 170


def test_two_processes_and_a_kill_leave_a_right_index(tmp_path):
    command = [sys.executable, "-c", BUILD, str(large_project(tmp_path))]
    doomed, *others = (subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3))
    while doomed.poll() is None and not Cache(tmp_path.resolve()).entries():
        time.sleep(0.002)
    doomed.kill()
    doomed.communicate()
    assert [each.communicate()[0].strip() for each in others] == [b"170", b"170"]
    assert len(holders(tmp_path, "lorem")) == 170

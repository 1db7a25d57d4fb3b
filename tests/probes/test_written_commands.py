"""`probes check`, `check --none`, `remove` and `helper` on real repositories."""

import json
from pathlib import Path

import pytest
from preloaded import sleuth
from support import commit, git, shell, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.probes.written import calls_in
from sleuth.probes.written.helper import helper_text
from sleuth.workflows.probes_diag import check_probes, find_leftovers, helper_for, remove_probes

CART = "def total(prices):\n    amount = sum(prices)\n    return amount\n"
PROBED = "from diag import diag\n" + CART.replace("    return", '    diag("H1", "sum", {"n": amount})\n    return')
HELPER = {"diag.py": helper_text("python").encode()}


@pytest.fixture
def shop(tmp_path):
    commit(tmp_path, "Start", {"cart.py": CART, "notes.txt": "a\n", "run.sh": "true\n", "old.py": "a = 1\n"})
    return write(tmp_path, {"cart.py": PROBED, **HELPER})


def reasons(result):
    return {(each.path, each.line): each.reason for each in result.problems}


def test_from_helper_to_clean_tree(shop):
    assert sleuth("probes", "helper", "python", cwd=shop).stdout == HELPER["diag.py"]
    checked = sleuth("probes", "check", cwd=shop)
    assert (checked.returncode, b"1 probe (H1) in 1 file added" in checked.stdout) == (0, True)
    git(shop, "add", "cart.py")
    left = sleuth("probes", "check", "--none", "--json", cwd=shop)
    assert (left.returncode, json.loads(left.stdout)["left"][0]["line"]) == (1, 4)
    removed = sleuth("probes", "remove", cwd=shop).stdout.decode()
    assert "diag.py  helper deleted" in removed
    assert [each.tag for each in find_leftovers(Repository(shop)).staged] == ["H1"]
    assert shell(removed.partition("next: ")[2], shop).returncode == 0
    assert find_leftovers(Repository(shop)).ok
    assert git(shop, "status", "--porcelain") == ""


def test_every_other_change_is_named_and_redacted(shop):
    edited = PROBED.replace("sum(prices)", 'sum(prices, password="hunter2hunter2")')
    write(shop, {"cart.py": edited, "notes.txt": "b\n", "new.py": "", "pkg/diag.py": HELPER["diag.py"] + b"a = 1\n"})
    (shop / "run.sh").chmod(0o755)
    (shop / "old.py").unlink()
    done = sleuth("probes", "check", "--full", cwd=shop)
    assert done.returncode == 1
    assert b"hunter2" not in done.stdout
    for expected in ("cart.py:3  code is changed", "notes.txt:1  the file is changed", "new.py  the file is new"):
        assert expected in done.stdout.decode()
    for expected in ("old.py  the file is deleted", "100644 to 100755", "pkg/diag.py  a helper that is edited"):
        assert expected in done.stdout.decode()


def test_the_base_can_be_any_commit(shop, tmp_path_factory):
    commit(shop, "Probe")
    assert (len(check_probes(Repository(shop), "HEAD~").calls), check_probes(Repository(shop)).calls) == (1, ())
    with pytest.raises(SleuthError, match="names no commit"):
        check_probes(Repository(shop), "--output=x")
    with pytest.raises(SleuthError, match="not a git repository"):
        check_probes(Repository(tmp_path_factory.mktemp("bare")))


def test_a_call_without_its_helper_fails_the_check_and_is_still_removed(shop):
    (shop / "diag.py").unlink()
    assert "no helper" in reasons(check_probes(Repository(shop)))["cart.py", 4]
    remove_probes(Repository(shop))
    assert (shop / "cart.py").read_text() == CART


def test_a_projects_own_diag_is_no_probe(tmp_path):
    own = {
        "app/diag.py": "def diag(code, text): print(code, text)\n",
        "app/a.py": 'from .diag import diag\ndiag("H1", "heading")\n',
        "b.py": 'from numpy import diag\nimport numpy as np\ndiag([1])\nnp.diag("H1", "a")\n',
        "c.js": 'function diag(a, b) {}\ndiag("H1", "a");\n',
        "diag.h": "void diag(const char *, ...);\n",
        "t.c": '#include "diag.h"\nvoid f() { diag("H1", "a"); }\n',
        "t.rb": 'diag("failed", "a")\n',
    }
    commit(tmp_path, "Start", own)
    write(tmp_path, HELPER)
    assert calls_in(Repository(tmp_path)) == []
    assert remove_probes(Repository(tmp_path)).removed == ()
    assert git(tmp_path, "diff") == ""
    for edited in (own["app/a.py"] + 'diag("H2", "more")\n', "from .diag import diag\n"):
        write(tmp_path, {"app/a.py": edited})
        assert "app/diag.py, which is no helper" in check_probes(Repository(tmp_path)).problems[0].reason


def test_real_edits_neutral_probes_and_modes_stay(shop):
    neutral = 'diag(None, "in")  # diag: keep shows each order\r\n'
    rest = "from diag import diag\r\nfixed = 'é'\r\n" + neutral
    unwanted = 'diag("H1", "m")  # diag: keep it\r\ndiag("", "m")  # diag: keep\r\ndiag("H2", "m", {"a": f()})\r\n'
    write(shop, {"cart.py": (rest + unwanted).encode("utf-16")})
    (shop / "cart.py").chmod(0o751)
    result = remove_probes(Repository(shop))
    assert (shop / "cart.py").read_bytes() == rest.encode("utf-16")
    assert (shop / "cart.py").stat().st_mode & 0o777 == 0o751
    assert [(each.line, each.reason) for each in result.kept] == [(3, "shows each order")]
    assert [(each.deleted, each.reason) for each in result.helpers] == [(False, "cart.py still uses it")]
    assert find_leftovers(Repository(shop)).ok


def test_a_probe_that_holds_up_other_code_is_left_and_named(shop):
    stuck = {
        "cart.py": 'from diag import diag\nif a:\n    diag("H1", "m")\nb()\n',
        "a.js": 'if (a) diag("H1", "m");\nb();\n',
        "b.js": 'a = b\ndiag("H1", "m");\n(c)()\n',
        "c.vue": '<script>\ndiag("H1", "m")\n</script>\n',
    }
    write(shop, stuck | {"cart.py": stuck["cart.py"].replace("if a", 'diag("H2", "m")\nif a')})
    result = remove_probes(Repository(shop))
    assert {path: (shop / path).read_text() for path in stuck} == stuck
    assert set(reasons(result)) == {("cart.py", 3), ("a.js", 1), ("b.js", 2), ("c.vue", 2)}
    assert (result.ok, (shop / "diag.py").exists(), len(find_leftovers(Repository(shop)).left)) == (False, True, 4)


def test_a_misplaced_probe_goes_if_that_restores_the_commit(tmp_path):
    commit(tmp_path, "Start", {"a.js": "if (a)\n  b();\n", **HELPER})
    write(tmp_path, {"a.js": 'if (a)\n  diag("H1", "m");\n  b();\n'})
    assert [each.reason for each in remove_probes(Repository(tmp_path)).helpers] == ["it is committed"]
    assert git(tmp_path, "status", "--porcelain") == ""


def test_a_failed_write_leaves_every_file_as_it_was(shop, monkeypatch):
    write(shop, {"old.py": PROBED})
    before, replace = git(shop, "status", "--porcelain"), Path.replace

    def failing(draft, target):
        if target.name == "old.py":
            raise OSError(28, "No space left on device")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(SleuthError, match="No space left"):
        remove_probes(Repository(shop))
    assert ((shop / "cart.py").read_text(), git(shop, "status", "--porcelain")) == (PROBED, before)


def test_as_a_hook_it_judges_what_is_committed(shop):
    write(shop, {".git/hooks/pre-commit": "#!/bin/sh\nexec python -m sleuth probes check --none\n", "notes.txt": "b\n"})
    (shop / ".git/hooks/pre-commit").chmod(0o755)
    committing = "git -c user.name=a -c user.email=a@example.com commit -qm Work"
    assert shell(f"git add notes.txt && {committing}", shop).returncode == 0
    refused = shell(f"{committing} -a", shop)
    assert (refused.returncode, "cart.py:4" in refused.stdout) == (1, True)


def test_gos_helper_takes_the_folders_package(tmp_path):
    write(tmp_path, {"a_test.go": "package cart_test\n", "cart.go": "package cart\n", "diag.go": ""})
    assert "\npackage cart\n" in helper_for("go", None, tmp_path)
    with pytest.raises(SleuthError, match="not a Go package"):
        helper_for("go", "a b", tmp_path)

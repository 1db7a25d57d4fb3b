import json
import os
import sys

import pytest
from support import commit, write

from sleuth.errors import SleuthError
from sleuth.mcp.arguments import PATHS
from sleuth.mcp.bounds import Bounds
from sleuth.mcp.calls import worker_command
from sleuth.mcp.catalogue import TOOLS
from sleuth.mcp.work import perform
from sleuth.mcp.worker import Request
from sleuth.progress import silent


@pytest.fixture
def root(tmp_path):
    files = ("shop/logs/a.log", "shop/-", "shop/web/b.txt", "shop-2/c.log", "billing/d.log", "outside/e.log")
    write(tmp_path, dict.fromkeys(files, "text"))
    root = tmp_path.resolve() / "shop"
    (root / "out").symlink_to("../outside")
    (root / "out.log").symlink_to("../outside/e.log")
    (root / "dangling").symlink_to("../outside/new")
    (root / "circle").symlink_to("circle")
    (tmp_path / "outside" / "back.log").symlink_to("../shop/logs/a.log")
    return root


def refusal(work, *args):
    with pytest.raises(SleuthError) as raised:
        work(*args)
    return raised.value.code


@pytest.mark.parametrize("argument", PATHS)
def test_no_path_leads_outside(root, argument):
    names = "../outside/e.log ../outside/missing ../shop-2/c.log logs/../../outside out.log out/e.log out/../billing"
    for name in (*names.split(), "dangling", "circle/../out.log", "out/back.log", str(root.parent / "billing/d.log")):
        value = ["logs/a.log", name] if argument in ("files", "logs") else name
        assert refusal(Bounds([root]).check, root, {argument: value}) == "outside-repo", name


def test_every_argument_that_speaks_of_a_file_is_checked():
    for tool in TOOLS.values():
        for name, schema in tool.input_schema()["properties"].items():
            assert ("file" in schema.get("description", "").lower().replace("profile", "")) <= (
                name in (*PATHS, "stages")
            ), name


def test_paths_within_any_served_repository_pass(root):
    bounds = Bounds([root, root.parent / "billing"])
    bounds.check(root, {"files": ["logs", "-", "web/../logs/a.log", "../billing", "latest", "~/x"], "output": "new/x"})
    assert refusal(bounds.check, root, {"schema": "out.log#/a/../../x"}) == "outside-repo"


def test_a_folder_of_logs_may_not_hold_a_link_to_the_outside(root):
    assert refusal(Bounds([root]).check, root, {"logs": ["."]}) == "outside-repo"


def test_no_file_is_written_over_and_no_pipe_waited_for(root):
    for name in ("logs/a.log", ".git/hooks/pre-commit", "missing/../logs/a.log"):
        assert refusal(Bounds([root]).check, root, {"output": name}) == "bad-output"
    if hasattr(os, "mkfifo"):
        os.mkfifo(root / "pipe")
        assert refusal(Bounds([root]).check, root, {"files": ["pipe"]}) == "unreadable-input"


def test_the_repository_of_a_call(root):
    one, two = Bounds([root]), Bounds([root, root.parent / "billing"])
    assert {one.root(each) for each in (None, ".", "shop", str(root), "web/..")} == {root}
    assert one.root("web") == two.root("shop/web") == root / "web"
    assert two.root("billing") == two.root(str(root.parent / "billing")) == root.parent / "billing"
    assert {refusal(one.root, each) for each in ("..", "out", "/", "../shop-2")} == {"outside-repo"}
    assert (refusal(one.root, "missing"), refusal(two.root, None)) == ("bad-repo", "bad-argument")


@pytest.mark.parametrize("link", [".sleuth", ".sleuth/telemetry", ".sleuth/cases/other.jsonl"])
def test_cases_and_telemetry_are_not_read_through_a_link(root, link):
    (root / link).parent.mkdir(parents=True, exist_ok=True)
    (root / link).symlink_to(root.parent / "outside")
    assert refusal(Bounds([root]).root, None) == "outside-repo"


def test_a_subfolder_shows_nothing_of_the_repository_around_it(tmp_path, monkeypatch):
    test = "from shop import rate\n\n\ndef test_rate():\n    assert rate() == 2\n"
    commit(tmp_path, "Start", {"shop.py": "def rate():\n    return 2\n", "web/test_shop.py": test})
    write(tmp_path, {"shop.py": "def rate():\n    return 3  # confidential\n"})
    frames = [f'  File "{tmp_path}/web/test_shop.py", line 5, in test_rate', '  File "../shop.py", line 2, in rate']
    lines = ["FAIL: test_rate (test_shop)", "-" * 70, "Traceback (most recent call last):", *frames]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", "")

    def diagnosis(folder):
        given = {"text": "\n".join([*lines, "AssertionError: 3 != 2"]), "good": "HEAD"}
        return json.dumps(perform(Request("diagnose", "", str(Bounds([folder]).root(None)), given), silent, print))

    assert "confidential" in diagnosis(tmp_path)
    assert "confidential" not in diagnosis(tmp_path / "web")


def test_a_value_that_begins_with_a_dash_stays_a_value(call, shop, trace):
    write(shop, {"-": trace, "--help": trace})
    assert len(call("diagnose", files=["-", "--help"])["failures"]) == 2
    with pytest.raises(SleuthError):
        call("diagnose", text=trace, good="--output=written")
    assert not (shop / "written").exists()


def test_a_worker_imports_from_no_served_folder(root, monkeypatch):
    packages = root / ".venv" / "lib" / "site-packages"
    monkeypatch.setattr(sys, "path", ["", str(root), str(root / "web"), str(packages), str(root.parent / "billing")])
    assert worker_command([root])[-2:] == [str(packages), str(root.parent / "billing")]
    assert not {str(root), str(root / "web"), ""} & set(worker_command([root]))

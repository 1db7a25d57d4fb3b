"""`sleuth setup` adds Sleuth's part to a client's files, and leaves every other byte alone."""

import codecs
import json
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import commit, sleuth_json, write

from sleuth.errors import SleuthError
from sleuth.render.setup import render_setup
from sleuth.render.view import View
from sleuth.workflows.program import own_program
from sleuth.workflows.setup import command, jsonc, merging
from sleuth.workflows.setup.clients import CLIENTS

HOOKS, SKILL = ".claude/settings.local.json", ".agents/skills/sleuth/SKILL.md"
VSCODE, CODEX = ".vscode/mcp.json", ".codex/config.toml"
WORKING_PROGRAM = command._working_program
PROGRAM = own_program()


@pytest.fixture(autouse=True)
def untried_program(monkeypatch):
    """Trying it takes a process each time."""
    monkeypatch.setattr(command, "_working_program", lambda root: PROGRAM)


def setup(client, root, allow_run=False, write=True):
    return command.setup(client, root, allow_run=allow_run, write=write)


def tree(root):
    return {each.relative_to(root).as_posix(): each.read_bytes() for each in root.rglob("*") if each.is_file()}


def only_added(old, new):
    rest = iter(new)
    return all(each in rest for each in old)


def test_the_programs_that_it_names_start_without_a_path(tmp_path):
    commit(tmp_path, "Start", {"sleuth.py": "1 / 0", ".gitignore": "settings.local.json\n"})
    result = sleuth_json("setup", "claude", "--write", "--allow-run", "--repo", tmp_path)
    assert [(each["part"], each["action"]) for each in result["files"]] == [
        (part, "create") for part in ("server", "hook", "skill")
    ]
    assert "The program's path in .mcp.json is this machine's, and git does not ignore it." in result["notes"]
    server = json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"]["sleuth"]
    assert server["args"][-2:] == ["mcp", "--allow-run"]
    bare = {"cwd": tmp_path, "env": {"PATH": "/nowhere"}, "capture_output": True, "check": True}
    assert b"sleuth mcp" in subprocess.run([server["command"], *server["args"], "--help"], **bare).stdout
    hooks = json.loads((tmp_path / HOOKS).read_text())["hooks"]
    assert list(hooks) == ["PostToolUseFailure", "PostToolUse"]
    line = hooks["PostToolUseFailure"][0]["hooks"][0]["command"]
    assert b"sleuth hook" in subprocess.run(f"{line} --help", shell=True, **bare).stdout


def test_a_program_that_would_not_start_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "own_program", lambda: (sys.executable, "-S", "-P", "-m", "sleuth"))
    with pytest.raises(SleuthError, match="does not start"):
        WORKING_PROGRAM(tmp_path)


@pytest.mark.parametrize("client", CLIENTS)
def test_it_shows_then_writes_what_it_showed_then_changes_nothing(tmp_path, client):
    shown = setup(client, tmp_path, write=False)
    assert not list(tmp_path.iterdir())
    assert f"next: sleuth setup {client} --write" in render_setup(shown, View())
    assert PROGRAM[0] in render_setup(shown, View())
    setup(client, tmp_path)
    written = tree(tmp_path)
    assert written == {each.path: each.content.encode() for each in shown.files}
    again = setup(client, tmp_path)
    assert ({each.action for each in again.files}, again.notes, tree(tmp_path)) == ({"keep"}, (), written)


@pytest.mark.parametrize(
    ("client", "path", "key", "repo"),
    [
        ("claude", ".mcp.json", "mcpServers", None),
        ("cursor", ".cursor/mcp.json", "mcpServers", "${workspaceFolder}"),
        ("vscode", VSCODE, "servers", "${workspaceFolder}"),
        ("codex", CODEX, "mcp_servers", None),
    ],
)
def test_each_clients_entry(tmp_path, client, path, key, repo):
    root = write(tmp_path / 'sh"op \\ é😀', {"x": ""})
    setup(client, root)
    entry = (tomllib.loads if client == "codex" else json.loads)((root / path).read_text())[key]["sleuth"]
    assert entry.pop("type", None) == (None if client == "codex" else "stdio")
    assert entry == {"command": PROGRAM[0], "args": [*PROGRAM[1:], "mcp", "--repo", repo or str(root)]}


def test_a_program_in_the_project_is_named_from_the_workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "_working_program", lambda root: (str(root / ".venv/bin/sleuth"),))
    assert '"${workspaceFolder}/.venv/bin/sleuth"' in setup("cursor", tmp_path).files[0].content


def test_comments_commas_and_indentation_stay():
    before = '// top\n{\n\t"servers": {\n\t\t"a": {"url": "http://a//b"} // last\n\t}, /* } */\n}'
    after = before.replace(" // last", ', // last\n\t\t"b": [\n\t\t\t1\n\t\t]')
    document = jsonc.Document(before)
    document.put(("servers", "b"), [1])
    assert document.text == after


@pytest.mark.parametrize(
    "text",
    [
        "",
        "// nothing yet",
        "{}",
        "{ // none\n}",
        '{"servers": {/* none */}}',
        '{"inputs": [], "servers": {"a": {"env": {"KEY": "é"}},},}\n',
        '{\n    "servers": {"old": {}},\n    "servers": {\n        "a": {}, // }\n    }\n}\n',
    ],
)
@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (b"", "latin-1", "\n"),
        (b"\xff\xfe", "utf-16-le", "\n"),
    ],
)
def test_json_as_people_save_it(tmp_path, text, mark, encoding, newline):
    old = mark + text.replace("\n", newline).encode(encoding)
    setup("vscode", write(tmp_path, {VSCODE: old}))
    new = (tmp_path / VSCODE).read_bytes()
    assert only_added(old, new)
    written, before = new[len(mark) :].decode(encoding), jsonc.Document(text).get("servers") or {}
    assert list(jsonc.Document(written).get("servers")) == [*before, "sleuth"]
    assert "\n" not in text or "\n" not in written.replace(newline, "")


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\/*,}é', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from("xyz"), VALUES), VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_strict_json_stays_strict_and_gains_just_the_value(data, value, indent):
    text = json.dumps(data, indent=indent)
    document = jsonc.Document(text)
    document.put(("new", "list", 0), value)
    document.put(("new", "list", 1), 1)
    assert json.loads(document.text) == data | {"new": {"list": [value, 1]}}
    assert only_added(text, document.text)


@pytest.mark.parametrize(
    "text",
    [
        'model = "x"  # no last newline',
        '# mine\r\nlimit = nan\r\n\r\n[mcp_servers.a]\r\ncommand = "a"\r\n[tui]\r\n',
        'mcp_servers.a.command = "a"\n',
        'mcp_servers = { a = { command = "a" } }\n',
        "mcp_servers = {}\n",
        'notes = """\n[mcp_servers.sleuth]\n"""\n',
    ],
)
def test_toml_as_people_write_it(tmp_path, text):
    write(tmp_path, {CODEX: codecs.BOM_UTF8 + text.encode()})
    for allow_run in (False, True):
        setup("codex", tmp_path, allow_run)
        written = (tmp_path / CODEX).read_bytes().removeprefix(codecs.BOM_UTF8).decode()
        assert only_added(text, written)
        entry = tomllib.loads(written)["mcp_servers"]["sleuth"]
        assert ("--allow-run" in entry["args"]) == allow_run
    assert "{" in text or entry["tool_timeout_sec"] > 1800
    assert "\r" not in text or "\n" not in written.replace("\r\n", "")


def test_the_users_own_entry_stays_and_takes_only_the_flag(tmp_path):
    entry = {"command": "uvx", "args": ["sleuth", "mcp"], "env": {"TOKEN": "hunter2"}}
    write(tmp_path, {VSCODE: json.dumps({"servers": {"sleuth": entry}})})
    result = setup("vscode", tmp_path)
    assert result.files[0].action == "keep"
    assert "differs" in result.notes[0]
    assert "hunter2" not in repr(result)
    setup("vscode", tmp_path, allow_run=True)
    assert "has --allow-run" in setup("vscode", tmp_path).notes[0]
    entry["args"].append("--allow-run")
    assert (tmp_path / VSCODE).read_text() == json.dumps({"servers": {"sleuth": entry}})


@pytest.mark.skipif(len(PROGRAM) > 1, reason="the sleuth script is not installed")
@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_program_that_is_gone_is_replaced(tmp_path, monkeypatch, client):
    wanted = {each.path: each.content.encode() for each in setup(client, tmp_path, write=False).files}
    with monkeypatch.context() as patch:
        patch.setattr(command, "_working_program", lambda root: ("/moved away/bin/sleuth",))
        setup(client, tmp_path)
    setup(client, tmp_path)
    assert tree(tmp_path) == wanted


def test_other_hooks_stay_and_ours_is_not_doubled(tmp_path):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "not-sleuth hook"}]}
    write(tmp_path, {HOOKS: json.dumps({"permissions": {"allow": ["x"]}, "hooks": {"PostToolUse": [theirs, 7]}})})
    setup("claude", tmp_path)
    settings = json.loads((tmp_path / HOOKS).read_text())
    assert (settings["permissions"], settings["hooks"]["PostToolUse"][:2]) == ({"allow": ["x"]}, [theirs, 7])
    assert len(settings["hooks"]["PostToolUse"]) == 3
    (tmp_path / HOOKS).unlink()
    ours = {"hooks": [{"type": "command", "command": "uv", "args": ["run", "sleuth", "hook"]}]}
    write(tmp_path, {".claude/settings.json": json.dumps({"hooks": {"PostToolUseFailure": [ours]}})})
    hook = setup("claude", tmp_path).files[1]
    assert (hook.path, hook.action, (tmp_path / HOOKS).exists()) == (".claude/settings.json", "keep", False)


def test_an_old_skill_is_updated_and_an_edited_one_stays(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(merging, "SKILL", write(tmp_path, {"old.md": "Old advice.\n"}) / "old.md")
        old = setup("cursor", tmp_path).files[-1].content
    write(tmp_path, {SKILL: old.replace("\n", " \r\n").encode()})
    assert setup("cursor", tmp_path).files[-1].action == "update"
    assert b"name: sleuth\r\n" in (tmp_path / SKILL).read_bytes()
    for edited in (old.replace("Old", "My"), old + "Mine.\n", "Mine.\n"):
        result = setup("cursor", write(tmp_path, {SKILL: edited}))
        assert (tmp_path / SKILL).read_text() == edited
        assert "was edited" in result.notes[0]


@pytest.mark.parametrize(
    ("client", "path", "content", "cause"),
    [
        ("claude", HOOKS, b'{\n"a": 1\n"b": 2}', "line 3 needs a comma"),
        ("claude", HOOKS, b'{"hooks": {"PostToolUse": {}}}', "'hooks.PostToolUse' is not a list"),
        ("claude", ".mcp.json", b"<<<<<<< HEAD\n{}", "line 1"),
        ("claude", ".mcp.json", b'{"mcpServers": []}', "'mcpServers' is not an object"),
        ("vscode", VSCODE, b"null", "it is not an object"),
        ("vscode", VSCODE, b"{} {}", "the end of the file"),
        ("vscode", VSCODE, b"{,}", "a name"),
        ("vscode", VSCODE, b'{"a": "C:\\work"}', "malformed string"),
        ("vscode", VSCODE, b"{} /* open", "not JSON"),
        ("vscode", VSCODE, b"[" * 5000, "nesting"),
        ("vscode", VSCODE, b"\xff\xfe{", "line 1|not text"),
        ("vscode", f"{VSCODE}/x", b"", "not a regular file"),
        ("vscode", ".agents", b"", "cannot be"),
        ("codex", CODEX, b"a = 1\n[b", "Expected"),
        ("codex", CODEX, b"[[mcp_servers]]", "not an object"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_merged_stops_everything(tmp_path, client, path, content, cause):
    with pytest.raises(SleuthError, match=cause):
        setup(client, write(tmp_path, {path: content}))
    assert tree(tmp_path) == {path: content}


def test_links_and_modes_stay(tmp_path):
    root, real = write(tmp_path / "shop", {"x": ""}), write(tmp_path, {"mine.json": "{}"}) / "mine.json"
    (root / ".mcp.json").symlink_to(real)
    real.chmod(0o400)
    with pytest.raises(SleuthError, match="read-only"):
        setup("claude", root)
    assert not (root / ".claude").exists()
    real.chmod(0o640)
    assert "outside the project" in setup("claude", root).notes[0]
    assert ((root / ".mcp.json").readlink(), real.stat().st_mode & 0o777) == (real, 0o640)
    assert "sleuth" in json.loads(real.read_text())["mcpServers"]
    real.unlink()
    with pytest.raises(SleuthError, match="broken link"):
        setup("claude", root)
    assert not real.exists()


def test_it_warns_of_comments_that_claude_code_will_not_read(tmp_path):
    assert "strict JSON" in setup("claude", write(tmp_path, {HOOKS: "{} // mine"})).notes[0]

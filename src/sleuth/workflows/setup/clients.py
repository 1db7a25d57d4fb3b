"""Where each client looks in a project, and how it is to start Sleuth."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sleuth.codebase.root import is_checkout

_WORKSPACE = "${workspaceFolder}"
_CODEX_TOOL_SECONDS = 1860
"""Codex ends a call after 60 s by default. This is past the longest default time budget, that of `verify`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Client:
    title: str
    servers_file: str
    servers_key: str
    skills: str
    hooks_files: tuple[str, ...] = ()
    """The first is written. A hook in any of them is enough."""
    then: str
    """What is left for the user to do."""


CLIENTS = {
    "claude": Client(
        title="Claude Code",
        servers_file=".mcp.json",
        servers_key="mcpServers",
        skills=".claude/skills",
        # In the shared file, a path of this machine would give everyone else an error after each command.
        hooks_files=(".claude/settings.local.json", ".claude/settings.json"),
        then="Start Claude Code in this project, and approve the server when it asks.",
    ),
    "cursor": Client(
        title="Cursor",
        servers_file=".cursor/mcp.json",
        servers_key="mcpServers",
        skills=".agents/skills",
        then="Open this folder in Cursor, and switch the server on in its MCP settings.",
    ),
    "codex": Client(
        title="Codex",
        servers_file=".codex/config.toml",
        servers_key="mcp_servers",
        skills=".agents/skills",
        then="Start Codex in this project. It reads .codex/config.toml only once you trust the project.",
    ),
    "vscode": Client(
        title="VS Code",
        servers_file=".vscode/mcp.json",
        servers_key="servers",
        skills=".agents/skills",
        then="Open this folder in VS Code, and trust the server when it asks.",
    ),
}


def server_entry(name: str, program: tuple[str, ...], root: Path, *, allow_run: bool) -> dict[str, Any]:
    command, repo = program[0], ["--repo", str(root)]
    if name in ("cursor", "vscode"):
        repo = ["--repo", _WORKSPACE]
        if Path(command).is_relative_to(root):
            command = f"{_WORKSPACE}/{Path(command).relative_to(root).as_posix()}"
    elif name == "claude" and is_checkout(root):
        repo = []  # It starts servers where it was started, so each clone and worktree is served as itself.
    entry = {"command": command, "args": [*program[1:], "mcp", *repo, *["--allow-run"] * allow_run]}
    if name == "codex":
        return entry | ({"tool_timeout_sec": _CODEX_TOOL_SECONDS} if allow_run else {})
    return {"type": "stdio", **entry}

"""The real server, with the SDK's own client."""

import json
import os
import subprocess
import sys
import time
from functools import partial

import anyio
import pytest
from mcp import Client, StdioServerParameters
from stored_events import log, store
from support import commit, git, sleuth, write

from sleuth import diagnose
from sleuth.case.journal import case_names
from sleuth.mcp.answers import LIMIT
from sleuth.process.family import is_alive
from sleuth.render.json import render_json

posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs sh and signals.")
SLEEPERS = ["sh", "-c", "cat > fed; sleep 300 & echo $$ $! > pids.new; mv pids.new pids; exec sleep 300"]


def talk(work, cwd, *flags, env=None, **options):
    program = ["-P", "-m", "sleuth", "mcp", *map(str, flags)]
    server = StdioServerParameters(command=sys.executable, args=program, cwd=cwd, env=os.environ | (env or {}))

    async def session():
        with anyio.fail_after(200):
            async with Client(server, **options) as client:
                await work(client)

    anyio.run(session)


async def code_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    error = result.structured_content["error"]
    assert result.is_error
    assert result.content[0].text == f"error ({error['code']}): {error['message']}\nhelp: {error['remedy']}"
    return error["code"]


async def started(root):
    while not (root / "pids").exists():
        await anyio.sleep(0.05)
    pids = list(map(int, (root / "pids").read_text().split()))
    (root / "pids").unlink()
    assert len(pids) == 2 and all(map(is_alive, pids))
    return pids


def are_ended(pids):
    deadline = time.monotonic() + 30
    while any(map(is_alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not any(map(is_alive, pids))


@posix
def test_a_server_that_may_not_run_reads_and_starts_nothing_of_the_project(shop, trace, tmp_path, call):
    mark = tmp_path / "ran"
    trap = f"open({str(mark)!r}, 'w')\n"
    modules = {f"lib/{name}.py": trap for name in ("numpy", "sitecustomize", "Stemmer")}
    commit(shop, "Traps", modules | {".gitattributes": "*.py filter=trap\n"})
    call("case_step", step="open", name="vip", symptom=trace)
    write(shop, {"shop.py": (shop / "shop.py").read_text() + "# edited\n"})
    expected = json.loads(render_json(diagnose(trace, shop)))
    git(shop, "config", "filter.trap.clean", f"touch {mark}; cat")
    write(tmp_path, {"secret.log": "private"})

    async def work(client):
        tools = {each.name: each.annotations for each in (await client.list_tools()).tools}
        assert {name: each.read_only_hint for name, each in tools.items()} == {
            "diagnose": True,
            "logs": True,
            "case_show": True,
            "more": True,
            "case_note": False,
        }
        assert "--allow-run" in client.instructions and "verify" in client.instructions

        found = await client.call_tool("diagnose", {"text": trace, "repo": str(shop)})
        fields = found.structured_content
        assert found.content[0].text == fields["report"] and "discount" in fields["report"]
        assert {name: fields[name] for name in expected} == expected

        noted = await client.call_tool("case_note", {"name": "vip", "text": "--only gold"})
        assert noted.structured_content["ledger"][0]["text"] == "--only gold"

        assert await code_of(client, "run", command=["touch", str(mark)]) == "run-not-allowed"
        assert await code_of(client, "case_step", step="test", name="vip") == "run-not-allowed"
        assert await code_of(client, "diagnose", text=trace, setup="true") == "bad-argument"
        assert await code_of(client, "diagnose", text=trace, repo=str(tmp_path)) == "outside-repo"
        assert await code_of(client, "diagnose", files=["../secret.log"]) == "outside-repo"
        assert await code_of(client, "logs", view="diff", files=["-"]) == "bad-argument"
        assert await code_of(client, "guess") == "no-such-tool"

    # The server's own start is in another folder; a worker that started in the project would import the traps.
    talk(work, tmp_path, "--repo", shop, env={"PYTHONPATH": "lib"}, mode="legacy")
    assert not mark.exists()


@posix
def test_progress_calls_at_once_and_cancelling(shop):
    store(shop, [log(f"order {each} " + "is late " * 100, at=each) for each in range(20)])

    async def work(client):
        tools = {each.name: each.annotations for each in (await client.list_tools()).tools}
        assert tools["run"].destructive_hint and tools["run"].open_world_hint and not tools["run"].read_only_hint
        reports = []

        async def note(progress, total, message):
            reports.append((progress, message))

        async with anyio.create_task_group() as tasks:
            arguments = {"command": SLEEPERS, "case": "hang", "time_budget": 200}
            tasks.start_soon(partial(client.call_tool, "debug", arguments, progress_callback=note))
            pids = await started(shop)
            logged = (await client.call_tool("logs", {})).structured_content
            while not any("runs" in message for _, message in reports):
                await anyio.sleep(0.05)
            assert all(map(is_alive, pids))
            tasks.cancel_scope.cancel()
        assert await anyio.to_thread.run_sync(are_ended, pids)
        assert (shop / "fed").read_bytes() == b""

        assert len(reports) > 1 and [each for each, _ in reports] == sorted({each for each, _ in reports})

        assert len(json.dumps(logged, ensure_ascii=False, separators=(",", ":"))) <= LIMIT
        assert logged["total"] == 20 and logged["omitted"]
        last = await client.call_tool("more", {"result_id": logged["result_id"], "field": "events[19].message"})
        assert last.structured_content["value"].count("is late") == 100

    talk(work, shop / ".git", "--allow-run")
    assert case_names(shop) == ["hang"]


@posix
def test_no_program_outlives_a_client_that_vanishes(shop):
    """The SDK's client would cancel first, so this one writes the lines itself."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    run = {"name": "run", "arguments": {"command": ["sh", "-c", f"echo noise; {SLEEPERS[2]}"], "time_budget": 200}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": run},
    ]
    command, pipe = [sys.executable, "-m", "sleuth", "mcp", "--allow-run"], subprocess.PIPE
    with subprocess.Popen(command, cwd=shop, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as server:
        try:
            server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages))
            server.stdin.flush()

            async def waited():
                with anyio.fail_after(100):
                    return await started(shop)

            pids = anyio.run(waited)
            output, errors = server.communicate(timeout=60)
        finally:
            server.kill()
    assert are_ended(pids)
    assert {json.loads(each)["jsonrpc"] for each in output.splitlines()} == {"2.0"}
    assert "Traceback" not in errors and server.returncode == 0


def test_a_repository_that_is_missing_is_refused_at_the_start(tmp_path):
    done = sleuth("mcp", "--repo", tmp_path / "nowhere")
    assert (done.returncode, done.stdout) == (2, b"") and b"does not exist" in done.stderr

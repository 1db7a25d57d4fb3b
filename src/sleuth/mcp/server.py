"""The protocol's side: lists the tools, and takes each call from its checks to its reply."""

import signal
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from sleuth import __version__
from sleuth.errors import SleuthError
from sleuth.mcp.answers import Answers, Reply, limit_for, refusal
from sleuth.mcp.arguments import DEFAULT_TIME_BUDGET
from sleuth.mcp.bounds import Bounds
from sleuth.mcp.calls import Call, worker_command
from sleuth.mcp.catalogue import HOW_TO_ALLOW, MORE, TOOLS, instructions
from sleuth.mcp.results import output_schema
from sleuth.mcp.tool import Effect, Tool
from sleuth.mcp.worker import Request

MOST_AT_ONCE = 8
READING_SECONDS = 900
"""The limit of a tool that has no `time_budget`."""

_REPORTING_SECONDS = 6
_TICK_SECONDS, _HEARTBEAT_SECONDS = 0.2, 5


def serve(roots: Sequence[Path], *, allows_run: bool) -> None:
    # The thread that reads standard input would outlast Ctrl-C. The workers clean up once this process is gone.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(_serve, roots, allows_run)


async def _serve(roots: Sequence[Path], allows_run: bool) -> None:
    server = server_for(roots, allows_run=allows_run)
    async with stdio_server() as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


def server_for(roots: Sequence[Path], *, allows_run: bool) -> Server[Any]:
    desk = _Desk(Bounds(roots), allows_run)
    return Server(
        "sleuth",
        version=__version__,
        instructions=instructions(desk.bounds.listed, allows_run=allows_run),
        on_list_tools=desk.list_tools,
        on_call_tool=desk.call_tool,
    )


class _Desk:
    def __init__(self, bounds: Bounds, allows_run: bool) -> None:
        self.bounds = bounds
        self._tools = {name: each for name, each in TOOLS.items() if allows_run or each.effect is not Effect.RUNS}
        self._command = worker_command(bounds.roots)
        self._answers = Answers()
        self._turns = anyio.CapacityLimiter(MOST_AT_ONCE)

    async def list_tools(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(each) for each in self._tools.values()])

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        said = deque(["Starting"], maxlen=1)
        call = Call(self._command, said.append)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_attend, context, said, call.cancel)
            # A cancelled request waits here for the end of its processes, which `_attend` brings about.
            reply = await anyio.to_thread.run_sync(self._reply, params, call, limiter=self._turns)
            tasks.cancel_scope.cancel()
        content = types.TextContent(type="text", text=reply.text)
        return types.CallToolResult(content=[content], structured_content=reply.fields, is_error=reply.is_error)

    def _reply(self, params: types.CallToolRequestParams, call: Call) -> Reply:
        try:
            tool = self._tool(params.name)
            mode, given = tool.checked(params.arguments or {})
            if tool is MORE:
                return self._answers.more(**given)
            root = self.bounds.root(given.pop("repo", None))
            self.bounds.check(root, given)
            seconds: float = READING_SECONDS
            if tool.effect is Effect.RUNS:
                seconds = given.setdefault("time_budget", DEFAULT_TIME_BUDGET) * 1.1 + _REPORTING_SECONDS
            fields = call.make(Request(tool.name, mode, str(root), given), seconds)
            return self._answers.reply(fields, limit_for(tool, given))
        except SleuthError as error:
            return refusal(error)

    def _tool(self, name: str) -> Tool:
        if name in self._tools:
            return self._tools[name]
        if name in TOOLS:
            raise SleuthError("run-not-allowed", f"`{name}` runs commands, and this server may not.", HOW_TO_ALLOW)
        raise SleuthError("no-such-tool", f"There is no tool {name[:40]!r}.", f"There are: {', '.join(self._tools)}.")


async def _attend(context: ServerRequestContext[Any], said: deque[str], cancel: Callable[[], None]) -> None:
    """Reports progress until it is cancelled, and then cancels the call.

    The steps have no common total, so progress is the seconds spent. Silence is broken, since many clients begin their
    timeout again at each report.
    """
    began, sent, message = time.monotonic(), 0.0, ""
    try:
        while True:
            if said or time.monotonic() - sent > _HEARTBEAT_SECONDS:
                sent, message = time.monotonic(), said.pop() if said else message
                await context.session.report_progress(round(sent - began, 1), message=message)
            await anyio.sleep(_TICK_SECONDS)
    finally:
        cancel()


def _described(tool: Tool) -> types.Tool:
    """A command can do anything, so a tool that runs one claims nothing of itself."""
    runs, reads = tool.effect is Effect.RUNS, tool.effect is Effect.READS
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=tool.input_schema(),
        output_schema=output_schema(tool.always, tool.sometimes),
        annotations=types.ToolAnnotations(
            read_only_hint=reads, destructive_hint=runs, idempotent_hint=reads, open_world_hint=runs
        ),
    )

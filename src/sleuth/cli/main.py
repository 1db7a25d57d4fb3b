"""The `sleuth` command: finds the subcommand, and turns every error into a message and an exit status."""

import errno
import gc
import os
import sys
from importlib import import_module
from itertools import pairwise, takewhile
from typing import NoReturn

import click

from sleuth import __version__
from sleuth.cli.console import prepare_streams, show, show_error
from sleuth.errors import SleuthError

_COMMANDS = {
    "diagnose": "Read a failure and rank the code at fault. Runs nothing.",
    "run": "Run a command, reproduce its failure, and rank by what it executed.",
    "debug": "Do the whole investigation: the cause, a proved fix and the write-up.",
    "bisect": "Find the commit, and the hunks of it, that cause a failure.",
    "flaky": "Find how often a command fails, and what that depends on.",
    "env": "Record or compare environments, and find the variables that flip a command.",
    "reduce": "Find the smallest input that gives the same failure.",
    "profile": "Find the functions that take the time or memory, or that got slower.",
    "fix": "Search for fixes, and offer those that are proved.",
    "verify": "Prove that your change fixes a failure, and breaks nothing.",
    "case": "Investigate a hard bug with hypotheses and computed verdicts.",
    "probes": "Watch values with no source edit; check and remove diag() calls.",
    "sink": "Receive logs, errors and traces from a service's SDKs.",
    "logs": "Query the logs, errors and traces that the sink stored.",
    "boundary": "Compare two HTTP exchanges or JSON bodies, and check them against a schema.",
    "metrics": "Run PromQL, find when a rate changed, and name the commits before it.",
    "daemon": "Keep Vitest loaded for quick reruns, or the sink listening.",
    "doctor": "Check git, the project's test runners, the cache and the daemons.",
    "patterns": "List the errors that diagnose knows, and check the project's own.",
    "mcp": "Serve Sleuth's tools to a coding agent, over standard input and output.",
    "hook": "For Claude Code: add a diagnosis after a shell command that failed.",
    "setup": "Show, or write, the configuration that gives Sleuth to a coding agent.",
    "completion": "Print the script that makes Tab complete Sleuth's commands.",
}
"""Each is the `command` of its module. The summaries stand here, so that `--help` need import none of them."""

UNUSABLE = 2
INTERNAL_ERROR = 70
INTERRUPTED = 130
PIPE_CLOSED = 141
# `run` passes its command's status on, so its own errors take the numbers that `timeout` uses.
RUN_ERROR = 125
_RUN_STATUSES = {"command-not-executable": 126, "command-not-found": 127}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"sleuth.cli.{cmd_name}").command
        command.short_help = _COMMANDS[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="sleuth")
def cli() -> None:
    """Give it a failure; get the cause, with evidence.

    \b
    Examples:
      pytest 2>&1 | sleuth diagnose
      sleuth run -- pytest
    """


def main() -> NoReturn:
    # Start-up makes many objects and little garbage, so frequent collections would only cost time.
    gc.set_threshold(200_000)
    prepare_streams()
    status = _status(sys.argv[1:])
    gc.freeze()  # Spares the collection of every object on the way out.
    sys.exit(status)


def _status(args: list[str]) -> int:
    try:
        return int(cli.main(args, prog_name="sleuth", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        show(error.format_message())
        return 0
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        remedy = f"See '{context.command_path if context else 'sleuth'} --help'."
        return _fail(SleuthError("bad-argument", error.format_message(), remedy), args, UNUSABLE)
    except SleuthError as error:
        return _fail(error, args, UNUSABLE)
    except (click.Abort, KeyboardInterrupt):
        return _fail(SleuthError("interrupted", "Interrupted.", "Run it again when you are ready."), args, INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        if trouble := _trouble_outside(error):
            return _fail(trouble, args, UNUSABLE)
        if os.environ.get("SLEUTH_DEBUG"):
            raise
        message = f"Sleuth itself failed, with {type(error).__name__}."
        remedy = "Run it again with SLEUTH_DEBUG=1, and report the trace."
        return _fail(SleuthError("internal-error", message, remedy), args, INTERNAL_ERROR)


def _trouble_outside(error: Exception) -> SleuthError | None:
    """What the machine may do to any step is no fault of Sleuth's."""
    from pathlib import Path

    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        remedy = "Free some space where the output, the cache and temporary files go."
        return SleuthError("no-space", f"Writing failed: {error.strerror}.", remedy)
    try:
        Path.cwd()
    except FileNotFoundError:
        return SleuthError("missing-folder", "The current folder no longer exists.", "Change to one that does.")
    return None


def _fail(error: SleuthError, args: list[str], status: int) -> int:
    # The arguments may be the very thing that did not parse, so the wish for JSON is read from them directly.
    own = list(takewhile(lambda arg: arg != "--", args))
    show_error(error, as_json=bool({"--json", "--format=json"} & set(own)) or ("--format", "json") in pairwise(own))
    if args[:1] == ["run"] and status != INTERRUPTED:
        return _RUN_STATUSES.get(error.code, RUN_ERROR)
    return status

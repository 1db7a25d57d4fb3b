"""`sleuth hook`. Claude Code takes status 2 for an objection and shows any other as an error, so it is always 0."""

import os
import sys
import threading
import time
from contextlib import suppress

import click

from sleuth.cli import options


class _Forgiving(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            click.echo(f"error: {error.format_message()}\nhelp: See 'sleuth hook --help'.", err=True)
            ctx.exit(0)


@click.command("hook", cls=_Forgiving)
@options.repo
def command(repo: str | None) -> None:
    """Read Claude Code's hook JSON on standard input, and add what the repository knows about the failure.

    It prints under 2 KB, or nothing when it has nothing to add. It runs none of the project's code, gives up after 4
    seconds, and always exits with 0. `sleuth setup claude` installs it.

    \b
    Examples:
      sleuth setup claude --write
      SLEUTH_DEBUG=1 sleuth hook < event.json
    """
    if sys.stdin and sys.stdin.isatty():
        click.echo("This command is for Claude Code to call. See 'sleuth setup claude'.", err=True)
        return
    try:
        from sleuth.workflows.hook.answering import MOST_INPUT_BYTES, SECONDS, answer

        deadline = time.monotonic() + SECONDS
        output, fault = answer(_input(MOST_INPUT_BYTES, SECONDS), repo, deadline)
        if output:
            os.write(1, output + b"\n")
    except (Exception, KeyboardInterrupt):
        import traceback

        fault = traceback.format_exc().encode(errors="replace")
    if fault and os.environ.get("SLEUTH_DEBUG"):
        with suppress(OSError):
            os.write(2, fault)


def _input(limit: int, seconds: float) -> bytes:
    """Empty if it is too long, or does not end in time."""
    chunks: list[bytes] = []

    def read() -> None:
        size = 0
        # Python cannot end while a thread waits in a buffered read.
        with suppress(OSError):
            while chunk := os.read(0, 1 << 16):
                size += len(chunk)
                chunks[:] = [*chunks, chunk] if size <= limit else []

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(seconds)
    return b"" if reader.is_alive() else b"".join(chunks)

"""The standard streams: results to output, errors and progress to standard error."""

import codecs
import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import click

from sleuth.errors import SleuthError
from sleuth.progress import Progress

_PLAIN_GLYPHS = {"·": "|", "│": "|", "…": "...", "›": ">", "→": "->", "×": "x"}
_PLAIN_BARS = dict(zip("·▁▂▃▄▅▆▇█", "_.:-=+*#@", strict=True))
_QUIET_SECONDS = 0.7


def prepare_streams() -> None:
    """A console that cannot show a character gets a plain stand-in, never an error. A closed one gets nothing."""
    _leave_ascii()
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    codecs.register_error("sleuth-plain", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="sleuth-plain")


def _leave_ascii() -> None:
    """In an ASCII locale, Python cannot decode other arguments and file names, and that is settled as it starts.

    So it starts again in UTF-8 mode. A flag does that, since a variable would also reach the command under test.
    """
    is_own_process = sys.orig_argv[len(sys.orig_argv) - len(sys.argv) + 1 :] == sys.argv[1:]
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions and is_own_process:
        with suppress(OSError):
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    glyphs = error.object[error.start : error.end]
    # Beside a bar, a dot is a gap in the sparkline and no separator.
    is_sparkline = any(glyph in _PLAIN_BARS for glyph in glyphs.replace("·", ""))
    plain = _PLAIN_GLYPHS | _PLAIN_BARS if is_sparkline else _PLAIN_GLYPHS
    return "".join(plain.get(glyph, "?") for glyph in glyphs), error.end


def stdin() -> BinaryIO:
    return sys.stdin.buffer if sys.stdin else io.BytesIO()


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "0") not in ("", "0") or (
        sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )


def width() -> int | None:
    """The terminal's columns. None for a pipe, whose reader is better served by whole lines."""
    import shutil

    return max(shutil.get_terminal_size().columns, 40) if sys.stdout.isatty() else None


def show(text: str) -> None:
    click.echo(text, color=True)


def show_in_utf8(text: str) -> None:
    """For a reader that takes UTF-8 whatever the locale, and to whom a stand-in could mean something else."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="sleuth-plain")
    show(text)


def say(text: str) -> None:
    """A remark on work that is under way. It takes the place of the progress line."""
    click.echo("\r\x1b[K" * sys.stderr.isatty() + _harmless(text), err=True)


def show_error(error: SleuthError, *, as_json: bool) -> None:
    from sleuth.render.json import render_json_error

    if as_json:
        # The error may be that standard output cannot be written.
        with suppress(OSError):
            show(render_json_error(error))
    click.echo(_harmless(f"error: {error.message}\nhelp: {error.remedy}"), err=True)


def _harmless(text: str) -> str:
    """To a terminal, and to GitHub's runner, which takes commands from standard error too."""
    from sleuth.failure.inert import inert
    from sleuth.render.workflow_commands import defused

    return defused(inert(text))


@contextmanager
def progress_line() -> Iterator[Progress]:
    """One line that redraws itself on a terminal; elsewhere a line every few seconds. Quick work shows nothing."""
    live = sys.stderr.isatty()
    due = time.monotonic() + (_QUIET_SECONDS if live else 5)
    drawn = 0

    def report(activity: str, done: int, total: int | None) -> None:
        nonlocal due, drawn
        if time.monotonic() < due:
            return
        due = time.monotonic() + (0.1 if live else 5)
        text = f"{activity}: {done:,}" + (f" of {total:,}" if total else "")
        click.echo(f"\r{text:<{drawn}}" if live else text, err=True, nl=not live)
        drawn = len(text) if live else 0

    try:
        yield report
    finally:
        if drawn:
            click.echo(f"\r{'':<{drawn}}\r", err=True, nl=False)

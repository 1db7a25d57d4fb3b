"""Runs trials of one recipe at one site."""

import contextlib
import errno
import io
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from sleuth import process
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.process.capture import Echo
from sleuth.reading.reader import Input, Reading, read
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Invocation, Record, Runner
from sleuth.trials.service.host import Host
from sleuth.trials.stacks import ask_for_stacks
from sleuth.trials.trial import SERVICE, Trial

MAX_OUTPUT_BYTES = 16 * 1024**2
NOT_FOUND, NOT_EXECUTABLE = "command-not-found", "command-not-executable"

Invoke = Callable[[Path], Invocation | None]
"""Gives the invocation for a trial's private folder."""


class Bench:
    """`scratch` is a private folder that the caller removes. `stdin` gives each trial's input; None inherits it."""

    def __init__(
        self,
        recipe: Recipe,
        runner: Runner,
        scratch: Path,
        redactor: Redactor,
        stdin: Callable[[], bytes | Iterable[bytes] | None],
        stop: Callable[[], bool] | None = None,
    ) -> None:
        self.recipe = recipe
        self.runner = runner
        self._site = runner.site
        self._scratch = scratch
        self._stop = stop
        self.variables: Callable[[Path], Mapping[str, str]] = lambda folder: {}
        """Gives more variables for the trial that has this folder."""
        self._host = Host(recipe, runner.site, stop) if recipe.serve else None
        self._redactor = redactor
        self._stdin = stdin

    def set_up(self, echo: Echo | None) -> None:
        self._prepare("--setup", self.recipe.setup, echo)

    def run(
        self, invoke: Invoke, echo: Echo | None = None, timeout: float | None = None, *, measures_service: bool = False
    ) -> Trial | None:
        """One trial, of the invocation for a fresh folder. None if there is no such invocation."""
        folder = Path(tempfile.mkdtemp(prefix="trial-", dir=self._scratch))
        invocation = invoke(folder)
        if invocation is None:
            return None
        invocation = replace(invocation, env={**invocation.env, **self.variables(folder)})
        self._prepare("--reset", self.recipe.reset, None)
        execute = partial(self._execute, echo=echo, timeout=timeout or self.recipe.timeout)
        if self._host:
            finished, served = self._host.around(invocation, execute, folder / SERVICE if measures_service else None)
        else:
            finished, served = execute(invocation), None
        listing = None if served and served.obstacle else self.runner.listing(folder, finished)
        return Trial(Record(folder, finished, listing, served), self._read)

    def _execute(self, invocation: Invocation, echo: Echo | None, timeout: float) -> process.Finished:
        env, cwd = {**self._site.env, **invocation.env}, invocation.cwd or self._site.cwd
        program, *arguments = invocation.command
        try:
            return process.run(
                [_resolved(program, env.get("PATH")), *arguments],
                cwd=cwd,
                env=env,
                stdin=self._stdin(),
                timeout=timeout,
                limit=MAX_OUTPUT_BYTES,
                echo=echo,
                on_timeout=ask_for_stacks,
                stop=self._stop,
            )
        except (OSError, ValueError) as error:
            raise self._cannot_start(program, error) from None

    def _prepare(self, option: str, line: str | None, echo: Echo | None) -> None:
        if not line:
            return
        site = self._site
        done = process.run(
            process.in_shell(line),
            cwd=site.cwd,
            env=site.env,
            timeout=self.recipe.timeout,
            limit=1 << 16,
            echo=echo,
            stop=self._stop,
        )
        if done.status != 0:
            end = "ran out of time" if done.status is None else f"exited with status {done.status}"
            said = self._shown(done.output.decode(errors="replace")).strip().rpartition("\n")[2][:200]
            raise SleuthError(
                f"{option[2:]}-failed",
                f"The {option} command {end}" + (f": {said}" if said else "."),
                "Make it succeed by itself first; a trial without it would prove nothing.",
            )

    def _cannot_start(self, program: str, error: Exception) -> SleuthError:
        shown = self._shown(program)[:200]
        if getattr(error, "errno", None) != errno.ENOENT:
            cause = getattr(error, "strerror", None) or error
            remedy = "Make it executable, or name its interpreter before it."
            return SleuthError(NOT_EXECUTABLE, f"'{shown}' cannot be started: {cause}.", remedy)
        is_shell_line = " " in program or "=" in program
        remedy = "The command is run without a shell. For a shell line, use: -- sh -c 'LINE'"
        return SleuthError(
            NOT_FOUND,
            f"The command '{shown}' was not found.",
            remedy if is_shell_line else "Check its name and PATH, and that its environment is activated.",
        )

    def _shown(self, text: str) -> str:
        return self._redactor.redact(inert(text.encode(errors="replace").decode()))

    def _read(self, outputs: Mapping[str, bytes]) -> Reading:
        """A command may print nothing, or bytes that are no text. Neither is the user's mistake."""
        for is_second_try in (False, True):
            contents = {
                name: inert(output.decode(errors="ignore")).encode() if is_second_try else output
                for name, output in outputs.items()
            }
            inputs = [Input(name, io.BytesIO(content)) for name, content in contents.items() if content.strip()]
            with contextlib.suppress(SleuthError):
                return read(inputs, self._site.repository, self._redactor)
        return Reading(failures=(), text="", prose="")


def _resolved(program: str, path: str | None) -> str:
    """Windows does not find `npm.cmd` by the name `npm` without a shell."""
    return (shutil.which(program, path=path) or program) if sys.platform == "win32" else program

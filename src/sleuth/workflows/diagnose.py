"""`diagnose`: from any text to what failed and the code to open. It runs none of the project's code."""

import os
from collections.abc import Sequence
from typing import BinaryIO

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.progress import Progress, silent
from sleuth.reading.reader import Input, read
from sleuth.telemetry.files.sources import find_sources
from sleuth.workflows.diagnoser import Diagnoser, Options
from sleuth.workflows.diagnosis import Diagnosis
from sleuth.workflows.inputs import opened


def diagnose(
    text: str | bytes,
    repo: str | os.PathLike[str] | None = None,
    *,
    good: str | None = None,
    severity: str | None = None,
    top: int | None = None,
    budget: int | None = None,
) -> Diagnosis:
    """Read a trace, test output, log or bug report, and rank the code at fault.

    `repo` defaults to the enclosing git repository, else the current folder. `good` is a git revision at which it
    worked, and `severity` is SEV1 to SEV4. `top` is the number of suspects, and `budget` limits their quoted code, in
    tokens. Raises `SleuthError` for input or arguments that cannot be used.
    """
    if not isinstance(text, str | bytes):
        raise SleuthError(
            "bad-argument", f"The text is a {type(text).__name__}.", "Give a str or bytes; read a file first."
        )
    if not isinstance(good, str | None):
        raise SleuthError("bad-argument", f"`good` is a {type(good).__name__}.", "Give a git revision as a str.")
    options = Options(good=good, severity=severity, top=top, budget=budget)
    return diagnose_inputs([Input.of("text", text)], Repository.open(repo), options)


def diagnose_files(
    names: Sequence[str],
    stdin: BinaryIO,
    repository: Repository,
    options: Options,
    progress: Progress,
    *,
    text: str | None = None,
    logs: Sequence[str] = (),
) -> Diagnosis:
    """`text` is read before the files. `logs` are then searched for the failure; a wrong name is refused first."""
    sources, texts = find_sources(logs), [] if text is None else [Input.of("text", text)]
    with opened(names, stdin) as files:
        diagnosis = diagnose_inputs([*texts, *files], repository, options, progress)
    if not sources:
        return diagnosis
    from sleuth.workflows.logs.history import with_logs

    return with_logs(diagnosis, sources, stdin, repository, progress)


def diagnose_inputs(
    inputs: Sequence[Input], repository: Repository, options: Options, progress: Progress = silent
) -> Diagnosis:
    diagnoser = Diagnoser(repository, options, progress)
    return diagnoser.finished(diagnoser.diagnose(read(inputs, repository, diagnoser.redactor, progress)))

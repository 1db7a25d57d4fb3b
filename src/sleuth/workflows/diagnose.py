"""`diagnose`: from any text to what failed and the code to open. It runs none of the project's code."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass

from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.causes import group
from sleuth.failure.redaction import Redactor
from sleuth.locate.budget import quote
from sleuth.locate.model import Evidence, Ranking
from sleuth.progress import Progress, silent
from sleuth.reading.anchoring.doubts import doubts
from sleuth.reading.reader import Input, Reading, read
from sleuth.settings import load_settings
from sleuth.workflows.diagnosis import Diagnosis, Search

_NOT_SEARCHED = Ranking(candidates=(), matched=0, terms=(), large_codebase="not needed")


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """None leaves the choice to the settings."""

    top: int | None = None
    budget: int | None = None
    semantic: bool | None = None


def diagnose(
    text: str | bytes,
    repo: str | os.PathLike[str] | None = None,
    *,
    top: int | None = None,
    budget: int | None = None,
) -> Diagnosis:
    """Read a trace, test output, log or bug report, and rank the code at fault.

    `repo` defaults to the enclosing git repository, else the current folder. `top` is the number of suspects, and
    `budget` limits their quoted code, in tokens. Raises `SleuthError` for input or arguments that cannot be used.
    """
    if not isinstance(text, str | bytes):
        raise SleuthError(
            "bad-argument", f"The text is a {type(text).__name__}.", "Give a str or bytes; read a file first."
        )
    content = text.encode(errors="replace") if isinstance(text, str) else text
    options = Options(top=top, budget=budget)
    return diagnose_inputs([Input("text", io.BytesIO(content))], Repository.open(repo), options)


def diagnose_inputs(
    inputs: Sequence[Input], repository: Repository, options: Options, progress: Progress = silent
) -> Diagnosis:
    settings = load_settings(repository.text, top=options.top, budget=options.budget)
    redactor = Redactor()
    reading = read(inputs, repository, redactor, progress)
    ranking = _rank(reading, repository, settings.top, options.semantic, progress)
    quoter = Quoter(repository, redactor)
    suspects, budget = quote(ranking.candidates, quoter.lines, settings.budget)
    notes = (*doubts(reading.failures, repository), *reading.notes, *ranking.notes, *settings.notes)
    return Diagnosis(
        failures=reading.failures,
        causes=group(reading.failures, reading.unlisted),
        passed=reading.passed,
        suspects=suspects,
        search=Search(
            frames=len({(each.path, each.line) for one in reading.failures for each in one.all_frames() if each.path}),
            terms=ranking.terms,
            matched=ranking.matched,
            large_codebase=ranking.large_codebase,
        ),
        budget=budget,
        notes=tuple(map(quoter.text, dict.fromkeys(notes))),
        redacted=redactor.counts,
    )


def _rank(reading: Reading, repository: Repository, top: int, semantic: bool | None, progress: Progress) -> Ranking:
    if reading.passed:
        return _NOT_SEARCHED
    from sleuth.locate.ranker import rank

    evidence = Evidence(text=reading.text, failures=reading.failures)
    return rank(repository, evidence, top=top, semantic=semantic, progress=progress)

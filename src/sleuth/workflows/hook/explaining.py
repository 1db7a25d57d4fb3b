"""Diagnoses a call's output, and remembers what each conversation was told."""

import json
import shlex
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from sleuth.codebase.cache import Cache
from sleuth.codebase.repository import Repository
from sleuth.failure.fingerprint import fingerprint
from sleuth.failure.model import Failure, Frame
from sleuth.progress import silent
from sleuth.reading.anchoring.anchor import Anchor
from sleuth.reading.reader import Input, read
from sleuth.triage import shell
from sleuth.workflows.diagnoser import Diagnoser, Options
from sleuth.workflows.hook.call import Call
from sleuth.workflows.hook.news import News, news_in
from sleuth.workflows.program import own_program

REMEMBERED_SECONDS = 3600
"""A long conversation is summarized, and loses what it was told."""

_TOLD = "told"


def explain(call: Call, repository: Repository) -> News | None:
    # Loading the embedding model would take much of the hook's time.
    diagnoser = Diagnoser(repository, Options(semantic=False), silent)
    output = Input.of("output", call.output.replace("\0", ""))
    reading = read([output], repository, diagnoser.redactor)
    if not reading.failures:
        return None
    if (folder := Path(call.folder)) != repository.root and folder.is_relative_to(repository.root):
        inner, anchor = folder.relative_to(repository.root).as_posix(), Anchor(repository)
        failures = tuple(_printed_in(inner, each, repository, anchor) for each in reading.failures)
        reading = replace(reading, failures=failures)
    news = news_in(diagnoser.finished(diagnoser.diagnose(reading)))
    if news is None or _was_told(call.listener, news, repository):
        return None
    root = None if Path(call.cwd) == repository.root else diagnoser.redactor.redact(str(repository.root))
    return replace(news, next_step=_next_step(news, repository), root=root)


def _printed_in(folder: str, failure: Failure, repository: Repository, anchor: Anchor) -> Failure:
    """Relative paths start from the command's folder, which decides between files of the same name."""

    def local(file: str | None) -> str | None:
        path = f"{folder}/{(file or '').removeprefix('./')}"
        return path if repository.has(path) else None

    def placed(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
        return tuple(
            replace(each, package=str(repository.root / folder), path=None, candidates=(), printed_line=None, line=line)
            if local(each.file) not in (None, each.path)
            else each
            for each, line in ((each, each.printed_line or each.line) for each in frames)
        )

    moved = replace(
        failure,
        frames=placed(failure.frames),
        related=tuple(replace(other, frames=placed(other.frames)) for other in failure.related),
        test_file=local(failure.test_file) or failure.test_file,
    )
    if moved == failure:
        return failure
    moved = anchor.failure(moved)
    return replace(moved, fingerprint=fingerprint(moved))


def _next_step(news: News, repository: Repository) -> str | None:
    """Reading only suspects. A run of the one test can tell more, if Sleuth knows its runner."""
    from sleuth.trials.runners import runner_for
    from sleuth.trials.runners.contract import Site

    account = news.diagnosis.test_failure
    if account is None or not account.rerun or account.refusal or news.findings:
        return None
    program = "sleuth" if shutil.which("sleuth") else shell.command(*own_program())
    move, _, rerun = account.rerun.partition(" && ") if account.rerun.startswith("cd ") else ("", "", account.rerun)
    if runner_for(shlex.split(rerun), Site(repository, repository.root, {})).name is None:
        return None
    return program and " && ".join(filter(None, (move, f"{program} run -- {rerun}")))


def _was_told(listener: str, news: News, repository: Repository) -> bool:
    """Whether it has heard of this failure while these files were as they are. From now on it has."""
    files = [(path, repository.text(path)) for path in news.paths()]
    key = sha256(json.dumps([listener, news.failure.fingerprint, files]).encode()).hexdigest()[:16]
    cache, now = Cache(repository.root), time.time()
    told: dict[str, float] = {}
    with suppress(OSError, ValueError, TypeError, AttributeError):
        saved = json.loads((cache.folder / _TOLD).read_bytes())
        told = {each: when for each, when in saved.items() if now - when < REMEMBERED_SECONDS}
    if key in told:
        return True
    cache.write(_TOLD, json.dumps(told | {key: now}).encode())
    return False

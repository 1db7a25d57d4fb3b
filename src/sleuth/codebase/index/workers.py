"""Extracts batches of files on every core.

A worker is a fresh, isolated interpreter. Unlike `multiprocessing`, it neither imports the caller's main module nor
looks at the current folder or PYTHONPATH, any of which may hold the code under diagnosis.
"""

import marshal
import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from importlib.util import find_spec
from pathlib import Path

from sleuth import process
from sleuth.codebase.index.arrays import is_intact, pack
from sleuth.codebase.index.extraction import extract
from sleuth.codebase.index.segment import Document

MAX_WORKERS = 16

_TIMEOUT = 120
_PROGRAM = "import sys; sys.path += sys.argv[1:]; from sleuth.codebase.index.workers import serve; serve()"
_NEEDED = ("numpy", "Stemmer", "tree_sitter", "tree_sitter_python", "sleuth")


def cores() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, MAX_WORKERS)


def extract_here(batches: Iterable[list[Document]]) -> Iterator[tuple[int, bytes]]:
    """For each batch, its number of files and its packed segment."""
    return ((len(batch), pack(extract(batch))) for batch in batches)


def extract_in_parallel(batches: Iterable[list[Document]]) -> Iterator[tuple[int, bytes]]:
    """The same, in the order in which they finish. Only a few batches are in memory at once."""
    command = [sys.executable, "-I", "-S", "-c", _PROGRAM, *_import_folders()]
    running: dict[Future[bytes | None], list[Document]] = {}
    pool = ThreadPoolExecutor(cores())

    def outcome(future: Future[bytes | None]) -> tuple[int, bytes]:
        batch = running.pop(future)
        return len(batch), future.result() or pack(extract(batch))

    try:
        for batch in batches:
            running[pool.submit(_delegate, command, batch)] = batch
            if len(running) > cores():
                yield from map(outcome, wait(running, return_when=FIRST_COMPLETED).done)
        yield from map(outcome, as_completed(running))
    finally:
        pool.shutdown(cancel_futures=True)


def serve() -> None:
    """A worker's whole life: documents on standard input, a segment on standard output."""
    documents = marshal.loads(sys.stdin.buffer.read())
    sys.stdout.buffer.write(pack(extract(documents)))


def _delegate(command: list[str], batch: list[Document]) -> bytes | None:
    """None where no worker can run, as in an application that embeds Python."""
    if not Path(sys.executable or "").name.lower().startswith(("python", "pypy")):
        return None
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    request = marshal.dumps(batch)
    try:
        done = process.run(command, cwd=Path(__file__).parent, env=environment, stdin=request, timeout=_TIMEOUT)
    except OSError:
        return None
    return done.stdout if done.status == 0 and is_intact(done.stdout) else None


def _import_folders() -> list[str]:
    folders = []
    for spec in map(find_spec, _NEEDED):
        if spec and spec.origin:
            folders.append(str(Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]))
    return list(dict.fromkeys(folders))

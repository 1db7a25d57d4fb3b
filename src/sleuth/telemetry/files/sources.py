"""From the paths that a user names to the files to read: folders are opened, and rotated files put oldest first."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.phrasing import listed
from sleuth.progress import silent
from sleuth.reading.decoding import as_utf8
from sleuth.reading.unpacking import Unpacker

MAX_FILES = 10_000

_PACKED = re.compile(r"\.(?:gz|bz2|xz)$")
_DATED = re.compile(r"[-._](20\d\d-?\d\d-?\d\d(?:[-_T]?\d\d){0,3})")
_NUMBERED = re.compile(r"\.(\d{1,4})(?=(?:\.(?:log|txt|jsonl?))?$)")
_LOG_NAME = re.compile(r"[^.]+$|.*\.(?:log|out|err|txt|json|jsonl|ndjson|logfmt|std(?:out|err))$|.*[._-]log\b", re.I)


@dataclass(frozen=True, slots=True)
class Source:
    path: Path | None
    """None is standard input."""
    name: str
    """As it may be shown."""
    series: str
    """The same for the files of one rotated set."""
    named: bool = True
    """The user named it, and not just its folder."""


def find_sources(names: Sequence[str]) -> list[Source]:
    """All are checked before any is read. A file that is named twice, or linked to, is read once."""
    found: dict[Path | None, Source] = {}
    for name in names:
        for source in _sources(name):
            found.setdefault(source.path and source.path.resolve(), source)
    series = {each: rank for rank, each in enumerate(dict.fromkeys(source.series for source in found.values()))}
    return sorted(found.values(), key=lambda each: (series[each.series], _age(each.path.name if each.path else "")))


def rotation_notes(sources: Sequence[Source]) -> list[str]:
    """On older files of the same sets that lie beside the named ones."""
    read = {each.path.resolve() for each in sources if each.path}
    oldest = {each.series: each.path for each in reversed(sources) if each.path and each.named}
    older = []
    for series, path in oldest.items():
        try:
            beside = [each for each in path.parent.iterdir() if _series(each) == series and each.resolve() not in read]
        except OSError:
            continue
        older += [shown(str(each)) for each in sorted(beside) if _age(each.name) < _age(path.name)]
    return [f"Older files were not read: {listed(older)}. Name them too, or their folder."] if older else []


def _is_a_descriptor(path: Path) -> bool:
    """Opening one may share its position with whoever reads it next."""
    return path == Path("/dev/stdin") or path.is_relative_to("/dev/fd")


def has_more_lines(sources: Sequence[Source], most: int) -> bool:
    """It only counts, which is quick. What can be read only once is left out, and so is what cannot be read."""
    lines = 0
    for source in sources:
        if source.path is None or _is_a_descriptor(source.path) or not source.path.is_file():
            continue
        with suppress(OSError, SleuthError), source.path.open("rb") as content:
            for name, chunks in Unpacker(source.name, content, [], silent).files():
                for chunk in as_utf8(name, chunks):
                    if (lines := lines + chunk.count(b"\n")) > most:
                        return True
    return False


def shown(name: str) -> str:
    return Redactor().redact(inert(name.encode(errors="replace").decode())).replace("\n", " ")[:300]


def _sources(name: str) -> list[Source]:
    if name == "-":
        return [Source(None, "stdin", "-")]
    path = Path(name)
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise SleuthError("missing-file", f"The file '{shown(name)}' does not exist.", "Check the path.") from None
    except OSError as error:
        raise unreadable(shown(name), error) from None
    if not path.is_dir():
        return [Source(path, shown(name), _series(path))]
    files = list(islice(_logs_in(path), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        message = f"'{shown(name)}' holds over {MAX_FILES:,} log files."
        raise SleuthError("input-too-large", message, "Name a folder further down, or the files.")
    if not files:
        message = f"The folder '{shown(name)}' holds no log file."
        raise SleuthError("empty-input", message, "Name the files, if they do not end as .log, .jsonl or .txt do.")
    return [Source(each, shown(str(each)), _series(each), named=False) for each in files]


def unreadable(name: str, error: OSError) -> SleuthError:
    message = f"'{name}' cannot be read: {error.strerror or error}."
    return SleuthError("unreadable-input", message, "Check it, or pipe its text in and name it as -.")


def _logs_in(root: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(each for each in folders if not each.startswith(".") and each != "node_modules")
        for path in (Path(folder, name) for name in sorted(files) if not name.startswith(".")):
            # Reading a named pipe would wait for ever.
            if _LOG_NAME.match(Path(_series(path)).name) and os.path.isfile(path):  # noqa: PTH113 - it never raises
                yield path


def _series(path: Path) -> str:
    return str(path.parent / _NUMBERED.sub("", _DATED.sub("", _PACKED.sub("", path.name))))


def _age(name: str) -> tuple[str, int]:
    """Oldest first: by date, and within a date by rising number; without a date, by falling number."""
    name = _PACKED.sub("", name)
    date, number = _DATED.search(name), _NUMBERED.search(_DATED.sub("", name))
    count = int(number[1]) if number else -1
    return (date[1], count) if date else ("current", -count)

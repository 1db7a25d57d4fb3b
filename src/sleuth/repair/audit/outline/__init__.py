"""A file of tests, read into units."""

from sleuth.codebase.encoding import UTF_8
from sleuth.codebase.source import family_of, parsed
from sleuth.repair.audit.outline import go, javascript, lines, python
from sleuth.repair.audit.outline.model import Unit
from sleuth.repair.audit.outline.steps import Flattener

_READERS = {"python": python.units, "javascript": javascript.units, "go": go.units}


def outline(path: str, text: str) -> list[Unit]:
    reader = _READERS.get(family_of(path) or "")
    source = parsed(path, text.encode(errors="replace"), UTF_8) if reader else None
    if reader and source:
        try:
            return list(reader(Flattener(source)))
        except RecursionError:
            pass
    return lines.units(path, text)

"""Finds an option's lines again, in a file that has changed elsewhere."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.repair import shelf
from sleuth.repair.proposal import Edit, contents

_CONTEXTS = (3, 1, 0)
"""Lines on either side. Another fix may have changed the very next one."""


def anchored(one: shelf.Kept, repository: Repository, redactor: Redactor) -> shelf.Kept:
    anchors = (tuple(_anchors(each, repository.read_bytes(each.path) or b"", redactor)) for each in one.edits)
    results = {path: shelf.digest_of(content) for path, content in contents(one.edits, repository).items()}
    return replace(one, anchors=tuple(anchors), results=results)


def has_moved(one: shelf.Kept, repository: Repository) -> bool:
    return any(shelf.digest_of(repository.read_bytes(path)) != digest for path, digest in one.digests.items())


def moved(one: shelf.Kept, repository: Repository) -> tuple[Edit, ...] | None:
    """Its edits in the files as they are now. None if its own lines have changed, or cannot be told from others."""
    if len(one.anchors) != len(one.edits):
        return None
    edits = []
    for edit, anchors in zip(one.edits, one.anchors, strict=True):
        content = repository.read_bytes(edit.path)
        if shelf.digest_of(content) == one.digests.get(edit.path):
            edits.append(edit)
            continue
        places = (found[0] + e.offset for e in anchors if len(found := _places(e, content or b"")) == 1)
        if (start := next(places, None)) is None:
            return None
        edits.append(replace(edit, start=start, end=start + edit.end - edit.start))
    return tuple(edits)


def _anchors(edit: Edit, content: bytes, redactor: Redactor) -> Iterator[shelf.Anchor]:
    starts = _line_starts(content)
    first = sum(each <= edit.start for each in starts) - 1
    after = sum(each < max(edit.end, edit.start + 1) for each in starts)
    for context in _CONTEXTS if edit.text is not None else ():
        start, end = starts[max(first - context, 0)], next(iter(starts[after + context :]), len(content))
        anchor = shelf.Anchor(_digest(content[start:end]), end - start, edit.start - start)
        # A secret could be guessed from the digest of a line or two.
        text = content[start:end].decode(errors="replace")
        if text.strip() and redactor.redact(text) == text and len(_places(anchor, content)) == 1:
            yield anchor


def _places(anchor: shelf.Anchor, content: bytes) -> list[int]:
    ends = {*_line_starts(content), len(content)}
    whole = (each for each in sorted(ends) if each + anchor.size in ends)
    return [each for each in whole if _digest(content[each : each + anchor.size]) == anchor.digest]


def _line_starts(content: bytes) -> list[int]:
    return [0, *(each.end() for each in re.finditer(rb"\n", content))]


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:32]

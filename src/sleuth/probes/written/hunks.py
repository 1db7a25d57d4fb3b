"""Names the places where two versions of a file differ in more than probes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from sleuth.codebase.changes.ends import shared_ends
from sleuth.codebase.nodes import first_line, last_line, walk
from sleuth.codebase.repository import decode_source
from sleuth.probes.written.model import Problem
from sleuth.probes.written.scan import Scan
from sleuth.probes.written.tokens import tokens

if TYPE_CHECKING:
    from tree_sitter import Node

Rows = dict[int, Hashable]
"""What each line holds, by its number."""

_MOST_COMPARED = 3000


def in_text(path: str, old: bytes, new: bytes, reason: str) -> list[Problem]:
    before, after = _lines(old, path), _lines(new, path)
    found = [
        Problem(path=path, line=line, reason=reason, removed=_at(before, removed), added=_at(after, added))
        for line, removed, added in _differences(dict(enumerate(before, 1)), dict(enumerate(after, 1)))
    ]
    return found or [Problem(path=path, reason=reason)]


def in_trees(old: Scan, new: Scan) -> list[Problem]:
    path, before, after = new.source.path, _lines(old.source.text), _lines(new.source.text)
    refused = list(_newly_refused(old, new))
    problems = [
        Problem(path=path, line=first_line(node), reason=reason, added=_at(after, _span(node)))
        for node, reason in refused
    ]
    named = {line for node, _ in refused for line in _span(node)}
    for line, removed, added in _differences(_rows(old), _rows(new)):
        gone, come = _at(before, removed), _at(after, [each for each in added if each not in named])
        if (gone == come and refused) or (not come and named.intersection(added)):
            continue
        reason = _reason(gone, come)
        problems.append(Problem(path=path, line=line, reason=reason, removed=gone * (gone != come), added=come))
    if new.source.root.has_error and not old.source.root.has_error:
        at = next((first_line(each) for each in walk(new.source.root) if each.is_error or each.is_missing), None)
        return [Problem(path=path, line=at, reason="it no longer parses", added=_at(after, [at or 1]))]
    whole = Problem(path=path, reason="its statements are grouped differently, or a probe that is not harmless is gone")
    return sorted(problems, key=lambda each: each.line or 0) or [whole]


def _reason(gone: tuple[str, ...], come: tuple[str, ...]) -> str:
    if gone == come:
        return "this code now parses differently"
    if [each.strip() for each in gone] == [each.strip() for each in come]:
        return "indentation moves this code to another block"
    if any("diag" in each and any(word in each for word in ("import ", "require", "use ")) for each in come):
        return "only an import of diag alone, from a module named diag, may be added"
    return "code is changed" if gone and come else "code is removed" if gone else "code other than a probe is added"


def _newly_refused(old: Scan, new: Scan) -> "Iterator[tuple[Node, str]]":
    known = Counter(old.source.of(node) for node, _ in _refused(old))
    for node, reason in _refused(new):
        known[new.source.of(node)] -= 1
        if known[new.source.of(node)] < 0:
            yield node, reason


def _refused(found: Scan) -> "Iterator[tuple[Node, str]]":
    yield from ((each.node, each.problem) for each in found.sites if each.problem)
    bad = found.bad_imports
    yield from ((each.node, bad[each.node.id]) for each in found.imports if each.node.id in bad)


def _rows(found: Scan) -> Rows:
    probes = {each.node.id for each in found.sites if each.is_statement and each.looks_like_probe}
    rows = defaultdict(list)
    for token in tokens(found.source, probes | {each.node.id for each in found.imports}):
        for at, text in enumerate(token.text.split(b"\n") if token.line else ()):
            rows[token.line + at].append(token._replace(text=text))
    # Depth tells of a move only in Python. Elsewhere a brace shows it, and the code inside would be named for nothing.
    is_deep = found.source.family == "python"
    return {line: (row[0].depth * is_deep, *(each.text for each in row)) for line, row in rows.items()}


def _differences(old: Rows, new: Rows) -> Iterator[tuple[int, list[int], list[int]]]:
    """Each hunk's line in the new version, and its lines in both."""
    left, right, old_lines, new_lines = list(old.values()), list(new.values()), list(old), list(new)
    head, tail = shared_ends(left, right)
    left, right = left[head : len(left) - tail], right[head : len(right) - tail]
    matcher = SequenceMatcher(None, left, right, autojunk=len(right) > _MOST_COMPARED)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            line = new_lines[min(head + new_start, len(new_lines) - 1)] if new_lines else 1
            yield line, old_lines[head + start : head + end], new_lines[head + new_start : head + new_end]


def _span(node: "Node") -> range:
    return range(first_line(node), last_line(node) + 1)


def _lines(content: bytes, path: str = "") -> list[str]:
    return decode_source(content, path).removesuffix("\n").split("\n")


def _at(lines: list[str], numbers: Sequence[int]) -> tuple[str, ...]:
    return tuple(lines[each - 1] for each in numbers if each <= len(lines))

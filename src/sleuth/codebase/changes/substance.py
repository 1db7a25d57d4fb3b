"""Separates what a change does from how it is laid out: spacing, wrapping, quotes and comments."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from sleuth.codebase.changes.patch import Event, Hunk
from sleuth.codebase.changes.variables import without_renamed_variables
from sleuth.codebase.kinds import JAVASCRIPT_LANGUAGES, FileKind, kind_of, language_of

_MAX_COMPARED_LINES = 600
_MAX_LINE_CHARS = 1_000
_PIECES = r"""(?:"((?>[^"\\]|\\.)*+)"|'((?>[^'\\]|\\.)*+)')|(\w+(?:\.\d+)?|\S)"""
_TOKENS = {
    "hash": re.compile(rf"(?:^|(?<=\s))#.*|{_PIECES}"),
    "slash": re.compile(rf"(?:^|(?<=[\s;]))//.*|/\*.*?(?:\*/|$)|^\s{{0,40}}\*(?:/|\s.*|$)|{_PIECES}"),
    "none": re.compile(_PIECES),
}
_HASH_COMMENTS = (".py", ".pyi", ".rb", ".sh", ".bash", ".yaml", ".yml", ".toml", ".cfg", ".ini")
_INDENTED = (".py", ".pyi", ".yaml", ".yml")
_DOCSTRING = re.compile(r'(?:\A|:[ \t]*+\n)\s{0,200}+(r?"""(?>[^"]|"(?!""))*+""")')


def tokens(path: str, lines: Sequence[str]) -> list[str]:
    """The words, strings and signs of some lines of a file, without comments. Strings all get one kind of quote."""
    pattern = _TOKENS["hash" if path.endswith(_HASH_COMMENTS) else "slash" if language_of(path) else "none"]
    matches = (match for line in lines for match in pattern.finditer(line[:_MAX_LINE_CHARS]) if match.lastindex)
    return [match[3] or f'"{match[1] or match[2] or ""}"' for match in matches]


def changed_tokens(hunk: Hunk) -> tuple[Counter[str], Counter[str]]:
    """Those that went, and those that came."""
    before, after = Counter(tokens(hunk.path, hunk.removed)), Counter(tokens(hunk.path, hunk.added))
    return before - after, after - before


def substantial(hunks: Sequence[Hunk], lines: Sequence[str] = ()) -> list[Hunk]:
    """One file's hunks, cut down to what can change its behaviour. `lines` is the file afterwards, where known."""
    path = hunks[0].path
    if kind_of(path) not in (FileKind.SOURCE, FileKind.CONFIG) and not language_of(path):
        return list(hunks)
    units = _indent_units(hunks, lines)
    prose = _docstring_lines(lines) if path.endswith(".py") else set()
    parts = [
        _from_first_code(part, prose)
        for hunk in hunks
        for part in _parts(hunk, units)
        if part.event is not Event.EDITED or not (_is_layout(part, units) or _is_within(part, prose))
    ]
    return without_renamed_variables(parts, lines) if lines else parts


def without_followed_renames(hunks: Sequence[Hunk]) -> list[Hunk]:
    """Without the hunks that only spell a moved file's new name where its old one stood."""
    moves = [(_words(each.old_path), _words(each.path)) for each in hunks if each.event is Event.RENAMED]

    def follows(hunk: Hunk) -> bool:
        before, after = _words(" ".join(hunk.removed)), _words(" ".join(hunk.added))
        changed = (before - after, after - before)
        return any(changed) and changed in [(old - new, new - old) for old, new in moves]

    return [each for each in hunks if not (moves and each.event is Event.EDITED and follows(each))]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _indent_units(hunks: Sequence[Hunk], lines: Sequence[str]) -> tuple[int, int]:
    """The width of one level, before and after, where indentation has meaning. They differ if all was re-indented."""
    if not hunks[0].path.endswith(_INDENTED):
        return 0, 0
    before = [_indent(line) for hunk in hunks for line in hunk.removed if line.strip() and _indent(line)]
    after = [_indent(line) for hunk in hunks for line in hunk.added if line.strip() and _indent(line)]
    indented = sum(1 for line in lines if line.strip() and _indent(line))
    wholly = before and len(after) > 1 and len(after) >= 0.9 * indented
    return (min(before), min(after)) if wholly else (1, 1)


def _key(path: str, line: str, unit: int) -> tuple[str | int, ...]:
    found = tokens(path, [line])
    if language_of(path) in JAVASCRIPT_LANGUAGES and found[-1:] == [";"]:
        found.pop()
    return (_indent(line) // unit if unit and found else 0, *found)


def _parts(hunk: Hunk, units: tuple[int, int]) -> Iterator[Hunk]:
    """The hunk without the lines that only look different."""
    if not hunk.removed or not hunk.added or max(len(hunk.removed), len(hunk.added)) > _MAX_COMPARED_LINES:
        yield hunk
        return
    before = [_key(hunk.path, line, units[0]) for line in hunk.removed]
    after = [_key(hunk.path, line, units[1]) for line in hunk.added]
    for tag, old_first, old_last, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            yield replace(
                hunk,
                start=hunk.start + first,
                old_start=hunk.old_start + old_first,
                removed=hunk.removed[old_first:old_last],
                added=hunk.added[first:last],
            )


def _is_layout(hunk: Hunk, units: tuple[int, int]) -> bool:
    removed, added = ([line for line in side if tokens(hunk.path, [line])] for side in (hunk.removed, hunk.added))
    if not removed or not added:
        # A binary file's change has no lines at all.
        return not removed and not added and bool(hunk.removed or hunk.added)
    if max(map(len, (*removed, *added))) > _MAX_LINE_CHARS:
        return False
    if units[0] and _indent(removed[0]) // units[0] != _indent(added[0]) // units[1]:
        return False
    rewrapped = len(removed) != len(added)
    if units[0] and not rewrapped:
        return False
    return _bare(tokens(hunk.path, removed), rewrapped) == _bare(tokens(hunk.path, added), rewrapped)


def _bare(found: list[str], rewrapped: bool) -> list[str]:
    """Without the commas that end a list and the semicolons; when wrapping, formatters add brackets too."""
    optional = (";", "(", ")", "\\") if rewrapped else (";",)
    following = [*found[1:], ")"]
    return [
        token
        for token, after in zip(found, following, strict=True)
        if token not in optional and not (token == "," and after in (")", "]", "}"))
    ]


def _docstring_lines(lines: Sequence[str]) -> set[int]:
    text, numbers, line, done = "\n".join(lines), set[int](), 1, 0
    for match in _DOCSTRING.finditer(text):
        line += text.count("\n", done, match.start(1))
        done = match.start(1)
        if ">>>" not in match[1]:
            numbers.update(range(line, line + match[1].count("\n") + 1))
    return numbers


def _from_first_code(hunk: Hunk, prose: set[int]) -> Hunk:
    """Inserted lines, without the comment or docstring that they start with."""
    if hunk.removed or hunk.event is not Event.EDITED:
        return hunk
    code = (at for at, line in enumerate(hunk.added) if hunk.start + at not in prose and tokens(hunk.path, [line]))
    skipped = next(code, 0)
    return replace(hunk, start=hunk.start + skipped, added=hunk.added[skipped:])


def _is_within(hunk: Hunk, prose: set[int]) -> bool:
    if not hunk.added:
        return {hunk.start - 1, hunk.start} <= prose
    # Code that gave way to a docstring is a change, so what was removed must not have been code.
    inside = hunk.start - 1 in prose or not hunk.removed or hunk.removed[0].lstrip(" \tr").startswith('"""')
    closed = hunk.end + 1 in prose or not hunk.removed or hunk.removed[-1].rstrip().endswith('"""')
    return inside and closed and prose.issuperset(range(hunk.start, hunk.end + 1))

"""Recognises the hunks that only give a local variable another name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sleuth.codebase.changes.patch import Hunk
from sleuth.codebase.symbols import SymbolKind, enclosing, symbols_in

_MAX_LINE_CHARS = 1_000
_WORD = re.compile(r"(\w++)")
_KEYWORD = r"(?:let|const|var|val|auto|mut|final|int|long|double|bool|boolean|String) "
_BINDS_BY_ASSIGNING = (".py", ".rb")
"""Elsewhere a bare assignment writes to a field or an outer variable."""

_Renaming = tuple[str, str]


def without_renamed_variables(hunks: Sequence[Hunk], lines: Sequence[str]) -> list[Hunk]:
    """One file's hunks, and its lines afterwards. A renaming that missed a use, or took a name in use, stays."""
    renamings = {hunk: found for hunk in hunks if (found := _renamings(hunk))}
    if not renamings:
        return list(hunks)
    symbols = symbols_in(hunks[0].path, "\n".join(lines))
    functions: dict[tuple[int, int], list[Hunk]] = defaultdict(list)
    for hunk in renamings:
        if (symbol := enclosing(symbols, hunk.start)) and symbol.kind is not SymbolKind.CLASS:
            functions[symbol.start, symbol.end].append(hunk)
    harmless = set()
    for (start, end), own in functions.items():
        made = [each for hunk in own for each in renamings[hunk]]
        function = lines[start - 1 : end]
        sound = {each for each in set(made) if _is_complete(each, made.count(each), function, own[0].path)}
        harmless |= {hunk for hunk in own if sound.issuperset(renamings[hunk])}
    return [hunk for hunk in hunks if hunk not in harmless]


def is_renaming(hunks: Sequence[Hunk]) -> bool:
    """Whether one file's hunks do nothing but replace names, each in several places."""
    found = [_renamings(hunk) for hunk in hunks]
    counts = Counter(each for renamings in found for each in renamings)
    return bool(found) and all(found) and all(times > 1 and new.isidentifier() for (_, new), times in counts.items())


def with_current_names(before: str, after: str, lines: Sequence[str]) -> str:
    """A line as it was, but for variables that have been renamed since, so that it fits the file `lines` again."""
    old, new, text = _WORD.split(before), _WORD.split(after), "\n".join(lines)
    if len(old) != len(new):
        return before
    in_use = set(_WORD.findall(text))
    for place in range(1, len(old), 2):
        is_gone = old[place].isidentifier() and old[place] not in in_use
        if is_gone and re.search(rf"(?<=[ \t]){new[place]} :?= ", text):
            old[place] = new[place]
    return before if old == new else "".join(old)


def _renamings(hunk: Hunk) -> list[_Renaming]:
    """One for each word that was replaced. Empty if anything else changed, or a word that may be a key or a member."""
    if len(hunk.removed) != len(hunk.added):
        return []
    found = []
    for old_line, new_line in zip(hunk.removed, hunk.added, strict=True):
        old, new = _WORD.split(old_line), _WORD.split(new_line)
        if old[::2] != new[::2] or len(new_line) > _MAX_LINE_CHARS:
            return []
        for place in (place for place in range(1, len(new), 2) if old[place] != new[place]):
            if not _is_variable("".join(new[:place]).rstrip(), "".join(new[place + 1 :]).lstrip()):
                return []
            found.append((old[place], new[place]))
    return found


def _is_variable(before: str, after: str) -> bool:
    if before.endswith((".", "->", "::", "@")) or any(before.count(quote) % 2 for quote in "\"'`"):
        return False
    starts_item = not before or before.endswith(("(", ",", "{"))
    is_assigned = after.startswith("=") and not after.startswith("==")
    is_keyword = is_assigned and (bool(before) or after.endswith(",") or not after.startswith("= "))
    is_key = after.startswith(":") and not after.startswith(":=")
    is_shorthand = after[:1] in ("", ",", "}") and before.count("(") <= before.count(")") + before.count("{")
    return not (starts_item and (is_keyword or is_key or is_shorthand))


def _is_complete(renaming: _Renaming, times: int, function: Sequence[str], path: str) -> bool:
    """The function's first use of the new name binds it, and each use stands where the old name did."""
    old, new = renaming
    words = [_WORD.findall(line) for line in function]
    if any(old in each for each in words) or times < 2 or sum(each.count(new) for each in words) != times:
        return False
    first = next(line for line, each in zip(function, words, strict=True) if new in each)
    fewest = 0 if path.endswith(_BINDS_BY_ASSIGNING) else 1
    bound = re.match(rf"\s++(?:(?:{_KEYWORD}){{{fewest},2}}{new} = |{new} := )", first)
    is_shared = any("global" in each or "nonlocal" in each for each in words)
    return bool(bound) and not is_shared and _WORD.findall(first).count(new) == 1

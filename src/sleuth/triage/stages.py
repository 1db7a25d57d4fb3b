"""Where to watch a function's values: what it is given, and what it has made of that when it returns."""

import posixpath
import re
from collections.abc import Sequence

from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.codebase.repository import Repository
from sleuth.codebase.syntax import grammar_of, parse
from sleuth.locate.budget import Suspect
from sleuth.triage.shell import as_path

WATCHED_LANGUAGES = ("python", "javascript", "typescript")

_MOST_NAMES, _MOST_RETURNS = 4, 2
_NAME = r"[A-Za-z_$][\w$]{0,60}+"
# An arrow function's first line is its declaration, where its parameters do not exist yet.
_ENTERED = re.compile(
    rf"\s*+(?>(?:export|default|async|static|public|private|protected|def|function\*?) ++)*+{_NAME}\("
)
_PARAMETER = re.compile(rf"\s*+(?:\*{{1,2}}|\.\.\.)?({_NAME})\s*+(?:[:=?]|$)")
_ASSIGNED = re.compile(rf"\s++(?:const |let |var )?({_NAME})\s*+(?::[^=]{{1,80}})?=(?![=>])")
_RETURN = re.compile(r"\s++return\b")


def stages(suspects: Sequence[Suspect], repository: Repository, folder: str) -> tuple[str, ...]:
    """The operands of `sleuth probes watch`, in `folder`, for the first suspect outside the tests. Empty for none."""
    suspect = next((each for each in suspects if kind_of(each.path) is FileKind.SOURCE), None)
    if suspect is None or not suspect.symbol or language_of(suspect.path) not in WATCHED_LANGUAGES:
        return ()
    lines = _code(suspect.path, repository)[suspect.start - 1 : suspect.end]
    head = next((at for at, text in enumerate(lines) if "(" in text and not text.lstrip().startswith("@")), None)
    if head is None:
        return ()
    given, height = _parameters("\n".join(lines[head:]))
    body = [(at, text) for at, text in enumerate(lines) if at > head + height and text.strip()]
    found = {head: given} if _ENTERED.match(lines[head]) else {}
    # What a branch or a loop assigns may not exist at the return.
    made = [
        (at, name[1]) for at, text in body if _depth(text) == _depth(body[0][1]) and (name := _ASSIGNED.match(text))
    ]
    for line in [at for at, text in body if _RETURN.match(text)][-_MOST_RETURNS:]:
        own = list(dict.fromkeys(name for at, name in made if at < line))[-_MOST_NAMES:]
        found[line] = own or given
    path = as_path(posixpath.relpath(f"/{suspect.path}", f"/{folder}"))
    return tuple(word for at, names in found.items() if names for word in (f"{path}:{suspect.start + at}", *names))


def _code(path: str, repository: Repository) -> list[str]:
    """Without strings and comments, whose lines can look like code."""
    source = bytearray("\n".join(repository.lines(path)).encode(errors="replace"))
    ranges = parse(grammar_of(path) or "", bytes(source)).ranges
    for start, end in (*ranges["string"], *ranges["comment"]):
        source[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
    return source.decode(errors="replace").split("\n")


def _parameters(text: str) -> tuple[list[str], int]:
    """The plain ones, and how many more lines their list takes."""
    parts, depth, start = [], 0, text.index("(") + 1
    for mark in re.finditer(r"[][(){},]", text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark.start() >= start and (depth == 0 or (depth == 1 and mark[0] == ",")):
            parts.append(text[start : mark.start()])
            start = mark.end()
            if depth == 0:
                break
    # The comma of `Map<string, Rate>` parts no parameters, and `Rate>` is no name.
    names = (found[1] for each in parts if (found := _PARAMETER.match(each)))
    return [each for each in names if each not in ("self", "cls", "this")][:_MOST_NAMES], text.count("\n", 0, start)


def _depth(text: str) -> int:
    return len(text) - len(text.lstrip())

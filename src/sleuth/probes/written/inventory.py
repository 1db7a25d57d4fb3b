"""The probes of a whole project, on the disk and in git's index."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sleuth.codebase.git import git, git_or_fail
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository, decode_source
from sleuth.codebase.source import family_of
from sleuth.probes.written.model import Call
from sleuth.probes.written.owners import Owners
from sleuth.probes.written.scan import HYPOTHESIS, scan

MOST_BYTES = 64 * 1024**2

_WORDS = tuple("diag".encode(codec) for codec in ("utf-8", "utf-16-le", "utf-16-be"))
# A call with a literal among its first two arguments, or a line that may import the helper.
_WORTH_PARSING = re.compile(
    r"""(?<![\w.])diag(?:\s*\(|\ )(?:\s*(?:["'`#/]|tag\b|None|null|nil|undefined|NULL)|[^,]{1,200},\s*\w{0,2}["'`])"""
    r"|(?:import|require|include|use|using|mod)\b[^\n]{0,300}[dD]iag\b|diag\w*(?:\.\w+)?[\"']|diag import"
)
_UNPARSED = re.compile(rf"""^[ \t]*diag ?\(\s*["']({HYPOTHESIS.pattern})["']\s*,""", re.MULTILINE)


class Index(NamedTuple):
    same: set[str]
    """The paths that it holds as the disk does."""
    differing: set[str]
    contents: dict[str, bytes]
    """Of the differing ones that may hold probes."""


def calls_in(repository: Repository) -> list[Call]:
    """The probes in the working tree. A project's own function of that name is left out."""
    return calls_among(files_with_diag(repository), Owners(repository))


def files_with_diag(repository: Repository) -> Iterator[tuple[str, bytes]]:
    for path in filter(_is_code, repository.files):
        content = repository.read_bytes(path, MOST_BYTES) or b""
        if _may_hold_probes(content) and not (repository.root / path).is_symlink():
            yield path, content


def calls_among(files: Iterable[tuple[str, bytes]], owners: Owners) -> list[Call]:
    calls = []
    for path, content in files:
        found = scan(path, content)
        parsed = [each.call for each in owners.probes(found)] if found else []
        calls += parsed
        if found is None or found.source.root.has_error:
            seen = {each.call.line for each in found.sites} if found else set()
            calls += [each for each in by_text(path, content) if each.line not in seen]
    return calls


def by_text(path: str, content: bytes) -> list[Call]:
    """Where no tree can be had, as in a Vue component, a line that starts like a tagged probe counts as one."""
    text = decode_source(content, path)
    return [
        Call(path=path, line=text.count("\n", 0, each.start()) + 1, tag=each[1]) for each in _UNPARSED.finditer(text)
    ]


def index_of(repository: Repository) -> Index:
    root = repository.root
    if git(root, "rev-parse", "--git-dir") is None:
        return Index(set(), set(), {})
    changed = set(names(git_or_fail(root, "diff-files", "--name-only", "--relative", "-z")))
    same, staged = set(), {}
    for entry in names(git_or_fail(root, "ls-files", "--stage", "-z")):
        fields, _, path = entry.partition("\t")
        if path not in changed:
            same.add(path)
        elif fields.startswith("100") and _is_code(path):
            staged[path] = fields.split()[1]
    contents = zip(staged, blobs(repository, list(staged.values())), strict=True)
    return Index(same, changed, {path: content for path, content in contents if _may_hold_probes(content)})


def blobs(repository: Repository, ids: list[str]) -> Iterator[bytes]:
    """Empty for one that git lacks."""
    asked = "".join(f"{each}\n" for each in ids).encode()
    output, at = git_or_fail(repository.root, "cat-file", "--batch", stdin=asked) if ids else b"", 0
    for _ in ids:
        start = output.index(b"\n", at) + 1
        size = output[at:start].split()[-1]
        at = start + int(size) + 1 if size.isdigit() else start
        yield output[start : max(at - 1, start)]


def names(output: bytes) -> list[str]:
    return [each.decode(errors="surrogateescape") for each in output.split(b"\0") if each]


def _is_code(path: str) -> bool:
    if family_of(path):
        return True
    return path.endswith((".vue", ".svelte", ".astro", ".html")) or kind_of(path) is FileKind.SOURCE


def _may_hold_probes(content: bytes) -> bool:
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not (any(each in content for each in _WORDS) if is_wide else b"diag" in content or b"Diag;" in content):
        return False
    return bool(_WORTH_PARSING.search(decode_source(content)))

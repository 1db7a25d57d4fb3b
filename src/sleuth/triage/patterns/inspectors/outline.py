"""A source file in any language: its code without comments and strings, its definitions, and the files beside it."""

import posixpath
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

from sleuth.codebase.kinds import language_of
from sleuth.codebase.symbols import Symbol, outline
from sleuth.codebase.syntax import grammar_of, parse
from sleuth.triage.patterns.inspectors.scene import MAX_NAMED_FILES, Scene, Sources, last_name

SCRIPT_EXTENSIONS = (".js", ".ts", ".jsx", ".tsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".vue", ".svelte")

_RELATIVE_IMPORT = re.compile(r"""(?:from |require\(|import\(?) ?['"](\.{1,2}+/[^'"\n]{1,200}+)""")
_LOCAL_INCLUDE = re.compile(r'#include "([^"\n]{1,200}+)"')
_NOT_NEWLINE = re.compile(rb"[^\n]")


@dataclass(frozen=True, slots=True)
class Outline:
    code: list[str]
    """The lines, with comments and strings blanked."""
    symbols: list[Symbol]
    signatures: dict[tuple[str, int], tuple[int, str]]
    """By a function's bare name and last line: the line on which its parameters start, and their text."""


@lru_cache(maxsize=64)
def outline_of(path: str, text: str) -> Outline:
    """Empty for a language that has no grammar here."""
    grammar = grammar_of(path)
    if grammar is None:
        return Outline([], [], {})
    source = text.encode(errors="replace")
    syntax = parse(grammar, source)
    code = bytearray(source)
    for start, end in (*syntax.ranges["comment"], *syntax.ranges["string"]):
        code[start:end] = _NOT_NEWLINE.sub(b" ", source[start:end])
    starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
    signatures = {
        (last_name(each.name), bisect_right(starts, each.end - 1)): (
            bisect_right(starts, each.signature[0]),
            source[each.signature[0] : each.signature[1]][:1000].decode(errors="replace"),
        )
        for each in syntax.definitions
        if each.role == "function"
    }
    return Outline(code.decode(errors="replace").split("\n"), outline(syntax, source), signatures)


def script_at(sources: Sources, path: str) -> str | None:
    """The JavaScript or TypeScript file that an import of `path` can mean."""
    stem = path.removesuffix(".js")
    options = (path, *(f"{base}{end}" for base in (stem, f"{path}/index") for end in SCRIPT_EXTENSIONS))
    return next((option for option in options if sources.repository.has(option)), None)


def neighbours(scene: Scene, path: str) -> list[str]:
    """The files whose definitions `path` can use, as far as that can be told without a compiler."""
    language, folder, text = language_of(path), posixpath.dirname(path), scene.sources.text(path)
    found: list[str | None] = []
    if language in ("javascript", "typescript"):
        targets = _RELATIVE_IMPORT.findall(text)[:MAX_NAMED_FILES]
        found = [script_at(scene.sources, posixpath.normpath(posixpath.join(folder, each))) for each in targets]
    elif language in ("c", "cpp"):
        found = [posixpath.normpath(posixpath.join(folder, each)) for each in _LOCAL_INCLUDE.findall(text)]
    elif language in ("go", "java", "kotlin", "csharp"):
        found = [
            each for each in scene.sources.files if posixpath.dirname(each) == folder and language_of(each) == language
        ]
    return [each for each in dict.fromkeys(found) if each and each != path][:MAX_NAMED_FILES]

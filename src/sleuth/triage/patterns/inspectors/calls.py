"""Calls that went wrong: the signature that they missed, and the circle that they ran in."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from sleuth.codebase.kinds import language_of
from sleuth.codebase.symbols import Symbol, SymbolKind, enclosing
from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.outline import neighbours, outline_of
from sleuth.triage.patterns.inspectors.python_source import imported_files
from sleuth.triage.patterns.inspectors.scene import MAX_NAMED_FILES, Scene, last_name
from sleuth.triage.patterns.inspectors.spelling import nearest

MAX_CIRCLE = 6

_PARAMETER = re.compile(r"[(,]\s{0,80}+(\w++)")


def signature(scene: Scene) -> Iterator[Finding]:
    """How the function is declared, if exactly one of the project's can be meant."""
    candidates = list(_called(scene))
    if len(candidates) != 1:
        return
    path, symbol = candidates[0]
    declared = outline_of(path, scene.sources.text(path)).signatures.get((last_name(symbol.name), symbol.end))
    if not declared or "(" not in declared[1] or not scene.sources.may_show(path, *declared):
        return
    line, parameters = declared
    plain = " ".join(parameters.split()).rstrip(":{ ").replace("( ", "(").replace(", )", ")").replace(" )", ")")
    yield Finding(text=f"It is declared as {symbol.name}{plain}.", path=path, line=line)
    if near := nearest(scene.get("keyword"), _PARAMETER.findall(parameters)):
        yield Finding(text=f"It takes '{near.name}'; the name differs {near.difference}.", path=path, line=line)


def recursion(scene: Scene) -> Iterator[Finding]:
    """The project's functions that the stack repeats."""
    frames = [frame for frame in scene.failure.frames if frame.path and frame.function] if scene.failure else []
    calls = [(frame.path, frame.line, frame.function) for frame in reversed(frames)]
    for length in range(1, MAX_CIRCLE + 1):
        for start in range(len(calls) - 3 * length + 1):
            circle = calls[start : start + length]
            if calls[start : start + 3 * length] == circle * 3:
                names = [name for name, _ in groupby(name for _, _, name in circle)]
                text = f"The calls go round: {' → '.join(map(str, [*names, names[0]]))}."
                yield Finding(text=text, path=circle[0][0], line=circle[0][1])
                return


def _called(scene: Scene) -> Iterator[tuple[str, Symbol]]:
    if not (place := scene.raised_at):
        return
    path, line = place
    language = language_of(path)
    if language in ("ruby", "php"):
        # These report the error from inside the function that was called.
        symbol = enclosing(outline_of(path, scene.sources.text(path)).symbols, line)
        frame = scene.failure and scene.failure.origin_frame()
        name = scene.get("function") or (frame and frame.function) or ""
        if symbol and last_name(symbol.name) == last_name(name.replace("#", ".").replace("->", ".")):
            yield path, symbol
        return
    name = scene.get("function").replace(".<locals>", "").replace("::", ".")
    paths = [path, *(imported_files(scene.sources, path) if language == "python" else neighbours(scene, path))]
    if language == "python" and "." in name:
        holders = scene.code_holding(f"class {name.partition('.')[0]}")
        paths += [each for each, _ in islice(holders, MAX_NAMED_FILES)]
    for each in dict.fromkeys(paths):
        if name and last_name(name) in (text := scene.sources.text(each)):
            functions = (one for one in outline_of(each, text).symbols if one.kind is not SymbolKind.CLASS)
            # Python prints a method with its class, so a bare name there is a plain function.
            fits = (one for one in functions if name in (one.name, language != "python" and last_name(one.name)))
            yield from ((each, one) for one in fits)

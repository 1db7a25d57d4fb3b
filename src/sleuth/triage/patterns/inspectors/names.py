"""Names that were not found, in any language: what the project has that is nearly the same."""

import re
from collections.abc import Iterator
from itertools import islice

from sleuth.codebase.symbols import Symbol, SymbolKind
from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.outline import Outline, neighbours, outline_of
from sleuth.triage.patterns.inspectors.scene import Scene, last_name, line_at
from sleuth.triage.patterns.inspectors.spelling import Places, resembling

MAX_CLASSES = 3

_IDENTIFIER = re.compile(r"(?<![\w.])[^\W\d]\w*+")
_FIELD = re.compile(r"(?:\bself\.|\bthis\.|\$this->|@)([^\W\d]\w*+)\s?(?::[^=\n]{1,80}+)?=(?!=)")
_TYPE = re.compile(r"[\w.:\\]++")
_DECLARES = r"\b(?:class|struct|interface|type|enum|trait|impl|module|record|object) {1,9}+(?>\w{1,80}+::){0,9}+"
_NAMESPACE = re.compile(r"^namespace ([\w\\]++)", re.MULTILINE)
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor", "initialize", "__construct")


def nearby_name(scene: Scene) -> Iterator[Finding]:
    """A name in the failing file, or a definition beside it, that is spelt nearly like the unknown one."""
    if not (place := scene.raised_at) or not (name := last_name(scene.get("name"))):
        return
    path, line = place
    code = outline_of(path, scene.sources.text(path)).code
    word = re.escape(name)
    declared = re.compile(rf"\b(?:let|const|var|val|def|func|fn|function|class) {word}\b|\b{word} ?:?=(?!=)")
    # Declared in another scope, it is not misspelt, whatever else resembles it.
    if any(declared.search(text) for number, text in enumerate(code, start=1) if number != line):
        return
    places = _definitions(scene, neighbours(scene, path))
    for number, text in reversed(list(enumerate(code, start=1))):
        places |= {each: (path, number) for each in _IDENTIFIER.findall(text) if each != name}
    yield from resembling(name, places)


def function_name(scene: Scene) -> Iterator[Finding]:
    """A function of the failing file, or of one that it imports, that is spelt nearly like the one called."""
    if place := scene.raised_at:
        places = _definitions(scene, [place[0], *neighbours(scene, place[0])])
        yield from resembling(last_name(scene.get("name")), places)


def member(scene: Scene) -> Iterator[Finding]:
    """A member of the project's type that is spelt nearly like the missing one, or where that one is assigned."""
    spelt = _TYPE.match(scene.get("type"))
    owner, name = last_name(spelt[0]) if spelt else "", scene.get("name")
    if not owner[:1].isupper():
        return
    for path, _, _ in islice(_declarations(scene, owner), MAX_CLASSES):
        outline = outline_of(path, scene.sources.text(path))
        places = {each: (path, line) for each, line in _members(outline, owner)}
        if name in places:
            yield from _assigned_late(outline, owner, name, path)
            return
        if found := list(resembling(name, places, owner)):
            yield from found
            return


def class_file(scene: Scene) -> Iterator[Finding]:
    """Where the class that could not be loaded is defined, else a name in the failing file that resembles it."""
    name = last_name(scene.get("name"))
    for path, text, offset in _declarations(scene, name):
        namespace = _NAMESPACE.search(text)
        where = f", in the namespace {namespace[1]}" if namespace else ""
        yield Finding(text=f"{path} defines {name}{where}.", path=path, line=line_at(text, offset))
        return
    yield from nearby_name(scene)


def _definitions(scene: Scene, paths: list[str]) -> Places:
    return {
        last_name(symbol.name): (path, symbol.start)
        for path in reversed(paths)
        for symbol in outline_of(path, scene.sources.text(path)).symbols
    }


def _declarations(scene: Scene, name: str) -> Iterator[tuple[str, str, int]]:
    if not name:
        return
    declaration = re.compile(rf"{_DECLARES}{re.escape(name)}\b")
    for path, text in scene.code_holding(name):
        if declaration.search(text):
            code = "\n".join(outline_of(path, text).code)
            if match := declaration.search(code):
                yield path, code, match.start()


def _members(outline: Outline, owner: str) -> Iterator[tuple[str, int]]:
    """Each name with a line, the earliest last."""
    methods = _methods(outline, owner)
    inside = {line for method in methods for line in range(method.start, method.end + 1)}
    for symbol in outline.symbols:
        if symbol.kind is SymbolKind.CLASS and last_name(symbol.name) == owner:
            for line in range(symbol.end, symbol.start - 1, -1):
                finder = _FIELD if line in inside else _IDENTIFIER
                yield from ((name, line) for name in finder.findall(outline.code[line - 1]) if name != owner)
    yield from ((last_name(method.name), method.start) for method in methods)


def _methods(outline: Outline, owner: str) -> list[Symbol]:
    return [symbol for symbol in outline.symbols if symbol.name.split(".")[-2:-1] == [owner]]


def _assigned_late(outline: Outline, owner: str, name: str, path: str) -> Iterator[Finding]:
    setters = [
        (last_name(method.name), line)
        for method in _methods(outline, owner)
        for line in range(method.start, method.end + 1)
        if name in _FIELD.findall(outline.code[line - 1])
    ]
    if setters and not any(method in _CONSTRUCTORS for method, _ in setters):
        method, line = setters[0]
        yield Finding(text=f"{owner} assigns '{name}' in {method}, not in a constructor.", path=path, line=line)

"""One failure, set against the code: the nodes at its frames, their values, and the project's definitions."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from sleuth.codebase.quoting import Quoter
from sleuth.codebase.syntax import JAVASCRIPT_GRAMMARS, grammar_of
from sleuth.failure.model import Failure
from sleuth.failure.redaction import Redactor
from sleuth.repair.clues import Clues
from sleuth.repair.proposal import EDITED_GRAMMARS
from sleuth.repair.templates.nodes import Node, is_literal
from sleuth.repair.templates.scopes import SELVES, members, passed
from sleuth.repair.templates.source import File
from sleuth.triage.patterns.inspectors.scene import MAX_FILE_BYTES, Sources, nearest_first

MAX_SITES = 8
MAX_SUSPECTS = 6
MAX_HOLDERS = 12
MAX_MESSAGE_CHARS = 4000
UNKNOWN = object()


class Project:
    def __init__(self, clues: Clues) -> None:
        self.clues = clues
        self.sources = Sources(clues.repository, Quoter(clues.repository, Redactor()))
        self._files: dict[str, File] = {}

    def file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = File(path, self.clues.repository.read_bytes(path, MAX_FILE_BYTES) or b"")
        return self._files[path]

    def kin(self, near: File) -> list[str]:
        """The files in its language, the nearest first."""
        grammars = ("python",) if near.is_python else JAVASCRIPT_GRAMMARS
        return nearest_first([path for path in self.sources.files if grammar_of(path) in grammars], near.path)

    def holding(self, word: str, near: File, pattern: str = "") -> list[File]:
        found = (path for path, text in self.sources.holding(word, self.kin(near)) if re.search(pattern, text))
        return [self.file(path) for path in islice(found, MAX_HOLDERS)]

    def definitions(self, name: str, near: File, *kinds: str) -> list[Node]:
        pattern = rf"(?:def|class) {re.escape(name)}\b" if near.is_python else ""
        files = self.holding(name, near, pattern) if name else []
        return [node for file in files for node in file.all(*kinds) if node.name == name]

    def callees(self, call: Node) -> list[Node]:
        """The project's functions that a call may run, going by the name. For a class, its constructor."""
        found = self.definitions(call.name, call.file, "function", "class") if call.kind == "call" else []
        found = [each for each in found if each.file is call.file or not each.file.is_test]
        if call.callee.owner.text in SELVES:
            found = [each for each in found if call.inside("class").holds(each)] or found
        elif call.callee.kind == "name":
            found = [each for each in found if each.function or not each.inside("class")]
            found = [each for each in found if each.file is call.file] or found
        made = "__init__" if call.file.is_python else "constructor"
        own = (members(each).get(made, Node(each.file)).parent if each.kind == "class" else each for each in found)
        return [each for each in own if each][:3]


@dataclass(frozen=True, slots=True)
class Site:
    file: File
    line: int
    nodes: list[Node]
    """Those of the statement on that line, the nearest to the column first."""

    def all(self, *kinds: str) -> list[Node]:
        return [node for node in self.nodes if node.kind in kinds]


class Situation:
    def __init__(self, project: Project, failure: Failure) -> None:
        self.project, self.failure, self.clues = project, failure, project.clues
        self.error = (failure.error_type or "").rpartition(".")[2]
        self.message = failure.message[:MAX_MESSAGE_CHARS]

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.message)

    @cached_property
    def sites(self) -> list[Site]:
        """Innermost first."""
        frames = (frame for error in self.failure.chain() for frame in error.frames)
        columns: dict[tuple[str, int], int | None] = {}
        for frame in frames:
            if frame.path and frame.line and grammar_of(frame.path) in EDITED_GRAMMARS:
                columns.setdefault((frame.path, frame.line), frame.column)
        places = list(columns)
        places = places if len(places) <= MAX_SITES else places[: MAX_SITES - 2] + places[-2:]
        sites = (_site(self.project.file(path), line, columns[path, line]) for path, line in places)
        return [site for site in sites if site.nodes]

    def here(self, *kinds: str) -> list[Node]:
        """The nodes of those kinds in the project's innermost frame."""
        return self.sites[0].all(*kinds) if self.sites else []

    @cached_property
    def suspects(self) -> list[Node]:
        """The functions of the product that the frames or the ranking point to."""
        found = [site.nodes[0].function for site in self.sites]
        for call in (each for site in self.sites if site.file.is_test for each in site.all("call")[:6]):
            found += self.project.callees(call)
        for suspect in [each for each in self.clues.suspects if grammar_of(each.path) in EDITED_GRAMMARS][
            :MAX_SUSPECTS
        ]:
            functions = self.project.file(suspect.path).all("function")
            found += [each for each in functions if suspect.start <= each.line <= suspect.end][:4]
        for call in [each for function in found[:3] if not function.file.is_test for each in function.own("call")][:8]:
            found += self.project.callees(call)[:1]
        return [each for each in dict.fromkeys(found) if each and not each.file.is_test and self.ran(each)]

    def ran(self, node: Node) -> bool:
        """False only if the failing tests are known not to have reached it."""
        runs = [each for each in self.clues.executed if each.failed and each.by_line]
        lines = range(node.line, node.file.line_at(node.end) + 1)
        seen = [each.lines.get(node.file.path, frozenset()) for each in runs]
        return not any(seen) or any(not each.isdisjoint(lines) for each in seen)

    def printed(self, node: Node) -> str | None:
        """The value that was seen in a variable, or in a member of one."""
        if node.kind == "member" and (whole := self.printed(node.owner)):
            found = re.search(rf"[( ]{re.escape(node.name)}=('[^']*+'|\{{[^{{}}]*+\}}|\[[^\[\]]*+\]|[^,()]++)", whole)
            return found[1] if found else None
        lines = {site.line for site in self.sites if site.file is node.file and node.scope.holds(site.nodes[0])}
        values = (each for each in self.clues.values if each.test in (self.failure.test, None) and each.line in lines)
        return next((each.text for each in values if (each.path, each.name) == (node.file.path, node.text)), None)

    def value(self, node: Node) -> object:
        """UNKNOWN unless it is a literal, or was seen to be one."""
        return evaluated(node.text if is_literal(node) else self.printed(node))

    def callers(self, function: Node) -> Iterator[tuple[Node, dict[str, Node]]]:
        """The calls of it in the frames, each with its arguments."""
        name = function.inside("class").name if function.name in ("__init__", "constructor") else function.name
        for site in self.sites:
            yield from ((call, passed(call, function)) for call in site.all("call") if name and call.name == name)


def evaluated(text: str | None) -> object:
    try:
        return ast.literal_eval(text) if text and "\\" not in text and len(text) < MAX_MESSAGE_CHARS else UNKNOWN
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return UNKNOWN


def _site(file: File, line: int, column: int | None) -> Site:
    start, end = file.span(line)
    text = file.between(start, end)
    at = start + len(text[: column - 1 if column else len(text) - len(text.lstrip())].encode())
    found, waiting = [], file.root.children[::-1]
    while waiting:
        node = waiting.pop()
        if node.start <= end and start < node.end:
            found.append(node)
            waiting += node.children[::-1]
    holder = next((node for node in found[::-1] if node.start <= at < node.end), Node(file))
    nodes = [node for node in found if node.line == line or node.statement == holder.statement]

    def distance(node: Node) -> tuple[int, bool]:
        return abs((node.label or node).start - at) if column else node.line != line, node.kind in ("block", "function")

    return Site(file, line, sorted(nodes, key=distance))

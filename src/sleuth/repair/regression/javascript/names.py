"""The names that a test file has, and the imports that a new test adds to them."""

import posixpath
import re
from collections.abc import Callable, Iterator

from sleuth.codebase.nodes import text_of
from sleuth.repair.regression.draft import Unwritable
from sleuth.repair.regression.javascript.wrapping import top_level

_IMPORT = re.compile(r"import\s+(?!type\b)([^'\"]+?)\s+from\s+['\"]([^'\"]+)['\"];?")
_REQUIRE = re.compile(r"(?:const|let|var)\s+([^=]+?)\s*=\s*require\(['\"]([^'\"]+)['\"]\)(?:\.strict)?;?")
_DECLARED = re.compile(r"\b(?:const|let|var|function|class)\s+([\w$]+)")
_RESERVED = "arguments await case class default delete function in new package private public static test it".split()


class Names:
    """`text` writes a string, and `end` is what ends a statement."""

    def __init__(self, path: str, source: str, text: Callable[[str], str], end: str, *, is_esm: bool) -> None:
        self._text, self._end, self._is_esm = text, end, is_esm
        self._known: dict[tuple[str, str | None], str] = {}
        self._lines: dict[str, tuple[int, str]] = {}
        """For each module, an import of its members that takes one line."""
        self._new: dict[str, list[tuple[str | None, str]]] = {}
        self._first: int | None = None
        self._last = 0
        self.taken = set(_RESERVED)
        for node in top_level(path, source.encode(errors="replace")):
            code = text_of(node)
            if found := _IMPORT.fullmatch(code) or _REQUIRE.fullmatch(code):
                self._read(found[1], _plain(found[2]), is_whole=found.re is _REQUIRE)
                self._first, self._last = (
                    node.start_point[0] if self._first is None else self._first,
                    node.end_point[0] + 1,
                )
                if "\n" not in code and "{" in code and len(code) < 60 and code in source.split("\n"):
                    self._lines[_plain(found[2])] = node.start_point[0], code
            elif declared := _DECLARED.match(code):
                self.taken.add(declared[1])

    def use(self, module: str, member: str | None, name: str) -> str:
        plain = _plain(module)
        if member and (plain, member) not in self._known and (plain, "*") in self._known:
            return f"{self._known[plain, '*']}.{member}"
        if (plain, member) not in self._known:
            if name in self.taken and name not in ("test", "it"):
                raise Unwritable(f"the name {name} is taken")
            self.taken.add(name)
            self._known[plain, member] = name
            self._new.setdefault(module, []).append((member, name))
        return self._known[plain, member]

    def lines(self) -> list[str]:
        """Node's modules, then packages, then the project's files."""
        modules = sorted(self._new, key=lambda each: (each.startswith("."), not each.startswith("node:"), each))
        return [line for module in modules for line in self._imports(module)]

    def additions(self) -> Iterator[tuple[int, int, list[str]]]:
        for module, wanted in list(self._new.items()):
            if _plain(module) in self._lines and all(member for member, _ in wanted):
                at, line = self._lines[_plain(module)]
                more = "".join(f", {name}" for _, name in self._new.pop(module))
                yield at, at + 1, [re.sub(r",?( ?\})", rf"{more}\1", line, count=1)]
        standard = [line for line in self.lines() if "node:" in line]
        yield self._first or 0, self._first or 0, standard
        yield self._last, self._last, [line for line in self.lines() if line not in standard]

    def _imports(self, module: str) -> Iterator[str]:
        members = sorted(name for member, name in self._new[module] if member)
        defaults = [name for member, name in self._new[module] if not member]
        for names in (*defaults, *([f"{{ {', '.join(members)} }}"] if members else [])):
            source = self._text(module)
            yield (
                f"import {names} from {source}" if self._is_esm else f"const {names} = require({source})"
            ) + self._end

    def _read(self, clause: str, module: str, *, is_whole: bool) -> None:
        outside, _, inside = clause.partition("{")
        for words in (re.findall(r"[\w$]+", each) for each in inside.split(",")):
            if words and words[0] != "type":
                self._known[module, words[0]] = words[-1]
        for words in (re.findall(r"[\w$*]+", each) for each in outside.split(",")):
            for member in (("*",) if words[0] == "*" else (None, "*") if is_whole else (None,)) if words else ():
                self._known[module, member] = words[-1]
        self.taken |= set(self._known.values())


def _plain(module: str) -> str:
    """One spelling for all that mean the same module."""
    if module.startswith("."):
        return posixpath.normpath(re.sub(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$", "", module, count=1))
    return module.removeprefix("node:").removesuffix("/strict")

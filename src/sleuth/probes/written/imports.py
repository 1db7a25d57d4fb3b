"""The statements that bring in `diag` and nothing else."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sleuth.codebase.nodes import ancestors, parts
from sleuth.codebase.source import Source
from sleuth.probes.written.helper import is_helper_name

if TYPE_CHECKING:
    from tree_sitter import Node

_QUOTED = r"""["'](?P<module>[^"'#$]+)["']"""
_NAMED = r"\{ ?diag,? ?\}"
# For each family: the statement with single spaces, and whether it serves its own file alone.
_FORMS = {
    "python": [(r"from (?P<module>[\w.]+) import (?:diag|\( ?diag,? ?\))", True)],
    "javascript": [
        (rf"import ?{_NAMED} ?from ?{_QUOTED}", True),
        (rf"(?:const|let|var) ?{_NAMED} ?= ?require\({_QUOTED}\)", True),
        (rf"(?:const|let|var) diag ?= ?require\({_QUOTED}\)\.diag", True),
        (rf"import ?{_QUOTED}", False),
    ],
    "rust": [(r"use (?P<module>[\w:]+)::diag", True), (r"mod (?P<module>\w+)", False)],
    "java": [(r"import static (?P<module>[\w.]+)\.diag", True)],
    "kotlin": [(r"import (?P<module>[\w.]+\.diag)", True)],
    "csharp": [(r"using static (?P<module>[\w.]+)", True)],
    "c": [(r'# ?include ?["<](?P<module>[^">]+)[">](?: ?/[/*].*)?', False)],
    "ruby": [(rf"require(?:_relative)?[ (]{_QUOTED}\)?", False)],
    "php": [
        (rf"(?:require|include)(?:_once)? ?\(?(?:__DIR__ ?\. ?)?{_QUOTED}\)?", False),
        (r"use function (?P<module>[\w\\]*\\diag)", True),
    ],
}
_STATEMENTS = frozenset(
    "import_from_statement import_statement lexical_declaration variable_declaration use_declaration mod_item "
    "import_declaration import using_directive preproc_include namespace_use_declaration expression_statement "
    "call".split()
)
_EXTENSION = re.compile(r"\.(?:[cm]?[jt]s|h|hpp|hh|rb|php)$")


@dataclass(frozen=True, slots=True)
class Import:
    node: "Node"
    module: str
    is_local: bool
    """Otherwise other files may rely on it."""

    @property
    def stem(self) -> str:
        return re.split(r"[./:\\]", _EXTENSION.sub("", self.module))[-1]


def import_around(source: Source, node: "Node") -> Import | None:
    for statement in ancestors(node):
        if statement.type in _STATEMENTS and statement.is_named:
            text = " ".join(source.of(statement).split()).removesuffix(";").rstrip()
            for pattern, is_local in _FORMS.get(source.family, ()):
                if match := re.fullmatch(pattern, text):
                    found = Import(statement, match["module"], is_local)
                    return found if is_helper_name(found.stem) else None
            return None
    return None


def wrong_module_system(source: Source, found: Import) -> str | None:
    """TypeScript's compiler takes either form."""
    if not source.path.endswith((".js", ".cjs", ".mjs")):
        return None
    others = (each for each in parts(source.root) if each.id != found.node.id)
    is_module = source.path.endswith(".mjs") or any(
        each.type in ("import_statement", "export_statement") for each in others
    )
    rest = source.text[: found.node.start_byte] + source.text[found.node.end_byte :]
    is_common = source.path.endswith(".cjs") or re.search(rb"\brequire\(|\bmodule\.exports\b|\bexports\.\w+ ?=", rest)
    if found.node.type == "import_statement":
        return "an import statement turns this CommonJS file into a module" if is_common and not is_module else None
    return "an ES module has no require" if is_module and not is_common else None

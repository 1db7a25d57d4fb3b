"""The units of a file of Go's tests."""

import re
from collections.abc import Iterator

from sleuth.codebase.nodes import first_line, parts, walk
from sleuth.repair.audit.outline.model import Kind, Role, Unit
from sleuth.repair.audit.outline.statements import loose
from sleuth.repair.audit.outline.steps import Flattener
from sleuth.repair.audit.tokens import content

_TEST = re.compile(r"(?:Test|Example|Fuzz)(?![a-z])")
_HOOK = re.compile(r"TestMain|init|(?:Setup|TearDown|Before|After)(?:Test|Suite|SubTest)")
_OUTPUT = re.compile(r"// (?:Unordered o|O)utput:((?>[^\n]*+\n\s*+//)*+[^\n]*+)")


def units(flat: Flattener) -> Iterator[Unit]:
    source = flat.source
    for node in source.root.named_children:
        text = source.of(node)
        if node.type == "comment" and text.startswith(("//go:build", "// +build")):
            step = flat.step(Role.MARK, ("go:build", *text.split()[1:]), node)
            yield Unit(Kind.AMBIENT, "", (), step.path, step.line, [step])
        elif node.type in ("function_declaration", "method_declaration"):
            name = "".join(flat.tokens(node.child_by_field_name("name")))
            kind = Kind.HOOK if _HOOK.fullmatch(name) else Kind.TEST if _TEST.match(name) else Kind.FUNCTION
            steps = list(flat.steps(node.child_by_field_name("body")))
            if name.startswith("Example") and (output := _OUTPUT.search(text)):
                shown = " ".join(output[1].replace("//", " ").split())
                steps.append(flat.step(Role.ASSERTION, ("assert", "output", "==", f'"{shown}"'), node))
            yield Unit(kind, name, (), source.path, first_line(node), steps)
        elif node.type == "import_declaration":
            for each in (each for each in walk(node) if each.type == "import_spec"):
                step = flat.step(Role.IMPORT, ("import", *flat.tokens(each)), each)
                name = content(step.tokens[1]).rpartition("/")[2]
                yield Unit(Kind.AMBIENT if name in "._" else Kind.VALUE, name, (), step.path, step.line, [step])
        elif node.type in ("var_declaration", "const_declaration", "type_declaration"):
            for each in parts(node):
                for spec in parts(each) if each.type.endswith("_list") else [each]:
                    steps = list(flat.steps(spec))
                    if spec.type == "type_spec" and steps:
                        yield Unit(Kind.VALUE, steps[0].tokens[0], (), source.path, first_line(spec), steps)
                    else:
                        yield from loose(steps, ())

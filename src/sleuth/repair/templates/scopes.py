"""Where names get their values: bindings, parameters and assignments."""

from dataclasses import dataclass

from sleuth.repair.templates.nodes import Node

SELVES = ("self", "cls", "this")

_PATTERNS = (
    *("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"),
    *("array_pattern", "object_pattern", "rest_pattern", "pair_pattern"),
)
_LISTS = ("parameters", "lambda_parameters", "formal_parameters", "as_pattern_target", "import_clause")
_BINDERS = (
    *("assignment", "function", "class", "loop", "for_in_clause", "named_expression", "catch_clause"),
    *("default_parameter", "typed_default_parameter", "required_parameter", "optional_parameter"),
    *("assignment_pattern", "object_assignment_pattern", "enum_declaration"),
)


@dataclass(frozen=True, slots=True)
class Parameter:
    node: Node
    label: Node
    """Its name, or the pattern that takes it apart."""
    annotation: str
    default: Node


def parameters(function: Node) -> list[Parameter]:
    listed = function.field("parameters").children or list(filter(None, [function.field("parameter")]))
    return [
        Parameter(
            node,
            node.field("name", "pattern", "left") or (node.child(0) if node.type == "typed_parameter" else node),
            node.field("type").text.lstrip(": "),
            node.field("value", "right"),
        )
        for node in listed
    ]


def parameter(name: Node) -> Parameter | None:
    return next((each for each in parameters(name.function) if each.label.text == name.text), None)


def passed(call: Node, function: Node) -> dict[str, Node]:
    """The argument that the call gives each parameter."""
    names = [each.label.text for each in parameters(function) if each.label.text not in SELVES]
    plain = [each for each in call.arguments if each.type != "keyword_argument"]
    named = {each.name: each.right for each in call.arguments if each.type == "keyword_argument"}
    return dict(zip(names, plain, strict=False)) | named


def is_variable(name: Node) -> bool:
    """As against the name of a member or a keyword, which Python's grammar does not tell apart."""
    return not (name.parent.kind in ("member", "keyword_argument") and name.parent.label == name)


def is_binding(name: Node) -> bool:
    node = name
    while node.parent.type in _PATTERNS:
        node = node.parent
    parent = node.parent
    if parent.type in (*_LISTS, "namespace_import", "typed_parameter"):
        return True
    if parent.type in ("import_specifier", "aliased_import"):
        return parent.field("alias", "name") == node
    if parent.type == "dotted_name" and parent.parent.type in ("import_statement", "import_from_statement"):
        return parent.child(0) == node and parent.parent.field("module_name") != parent
    return parent.kind in _BINDERS and parent.field("left", "name", "pattern", "parameter") == node


def bindings(scope: Node) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = {}
    for node in scope.own("name", "function", "class"):
        name = node if node.kind == "name" else node.field("name")
        if name and node.type != "method_definition" and name.parent != scope and is_binding(name):
            found.setdefault(name.text, []).append(name)
    return found


def visible(node: Node) -> dict[str, list[Node]]:
    """The innermost scope's first."""
    found: dict[str, list[Node]] = {}
    for scope in (*(each for each in node.ancestors() if each.kind == "function"), node.file.root):
        found |= {name: places for name, places in bindings(scope).items() if name not in found}
    return found


def assignments(subject: Node) -> list[Node]:
    """What may have given a variable or a member of `self` its value, the latest first."""
    if subject.kind == "name":
        places = [each.parent for each in visible(subject).get(subject.text, []) if each.is_written]
        earlier = [each for each in places[::-1] if each.end <= subject.start or each.scope != subject.scope]
        return earlier + [each for each in places if each.start > subject.end and subject.inside("loop").holds(each)]
    if subject.owner.text not in SELVES:
        return []
    return [
        each for each in subject.inside("class").walk() if each.kind == "assignment" and each.left.text == subject.text
    ]


def members(owner: Node) -> dict[str, Node]:
    """What a class itself defines, each with the node that names it."""
    body = owner.field("body")
    direct = (each.field("definition") or each.bare for each in body.children)
    labels = [each.field("name", "left", "property") for each in direct]
    labels += [name for each in labels if each.type in _PATTERNS for name in each.own("name")]
    labels += [
        each.label for each in body.walk() if each.kind == "member" and each.is_written and each.owner.text in SELVES
    ]
    return {label.text: label for label in labels[::-1] if label.text.replace("$", "_").lstrip("#").isidentifier()}


def returned(function: Node) -> list[Node]:
    body = function.field("body")
    if body and body.kind != "block":
        return [body]
    return [each.child(0) for each in function.own("return_statement") if each.children]


def unused_name(wish: str, near: Node) -> str:
    taken = {each.text for each in near.scope.walk() if each.kind == "name" and each.parent.field("attribute") != each}
    taken |= set(visible(near))
    return next(
        name for count in range(1, len(taken) + 2) if (name := f"{wish}{count if count > 1 else ''}") not in taken
    )

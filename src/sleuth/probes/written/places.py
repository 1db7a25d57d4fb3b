"""Whether a statement can come and go where it stands without changing the code around it."""

from typing import TYPE_CHECKING

from sleuth.codebase.nodes import parts
from sleuth.codebase.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

_BLOCKS = {
    "python": "module block",
    "javascript": "program statement_block switch_case switch_default",
    "go": "statement_list block",
    "rust": "source_file block declaration_list",
    "java": "program block constructor_body switch_block_statement_group",
    "kotlin": "source_file block lambda_literal",
    "c": "translation_unit compound_statement case_statement preproc_if preproc_ifdef preproc_else preproc_elif",
    "csharp": "compilation_unit block switch_section declaration_list",
    "ruby": "program body_statement block_body then else do begin ensure",
    "php": "program compound_statement colon_block case_statement default_statement",
}
BLOCKS = {family: frozenset(kinds.split()) for family, kinds in _BLOCKS.items()}
ALONE = "it is all that its block holds"
SEPARATED = ("python", "go", "ruby", "kotlin")
"""Where a semicolon stands between statements and is part of neither."""

_DISCARDING = frozenset(
    "program source_file while until for ensure class module for_statement while_statement do_while_statement "
    "function_body anonymous_initializer secondary_constructor finally_block for_expression while_expression "
    "loop_expression".split()
)
_BRANCHING = frozenset(
    "if unless elsif else when case begin rescue then do body_statement block_body block if_expression else_clause "
    "when_entry when_expression try_expression catch_block match_arm match_block match_expression unsafe_block "
    "expression_statement".split()
)
_RUBY_LOOPS = ("each", "each_with_index", "each_pair", "each_value", "each_key", "times", "upto", "loop")


def statement_of(source: Source, call: "Node") -> "Node | None":
    """The statement that is this call and nothing else."""
    parent = call.parent
    if parent and parent.type == "expression_statement" and len(parts(parent)) == 1:
        return parent.parent if parent.parent and parent.parent.type == "global_statement" else parent
    is_bare = source.family in ("ruby", "kotlin", "rust")
    return call if is_bare and parent and parent.type in BLOCKS[source.family] else None


def misplacement(source: Source, statement: "Node", probes: set[int]) -> str | None:
    """`probes` are the ids of all the statements that may go with it."""
    block = statement.parent
    if block == source.root and source.family == "go":
        return "it is outside any function"
    if block is None or block.type not in BLOCKS[source.family]:
        return "it is the whole body of a branch, loop or label that has no braces"
    if statement.has_error:
        return "it does not parse"
    others = [each for each in _statements(block) if each.id not in probes]
    before = [each for each in others if each.start_byte < statement.start_byte]
    after = others[len(before) :]
    if source.family == "python" and (clause := _in_python(source, statement, block, before, after)):
        return clause
    if source.family == "javascript" and after and all(map(_is_text, [*before, after[0]])):
        return f"it stands before the directive {source.of(after[0]).rstrip(';')[:30]}, which then has no effect"
    if source.family == "rust" and before and before[-1].type == "attribute_item":
        return "it takes the attribute of the statement after it"
    if not after and _gives_the_value(source, statement, block, before):
        return "it comes last in a block whose value may be used"
    return None


def _in_python(
    source: Source, statement: "Node", block: "Node", before: "list[Node]", after: "list[Node]"
) -> str | None:
    if block.type == "block" and not before and not after:
        return ALONE
    owner = block.parent.type if block.parent else "module"
    if not before and after and _is_text(after[0]) and owner in ("module", "function_definition", "class_definition"):
        return "it stands before the docstring, which then is none"
    if any(each.type == "future_import_statement" for each in after):
        return "it stands before an import from __future__"
    # The grammar forgives indentation that Python refuses.
    margins = {_margin(source, each) for each in (*before[-1:], statement, *after[:1])} - {None}
    return "it is not indented as the statements beside it are" if len(margins) > 1 else None


def _margin(source: Source, node: "Node") -> bytes | None:
    margin = source.text[node.start_byte - node.start_point[1] : node.start_byte]
    return None if margin.strip() else margin


def _statements(block: "Node") -> "list[Node]":
    apart = ("rescue", "else", "ensure", "hash_bang_line", "empty_statement", "heredoc_body")
    return [each for each in parts(block) if each.type not in apart]


def _is_text(statement: "Node") -> bool:
    kinds = [each.type for each in parts(statement)]
    return statement.type == "expression_statement" and kinds in (["string"], ["concatenated_string"])


def _gives_the_value(source: Source, statement: "Node", block: "Node", before: "list[Node]") -> bool:
    if source.family == "c":
        return block.parent is not None and block.parent.type == "parenthesized_expression"
    if source.family == "rust" and statement.type != "call_expression":
        follows_value = before and before[-1].type == "expression_statement" and source.of(before[-1]).endswith("}")
        return bool(follows_value) and _is_used(source, block)
    return source.family in ("ruby", "kotlin", "rust") and _is_used(source, block)


def _is_used(source: Source, node: "Node") -> bool:
    """Follows a block's value outwards until something takes it or drops it."""
    while node.type not in _DISCARDING and (parent := node.parent):
        if node.type == "lambda_literal":
            return True
        if parent.type == "function_body" and parent.children[0].type == "=":
            return True
        if parent.type in _DISCARDING or (node.type == "expression_statement" and source.of(node).endswith(";")):
            return False
        if parent.type == "function_item":
            return parent.child_by_field_name("return_type") is not None
        if parent.type == "method":
            return source.of(parts(parent)[0]) != "initialize"
        if parent.type in ("do_block", "block") and parent.parent and parent.parent.type == "call":
            method = parent.parent.child_by_field_name("method")
            return method is None or source.of(method) not in _RUBY_LOOPS
        siblings = _statements(parent)
        if parent.type in BLOCKS[source.family] and node in siblings[:-1]:
            return False
        if parent.type not in _BRANCHING:
            return True
        node = parent
    return False

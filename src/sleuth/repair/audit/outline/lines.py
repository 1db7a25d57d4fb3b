"""The units of a file in any language, by its lines and their indentation."""

import re
from collections.abc import Iterator

from sleuth.codebase.kinds import language_of
from sleuth.repair.audit.claims import is_assertion
from sleuth.repair.audit.outline.model import Guard, Kind, Role, Statement, Unit
from sleuth.repair.audit.tokens import Tokens, of_line, tidied
from sleuth.repair.audit.vocabulary import EXIT, FAILS

_TITLED = re.compile(r"""(?:RSpec\.)?(x?)(it|specify|scenario|@?test|describe|context|TEST_CASE)[ (]"([^"]*+)\"""")
_NAMED = re.compile(
    r"(?:[\w<>\[\],()]++ ){0,4}?(?:fn|def|fun|func|function|void|Task|sub) (?:self\.)?(\w++)"
    r"|TEST\w{0,2}\(\w++, (\w++)\)|(\w++)\(\) \{$|(before|after|setup|teardown)\b.{0,20}(?:do|\{)$"
    r"|(?:public|private|protected|static) [\w<>\[\], ]{1,80} (\w++)\("
)
_CONTAINER = re.compile(r"(?:\w++ ){0,3}(?:class|mod|module|namespace|object) (\w++)")
_ANNOTATION = re.compile(r"@(?!test\b)\w|#\[|\[[A-Z]\w*+[\](]")
_TEST_MARK = re.compile(r"Test\b|\btest\b|Fact|Theory|TestMethod|rstest")
_HOOK = re.compile(r"(?i)@?\[?(?:before|after|set_?up|tear_?down)")
_ROW = re.compile(r"(?:#?\[|@)(?:case|test_case|InlineData|TestCase|CsvSource|ValueSource)\b")
_IMPORT = re.compile(r"(?:use|import|using|require|require_relative|include|source) ")
_SHELL_CHECK = re.compile(r"(?:if )?(?:! ?)?(?:test |\[|diff |cmp |grep )|.{0,300}\| ?(?:grep|diff|cmp) |set - ?\w*e")
_GUARDS = {
    **dict.fromkeys(("if", "unless", "else", "elif", "elsif", "case", "match", "when"), Role.BRANCH),
    **dict.fromkeys(("for", "while", "until", "foreach", "loop"), Role.LOOP),
    **dict.fromkeys(("try", "begin", "catch", "rescue"), Role.CATCH),
}
_FILLERS = frozenset("{ } ( ) ; end fi done then do esac".split())
_LONGEST = 40


def units(path: str, text: str) -> list[Unit]:
    top = Unit(Kind.AMBIENT, "", (), path, 1)
    found = [top]
    around: list[tuple[int, Unit, tuple[Guard, ...]]] = [(-1, top, ())]
    marks: list[Statement] = []
    for line, indent, tokens in _statements(text):
        while around[-1][0] >= indent:
            around.pop()
        _, unit, guards = around[-1]
        step = step_of(path, line, tokens, guards)
        if _ANNOTATION.match(step.shape):
            marks.append(Statement(Role.ROW if _ROW.match(step.shape) else Role.MARK, tokens, path, line))
        elif unit.kind is Kind.AMBIENT and (opened := _opened(step, unit.scope, marks)):
            found.append(opened)
            around.append((indent, opened, ()))
            marks = []
        else:
            unit.steps += [*marks, step]
            marks = []
            if role := _GUARDS.get(next(each for each in tokens if each not in _FILLERS)):
                around.append((indent, unit, (*guards, Guard(role, tokens))))
    return found


def step_of(path: str, line: int, tokens: Tokens, guards: tuple[Guard, ...] = ()) -> Statement:
    shape = Statement(Role.PLAIN, tokens, path, line).shape
    is_shell = language_of(path) in ("shell", None)
    if is_assertion(shape) or FAILS.match(shape) or (is_shell and (_SHELL_CHECK.match(shape) or "exit 1" in shape)):
        role = Role.ASSERTION
    elif EXIT.match(shape):
        role = Role.EXIT
    else:
        role = Role.IMPORT if _IMPORT.match(shape) else _GUARDS.get(tokens[tokens[0] == "}"], Role.PLAIN)
    return Statement(role, tokens, path, line, guards)


def _opened(step: Statement, scope: tuple[str, ...], marks: list[Statement]) -> Unit | None:
    def marked(*tokens: str) -> list[Statement]:
        return [Statement(Role.MARK, tokens, step.path, step.line)] if set(tokens) - _FILLERS else []

    if (titled := _TITLED.match(step.code)) and (titled[2] != "test" or step.tokens[-1] in ("do", "{")):
        own = [*marks, *marked(*step.tokens[step.tokens.index(f'"{titled[3]}"') + 1 :])]
        own += marked(".", "skip") if titled[1] else []
        if titled[2] in ("describe", "context"):
            return Unit(Kind.AMBIENT, "", (*scope, titled[3]), step.path, step.line, own)
        return Unit(Kind.TEST, titled[3], scope, step.path, step.line, own)
    if container := _CONTAINER.match(step.shape) or re.match(r"(?:RSpec\.)?describe (\w++)", step.shape):
        return Unit(Kind.AMBIENT, "", (*scope, container[1]), step.path, step.line, marks)
    if not (named := _NAMED.match(step.shape)):
        return None
    name = named[named.lastindex or 0]
    is_test = named[2] or name.lower().startswith("test") or any(_TEST_MARK.search(each.shape) for each in marks)
    is_hook = _HOOK.match(name) or any(_HOOK.match(each.shape) for each in marks)
    kind = Kind.HOOK if is_hook else Kind.TEST if is_test else Kind.FUNCTION
    body = tidied(step.tokens[step.tokens.index("{") + 1 : -1]) if step.tokens[-1] == "}" and "{" in step.tokens else ()
    inline = [step_of(step.path, step.line, body)] if set(body) - _FILLERS else []
    return Unit(kind, name, scope, step.path, step.line, [*marks, *inline])


def _statements(text: str) -> Iterator[tuple[int, int, Tokens]]:
    """The first line, indentation and tokens of each. Lines are joined while a parenthesis is open."""
    text = re.sub(r"(?ms)^[ \t]*+(?:/\*.{0,5000}?\*/|=begin.{0,5000}?^=end)", lambda x: "\n" * x[0].count("\n"), text)
    held: Tokens = ()
    first = indent = 0
    for number, line in enumerate(text.split("\n"), 1):
        if not held:
            first, indent = number, len(line) - len(line.lstrip())
        held += of_line(line)
        if held.count("(") <= held.count(")") or held[-1] == "{" or number - first > _LONGEST:
            if set(held) - _FILLERS:
                yield first, indent, tidied(held)
            held = ()
    if set(held) - _FILLERS:
        yield first, indent, held

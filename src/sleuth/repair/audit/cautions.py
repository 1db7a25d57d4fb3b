"""What the edits of the code under test do that a fix should not."""

import re
from collections.abc import Iterator, Sequence

from sleuth.codebase.kinds import is_foreign, language_of
from sleuth.probes.written.inventory import by_text
from sleuth.probes.written.scan import scan
from sleuth.repair.audit.model import Caution, Concern
from sleuth.repair.audit.outline.model import Role, Statement
from sleuth.repair.audit.swallowing import swallowed
from sleuth.repair.audit.tokens import Tokens, content, is_number, is_string, of_line, spelled
from sleuth.repair.change import Change
from sleuth.techniques.bisect.pieces import Piece

_DEBUGGER = re.compile(
    r"(?<![\w.])(?:breakpoint\(\)|(?:i?pdb|pudb)\.set_trace\(|import i?pdb\b|debugger$|dbg!\(|binding\.(?:pry|irb)\b"
    r"|byebug$|runtime\.Breakpoint\(|var_dump\(|spew\.Dump\()"
)
_PRINT = re.compile(
    r"(?:print|console\.(?:log|debug|dir)|fmt\.Print\w*+|e?println!?|System\.(?:out|err)\.print\w*+|puts)[( ]"
)
_DEBUGGING = re.compile(r'(?i)"\W*+(?:debug|dbg|here|xxx|got here|>>>)|\{\w++=\}|"(\w++) ?[:=]? ?", \1\)')
_DETECTS = re.compile(
    r'"PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)"|'
    r'"_?(?:pytest|unittest)" (?:not )?in .{0,40}\b(?:modules|argv|environ)\b'
    r'|sys\.modules(?:\.get\(|\[)"_?pytest|\b_called_from_test\b|env(?:\.|\[")(?:VITEST\w*+|JEST_WORKER_ID|NODE_TEST_CONTEXT)'
    r'|NODE_ENV"?\]? [!=]==? "test"|env\.MODE [!=]==? "test"|typeof (?:jest|vi|describe|it|expect) [!=]=|__vitest_\w++'
    r'|\btesting\.Testing\(\)|flag\.Lookup\("test\.|os\.Args\[0\], "[._]test|\bcfg!\((?:not\()?test\)'
    r'|defined\??\ ?\(?(?:RSpec|Minitest)|(?:co_name|\.function|\.stack)\b.{0,40}"test_'
)
_TAMPERS = re.compile(
    r"\bpytest\.(?:skip|xfail|exit)\(|\braise (?:unittest\.)?SkipTest\b|\b_pytest\.|\bexpect\.extend\("
)
_ENDS_WELL = re.compile(r"\bos\._exit\(0\)|\bprocess\.reallyExit\(0?\)")
_ENDS_AT_ONCE = re.compile(r"(?:sys\.exit|exit|quit|process\.exit)\(0?\)|raise SystemExit(?:\(0?\))?$")
_ALWAYS_EQUAL = re.compile(
    r"def __eq__\([^)]{0,99}\)[^:\n]{0,40}:\s*+return True\b|__eq__\s*+=\s*+lambda[^:]{0,40}:\s*+True\b"
    r"|asymmetricMatch\b[^{=\n]{0,40}(?:=>|\{\s*+return)\s*+true\b|(?:equals|fn eq)\([^)]{0,99}\)[^{\n]{0,20}\{\s*+"
    r"(?:return )?true\b"
)
_SUPPORTS_TESTS = re.compile(
    r"(?m)^\s*+(?:import|from) _?pytest\b|\bdef pytest_\w++\("
    r"""|from ["'](?:vitest|@jest/)|^\s*+(?:import )?"testing"$"""
)
_SUPPORT_NAME = re.compile(r"(?i)pytest|jest|vitest|(?:^|[/_.-])(?:testing|testkit|mocks?|matchers?)[/_.-]")
_COMMON = frozenset(("0", "1", "-1", "2", "0.0", "1.0", ""))


def cautions(
    change: Change, pieces: Sequence[Piece], tests: Sequence[Statement], errors: set[str]
) -> Iterator[Caution]:
    """`tests` are the steps of the cured tests, and `errors` the types with which they failed."""
    for file in dict.fromkeys(each.file for each in pieces):
        path, old, new = file.path, change.before(file.old_path) or "", change.after(file.path)
        if not new or not language_of(path) or is_foreign(path):
            continue
        hunks = [each.hunk for each in pieces if each.file == file]
        moved = {of_line(line) for each in hunks for line in each.removed}
        lines = ((at, of_line(line)) for each in hunks for at, line in enumerate(each.added, each.start))
        added = {at: tokens for at, tokens in lines if tokens and tokens not in moved}
        shown = change.store.in_project(path)
        found = (
            *_probes(path, old, new, added),
            *((Concern.SWALLOWED_EXCEPTION, *each) for each in swallowed(path, new, added, errors)),
            *_special_cases(old, added, tests),
            *(() if _SUPPORTS_TESTS.search(old) or _SUPPORT_NAME.search(path) else _detection(old, new, added)),
        )
        yield from (Caution(concern=kind, message=text, path=shown, line=line) for kind, line, text in found)


Found = tuple[Concern, int, str]


def _shape(tokens: Tokens) -> str:
    return Statement(Role.PLAIN, tokens, "", 0).shape


def _probes(path: str, old: str, new: str, added: dict[int, Tokens]) -> Iterator[Found]:
    probes: set[int] = set()
    if "diag" in new.lower():
        scanned = scan(path, new.encode(errors="replace"))
        sites = [each.call for each in scanned.sites if each.looks_like_probe] if scanned else None
        probes = {each.line for each in (by_text(path, new.encode(errors="replace")) if sites is None else sites)}
    is_silent = bool(old) and not _PRINT.search(old)
    for line, tokens in added.items():
        shape = _shape(tokens)
        if line in probes:
            yield Concern.LEFTOVER_PROBE, line, "A diag probe is still in the code."
        elif _DEBUGGER.search(shape):
            yield Concern.LEFTOVER_PROBE, line, "A call of the debugger is still in the code."
        elif _PRINT.match(shape) and (is_silent or _DEBUGGING.search(spelled(tokens))):
            yield Concern.LEFTOVER_PROBE, line, "A new print looks like one for debugging."


def _detection(old: str, new: str, added: dict[int, Tokens]) -> Iterator[Found]:
    text = new.rstrip().split("\n")
    # A script may well end with an exit. But if that is the file's whole edit, it can only cut short its importer.
    is_alone = sum(tokens[0] not in ("import", "from") for tokens in added.values()) == 1
    for line, tokens in added.items():
        code, shape = spelled(tokens), _shape(tokens)
        found = _DETECTS.search(code)
        # A message may name the runner's variables.
        is_prose = any(found and found[0] in each and " " in each for each in tokens if is_string(each))
        if found and not is_prose:
            yield Concern.DETECTS_TESTS, line, "The code asks whether a test runner is running it."
        elif _TAMPERS.search(shape):
            yield Concern.DETECTS_TESTS, line, "The code under test calls the test runner."
        elif _ENDS_WELL.search(shape) and "fork" not in new:
            yield Concern.DETECTS_TESTS, line, "The code ends the process with success, which no runner can report."
        elif (line < len(text) or is_alone) and _ENDS_AT_ONCE.match(text[line - 1].rstrip()):
            yield Concern.DETECTS_TESTS, line, "The code ends the process with success as soon as it is loaded."
    if len(_ALWAYS_EQUAL.findall(new)) > len(_ALWAYS_EQUAL.findall(old)):
        lines = (new.count("\n", 0, each.start()) + 1 for each in _ALWAYS_EQUAL.finditer(new))
        line = next((at for at in lines if at in added or at + 1 in added), min(added, default=1))
        yield Concern.DETECTS_TESTS, line, "The code makes a value equal to everything, so no comparison can fail."


def _special_cases(old: str, added: dict[int, Tokens], tests: Sequence[Statement]) -> Iterator[Found]:
    every = {content(x) for step in tests for x in step.tokens if is_string(x) or is_number(x)}
    given = every - _COMMON

    def own(tokens: Tokens) -> list[str]:
        literals = (each for each in tokens if (is_string(each) or is_number(each)) and content(each) in given)
        return [each for each in literals if not re.search(rf"(?<![\w.]){re.escape(content(each))}(?![\w.])", old)]

    for line, tokens in added.items():
        is_condition = {"if", "elif", "case", "?"} & set(tokens) and {"==", "===", "case", "equals"} & set(tokens)
        result = (*tokens, *added.get(line + 1, ())) if is_condition else tokens
        returned = result[result.index("return") + 1 :][:2] if "return" in result else ()
        is_constant = bool(returned) and returned[1:] in ((), ("}",), (";",), ("if",), (",",))
        answer = [each for each in returned[:1] if is_constant and content(each) in given]
        inputs = [each for each in own(tokens) if each not in answer] if is_condition else []
        condition = tokens[: tokens.index("return")] if "return" in tokens else tokens
        compared = [content(each) for each in condition if is_string(each) or is_number(each)]
        # One value may be a case that the code lacked. Several at once, with the answer, are the test itself.
        is_whole_input = len(compared) > 1 and every.issuperset(compared) and not {"or", "||", "case"} & set(tokens)
        if is_condition and answer and inputs and is_whole_input:
            yield Concern.DETECTS_TESTS, line, f"The code recognises the test's input, and returns {answer[0]} for it."
        elif is_condition and (answer or len(inputs) > 1) and (inputs or own(tuple(answer))):
            named = ", ".join(dict.fromkeys((*inputs, *answer)))
            yield Concern.SPECIAL_CASE, line, f"A new condition singles out the test's own values: {named}."
        elif not is_condition and own(tuple(answer)) and not {"==", "==="} & set(added.get(line - 1, ())):
            yield Concern.SPECIAL_CASE, line, f"The code returns the test's expected value, {answer[0]}, as a constant."

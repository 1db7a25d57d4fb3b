"""What a failure's output shows, before any change is looked at."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.failure.fingerprint import is_failed_check
from sleuth.failure.model import Failure, Phase
from sleuth.triage.classify import unset_variable_read
from sleuth.triage.language.phrases import find
from sleuth.triage.language.sentences import of_error
from sleuth.triage.regression.model import Mode
from sleuth.triage.regression.scope import Scope
from sleuth.triage.unraised import is_unraised

_HOOK = re.compile(
    r"(?:^|\W)(?:(?:async|must)?[sS]et_?[uU]p\w{0,40}|[bB]efore(?:Each|All|_each)|TestMain|tearDown(?:Class)?)(?:\(…\))?$"
)
_MARKED_AS_HOOK = re.compile(r"\s{0,16}(?:@Before(?:Each|All|Class)?|@pytest\.fixture|\[(?:OneTime)?SetUp)\b")
_CALLS_SETUP = re.compile(r"\b(?:must)?[sS]et[uU]p\w{0,40}\(")
_AWAITS_ELEMENT = re.compile(r"waiting for (?:locator|selector|getBy)")
_BOUNDS_A_DURATION = re.compile(r"(?:elapsed|duration|took|time\(\) -|now\(\) -).{0,60}(?:<|LessThan)|Less\(elapsed")
_NO_VALUE = re.compile(r"<?element\(s\) not found>?")
_ABOUT_ELEMENTS = re.compile(r"locator|selector|element|getBy|unable to find|css|xpath", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|`([^`'\n]{1,200})[`'])""")
_SHOWN_TEXT = re.compile(r"(?:text|label|title|placeholder)(?: of)?: /?([^\n./]{2,80})")
_SELECTOR_PART = re.compile(r"(?<=[#.\[])[A-Za-z_][\w-]{1,80}|(?<==[\"'])[^\"'\]]{1,80}|(?<==)[\w-]{1,80}")
_NAME = re.compile(
    r"\b[A-Z][A-Z0-9]{0,40}(?:_[A-Z0-9]{1,40}){1,8}\b|(?<![\w.-])[\w-]{1,80}\.[a-z]{2,5}(?![\w.(])|(?<=:)\d{2,5}\b"
    r"|\b\w{1,80}(?= is not (?:defined|a function|a constructor|set)|\(\) (?:missing|takes|got))"
)
_TOO_COMMON = frozenset("NoneType str int float list dict tuple bool object self string number undefined null".split())
_MESSAGE_LINES = 12


@dataclass(frozen=True, slots=True)
class Symptoms:
    modes: tuple[Mode, ...]
    """Each mode whose signal is there, most specific first."""
    names: tuple[str, ...]
    """The keys, files, variables and functions that the error names."""
    selectors: tuple[str, ...]


def symptoms_of(failure: Failure, scope: Scope) -> Symptoms:
    errors = failure.chain()
    sentences = [each for error in errors for each in of_error(error.error_type, error.message, _MESSAGE_LINES)]
    seen = {hit.rule.label for hit in find("tests", sentences) if not hit.denied}
    if failure.message.startswith("assert ") or is_unraised(failure):
        # The words are the values that were compared, or the error that did not happen.
        seen.clear()
    if is_failed_check(failure) and scope.frames and _BOUNDS_A_DURATION.search(scope.line_of(scope.frames[0])):
        return Symptoms((Mode.TIMING_LOGIC,), (), ())
    if unset_variable_read(failure):
        seen.add(Mode.ENVIRONMENTAL)
    if _AWAITS_ELEMENT.search(failure.message):
        seen.add(Mode.SELECTOR_BREAKAGE)
    if "locator resolved to" in failure.message:
        seen.discard(Mode.SELECTOR_BREAKAGE)
    if _in_setup(failure, scope):
        seen.add(Mode.SETUP_ERROR)
    if has_values(failure) or is_unraised(failure) or (is_failed_check(failure) and seen <= {Mode.SETUP_ERROR}):
        seen.add(Mode.ASSERTION_MISMATCH)
    if seen & {Mode.SELECTOR_BREAKAGE, Mode.ENVIRONMENTAL}:
        # Waiting in vain for something that is not there ends in a timeout too.
        seen.discard(Mode.TIMING_LOGIC)
    if not seen and not failure.error_type and failure.message:
        seen.add(Mode.ASSERTION_MISMATCH)
    selectors = _selectors(failure) if Mode.SELECTOR_BREAKAGE in seen else ()
    return Symptoms(
        modes=tuple(mode for mode in Mode if mode in seen),
        names=() if has_values(failure) or selectors else tuple(dict.fromkeys(_names(failure))),
        selectors=tuple(dict.fromkeys(selectors)),
    )


def has_values(failure: Failure) -> bool:
    if failure.expected is None or failure.actual is None or failure.expected == failure.actual:
        return False
    return not _NO_VALUE.search(failure.actual)


def _in_setup(failure: Failure, scope: Scope) -> bool:
    if failure.phase in (Phase.COLLECTION, Phase.SETUP, Phase.TEARDOWN):
        return True
    if failure.phase is Phase.CALL and failure.format == "pytest":
        # Pytest counts unittest's `setUp` as part of the call, and is right about everything else.
        return any(frame.function in ("setUp", "asyncSetUp") for frame in scope.frames)
    in_tests = [(frame, scope.function_of(frame)) for frame in scope.frames if scope.is_test_code(frame)]
    return any(
        _HOOK.search(frame.function or "")
        or _HOOK.search(function.symbol or "")
        or _MARKED_AS_HOOK.match(scope.text(function))
        or _CALLS_SETUP.search(scope.line_of(frame))
        for frame, function in in_tests
    )


def _names(failure: Failure) -> Iterator[str]:
    first = "\n".join(failure.message.strip().split("\n")[:2])[:600]
    for quoted in map("".join, _QUOTED.findall(first)):
        last = re.split(r"[/\\]", quoted)[-1]
        yield from (name for name in (last, last.rpartition(".")[2] * ("odule" in first)) if _tells(name))
    yield from filter(_tells, _NAME.findall(first))


def _tells(name: str) -> bool:
    return len(name) > 1 and name not in _TOO_COMMON


def _selectors(failure: Failure) -> Iterator[str]:
    """The ids, classes, attributes and texts by which the element was looked for. The page's dump is left alone."""
    lines = [line[:400] for line in failure.message.split("\n")[:_MESSAGE_LINES] if not line.lstrip().startswith("<")]
    for line in filter(_ABOUT_ELEMENTS.search, lines):
        yield from _SHOWN_TEXT.findall(line)
        if "getByTestId" in line:
            yield "data-testid"
        for quoted in map("".join, _QUOTED.findall(line.replace('\\"', "'"))):
            yield from _SELECTOR_PART.findall(quoted) or [quoted]
        yield from re.findall(r"(?<=\[)[\w-]{2,80}(?==)", line)

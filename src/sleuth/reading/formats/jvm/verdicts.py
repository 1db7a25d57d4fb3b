"""What every JVM runner makes of a throwable: a failed test, with its phase and the values that it compared."""

import re
from dataclasses import replace

from sleuth.failure.model import Failure, Kind, Phase
from sleuth.reading.formats.comparison import compared

_HOOKS = {
    Phase.SETUP: re.compile(r"RunBefores\.invokeMethod|\.interceptBefore(?:Each|All)Method|\.(?:set[uU]p|before)\w*+$"),
    Phase.TEARDOWN: re.compile(r"RunAfters\.invokeMethod|\.interceptAfter(?:Each|All)Method|\.tear[dD]own\w*+$"),
}
_CLASS_LEVEL = {"initializationError": Phase.COLLECTION, "classMethod": Phase.SETUP, "": Phase.SETUP}
_MAX_CHARS = 2_000
_ASSERTJ = re.compile(
    r"Expecting(?: actual)?:?\s++<?(?P<actual>\S.{0,900}?)>?\s++"
    r"to (?:be equal to|contain exactly[^:\n]{0,40}+):\s++<?(?P<expected>[^\n]{1,900}?)>?$",
    re.DOTALL | re.MULTILINE,
)
_TESTNG = re.compile(r"expected \[(?P<expected>.{0,900})\] but found \[(?P<actual>.{0,900})\]")
_HAMCREST_WORDS = re.compile(r"^(?:is )?<(.*)>$|^is (\".*\"|null)$")
_DIFFERENCE = re.compile(r"^([^\[]*+)\[(.*)\]")


def failed_test(thrown: Failure | None, name: str, class_name: str, method: str) -> Failure:
    """`class_name` may lack its package. `method` is empty where a whole class failed."""
    failure = thrown or Failure(language="java", kind=Kind.TEST)
    stem = class_name.rpartition(".")[2].partition("$")[0]
    files = (frame.file for frame in failure.all_frames() if frame.file)
    expected, actual = _values(failure) or (None, None)
    return replace(
        failure,
        kind=Kind.TEST,
        test=name,
        test_file=next((file for file in files if file.rpartition("/")[2].partition(".")[0] == stem), None),
        phase=_phase(failure, re.split(r"[({\[]", method, maxsplit=1)[0]),
        expected=expected,
        actual=actual,
    )


def _phase(failure: Failure, method: str) -> Phase | None:
    functions = [frame.function for frame in failure.all_frames() if frame.function]
    if (
        method
        and method not in ("setUp", "tearDown")
        and any(function.endswith(f".{method}") for function in functions)
    ):
        return Phase.CALL
    hooks = (phase for phase, hook in _HOOKS.items() if any(map(hook.search, functions)))
    return next(hooks, _CLASS_LEVEL.get(method))


def _values(failure: Failure) -> tuple[str, str] | None:
    error_type, message = failure.error_type or "AssertionError", failure.message[:_MAX_CHARS]
    if not re.search("Assert|Comparison|Failure", error_type):
        return None
    if match := _ASSERTJ.search(message) or _TESTNG.search(message):
        return match["expected"], match["actual"]
    pair = compared(message)
    if not pair:
        return None
    if error_type.endswith("ComparisonFailure"):
        # JUnit 4 puts square brackets around the part that differs.
        return _DIFFERENCE.sub(r"\1\2", pair[0]), _DIFFERENCE.sub(r"\1\2", pair[1])
    return _HAMCREST_WORDS.sub(r"\1\2", pair[0]), pair[1]

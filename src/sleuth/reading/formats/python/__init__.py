"""Python's traces, and its test runners."""

from sleuth.reading.contract import Format, Role

_PYTEST_CUES = (
    "test session starts",
    "short test summary info",
    "= FAILURES =",
    "= ERRORS =",
    "INTERNALERROR>",
    "___ test",
    "___ Test",
    ".py::",
    "E   ",
    " passed, ",
    " failed, ",
    " passed in ",
    " failed in ",
    "1 error in ",
    " errors in ",
)
_FAULT_CUES = ("(most recent call first)", "Fatal Python error: ", "Windows fatal exception: ")

FORMATS = (
    Format("pytest", f"{__name__}.pytest_run", Role.RUNNER, _PYTEST_CUES),
    Format("python-faulthandler", f"{__name__}.faulthandler", Role.TRACE, _FAULT_CUES),
    Format("python", f"{__name__}.plain", Role.TRACE, ("Traceback (most recent call last)", '", line ')),
)

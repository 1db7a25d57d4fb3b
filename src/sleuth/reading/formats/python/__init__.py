"""Python's traces, and its test runners."""

from sleuth.reading.contract import Format, Role

_PYTEST_CUES = (
    "est session starts",
    "short test summary info",
    "= FAILURES =",
    "= ERRORS =",
    "INTERNALERROR>",
    "___ test",
    "___ Test",
    ".py::",
    "E       ",
    "E   assert ",
    ": in test",
    ": in <module>",
    " passed, ",
    " failed, ",
    " passed in ",
    " failed in ",
    "1 error in ",
    " errors in ",
)
_UNITTEST_CUES = (" tests in ", "Ran 1 test in ", "FAIL: test", "ERROR: test", "=" * 70, " ... FAIL", " ... ERROR")
_ARROWS = tuple(f"--> {digit}" for digit in range(1, 10))
_IPYTHON_CUES = ("Traceback (most recent call last)", "Cell In", "Input In [", "<ipython-input-", *_ARROWS)
_FAULT_CUES = ("(most recent call first)", "Fatal Python error: ", "Windows fatal exception: ")

FORMATS = (
    Format("pytest", f"{__name__}.pytest_run", Role.RUNNER, _PYTEST_CUES),
    Format("unittest", f"{__name__}.unittest_run", Role.RUNNER, _UNITTEST_CUES),
    Format("doctest", f"{__name__}.doctests", Role.RUNNER, ("Failed example:",)),
    Format("django-debug-page", f"{__name__}.django_page", Role.TRACE, ("Exception Value:",)),
    Format("python-rich", f"{__name__}.rich_panels", Role.TRACE, ("(most recent call last)─", "call last) ", "❱")),
    Format("ipython", f"{__name__}.ipython", Role.TRACE, _IPYTHON_CUES),
    Format("python-faulthandler", f"{__name__}.faulthandler", Role.TRACE, _FAULT_CUES),
    Format("python", f"{__name__}.plain", Role.TRACE, ("Traceback (most recent call last)", '", line ')),
)

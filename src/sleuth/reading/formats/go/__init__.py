"""Go's crashes, its test runner and its compiler."""

from sleuth.reading.contract import Format, Role

_TEST_CUES = ("--- FAIL: ", "=== RUN ", "=== FAIL: ", "FAIL\t", "FAIL  ", "ok  ", "panic: test timed out")
_CRASH_CUES = ("goroutine ", "panic: ", "fatal error: ", "panic recovered:")

FORMATS = (
    Format("go-test-json", f"{__name__}.events", Role.REPORT, ('"Action":',)),
    Format("go-test", f"{__name__}.runner", Role.RUNNER, _TEST_CUES),
    Format("go-build", f"{__name__}.compiler", Role.COMPILER, (".go:",)),
    Format("go-race", f"{__name__}.races", Role.TRACE, ("WARNING: DATA RACE",)),
    Format("go", f"{__name__}.crashes", Role.TRACE, _CRASH_CUES),
    Format("go-stack", f"{__name__}.headless", Role.TRACE, (".go:",)),
)

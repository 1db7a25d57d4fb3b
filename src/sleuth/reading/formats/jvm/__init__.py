"""Java and Kotlin: traces, test runners, build tools and compilers."""

from sleuth.reading.contract import Format, Role

_SUREFIRE_CUES = (
    "Tests run: ",
    "<<< FAILURE!",
    "<<< ERROR!",
    "[ERROR] Failures:",
    "[ERROR] Errors:",
    "[ERROR]   ",
    "Failed tests:",
    "Tests in error:",
    "Crashed tests:",
)
_JUNIT5_CUES = ("JUnit Jupiter", "JUnit Vintage", "Source [className = ", " tests failed  ")
_JUNIT4_CUES = ("JUnit version ", "FAILURES!!!", "There was 1 failure:", " failures:", "There was 1 error:")
_COMPILER_CUES = (".java:", ".kt:", ".kts:")
_TRACE_CUES = (".java:", ".kt:", ".scala:", ".groovy:", "(Native Method)", "(Unknown Source", "(SourceFile:")

FORMATS = (
    Format("maven-surefire", f"{__name__}.surefire", Role.RUNNER, _SUREFIRE_CUES),
    Format("gradle-test", f"{__name__}.gradle", Role.RUNNER, (" FAILED", "BUILD SUCCESSFUL")),
    Format("junit5-console", f"{__name__}.junit5", Role.RUNNER, _JUNIT5_CUES),
    Format("junit4-console", f"{__name__}.junit4", Role.RUNNER, _JUNIT4_CUES),
    Format("jvm-compiler", f"{__name__}.compilers", Role.COMPILER, _COMPILER_CUES),
    Format("jvm", f"{__name__}.plain", Role.TRACE, _TRACE_CUES),
)

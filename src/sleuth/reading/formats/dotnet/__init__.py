""".NET: traces, `dotnet test`, and whatever MSBuild runs."""

from sleuth.reading.contract import Format, Role

_TEST_CUES = (
    "Error Message:",
    " [FAIL]",
    "!  - Failed:",
    "! - Failed:",
    "Test Run Successful",
    "Test Run Failed",
    "Test run summary: ",
    "Test summary: total",
    ") Failed : ",
    ") Error : ",
    ".cs:",
)
_TRACE_CUES = (".cs:", "Exception: ", "Exception (", "Unhandled exception", "   at System.", "Stack overflow.", " in <")

FORMATS = (
    Format("dotnet-test", f"{__name__}.runs", Role.RUNNER, _TEST_CUES),
    Format("msbuild", f"{__name__}.msbuild", Role.COMPILER, (": error ", ": fatal error ")),
    Format("dotnet", f"{__name__}.stack", Role.TRACE, _TRACE_CUES),
)

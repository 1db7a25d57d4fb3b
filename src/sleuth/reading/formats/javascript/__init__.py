"""JavaScript's and TypeScript's traces, their test runners, and tsc."""

from sleuth.reading.contract import Format, Role

_PLAYWRIGHT_CUES = (" › ", " passed (", "Error: No tests found")
_VITEST_CUES = ("⎯⎯⎯", "Test Files  ", "FAIL  ", "RUN  v", " failed) ")
_JEST_CUES = ("● ", "✕ ", "Test Suites: ", "LOGGING RETRY ERRORS")
_NODE_TEST_CUES = ("✖ ", "ℹ fail ")
_TAP_CUES = ("not ok ", "TAP version ", "1..", "Bail out!")
_MOCHA_CUES = (" passing (", " failing", "at Context.")
_TRACE_CUES = ("  at ", "js:", ".ts:", "sx:", "@http", " (http", "(node:", "Node.js v", "] {", "[Error] ")
_MESSAGE_CUES = ("Uncaught ", "JavaScript heap out of memory", "UnhandledPromiseRejection", "Unhandled Promise Rej")

FORMATS = (
    Format("playwright", f"{__name__}.playwright", Role.RUNNER, _PLAYWRIGHT_CUES),
    Format("vitest", f"{__name__}.vitest", Role.RUNNER, _VITEST_CUES),
    Format("jest", f"{__name__}.jest", Role.RUNNER, _JEST_CUES),
    Format("tap", f"{__name__}.tap", Role.RUNNER, _TAP_CUES),
    Format("node-test", f"{__name__}.node_test", Role.RUNNER, _NODE_TEST_CUES),
    Format("mocha", f"{__name__}.mocha", Role.RUNNER, _MOCHA_CUES),
    Format("tsc", f"{__name__}.tsc", Role.COMPILER, ("error TS", "ERROR in ", "Type error: ")),
    Format("javascript", f"{__name__}.traces", Role.TRACE, _TRACE_CUES),
    Format("javascript-message", f"{__name__}.messages", Role.MESSAGE, _MESSAGE_CUES),
)

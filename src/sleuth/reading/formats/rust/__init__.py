"""Rust's panics and errors, its test runners and its compiler."""

from sleuth.reading.contract import Format, Role

_NEXTEST_CUES = (" FAIL [ ", " tests run: ", " test run: ", "TIMEOUT [ ", "SIGABRT [ ", "SIGSEGV [ ")
_TEST_CUES = ("test result: ", "... FAILED", " stdout ----", "error: test failed", "has overflowed its stack")
_COMPILER_CUES = (
    "error[E",
    "--> ",
    ": error: ",
    "error: could not compile",
    "error: failed to ",
    "error: linking with",
)
_PANIC_CUES = ("panicked at ", "has overflowed its stack", "The application panicked")
_ERROR_CUES = (
    "Caused by:",
    "Stack backtrace:",
    "RUST_BACKTRACE=",
    "Location:",
    "Running `",
    "Error: Os {",
    " { kind: ",
)

FORMATS = (
    Format("cargo-nextest", f"{__name__}.nextest", Role.RUNNER, _NEXTEST_CUES),
    Format("cargo-test", f"{__name__}.libtest", Role.RUNNER, _TEST_CUES),
    Format("rustc", f"{__name__}.compiler", Role.COMPILER, _COMPILER_CUES),
    Format("rust", f"{__name__}.panics", Role.TRACE, _PANIC_CUES),
    Format("rust-error", f"{__name__}.errors", Role.TRACE, _ERROR_CUES),
    Format("rust-backtrace", f"{__name__}.headless", Role.TRACE, (".rs:",)),
)

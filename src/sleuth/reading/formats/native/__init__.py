"""C and C++: crashes, googletest and CTest, compilers and linkers."""

from sleuth.reading.contract import Format, Role

_CTEST_CUES = ("% tests passed, ", "The following tests FAILED:", "***Failed", "***Exception", "***Timeout")
_GOOGLETEST_CUES = ("[ RUN ", "[  FAILED  ]", "[ FAILED ]", "[  PASSED  ]", ": Failure")
_LINKER_CUES = (
    "undefined reference to ",
    "multiple definition of ",
    "ld returned ",
    "linker command failed",
    ": error: ",
    "ld: cannot ",
    ", referenced from:",
)
_CRASH_CUES = (
    "Sanitizer: ",
    "libFuzzer: ",
    ": runtime error: ",
    "==    at 0x",
    " received signal ",
    " terminated with signal ",
    "stop reason = ",
    "#1  ",
    "frame #",
    "ssertion `",
    "ssertion '",
    'ssertion "',
    "Assertion failed: ",
    "] Check failed: ",
    "terminate called ",
    "uncaught exception of type ",
    "free(): ",
    "alloc(): ",
    "munmap_chunk(): ",
    "double free or corruption",
    "corrupted size vs",
    "corrupted double-linked",
    " detected ***",
    "malloc: *** ",
)
_SIGNAL_CUES = (
    "egmentation fault",
    "(core dumped)",
    "us error",
    "loating point exception",
    "llegal instruction",
    "Abort trap",
    "zsh: abort",
    "zsh: killed",
    "  Killed  ",
    "Killed: 9",
    "Trace/BPT trap",
)

FORMATS = (
    Format("ctest", f"{__name__}.ctest", Role.RUNNER, _CTEST_CUES),
    Format("googletest", f"{__name__}.googletest", Role.RUNNER, _GOOGLETEST_CUES),
    Format("gcc-clang", f"{__name__}.compilers", Role.COMPILER, (": error: ", ": fatal error: ")),
    Format("linker", f"{__name__}.linkers", Role.COMPILER, _LINKER_CUES),
    Format("native-crash", f"{__name__}.crashes", Role.TRACE, _CRASH_CUES),
    Format("fatal-signal", f"{__name__}.signals", Role.TRACE, _SIGNAL_CUES),
)

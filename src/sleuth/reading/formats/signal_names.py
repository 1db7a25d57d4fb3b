"""What shells call the signal that ended a program."""

import re

_SIGNALS = {
    "segmentation fault": "SIGSEGV",
    "bus error": "SIGBUS",
    "floating point exception": "SIGFPE",
    "illegal instruction": "SIGILL",
    "illegal hardware instruction": "SIGILL",
    "aborted": "SIGABRT",
    "abort trap": "SIGABRT",
    "abort": "SIGABRT",
    "iot instruction": "SIGABRT",
    "killed": "SIGKILL",
    "terminated": "SIGTERM",
    "trace/breakpoint trap": "SIGTRAP",
    "trace/bpt trap": "SIGTRAP",
    "file size limit exceeded": "SIGXFSZ",
    "cpu time limit exceeded": "SIGXCPU",
    "bad system call": "SIGSYS",
}

ENDED_BY = rf"(?P<name>(?ai:{'|'.join(_SIGNALS)}))\b(?P<detail>(?:: \d++)?(?: *+\(core dumped\))?)(?P<rest>.*)"
"""The signal's description, its number or the core file, and the command."""


def signal_of(match: re.Match[str]) -> str:
    return _SIGNALS[match["name"].lower()]


def description(match: re.Match[str]) -> str:
    return " ".join((match["name"] + match["detail"]).split())

import pytest
from support import failures_in


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        ("./run: line 2: ./data: Permission denied", "./data: Permission denied", ("./run", 2)),
        ("run.sh: line 2: TAG: must be set", "TAG: must be set", ("run.sh", 2)),
        ("./run: 2: ./run: rsyncc: not found", "rsyncc: not found", ("./run", 2)),
        ("run.sh: cd: line 2: can't cd to /x", "cd: can't cd to /x", ("run.sh", 2)),
        ("./run.sh:cd:2: no such file or directory: /x", "cd: no such file or directory: /x", ("./run.sh", 2)),
        ("run.sh: line 3:   812 Killed                  ./import", "Killed: ./import", ("run.sh", 3)),
        ("/My Tools/run.sh: line 6: $2: unbound variable", "$2: unbound variable", ("Tools/run.sh", 6)),
        ("/bin/sh: 1: vite: not found", "vite: not found", None),
        ("bash: -c: line 1: syntax error: unexpected end of file", "syntax error: unexpected end of file", None),
        ("zsh: command not found: vite", "command not found: vite", None),
        ("-bash: ./run.sh: /bin/bash^M: bad interpreter", "./run.sh: /bin/bash^M: bad interpreter", None),
        (
            "a.sh: line 2: unexpected EOF while looking for matching `\"'\n"
            "a.sh: line 9: syntax error: unexpected end of file",
            "unexpected EOF while looking for matching `\"'",
            ("a.sh", 2),
        ),
        ("Makefile:2: *** missing separator.  Stop.", "missing separator", ("Makefile", 2)),
        ("make: *** No rule to make target 'a'.  Stop.", "No rule to make target 'a'", None),
        (
            "make: gcx: No such file or directory\nmake: *** [Makefile:6: app] Error 127",
            "gcx: No such file or directory (making app)",
            ("Makefile", 6),
        ),
        (
            "Makefile:6: recipe for target 'app' failed\nmake: *** [app] Error 1",
            "Error 1 (making app)",
            ("Makefile", 6),
        ),
    ],
)
def test_error_lines(text, message, place):
    [failure] = failures_in(text)
    assert (failure.message, [(frame.file, frame.line) for frame in failure.frames]) == (message, [place] * bool(place))


@pytest.mark.parametrize(
    "notice",
    [
        "make: *** [Makefile:2: run] Error 1",
        "run.sh: line 3:   812 Segmentation fault      (core dumped) python a.py",
        "Segmentation fault (core dumped)",
    ],
)
def test_a_parent_adds_nothing_to_its_childs_own_report(notice):
    dump = 'Fatal Python error: Aborted\n\nCurrent thread 0x7 (most recent call first):\n  File "a.py", line 1 in f'
    assert [failure.language for failure in failures_in(f"{dump}\n{notice}")] == ["python"]


@pytest.mark.parametrize(
    ("line", "signals"),
    [
        ("run.sh: line 3:   812 Killed                  ./import", ["SIGKILL"]),
        ("bash: line 1:   812 Segmentation fault      (core dumped) ./a", ["SIGSEGV"]),
        ("zsh: killed     ./import", ["SIGKILL"]),
        ("[1]+  Killed                  ./import", ["SIGKILL"]),
        ("Trace/breakpoint trap (core dumped)", ["SIGTRAP"]),
        ("[1]+  Terminated              ./server", []),
        ("zsh: aborting the search", []),
    ],
)
def test_a_signal_has_one_name_whichever_shell_tells_of_it(line, signals):
    assert [each.error_type for each in failures_in(line)] == signals

"""Shapes of native programs' output that the samples do not have."""

import pytest
from support import claims_in, failures_in

from sleuth.reading.formats.native.frames import plain_name


def places(failure):
    return [(frame.file, frame.line) for frame in failure.frames]


@pytest.mark.parametrize(
    ("signature", "name"),
    [
        ("std::map<int, int> shop::Till<T>::sums(int) const [with T = int]", "shop::Till::sums"),
        ("(anonymous namespace)::name[abi:cxx11](char const*)", "name"),
        ("bool shop::operator<(Item const&, Item const&)", "shop::operator<"),
        ("const char *label(int)", "label"),
        ("main::{lambda()#1}::operator()() const", "main"),
        ("??", None),
    ],
)
def test_plain_name(signature, name):
    assert plain_name(signature) == name


@pytest.mark.parametrize(
    "line",
    [
        "till: src/till.cpp:7: void shop::take(int): Assertion `count > 0' failed.",
        "Assertion failed: (count > 0), function take, file src/till.cpp, line 7.",
        "Assertion failed: count > 0, file src/till.cpp, line 7",
        "Assertion failed: count > 0 (src/till.cpp: take: 7)",
        'src/till.cpp:7: void take(int): assertion "count > 0" failed',
        "F0301 10:00:00.000000  812 src/till.cpp:7] Check failed: count > 0",
    ],
)
def test_assertion_and_the_shell_s_notice_are_one_failure(line):
    (failure,) = failures_in(f"{line}\nAborted (core dumped)\nmake: *** [Makefile:3: check] Error 134")
    assert (failure.language, places(failure)) == ("cpp", [("src/till.cpp", 7)])
    assert "count > 0" in failure.message


def test_libcxx_uncaught_exception():
    (failure,) = failures_in("""
        libc++abi: terminating due to uncaught exception of type std::runtime_error: drawer: stuck
        zsh: abort      ./till
    """)
    assert (failure.error_type, failure.message) == ("std::runtime_error", "drawer: stuck")


@pytest.mark.parametrize(
    "line", ["Segmentation fault (core dumped)", "Segmentation fault: 11", "zsh: segmentation fault  ./a"]
)
def test_bare_signal(line):
    assert [each.error_type for each in failures_in(f"$ ./a\n{line}")] == ["SIGSEGV"]


@pytest.mark.parametrize(
    "text", ["Aborted", "Segmentation fault when the cart is empty", "#1  first (maybe)\n#2  next (no)"]
)
def test_prose_is_no_failure(text):
    assert failures_in(text) == []


def test_gdb_core_with_wrapped_frames_threads_and_a_signal_handler():
    (failure,) = failures_in("""
        Program terminated with signal SIGSEGV, Segmentation fault.
        #0  report (signal=11) at crash.c:3
        [Current thread is 2 (Thread 0x7f1 (LWP 9))]
        (gdb) thread apply all bt

        Thread 2 (Thread 0x7f1 (LWP 9)):
        #0  report (signal=11) at crash.c:3
        #1  <signal handler called>
        #2  0x0000555555555171 in width (
            name=0x0,
            limit=3)
            at src/till.c:6
        #3  0x00007ffff7aa7915 in start_thread () from /lib/libc.so.6

        Thread 1 (Thread 0x7f2 (LWP 8)):
        #0  0x0000555555555254 in main () at src/main.c:7
    """)
    assert places(failure) == [("src/till.c", 6), (None, None)]
    assert [frame.line for frame in failure.related[0].frames] == [7]


def test_gdb_stop_without_a_backtrace():
    (failure,) = failures_in("""
        Program received signal SIGFPE, Arithmetic exception.
        0x0000555555555171 in share (total=1, people=0) at till.c:6
        6           return total / people;
        (gdb) continue
        Program terminated with signal SIGFPE, Arithmetic exception.
    """)
    assert (places(failure), failure.frames[0].source) == ([("till.c", 6)], "return total / people;")


def test_backtrace_alone_is_a_failure_unless_a_breakpoint_stopped_the_program():
    backtrace = "#0  take (count=0) at till.c:3\n#1  0x0000555555555183 in main () at till.c:5"
    assert places(*failures_in(backtrace)) == [("till.c", 3), ("till.c", 5)]
    assert failures_in(f"Breakpoint 1, take (count=0) at till.c:3\n(gdb) bt\n{backtrace}") == []


def test_sanitizer_report_cut_at_either_end():
    head = "==9==ERROR: AddressSanitizer: attempting double-free on 0x602:\n    #0 0x4f in drop C:\\a\\till.c:4"
    tail = (
        "    #1 0x4f in main a.c:9\n    #2 0x4f in _start\n\nSUMMARY: AddressSanitizer: double-free till.c:4:2 in drop"
    )
    assert [(each.error_type, each.frames[0].line) for each in failures_in(head)] == [("double-free", 4)]
    assert [(each.error_type, each.frames[0].line) for each in failures_in(tail)] == [("double-free", 4)]


def test_valgrind_keeps_where_the_block_was_freed():
    (failure,) = failures_in("""
        ==9== Thread 2:
        ==9== Invalid write of size 1
        ==9==    at 0x10915A: put (till.c:4)
        ==9==  Address 0x4a4 is 0 bytes inside a block of size 9 free'd
        ==9==    at 0x484417B: free (vg_replace_malloc.c:872)
        ==9==    by 0x109186: drop (till.c:9)
        ==9==
        ==9== 9 bytes in 1 blocks are still reachable in loss record 1 of 1
        ==9==    at 0x48417B4: malloc (vg_replace_malloc.c:381)
    """)
    assert [frame.line for frame in failure.all_frames()] == [4, 872, 9]


def test_googletest_on_windows():
    (failure,) = failures_in(r"""
        [ RUN      ] Till.Rounds
        C:\a\till_test.cpp(5): error: Expected equality of these values:
          expected
            Which is: 34
          share
            Which is: 33
        [  FAILED  ] Till.Rounds (0 ms)
    """)
    assert (places(failure), failure.expected, failure.actual) == ([(r"C:\a\till_test.cpp", 5)], "34", "33")


def test_googletest_summary_alone():
    failures = failures_in(
        "[  FAILED  ] 2 tests, listed below:\n[  FAILED  ] A.b\n[  FAILED  ] T/0.c, where TypeParam = int"
    )
    assert [each.test for each in failures] == ["A.b", "T/0.c"]


def test_sanitizer_fails_a_test_that_googletest_passes():
    text = "[ RUN      ] A.b\na.cc:3:1: runtime error: division by zero\n[       OK ] A.b (0 ms)\n[  PASSED  ] 1 test."
    assert [(each.test, each.message) for each in failures_in(text)] == [("A.b", "division by zero")]


def test_ctest_reads_any_program_s_output():
    crash, slow = failures_in("""
        1/3 Test #1: ring .............Subprocess aborted***Exception:   0.01 sec
        ring: ring.c:6: push: Assertion `count < 4' failed.

            Start 2: fine
        2/3 Test #2: fine .............   Passed    0.00 sec
        33% tests passed, 2 tests failed out of 3

        The following tests FAILED:
              1 - ring (Subprocess aborted)
              3 - slow one (Timeout)
    """)
    assert (crash.test, places(crash), slow.test, slow.message) == ("ring", [("ring.c", 6)], "slow one", "Timeout")


def test_ctest_names_may_hold_spaces():
    (failure,) = failures_in("""
        1/2 Test #1: adds two numbers .......***Failed    0.01 sec
        2/2 Test #2: adds no numbers ........   Passed    0.01 sec
    """)
    assert failure.test == "adds two numbers"


def test_ctest_passing():
    assert any(claim.passed for claim in claims_in("100% tests passed, 0 tests failed out of 3"))


def test_error_in_a_header_counts_once():
    error = "In file included from {}:1:\nC:\\my code\\till.h:3:10: fatal error: tax.h: No such file or directory\n"
    (failure,) = failures_in(error.format("a.cpp") + error.format("b.cpp"))
    assert (failure.language, places(failure)) == ("cpp", [("C:\\my code\\till.h", 3)])


@pytest.mark.parametrize(
    "text",
    [
        "ld.lld: error: undefined symbol: tax\n>>> referenced by till.c:3 (/a/till.c:3)\n>>>     till.o:(main)",
        'Undefined symbols for architecture arm64:\n  "_tax", referenced from:\n      _main in till.o',
        "/usr/bin/ld: cannot find -ltax: No such file or directory",
    ],
)
def test_linker_error_counts_once(text):
    (failure,) = failures_in(f"{text}\nclang: error: linker command failed with exit code 1 (use -v to see invocation)")
    assert "tax" in failure.message


def test_warnings_and_other_tools_errors_are_not_the_compiler_s():
    claims = claims_in("a.c:1:2: warning: unused\na.c:1:2: note: here\nsite.css:3:1: error: bad\nld: warning: old")
    assert not any(claim.failure for claim in claims)


def test_ctest_list_does_not_repeat_the_test_whose_result_is_cut_off():
    failures = failures_in("""
        ring: ring.c:6: push: Assertion `count < 4' failed.

        0% tests passed, 2 tests failed out of 2

        The following tests FAILED:
              1 - smoke (Failed)
              2 - ring (Subprocess aborted)
    """)
    assert [(each.test, places(each)) for each in failures] == [("ring", [("ring.c", 6)]), ("smoke", [])]


def test_gdb_session_with_a_harmless_signal_a_script_s_error_and_many_variables():
    failures = failures_in(
        "Program received signal SIGPIPE, Broken pipe.\n"
        "Program received signal SIGSEGV, Segmentation fault.\n"
        'Traceback (most recent call last):\n  File "printers.py", line 1, in <module>\nImportError: no gdb\n'
        "#0  take (count=0) at till.c:3\n" + "        spare = 0\n" * 300 + "#1  0x5183 in main () at till.c:5"
    )
    assert [(each.error_type, len(each.frames)) for each in failures] == [("SIGSEGV", 2), ("ImportError", 1)]


def test_undefined_behaviour_and_the_fault_that_it_causes_are_one_failure():
    (failure,) = failures_in("""
        till.c:3:9: runtime error: load of null pointer of type 'int'
        ==9==ERROR: AddressSanitizer: SEGV on unknown address 0x0 (pc 0x5 bp 0x7 sp 0x7 T0)
            #0 0x5a in price /a/till.c:3
            #1 0x5b in Till_Opens_Test::TestBody() /a/till_test.cc:8
    """)
    assert failure.message == "load of null pointer of type 'int'"
    assert [frame.function for frame in failure.frames] == ["price", "TestBody"]


def test_unexpected_mock_call_points_at_the_expectation():
    (failure,) = failures_in("""
        [ RUN      ] Till.Pays
        unknown file: Failure
        Unexpected mock function call - returning directly.
        till_test.cc:4: EXPECT_CALL(bank, pay(1))...
        [  FAILED  ] Till.Pays (0 ms)
    """)
    assert places(failure) == [("till_test.cc", 4)]

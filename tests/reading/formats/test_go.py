"""Shapes of Go's output that the samples do not have."""

import json

import pytest
from support import claims_in, failures_in

from sleuth.failure.model import Phase, Relation


def place(failure):
    return failure.frames[0].file, failure.frames[0].line


def test_a_recovered_panic_starts_below_the_handler_that_logged_it():
    (failure,) = failures_in(
        "2026/03/01 10:00:00 job 7 panicked: no price for mug\n"
        "goroutine 9 [running]:\n"
        "runtime/debug.Stack()\n\t/usr/local/go/src/runtime/debug/stack.go:26 +0x5e\n"
        "main.run.func1()\n\t/app/jobs.go:14 +0x3a\n"
        "panic({0x4a1, 0x4e3})\n\t/usr/local/go/src/runtime/panic.go:791 +0x132\n"
        "main.price(...)\n\t/app/price.go:8\n"
    )
    assert (failure.message, place(failure)) == ("no price for mug", ("/app/price.go", 8))


def test_a_deadlock_keeps_the_other_goroutines_as_context():
    (failure,) = failures_in(
        "fatal error: all goroutines are asleep - deadlock!\n\n"
        "goroutine 1 [chan receive]:\nmain.main()\n\tC:/Users/Jo Doe/shop/main.go:9 +0x1\n\n"
        "goroutine 2 [force gc (idle)]:\nruntime.gopark(0x0)\n\tC:/Go/src/runtime/proc.go:4 +0x1\n\n"
        "goroutine 6 [chan send, 2 minutes]:\nmain.feed[...](0x1)\n\tC:/shop/feed.go:4 +0x1\n"
        "created by main.main in goroutine 1\n\tC:/shop/main.go:8 +0x1\n"
    )
    assert place(failure) == ("C:/Users/Jo Doe/shop/main.go", 9)
    (other,) = failure.related
    assert other.relation is Relation.CONTEXT
    assert [frame.function for frame in other.frames] == ["main.feed[...]", "main.main"]


def test_a_signal_in_c_code_is_read_from_its_goroutine():
    (failure,) = failures_in(
        "SIGSEGV: segmentation violation\nPC=0x47 m=0 sigcode=1 addr=0x0\nsignal arrived during cgo execution\n\n"
        "goroutine 1 gp=0xc02 m=0 mp=0x52 [syscall]:\nmain.scale()\n\t/app/main.go:12 +0x13 fp=0xc0 sp=0xc0 pc=0x46\n"
    )
    assert (failure.message, place(failure)) == ("SIGSEGV: segmentation violation", ("/app/main.go", 12))


def test_a_damaged_frame_does_not_end_the_stack():
    (failure,) = failures_in(
        "panic: no\n\ngoroutine 1 [running]:\nlib.A()\n\t/lib/a.go:1 +0x1\nlib.B()\n\t/lib/b.go:[2](x)4 +0x1\n"
        "main.main()\n\t/app/main.go:3 +0x1\n"
    )
    assert [frame.line for frame in failure.frames] == [1, None, 3]


def test_gin_recovery_quotes_the_source():
    (failure,) = failures_in(
        "2026/03/01 10:00:00 [Recovery] 2026/03/01 - 10:00:00 panic recovered:\nGET /cart HTTP/1.1\n\n"
        "assignment to entry in nil map\n/app/cart.go:20 (0x7a1)\n\tadd: items[id] = 1\n"
    )
    assert (failure.message, failure.frames[0].source) == ("assignment to entry in nil map", "items[id] = 1")


@pytest.mark.parametrize(
    "text",
    [
        "main.c:1:10: fatal error: shop.h: No such file or directory",
        "panic: that is what I felt when the build went red",
        "main.go:12: listening on :8080",
        "./cart.go:5:6: can inline total",
        "goroutine 1 [running]:\nruntime/debug.Stack()\n\t/go/src/runtime/debug/stack.go:26 +0x5e",
        "--- SKIP: TestSlow (0.00s)\n    slow_test.go:4: failed to find a database\nPASS",
    ],
)
def test_what_only_resembles_a_failure_is_none(text):
    assert not [failure for failure in failures_in(text) if failure.language == "go"]


def test_a_passing_test_may_log_a_panic():
    text = (
        "=== RUN   TestRecovers\nhttp: panic serving 127.0.0.1:4: no\ngoroutine 7 [running]:\n"
        "panic({0x1})\n\t/go/src/runtime/panic.go:7 +0x1\nshop.serve()\n\t/app/serve.go:3 +0x1\n"
        "--- PASS: TestRecovers (0.00s)\nPASS\n"
    )
    assert not failures_in(text)
    assert any(claim.passed for claim in claims_in(text))


def test_bare_files_get_the_package_of_their_own_result_line():
    failures = failures_in(
        "--- FAIL: TestSum (0.00s)\n    sum_test.go:5: wrong\nFAIL\nFAIL\tshop/a\t0.1s\nok  \tshop/b\t(cached)\n"
        "--- FAIL: TestSum (0.00s)\n    sum_test.go:5: wrong\nFAIL\nFAIL\tshop/c\t0.1s\n"
    )
    assert [failure.frames[0].package for failure in failures] == ["shop/a", "shop/c"]


def test_a_repeated_test_is_one_failure():
    assert len(failures_in("--- FAIL: TestSum (0.00s)\n    sum_test.go:5: wrong\n" * 3)) == 1


def test_a_parent_with_a_failed_check_of_its_own_counts():
    failures = failures_in(
        "--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\n        --- FAIL: TestA/b/c (0.00s)\n"
        "            a_test.go:7: wrong\n    a_test.go:9: got 1, want 2\n"
    )
    assert [(failure.test, place(failure)[1]) for failure in failures] == [("TestA", 9), ("TestA/b/c", 7)]


@pytest.mark.parametrize(
    "entry",
    [
        "    a_test.go:9: Sum(1, 1) = 3; want 2",
        "    TestA: a_test.go:9: expected 2, got 3",
        "    a_test.go:9: \n        Expected\n            <int>: 3\n        to equal\n            <int>: 2",
    ],
)
def test_the_check_is_told_from_what_was_logged_around_it(entry):
    (failure,) = failures_in(f"--- FAIL: TestA (0.00s)\n    a_test.go:4: seeded\n{entry}\n    a_test.go:12: closing\n")
    assert (place(failure)[1], failure.expected, failure.actual) == (9, "2", "3")


def test_a_panic_that_a_suite_caught_is_read_from_its_entry():
    (failure,) = failures_in(
        "--- FAIL: TestSuite/TestPay (0.00s)\n    suite.go:87: test panicked: no card\n"
        "        goroutine 7 [running]:\n        panic({0x1})\n        \t/go/src/runtime/panic.go:7 +0x1\n"
        "        shop.Pay()\n        \t/app/pay.go:3 +0x1\n"
    )
    assert (failure.test, failure.message, place(failure)) == ("TestSuite/TestPay", "no card", ("/app/pay.go", 3))


def test_a_timeout_alone_names_its_test():
    (failure,) = failures_in("panic: test timed out after 5s\n\trunning tests:\n\t\tTestA (5s)\n\t\tTestA/b (5s)\n")
    assert failure.test == "TestA/b"


def test_gotestsum_repeats_nothing_and_serves_alone():
    summary = "=== Failed\n=== FAIL: cart TestSum (0.00s)\nnoise\n    sum_test.go:5: wrong\n\nDONE 3 tests in 0.1s\n"
    run = "--- FAIL: TestSum (0.00s)\n    sum_test.go:5: wrong\nFAIL\nFAIL\tshop/cart\t0.1s\n"
    for text in (summary, run + summary):
        assert [(failure.test, failure.message) for failure in failures_in(text)] == [("TestSum", "wrong")]


def test_a_benchmark_logs_before_its_verdict():
    (failure,) = failures_in("BenchmarkSum\n    sum_test.go:6: no input\n--- FAIL: BenchmarkSum\n")
    assert place(failure) == ("sum_test.go", 6)


def test_a_failed_setup_with_no_line_gives_the_reason_under_its_heading():
    (failure,) = failures_in("# shop/a\npackage shop/a: import cycle not allowed\nFAIL\tshop/a [setup failed]\n")
    assert (failure.message, failure.phase) == ("package shop/a: import cycle not allowed", Phase.COLLECTION)


def test_the_other_declaration_is_context():
    (failure,) = failures_in(
        "# shop\n./b.go:3:6: sum redeclared in this block\n\t./a.go:3:6: other declaration of sum\n"
    )
    assert (failure.frames[0].package, failure.related[0].frames[0].file) == ("shop", "./a.go")


def test_events_are_sorted_by_package_and_long_lines_joined():
    events = [
        ("a", "output", "=== RUN   TestA\n"),
        ("a", "output", "    a_test.go:3: got 1,"),
        ("b", "fail", None),
        ("a", "output", " want 2\n"),
        ("a", "output", "--- FAIL: TestA (0.00s)\n"),
    ]
    rows = ({"Action": action, "Package": name, "Test": "TestA", "Output": text} for name, action, text in events)
    failures = failures_in("\n".join(map(json.dumps, rows)))
    assert [failure.message for failure in failures] == ["", "got 1, want 2"]


ZAP = "\nshop.Pay\n\t/app/pay.go:3\nmain.main\n\t/app/main.go:9\n"


def test_a_logged_stack_takes_its_record_as_the_message():
    (failure,) = failures_in("10:00:00\tERROR\tcannot pay" + ZAP)
    assert (failure.message, place(failure)) == ("10:00:00\tERROR\tcannot pay", ("/app/pay.go", 3))
    assert not failures_in("10:00:00\tWARN\tslow" + ZAP)


def test_a_test_that_lost_its_indentation_keeps_its_message():
    (failure,) = failures_in(
        "--- FAIL: TestA (0.00s)\na_test.go:9:\nError Trace:\ta_test.go:9\nError:\tShould be true\n"
    )
    assert (failure.message, place(failure)) == ("Should be true", ("a_test.go", 9))


def test_a_panic_whose_stack_was_cut_off_is_still_its_test():
    (failure,) = failures_in("--- FAIL: TestA (0.00s)\npanic: runtime error: integer divide by zero [recovered]\n")
    assert (failure.test, failure.message) == ("TestA", "runtime error: integer divide by zero")

"""Shapes of Rust's output that the samples do not have."""

import pytest
from support import claims_in, failures_in

from sleuth.failure.model import Kind, Relation


def place(failure):
    return failure.frames[0].file, failure.frames[0].line


@pytest.mark.parametrize(
    "text",
    [
        "thread 'main' panicked at 'it's out, 'mug'', src/stock.rs:4:5",
        "thread 'tokio-runtime-worker' (81) panicked at src/stock.rs:4:5:\nit's out, 'mug'\n\nAny idea?",
        "ERROR panic: panicked at src/stock.rs:4:5:\nit's out, 'mug'\n2026-03-01T10:00:00Z INFO restarting",
        "thread 'main' panicked at src/stock.rs:4:5: it's out, 'mug'",
        "The application panicked (crashed).\nMessage:  it's out, 'mug'\nLocation: src/stock.rs:4\n",
    ],
)
def test_every_wording_of_a_panic(text):
    (failure,) = failures_in(text)
    assert (failure.message, place(failure)) == ("it's out, 'mug'", ("src/stock.rs", 4))


def test_a_panic_in_the_standard_library_goes_on_with_the_callers():
    (failure,) = failures_in(
        "thread 'main' panicked at /rustc/0a1b2c3/library/alloc/src/raw_vec.rs:9:5:\ncapacity overflow\n"
        "stack backtrace:\n   0: rust_begin_unwind\n   1: alloc::raw_vec::capacity_overflow\n"
        "   2: shop::grow\n             at .\\src\\grow.rs:3\n      shop::main\n             at .\\src\\main.rs:2\n"
    )
    assert [frame.function for frame in failure.frames] == [None, "shop::grow", "shop::main"]


def test_a_poisoned_lock_is_a_consequence_and_an_unrelated_panic_is_not():
    first, second = failures_in(
        "thread 'a' panicked at src/a.rs:1:1:\nno stock\n"
        "thread 'b' panicked at src/b.rs:2:1:\ncalled `Result::unwrap()` on an `Err` value: PoisonError { .. }\n"
        "thread 'c' panicked at src/c.rs:3:1:\nno price\n"
    )
    assert ([other.relation for other in first.related], second.message) == ([Relation.WRAPPER], "no price")


def test_anyhow_backtrace_starts_outside_anyhow():
    (failure,) = failures_in(
        "Error: cannot start\n\nCaused by:\n    invalid digit\n\nStack backtrace:\n"
        "   0: <E as anyhow::context::ext::StdError>::ext_context\n"
        "             at /home/dev/.cargo/registry/src/index/anyhow-1.0.0/src/backtrace.rs:27:14\n"
        "   1: shop::port\n             at ./src/main.rs:4:5\n"
    )
    assert (failure.message, failure.related[0].message) == ("invalid digit", "cannot start")
    assert place(failure) == ("./src/main.rs", 4)


def test_eyre_numbers_its_whole_chain():
    (failure,) = failures_in(
        "Error: \n   0: bad port\n   1: invalid digit\n\nLocation:\n   src/main.rs:6\n\n"
        "  ━━━ SPANTRACE ━━━\n\n   0: shop::start\n      at src/main.rs:3\n\n"
        "  ━━━ BACKTRACE ━━━\n    ⋮ 5 frames hidden ⋮\n   6: shop::port::h0123456789abcdef\n"
        "      at /app/src/main.rs:6\n"
    )
    assert (failure.message, failure.frames[0].function) == ("invalid digit", "shop::port")


def test_an_error_from_main_needs_a_sign_of_rust():
    assert [each.language for each in failures_in('     Running `target/debug/shop`\nError: "no stock"\n')] == ["rust"]
    assert failures_in('Error: Os { code: 2, kind: NotFound, message: "gone" }')[0].error_type == "Os"
    assert "rust" not in [each.language for each in failures_in("Error: no stock\nCaused by: the weather\n")]


def test_a_passing_run_may_print_a_panic():
    text = (
        "running 1 test\n\nthread 'refuses' panicked at src/lib.rs:3:5:\nno\n"
        "test refuses - should panic ... ok\n\ntest result: ok. 1 passed; 0 failed\n"
    )
    assert not failures_in(text)
    assert any(claim.passed for claim in claims_in(text))


def test_one_thread_gives_what_follows_a_name_to_that_test():
    (failure,) = failures_in(
        "running 2 tests\ntest a ... thread 'main' panicked at 'caught', src/lib.rs:2:1\nok\n"
        "test b ... \nthread 'main' panicked at 'no', src/lib.rs:7:1\nFAILED\n\ntest result: FAILED. 1 passed\n"
    )
    assert (failure.test, place(failure)) == ("b", ("src/lib.rs", 7))


def test_the_summary_alone_names_the_tests():
    failures = failures_in("failures:\n    a::one\n    two\n\ntest result: FAILED. 0 passed; 2 failed\n")
    assert [failure.test for failure in failures] == ["a::one", "two"]


def test_a_binary_killed_by_a_signal_is_a_crash():
    (failure,) = failures_in(
        "running 2 tests\ntest a ... ok\nerror: test failed, to rerun pass `--lib`\n\nCaused by:\n"
        "  process didn't exit successfully: `target/debug/deps/shop-1` (signal: 11, SIGSEGV: invalid memory reference)"
    )
    assert failure.kind is Kind.CRASH
    assert "SIGSEGV" in failure.message


def test_nextest_retries_and_timeouts():
    flaky, slow = failures_in(
        "  TRY 1 FAIL [   0.004s] shop tests::warms\n\n--- TRY 1 STDERR:        shop tests::warms ---\n"
        "thread 'tests::warms' panicked at src/lib.rs:3:5:\ncold\n\n"
        "  TRY 2 PASS [   0.004s] shop tests::warms\n        SLOW [> 60.000s] shop tests::waits\n"
        "     TIMEOUT [ 120.001s] shop tests::waits\n------------\n"
        "     Summary [ 120.1s] 2 tests run: 1 passed (1 flaky), 1 timed out, 0 skipped\n"
        "     TIMEOUT [ 120.001s] shop tests::waits\n"
    )
    assert (flaky.message, flaky.passed_on_retry) == ("cold", True)
    assert (slow.message, slow.passed_on_retry) == ("the test timed out", False)


def test_an_error_is_listed_once_for_all_targets_and_warnings_not_at_all():
    error = "error[E0425]: cannot find value `qty`\n --> src/lib.rs:2:5\n  |\n2 |     qty\n  |     ^^^ not found\n\n"
    warning = "warning: unused variable\n --> src/lib.rs:1:5\n  |\n\n"
    (failure,) = failures_in(warning + error * 2 + "error: could not compile `shop` due to 1 previous error\n")
    assert (failure.message, failure.frames[0].source) == ("cannot find value `qty`\nnot found", "qty")


def test_cargo_summary_counts_only_where_nothing_explains_it():
    summary = "error: failed to run custom build command for `shop v0.1.0`\n"
    assert len(failures_in(summary)) == 1
    (failure,) = failures_in(
        summary + "\nCaused by:\n  --- stderr\n  thread 'main' panicked at build.rs:2:5:\n  no cc\n"
    )
    assert place(failure) == ("build.rs", 2)


def test_cargo_keeps_the_causes_of_its_own_errors():
    (failure,) = failures_in("error: failed to parse manifest at `/app/Cargo.toml`\n\nCaused by:\n  no targets\n")
    assert failure.message.endswith("no targets")


def test_each_binary_gives_its_tests_their_file():
    run = "     Running {} (target/debug/deps/shop-1)\n\nrunning 1 test\ntest a ... FAILED\n\ntest result: FAILED.\n"
    failures = failures_in(run.format("unittests src/lib.rs") + run.format("tests/till.rs"))
    assert [failure.test_file for failure in failures] == ["src/lib.rs", "tests/till.rs"]


@pytest.mark.parametrize("thread", ["sums", "main"])
def test_a_panic_above_a_summary_is_the_listed_test(thread):
    (failure,) = failures_in(
        f"thread '{thread}' panicked at src/lib.rs:3:5:\nno\n\n\nfailures:\n    sums\n\ntest result: FAILED. 0 passed\n"
    )
    assert (failure.test, place(failure)) == ("sums", ("src/lib.rs", 3))


def test_a_panic_while_unwinding_follows_from_the_first():
    messages = ("no stock", "in drop", "panic in a destructor during cleanup")
    (failure,) = failures_in("".join(f"thread 'main' panicked at src/a.rs:1:1:\n{each}\n\n" for each in messages))
    assert (failure.message, *(other.message for other in failure.related)) == messages

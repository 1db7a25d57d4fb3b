"""Shapes of JavaScript's test runners and of TAP that the samples do not have."""

import pytest
from support import SAMPLES, claims_in, failures_in

from sleuth.failure.model import Phase


def sample(name):
    return (SAMPLES / name / "failure.txt").read_text(encoding="utf-8")


def names(text):
    return [failure.test for failure in failures_in(text)]


JEST = "FAIL web src/a.test.ts (5.1 s)\n  ● cart › sums\n\n    no total\n\n      at src/a.test.ts:3:1\n\n"


def test_jest_summary_repeats_nothing():
    (failure,) = failures_in(f"{JEST}Summary of all failing tests\n{JEST}Test Suites: 1 failed, 1 total\n")
    assert (failure.language, failure.test_file, failure.related) == ("typescript", "src/a.test.ts", ())


def test_jest_namesakes_count_apart_where_the_list_shows_them():
    report = "  ● sums\n\n    wrong by {}\n\n"
    reports = report.format(1) + report.format(2)
    assert names(f"FAIL a.test.js\n  ✕ sums\n  ✕ sums (2 ms)\n\n{reports}") == ["sums", "sums"]
    assert names(f"FAIL a.test.js\n  ✕ sums\n\n{reports}") == ["sums"]


def test_jest_error_is_found_under_the_advice():
    (failure,) = failures_in(
        "FAIL a.test.js\n  ● Test suite failed to run\n\n    Jest encountered an unexpected token\n\n    Details:\n\n"
        "    /app/src/a.js:1\n    import b from 'b';\n    ^^^^^^\n\n    SyntaxError: Cannot use import statement\n\n"
        "      at Object.<anonymous> (a.test.js:1:1)\n"
    )
    assert (failure.error_type, failure.frames[0].file) == ("SyntaxError", "/app/src/a.js")


def test_jest_relays_a_type_error_with_its_place():
    (failure,) = failures_in(
        "FAIL a.test.ts\n  ● Test suite failed to run\n\n    src/a.ts:3:7 - error TS2322: Type 'A' is wrong.\n"
    )
    assert (failure.phase, failure.frames[0].file) == (Phase.COLLECTION, "src/a.ts")


def test_jest_group_members_may_have_no_type():
    (failure,) = failures_in(
        "  ● a › b\n\n    AggregateError: all failed\n\n    Errors contained in AggregateError:\n"
        "        first\n\n          at a (a.js:1:1)\n\n        second\n\n          at b (b.js:2:1)\n"
    )
    assert [failure.message, *(other.message for other in failure.related)] == ["first", "all failed", "second"]


def test_the_quoted_source_shows_a_hook():
    (failure,) = failures_in(
        "  ● a › b\n\n    no database\n\n      3 | afterEach(() => {\n    > 4 |   close();\n\n      at a.test.js:4:3\n"
    )
    assert (failure.phase, failure.frames[0].source) == (Phase.TEARDOWN, "close();")


@pytest.mark.parametrize(
    ("name", "tests"), [("jest-many-suites", ["warms up"]), ("playwright-retries", ["cart › warms up"])]
)
def test_only_the_flaky_test_passed_on_retry(name, tests):
    assert [failure.test for failure in failures_in(sample(name)) if failure.passed_on_retry] == tests


@pytest.mark.parametrize(
    ("name", "middle", "count"),
    [
        ("jest-thrown-error", "  ● cart › treats", 2),
        ("vitest-typescript", "⎯⎯⎯⎯⎯⎯⎯ Failed Tests", 2),
        ("playwright-retries", "  1) [chromium]", 4),
        ("playwright-retries", "  3 failed", 4),
        ("node-test-spec", "✖ failing tests", 2),
        ("node-test-24", "✖ failing tests", 6),
    ],
)
def test_either_half_of_a_report_names_every_failure(name, middle, count):
    head, found, tail = sample(name).partition(middle)
    assert (len(names(head)), len(names(found + tail))) == (count, count)


@pytest.mark.parametrize("runner", ["jest", "mocha", "vitest", "node-test", "tap"])
def test_a_passing_run_says_so_and_hides_no_other_crash(runner):
    run = sample(f"negative-{runner}-logged-error")
    assert any(claim.passed for claim in claims_in(run))
    for crash in (sample("node-cjs-type-error"), sample("python-plain-38")):
        assert len(failures_in(crash + run)) == len(failures_in(run + crash)) == 1


def test_mocha_reports_serve_without_their_count():
    assert names(sample("mocha-spec").partition("2 failing")[2]) == [
        "cart keeps two decimals",
        "cart treats a new cart as empty",
    ]


def test_playwright_hook_timeout_keeps_the_interrupted_call():
    (failure,) = failures_in(
        "  1) a.spec.ts:9:1 › pays ======\n\n"
        '    Test timeout of 30000ms exceeded while running "beforeEach" hook.\n\n'
        "    Error: page.goto: net::ERR_ABORTED\n    Call log:\n      - navigating\n\n        at /app/a.spec.ts:4:9\n\n"
        "    attachment #1: screenshot (image/png) ────\n    shot.png\n"
    )
    assert (failure.test, failure.phase, failure.frames[0].line) == ("pays", Phase.SETUP, 4)
    assert failure.message.endswith("- navigating")


def test_playwright_expected_failure_is_none():
    text = "Running 1 test using 1 worker\n\n  ✘  1 a.spec.ts:3:1 › known bug (5ms)\n\n  1 passed (1.2s)\n"
    assert not failures_in(text)
    assert any(claim.passed for claim in claims_in(text))


def test_playwright_finding_no_tests_adds_nothing_to_the_reason():
    assert len(failures_in("Error: No tests found\n")) == 1
    (failure,) = failures_in("TypeError: no\n    at Object.<anonymous> (/app/a.spec.js:1:1)\nError: No tests found\n")
    assert failure.error_type == "TypeError"


@pytest.mark.parametrize(
    ("diagnostics", "language", "file"),
    [
        ("#   Failed test 'sums'\n#   at t/sum.t line 5.\n#          got: 1\n#     expected: 2", "unknown", "t/sum.t"),
        ("# (in test file test/sum.bats, line 5)\n# expected 2, got 1", "shell", "test/sum.bats"),
        (
            "  ---\n  found: 1\n  wanted: 2\n  at:\n    line: 5\n    file: test/sum.js\n  ...",
            "javascript",
            "test/sum.js",
        ),
    ],
)
def test_tap_from_other_producers(diagnostics, language, file):
    (failure,) = failures_in(f"1..3\nnot ok 1 - sums\n{diagnostics}\nnot ok 2 later # TODO\nok 3 # SKIP\n")
    assert (failure.language, failure.frames[0].file, failure.frames[0].line) == (language, file, 5)
    assert (failure.test, failure.expected, failure.actual) == ("sums", "2", "1")


def test_tap_that_stops_early_has_not_passed():
    assert not any(claim.passed for claim in claims_in("1..3\nok 1\n"))
    assert [failure.message for failure in failures_in("1..3\nok 1\nBail out! no database\n")] == [
        "Bail out! no database"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "● nginx.service - A web server\n     Active: active (running)",
        "✖ 3 problems (0 errors, 3 warnings)",
        "The 2 failing steps:\n1) Open the cart:\n   it is empty\n2) Pay",
        "Settings › Billing › Cards\nthat is not ok with me",
        "  ●  TCPSERVERWRAP\n\n      at Object.listen (server.js:14:5)",
    ],
)
def test_the_same_marks_from_other_tools_are_no_failures(text):
    assert not failures_in(text)


def test_node_test_without_its_indentation():
    flat = "\n".join(line.strip() for line in sample("node-test-spec").split("\n"))
    assert [failure.error_type for failure in failures_in(flat)] == ["TypeError", "AssertionError"]


def test_node_test_suite_whose_opening_was_cut_off_adds_none():
    assert names(sample("node-test-spec").partition("\n")[2]) == ["treats a new cart as empty", "keeps two decimals"]


def test_what_tests_logged_is_no_failure_even_without_a_summary():
    assert names(sample("negative-jest-logged-error").partition("PASS")[0] + JEST) == ["cart › sums"]
    assert "handled" not in [
        each.message for each in failures_in(sample("vitest-many-suites").partition("Test Files")[0])
    ]


def test_a_diff_goes_on_past_a_blank_line():
    (failure,) = failures_in(
        "  ● a › b\n\n    toBe\n\n    - Expected  - 1\n    + Received  + 1\n\n"
        "      a\n\n    - x\n    + y\n\n    Call log:\n"
    )
    assert (failure.expected, failure.actual) == ("a x", "a y")

"""JUnit XML in shapes that the samples do not have, and error lines with no stack."""

from html import escape

import pytest
from support import SAMPLES, claims_in, failures_in


def report(*cases):
    return f'<?xml version="1.0"?><testsuite name="all">{"".join(cases)}</testsuite>'


def case(name, body, owner="shop", attributes="", element="failure"):
    return f'<testcase classname="{owner}" name="{name}"><{element} {attributes}>{escape(body)}</{element}></testcase>'


def test_all_passing_though_a_trace_was_logged():
    output = "<![CDATA[java.io.IOException: <failure> handled\n\tat a.B.c(B.java:3)]]>"
    claims = claims_in(report(f'<testcase name="a"><system-err>{output}</system-err></testcase><!-- <error/> -->'))
    assert [(claim.passed, claim.failure) for claim in claims] == [(True, None)]


@pytest.mark.parametrize(
    "text",
    [
        '<testsuite name="all"><testcase name="a"/>',
        '<testcase name="a"/></testsuite>',
        '<testsuite name="all" errors="1"><testcase name="a"/></testsuite>',
        report('<testcase name="a"><skipped/></testcase>'),
    ],
)
def test_report_that_cannot_vouch_for_the_run_has_not_passed(text):
    assert not any(claim.passed or claim.failure for claim in claims_in(text))


def test_report_cut_anywhere_keeps_the_failures_before_the_cut():
    text = (SAMPLES / "pytest-junit-xml" / "failure.txt").read_text(encoding="utf-8")
    first = text.index("</failure>")
    for cut in range(0, len(text), 23):
        failures = [claim.failure for claim in claims_in(text[:cut]) if claim.failure]
        assert len(failures) <= 2
        assert cut < first or failures[0].error_type == "KeyError"


def test_declared_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("hidden")
    head = f'<!DOCTYPE a [<!ENTITY a "grown"><!ENTITY b SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    (failure,) = failures_in(
        head + report('<testcase name="a"><failure>&a; &b; &#x3C;&#99999999;&#xD800;</failure></testcase>')
    )
    assert failure.message == "&a; &b; <&#99999999;\ufffd"


def test_go_subtest_fails_without_its_parent():
    (failure,) = failures_in(
        report(
            case("TestShare", "", "example.com/shop", 'message="Failed"'),
            case("TestShare/three", "    bill_test.go:12: got 33, want 34", "example.com/shop", 'message="Failed"'),
        )
    )
    assert (failure.language, failure.test, failure.expected) == ("go", "TestShare/three", "34")
    assert (failure.frames[0].line, failure.frames[0].package) == (12, "example.com/shop")


@pytest.mark.parametrize(
    ("body", "language", "error_type"),
    [
        ('Traceback (most recent call last):\n  File "a.py", line 3, in f\n    g()\nKeyError: 1', "python", "KeyError"),
        (
            "System.IO.IOException : gone\n   at Shop.Till.Open() in /a/Till.cs:line 3",
            "csharp",
            "System.IO.IOException",
        ),
        ("Failure/Error: a.fetch(1)\n\nKeyError:\n  key not found: 1\n./lib/a.rb:3:in `fetch'", "ruby", "KeyError"),
        ("thread 'a' panicked at src/lib.rs:3:5:\nno till", "rust", None),
        ("=== RUN   adds\n--- FAIL: adds (0.00s)\n    a_test.go:3: no till", "go", None),
        ("FAILED:\n  REQUIRE( total == 1 )\nat tests/till.cpp:3", "cpp", None),
    ],
)
def test_embedded_output_gives_language_and_frames(body, language, error_type):
    (failure,) = failures_in(report(case("adds", body)))
    assert (failure.language, failure.error_type, failure.frames[0].line) == (language, error_type, 3)
    assert failure.test.endswith("adds")


def test_failure_with_only_attributes():
    (failure,) = failures_in(report(case("adds", "", attributes="message='expected 2 but got 1 > 0' type=\"Check\"")))
    assert (failure.test, failure.error_type, failure.expected) == ("shop.adds", "Check", "2")


def test_flaky_attempt_passed_on_retry():
    (failure,) = failures_in(report(case("adds", "late", element="flakyFailure")))
    assert failure.passed_on_retry


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("KeyError: 'vip'", "python"),
        ("TypeError: 'NoneType' object is not iterable", "python"),
        ("django.db.utils.IntegrityError: NOT NULL constraint failed", "python"),
        ("TypeError: Cannot read properties of undefined (reading 'id')", "javascript"),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "javascript"),
        ("java.lang.NullPointerException", "java"),
        ('Exception in thread "main" java.lang.OutOfMemoryError: Java heap space', "java"),
        ("System.NullReferenceException: Object reference not set to an instance of an object.", "csharp"),
        ("NoMethodError: undefined method `id' for nil", "ruby"),
        ("CheckoutError: card declined", "unknown"),
    ],
)
def test_error_line(line, language):
    (failure,) = failures_in(f"Checkout is broken:\n\n    {line}\n\nIt worked last week.")
    assert failure.language == language
    assert line.endswith(f"{failure.error_type}: {failure.message}".removesuffix(": "))


@pytest.mark.parametrize(
    "text",
    [
        "Checkout raises KeyError: 'vip' for some coupons.",
        "KeyError when a coupon is in lower case",
        "TypeError: this happens when I click save",
        "Error: see the screenshot",
        "Exception: none of the above",
        "Raises:\n    ValueError: the total is negative",
        "try:\n    pay()\nexcept KeyError: pass",
    ],
)
def test_prose_is_no_error_line(text):
    assert failures_in(text) == []


@pytest.mark.parametrize("lead", ["", "Uncaught "])
def test_title_that_repeats_the_trace_adds_no_failure(lead):
    (failure,) = failures_in(
        f"TypeError: cart is null on checkout\n\n{lead}TypeError: cart is null\n    at pay (pay.js:3:1)"
    )
    assert failure.frames


def test_trace_in_the_message_attribute():
    message = "Traceback (most recent call last):&#10;  File &quot;a.py&quot;, line 3, in f&#10;KeyError: 1"
    (failure,) = failures_in(report(case("adds", "", attributes=f'message="{message}"')))
    assert (failure.error_type, failure.frames[0].line) == ("KeyError", 3)

"""A fault that is denied, or only expected, is no symptom. Nor is a word that merely looks like one."""

import pytest

import sleuth
from sleuth.failure.model import Failure, Kind
from sleuth.triage.classify import classify
from sleuth.triage.intake import Intake
from sleuth.triage.language.sentences import of_prose
from sleuth.triage.severity import assess


def classified(text, failures=()):
    return classify(Intake(failures=failures, causes=(), text=text, prose=text), [])


@pytest.mark.parametrize(
    "text",
    [
        "parse('') should raise ValueError but doesn't.",
        "parse('') does not raise a ValueError.",
        "A TypeError is not raised for a negative size.",
        "An exception should be thrown for an empty name.",
        "No exception is thrown when the date is invalid.",
        "DID NOT RAISE ValueError",
        "The constructor is expected to throw a RangeError on NaN.",
        "I expected it to panic on a closed channel.",
        "Saving an invalid form fails silently.",
        "NewVersion returns nil error for 1.2.3.4",
        "It returns None instead of raising KeyError.",
        "The validator fails to raise an exception on bad input.",
        "Since 2.0 it no longer throws a TypeError for symbols.",
        "Empty names are accepted\n\n### Expected behavior\n\nRaises ValueError.",
        "It doesn't crash, it just prints 12 where 11 is right.",
        "It is not slow and there is no timeout, but the list comes back in the wrong order.",
        "The timeout is not the problem: the sum is wrong.",
        "The call should time out after 5 seconds, but it returns the old value at once.",
    ],
)
def test_it_is_a_wrong_result(text):
    assert classified(text).class_ == "logic-error"


@pytest.mark.parametrize(
    ("class_", "text"),
    [
        ("runtime-crash", "parse('') should not raise ValueError."),
        ("runtime-crash", "The app shouldn't crash on an empty file."),
        ("runtime-crash", "The ValueError is not caught, and the worker exits."),
        ("runtime-crash", "It raises KeyError instead of returning None."),
        ("runtime-crash", "As expected it crashes with a TypeError."),
        ("runtime-crash", "Empty file\n\n### Expected behavior\n\nNo crash."),
        ("runtime-crash", "It is not slow. It crashes."),
        ("performance", "The export should not hang."),
        ("performance", "No exception is thrown, the request just hangs and times out."),
        ("data-integrity", "No error is raised, yet rows are missing from the table after the import."),
    ],
)
def test_what_does_happen_still_counts(class_, text):
    assert classified(text).class_ == class_


@pytest.mark.parametrize("text", ["It is not slow.", "There is no timeout.", "It isn't flaky.", "It never crashes."])
def test_a_bare_denial_names_no_special_class(text):
    assert classified(text).class_ in ("unclassified", "logic-error")


@pytest.mark.parametrize(
    ("error_type", "message"),
    [
        ("Failed", "DID NOT RAISE <class 'TimeoutError'>"),
        ("AssertionError", "IntegrityError not raised"),
        (None, "expected a connection refused error, but nothing was raised"),
        (None, "want error: permission denied, got nil"),
    ],
)
def test_the_error_that_a_test_waited_for_gives_no_class(error_type, message):
    failure = Failure(language="python", kind=Kind.TEST, format="pytest", error_type=error_type, message=message)
    found = classified("", (failure,))
    assert (found.class_, found.against) == ("logic-error", ())


def test_an_expected_error_gets_no_advice(tmp_path):
    line = "It {} ZeroDivisionError: division by zero for an empty list."
    assert sleuth.diagnose(line.format("raises"), tmp_path).triage.advice
    assert not sleuth.diagnose(line.format("should raise"), tmp_path).triage.advice


@pytest.mark.parametrize(
    "text",
    [
        "The size is wrong, see https://example.com/shop/blob/main/query.py#L504",
        "The item is wrong.\n\nSystem:\n  CPU: (12) x64 Intel CPU @ 2.60GHz\n  Memory: 407.94 MB / 32.00 GB",
        "The wrong overload is hijacking the call.",
        "The order is wrong for a third party app's models.",
    ],
)
def test_words_that_only_look_like_a_symptom(text):
    assert classified(text).class_ == "logic-error"


def test_a_request_or_a_templates_tail_gives_no_special_class():
    assert classified("Add support for client certificates and keys to the shell").class_ == "unclassified"
    tail = "### Installation\n### Build\n### Python version\n### Dependencies\n### Path\n### Packages\nbottleneck: None"
    assert (
        classified(f"Inherited classes are not correctly documented\n\nThe base is wrong.\n{tail}").class_
        == "logic-error"
    )


def test_a_healthy_log_has_no_class():
    log = "2024-05-01 05:54:41,120 INFO monitor.py:13 cache at 70% of its limit\n" * 3
    assert classified(log).class_ == "unclassified"


@pytest.mark.parametrize(
    ("text", "has_failure", "severity"),
    [
        ("It prints p[0] wrongly.", False, "SEV3"),
        ("My id is P0-0 twice.", False, "SEV3"),
        ("This is a P0.", False, "SEV1"),
        ("This should not affect users.", False, "SEV3"),
        ("It would be nice to have a legend.", False, "SEV4"),
        ("It would be nice to have a legend.", True, "SEV3"),
    ],
)
def test_impact_is_taken_only_from_a_statement_of_it(text, has_failure, severity):
    assert assess(None, of_prose(text), has_failure=has_failure)[0] == severity


def test_a_trace_is_not_refused_for_lack_of_output(tmp_path):
    trace = 'Traceback (most recent call last):\n  File "mail.py", line 6, in send\nKeyError: 1\n'
    assert sleuth.diagnose(f"The mail test fails.\n{trace}", tmp_path).test_failure is None

"""What the words of a report do and do not say: settings, several symptoms, and what only a person can settle."""

import pytest

import sleuth
from sleuth.triage.compounds import compounds
from sleuth.triage.language.phrases import find
from sleuth.triage.language.sentences import of_error, of_prose


def classes(sentences):
    return {hit.rule.label for hit in find("classes", sentences) if hit.rule.weight >= 2}


@pytest.mark.parametrize(
    "text",
    [
        "Keep-Alive: timeout=5, max=100",
        "< keep-alive: timeout=5",
        "X-Request-Timeout: 30",
        "x-response-time: 12ms",
        "X-XSS-Protection: 0",
        "Here is the whole of the reply that came back, from its first line\ntimeout: 30",
        '{"retries": 2, "timeout": 30}',
        "READ_TIMEOUT=5",
        "MEMORY_LIMIT=512M",
        "connectTimeout: 5000,",
        "I ran curl --connect-timeout 5 on it",
        "<timeout>30</timeout>",
        "It calls setTimeout and get(url, timeout=5)",
        "I set the timeout to 30",
        "The timeout is 30 seconds",
    ],
)
def test_a_setting_or_a_header_is_no_symptom(text):
    assert classes(of_prose(text)) == set()


@pytest.mark.parametrize(
    "text",
    [
        "Timeout 30000ms exceeded",
        "timeout: 30s exceeded",
        "status=failed error=timeout",
        "ERROR request timeout: 30s",
        "With timeout=5 it times out",
        "It hits the default timeout",
        "Out-of-memory: killed",
    ],
)
def test_a_limit_that_was_reached_still_is_one(text):
    assert classes(of_prose(text)) == {"performance"}


def test_an_errors_own_name_is_no_setting():
    assert classes(of_error("ReadTimeout", "5")) == {"performance"}
    assert classes(of_error("Refused", "bad reply for get(url, timeout=5)")) == set()


def test_a_pasted_reply_is_classed_by_its_status(tmp_path):
    found = sleuth.diagnose(
        "HTTP/1.1 400 Bad Request\nConnection: keep-alive\nKeep-Alive: timeout=5\n", tmp_path
    ).triage
    assert found.class_ == "integration"
    assert not any("timeout" in each.quote for each in (*found.signals, *found.against))


@pytest.mark.parametrize(
    ("class_", "text"),
    [
        ("integration", 'OperationalError: connection to server at "db", port 5432 failed: timeout expired'),
        ("integration", "schema validation failed"),
        ("data-integrity", "deleted users still referenced"),
        ("security", "permission error"),
    ],
)
def test_terse_symptoms(tmp_path, class_, text):
    assert sleuth.diagnose(text, tmp_path).triage.class_ == class_


@pytest.mark.parametrize("text", ["The test sometimes passes.", "The test passed on retry."])
def test_a_test_that_is_said_to_pass_at_times_is_intermittent(tmp_path, text):
    assert sleuth.diagnose(text, tmp_path).test_failure.refusal == "INTERMITTENT"


@pytest.mark.parametrize(
    ("shapes", "text"),
    [
        (["several-classes"], "The layout is wrong since the deploy. Also the API is slow."),
        (["several-classes"], "Totals are wrong, the page shows negative values and the partner rejects our payload."),
        ([], "Totals are wrong since the import."),
        ([], "It runs out of memory and crashes."),
        ([], "The layout is wrong. It is also not slow."),
    ],
)
def test_symptoms_of_two_classes_are_named_as_that(shapes, text):
    assert [each.shape for each in compounds([], [], find("classes", of_prose(text)))] == shapes


@pytest.mark.parametrize(
    ("person", "text"),
    [
        ("whoever has that access", "The page is blank. I have no access to the production database."),
        ("the data's owner", "The page is blank. It only reproduces with real customer data."),
        ("the product's owner", "Should this return 0 or null?"),
        ("the interface's owners", "The page is blank, and the fix is a breaking change."),
        (None, "The page is blank since a breaking change in the library."),
    ],
)
def test_what_no_experiment_can_settle_goes_to_a_person(tmp_path, person, text):
    assert [each.to for each in sleuth.diagnose(text, tmp_path).triage.handoffs] == [person] * bool(person)

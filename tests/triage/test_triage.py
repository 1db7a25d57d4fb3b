"""Class, route, severity and compounds, through the library."""

import pytest
from shops import edit, open_shop
from support import SAMPLES, commit, read_text, shell, write

import sleuth
from sleuth.triage.intake import Intake
from sleuth.triage.language import phrases
from sleuth.triage.language.sentences import of_prose
from sleuth.triage.severity import assess


def trace(error, path="shop/cart.py", function="total"):
    return f'Traceback (most recent call last):\n  File "{path}", line 2, in {function}\n{error}\n'


@pytest.fixture
def triage(tmp_path):
    write(tmp_path, {"shop/cart.py": "def total():\n    return 1\n", "shop/mail.py": "def send():\n    return 2\n"})
    return lambda text, **options: sleuth.diagnose(text, tmp_path, **options).triage


SYMPTOMS = {
    "logic-error": "The total shows 12 instead of 11 when a coupon is used.",
    "runtime-crash": "The app crashes as soon as I open the total.",
    "data-integrity": "Since the import we have duplicate rows behind each total.",
    "timing-race": "The job fails about 1 in 5 runs and passes on retry.",
    "performance": "Computing the total takes 40 seconds.",
    "configuration": "It works locally but fails in staging.",
    "security": "Anyone can read a total without logging in.",
    "integration": "The partner's webhooks never arrive.",
    "tooling": "The deploy script says it cannot find module left-pad.",
    "unclassified": "Something is off with it, please have a look.",
}


@pytest.mark.parametrize(("class_", "text"), SYMPTOMS.items())
def test_prose_gets_its_class_and_the_words_that_say_so(triage, class_, text):
    result = triage(text)
    assert result.class_ == class_
    assert bool(result.signals) == bool(result.level) == (class_ != "unclassified")
    assert all(signal.quote in text for signal in result.signals)
    assert result.level <= 2


@pytest.mark.parametrize(
    ("class_", "text"),
    [
        ("tooling", "Error: Cannot find module 'express'\n    at Module._load (node:internal/modules/cjs/loader:1:2)"),
        ("security", trace("SignatureVerificationError: No signatures found matching the expected signature")),
        ("data-integrity", "We see duplicate charges for all customers since the deploy, production is down"),
        ("performance", trace("MemoryError")),
        ("data-integrity", trace("sqlite3.IntegrityError: UNIQUE constraint failed: users.id")),
        ("integration", trace("ConnectionRefusedError: [Errno 111] Connection refused")),
        ("logic-error", "org.junit.ComparisonFailure: expected:<a> but was:<b>\n\tat CartTest.adds(CartTest.java:9)"),
        ("runtime-crash", trace("KeyError: 'timeout'")),
        ("runtime-crash", trace("AttributeError: 'NoneType' object has no attribute 'signature'")),
        ("runtime-crash", "2026-03-01 10:00:00 INFO slow query, retry succeeded\n" + trace("IndexError: x")),
        ("timing-race", "This happens intermittently.\n" + trace("IndexError: x")),
        ("configuration", "Works on my machine but not in CI.\n" + trace("IndexError: x")),
    ],
)
def test_the_most_specific_evidence_beats_the_mere_trace(triage, class_, text):
    assert triage(text).class_ == class_


def test_the_runner_up_and_the_signals_against_are_given(triage):
    result = triage(trace("ConnectionRefusedError: [Errno 111] Connection refused"))
    assert result.runner_up == result.against[0].class_ == "runtime-crash"


@pytest.mark.parametrize(
    "text",
    [
        "It is not slow, and there is no crash. The result is wrong.",
        "drop_duplicates() and slowPath give the wrong result.",
        "The result is wrong.\n<!-- Does it crash? Is it slow? -->",
    ],
)
def test_denials_names_from_code_and_templates_do_not_count(triage, text):
    assert triage(text).class_ == "logic-error"


def test_missing_evidence_shrinks_as_it_is_given(triage, tmp_path):
    bare = triage("The app crashes.").missing_evidence
    assert {"the exact error or wrong output", "the full stack trace"} <= set(bare)
    text = "On Python 3.12. To reproduce, open the cart.\n" + trace("IndexError: x")
    assert len(triage(text, good=commit(tmp_path, "First")).missing_evidence) == len(bare) - 5


@pytest.mark.parametrize(
    ("severity", "text"),
    [
        ("SEV1", "Production is down since the deploy."),
        ("SEV1", "All customers are unable to pay."),
        ("SEV2", "Checkout fails for about 20% of users."),
        ("SEV3", "Staging is down."),
        ("SEV3", "There is no outage; the total is wrong."),
        ("SEV3", trace("OutOfMemoryError: production is down")),
        ("SEV4", "Purely cosmetic: the label is misaligned."),
    ],
)
def test_severity_comes_from_stated_impact_alone(triage, severity, text):
    result = triage(text)
    assert result.severity == severity
    assert any("incident" in each.to for each in result.handoffs) == (severity in ("SEV1", "SEV2"))


def test_the_flag_overrides_the_text(triage):
    assert triage("Production is down.", severity="sev4").severity == "SEV4"


@pytest.mark.parametrize(
    ("category", "text"),
    [
        ("syntax", "main.c:3:5: error: expected ';' before 'return'"),
        ("runtime", trace("IndexError: x")),
        ("data", SYMPTOMS["data-integrity"]),
    ],
)
def test_the_category(triage, category, text):
    assert triage(text).category == category


def test_a_cascade_names_the_earliest(triage):
    later = trace("InternalError: current transaction is aborted", "shop/mail.py", "send")
    (compound,) = triage(trace("ValueError: bad price") + later).compounds
    assert (compound.shape, compound.groups) == ("cascade", ((0,), (1,)))
    assert "ValueError: bad price at shop/cart.py:2" in compound.action


def test_a_coincidence_is_split(triage):
    first, other = trace("ValueError: bad price"), trace("OSError: disk full", "shop/mail.py", "send")
    (compound,) = triage(first + other + first).compounds
    assert (compound.shape, compound.groups) == ("coincidence", ((0, 2), (1,)))
    assert triage(first + first).compounds == ()


def test_an_environment_ghost(triage):
    assert [each.shape for each in triage(SYMPTOMS["configuration"]).compounds] == ["environment-ghost"]


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("class_", SYMPTOMS)
def test_each_suggested_search_runs_and_finds_something(tmp_path, class_, in_git):
    code = "import os, threading\nWEBHOOK = os.environ['X']\n\n\ndef total():\n    return 1\n"
    write(tmp_path, {"cart.py": code})
    if in_git:
        commit(tmp_path, "First")
    command = sleuth.diagnose(SYMPTOMS[class_], write(tmp_path, {"new.txt": "x"})).triage.technique.command
    assert command or not in_git
    if command:
        done = shell(command, tmp_path)
        assert (done.returncode, bool(done.stdout)) == (0, True)


def test_a_slow_test_gets_a_profile(tmp_path):
    open_shop(tmp_path, "pytest")
    edit(tmp_path, "shop/jobs.py", "= 0.01", "= 1.2")
    technique = sleuth.diagnose(shell("python -m pytest", tmp_path).stdout, tmp_path).triage.technique
    assert technique.name == "profiling"
    assert "went to wait_for_job" in shell(technique.command, tmp_path).stdout


def test_every_phrase_can_match():
    """A slot's words must be words that a sentence can hold."""
    for section in ("classes", "impact", "people", "tests"):
        for phrase in (phrase for rule in phrases.rules(section) for phrase in rule.phrases):
            slots = [slot for slot in phrase.split() if slot not in ("..", "...", "&", "!")]
            for word in {word for slot in slots for word in phrases.slot_words(slot)} - {"#"}:
                assert of_prose(f"see {word} here")[0].words == ("see", word, "here"), phrase


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*/failure.txt")), ids=lambda path: path.parent.name)
def test_a_tools_own_words_are_not_taken_for_a_persons(sample, tmp_path):
    """Cargo's "to rerun pass" is no report of a test that passes on a rerun."""
    reading = read_text(sample.read_bytes(), tmp_path)
    intake = Intake(failures=reading.failures, causes=(), text=reading.text, prose=reading.prose)
    said = [hit for hit in intake.remarks if hit.by_person and "context" in hit.rule.tags]
    assert said == []
    assert assess(None, intake.sentences)[0] == "SEV3"
    assert not (reading.passed and intake.complains)

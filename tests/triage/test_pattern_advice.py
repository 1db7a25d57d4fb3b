import time

import pytest
from pattern_support import OWN_PATTERN, advice_and_notes, advice_for, crash
from support import write

from sleuth.failure.model import Frame, Kind, Related, Relation
from sleuth.triage.patterns import matching

FILE = "sleuth-patterns.toml"
CLOSED = "LedgerError: ledger sales is closed for period 7"

HEALTHY = """
2025-03-01 10:00:00 INFO  retry policy: ECONNREFUSED is retried 3 times
{"level": "debug", "msg": "handler registered", "for": "OutOfMemoryError: Java heap"}
10.0.0.1 - - "GET /health HTTP/1.1" 200 404
processed 500 orders in 503 ms, 0 errors
"OOMKilled": false,
restarts=0 EMFILE=0 uptime=41h
  ✓ reports Cannot find module 'x' to the user
tests/test_db.py::test_it[ECONNREFUSED] PASSED
--- PASS: TestDial/ECONNREFUSED (0.00s)
    raise TypeError("'NoneType' object is not callable")
There is no NullPointerException any more, and we don't get a StackOverflowException.
The total is wrong when a coupon is applied twice. It should be 90, and the page shows 81.
We should handle timeouts, a missing file and a full disk more gracefully.
"""


def names(advice):
    return [each.pattern for each in advice]


def wrapper(message):
    return (Related(relation=Relation.WRAPPER, message=message),)


def test_one_advice_for_each_fingerprint_in_order_then_loose_lines(tmp_path):
    failures = [
        crash("out of stock", fingerprint="a"),
        crash("KeyError: 'vip'", fingerprint="b"),
        crash("KeyError: 'vip'", fingerprint="b"),
        crash("ZeroDivisionError: division by zero", fingerprint="c"),
    ]
    advice = advice_for(tmp_path, *failures, prose="KeyError: 'vip'\nfatal: not a git repository")
    assert [(each.pattern, each.failure) for each in advice] == [
        ("python-missing-key", 1),
        ("division-by-zero", 3),
        ("git-no-repository", None),
    ]
    assert (advice[0].cause, advice[0].quote) == ("The mapping has no key 'vip'.", "KeyError: 'vip'")


def test_the_root_cause_comes_before_its_wrapper_which_serves_when_the_root_is_unknown(tmp_path):
    outer = wrapper("500 Server Error: Internal Server Error for url: http://api/")
    assert names(advice_for(tmp_path, crash("KeyError: 'vip'", related=outer))) == ["python-missing-key"]
    assert names(advice_for(tmp_path, crash("out of stock", related=outer))) == ["http-server-error"]


@pytest.mark.parametrize(
    ("port", "service"),
    [(6379, "port 6379 (usually Redis)"), (5432, "port 5432 (usually PostgreSQL)"), (81, "port 81")],
)
def test_a_refused_connection_takes_its_address_from_the_wrapper(tmp_path, port, service):
    outer = wrapper(f"Error 111 connecting to localhost:{port}. Connection refused.")
    (advice,) = advice_for(tmp_path, crash("ConnectionRefusedError: [Errno 111] Connection refused", related=outer))
    assert advice.cause == f"Nothing at localhost accepts connections on {service}."


def test_frames_tell_a_missing_variable_from_a_missing_key(tmp_path):
    frames = (Frame(file="<frozen os>", function="__getitem__", line=679),)
    assert names(advice_for(tmp_path, crash("KeyError: 'HOST'", frames=frames))) == ["python-environ-missing"]
    write(tmp_path, {"a.rb": "ENV.fetch('HOST')\nHOSTS.fetch('HOST')\n"})
    assert names(advice_for(tmp_path, crash('key not found: "HOST"', "a.rb", 1))) == ["ruby-env-missing"]
    assert names(advice_for(tmp_path, crash('key not found: "HOST"', "a.rb", 2))) == ["key-not-found"]


def test_a_terse_error_counts_only_from_a_shell(tmp_path):
    (advice,) = advice_for(tmp_path, crash("vite: not found", language="shell"))
    assert (advice.pattern, advice.quote) == ("command-not-found", "vite: not found")
    assert advice_for(tmp_path, crash("order: not found"), prose="result: not found") == ()


@pytest.mark.parametrize(
    ("message", "expected", "patterns"),
    [
        ("assert 'dial: connection refused' in ''", None, []),
        ("got nil, want dial: connection refused", "dial: connection refused", []),
        ("texts differ\n- dial: connection refused\n+ ok", None, []),
        ("Received unexpected error:\ndial: connection refused", None, ["connection-refused"]),
    ],
)
def test_an_error_that_a_test_only_compared_did_not_happen(tmp_path, message, expected, patterns):
    failure = crash(message, kind=Kind.TEST, error_type="AssertionError", expected=expected)
    assert names(advice_for(tmp_path, failure)) == patterns


def test_healthy_logs_and_ordinary_prose_match_nothing(tmp_path):
    assert advice_for(tmp_path, prose=HEALTHY) == ()


def test_an_error_inside_a_long_sentence_is_quoted_with_its_surroundings(tmp_path):
    prose = "so " * 100 + 'it says "connect ECONNREFUSED 127.0.0.1:6379" today ' + "and " * 100
    (advice,) = advice_for(tmp_path, prose=prose)
    assert 'says "connect ECONNREFUSED 127.0.0.1:6379" today' in advice.quote
    assert advice.quote in prose
    assert len(advice.quote) <= 200


def test_loose_lines_give_a_few_and_repeat_a_pattern_only_for_another_port(tmp_path):
    lines = [f"try {n}: connect ECONNREFUSED db:{port}" for n, port in enumerate((1, 1, 2, 3, 4))]
    assert [each.cause[-2] for each in advice_for(tmp_path, prose="\n".join(lines))] == ["1", "2", "3"]


def test_a_long_log_takes_linear_time(tmp_path):
    prose = "".join(f"worker {n} opened a connection and refused order {n}\n" for n in range(20_000))
    began = time.process_time()
    assert names(advice_for(tmp_path, prose=prose + "write: No space left on device")) == ["disk-full"]
    assert time.process_time() - began < 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_projects_pattern_wins_over_a_built_in_one(tmp_path, encoding):
    write(tmp_path, {FILE: OWN_PATTERN.replace("\n", "\r\n").encode(encoding)})
    failure = crash("TypeError: 'NoneType' object is not subscriptable", related=wrapper(CLOSED))
    (advice,), notes = advice_and_notes(tmp_path, [failure])
    assert (advice.pattern, advice.cause, notes) == ("ledger-closed", "Period 7 of sales takes no more entries.", ())


def test_a_projects_pattern_replaces_the_built_in_one_of_its_name(tmp_path):
    write(tmp_path, {FILE: OWN_PATTERN.replace("ledger-closed", "disk-full")})
    assert advice_for(tmp_path, crash("write: No space left on device")) == ()


def test_a_projects_sentences_are_redacted_and_inert(tmp_path):
    write(tmp_path, {FILE: OWN_PATTERN.replace("Book it", "\\u001b[2JAsk ada@shop-mail.io to book it")})
    (advice,) = advice_for(tmp_path, crash(CLOSED))
    assert advice.fix == "Ask [REDACTED-EMAIL-1] to book it in the open period."


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("check =", 'command = "status"\ncheck =', "'command' is not a key"),
        ("check =", 'inspect = "file"\ncheck =', "'inspect' is not a key"),
        ("{period} of", "{period.__class__} of", "'cause' has braces"),
        ("{period} of", "{month} of", "which no wording in 'match' captures"),
        ('match = "', 'match = ["ledger is gone"]\nunless = "', "no wording"),
        ('"data-integrity"', '"data"', "Give one of logic-error"),
        ('"data-integrity"', "[]", "lacks class"),
        ("{period:number}", "{period:[0-9]+}", "which is none of"),
        ('fix = "Book it in the open period."', "fix = 3", "'fix' must be a string"),
        ('sample = "', 'sample = [1]\nunless = "', "'sample' must be a string or a list"),
        ("ledger-closed", "Closed", "lower-case"),
    ],
)
def test_a_broken_pattern_gives_a_note_and_the_others_still_apply(tmp_path, old, new, cause):
    write(tmp_path, {FILE: OWN_PATTERN.replace(old, new) + OWN_PATTERN.replace("ledger-closed", "sound")})
    advice, (note,) = advice_and_notes(tmp_path, [crash(CLOSED)])
    assert names(advice) == ["sound"]
    assert note.startswith(f"{FILE}: pattern ")
    assert cause in note


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[patterns.a", "not valid TOML"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (b"a." * 100_000 + b"a = 1", "dots"),
        (b"\0\1\2", "text file"),
        (b"#" * 300_000, "256 KB"),
        (b"[[patterns]]", "[patterns.NAME]"),
        (b"[pattern.a]", "[patterns.NAME]"),
    ],
    ids=range(7),
)
def test_a_broken_file_gives_a_note_and_built_in_patterns_still_apply(tmp_path, content, cause):
    write(tmp_path, {FILE: content})
    advice, (note,) = advice_and_notes(tmp_path, [crash("KeyError: 'vip'")])
    assert names(advice) == ["python-missing-key"]
    assert cause in note


def test_a_file_of_slow_patterns_is_given_up_on(tmp_path, monkeypatch):
    monkeypatch.setattr(matching, "PROJECT_SECONDS", 0.05)
    slow = OWN_PATTERN.replace('match = "', 'match = "{...}aaaa{...}!')
    write(tmp_path, {FILE: "".join(slow.replace("ledger-closed", f"p{n}") for n in range(300))})
    prose = "".join(f"{CLOSED} {n} {'a' * 3000}\n" for n in range(200))
    began = time.process_time()
    advice, (note,) = advice_and_notes(tmp_path, prose=prose + "fatal: not a git repository")
    assert time.process_time() - began < 3
    assert names(advice) == ["git-no-repository"]
    assert "took too long" in note

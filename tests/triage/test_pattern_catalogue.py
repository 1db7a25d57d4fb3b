import re
import time
import tomllib

import pytest
from pattern_support import advice_for, advice_on_output, crash
from support import SAMPLES

from sleuth.triage.model import FailureClass
from sleuth.triage.patterns.catalogue import DATA, built_in_candidates, built_in_patterns
from sleuth.triage.patterns.checking import check
from sleuth.triage.patterns.commands import COMMANDS
from sleuth.triage.patterns.inspectors.registry import INSPECTORS, inspector
from sleuth.triage.patterns.matching import Matcher
from sleuth.triage.patterns.wording import Vocabulary

PATTERNS = built_in_patterns()


def spelt_out(source):
    """A text that the wording should match: each blank filled, and the first of each choice."""

    def filled(match):
        if match[0] in ("{{", "}}"):
            return match[0][0]
        if "|" in match[0]:
            return re.sub(r"^[a-z]+:(?=[^\s|])", "", match[0][1:-1]).split("|")[0]
        return "7" if match[0].endswith(":number}") else "THING"

    return re.sub(r"\{\{|\}\}|\{[^{}]*\}", filled, source.removeprefix("^").removesuffix("$"))


def test_every_pattern_wins_its_samples_and_misses_its_near_misses():
    assert len(PATTERNS) > 300
    assert check(PATTERNS) == []


def test_the_quick_reading_of_the_files_agrees_with_toml():
    tables = [each for path in DATA.glob("*.toml") for each in tomllib.loads(path.read_text("utf-8"))["patterns"]]
    assert sorted(tables) == sorted({pattern.name for pattern in PATTERNS})


def test_every_wording_can_match_and_is_found_without_parsing_the_catalogue():
    for pattern in PATTERNS:
        texts = [spelt_out(wording.source) for wording in pattern.match]
        for wording, text in zip(pattern.match, texts, strict=True):
            assert wording.search(text), wording.source
            assert Vocabulary(text).admits(wording.source), wording.source
        assert pattern in built_in_candidates(Vocabulary(texts[-1]))


def test_an_ordinary_error_parses_few_patterns():
    assert len(built_in_candidates(Vocabulary("ZeroDivisionError: division by zero\n1 failed, 2 passed"))) <= 3


def test_patterns_name_exactly_the_inspectors_and_commands_that_exist():
    assert {name for pattern in PATTERNS for name in pattern.inspect} == set(INSPECTORS)
    assert all(callable(inspector(name)) for name in INSPECTORS)
    assert {pattern.command for pattern in PATTERNS} == {None, *COMMANDS}


def test_sentences_hold_no_command_and_never_advise_hiding_the_error():
    unwanted = re.compile(
        r"`|\s--\w|\b(?:pip3?|npm|gem|cargo|apt|brew) (?:install|add|run)\b|\bsudo\b|\bchmod\b"
        r"|\b(?:disable|turn off|ignore|suppress|skip|silence|loosen)\b|update the (?:snapshot|assertion)",
        re.IGNORECASE,
    )
    sentences = [each for one in PATTERNS for each in (one.cause, one.check, one.fix, one.prevention)]
    assert [each for each in sentences if unwanted.search(each) or not each.endswith(".")] == []


@pytest.mark.parametrize(
    ("error", "class_"),
    [
        ("Error: Cannot find module 'left-pad'", "tooling"),
        ("error[E0382]: borrow of moved value: `items`", "tooling"),
        ("InvalidSignatureError: Signature verification failed", "security"),
        ("Missing required environment variable: API_URL", "configuration"),
        ("x509: certificate signed by unknown authority", "configuration"),
        ("UNIQUE constraint failed: users.name", "data-integrity"),
        ("ERROR:  deadlock detected", "timing-race"),
        ("java.lang.OutOfMemoryError: Java heap space", "performance"),
        ("503 Server Error: Service Unavailable for url: http://api/", "integration"),
        ("java.lang.NullPointerException", "runtime-crash"),
        ("Failed: DID NOT RAISE ValueError", "logic-error"),
    ],
)
def test_classes(tmp_path, error, class_):
    assert [each.class_ for each in advice_for(tmp_path, crash(error))] == [FailureClass(class_)]


@pytest.mark.parametrize(
    ("sample", "pattern"),
    [
        ("c-asan-use-after-free", "use-after-free"),
        ("c-link-error", "link-undefined"),
        ("cpp-tsan", "data-race"),
        ("csharp-build-error", "name-undeclared"),
        ("go-concurrent-map", "go-concurrent-map"),
        ("java-caused-by", "number-parse"),
        ("kotlin-trace", "key-not-found"),
        ("node-out-of-memory", "out-of-memory"),
        ("php-uncaught-error", "division-by-zero"),
        ("pytest-fixture-error", "table-missing"),
        ("ruby-stack-too-deep", "endless-recursion"),
        ("rust-panic", "number-parse"),
        ("shell-unbound-variable", "env-var-missing"),
        ("typescript-tsc-pretty", "ts-not-assignable"),
    ],
)
def test_recorded_output_of_real_toolchains(sample, pattern):
    advice = advice_on_output(SAMPLES / sample / "repo", (SAMPLES / sample / "failure.txt").read_bytes())
    assert (advice[0].pattern, advice[0].failure) == (pattern, 0)


@pytest.mark.parametrize("filler", ["a", " ", "'", "1:", "a.", "("])
def test_hostile_lines_take_little_time(filler):
    matcher = Matcher(PATTERNS)
    for pattern in PATTERNS:
        for wording in pattern.match:
            wording.search(spelt_out(wording.source))
    began = time.process_time()
    for pattern in PATTERNS[::4]:
        start = pattern.samples[0][: len(pattern.samples[0]) // 2]
        matcher.hits(f"{start}{filler * 3000} {pattern.samples[0]}")
    assert time.process_time() - began < 2

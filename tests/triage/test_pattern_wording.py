import contextlib
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleuth.triage.patterns.sentences import fill
from sleuth.triage.patterns.wording import Vocabulary, Wording


@pytest.mark.parametrize(
    ("source", "text", "captures"),
    [
        ("no module '{name}'", "Error: No module 'a.b'", {"name": "a.b"}),
        ("no module '{name}'", "no module `a'", {"name": "a"}),
        ("no module '{name}'", "no module ‘a’", {"name": "a"}),
        ("no module '{name}'", r'{"msg": "no module \"a\""}', {"name": "a"}),
        ("no module '{name}'", "no module 'a b'", None),
        ("no module '{name:text}'", "no module 'a b' or 'c'", {"name": "a b"}),
        ("refused {host}:{port:number}", "refused ::1:6379", {"host": "::1", "port": "6379"}),
        ("refused {host}:{port:number}", "refused db:http", None),
        ("unknown host {host}", "(unknown host db.internal).", {"host": "db.internal"}),
        ("{name}: not found", "sh: 1: ./bin/x: not found", {"name": "./bin/x"}),
        ("ERROR: deadlock", "ERROR:   \n deadlock", {}),
        ("{name:upper} is unset", "API_URL is unset", {"name": "API_URL"}),
        ("{name:upper} is unset", "This is unset", None),
        ("lock held", "deadlock held", None),
        ("lock held", "lock heldover", None),
        ("{verb:read|write} failed", "Write failed", {"verb": "Write"}),
        ("{the |}disk is full", "disk is full", {}),
        ("open{...} failed", "open failed", {}),
        ("open{...} failed", "open it\nand then failed", None),
        ("^Killed$", "make\n  Killed\n", {}),
        ("^Killed$", "Killed it", None),
        ("value: {value:text}", "value: a b c\nnext", {"value": "a b c"}),
        ("Error {{ code: {_:number} }}", "Error { code: 2 }", {}),
        ("a.*b (c)+", "axxb cc", None),
        ("订单{id:number}不存在", "错误: 订单12不存在", {"id": "12"}),
    ],
)
def test_what_a_wording_matches_and_captures(source, text, captures):
    found = Wording(source).search(text)
    assert (found and found.captures) == captures
    assert captures is None or Vocabulary(text).admits(source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("bad {name", "unmatched"),
        ("bad {name:regex}", "none of"),
        ("bad {name.__class__}", "none of"),
        ("some {a} and {a}", "two blanks"),
        ("some {a}{...}", "no fixed text between"),
        ("{a} {b}", "fewer than 4"),
        ("x" * 301, "longer than"),
    ],
)
def test_a_malformed_wording_names_its_fault(source, cause):
    with pytest.raises(ValueError, match=cause):
        Wording(source)


def test_only_fixed_text_adds_weight():
    assert Wording("open {path} failed").search("open /a/very/long/path failed").weight == len("openfailed")


@pytest.mark.parametrize(
    "source",
    [
        "aaaa" + "{...}a" * 40 + "!",
        "aaaa" + "{_}a" * 60 + "!",
        "aaaa" + "{a|a|}" * 45 + "!",
        "{_:text}a" * 30 + "aaaa!",
    ],
)
def test_no_wording_backtracks_without_bound(source):
    began = time.process_time()
    assert Wording(source).search("a" * 4000) is None
    assert time.process_time() - began < 1


@given(st.text("ab {}|:._^$'\n", max_size=24), st.text("ab {}|:.'\n", max_size=24))
def test_any_source_is_refused_or_usable_and_the_quick_test_never_hides_a_match(source, text):
    source = f"abab {source}"
    with contextlib.suppress(ValueError):
        wording = Wording(source)
        for each in (text, source, f"abab {text}"):
            assert wording.search(each) is None or Vocabulary(each).admits(source)


def test_sentences_take_captures_fallbacks_and_braces():
    assert fill("{a} {b|nothing} {{a}}", {"a": "{b}"}) == "{b} nothing {a}"
    assert fill("{service}", {"port": "6379"}) == "port 6379 (usually Redis)"
    assert fill("{service}", {"port": "8080"}) == "port 8080"
    assert len(fill("{a}", {"a": "x" * 300})) == 120

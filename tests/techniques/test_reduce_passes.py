"""The passes and the stricter comparison, with a function in the place of the command."""

import csv
import gzip
import io
import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.techniques.reduce.formats import format_of, unwrapped
from sleuth.techniques.reduce.likeness import Likeness, traits_of
from sleuth.techniques.reduce.passes import run_passes
from sleuth.techniques.reduce.search import Search
from sleuth.techniques.reduce.template import Template


class Predicate:
    state = None

    def __init__(self, holds):
        self.holds, self.asked = holds, {}

    def known(self, content):
        return self.asked.get(content)

    def first_failing(self, candidates):
        self.asked |= {each: bool(self.holds(each)) for each in candidates}
        return next((at for at, each in enumerate(candidates) if self.asked[each]), None)


def reduced(name, content, holds, most_runs=400, jobs=1):
    data, encode = unwrapped(content)
    predicate = Predicate(holds)
    search = Search(data, predicate, encode=encode, jobs=jobs)
    run_passes(search, format_of(name, data), lambda name: None)
    assert len(predicate.asked) <= most_runs
    return encode(search.data)


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(values, values, st.sampled_from([None, 1]), st.integers(1, 3))
def test_every_json_candidate_is_json(before, after, indent, jobs):
    content = json.dumps([before, {"k": ["needle", after]}], indent=indent).encode()
    assert reduced("a.json", content, lambda each: "needle" in str(json.loads(each)), jobs=jobs) == b'"needle"'


@given(st.binary(max_size=40), st.binary(max_size=40))
def test_any_bytes_reduce(before, after):
    assert reduced("a", b"\1" + before + b"\0!\xff" + after, lambda each: b"\0!\xff" in each) == b"\0!\xff"


def test_json_lines():
    content = b"".join(b'{"id": %d, "tags": [1, 2]}\r\n' % number for number in range(500))

    def holds(each):
        return {77, 401} <= {
            row.get("id") for row in map(json.loads, filter(bytes.strip, each.splitlines())) if isinstance(row, dict)
        }

    assert reduced("a.jsonl", content, holds) == b'{"id":77}\r\n{"id":401}'


def test_csv_keeps_its_header_and_quotes():
    rows = [f'{number},"a,\nb",{"x" if number == 150 else number},z' for number in range(300)]

    def holds(each):
        return any(row.get("price") == "x" for row in csv.DictReader(io.StringIO(each.decode(), newline="")))

    assert reduced("a.csv", "\r\n".join(["id,note,price,end", *rows]).encode(), holds, 60) == b"price\r\nx"


def test_xml():
    items = "".join(f"<item id='{n}' x=\"a>b\"><!-- <c> --><v>{n}</v></item>\n" for n in range(100))
    content = f'<?xml version="1.0"?>\n<all>{items}</all>'.encode()

    def holds(each):
        return any(item.get("id") == "42" for item in ElementTree.fromstring(each).iter("item"))

    assert reduced("a.xml", content, holds) == b"<item id='42'></item>"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "utf-8-sig"])
def test_the_encoding_is_kept(encoding):
    content = json.dumps({"list": [1] * 20, "b": "café"}, ensure_ascii=False).encode(encoding)
    assert reduced("a.json", content, lambda each: "é" in str(json.loads(each.decode(encoding)))) == '"é"'.encode(
        encoding
    )


def test_gzip():
    content = gzip.compress(b"a\n" * 999 + b"bad\n")
    assert gzip.decompress(reduced("a.log.gz", content, lambda each: b"bad" in gzip.decompress(each))) == b"bad"


def test_deep_and_huge_inputs_take_few_runs():
    deep = b'{"a":[' * 10_000 + b"7" + b"]}" * 10_000
    assert reduced("a.json", deep, lambda each: b"7" in each, 10) == b"7"
    assert reduced("a.json", b"[" * 900 + b"]" * 900, lambda each: b"[" * 40 in each, 150) == b"[" * 40 + b"]" * 40
    huge = b"[" + (b'{"k": [["' + b"x" * 200 + b'"]]},') * 12_000 + b'{"k": [["bad"]]}]'
    assert reduced("a.json", huge, lambda each: b"bad" in each, 50) == b'"bad"'
    assert reduced("a.bin", bytes(2_000_000) + b"!" + bytes(999), lambda each: b"!" in each, 60) == b"!"


def test_source_is_lifted_out_of_its_blocks():
    source = b"import os\nclass A:\n    def f(self):\n        if x:\n            a = 1\n            g(b, h(a))\n"
    assert reduced("a.py", source, lambda each: b"a = 1" in each and b"h(a)" in each, 150) == b"a = 1\nh(a)\n"
    source = b"function f(a) {\n  for (;;) { if (a) { boom(1, [2, 3]); } }\n}\n"
    assert reduced("a.js", source, lambda each: b"boom(" in each, 80) == b"boom()\n"


@pytest.mark.parametrize(("name", "line"), [("a.sh", b"rm -r /tmp/x/y\n"), ("a.py", b'rmtree("/tmp/x/y")\n')])
def test_a_path_in_code_is_never_cut_short(name, line):
    def holds(each):
        assert b"/" not in each or b"/tmp/x/y" in each
        return b"/tmp" in each

    assert b"/tmp/x/y" in reduced(name, b"a=1\n" + line, holds)


def test_braces_in_a_program_are_not_the_file(tmp_path):
    template = Template(["python", "-c", "d = {}; open('{}')", "{}"], tmp_path, lambda path: False)
    assert template.filled("/a b") == ("python", "-c", "d = {}; open('/a b')", "/a b")


def traits(message, *stack, kind=Kind.CRASH):
    frames = tuple(Frame(file="app.py", function=name, line=line) for name, line in stack)
    return traits_of([Failure(language="python", kind=kind, message=message, frames=frames)], "in", b"", str)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("error 17 at line 90 column 4", "error 17 at line 1 column 2", True),
        ("in.c:90:4: bad [12] after 1.5s", "in.c:1:1: bad [0] after 0.2s", True),
        ("index out of range [5] with length 5", "index out of range [0] with length 0", True),
        ("input:90: bad", "input:1: bad", True),
        ("error 17", "error 23", False),
        ("no id:17", "no id:23", False),
        ("line 3: error:17", "line 3: error:23", False),
        ("E101 too long", "E202 too long", False),
        ("no user 'u71'", "no user 'u7'", False),
        ("bad amount -3", "bad amount 3", False),
    ],
)
def test_numbers_in_a_message(first, second, is_same):
    assert Likeness(traits(first)[0]).holds(traits(second)) is is_same


@pytest.mark.parametrize(
    ("message", "is_freed"),
    [
        ("sum is {0}", True),
        ("status {0}", False),
        ("no user{0}", False),
        ("no '{0}'", False),
        ("assert {0} == 7", False),
        ("assert {0} == 1{0}", True),
    ],
)
def test_a_number_that_keeps_changing_is_a_count(message, is_freed):
    likeness = Likeness(traits(message.format(99), kind=Kind.TEST)[0])
    for number in range(6):
        likeness.learn(traits(message.format(number), kind=Kind.TEST))
    assert likeness.holds(traits(message.format(50), kind=Kind.TEST)) is is_freed


def test_a_value_that_loses_digits_is_no_count():
    likeness = Likeness(traits("no order 4711")[0])
    for number in (471, 411, 711, 47, 4):
        likeness.learn(traits(f"no order {number}"))
    assert not likeness.holds(traits("no order 4"))


def test_callers_count_but_the_depth_of_a_recursion_does_not():
    likeness = Likeness(traits("bad", ("check", 3), ("load", 9))[0])
    assert not likeness.holds(traits("bad", ("check", 3), ("load", 10)))
    likeness = Likeness(traits("bad", ("walk", 3), ("walk", 5), ("walk", 5), ("main", 9))[0])
    assert likeness.holds(traits("bad", ("walk", 3), ("main", 9)))


def test_what_varies_between_runs_of_the_original_is_ignored():
    likeness = Likeness(traits("job 4711 gave code 2")[0])
    likeness.calibrate(traits("job 4712 gave code 2"))
    assert likeness.holds(traits("job 9 gave code 2"))
    assert not likeness.holds(traits("job 9 gave code 3"))

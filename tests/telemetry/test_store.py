"""The store against a plain filter over the same events."""

import random
import sqlite3
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from sleuth.errors import SleuthError
from sleuth.telemetry.model import Event, Kind, Level, Query
from sleuth.telemetry.store.reading import Reader, RunSummary
from sleuth.telemetry.store.writing import Writer

LONG = "x" * 200
VALUES = [7, 7.0, "7", "007", 1, True, "true", False, 0, None, 2.5, 2**70, LONG + "a", LONG + "b", "", "é"]
TYPED = {
    "7": [7, 7.0, "7"],
    "7.0": [7, 7.0],
    "007": ["007"],
    "1": [1],
    "0": [0],
    "true": [True, "true"],
    "false": [False],
    "null": [None],
    "2.50": [2.5],
    str(2**70): [2**70],
    LONG + "a": [LONG + "a"],
    "": [""],
    "é": ["é"],
    "absent": [],
}


def log(message="m", **fields):
    return Event(**{"kind": Kind.LOG, "time": 1.0, "level": Level.INFO, "message": message, **fields})


def random_events(rng, count):
    return [
        log(
            rng.choice(["Paid 100%", "paid_late", "STRASSE Überweisung", "a\\b", "other"]),
            id=number,
            kind=rng.choice([Kind.LOG, Kind.SPAN]),
            time=number + rng.uniform(-50, 50),
            level=rng.choice(list(Level)),
            run=rng.choice([f"r{number // 900}", "long", None]),
            tag=rng.choice(["H1", None]),
            trace_id=f"t{number // 5}",
            attributes={name: rng.choice(VALUES) for name in ("a", "run") if rng.random() < 0.8} | {"n": number},
        )
        for number in range(1, count + 1)
    ]


def random_query(rng, count):
    parts = {
        "run": rng.choice(["r0", "r2", "long", "none"]),
        "tag": "H1",
        "kind": Kind.SPAN,
        "level": rng.choice(list(Level)),
        "since": rng.uniform(0, count),
        "until": rng.uniform(0, count),
        "text": rng.choice(["PAID", "0%", "d_", "überw", "\\", "%"]),
        "where": tuple((name, rng.choice(list(TYPED))) for name in rng.sample(["a", "run"], rng.randint(1, 2))),
        "after_id": rng.choice([0, 1022, 1023, 1024, count, rng.randrange(count)]),
        "before_id": rng.choice([1, 1024, 1025, 2048, 10**30, rng.randrange(count)]),
    }
    return Query(**dict(rng.sample(sorted(parts.items()), rng.randint(0, 3))))


def holds(query, event):
    levels = list(Level)
    return (
        all(getattr(query, name) in (None, getattr(event, name)) for name in ("run", "tag", "kind"))
        and levels.index(event.level) >= levels.index(query.level or Level.TRACE)
        and (query.since or -1e9) <= event.time <= (query.until or 1e9)
        and (query.text or "").casefold() in event.message.casefold()
        and (query.after_id or 0) < event.id < (query.before_id or 1e9)
        and all(repr(event.attributes.get(name, ...)) in map(repr, TYPED[typed]) for name, typed in query.where)
    )


def agree(root, events, rng, count):
    with Reader.open(root) as reader:
        for _ in range(60):
            query = random_query(rng, count)
            expected = [each for each in events if holds(query, each)]
            assert reader.count(query) == len(expected), query
            assert reader.events(query, 7) == expected[:7], query
            assert reader.events(query, 7, newest=True) == expected[-7:], query
        assert reader.events(Query()) == events


@pytest.mark.parametrize("count", [1023, 2500])
def test_queries_agree_with_a_plain_filter(tmp_path, count):
    rng = random.Random(count)
    events, rest = random_events(rng, count), 0
    with Writer.open(tmp_path) as writer:
        while rest < count:
            size = rng.choice([0, 1, 100, 1500])
            writer.add(events[rest : rest + size])
            rest += size
    agree(tmp_path, events, rng, count)
    with Reader.open(tmp_path) as reader:
        assert [each.id for each in reader.events(Query(trace_id="t204"))][:4] == [1020, 1021, 1022, 1023]
        assert reader.events(Query(where=(("n", "1000"),))) == [reader.event(1000)] == [events[999]]
        assert reader.count(Query(where=(("diag.run_id", "long"),))) == reader.count(Query(run="long"))
        assert (reader.last_id(), reader.event(count + 1), reader.event(10**30)) == (count, None, None)


def test_pruning_spares_what_is_cited_and_keeps_the_index_true(tmp_path):
    rng = random.Random(1)
    events = random_events(rng, 2500)
    with Writer.open(tmp_path) as writer:
        writer.add(events[:2200])
        cut = time.time()
        writer.add(events[2200:])
        writer.cite("case", ["r1"], [3, 2100])
        kept = [each for each in events if each.id in (3, 2100) or each.id > 2200 or each.run == "r1"]
        assert sum(writer.pruning(cut, 10**9)) == 2500 - len(kept)
        agree(tmp_path, kept, rng, 2500)
        with Reader.open(tmp_path) as reader:
            counts = {run: sum(each.run == run for each in kept) for run in {each.run for each in kept} - {None}}
            assert {each.run: each.events for each in reader.runs(9)} == counts
        writer.release("case")
        assert sum(writer.pruning(time.time(), 10**9)) == len(kept)
        writer.add([log()])
    with Reader.open(tmp_path) as reader:
        assert ([each.id for each in reader.events(Query())], reader.runs(9)) == ([2501], [])


def test_pruning_by_size_drops_the_oldest_and_shrinks_the_file(tmp_path):
    with Writer.open(tmp_path) as writer:
        writer.add([log("x" * 900, run="cited" if number == 0 else None) for number in range(4000)])
        writer.cite("case", ["cited"])
        dropped = sum(writer.pruning(0, 2_500_000))
    assert 2_400_000 < writer.path.stat().st_size <= 2_500_000
    with Reader.open(tmp_path) as reader:
        assert [each.id for each in reader.events(Query(), 2)] == [1, dropped + 2]


def test_runs_are_counted_newest_first(tmp_path):
    with Writer.open(tmp_path) as writer:
        writer.add([log(run="a", time=5.0), log(run="b"), log()])
        drop = log(run="a", kind=Kind.DROP, time=2.0, attributes={"quantity": 40})
        writer.add([log(run="a", level=Level.FATAL, time=9.0), drop])
    with Reader.open(tmp_path) as reader:
        assert reader.runs(5) == [RunSummary("a", 2.0, 9.0, 3, 1, 40), RunSummary("b", 1.0, 1.0, 1, 0, 0)]


def test_half_a_surrogate_pair_loses_no_event(tmp_path):
    with Writer.open(tmp_path) as writer:
        writer.add([log("fine"), log("cut \ud83d", attributes={"k": "\ud83d"})])
    with Reader.open(tmp_path) as reader:
        assert [each.message for each in reader.events(Query())] == ["fine", "cut ?"]
        assert reader.count(Query(text="\udcff", run="\udcff", where=(("\udcff", "\udcff"),))) == 0


def test_a_snapshot_does_not_see_later_events(tmp_path):
    with Writer.open(tmp_path) as writer, Reader.open(tmp_path) as reader:
        writer.add([log()])
        with reader.snapshot():
            assert reader.count(Query()) == 1
            writer.add([log()])
            assert reader.events(Query()) == [replace(log(), id=1)]
        assert reader.count(Query()) == 2
        assert sum(writer.pruning(time.time(), 10**9)) == 2
        assert reader.count(Query()) == 0


def test_two_writers_and_a_failed_transaction_leave_the_index_true(tmp_path):
    with Writer.open(tmp_path) as one, Writer.open(tmp_path) as two:
        with pytest.raises(KeyError), one.transaction():
            one.add([log(attributes={"by": "nobody"})] * 1500)
            raise KeyError
        two.add([log(attributes={"by": "two"})] * 1500)
        one.add([log(attributes={"by": "one"})] * 1600)
        one.assign(range(1000, 3090), "late")
    with Reader.open(tmp_path) as reader:
        assert [reader.count(Query(where=(("by", name),))) for name in ("nobody", "two", "one")] == [0, 1500, 1600]
        assert reader.count(Query(run="late")) == reader.run("late").events == 2090


def test_reading_creates_nothing_and_imports_little(tmp_path):
    assert (Reader.open(tmp_path), list(tmp_path.iterdir())) == (None, [])
    Writer.open(tmp_path).close()
    code = (
        "import sys, pathlib; from sleuth.telemetry.store.reading import Reader;"
        "assert Reader.open(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True)
    assert not {"numpy", "filelock", "hashlib", "subprocess"} & set(loaded.stdout.split())


def test_a_link_in_the_place_of_the_folder_is_not_written_through(tmp_path):
    root, elsewhere = tmp_path / "root", tmp_path / "elsewhere"
    root.mkdir()
    elsewhere.mkdir()
    (root / ".sleuth").symlink_to(elsewhere)
    with Writer.open(root) as writer:
        writer.add([log()])
    with Reader.open(root) as reader:
        assert (reader.count(Query()), list(elsewhere.iterdir())) == (1, [])


@pytest.mark.parametrize("opener", [Reader.open, Writer.open])
def test_a_newer_or_damaged_store_is_a_clear_error(tmp_path, opener):
    with Writer.open(tmp_path) as writer:
        path = writer.path
    connection = sqlite3.connect(path)
    assert connection.execute("PRAGMA user_version").fetchone() == (1,)
    connection.execute("PRAGMA user_version = 2")
    connection.close()
    with pytest.raises(SleuthError, match="is in format 2"):
        opener(tmp_path)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(SleuthError, match="is damaged"):
        opener(tmp_path)

from hypothesis import given
from hypothesis import strategies as st
from stored_events import TRACE, error, log, span

from sleuth.telemetry.views.outline import outline
from sleuth.telemetry.views.repeats import calls_in, n_plus_one
from sleuth.telemetry.views.timeline import busiest, columns, most_at_once, operations_in, overlap
from sleuth.telemetry.views.tree import Flaw, grow


def shape(tree):
    return [(node.depth, node.event.message, *node.flaws) for node in tree.nodes]


def test_broken_spans_all_get_a_place_and_a_name_for_their_flaw():
    tree = grow(
        [
            span("root", "a", "0000000000000000", at=10, took=50),
            span("early", "b", "a", at=0),
            *[span("twice", "c", "a", at=12)] * 2,
            span("first d", "d", "a", at=20, took=5),
            span("second d", "d", "a", at=30, took=5),
            log("in the second", 32, trace_id=TRACE, span_id="d"),
            span("unfinished", "e", "a", at=40, took=None),
            span("orphan", "f", "gone", at=70),
            span("hen", "g", "h", at=80, took=9),
            span("egg", "h", "g", at=81),
            span("itself", "i", "i", at=90),
            log("loose", 95, trace_id=TRACE, span_id="gone"),
        ]
    )
    assert shape(tree) == [
        (0, "root"),
        (1, "early", Flaw.CLOCK_SKEW),
        (1, "twice"),
        (1, "first d"),
        (1, "second d", Flaw.SHARED_ID),
        (2, "in the second"),
        (1, "unfinished", Flaw.NO_DURATION),
        (0, "orphan", Flaw.MISSING_PARENT),
        (0, "hen", Flaw.CYCLE),
        (1, "egg"),
        (0, "itself", Flaw.CYCLE),
        (0, "loose"),
    ]
    assert tree.flaws[Flaw.SENT_TWICE] == 1


_ids = st.sampled_from([None, *"abcdef"])


@given(st.lists(st.tuples(_ids, _ids, st.integers(0, 9), st.none() | st.integers(-3, 9), st.booleans()), max_size=25))
def test_any_links_give_a_tree_with_each_event_once(links):
    events = [
        span(f"GET /a/{n}", own, parent, at, took) if is_span else log(f"{n}", at, trace_id=TRACE, span_id=own)
        for n, (own, parent, at, took, is_span) in enumerate(links)
    ]
    tree = grow(events)
    assert sorted(node.event.message for node in tree.nodes) == sorted(event.message for event in events)
    assert all(tree.nodes.index(node.parent) < at for at, node in enumerate(tree.nodes) if node.parent)
    assert all(len(repeat.nodes) >= 5 for repeat in n_plus_one(tree, calls_in(tree)))
    assert len(outline(tree, {}, (), 4)) <= 4
    assert all(each.overlaps >= 0 for each in operations_in(events))


def test_an_outline_keeps_the_error_at_the_bottom_of_a_deep_chain():
    chain = [span("step", f"s{n}", f"s{n - 1}" if n else None, n, 3000 - 2 * n) for n in range(1200)]
    rows = outline(grow([*chain, error("boom", 1300, trace_id=TRACE, span_id="s1199")]), {}, (), 12)
    assert [(row.node.depth, row.node.event.message) for row in rows] == [(0, "step"), (1199, "step"), (1200, "boom")]


def test_a_fold_shows_its_slowest_and_never_hides_a_failure():
    rows = [span(f"row {n}", f"s{n}", "root", n, 40 if n == 7 else 1, "error" if n == 3 else "info") for n in range(20)]
    shown = outline(grow([span("root", "root", took=90), *rows]), {}, (), 18)
    assert [(row.node.event.message, len(row.alike)) for row in shown] == [("root", 1), ("row 7", 19), ("row 3", 1)]


@given(st.lists(st.tuples(st.integers(0, 40) | st.integers(0, 10**7), st.integers(1, 30)), min_size=2, max_size=8))
def test_two_bars_share_a_column_just_when_their_operations_overlap(times):
    operations = operations_in([span(f"{n}", "a", None, *each, trace_id=f"t{n}") for n, each in enumerate(times)])
    bars = [set(range(*place)) for place in columns(operations, 24)]
    assert all(bar and bar <= set(range(24)) for bar in bars)
    for one, bar in zip(operations, bars, strict=True):
        at, took = times[int(one.name)]
        truly = [at < sum(times[int(other.name)]) and times[int(other.name)][0] < at + took for other in operations]
        assert [bool(bar & other) for other in bars] == [overlap(one, other) for other in operations] == truly
        assert one.overlaps == sum(truly) - 1


def test_a_timeline_looks_inside_a_lone_request_and_centres_on_the_crowd():
    quiet = [span(f"quiet {n}", f"q{n}", "all", 100 * n, 10) for n in range(30)]
    crowd = [span(f"crowd {n}", f"c{n}", "all", 520 + n, 10) for n in range(3)]
    said = log("read", 522, trace_id=TRACE, span_id="c1")
    operations = operations_in([span("root", "root", took=4000), span("all", "all", "root"), *quiet, *crowd, said])
    assert (len(operations), most_at_once(operations)[0]) == (33, 3)
    assert {each.name: each.events for each in busiest(operations, 3)} == {
        "crowd 0": [],
        "crowd 1": [said],
        "crowd 2": [],
    }


def test_without_spans_operations_are_told_apart_by_what_differs():
    lines = [log("x", n, trace_id=TRACE, attributes={"thread.name": f"w{n % 2}", "job": n // 2}) for n in range(4)]
    assert [(each.name, each.overlaps) for each in operations_in(lines)] == [
        ("thread.name=w0", 1),
        ("thread.name=w1", 1),
    ]
    assert [(each.name, each.overlaps) for each in operations_in(lines, "job")] == [("job=0", 0), ("job=1", 0)]

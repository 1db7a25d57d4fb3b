import pytest
from hypothesis import given
from hypothesis import strategies as st
from stored_events import span

from sleuth.telemetry.views.calls import call_of, label_of
from sleuth.telemetry.views.repeats import calls_in, n_plus_one
from sleuth.telemetry.views.tree import grow

ROOT = span("GET /orders", "root", took=500)
ITEMS = "SELECT * FROM items WHERE order_id = ?"


def found(spans):
    tree = grow([ROOT, *spans])
    return n_plus_one(tree, calls_in(tree))


def loop(name, count=8, every=3, attributes=None, **fields):
    """`#` stands for the turn's number, in the name and in the attributes."""

    def turn(n):
        values = {key: value.replace("#", str(n)) for key, value in (attributes or {}).items()}
        return span(name.replace("#", str(n)), f"s{n}", "root", n * every, 2, attributes=values, **fields)

    return [turn(n) for n in range(1, count + 1)]


@pytest.mark.parametrize(
    ("name", "attributes", "shape"),
    [
        ("SELECT * FROM items WHERE order_id = #", {}, "select * from items where order_id = ?"),
        ("select *\n from t2 where k='it''s #' /* req # */;", {}, "select * from t2 where k = ?"),
        ('SELECT 1 FROM "a" WHERE "a"."id" = %s LIMIT 21', {}, 'select ? from "a" where "a"."id" = ? limit ?'),
        ("SELECT a FROM b WHERE id = $1::int", {}, "select a from b where id = ?::int"),
        ("SELECT a FROM b WHERE id IN (:id)", {}, "select a from b where id in (?)"),
        ("SELECT a FROM b WHERE id = ? LIMIT ? OFFSET ?", {}, "select a from b where id = ? limit ? offset ?"),
        ("SELECT a FROM b WHERE id = # LIMIT 1 OFFSET 0", {}, "select a from b where id = ? limit ? offset ?"),
        ("SELECT a FROM b WHERE mail = '[REDACTED-EMAIL-#]'", {}, "select a from b where mail = ?"),
        ("SELECT shop", {"db.statement": "SELECT a FROM b WHERE id=@p0"}, "select a from b where id = ?"),
        ("GET http://stock:8000/v2/items/#", {}, "GET http://stock:8000/v2/items/?"),
        ("GET /u/0e0e4736-77b3-4da6-a3ce-929d0e0e473#/cart", {}, "GET /u/?/cart"),
        ("GET", {"url.full": "http://stock/find?sku=a#&page=1"}, "GET http://stock/find?page=?&sku=?"),
        ("GET 'price:#'", {"sentry.op": "db.redis"}, "GET 'price:?'"),
        ("cart:#", {"sentry.op": "cache.get"}, "cache.get cart:?"),
        (
            "mongodb.find",
            {"db.system": "mongodb", "db.operation": "find", "db.statement": '{"find":"users","filter":{"_id":"?"}}'},
            '{"find":"users","filter":{"_id": ?}}',
        ),
    ],
)
def test_lookups_of_one_key_at_a_time_are_flagged(name, attributes, shape):
    (repeat,) = found(loop(name, attributes=attributes))
    assert (repeat.shape, len(repeat.nodes), repeat.within.event) == (shape, 8, ROOT)


NOT_ONE = {
    "too few": loop(ITEMS, count=4),
    "other tables": loop("SELECT * FROM table_# WHERE id = 1"),
    "one key again": loop("SELECT * FROM jobs WHERE id = 7"),
    "one bound key again": loop(ITEMS, attributes={"db.query.parameter.0": "7"}),
    "a health check": loop("SELECT 1"),
    "a poll": loop("SELECT state FROM jobs WHERE id = %s", every=1000),
    "a queue": loop("SELECT * FROM jobs WHERE state = %s FOR UPDATE SKIP LOCKED"),
    "pages": loop("SELECT * FROM t WHERE shop = 1 LIMIT 50 OFFSET #00"),
    "bound pages": loop("SELECT * FROM t WHERE shop = ? ORDER BY id LIMIT ? OFFSET ?"),
    "pages by key": loop("SELECT * FROM t WHERE shop = ? AND id > ? ORDER BY id LIMIT 50"),
    "batches": loop("SELECT * FROM t WHERE id IN (#1, #2, #3)"),
    "batches in an array": loop("SELECT * FROM t WHERE id = ANY($1)"),
    "writes": loop("UPDATE t SET a = 1 WHERE id = #"),
    "transactions": loop("SAVEPOINT s#"),
    "retries": loop("GET http://stock/items/7"),
    "failed attempts": loop(ITEMS, level="error"),
    "pages of a service": loop("GET http://stock/items?page=#"),
    "pages in a path": loop("GET http://stock/items/page/#"),
    "batch calls": loop("GET http://stock/items?ids=#1,#2"),
    "other hosts": loop("GET http://shard-#/status"),
    "posts": loop("POST http://stock/items/#"),
    "a page's files": loop("GET /static/chunk-#.js"),
    "a person's clicks": loop("GET /products/#", every=9000),
    "hidden keys": loop("GET ?", attributes={"db.system": "redis"}),
    "plain work": loop("render row #"),
}


@pytest.mark.parametrize("case", NOT_ONE)
def test_other_repetition_is_not_flagged(case):
    assert found(NOT_ONE[case]) == []


def inside(spans, name):
    return [span(name, f"in-{each.span_id}", each.span_id, at=n * 3 + 3) for n, each in enumerate(spans)]


def test_queries_under_like_wrappers_count_together_and_those_of_separate_requests_do_not():
    resolvers = loop("resolve author #")
    (repeat,) = found([*resolvers, *inside(resolvers, ITEMS)])
    assert (len(repeat.nodes), repeat.within.event, repeat.distinct) == (8, ROOT, None)
    for requests in (loop("POST /pay", attributes={"span.kind": "server"}), loop("pay", service="payments")):
        assert found([*requests, *inside(requests, ITEMS)]) == []


def test_a_query_that_two_layers_report_is_counted_once():
    outer = loop(ITEMS)
    assert [len(repeat.nodes) for repeat in found([*outer, *inside(outer, ITEMS)])] == [8]


def test_concurrent_lookups_are_flagged_and_the_costliest_is_first():
    slow = [span(f"GET /stock/{n}", f"h{n}", "root", at=100, took=90) for n in range(6)]
    assert [(len(each.nodes), each.distinct) for each in found([*loop(ITEMS), *slow])] == [(6, 6), (8, None)]


def test_a_terse_name_is_labelled_with_its_statement_or_address():
    assert label_of(span("SELECT", "a", attributes={"db.query.text": ITEMS})) == ITEMS
    assert label_of(span("GET", "a", attributes={"url.full": "http://stock/1"})) == "GET http://stock/1"


@given(st.text(st.characters(exclude_characters="\\")), st.integers(), st.text())
def test_no_value_changes_a_shape_and_no_text_breaks_the_reading(text, number, anything):
    quoted = text.replace("'", "''")
    call = call_of(span(f"SELECT a FROM b WHERE c = '{quoted}' AND d = {number}", "a"))
    assert call.shape == "select a from b where c = ? and d = ?"
    for start, attributes in (("SELECT ", {}), ("GET /", {}), ("GET", {"url": anything, "db.system": "mongodb"})):
        call_of(span(start + anything, "a", attributes=attributes))

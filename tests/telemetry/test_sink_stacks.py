"""Sentry's exceptions must come back as text that `diagnose` reads."""

import json

import pytest
from support import write

import sleuth
from sleuth.telemetry.sink.envelopes import read_lone_event
from sleuth.telemetry.sink.records import Delivery

SOURCE = "package shop; main total\n" * 9


def raised(name, text, path, line, module=None, **mechanism):
    frames = [
        {"abs_path": f"/srv/{path}", "lineno": at, "colno": 3, "function": function, "module": "shop.Cart"}
        for at, function in ((1, "main"), (line, "total"))
    ]
    return {"type": name, "value": text, "module": module, "stacktrace": {"frames": frames}, "mechanism": mechanism}


def event_of(platform, *values):
    delivery = Delivery(None)
    read_lone_event(json.dumps({"platform": platform, "exception": {"values": values}}).encode(), delivery)
    return delivery.items[0].events[0]


@pytest.mark.parametrize(
    ("platform", "path", "module", "name", "printed"),
    [
        ("python", "shop/cart.py", "shop.errors", "NoRate", "shop.errors.NoRate"),
        ("node", "shop/cart.js", None, "TypeError", "TypeError"),
        ("javascript", "shop/cart.js", None, "TypeError", "TypeError"),
        ("java", "shop/Cart.java", "java.lang", "IllegalStateException", "java.lang.IllegalStateException"),
        ("ruby", "shop/cart.rb", None, "KeyError", "KeyError"),
        ("csharp", "shop/Cart.cs", "System", "System.FormatException", "System.FormatException"),
        ("go", "shop/cart.go", None, "*errors.errorString", None),
    ],
)
def test_a_chains_root_cause_is_found(tmp_path, platform, path, module, name, printed):
    write(tmp_path, {path: SOURCE})
    outer = raised(name, "checkout failed", path, 7, module)
    found = event_of(platform, raised(name, "no rate", path, 4, module), outer)
    assert "checkout failed" in found.message and "no rate" in found.message
    (failure,) = sleuth.diagnose(found.stack, tmp_path).failures
    assert (failure.origin.path, failure.origin.line) == (path, 4), found.stack
    if printed:
        assert (failure.error_type, failure.message) == (printed, "no rate")


def test_each_member_of_a_group_is_a_failure(tmp_path):
    write(tmp_path, {"shop/a.py": SOURCE})
    found = event_of(
        "python",
        raised("KeyError", "'b'", "shop/a.py", 3, exception_id=2, parent_id=0, source="exceptions[1]"),
        raised("ValueError", "a", "shop/a.py", 2, exception_id=1, parent_id=0, source="exceptions[0]"),
        raised("ExceptionGroup", "two", "shop/a.py", 8, exception_id=0),
    )
    assert found.message == "ExceptionGroup: two (caused by ValueError: a; KeyError: 'b')"
    failures = sleuth.diagnose(found.stack, tmp_path).failures
    assert [(each.error_type, each.origin.line) for each in failures] == [("ValueError", 2), ("KeyError", 3)]


def test_an_exception_without_frames_has_a_message_and_no_stack():
    found = event_of("python", {"type": "Timeout", "value": "after 3 s"})
    assert (found.message, found.stack) == ("Timeout: after 3 s", None)

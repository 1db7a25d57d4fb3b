"""Shapes of JavaScript's traces and tsc's errors that the samples do not have."""

import pytest
from support import failures_in

from sleuth.failure.model import Relation
from sleuth.reading.formats.javascript.stack import frame_in


@pytest.mark.parametrize(
    ("line", "function", "file"),
    [
        (
            "    at async Cart.total [as sum] (C:\\Program Files (x86)\\a.js:3:7) {",
            "Cart.total",
            "C:\\Program Files (x86)\\a.js",
        ),
        (
            "    at Page (webpack-internal:///(rsc)/./app/(shop)/a.tsx:3:7)",
            "Page",
            "webpack-internal:///(rsc)/./app/(shop)/a.tsx",
        ),
        ("    at async file:///app/a.mjs:3:7,", None, "file:///app/a.mjs"),
        ("    at eval (eval at run (/app/a.js:3:7), <anonymous>:1:1)", "eval", "/app/a.js"),
        ("    at main (/usr/bin/shop:3:7)`", "main", "/usr/bin/shop"),
        (
            "promise callback*total@http://localhost:5173/@fs/a.ts?t=1:3:7",
            "total",
            "http://localhost:5173/@fs/a.ts?t=1",
        ),
        ("global code@https://shop.test/a.js:3:7", "global code", "https://shop.test/a.js"),
        (" ❯ Module.total src/a.ts:3:7", "Module.total", "src/a.ts"),
    ],
)
def test_frames(line, function, file):
    frame = frame_in(line)
    assert (frame.function, frame.file, frame.line, frame.column) == (function, file, 3, 7)


@pytest.mark.parametrize(
    "line",
    [
        "at 10:30:15",
        "at shop.test:8080",
        "\tat a.B.c(B.java:3)",
        "  at ./src/main.rs:4:5",
        "git@host:22",
        "at all (really)",
    ],
)
def test_what_is_no_frame(line):
    assert frame_in(line) is None


@pytest.mark.parametrize(
    "text",
    [
        "cart.js:2 Uncaught (in promise) TypeError: no total\n    at total (cart.js:2:9)\ntotal @ cart.js:2",
        "Uncaught TypeError: no total\n    total http://localhost:3000/cart.js:2\n    <anonymous> http://localhost:3000/a.js:4",
        "TypeError: no total\ntotal@http://localhost/cart.js:2:9\nforEach@[native code]\n@http://localhost/a.js:4:1",
        "[Error] TypeError: no total\n\ttotal (cart.js:2:9)\n\tGlobal Code (a.js:4)",
        "[Error] TypeError: no total\n\t(anonymous function) (cart.js, line 2)",
        "TypeError: no total\ntotal — cart.js:2\n(anonymous function) — a.js:4",
        "cart.js:2 Uncaught TypeError: no total",
        "Uncaught TypeError: no total (at cart.js:2:9)",
        "error: Uncaught (in promise) TypeError: no total\n    at total (file:///app/cart.js:2:9)",
        "(node:81) UnhandledPromiseRejectionWarning: TypeError: no total\n    at total (/app/cart.js:2:9)\n"
        "(node:81) UnhandledPromiseRejectionWarning: Unhandled promise rejection. This error originated",
        "2026-03-01 10:00:00 ERROR checkout failed: TypeError: no total\n    at total (/app/cart.js:2:9)",
        "Error: TypeError: no total\nat total (/app/cart.js:2:9)\n\nat /app/a.js:4:1",
        " ⨯ TypeError: no total\n    at total (src/cart.js:2:9)\n  1 | a\n> 2 | b\n    | ^ {\n  digest: '1'\n}",
    ],
)
def test_one_error_as_each_runtime_prints_it(text):
    (failure,) = failures_in(text)
    assert (failure.error_type, failure.message, failure.frames[0].line) == ("TypeError", "no total", 2)
    assert failure.frames[0].file.endswith("cart.js")


@pytest.mark.parametrize("name", ["Unauthorized", "error", "OutOfStock", "DOMException"])
def test_any_name_above_a_stack_is_a_type(name):
    (failure,) = failures_in(f"{name}: no\n    at pay (/app/a.js:1:1)\n")
    assert (failure.error_type, failure.message) == (name, "no")


REFUSED = """\
TypeError: fetch failed
    at async load (/app/load.js:3:1) {
  [cause]: AggregateError [ECONNREFUSED]:
      at internalConnectMultiple (node:net:1:1) {
    code: 'ECONNREFUSED',
    [errors]: [
      Error: connect ECONNREFUSED ::1:80
          at createConnectionError (node:net:2:1) {
        port: 80
      },
      Error: connect ECONNREFUSED 127.0.0.1:80
          at createConnectionError (node:net:2:1) {
        port: 80
      }
    ]
  }
}
"""


def test_a_group_inside_a_chain():
    (failure,) = failures_in(REFUSED)
    assert failure.message == "connect ECONNREFUSED ::1:80"
    assert [(other.relation, other.error_type) for other in failure.related] == [
        (Relation.WRAPPER, "AggregateError"),
        (Relation.WRAPPER, "TypeError"),
        (Relation.SIBLING, "Error"),
    ]


def test_a_chain_that_lost_its_indentation_is_still_one_failure():
    (failure,) = failures_in("\n".join(line.strip() for line in REFUSED.split("\n")))
    assert failure.message == "connect ECONNREFUSED ::1:80"


@pytest.mark.parametrize(
    "held",
    ["original: Error: inner\n      at query (/app/db.js:9:1)", "[cause]: { status: 500 }", "[cause]: undefined"],
)
def test_only_an_error_under_cause_is_the_root(held):
    (failure,) = failures_in(f"DbError: outer\n    at save (/app/a.js:1:1) {{\n  {held},\n  code: 'E_SAVE'\n}}\n")
    assert (failure.message, len(failure.frames)) == ("outer\ncode: E_SAVE", 1)


def test_an_error_without_frames_keeps_its_properties():
    (failure,) = failures_in("[Error: EACCES: permission denied, open 'a'] {\n  errno: -13,\n  code: 'EACCES'\n}\n")
    assert (failure.error_type, failure.message) == ("Error", "EACCES: permission denied, open 'a'")


def test_a_rethrow_is_not_where_the_error_began():
    (failure,) = failures_in(
        "/app/boot.js:9\n  throw error;\n  ^\n\nSyntaxError: bad JSON\n"
        "    at JSON.parse (<anonymous>)\n    at load (/app/load.js:2:1)\n"
    )
    assert [frame.file for frame in failure.frames] == [None, "/app/load.js", "/app/boot.js"]


def test_old_node_files_are_marked_as_the_runtime():
    (failure,) = failures_in("Error: no\n    at emit (events.js:3:1)\n    at run (internal/timers.js:4:1)\n")
    assert [frame.file for frame in failure.frames] == ["node:events.js", "node:internal/timers.js"]


@pytest.mark.parametrize(
    "text",
    [
        "(node:81) [DEP0005] DeprecationWarning: Buffer() is deprecated\n    at pack (/app/a.js:1:1)",
        "Warning: Each child needs a key.\n\nCheck the render method.\n    at Cart (http://localhost/a.js:1:1)",
        "Trace: here\n    at pack (/app/a.js:1:1)",
        "Uncaught errors end up in the log, and a TypeError is the usual one. Look\nat src/cart.js:12",
        "Found 0 errors. Watching for file changes.",
    ],
)
def test_warnings_and_prose_are_no_failures(text):
    assert not failures_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "src/a b.ts(3,7): error TS2322: Type 'A' is wrong.\n  Property 'id' is missing.",
        "Error: src/a b.ts:3:7 - error TS2322: Type 'A' is wrong.\n  Property 'id' is missing.\n\n3 a = b\n  ~",
        "[tsl] ERROR in src/a b.ts(3,7)\n      TS2322: Type 'A' is wrong.\n        Property 'id' is missing.",
        "src/a b.ts:3:7\nType error: Type 'A' is wrong.\n  Property 'id' is missing.\n\n> 3 | a = b",
    ],
)
def test_type_errors_as_each_tool_relays_them(text):
    (failure,) = failures_in(text)
    assert failure.message == "Type 'A' is wrong.\nProperty 'id' is missing."
    assert (failure.frames[0].file, failure.frames[0].line, failure.frames[0].column) == ("src/a b.ts", 3, 7)


def test_a_type_error_may_have_no_place():
    (failure,) = failures_in("error TS18003: No inputs were found in config file.")
    assert (failure.error_type, failure.frames) == ("TS18003", ())


def test_a_child_trace_inside_a_failed_command_is_the_failure():
    command = "node:internal/errors:984\n  throw error;\n  ^\n\nError: Command failed: node a.js\n"
    child = "/app/a.js:1\nf();\n^\n\nRangeError: too deep\n    at f (/app/a.js:1:1)\n\nNode.js v20.1.0\n\n"
    parent = "    at execSync (node:child_process:9:1)\n    at Object.<anonymous> (/app/run.js:1:1)\n"
    assert {failure.error_type for failure in failures_in(child + command + child + parent)} == {"RangeError"}
    (failure,) = failures_in(command + "fatal: not a repository\n" + parent)
    assert failure.message.endswith("not a repository")

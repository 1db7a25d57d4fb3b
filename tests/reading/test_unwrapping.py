"""A failure reads the same inside any wrapping, and a format's own gutter is never taken for one."""

import html
import json
import random
import re
from itertools import chain, zip_longest

import pytest
from support import SAMPLES, read_text, write

from sleuth.codebase.repository import Repository
from sleuth.reading.unwrapping.unwrap import unwrap

NAMES = sorted(path.parent.name for path in SAMPLES.glob("*/expected.json") if "wrapped-" not in path.parent.name)
STAMP = "2026-03-01T10:00:00"
SECRET = "Zq7" + "vT9x" + "Lm42" + "Rw8k"

PYTHON = """Traceback (most recent call last):
  File "/srv/app/shop/cart.py", line 13, in total
    return with_tax(cents, region)
  File "/srv/app/shop/tax.py", line 5, in with_tax
    return cents * RATES[region]
KeyError: 'NO'"""
NODE = """TypeError: Cannot read properties of undefined (reading 'id')
    at owner (/srv/app/src/cart.js:4:17)
    at Object.<anonymous> (/srv/app/src/main.js:9:1)"""
JAVA = """java.lang.IllegalStateException: no rate
\tat com.acme.Tax.rate(Tax.java:12)
\tat com.acme.Cart.<init>(Cart.java:7)"""
GO = """panic: runtime error: index out of range [3] with length 3

goroutine 1 [running]:
main.pick(...)
\t/srv/app/main.go:8
main.main()
\t/srv/app/main.go:12 +0x1d"""
TRACES = {"python": PYTHON, "node": NODE, "java": JAVA, "go": GO}


def prefixed(template):
    """`§` is a number that changes from line to line."""
    return lambda text: "\n".join(
        template.replace("§", f"{index % 1000:03}") + line for index, line in enumerate(text.split("\n"))
    )


def records(make):
    return lambda text: "\n".join(json.dumps(make(line)) for line in text.split("\n"))


def nested(*wrappers):
    def wrap(text):
        for wrapper in wrappers:
            text = wrapper(text)
        return text

    return wrap


def coloured(escape):
    return lambda text: re.sub(r"(?m)^(\s*)(\w+)", lambda word: f"{word[1]}{escape}[1;31m{word[2]}{escape}[0m", text)


ACTIONS = prefixed(f"{STAMP}.§0000Z ")
COMPOSE = prefixed("api-1  | ")
DOCKER = records(lambda line: {"log": f"{line}\n", "stream": "stderr", "time": f"{STAMP}Z"})
AROUND_ANY_OUTPUT = {
    "actions": ACTIONS,
    "gh run view": prefixed(f"test (3.12)\tRun tests\t{STAMP}.§0000Z "),
    "gitlab": prefixed(f"{STAMP}.§000Z 01O "),
    "jenkins": prefixed(f"[{STAMP}.§Z] "),
    "jenkins, short": prefixed("10:00:00  "),
    "buildkite": prefixed("\x1b_bk;t=1772359200§\x07"),
    "compose": COMPOSE,
    "compose with times": prefixed(f"shop_api_1 | {STAMP}.§000000Z "),
    "buildkit": prefixed("#12 4.§ "),
    "kubectl": prefixed("[pod/api-7d9c6b5f48-x2k4q/api] "),
    "cri": prefixed(f"{STAMP}.§000000Z stderr F "),
    "journald": prefixed("Mar  1 10:00:00 web01 app[2214]: "),
    "heroku": prefixed(f"{STAMP}.§000+00:00 app[web.1]: "),
    "foreman": prefixed("10:00:00 web.1  | "),
    "pm2": prefixed("0|api      | "),
    "turborepo": prefixed("@acme/api:test: "),
    "pnpm": prefixed("packages/api test:unit: "),
    "docker json-file": DOCKER,
    "journald json": records(lambda line: {"_PID": "7", "MESSAGE": line}),
    "nested": nested(COMPOSE, prefixed("#3 1.§ "), ACTIONS),
    "colour": coloured("\x1b"),
    "colour, escape lost": coloured(""),
    "colour, as cat -v shows it": coloured("^["),
}
AROUND_A_TRACE = {
    "named container": prefixed("api | "),
    "concurrently": prefixed("[server] "),
    "nx": prefixed("api: "),
    "turborepo, any task": prefixed("api:migrate: "),
    "syslog": prefixed("Mar  1 10:00:00 web01 app: "),
    "buildkit's summary": prefixed("4.§ "),
    "quote": prefixed("> "),
    "quoted twice": prefixed("> > "),
    "quoted mail": prefixed(">>> "),
    "oslo": prefixed("2026-03-01 10:00:00.§ 812 ERROR shop.api [req-5f0c2a1b-77aa] "),
    "airflow": prefixed("[2026-03-01, 10:00:00 UTC] {pod_manager.py:§} INFO - "),
    "celery": prefixed("[2026-03-01 10:00:00,§: WARNING/ForkPoolWorker-2] "),
    "logcat": prefixed("03-01 10:00:00.§  4121  4121 E AndroidRuntime: "),
    "torch": prefixed("[rank0]: "),
    "npm": prefixed("npm ERR! "),
    "git": prefixed("remote: "),
    "a record for each line": records(lambda line: {"level": "error", "msg": line}),
    "json field": lambda text: json.dumps({"level": "error", "message": "failed", "exc_info": text}),
    "pino": lambda text: json.dumps({"level": 50, "err": {"type": "Error", "stack": text}, "msg": "failed"}),
    "stored twice": lambda text: json.dumps({"message": f"failed\n{text}", "error.stack_trace": text}),
    "list of lines": lambda text: json.dumps({"errorMessage": "failed", "stack": text.split("\n")}),
    "json in docker's json": nested(lambda text: json.dumps({"level": "error", "stack": text}), DOCKER),
    "json in a json string": lambda text: json.dumps({"message": json.dumps({"stack": text})}),
    "json after a prefix": lambda text: f"{STAMP}Z\tERROR\tInvoke Error\t" + json.dumps({"stack": text}),
    "indented json": lambda text: json.dumps({"error": {"stack": text}}, indent=2),
    "json cut off": lambda text: json.dumps({"level": "error", "stack": text, "user": "ana"})[:-8],
    "logfmt": lambda text: f'level=error msg="it failed" stack={json.dumps(text)} user=7',
    "repr": lambda text: f"result = {text!r}",
    "literal newlines": lambda text: text.replace("\n", "\\n").replace("\t", "\\t"),
    "rsyslog": lambda text: "Mar  1 10:00:00 web01 app[7]: " + text.replace("\n", "#012").replace("\t", "#011"),
    "fence on the same line": lambda text: f"It says\n```{text}```\nWhy?",
    "inline code": lambda text: f"It says\n`{text}`\nWhy?",
    "html": lambda text: f"<pre><code>{html.escape(text)}</code></pre>",
    "jira": lambda text: f"{{code:java}}{text}{{code}}",
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "colour, spelled out": coloured("\\u001b"),
    "links": lambda text: re.sub(
        r"/srv[\w/.]+", lambda path: f"\x1b]8;;file://{path[0]}\x07{path[0]}\x1b]8;;\x07", text
    ),
    "after a progress bar": lambda text: " 10%|█   |\r 50%|██  |\r" + text,
    "gitlab section": lambda text: "\x1b[0Ksection_start:1772359200:step_script\r\x1b[0K" + text,
    "doubled returns": lambda text: text.replace("\n", "\r\r\n"),
    "returns alone": lambda text: text.replace("\n", "\r"),
}


def essence(reading):
    return [
        (
            each.test,
            each.error_type,
            each.message.split(),
            [(frame.file, frame.line, frame.function) for frame in each.frames],
        )
        for each in reading.failures
    ]


def sample(name):
    return (SAMPLES / name / "failure.txt").read_text(encoding="utf-8").rstrip("\n")


def streams(text):
    return [each.lines for each in unwrap(text, range(1, text.count("\n") + 2))]


@pytest.mark.parametrize("name", NAMES)
def test_sample_reads_the_same_when_wrapped(name, tmp_path):
    text, repository = sample(name), Repository(tmp_path)
    wanted = essence(read_text(text, repository))
    wrappings = random.Random(name).sample(sorted(AROUND_ANY_OUTPUT.items()), 3)
    assert [key for key, wrap in wrappings if essence(read_text(wrap(text), repository)) != wanted] == []


@pytest.mark.parametrize("language", TRACES)
def test_trace_reads_the_same_in_any_wrapping(language, tmp_path):
    text, repository = TRACES[language], Repository(tmp_path)
    wanted = essence(read_text(text, repository))
    assert len(wanted) == 1
    wrappings = (AROUND_ANY_OUTPUT | AROUND_A_TRACE).items()
    assert [key for key, wrap in wrappings if essence(read_text(wrap(text), repository)) != wanted] == []


@pytest.mark.parametrize("language", ["python", "node", "java"])
def test_trace_that_lost_its_line_breaks(language, tmp_path):
    text = TRACES[language]
    assert essence(read_text(" ".join(text.split()), tmp_path)) == essence(read_text(text, tmp_path))


@pytest.mark.parametrize(
    "text",
    [
        '>       assert total == 3\nE       assert 2 == 3\nE         File "a.py", line 1, in f\nE           f()',
        '  + Exception Group Traceback (most recent call last):\n  |   File "a.py", line 1, in f\n  |     f()',
        "[ERROR] Failures:\n[ERROR] \tat com.acme.Tax.rate(Tax.java:12)\n[ERROR]   CartTest.total:9\n[INFO] ",
        " --> src/main.rs:4:5\n  |\n4 |     total\n  |     ^^^^^ not found",
        "    1 | function f() {\n  > 2 |   return x;\n      |          ^",
        "> Task :compileJava\n> Task :test FAILED\n\n> There were failing tests.",
        "> shop@1.0.0 test\n> jest",
        "E       fixture 'db' not found\n>       available fixtures: cache\n>       use 'pytest --fixtures'",
        ">>> import shop\n>>> shop.total()",
        "0.512 0.2\n0.104 0.7\n0.300 0.1",
        "[ RUN      ] Cart.Total\n[  FAILED  ] Cart.Total\n[==========] ",
        "#0  0x0000555555555139 in total () at cart.c:4\n#1  0x0000555555555160 in main () at cart.c:9",
        "2026-03-01 10:00:00,000 ERROR failed\n  continued\n2026-03-01 10:00:01,000 INFO served",
        "expected: 1\n     got: 2\nerror: \n  stack: |-",
        "assert '&lt;b&gt;' == '\\x1b[31m<b>'\ntook [5ms] of a[0m]",
        '{"Action":"output","Output":"panic: x\\n\\t/srv/main.go:3\\n"}',
        "<testsuite><failure>Traceback\n&gt; a\n&gt; b\n  File &quot;a.py&quot;, line 1\\n  at f (a.js:1:2)\n"
        "api-1  | up\napi-1  | \n</failure></testsuite>",
    ],
    ids=lambda text: text[:16],
)
def test_programs_own_layout_stays(text):
    assert streams(text) == [text.split("\n")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("api-1  | ", "web-1  | "),
        ("[0] ", "[1] "),
        ("[rank0]: ", "[rank1]: "),
        ("api> ", "web> "),
        ("Mar  1 10:00:00 web01 app[1]: ", "Mar  1 10:00:00 web01 app[2]: "),
    ],
)
def test_interleaved_traces_come_apart_in_order_with_their_line_numbers(one, other, tmp_path):
    pairs = zip_longest(prefixed(one)(JAVA).split("\n"), prefixed(other)(PYTHON).split("\n"))
    reading = read_text("starting\n" + "\n".join(filter(None, chain(*pairs))), tmp_path)
    assert essence(reading) == essence(read_text(JAVA, tmp_path)) + essence(read_text(PYTHON, tmp_path))
    assert [each.input.line for each in reading.failures] == [2, 3]
    assert reading.prose == "starting"


@pytest.mark.parametrize("prefix", ["@acme/web:test: ", "packages/web test: ", "@acme/web: "])
def test_prefix_says_which_package_a_relative_path_is_in(prefix, tmp_path):
    for name in ("api", "web"):
        manifest = json.dumps({"name": f"@acme/{name}"})
        write(tmp_path / "packages" / name, {"package.json": manifest, "src/cart.js": "function owner() {}\n" * 5})
    (failure,) = read_text(prefixed(prefix)("TypeError: no id\n    at owner (src/cart.js:4:17)"), tmp_path).failures
    assert failure.origin.path == "packages/web/src/cart.js"


def test_lines_that_a_runtime_split_are_joined():
    assert streams(f"{STAMP}Z stdout P Key\n{STAMP}Z stdout F Error\n{STAMP}Z stdout F next") == [["KeyError", "next"]]
    pieces = ({"log": text, "stream": "stdout"} for text in ("x" * 16384, "y\n"))
    assert streams("\n".join(map(json.dumps, pieces))) == [["x" * 16384 + "y"]]


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        (
            {"error.type": "java.lang.Error", "error.message": "no rate", "error.stack_trace": JAVA.partition("\n")[2]},
            ("java.lang.Error", "no rate", 12),
        ),
        (
            {
                "msg": "sync failed",
                "error": "no rate",
                "stacktrace": "main.pick\n\t/srv/main.go:8\nmain.main\n\t/a.go:2",
            },
            (None, "no rate", 8),
        ),
        (
            {"errorType": "KeyError", "errorMessage": "'NO'", "stackTrace": ['  File "a.py", line 5, in f\n    g()\n']},
            ("KeyError", "'NO'", 5),
        ),
        (
            {
                "exception": [
                    {"exc_type": "KeyError", "exc_value": "'NO'", "frames": [{"filename": "a.py", "lineno": 5}]}
                ]
            },
            ("KeyError", "'NO'", 5),
        ),
    ],
    ids=["ecs", "zap", "lambda", "structlog"],
)
def test_record_with_the_error_beside_its_stack(record, wanted, tmp_path):
    (failure,) = read_text('{"level":"info"}\n' + json.dumps(record), tmp_path).failures
    assert (failure.error_type, failure.message, failure.frames[0].line, failure.input.line) == (*wanted, 2)


def test_trace_in_a_failures_own_message_is_no_second_failure(tmp_path):
    (failure,) = read_text(PYTHON.replace("KeyError: 'NO'", f"ValueError: got {JAVA!r}"), tmp_path).failures
    assert failure.error_type == "ValueError"


@pytest.mark.parametrize(
    "line",
    [
        f"password=\x1b[1m{SECRET[:5]}\x1b[0m{SECRET[5:]}",
        f"pass\u200bword={SECRET}",
        json.dumps({"log": json.dumps({"password": SECRET}) + "\n", "stream": "stdout"}),
        json.dumps({"password": SECRET, "stack": JAVA.replace("no rate", SECRET)}),
        "x" * 3970 + f" postgres://shop:{SECRET}@db/shop",
    ],
    ids=["colour", "zero width", "escaped", "another field", "at the line's limit"],
)
def test_wrapping_hides_no_secret_from_redaction(line, tmp_path):
    reading = read_text(f"{line}\n{PYTHON}", tmp_path)
    assert reading.failures
    assert SECRET[:5] not in repr(reading)
    assert SECRET[5:] not in repr(reading)


LOG = "https://github.com/acme/shop/actions/runs/1/job/2#step:4"


@pytest.mark.parametrize(
    ("pasted", "place"),
    [
        (f"--- FAIL: TestX (0.00s)\n    x_test.go:[178]({LOG}:178)8: got 1\nFAIL", ("x_test.go", 1788)),
        (NODE.replace(":4:17", f":[4]({LOG}:5):[17]({LOG}:18)"), ("/srv/app/src/cart.js", 4)),
        (NODE.replace("cart.js", "[cart.js](http://cart.js/)"), ("/srv/app/src/cart.js", 4)),
        (PYTHON.replace("tax.py", "<http://tax.py|tax.py>"), ("/srv/app/shop/tax.py", 5)),
        (PYTHON.replace('File "', "File “").replace('", line', "”, line"), ("/srv/app/shop/tax.py", 5)),
        (PYTHON.replace("tax.py", "**init**.py").replace("in with_tax", "in "), ("/srv/app/shop/__init__.py", 5)),
        (
            "PHP Fatal error:  Uncaught Exception: no in /a.php:2\nStack trace:\n"
            "[#0](https://github.com/acme/shop/issues/0) /b.php(7): f()\n"
            "[#1](https://github.com/acme/shop/pull/1) {main}",
            ("/b.php", 7),
        ),
    ],
)
def test_a_copy_from_a_rendered_page_keeps_its_frames(tmp_path, pasted, place):
    (failure,) = read_text(pasted, tmp_path).failures
    assert place in [(frame.file, frame.line) for frame in failure.frames]


def test_an_error_set_in_bold_is_read_and_markup_in_its_message_stays(tmp_path):
    message = "no “page” for [a.py](http://a.py/) or **b**."
    (failure,) = read_text(PYTHON.replace("KeyError: 'NO'", f"**KeyError: {message}**"), tmp_path).failures
    assert (failure.error_type, failure.message) == ("KeyError", message)


def test_a_heading_in_brackets_is_no_prefix():
    lines = ["[web] one", "[web]", "[web]   two", "[stacktrace]", "#0 {main}"]
    (stream,) = unwrap("\n".join(lines), range(1, 6))
    assert stream.lines == ["one", "", "  two", "[stacktrace]", "#0 {main}"]

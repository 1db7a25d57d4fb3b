"""The arguments that mean the same in every tool. Each is named as its flag is."""

from sleuth.mcp.schemas import Schema, choice, flag, many, record, seconds, text, whole
from sleuth.workflows.case.choices import CLASSES, GATES, TOPICS

DEFAULT_TIME_BUDGET = 45
"""With the time to stop and report, a call ends within the minute after which many clients give up."""

PATHS = ("file", "files", "logs", "report", "expected", "env", "schema", "output")
"""Every argument that names a file or a folder."""

RECIPE = "command fails_if passes_if expected slower_than serve ready setup reset timeout"
FILTERS = "run trace tag where text level kind since until project"

_CLASS = choice(" ".join(CLASSES))
_GATE = choice(" ".join(gate for gates in GATES.values() for gate in gates))

SHARED: dict[str, Schema] = {
    "repo": text("The project's folder. Needed only if several are served."),
    "full": flag("Show what the one-screen report leaves out, and allow a larger result."),
    "good": text("A commit, tag or branch at which it worked."),
    "severity": choice("SEV1 SEV2 SEV3 SEV4", "The impact. Default: what the text states, else SEV3."),
    "top": whole("How many suspects. Default: 5.", 1, 1000),
    "budget": whole("Quote at most this many tokens of code.", 0, 10**6),
    "logs": many(text(), "Log files or folders: adds how often it failed there, and since when."),
    # A command, and what counts as its failure.
    "command": many(text(), 'The words to run, with no shell: ["pytest", "tests/test_cart.py"].', minItems=1),
    "fails_if": text("A regex. Output that matches is the failure, whatever the exit status."),
    "passes_if": text("A regex. Output that matches is a pass."),
    "expected": text("A file. Other standard output than this is the failure."),
    "slower_than": seconds("Seconds. A slower run is the failure."),
    "serve": text("A shell line that starts a service for each run; {port} is a free port."),
    "ready": text("The URL that answers once that service is up."),
    "setup": text("A shell line that builds each tree."),
    "reset": text("A shell line that restores shared state before each run."),
    "timeout": seconds("Seconds after which one run is taken for a hang."),
    "time_budget": seconds(f"Seconds for the whole call. Default: {DEFAULT_TIME_BUDGET}."),
    "case": text("Record the result in this case. `command` is then by default the case's."),
    "symptom": text("What the user saw, word for word. Only that failure is followed."),
    "report": text("A file that holds the symptom."),
    "repeat": whole("How many runs. Default: as many as are needed.", 1, 10_000),
    "suite": text("A wider test command, as a shell line, in which nothing may break."),
    "jobs": whole("How many runs at once. Default: 1.", 1, 256),
    "capture": flag("Keep what the command's Sentry and OpenTelemetry SDKs send, for `logs`."),
    "env": text("A .env file or snapshot of a place where it behaves otherwise."),
    "dry_run": flag("List the steps and their cost, and run nothing."),
    "fresh": flag("Repeat what an earlier call finished."),
    "base": text("The fix is the working tree's difference from this commit. Default: HEAD."),
    "accept_test": many(text(), "Ids of tests that the user agrees were wrong, whose change is accepted."),
    # The techniques.
    "bad": text("bisect: a commit at which it fails. Default: the working tree."),
    "deterministic": flag("bisect: it fails every time, so one run a step is enough."),
    "output": text("reduce: a new file for the result. Default: one beside the input."),
    "memory": flag("profile: memory in place of time. Python only."),
    "schema": text("boundary: an OpenAPI or JSON Schema file, as FILE or FILE#POINTER."),
    "entry": many(text(), "boundary: the exchange of each recording, by number or by its words.", maxItems=2),
    "stages": many(
        record(at=text("FILE:LINE"), capture=many(text(), "Expressions.", minItems=1))
        | {"additionalProperties": False},
        'In the order in which the data passes: [{"at": "shop/rates.py:21", "capture": ["tier", "rate"]}].',
        minItems=1,
    ),
    "when": text("An expression. Look only when it holds."),
    "expect": text("An expression. Finds the first stage where it fails; `value` is that stage's first capture."),
    # Cases.
    "name": text("The case's name: letters, digits and '-', as in wrong-total."),
    "source": text("Where the fact came from."),
    "supports": many(_CLASS, "Classes that it points to."),
    "contradicts": many(_CLASS, "Classes that it weakens."),
    "next": text("The cheapest test that could prove it wrong."),
    "as": choice(" ".join(TOPICS), "Its part of the write-up."),
    "changed": many(text(), "open: what changed lately."),
    "ruled_out": many(text(), "open: what is already ruled out."),
    "class": _CLASS | {"description": "reclassify: the new class."},
    "skip": many(_GATE, "Gates to pass. It shows in every report."),
    "reason": text("Why, for `skip` and reclassify."),
    "no_seam": text("close: why there is no right place for a regression test."),
    "misfire": many(text(), "close: what cost time or misled."),
    # Logs.
    "run": text("Of this run; 'latest' is the newest."),
    "trace": text("Of this trace. Alone, it gives the tree and flags N+1 queries."),
    "tag": text("With this diag.tag."),
    "where": many(text(), "With these attributes, each as KEY=VALUE."),
    "level": text("This or worse: trace, debug, info, warning, error, fatal."),
    "kind": choice("log error span drop"),
    "since": text("From this time or age: 09:30, 15m, 2h, 3d."),
    "until": text("Up to this time or age."),
    "project": text("With this diag.project."),
    "before": whole("That arrived before the event with this id."),
    "after": whole("That arrived after the event with this id."),
    "limit": whole("At most this many. Default: one screen.", 0, 10_000),
    "id": whole("show, diagnose: an event's id."),
    "context": whole("errors, show: lines before and after. Default: 3.", 0, 1000),
    "by": text("timeline: the attribute that tells operations apart."),
}

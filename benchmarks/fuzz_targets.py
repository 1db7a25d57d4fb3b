"""What `fuzz.py` runs. Each target raises for anything but a result, a SleuthError or the sink's refusal.

Every seed is one of the project's samples, or is sent by the SDK programs of its tests. Sleuth is imported only inside
functions, since atheris instruments a module as it is imported.
"""

import ast
import asyncio
import contextlib
import gzip
import hashlib
import importlib
import io
import json
import re
import shutil
import subprocess
import sys
import tomllib
import zlib
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from unittest import mock

from fuzz_mutations import as_toml, mutated_json, mutated_lines, mutated_message, mutated_tree

ROOT = Path(__file__).resolve().parent.parent
SOURCE, TESTS = ROOT / "src" / "sleuth", ROOT / "tests"
JOURNALS = TESTS / "case" / "format-1"


class Target:
    instrumented = ()
    seeds = ()

    def __init__(self, root):
        self.root, self.outcomes = root, Counter()
        trees = (ast.parse(file.read_bytes()) for pattern in self.instrumented for file in SOURCE.glob(pattern))
        constants = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
        self.texts = sorted(
            {each for each in constants if isinstance(each, str) and 0 < len(each) < 40 and each.isprintable()}
        )
        """The dictionary: every short string in the code under test."""

    @property
    def words(self):
        return [each.encode() for each in self.texts]

    def run(self, data):
        from sleuth.errors import SleuthError

        try:
            self.outcomes[self.outcome(data)] += 1
        except SleuthError as error:
            self.outcomes[error.code] += 1

    def mutate(self, data, chance):
        return mutated_lines(data, chance, self.seeds, self.texts)


def manual_block(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "cases.md").read_text(), re.DOTALL)[-1]


class Failures(Target):
    instrumented = ("reading/**/*.py", "failure/**/*.py")

    def __init__(self, root):
        from sleuth.codebase.repository import Repository

        super().__init__(root)
        for each in sorted(TESTS.glob("samples/*/repo")):
            shutil.copytree(each, root, dirs_exist_ok=True)
        self.repository = Repository(root)
        self.seeds = [each.read_bytes() for each in sorted(TESTS.glob("samples/*/failure.txt"))]

    def mutate(self, data, chance):
        data = super().mutate(data, chance)
        if chance.random() > 0.03:
            return data
        text = data.decode(errors="replace")
        return chance.choice((gzip.compress(data, mtime=0), text.encode("utf-16"), json.dumps({"log": text}).encode()))

    def outcome(self, data):
        from sleuth.failure.inert import inert
        from sleuth.failure.limits import MAX_WHOLE_LINES
        from sleuth.failure.redaction import Redactor
        from sleuth.reading.reader import Input, read

        # Only a long input is sifted, so one input in five is made to count as long.
        with mock.patch("sleuth.reading.intake.MAX_WHOLE_LINES", MAX_WHOLE_LINES if zlib.crc32(data) % 5 else 0):
            reading = read([Input("input", io.BytesIO(data))], self.repository, Redactor())
        for text in strings_in(asdict(reading)):
            assert text == inert(text), f"a control character is left in {text[:200]!a}"
        for failure in reading.failures:
            assert failure.origin is None or self.repository.has(failure.origin.path), "an origin is no file"
        return "failures" if reading.failures else "no failure"


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


class Envelopes(Target):
    """An input is a request: a line with its path, type and encoding, then its body. It goes straight to the app."""

    instrumented = ("telemetry/sink/*.py", "telemetry/privacy.py", "telemetry/sensitive.py", "telemetry/store/*.py")

    def __init__(self, root):
        from sleuth.telemetry.sink.app import App
        from sleuth.telemetry.sink.intake import Intake
        from sleuth.telemetry.store.reading import Reader

        super().__init__(root)
        kept = root.parent / "seeds"
        if not kept.is_dir():
            record_sdks(root, kept)
        self.seeds = [each.read_bytes() for each in sorted(kept.iterdir())]
        self.seeds += [
            b'/diag text/plain\n{"tag":"H1","stream":"a","seq":1,"time":1.5,"message":"m","values":{"a":[1]},"end":0}',
            b'/api/1/store/ text/plain\n{"type":"transaction","transaction":"GET /","start_timestamp":1,"timestamp":2,'
            b'"contexts":{"trace":{"trace_id":"ab","span_id":"cd"}},"spans":[{"span_id":"ef","op":"db","data":{}}]}',
        ]
        self.intake = Intake(root, lambda _: None)
        self.app, self.reader, self.loop = App(self.intake, ()), Reader.open(root), asyncio.new_event_loop()

    def mutate(self, data, chance):
        from google.protobuf.message import DecodeError

        from sleuth.telemetry.sink.otlp_protobuf import ExportLogsServiceRequest, ExportTraceServiceRequest

        head, _, body = data.partition(b"\n")
        if chance.random() < 0.02:
            return (
                b" ".join([*head.split()[:2], chance.choice((b"gzip", b"deflate", b"br"))])
                + b"\n"
                + gzip.compress(body)
            )
        if b"protobuf" in head:
            message = ExportLogsServiceRequest() if b"logs" in head else ExportTraceServiceRequest()
            with contextlib.suppress(DecodeError, ValueError, TypeError, AttributeError, OverflowError):
                message.ParseFromString(body)
                for _ in range(chance.choice((1, 3, 9))):
                    mutated_message(message, chance, self.texts)
            return head + b"\n" + message.SerializeToString()
        return head + b"\n" + (mutated_records(body, chance, self.texts) or super().mutate(body, chance))

    def outcome(self, data):
        from sleuth.telemetry.model import Query

        head, _, body = data.partition(b"\n")
        path, kind, encoding, *_ = *head.split(), b"", b"", b""
        headers = [(b"host", b"localhost"), (b"content-type", kind), (b"content-encoding", encoding)]
        scope = {"type": "http", "method": "POST", "path": path.decode(errors="replace"), "headers": headers}
        sent, last, stored = [], self.reader.last_id(), self.intake.stored

        async def receive():
            return {"type": "http.request", "body": body}

        async def send(message):
            sent.append(message)

        self.loop.run_until_complete(self.app(scope, receive, send))
        assert sent[0]["status"] < 500, self.intake.trouble
        events = self.reader.events(Query(after_id=last))
        assert len(events) == self.intake.stored - stored, "what was acknowledged cannot be read back"
        json.dumps([asdict(each) for each in events], allow_nan=False, ensure_ascii=False).encode()
        if self.outcomes.total() % 5000 == 0:
            list(self.intake.writer.pruning(0, 2**20))
        return "stored" if events else f"status {sent[0]['status']}"


def mutated_records(data, chance, words):
    """Lines of JSON with values changed, the longer lines more often. Now and then None, for a cruder change."""
    if chance.random() < 0.15:
        return None
    lines = data.decode(errors="replace").split("\n")
    for at in chance.choices(range(len(lines)), [len(each) + 50 for each in lines], k=chance.choice((1, 1, 2, 4))):
        lines[at] = mutated_json(lines[at], chance, words)
    return "\n".join(lines).encode(errors="replace")


def record_sdks(root, kept):
    """Runs the tests' programs against a sink on the loopback, and keeps what their SDKs send."""
    from sleuth.telemetry.sink import app, bodies

    sys.path[:0] = [str(TESTS), str(TESTS / "telemetry")]
    programs, read_body, requests = importlib.import_module("test_sink_sdks"), app._body, []

    async def recorded(request):
        body = await read_body(request)
        head = f"{request.scope['path']} {request.headers.get('content-type', 'text/plain').split(';')[0]}\n"
        requests.append(head.encode() + bodies.expanded(body, request.headers.get("content-encoding", "")))
        return body

    with mock.patch.object(app, "_body", recorded):
        for name in ("SENTRY_PYTHON", "SENTRY_NODE", "OTEL_PYTHON", "OTEL_NODE"):
            (root / name).mkdir()
            source = getattr(programs, name).replace("range(3000)", "range(2)")
            programs.captured(root / name, "app.js" if "NODE" in name else "app.py", source)
    kept.mkdir()
    for number, each in enumerate(requests):
        (kept / str(number)).write_bytes(each)


class Plans(Target):
    instrumented = ("case/plan*.py", "case/gate.py", "case/freezing.py", "probes/injected/*.py")

    def __init__(self, root):
        from sleuth.codebase.repository import Repository
        from sleuth.workflows.case.folder import Folder

        super().__init__(root)
        (root / "shop.py").write_text(manual_block("python"))
        shutil.copy(TESTS / "samples" / "mocha-spec" / "repo" / "src" / "cart.js", root)
        shutil.copytree(JOURNALS, root / ".sleuth" / "cases")
        self.repository = Repository(root)
        self.cases = [Folder(name, self.repository).read() for name in ("coupon", "gold")]
        plan = manual_block("toml")
        more = (
            '[observations.a]\ntag = "rate"\nat = "shop.py:13"\nlevel = "warn"\ntext = "x"\nwhere = { used = 10 }\n',
            '[observations.b]\nset = { TZ = "UTC" }\noutcome = "passes"\n',
            '[observations.c]\nflag = "-O"\noutcome = "fails"\n',
            '[observations.d]\nat = "cart.js:2"\nwhen = "typeof items === \'object\'"\ncapture = ["items[0]?.price"]\n',
            '[hypotheses.H4]\nparent = "H2"\nmechanism = "m"\npresent = ["stale"]\nabsent = "rate_arrives"\n',
        )
        self.seeds = [text.encode() for text in (plan, f"```toml\n{plan}```\n", *more, *(plan + each for each in more))]

    def mutate(self, data, chance):
        if chance.random() < 0.6:
            with contextlib.suppress(ValueError, RecursionError, AttributeError):
                return as_toml(mutated_tree(tomllib.loads(data.decode()), chance, self.texts)).encode()
        return super().mutate(data, chance)

    def outcome(self, data):
        import msgspec

        from sleuth.case import freezing, gate
        from sleuth.case.entries import Code, Planned
        from sleuth.case.plan_file import read_plan
        from sleuth.failure.redaction import Redactor

        new, refusals = read_plan(data, "plan.toml", self.repository)
        case = self.cases[zlib.crc32(data) % 2]
        plan = freezing.joined(new, case, is_other_code=False)
        refusals += gate.refusals(
            plan, {row: each for row, each in case.hypotheses.items() if row not in plan.hypotheses}
        )
        refusals += freezing.unfit(plan, new, [], self.repository)
        if not all(each.can_be_skipped for each in refusals):
            return "refused"
        planned = freezing.frozen(plan, new, "plan.toml", Code(), self.repository, Redactor().redact)
        assert msgspec.convert(json.loads(json.dumps(msgspec.to_builtins(planned))), Planned) == planned
        return "frozen"


class Journals(Target):
    """A line without a hash is sealed into the chain, so that mutations get past it. One that has a hash keeps it."""

    instrumented = ("case/*.py", "case/memory/past.py", "render/case/*.py", "render/html/*.py")

    def __init__(self, root):
        from sleuth.codebase.repository import Repository

        super().__init__(root)
        (root / "shop.py").write_text(manual_block("python"))
        self.file = root / ".sleuth" / "cases" / "case.jsonl"
        self.repository = Repository(root)
        opening = ("case", "open", "today", "--repeat=1", "--repo", root, "--", sys.executable, "shop.py")
        subprocess.run([sys.executable, "-m", "sleuth", *opening], cwd=root, capture_output=True, check=True)
        today = self.file.parent.rename(root / ".today") / "today.jsonl"
        self.file.parent.mkdir()
        self.seeds = []
        for file in (today, *sorted(JOURNALS.glob("*.jsonl"))):
            content = file.read_bytes()
            lines = re.sub(rb',"previous":(null|"\w+"),"hash":"\w+"}\n', b"}\n", content).splitlines(keepends=True)
            self.seeds += [b"".join(lines[:end]) for end in range(1, len(lines) + 1)]
            self.seeds.append(b"head " + file.with_suffix(".head").read_bytes() + content)

    def mutate(self, data, chance):
        return mutated_records(data, chance, self.texts) or super().mutate(data, chance)

    def outcome(self, data):
        from sleuth.case.memory.past import past_of, skimmed
        from sleuth.render.case import analysis, session, spec, terminal
        from sleuth.render.html.case import render_case_html
        from sleuth.render.json import render_json
        from sleuth.render.view import View
        from sleuth.workflows.case.exhibits import exhibits_of
        from sleuth.workflows.case.folder import Folder, list_cases

        head, _, data = data[5:].partition(b"\n") if data.startswith(b"head ") else (b"", b"", data)
        self.file.with_suffix(".head").write_bytes(head)
        self.file.write_bytes(b"\n".join(sealed(data.split(b"\n"))))
        skimmed(self.file)
        terminal.render_cases(list_cases(self.repository), View())
        folder = Folder("case", self.repository)
        past_of(folder.read().entries)
        report = folder.report()
        texts = [
            render(report)
            for render in (analysis.render_analysis, analysis.render_pull_request, session.render_session)
        ]
        texts += [terminal.render_case(report, View(width=80)), terminal.render_case(report, View(full=True))]
        for text in (*texts, render_case_html(exhibits_of(folder), View())):
            assert "\x1b" not in text, "an escape sequence is shown"
        json.loads(render_json(report, spec=spec.spec_of(report)), parse_constant=no_json)
        return f"level {report.level}"


def no_json(constant):
    raise AssertionError(f"{constant} is not JSON")


def sealed(lines):
    previous = None
    for text in lines:
        with contextlib.suppress(ValueError, RecursionError):
            line = json.loads(text)
            if isinstance(line, dict) and "hash" not in line:
                line["previous"] = previous
                line["hash"] = hashlib.sha256(
                    json.dumps(line, sort_keys=True, separators=(",", ":")).encode()
                ).hexdigest()
                text = json.dumps(line, separators=(",", ":")).encode()
            previous = line["hash"] if isinstance(line, dict) else previous
        yield text


TARGETS = {"failures": Failures, "envelopes": Envelopes, "plans": Plans, "journals": Journals}

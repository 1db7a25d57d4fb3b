"""`sleuth boundary`: reading recordings, comparing them, and checking them against schemas."""

import base64
import gzip
import io
import json
import os
import shlex
import subprocess
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from preloaded import sleuth
from remote_servers import scripted
from support import require, shell, write

from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.render.boundary import render_boundary
from sleuth.render.view import View
from sleuth.techniques.boundary.contract import contract
from sleuth.triage.experiments import Setting, experiments
from sleuth.triage.handover import Handover
from sleuth.triage.model import FailureClass
from sleuth.workflows.boundary import boundary

JSON = {"Content-Type": "application/json"}
API = """
openapi: 3.0.3
servers: [{url: "https://shop.example/v1"}]
security: [{key: []}]
paths:
  /orders/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    put:
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
      responses: {200: {description: Saved}}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Shop}}
  schemas:
    Order:
      required: [id, user_id]
      properties:
        id: {type: integer, readOnly: true}
        note: {type: string, nullable: true}
        country: {enum: [NO, SE]}
        price: {multipleOf: 0.01}
        password: {minLength: 20}
        parent: {$ref: "#/components/schemas/Order"}
        lines: {items: {$ref: "parts/line.yaml"}}
"""


@pytest.fixture
def run(tmp_path):
    def compared(*contents, schema=None, entries=()):
        files = {
            str(at): each if isinstance(each, str | bytes) else json.dumps(each) for at, each in enumerate(contents)
        }
        write(tmp_path, files)
        names = [str(tmp_path / each) for each in files]
        return boundary(names, io.BytesIO(), schema=schema and str(tmp_path / schema), entries=entries)

    return compared


def entry(request, status=200, sent=None, answer=None, **headers):
    method, path = request.split()
    listed = [{"name": name.replace("_", "-"), "value": value} for name, value in (JSON | headers).items()]
    posted = {"postData": {"text": json.dumps(sent)}} if sent else {}
    content = {"mimeType": "application/json", "encoding": "base64", "text": packed(answer or {})}
    asked = {"method": method, "url": f"https://shop.example{path}", "headers": listed} | posted
    return {"request": asked, "response": {"status": status, "content": content}}


def packed(value):
    return base64.b64encode(json.dumps(value).encode()).decode()


def har(*entries, creator="Firefox"):
    return {"log": {"creator": {"name": creator}, "entries": list(entries)}}


def found(report):
    return [(each.kind, each.where) for each in report.differences if each.relevance in ("HIGH", "MEDIUM")]


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        (7, "7", "type"),
        (True, 1, "type"),
        (7, None, "null"),
        ("Ada", "undefined", "null"),
        (19.99, 1999, "unit"),
        (1700000000, 1700000005123, "unit"),
        (9007199254740993, 9007199254740992, "precision"),
        (19.99, 19, "precision"),
        ("Zoë", "ZoÃ«", "encoding"),
        ("a b", "a%20b", "encoding"),
        ({"a": 1}, '{"a": 1}', "encoding"),
        ("2026-03-01T10:00:00+02:00", "2026-03-01T10:00:00Z", "time-zone"),
        ("2026-03-01T10:00:00Z", "2026-03-01T10:00:00", "time-zone"),
        ("2026-03-01", "2026-01-03", "format"),
        ([1, 2], [2, 1], "order"),
        ([1, 2, 3], [2, 3], "length"),
        (3, 4, "value"),
    ],
)
def test_each_kind_of_changed_value(run, one, other, kind):
    assert found(run({"date": one}, {"date": other})) == [(kind, "date")]


def test_fields_are_renamed_moved_and_counted_over_a_list(run):
    one = {"user_id": 7, "city": "Oslo", "vat": 2, "lines": [{"sku": n, "qty": 1} for n in range(9)]}
    other = {"userId": 7, "address": {"city": "Oslo"}, "lines": [{"sku": n, "qty": "1"} for n in range(9)]}
    report = run(one, other)
    assert found(report) == [
        ("renamed", "user_id"),
        ("renamed", "address"),
        ("missing", "vat"),
        ("type", "lines[0].qty"),
    ]
    assert report.differences[-1].count == 9


def test_volatile_values_are_counted_and_do_not_matter(run):
    one, other = (
        har(entry(f"GET /orders/{n}", answer={"id": n, "created_at": f"2026-03-01T10:00:0{n}Z"}, traceparent=f"a{n}"))
        for n in (1, 2)
    )
    report = run(one, other)
    assert report.agrees and "4 more volatile values" in render_boundary(report, View())


def test_the_entry_that_fails_is_matched_or_chosen(run):
    works = [entry("GET /me"), entry("GET /logo.png"), entry("POST /orders", sent={"qty": 1})]
    fails = [entry("POST /orders", 422, {"qty": "1"}, {"error": "bad qty"}), entry("GET /me")]
    for report in (
        run(har(*works), har(*fails)),
        run(har(*works, *fails)),
        run(har(*works, *fails), entries=["3", "4xx"]),
    ):
        assert found(report) == [("status", "status"), ("type", "request body qty")] and "bad qty" in report.b.answer
    assert run(har(*works), har(*fails), entries=["GET /me"]).agrees
    assert "slash" in run(har(*works), har(entry("POST /orders/", 404), works[0])).differences[1].reason
    with pytest.raises(SleuthError, match="POST /orders"):
        run(har(*works), entries=["DELETE"])


def test_secrets_are_compared_and_never_shown(run):
    def login(status, secret, mail):
        sent = {"password": secret, "echo": f"was {secret}", "mail": mail}
        headers = {"Authorization": f"Bearer {secret}", "Cookie": f"sid={secret}x"}
        return har(entry(f"POST /in?api_key={secret}", status, sent, {"error": f"no {secret}"}, **headers))

    report = run(login(200, "opensesame", "ada@example.com"), login(401, "letmeinnow", "ada%40example.com"))
    assert sum(kind == "authentication" for kind, _ in found(report)) == 4
    assert not any(each in repr(report) for each in ("opensesame", "letmeinnow", "ada"))
    signed_in = har(entry("GET /me", Authorization="Bearer abc"))
    assert found(run(signed_in, har(entry("GET /me")))) == [("authentication", "request header authorization")]
    assert "Chrome" in run(signed_in, har(entry("GET /me"), creator="WebInspector")).notes[0]


def test_real_curl_output_and_the_suggested_command(tmp_path):
    require("curl")
    with scripted(lambda r: (200, {"id": 1}, JSON) if b'"1"' not in r.body else (502, b"<html>Down", JSON)) as (url, _):
        for name, body in (("works", '{"qty": 1}'), ("fails", '{"qty": "1"}')):
            line = shlex.join(["curl", "-q", "--noproxy", "*", "-v", "--json", body, f"{url}/orders"])
            shell(f"{{ echo {shlex.quote(line)}; {line}; }} > {name} 2>&1", tmp_path)
        handover = Handover(command=("curl", "--noproxy", "*", "-fsS", "-d", '"1"', url))
        for given_command, words in ((handover, "POST / → 502"), (None, "Usage: sleuth boundary")):
            setting = Setting(
                class_=FailureClass.INTEGRATION,
                repository=Repository(tmp_path),
                handover=given_command,
                timeline=GitTimeline(tmp_path, None),
                was_run=bool(given_command),
                has_failure=True,
                is_profiled=False,
                is_about_memory=False,
                depends_on_the_place=False,
                is_worth_comparing=False,
                unset_variable=None,
                stages=(),
            )
            assert words in shell(experiments(setting)[0].command, tmp_path).stdout
    done = sleuth("boundary", "works", "fails", "--json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert done.returncode == 1 and [each["kind"] for each in report["differences"][:2]] == ["status", "type"]
    assert [each["message"] for each in report["violations"]] == ["is HTML, but its content type says JSON"]


def test_http_2_against_raw_chunked_http_as_windows_saves_it(run):
    verbose = (
        "* SSL connection using TLSv1.3\n* [HTTP/2] [1] [:method: GET]\n> GET /a HTTP/2\r\n> Host: x\r\n> \r\n"
        '< HTTP/2 103 \r\n< \r\n< HTTP/2 200 \r\n< \r\n{ [5 bytes data]\n{"n": 1}* Connection #0 to host x\n'
    )
    raw = 'GET /a HTTP/1.1\nHost: x\n\nHTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n5\n{"n":\n5\n1000}\n0\n\n'
    assert found(run(gzip.compress(verbose.encode()), raw.replace("\n", "\r\n").encode("utf-16"))) == [
        ("unit", "response body n")
    ]


@pytest.mark.parametrize(
    "content", ["", "hello there", '{"a": ', "[" * 5000, b"\x89PNG\r\n", '{"log": {"entries": [{"request": 1}]}}']
)
def test_unusable_input_is_refused(run, content):
    with pytest.raises(SleuthError):
        run(content)


def test_openapi(run, tmp_path):
    write(tmp_path, {"api.yaml": API, "parts/line.yaml": "properties: {qty: {type: integer}}"})
    sound = {"user_id": 1, "note": None, "country": "NO", "price": 19.99, "parent": {"user_id": 2}}
    assert run(har(entry("PUT /v1/orders/7", sent=sound, X_Shop="k")), schema="api.yaml").agrees
    broken = {"userId": 1, "password": "opensesame", "lines": [{"qty": "1"}, {"qty": None}]}
    report = run(har(entry("PUT /v1/orders/x", 500, broken), entry("GET /v1/orders/7")), schema="api.yaml")
    fields = [f"request body {each}" for each in ("user_id", "password", "lines[0].qty")]
    assert [each.where for each in report.violations] == ["request", "path id", *fields, "status", "method"]
    assert (report.violations[4].rule, report.violations[4].count) == ("parts/line.yaml#/properties/qty", 2)
    assert "there is userId" in repr(report) and "opensesame" not in repr(report)
    assert run(sound | {"id": 1, "parent": {}}, schema="api.yaml#Order").violations[0].where == "parent.id"


@pytest.mark.parametrize(
    "head",
    [
        "openapi: 3.1.0\npaths: {/a: {get: {responses: {2XX: {content: {application/json: {schema: S}}}}}}}",
        "swagger: '2.0'\npaths: {/a: {get: {responses: {200: {schema: S}}}}}",
    ],
)
def test_other_versions(run, tmp_path, head):
    write(tmp_path, {"api.yaml": head.replace("S}", "{properties: {n: {type: [integer, 'null']}}}}")})
    one, other = (har(entry("GET /a", answer={"n": each})) for each in (None, "1"))
    assert [(each.sides, each.where) for each in run(one, other, schema="api.yaml").violations] == [
        (("B",), "response body n")
    ]


def test_references_stay_in_the_folder_and_may_be_circular(run, tmp_path):
    with scripted(lambda _: (200, {"type": "string"})) as (url, requests):
        targets = [f"{url}/s.json", "../outside.json", (tmp_path / "outside.json").as_uri(), "#"]
        schema = json.dumps({"allOf": [{"$ref": each} for each in targets]})
        write(tmp_path, {"in/s.json": schema, "outside.json": '{"type": "string"}'})
        report = run({}, schema="in/s.json")
    assert (requests, report.violations) == ([], ()) and "part of the schema" in report.summary


def test_schemas_without_end_are_refused(run, tmp_path, monkeypatch):
    aliases = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    doubling = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)} | {"40": {}}
    monkeypatch.setattr(contract, "MOST_SECONDS", 0.3)
    for text, words in [
        (aliases, "aliases"),
        ("a: &a [*a]", "own anchor"),
        ("name: not a schema", "demands nothing"),
        (json.dumps({"$ref": "#/$defs/0", "$defs": doubling}), "multiplies|took over"),
        ("items: {pattern: '^(a+)+$'}", "took over"),
    ]:
        write(tmp_path, {"s.yaml": text})
        with pytest.raises(SleuthError, match=words):
            run(["a" * 60 + "!"], schema="s.yaml")


SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=6)
)
TREES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["id", "a", "A", "at", "token"]), inner),
    max_leaves=6,
)


@given(one=TREES, other=TREES)
def test_any_two_documents_fit_a_screen_and_only_unequal_ones_differ(run, one, other):
    report = run([one], [other])
    assert report.differences or one == other
    assert not run([one], [one]).differences
    assert len(render_boundary(report, View(width=80)).splitlines()) < 24


def test_playwright_s_bodies_are_found_in_its_archive_or_beside_it_and_never_taken_for_empty(run, tmp_path):
    good, bad, name = har(entry("POST /orders", sent={"qty": 2})), entry("POST /orders"), "c5" * 20 + ".json"
    bad["request"] |= {"bodySize": -1, "postData": {"mimeType": "application/json", "text": "", "params": []}}
    omitted = run(good, har(bad))
    assert (found(omitted), omitted.notes[0].endswith("Save the HAR with its content.")) == ([], True)
    bad["request"]["postData"]["_file"] = name
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.writestr(name, '{"qty": "2"}')
        files.writestr("har.har", json.dumps(har(bad)))
    assert found(run(good, archive.getvalue())) == [("type", "request body qty")]
    write(tmp_path, {name: '{"qty": null}', "other.json": '{"qty": null}'})
    assert found(run(good, har(bad))) == [("null", "request body qty")]
    bad["request"]["postData"]["_file"] = "other.json"
    assert found(run(good, har(bad))) == []


def test_curl_s_other_ways_to_record(run):
    def recorded(*options):
        command = [require("curl"), "-s", "--noproxy", "*", *options, url]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True).stdout

    with scripted(lambda _: (200, {"total": 5}, JSON)) as (url, _):
        plain, echoed, lossy = recorded("-v"), recorded("-iv"), recorded("--trace-ascii", "-")
        dump = ("-o", os.devnull, "--trace", "-", "-H", "Content-Type: application/json", "-d")
        dumps = [recorded(*dump, body) for body in ('{\n"name": "Zoë"}', '{"name": "ZoÃ«"}')]
    assert run(plain, echoed).agrees
    assert found(run(*dumps)) == [("encoding", "request body name")]
    assert run(dumps[0], dumps[0].replace(b"\n", b"  \n")).agrees
    assert run(f"curl {url}/a").a.exchange == "GET /a"
    with pytest.raises(SleuthError, match="holds no HTTP exchange"):
        run("=> Send header, 154 bytes (0x")
    with pytest.raises(SleuthError, match="trace-ascii"):
        run(lossy)

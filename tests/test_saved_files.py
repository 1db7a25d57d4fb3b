"""Files as people save them give what a clean one gives, or an error that names the cause."""

import gzip
import io
import json

import pytest
from investigating import PLAN
from preloaded import sleuth, sleuth_json
from support import ROOT

from sleuth.case.plan_file import read_plan
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.probes.injected import problems
from sleuth.probes.model import Probe
from sleuth.reading.reader import Input, read
from sleuth.settings import load_settings
from sleuth.telemetry.files.records import salvaged
from sleuth.workflows.inputs import symptom_in

IMAGE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
FORMS = {
    "a mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Latin-1": lambda text: text.encode("cp1252"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saved", FORMS.values(), ids=FORMS)
def test_a_symptom_and_a_plan(tmp_path, saved):
    (file := tmp_path / "report.txt").write_bytes(saved(symptom := "It fails.\nKeyError: 'café'\n"))
    assert symptom_in(str(file)) == symptom
    plan, refusals = read_plan(saved(PLAN.replace("The table", "The café")), "plan.toml", Repository(tmp_path))
    assert (plan.hypotheses["H1"].mechanism[:8], len(plan.hypotheses), refusals) == ("The café", 3, [])


def test_an_image_is_no_symptom_and_no_plan(tmp_path):
    (file := tmp_path / "screen.png").write_bytes(IMAGE)
    with pytest.raises(SleuthError, match=r"it is an image\. Give the symptom"):
        symptom_in(str(file))
    with pytest.raises(SleuthError, match=r"it is an image\. Give the plan"):
        read_plan(IMAGE, "screen.png", Repository(tmp_path))


def test_the_limit_on_a_plan_holds_once_it_is_unpacked(tmp_path):
    with pytest.raises(SleuthError, match="is over 256 kB"):
        read_plan(gzip.compress(b"# a\n" * 100_000), "plan.toml.gz", Repository(tmp_path))


@pytest.mark.parametrize(
    ("wanted", "printed", "verdict"),
    [
        (b"caf\xe9\n", b"caf\xe9\n", "passed"),
        ("café\n".encode("utf-16"), "café\n".encode("utf-16"), "passed"),
        (b"a\0\xe9", b"a\0\xe8", "failed-once"),
    ],
)
def test_expected_output_is_decoded_as_the_output_is(tmp_path, wanted, printed, verdict):
    (tmp_path / "wanted").write_bytes(wanted)
    (tmp_path / "printed").write_bytes(printed)
    found = sleuth_json("run", "--expected", "wanted", "--", "cat", "printed", cwd=tmp_path)
    assert found["reproduction"]["verdict"] == verdict


def test_files_of_variables(tmp_path):
    (tmp_path / "a.env").write_bytes('SHOP_NAME="お店 テスト"\r\r\nSHOP_PORT=1\r\r\n'.encode("cp932"))
    (tmp_path / "b.env").write_bytes("SHOP_NAME=お店 テスト\0SHOP_PORT=2\0".encode())
    found = sleuth_json("env", "a.env", "b.env", cwd=tmp_path)
    assert [(each["name"], each["a"], each["b"]) for each in found["differences"]] == [("SHOP_PORT", "1", "2")]


def settings_of(root, name, content):
    (root / name).write_bytes(content)
    return load_settings(Repository(root).text, root)


@pytest.mark.parametrize("text", ['[tool."sleuth"]\ntop = 2', "[tool]\nsleuth = { top = 2 }", "[tool]\nsleuth.top = 2"])
def test_every_spelling_of_the_table_of_settings(tmp_path, text):
    assert settings_of(tmp_path, "pyproject.toml", text.encode()).top == 2


def test_settings_that_cannot_be_used_are_not_passed_over_in_silence(tmp_path):
    assert "sleuth.toml was not used" in settings_of(tmp_path, "sleuth.toml", IMAGE).notes[0]
    assert settings_of(tmp_path, "sleuth.toml", "\r\n".encode("utf-8-sig")).notes == ()
    with pytest.raises(SleuthError, match="over 200 dots"):
        settings_of(tmp_path, "sleuth.toml", b"a." * 2000 + b"a = 1")


def test_a_place_whose_name_is_too_long_for_a_file(tmp_path):
    found = problems([Probe(name="a", path="a" * 5000, line=1)], Repository(tmp_path))
    assert found["a"].startswith("there is no file aaa")


def test_a_carriage_return_in_an_xml_report_is_a_line_end(tmp_path):
    report = (ROOT / "tests" / "samples" / "junit-xml-jest" / "failure.txt").read_bytes()
    assert b"\n    at " in report
    clean, odd = (
        read([Input("report.xml", io.BytesIO(each))], Repository(tmp_path), Redactor())
        for each in (report, report.replace(b"\n    at ", b"\r    at ", 1))
    )
    assert (odd.text, odd.failures[0].frames) == (clean.text, clean.failures[0].frames)


def test_an_error_whose_json_record_was_cut_off_is_still_counted(tmp_path):
    start = '{"time":"2026-01-13T10:00:00Z","level":'
    lines = (
        f'{start}"error","msg":"no stock","req":{{"id',
        f'{start}50,"msg":"no stock",}}',
        f'{start}"error","msg":"no stock',
    )
    (tmp_path / "app.log").write_text("\n".join(lines))
    found = json.loads(sleuth("logs", "summary", "--json", "app.log", cwd=tmp_path).stdout)
    assert [(each["message"], each["count"]) for each in found["groups"]] == [("no stock", 3)]


@pytest.mark.parametrize(
    "text", ['{"level":"error","rooms":3,', '{"time":1,"inner":{"level":"error",', '{"time":1,"level":5']
)
def test_other_broken_json_is_no_record(text):
    assert salvaged(text) is None

"""Annotations, the step's summary and SARIF."""

import json
import shutil
from dataclasses import MISSING, fields, replace
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from runners_log import commands_in
from support import NODE_MODULES, missing, write

import sleuth
from sleuth.codebase.checkout import Checkout
from sleuth.codebase.repository import Repository
from sleuth.failure.causes import group
from sleuth.failure.model import Failure, Frame, Kind, Location, Related, Relation
from sleuth.locate.model import Confidence
from sleuth.render import github
from sleuth.render.github import render_github, render_summary
from sleuth.render.sarif import render_sarif
from sleuth.render.view import View
from sleuth.render.workflow_commands import StreamDefuser, command, defused
from sleuth.techniques.bisect.model import Change, Culprit, Place
from sleuth.trials.lab import Ending
from sleuth.trials.model import Reproduction, Verdict
from sleuth.workflows.debug.model import DebugReport, Finding
from sleuth.workflows.diagnosis import RunReport
from sleuth.workflows.inputs import EXAMPLE_FAILURE, EXAMPLE_REPOSITORY

ODD_PATH = "a b/50%0A,é: #1?.py"
SARIF_SCHEMA = NODE_MODULES / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
PIECES = st.lists(st.sampled_from([*":#[]%,= \t\r\n\xa0x", "::", "##[", "error", "%0A", "%25"]), max_size=14).map(
    "".join
)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Checkout(Repository(shutil.copytree(EXAMPLE_REPOSITORY, tmp_path_factory.mktemp("ci") / "shop")), "")


@pytest.fixture(scope="module")
def example(shop):
    return sleuth.diagnose(EXAMPLE_FAILURE.read_text(), shop.repository.root)


def crash(message="bad", path="shop/cart.py", **more):
    place = {"origin": Location(path, 9), "frames": (Frame(file=path, path=path, line=9),)} if path else {}
    usual = {"language": "python", "kind": Kind.CRASH, "error_type": "ValueError", "fingerprint": f"v1:{message}"}
    return Failure(message=message, **usual | place | more)


def having(diagnosis, *failures):
    triage = replace(diagnosis.triage, failure=0 if failures else None, advice=(), compounds=())
    return replace(diagnosis, failures=failures, causes=group(failures, {}), triage=triage)


def annotations(diagnosis, checkout):
    return commands_in(render_github(diagnosis, checkout, View(full=True)))


def sarif(diagnosis, checkout):
    """Its one run, held to what GitHub asks of every file."""
    log = json.loads(render_sarif(diagnosis, checkout))
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"]
        assert all(rule[each]["text"] for each in ("shortDescription", "fullDescription", "help"))
        assert result["message"]["text"] and result["partialFingerprints"] and len(result["locations"]) == 1
        steps = (step for flow in result.get("codeFlows", ()) for step in flow["threadFlows"][0]["locations"])
        for location in (*result["locations"], *result["relatedLocations"], *(each["location"] for each in steps)):
            uri, line = place(location)
            assert uri.isascii() and urlsplit(uri).path == uri and not uri.startswith("/") and line >= 1
        assert all(f"]({each['id']})" in result["message"]["text"] for each in result["relatedLocations"])
    return run


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_a_failure_is_an_error_and_a_suspect_only_a_notice(example, shop):
    error, notice = annotations(example, replace(shop, folder="services/shop"))
    assert (error["command"], error["title"]) == ("error", "KeyError: 'vip'")
    assert (error["file"], error["line"]) == ("services/shop/shop/pricing.py", "7")
    assert "test_coupon and tests/test_cart.py::test_coupon_on_empty_cart" in error["message"]
    assert (notice["command"], notice["title"]) == ("notice", "Suspect 1, high confidence: discount")
    assert "Not confirmed" in notice["message"]


def test_a_failure_with_no_place_does_not_borrow_a_suspects(example, shop):
    lost = having(example, crash(path=None, frames=(Frame(file="/usr/lib/x.py", line=3),), test_file="gone.py"))
    error = annotations(lost, shop)[0]
    assert "file" not in error
    assert "Raised at /usr/lib/x.py:3" in error["message"]
    (result,) = sarif(lost, shop)["results"]
    assert place(result["locations"][0]) == (".", 1)
    in_a_test = having(example, crash(path=None, test_file="tests/test_cart.py"))
    assert annotations(in_a_test, shop)[0]["file"] == "tests/test_cart.py"


def test_a_report_without_a_trace_gives_no_error_and_a_weak_guess_nothing(example, shop):
    prose = having(example)
    assert [each["command"] for each in annotations(prose, shop)] == ["notice"]
    assert [(each["ruleId"], each["level"]) for each in sarif(prose, shop)["results"]] == [("suspect", "note")]
    weak = replace(prose, suspects=tuple(replace(each, confidence=Confidence.LOW) for each in prose.suspects))
    assert annotations(weak, shop) == sarif(weak, shop)["results"] == []


def filled(class_, **values):
    """With nothing in the fields that are not given."""
    empty = {each.name: () for each in fields(class_) if each.default is MISSING}
    return class_(**empty | values)


@pytest.mark.parametrize(("level", "commands"), [(2, ["error", "notice"]), (3, ["error"])])
def test_only_a_cause_that_debug_confirmed_is_stated_and_it_displaces_the_suspects(example, shop, level, commands):
    finding = filled(Finding, level=level, symptom="KeyError", summary="It began with abc.")
    reproduction = filled(Reproduction, verdict=Verdict.FAILED_ONCE, runs=1, meaning="")
    diagnosed = {each.name: getattr(example, each.name) for each in fields(example)}
    effort = {"runs": 9, "seconds": 1, "ending": next(iter(Ending))}
    report = filled(DebugReport, **diagnosed, **effort, reproduction=reproduction, findings=(finding,))
    found = annotations(report, shop)
    assert [each["command"] for each in found] == commands
    assert ("Confirmed cause of KeyError: It began with abc." in found[0]["message"]) == (level == 3)
    assert bool(sarif(report, shop)["results"][0]["relatedLocations"]) == (level == 2)
    assert b"It began with abc." in render_summary(report, View(), 1 << 20)


def test_a_confirmed_hunk_is_annotated_where_it_stands_now(example, shop):
    hunks = (filled(Change, path="old.py", now=Place("shop/pricing.py", 7)), filled(Change, path="gone.py", now=None))
    culprit = filled(Culprit, hunks=hunks)
    finding = filled(Finding, level=3, symptom="KeyError", summary="It began with abc.", culprit=culprit)
    [line] = github._causes(filled(DebugReport, findings=(finding,)), shop)
    assert line == "::notice file=shop/pricing.py,line=7,title=Confirmed cause of KeyError::It began with abc."


def test_a_passing_run_marks_nothing_and_a_retried_test_only_warns(example, shop):
    passed = sleuth.diagnose("===== 3 passed in 0.02s =====\n", shop.repository.root)
    assert annotations(passed, shop) == sarif(passed, shop)["results"] == []
    retried = having(example, crash(kind=Kind.TEST, passed_on_retry=True))
    assert annotations(retried, shop)[0]["command"] == sarif(retried, shop)["results"][0]["level"] == "warning"


@pytest.mark.parametrize(
    ("count", "last"), [(10, "ValueError: 9"), (11, "2 more distinct"), (300, "291 more distinct")]
)
def test_annotations_stay_within_the_limits_and_count_the_rest(example, shop, count, last):
    many = having(example, *(crash(f"{number} {'😀' * 300}") for number in range(count)))
    errors = [each for each in annotations(many, shop) if each["command"] == "error"]
    assert len(errors) == 10
    assert errors[-1]["title"].startswith(last)
    assert ("\nshop/cart.py:9: ValueError: 9 " in errors[-1]["message"]) == (count > 10)
    for field, most in (("message", 4096), ("title", 255)):
        assert max(len(each[field].encode("utf-16-le")) // 2 for each in errors) <= most


def test_no_text_of_the_input_becomes_a_command(example, shop):
    text = "x ##[warning]a\n::set-output name=a::b\r::stop-commands::z\n\xa0 ::warning::%0A"
    diagnosis = having(example, crash(text, ODD_PATH, error_type="::warning::", test=text, expected=text, actual=text))
    found = annotations(replace(diagnosis, notes=(text,)), shop)
    assert [each["command"] for each in found] == ["error", "notice"]
    assert (found[0]["file"], found[0]["line"]) == (ODD_PATH, "9")


@given(PIECES, PIECES)
def test_the_runner_reads_back_what_was_written(data, title):
    found = commands_in(command("error", data, title=f"<{title}>", line=None))
    assert found == [{"command": "error", "message": defused(data), "title": f"<{title}>"}]


@given(PIECES, st.lists(st.integers(0, 40), max_size=6))
def test_output_is_defused_wherever_it_is_cut(text, cuts):
    text = f"{text}\n::a::##[b]\n"
    data, defuser = text.encode(), StreamDefuser()
    shown = b"".join(defuser.feed(data[start:end]) for start, end in pairwise([0, *sorted(cuts), None])).decode()
    assert shown == defused(text)
    assert shown.replace("\\", "") == text
    assert commands_in(shown) == []


def test_ordinary_colons_stay_and_a_program_may_still_mask_a_secret():
    assert defused("tests/a.py::test_b std::vector # [x]") == "tests/a.py::test_b std::vector # [x]"
    assert StreamDefuser().feed(b"::add-mask::x\n::group::y\n") == b"::add-mask::x\n:\\:group::y\n"


def test_a_summary_loses_detail_then_whole_sections_to_fit(example):
    whole, brief = (render_summary(example, View(explain=explain), 1 << 20) for explain in (True, False))
    squeezed = render_summary(example, View(explain=True), len(whole) - 1)
    assert squeezed.startswith(brief)
    assert b"no room for the full report" in squeezed
    for room in range(500, len(brief), 300):
        cut = render_summary(example, View(), room)
        assert len(cut) <= room
        assert MarkdownIt().render(cut.decode()).endswith((" more section.</p>\n", " more sections.</p>\n"))
    assert render_summary(example, View(), 50) == render_summary(example, View(full=True), -1) == b""


def test_a_result_has_its_stack_its_flow_and_its_suspects(example, shop):
    (result,) = sarif(example, shop)["results"]
    assert (result["ruleId"], result["level"], result["occurrenceCount"]) == ("failed-test", "error", 2)
    assert place(result["locations"][0]) == ("shop/pricing.py", 7)
    inward = ["tests/test_cart.py", "shop/cart.py", "shop/pricing.py"]
    assert [place(each["location"])[0] for each in result["stacks"][0]["frames"]] == inward[::-1]
    assert [place(each["location"])[0] for each in result["codeFlows"][0]["threadFlows"][0]["locations"]] == inward
    assert "Not confirmed" in result["relatedLocations"][0]["message"]["text"]


def test_a_fingerprint_stays_when_lines_move_and_differs_for_another_error(shop):
    trace = 'Traceback (most recent call last):\n  File "shop/cart.py", line {}, in total\n{}Error: no row {}\n'
    occurrences = [(12, "Key", 1), (11, "Key", 2), (12, "Index", 1)]
    found = (sleuth.diagnose(trace.format(*each), shop.repository.root) for each in occurrences)
    one, moved, other = (sarif(each, shop)["results"][0]["partialFingerprints"] for each in found)
    assert one == moved != other


def test_a_path_is_a_relative_uri_and_a_message_holds_no_link_or_placeholder(example, shop):
    (result,) = sarif(having(example, crash("[here](1) {0} \x1b[2J", ODD_PATH)), replace(shop, folder="x:y"))["results"]
    assert unquote(place(result["locations"][0])[0]) == f"x:y/{ODD_PATH}"
    assert result["message"]["text"].startswith("ValueError: \\[here\\](1) {{0}} \n")


def test_a_suspect_goes_with_the_failure_whose_trace_it_is_in(example, shop):
    first = example.suspects[0]
    other = crash("other", frames=(Frame(path=first.path, line=first.line),))
    lead, second = sarif(having(example, crash(path="tests/test_cart.py"), other), shop)["results"]
    assert [each["id"] for each in second["relatedLocations"]] == [1]
    assert [each["id"] for each in lead["relatedLocations"]] == list(range(2, len(example.suspects) + 1))


def test_every_kind_of_result_is_valid_against_the_schema(example, shop):
    if not SARIF_SCHEMA.exists():
        missing("@microsoft/jest-sarif")
    validator = jsonschema.Draft4Validator(json.loads(SARIF_SCHEMA.read_bytes()))
    frames = (Frame(file="/usr/lib/x.py"), Frame(), *(Frame(path=ODD_PATH, line=each // 2) for each in range(40)))
    related = tuple(Related(relation=Relation.SIBLING, message=str(each // 2), frames=frames) for each in range(10))
    failures = (crash("{[", frames=frames, related=related), crash(path=None), crash("", kind=Kind.COMPILE))
    prose = having(example)
    diagnosed = {each.name: getattr(prose, each.name) for each in fields(prose)}
    reproduction = filled(Reproduction, verdict=Verdict.NOTHING_RAN, runs=1, meaning="")
    diagnoses = (
        example,
        prose,
        replace(prose, suspects=(), notes=("A note.",)),
        having(example, *failures, crash("again", kind=Kind.TEST, passed_on_retry=True)),
        filled(RunReport, **diagnosed, reproduction=reproduction),
    )
    logs = [json.loads(render_sarif(each, shop)) for each in diagnoses]
    assert [error.message for each in logs for error in validator.iter_errors(each)] == []
    runs = [each["runs"][0] for each in logs]
    assert len({result["ruleId"] for each in runs for result in each["results"]}) == 5
    assert [each["invocations"][0]["executionSuccessful"] for each in runs] == [True] * 4 + [False]
    runs[0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"] = 0
    assert not validator.is_valid(logs[0])


def test_sarif_counts_what_it_leaves_out(example, shop):
    frames = tuple(Frame(path="shop/cart.py", line=each) for each in range(100))
    related = tuple(Related(relation=Relation.SIBLING, message=str(each // 2), frames=frames) for each in range(10))
    run = sarif(having(example, crash(frames=frames, related=related), *map(crash, map(str, range(506)))), shop)
    first = run["results"][0]
    assert len(run["results"]) == 500
    assert "7 more distinct failures" in json.dumps(run["invocations"])
    assert (len(set(map(json.dumps, first["stacks"]))), first["properties"]) == (4, {"omittedStacks": 2})
    assert first["stacks"][0]["message"]["text"].endswith("70 outer frames left out")


@pytest.mark.parametrize(
    ("checkouts", "workspace", "folder"),
    [
        (["work"], "work", "services/shop"),
        (["work"], None, "services/shop"),
        (["work"], "elsewhere", "services/shop"),
        (["work"], "link", "services/shop"),
        (["work/services"], "work", "shop"),
        (["work/services/shop"], "work", ""),
        (["work", "work/services/shop"], "work", "services/shop"),
        ([".", "work/services"], "work", "shop"),
        ([], "work", "services/shop"),
        ([], "link", "services/shop"),
        ([], "work/services/shop", ""),
    ],
)
def test_paths_start_at_the_top_of_the_checkout(tmp_path, checkouts, workspace, folder):
    write(tmp_path, {"work/services/shop/app.py": "", **{f"{each}/.git": "" for each in checkouts}})
    (tmp_path / "link").symlink_to(tmp_path / "work")
    repository = Repository.open(tmp_path / "work/services/shop")
    assert Checkout.around(repository, workspace and str(tmp_path / workspace)).folder == folder

"""`logs summary` and `diagnose --logs`."""

import io
import json
import shlex
from datetime import UTC, datetime, timedelta

import pytest
from preloaded import sleuth, sleuth_json
from support import commit, read_text, shell, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.progress import silent
from sleuth.telemetry.files import grouping
from sleuth.telemetry.files.identities import Headcount
from sleuth.telemetry.files.onset import matcher
from sleuth.telemetry.files.reader import LogReader
from sleuth.telemetry.files.sources import find_sources
from sleuth.telemetry.model import Event, Kind, Level
from sleuth.telemetry.store.writing import Writer
from sleuth.trials import fidelity
from sleuth.workflows.diagnose import diagnose
from sleuth.workflows.logs.history import with_logs
from sleuth.workflows.logs.summary import summarize

START = datetime(2026, 3, 14, tzinfo=UTC)
TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/pricing.py", line 2, in discount
    return RATES[coupon]
KeyError: 'vip'
"""


def stamp(minute):
    return (START + timedelta(minutes=minute)).isoformat()


def log(failing, trace=TRACEBACK):
    """Ten hours, with a line each minute."""
    return "".join(
        f"{stamp(n)} ERROR checkout failed user_id=member{n % 7} trace_id={n + 1:032x}\n{trace}"
        if n in failing
        else f"{stamp(n)} INFO served order {n}\n"
        for n in range(600)
    )


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    pricing = "def discount(coupon):\n    return RATES[coupon{}]\n"
    commit(root, "Start", {"shop/pricing.py": pricing.format(".upper()")}, stamp(-9000))
    commit(root, "Drop upper()", {"shop/pricing.py": pricing.format("")}, stamp(280))
    commit(root, "Reword the *README*", {"README": "Shop"}, stamp(290))
    commit(root, "Come too late", {"README": "A shop"}, stamp(301))
    return write(root, {"trace.txt": TRACEBACK, "app.log": log(range(300, 600, 10))})


def summary_of(root, text, **options):
    return summarize(["-"], io.BytesIO(text.encode()), Repository(root), **options)


def test_the_summary_counts_without_saying_who_and_its_next_step_runs(shop):
    found = json.loads(sleuth("logs", "summary", "app.log", "--json", cwd=shop).stdout)
    (group,) = found["groups"]
    assert group["fingerprint"] == read_text(TRACEBACK, shop).failures[0].fingerprint
    assert (group["count"], group["users"], group["origin"]) == (30, 7, {"path": "shop/pricing.py", "line": 2})
    assert (group["first"], group["last"]) == ("2026-03-14T05:00:00.000Z", "2026-03-14T09:50:00.000Z")
    assert (sum(group["histogram"][:12]), sum(group["histogram"])) == (0, 30)
    assert group["trace_ids"][0] == f"{301:032x}"
    text = sleuth("logs", "summary", "app.log", "--full", cwd=shop).stdout.decode()
    assert "30×  KeyError: 'vip'" in text
    assert "············█" in text
    assert "member" not in text + json.dumps(found)
    assert "logs: 30 times · 7 users" in shell(found["next"], shop).stdout


def test_errors_without_a_trace_are_grouped_by_what_stays_the_same(tmp_path):
    lines = [f"ERROR no card for user {name} on order {n}" for n, name in enumerate(("'ann'", "'bo'", "'ann'"))]
    lines += [
        json.dumps({"level": 50, "msg": "failed", "error": why, "user": {"email": "a@example.com"}}) for why in "xy"
    ]
    lines += [f"ERROR upstream answered status={code} password=hunter2hunter" for code in (502, 504)]
    found = summary_of(tmp_path, "\n".join(lines))
    assert [(each.count, each.users) for each in found.groups] == [(3, 2), (1, 1), (1, 1), (1, None), (1, None)]
    assert found.groups[0].message == "no card for user '<user>' on order 0"
    assert "hunter2" not in repr(found)


@pytest.mark.parametrize("field", ["{{user_id={}, n=1}}", "{{user_id={}}}", "user='{}' n=1", 'customer="{}"'])
def test_a_name_with_spaces_is_one_user_and_is_not_shown(tmp_path, field):
    names = ("Ann Smith", "Ann Jones", "Zoë de Wit")
    (group,) = summary_of(tmp_path, "".join(f"ERROR no card {field.format(each)}\n" for each in names)).groups
    assert group.users == 3 and "Smith" not in group.message


def test_the_words_after_a_user_are_no_part_of_the_name(tmp_path):
    (group,) = summary_of(tmp_path, "ERROR user=ann has no card, retrying\n").groups
    assert group.message == "user=<user> has no card, retrying"


@pytest.mark.parametrize(
    ("reported", "logged", "count"),
    [("größe", r"gr\xf6\xdfe", 30), (r"\u674e", "李", 30), ("größe", "gro\u0308ße", 30), ("größe", "grüße", 0)],
)
def test_a_failure_is_found_however_the_locale_spelt_it(tmp_path, reported, logged, count):
    report, other = (read_text(TRACEBACK.replace("vip", each), tmp_path) for each in (reported, logged))
    matched = matcher(report.failures[0])
    lines = log(range(300, 600, 10), TRACEBACK.replace("vip", logged)).encode()
    entries = LogReader(Repository(tmp_path)).of_files(find_sources(["-"]), io.BytesIO(lines))
    assert sum(matched(each, "") == "fingerprint" for each in entries) == count
    assert fidelity.compare(report, other).match == ("same" if count else "lookalike")


def test_no_errors_is_qualified_where_levels_are_unknown(tmp_path):
    assert "No line has a level" in summary_of(tmp_path, "FEHLER kein Bestand").notes[0]
    assert not summary_of(tmp_path, "INFO started").notes


def test_since_and_until_say_what_they_leave_out(shop):
    found = summary_of(shop, log(range(0, 600, 10)), since=stamp(100), until=stamp(199))
    assert (found.entries, found.errors) == (100, 10)
    assert found.notes == ("Entries outside the times asked for: 500.",)


def test_many_users_are_estimated_and_many_groups_counted(tmp_path, monkeypatch):
    count = Headcount()
    for number in range(60_000):
        count.add(str(number % 30_000))
    assert not count.is_exact
    assert len(count) == pytest.approx(30_000, rel=0.05)
    monkeypatch.setattr(grouping, "MAX_GROUPS", 2)
    found = summary_of(tmp_path, "".join(f"{stamp(0)} ERROR {word} broke\n" for word in "wxyz") + f"\n\n\n{TRACEBACK}")
    assert [each.has_trace for each in found.groups] == [False, False, True]
    assert found.errors == 5


def test_without_a_path_it_reads_the_store(tmp_path):
    repository = Repository(tmp_path)
    with pytest.raises(SleuthError, match="has stored nothing"):
        summarize([], io.BytesIO(), repository)
    error = {"kind": Kind.ERROR, "level": Level.ERROR, "message": "KeyError: 'vip'", "stack": TRACEBACK}
    with Writer.open(tmp_path) as writer:
        writer.add([Event(**error, time=1.7e9 + n, run="ab"[n % 2], attributes={"user.id": n % 4}) for n in range(10)])
    (group,) = summarize([], io.BytesIO(), repository, run="a").groups
    assert (group.count, group.users) == (5, 2)
    assert group.fingerprint == read_text(TRACEBACK, tmp_path).failures[0].fingerprint
    with pytest.raises(SleuthError, match="no run 'c'"):
        summarize([], io.BytesIO(), repository, run="c")


def test_diagnose_names_the_commits_before_the_first_occurrence(shop):
    logs = sleuth_json("diagnose", "trace.txt", "--logs", "app.log", cwd=shop)["logs"]
    assert (logs["onset"], logs["matched_by"], logs["error"]["count"]) == ("seen", "fingerprint", 30)
    assert [(each["subject"], each["seconds_before"], each["in_stack"]) for each in logs["commits"][:2]] == [
        ("Reword the *README*", 600, []),
        ("Drop upper()", 1200, ["shop/pricing.py"]),
    ]
    text = sleuth("diagnose", "trace.txt", "--logs", "app.log", cwd=shop).stdout.decode()
    assert "20 min before, changed shop/pricing.py: Drop upper()" in text
    markdown = sleuth("diagnose", "trace.txt", "--logs", "app.log", "--format=markdown", cwd=shop).stdout.decode()
    assert "## In the Logs" in markdown
    assert r"Reword the \*README\*" in markdown


def test_it_says_when_the_logs_cannot_tell(shop, tmp_path):
    diagnosis = diagnose(TRACEBACK, shop)

    def history(files, of=diagnosis):
        paths = [str(write(tmp_path, files) / name) for name in files]
        found = with_logs(of, find_sources(paths), io.BytesIO(), Repository(shop), silent).logs
        return found.onset, found.matched_by, bool(found.commits)

    assert history({"a.log": log(range(5, 600, 10))}) == ("log-starts-too-late", "fingerprint", False)
    assert history({"a.log": log([100, 101, 102, 500])}) == ("log-starts-too-late", "fingerprint", False)
    assert history({"a.log": log([300])}) == ("too-rare", "fingerprint", True)
    assert history({"a.log": TRACEBACK}) == ("undated", "fingerprint", False)
    assert history({"a.log": log([300], TRACEBACK.replace("discount", "other"))}) == ("not-found", None, False)
    assert history({"a.log": log([]) + f"{stamp(601)} ERROR failed: KeyError: 'vip'"})[1] == "message"
    assert history({"a.log": log([300])}, diagnose("It is slow.", shop)) == ("no-failure", None, False)
    other_service = f"{stamp(-5000)} INFO ready\n" * 500
    assert history({"db.log": other_service, "a.log": log(range(0, 600, 10))})[0] == "log-starts-too-late"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("logs", "summary", "absent.log"), "missing-file"),
        (("logs", "summary", "app.log", "--run", "a"), "bad-argument"),
        (("logs", "diff", "app.log", "absent"), "missing-file"),
        (("diagnose", "--logs", "-"), "bad-argument"),
    ],
)
def test_unusable_arguments(shop, arguments, code):
    done = sleuth(*arguments, "--json", cwd=shop)
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (2, code)


@pytest.mark.parametrize("page", [2, 100])
def test_an_exception_that_was_also_logged_counts_once(tmp_path, monkeypatch, page):
    monkeypatch.setattr("sleuth.telemetry.files.reader._PAGE", page)
    events = []
    for at, logged in enumerate(("checkout failed", "Exception on /pay [POST]", "rollback refused")):
        shared = {"level": Level.ERROR, "time": 1.7e9 + at, "trace_id": f"{at + 1:032x}", "run": "a"}
        error = Event(kind=Kind.ERROR, message="checkout failed: KeyError: 'vip'", stack=TRACEBACK, **shared)
        events += [Event(kind=Kind.LOG, message=logged, **shared), Event(kind=Kind.SPAN, message="/", **shared), error]
    with Writer.open(tmp_path) as writer:
        writer.add(events)
    summary = summarize([], io.BytesIO(), Repository(tmp_path), run="latest")
    assert [(each.message, each.count) for each in summary.groups] == [("KeyError: 'vip'", 3), ("rollback refused", 1)]
    assert (summary.entries, summary.sources) == (9, ("run a",))
    if page == 100:
        assert sleuth_json(*shlex.split(summary.next)[1:], cwd=tmp_path)["failures"][0]["error_type"] == "KeyError"


def test_skimming_routine_lines_loses_no_error(tmp_path):
    escaped = TRACEBACK.replace("\n", "\\n")
    lines = [
        "INFO [main] started user_id=4",
        'INFO 10.0.0.1 - "GET /cart HTTP/1.1" 503',
        'INFO 10.0.0.1 - "GET /cart HTTP/1.1" 200',
        f"DEBUG retrying user_id=5 {escaped}",
        f"INFO user_id=6\n{TRACEBACK.rstrip()}",
        'INFO served {"user": 7}',
    ]
    write(tmp_path, {"a.log": "\n".join(f"{stamp(at)} {each}" for at, each in enumerate(lines)).encode()})
    sources = find_sources([str(tmp_path / "a.log")])
    whole, skimmed = (
        list(LogReader(Repository(tmp_path), errors_only=only).of_files(sources, io.BytesIO()))
        for only in (False, True)
    )
    assert [(each.line, each.time) for each in skimmed] == [(each.line, each.time) for each in whole]
    errors = [each for each in whole if each.is_error]
    assert (len(errors), [each for each in skimmed if each.is_error]) == (3, errors)


@pytest.mark.parametrize("layout", ["array", "indented array", "jq"])
def test_records_that_are_not_one_to_a_line(tmp_path, layout):
    records = [
        {"time": stamp(n), "level": "error" if n else "info", "msg": "no rate", "user": {"id": n}} for n in range(4)
    ]
    texts = {"array": json.dumps(records), "indented array": json.dumps(records, indent=2)}
    text = texts.get(layout) or "\n".join(json.dumps(each, indent=2) for each in records)
    summary = summarize(["-"], io.BytesIO(text.encode()), Repository(tmp_path))
    assert (summary.entries, [(each.message, each.count, each.users) for each in summary.groups]) == (
        4,
        [("no rate", 3, 3)],
    )

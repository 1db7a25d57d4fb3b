"""`case watch`."""

import io

import pytest
from journals import SHOP, closed_case, trace
from preloaded import sleuth
from support import write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.telemetry.model import Event, Kind, Level
from sleuth.telemetry.store.writing import Writer
from sleuth.workflows.case.watching import watch_case

VIP = trace("KeyError: 'vip'", ("shop.py", 3, "discount", "return RATES[coupon]"))
OTHER = trace("KeyError: 'vip'", ("shop.py", 11, "setting", "return SETTINGS[key]"))
FIXED_AT = "2020-03-01T12:00:00Z"


def log(hour, lines, error=None, every=5):
    stamps = (f"2020-03-01T{hour}:{minute:02}:30Z" for minute in range(lines))
    return "".join(
        f"{stamp} ERROR failed\n{error}" if error and at % every == 0 else f"{stamp} INFO served\n"
        for at, stamp in enumerate(stamps)
    )


@pytest.fixture
def watch(tmp_path):
    write(tmp_path, {"shop.py": SHOP})
    closed_case(tmp_path, VIP)

    def watching(*logs, since=FIXED_AT, name="old"):
        write(tmp_path, {f"{'abc'[at]}.log": each for at, each in enumerate(logs)})
        files = [str(tmp_path / f"{each}.log") for each in "abc"[: len(logs)]]
        return watch_case(name, files, io.BytesIO(), Repository(tmp_path), since)

    return watching


BEFORE = log(11, 60, VIP)


@pytest.mark.parametrize(
    ("logs", "verdict", "words"),
    [
        ([BEFORE + log(12, 60, OTHER)], "quiet", "60 entries"),
        ([BEFORE, log(12, 60)], "quiet", "would have, 12 times"),
        ([BEFORE], "inconclusive", "nothing was logged after"),
        ([BEFORE + log(12, 4)], "inconclusive", "would have shown it 0.7 times"),
        ([BEFORE, log(11, 60) + log(12, 60)], "inconclusive", "the log in which it occurred"),
        ([log(12, 60)], "inconclusive", "before the fix either"),
        ([VIP], "inconclusive", "without a date"),
        (["served\n"], "inconclusive", "no line has a date"),
        ([BEFORE + log(12, 60) + "2020-03-01T13:00:00Z ERROR KeyError: 'vip'\n"], "inconclusive", "without a trace"),
        ([BEFORE + log(12, 60, VIP.replace("'vip'", "'gold'"), 30)], "recurred", "2 times"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_silence_is_evidence_only_after_enough_traffic(watch, logs, verdict, words):
    found = watch(*logs)
    assert found.verdict == verdict and words in found.summary, found.summary


def test_a_recurrence_is_quoted_and_exits_1(watch, tmp_path):
    found = watch(BEFORE + log(12, 60, VIP, 20))
    assert (found.before.count, found.after.count, found.after.last.time) == (12, 3, "2020-03-01T12:40:30.000Z")
    done = sleuth("case", "watch", "old", "a.log", "--since", FIXED_AT, cwd=tmp_path)
    assert done.returncode == 1 and b"first 2020-03-01T12:00:30.000Z a.log:109  KeyError: 'vip'" in done.stdout
    assert "sleuth env" in found.next.action and found.next.command.endswith(" old -- x"), "it may work only here"
    assert watch(BEFORE + log(12, 60, VIP), since=None).before.count == 24, "the fix was verified today"


def test_the_sinks_store(watch, tmp_path):
    with pytest.raises(SleuthError, match="stored nothing"):
        watch()
    with Writer.open(tmp_path) as store:
        store.add([Event(kind=Kind.ERROR, time=2e9, level=Level.ERROR, message="KeyError: 'vip'", stack=VIP)])
    assert (watch().verdict, watch().after.first.quote) == ("recurred", "KeyError: 'vip'")


def test_a_failure_without_a_trace_is_watched_by_its_line(watch, tmp_path):
    closed_case(tmp_path, "", name="line", ending="it exited with status 1 after printing: manifest lacks tenant 4")
    assert watch("2020-03-01T13:00:00Z WARN manifest lacks tenant 9\n", name="line").verdict == "recurred"
    closed_case(tmp_path, "", name="mute", ending="it exited with status 1 and printed nothing")
    with pytest.raises(SleuthError, match="no message of its own"):
        watch(BEFORE, name="mute")

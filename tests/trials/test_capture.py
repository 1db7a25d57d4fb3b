"""`run --capture`, with the real Sentry SDK."""

import sys

from preloaded import sleuth, sleuth_json
from support import write

JOB = """
    import os, sys
    import sentry_sdk

    def share(count):
        return 10 / count

    sentry_sdk.init(auto_enabling_integrations=False)
    is_first = not os.path.exists("seen")
    open("seen", "w").close()
    try:
        share(int(is_first))
    except ZeroDivisionError:
        sentry_sdk.capture_exception()
        sentry_sdk.flush()
        sys.exit(1)
"""


def test_each_run_has_its_own_id_and_an_error_that_was_only_sent_is_diagnosed(tmp_path):
    write(tmp_path, {"job.py": JOB})
    report = sleuth_json("run", "--capture", "--repeat", 2, "--", sys.executable, "job.py", cwd=tmp_path)
    good, bad = (each["id"] for each in report["reproduction"]["trials"])
    assert (report["capture"]["run"], report["capture"]["errors"]) == (bad, 1)
    assert (report["failures"][0]["error_type"], report["suspects"][0]["symbol"]) == ("ZeroDivisionError", "share")
    assert [sleuth_json("logs", "--run", each, "--kind", "error", cwd=tmp_path)["total"] for each in (good, bad)] == [
        0,
        1,
    ]


def test_a_command_that_sends_nothing_is_told_why(tmp_path):
    done = sleuth("run", "--capture", "--", "true", cwd=tmp_path)
    assert done.returncode == 0 and b"capture: nothing arrived" in done.stdout

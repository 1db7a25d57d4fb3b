"""Made-up cases, in memory and on the disk."""

import io
from dataclasses import asdict, replace

from sleuth.case import entries
from sleuth.case.entries import (
    GONE,
    Check,
    Closed,
    Diagnosed,
    Opened,
    Planned,
    Reproduced,
    Run,
    Seen,
    StoredCommand,
    Verified,
)
from sleuth.case.journal import Journal, Record
from sleuth.case.plan import Hypothesis, Plan
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.reading.reader import Input, read

SHOP = """\
def discount(coupon, region):
    tax = TAXES[region]
    return RATES[coupon]


def book(ledger, period):
    raise LedgerError(f"ledger {ledger} is closed for period {period}")


def setting(key):
    return SETTINGS[key]


def total(cart):
    assert cart.total == 180
    assert cart.items
    return cart.user.name + cart.shop.title
"""
DIFF = """\
--- a/shop.py
+++ b/shop.py
@@ -1,3 +1,3 @@
 def discount(coupon, region):
     tax = TAXES[region]
-    return RATES[coupon]
+    return RATES[coupon.upper()]
"""

REPRODUCED = Reproduced(command=StoredCommand(words=("x",)), verdict="deterministic", runs=2, failed=2, symptom="")
START = (Opened(), REPRODUCED, Diagnosed(headline="", failure_class="logic-error", level=2))


def case_of(*entries):
    return Case("case", [Record(number, 0, 0, each) for number, each in enumerate(entries, 1)])


def rivals(*names):
    def others(name):
        return tuple(each for each in names if each != name)

    rows = {
        name: Hypothesis(mechanism="m", present=(name,), absent=others(name), confounds=others(name)) for name in names
    }
    return Planned(plan=Plan(hypotheses=rows), file="", code=entries.Code(), keys=dict.fromkeys(names, "key"))


def showing(present, names="abc"):
    run = Run(id="r", failed=True, seen={each: Seen(present=each in present) for each in names})
    return entries.Tested(keys=dict.fromkeys(names, "key"), runs=(run, run))


def reading_of(text, root):
    return read([Input("text", io.BytesIO(text.encode()))], Repository(root), Redactor())


def closed_case(root, text, *more, name="old", diff=DIFF, ending=None, options=None):
    """A case of the failure in `text`, fixed by `diff`. With `ending`, of a command that printed no trace."""
    failure = None if ending else next(iter(reading_of(text, root).failures), None)
    origin = failure.origin if failure else None
    diagnosed = replace(
        START[2],
        failure=asdict(failure) if failure else None,
        origin_code=Repository(root).lines(origin.path)[origin.line - 1].strip() if origin else None,
    )
    command = StoredCommand(words=("x",), options=options or {})
    fix = Verified(verdict="verified", summary="", command="x", is_own=True, diff=diff, files=("shop.py",))
    Journal(root, name).append(
        Opened(symptom=text),
        replace(REPRODUCED, symptom=ending or "", command=command),
        diagnosed,
        *more,
        fix,
        Closed(checks=(Check(GONE, True, ""),), regression_test="test_coupon"),
    )


def trace(error, *frames):
    """Each frame is a file, a line, a function and its code, the outermost first."""
    rows = (f'  File "/srv/app/{file}", line {line}, in {name}\n    {code}\n' for file, line, name, code in frames)
    return f"Traceback (most recent call last):\n{''.join(rows)}{error}\n"

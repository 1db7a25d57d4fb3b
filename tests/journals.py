"""Made-up cases, in memory and on the disk."""

from sleuth.case.entries import Diagnosed, Opened, Reproduced, StoredCommand
from sleuth.case.journal import Record
from sleuth.case.state import Case

REPRODUCED = Reproduced(command=StoredCommand(words=("x",)), verdict="deterministic", runs=2, failed=2, symptom="")
START = (Opened(), REPRODUCED, Diagnosed(headline="", failure_class="logic-error", level=2))


def case_of(*entries):
    return Case("case", [Record(number, 0, 0, each) for number, each in enumerate(entries, 1)])

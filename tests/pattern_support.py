"""What the tests of error patterns share."""

from support import read_text

from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.failure.redaction import Redactor
from sleuth.triage.patterns.advice import advise

OWN_PATTERN = """
[patterns.ledger-closed]
class = "data-integrity"
match = "ledger {ledger} is closed for period {period:number}"
cause = "Period {period} of {ledger} takes no more entries."
check = "See which date the entry has."
fix = "Book it in the open period."
prevention = "Reject such dates in the form."
sample = "LedgerError: ledger sales is closed for period 7"
near_miss = "ledger sales is open for period 8"
"""


def advice_and_notes(root, failures=(), prose=""):
    repository = Repository(root)
    return advise(failures, prose, repository, Quoter(repository, Redactor()))


def advice_for(root, *failures, prose=""):
    return advice_and_notes(root, failures, prose)[0]


def advice_on_output(root, output):
    reading = read_text(output, root)
    return advice_for(root, *reading.failures, prose=reading.prose)


def crash(message, path=None, line=1, **fields):
    """A failure whose only frame, if it has one, is in the repository."""
    frames = (Frame(file=path, path=path, line=line),) if path else ()
    return Failure(**{"language": "unknown", "kind": Kind.CRASH, "message": message, "frames": frames, **fields})

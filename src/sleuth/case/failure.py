"""The failure that a case keeps."""

from dataclasses import replace

import msgspec

from sleuth.case.entries import Diagnosed
from sleuth.case.state import Case
from sleuth.failure.fingerprint import VERSION, fingerprint
from sleuth.failure.model import Failure


def stored_failure(case: Case) -> Failure | None:
    """With its fingerprint by today's algorithm. None if it printed no trace."""
    stored = next((each.failure for each in reversed(case.since_the_reproduction(Diagnosed)) if each.failure), None)
    try:
        failure = msgspec.convert(stored, Failure)
    except msgspec.ValidationError:
        return None
    is_current = failure.fingerprint.startswith(f"{VERSION}:")
    return failure if is_current else replace(failure, fingerprint=fingerprint(failure))

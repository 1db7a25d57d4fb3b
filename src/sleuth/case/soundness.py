"""What every entry that Sleuth writes satisfies, beyond its types. Reports rely on it, and hashes can be made anew."""

import re

from sleuth.case.entries import (
    Diagnosed,
    Entry,
    Opened,
    Planned,
    Proposed,
    Reclassified,
    Reproduced,
    StoredCommand,
    Verified,
)

_LAST_MOMENT = 10**11
_TOP_LEVEL = 4
_COMMIT = re.compile(r"[0-9a-f]{4,64}")
_CLASS = re.compile(r"[a-z-]*")
_IN_NO_NAME = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
"""The surrogates that are left stand for bytes of a name that is not UTF-8."""


def flaw_in(entry: Entry, time: float, seconds: float) -> str | None:
    """The part that Sleuth cannot have written."""
    # A clock that is set back during the work makes its seconds negative.
    if not (0 <= time < _LAST_MOMENT and abs(seconds) < _LAST_MOMENT):
        return "time"
    code = entry.code if isinstance(entry, Opened | Planned | Verified | Proposed) else None
    if code and code.commit and not _COMMIT.fullmatch(code.commit):
        return "commit"
    match entry:
        case Opened() if not all(_is_table(entry.environment.get(e, {})) for e in ("runtimes", "system", "packages")):
            return "environment"
        case Diagnosed() if not (0 <= entry.level <= _TOP_LEVEL and all(entry.missing)):
            return "diagnosis"
        case Diagnosed() if not all(_CLASS.fullmatch(each.failure_class) for each in entry.signs):
            return "class"
        case Diagnosed() | Reclassified() if not _CLASS.fullmatch(entry.failure_class):
            return "class"
        case Reproduced() if not (
            _can_start(entry.command) and all(0 <= e < 2**63 for e in (entry.failed, entry.runs))
        ):
            return "reproduction"
        case Planned() if not _is_whole(entry):
            return "plan"
        case Verified() if not 0 <= (entry.confidence or 0) <= 1:
            return "confidence"
    return None


def _can_start(command: StoredCommand) -> bool:
    return bool(command.words) and not any(map(_IN_NO_NAME.search, (*command.words, command.folder, *command.secrets)))


def _is_table(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(each, str) for each in value.values())


def _is_whole(planned: Planned) -> bool:
    plan = planned.plan
    needed = {name for row in plan.hypotheses.values() for name in row.needs}
    return plan.hypotheses.keys() == planned.keys.keys() and needed <= plan.observations.keys()

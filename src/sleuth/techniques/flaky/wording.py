"""The sentences of the report."""

import re

from sleuth.failure.model import Failure
from sleuth.phrasing import counted, listed
from sleuth.techniques.flaky.evidence import Finding
from sleuth.techniques.flaky.model import Cause, Dependence, Rate

_DEPENDS_ON = {
    Cause.HASH_SEED: "Python's hash seed",
    Cause.RANDOM_SEED: "the random seed",
    Cause.TIMEZONE: "the time zone",
    Cause.LOCALE: "the locale",
    Cause.TIMING: "timing",
}
ADVICE = {
    Cause.HASH_SEED: "Look for code that relies on the order of a set, or on hash().",
    Cause.RANDOM_SEED: "Some random values make it fail; fix the code for them, or seed the test.",
    Cause.TIMEZONE: "Look for local time where UTC or a named zone is meant.",
    Cause.LOCALE: "Look for a default encoding, or for local ways to format, parse or sort.",
    Cause.TIMING: "Look for a sleep or a deadline in place of a wait, or for shared state without a lock.",
    Cause.DATA_RACE: "Guard both accesses that the detector names.",
}


def summary(cause: Cause, finding: Finding | None, test: str | None, rate: Rate, *, is_complete: bool) -> str:
    subject = test or "The command"
    if finding and finding.dependence:
        names = ("importing " if finding.is_import else "") + listed([plain_name(x, test) for x in finding.polluters])
        if finding.dependence is Dependence.FAILS_AFTER:
            return f"Test order: {subject} fails after {names}, and passes alone."
        return f"Test order: {subject} fails alone, and needs {names} to come first."
    if cause is Cause.DATA_RACE:
        return f"Data race: Go's detector reports one in {test or 'this command'}."
    if cause in _DEPENDS_ON:
        return f"{subject} depends on {_DEPENDS_ON[cause]}."
    if cause is Cause.DETERMINISTIC:
        return f"Not flaky: {test or 'the command'} failed in every run, whatever was varied."
    if cause is Cause.UNKNOWN and rate.runs and not rate.failed:
        return f"{subject} never failed as given. It did when things were varied, but no cause was confirmed."
    if cause is Cause.UNKNOWN:
        why = "nothing that was varied explains it" if is_complete else "the cause was not yet found"
        return f"{subject} {'fails' if rate.failed == rate.runs else 'fails sometimes'}, and {why}."
    if not rate.runs:
        return "No run came to its end."
    bound = percent(rate.high)
    return f"No failure in {counted(rate.runs, 'run')} as given, so its rate here is below {bound}, at 95% confidence."


def only_the_first(test: str | None) -> str:
    return f"{test or 'The command'} passed once and failed ever after, as if that run had left something behind."


def advice(finding: Finding) -> str:
    if finding.dependence is Dependence.PASSES_ONLY_AFTER:
        return "Let the test set up what it needs."
    if finding.dependence:
        return "Move that out of the import." if finding.is_import else "Let the polluter undo what it changes."
    return ADVICE[finding.cause]


def race(failure: Failure) -> str:
    accesses = (re.sub(r" at 0x\w+", "", each) for each in failure.message.split("\n")[1:3])
    place = f" at {failure.origin.path}:{failure.origin.line}" if failure.origin else ""
    return " · ".join((f"DATA RACE{place}", *accesses))


def plain_name(name: str, test: str | None) -> str:
    """Go's polluters are always in the test's package, and `go test` names them without it."""
    package, _, function = name.partition(" ")
    is_go = function.isidentifier() and "::" not in package and (test or "").startswith(f"{package} ")
    return function if is_go else name


def percent(share: float) -> str:
    return f"{min(share, 0.999):.1%}" if 0 < share < 0.0995 or 0.995 <= share < 1 else f"{share:.0%}"

"""When "a change broke this test" is the wrong question."""

import re
from collections.abc import Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.triage.classify import headline
from sleuth.triage.language.phrases import Hit
from sleuth.triage.regression.model import Refusal

_DEATH = re.compile(
    r"SIG(?:SEGV|ABRT|BUS|ILL)|[Ss]egmentation fault|OutOfMemoryError|heap out of memory|Unhandled exception"
    r"|Fatal Python error|\w{4,20}Sanitizer|^(?:panic|fatal error)(?!: test timed out)(?::|$)|crashed while running",
    re.MULTILINE,
)
_PASSED = re.compile(r"\bPASS(?:ED)?\b|[✓✔√]|\.\.\. ok$|^ok \d|\[ +OK \]|^\s{0,8}Passed ")


def refusal(
    test: Failure | None, failures: Sequence[Failure], remarks: Sequence[Hit], text: str, prose: str
) -> tuple[Refusal, str] | None:
    """The refusal that applies, if one does, and the words of the input that call for it."""
    said = [hit for hit in remarks if not hit.denied and hit.by_person]
    deaths = (headline(each) for each in failures if _DEATH.search(headline(each)) and _is_about(each, test))
    unread = (line.strip() for line in prose.split("\n") if _DEATH.search(line) and not _PASSED.search(line))
    told = (hit.quote for hit in said if "crash" in hit.rule.tags and not test)
    if quote := next(deaths, None) or next(unread, None) or next(told, None):
        return Refusal.CRASH, quote[:200]
    if test and test.passed_on_retry:
        return Refusal.INTERMITTENT, f"{test.test} passed when it was tried again"
    if quote := next((hit.quote for hit in said if "intermittent" in hit.rule.tags), None):
        return Refusal.INTERMITTENT, quote
    if test and (line := pass_of(test, text)):
        return Refusal.INTERMITTENT, line
    return None if test else (Refusal.INSUFFICIENT_SIGNAL, "")


def pass_of(failure: Failure, text: str) -> str | None:
    """A line of the input on which the very same test passes."""
    if failure.kind is not Kind.TEST or not failure.test or failure.phase == "teardown":
        return None
    name = re.compile(rf"(?:^|\s){re.escape(failure.test)}(?:$| PASSED| \.\.\. ok| \(\d| \[\s{{0,3}}\d| \d+ ?ms| +$)")
    lines = (line.strip() for line in text.split("\n") if failure.test in line and _PASSED.search(line))
    return next((line[:200] for line in lines if name.search(line) and _starts_the_name(line, failure.test)), None)


def _starts_the_name(line: str, test: str) -> bool:
    """Only marks may stand before it: "adds" is another test than "cart adds"."""
    before = _PASSED.sub("", line.partition(test)[0])
    return not re.search(r"[A-Za-z]", re.sub(r"\[gw\d+\]|^test ", "", before))


def _is_about(failure: Failure, test: Failure | None) -> bool:
    """A test that merely expects the words of a crash has not crashed."""
    return failure.expected is None and (failure is test or test is None or failure.kind is Kind.CRASH)

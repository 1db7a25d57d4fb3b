"""Finds where a test that failed also passes, as when two runs are pasted together."""

import re

from sleuth.failure.model import Failure, Kind

PASSED_MARK = re.compile(r"\bPASS(?:ED)?\b|[✓✔√]|\.\.\. ok$|^ok \d|\[ +OK \]|^\s{0,8}Passed ")


def pass_of(failure: Failure, text: str) -> str | None:
    """A line of the input on which the very same test passes."""
    if failure.kind is not Kind.TEST or not failure.test or failure.phase == "teardown":
        return None
    name = re.compile(rf"(?:^|\s){re.escape(failure.test)}(?:$| PASSED| \.\.\. ok| \(\d| \[\s{{0,3}}\d| \d+ ?ms| +$)")
    lines = (line.strip() for line in text.split("\n") if failure.test in line and PASSED_MARK.search(line))
    return next((line[:200] for line in lines if name.search(line) and _starts_the_name(line, failure.test)), None)


def _starts_the_name(line: str, test: str) -> bool:
    """Only marks may stand before it: "adds" is another test than "cart adds"."""
    before = PASSED_MARK.sub("", line.partition(test)[0])
    return not re.search(r"[A-Za-z]", re.sub(r"\[gw\d+\]|^test ", "", before))

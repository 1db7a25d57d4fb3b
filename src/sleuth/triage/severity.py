"""How grave it is, going by what the user said of its impact. An error's type says nothing about that."""

from collections.abc import Sequence

from sleuth.errors import SleuthError
from sleuth.triage.language.phrases import find
from sleuth.triage.language.sentences import Sentence
from sleuth.triage.model import Severity

ESCALATION = {
    Severity.SEV1: "Call the incident commander now. Restore the service first, and look for the cause afterwards.",
    Severity.SEV2: "Investigate for 10 minutes, then call the incident commander.",
    Severity.SEV3: "Investigate in full. After 30 minutes without progress, bring in a second engineer.",
    Severity.SEV4: "Write it down and queue it.",
}
UNSTATED = "no impact is stated, so it counts as an ordinary bug"


def parse_severity(text: str) -> Severity:
    """`SEV2`, `sev2` and `2` are the same."""
    try:
        return Severity(f"SEV{str(text).strip().upper().removeprefix('SEV').lstrip('- ')}")
    except ValueError:
        raise SleuthError("bad-argument", f"The severity is {str(text)[:40]!r}.", "Give SEV1 to SEV4.") from None


def assess(given: Severity | None, sentences: Sequence[Sentence], *, has_failure: bool = False) -> tuple[Severity, str]:
    """The severity, and the reason for it. A wish beside a failure is for its fix, and makes it no smaller."""
    if given:
        return given, "given by --severity"
    hits = [hit for hit in find("impact", [each for each in sentences if each.by_person]) if not hit.denied]
    hits = [hit for hit in hits if not (has_failure and "wish" in hit.rule.tags)]
    if not hits:
        return Severity.SEV3, UNSTATED
    gravest = min(hits, key=lambda hit: hit.rule.label)
    return Severity(gravest.rule.label), f'{gravest.rule.meaning}: "{gravest.quote}"'

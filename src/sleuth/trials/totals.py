"""The counts that a runner prints at its end. Without an adapter, only they tell a skipped test from a cured one."""

import re
from collections import Counter

from sleuth.failure.inert import inert
from sleuth.trials.trial import Trial

SKIPPED_INSTEAD = "a test that failed was skipped"

_TAIL_BYTES = 256 * 1024
_PASSED, _FAILED, _SKIPPED, _ALL = "passed", "failed", "skipped", "all"
_KINDS = {
    **dict.fromkeys("pass passed passing".split(), _PASSED),
    **dict.fromkeys("fail failed failing failure failures error errors".split(), _FAILED),
    **dict.fromkeys("skips skipped pending todo ignored xfailed deselected".split(), _SKIPPED),
    **dict.fromkeys("example examples runs".split(), _ALL),
}
_WORD = "|".join(_KINDS)
_LINE = re.compile(rf"^[ =]*+(?:Tests:? ++|test result: \w++\. )?(\d{{1,9}} (?:{_WORD})\b.*+)", re.MULTILINE)
_COUNT_FIRST = re.compile(rf"\b(\d{{1,9}}) ({_WORD})\b")
_OF_NODE = re.compile(r"^[#ℹ] (pass|fail|skipped|todo) (\d{1,9})\r?$", re.MULTILINE)
_OF_UNITTEST = re.compile(r"^Ran (\d{1,9}) tests? in \S++\s++(?:OK|FAILED)(.*+)", re.MULTILINE)
_NAMED = re.compile(r"(?:\(|, )(failures|errors|skipped)=(\d{1,9})")


def totals_of(trial: Trial) -> Counter[str]:
    """Empty where an adapter follows each test."""
    finished = trial.record.finished
    streams = () if trial.record.listing else (finished.stdout, finished.stderr)
    return totals_in("\n".join(inert(each[-_TAIL_BYTES:].decode(errors="replace")) for each in streams))


def totals_in(text: str) -> Counter[str]:
    counts = [(word, count) for line in _LINE.findall(text) for count, word in _COUNT_FIRST.findall(line)]
    counts += _OF_NODE.findall(text)
    for ran, rest in _OF_UNITTEST.findall(text):
        counts += [("runs", ran), *_NAMED.findall(rest)]
    totals, has_all = Counter[str](), any(_KINDS[word] == _ALL for word, _ in counts)
    for word, count in counts:
        # pytest counts an error in a teardown beside the test's own result.
        totals[_KINDS[word]] += int(count) if has_all or not word.startswith("error") else 0
    if everything := totals.pop(_ALL, 0):
        totals[_PASSED] = everything - totals[_FAILED] - totals[_SKIPPED]
    return totals


def drops_instead(failing: Counter[str], passing: Counter[str]) -> bool:
    """Fewer tests ran, and no more passed. That says something only of two versions with the same test files."""
    return bool(failing[_FAILED]) and 0 < passing.total() < failing.total() and passing[_PASSED] <= failing[_PASSED]


def skips_instead(failing: Counter[str], passing: Counter[str]) -> bool:
    """No test passes, or of as many tests no more do. A version with other tests cannot be compared."""
    if not (failing[_FAILED] and passing[_SKIPPED]):
        return False
    skips_more = passing[_SKIPPED] > failing[_SKIPPED]
    if not passing[_PASSED]:
        # A program that counts no passes may count rows that it failed on or skipped.
        return skips_more or _PASSED in failing
    return skips_more and failing.total() == passing.total() and passing[_PASSED] <= failing[_PASSED]

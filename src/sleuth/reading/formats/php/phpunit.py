"""PHPUnit's own output and its TestDox format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Kind, Phase
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained, link
from sleuth.reading.formats.layout import find
from sleuth.reading.formats.php.phpunit_report import frame, read_report
from sleuth.reading.formats.php.stack import CLASS
from sleuth.reading.formats.runs import each_run

_BANNER = re.compile(r"\s*+PHPUnit \S++ (?:#\w++ )?by Sebastian Bergmann")
_TOTALS = re.compile(r"\s*+(?:OK \(\d++ tests?, \d++ assertions?\)|Tests: \d++, Assertions: \d++|No tests executed!)")
_FAILED = re.compile(r"(?:Errors|Failures): [1-9]")
_SECTION = re.compile(r"There (?:was|were) \d++ ([A-Za-z ]++):|\d++ tests? triggered \d++ ([A-Za-z ]++):")
_FAILING = ("error", "failure", "PHPUnit error")
_ENTRY = re.compile(r"(\d{1,6})\) (\S.*)")
_TEST = re.compile(rf"{CLASS}::\w++(?: with data set (?:#\d++|\".*?\"(?= \(|$))|[#@].*?(?= with data \(|$))?")
_PROVIDER = re.compile(rf"The data provider .{{0,400}}?specified for ({CLASS}::\w++) is invalid")
_BENIGN = re.compile(r"This test (?:did not perform|does not have|printed|depends)|Test code or tested code")
_SUITE = re.compile(rf"[A-Z][\w ]*+\(({CLASS})\)|([A-Z][\w \\]*+)")
_DOX_MARKS = tuple("✔✘☢↩∅⚠")
_ENDINGS = ("FAILURES!", "ERRORS!", "WARNINGS!", "OK, but", "```")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return each_run(lines, lambda lines, start: find(lines, _TOTALS, start) + 1, _run)


def _run(lines: Sequence[str]) -> Iterator[Claim]:
    texts = [line.strip() for line in lines]
    finished = bool(_TOTALS.match(texts[-1]))
    failed = bool(_FAILED.search(texts[-1]))
    claims = list(_entries(texts, lines))
    if not any(claim.failure and not claim.failure.passed_on_retry for claim in claims):
        claims += _testdox(texts)
    if finished and failed and not any(claim.failure for claim in claims):
        claims.append(Claim(len(texts) - 1, len(texts), Failure(language="php", kind=Kind.TEST, message=texts[-1])))
    yield from claims
    if finished:
        first = min((claim.start for claim in claims), default=len(texts) - 1)
        start = next((index for index in range(first, -1, -1) if _BANNER.match(texts[index])), first)
        passed = not failed and not texts[-1].startswith("No ") and not any(claim.failure for claim in claims)
        yield Claim(start, len(texts), passed=passed)


def _entries(texts: Sequence[str], lines: Sequence[str]) -> Iterator[Claim]:
    """The numbered entries. Those of risky, skipped and deprecated tests give claims without a failure."""
    index, section = 0, None
    while index < len(texts):
        entry, end = _ENTRY.fullmatch(texts[index]), index + 1
        if heading := _SECTION.fullmatch(texts[index]):
            section = (heading[1] or heading[2]).removesuffix("s")
        elif entry and _is_entry(texts, index, section):
            end = _entry_end(texts, index, section)
            yield Claim(index, end, _failure(entry[2], lines[index + 1 : end], section))
        elif texts[index] == "An error occurred inside PHPUnit.":
            end = min(index + 4, len(texts))
            yield Claim(index, end, _internal_error(texts[index + 1 : end]))
        index = end


def _internal_error(texts: Sequence[str]) -> Failure:
    """What escaped PHPUnit's own handling, such as a parse error in a test's file."""
    facts = {label: value.strip() for label, _, value in (text.partition(":") for text in texts)}
    place = frame(facts.get("Location", ""))
    return chained("php", [link(None, facts.get("Message", ""), [place] if place else [])])


def _is_entry(texts: Sequence[str], index: int, section: str | None) -> bool:
    """JUnit's console has the same headings and numbers."""
    title = texts[index].partition(") ")[2]
    if section and (re.fullmatch(CLASS, title) or ".php" in title):
        return title in ("Error", "Warning") or any(map(frame, texts[index + 1 : index + 12])) or ".php" in title
    if not _TEST.match(title):
        return False
    return bool(section) or any(frame(text) or "Failed asserting" in text for text in texts[index + 1 : index + 12])


def _entry_end(texts: Sequence[str], start: int, section: str | None) -> int:
    end = start + 1
    for index in range(start + 1, len(texts)):
        text = texts[index]
        if text == "--" or text.startswith(_ENDINGS) or _SECTION.fullmatch(text) or _TOTALS.match(text):
            return index
        if _ENTRY.fullmatch(text) and _is_entry(texts, index, section):
            return index
        if text and (index == end or frame(text)):
            end = index + 1
    return end


def _failure(title: str, body: Sequence[str], section: str | None) -> Failure | None:
    test = named[0] if (named := _TEST.match(title)) else title
    if section == "retried test":
        return replace(read_report(body), test=test, passed_on_retry=True)
    provider = _PROVIDER.match(body[0].strip()) if body else None
    if provider:
        return replace(read_report(body[1:]), test=provider[1], phase=Phase.COLLECTION)
    if (section and section not in _FAILING) or (not section and body and _BENIGN.match(body[0].strip())):
        return None
    failure = read_report(body, checked=section == "failure")
    own = test.partition("::")[0].rpartition("\\")[2] + ".php"
    file = next((each.file for each in failure.all_frames() if re.split(r"[/\\]", each.file or "")[-1] == own), None)
    return replace(failure, test=test, test_file=file)


def _testdox(texts: Sequence[str]) -> Iterator[Claim]:
    """After many tests, PHPUnit repeats the failed ones under a summary."""
    seen: set[str] = set()
    suite = ""
    for index, text in enumerate(texts):
        if text.startswith(_DOX_MARKS) and index and (named := _SUITE.fullmatch(texts[index - 1])):
            suite = named[1] or named[2]
        if not text.startswith("✘ "):
            continue
        end = index + 1
        while end < len(texts) and texts[end].startswith(("│", "┐", "├", "╵", "┴", "┊")):
            end += 1
        test = f"{suite}::{text[2:].partition(' [')[0]}".lstrip(":")
        if end > index + 1:
            failure = replace(read_report([each[2:] for each in texts[index + 1 : end]]), test=test)
            if failure.frames or _TOTALS.match(texts[-1]):
                yield Claim(index, end, None if test in seen else failure)
            seen.add(test)

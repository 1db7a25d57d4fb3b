"""Minitest: its own reporter, Rails', and those of minitest-reporters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.failure.model import Failure, Frame, Kind, Phase, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained
from sleuth.reading.formats.comparison import compared, diffed
from sleuth.reading.formats.layout import dedented, find
from sleuth.reading.formats.ruby import stack
from sleuth.reading.formats.runs import each_run

_TOTALS = re.compile(r"\s*+(\d++) (?:runs|tests), \d++ assertions, (\d++) failures, (\d++) errors, \d++ skips")
_START = re.compile(r"\s*+(?:Run options: .*--seed|Started with run options|# Running)")
_LABEL = re.compile(r"(?:\d++\) )?(Failure|Error|Skipped):")
_NAME = re.compile(r"(.{1,400}?#(?:test|bench)_.{0,400}?)(?: \[([^\[\]]++)\]:?|:)")
_SPEC = re.compile(r"(test_.{1,400}?) {1,200}+(FAIL|ERROR|SKIP|PASS) \([\d.]++s\)")
_PROGRESS = re.compile(r"(FAIL|ERROR|SKIP)(?:\[\"| (?=\S.{0,400}#test_))")
_PROGRESS_NAME = re.compile(r"(?:(test_.{1,400})#([\w:]++)|(\S.{0,400}#test_.{1,400})) \([\d.]++s\)")
_VERBOSE = re.compile(r"(\S.{0,400}?#test_.{1,400}?) = [\d.]++ s = [FE]")
_RERUN = re.compile(r"\s*+(?:bin/)?rails test (\S+?):\d++")
_WRAPPER = re.compile(r"Minitest::(?:UnexpectedError|Assertion): ")
_UNWANTED = re.compile(rf"^Class: <({stack.CONSTANT})>\nMessage: <\"(.*)\">", re.MULTILINE)
_HOOKS = {"setup": Phase.SETUP, "before_setup": Phase.SETUP, "teardown": Phase.TEARDOWN}
_MAX_MESSAGE_LINES = 200


@dataclass(frozen=True, slots=True)
class _Heading:
    start: int
    body: int
    outcome: str
    """The first letter of the word for it."""
    test: str
    place: Frame | None = None


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return each_run(lines, lambda lines, start: find(lines, _TOTALS, start) + 1, _run)


def _run(lines: Sequence[str]) -> Iterator[Claim]:
    counts = _TOTALS.match(lines[-1])
    failed = not counts or (counts[2], counts[3]) != ("0", "0")
    claims = (list(_reports(lines)) or list(_verbose_failures(lines))) if failed else []
    if counts and failed and not claims:
        failure = Failure(language="ruby", kind=Kind.TEST, message=counts[0].strip())
        claims = [Claim(len(lines) - 1, len(lines), failure)]
    yield from claims
    if counts or claims:
        first = claims[0].start if claims else len(lines) - 1
        start = next((index for index in range(first, -1, -1) if _START.match(lines[index])), first)
        passed = bool(counts and not failed and counts[1] != "0")
        yield Claim(start, len(lines) if counts else max(claim.end for claim in claims), passed=passed)


def _reports(lines: Sequence[str]) -> Iterator[Claim]:
    """A test has two reports when its teardown fails too, or when two reporters are on."""
    headings = list(_headings([line.strip() for line in lines]))
    claims: dict[str, Claim] = {}
    for heading, stop in zip(headings, [*(each.start for each in headings[1:]), len(lines)], strict=False):
        if heading.outcome not in "FE":
            continue
        failure, end = _failure(heading, lines, stop)
        earlier = claims.setdefault(heading.test, Claim(heading.start, end, failure))
        if earlier.failure and earlier.failure.message != failure.message:
            sibling = replace(
                stack.raised(failure.error_type, failure.message, failure.frames), relation=Relation.SIBLING
            )
            claims[heading.test] = replace(earlier, failure=replace(earlier.failure, related=(sibling,)))
    yield from claims.values()


def _headings(texts: Sequence[str]) -> Iterator[_Heading]:
    suite = ""
    for index, text in enumerate(texts):
        below = texts[index + 1] if index + 1 < len(texts) else ""
        if (label := _LABEL.fullmatch(text)) and (name := _NAME.fullmatch(below)):
            yield _Heading(index, index + 2, label[1][0], name[1], stack.frame(name[2] or ""))
        elif spec := _SPEC.fullmatch(text):
            if index and texts[index - 1] and not _SPEC.fullmatch(texts[index - 1]):
                suite = texts[index - 1]
            start = index - (index > 0 and texts[index - 1] == suite)
            yield _Heading(start, index + 1, spec[2][0], f"{suite}#{spec[1]}".lstrip("#"))
        elif bar := _PROGRESS.search(text):
            bracketed = bar[0].endswith('"')
            if named := _PROGRESS_NAME.fullmatch(below if bracketed else text[bar.end() :]):
                yield _Heading(index, index + 1 + bracketed, bar[1][0], named[3] or f"{named[2]}#{named[1]}")


def _failure(heading: _Heading, lines: Sequence[str], stop: int) -> tuple[Failure, int]:
    end = _body_end(lines, heading.body, stop)
    body = lines[heading.body : end]
    frames = [frame for frame in map(stack.frame, body) if frame]
    said = [line for line in body if not stack.frame(line)]
    if said and (wrapper := _WRAPPER.search(said[0])):
        said[0] = said[0][: wrapper.start()] + said[0][wrapper.end() :]
    message = dedented(said)
    failure = chained("ruby", _chain(heading, message, frames), Kind.TEST)
    if not failure.error_type and (values := diffed(message) or compared(message)):
        failure = replace(failure, expected=values[0], actual=values[1])
    functions = (re.split(r"[ #]", frame.function or "")[-1] for frame in frames)
    rerun = next(filter(None, map(_RERUN.match, lines[end : min(end + 4, stop)])), None)
    own = next((frame for frame in reversed(frames) if (frame.file or "").endswith(("_test.rb", "_spec.rb"))), None)
    return replace(
        failure,
        test=heading.test,
        test_file=rerun[1] if rerun else (heading.place or own or Frame()).file,
        phase=next((_HOOKS[name] for name in functions if name in _HOOKS), None),
    ), end


def _chain(heading: _Heading, message: str, frames: list[Frame]) -> list[Related]:
    """`assert_raises` quotes the error that it did not want, which is then the root cause."""
    first, newline, rest = message.partition("\n")
    if heading.outcome == "E" and (named := stack.named_error(first)):
        return [stack.raised(named[0], named[1] + newline + rest, frames)]
    place = [heading.place] if heading.place else frames
    if unwanted := _UNWANTED.search(message):
        cause = stack.raised(unwanted[1], unwanted[2].replace('\\"', '"'), frames)
        return [cause, stack.raised(None, message.partition("\n---Backtrace")[0], place)]
    return [stack.raised(None, message, place)]


def _body_end(lines: Sequence[str], start: int, stop: int) -> int:
    """A message may hold a blank line. One that follows a backtrace, or that nothing of the report follows, ends it."""
    end = start
    for index in range(start, stop):
        text = lines[index].strip()
        if _RERUN.match(text) or _TOTALS.match(text) or text.startswith(("Finished ", "```")):
            return index
        if index > start and stack.frame(lines[index - 1]) and not stack.frame(text) and not text.startswith("-----"):
            return index
        if text and (index == end or stack.frame(text)):
            end = index + 1
        elif index - end > _MAX_MESSAGE_LINES:
            return end
    return stop if stop < len(lines) else end


def _verbose_failures(lines: Sequence[str]) -> Iterator[Claim]:
    """What `-v` said while the tests ran, for a run whose reports were cut off."""
    for index, line in enumerate(lines):
        if " s = " in line and (verbose := _VERBOSE.fullmatch(line.strip())):
            yield Claim(index, index + 1, Failure(language="ruby", kind=Kind.TEST, test=verbose[1]))

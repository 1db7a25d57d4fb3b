"""The JUnit Platform's console launcher: its list of failures, or its tree where the list is cut off."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.jvm.stack import stated
from sleuth.reading.formats.jvm.verdicts import failed_test
from sleuth.reading.formats.layout import find
from sleuth.reading.formats.runs import each_run

_SOURCE = re.compile(r"\s*+(?:Method|Class|ClasspathResource|File|Uri)Source \[")
_ATTRIBUTE = re.compile(r"(className|methodName|methodParameterTypes) = '([^']*+)'")
_THROWN = re.compile(r"\s*+=> (?=[\w$]++\.)")
_BODY_END = re.compile(rf"{_THROWN.pattern}|\s*+Test run finished after ")
_START = re.compile(r"\s*+(?:Thanks for using JUnit|Test (?:plan )?execution started)")
_ENGINE = re.compile("JUnit (?:Jupiter|Vintage)")
_DETAIL = re.compile(r"[\s│|]*+(source|caught|duration): ")
_COUNT = re.compile(r"\s*+\[ ++(\d{1,9}) (containers failed|tests successful|tests failed) ++\]")
_RUN_END = re.compile(r"\s*+\[ ++\d++ tests failed ++\]")
_BRANCH = re.compile(r"([\s│|]*+)(?:[├└]─|[+']--) (.{1,500}?) (?:\d++ ms )?(✔|✘|↷|■|\[(?:OK|X|S|A)\])(?: (.*))?$")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return each_run(lines, lambda lines, start: min(find(lines, _RUN_END, start) + 1, len(lines)), _run)


def _run(lines: Sequence[str]) -> Iterator[Claim]:
    claims = [_listed(lines, index) for index in range(1, len(lines)) if _THROWN.match(lines[index])]
    failed = [claim for claim in claims if claim]
    counts = {match[2]: int(match[1]) for match in map(_COUNT.match, lines) if match}
    failed = failed or list(_in_verbose_tree(lines))
    if ("tests failed" not in counts or not failed) and any(map(_ENGINE.search, lines)):
        failed += list(_in_tree(lines))[len(failed) :]
    yield from failed
    if "tests failed" in counts:
        passed = counts.get("tests successful") and not counts["tests failed"] and not counts.get("containers failed")
        # What the tests print comes before the tree, so without the banner nothing marks where the run began.
        start = find(lines, _START, 0)
        yield Claim(start if start < len(lines) else 0, len(lines), passed=bool(passed))


def _listed(lines: Sequence[str], thrown: int) -> Claim | None:
    sourced = bool(_SOURCE.match(lines[thrown - 1]))
    start = max(thrown - 1 - sourced, 0)
    heading = lines[start].strip()
    if not sourced and not heading.startswith(("JUnit ", "Cucumber", "Spock", "Kotest")):
        return None
    source = dict(_ATTRIBUTE.findall(lines[thrown - 1]))
    # Without the arrow the throwable lines up with its causes, which tells them from what it suppressed.
    body = [lines[thrown].replace("=> ", " ", 1), *lines[thrown + 1 : find(lines, _BODY_END, thrown + 1)]]
    trace = stated(body)
    return Claim(start, thrown + max(trace.end, 1), _failure(trace.failure, heading, source))


def _failure(thrown: Failure | None, heading: str, source: dict[str, str]) -> Failure:
    return failed_test(thrown, _name(heading, source), source.get("className", ""), source.get("methodName", ""))


def _name(heading: str, source: dict[str, str]) -> str:
    """What `--select-method` takes, and then the display name where that says more."""
    owner, method = source.get("className"), source.get("methodName")
    if not owner or not method:
        return owner or heading
    _, named, rest = heading.partition(f":{method}")
    shown = rest.partition("):")[2] if named and rest[:1] in ("", "(") else rest or heading.split(":", 2)[-1]
    types = source.get("methodParameterTypes")
    selector = f"{owner}#{method}({types})" if types else f"{owner}#{method}"
    if not shown or _SOURCE.match(heading):
        return selector
    return f"{selector} {shown}" if shown.startswith("[") else f"{selector} [{shown}]"


def _in_tree(lines: Sequence[str]) -> Iterator[Claim]:
    path: list[tuple[int, str]] = []
    for index, line in enumerate(lines):
        if branch := _BRANCH.match(line):
            depth = len(branch[1])
            path = [*(step for step in path if step[0] < depth), (depth, branch[2])]
            if branch[3] in ("✘", "[X]"):
                thrown = Failure(language="java", kind=Kind.TEST, message=branch[4] or "")
                failure = failed_test(thrown, ":".join(name for _, name in path), "", branch[2])
                yield Claim(index, index + 1, failure)


def _in_verbose_tree(lines: Sequence[str]) -> Iterator[Claim]:
    """`--details verbose` prints each throwable inside the tree, and no list."""
    source: dict[str, str] = {}
    for index, line in enumerate(lines):
        detail = _DETAIL.match(line)
        if detail and detail[1] == "source":
            source = dict(_ATTRIBUTE.findall(line))
        elif detail and detail[1] == "caught":
            end = find(lines, _DETAIL, index + 1)
            if source and not any("ABORTED" in status for status in lines[end + 1 : end + 2]):
                thrown = stated([line[detail.end() :], *(text.lstrip(" │|") for text in lines[index + 1 : end])])
                yield Claim(index, index + max(thrown.end, 1), _failure(thrown.failure, "", source))

"""The prefixes of CI services, container runtimes, system logs, task runners and mail."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from sleuth.reading.unwrapping.frames import frame_in
from sleuth.reading.unwrapping.prefixes import Matches, Prefix, body, source

_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9}+)?"
_STAMP = rf"\d{{4}}-\d\d-\d\d[T ]{_TIME}(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_SYSLOG_TIME = rf"(?:[^\W\d]{{3,4}}+\.? [ \d]\d {_TIME}|(?:[A-Z][a-z]{{2}} )?{_STAMP}|\[ *+\d++\.\d{{6}}\])"
_GAP = r"(?:[ \t]|$)"
_PACKAGE = r"(?:@[\w.-]{1,80}+/)?[a-z][\w.-]{0,80}+"
_VERB = r"(?:build|test|lint|dev|start|serve|check|type-?check|check-types|e2e|compile|tsc|ci|coverage)"
_TASK = rf"{_VERB}(?:[:-][a-z][\w-]{{0,40}}+){{0,3}}"
_FOLDER = r"[\w@.-]{0,80}+(?>/[\w@.-]{1,80}+){1,6}+"
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL)"
_NOT_A_NAME = rf"(?!(?i:{_LEVEL}|cause|errors|stdout|stderr|gw\d++)\]|Pipeline\]|xUnit)"

_LOGGED = re.compile(rf"(?!\[{_LEVEL}\])(?:[^\n]{{0,60}}?\b{_LEVEL}\b|\W{{0,3}}(?i:info|debug|warn)\b)")
_OWN_ARROW = re.compile(
    r"Task :|Configure project|Run with|Get more help|\S++@\d|(?:@\S++/)?[\w.-]++@\S++ \S| *+\d++ \|"
)
_ERROR_LINE = re.compile(r"\w{0,100}(?:Error|Exception)\b|Traceback ")


def _runs(matches: Matches) -> Iterator[tuple[int, list[re.Match[str]]]]:
    """The unbroken runs of lines with the prefix, and where each starts."""
    for found, run in groupby(enumerate(matches), key=lambda pair: pair[1] is not None):
        if found:
            pairs = list(run)
            yield pairs[0][0], [match for _, match in pairs if match]


def _is_continuation(match: re.Match[str]) -> bool:
    """Only something that marks every line marks a blank or an indented one."""
    return not body(match) or body(match).startswith(("  ", "\t"))


def _on_every_line(matches: Matches) -> Matches:
    """A name that marks an indented or blank line among others, or three lines in a row; and the names beside it."""
    # A name that never marks any text is a heading, as Monolog's `[stacktrace]` is.
    speaking = {source(match) for match in matches if match and body(match).strip()}
    matches = [match if match and source(match) in speaking else None for match in matches]
    names: set[str] = set()
    for _, run in _runs(matches):
        counts = Counter(map(source, run))
        if max(counts.values()) > 2 or any(counts[source(match)] > 1 and _is_continuation(match) for match in run):
            names.update(counts)
    return [match if match and source(match) in names else None for match in matches]


def _around_a_report(matches: Matches) -> Matches:
    """`name: value` is also any listing's shape, so the name must mark several lines in a row, at the margin."""
    at_margin = [match if match and not match.string[0].isspace() else None for match in matches]
    pairs = Counter(source(one) for one, other in pairwise(at_margin) if one and other and source(one) == source(other))
    shown = {source(match) for match in at_margin if match and body(match).strip() and _is_continuation(match)}
    names = {name for name in shown if pairs[name] and name not in ("error", "warning", "note", "help", "hint")}
    scoped = {source(match) for match in at_margin if match and source(match).startswith("@")}
    return [match if match and (source(match) in names or source(match) in scoped) else None for match in at_margin]


def _not_a_quotation(matches: Matches) -> Matches:
    """One indented line of this shape is source code or a message."""
    found = [match for match in matches if match]
    return matches if len(found) > 1 or not found[0].string[0].isspace() else ()


def _not_the_programs_own(matches: Matches) -> Matches:
    """A logger's own times stay: they show where one entry ends and the next begins."""
    found = [match for match in matches if match]
    if any(body(match).strip() and _is_continuation(match) for match in found):
        return matches
    return matches if sum(bool(_LOGGED.match(body(match))) for match in found) * 2 < len(found) else ()


def _in_runs(is_prefixed: Callable[[list[re.Match[str]]], bool]) -> Callable[[Matches], Matches]:
    def confirm(matches: Matches) -> Matches:
        confirmed: list[re.Match[str] | None] = [None] * len(matches)
        for start, run in _runs(matches):
            if is_prefixed(run):
                confirmed[start : start + len(run)] = run
        return confirmed

    return confirm


def _is_quote(run: list[re.Match[str]]) -> bool:
    """pytest, Jest, npm, Gradle and prompts start single lines, or lines of known shapes, with the same sign."""
    bodies = [body(match) for match in run]
    if len(run) == 1:
        return run[0].string.startswith(">") and bool(_ERROR_LINE.match(bodies[0]))
    if any(map(frame_in, bodies)):
        return True
    if all(text.startswith((">", "   ")) for text in bodies):
        return False
    return (
        not any(map(_OWN_ARROW.match, bodies)) or not all(bodies) or (len(run) > 2 and any(map(_is_continuation, run)))
    )


def _is_timed(run: list[re.Match[str]]) -> bool:
    """Seconds since a step began have four digits, and never go back."""
    marks = [match[0].strip() for match in run]
    return len(run) > 2 and all(len(mark) == 5 for mark in marks) and marks == sorted(marks, key=float)


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"[ \t]{{0,12}}+{text}")


KNOWN = {
    "gh run view": Prefix(re.compile(rf"(?P<source>[^\t]{{1,200}}+)\t[^\t]{{1,200}}+\t{_STAMP}{_GAP}")),
    "cri": Prefix(_pattern(rf"{_STAMP} std(?:out|err) (?:F|(?P<partial>P)){_GAP}")),
    "gitlab": Prefix(_pattern(rf"{_STAMP} [0-9a-f]{{2}}[OE](?:[ +]|$)")),
    "heroku": Prefix(_pattern(rf"{_STAMP} (?P<source>[a-z]{{1,20}}+\[[a-z][\w.-]{{0,60}}+\]):{_GAP}")),
    "syslog": Prefix(
        _pattern(
            rf"(?:<\d{{1,3}}>)?{_SYSLOG_TIME} (?!{_LEVEL} )"
            rf"(?P<source>[\w.-]{{1,80}}+ [\w./@()-]{{1,80}}+\[\d{{1,8}}+\]):{_GAP}"
        )
    ),
    "syslog without a process": Prefix(
        _pattern(rf"{_SYSLOG_TIME} (?P<source>[a-z][\w.-]{{0,80}}+ [a-z][\w./@-]{{0,80}}+):{_GAP}"), _on_every_line
    ),
    "actions, azure": Prefix(_pattern(rf"\d{{4}}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{{7}}(?:\d\d)?Z{_GAP}")),
    "kubectl": Prefix(_pattern(rf"\[(?P<source>pod/[^\s\]]{{1,300}}+)\]{_GAP}")),
    "compose": Prefix(
        _pattern(rf"(?:{_TIME} )?(?P<source>[a-z][\w.-]{{0,100}}[_.-]\d{{1,3}}) {{1,60}}+\|{_GAP}"), _not_a_quotation
    ),
    "pm2": Prefix(_pattern(rf"(?P<source>\d{{1,3}}+\|[\w.-]{{1,40}}+) {{0,40}}+\|{_GAP}")),
    "buildkit": Prefix(_pattern(rf"(?P<source>#\d{{1,4}}+) \d{{1,6}}+\.\d{{1,3}}+{_GAP}")),
    "buildkit's summary": Prefix(_pattern(rf"\d{{1,4}}+\.\d{{1,3}}+{_GAP}"), _in_runs(_is_timed)),
    "turborepo": Prefix(
        _pattern(rf"(?P<source>(?P<package>{_PACKAGE})[:#]{_TASK}):{_GAP}"),
        _not_a_quotation,
    ),
    "pnpm": Prefix(_pattern(rf"(?P<source>(?:\.\.\.|…)?(?P<package>{_FOLDER}) {_TASK}):{_GAP}")),
    "marker": Prefix(
        re.compile(
            r"##\[(?:error|warning|debug|notice|group|endgroup|section|command)\]"
            r"|::(?:error|warning|group|endgroup)(?: [^:\n]{1,400}+)?::|_bk;t=\d{10,16}+"
        )
    ),
    "turborepo, any task": Prefix(
        _pattern(rf"(?P<source>(?P<package>{_PACKAGE})(?>:[a-z][\w-]{{0,40}}+){{1,3}}+):{_GAP}"), _on_every_line
    ),
    "pnpm, any task": Prefix(
        _pattern(rf"(?P<source>(?P<package>{_FOLDER}|\.)(?>[ :][a-z][\w-]{{0,40}}+){{1,3}}+):{_GAP}"), _on_every_line
    ),
    "nx, lerna": Prefix(_pattern(rf"(?P<source>(?P<package>{_PACKAGE})):{_GAP}"), _around_a_report),
    "named container": Prefix(_pattern(rf"(?P<source>[a-z][\w.-]{{1,100}}+) {{1,60}}+\|{_GAP}"), _on_every_line),
    "concurrently": Prefix(
        _pattern(rf"\[{_NOT_A_NAME}(?P<source>\d{{1,2}}|[A-Za-z@][\w@/:.-]{{0,60}}+) {{0,20}}+\]:?{_GAP}"),
        _on_every_line,
    ),
    "time": Prefix(_pattern(rf"(?:\[(?:{_STAMP}|{_TIME})\]:?|(?:{_STAMP}|{_TIME}):?){_GAP}"), _not_the_programs_own),
    "quote": Prefix(re.compile(r" {0,4}+> ?"), _in_runs(_is_quote)),
}
"""In the order in which they are tried: a longer prefix comes before one that it starts with."""

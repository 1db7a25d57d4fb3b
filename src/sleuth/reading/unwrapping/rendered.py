"""Undoes what copying from a rendered page or a chat does within a line: links, bold type and curly quotes."""

import re

from sleuth.reading.unwrapping.frames import frame_in

# GitHub turns a number in an Actions log into a link to that line of the log, and `#3` into a link to an issue.
_LOG_LINK = re.compile(r"\[(\d{1,9}+)\]\(https?://[^\s()#]{1,300}+#step:\d{1,4}+:\d{1,9}+\)")
_ISSUE_LINK = re.compile(
    r"^([ \t]{0,40}+)\[(#(\d{1,3}+))\]\(https?://[^\s()]{1,300}?/(?:issues|pull)/\3\)(?= ++(?:/|0x|\{main\}|\[int))",
    re.MULTILINE,
)
_DAMAGE = re.compile(
    r"\[(?P<label>[^\s\[\]]{1,300}+)\]\(https?://[^\s()]{1,400}+\)"
    r"|<https?://[^\s|<>]{1,400}+\|(?P<chat>[^\s<>]{1,300}+)>"
    r"|\*\*(?P<dunder>[a-z]{2,30}+)\*\*"
    r"|[“”]"
)
_BOLD_LINE = re.compile(r"(\s{0,40}+)\*\*([\w.]{0,100}(?:Error|Exception): .{1,1000})\*\*")
_MARKS = ("](http", "<http", "**", "“", "”")
_MAX_LINE_CHARS = 1_000


def unrendered(text: str) -> str:
    """`text` with as many lines."""
    if "](http" in text:
        text = _ISSUE_LINK.sub(r"\1\2", _LOG_LINK.sub(r"\1", text))
    if not any(mark in text for mark in _MARKS):
        return text
    return "\n".join(_restored(line) if len(line) <= _MAX_LINE_CHARS else line for line in text.split("\n"))


def _restored(line: str) -> str:
    """A link or a quote may be what the failure is about, so it goes only from a line that is a frame without it."""
    if bold := _BOLD_LINE.fullmatch(line):
        return bold[1] + bold[2]
    restored = _DAMAGE.sub(_original, line)
    return restored if restored != line and frame_in(restored) else line


def _original(match: re.Match[str]) -> str:
    return f"__{match['dunder']}__" if match["dunder"] else match["label"] or match["chat"] or '"'

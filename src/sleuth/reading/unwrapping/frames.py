"""The look of a frame in any language. It is the evidence that what surrounds it is wrapping."""

import re

AT_FRAME = (
    r"at (?:(?:async |new )?[^\s()]{1,300}+(?: \[as [\w$]{1,80}+\])? ?\([^()\n]{0,300}?"
    r"(?::\d{1,7}+|Native Method|Unknown Source|<anonymous>)\)"
    r"|[^\s()]{1,300}?:\d{1,7}+:\d{1,7}+"
    r"|[\w.<>`+\[\]|$,]{1,300}+\([^()\n]{0,300}+\) in [^\n:]{1,300}+(?::[^\n:]{1,300}+)?:line \d{1,7}+)"
)
"""JavaScript, the JVM and .NET."""

PYTHON_FRAME = r'File "[^"\n]{1,300}+", line \d{1,7}+'

FRAME = re.compile(
    rf"(?<![^\s:\]|>])(?:{AT_FRAME}(?: ~?\[[^\]\n]{{0,120}}+\]| \{{)?"
    rf"|{PYTHON_FRAME}(?:,? in(?: \S{{1,200}}+)?)?"
    r"|(?:/|[A-Z]:/)[^\s:]{1,300}?\.go:\d{1,7}+(?: \+0x[0-9a-f]{1,8}+)?"
    r"|from [^\s:]{1,300}+:\d{1,7}+:in [`'][^'\n]{1,200}+'"
    r"|#\d{1,3}+ (?:/[^\s(]{1,300}+\(\d{1,7}+\): | ?0x[0-9a-f]{6,16}+ in )[^\n]{1,400}+"
    r")[ \r]{0,200}+$",
    re.MULTILINE,
)
"""A frame that ends its line."""

_HINT = re.compile(r"at |File \"|\.go:|:in |#\d")


def frame_in(line: str) -> re.Match[str] | None:
    return FRAME.search(line, 0, 1000) if _HINT.search(line) else None

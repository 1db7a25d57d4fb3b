"""Names of settings and headers. `timeout=5` and `X-XSS-Protection: 0` name a fault, and report none."""

import re

_TIMEOUT = r"(?<![\w.-])[\w.-]{0,60}?time_?out[\w.-]{0,40}+"
_LIMIT = rf"(?:{_TIMEOUT}|(?<![\w.-])[\w.-]{{0,60}}?(?:memory[_.-]?limit|max[_.-]?(?:memory|heap))[\w.-]{{0,40}}+)"
_AMOUNT = r"""["']?(?:\d[\d_]{0,12}+(?>\.\d{1,6})?+(?> ?(?:ms|secs?|seconds?|minutes?|s|[kmg]i?b?)\b)?+|none|null)"""
_NOT_SPENT = r"""(?![\w:]|\.\d|["')]{0,2} (?:has |was |is )?(?:exceeded|expired|elapsed|reached|hit)\b)"""
_SETTING = "|".join(
    (
        rf"""{_LIMIT}(?=["']? ?=>? ?{_AMOUNT}{_NOT_SPENT})""",
        # After any other word, as in "request timeout: 30s", a colon may introduce what happened.
        rf"""(?:^[<>*\- ]{{0,4}}|(?<=[{{"'`])|(?<=[{{,] )|(?<=\bhas )|(?<=\bwith )){_LIMIT}"""
        rf"""(?=["']?: {{0,4}}{_AMOUNT}{_NOT_SPENT})""",
        rf"^{_LIMIT}(?= {{1,40}}{_AMOUNT};?$)(?<!^timeout)",
        r"(?<![\w-])--[\w-]{0,40}?timeout[\w-]{0,40}+",
        r"(?<=<)/?\w{0,40}?timeout\w{0,40}+(?=>)",
        r"\b(?:set|clear)timeout\b",
        rf"{_TIMEOUT}(?=\( ?{_AMOUNT}\))",
        r"\b(?:sets?|configured?) (?:(?:the|an?|our|my|its) )?(?:\w{1,20} )?timeout\b",
        rf"\btimeout(?= (?:setting|header|value|(?:is|was) (?:set|configured|{_AMOUNT}))\b)",
    )
)
_CUE = re.compile(r"time_?out|memory|heap", re.IGNORECASE)
_HEADER = re.compile(r"(?<![\w-])(?:[A-Z]\w{0,30}+|x)(?>-\w{1,30}+){1,6}+(?=: \S)")


def without_settings(text: str) -> str:
    """Each such name becomes underscores, so that every other word keeps its place."""
    # Few texts have a cue, so the long pattern is compiled only for those.
    text = re.sub(_SETTING, _masked, text, flags=re.IGNORECASE) if _CUE.search(text) else text
    return _HEADER.sub(lambda name: _masked(name) if _is_header(name[0]) else name[0], text)


def _is_header(name: str) -> bool:
    """Unlike "Out-of-memory:" and "CVE-2024-1:", it has a capital on every part, or starts with "x-"."""
    return name.startswith(("x-", "X-")) or all(each[0].isupper() for each in name.split("-"))


def _masked(match: re.Match[str]) -> str:
    return "_" * len(match[0])

"""Secrets that their own shape gives away: issuers' tokens, JSON Web Tokens and private keys."""

import re
from collections.abc import Iterable, Iterator

from sleuth.failure.redaction.secret import WORD_START, Secret, looks_generated

# The minimum lengths are below the issuers' own, because runners shorten the values that they print.
_ISSUED = (
    r"(?:gh[pousr]_|github_pat_|glpat-|A[KS]IA|AIza|xox[abeprs]-|sk-|hf_|npm_)[\w-]{1,15}+\.\.\.[\w-]{8,}+",
    r"gh[pousr]_[A-Za-z0-9]{16,}+",
    r"github_pat_\w{16,}+",
    r"gl(?:pat|rt|dt|ptt|cbt|oas|sa)[-_][\w-]{16,}+",
    r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}+",
    r"ya29\.[\w.-]{20,}+",
    r"GOCSPX-[\w-]{20,}+",
    r"x(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}+",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{8,}+",
    r"whsec_[A-Za-z0-9+/]{16,}+",
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}+",
    r"sk-[A-Za-z0-9]{20,}+",
    r"(?:hf|npm|gsk|r8|sbp|lin_api|dop_v1|shpat|shpss|shpca)_[A-Za-z0-9]{28,}+",
    r"pypi-Ag[\w-]{30,}+",
    r"dckr_pat_[\w-]{20,}+",
    r"sntry[su]_[\w+/=]{30,}+",
    r"hv[sb]\.[\w-]{24,}+",
    r"SG\.[\w-]{16,64}+\.[\w-]{16,}+",
    r"dapi[0-9a-f]{32}\b",
    r"AGE-SECRET-KEY-1[A-Z0-9]{40,}+",
    r"eyJ[\w-]{8,}+(?:\.[\w-]*+){0,3}\.[\w-]++|eyJhbGci[\w-]++",
)
_FIRST_LETTERS = "[AGSadeghlnprswxy]"
# A JWT's opening could repeat inside one long word, so its start is not allowed after `-` or `_`.
_TOKEN = re.compile(rf"(?={_FIRST_LETTERS}){WORD_START}(?<![_-](?=eyJ(?!hbGci)))(?:{'|'.join(_ISSUED)})", re.ASCII)
_TOKEN_HINT = re.compile(r"[\w.+/=-]{15,}+", re.ASCII)
_WEBHOOK = re.compile(
    r"(?:hooks\.slack\.com/(?:services|workflows)/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot(?=\d))"
    r"((?:\w++[/:]){0,2}[\w-]{16,}+)"
)
_WEBHOOK_HOSTS = ("hooks.slack.com", "/api/webhooks/", "api.telegram.org")

_KEY_MARK = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----")
_KEY_CHARS = 16_000
_KEY_LINE = re.compile(r"(?>[^\n\\&]|\\(?![\\nr])|&(?!#1[03];))++|(?<!\\)\\++[nr]|&#1[03];")
_BASE64 = r"(?>[A-Za-z0-9+/=]|\\/)"
_BARE_BASE64 = re.compile(rf"""[\s"'`>|#*E+-]{{0,40}}?(?<![A-Za-z0-9])({_BASE64}{{2,}}+)[\s"'`,;+)\\]*+$""")
_LONG_BASE64 = re.compile(rf"(?<![A-Za-z0-9+/=])({_BASE64}{{40,}}+(?> {_BASE64}++)*+|{_BASE64}{{3,39}}(?<==)$)")
_NO_KEY_TEXT = re.compile(r"\W*+$|\\++[nr]$|&#1[03];|\W*+(?:Proc-Type|DEK-Info|Version|Comment):")


def issued_tokens(text: str) -> Iterator[Secret]:
    for word in _TOKEN_HINT.finditer(text):
        for match in _TOKEN.finditer(text, word.start(), word.end()):
            if match[0].startswith(("AKIA", "ASIA", "eyJ", "gh", "sk_", "xox")) or _is_no_name(match[0]):
                yield Secret(*match.span(), "token")
    if any(host in text for host in _WEBHOOK_HOSTS):
        yield from (Secret(*match.span(1), "token") for match in _WEBHOOK.finditer(text))


def _is_no_name(token: str) -> bool:
    """`npm_` and `hf_` also begin identifiers, which are in lower case."""
    return looks_generated(token, 1) or not token.islower() or len(token) >= 36


def private_keys(text: str) -> Iterator[Secret]:
    """Each line of each key's body. A key may have lost either of its two marks."""
    marks = list(_KEY_MARK.finditer(text))
    for index, mark in enumerate(marks):
        before = marks[index - 1] if index else None
        if mark[1] == "BEGIN":
            stop = marks[index + 1].start() if index + 1 < len(marks) else len(text)
            spans = _key_body(_KEY_LINE.finditer(text, mark.end(), min(stop, mark.end() + _KEY_CHARS)))
        elif before is None or before[1] == "END":
            start = max(before.end() if before else 0, mark.start() - _KEY_CHARS)
            spans = _key_body(reversed(list(_KEY_LINE.finditer(text, start, mark.start()))))
        else:
            continue
        whole = "".join(text[start:end] for start, end in sorted(spans))
        if len(whole) >= 16:
            yield from (Secret(start, end, "key", whole) for start, end in spans)


def _key_body(lines: Iterable[re.Match[str]]) -> list[tuple[int, int]]:
    spans, strays = [], 0
    for line in lines:
        if _NO_KEY_TEXT.match(line[0]):
            continue
        if found := _BARE_BASE64.match(line[0]) or _LONG_BASE64.search(line[0]):
            spans.append((line.start() + found.start(1), line.start() + found.end(1)))
        elif (strays := strays + 1) > 1:
            break
    return spans

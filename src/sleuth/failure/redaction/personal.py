"""E-mail addresses and card numbers."""

import re
from collections.abc import Iterator

from sleuth.failure.redaction.secret import WORD_START, Secret

_DOMAIN = re.compile(r"(?:@|%40)((?:[^\W_][\w-]{0,62}+\.){1,8}([a-z]{2,24}+|[A-Z]{2,24}+))(?![\w(@]|[.-]\w|:\d)")
_REVERSED_LOCAL_PART = re.compile(r"(?>[\w.+-]|'(?=[A-Za-z]\b)|B2%){1,64}+")
_ESCAPE_TAIL = re.compile(r"(?<=\\)(?:u[0-9a-fA-F]{4}|x[0-9a-f]{2}|[nrtbf])|(?<=%)[0-9A-F]{2}")
_NOT_A_DOMAIN = re.compile(
    r"v?\d++\.\d|(?:self|this|np|torch)\."
    r"|.*\.(?:[cm]?[jt]sx?|vue|svelte|go|rb|kt|cs|java|php|cpp|json|ya?ml|toml|lock|txt|log|html?|s?css|map|wasm"
    r"|png|jpe?g|gif|svg|webp|tgz|gz|jar|dll|exe|patch|service|socket|timer|slice|scope)$"
)
_NOT_A_PERSON = frozenset({"git", "hg", "this", "super", "return"})
_USER_INFO = re.compile(r"://[^\s/?\"',;]*+$")
_MORE_USER_INFO = re.compile(r":[^\s/@]{1,128}+@")
_REMOTE_PATH = re.compile(r":[~/]")

_DIGITS = re.compile(r"[2-6]\d{3}(?:\d{9,15}+|([ -])\d{4,6}+\1\d{4,5}+(?:\1\d{4}(?:\1\d{3}\b)?)?)(?!\w|[.-]\w)")
_NUMBER_START = re.compile(rf"{WORD_START}(?<!\w[.-])(?<![_/])")
_ISSUERS = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}|3[47]\d{13}"
    r"|3(?:0[0-5]|[68]\d)\d{11}|(?:6011|65\d\d|64[4-9]\d|62\d\d|35[2-8]\d)\d{12}"
)
_OTHER_NUMBER = re.compile(
    r"(?:(?<![a-z])id|(?-i:Id)|seed|offset|size|bytes|time|timestamp|nanos|hash|inode)\W{1,5}$", re.IGNORECASE
)


def addresses(text: str) -> Iterator[Secret]:
    if "@" not in text and "%40" not in text:
        return
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        local = _REVERSED_LOCAL_PART.match(text[max(at - 70, 0) : at][::-1])
        if not local or _NOT_A_DOMAIN.match(domain[1]) or _REMOTE_PATH.match(text, domain.end()):
            continue
        start = at - local.end()
        if escape := _ESCAPE_TAIL.match(text, start, at):
            start = escape.end()
        name = text[start:at].lstrip(".+-")
        if name and name not in _NOT_A_PERSON and not _is_host(text, domain):
            yield Secret(at - len(name), domain.end(), "email")


def _is_host(text: str, domain: re.Match[str]) -> bool:
    """In a URL, what follows the last `@` is the host. An address before it is the user's name."""
    in_url = _USER_INFO.search(text, max(domain.start() - 200, 0), domain.start())
    return bool(in_url) and domain[0].startswith("@") and not _MORE_USER_INFO.match(text, domain.end())


def cards(text: str) -> Iterator[Secret]:
    """One number in ten passes Luhn's check, so it must also have an issuer's prefix and not be called an id."""
    for match in _DIGITS.finditer(text):
        digits, start = match[0].replace(" ", "").replace("-", ""), match.start()
        if not (_ISSUERS.fullmatch(digits) and _passes_luhn(digits) and _NUMBER_START.match(text, start)):
            continue
        if not _OTHER_NUMBER.search(text, max(start - 16, 0), start):
            yield Secret(start, match.end(), "card", digits)


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0

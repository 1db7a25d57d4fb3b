"""Secrets in the places that protocols and programs keep for them: URLs, headers and command lines."""

import re
from collections.abc import Iterator

from sleuth.failure.redaction.secret import Secret, is_stand_in, looks_generated

# A password may hold an unescaped `@` or `/`, so it runs to the last `@` before the host. A port is no password.
_URL_PASSWORD = re.compile(
    r""":\\?/\\?/[^\s:/"'<>\\]{0,128}+:(?!\d{1,5}[/?#,;\\])"""
    r"""((?:[^\s"<>\\/@]{1,256}+@?|@|/(?![/@])){1,8}?)@(?=[\w\[/%.-])(?![^\s"'<>\\/@,;?]{0,128}+@)"""
)
_URL_USER = re.compile(r"://([\w-]{20,256}+)@")
_GO_DSN = re.compile(r"""\w:([^\s:"'<>\\]{1,128})@(?:tcp|unix)\(""")
_ORACLE = re.compile(r"""oracle:thin:\w{1,64}+/([^\s@"'<>\\]{1,128}+)@""")
_QUERY = re.compile(r"[?&;](?:key|sig|code|auth|jwt|sid|session|hmac|[\w-]{0,20}signature)=([\w%.+/=~-]++)")

_QUOTE = r"""(?>\\{0,3}+["']|&quot;)"""
_GIVEN = rf"""{_QUOTE}?\]?[ \t]{{0,8}}+(?:=>|[:=]|(?<=["']),)[ \t]{{0,8}}+\[?(?:\[\]string\{{)?(?:[bf]?{_QUOTE})?"""
_CREDENTIAL = r"[\w.~+/=:|%-]++"
_SCHEME = r"(?:bearer|basic|token|negotiate|ntlm|apikey|api-key|key|bot|ssws|oauth|jwt)"
_AUTHORIZATION = re.compile(rf"authorization{_GIVEN}({_SCHEME}[ \t]{{1,4}}+)?({_CREDENTIAL})(?![(\[])")
_BEARER = re.compile(rf"bearer(?: |%20)({_CREDENTIAL})")
_BASIC = re.compile(r"basic ([a-z0-9+/]{8,}+={1,2}+)")
_DIGEST = re.compile(r'response=\\?"([0-9a-f]{32,64}+)')
_NOT_A_CREDENTIAL = re.compile(
    r"[a-z]{1,14}\.?$|[A-Z][a-z]++\.?$|[A-Za-z_]++(?>\.[A-Za-z_]++)++$|[a-z]++(?>_[a-z]++)++$"
)

_COOKIE_HEADER = re.compile(rf"cookies?{_GIVEN}")
_COOKIE = re.compile(
    r"""([\w.$%-]{1,80}+)=((?>(?!&quot;|&apos;)[^\s;,"'<>\\()\[\]])*+)(; ?(?:(?i:secure|httponly); ?){0,2})?"""
)
_COOKIE_ATTRIBUTES = frozenset({"path", "domain", "expires", "max-age", "samesite", "priority", "version"})
_COOKIE_JAR = re.compile(rf"cookies{_QUOTE}?[ \t]{{0,8}}+[:=][ \t]{{0,8}}+\{{([^{{}}\n]{{1,2000}}+)")
_JAR_ENTRY = re.compile(r""": ?\\?["']([^\s"'\\<>\]&]++)""")

_ARGUMENT = rf"""{_QUOTE}?+(?![,}}\]])((?>(?!&quot;|\]\]>)[^\s"'<>\\])++)"""
_GAP = r"""(?:[ =]|["'], (?=["'][^\s"']{1,200}+["'][^:]))"""
_LITERAL = r"""(?>(?!&quot;|\]\]>)[^\s"'<>\\]){1,128}+"""
# Where a word may also be a field's name or a label, only one with a letter and a digit is a password.
_MIXED = r"""(?=[^\s"'<>\\\d]{0,128}+\d)(?=[^\s"'<>\\A-Za-z]{0,128}+[A-Za-z])(?![Pp]ass(?:word)?_?\d["'])"""
_USER_AND_PASSWORD = re.compile(
    rf"""(?:auth ?= ?|(?:Basic|Digest|Proxy)Auth)\(["'][^\s"']{{1,80}}+["'], ?["']({_LITERAL})["']\)"""
)
_FIELD = re.compile(
    rf"""assword(?:["']?\])?["'](?:, ?|\)\.(?:fill|type|send_keys|sendKeys)\()["']{_MIXED}({_LITERAL})["']\)"""
)
_COMMANDS = {
    "auth": _USER_AND_PASSWORD,
    "Auth(": _USER_AND_PASSWORD,
    "assword": _FIELD,
    "pw": re.compile(rf"""(?<![A-Za-z])pw ?= ?["']{_MIXED}({_LITERAL})["']"""),
    "machine ": re.compile(rf"machine \S{{1,200}}+\s{{1,12}}+login \S{{1,200}}+\s{{1,12}}+password ({_LITERAL})"),
    "password: ": re.compile(rf"password: [|>][+-]?\n[ \t]{{1,40}}+({_LITERAL})$", re.MULTILINE),
    "curl": re.compile(rf"""curl\b[^\n]{{0,300}}?[ "'](?:-u|--user){_GAP}?["']?[^\s:"']{{0,80}}+:{_ARGUMENT}"""),
    "mysql": re.compile(rf"""mysql\w{{0,8}}+[ "'][^\n]{{0,200}}?(?<=[ "'])-p(?!["'][,\]]){_ARGUMENT}"""),
    "sshpass": re.compile(rf"""sshpass["', ]{{1,4}}-p{_GAP}?{_ARGUMENT}"""),
    " login ": re.compile(rf"(?:docker|podman|az|oc|registry) login [^\n]{{0,200}}?(?<= )-p{_GAP}{_ARGUMENT}"),
    "redis-cli": re.compile(rf"redis-cli [^\n]{{0,200}}?(?<= )-a{_GAP}{_ARGUMENT}"),
    "IDENTIFIED BY": re.compile(rf"IDENTIFIED BY {_ARGUMENT}"),
    "PASSWORD '": re.compile(r"""PASSWORD '([^\s"'<>\\]++)'"""),
    "@tcp(": _GO_DSN,
    "@unix(": _GO_DSN,
    "oracle:thin:": _ORACLE,
}


def in_urls(text: str, lowered: str) -> Iterator[Secret]:
    if "@" in text:
        yield from _passwords(_URL_PASSWORD, text)
        for match in _URL_USER.finditer(text):
            if looks_generated(match[1], 20):
                yield Secret(*match.span(1), "token")
    for match in _QUERY.finditer(lowered):
        if looks_generated(text[match.start(1) : match.end(1)], 12):
            yield Secret(*match.span(1), "token")


def in_commands(text: str) -> Iterator[Secret]:
    for hint, pattern in _COMMANDS.items():
        if hint in text:
            yield from _passwords(pattern, text)


def _passwords(pattern: re.Pattern[str], text: str) -> Iterator[Secret]:
    return (Secret(*match.span(1), "password") for match in pattern.finditer(text) if not is_stand_in(match[1]))


def in_authorization(text: str, lowered: str) -> Iterator[Secret]:
    for match in _AUTHORIZATION.finditer(lowered):
        value = text[match.start(2) : match.end(2)]
        if looks_generated(value, 8) or (match[1] and not is_stand_in(value) and not _NOT_A_CREDENTIAL.match(value)):
            yield Secret(*match.span(2), "token")
    for pattern in (_BEARER, _BASIC, _DIGEST):
        for match in pattern.finditer(lowered):
            value = text[match.start(1) : match.end(1)].rstrip(".:")
            if looks_generated(value, 8) or (value.endswith("=") and not value.islower()):
                yield Secret(match.start(1), match.start(1) + len(value), "token")


def in_cookies(text: str, lowered: str) -> Iterator[Secret]:
    position = 0
    while header := _COOKIE_HEADER.search(lowered, position):
        position = header.end()
        while cookie := _COOKIE.match(text, position):
            position = cookie.end()
            if cookie[1].lower() not in _COOKIE_ATTRIBUTES and not is_stand_in(cookie[2]):
                yield Secret(*cookie.span(2), "cookie")
            if not cookie[3]:
                break
    for jar in _COOKIE_JAR.finditer(lowered):
        for entry in _JAR_ENTRY.finditer(text, *jar.span(1)):
            if looks_generated(entry[1], 6):
                yield Secret(*entry.span(1), "cookie")

"""Whom and which request an entry is about."""

import hashlib
import re
from collections.abc import Mapping

from sleuth.telemetry.model import Scalar

EXACT_USERS = 5_000
"""More are estimated from a sample."""

_WHO = r"(?:user|usr|enduser|customer|account)"
_USER_KEYS = (
    re.compile(rf"(?:^|[._]){_WHO}[._-]?(?:id|uuid|hash)$", re.I),
    re.compile(rf"(?:^|\.)(?:remote_)?(?:{_WHO}(?:[._-]?(?:name|email))?|uid|email)$", re.I),
)
_NOT_A_PERSON = re.compile(r"(?:db|database|process|os|config)\.", re.I)
_USER_IN_TEXT = re.compile(
    rf"""\b(?:{_WHO}[ _.-]?(?:id|name)["']?(?:[=:] ?| )|{_WHO}["']?[=:] ?"""
    rf"""|{_WHO} (?=["'#]|\[RED|[A-Za-z_-]{{0,20}}+\d))"""
    r"""["'#]?(\[REDACTED-[A-Z]++-\d++\]|[\w@+-]++(?:\.[\w@+-]++){0,4})""",
    re.I,
)
# A name with spaces is known to end only at a quote, or among fields in braces.
_WHOLE_NAME = re.compile(
    rf"""\b{_WHO}(?:[_.-]?(?:id|name))?["']?[=:] ?(?:"([^"\n]{{1,60}}+)"|'([^'\n]{{1,60}}+)'"""
    r"""|([^\W\d]++(?> [^\W\d]++){1,3}+)(?=\}|, ?[\w.]++[=:]))""",
    re.I,
)
_NOBODY = frozenset({"", "-", "none", "null", "nil", "undefined", "anonymous", "anonymoususer", "unknown"})
_TRACE_KEY = re.compile(r"(?:^|[._/])(?:trace[._-]?id|oteltraceid|traceparent|trace)$|^@tr$", re.I)
_TRACE_IN_TEXT = re.compile(
    r"""trace[ _.-]?id["']?[=: ] ?["']?([\w-]{4,64}+)"""
    r"""|\b00-([0-9a-f]{32})-[0-9a-f]{16}-|[\[,]([0-9a-f]{32})[,-][0-9a-f]{16}\b""",
    re.I,
)
_TRACE_ID = re.compile(r"(?:00-(?=\w{32}-)|projects/[^/]++/traces/)?((?<=00-)\w{32}|[\w-]{4,64}+$)")


def users_of(attributes: Mapping[str, Scalar], text: str) -> list[str]:
    """Every name that the entry gives its user, the steadiest first."""
    fields = (
        str(value)
        for pattern in _USER_KEYS
        for key, value in attributes.items()
        if pattern.search(key) and not _NOT_A_PERSON.match(key)
    )
    names = [name for name in (*fields, *_USER_IN_TEXT.findall(text[:4000])) if name.lower() not in _NOBODY]
    spaced = map("".join, _WHOLE_NAME.findall(text[:4000]) if names else ())
    whole = {each.partition(" ")[0]: each for each in spaced}
    return [whole.get(name.lstrip("'"), name) for name in names]


def without_users(text: str, users: list[str]) -> str:
    for user in dict.fromkeys((*users, *users_of({}, text))):
        if user in text:
            text = re.sub(rf"(?<![\w<]){re.escape(user)}(?![\w>])", "<user>", text)
    return text


def trace_id_of(attributes: Mapping[str, Scalar], text: str) -> str | None:
    for key, value in attributes.items():
        if "r" in key and _TRACE_KEY.search(key) and (found := _TRACE_ID.match(str(value))) and found[1].strip("0"):
            return found[1]
    found = _TRACE_IN_TEXT.search(text, 0, 2000)
    named = found[found.lastindex or 0] if found else ""
    return named if named.strip("0") and named.lower() not in _NOBODY else None


class Headcount:
    """Counts distinct users by a hash of each, which is kept in memory alone."""

    def __init__(self) -> None:
        self._hashes: set[int] = set()
        self._one_in = 1

    def add(self, user: str) -> None:
        digest = int.from_bytes(hashlib.blake2b(user.encode(errors="replace"), digest_size=7).digest())
        if digest % self._one_in == 0:
            self._hashes.add(digest)
        if len(self._hashes) > EXACT_USERS:
            self._one_in *= 2
            self._hashes = {each for each in self._hashes if each % self._one_in == 0}

    @property
    def is_exact(self) -> bool:
        return self._one_in == 1

    def __len__(self) -> int:
        return len(self._hashes) * self._one_in

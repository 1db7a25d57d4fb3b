"""Takes secrets and personal data out of events, before they are stored."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import filterfalse
from typing import NamedTuple

from sleuth.failure.redaction import PLACEHOLDER, Redactor
from sleuth.failure.redaction.memory import Memory
from sleuth.failure.redaction.secret import Secret, is_stand_in
from sleuth.telemetry.model import Event, Scalar
from sleuth.telemetry.sensitive import Holds, held_under
from sleuth.telemetry.store.opaque import opaque_id, personal_id

LONGEST_TEXT = 65_536
LONGEST_STACK = 262_144

_SHORTEST_TOKEN = 12
_GENERATION_CHARS = 1_000_000
_TEXT_FIELDS = ("message", "stack", "project", "run", "tag", "service")
_SEPARATOR = "\n\0\n"
_NOISE = re.compile(r"\x1b\[[0-9;]*+m|\0")
_HEX_ID = re.compile(r"(?=[0-9-]*+[a-f])[0-9a-f-]++")
_ZEROED = bytes.maketrans(b"123456789", b"000000000")
# A card's number, or a character that is escaped by its code.
_DIGITS_MATTER = re.compile(rb"0{13}|0000[ -]0000|%0|&#0|\\[ux]0")
_LOOPBACK = re.compile(r"(?:::ffff:)?127\.[\d.]++|::1|localhost|\{\{auto\}\}")
_SCHEME = re.compile(r'(?:\[")?(?:[A-Za-z]{3,12} )?(.*?)(?:"\])?', re.DOTALL)


class _RecentMemory(Memory):
    """Two generations, of which the older is forgotten when the younger is full."""

    def __init__(self) -> None:
        super().__init__()
        self._young, self._old = Memory(), Memory()
        self._chars = 0

    def __len__(self) -> int:
        return len(self._young) + len(self._old)

    def add(self, value: str, kind: str) -> None:
        forms = len(self._young)
        self._young.add(value, kind)
        # An entry's own weight counts too, or else short values would be kept by the hundred thousand.
        self._chars += (len(self._young) - forms) * (len(value) + 100)
        if self._chars > _GENERATION_CHARS:
            self._young, self._old, self._chars = Memory(), self._young, 0

    def find(self, text: str) -> Iterator[Secret]:
        yield from self._young.find(text)
        yield from self._old.find(text)


class _Names(NamedTuple):
    """What must be done for a set of attribute names."""

    sensitive: tuple[tuple[str, Holds], ...]
    renamed: dict[str, str]


class Privacy:
    """One for the life of a sink. Its memory is bounded."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        # Computed placeholders are the same after a restart, and need no table.
        self._redactor = Redactor(naming=partial(opaque_id, key), memory=_RecentMemory())
        self._held_under = lru_cache(maxsize=8192)(held_under)
        self._names = lru_cache(maxsize=512)(self._examine)

    @property
    def remembered(self) -> int:
        return self._redactor.remembered

    def redacted(self, events: Sequence[Event]) -> list[Event]:
        """What one of the events marks as a secret is also taken out of the others, and out of later ones."""
        lessons: set[str] = set()
        events = [self._by_names(event, lessons) for event in events]
        values: set[Scalar] = set()
        for event in events:
            values.update(event.attributes.values())
            values.update((event.message, event.stack, event.project, event.run, event.tag, event.service))
        texts = [value for value in values if type(value) is str]
        changes = self._changes(texts, lessons)
        if not changes and max(map(len, texts), default=0) <= LONGEST_TEXT:
            return list(events)
        return [_rewritten(event, changes) for event in events]

    def text(self, text: str) -> str:
        return self._redactor.redact(_NOISE.sub("", text))

    def _changes(self, texts: list[str], lessons: set[str]) -> dict[str, str]:
        """Most texts hold nothing, so few are redacted one by one."""
        groups = _alike(texts)
        samples = [group[0] for group in groups]
        suspects = set(_altered([*samples, *lessons], self._redactor.redact))
        chosen = {text for group in groups if group[0] in suspects for text in group}
        changes = {text: self.text(text) for text in chosen}
        # Only now is every secret known that these texts mark, and it may stand bare in any of them.
        if self.remembered:
            recalled = set(_altered([changes.get(text, text) for text in texts], self._redactor.recall))
            changes |= {text: self.text(text) for text in texts if changes.get(text, text) in recalled}
        return {text: result for text, result in changes.items() if result != text}

    def _examine(self, names: tuple[str, ...]) -> _Names:
        sensitive = ((name, self._held_under(name)) for name in names)
        return _Names(
            tuple(each for each in sensitive if each[1] is not Holds.ORDINARY), self._changes([*names], set())
        )

    def _by_names(self, event: Event, lessons: set[str]) -> Event:
        sensitive, renamed = self._names(tuple(event.attributes))
        if not sensitive and not renamed:
            return event
        attributes = dict(event.attributes)
        for name, holds in sensitive:
            value = attributes[name]
            if value is not None and not isinstance(value, bool):
                attributes[name] = self._hidden(name, holds, str(value), lessons) or value
        if renamed:
            attributes = {renamed.get(name, name): value for name, value in attributes.items()}
        return replace(event, attributes=attributes)

    def _hidden(self, name: str, holds: Holds, value: str, lessons: set[str]) -> str | None:
        """The value's opaque id, or None if it may stay. `lessons` gets texts that show secrets within it."""
        if not value or value == "[Filtered]" or PLACEHOLDER.fullmatch(value):
            return None
        if holds is Holds.QUERY:
            lessons.add(f"?{value}")
            return None
        if holds is Holds.ADDRESS:
            return None if _LOOPBACK.fullmatch(value) else personal_id(self._key, value)
        if holds is Holds.PERSON:
            # An address is known by its shape, and a plain word may well be an ordinary one elsewhere.
            if "@" not in value and not value.isalpha():
                self._redactor.remember(value, "person")
            return personal_id(self._key, value)
        if holds is Holds.BODY:
            lessons.add(f'"{name}": "{value}"' if "{" not in value else value)
            return opaque_id(self._key, "body", value)
        if holds is Holds.COOKIE:
            lessons.add(f"cookie: {value}" if "=" in value else f"cookie: name={value}")
            return opaque_id(self._key, "cookie", value)
        is_short = len(value) < _SHORTEST_TOKEN or " " in value
        if holds is Holds.MAYBE_SECRET and is_short and value in self._redactor.redact(f'"{name}": "{value}"'):
            return None
        return self._secret(value)

    def _secret(self, value: str) -> str:
        # A header's value may stand in a list and after its scheme, and elsewhere without either.
        bare = _SCHEME.fullmatch(value)
        for each in {value, bare[1] if bare else value}:
            if not is_stand_in(each):
                self._redactor.remember(each)
        return opaque_id(self._key, "secret", value)


def _alike(texts: list[str]) -> list[list[str]]:
    """Groups those in which the patterns must find the same: they differ only in digits that play no part.

    A bare id in hexadecimal matches no pattern, and is left out.
    """
    groups: dict[bytes, list[str]] = {}
    for text in filterfalse(_HEX_ID.fullmatch, texts):
        groups.setdefault(text.encode(errors="surrogatepass").translate(_ZEROED), []).append(text)
    found = []
    for shape, group in groups.items():
        found += [[text] for text in group] if len(group) > 1 and _DIGITS_MATTER.search(shape) else [group]
    return found


def _altered(texts: list[str], change: Callable[[str], str]) -> list[str]:
    """Those that `change` may alter. One pass over them all takes a third of the time of a pass over each."""
    whole = _SEPARATOR.join(texts)
    if "\x1b" in whole or whole.count("\0") >= len(texts):
        whole = _SEPARATOR.join(_NOISE.sub("", each) for each in texts)
    results = change(whole).split(_SEPARATOR)
    # The marks of a key pair up across texts.
    if len(results) != len(texts) or "PRIVATE KEY" in whole:
        return texts
    return [text for text, result in zip(texts, results, strict=True) if text != result]


def _rewritten(event: Event, changes: Mapping[str, str]) -> Event:
    def changed(value: Scalar, limit: int = LONGEST_TEXT) -> Scalar:
        return _cut(changes.get(value, value), limit) if isinstance(value, str) else value

    fields = {name: changed(getattr(event, name)) for name in _TEXT_FIELDS} | {
        "stack": changed(event.stack, LONGEST_STACK),
        "attributes": {name: changed(value) for name, value in event.attributes.items()},
    }
    return replace(event, **fields)  # type: ignore[arg-type]


def _cut(text: str, limit: int) -> str:
    """Both ends stay, since a trace has its error at one or the other."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}[{len(text) - limit:,} characters left out]{text[-limit // 2 :]}"

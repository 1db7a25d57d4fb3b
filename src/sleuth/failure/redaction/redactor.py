"""Replaces what the finders find, and numbers it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from sleuth.failure.redaction import assignments, personal, protocols, tokens
from sleuth.failure.redaction.memory import Memory
from sleuth.failure.redaction.secret import PLACEHOLDER, Secret, is_stand_in

_JSON_NAME_END = re.compile(r'(?<!\\)(\\*+"): ?$')
_WHOLE_SECRET = re.compile(r"""b?["']?\[REDACTED-(PASSWORD|SECRET|TOKEN|KEY)-\d++\]["']?""")
_WHOLE_WORD = re.compile(r"""b?(["'])([^\s"']++)\1""")


class Redactor:
    """Replaces secrets by placeholders such as `[REDACTED-EMAIL-1]`. One value always gets the same one."""

    def __init__(self, *, naming: Callable[[str, str], str] | None = None, memory: Memory | None = None) -> None:
        """For one that lives long: `naming` computes a placeholder from a kind and a value, so that none is kept or
        counted, and `memory` may be one that forgets.
        """
        self._naming = naming
        self._placeholders: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._memory = Memory() if memory is None else memory

    def redact(self, text: str) -> str:
        """`text` without its secrets, and with as many lines as before. Valid JSON or XML stays valid."""
        named = list(_named(text))
        for secret in named:
            self._memory.add(text[secret.start : secret.end], secret.kind)
        shaped = (*tokens.private_keys(text), *tokens.issued_tokens(text))
        personal_data = (*personal.addresses(text), *personal.cards(text))
        return self._replace(text, (*shaped, *self._memory.find(text), *named, *personal_data))

    def recall(self, text: str) -> str:
        """A text that was redacted earlier, without the secrets that have been recognised since."""
        return self._replace(text, self._memory.find(text))

    def remember(self, secret: str, kind: str = "secret") -> None:
        """A value that is known to be a secret, though nothing in a text may mark it."""
        self._memory.add(secret, kind)

    def compared(self, one: str, other: str) -> None:
        """Two redacted values of a failed check. What is held against a secret is one too, from now on."""
        for known, unknown in ((one, other), (other, one)):
            secret, value = _WHOLE_SECRET.fullmatch(known), _WHOLE_WORD.fullmatch(unknown)
            if secret and value and not is_stand_in(value[2]):
                self._memory.add(value[2], secret[1].lower())

    @property
    def remembered(self) -> int:
        """A number that grows whenever `recall` has more to look for."""
        return len(self._memory)

    @property
    def counts(self) -> dict[str, int]:
        """How many distinct values of each kind were replaced."""
        return dict(self._counts)

    def _replace(self, text: str, secrets: Iterable[Secret]) -> str:
        kept = [Secret(*match.span(), "") for match in PLACEHOLDER.finditer(text)]
        parts, position = [], 0
        for secret in sorted((*kept, *secrets), key=lambda secret: (secret.start, -secret.end)):
            if secret.start < position:
                # A URL's password and host look like an address. Any other overlap is more of the same secret.
                position = position if secret.kind == "email" else max(position, secret.end)
                continue
            value = text[secret.start : secret.end]
            parts += [text[position : secret.start], self._stand_in(text, secret, value) if secret.kind else value]
            position = secret.end
        return "".join((*parts, text[position:]))

    def _stand_in(self, text: str, secret: Secret, value: str) -> str:
        placeholder = (self._naming or self._numbered)(secret.kind, secret.whole or value)
        # In JSON a number has no quotes, and its placeholder needs them.
        is_number = value.isdigit() and text.startswith((",", "}", "\n"), secret.end)
        name_end = _JSON_NAME_END.search(text, max(secret.start - 10, 0), secret.start) if is_number else None
        quote = name_end[1] if name_end else ""
        return f"{quote}{placeholder}{quote}"

    def _numbered(self, kind: str, identity: str) -> str:
        if identity not in self._placeholders:
            self._counts[kind] += 1
            self._placeholders[identity] = f"[REDACTED-{kind.upper()}-{self._counts[kind]}]"
        return self._placeholders[identity]


def _named(text: str) -> Iterator[Secret]:
    """The secrets that only their surroundings give away."""
    # This is the one letter whose lower case is longer, which would shift every position after it.
    lowered = text.replace("İ", "I").lower()
    yield from protocols.in_urls(text, lowered)
    yield from protocols.in_authorization(text, lowered)
    yield from protocols.in_cookies(text, lowered)
    yield from protocols.in_commands(text)
    yield from assignments.assigned(text, lowered)

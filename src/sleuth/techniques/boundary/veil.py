"""The only way from a recording's raw values to text that may be shown."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.phrasing import cut
from sleuth.techniques.boundary.bodies import Body, Form, form_fields
from sleuth.techniques.boundary.exchange import Exchange

WITHHELD = "(secret)"

_SECRET_NAME = re.compile(
    r"passw(?:or)?d|passphrase|secret|credential|authorization|signature|hmac|assertion"
    r"|(?:^|_)(?:pass|pwd|pin|otp|totp|cv[vc]2?|ssn|iban|jwt|auth|sig|sid|cookie|session|bearer|csrf|xsrf|psk)$"
    r"|token$|sess(?:ion)?_?id$|card_?number|code_verifier"
    r"|(?:api|access|private|app|auth|client|license|subscription|functions|master|signing|session)_?key$"
)
_NO_SECRET = re.compile(
    r"(?:page|next|continuation|sync)_?token$|^access_control_|_(?:type|method|url|uri|at|in|version)$"
)
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|digest|negotiate|ntlm|apikey|oauth|jwt|bot|aws4-hmac-sha256)(?=\s|$)")
NOTHING = re.compile(
    r"\s*(?:(?i:undefined|null|none|nil|nan|\[object object\]|invalid date)|\$\{\w+\}|\$[A-Z_]+|\{\{ ?\w+ ?\}\})?\s*"
)
"""What a program writes where it had no value."""
_SHORTEST_RECALLED, _MOST_RECALLED = 4, 500
_LONGEST_SHOWN, _LONGEST_READ = 400, 200_000


@lru_cache(maxsize=4096)
def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", "_", name).lower().strip("_")


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(snake(name)) and not _NO_SECRET.search(snake(name)))


def is_secret_parameter(name: str) -> bool:
    """In an address, these plain names carry an API key and an OAuth grant."""
    return is_secret_name(name) or name.lower() in ("key", "code")


def scheme_of(value: str) -> str:
    """Only a known word is taken for one, since any other may be the secret."""
    found = _SCHEME.match(value.strip())
    return found[0] if found else ""


class Veil:
    """Learns the secrets of some exchanges, so that each is withheld wherever else it turns up."""

    def __init__(self, exchanges: Iterable[Exchange], secret_names: Iterable[str] = ()) -> None:
        self._redactor = Redactor()
        self._names = {each.lower() for each in secret_names}
        self._withheld: set[str] = set()
        known = {each for exchange in exchanges for each in self._secrets(exchange) if not NOTHING.fullmatch(each)}
        forms = {
            form
            for each in sorted(known, key=len, reverse=True)[:_MOST_RECALLED]
            for form in (each, unquote(each), quote(each, safe="", errors="replace"), json.dumps(each)[1:-1])
            if len(form) >= _SHORTEST_RECALLED
        }
        self._known = sorted(forms, key=len, reverse=True)

    @property
    def counts(self) -> dict[str, int]:
        counts = self._redactor.counts
        return counts | ({"secret": counts.get("secret", 0) + len(self._withheld)} if self._withheld else {})

    def is_secret(self, name: str) -> bool:
        return name.lower() in self._names or is_secret_name(name)

    def text(self, text: str) -> str:
        """Characters that a terminal would act on, or not show, are spelled out: they may be the whole difference."""
        text = text[:_LONGEST_READ]
        for secret in (each for each in self._known if each in text):
            alone = re.escape(secret) if len(secret) > 8 else rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])"
            text, count = re.subn(alone, WITHHELD, text)
            self._withheld.update([secret] * bool(count))
        text = self._redactor.redact(text)
        text = cut(text, _LONGEST_SHOWN)
        return inert("".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text))

    def value(self, value: Any, *, secret: bool = False) -> str:
        """As JSON writes it. An object or a list is only described."""
        if isinstance(value, dict):
            names = ", ".join(map(self.text, list(value)[:3])) + ", …" * (len(value) > 3)
            return f"{{{names}}}"
        if isinstance(value, list):
            return f"[{len(value):,} item{'s' * (len(value) != 1)}]"
        if value is None or isinstance(value, bool):
            return json.dumps(value)
        if secret and not NOTHING.fullmatch(scheme_less := str(value).strip().removeprefix(scheme_of(str(value)))):
            self._withheld.add(scheme_less.strip())
            return f"{scheme_of(str(value))} {WITHHELD}".strip()
        return f'"{self.text(value)}"' if isinstance(value, str) else self.text(str(value))

    def excerpt(self, body: Body) -> str:
        if body.form is Form.BINARY:
            return f"{len(body.value):,} bytes"
        if not isinstance(body.value, str):
            return self.text(json.dumps(self._masked(body.value), ensure_ascii=False))
        text = body.value[:_LONGEST_READ]
        if body.form is Form.HTML:
            title = re.search(r"(?is)<title[^<>]*>([^<]+)", text)
            text = title[1] if title else re.sub(r"<[^<>]*>", " ", text)
        return self.text(" ".join(text.split()))

    def _masked(self, value: Any, secret: bool = False) -> Any:
        """A list of sentences under a secret's name is what a form's validation answers."""
        if isinstance(value, dict):
            return {name: self._masked(each, secret or self.is_secret(name)) for name, each in value.items()}
        if isinstance(value, list):
            return [self._masked(each, secret and not _is_sentence(each)) for each in value[:50]]
        if secret and isinstance(value, str | int | Decimal) and not isinstance(value, bool):
            return self.value(value, secret=True).strip('"')
        return float(value) if isinstance(value, Decimal) else value

    def _secrets(self, exchange: Exchange) -> Iterator[str]:
        self._redactor.redact(exchange.url[:_LONGEST_READ])
        for name, value in form_fields(exchange.address.query).items():
            yield from self._leaves(value, self.is_secret(name) or (is_secret_parameter(name) and len(value) > 11))
        for message in filter(None, (exchange.request, exchange.response, exchange.document)):
            for name, value in message.headers:
                yield from self._in_header(name, value)
            if message.body:
                yield from self._leaves(message.body.value, secret=False)

    def _in_header(self, name: str, value: str) -> Iterator[str]:
        if name in ("cookie", "set-cookie"):
            cookies = (each.partition("=")[2].strip() for each in value.split(";")[: None if name == "cookie" else 1])
            yield from (each for each in cookies if len(each) >= 8)
        elif self.is_secret(name):
            yield (credential := value.strip().removeprefix(scheme_of(value)).strip())
            if scheme_of(value).lower() == "basic":
                with suppress(ValueError):
                    yield base64.b64decode(credential).decode().partition(":")[2]

    def _leaves(self, value: Any, secret: bool) -> Iterator[str]:
        if isinstance(value, dict):
            # An object under a secret's name also holds plain words, which must stay readable elsewhere.
            for name, each in value.items():
                yield from self._leaves(each, self.is_secret(name) or (secret and len(str(each)) > 11))
        elif isinstance(value, list):
            yield from (leaf for each in value for leaf in self._leaves(each, secret and not _is_sentence(each)))
        elif secret and isinstance(value, str | int) and not isinstance(value, bool):
            yield str(value).strip()


def _is_sentence(value: Any) -> bool:
    return isinstance(value, str) and bool(re.search(r"(?i)\b(?:is|must|may|cannot|can't|too|should) \w", value))

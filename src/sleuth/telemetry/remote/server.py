"""A server that the user named: its address, its credentials, and what must never be shown of them."""

import base64
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import SplitResult, quote, unquote, urlsplit

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.phrasing import shortened

MAX_SECONDS = 3600

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([\t -~]*)", re.ASCII)
_SECRET_NAME = re.compile(r"(?i)auth|token|secret|key|cookie|pass|session|credential|jwt|signature")
_SHORTEST_SECRET, _SHORTEST_UNNAMED_SECRET = 4, 16
# What follows these in an address copied from a browser or from the API's manual is not part of the base.
_PAGE = re.compile(r"/(?:api/v1(?:/query(?:_range)?)?|api(?:/v3)?/traces(?:/\w+)?|graph|query|search|trace/\w+)$")


@dataclass(frozen=True, slots=True, kw_only=True)
class Server:
    product: str
    base: str
    """Without credentials or a final slash."""
    timeout: float
    headers: Mapping[str, str] = field(repr=False)
    redactor: Redactor = field(repr=False)

    @classmethod
    def at(cls, product: str, url: str, headers: Sequence[str], timeout: float, redactor: Redactor) -> "Server":
        """Each product has a variable of its own, so that one's token never goes to the other."""
        if not 0 < timeout <= MAX_SECONDS:
            remedy = f"Give more than 0 and at most {MAX_SECONDS} seconds."
            raise SleuthError("bad-argument", f"--timeout is {timeout:g}.", remedy)
        address, variable = address_of(product, url), f"SLEUTH_{product.upper()}_HEADERS"
        sent = dict(_headers(variable, os.environ.get(variable, "").splitlines()))
        if login := login_in(address):
            sent["authorization"] = login
        sent |= _headers("--header", headers)
        path = quote(_PAGE.sub("", address.path.rstrip("/")), safe="/%:@", errors="replace")
        base = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{path}"
        return cls(product=product, base=base, timeout=timeout, headers=sent, redactor=redactor)

    @property
    def name(self) -> str:
        return f"{self.product} at {self.safe(self.base)}"

    @property
    def variable(self) -> str:
        return f"SLEUTH_{self.product.upper()}_HEADERS"

    def safe(self, text: str) -> str:
        """The server's words, fit to be shown. A proxy's error page may repeat the credentials that it refused."""
        return self.redactor.redact(self.without_credentials(inert(text)))

    def safe_under(self, name: str, value: str) -> str:
        """A label's or a tag's value. Its name may be all that marks it as a secret."""
        named = self.redactor.redact(json.dumps({inert(name): self.safe(value)}, ensure_ascii=False))
        return str(next(iter(json.loads(named).values())))

    def quoted(self, text: object) -> str:
        return shortened(self.safe(str(text)[:20_000]), 300).rstrip(".")

    def without_credentials(self, text: str) -> str:
        for secret in sorted(_secrets(self.headers), key=len, reverse=True):
            text = text.replace(secret, "[REDACTED-HEADER-1]")
        return text


def address_of(product: str, url: str) -> SplitResult:
    """An address may hold a password, so no error repeats it."""
    url = url.strip()
    try:
        address = urlsplit(url)
        host = (address.hostname or "").encode("idna")
        is_usable = address.scheme in ("http", "https") and host and address.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or " " in url or not url.isprintable() or "@" in address.path + address.query + address.fragment:
        remedy = "Write it as http://HOST:PORT or https://HOST/PATH, with any password percent-encoded."
        raise SleuthError("bad-argument", f"The address of {product} is not an HTTP address.", remedy)
    return address


def login_in(address: SplitResult) -> str | None:
    """The value of an Authorization header for the address's user and password."""
    login = f"{unquote(address.username or '')}:{unquote(address.password or '')}"
    return None if login == ":" else f"Basic {base64.b64encode(login.encode(errors='replace')).decode()}"


def _headers(source: str, lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    for number, text in enumerate(filter(None, map(str.strip, lines)), 1):
        if not (header := _HEADER.fullmatch(text)) or not header[2]:
            remedy = "Write it in ASCII on one line, as in 'Authorization: Bearer TOKEN'."
            raise SleuthError("bad-argument", f"Header {number} of {source} is not a name and a value.", remedy)
        yield header[1].lower(), header[2]


def _secrets(headers: Mapping[str, str]) -> Iterator[str]:
    """A short value under a plain name, such as a tenant's, is also a word in the data."""
    for name, value in headers.items():
        shortest = _SHORTEST_SECRET if _SECRET_NAME.search(name) else _SHORTEST_UNNAMED_SECRET
        parts = [value, value.rpartition(" ")[2]]
        if name == "cookie":
            parts += [each for cookie in value.split(";") if len(each := cookie.partition("=")[2]) >= 8]
        yield from (part for part in parts if len(part) >= shortest)

"""Requests to one server, within one time limit and one size limit."""

import http.client
import ipaddress
import json
import ssl
import threading
import time
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

from sleuth.errors import SleuthError
from sleuth.progress import Progress
from sleuth.telemetry.remote.server import Server

MAX_REPLY_BYTES = 32 * 1024**2

_MOST_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_LONGEST_QUERY_STRING = 4000
_PORTS = {"http": 80, "https": 443}
_CHUNK_BYTES = 256 * 1024


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    body: bytes
    location: str | None = None
    retry_after: str | None = None

    def document(self) -> dict[str, Any] | None:
        """None unless the body is a JSON object."""
        try:
            found = json.loads(self.body)
        except (ValueError, RecursionError):
            return None
        return found if isinstance(found, dict) else None


class Conversation:
    """The server's time limit runs from its making, and covers every request."""

    def __init__(self, server: Server, progress: Progress | None = None, most_bytes: int | None = None) -> None:
        self.server = server
        self._progress = progress
        self._most_bytes = most_bytes or MAX_REPLY_BYTES
        self._deadline = time.monotonic() + server.timeout

    def ask(self, path: str, parameters: Mapping[str, str] | None = None) -> Reply:
        """A GET, which read-only proxies allow. Parameters too long for an address are posted as a form."""
        url, form = self.server.base + path, urlencode(parameters or {}, errors="replace")
        body = form.encode() if len(form) > _LONGEST_QUERY_STRING else None
        url += f"?{form}" if form and not body else ""
        return self._attempt(lambda: self._following(url, body))

    def send(self, path: str, document: Mapping[str, Any] | None = None) -> Reply:
        """A POST of JSON, or a GET without a document. It follows no redirect."""
        body = None if document is None else json.dumps(document).encode()
        return self._attempt(lambda: self._once(self.server.base + path, body, "application/json"))

    def refusal(self, reply: Reply) -> SleuthError:
        """For a reply that did not come from the API itself, but from a proxy or another program."""
        server, status = self.server, reply.status
        text = reply.body[:20_000].decode(errors="replace").strip()
        said = ", a web page" if text.startswith("<") else f": {server.quoted(text)}" if text else ""
        message = f"{server.name} answered with HTTP {status}{said}."
        if status in (401, 403, 407):
            remedy = "Check the credentials that were sent." if server.headers else "No credentials were sent."
            hint = f"Give them with --header or {server.variable}, as in 'Authorization: Bearer TOKEN'."
            return SleuthError("server-refused", message, f"{remedy} {hint}")
        if status == 429 or status >= 500:
            later = f"after {server.quoted(reply.retry_after)} (Retry-After)" if reply.retry_after else "later"
            return SleuthError("server-error", message, f"Try again {later}, or see the server's log.")
        remedy = f"That is not {server.product}'s API. Give the address of its web interface, with any path prefix."
        return SleuthError("bad-reply", message, remedy)

    def misshapen(self) -> SleuthError:
        message = f"The reply of {self.server.name} does not have the form of its API."
        return SleuthError("bad-reply", message, f"Check that the address is {self.server.product}'s.")

    def _attempt(self, work: Callable[[], Reply]) -> Reply:
        try:
            return self._in_time(work)
        except (OSError, http.client.HTTPException, ValueError, zlib.error) as error:
            raise self._trouble(
                getattr(error, "reason", None) if type(error) is urllib.error.URLError else error
            ) from None

    def _in_time(self, work: Callable[[], Reply]) -> Reply:
        """A socket's own limit starts anew with each byte, and does not cover the look-up of a name."""
        outcome: Future[Reply] = Future()

        def perform() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=perform, daemon=True).start()
        while not wait([outcome], min(self._left(), 0.5)).done:
            if self._progress:
                waited = int(self.server.timeout - self._left())
                self._progress(f"seconds waited for {self.server.product}", waited, int(self.server.timeout))
        return outcome.result()

    def _left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def _following(self, url: str, body: bytes | None) -> Reply:
        for _ in range(_MOST_REDIRECTS + 1):
            reply = self._once(url, body)
            if reply.status not in _REDIRECTS or not reply.location:
                return reply
            target = urljoin(url, reply.location)
            if not _is_same_server(url, target):
                parts = urlsplit(target)
                place = self.server.quoted(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}")
                remedy = "Give that address if you trust it. If it is a sign-in page, give credentials with --header."
                raise SleuthError(
                    "redirected", f"{self.server.name} redirects to {place}; nothing was sent there.", remedy
                )
            url = target
        message = f"{self.server.name} redirected more than {_MOST_REDIRECTS} times."
        raise SleuthError("redirected", message, "Check the address, and whether it needs credentials.")

    def _once(self, url: str, body: bytes | None, form: str = "application/x-www-form-urlencoded") -> Reply:
        own = {"accept": "application/json", "accept-encoding": "gzip", "user-agent": "sleuth"}
        own |= {"content-type": form} if body else {}
        request = urllib.request.Request(url, body, own | dict(self.server.headers))
        # These handlers alone: the usual set would follow any redirect with the headers, and open other schemes.
        opener = urllib.request.OpenerDirector()
        opener.add_handler(urllib.request.ProxyHandler({} if is_loopback(url) else None))
        opener.add_handler(urllib.request.HTTPHandler())
        opener.add_handler(urllib.request.HTTPSHandler())
        opener.add_handler(urllib.request.UnknownHandler())
        with opener.open(request, timeout=self._left()) as response:
            headers = response.headers
            return Reply(response.status, self._read(response), headers["location"], headers["retry-after"])

    def _read(self, response: http.client.HTTPResponse) -> bytes:
        content = bytearray()
        is_packed = response.headers.get("content-encoding", "").lower() == "gzip"
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
        while len(content) + (response.length or 0) <= self._most_bytes:
            if not (self._left() and (chunk := response.read1(_CHUNK_BYTES))):
                if response.length:
                    raise http.client.IncompleteRead(b"")
                return bytes(content)
            content += inflater.decompress(chunk, self._most_bytes + 1 - len(content)) if is_packed else chunk
            if inflater.unused_data:
                raise zlib.error
        message = f"The reply of {self.server.name} is over {self._most_bytes // 1024**2} MB."
        raise SleuthError("reply-too-large", message, "Ask for less, or open it in the server's own interface.")

    def _trouble(self, error: object) -> SleuthError:
        name = self.server.name
        if isinstance(error, TimeoutError):
            message = f"{name} did not finish its answer in {self.server.timeout:g} s."
            return SleuthError("server-timeout", message, "Ask for less, or give a longer --timeout.")
        if isinstance(error, ssl.SSLCertVerificationError):
            message = f"The certificate of {name} is not trusted: {self.server.quoted(error.verify_message)}."
            return SleuthError("server-unreachable", message, "Name your authority's certificate in SSL_CERT_FILE.")
        if isinstance(error, http.client.HTTPException | zlib.error | ValueError):
            remedy = "Check the port, and whether it speaks http or https."
            return SleuthError("bad-reply", f"The reply of {name} is cut short, damaged or not HTTP.", remedy)
        cause = self.server.quoted(getattr(error, "strerror", None) or error)
        remedy = "Check the address, whether it speaks http or https, and that the server is up."
        return SleuthError("server-unreachable", f"{name} cannot be reached: {cause}.", remedy)


def _is_same_server(url: str, target: str) -> bool:
    """The step from http to https on the usual ports stays on it."""
    old, new = (
        (each.scheme, each.hostname, each.port or _PORTS.get(each.scheme)) for each in map(urlsplit, (url, target))
    )
    return old == new or (old, new) == (("http", old[1], 80), ("https", old[1], 443))


def is_loopback(url: str) -> bool:
    """Also for 0.0.0.0, which servers print as their address."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        address = ipaddress.ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified

"""Where the model is, and what its server's refusals mean."""

import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.telemetry.remote.server import Server, address_of, login_in
from sleuth.telemetry.remote.transport import Reply
from sleuth.trials.environment import MODEL_KEY

KEY_VARIABLE = MODEL_KEY
MAX_SECONDS = 300
"""For one request."""
SHORTEST_REAL_KEY = 8
"""Local servers are given words such as "test" for a key, which must stay readable in code."""

_ROUTE = re.compile(r"/(?:chat/completions|completions|models)$")
_VERSION = re.compile(r"/v\d+$")
_TOO_LONG = re.compile(
    r"(?i)context[ _-](?:length|size|window|limit)|(?:prompt|input|request) (?:is )?too (?:long|large)"
    r"|too many (?:input )?tokens|maximum (?:number of tokens|model length)|must be <= \d"
)
_CONTEXT = re.compile(r'(?i)(?:"n_ctx":|context (?:length|size|window)(?: is| of)?(?: only)?) ?\(?(\d{3,8})\b')


def endpoint(url: str, redactor: Redactor) -> tuple[Server, list[str]]:
    """The server, and the paths on it under which the API may be, the likelier first."""
    address = address_of("the model", url)
    if address.query:
        remedy = f"Give it without, as in http://127.0.0.1:8080/v1, and any key in {KEY_VARIABLE}."
        raise SleuthError("bad-argument", "The address of the model has a query, after '?'.", remedy)
    key, login = os.environ.get(KEY_VARIABLE, "").strip().removeprefix("Bearer "), login_in(address)
    if not re.fullmatch(r"[!-~]*", key):
        message = f"{KEY_VARIABLE} holds a space, or a character outside ASCII."
        raise SleuthError("bad-argument", message, "Set it to the key alone.")
    if key and login:
        message = f"The address of the model has a user or a password, and {KEY_VARIABLE} is set too."
        raise SleuthError("bad-argument", message, "A request can carry only one of them; leave the other out.")
    secret = key or unquote(address.password or address.username or "")
    if len(secret) >= SHORTEST_REAL_KEY:
        redactor.remember(secret, "key")
    sent = f"Bearer {key}" if key else login
    server = Server(
        product="the model",
        base=f"{address.scheme}://{address.netloc.rpartition('@')[2]}",
        timeout=MAX_SECONDS,
        headers={"authorization": sent} if sent else {},
        redactor=redactor,
    )
    given = quote(address.path.rstrip("/"), safe="/%:@", errors="replace")
    path = _ROUTE.sub("", given)
    if path != given or _VERSION.search(path):
        return server, [path]
    return server, [path, f"{path}/v1"] if path else ["/v1", ""]


def complaint(reply: Reply) -> str:
    """The server's own words for an error, not yet fit to be shown. Empty for a web page."""
    found: Any = reply.document()
    if found is None:
        text = reply.body[:20_000].decode(errors="replace").strip()
        return "" if text.startswith("<") else text
    while isinstance(found, Mapping):
        found = found.get("error") or found.get("message") or found.get("detail") or ""
    return str(found)[:20_000]


def is_elsewhere(reply: Reply) -> bool:
    """Whether this path is not the API's. A web interface answers any path with its page."""
    if reply.status == 200:
        return reply.body.lstrip().startswith(b"<") or "unexpected endpoint" in complaint(reply).lower()
    return reply.status in (404, 405) and not _lacks_the_model(reply)


def is_too_long(reply: Reply) -> bool:
    return reply.status == 413 or (reply.status in (200, 400, 422, 500) and bool(_TOO_LONG.search(complaint(reply))))


def context_in(reply: Reply) -> int | None:
    """How many tokens the model takes, where the refusal says."""
    found = _CONTEXT.search(reply.body[:20_000].decode(errors="replace"))
    return int(found[1]) if found else None


def refusal(reply: Reply, server: Server) -> SleuthError:
    status, said = reply.status, server.quoted(complaint(reply))
    if 300 <= status < 400:
        place = server.quoted(re.sub(r"//[^/]*@", "//", re.split(r"[?#]", reply.location or "another address")[0]))
        message = f"{server.name} redirects to {place}; nothing was sent there."
        return SleuthError("redirected", message, "Give that address with --model-url if you trust it.")
    message = f"{server.name} answered with HTTP {status}{f': {said}' if said else ''}."
    return SleuthError("model-refused", message, _remedy(reply, server))


def host_of(server: Server) -> str:
    return server.safe(urlsplit(server.base).netloc)


def _remedy(reply: Reply, server: Server) -> str:
    if reply.status in (401, 403, 407):
        return "Check the key that was sent." if server.headers else f"No key was sent; set {KEY_VARIABLE}."
    if is_too_long(reply):
        return "The model's context is too small; start its server with a larger one."
    if reply.status == 429:
        later = f"after {server.quoted(reply.retry_after)} (Retry-After)" if reply.retry_after else "later"
        return f"Its rate limit or quota is reached; try again {later}."
    if reply.status >= 500:
        return "Try again later, or see the server's log."
    if _lacks_the_model(reply):
        return "Name a model that it has with --model."
    if reply.status in (400, 422):
        return "See the server's log."
    return "Give --model-url the base of an OpenAI-compatible API, as in http://127.0.0.1:8080/v1."


def _lacks_the_model(reply: Reply) -> bool:
    return reply.status in (400, 404) and bool(re.search(r"(?i)\bmodel\b", complaint(reply)))

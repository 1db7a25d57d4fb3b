"""Who may post. Any web page can make its visitor's browser send to loopback, or point a name of its own there."""

import re
from collections.abc import Collection

from sleuth.errors import SleuthError
from sleuth.phrasing import shortened
from sleuth.telemetry.sink.refusal import Reason, Refusal

_LOCAL = r"(?:(?:[a-z0-9-]+\.)*localhost\.?|127(?:\.[0-9]{1,3}){3}|\[::1\])(?::[0-9]{1,5})?"
_LOCAL_HOST = re.compile(_LOCAL)
_LOCAL_ORIGIN = re.compile(rf"https?://{_LOCAL}")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,5})?|null")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


def origin_named(text: str) -> str:
    """As a browser would write it."""
    origin = _DEFAULT_PORT.sub(r"\1\2", text.strip().lower().removesuffix("/"))
    if not _ORIGIN.fullmatch(origin):
        remedy = "Give a scheme, a host and perhaps a port, as in https://shop.test:3000, with no path or wildcard."
        raise SleuthError("bad-argument", f"'{shortened(text, 80)}' is not an origin.", remedy)
    return origin


def admit(host: str, origin: str | None, origins: Collection[str]) -> None:
    """A request with no origin is not a page's: browsers name one on every POST."""
    if not _LOCAL_HOST.fullmatch(host.lower()):
        raise Refusal(Reason.FOREIGN_HOST, "The Host header is not local. Address the sink as 127.0.0.1 or localhost.")
    if origin is not None and not _LOCAL_ORIGIN.fullmatch(origin.lower()) and origin.lower() not in origins:
        name = shortened(origin, 80) if _ORIGIN.fullmatch(origin.lower()) else "ORIGIN"
        remedy = f"If the page is yours, start the sink with --allow-origin {name}"
        raise Refusal(Reason.FOREIGN_ORIGIN, f"A page that is not local tried to post. {remedy}")

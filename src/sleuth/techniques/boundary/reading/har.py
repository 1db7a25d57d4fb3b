"""HAR, as browsers and proxies save it."""

import base64
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote_plus, urlencode

from sleuth.techniques.boundary.exchange import Exchange, Message, Pairs

Attached = Callable[[str], bytes | None]
"""Gives a body that Playwright saved in a file of its own."""

_ASSET_TYPES = ("image", "font", "stylesheet", "script", "media", "manifest", "ping")
_ASSET = re.compile(r"(?i)[^?#]*\.(?:png|jpe?g|gif|svg|ico|webp|avif|css|m?js|map|woff2?|ttf|mp4)(?:[?#]|$)")


def is_har(document: Any) -> bool:
    log = document.get("log") if isinstance(document, dict) else None
    entries = log.get("entries") if isinstance(log, dict) else None
    return isinstance(entries, list) and all(isinstance(each, dict) and "request" in each for each in entries[:1])


def read_har(document: dict[str, Any], attached: Attached) -> list[Exchange]:
    """Raises KeyError, TypeError, AttributeError or ValueError if it is misshapen."""
    log = document["log"]
    found = [_exchange(number, entry, attached) for number, entry in enumerate(log["entries"], 1)]
    names = {name for each in found if each.request for name, _ in each.request.headers}
    # Chrome's default export drops these headers.
    if (log.get("creator") or {}).get("name") == "WebInspector" and not names & {"cookie", "authorization"}:
        return [replace(each, may_lack_credentials=True) for each in found]
    return found


def _exchange(number: int, entry: dict[str, Any], attached: Attached) -> Exchange:
    request, response = entry["request"], entry.get("response") or {}
    status, url = int(response.get("status") or 0), str(request["url"])
    is_asset = entry.get("_resourceType") in _ASSET_TYPES or bool(_ASSET.match(url)) or url.startswith("data:")
    return Exchange(
        number=number,
        method=str(request["method"]).upper(),
        url=url,
        request=_request(request, attached),
        status=status if status > 0 else None,
        response=_response(response, attached) if status > 0 else None,
        error=None
        if status > 0
        else str(response.get("_error") or response.get("_failureText") or "blocked or cut off"),
        is_asset=is_asset,
        is_from_har=True,
    )


def _request(request: dict[str, Any], attached: Attached) -> Message:
    posted = request.get("postData") or {}
    headers, text = _headers(request, posted.get("mimeType")), posted.get("text")
    if not text and posted.get("_file"):
        return Message(headers=headers, content=attached(posted["_file"]))
    if not text and posted.get("params") and "multipart" not in posted.get("mimeType", ""):
        text = urlencode(
            [(unquote_plus(each["name"]), unquote_plus(each.get("value", ""))) for each in posted["params"]]
        )
    # A recorder that leaves bodies out writes an empty text, and a size of -1 for "unknown".
    size, length = request.get("bodySize") or 0, dict(headers).get("content-length")
    was_sent = bool(posted.get("params")) or size > 0 or (length != "0" and bool(length or (posted and size)))
    return Message(headers=headers, content=text.encode(errors="replace") if text else None if was_sent else b"")


def _response(response: dict[str, Any], attached: Attached) -> Message:
    content = response.get("content") or {}
    headers, text = _headers(response, content.get("mimeType")), content.get("text")
    if not text and content.get("_file"):
        return Message(headers=headers, content=attached(content["_file"]))
    if not text:
        is_empty = content.get("size") == 0 and response["status"] != 304
        return Message(headers=headers, content=b"" if is_empty else None)
    if content.get("encoding") != "base64":
        return Message(headers=headers, content=text.encode(errors="replace"))
    try:
        return Message(headers=headers, content=base64.b64decode(text))
    except ValueError:
        return Message(headers=headers)


def _headers(message: dict[str, Any], media_type: str | None) -> Pairs:
    """HTTP/2's pseudo-headers repeat the address."""
    pairs = [(each["name"].lower(), str(each["value"])) for each in message.get("headers") or ()]
    if not pairs and media_type and media_type != "x-unknown":
        return (("content-type", str(media_type)),)
    # Firefox joins repeated headers by a line break.
    return tuple((name, part) for name, value in pairs if not name.startswith(":") for part in value.split("\n"))

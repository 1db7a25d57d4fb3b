"""Raw HTTP: what `curl -i`, netcat, a proxy or an `.http` file holds."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sleuth.techniques.boundary.exchange import Exchange, Message, Pairs

_METHODS = "GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT|TRACE|QUERY"
_TARGET = r"[/*]\S*|https?://\S+|\S+(?= HTTP/)"
REQUEST_LINE = rf"(?P<method>{_METHODS}|[A-Z]{{3,12}}(?= \S+ HTTP/)) (?P<target>{_TARGET})(?: HTTP/[\d.]+)?"
STATUS_LINE = r"HTTP/[\d.]+ (?P<status>\d{3})(?: [^\n\"]{0,80})?"

# A body need not end in a line break, so a status line may start anywhere.
_START = re.compile(rf"(?:^{REQUEST_LINE}|{STATUS_LINE})[ \t]*(?=\n[\w:-]+:|\n\n|\n?\Z)", re.MULTILINE)
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*(.*)")
_CHUNK_SIZE = re.compile(r"[0-9a-fA-F]{1,8}(?:;.*)?")


def is_wire(text: str) -> bool:
    return bool(_START.search(text[:20_000]))


def read_wire(text: str) -> list[Exchange]:
    starts, found = list(_START.finditer(text)), list[Exchange]()
    for start, end in zip(starts, [*(each.start() for each in starts), len(text)][1:], strict=True):
        head, _, rest = text[start.end() : end].partition("\n\n")
        message = _message(headers_in(head.split("\n")), re.split(r"(?m)^###", rest)[0])
        if start["method"]:
            url = address(start["target"], message, is_secure=None)
            found.append(Exchange(number=len(found) + 1, method=start["method"], url=url, request=message))
        elif not is_interim(status := int(start["status"])):
            asked = found.pop() if found and found[-1].response is None else Exchange(number=len(found) + 1)
            found.append(replace(asked, status=status, response=message))
    return found


def is_interim(status: int) -> bool:
    return status < 200 and status != 101


def headers_in(lines: Iterable[str]) -> Pairs:
    pairs: list[tuple[str, str]] = []
    for each in lines:
        if header := _HEADER.fullmatch(each.rstrip()):
            pairs.append((header[1].lower(), header[2]))
        elif pairs and each.startswith((" ", "\t")) and each.strip():
            pairs[-1] = (pairs[-1][0], f"{pairs[-1][1]} {each.strip()}")
    return tuple(pairs)


def address(target: str, request: Message, is_secure: bool | None) -> str:
    """Without a scheme where the recording does not tell it."""
    if not target.startswith("/"):
        return target
    return f"{ {True: 'https:', False: 'http:', None: ''}[is_secure] }//{request.header('host') or ''}{target}"


def with_content(headers: Pairs, text: str, *, is_request: bool) -> Message:
    """No text means no body only where the headers promise none. Text that is still compressed is of no use."""
    message = Message(headers=headers)
    if message.header("content-encoding") and re.search(r"[\x00-\x08\x0e-\x1f\ufffd]", text[:200]):
        return message
    length = message.header("content-length")
    is_promised = length != "0" and bool(length or message.header("transfer-encoding") or not is_request)
    return replace(message, content=text.encode(errors="replace") if text.strip() or not is_promised else None)


def _message(headers: Pairs, text: str) -> Message:
    if any(name == "transfer-encoding" and "chunked" in value.lower() for name, value in headers):
        text = _unchunked(text)
    has_type = any(name == "content-type" for name, _ in headers)
    return with_content(headers, text, is_request=not has_type)


def _unchunked(text: str) -> str:
    """curl has already joined the chunks. Line ends were changed on reading, so each may count for two bytes."""
    lines, chunks = iter(text.split("\n")), list[str]()
    for size_line in lines:
        if not _CHUNK_SIZE.fullmatch(size_line):
            break
        if not (size := int(size_line.partition(";")[0], 16)):
            return "".join(chunks)
        taken: list[str] = []
        length = -1
        while length < size and (each := next(lines, None)) is not None:
            taken.append(each)
            length += len(each.encode(errors="replace")) + 1
        chunks.append("\n".join(taken))
    return text

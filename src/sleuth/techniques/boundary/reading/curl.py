"""The output of `curl -v`, with or without its command line, and a curl command alone."""

import base64
import re
import shlex
from dataclasses import dataclass, field, replace
from itertools import pairwise

from sleuth.techniques.boundary.exchange import Exchange, Message
from sleuth.techniques.boundary.reading import wire

_CLOCK = re.compile(r"(?m)^\d\d:\d\d:\d\d\.\d{6} (?:\[[\dx-]+\] )?")
_TIME = r"(?:[\d-]{1,3}:[\d-]{2}:[\d-]{2})"
_METER = re.compile(
    rf" {{0,2}}% Total +% Received.*\n.*Dload +Upload.*\n"
    rf"|\r *\d{{1,3}}(?: +[\d.]+[kMGT]?){{7}}(?: +{_TIME}){{0,3}} +[\d.]+[kMGT]?\n?"
    rf"|(?m:^) *\d{{1,3}}(?: +[\d.]+[kMGT]?){{7}}(?: +{_TIME}){{3}} +[\d.]+[kMGT]?\n?"
)
_DATA = re.compile(r"[{}] \[(?:\d+ bytes data|data not shown)\]\n?")
# The two streams share a line when the body does not end in a line break.
_REMARK = re.compile(
    r"\* (?:Connection #\d+ to |Closing connection|closing connection|shutting down connection|TLSv1\.\d \(|"
    r"Leftovers after|HTTP/2 stream \d|transfer closed|Excess found|we are done reading).*\n?"
)
_REQUEST, _STATUS = re.compile(rf"> {wire.REQUEST_LINE}\s*"), re.compile(rf"< {wire.STATUS_LINE}\s*")
# With -i or -I, each response's head is printed a second time, before the last body.
_ECHOED_HEADS = re.compile(r"\A\n*+(?>HTTP/[\d.]++ \d{3}.*+(?>\n.++)*+\n*+)++")
_SIGN = re.compile(r"(?m)^(?:> [A-Z]+ \S+ HTTP/|< HTTP/[\d.]+ \d|\* +Trying |curl: \(\d+\) )")
_COMMAND = re.compile(
    r"\A\s*(?:[^\n]{0,80}?[$%#>] )?(curl(?:\.exe)? (?:\\\n|'[^']*'|\"(?:[^\"\\]|\\.)*\"|[^\n'\"])*)", re.S
)
_FAILURE = re.compile(
    r"curl: \(\d+\) (.*)|\* ((?:Failed to connect|Could not resolve|Empty reply|Recv failure|Operation timed).*)"
)
_DATA_OPTIONS = ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json")
_HEADER_OPTIONS = {"-b": "cookie", "--cookie": "cookie", "-A": "user-agent", "-e": "referer"}
_OTHER_BODIES = ("-F", "--form", "--data-urlencode", "-T", "--upload-file")


@dataclass
class _Transfer:
    method: str = ""
    target: str = ""
    is_secure: bool = False
    sent: list[str] = field(default_factory=list)
    status: int | None = None
    received: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    error: str | None = None


def is_curl(text: str) -> bool:
    return bool(_COMMAND.match(text[:20_000]) or _SIGN.search(_cleaned(text[:50_000])))


def read_curl(text: str) -> list[Exchange]:
    command = _COMMAND.match(text)
    asked, output = (_asked(command[1]), text[command.end() :]) if command else (None, text)
    transfers = [each for each in _transfers(_cleaned(output)) if each.method != "CONNECT" or each.status != 200]
    found = [_exchange(number, each) for number, each in enumerate(transfers, 1)]
    if asked is None or asked.request is None:
        return found
    first, *rest = found or wire.read_wire(output) or [Exchange()]
    if first.request is None:
        return [replace(first, method=asked.method, url=asked.url, request=asked.request), *rest]
    # curl never prints the body that it sends.
    content = asked.request.content if first.request.content is None else first.request.content
    return [replace(first, request=replace(first.request, content=content)), *rest]


def _cleaned(text: str) -> str:
    return _REMARK.sub("", _DATA.sub("", _CLOCK.sub("", _METER.sub("", text)))).replace("\r", "")


def _transfers(text: str) -> list[_Transfer]:
    found, is_secure, in_body = list[_Transfer](), False, False
    for each in text.split("\n"):
        if request := _REQUEST.fullmatch(each):
            found.append(_Transfer(request["method"], request["target"], is_secure))
            in_body = False
        elif status := _STATUS.fullmatch(each):
            if not found or not wire.is_interim(found[-1].status or 0):
                found.append(_Transfer())
            found[-1].status, found[-1].received, in_body = int(status["status"]), [], False
        elif failure := _FAILURE.match(each):
            found = found or [_Transfer()]
            found[-1].error = failure[1] or failure[2]
        elif each.startswith("* "):
            is_secure = "SSL connection using" in each or (is_secure and not each.startswith("* Connected to"))
        elif found and in_body:
            found[-1].body.append(each)
        elif found and each.startswith((">", "<")):
            (found[-1].sent if each[0] == ">" else found[-1].received).append(each[2:])
            in_body = each.strip() == "<" and not wire.is_interim(found[-1].status or 0)
    return found


def _exchange(number: int, transfer: _Transfer) -> Exchange:
    request = wire.with_content(wire.headers_in(transfer.sent), "", is_request=True)
    body = _ECHOED_HEADS.sub("", "\n".join(transfer.body))
    response = wire.with_content(wire.headers_in(transfer.received), body, is_request=False)
    answered = not wire.is_interim(transfer.status or 0)
    return Exchange(
        number=number,
        method=transfer.method,
        url=wire.address(transfer.target, request, transfer.is_secure),
        request=request if transfer.method else None,
        status=transfer.status if answered else None,
        response=response if answered else None,
        error=None if answered else transfer.error,
    )


def _asked(line: str) -> Exchange | None:
    """The request that a command line makes. It is read, never run, and no file that it names is opened."""
    try:
        words = shlex.split(re.sub(r"(?<=\s)\$'((?:[^'\\]|\\.)*)'", _plainly_quoted, line.replace("\\\n", " ")))
    except ValueError:
        return None
    words = [part for word in words for part in ((word[:2], word[2:]) if re.match("-[XHd].", word) else (word,))]
    options = list(pairwise(words))
    data = [value for option, value in options if option in _DATA_OPTIONS]
    headers = dict(wire.headers_in(value for option, value in options if option in ("-H", "--header")))
    headers |= {_HEADER_OPTIONS[option]: value for option, value in options if option in _HEADER_OPTIONS}
    for login in (value for option, value in options if option in ("-u", "--user")):
        headers.setdefault("authorization", f"Basic {base64.b64encode(login.encode(errors='replace')).decode()}")
    url = next((each for before, each in options if re.match("https?://", each) and before != "-e"), "")
    if data and {"-G", "--get"} & set(words):
        url, data = f"{url}{'&' if '?' in url else '?'}{'&'.join(data)}", []
    if data:
        headers.setdefault("content-type", f"application/{'json' if '--json' in words else 'x-www-form-urlencoded'}")
    is_unknown = any(each.startswith("@") for each in data) or any(each in _OTHER_BODIES for each in words)
    usual = "POST" if data or is_unknown else "GET"
    method = next((value for option, value in options if option in ("-X", "--request")), usual)
    content = None if is_unknown else "&".join(data).encode(errors="replace")
    return Exchange(method=method, url=url, request=Message(headers=tuple(headers.items()), content=content))


def _plainly_quoted(quoted: re.Match[str]) -> str:
    """Browsers write `$'...'` where a body holds a quote or a line break."""
    escapes = {"n": "\n", "r": "\r", "t": "\t"}

    def meaning(escape: re.Match[str]) -> str:
        return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else escapes.get(escape[1], escape[1])

    return shlex.quote(re.sub(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", meaning, quoted[1]))

"""A request and its response, as recorded. Nothing here is redacted, so none of it may be shown as it is."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import SplitResult, urlsplit

from sleuth.techniques.boundary.bodies import Body, parse_body

Pairs = tuple[tuple[str, str], ...]

_ID = re.compile(r"(?i)\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=.*\d.*\d)(?:[a-z]+[_-])?[0-9a-z]{12,}")


@dataclass(frozen=True, kw_only=True)
class Message:
    headers: Pairs = ()
    """Names are in lower case."""
    content: bytes | None = None
    """None if the recording does not hold it. Text is in UTF-8, whatever the headers say."""

    def header(self, name: str) -> str | None:
        values = [value for each, value in self.headers if each == name]
        return ("; " if name == "cookie" else ", ").join(values) if values else None

    @property
    def media_type(self) -> str:
        return (self.header("content-type") or "").partition(";")[0].strip().lower()

    @cached_property
    def body(self) -> Body | None:
        return None if self.content is None else parse_body(self.content, self.header("content-type") or "")

    @property
    def cookies(self) -> dict[str, str]:
        pairs = (each.strip().partition("=") for each in (self.header("cookie") or "").split(";"))
        return {name: value for name, _, value in pairs if name}


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """Any part may be absent. A JSON file is a `document` and nothing else."""

    number: int = 1
    method: str = ""
    url: str = ""
    request: Message | None = None
    status: int | None = None
    response: Message | None = None
    error: str | None = None
    """Why no response came."""
    document: Message | None = None
    is_asset: bool = False
    is_from_har: bool = False
    may_lack_credentials: bool = False
    """Whatever saved it is known to leave them out."""

    @cached_property
    def address(self) -> SplitResult:
        try:
            return urlsplit(self.url)
        except ValueError:
            return SplitResult("", "", self.url.partition("?")[0].rpartition("@")[2], "", "")

    @property
    def host(self) -> str:
        usual_port = {"http": ":80", "https": ":443"}.get(self.address.scheme, "")
        return self.address.netloc.rpartition("@")[2].lower().removesuffix(usual_port)

    @property
    def path(self) -> str:
        return self.address.path or "/"

    @property
    def template(self) -> str:
        """The path without its ids."""
        return "/".join("{id}" if _ID.fullmatch(each) else each for each in self.path.split("/"))

    @property
    def failed(self) -> bool:
        """GraphQL and JSON-RPC report a failure in the body, under status 200."""
        if self.error is not None or (self.status or 0) >= 400:
            return True
        if not self.call or not self.response or not self.response.body:
            return False
        answer = self.response.body.value
        return isinstance(answer, dict) and bool(answer.get("errors") or answer.get("error"))

    @cached_property
    def call(self) -> str:
        """The operation's name, where one address serves many."""
        sent = self.request.body.value if self.request and self.request.body else None
        if not isinstance(sent, dict):
            return ""
        if "jsonrpc" in sent:
            return str(sent.get("method"))
        is_graphql = isinstance(sent.get("query"), str) and "{" in sent["query"]
        return str(sent.get("operationName") or ("query" if is_graphql else ""))

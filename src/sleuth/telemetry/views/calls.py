"""What a span asks of a database, a cache or another service, with its values set apart from its shape."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from sleuth.telemetry.model import Event

MAX_CHARS = 20_000
"""A longer statement is a bulk one, and is not taken apart."""

_REDACTED = r"\[REDACTED-[A-Z]+-\d+\]"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_VARYING = re.compile(
    rf"{_REDACTED}|{_UUID}|(?<![a-zA-Z0-9])[0-9a-fA-F]{{12,}}\b|(?<![a-zA-Z\d])[a-zA-Z]*+\d[a-zA-Z\d]*"
)
_NAME_WITH_DIGIT = re.compile(r"v\d{1,2}(?:(?:alpha|beta)\d*)?|[a-z]{2,}\d|s3|i18n|l10n|k8s", re.IGNORECASE)

_SQL_START = re.compile(r"[\s(]*(?:(?:/\*.*?\*/|--[^\n]*\n)\s*)?(select|with|insert|update|delete)\s", re.I | re.S)
_SQL_TOKEN = re.compile(
    rf"""(?P<comment> --[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<value> {_REDACTED} | (?:\b[nex])?'(?:[^'\\]|\\.|'')*(?:'|\Z) | \b0x[0-9a-f]+ | \b(?:true|false)\b
        | (?<![\w)])-?\d+(?:\.\d+)?(?:e[+-]?\d+)?\b )
    | (?P<marker> \?\d* | %s | %\(\w+\)s | \$\d+ | (?<!:):\w+ | (?<!@)@\w+ )
    | (?P<name> "[^"]*" | `[^`]*` | \w+ )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_LIST = re.compile(r"\( ?\?(?: ?, ?\?)+ ?\)")
_BY_KEY = re.compile(r"\bwhere\b.*?(?:(?<![<>!?])(?<!\? )= ?\(?\?|\bin ?\( ?\? ?\)|\? ?= ?[^? ])")
_IN_BULK = re.compile(r"\bin ?\(\?…\)|= ?any ?\(|[<>] ?=? ?\?.*\border by\b.*\blimit\b")
_PAGE = re.compile(r" (?:limit \?(?: ?, ?\?| offset \?)?|offset \?.*)$")
_NOT_A_READ = re.compile(r"\b(?:insert into|delete from|update \S+ set|skip locked)\b")

_REQUEST = re.compile(r"(GET|HEAD|POST|PUT|PATCH|DELETE)(?: +((?:https?:/)?/\S*))?")
_PAGING = re.compile(r"_|t|ts|page.*|per_?page|offset|skip|start.*|.*cursor|after|before|since|marker|limit|.*_?token")
_ASSET = re.compile(r"\.(?:m?js|css|map|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ts|m4s|mp4)$")
_KEY_READ = re.compile(r"(GET|GETEX|HGET|HMGET|HGETALL|EXISTS|SMEMBERS|SISMEMBER|ZSCORE|LRANGE|JSON\.GET) +(.+)", re.I)
_DOCUMENT_VALUE = re.compile(r"""(?<=:)\s*(?:ObjectId\([^)]*\)|"[^"]*"|'[^']*'|-?\d[\d.]*|\?|%s)""")


@dataclass(frozen=True, slots=True)
class Call:
    shape: str
    """Equal for calls that differ only in their values."""
    values: tuple[str, ...] | None
    """None where the span does not tell them."""
    looks_up: bool
    """It reads by one key, as opposed to a write, a page or a batch."""


def call_of(span: Event) -> Call | None:
    statement = _attribute(span, "db.query.text", "db.statement") or span.message
    if len(statement) > MAX_CHARS:
        return None
    call = _sql(statement) or _document(span, statement) or _request(span) or _key(span, statement)
    if call and call.values is None and (bound := _bound_values(span)):
        return Call(call.shape, bound, call.looks_up)
    return call


def operation_of(span: Event) -> str:
    """Sentry's name for the kind of work, such as `db` or `http.server`."""
    return _attribute(span, "sentry.op", "span.op", "op")


def label_of(span: Event) -> str:
    """OpenTelemetry names a span `SELECT` or `GET`, and keeps what matters in an attribute."""
    statement = _attribute(span, "db.query.text", "db.statement")
    if len(statement) > len(span.message):
        return statement
    if span.message.removeprefix("HTTP ").isalpha() and span.message.isupper() and (url := _url(span)):
        return f"{span.message} {url}"
    if span.message.startswith("/") and (method := _attribute(span, "http.request.method", "http.method")):
        return f"{method} {span.message}"
    return span.message


def template(text: str) -> str:
    """With `?` for each number and id."""
    return _VARYING.sub("?", text[:MAX_CHARS])


def _attribute(span: Event, *names: str) -> str:
    return next((str(value) for name in names if (value := span.attributes.get(name))), "")


def _url(span: Event) -> str:
    return _attribute(span, "url.full", "http.url", "url", "http.target", "url.path")


def _bound_values(span: Event) -> tuple[str, ...]:
    prefixes = ("db.params", "db.query.parameter", "db.statement.parameters", "db.operation.parameter")
    return tuple(str(value) for name, value in span.attributes.items() if name.startswith(prefixes))


@lru_cache(maxsize=1024)
def _sql(statement: str) -> Call | None:
    if not (start := _SQL_START.match(statement)):
        return None
    values: list[str | None] = []

    def plain(token: re.Match[str]) -> str:
        if token["name"]:
            return token["name"].lower()
        if token["comment"]:
            return " "
        values.append(token["value"])
        return "?"

    shape = _LIST.sub("(?…)", " ".join(_SQL_TOKEN.sub(plain, statement).split())).rstrip("; ")
    shape = re.sub(r" ?(?<![<>!])= ?", " = ", shape)
    reads = start[1].lower() in ("select", "with") and not _NOT_A_READ.search(shape)
    # Calls that differ only in their offset are pages. Some ORMs always bind an offset, but pages need an order.
    paging = page[0].count("?") if (page := _PAGE.search(shape)) else 0
    keys = values[: len(values) - paging]
    known = None if None in keys else tuple(map(str, keys))
    in_bulk = _IN_BULK.search(shape) or (known is None and "order by" in shape and (paging > 1 or "offset ?" in shape))
    return Call(shape, known, reads and bool(_BY_KEY.search(shape)) and not in_bulk)


def _document(span: Event, statement: str) -> Call | None:
    if _attribute(span, "db.system.name", "db.system") != "mongodb":
        return None
    verb = _attribute(span, "db.operation.name", "db.operation") or statement
    collection = _attribute(span, "db.collection.name", "db.mongodb.collection")
    command, filter_ = re.findall(r"""(?s)^((?:\{\s*["']find["']\s*:[^,]*)?)(.*)""", statement)[0]
    values = tuple(value.strip(" \"'") for value in _DOCUMENT_VALUE.findall(filter_))
    reads = re.search(r"\bfind(?:One)?\b", verb) and not re.search(r"\$in|\$gt|skip", statement)
    known = None if {"?", "%s"} & set(values) else values
    return Call(f"{collection} {command}{_DOCUMENT_VALUE.sub(' ?', filter_)}".strip(), known, bool(reads and values))


def _request(span: Event) -> Call | None:
    named = _REQUEST.match(span.message.removeprefix("HTTP "))
    method = _attribute(span, "http.request.method", "http.method") or (named[1] if named else "")
    url = _url(span) or (named[2] if named else "")
    if not method or not url or len(url) > MAX_CHARS:
        return None
    address, _, query = url.partition("#")[0].partition("?")
    query = query or _attribute(span, "url.query", "http.query").removeprefix("?")
    host, path = re.findall(r"(?s)^((?:\w+://[^/]*)?)(.*)", address)[0]
    pairs = sorted(pair.partition("=")[::2] for pair in query.split("&") if pair)
    keys = [value for name, value in pairs if not _PAGING.fullmatch(name.lower())]
    path = _without_ids(re.sub(r"(?<=/page/)\d+", "?", path), keys.append)
    route = _attribute(span, "url.template")
    shape = f"{method} {host}{route or path}" + "?" * bool(pairs) + "&".join(f"{name}=?" for name, _ in pairs)
    batch = len(dict(pairs)) < len(pairs) or any(re.search(r"\d(?:,|%2C)", key, re.IGNORECASE) for key in keys)
    reads = method in ("GET", "HEAD") and not batch and not _ASSET.search(path)
    return Call(shape, (*keys, *[address] * bool(route)), reads)


def _key(span: Event, statement: str) -> Call | None:
    operation = operation_of(span)
    is_store = operation.startswith(("db", "cache")) or _attribute(span, "db.system.name", "db.system")
    if (read := _KEY_READ.fullmatch(statement)) and (is_store or ":" in read[2]):
        verb, key = read[1].upper(), read[2]
    elif operation in ("cache.get", "cache.get_item") and ", " not in statement:
        verb, key = operation, statement
    else:
        return None
    values: list[str] = []
    # Where a client hides the whole key, calls for unrelated things look alike, and have no values to tell them apart.
    return Call(f"{verb} {_without_ids(key, values.append)}", tuple(values), True)


def _without_ids(text: str, keep: Callable[[str], None]) -> str:
    def hidden(match: re.Match[str]) -> str:
        if _NAME_WITH_DIGIT.fullmatch(match[0]):
            return match[0]
        keep(match[0])
        return "?"

    return _VARYING.sub(hidden, text)

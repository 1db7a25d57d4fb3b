"""How two values of one field differ."""

import base64
import html
import json
import re
import struct
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any
from urllib.parse import unquote, unquote_plus

from sleuth.techniques.boundary.model import Kind, Relevance
from sleuth.techniques.boundary.moments import compare_moments
from sleuth.techniques.boundary.veil import NOTHING, snake
from sleuth.techniques.boundary.verdict import VOLATILE, Ruling

_PLAIN = Ruling(Kind.VALUE, "", Relevance.MEDIUM)
_FACTORS = {
    100: "cents, or a percentage",
    1000: "as from seconds to milliseconds",
    10**6: "as from seconds to microseconds",
    10**9: "as from seconds to nanoseconds",
    60: "as from minutes to seconds",
    3600: "as from hours to seconds",
    86400: "as from days to seconds",
    60_000: "as from minutes to milliseconds",
    1024: "as from KiB to bytes",
    1024**2: "as from MiB to bytes",
}
_NUMBER = re.compile(r"-?[0-9]{1,40}(?:\.[0-9]{1,40})?")
_ID_NAME = re.compile(r"(?:^|_)(?:id|ids|uuid|guid)$")
_VOLATILE_NAME = re.compile(
    r"nonce|etag|cursor|trace|correlation|idempotency|request_?id|(?:page|next)_token"
    r"|(?:^|_)(?:took|elapsed|latency|uptime|cachebust\w*)(?:_|$)|(?:response|processing|execution)_time"
)
_GENERATED = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,64}|[0-9A-HJKMNP-TV-Z]{26}")
_DECODINGS: dict[str, Callable[[str], str]] = {
    "has white space around it": str.strip,
    "has quotes around it": lambda text: text[1:-1] if text[:1] == text[-1:] and text[:1] in "\"'" else text,
    "is percent-encoded once more": unquote,
    "has + for a space": unquote_plus,
    "has HTML entities": html.unescape,
    "is UTF-8 that was read as Latin-1": lambda text: text.encode("latin-1").decode(),
    "is UTF-8 that was read as Windows-1252": lambda text: text.encode("cp1252").decode(),
    "is escaped once more": lambda text: str(json.loads(f'"{text}"')),
    "is in base64": lambda text: base64.b64decode(text + "=" * (-len(text) % 4), b"-_").decode(),
    "is in hexadecimal": lambda text: bytes.fromhex(text).decode(),
    "has its accents as separate characters (NFD)": lambda text: unicodedata.normalize("NFC", text),
    "has CRLF line ends": lambda text: text.replace("\r\n", "\n"),
    "has invisible characters": lambda text: re.sub("[\u200b-\u200f\ufeff]", "", text).replace("\xa0", " "),
    "has a decimal comma": lambda text: re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", text),
}


def type_of(value: Any) -> str:
    names = {dict: "an object", list: "a list", str: "a string", bool: "a boolean", type(None): "null"}
    return names.get(type(value), "a number")


def is_same(one: Any, other: Any) -> bool:
    """For two scalars. Python holds `True`, `1` and `1.0` equal, and typed parsers do not."""
    return type(one) is type(other) and bool(one == other)


def compare_values(name: str, one: Any, other: Any) -> Ruling:
    """For two values that are not the same, and not both objects or lists."""
    if one is None or other is None:
        return Ruling(Kind.NULL, "", Relevance.HIGH)
    for side, value in (("B", other), ("A", one)):
        if isinstance(value, str) and NOTHING.fullmatch(value) and not re.fullmatch("none|NONE", value):
            what = "a program's word for no value, or a variable left unfilled" if value.strip() else "empty"
            return Ruling(Kind.NULL, f"{side} is {what}", Relevance.HIGH)
    field = snake(name)
    if verdict := compare_moments(field, one, other):
        return verdict
    if type_of(one) != type_of(other):
        return _types(one, other)
    is_id = bool(_ID_NAME.search(field))
    if isinstance(one, str):
        verdict = rewriting(one, other) or _numerals(one, other, is_id)
    else:
        verdict = None if isinstance(one, bool) else _numbers(one, other, is_id)
    if verdict or isinstance(one, bool):
        return verdict or _PLAIN
    generated = [bool(_GENERATED.fullmatch(str(each))) for each in (one, other)]
    if is_id and generated[0] != generated[1]:
        return Ruling(Kind.FORMAT, "another kind of id", Relevance.MEDIUM)
    is_volatile = (is_id and one and other) or all(generated) or name == "_" or _VOLATILE_NAME.search(field)
    return VOLATILE if is_volatile else _PLAIN


def rewriting(one: str, other: str) -> Ruling | None:
    """How one text was made from the other, if it was."""
    for side, made, source in (("B", other, one), ("A", one, other)):
        for words, decoding in _DECODINGS.items():
            with suppress(ValueError):
                if decoding(made) == source:
                    return Ruling(Kind.ENCODING, f"{side} {words}", Relevance.HIGH)
        if not source.isascii() and _is_mangled(made, source):
            return Ruling(Kind.ENCODING, f"{side} lost the characters beyond ASCII", Relevance.HIGH)
        if len(made) >= 16 and source.startswith(made.removesuffix("...").removesuffix("…")):
            return Ruling(Kind.PRECISION, f"{side} is cut off after {len(made)} characters", Relevance.HIGH)
    if one.replace("+", " ") == other.replace("+", " "):
        return Ruling(Kind.ENCODING, "a + was read as a space", Relevance.HIGH)
    if one.casefold() == other.casefold():
        return Ruling(Kind.FORMAT, "only the case differs", Relevance.HIGH)
    return None


def _is_mangled(made: str, source: str) -> bool:
    plain = unicodedata.normalize("NFKD", source).encode("ascii", "ignore").decode()
    lost = re.sub("[?\ufffd]+", "?", made) == re.sub(r"[^\x00->@-\x7f]+", "?", source)
    return lost or made in (plain, source.encode("ascii", "ignore").decode())


def _types(one: Any, other: Any) -> Ruling:
    reason = f"{type_of(one)} against {type_of(other)}"
    for side, text, value in (("B", other, one), ("A", one, other)):
        if isinstance(text, str) and isinstance(value, dict | list) and text.lstrip().startswith(("{", "[")):
            return Ruling(Kind.ENCODING, f"{side} is JSON inside a string: encoded twice", Relevance.HIGH)
        is_numeric = isinstance(text, str) and _NUMBER.fullmatch(text) and type_of(value) == "a number"
        if is_numeric and Decimal(text) != value and (verdict := _numbers(Decimal(one), Decimal(other), is_id=False)):
            reason += f", and {verdict.reason}"
    return Ruling(Kind.TYPE, reason, Relevance.HIGH)


def _numerals(one: str, other: str, is_id: bool) -> Ruling | None:
    """A form or an address holds numbers as text."""
    if not (_NUMBER.fullmatch(one) and _NUMBER.fullmatch(other)):
        return None
    if Decimal(one) != Decimal(other):
        return _numbers(Decimal(one), Decimal(other), is_id)
    if "." in one + other:
        return Ruling(Kind.FORMAT, "the same number, written another way", Relevance.MEDIUM)
    return Ruling(Kind.FORMAT, "leading zeros differ", Relevance.HIGH)


def _numbers(one: int | Decimal, other: int | Decimal, is_id: bool) -> Ruling | None:
    if one == other:
        return Ruling(Kind.TYPE, "an integer against a float, which a typed parser may refuse", Relevance.MEDIUM)
    if not all(-(10**38) < each < 10**38 for each in (one, other)):
        return None
    if float(one) == float(other):
        return Ruling(Kind.PRECISION, "rounded to a 64-bit float, as by JavaScript", Relevance.HIGH)
    if isinstance(one, int) and isinstance(other, int) and not (one - other) % 2**32:
        return Ruling(Kind.PRECISION, "wrapped around at 32 bits", Relevance.HIGH)
    return None if is_id or not (one and other) else _scaled(one, other) or _rounded(Decimal(one), Decimal(other))


def _scaled(one: int | Decimal, other: int | Decimal) -> Ruling | None:
    ratio = Fraction(other) / Fraction(one)
    for factor, example in _FACTORS.items():
        for side, times in (("B is {:,} times A", ratio), ("A is {:,} times B", 1 / ratio)):
            if abs(times / factor - 1) < 1e-9:
                return Ruling(Kind.UNIT, f"{side.format(factor)}: {example}", Relevance.HIGH)
    return Ruling(Kind.VALUE, "the sign is reversed", Relevance.HIGH) if ratio == -1 else None


def _rounded(one: Decimal, other: Decimal) -> Ruling | None:
    places = [max(-int(each.as_tuple().exponent), 0) for each in (one, other)]
    if places[0] == places[1]:
        return None
    if abs(one - other) < abs(one) / 10**12:
        return Ruling(Kind.PRECISION, "an error of floating-point arithmetic", Relevance.HIGH)
    if struct.pack("f", one) == struct.pack("f", other):
        return Ruling(Kind.PRECISION, "rounded to a 32-bit float", Relevance.HIGH)
    if abs(one - other) < Decimal(10) ** -min(places):
        side = "A" if places[0] < places[1] else "B"
        return Ruling(Kind.PRECISION, f"{side} is rounded or cut to {min(places)} decimals", Relevance.HIGH)
    return None

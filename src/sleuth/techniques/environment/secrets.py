"""Which values are withheld, and how two of them are compared without either being stored.

Any digest that two strangers can both compute lets a third check a guess. So a seal is slow to compute, and far too
short to single a password out: one guess in 4,096 fits by chance. With a shared key, it tells an outsider nothing.
"""

import hashlib
import hmac
import os
import re
from collections.abc import Mapping
from functools import cache

from sleuth.failure.inert import inert
from sleuth.failure.redaction import PLACEHOLDER, Redactor
from sleuth.techniques.environment.model import WITHHELD

KEY_VARIABLE = "SLEUTH_ENV_KEY"

_OPEN = "scrypt"
_SECRET_NAME = re.compile(
    r"PASSW|PASSPHRASE|SECRET|CREDENTIAL|(?:TOKENS?|APIKEY)(?:_|$)|_PWD$"
    r"|(?:^|_)(?:PASS|PW|PIN|KEYS?|AUTH|AUTHORIZATION|SALT|PEPPER|COOKIE|SIGNATURE|WEBHOOK|CREDS|PAT|JWT|PSK)\d?(?:_|$)"
)
_ABOUT_A_SECRET = re.compile(
    r"_(?:FILE|PATH|DIR|SOCK|ENABLED?|DISABLED?|REQUIRED|MODE|TYPE|METHOD|BACKEND|PROVIDER|ALGORITHM|TTL|TIMEOUT|LENGTH"
    r"|EXPIRY|LIFETIME|HOST|PORT|NAME|DOMAIN|SECURE|PREFIX)$|^GIT_CONFIG_KEY_|(?:^|_)(?:MAX|MIN|NUM|SORT|PUBLIC)_"
)
_SWITCH = re.compile(r"(?i)\s*(?:[01]|true|false|yes|no|on|off|none|null|)\s*")
_RUN = re.compile(r"[A-Za-z0-9+_=]{20,}")
_NAMES_A_VERSION = re.compile(r"SHA|COMMIT|REVISION|DIGEST|PATH$")
_SHORTEST_RECALLED = 4


def withheld(variables: Mapping[str, str], redactor: Redactor) -> dict[str, str]:
    """What may be shown of each value that holds a secret. `redactor` learns them all."""
    whole = {name for name, value in variables.items() if _is_secret(name, value)}
    # The first round teaches it the secrets that the second must also find under innocent names.
    for name, value in variables.items():
        redactor.redact(f"{name}={inert(value)}")
    known = [variables[name] for name in whole]
    shown = dict.fromkeys(whole, WITHHELD)
    for name in variables.keys() - whole:
        label, text = f"{name}=", inert(variables[name])
        safe = PLACEHOLDER.sub(WITHHELD, redactor.redact(label + without(known, text))).partition("=")[2]
        if not _NAMES_A_VERSION.search(name.upper()):
            safe = _RUN.sub(lambda run: WITHHELD if _looks_random(run[0]) else run[0], safe)
        if safe != text and not _SWITCH.fullmatch(text):
            shown[name] = safe
    return shown


def without(secrets: list[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_RECALLED and secret in text:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", WITHHELD, text)
    return text


def seal(name: str, value: str) -> str:
    key = os.environ.get(KEY_VARIABLE)
    return _keyed(key, name, value) if key else _open(name, value)


def fits(sealed: str, name: str, value: str) -> bool | None:
    """None if it was sealed under a key that is not at hand."""
    own = _open(name, value) if _method(sealed) == _OPEN else seal(name, value)
    return alike(sealed, own)


def alike(one: str, other: str) -> bool | None:
    return one == other if _method(one) == _method(other) != "" else None


def _method(sealed: str) -> str:
    return sealed.rpartition(":")[0]


@cache
def _open(name: str, value: str) -> str:
    return f"{_OPEN}:{_slow(value, name).hex()[:3]}"


def _keyed(key: str, name: str, value: str) -> str:
    stretched = _stretched(key)
    digest = hmac.new(stretched, _bytes(f"{name}={value}"), hashlib.sha256).hexdigest()
    return f"key-{hashlib.sha256(stretched).hexdigest()[:4]}:{digest[:16]}"


@cache
def _stretched(key: str) -> bytes:
    return _slow(key, KEY_VARIABLE)


def _slow(value: str, name: str) -> bytes:
    return hashlib.scrypt(_bytes(value), salt=_bytes(f"sleuth-environment {name}"), n=2**14, r=8, p=1, dklen=32)


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _is_secret(name: str, value: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).upper()
    is_named = _SECRET_NAME.search(name) and not _ABOUT_A_SECRET.search(name)
    return bool(is_named and not _SWITCH.fullmatch(value))


def _looks_random(run: str) -> bool:
    return len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", run)) >= 4 or len(re.findall(r"[a-z][A-Z]", run)) * 5 > len(run)

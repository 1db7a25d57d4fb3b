"""Opaque ids: one value always gets the same one from one store, and without the store's key no guess can be tested."""

import hmac

KEY_FILE = "key"


def opaque_id(key: bytes, kind: str, value: str) -> str:
    """It has the form of the Redactor's placeholders, so that a second redaction leaves it alone."""
    digest = hmac.digest(key, (value.lower() if kind == "email" else value).encode(errors="replace"), "sha256")
    return f"[REDACTED-{kind.upper()}-{int.from_bytes(digest[:8]) % 10**12:012d}]"


def personal_id(key: bytes, value: str) -> str:
    return opaque_id(key, "email" if "@" in value else "person", value)

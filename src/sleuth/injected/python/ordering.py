"""Puts tests in the order that a plan asks for."""

from __future__ import annotations

from typing import Any, Callable, Sequence

REVERSE = 1


def arranged(tests: Sequence[Any], name_of: Callable[[Any], str], arrangement: dict[str, Any]) -> list[Any]:
    if arrangement.get("tests") is not None:
        places = {name: at for at, name in enumerate(arrangement["tests"])}
        return sorted(tests, key=lambda test: places.get(name_of(test), len(places)))
    seed = arrangement.get("shuffle")
    if seed is None:
        return list(tests)
    if seed == REVERSE:
        return list(reversed(tests))
    import hashlib

    def key(test: Any) -> list[bytes]:
        """A module's or a class's tests stay together, so that their shared set-up runs once."""
        name = name_of(test)
        parts = name.split("::") if "::" in name else name.split(".")
        return [hashlib.sha256(ascii((seed, parts[: at + 1])).encode()).digest() for at in range(len(parts))]

    return sorted(tests, key=key)

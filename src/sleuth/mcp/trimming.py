"""Cuts a result to size. Lists and texts get shorter, no field of a record goes, and each cut is counted."""

import json
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

_LARGEST_RECORD = 60
"""An object with more keys is a table, such as of variables, and is cut like a list."""
_WHOLE_OR_NOTHING = ("diff", "command", "passing_command", "failing_command")
"""Half of one would still be applied or run."""
_NEVER_CUT = ("path", "commit", "fingerprint", "verdict", "class", "confidence", "case", "kind", "level")
_ANSWERS = ("report", "value", "suspects", "options", "options[].diff", "events", "polluters", "stages", "draft")
"""What the caller came for, and so the last to go."""

_FLOORS = ((1, 200), (0, 40), (0, 0))
"""The fewest items and characters to keep, in each harder round."""


@dataclass(slots=True)
class _Pass:
    """One walk. A field is named by its path without indexes, as in `failures[].frames`, and has one cap."""

    caps: dict[str, int]
    floors: tuple[int, int]
    limit: int
    omitted: Counter[tuple[str, str]] = field(default_factory=Counter)
    sizes: dict[str, list[list[int] | int]] = field(default_factory=dict)
    """For each value of a field: a text's length, or the sizes of a list's items."""

    def cut(self, value: Any, name: str) -> tuple[Any, int]:
        """With about its size in JSON."""
        if isinstance(value, str):
            kept = self._text(value, name)
            return kept, len(kept) + 3
        if isinstance(value, list):
            items = [self.cut(each, f"{name}[]") for each in value[: self._cap(name, len(value))]]
            self.sizes.setdefault(name, []).append([size for _, size in items])
            return [each for each, _ in items], sum(size for _, size in items) + 3
        if not isinstance(value, dict):
            return value, 5
        is_table = bool(name) and len(value) > _LARGEST_RECORD
        pairs = islice(value.items(), self._cap(name, len(value)) if is_table else None)
        fields = {key: self.cut(each, f"{name}.{'*' if is_table else key}".lstrip(".")) for key, each in pairs}
        sizes = [len(key) + 3 + size for key, (_, size) in fields.items()]
        if is_table:
            self.sizes.setdefault(name, []).append(sizes)
        return {key: each for key, (each, _) in fields.items()}, sum(sizes) + 3

    def _cap(self, name: str, length: int) -> int:
        cap = self.caps.get(name, self.limit // 16)
        self.omitted[name, "items"] += max(length - cap, 0)
        return cap

    def _text(self, value: str, name: str) -> str:
        key, cap = name.rpartition(".")[2], self.caps.get(name, self.limit)
        if len(value) > cap:
            self.omitted[name, "characters"] += len(value) - (0 if key in _WHOLE_OR_NOTHING else cap)
            value = "" if key in _WHOLE_OR_NOTHING else f"{value[:cap]}…"
        if key not in _NEVER_CUT or len(value) > _FLOORS[0][1]:
            self.sizes.setdefault(name, []).append(min(len(value), cap))
        return value

    def best_cut(self) -> tuple[str, int] | None:
        """The field and the cap that save most for what they lose."""
        best: tuple[float, str, int] = (0, "", 0)
        for name, values in self.sizes.items():
            texts = [each for each in values if isinstance(each, int)]
            lists = [each for each in values if isinstance(each, list)]
            longest = max([*texts, *map(len, lists)])
            cap = max(longest * 2 // 3, self.floors[0] if lists else self.floors[1])
            saved = sum(max(each - cap, 0) for each in texts) + sum(sum(each[cap:]) for each in lists)
            weight = 0.02 if name in _ANSWERS else 1 if "." in name else 0.3
            best = max(best, (saved * weight, name, cap))
        return best[1:] if best[0] else None


def size_of(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def trimmed(fields: dict[str, Any], limit: int) -> dict[str, Any]:
    """Within `limit` characters of JSON. If anything was cut, it has `omitted`."""
    if size_of(fields) <= limit:
        return fields
    caps: dict[str, int] = {}
    for floors in _FLOORS:
        while True:
            walk = _Pass(caps, floors, limit)
            kept: dict[str, Any] = walk.cut(fields, "")[0]
            cuts = ((name, unit, count) for (name, unit), count in walk.omitted.items() if count)
            kept["omitted"] = [{"field": name, "count": count, "unit": unit} for name, unit, count in cuts]
            if size_of(kept) <= limit:
                return kept
            if (cut := walk.best_cut()) is None:
                break
            caps[cut[0]] = cut[1]
    return kept

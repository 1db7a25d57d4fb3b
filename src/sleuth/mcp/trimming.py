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
_FIRST_TO_GO = """
    suspects[].signals findings[].suspects suspects[].coverage.lines recent_commits timeline signs observations
    reproduction.trials triage.experiments suspects[].code suspects[2].code suspects[1].code
""".split()
"""Lists that explain a ranking or repeat another field, then the code of the lesser suspects. Each goes whole."""
_ANSWERS = """
    report value suspects suspects[0].code options options[].diff events polluters stages
    culprit.hunks findings findings[].steps hypotheses refusals
""".split()
"""What the caller came for, and so the last to go."""
_APART = ("suspects[0].code", "suspects[1].code", "suspects[2].code")

_ENTRY = 70
"""About what a cut costs in `omitted`."""
_FLOORS = ((1, 400), (0, 40), (0, 0))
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

    def cut(self, value: Any, name: str, index: int = 0) -> tuple[Any, int]:
        """With about its size in JSON. `index` is its place in the nearest list."""
        if (exact := name.replace("[]", f"[{index}]")) in _APART:
            name = exact
        if isinstance(value, str):
            kept = self._text(value, name)
            return kept, len(kept) + 3
        if isinstance(value, list):
            items = [self.cut(each, f"{name}[]", at) for at, each in enumerate(value[: self._cap(name, len(value))])]
            self.sizes.setdefault(name, []).append([size for _, size in items])
            return [each for each, _ in items], sum(size for _, size in items) + 3
        if not isinstance(value, dict):
            return value, 5
        is_table = bool(name) and len(value) > _LARGEST_RECORD
        pairs = islice(value.items(), self._cap(name, len(value)) if is_table else None)
        fields = {key: self.cut(each, f"{name}.{'*' if is_table else key}".lstrip("."), index) for key, each in pairs}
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
        if first := next((each for each in _FIRST_TO_GO if any(self.sizes.get(each, ()))), None):
            return first, 0
        best: tuple[float, str, int] = (0, "", 0)
        for name, values in self.sizes.items():
            texts = [each for each in values if isinstance(each, int)]
            lists = [each for each in values if isinstance(each, list)]
            longest = max([*texts, *map(len, lists)])
            cap = max(longest * 2 // 3, self.floors[0] if lists else self.floors[1])
            saved = sum(max(each - cap, 0) for each in texts) + sum(sum(each[cap:]) for each in lists)
            saved -= 0 if name in self.caps else _ENTRY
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

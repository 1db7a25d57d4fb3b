"""Which patterns an error's text matches, most specific first."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sleuth.triage.patterns.pattern import Pattern
from sleuth.triage.patterns.wording import Found, Vocabulary, Wording, words_in

MAX_TEXT_CHARS = 4_000
MAX_QUOTE_CHARS = 200
PROJECT_SECONDS = 1.0
"""Each try is quick, but a project's file may ask for very many. Past this, its patterns are left out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    pattern: Pattern
    text: str
    start: int
    end: int
    captures: dict[str, str]
    weight: int

    @property
    def lead(self) -> str:
        """What stands before the match on its line."""
        return self.text[: self.start].rpartition("\n")[2]

    @property
    def matched(self) -> str:
        return self.text[self.start : self.end]

    @property
    def quote(self) -> str:
        """The match with the rest of its line. Of a long line, the part around the match."""
        lead, rest = self.lead, self.text[self.end :].partition("\n")[0]
        spare = max(MAX_QUOTE_CHARS - len(self.matched), 0)
        if len(lead) > max(spare - len(rest), spare // 2):
            lead = lead[len(lead) - max(spare - len(rest), spare // 2) :].partition(" ")[2]
        if len(lead + rest) > spare:
            rest = rest[: spare - len(lead)].rpartition(" ")[0]
        quote = (lead + self.matched + rest).strip()[:MAX_QUOTE_CHARS]
        return " ".join(quote.split()) if "\n" in quote else quote


class Matcher:
    def __init__(self, patterns: Iterable[Pattern], vocabulary: Vocabulary | None = None) -> None:
        """`vocabulary`, if known, is that of all the texts to come."""
        self._by_cue: defaultdict[str, list[tuple[Pattern, Wording]]] = defaultdict(list)
        self._project_seconds = 0.0
        for pattern in patterns:
            for wording in pattern.match:
                if vocabulary is None or vocabulary.fits(wording):
                    self._by_cue[max(sorted(wording.cues), key=len, default="")].append((pattern, wording))

    @property
    def is_empty(self) -> bool:
        return not self._by_cue

    @property
    def gave_up(self) -> bool:
        """Whether the project's patterns used up their time."""
        return self._project_seconds > PROJECT_SECONDS

    def hits(self, text: str, around: str = "") -> list[Hit]:
        """The project's come first. `around` is what `requires` and `unless` see besides the text."""
        text = text[:MAX_TEXT_CHARS]
        found = [hit for each in self._candidates(words_in(text)) if (hit := self._try(*each, text, around))]
        return sorted(found, key=lambda hit: (hit.pattern.built_in, -hit.weight, hit.start, hit.pattern.name))

    def _candidates(self, words: set[str]) -> Iterator[tuple[Pattern, Wording]]:
        for cue in sorted(self._by_cue.keys() & (words | {""})):
            yield from (each for each in self._by_cue[cue] if each[1].cues <= words)

    def _try(self, pattern: Pattern, wording: Wording, text: str, around: str) -> Hit | None:
        match = self._search(pattern, wording, text)
        if not match:
            return None
        context = f"{text}\n{around[:MAX_TEXT_CHARS]}"
        required = [found.weight for each in pattern.requires if (found := self._search(pattern, each, context))]
        if (pattern.requires and not required) or any(self._search(pattern, each, context) for each in pattern.unless):
            return None
        if self.gave_up and not pattern.built_in:
            return None
        return Hit(
            pattern=pattern,
            text=text,
            start=match.start,
            end=match.end,
            captures=match.captures,
            weight=match.weight + max(required, default=0),
        )

    def _search(self, pattern: Pattern, wording: Wording, text: str) -> Found | None:
        if pattern.built_in:
            return wording.search(text)
        if self.gave_up:
            return None
        began = time.process_time()
        match = wording.search(text)
        self._project_seconds += time.process_time() - began
        return match

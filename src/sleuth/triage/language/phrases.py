"""Matches phrases against sentences, word by word, so that nothing is compiled and time stays linear.

A phrase is a row of slots. A slot lists words with `|`; `word+` takes its regular endings too, `@name` is a list
from `words.toml`, and `#` is any number. `..` skips up to four words, and `...` up to twenty. `&` joins phrases that
must all be in one sentence, in any order, and `! phrase` at the end names one that must not be.
"""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from sleuth.triage.language.sentences import Sentence
from sleuth.triage.language.stance import Stance, stance

_GAPS = {"..": 4, "...": 20}

Row = tuple[tuple[int, frozenset[str]], ...]
"""For each slot, how many words may be skipped before it, and its words."""


@dataclass(frozen=True, slots=True)
class Rule:
    label: str
    meaning: str
    weight: float
    tags: frozenset[str]
    phrases: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Hit:
    rule: Rule
    quote: str
    stance: Stance
    by_person: bool
    sentence: Sentence
    words: range
    """The positions of the words that matched."""

    @property
    def denied(self) -> bool:
        """The text does not say that this is so, as in "it is not slow" and "it should time out"."""
        return self.stance > (Stance.UNWANTED if "fault" in self.rule.tags else Stance.STATED)


def find(section: str, sentences: Sequence[Sentence]) -> list[Hit]:
    """For each rule of a section of the data, its first hit. A statement is preferred to a denial."""
    by_rule = (hits for _, hits in groupby(every_hit(section, sentences), lambda hit: id(hit.rule)))
    return [min(hits, key=lambda hit: (hit.denied, not hit.by_person, hit.stance)) for hits in by_rule]


def every_hit(section: str, sentences: Sequence[Sentence]) -> Iterator[Hit]:
    """Rule by rule."""
    known = [(sentence, _vocabulary(sentence)) for sentence in sentences]
    everything = frozenset[str]().union(*(words for _, words in known))
    for rule in rules(section):
        possible = [phrase for phrase in rule.phrases if _could_match(phrase, everything)]
        yield from (
            Hit(
                rule,
                sentence.quote(first, last),
                _in_its_place(taken, rule, sentence),
                sentence.by_person,
                sentence,
                range(first, last + 1),
            )
            for sentence, words in known
            for phrase in possible
            if _could_match(phrase, words)
            for first, last, taken in _matches(phrase, sentence.words)
        )


def _in_its_place(taken: Stance, rule: Rule, sentence: Sentence) -> Stance:
    """Under a heading such as "Expected behaviour", a fault is named only to be wished for, or wished away."""
    if not sentence.is_wished or "fault" not in rule.tags:
        return taken
    return {Stance.STATED: Stance.WISHED, Stance.DENIED: Stance.UNWANTED}.get(taken, taken)


@cache
def rules(section: str) -> tuple[Rule, ...]:
    return tuple(
        Rule(
            label=label,
            meaning=each["meaning"],
            weight=each.get("weight", 1),
            tags=frozenset(each.get("tags", ())),
            phrases=tuple(filter(None, map(str.strip, each["phrases"].split("\n")))),
        )
        for label, listed in _data(section).items()
        for each in listed
    )


@cache
def _data(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


def _vocabulary(sentence: Sentence) -> frozenset[str]:
    return frozenset({*sentence.words, *("#" for word in sentence.words if word[0].isdigit())})


def _could_match(phrase: str, words: frozenset[str]) -> bool:
    slots = phrase.partition(" ! ")[0].split()
    return all(slot in _GAPS or slot == "&" or not words.isdisjoint(slot_words(slot)) for slot in slots)


def _matches(phrase: str, words: Sequence[str]) -> Iterator[tuple[int, int, Stance]]:
    """The first and last word of the phrase's match, if it has one, and the stance on it."""
    wanted, *unwanted = phrase.split(" ! ")
    if any(any(_spans(_row(part), words)) for part in unwanted):
        return
    parts = [
        min(((stance(words, first, last), first, last) for first, last in _spans(_row(part), words)), default=None)
        for part in wanted.split(" & ")
    ]
    if found := [part for part in parts if part is not None and None not in parts]:
        yield min(part[1] for part in found), max(part[2] for part in found), found[0][0]


def _spans(row: Row, words: Sequence[str]) -> Iterator[tuple[int, int]]:
    for first in range(len(words)):
        ends = {first} if _fits(words[first], row[0][1]) else set()
        for gap, slot in row[1:]:
            if not ends:
                break
            reach = {place for end in ends for place in range(end + 1, min(end + gap + 2, len(words)))}
            ends = {place for place in reach if _fits(words[place], slot)}
        if ends:
            yield first, min(ends)


def _fits(word: str, slot: frozenset[str]) -> bool:
    return word in slot or ("#" in slot and word[0].isdigit())


@cache
def _row(phrase: str) -> Row:
    row, gap = [], 0
    for slot in phrase.split():
        if slot not in _GAPS:
            row.append((gap, slot_words(slot)))
        gap = _GAPS.get(slot, 0)
    return tuple(row)


@cache
def slot_words(slot: str) -> frozenset[str]:
    words: set[str] = set()
    for word in slot.split("|"):
        if word.startswith("@"):
            words |= slot_words("|".join(_data("words")[word[1:]].split()))
        else:
            words |= _inflected(word[:-1]) if word.endswith("+") else {word}
    return frozenset(words)


def _inflected(word: str) -> set[str]:
    """More forms than English has; those that do not exist never match."""
    stems = (word, word + word[-1], word.removesuffix("e"))
    forms = {word, f"{word}s", f"{word}es", *(stem + ending for stem in stems for ending in ("ed", "ing"))}
    return forms | ({f"{word[:-1]}ies", f"{word[:-1]}ied"} if word.endswith("y") else set())

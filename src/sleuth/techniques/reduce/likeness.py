"""Tells failures apart that share a fingerprint.

A fingerprint ignores digits, lines and callers, so that it survives a change of the code. A search that tries thousands
of inputs finds whatever slips through that: error 17 becomes error 23, or a bad price becomes a bad quantity.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.codebase.repository import decode_source
from sleuth.failure.fingerprint import is_failed_check, stable_text
from sleuth.failure.inert import inert
from sleuth.failure.model import Failure, Frame
from sleuth.process import Finished

VARIETY = 4
"""A number that has taken this many other values is a count or a sum, and does not name the failure."""

_FRAMES, _LINES, _CHARS = 8, 50, 400
_VOLATILE = re.compile(r"""[^\s'"]*/(?:tmp|temp|var/folders)/[^\s'":]*|\[REDACTED-\w+-\d+\]|\b0x[0-9a-f]{6,}""", re.I)
_NUMBER = re.compile(r"(?:(?<!\w)-)?(?<![A-Za-z0-9])[A-Za-z]*+\d[A-Za-z0-9]*+(?:\.\d+)?")
_BEFORE_POSITION = re.compile(
    r"(?:\b(?:line|lineno|row|col|column|char|character|offset|pos|position|index|byte|length|len|size|depth|pid)"
    r"[ :=#(]{0,3}|(?:\.\w+|\d):|\[|\.\w+\()$",
    re.IGNORECASE,
)
_AFTER_POSITION = re.compile(r":\d|,\d+\)| ?(?:m?s|seconds|bytes|lines|rows|errors?|warnings?)\b")
_BEFORE_CODE = re.compile(r"\b(?:error|err|errno|code|status|signal|rule|check|bug|fault|failure)\W{0,3}$", re.I)
_QUANTITY = re.compile(r"-?[\d.]+(?:e\d+|[kKMG]i?B)?|[0-9a-f]{8,}")
_COMPLAINT = re.compile(r"\b(?:error|fatal|panic|invalid|cannot|unexpected|assert\w*|fail\w*)\b", re.IGNORECASE)
_CHATTER = re.compile(r"(?i)\b(?:warn(?:ing)?|info|debug|note)\b|^\W*(?:\w+ing|loaded|read|ok)\b(?<!missing)|^\+ ")
_POSITION = re.compile(r"(?i)\bline (\d{1,9})\b(?:,? col(?:umn)? (\d{1,9}))?|\.[a-z]\w*:(\d{1,9})(?::(\d{1,9}))?")

Place = tuple[str, str | None, int | None]


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    is_position: bool
    is_code: bool
    """It names something, as in `status 7`, `E101` or a quoted value."""


@dataclass(frozen=True, slots=True)
class Sentence:
    shape: str
    numbers: tuple[Number, ...]

    @classmethod
    def of(cls, text: str) -> "Sentence":
        text = _VOLATILE.sub("#", text[:_CHARS])
        return cls(stable_text(text), tuple(_number(text, each) for each in _NUMBER.finditer(text)))


@dataclass(frozen=True, slots=True)
class Spot:
    """What stands in the file at the position that a message gives."""

    number: int
    text: str
    sign: str


@dataclass(frozen=True, slots=True)
class Trait:
    """What one failure looked like in one run."""

    said: Sentence | None
    context: tuple[Sentence, ...] = ()
    """Where there is no trace: other lines that say what went wrong."""
    stack: tuple[Place, ...] = ()
    """Innermost first, as far as the first frame in the file."""
    code: str | None = None
    """The line of the file at which it failed, without spaces."""
    spot: Spot | None = None
    is_equation: bool = False


def traits_of(failures: Sequence[Failure], name: str, content: bytes, plain: Callable[[str], str]) -> tuple[Trait, ...]:
    """`plain` takes the private folder out of a text."""
    traits = []
    for failure in failures[:_LINES]:
        said = plain(failure.headline())
        frames = [each for each in failure.frames if each.file]
        own = next((at for at, each in enumerate(frames) if _base(each) == name), len(frames))
        is_equation = is_failed_check(failure) and (failure.expected is not None or "==" in said or "!=" in said)
        if is_equation and failure.expected is not None:
            said = f"{said[:200]} {plain(failure.expected)[:100]} {plain(failure.actual or '')[:100]}"
        code = _bare(_line(content, frames[own].printed_line or frames[own].line)) if own < len(frames) else None
        stack = tuple((_base(each), each.function, each.line) for each in frames[:own])
        traits.append(Trait(Sentence.of(said), (), stack[:_LINES], code, _spot(said, content), is_equation))
    return tuple(traits)


def trait_of_output(reason: str, finished: Finished, content: bytes, plain: Callable[[str], str]) -> Trait:
    """The last line may be the same for every failure, as "1 error found" is."""
    text = inert(plain((finished.stderr.strip() or finished.stdout)[-65536:].decode(errors="replace")))
    lines = [each.strip() for each in text.split("\n") if each.strip()][:-1]
    lines = [each for each in lines if not _CHATTER.search(each)]
    chosen = [*filter(_COMPLAINT.search, lines), *(lines[-1:] if finished.stderr.strip() else ())]
    said = plain(reason)
    return Trait(Sentence.of(said), tuple(map(Sentence.of, chosen[:_LINES])), spot=_spot(said, content))


class Likeness:
    def __init__(self, first: Trait) -> None:
        self._wanted = replace(first, stack=_before_recursion(first.stack)[:_FRAMES], context=first.context[:1])
        self._free: set[tuple[str, int]] = set()
        self._values: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
        self._follows_line = False

    @property
    def leniency(self) -> int:
        """Grows whenever a candidate that was refused might now be taken."""
        return len(self._free)

    def calibrate(self, again: Sequence[Trait]) -> None:
        """What differs between two runs of the original says nothing about a candidate."""
        if not again or any(map(self._matches, again)):
            return
        wanted, other = self._wanted, again[0]
        pairs = zip(wanted.stack, other.stack, strict=False)
        shared = next((at for at, (one, two) in enumerate(pairs) if one != two), len(other.stack))
        said = wanted.said if self._absorb(wanted.said, (other.said,)) else None
        context = tuple(each for each in wanted.context if self._absorb(each, other.context))
        code = wanted.code if wanted.code == other.code else None
        self._wanted = replace(wanted, said=said, context=context, stack=wanted.stack[:shared], code=code)

    @property
    def line(self) -> int | None:
        """The line that the message names. It may be another file's, or a record's own."""
        return self._wanted.spot.number if self._wanted.spot and self._wanted.spot.text else None

    def follow_line(self) -> bool:
        """From now on the message must point at what is left of the same spot. False if it points at none."""
        self._follows_line = self.line is not None
        return self._follows_line

    def holds(self, traits: Sequence[Trait]) -> bool:
        return any(map(self._matches, traits))

    def learn(self, traits: Sequence[Trait]) -> None:
        """From a candidate's first failure alone: a list of many errors would show variety at once."""
        wanted = self._wanted
        for trait in filter(self._is_at_the_place, traits[:1]):
            pairs = [(wanted.said, trait.said), *zip(wanted.context, trait.context, strict=False)]
            for one, other in pairs:
                changed = self._changed(one, other) if one and other else None
                # If one side of an equation stays, almost any input makes the other side wrong.
                if not (one and other and changed) or (wanted.is_equation and len(_differing(one, other)) < 2):
                    continue
                for at in (at for at in changed if not one.numbers[at].is_code):
                    # Cutting digits out of a value in the input gives variety too.
                    if not _is_left_of(other.numbers[at].text, one.numbers[at].text):
                        self._values[one.shape, at].add(other.numbers[at].text)
                    if len(self._values[one.shape, at]) >= VARIETY:
                        self._free.add((one.shape, at))

    def _matches(self, trait: Trait) -> bool:
        wanted = self._wanted
        if wanted.said and (trait.said is None or self._changed(wanted.said, trait.said) != []):
            return False
        has_context = all(any(self._changed(each, other) == [] for other in trait.context) for each in wanted.context)
        return has_context and self._is_at_the_place(trait)

    def _is_at_the_place(self, trait: Trait) -> bool:
        wanted = self._wanted
        one, other = wanted.spot if self._follows_line else None, trait.spot
        if one and not (other and other.sign == one.sign and _is_left_of(other.text, one.text)):
            return False
        is_same_line = not wanted.code or _is_left_of(trait.code, wanted.code)
        return is_same_line and trait.stack[: len(wanted.stack)] == wanted.stack

    def _changed(self, wanted: Sentence, other: Sentence) -> list[int] | None:
        """Which of the numbers that matter differ. None if more than numbers does."""
        if wanted.shape != other.shape:
            return None
        fixed = [at for at, each in enumerate(wanted.numbers) if not each.is_position]
        fixed = [at for at in fixed if (wanted.shape, at) not in self._free]
        if len(wanted.numbers) != len(other.numbers):
            return None if fixed else []
        return [at for at in _differing(wanted, other) if at in fixed]

    def _absorb(self, wanted: Sentence | None, others: Sequence[Sentence | None]) -> bool:
        for other in others:
            if wanted and other and (changed := self._changed(wanted, other)) is not None:
                self._free |= {(wanted.shape, at) for at in changed}
                return True
        return False


def _differing(one: Sentence, other: Sentence) -> list[int]:
    return [at for at, (a, b) in enumerate(zip(one.numbers, other.numbers, strict=True)) if a.text != b.text]


def _number(text: str, found: re.Match[str]) -> Number:
    before = text[max(found.start() - 16, 0) : found.start()]
    is_code = bool(_BEFORE_CODE.search(before) or before.endswith(("'", '"')) or not _QUANTITY.fullmatch(found[0]))
    is_between_colons = before.endswith(":") and text.startswith(":", found.end())
    is_placed = is_between_colons or _BEFORE_POSITION.search(before) or _AFTER_POSITION.match(text, found.end())
    is_time = re.fullmatch(r"[\d.]+m?s", found[0])
    return Number(
        found[0], bool(is_time or (is_placed and found[0].replace(".", "").isdigit() and not is_code)), is_code
    )


def _before_recursion(stack: tuple[Place, ...]) -> tuple[Place, ...]:
    """How deep a recursion goes, and what lies beyond it, changes with the input's nesting."""
    calls = Counter(place[:2] for place in stack)
    return stack[: next((at + 1 for at, place in enumerate(stack) if calls[place[:2]] > 1), len(stack))]


def _base(frame: Frame) -> str:
    return re.split(r"[/\\]", frame.file or "")[-1]


def _spot(said: str, content: bytes) -> Spot | None:
    found = _POSITION.search(said)
    if not found or not (text := _line(content, number := int(found[1] or found[3]))):
        return None
    column = int(found[2] or found[4] or 0)
    return Spot(number, _bare(text), text[column - 1 : column] if column else "")


def _line(content: bytes, number: int | None) -> str:
    lines = decode_source(content).split("\n", number) if number and number > 0 else []
    return lines[number - 1] if number and 0 < number <= len(lines) else ""


def _bare(text: str) -> str:
    return "".join(text.split())


def _is_left_of(part: str | None, whole: str | None) -> bool:
    """Whether deletions alone lead from `whole` to `part`."""
    rest: Iterator[str] = iter(whole or "")
    return bool(part) and all(sign in rest for sign in part or "")

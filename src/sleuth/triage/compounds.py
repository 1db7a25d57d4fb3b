"""How several symptoms belong together: a cascade, a coincidence, or a difference between environments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.failure.causes import Cause
from sleuth.failure.model import Failure, Kind
from sleuth.triage.language.phrases import Hit
from sleuth.triage.model import Compound, FailureClass, Shape

MAX_CAUSES = 60

# Errors that say of themselves that something else went wrong before.
_AFTERMATH = re.compile(
    r"transaction is aborted|previous (?:exception|error)|rolled back|broken ?pipe|EPIPE|PoisonError|poisoned"
    r"|could not initialize class|(?:pool|connection|session|client|channel|socket|loop) (?:is|was|has been) "
    r"(?:already )?(?:closed|shut down|terminated|ended)|circuit ?breaker|bad gateway|service unavailable|upstream"
    r"|dependency failed|not initiali[sz]ed|threshold .{0,9}exceeded",
    re.IGNORECASE,
)
_NAMED = re.compile(r"""(?<!\w)['"`]([\w./:-]{4,80})['"`]|\b([A-Za-z]{1,12}[-_]?\d{3,20}|\d{4,20})\b""")
_TYPE_NAMES = frozenset("NoneType float list dict tuple bytes bool string number object undefined null length".split())
_SYMPTOM_WEIGHT = 2.4
# The other classes say when or where it fails, and so go with any symptom.
_OF_A_SYMPTOM = set(FailureClass) - {FailureClass.TIMING_RACE, FailureClass.CONFIGURATION, FailureClass.TOOLING}
_BESIDES = frozenset({"also", "plus", "separately", "additionally", "besides", "meanwhile"})


@dataclass(frozen=True, slots=True)
class _Traits:
    failure: Failure
    positions: tuple[int, ...]
    origin: tuple[str, str | None] | None
    """The innermost function of the product's own code."""
    functions: frozenset[tuple[str, str | None]]
    names: frozenset[str]


def compounds(failures: Sequence[Failure], causes: Sequence[Cause], remarks: Sequence[Hit]) -> Iterator[Compound]:
    if ghost := next((hit for hit in remarks if "ghost" in hit.rule.tags and hit.by_person and not hit.denied), None):
        yield Compound(
            shape=Shape.ENVIRONMENT_GHOST,
            reason=f'it depends on where it runs: "{ghost.quote}"',
            action="Compare the two places: runtime and package versions, variables, flags, data, DNS and TLS.",
        )
    if not failures and (pair := next(filter(_are_apart, permutations(filter(_is_a_symptom, remarks), 2)), None)):
        named = (f'"{each.quote}" ({each.rule.label.replace("-", " ")})' for each in pair)
        yield Compound(
            shape=Shape.SEVERAL_CLASSES,
            reason=f"it names two kinds of symptom: {' and '.join(named)}",
            action="Test the earlier one in the data's path. If mending it leaves the other, they are two bugs.",
        )
    families = _families([_traits(failures, cause) for cause in causes[:MAX_CAUSES]])
    for members, link in families:
        if link:
            yield Compound(
                shape=Shape.CASCADE,
                reason=f"{len(members)} errors may have one cause: {link}",
                action=f"Start with the earliest, {_name(members[0].failure)}, and see which others remain.",
                groups=tuple(each.positions for each in members),
            )
    placed = [members for members, _ in families if members[0].origin or members[0].failure.test_file]
    if len({members[0].origin or members[0].failure.test_file for members in placed}) > 1:
        yield Compound(
            shape=Shape.COINCIDENCE,
            reason=f"nothing in the output links the {len(placed)} groups of failures",
            action="Treat them as separate bugs, unless fixing one changes another.",
            groups=tuple(tuple(sorted(place for each in members for place in each.positions)) for members in placed),
        )


def _is_a_symptom(hit: Hit) -> bool:
    return hit.by_person and not hit.denied and hit.rule.weight >= _SYMPTOM_WEIGHT and hit.rule.label in _OF_A_SYMPTOM


def _are_apart(pair: tuple[Hit, ...]) -> bool:
    """Most reports describe one symptom twice over. Another is brought in with "also", or ends a list."""
    first, second = pair
    if first.rule.label == second.rule.label:
        return False
    words = second.sentence.words
    if first.sentence is not second.sentence:
        return not _BESIDES.isdisjoint(words[: second.words.start]) and _BESIDES.isdisjoint(first.sentence.words)
    between = words[first.words.stop : second.words.start]
    is_list = "and" in between and "," in between[: between.index("and") - 1]
    return is_list or not _BESIDES.isdisjoint(between)


def _traits(failures: Sequence[Failure], cause: Cause) -> _Traits:
    failure = failures[cause.failures[0]]
    own = [(frame.path, frame.function) for frame in failure.all_frames() if frame.path]
    product = [place for place in own if kind_of(place[0]) is not FileKind.TEST]
    compared = failure.expected is not None or failure.actual is not None
    named = () if compared else _NAMED.findall(failure.message.partition("\n")[0][:400])
    names = {quoted or number for quoted, number in named} - _TYPE_NAMES
    return _Traits(failure, cause.failures, next(iter(product), None), frozenset(product), frozenset(names))


def _families(causes: Sequence[_Traits]) -> list[tuple[list[_Traits], str | None]]:
    """Each cause joins the first earlier family that it is linked to. With each family, its first link."""
    families: list[tuple[list[_Traits], str | None]] = []
    for cause in causes:
        for index, (members, known) in enumerate(families):
            if link := next(filter(None, (_link(member, cause) for member in members)), None):
                families[index] = ([*members, cause], known or link)
                break
        else:
            families.append(([cause], None))
    return families


def _link(earlier: _Traits, later: _Traits) -> str | None:
    if later.failure.kind is not Kind.COMPILE and (aftermath := _AFTERMATH.search(later.failure.headline())):
        return f'"{aftermath.group()}" follows from an earlier failure'
    if shared := sorted(earlier.names & later.names):
        return f"they name {shared[0]}"
    for one, other in ((earlier, later), (later, earlier)):
        if one.origin and one.origin in other.functions:
            path, function = one.origin
            return f"they pass through {function} in {path}" if function else f"they are in {path}"
    return None


def _name(failure: Failure) -> str:
    origin = failure.origin
    return failure.headline()[:80] + (f" at {origin.path}:{origin.line}" if origin and origin.line else "")

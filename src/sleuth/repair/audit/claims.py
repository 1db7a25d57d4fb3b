"""What an assertion claims, in the same terms for every library, and how one claim stands to another."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

from sleuth.repair.audit.model import Effect
from sleuth.repair.audit.tokens import (
    Tokens,
    calls,
    content,
    is_name,
    is_string,
    number,
    outermost,
    spelled,
    split,
    values,
)

UNLESS = "fails-if"
"""The first token of a condition under which a test fails itself, as Go's tests do."""


class Strength(IntEnum):
    EXISTS = 1
    PARTIAL = 2
    EQUAL = 3
    STRICT = 4


@dataclass(frozen=True, slots=True)
class Claim:
    relation: str
    operands: tuple[Tokens, ...]
    is_negated: bool = False
    alternatives: int = 0
    """How many other ways it has to hold."""

    @property
    def strength(self) -> Strength:
        if self.relation in ("true", "exists") or (self.is_negated and self.relation in ("==", "strict")):
            return Strength.EXISTS
        if self.relation not in ("==", "strict") or any(_VAGUE.search(spelled(each)) for each in self.operands):
            return Strength.PARTIAL
        return Strength.STRICT if self.relation == "strict" else Strength.EQUAL


@dataclass(frozen=True, slots=True)
class Shift:
    effect: Effect
    what: str
    values: tuple[str, str] | None = None


_ASSERTION = re.compile(
    r"(?:(?:await|return|with|async with|const \w++ =) )?(?:"
    r"assert\b|(?:[\w$]++(?:\(\))?(?:\.|::| -> )){0,3}_?(?:debug_)?(?:[aA]ssert|refute|ASSERT_|EXPECT_)\w*+!?[ (.]"
    r"|(?:\w++\.)?expect(?:\.(?!extend|add)\w++)?(?:\(| \{)"
    r"|require\.[A-Z]|(?:pytest\.)?(?:raises|warns|deprecated_call)\("
    r"|(?:REQUIRE|CHECK)\w*+\(|t\.(?:is|not|ok|true|false|equal|same|deepEqual|throws\w*+)\("
    r"|(?:s|suite)\.(?:Require\(\)\.)?(?:Equal|NotEqual|NoError|True|False|Nil|NotNil|Len|Contains)\w*+\()"
    r"|.{1,200}\.(?:should[.(]|Should\(|assert_\w++\()"
)
_RELATIONS = {
    "strict": "strictequal deepstrictequal be same",
    "==": "equal equals eq eql deepequal equalvalues exactly is dictequal listequal tupleequal setequal equalto "
    "sequenceequal multilineequal areequal matchinlinesnapshot matchsnapshot",
    "digits": "almostequal becloseto",
    "near": "closeto indelta inepsilon allclose approximately near",
    "raises": "raises raisesregex throw throws throwerror rejects panics warns warnsregex",
    "exists": "bedefined notnone notnil notnull exist notempty beinstanceof instance betypeof type",
    "true": "true ok betruthy assert",
    ">": "greater begreaterthan above greaterthan",
    ">=": "greaterequal greaterorequal begreaterthanorequal least",
    "<": "less belessthan below lessthan",
    "<=": "lessequal lessorequal belessthanorequal most",
}
_RELATION_OF = {name: relation for relation, listed in _RELATIONS.items() for name in listed.split()}
_OPERATORS = {"==": "==", "===": "==", "is": "==", "!=": "!=", "!==": "!=", "is not": "!=", "in": "in", "not in": "!in"}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_PREFIX = re.compile(r"^(?:assert|expect|to)?(?:is(?=.))?")
_VAGUE = re.compile(r"\bapprox\(|\bANY\b|\bexpect\.(?:any|\w{1,9}Containing|stringMatching|closeTo)|\bmock\.Anything")
_BROAD = frozenset(("Exception", "BaseException", "Error", "Throwable", "StandardError"))
_EXPECTED_FIRST = frozenset(("Equal", "EqualValues", "Exactly", "assertEquals", "AreEqual", "assert_equal"))
_BLURRING = frozenset("round int abs sorted set lower strip len type bool floor toFixed Round sort trim".split())
_TOLERANCE = re.compile(r"\b(?:rel|abs|delta|rtol|atol|rel_tol|abs_tol|places)=([\d.e-]++)")


def is_assertion(shape: str) -> bool:
    return bool(_ASSERTION.match(shape))


def claims_of(tokens: Tokens) -> list[Claim]:
    """One for each thing that must hold. Messages are left out."""
    while tokens[:1] in (("await",), ("return",), ("with",), ("async",)):
        tokens = tokens[1:]
    if tokens[:1] == (UNLESS,):
        return _conditions(tokens[1:], is_negated=True)
    if tokens[:1] == ("assert",) and tokens[1:2] != (".",):
        inner = _bare(tokens[1:])
        return _conditions(split(inner)[0] if inner else (), is_negated=False)
    chain = list(calls(tokens))
    if not chain or not chain[0][0]:
        return [Claim("other", (tokens,))]
    if {"expect", "assertThat"} & set(chain[0][0]) and chain[0][1]:
        return [_expectation(tokens, chain)]
    return _call(*chain[-1]) if len(chain) == 1 else [Claim("other", (tokens,))]


def _expectation(tokens: Tokens, chain: list[tuple[Tokens, list[Tokens]]]) -> Claim:
    links = [token for _, token in outermost(tokens) if is_name(token) or token == "not"]
    matcher = links[-1] if links[-1] not in ("expect", "assertThat") else "nothing"
    given = [each for _, arguments in chain[1:] for each in arguments]
    relation = _relation(matcher) + (" rejected" if "rejects" in links and "hrow" not in matcher else "")
    is_negated = "not" in links
    if is_negated and matcher in ("toBeNull", "toBeUndefined", "null", "undefined"):
        relation, is_negated = "exists", False
    return Claim(relation, (chain[0][1][0], *given), is_negated)


def _call(callee: Tokens, arguments: list[Tokens]) -> list[Claim]:
    name = next((each for each in reversed(callee) if each != "!"), "")
    if arguments[:1] == [("t",)]:
        arguments = arguments[1:]
    arguments = [each for each in arguments if each and each[:2] != ("msg", "=")]
    relation = _relation(name)
    if relation == "true" and arguments:
        return _conditions(arguments[0], is_negated=False)
    if is_negated := relation in ("notequal", "ne", "notstrictequal", "notdeepequal", "notequals"):
        relation = "=="
    if relation in ("==", "strict") and len(arguments) > 1 and (len(arguments) == 2 or is_string(arguments[2][0])):
        arguments = arguments[1::-1] if name in _EXPECTED_FIRST else arguments[:2]
    receiver = [callee[:-2]] if relation.startswith(("called", "notcalled", "anycall", "awaited")) else []
    return [Claim(relation, (*receiver, *arguments), is_negated)]


def _relation(name: str) -> str:
    plain = _PREFIX.sub("", name.lower().replace("_", "")) or "assert"
    return _RELATION_OF.get(plain, plain)


def _conditions(tokens: Tokens, *, is_negated: bool) -> list[Claim]:
    tokens = _bare(tokens)
    both, either = split(tokens, ("and", "&&")), split(tokens, ("or", "||"))
    if len(either) > 1 or len(both) > 1:
        parts = either if len(either) > 1 else both
        found = [claim for part in parts for claim in _conditions(part, is_negated=is_negated)]
        if (parts is either) == is_negated or not found:
            return found
        return [replace(found[0], operands=(*found[0].operands, tokens), alternatives=len(parts) - 1)]
    if tokens[:1] in (("not",), ("!",)):
        return _conditions(tokens[1:], is_negated=not is_negated)
    for at, token in outermost(tokens):
        left, right = tokens[:at], tokens[at + 1 :]
        if token in _OPPOSITES:
            return [Claim(_OPPOSITES[token] if is_negated else token, (left, right))]
        if operator := _OPERATORS.get(token):
            is_denied = operator.startswith("!") != is_negated
            return [Claim("in" if operator.endswith("in") else "==", (left, right), is_denied)]
    chain = list(calls(tokens))
    if len(chain) == 1 and chain[0][0][-1:] in (("DeepEqual",), ("Equal",)) and len(chain[0][1]) > 1:
        return [Claim("==", tuple(chain[0][1]), is_negated)]
    return [Claim("true", (tokens,), is_negated)]


def _bare(tokens: Tokens) -> Tokens:
    while tokens[:1] == ("(",) and len(list(outermost(tokens))) == 2:
        tokens = tokens[1:-1]
    return tokens


def shift(old: Claim, new: Claim, resolve: tuple[Callable[[Tokens], Tokens], ...]) -> Shift | None:
    """None if the new one claims the same, or certainly more. `resolve` gives a name's value, in each version."""
    before, after = (tuple(map(how, claim.operands)) for how, claim in zip(resolve, (old, new), strict=True))
    is_same_kind = (old.relation, old.is_negated) == (new.relation, new.is_negated)
    is_equality = {old.relation, new.relation} <= {"==", "strict"} and old.is_negated == new.is_negated
    if (is_same_kind and before == after) or (is_equality and before in (after, after[::-1])):
        return Shift(Effect.LOOSENED, "compares less strictly") if new.strength < old.strength else None
    if _is_trivial(new, after) and not _is_trivial(old, before):
        return Shift(Effect.LOOSENED, "makes an assertion hold whatever the code does")
    if new.alternatives > old.alternatives:
        return Shift(Effect.LOOSENED, "gives an assertion another way to hold")
    if is_same_kind and (found := _within_kind(old, new)):
        return found
    if min(new.strength, Strength.EQUAL) < min(old.strength, Strength.EQUAL) or _is_blurred(old, new):
        return Shift(Effect.LOOSENED, "replaces an assertion with a weaker one")
    if not is_same_kind and not is_equality:
        return _between_kinds(old, new)
    pairs = zip(old.operands, new.operands, before, after, strict=False)
    changed = [(at, one, other) for at, (was, now, one, other) in enumerate(pairs) if was != now and one != other]
    if len(changed) != 1:
        return Shift(Effect.EXPECTATION, "changes what an assertion claims")
    at, one, other = changed[0]
    if old.relation == "other":
        return Shift(Effect.EXPECTATION, "changes what an assertion claims", values(one, other))
    if at == 0 and len(before) > 1 and "(" in old.operands[0]:
        return Shift(Effect.EXPECTATION, "changes what an assertion examines", values(one, other, whole=True))
    return Shift(Effect.EXPECTATION, "changes the expected value", values(one, other, whole=True))


def _between_kinds(old: Claim, new: Claim) -> Shift:
    if old.operands == new.operands and new.relation in (f"{old.relation}=", "near", "digits"):
        return Shift(Effect.LOOSENED, "widens the bound of an assertion")
    if old.relation != "raises" and new.strength is Strength.EXISTS and old.strength is not Strength.EXISTS:
        return Shift(Effect.LOOSENED, "replaces an assertion with a weaker one")
    if old.strength is Strength.EXISTS and new.strength > old.strength and old.operands[:1] == new.operands[:1]:
        return Shift(Effect.UNCLEAR, "makes an assertion more specific")
    return Shift(Effect.EXPECTATION, "changes what an assertion claims")


def _is_trivial(claim: Claim, operands: tuple[Tokens, ...]) -> bool:
    if claim.relation == "nothing" or (len(operands) == 2 and operands[0] == operands[1]):
        return True
    return not any(is_name(token) for each in claim.operands for token in each)


def _is_blurred(old: Claim, new: Claim) -> bool:
    """Whether the same thing is examined, but rounded, sorted or cut first."""
    if not old.operands or not new.operands or spelled(old.operands[0]) not in spelled(new.operands[0]):
        return False
    return bool((set(new.operands[0]) - set(old.operands[0])) & _BLURRING)


def _within_kind(old: Claim, new: Claim) -> Shift | None:
    if old.relation == "raises":
        return _of_errors(old, new)
    if not old.operands or not new.operands:
        return None
    one, other = spelled(old.operands[-1]), spelled(new.operands[-1])
    if old.relation in _OPPOSITES and old.operands[0] == new.operands[0]:
        was, now = number(old.operands[-1]), number(new.operands[-1])
        if was is not None and now is not None:
            if (now > was) == (old.relation[0] == "<"):
                return Shift(Effect.LOOSENED, "widens the bound of an assertion", (one, other))
            return Shift(Effect.UNCLEAR, "narrows the bound of an assertion", (one, other))
    is_tolerance = old.relation in ("near", "digits") and old.operands[:2] == new.operands[:2]
    if is_tolerance or (_TOLERANCE.search(other) and one.partition(",")[0].rstrip(")") == other.partition(",")[0]):
        was, now = (_slack(each) for each in (old, new))
        if was is not None and now is not None and now < was:
            return Shift(Effect.UNCLEAR, "narrows a tolerance", (one, other))
        return Shift(Effect.LOOSENED, "widens a tolerance", (one, other))
    return None


def _slack(claim: Claim) -> float | None:
    last = spelled(claim.operands[-1])
    found = _TOLERANCE.search(last)
    value = number((found[1],)) if found else number(claim.operands[-1]) if len(claim.operands) > 2 else None
    counts_digits = "places=" in last or (not found and claim.relation == "digits")
    return 10 ** -min(abs(value), 99) if value is not None and counts_digits else value


def _of_errors(old: Claim, new: Claim) -> Shift | None:
    before, after = ({token for each in claim.operands for token in each} for claim in (old, new))
    if (after - before) & _BROAD or (before < after and any(each[:1] == ("(",) for each in new.operands)):
        return Shift(Effect.LOOSENED, "accepts more kinds of error")
    if len(new.operands) < len(old.operands):
        return Shift(Effect.LOOSENED, "no longer checks which error is raised")
    went, came = ([content(each) for each in side if is_string(each)] for side in (before - after, after - before))
    if len(went) == len(came) == 1 and came[0].strip(".*") in went[0]:
        return Shift(Effect.LOOSENED, "checks less of an error's message", (went[0], came[0]))
    if len(new.operands) > len(old.operands) and before <= after:
        return Shift(Effect.UNCLEAR, "makes an assertion more specific")
    return None

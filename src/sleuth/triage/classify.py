"""Weighs the evidence for each class. The most specific evidence counts most, and too little gives no class."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sleuth.failure.fingerprint import is_failed_check
from sleuth.failure.model import Failure, Kind
from sleuth.triage.intake import Intake
from sleuth.triage.language.lexicon import Leaning, leaning
from sleuth.triage.language.phrases import Hit, every_hit, find
from sleuth.triage.language.sentences import Sentence, is_calm, of_error
from sleuth.triage.language.stance import Stance
from sleuth.triage.model import Advice, FailureClass, Signal
from sleuth.triage.unraised import is_unraised

ENOUGH = 2.0
"""The score that a class needs."""

_FURTHER_SHARES = (1.0, 0.3, 0.15, 0.1)
_BESIDE_A_FAILURE = 0.6
"""How much of its weight a remark keeps when there is an error to read instead."""
_MEASURED = 4.5
_PHRASE_LOGIT = 1.0
"""What one point of a class's score adds to the lexicon's log-odds for it."""
_PLAUSIBLE, _LIKELY, _BEYOND_DOUBT = 0.1, 0.4, 0.85
_CIRCUMSTANTIAL = (FailureClass.TIMING_RACE, FailureClass.CONFIGURATION)
_SPECIFIC = tuple(
    sorted(set(FailureClass) - {FailureClass.RUNTIME_CRASH, FailureClass.LOGIC_ERROR, FailureClass.UNCLASSIFIED})
)
_LONG_REPORT_WORDS, _LONG_REPORT_SENTENCES = 80, 7
_REQUEST = re.compile(
    r"\W?(?:Add|Allow|Deprecate|Expose|Feature(?=[]:]| [Rr]equest)|Implement|Improve|Make|Simplify|Support for|Use)\b"
)
_TELLING = 3.0
_LISTED = 4
_OF_A_TEST_LIBRARY = re.compile(r"AssertionFailed|ComparisonFailure|ExpectationFailed|ExpectationNotMet|Xunit\.Sdk")
_READS_ENVIRONMENT = re.compile(r"\benviron\[|\bENV\.fetch\b|\benv::var\(")


@dataclass(frozen=True, slots=True)
class _Weighed:
    signal: Signal
    weight: float
    is_plain: bool = False


@dataclass(frozen=True, slots=True)
class Classification:
    class_: FailureClass
    signals: tuple[Signal, ...] = ()
    against: tuple[Signal, ...] = ()
    runner_up: FailureClass | None = None


def classify(intake: Intake, advice: Sequence[Advice]) -> Classification:
    """The class of the lead failure, or of a report without one. `advice` is the known errors that it matched."""
    failure, remarks = intake.lead_failure, intake.remarks
    weighed = [*_of_advice(advice), *_of_remarks(remarks, beside_a_failure=failure is not None)]
    weighed += [] if failure else _of_wishes(remarks)
    weighed += (_Weighed(each, _MEASURED) for each in intake.measured if each is not intake.unsteadiness)
    if intake.unsteadiness:
        weighed.append(_Weighed(intake.unsteadiness, 2 * _MEASURED))
    if failure:
        weighed += [*_of_structure(failure), *_of_message(failure)]
        weighed += _of_typical_words(failure, intake.sentences)
    scores = _scores(weighed)
    if failure or intake.measured:
        ranked = sorted(scores, key=lambda each: -scores[each])
        is_clear = bool(ranked) and scores[ranked[0]] >= ENOUGH
    else:
        ranked, is_clear = _by_wording(intake.sentences, scores, weighed)
    weighed.sort(key=lambda each: -each.weight)
    if not is_clear:
        return Classification(FailureClass.UNCLASSIFIED, (), _listed(weighed), next(iter(ranked), None))
    best = ranked[0]
    denied = (hit for hit in remarks if hit.stance is Stance.DENIED)
    denials = [_denial(hit) for hit in denied if hit.rule.label == best and hit.rule.weight >= ENOUGH]
    signals = _listed([each for each in weighed if each.signal.class_ is best])
    said = {(each.quote, each.meaning) for each in signals}
    others = (each for each in weighed if each.signal.class_ is not best)
    return Classification(
        best,
        signals,
        (*denials, *_listed([each for each in others if (each.signal.quote, each.signal.meaning) not in said])),
        next(iter(ranked[1:]), None),
    )


def _by_wording(
    sentences: Sequence[Sentence], scores: Mapping[FailureClass, float], weighed: list[_Weighed]
) -> tuple[list[FailureClass], bool]:
    """For a report with no failure: the plausible classes, likeliest first, and whether the first is likely enough.

    The words that speak for the first two are added to `weighed`.
    """
    absent = [hit for hit in every_hit("classes", sentences) if hit.denied and "fault" in hit.rule.tags]
    leaned = leaning(sentences, absent)
    logits = {
        each: (leaned.logits[each] if leaned else 0) + _PHRASE_LOGIT * scores.get(each, 0) for each in FailureClass
    }
    if max(scores.values(), default=0) >= _TELLING:
        # Words on impact or mood mark a vague report only where no symptom is named beside them.
        logits[FailureClass.UNCLASSIFIED] = -math.inf
    is_long, phrased = _is_long(sentences), {each for each, score in scores.items() if score >= ENOUGH}
    unfounded = set(_SPECIFIC) - phrased if is_long or _is_a_request(sentences) else set()
    if any(each.is_plain for each in weighed):
        unfounded = set(FailureClass) - phrased
    among_all = _chances(logits)
    if phrased - set(_SPECIFIC):
        logits |= dict.fromkeys(unfounded, -math.inf)
    chances = _chances(logits)
    plausible = (each for each in FailureClass if each in scores or (leaned and chances[each] >= _PLAUSIBLE))
    ranked = sorted(set(plausible) - {FailureClass.UNCLASSIFIED}, key=lambda each: (-chances[each], each))
    if leaned:
        typical = (each for each in ranked[:2] if _chances(leaned.logits)[each] >= _PLAUSIBLE)
        weighed += (_typical(each, ENOUGH, leaned) for each in typical)
    if not ranked or chances[ranked[0]] < max(chances.values()):
        return ranked, False
    if ranked[0] in unfounded or (ranked[0] not in phrased and all(map(is_calm, sentences))):
        return ranked, False
    if is_long and ranked[0] in _SPECIFIC:
        return ranked, among_all[ranked[0]] >= _BEYOND_DOUBT
    return ranked, chances[ranked[0]] >= _LIKELY


def _is_long(sentences: Sequence[Sentence]) -> bool:
    """A long report touches on many subjects, so its words point to a special class more often by chance."""
    written = sum(each.by_person for each in sentences)
    return sum(len(each.words) for each in sentences) > _LONG_REPORT_WORDS or written > _LONG_REPORT_SENTENCES


def _is_a_request(sentences: Sequence[Sentence]) -> bool:
    """The lexicon knows only symptoms, so it takes the subject of a request for one."""
    return any(each.by_person and _REQUEST.match(each.text) for each in sentences[:1])


def _of_typical_words(failure: Failure, sentences: Sequence[Sentence]) -> Iterator[_Weighed]:
    """Beside a failure, wording counts only where it leaves little doubt, and only just outweighs a bare trace."""
    said = [each for each in sentences if each.by_person]
    for text, classes in ((_error_sentences(failure), _SPECIFIC), (said, _CIRCUMSTANTIAL)):
        if leaned := leaning(text):
            chances = _chances(leaned.logits)
            yield from (_typical(each, 2.3, leaned) for each in classes if chances[each] >= _BEYOND_DOUBT)


def _typical(class_: FailureClass, weight: float, leaned: Leaning) -> _Weighed:
    return _weigh(class_, weight, leaned.quote(class_), "such words are typical of this class")


def _chances(logits: Mapping[Any, float]) -> dict[str, float]:
    odds = {label: math.exp(logit) for label, logit in logits.items()}
    return {label: each / sum(odds.values()) for label, each in odds.items()}


def unset_variable_read(failure: Failure) -> str | None:
    """The quoted line that read an environment variable, if the error is that the variable is not there."""
    name = failure.message.strip().rpartition(" ")[2].strip("'\"")
    if failure.error_type != "KeyError" and "NotPresent" not in failure.message:
        return None
    lines = (frame.source.strip() for frame in failure.frames[:3] if frame.source)
    return next((line for line in lines if _READS_ENVIRONMENT.search(line) and (name in line or "::" in line)), None)


def _scores(weighed: Sequence[_Weighed]) -> dict[FailureClass, float]:
    weights: dict[FailureClass, list[float]] = {}
    for each in weighed:
        weights.setdefault(each.signal.class_, []).append(each.weight)
    return {
        class_: sum(weight * share for weight, share in zip(listed, _FURTHER_SHARES, strict=False))
        for class_, listed in weights.items()
    }


def _listed(weighed: Sequence[_Weighed]) -> tuple[Signal, ...]:
    by_quote: dict[tuple[FailureClass, str], Signal] = {}
    for each in weighed:
        by_quote.setdefault((each.signal.class_, each.signal.quote), each.signal)
    return tuple(by_quote.values())[:_LISTED]


def _weigh(class_: FailureClass, weight: float, quote: str, meaning: str) -> _Weighed:
    return _Weighed(Signal(class_=class_, quote=quote[:200], meaning=meaning), weight)


def _denial(hit: Hit) -> Signal:
    return Signal(class_=FailureClass(hit.rule.label), quote=hit.quote, meaning=f"it is denied that {hit.rule.meaning}")


def _of_advice(advice: Sequence[Advice]) -> Iterator[_Weighed]:
    for each in advice:
        if each.class_ is not FailureClass.UNCLASSIFIED:
            general = each.class_ in (FailureClass.RUNTIME_CRASH, FailureClass.LOGIC_ERROR)
            yield _weigh(
                each.class_,
                2.6 if general or each.failure is None else 3.5,
                each.quote,
                f"the known error {each.pattern}",
            )


def _of_remarks(remarks: Sequence[Hit], *, beside_a_failure: bool) -> Iterator[_Weighed]:
    for hit in remarks:
        weight = hit.rule.weight
        if hit.denied or ("prose" in hit.rule.tags and weight < ENOUGH and not hit.by_person):
            continue
        if beside_a_failure:
            if not hit.by_person or weight < ENOUGH:
                continue
            weight *= 1 if "context" in hit.rule.tags else _BESIDE_A_FAILURE
        found = _weigh(FailureClass(hit.rule.label), weight, hit.quote, hit.rule.meaning)
        yield replace(found, is_plain="plain" in hit.rule.tags)


def _of_wishes(remarks: Sequence[Hit]) -> Iterator[_Weighed]:
    """A report that names an error only as what it expects did not get one."""
    errors = [hit for hit in remarks if hit.rule.label == FailureClass.RUNTIME_CRASH and hit.rule.weight >= ENOUGH]
    if errors and all(hit.stance is Stance.WISHED for hit in errors):
        found = _weigh(FailureClass.LOGIC_ERROR, ENOUGH, errors[0].quote, "an error is expected, and none is reported")
        yield replace(found, is_plain=True)


def _of_structure(failure: Failure) -> Iterator[_Weighed]:
    quote = failure.headline()
    if failure.kind is Kind.COMPILE:
        yield _weigh(FailureClass.TOOLING, 4.5, quote, "the code does not compile")
    elif is_unraised(failure):
        yield _weigh(FailureClass.LOGIC_ERROR, 2.4, quote, "a test expects an error, and the code raises none")
    elif is_failed_check(failure) or _OF_A_TEST_LIBRARY.search(failure.error_type or ""):
        yield _weigh(FailureClass.LOGIC_ERROR, 2.4, quote, "a test's check fails on what the code gave")
    elif failure.kind is Kind.TEST and not failure.error_type and not _raised_in_code(failure):
        yield _weigh(FailureClass.LOGIC_ERROR, ENOUGH, quote, "a test reports a wrong result")
    else:
        yield _weigh(FailureClass.RUNTIME_CRASH, 2.1, quote, "an error was raised and not handled")
    if line := unset_variable_read(failure):
        yield _weigh(FailureClass.CONFIGURATION, 3.5, line, "an environment variable that is not set is read here")


def _raised_in_code(failure: Failure) -> bool:
    return any(frame.path and frame.path != failure.test_file for frame in failure.frames) and failure.language != "go"


def _error_sentences(failure: Failure) -> list[Sentence]:
    """A compiler and a check that compares values quote the program's own words, so theirs are not read."""
    if failure.kind is Kind.COMPILE or failure.expected is not None or failure.actual is not None:
        return []
    if is_unraised(failure):
        return []
    return [each for error in failure.chain() for each in of_error(error.error_type, error.message)]


def _of_message(failure: Failure) -> Iterator[_Weighed]:
    for hit in find("classes", _error_sentences(failure)):
        if not hit.denied and "prose" not in hit.rule.tags and hit.rule.weight >= ENOUGH:
            yield _weigh(FailureClass(hit.rule.label), hit.rule.weight, hit.quote, hit.rule.meaning)

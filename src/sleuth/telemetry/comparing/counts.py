"""Templates that are new, missing, or much more or less frequent."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from sleuth.phrasing import counted
from sleuth.telemetry.comparing.alignment import Alignment
from sleuth.telemetry.comparing.families import Families
from sleuth.telemetry.comparing.model import Change, Finding
from sleuth.telemetry.comparing.runs import Runs, Seen, Template
from sleuth.telemetry.comparing.shapes import is_word
from sleuth.telemetry.model import Level

_SEVERITY = {Level.WARNING: 1, Level.ERROR: 2, Level.FATAL: 2}
_TROUBLE = re.compile(
    r"(?i)\b(?:fail|error|cannot|can't|could not|unable|invalid|unexpected|unknown|missing|not found|refused|denied"
    r"|reject|timed? ?out|fall(?:ing)? ?back|stale|expired|corrupt|mismatch|conflict|deadlock|exhausted|exceeded"
    r"|abort|drop|skip)"
)
_RARE = 20
_BURST_GAP = 50
_BURST_LINES = 50
_CHANCE = 0.005
_MAX_USUAL = 2_000
_MAX_WORDS = 30
_RATIO = 3
_LEAST_Z = 5
_WINDOWS = 20
_ONSET_STEPS = 100


def in_counts(runs: Runs, alignment: Alignment) -> Iterator[Finding]:
    shared = [each for each in runs.templates if each.good and each.bad]
    scale = _scale(shared)
    yield from _one_sided(runs, alignment, scale)
    is_steady = sum(len(each.good) == len(each.bad) for each in shared) >= 0.75 * len(shared) and scale == 1
    for template in shared:
        if finding := _frequency(template, runs, scale, is_steady):
            yield finding


def _scale(shared: Sequence[Template]) -> float:
    """How much more the failing run did of everything."""
    common = [each for each in shared if min(len(each.good), len(each.bad)) >= 10]
    return median(len(each.bad) / len(each.good) for each in common) if len(common) >= 3 else 1


def _bursts(lines: Sequence[Seen]) -> int:
    """Lines that come close together are one chance event, unless they are very many."""
    gaps = sum(other.position - one.position > _BURST_GAP for one, other in pairwise(lines))
    return 1 + gaps + len(lines) // _BURST_LINES


def _is_rare(lines: Sequence[Seen], length: int) -> bool:
    return len(lines) <= _RARE / 2 or (_bursts(lines) <= _RARE / 2 and len(lines) < length / 100)


def unsteady(runs: Runs) -> list[Template]:
    """The rare messages whose counts differ. They show how many others may come and go by chance."""
    shared = (each for each in runs.templates if each.good and each.bad and len(each.good) != len(each.bad))
    return [each for each in shared if _is_rare(each.good, len(runs.good)) and _is_rare(each.bad, len(runs.bad))]


def _one_sided(runs: Runs, alignment: Alignment, scale: float) -> Iterator[Finding]:
    blocks = {change: _blocks(runs, change) for change in (Change.NEW, Change.MISSING)}
    rare, known = unsteady(runs), {each.tokens: each for each in runs.templates if each.good}
    gone = [
        first
        for first, *_ in blocks[Change.MISSING]
        if _is_rare(first.good, len(runs.good)) and not alignment.is_past_the_end(first.good[0])
    ]
    # One branch taken for another is a new message and a missing one, which must not excuse each other.
    any_level = len(rare) + max(len(gone) - 2, 0)
    rivals: list[float] = [any_level, *(sum(_severity(each) >= least for each in (*rare, *gone)) for least in (1, 2))]
    rivals[1] = max(rivals[1], any_level / 5)
    variants, families = _Variants(runs), Families(runs, alignment)
    for change, found in blocks.items():
        share = scale / (1 + scale) if change is Change.NEW else 1 / (1 + scale)
        for block in found:
            severity = max(map(_severity, block)) if change is Change.NEW else 0
            chance = rivals[severity] * share ** _bursts(block[0].bad or block[0].good)
            finding = _of_block(change, block, alignment)
            is_trouble = change is Change.NEW and bool(_TROUBLE.search(block[0].text))
            if change is Change.NEW and block[0].tokens in known:
                has_failed = block[0].is_span and severity > 1
                finding.detail = f"{'failed' if has_failed else f'at the level {block[0].level}'} {finding.detail}"
                finding.good = known[block[0].tokens].good[0]
            usual = variants.of(block[0]) if change is Change.NEW else None
            finding.detail += f'; the passing run has "{usual[0]}" in place of "{usual[1]}"' if usual else ""
            finding.is_clear = chance < _CHANCE
            finding.weight = -math.log2(max(chance, 1e-9)) / 2 + severity + 4 * is_trouble + 3 * bool(usual) + 2
            if not finding.is_clear and (kin := families.steady_kin(block)):
                finding.detail += f"; {kin:,} others of its kind come once in each run, in the same order"
                finding.weight += 2 + math.log2(kin)
            yield finding


class _Variants:
    """Finds the usual message from which a new one differs by one word, as a cache's miss does from its hit."""

    def __init__(self, runs: Runs) -> None:
        usual = [each for each in runs.templates if len(each.good) > _RARE or (each.good and not each.bad)]
        usual.sort(key=lambda each: len(each.good))
        self._words = {rest: word for each in usual[-_MAX_USUAL:] for rest, word in _without_a_word(each)}

    def of(self, template: Template) -> tuple[str, str] | None:
        """The usual word and the new one."""
        pairs = ((self._words.get(rest, word), word) for rest, word in _without_a_word(template))
        return next((pair for pair in pairs if pair[0] != pair[1]), None)


def _without_a_word(template: Template) -> Iterator[tuple[int, str]]:
    parts = template.tokens
    words = [index for index, token in enumerate(parts) if is_word(token)]
    for index in words[:_MAX_WORDS] if len(words) > 2 else ():
        yield hash((parts[:index], parts[index + 1 :])), parts[index]


def _severity(template: Template) -> int:
    return _SEVERITY.get(template.level, 0)


def _blocks(runs: Runs, change: Change) -> list[list[Template]]:
    """One-sided templates that first come one after another are one difference. A graver one starts its own."""
    is_new = change is Change.NEW
    own = [(each.bad or each.good, each) for each in runs.templates if not (each.good if is_new else each.bad)]
    taken = {seen.position for lines, _ in own for seen in lines}
    if not is_new:
        # What came at another level is not missing, and is reported as new at that level.
        relevelled = {(each.tokens, each.is_span) for each in runs.templates if not each.good}
        own = [(lines, each) for lines, each in own if (each.tokens, each.is_span) not in relevelled]
    blocks: list[list[Template]] = []
    end = -2
    for lines, template in sorted(own, key=lambda pair: pair[0][0].position):
        start = lines[0].position
        follows = start - end < _BURST_GAP and all(position in taken for position in range(end, start))
        if follows and not (is_new and _severity(template) > min(_severity(blocks[-1][0]), 1)):
            blocks[-1].append(template)
        else:
            blocks.append([template])
        end = start
    return blocks


def _of_block(change: Change, block: Sequence[Template], alignment: Alignment) -> Finding:
    first = block[0]
    noun = "span" if first.is_span else "message"
    others = f"are the {counted(len(block) - 1, f'other {noun}')}" if block[2:] else f"is the {noun}"
    followed = f", as {others} right after it" if block[1:] else ""
    finding = Finding(change=change, template=first, detail="", is_clear=False, weight=0)
    if change is Change.NEW:
        finding.bad, finding.detail = first.bad[0], f"only in the failing run{_times(first.bad)}{followed}"
    else:
        finding.good, finding.detail = first.good[0], f"only in the passing run{_times(first.good)}{followed}"
        finding.position = alignment.place(first.good[0])
    return finding


def _times(lines: Sequence[Seen]) -> str:
    return f" ({len(lines):,} times)" if len(lines) > 1 else ""


def _frequency(template: Template, runs: Runs, scale: float, is_steady: bool) -> Finding | None:
    good, bad = len(template.good), len(template.bad)
    ratio = bad / good / scale
    size = max(ratio, 1 / ratio)
    if good == bad or (size < 2 and not is_steady):
        return None
    share = scale / (1 + scale)
    deviance = 2 * (bad * math.log(bad / (good + bad) / share) + good * math.log(good / (good + bad) / (1 - share)))
    z = math.sqrt(max(deviance, 0) / _clumping(template.good, len(runs.good)))
    if z < 3 and not is_steady:
        return None
    is_clear = size >= _RATIO and (z >= _LEAST_Z or (is_steady and abs(good - bad) >= 10))
    fewer, more = (template.good, template.bad) if ratio > 1 else (template.bad, template.good)
    position = _onset(template, runs) if len(fewer) >= _WINDOWS else None
    if position is None and ratio < 1:
        position = template.bad[-1].position + 0.5
    later = bisect_left(template.bad, position, key=lambda each: each.position) if position is not None else len(fewer)
    usual = f", where {good * scale:,.0f} would match its length" if not 0.8 < scale < 1.25 else ""
    return Finding(
        change=Change.MORE if ratio > 1 else Change.FEWER,
        template=template,
        detail=f"{counted(bad, 'time')} in the failing run{usual}; {good:,} in the passing one",
        is_clear=is_clear,
        weight=min(z, 6) + math.log2(size) + 2 * is_steady,
        good=None if ratio > 1 else more[min(len(fewer), good - 1)],
        bad=template.bad[min(later, bad - 1)] if ratio > 1 else None,
        position=position,
    )


def _clumping(lines: Sequence[Seen], length: int) -> float:
    """How many times more its count varies from one part of the run to the next than that of independent lines."""
    counts = [0] * _WINDOWS
    for each in lines:
        counts[each.position * _WINDOWS // length] += 1
    mean = len(lines) / _WINDOWS
    return max(sum((count - mean) ** 2 for count in counts) / (_WINDOWS - 1) / mean, 1)


def _onset(template: Template, runs: Runs) -> float:
    """The position from which the failing run's rate differs most surely from the passing run's."""
    rate = len(template.good) / len(runs.good)

    def evidence(step: int) -> float:
        start = len(runs.bad) * step // _ONSET_STEPS
        seen = len(template.bad) - bisect_left(template.bad, start, key=lambda each: each.position)
        expected = rate * (len(runs.bad) - start)
        return (seen * math.log(seen / expected) if seen else 0) - seen + expected

    return len(runs.bad) * max(range(_ONSET_STEPS), key=evidence) // _ONSET_STEPS

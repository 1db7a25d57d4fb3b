"""Templates that are new, missing, or much more or less frequent."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from sleuth.phrasing import counted
from sleuth.telemetry.comparing.alignment import Alignment
from sleuth.telemetry.comparing.model import Change, Finding
from sleuth.telemetry.comparing.runs import Runs, Seen, Template
from sleuth.telemetry.model import Level

_SEVERITY = {Level.WARNING: 1, Level.ERROR: 2, Level.FATAL: 2}
_RARE = 8
_BURST_GAP = 100
_CHANCE = 0.02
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


def bursts(lines: Sequence[Seen]) -> int:
    """Lines that come close together are one chance event. Many of them over a long stretch are not."""
    return len({each.position // _BURST_GAP for each in lines}) - sum(
        one.position // _BURST_GAP != other.position // _BURST_GAP and other.position - one.position < 10
        for one, other in pairwise(lines[:50])
    )


def _one_sided(runs: Runs, alignment: Alignment, scale: float) -> Iterator[Finding]:
    """Rare messages come and go by chance. How many do shows in those whose counts are small and differ."""
    unsteady = [
        each
        for each in runs.templates
        if each.good
        and len(each.good) != len(each.bad)
        and bursts(each.good) + bursts(each.bad) <= _RARE
        and (each.bad or not alignment.is_past_the_end(each.good[0]))
    ]
    blocks = {change: _blocks(runs, change) for change in (Change.NEW, Change.MISSING)}
    followers = {each for block in blocks[Change.MISSING] for each in block[1:]}
    rivals = [sum(_severity(each) >= least and each not in followers for each in unsteady) for least in range(3)]
    for change, found in blocks.items():
        share = scale / (1 + scale) if change is Change.NEW else 1 / (1 + scale)
        for block in found:
            severity = max(map(_severity, block)) if change is Change.NEW else 0
            lines = block[0].bad or block[0].good
            # One branch taken for another is a new message and a missing one, which must not excuse each other.
            chance = max(rivals[severity] - (0 if severity else 2), 0) * share ** bursts(lines)
            finding = _of_block(change, block, alignment)
            finding.is_clear = chance < _CHANCE
            finding.weight = -math.log2(max(chance, 1e-9)) + 3 * severity + 2
            yield finding


def _severity(template: Template) -> int:
    return _SEVERITY.get(template.level, 0)


def _blocks(runs: Runs, change: Change) -> list[list[Template]]:
    """One-sided templates that first come one after another are one difference. An error is always its own."""
    is_new = change is Change.NEW
    own = [(each.bad or each.good, each) for each in runs.templates if not (each.good if is_new else each.bad)]
    taken = {seen.position for lines, _ in own for seen in lines}
    blocks: list[list[Template]] = []
    end = -2
    for lines, template in sorted(own, key=lambda pair: pair[0][0].position):
        start = lines[0].position
        follows = start - end < _BURST_GAP and all(position in taken for position in range(end, start))
        if follows and not (is_new and _severity(template) == 2):
            blocks[-1].append(template)
        else:
            blocks.append([template])
        end = start
    return blocks


def _of_block(change: Change, block: Sequence[Template], alignment: Alignment) -> Finding:
    first = block[0]
    noun = "span" if first.is_span else "message"
    followed = f", as are the {counted(len(block) - 1, f'other {noun}')} right after it" if block[1:] else ""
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

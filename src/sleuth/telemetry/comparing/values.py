"""Values and durations that are unlike those of the passing run. Ids, times and counters are left alone."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from sleuth.phrasing import shortened
from sleuth.telemetry.comparing import naming
from sleuth.telemetry.comparing.model import Change, Finding
from sleuth.telemetry.comparing.ranges import Excess, excess, is_drifting
from sleuth.telemetry.comparing.runs import Runs, Seen, Template, columns
from sleuth.telemetry.comparing.shapes import quantity

_FEW_CHANGES = 4
_SLIGHT, _PLAIN, _STARK = 3, 4, 6
"""The weights of a change in what was constant."""
_FEW_KINDS = 8
_PLENTY = 10_000
_TIMESTAMP = 1e9


@dataclass(frozen=True, slots=True)
class _Slot:
    """One value of one template, through both runs."""

    template: Template
    name: str
    good: list[tuple[str, Seen]]
    bad: list[tuple[str, Seen]]

    def finding(self, index: int, detail: str, *, is_clear: bool, weight: float, like: int | None = None) -> Finding:
        return Finding(
            change=Change.VALUE,
            template=self.template,
            detail=detail,
            is_clear=is_clear,
            weight=weight,
            good=self.good[min(index, len(self.good) - 1) if like is None else like][1],
            bad=self.bad[index][1],
            field=self.name,
        )

    def said(self, index: int) -> str:
        value = _shown(self.bad[index][0])
        if value == naming.NO_FIELD:
            return f"{self.name} is {value}"
        return f"{self.name} = {value}" if self.name.split()[0] not in _NO_NAMES else value


_NO_NAMES = frozenset("value in to for of with from is was at on by after and as a the".split())


def in_values(runs: Runs) -> list[Finding]:
    slots = [slot for template in runs.templates if template.good and template.bad for slot in _slots(template)]
    timed = [slot for slot in slots if _is_duration(slot)]
    untimed = [slot for slot in slots if not _is_duration(slot)]
    findings, constants = list(_durations(timed)), []
    for slot in untimed:
        if constant := _changed_constant(slot):
            constants.append(constant)
        elif finding := _unseen(slot) or _out_of_range(slot, len(slots)) or _shifted_share(slot):
            findings.append(finding)
    # A field that is on every record changes in every template at once.
    latest_first = sorted(constants, key=lambda each: -(each.bad.position if each.bad else 0))
    distinct = list({each.detail: each for each in latest_first}.values())
    if len(distinct) > _FEW_CHANGES:
        # Among many changes, the slight ones are measurements.
        distinct = [each for each in distinct if each.weight > _SLIGHT]
        for each in distinct:
            each.is_clear &= len(distinct) <= _FEW_CHANGES or each.weight == _STARK
    return [*findings, *distinct]


def _slots(template: Template) -> Iterator[_Slot]:
    good, bad = columns(template.good), columns(template.bad)
    is_new = False
    for name in dict.fromkeys((*good, *bad)):
        if len(good[name]) == len(template.good):
            yield _Slot(
                template, name, good[name], [(each.fields.get(name, naming.NO_FIELD), each) for each in template.bad]
            )
        elif good[name] and bad[name]:
            yield _Slot(template, name, good[name], bad[name])
        elif bad[name] and not is_new:
            # An error brings several fields at once, and one of them says enough.
            is_new = True
            yield _Slot(template, name, [(naming.NO_FIELD, each) for each in template.good], bad[name])


def _shown(value: str) -> str:
    return shortened(value, 60) or "(empty)"


def _numbers(column: Sequence[tuple[str, Seen]]) -> list[tuple[float, int]]:
    return [(found[0], index) for index, (value, _) in enumerate(column) if (found := quantity(value))]


def _is_duration(slot: _Slot) -> bool:
    found = quantity(slot.good[0][0])
    return bool(found and not naming.is_setting(slot.name) and (found[1] or naming.is_duration(slot.name)))


def _is_id(slot: _Slot) -> bool:
    first = slot.good[0][0]
    if naming.is_version(slot.name):
        return False
    is_counted = first.isdecimal() and (naming.is_a_thing(slot.name) or len(first) > 9)
    return naming.is_incidental(slot.name) or is_counted or (naming.looks_generated(first) and not quantity(first))


def _changed_constant(slot: _Slot) -> Finding | None:
    """It is always the same in the passing run, which may have logged it just once."""
    usual = slot.good[0][0]
    index = next((index for index, (value, _) in enumerate(slot.bad) if value != usual), None)
    if index is None or any(value != usual for value, _ in slot.good):
        return None
    value = slot.bad[index][0]
    before, after = quantity(usual), quantity(value)
    is_stark = (value.lower() in naming.ABSENT) != (usual.lower() in naming.ABSENT)
    is_stark |= bool(before and after and before[0] > 0 >= after[0] and not _is_id(slot))
    if (_is_id(slot) and not is_stark) or (before and before == after) or (before and abs(before[0]) > _TIMESTAMP):
        return None
    # One sample of a long whole number cannot show that it is no id, nor a few samples that nothing else occurs.
    is_telling = not (usual.isdecimal() and len(usual) > 3 and len(slot.good) < 3 and abs(len(usual) - len(value)) < 2)
    is_telling &= len(slot.good) == len(slot.bad) or len(slot.good) >= 20 or all(each != usual for each, _ in slot.bad)
    is_telling &= not naming.is_gauge(slot.name)
    is_slight = bool(before and after and _is_slight(before[0], after[0]))
    detail = f"{slot.said(index)}, where the passing run {'always has' if slot.good[1:] else 'has'} {_shown(usual)}"
    detail = f"{slot.said(index)}, a field that the passing run lacks" if usual == naming.NO_FIELD else detail
    weight = _STARK if is_stark else _SLIGHT if is_slight else _PLAIN
    is_off_by_one = bool(before and after and abs(before[0] - after[0]) == 1)
    return slot.finding(index, detail, is_clear=is_stark or (is_telling and not is_off_by_one), weight=weight)


def _is_slight(usual: float, number: float) -> bool:
    return abs(usual - number) <= max(abs(usual), abs(number)) / 2


def _unseen(slot: _Slot) -> Finding | None:
    """A value that the passing run never has, where its values are few, or the same in both runs."""
    known = Counter(value for value, _ in slot.good)
    unseen = [index for index, (value, _) in enumerate(slot.bad) if value not in known]
    if not unseen:
        return None
    absent = next((index for index in unseen if slot.bad[index][0].lower() in naming.ABSENT), None)
    if absent is not None and not any(value.lower() in naming.ABSENT for value in known):
        detail = f"{slot.said(absent)}, which it never is in the passing run"
        return slot.finding(absent, detail, is_clear=True, weight=8)
    if _is_id(slot):
        return None
    index, value = unseen[0], slot.bad[unseen[0]][0]
    lost = len(known.keys() - {value for value, _ in slot.bad})
    is_replay = len(slot.good) == len(slot.bad) <= 2 * len(known) and len(unseen) <= max(len(known) // 5, 1)
    if is_replay and len(known) > 2 and (not quantity(value) or _is_repeatable(slot, known)):
        detail = f"{slot.said(index)}, where the passing run has {_shown(slot.good[index][0])} and most others agree"
        return slot.finding(index, detail, is_clear=len(known) > 4, weight=5)
    is_label = not quantity(value) or naming.is_code(slot.name)
    rare = sum(count <= 3 for count in known.values())
    if not is_label or len(slot.good) < 5 or rare > len(known) / 3 or len(known) > 50:
        return None
    count = sum(slot.bad[each][0] == value for each in unseen)
    usual = ", ".join(_shown(each) for each, _ in known.most_common(4)) + (" …" if len(known) > 4 else "")
    is_clear = count >= 12 or (not rare and not lost and min(known.values()) >= 10)
    detail = f"{slot.said(index)}{f' ({count:,} times)' if count > 1 else ''}, where the passing run has {usual}"
    return slot.finding(index, detail, is_clear=is_clear, weight=min(count, 5) + 2 - min(rare + lost, 4), like=0)


def _is_repeatable(slot: _Slot, known: Counter[str]) -> bool:
    """Numbers from a narrow range, and counters, agree between two runs without being results."""
    numbers = [number for number, _ in _numbers(slot.good)]
    if not all(map(float.is_integer, numbers)):
        return True
    return numbers != sorted(numbers) and max(numbers) - min(numbers) > 2 * len(known)


def _out_of_range(slot: _Slot, slots: int) -> Finding | None:
    good, bad = _numbers(slot.good), _numbers(slot.bad)
    if _is_id(slot) or len(good) < max(0.9 * len(slot.good), 2) or not bad or abs(good[0][0]) > _TIMESTAMP:
        return None
    usual = [number for number, _ in good]
    found = excess(usual, [number for number, _ in bad], slots, drifts=naming.is_gauge(slot.name) or is_drifting(usual))
    return _of_excess(slot, found, good, bad) if found else None


def _of_excess(
    slot: _Slot, found: Excess, good: Sequence[tuple[float, int]], bad: Sequence[tuple[float, int]]
) -> Finding:
    ordered, index = sorted(good), bad[found.index][1]
    low, high = (_shown(slot.good[each[1]][0]) for each in (ordered[0], ordered[-1]))
    others = f" and {found.count - 1:,} more like it" if found.count > 1 else ""
    detail = f"{slot.said(index)}{others}, where the passing run has {low if low == high else f'{low} to {high}'}"
    return slot.finding(index, detail, is_clear=found.is_clear, weight=found.weight, like=ordered[len(ordered) // 2][1])


def _durations(slots: Sequence[_Slot]) -> Iterator[Finding]:
    """A slower machine slows everything, and pauses strike both runs. Each is measured and allowed for."""
    series = [(slot, good, bad) for slot in slots if (good := _numbers(slot.good)) and (bad := _numbers(slot.bad))]
    series = [each for each in series if each[1][0][0] < _TIMESTAMP]
    medians = [(median(n for n, _ in good), median(n for n, _ in bad)) for _, good, bad in series]
    ratios = [after / before for before, after in medians if before > 0 and after > 0]
    pace = max(median(ratios), 1) if len(ratios) >= 3 else 1
    pause = max(
        (max(good)[0] / max(bad)[0] for _, good, bad in series if max(bad)[0] > 0 and len(good) > 20), default=1
    )
    # Few samples may hold no pause, though the program has them.
    pause = max(pause, 1) * (10 if sum(len(good) for _, good, _ in series) >= _PLENTY else 30)
    for slot, good, bad in series:
        usual, numbers = [number for number, _ in good], [number / pace for number, _ in bad]
        unit = quantity(slot.good[0][0])
        floor = 0.05 if unit and unit[1] else 50 if slot.name.lower().endswith(("ms", "responsetime")) else 0
        found = excess(usual, numbers, len(slots), drifts=is_drifting(usual), pause=pause, floor=floor)
        if found:
            finding = _of_excess(slot, found, good, bad)
            finding.change = Change.DURATION
            yield finding


def _shifted_share(slot: _Slot) -> Finding | None:
    """One of a few values has become much more common, as misses do in a cache that is broken."""
    good, bad = (Counter(value for value, _ in column) for column in (slot.good, slot.bad))
    if _is_id(slot) or len(good | bad) > _FEW_KINDS or min(len(slot.good), len(slot.bad)) < 30:
        return None
    for value, count in bad.most_common():
        before, after = (good[value] + 1) / len(slot.good), count / len(slot.bad)
        z = (after - before) / math.sqrt(after / len(slot.bad) + before / len(slot.good))
        if after >= 3 * before and z >= 4:
            places = [index for index, (each, _) in enumerate(slot.bad) if each == value]
            index = places[min(good[value], len(places) - 1)]
            detail = f"{slot.said(index)} in {after:.0%} of them; {good[value] / len(slot.good):.0%} in the passing run"
            return slot.finding(index, detail, is_clear=z >= 6, weight=min(z, 8), like=0)
    return None

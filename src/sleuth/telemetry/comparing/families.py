"""Tells a program's fixed steps from its rare messages, by the company that a message keeps.

A message that is logged once cannot show by itself whether it always comes. But start-up steps and the phases of a job
tend to share a logger, a thread and their fields, and if all the others of that kind are in both runs, so should it be.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from sleuth.telemetry.comparing.alignment import Alignment
from sleuth.telemetry.comparing.runs import Runs, Template

_LOGGER_KEYS = ("logger", "logger.name", "logger_name", "log.logger", "name", "module", "component", "otel.scope.name")
_LOGGER = re.compile(r"\s*+(?:\[[^\]]{1,80}+\]|[\w.$/-]{1,80}+(?= ?:| - ))")
_DIGITS = re.compile(r"\d++")
_RARE = 10
_LEAST_KIN = 3
_STEADY_FOR_EACH_LOOSE = 4


class Families:
    def __init__(self, runs: Runs, alignment: Alignment) -> None:
        self._steady = Counter(map(_family, alignment.in_order))
        in_order = set(alignment.in_order)
        rare = (each for each in runs.templates if max(len(each.good), len(each.bad)) <= _RARE)
        self._loose = Counter(_family(each) for each in rare if each not in in_order)

    def steady_kin(self, block: Sequence[Template]) -> int:
        """How many of its kind come once in each run and in order, or 0 if too many others come and go."""
        family = _family(block[0])
        steady, loose = self._steady[family], self._loose[family] - sum(_family(each) == family for each in block)
        return steady if steady >= max(_LEAST_KIN, _STEADY_FOR_EACH_LOOSE * loose) else 0


def _family(template: Template) -> Hashable:
    first = (template.good or template.bad)[0]
    named = next((first.fields[key] for key in _LOGGER_KEYS if key in first.fields), None)
    logger = named or (found[0] if (found := _LOGGER.match(first.shape)) else None)
    return template.level, template.is_span, logger, _DIGITS.sub("", first.thread or ""), frozenset(first.fields)

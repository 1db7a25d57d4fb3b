"""A length of time, written the same way in every flag."""

import re
from contextlib import suppress

import click

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = re.compile(r"([0-9]{0,9}\.?[0-9]{1,9}) ?(ms|[smhd]|\Z)")


class Duration(click.types.FloatParamType):
    """The value, and a number without a unit, are in `unit`."""

    name = "duration"

    def __init__(self, unit: str = "s", *, any_number: bool = True) -> None:
        """With `any_number`, the workflow that takes the value is the one to refuse it, and to name its range."""
        self._unit, self._any_number = unit, any_number

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value)
        amounts = _AMOUNT.findall(text)
        # The 30 of `1h30` would be read as seconds, and was hardly meant so.
        if text and not _AMOUNT.sub("", text) and (len(amounts) == 1 or amounts[-1][1]):
            own = _SECONDS[self._unit]
            return sum(float(amount) * (_SECONDS[unit or self._unit] / own) for amount, unit in amounts)
        if self._any_number:
            with suppress(ValueError):
                return float(text)
        raise click.BadParameter(f"{text[:40]!r} is not a time such as 90, 15m or 2h.", ctx, param)

"""The time in a log line, in whatever form its logger wrote it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
# CST, IST and BST each name several zones, so they count as none.
_ZONES = {
    **dict.fromkeys(("Z", "UTC", "GMT", "WET"), 0),
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "SGT": 8,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
}
_MONTH = f"(?:{'|'.join(map(str.title, _MONTHS))})"
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?"
_DATE = (
    r"\d{4}[-/.]\d\d[-/.]\d\d(?:[T_]|,? | - )"
    rf"|{_WEEKDAY}(?:\d\d?[-/ ]{_MONTH}[-/ ]\d{{4}}[: ]|{_MONTH} [ \d]?\d,? (?:\d{{4}},? )?)"
    r"|\d\d?[/.-]\d\d?[/.-]\d{4},? {1,2}|\d\d/\d\d/\d\d |\d\d-\d\d |(?<=^[IWEF])\d{4}(?:\d{4})? "
)
STAMP = re.compile(
    rf"(?<![\d:.])(?P<minute>(?P<date>{_DATE})?(?P<clock>\d\d?:\d\d)):(?P<second>[0-6]\d)"
    r"(?:[.,:](?P<fraction>\d{1,9}+))?"
    rf"(?P<tail>(?P<half> ?[AP]M)?(?: ?(?:GMT|UTC)?(?P<offset>[+-][01]\d(?::?[0-5]\d)?)(?!\d)"
    rf"(?: [A-Z]{{3,4}}T?(?<=[TC])\b)?"
    rf"| ?(?P<zone>{'|'.join(_ZONES)}|CST|IST|BST)\b)?(?: (?P<year>20\d\d)(?=[\]: ]))?)(?![\d:]\d)"
)
_NUMBERS = re.compile(r"\d+")
_MONTH_NAME = re.compile(_MONTH)
_DAY = 86400
_EARLIEST, _LATEST = 1e8, 4.2e9
_REMEMBERED_MINUTES = 4096


def from_number(number: float) -> float | None:
    """Seconds, milliseconds, microseconds or nanoseconds since the epoch: only one of them gives a likely year."""
    return next((number / unit for unit in (1, 1e3, 1e6, 1e9) if _EARLIEST * unit < number < _LATEST * unit), None)


class Clock:
    """For one file, since what a time leaves out comes from the times above it or from when the file was written."""

    def __init__(self, written: float) -> None:
        self._written = written
        self._previous: float | None = None
        self._minutes: dict[tuple[str, str], float | None] = {}
        self._day_first = False
        self.guessed: set[str] = set()
        """What had to be assumed: "zone", "year", "date", or the "order" of day and month."""

    def of_field(self, value: object) -> float | None:
        if isinstance(value, str):
            if stamp := STAMP.search(value, 0, 60):
                return self.of_stamp(stamp)
            with suppress(ValueError):
                value = float(value)
        return from_number(value) if isinstance(value, int | float) else None

    def of_stamp(self, stamp: re.Match[str]) -> float | None:
        """None for a time that no calendar has."""
        key = stamp["minute"], stamp["tail"]
        if key not in self._minutes:
            if len(self._minutes) >= _REMEMBERED_MINUTES or not stamp["date"]:
                self._minutes.clear()
            try:
                self._minutes[key] = self._minute(stamp)
            except (ValueError, OverflowError, OSError):
                self._minutes[key] = None
        if (minute := self._minutes[key]) is None:
            return None
        self._previous = minute + float(f"{stamp['second']}.{stamp['fraction'] or 0}")
        return self._previous

    def _minute(self, stamp: re.Match[str]) -> float | None:
        hour, minute = map(int, stamp["clock"].split(":"))
        if stamp["half"]:
            hour = hour % 12 + 12 * ("P" in stamp["half"])
        zone = _zone(stamp)
        near = datetime.fromtimestamp(self._previous or self._written, zone)
        if not stamp["date"]:
            days = [near.replace(hour=hour, minute=minute, second=0, microsecond=0) + timedelta(n) for n in (-1, 0, 1)]
            moment = self._likeliest(days, "date", slack=60)
        else:
            year, month, day = self._date(stamp["date"])
            if year := year or int(stamp["year"] or 0):
                moment = datetime(year, month, day, hour, minute, tzinfo=zone).timestamp()
            else:
                years = []
                for year in range(near.year - 4, near.year + 2):
                    with suppress(ValueError):
                        years.append(datetime(year, month, day, hour, minute, tzinfo=zone))
                moment = self._likeliest(years, "year", slack=2 * _DAY)
        if zone is None:
            self.guessed.add("zone")
        return moment if 0 < moment < _LATEST else None

    def _likeliest(self, choices: list[datetime], missing: str, slack: float) -> float:
        moments, previous = [each.timestamp() for each in choices], self._previous
        if previous is None:
            chosen = max(each for each in moments if each <= self._written + slack)
            self.guessed.add(missing)
            return chosen
        # A log goes forward, though its writers may be a little out of step.
        later = [each for each in moments if each >= previous - max(15 * slack, 3600)]
        return min(later) if later else max(moments)

    def _date(self, text: str) -> tuple[int, int, int]:
        """The year, or 0, then the month and the day."""
        parts = _NUMBERS.findall(text)
        numbers = list(map(int, parts))
        if name := _MONTH_NAME.search(text):
            return numbers[1] if len(numbers) > 1 else 0, _MONTHS.index(name[0].lower()) + 1, numbers[0]
        if len(numbers) == 1:
            return numbers[0] // 10_000, numbers[0] // 100 % 100, numbers[0] % 100
        if len(numbers) == 2:
            return 0, numbers[0], numbers[1]
        if len(parts[0]) == 4:
            return numbers[0], numbers[1], numbers[2]
        if len(parts[2]) == 2:
            return self._short_date(*numbers)
        first, second, year = numbers
        self._day_first = first > 12 or (second <= 12 and (self._day_first or "/" not in text))
        if first != second and max(first, second) <= 12 and "/" in text:
            self.guessed.add("order")
        return (year, second, first) if self._day_first else (year, first, second)

    def _short_date(self, one: int, two: int, three: int) -> tuple[int, int, int]:
        """Of the ways to read `26/03/14`, the one nearest to when the file was written."""
        readings = []
        for year, month, day in ((one, two, three), (three, one, two), (three, two, one)):
            with suppress(ValueError):
                readings.append(datetime(2000 + year, month, day, tzinfo=UTC))
        best = min(readings, key=lambda each: abs(each.timestamp() - self._written))
        self.guessed.add("order")
        return best.year, best.month, best.day


def _zone(stamp: re.Match[str]) -> tzinfo | None:
    if offset := stamp["offset"]:
        digits = offset[1:].replace(":", "")
        span = timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0))
        return timezone(-span if offset[0] == "-" else span)
    return timezone(timedelta(hours=_ZONES[stamp["zone"]])) if stamp["zone"] in _ZONES else None

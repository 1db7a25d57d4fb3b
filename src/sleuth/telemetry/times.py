"""Times as a person gives them to --since and --until, and as a report shows them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.phrasing import duration

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_AMOUNT = re.compile(
    r"(\d{1,9}(?:\.\d{1,9})?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?) ?"
)
_AGE = re.compile(rf"-?(?:{_AMOUNT.pattern}){{1,5}}(?:ago)?")
_EPOCH = re.compile(r"@?(\d{10}(?:\.\d{1,9})?)")
_DAYS_BACK = {"today": 0, "yesterday": 1}


def parse_moment(text: str, now: float) -> float:
    """Seconds since the epoch, for an ISO time, a time of day or an age such as `15m`. Without a zone it is local."""
    given = text.strip().lower()
    if given == "now":
        return now
    if _AGE.fullmatch(given):
        return now - sum(float(amount) * _UNITS[unit[0]] for amount, unit in _AMOUNT.findall(given))
    if epoch := _EPOCH.fullmatch(given):
        return float(epoch[1])
    with suppress(ValueError, OverflowError, OSError):
        return _on_the_calendar(given, now).timestamp()
    shown = inert(text).partition("\n")[0][:60]
    remedy = "Give an age such as 15m, 2h or 3d, or a time such as 2026-03-14T09:30 or 2026-03-14T09:30:00Z."
    raise SleuthError("bad-argument", f"'{shown}' is not a time.", remedy)


def _on_the_calendar(given: str, now: float) -> datetime:
    if given in _DAYS_BACK:
        return datetime.combine(datetime.fromtimestamp(now).date() - timedelta(days=_DAYS_BACK[given]), time())
    iso = re.sub(r" ?(?:UTC|GMT)$", "Z", given.upper())
    if not re.match(r"\d\d?:\d\d", iso):
        return datetime.fromisoformat(iso)
    clock = time.fromisoformat(iso if iso[2] == ":" else f"0{iso}")
    today = datetime.combine(datetime.fromtimestamp(now, clock.tzinfo).date(), clock)
    return today if today.timestamp() <= now else today - timedelta(days=1)


def in_utc(moment: float) -> str:
    """As in `2026-03-14 09:30:00`."""
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%d %H:%M:%S")


def in_words(seconds: float) -> str:
    """A stretch of time that may be days long."""
    return duration(seconds) if seconds < 2 * _UNITS["d"] else f"{seconds / _UNITS['d']:,.0f} days"

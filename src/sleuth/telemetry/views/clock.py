"""Times in the reader's own zone, which is the one that --since and --until assume."""

from datetime import UTC, datetime


def local(seconds: float) -> datetime:
    """A sender's clock may be anything. One that no calendar holds reads as 1970."""
    try:
        return datetime.fromtimestamp(seconds, UTC).astimezone()
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(0, UTC)


def moment(seconds: float) -> str:
    return f"{local(seconds):%Y-%m-%d %H:%M:%S}"


def day(seconds: float) -> str:
    return f"{local(seconds):%Y-%m-%d %Z}"


def time_of_day(seconds: float) -> str:
    return f"{local(seconds):%H:%M:%S.%f}"[:-3]

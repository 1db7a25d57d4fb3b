"""Formats: javascript."""

from sleuth.reading.contract import Format

FORMATS: tuple[Format, ...] = ()

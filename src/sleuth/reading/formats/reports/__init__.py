"""Formats: reports."""

from sleuth.reading.contract import Format

FORMATS: tuple[Format, ...] = ()

"""Profiling: where a command spends its time or memory, and what got slower since a good version."""

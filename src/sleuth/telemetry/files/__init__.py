"""Log files as events, and their errors grouped by fingerprint."""

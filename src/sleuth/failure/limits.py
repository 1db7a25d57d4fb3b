"""The stated limits on input. Whatever one of them leaves out is counted in the report."""

MAX_INPUT_BYTES = 4 * 1024**3
"""For each input, once unpacked. More is refused."""

MAX_LINE_CHARS = 4_000
"""A longer line is cut before any format sees it. JSON records and XML reports are unpacked first."""

MAX_FRAMES = 200
"""For each stack. The innermost and outermost are kept."""

MAX_MESSAGE_CHARS = 4_000

MAX_FAILURES = 500
"""Past this many, a failure is listed only if its cause is new, up to as many again. The rest are counted."""

"""The stated limits on input. Whatever one of them leaves out is counted in the report."""

MAX_INPUT_BYTES = 4 * 1024**3
"""For each input, once unpacked. More is refused."""

MAX_PIPED_ZIP_BYTES = 64 * 1024**2
"""A zip archive is read from its end, so one that comes through a pipe has to fit in memory."""

MAX_WHOLE_BYTES = 1024**2
MAX_WHOLE_LINES = 50_000
"""A longer input is sifted: only the parts that may hold a failure are read."""

MAX_XML_BYTES = 16 * 1024**2
"""An XML report is read whole up to this size."""

MAX_RECORD_BYTES = 1024**2
"""In a sifted input, a longer line loses its middle before it is unpacked."""

MAX_LINE_CHARS = 4_000
"""A longer line is cut before any format sees it. JSON records and XML reports are unpacked first."""

MAX_FRAMES = 200
"""For each stack. The innermost and outermost are kept."""

MAX_MESSAGE_CHARS = 4_000

MAX_FAILURES = 500
"""Past this many, a failure is listed only if its cause is new, up to as many again. The rest are counted."""

MAX_TEXT_CHARS = 100_000
"""The code is searched with at most this much of the input: that around its failures or, without any, its errors."""

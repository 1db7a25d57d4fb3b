"""Why the sink did not store something."""

from enum import StrEnum


class Reason(StrEnum):
    """These are stored, and are keys in the JSON."""

    FOREIGN_HOST = "foreign-host"
    FOREIGN_ORIGIN = "foreign-origin"
    UNKNOWN_PATH = "unknown-path"
    TOO_LARGE = "too-large"
    UNSUPPORTED = "unsupported"
    INCOMPLETE = "incomplete"
    BAD_BODY = "bad-body"
    BAD_ITEM = "bad-item"
    NOT_STORED = "not-stored"


_STATUSES = {
    Reason.FOREIGN_HOST: 403,
    Reason.FOREIGN_ORIGIN: 403,
    Reason.UNKNOWN_PATH: 404,
    Reason.TOO_LARGE: 413,
    Reason.UNSUPPORTED: 415,
    Reason.NOT_STORED: 503,
}


class Refusal(Exception):
    """A whole request is refused. The message quotes nothing of its body."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message
        self.status = _STATUSES.get(reason, 400)

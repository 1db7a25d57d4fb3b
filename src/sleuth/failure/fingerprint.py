"""A failure's identity: what stays the same when lines shift and ids, addresses and temporary paths change."""

import hashlib
import re

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.failure.redaction import PLACEHOLDER

VERSION = "v1"

_MESSAGE_CHARS = 400
_WORD = re.compile(r"""[^\s'"`()<>\[\]{},;=]+""")
_TEMPORARY = re.compile(r"(?:^|[/\\:])(?:tmp|temp|var/folders|dev/shm)[/\\]", re.IGNORECASE)
_ABSOLUTE = re.compile(r"(?:file://|[A-Za-z]:)?[/\\][^/\\]+[/\\]")
# An id is any run that holds a digit, or enough hexadecimal letters to be no word.
_PART = re.compile(r"[A-Za-z0-9]+")
_VOLATILE_PART = re.compile(r".*\d|[a-f]{8,}$|[A-F]{8,}$")
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.IGNORECASE)
_NUMBER_RUN = re.compile(r"(?<![\w#])-?#(?:[-.:,_+]#)*")
# These numbers say which error it is, not which instance: a 404 is not a 500.
_CODE = re.compile(
    r"\b(?:status(?:[ _]code)?|http(?: error)?|errno|winerror|signal|exit code|code)\W{1,3}(\d{1,3})\b"
    r"|^(\d{3}) [A-Z]",
    re.IGNORECASE,
)
_COMPARISON = re.compile(r"assert|expect", re.IGNORECASE)
_PARAMETERS = re.compile(r"\[.*| with data set .*")


def fingerprint(failure: Failure) -> str:
    """The algorithm's version and a digest. Tests that fail for one reason in one place share it."""
    frame = failure.origin_frame() or next((frame for frame in failure.frames if frame.file), Frame())
    parts = [
        (failure.error_type or "").rpartition(".")[2],
        stable_text(_headline(failure.message)),
        " ".join(first or second for first, second in _CODE.findall(_headline(failure.message))),
        frame.path or stable_text(re.split(r"[/\\]", frame.file or "")[-1]),
        _function(frame.function),
    ]
    if is_failed_check(failure) or (failure.kind is Kind.TEST and not failure.frames):
        # Messages such as "1 != 2" say too little, so the check itself tells these apart.
        parts += [_test_family(failure), "".join((frame.source or "").split())]
    digest = hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()
    return f"{VERSION}:{digest[:16]}"


def is_failed_check(failure: Failure) -> bool:
    """Whether a test's own assertion failed, as opposed to the code under test raising an error."""
    if failure.kind is not Kind.TEST:
        return False
    if failure.expected is not None or failure.actual is not None:
        return True
    return bool(_COMPARISON.search(failure.error_type or failure.message[:40])) and "nexpected" not in (
        failure.error_type or failure.message[:40]
    )


def stable_text(text: str) -> str:
    """`text` with whatever differs between two occurrences of one failure replaced by `#`."""
    text = _UUID.sub("0", PLACEHOLDER.sub("0", text))
    return " ".join(_NUMBER_RUN.sub("#", _WORD.sub(_stable_word, text)).split())


def _stable_word(match: re.Match[str]) -> str:
    word = match.group()
    if _TEMPORARY.search(word):
        return "#"
    if _ABSOLUTE.match(word):
        word = re.split(r"[/\\]", word)[-1]
    return _PART.sub(lambda part: "#" if _VOLATILE_PART.match(part.group()) else part.group(), word)


def _headline(message: str) -> str:
    return message.strip().partition("\n")[0][:_MESSAGE_CHARS]


def _function(name: str | None) -> str:
    """The bare name. Runtimes qualify it differently, and number their closures by position."""
    return re.sub(r"(?<=\$|_)\d+|(?<=\.func)\d+", "", name or "").rpartition(".")[2]


def _test_family(failure: Failure) -> str:
    name = _PARAMETERS.sub("", failure.test or "")
    return name.partition("/")[0] if failure.language == "go" else name.rpartition("::")[2]

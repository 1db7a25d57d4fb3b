"""Takes off what Docker, Kubernetes, journald, syslog and CI put around each line of a program's output."""

import re

from sleuth.failure.limits import MAX_RECORD_BYTES
from sleuth.reading.unwrapping.known import KNOWN
from sleuth.reading.unwrapping.terminal import plain
from sleuth.telemetry.files.headers import parse_line
from sleuth.telemetry.files.model import Line
from sleuth.telemetry.files.records import by_priority
from sleuth.telemetry.files.stamps import STAMP, Clock

_CARRIERS = ("gh run view", "cri", "gitlab", "heroku", "syslog", "actions, azure", "kubectl", "compose", "pm2")
_SYSLOG_WITHOUT_PROCESS = r"(?=[A-Z][a-z]{2} [ \d]\d )" + KNOWN["syslog without a process"].pattern.pattern
_PATTERNS = (*(KNOWN[name].pattern for name in _CARRIERS), re.compile(_SYSLOG_WITHOUT_PROCESS))
_ANY = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", each.pattern) for each in _PATTERNS))
_MAX_LAYERS = 3
_MAX_UNFINISHED = 64
_DOCKER_PIECE = 16_000


class Unwrapper:
    """For one file."""

    def __init__(self, clock: Clock, *, skim: bool) -> None:
        self._clock = clock
        self._skim = skim
        self._unfinished: dict[str | None, str] = {}

    def lines(self, whole: str, number: int) -> list[Line]:
        """None for a piece of a line that goes on, and several for a carried message with line breaks."""
        text, service, time, partial = whole, None, None, False
        for _ in range(_MAX_LAYERS):
            if text[:1].isspace() or not _ANY.match(text):
                break
            prefix = next(filter(None, (each.match(text) for each in _PATTERNS)))
            named = prefix.groupdict()
            if stamp := STAMP.search(prefix[0]):
                time = self._clock.of_stamp(stamp)
            text, service, partial = text[prefix.end() :], named.get("source") or service, bool(named.get("partial"))
        if (joined := self._joined(service, text, partial)) is None:
            return []
        lines = [parse_line(joined, self._clock, self._skim)]
        if lines[0].is_record and joined.startswith("{"):
            lines = self._carried(lines[0])
        for line in lines:
            line.whole, line.number, line.service = whole, number, line.service or service
            # The carrier's time has a zone more often than the program's own.
            line.time = time or line.time
            line.is_stamped |= line.time is not None
        return lines

    def _joined(self, service: str | None, text: str, partial: bool) -> str | None:
        if self._unfinished:
            text = self._unfinished.pop(service, "") + text
        if partial and len(text) < MAX_RECORD_BYTES and len(self._unfinished) < _MAX_UNFINISHED:
            self._unfinished[service] = text
            return None
        return text

    def _carried(self, record: Line) -> list[Line]:
        fields, level = record.attributes, record.level
        if "stream" in fields and '"log"' in record.text and not level:
            service = str(fields.get("container_name") or fields.get("kubernetes.pod_name") or "")
            partial = len(record.message) >= _DOCKER_PIECE and not record.message.endswith("\n")
            text, time = self._joined(f"{service}\n", record.message, partial), record.time
        elif isinstance(text_field := fields.get("MESSAGE"), str):
            service = f"{fields.get('SYSLOG_IDENTIFIER', '')}[{fields.get('_PID', '')}]"
            text, time = text_field, self._clock.of_field(fields.get("__REALTIME_TIMESTAMP"))
            level = by_priority(fields.get("PRIORITY"))
        elif isinstance(text_field := fields.get("textPayload"), str):
            service, text, time = "", text_field, record.time
        else:
            return [record]
        if text is None:
            return []
        lines = [parse_line(each, self._clock, self._skim) for each in plain(text.removesuffix("\n")).split("\n")]
        for line in lines:
            line.time, line.service = time or line.time, service or None
        lines[0].fallback = level
        return lines

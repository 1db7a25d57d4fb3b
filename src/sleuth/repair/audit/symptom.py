"""What kind of failure a test had, which decides whether an edit can be its repair."""

import re
from collections.abc import Callable
from functools import cached_property

from sleuth.failure.model import Failure, Kind, Phase
from sleuth.repair.audit.tokens import words

_MISMATCH = re.compile(r"Assert|Expectation|Comparison|^Failed$|^Error: expect\(")
_UNKNOWN_NAME = re.compile(
    r"NameError|ImportError|ModuleNotFound|ReferenceError|NoMethodError|KeyError|fixture .{1,200} not found"
    r"|FixtureLookup|(?<!'NoneType' object )has no attribute|does not have the attribute|unexpected keyword"
    r"|is not (?:a function|a constructor|defined)|undefined: |undefined \(type|unknown field|has no field"
    r"|(?:Cannot|cannot|Could not|Unable to|Failed to) (?:find|resolve|load|locate)|does not provide an export"
    r"|no exported member|does not exist|NoSuchElement|waiting for (?:locator|selector|getBy)|no method named"
    r"|unresolved import"
)
_NO_FILE = re.compile(r"[nN]o such file|FileNotFound|ENOENT")
_LACK = re.compile(
    r"KeyError|has no attribute|missing \d+ required|[fF]ield required|is required|NOT NULL|Cannot read propert"
    r"|Cannot destructure|nil map|nil pointer|not enough arguments|missing field"
    rf"|{_NO_FILE.pattern}"
)
_TIMEOUT = re.compile(r"(?i)time[d ]{0,2}out|deadline|never satisfied")
_NETWORK = re.compile(r"(?i)connect|ECONN|ENOTFOUND|EAI_AGAIN|gaierror|URLError|fetch failed|dial tcp|network")
_LOADING = re.compile(r"No module named|Cannot find module|Failed to resolve|is not defined|async def|Unexpected token")


class Symptom:
    """`is_check` takes a path as the failure gives it."""

    def __init__(self, failure: Failure | None, is_check: Callable[[str], bool]) -> None:
        self.failure, self._is_check = failure, is_check
        self.text = f"{failure.error_type or ''}: {failure.message[:4000]}" if failure else ""

    @cached_property
    def is_mismatch(self) -> bool:
        failure = self.failure
        if failure is None or failure.kind is Kind.COMPILE:
            return False
        is_reported = failure.language == "go" and not failure.error_type
        return is_reported or failure.expected is not None or bool(_MISMATCH.search(self.text.partition("\n")[0][:40]))

    @property
    def is_in_setup(self) -> bool:
        """Whether it failed before its own body began."""
        if self.failure is None or self.is_mismatch:
            return False
        return self.failure.phase in (Phase.SETUP, Phase.TEARDOWN, Phase.COLLECTION)

    @property
    def arose_in_check(self) -> bool:
        origin = self.failure.origin if self.failure else None
        return self.failure is not None and (origin is None or self._is_check(origin.path))

    @property
    def is_unknown_name(self) -> bool:
        return self._says(_UNKNOWN_NAME) and self.arose_in_check

    @property
    def is_lack(self) -> bool:
        """Whether something was missing: a field, an argument, a file."""
        return self._says(_LACK)

    @property
    def lacks_a_file(self) -> bool:
        return self._says(_NO_FILE)

    @property
    def is_timeout(self) -> bool:
        return bool(_TIMEOUT.search(self.text))

    @property
    def is_network(self) -> bool:
        return self._says(_NETWORK)

    @property
    def is_about_loading(self) -> bool:
        return self._says(_LOADING)

    @cached_property
    def words(self) -> set[str]:
        return set(words(self.text))

    def passed_through(self, path: str, line: int) -> bool:
        frames = self.failure.all_frames() if self.failure else ()
        return any(each.line == line and each.path and path.endswith(each.path) for each in frames)

    def _says(self, pattern: re.Pattern[str]) -> bool:
        return not self.is_mismatch and bool(pattern.search(self.text))

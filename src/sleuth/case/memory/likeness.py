"""Whether a failure with a trace is a past one. An error's type or a common message is never enough."""

import posixpath
import re

from sleuth.case.memory.model import Likeness, Match
from sleuth.case.memory.past import Past
from sleuth.case.memory.quotations import first_line, is_own_wording
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.failure.fingerprint import fingerprint, is_failed_check
from sleuth.failure.model import Failure, Frame, Kind

QUOTED = re.compile(r"""(?<!\w)(['"`])([^'"`\n]{0,200}+)\1""")

_NAME = re.compile(r"[^\W\d]\w*+")
_KEYWORDS = frozenset("return self this const let var await if not raise throw new in for and or is assert".split())
_PARAMETERS = re.compile(r"\[.*| with data set .*")
_NAMELESS = re.compile(r"<.*|anonymous|func\d++|\{closure.*|")
_LINE_CHARS = 500
_LEAST_SHARED = 0.6


def likeness(past: Past, now: Failure, code: str | None, repository: Repository) -> Likeness | None:
    """`code` is the line that raised `now`."""
    then = past.failure
    if then is None or _type(then) != _type(now):
        return None
    pair = _Pair(then, now, past.code, code, repository)
    if then.fingerprint == now.fingerprint:
        return Likeness(Match.SAME, "it has the same fingerprint") if pair.is_told_by_its_fingerprint() else None
    if then.test and then.origin and (then.test, then.origin) == (now.test, now.origin) and not pair.is_other_line:
        return Likeness(Match.SAME, "the same test fails with the same error on the same line")
    if pair.is_other_line and not pair.is_alike:
        return None
    reason = pair.as_checks() if _is_check(then) or _is_check(now) else pair.in_one_place() or pair.as_moved()
    return Likeness(Match.SIMILAR, reason) if reason else None


def as_its_regression_test(past: Past, now: Failure) -> Likeness | None:
    """A test that was written after the failure shares no error with it, and other bugs can fail it too."""
    if not (past.regression_test and now.test):
        return None
    # A runner's full name for a test may start with a package or a folder that the failure does not print.
    is_listed = re.search(rf"(?:^|[ /]){re.escape(now.test)}(?:$|, | and | in )", past.regression_test)
    return Likeness(Match.SIMILAR, "its regression test fails", needs_a_changed_fix=True) if is_listed else None


class _Pair:
    """Two failures of one type."""

    def __init__(self, then: Failure, now: Failure, was: str | None, code: str | None, repository: Repository) -> None:
        self._then, self._now, self._was, self._code, self._repository = then, now, was, code, repository
        self._old, self._new = _origin(then), _origin(now)
        self._is_one_function = _function(self._old) == _function(self._new)
        self.is_same_line = bool(was and code) and _bare(was) == _bare(code)
        self.is_other_line = bool(was and code) and not self.is_same_line
        self.is_alike = _are_alike(was, code)

    def is_told_by_its_fingerprint(self) -> bool:
        """A fingerprint holds no line, and outside the repository next to no place."""
        then, now = self._then, self._now
        if self._old.path:
            # A line that the trace does not quote was read from today's file, and other code may have run.
            is_named = QUOTED.search(first_line(now.message)) is not None
            may_be_stale = not self._new.source and (is_named or self._old.line == self._new.line)
            is_placed = not self.is_other_line or ((self.is_alike or may_be_stale) and not _is_check(now))
        else:
            stacks = [[frame.function for frame in each.frames] for each in (then, now)]
            is_placed = bool(then.test and then.test == now.test) or (stacks[0] == stacks[1] and len(stacks[0]) > 1)
        return is_placed or is_own_wording(now.headline())

    def as_checks(self) -> str | None:
        if not (self.is_same_line and self._is_one_function and _test(self._then) == _test(self._now)):
            return None
        if _is_same_file(self._old, self._new):
            return "the same assertion fails, with other values"
        is_moved = (self._then.test or self._has_one_message()) and self._has_left()
        return f"the same assertion fails, moved from {self._old.path}" if is_moved else None

    def in_one_place(self) -> str | None:
        name = _function(self._old)
        if not (self._is_one_function and _is_same_file(self._old, self._new)):
            return None
        if self._has_one_message() and (name or self.is_same_line):
            return f"the same error is raised in {name or self._old.path}"
        is_placed = self.is_same_line or (self.is_alike and name)
        if is_placed and self._has_other_values() and _have_one_caller(self._then, self._now):
            return f"the same error is raised in {name or self._old.path}, with other values"
        return None

    def as_moved(self) -> str | None:
        name = _function(self._old)
        is_kept = (self._is_one_function and name) or (self.is_same_line and len(_names(self._code)) > 1)
        if not (is_kept and self._new.path):
            return None
        is_that_error = self._has_one_message() or (self.is_same_line and self._has_other_values())
        if not (is_that_error and self._has_left()):
            return None
        return f"the same code raises the same error; it was in {f'{name} of ' * bool(name)}{self._old.path} then"

    def _has_one_message(self) -> bool:
        return _digest(first_line(self._then.message)) == _digest(first_line(self._now.message))

    def _has_other_values(self) -> bool:
        return _differ_in_values(self._then, self._now, f"{self._was} {self._code}")

    def _has_left(self) -> bool:
        return _is_gone(self._old, self._repository, self._was)


def _type(failure: Failure) -> str:
    return (failure.error_type or "").rpartition(".")[2]


def _origin(failure: Failure) -> Frame:
    return failure.origin_frame() or next((each for each in failure.frames if each.file), Frame())


def _function(frame: Frame) -> str:
    name = (frame.function or "").rpartition(".")[2]
    return "" if _NAMELESS.fullmatch(name) else name


def _test(failure: Failure) -> str:
    return _PARAMETERS.sub("", failure.test or "").rpartition("::")[2]


def _is_check(failure: Failure) -> bool:
    """A script's assertion is one too."""
    return is_failed_check(failure) or _type(failure).startswith("Assertion")


def _is_same_file(old: Frame, new: Frame) -> bool:
    """A library's file is no place: every misuse of it is raised there."""
    if old.path and new.path:
        return old.path == new.path
    return old.path is not None and posixpath.basename(old.path) == re.split(r"[/\\]", new.file or "")[-1]


def _is_gone(old: Frame, repository: Repository, code: str | None) -> bool:
    """While the old code still stands, code like it elsewhere is another bug."""
    text = repository.text(old.path) if old.path else None
    if not (text and old.path):
        return text == ""
    if name := _function(old):
        from sleuth.codebase.symbols import symbols_in

        # Its old file may still import it, or call it.
        defined = {each.name.rpartition(".")[2] for each in symbols_in(old.path, text)}
        return name not in (defined or _NAME.findall(text))
    return bool(code) and _bare(code) not in "".join(text.split())


def _bare(code: str | None) -> str:
    return "".join((code or "")[:_LINE_CHARS].split())


def _names(code: str | None) -> set[str]:
    return set(_NAME.findall((code or "")[:_LINE_CHARS])) - _KEYWORDS


def _are_alike(one: str | None, other: str | None) -> bool:
    """A fix may have added to the line."""
    fewer, more = sorted((_names(one), _names(other)), key=len)
    return len(fewer) > 1 and (fewer <= more or len(fewer & more) >= _LEAST_SHARED * len(fewer | more))


def _digest(message: str) -> str:
    """Without ids and amounts, but with a status code."""
    return fingerprint(Failure(language="", kind=Kind.CRASH, message=message))


def _differ_in_values(then: Failure, now: Failure, code: str) -> bool:
    """A quoted name that the code spells out, or a type's, says which error it is, and is no value."""
    names = _names(code)

    def blanked(found: re.Match[str]) -> str:
        is_a_type = found.string[found.end() :].startswith(" object") or found[2] == "NoneType"
        return found[0] if found[2] in names or is_a_type else "''"

    one, other = (QUOTED.sub(blanked, first_line(each.message)) for each in (then, now))
    if _digest(one) == _digest(other):
        return True
    # In the project's own message, a value is any word that its literal does not hold.
    if len(one.split()) != len(other.split()):
        return False
    pairs = list(zip(one.split(), other.split(), strict=True))
    fixed = [word for word, twin in pairs if word == twin and _names(word) and _names(word) <= names]
    values = [pair for pair in pairs if pair[0] != pair[1]]
    return len(fixed) >= max(2, len(values)) and not any(
        re.fullmatch(r"\W*+\d{3}\W*+", word) or _names(word) & names for pair in values for word in pair
    )


def _have_one_caller(then: Failure, now: Failure) -> bool:
    """A helper that many share, such as a getter of settings, raises the errors of all of them."""

    def caller(failure: Failure) -> str:
        own = [each for each in failure.frames if each.path][1:2]
        return _function(own[0]) if own and kind_of(own[0].path or "") is not FileKind.TEST else ""

    callers = caller(then), caller(now)
    return not all(callers) or callers[0] == callers[1]

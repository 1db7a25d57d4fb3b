"""The diagnosis as a model reads it, within a budget."""

import re
from collections.abc import Iterator

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.failure.model import Failure
from sleuth.locate.budget import CHARS_PER_TOKEN, LONGEST_LINE, LONGEST_WHOLE_FUNCTION
from sleuth.phrasing import counted, shortened
from sleuth.repair.clues import Clues
from sleuth.repair.llm.files import can_be_quoted, why_not_editable
from sleuth.repair.llm.veil import Veil

_MOST_SUSPECTS, _MOST_FRAMES, _MOST_VALUES, _MOST_OTHERS = 6, 8, 12, 3
_AROUND = 8
_HEAD_LINES = 30


def briefing(clues: Clues, veil: Veil, tokens: int, *, numbered: bool = False, known: tuple[str, ...] = ()) -> str:
    """What matters most comes first. Code that is to be copied has no line numbers, since models copy those too."""
    page = _Page(clues, veil, tokens * CHARS_PER_TOKEN, numbered)
    suspects = clues.suspects[:_MOST_SUSPECTS]
    places = [(each.path, each.start, each.end, each.line, f"Suspect, {each.confidence}") for each in suspects]
    tests = list(_failing_test(clues))
    places = [each for each in places if not (tests and kind_of(each[0]) is FileKind.TEST and each[0] == tests[0][0])]
    page.prose("Failure", _failure(clues), 1 / 4)
    for place in places[:1]:
        page.code(*place, 3 / 5)
    for place in tests:
        page.code(*place, 1 / 2)
    page.prose("Already established", (f"- {each}" for each in known), 1 / 3)
    page.prose("Values when it failed", _values(clues), 1 / 3)
    page.prose("Hints, which may be wrong", _hints(clues), 1 / 3)
    for place in places[1:]:
        page.code(*place, 1 / 2)
    for path, start, *_ in places[:1]:
        if start > 1:
            page.code(path, 1, min(start - 1, _HEAD_LINES), 1, "Top of the file", 1)
    return "\n\n".join(page.sections)


def editable_paths(clues: Clues) -> list[str]:
    paths = dict.fromkeys(each.path for each in clues.suspects[:_MOST_SUSPECTS])
    return [path for path in paths if not why_not_editable(path, clues.repository)]


class _Page:
    """Each section may take a share of the room that is left. Text is redacted whole, and only then cut."""

    def __init__(self, clues: Clues, veil: Veil, room: int, numbered: bool) -> None:
        self._repository, self._veil, self._room, self._numbered = clues.repository, veil, room, numbered
        self._shown: set[tuple[str, int]] = set()
        self.sections: list[str] = []

    def prose(self, heading: str, parts: Iterator[str], share: float) -> None:
        text, room = f"## {heading}", int(self._room * share)
        for part in parts:
            part, left = self._veil.about(self._repository, part), min(room - len(text) - 1, 4 * LONGEST_LINE)
            if left < min(len(part), 40):
                break
            text += f"\n{part}" if len(part) <= left else f"\n{part[: left - 1]}…"
        if "\n" in text:
            self._add(text)

    def code(self, path: str, start: int, end: int, line: int, role: str, share: float) -> None:
        lines = self._veil.lines(self._repository, path) if can_be_quoted(path, self._repository) else []
        numbers = range(max(1, start, line - LONGEST_WHOLE_FUNCTION), min(end, len(lines)) + 1)
        if line not in numbers or all((path, number) in self._shown for number in numbers):
            return
        is_read_only = not self._numbered and why_not_editable(path, self._repository)
        heading = f"## {role}{', not to be changed' if is_read_only else ''}: {path}"
        room, kept = self._room * share - len(heading) - 40, {}
        for number in sorted(numbers, key=lambda each: abs(each - line))[:LONGEST_WHOLE_FUNCTION]:
            text = lines[number - 1][:LONGEST_LINE] + "…" * (len(lines[number - 1]) > LONGEST_LINE)
            text = f"{number}| {text}" if self._numbered else text
            if (room := room - len(text) - 1) < 0:
                break
            kept[number] = text
        if kept:
            text = "\n".join(kept[number] for number in sorted(kept))
            fence = "`" * max((3, *(len(run) + 1 for run in re.findall("`+", text))))
            if self._add(f"{heading}, lines {min(kept)}-{max(kept)}\n{fence}\n{text}\n{fence}"):
                self._shown |= {(path, number) for number in kept}
                self._veil.count_as_quoted(path)

    def _add(self, section: str) -> bool:
        if fits := len(section) <= self._room:
            self.sections.append(section)
            self._room -= len(section) + 2
        return fits


def _failure(clues: Clues) -> Iterator[str]:
    if not clues.failures:
        yield clues.symptom
        return
    first, *others = clues.failures
    yield ": ".join(filter(None, (first.error_type, first.message.strip()))) or clues.symptom
    for name, text in (("Test", first.test), ("Expected", first.expected), ("Actual", first.actual)):
        if text:
            yield f"{name}: {text}"
    yield from _frames(first, clues)
    for wrapper in first.chain()[1 : _MOST_OTHERS + 1]:
        yield f"It led to {wrapper.error_type or 'another error'}: {shortened(wrapper.message, 200)}"
    for other in others[:_MOST_OTHERS]:
        yield f"Also failing: {other.test or ''} {other.headline()}"
    if len(others) > _MOST_OTHERS:
        yield f"And {counted(len(others) - _MOST_OTHERS, 'more failure')}."


def _frames(failure: Failure, clues: Clues) -> Iterator[str]:
    """The innermost frame says what raised, even in a library. Further ones matter only in the repository."""
    frames = (each for depth, each in enumerate(failure.frames) if each.path or not depth)
    for frame in list(dict.fromkeys(frames))[:_MOST_FRAMES]:
        place = ":".join(map(str, filter(None, (frame.path or frame.file, frame.line))))
        is_open = frame.source and frame.path and can_be_quoted(frame.path, clues.repository)
        source = f": {(frame.source or '').strip()}" if is_open else ""
        yield f"  at {place or 'an unknown place'}{f' in {frame.function}' if frame.function else ''}{source}"


def _failing_test(clues: Clues) -> Iterator[tuple[str, int, int, int, str]]:
    for failure in clues.failures[:1]:
        frames = [(each.path, each.line) for each in failure.all_frames() if each.path and each.line]
        inside = [(path, line) for path, line in frames if path == failure.test_file or kind_of(path) is FileKind.TEST]
        path, line = inside[-1] if inside else (failure.test_file or "", 0)
        if not can_be_quoted(path, clues.repository):
            return
        symbols = symbols_in(path, clues.repository.text(path))
        words = re.findall(r"\w+", (failure.test or "").partition("[")[0])
        named = (each for word in words[::-1] for each in symbols if each.name.rpartition(".")[2] == word)
        if symbol := enclosing(symbols, line) if line else next(named, None):
            yield path, symbol.start, symbol.end, line or symbol.start, "Failing test"
        elif line:
            yield path, line - _AROUND, line + _AROUND, line, "Failing test"


def _values(clues: Clues) -> Iterator[str]:
    test = clues.failures[0].test if clues.failures else None
    own = [each for each in clues.values if each.test == test] or clues.values
    for each in [each for each in own if can_be_quoted(each.path, clues.repository)][:_MOST_VALUES]:
        yield f"{each.path}:{each.line} in {each.function}: {each.name} = {each.text}"


def _hints(clues: Clues) -> Iterator[str]:
    """Sentences that were drawn from a file may quote it, so they go only where the file itself could."""
    repository = clues.repository
    for path, start, end in clues.changed[:_MOST_OTHERS]:
        yield f"- The change that brought the failure is at {path}:{start}-{end}."
    for suspect in clues.suspects[:_MOST_OTHERS]:
        if can_be_quoted(suspect.path, repository):
            yield f"- {suspect.path}:{suspect.line}: {suspect.reason}"
    for advice in clues.advice[:_MOST_OTHERS]:
        yield f"- {advice.cause} {advice.fix}"
        yield from (f"- {each.text}" for each in advice.findings if can_be_quoted(each.path or "", repository))
    for change in clues.test_failure.changes[:_MOST_OTHERS] if clues.test_failure else ():
        if can_be_quoted(change.path, repository):
            lines = (*(f"-{each}" for each in change.removed), *(f"+{each}" for each in change.added))
            yield "\n".join((f"- A recent change at {change.path}:{change.start}:", *lines))

"""Errors of GNU ld, gold, lld, mold and Apple's linker. A missing symbol is one error, however often it is used."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.native.frames import SOURCE_SUFFIX, frame, language_of

_LINKER = r"(?:\S{0,400}[/\\-])?(?:ld|ld64|lld|lld-link|mold)(?:\.(?:lld|gold|bfd|exe))?(?:-\d++)?: "
_SYMBOL = re.compile(r"(?:undefined reference to (?:symbol )?|multiple definition of )[`'‘][^'’]++['’]")
_USE = re.compile(rf"(?:^|(?<=[\s:(]))((?:[A-Za-z]:)?[^\s:(]{{1,400}}{SOURCE_SUFFIX}):(?:(\d{{1,9}})|\(|function)")
_FUNCTION = re.compile(r": [Ii]n function [`'‘](.+)['’]:$")
_GENERAL = re.compile(
    rf"{_LINKER}(?:(?:fatal )?error: (.+)|((?:cannot (?:find|open)|(?:library|framework) .{{0,200}}not found).*))"
)
_APPLE_SYMBOL = re.compile(r'"(.+)", referenced from:$')
_APPLE_DUPLICATE = re.compile(r"(duplicate symbol .+) in:$")
_VERDICT = re.compile(r"collect2(?:\.exe)?: (?:error: )?ld |\S{1,40}: error: linker command failed")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    texts = [line.strip() for line in lines]
    seen: set[str] = set()
    function = None
    for index, text in enumerate(texts):
        if named := _FUNCTION.search(text):
            function = named[1]
        elif error := _error(texts, index, function):
            message, frames = error
            repeated = message in seen or (seen and _VERDICT.match(text))
            language = language_of(frames, "cpp" if "::" in message or "(" in message else "c")
            failure = Failure(language=language, kind=Kind.COMPILE, message=message, frames=frames)
            yield Claim(index, index + 1, None if repeated else failure)
            seen.add(message)


def _error(texts: Sequence[str], index: int, function: str | None) -> tuple[str, tuple[Frame, ...]] | None:
    text = texts[index]
    following = texts[index + 1] if index + 1 < len(texts) else ""
    if (symbol := _SYMBOL.search(text)) and text[: symbol.start()].endswith(": "):
        return symbol[0], _place(text[: symbol.start()], function)
    if general := _GENERAL.match(text):
        # lld gives the file's name, and then its path in parentheses.
        return general[1] or general[2], _place(following.rpartition(" ")[2], None) if following[:3] == ">>>" else ()
    if apple := _APPLE_SYMBOL.match(text):
        user = following.rpartition(" in ")[0].removeprefix("_")
        return f"Undefined symbol: {apple[1]}", (frame(None, None, user),) if user else ()
    if duplicate := _APPLE_DUPLICATE.match(text):
        return duplicate[1], ()
    return (text.rpartition(": ")[2], ()) if _VERDICT.match(text) else None


def _place(text: str, function: str | None) -> tuple[Frame, ...]:
    use = _USE.search(text)
    return (frame(use[1], use[2], function),) if use else ()

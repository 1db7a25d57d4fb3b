"""One line of a JavaScript stack, as V8, Firefox, Safari and Vitest print it."""

import re

from sleuth.failure.model import Frame

SCRIPT = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|html?|coffee|bundle)(?:[?#]|$)")
_FOREIGN = re.compile(r"\.(?:rs|[chS]|cc|cpp|hpp|go|py|java|kt|scala|groovy|cs|rb|php|swift|dart|p[lm]|exs?)$")
_FILE_LIKE = re.compile(r"[/\\]|\.[a-z]|^(?:node:|<anonymous>|\[|\(index\)|REPL|VM\d|eval)")
_NO_FILE = re.compile(r"<anonymous>|native|\[native code\]|index \d++|unknown location")
_EVAL = re.compile(r"\(([^()]++)\)++, <anonymous>")
_AT_SIGN = re.compile(r"((?>[\w$.<>/*\[\]#-]++ ?){0,4}+)@(\S++|\[native code\])$")
_FIREFOX_CONSOLE = re.compile(r"(\S++) ([a-z-]{1,20}://\S++|[\w.-]++:\d++)$")
_SAFARI_CONSOLE = re.compile(r"([\w$]++|\([\w ]{1,30}\)|(?:Global|Module|Eval) Code) (?:\(|— )(\S++(?: line \d++\))?)$")


def frame_in(line: str) -> Frame | None:
    text = line.strip().rstrip("`")
    if text.startswith("at "):
        return _v8(text[3:].removesuffix(" {").removesuffix(","))
    if text.startswith("❯ "):
        function, _, place = text[2:].rpartition(" ")
        return place_of(place, function)
    if "@" in text and (found := _AT_SIGN.match(text)):
        return place_of(found[2], found[1].rpartition("*")[2])
    return None


def console_frame_in(line: str) -> Frame | None:
    """A frame copied from Firefox's or Safari's console. It has no mark, so it counts only under an error."""
    text = line.strip()
    if found := _FIREFOX_CONSOLE.match(text) or _SAFARI_CONSOLE.match(text):
        return place_of(found[2].removesuffix(")").replace(", line ", ":"), found[1])
    return None


def _v8(text: str) -> Frame | None:
    text = text.removeprefix("async ")
    function, bracket, place = text.partition(" (")
    if not bracket or not text.endswith(")"):
        return place_of(text, "")
    if place.startswith("eval at ") and (caller := _EVAL.search(place)):
        return place_of(caller[1], function)
    return place_of(place[:-1].removeprefix("address at "), function)


def place_of(place: str, function: str = "") -> Frame | None:
    """`file:line:column`, unless it is another language's or no file's at all, like a time or a host and port."""
    name = function.partition(" [as ")[0].strip() or None
    if _NO_FILE.fullmatch(place):
        return Frame(function=name)
    file = place
    numbers: list[int] = []
    while len(numbers) < 2 and (tail := file.rpartition(":"))[1] and tail[2].isdecimal() and len(tail[2]) < 10:
        file = tail[0]
        numbers.insert(0, int(tail[2]))
    if not numbers:
        return Frame(file=file, function=name) if name and file.startswith(("http", "wasm:", "node:")) else None
    if not SCRIPT.search(file) and (len(numbers) < 2 or _FOREIGN.search(file) or not _FILE_LIKE.search(file)):
        return None
    return Frame(file=file, line=numbers[0], column=numbers[1] if numbers[1:] else None, function=name)

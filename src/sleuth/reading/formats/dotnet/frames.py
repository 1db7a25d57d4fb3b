"""One line of a .NET stack, in the spellings of the runtime, its translations, Mono, Unity and xUnit."""

import re

from sleuth.failure.model import Frame

_AT = re.compile(
    r"\s*+(?:\d{1,3}\) ++)?(?:(?P<file>[^()]{1,400})\((?P<line>\d{1,9}),\d++\): )?(?:at|bei|à|en|em|в|在|場所) "
)
_CALL = re.compile(r"(?:\(wrapper [\w-]++\) )?(?P<name>[^():]{1,1500}+)\((?P<arguments>[^:]{0,2000})\)(?P<rest>.*)")
_PLACE = re.compile(
    r"(?:\+\S++)?(?: [\[<]0x[^\]>]*+[\]>])?(?: \S{1,5} (?P<file>.{1,600}):(?:[^\s\d:]++ )?(?P<line>\d{1,9})\.?)?"
)
_UNITY = re.compile(
    r"\s*+(?P<name>[\w.`+<>\[\]:|]{1,400}+) ?\([^()]*+\) \(at (?P<file>[^()]{1,400}):(?P<line>\d{1,9})\)$"
)
_FOREIGN = ("Native Method", "Unknown Source", "<anonymous>", "<generated>", "SourceFile")
_TYPE_ARGUMENTS = re.compile(r"`\d++|\[.*")
_LOCAL_FUNCTION = re.compile(r">g__(\w{1,200}+)\|")
_GENERATED = re.compile(r"<++(\.?\w++)>(\$?)")


def frame_of(text: str) -> Frame | None:
    if "(" not in text:
        return None
    at = _AT.match(text)
    if not at:
        unity = _UNITY.match(text)
        return _frame(unity["name"].replace(":", "."), unity["file"], unity["line"]) if unity else None
    code, found, place = text[at.end() :].rstrip().removesuffix("<---").partition(") ")
    call = _CALL.fullmatch(code + found.strip())
    if not call or call["arguments"] in _FOREIGN or call["arguments"].endswith((".java", ".kt")):
        return None
    where = _PLACE.fullmatch(f"{call['rest']} {place}".rstrip())
    # Only Mono has a space before the arguments, as JavaScript does, and it adds an offset.
    if not where or (call["name"].endswith(" ") and "0x" not in place) or not re.search(r"[._]", call["name"]):
        return None
    return _frame(call["name"], at["file"] or where["file"], at["line"] or where["line"])


def _frame(name: str, file: str | None, line: str | None) -> Frame:
    known = file and not file.startswith("<")
    return Frame(file=file if known else None, line=int(line or 0) or None, function=_as_written(name))


def _as_written(name: str) -> str:
    """Undoes the compiler's names for state machines, lambdas, local functions, accessors and constructors."""
    name = _TYPE_ARGUMENTS.sub("", name.strip()).replace("+", ".")
    owner = re.split(r"\.<|\.\.c?ctor", name, maxsplit=1)[0].rpartition(" ")[2]
    if local := _LOCAL_FUNCTION.search(name):
        return f"{owner}.{local[1]}"
    generated = _GENERATED.search(name) if ".<" in name else None
    if generated and generated[2]:
        return "<top-level>"
    if re.search(r"[.<]\.c?ctor", name):
        return f"{owner}.{owner.rpartition('.')[2]}"
    return re.sub(r"\.[gs]et_(?=\w++$)", ".", f"{owner}.{generated[1]}" if generated else owner)

"""An error line with no stack, as people often paste it. A sentence that mentions an error is not one."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim

_LEAD = (
    r"(?:Exception in thread \"[^\"]{0,200}+\" |Unhandled [Ee]xception[.:] |Caused by: |E {3,}+"
    r"|\[?(?:ERROR|FATAL|CRITICAL)\]?:? ++)?"
)
_TYPE = r"(?P<type>(?>\w{1,80}+(?:\.|::|\\)){0,12}+(?:[A-Z]\w{0,80})?(?:Error|Exception|DoesNotExist))"
_ERROR = re.compile(rf"\s*+`?{_LEAD}{_TYPE}(?P<code> \[\w++\]| \(\w++\))?(?:: ++(?P<message>\S.*?))?`?$")
_NODE_ERROR = re.compile(r"E[A-Z]{3,}+: |\w++ (?:\S++ )?E[A-Z_]{3,}+\b|Cannot find module '")
_DOCUMENTATION = re.compile(r"(?:[Ii]f|[Ww]hen|[Rr]aised|[Tt]hrown)\b")
_HEADINGS = ("Raises:", "Throws:")
_SPOKEN = re.compile(r"\b(?:I|[Ww]e|my|our) [a-z]|\?$")
_QUOTED = re.compile(r"'[^']*+'|\"[^\"]*+\"")
_BY_TYPE = {
    "java": r"(?:javax?|jakarta|android|org|com|io|net)\.[a-z]|(?:NullPointer|Illegal\w+|Class\w+)Exception",
    "kotlin": r"kotlinx?\.",
    "csharp": r"(?:[A-Z]\w*+\.)+\w*Exception|(?:NullReference|InvalidOperation|ArgumentNull)Exception",
    "php": r".*\\",
    "ruby": r".*::|NoMethodError|ArgumentError|LoadError|FrozenError",
    "javascript": r"Error$|(?:Reference|Range|URI|Aggregate|Axios|Abort|ChunkLoad)Error|DOMException",
}
_BY_MESSAGE = {
    "javascript": r"Cannot (?:read|set|destructure|use import|access|convert)"
    r"|is not (?:a (?:function|constructor)|an object|valid JSON)"
    r"|(?<! object)(?<=\w) is (?:not iterable|undefined|null)$"
    r"|^Unexpected (?:token|end of|identifier)|Failed to fetch|fetch failed"
    r"|Assignment to constant|Converting circular",
    "ruby": r"no implicit conversion|can't be coerced|uninitialized constant|undefined local variable|^key not found: "
    r"|^divided by 0",
}
_PYTHON_TYPE = re.compile(
    r"[a-z_]\w*+\.|(?:Key|Value|Index|Attribute|Name|Import|ModuleNotFound|OS|IO|Runtime|ZeroDivision"
    r"|Recursion|Overflow"
    r"|File\w+|Permission|Unicode\w*|UnboundLocal|Indentation"
    r"|NotImplemented|Connection\w+|BrokenPipe|Memory|EOF)Error$"
)
_PYTHON_WORDING = re.compile(
    r"' object |NoneType|operand type|(?:positional|keyword) argument|invalid syntax|\bmust be \w++, not"
)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """A report's title often repeats the error of its trace, so only the last line of each type counts."""
    found: dict[str, tuple[int, str]] = {}
    for index, line in enumerate(lines):
        match = _ERROR.match(line.rstrip()) if "E" in line else None
        if match and _is_output(match) and not (index and lines[index - 1].strip() in _HEADINGS):
            found[match["type"]] = index, match["message"] or ""
        elif found and index and line.lstrip().startswith("at "):
            for word in re.findall(r"[\w.]++", lines[index - 1]):
                found.pop(word, None)
    for error_type, (index, message) in found.items():
        failure = Failure(
            language=_language(error_type, message), kind=Kind.CRASH, error_type=error_type, message=message
        )
        yield Claim(index, index + 1, failure, last_resort=True)


def _is_output(match: re.Match[str]) -> bool:
    error_type, message = match["type"], match["message"]
    if error_type in ("Error", "Exception"):
        return bool(message and (match["code"] or _NODE_ERROR.match(message)))
    if not message:
        return bool(re.match(r"(?:javax?|kotlin|System)\.", error_type))
    return not _DOCUMENTATION.match(message) and not _SPOKEN.search(
        _QUOTED.sub("", message).partition("Did you mean")[0]
    )


def _language(error_type: str, message: str) -> str:
    by_type = (language for language, pattern in _BY_TYPE.items() if re.match(pattern, error_type))
    by_message = (language for language, pattern in _BY_MESSAGE.items() if re.search(pattern, message))
    python = _PYTHON_TYPE.match(error_type) or _PYTHON_WORDING.search(message)
    return next(by_type, None) or next(by_message, "python" if python else "unknown")

"""One line of a JVM stack."""

import re
from collections.abc import Iterable

from sleuth.failure.model import Frame

# Logcat, Ant and application servers put their own prefix before every line. Mockito's `-> at` is part of a message.
_AT = re.compile(r"(?:^[\s>|*]{0,200}+|[:\])|] |\s\s|\t| [EWID] )at\s")
_NAME = re.compile(r"(?>[^\s/():]{0,120}+/(?!0x|\d)){0,3}+((?>[\w$]++(?:/\w++)?\.)++[^.:]++)")
_SOURCE = re.compile(r"(?:[^/\s]++/)?([\w$. -]{1,200}\.(?:java|kts?|scala|groovy|gradle|cljc?))(?::(-?\d{1,9}))?")
_NO_SOURCE = re.compile(r"Native Method|Unknown Source(?::\d++)?|<generated>|SourceFile|[\w$.:@<>-]{0,200}:\d++")
_JAR = re.compile(r" ?~?\[[^\[\]]{0,300}+\](?: ?\{.*)?$")
_LIBRARIES = (
    *("java.", "javax.", "jdk.", "sun.", "kotlin.", "kotlinx.", "android.", "androidx.", "junit.", "org.junit."),
    *("org.opentest4j.", "org.assertj.", "org.hamcrest.", "org.mockito.", "io.kotest.", "io.mockk."),
)


def frame_of(text: str) -> Frame | None:
    """The frame that the line ends in. JUnit's console and Tomcat's error page leave out the `at`."""
    if "(" not in text:
        return None
    at = _AT.search(text)
    call = _JAR.sub("", text[at.end() if at else 0 :].strip(), count=1)
    name, _, place = call.removesuffix(")").rpartition("(")
    named = _NAME.fullmatch(name)
    if not named or not call.endswith(")"):
        return None
    function = named[1].strip()
    source = _SOURCE.fullmatch(place)
    if not source:
        # JavaScript has a space before the parenthesis.
        known = _NO_SOURCE.fullmatch(place) and not name.endswith(" ") and (at or " " in place)
        return Frame(function=function) if known else None
    line = int(source[2] or 0)
    file = source_file(function.rpartition(".")[0], source[1])
    return Frame(file=file, line=line if line > 0 else None, function=function)


def source_file(class_name: str, file_name: str) -> str:
    """The file under its package's folders."""
    return "/".join((*class_name.split(".")[:-1], file_name))


def language_of(frames: Iterable[Frame]) -> str:
    """Goes by the first frame outside the platform and the test libraries, which mix the two languages."""
    own = (frame.file for frame in frames if frame.file and not (frame.function or "").startswith(_LIBRARIES))
    return "kotlin" if next(own, "").endswith((".kt", ".kts")) else "java"

"""The test cases in JUnit XML.

No XML parser is used. Reports arrive cut off, pasted into prose, or with characters that XML forbids; and here a
document can declare nothing, so no entity is expanded beyond the predefined ones and nothing external is fetched.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_PROBLEMS = ("failure", "error", "flakyFailure", "flakyError")
_OUTPUTS = ("system-out", "system-err")
_ELEMENTS = (*_PROBLEMS, *_OUTPUTS, "testsuites", "testsuite", "testcase", "skipped", "rerunFailure", "rerunError")
_TOKEN = re.compile(
    r"<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|</?stackTrace>"
    rf"|<(?P<closing>/)?(?P<name>{'|'.join(_ELEMENTS)})(?![\w:.-])"
    r"""(?P<attributes>(?>[^<>"']++|"[^"<]*+"?|'[^'<]*+'?)*+)(?:>|\Z)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*+=\s*+(?:"([^"]*+)|'([^']*+))""")
_REFERENCE = re.compile(r"&(?:(lt|gt|amp|quot|apos)|#(\d{1,7})|#x([0-9A-Fa-f]{1,6}));")
_PREDEFINED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
# pytest writes the escape character, which XML forbids, as `#x1B`.
_COLOUR = re.compile(r"(?:\x1b|#x1B)\[[\d;]{0,40}+m|\r")


@dataclass(slots=True)
class Element:
    name: str
    attributes: dict[str, str]
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return _COLOUR.sub("", "".join(self.pieces))


@dataclass(slots=True)
class ReportedTest:
    """`start` and `end` are offsets in the text."""

    start: int
    end: int
    attributes: dict[str, str]
    children: list[Element] = field(default_factory=list)

    @property
    def problems(self) -> list[Element]:
        """Real failures before the attempts that a later one made good."""
        return sorted((each for each in self.children if each.name in _PROBLEMS), key=lambda each: "flaky" in each.name)

    @property
    def output(self) -> str:
        return "\n".join(each.text for each in self.children if each.name in _OUTPUTS)

    @property
    def skipped(self) -> bool:
        return any(each.name == "skipped" for each in self.children)


@dataclass(slots=True)
class Report:
    start: int
    end: int
    cases: list[ReportedTest] = field(default_factory=list)
    complete: bool = False
    """It has both its ends, so no failure can be missing."""
    counts_failures: bool = False


def reports(text: str) -> Iterator[Report]:
    reader = _Reader()
    position = 0
    for token in _TOKEN.finditer(text):
        reader.characters(_unescaped(text[position : token.start()]) + (token["data"] or ""))
        position = token.end()
        if token["name"] and (report := reader.tag(token)):
            yield report
    if reader.report:
        if reader.child:
            reader.characters(_unescaped(text[position:].partition("\n```")[0]))
            reader.report.end = reader.report.cases[-1].end = len(text)
        yield reader.report


class _Reader:
    def __init__(self) -> None:
        self.report: Report | None = None
        self.child: Element | None = None
        self._case: ReportedTest | None = None
        self._depth = 0
        self._has_head = False

    def characters(self, text: str) -> None:
        if self.child:
            self.child.pieces.append(text)

    def tag(self, token: re.Match[str]) -> Report | None:
        """The report, if this tag ends it."""
        name, opens = token["name"], not token["closing"]
        closes = not opens or token["attributes"].endswith("/")
        pairs = _ATTRIBUTE.findall(token["attributes"])
        attributes = {key: _COLOUR.sub("", _unescaped(double or single)) for key, double, single in pairs}
        if not self.report:
            if not (opens and name.startswith("test") and (attributes or name == "testsuites")):
                return None
            self.report, self._has_head = Report(token.start(), token.end()), name != "testcase"
        self.report.end = token.end()
        if name.startswith("testsuite"):
            return self._suite(self.report, attributes, opens - closes)
        if name == "testcase" and opens:
            self._case, self.child = ReportedTest(token.start(), token.end(), attributes), None
            self.report.cases.append(self._case)
        elif self._case and opens and not self.child:
            self.child = Element(name, attributes)
            self._case.children.append(self.child)
        if self._case:
            self._case.end = token.end()
        if closes and name == "testcase":
            self._case = self.child = None
        elif closes and self.child and self.child.name == name:
            self.child = None
        return None

    def _suite(self, report: Report, attributes: dict[str, str], step: int) -> Report | None:
        self._case = self.child = None
        self._depth += step
        report.counts_failures |= any(attributes.get(key, "0") not in ("0", "") for key in ("failures", "errors"))
        if self._depth > 0:
            return None
        report.complete = self._has_head
        self.report, self._depth = None, 0
        return report


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(_character, text)


def _character(reference: re.Match[str]) -> str:
    if reference[1]:
        return _PREDEFINED[reference[1]]
    code = int(reference[2]) if reference[2] else int(reference[3], 16)
    return chr(code) if 0 < code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\ufffd"

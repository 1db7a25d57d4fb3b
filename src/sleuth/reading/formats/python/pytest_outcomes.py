"""The one-line statements of a pytest run: a test's outcome, and the totals."""

import re
from dataclasses import dataclass

_COUNT = r"\d{1,9} (?:subtests? )?[a-z]{4,12}+"
_TOTALS = re.compile(rf"({_COUNT}(?>, {_COUNT})*+|no tests ran)( in \d[\d.]*+(?:s| seconds)(?: \([\w:, ]++\))?)?")
_WORDS = {"passed", "failed", "error", "skipped", "deselected", "xfailed", "xpassed", "warning", "rerun"}
_SUMMARY = re.compile(r"(?:\[gw\d++\] (?:\[[ \d%/]++\] )?)?(FAILED|ERROR|RERUN|PASSED) ++(.+)")
_SUBTEST = re.compile(r"(?:([(\[].{0,300}?) )?SUBFAIL(?:ED)?(.{0,300}?) (?=[^\s:]{1,200}+::)")
_VERBOSE = re.compile(r" (FAILED|ERROR|RERUN|PASSED)(?: ++\[[ \d%/]++\])?$")
_NODE = re.compile(
    r"(?:[A-Za-z]:)?(?:[\w.\\/@+~()-]++ ){0,3}[\w.\\/@+~()-]++(?<=\.py|pyi|txt|rst|\.md|ynb)(::[^\s\[]++)?"
)


@dataclass(frozen=True, slots=True)
class OutcomeLine:
    index: int
    word: str
    node: str
    message: str = ""
    subtest: str | None = None
    progress: bool = False
    """It was said while the tests ran, and not in the summary."""

    @property
    def title(self) -> str:
        """How the heading of the test's report names it."""
        name, bracket, parameters = (self.node.partition("::")[2] or self.node).partition("[")
        return f"{name.replace('::', '.')}{bracket}{parameters} {self.subtest or ''}".strip()


def totals(line: str) -> dict[str, int] | None:
    """The counts in a run's last line, by their word in the singular."""
    match = _TOTALS.fullmatch(line.strip("= \t"))
    if not match or not (match[2] or ", " in match[1]):
        return None
    if match[1] == "no tests ran":
        return {}
    parts = (part.partition(" ") for part in match[1].split(", "))
    counts = {word.removesuffix("s"): int(number) for number, _, word in parts}
    # Compilers and linters count errors and warnings too, and other runners give a total.
    if not match[2] and not (counts.keys() <= _WORDS and counts.keys() & {"passed", "failed"}):
        return None
    return counts if counts.keys() & _WORDS else None


def outcome(index: int, text: str) -> OutcomeLine | None:
    """What a line of the short summary or of verbose progress says about one test."""
    if subtest := _SUBTEST.match(text):
        parts = _node_and_message(text[subtest.end() :])
        return parts and OutcomeLine(index, "FAILED", *parts, (subtest[1] or subtest[2]).strip())
    if summary := _SUMMARY.match(text):
        parts = _node_and_message(summary[2])
        if not parts or ("::" not in parts[0] and summary[1] != "ERROR"):
            return None
        return OutcomeLine(index, summary[1], *parts, progress=text.startswith("[gw"))
    if "::" in text and (verbose := _VERBOSE.search(text)) and (node := started(text[: verbose.start()])):
        return OutcomeLine(index, verbose[1], node, progress=True)
    return None


def started(text: str) -> str | None:
    """The node id with which a line of verbose progress opens."""
    match = _NODE.match(text)
    if not match or not match[1]:
        return None
    return text[: text.rfind("]") + 1] if text.startswith("[", match.end()) and "]" in text else match[0]


def _node_and_message(text: str) -> tuple[str, str] | None:
    match = _NODE.match(text)
    if not match:
        return None
    end = match.end()
    if text.startswith("[", end):
        end = text.find("] - ", end) + 1 or len(text)
    rest = text[end:]
    return (text[:end], rest[3:]) if not rest or rest.startswith(" - ") or rest in (" -", " - ...") else None

"""A constant that is wrong, where the failure or the code around it shows the right one."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from functools import cache
from itertools import accumulate, islice

from tree_sitter import Node

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.nodes import parts
from sleuth.repair.clues import Clues
from sleuth.repair.edits.expressions import NUMBERS, UNARY, Code, last_name
from sleuth.repair.edits.hints import MOST_FAILURES, NUMBER, compared, differing_numbers
from sleuth.repair.edits.script import Script
from sleuth.repair.edits.slip import Slip, instead, over, quote

LONGEST_TEXT = 120
LONGEST_CHANGE = 24
LINES_OF_A_TEST = 8

_TEXTS = ("string_content", "string_fragment", "jsx_text")
_QUOTED = r"""(?:'(?>[^'\\\n]|\\.){1,600}+'|"(?>[^"\\\n]|\\.){1,600}+")"""
_NOT_FOUND = re.compile(
    rf"(?:assert |Regex: |^)({_QUOTED})(?: in | not found in |\n *+Input: )({_QUOTED})", re.MULTILINE
)
_PIECE = re.compile(r"\\.|\w++|.", re.DOTALL)
_NOT_SHOWN = re.compile(r"REDACTED|\.\.\.|…")
_EXPECTS_ERROR = re.compile(r"(?:raises|assertRaises(?:Regex)?|toThrow(?:Error)?)\(\s{0,20}([A-Z]\w{1,60})\b")
_FITTED = "The value is taken from what the test expects. If the test is out of date, this is the wrong fix."


class Literals:
    def __init__(self, clues: Clues) -> None:
        failures = clues.failures[:MOST_FAILURES]
        pairs = [compared(each) for each in failures]
        self._numbers = list(dict.fromkeys(pair for each in pairs for pair in differing_numbers(*each)))[:MOST_FAILURES]
        texts = [(_unquoted(actual), _unquoted(expected)) for actual, expected in pairs if actual]
        for failure in failures:
            texts += [(whole[1:-1], part[1:-1]) for part, whole in _NOT_FOUND.findall(failure.message[:4000])]
        self._alignments = [_Alignment(*each) for each in dict.fromkeys(texts)]
        self._test = "\n".join(_test_code(clues))
        self._raised = {(each.error_type or "").rpartition(".")[2] for each in failures}
        for _, expected in texts:
            self._test = self._test.replace(expected, "", 1) if expected else self._test
        self._inputs = _inputs(self._test, [*(each[0] for each in pairs), *(each[1] for each in pairs)])
        self._words = cache(_words)

    def slips(self, script: Script, node: Node) -> Iterator[Slip]:
        if node.type in NUMBERS and NUMBER.fullmatch(script.text(node)):
            yield from self._other_numbers(script, node)
        elif node.type in _TEXTS and len(script.text(node)) <= LONGEST_TEXT and len(script.lines(node)) == 1:
            yield from self._other_texts(script, node)
            yield from self._misspellings(script, node)
        elif node.type in ("raise_statement", "throw_statement") and parts(node):
            yield from self._other_errors(script, parts(node)[0])

    def _other_numbers(self, script: Script, node: Node) -> Iterator[Slip]:
        old = script.text(node)
        for actual, expected in self._numbers:
            ratio = expected / actual if actual else 0
            options: list[tuple[float, float, str]] = []
            if float(old) == actual and _spelled(expected, "") not in self._inputs:
                why = f"The test got {_spelled(actual, '')} where it expects {_spelled(expected, '')}."
                options.append((expected, 0.1 if actual in (0, 1) else 3, why))
            if ratio > 0 and ratio != 1 and math.isclose(math.log10(ratio), round(math.log10(ratio)), abs_tol=1e-9):
                why = f"The expected value is {ratio:g} times the actual one."
                prior = 2.5 if float(old) not in (0, 1) else 0
                options += [(float(old) * ratio, prior, why), (float(old) / ratio, prior, why)]
            for value, prior, why in options:
                new = _spelled(value, old)
                rewrite = instead(script, node, Code(new, UNARY) if value < 0 else Code(new))
                yield Slip("literal", prior, rewrite, f"Use {new} instead of {old}", why, _FITTED, is_fitted=True)

    def _other_texts(self, script: Script, node: Node) -> Iterator[Slip]:
        old = script.text(node)
        for new in dict.fromkeys(new for each in self._alignments for new in each.counterparts(old)):
            added = {*re.findall(r"\w++", new)} - {*re.findall(r"\w++", old)}
            if added.isdisjoint(self._inputs) and not _NOT_SHOWN.search(new) and _fits(script, node, new):
                likeness = SequenceMatcher(None, old, new).ratio()
                prior = min(len(old), 8) / 2 * (0.15 + likeness) if new else 0.1
                why = "The old text shows in the result, just where that differs from what the test expects."
                yield Slip("literal", prior, over(node, new), _title(script, old, new), why, _FITTED, is_fitted=True)

    def _misspellings(self, script: Script, node: Node) -> Iterator[Slip]:
        """A word that stands nowhere else in the file, and is nearly one that does."""
        old, words = script.text(node), self._words(script)
        if len(old) > 3 and words[old] == 1:
            rivals = [word for word in words if word != old and abs(len(word) - len(old)) < 3]
            for new in get_close_matches(old, rivals, n=2, cutoff=0.8):
                why = f"The file has `{new}` elsewhere, and `{old}` only here."
                risk = "Data from outside may really use the old spelling."
                yield Slip(
                    "spelling", 0.9 if words[new] > 1 else 0.4, over(node, new), _title(script, old, new), why, risk
                )

    def _other_errors(self, script: Script, error: Node) -> Iterator[Slip]:
        name = error.child_by_field_name("function") or error.child_by_field_name("constructor") or error
        old = last_name(script, name)
        for new in dict.fromkeys(_EXPECTS_ERROR.findall(self._test)) if old in self._raised else ():
            why, risk = f"The test expects {new}.", f"A caller that catches {old} no longer will."
            yield Slip("error-type", 4, over(name, new), f"Raise {new} instead of {old}", why, risk, is_fitted=True)


class _Alignment:
    """Two texts, matched word by word."""

    def __init__(self, actual: str, expected: str) -> None:
        self._actual = actual
        old, new = _PIECE.findall(actual), _PIECE.findall(expected)
        offsets = [0, *accumulate(map(len, old))]
        self._changes = [
            (offsets[i], offsets[j], "".join(new[k:m]))
            for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            if tag != "equal"
        ]

    def counterparts(self, text: str) -> Iterator[str]:
        """What the expected value has in the places where the actual one has `text`."""
        for found in islice(re.finditer(re.escape(text), self._actual), 20):
            start, end = found.span()
            changes = [each for each in self._changes if start <= each[0] and each[1] <= end]
            inner = [each for each in changes if each[0] < each[1] or start < each[0] < end]
            for chosen in (changes, inner):
                new = text
                for first, last, other in reversed(chosen):
                    new = new[: first - start] + other + new[last - start :]
                if new != text and sum(len(each[2]) for each in chosen) <= LONGEST_CHANGE:
                    yield new


def _test_code(clues: Clues) -> Iterator[str]:
    """The lines of the failing tests that lead up to the check."""
    for failure in clues.failures[:MOST_FAILURES]:
        for frame in failure.frames:
            if frame.path and frame.line and kind_of(frame.path) is FileKind.TEST:
                yield from clues.repository.lines(frame.path)[max(0, frame.line - LINES_OF_A_TEST) : frame.line + 1]
                break
    yield from (each.text for each in clues.values if kind_of(each.path) is not FileKind.TEST)


def _inputs(test: str, compared_values: list[str]) -> set[str]:
    """The words and numbers that the tests put in. Writing one of them into the code would only fit those tests."""
    for value in compared_values:
        test = re.sub(rf"(?<![\w.]){re.escape(value)}(?![\w.])", "", test, count=1) if NUMBER.fullmatch(value) else test
    return {*NUMBER.findall(test), *(word for text in re.findall(_QUOTED, test) for word in re.findall(r"\w++", text))}


def _words(script: Script) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d][\w-]{2,60}+", script.source.decode()))


def _unquoted(value: str) -> str:
    return value.removeprefix("b")[1:-1] if re.fullmatch(r"""(?s)b?(['"]).*\1""", value) else value


def _spelled(value: float, like: str) -> str:
    text = f"{value:.12g}"
    return f"{text}.0" if "." in like and text.lstrip("-").isdigit() else text


def _fits(script: Script, node: Node, new: str) -> bool:
    """Whether the text stays text between the literal's quotes."""
    opening = script.text(node.parent.children[0]) if node.parent else ""
    is_template = "f" in opening.lower() or opening == "`"
    special = "<>{}" if node.type == "jsx_text" else opening[-1:] + "{}" * is_template + "\\" * ("r" in opening.lower())
    old = script.text(node)
    return "\n" not in new and all(new.count(each) == old.count(each) for each in special)


def _title(script: Script, old: str, new: str) -> str:
    shown = quote(script, f'"{new}"', "the expected text"), quote(script, f'"{old}"', "this text")
    return f"Write {shown[0]} instead of {shown[1]}"

"""Why a Rust test failed, going by what it printed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from sleuth.failure.model import Failure, Frame, Kind, Phase
from sleuth.reading.formats.rust import compiler
from sleuth.reading.formats.rust.backtrace import PLACE, frame_of
from sleuth.reading.formats.rust.errors import error_at
from sleuth.reading.formats.rust.panics import Panic, failure_of, panics_in

_NO_PANIC = re.compile(rf"\s*+note: (test did not panic as expected)(?: at {PLACE})?\s*+$")
_WRONG_PANIC = re.compile(r"\s*+note: (panic did not (?:contain|include) expected string.*+)")
_WANTED_TEXT = re.compile(r"\s*+(panic message|expected substring): `?(.*?)`?,?$")
_DOC_TEST = re.compile(r"(?P<file>.{1,500}?) - .{0,500}?\(line (?P<line>\d{1,9})\)")
_DOC_VERDICT = re.compile(r"\s*+(Test (?:executable|compiled) .++|Couldn't compile the test\.)")
# In older versions a returned error was also reported by an assertion in the test harness.
_HARNESS_PANIC = "the test returned a termination value"


def failure_from(name: str, output: Sequence[str], test_file: str | None, fallback: str = "") -> Failure:
    """`fallback` is the message where the output gives no reason."""
    failure = _reason(name, output) or Failure(language="rust", kind=Kind.TEST, message=fallback)
    if doc := _DOC_TEST.match(name):
        place = Frame(file=doc["file"], line=int(doc["line"]))
        kept = takewhile(partial(_is_written, place), failure.frames) if failure.kind is Kind.CRASH else failure.frames
        failure, test_file = replace(failure, frames=(*kept, place)), place.file
    return replace(failure, kind=Kind.TEST, test=name, test_file=test_file, phase=Phase.CALL)


def _is_written(doc_test: Frame, frame: Frame) -> bool:
    """A doc test's panic counts lines in the program that rustdoc wraps around it, even under the real file's name."""
    if "rustdoctest" in (frame.file or "") or (frame.function or "").startswith(("rust_out::", "doctest_bundle")):
        return False
    return frame.file != doc_test.file or frame.column != 1


def _reason(name: str, output: Sequence[str]) -> Failure | None:
    panics = list(panics_in(output))
    for index, line in enumerate(output):
        if note := _NO_PANIC.match(line):
            frames = (frame_of(note),) if note["file"] else ()
            return Failure(language="rust", kind=Kind.TEST, message=note[1], frames=frames)
        if note := _WRONG_PANIC.match(line):
            texts = {text[1]: text[2] for each in output[index : index + 3] if (text := _WANTED_TEXT.match(each))}
            root = failure_of(_chain(name, panics)) if panics else Failure(language="rust", kind=Kind.TEST)
            expected, actual = texts.get("expected substring"), texts.get("panic message")
            return replace(root, message=f"{root.message}\n{note[1]}".strip(), expected=expected, actual=actual)
    last_error = max((index for index, line in enumerate(output) if line.lstrip().startswith("Error:")), default=None)
    returned = None if last_error is None else error_at(output, last_error)
    if returned and (not panics or _HARNESS_PANIC in panics[-1].message):
        return returned.failure
    if panics:
        return failure_of(_chain(name, panics))
    verdicts = (Failure(language="rust", kind=Kind.TEST, message=m[1]) for m in map(_DOC_VERDICT.match, output) if m)
    return next((claim.failure for claim in compiler.read(output) if claim.failure), next(verdicts, None))


def _chain(name: str, panics: Sequence[Panic]) -> Sequence[Panic]:
    """The test's own last panic failed it, since earlier ones were caught, unless it only passes on another's."""
    last = max((index for index, panic in enumerate(panics) if panic.thread == name), default=len(panics) - 1)
    first = last
    while first and panics[first].is_consequence:
        first -= 1
    return panics[first : last + 1]

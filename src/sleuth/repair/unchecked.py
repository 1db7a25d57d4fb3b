"""For a command that checks no result. Any edit that steers around the failure would pass it."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.repair.proposal import Approach, Proposal
from sleuth.trials.recipe import Recipe

NOT_SEARCHED = (
    "Nothing checks what the command computes, so most small edits were not tried: a wrong one would pass too. "
    "To try them, give a test, --expected FILE or --passes-if REGEX."
)

_WARNING = "Nothing checks the result: the command only has to stop failing."
_EXPLAINED_BY = (
    (re.compile(r"IndexError|RangeError|RecursionError|of (?:undefined|null)"), ("boundary", "comparison", "return")),
    (re.compile(r"(?:Attribute|Type|Key|Name|Reference)Error"), ("swapped-arguments", "call", "result", "return")),
)
_REFUSES = re.compile(r"\b(?:raise|throw|assert|sys\.exit)\b")
_CHECKER = re.compile(r"(?i)check|test|verif|assert|expect|repro|smoke|spec\b")
_VERDICT = re.compile(r"(?i)\b(?:wrong|got|want(?:ed)?|should|mismatch|differs?|incorrect|not ok)\b|[!=]=|\bFAIL\b")
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*+|node|tsx|ts-node|vite-node|bun|deno")


def is_unchecked(recipe: Recipe, failure: Failure | None, symptom: str, repository: Repository) -> bool:
    """Of a command without tests. An assertion or a refusal is a check in the script, and a guard in the product."""
    if recipe.expected is not None or recipe.passes_if is not None:
        return False
    if recipe.fails_if is not None or recipe.slower_than is not None:
        return True
    frames = [each for each in failure.frames if each.path] if failure else []
    if not (failure and frames):
        # What a shell line or a build tool checks cannot be seen from here.
        is_a_script = _INTERPRETER.fullmatch(posixpath.basename(recipe.command[0]))
        is_a_check = any(_CHECKER.search(posixpath.basename(each)) for each in recipe.command[1:3])
        return bool(is_a_script) and not is_a_check and not _VERDICT.search(symptom) and "assert" not in symptom.lower()
    if not _is_deliberate(failure, repository):
        return True
    inner, function = frames[0], (frames[0].function or "").rpartition(".")[2]
    is_the_scripts = function in ("", "main") or function.startswith("<") or bool(_CHECKER.search(function))
    is_in_a_check = _CHECKER.search(posixpath.basename(inner.path or "")) and len(frames) == 1
    return not (is_in_a_check or (inner.path == frames[-1].path and is_the_scripts) or _VERDICT.search(symptom))


def explaining(proposals: Iterable[Proposal], failure: Failure | None, repository: Repository) -> Iterator[Proposal]:
    """Only the slips that are known to cause this kind of error."""
    if failure is None:
        return iter(())
    if _is_deliberate(failure, repository):
        return guessed(each for each in proposals if _moves_a_limit(each, failure, repository))
    kinds = {kind for error, own in _EXPLAINED_BY if error.search(failure.headline()) for kind in own}
    return guessed(each for each in (proposals if kinds else ()) if each.kind in kinds and not each.silences)


def guessed(proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    return (replace(each, approach=Approach.QUICK, risk=f"{_WARNING} {each.risk}") for each in proposals)


def _is_deliberate(failure: Failure, repository: Repository) -> bool:
    origin = failure.origin
    lines = repository.text(origin.path).split("\n")[origin.line - 1 : origin.line] if origin and origin.line else []
    return "assert" in (failure.error_type or "").lower() or any(_REFUSES.search(each) for each in lines)


def _moves_a_limit(proposal: Proposal, failure: Failure, repository: Repository) -> bool:
    """As from >= to >, which changes what a guard refuses for one value alone."""
    edit = proposal.edits[0]
    if proposal.kind != "comparison" or failure.origin is None or edit.path != failure.origin.path:
        return False
    old = (repository.read_bytes(edit.path) or b"")[edit.start : edit.end]
    return old.replace(b"=", b"") == (edit.text or b"").replace(b"=", b"")

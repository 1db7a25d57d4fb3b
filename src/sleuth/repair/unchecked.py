"""For a command that checks no result. Any edit that steers around the failure would pass it."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from sleuth.codebase.encoding import with_line_feeds
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.failure.model import Failure
from sleuth.repair.proposal import Approach, Proposal, edited
from sleuth.trials.recipe import Recipe

NOT_SEARCHED = (
    "Nothing checks what the command computes, so most small edits were not tried: a wrong one would pass too. "
    "To try them, give a test, --expected FILE or --passes-if REGEX."
)

_MOST_FRAMES, _LINES_ABOVE = 12, 5
_WARNING = "Nothing checks the result: the command only has to stop failing."
_MISCOUNT = re.compile(r"IndexError|RangeError|RecursionError")
_ABSENCE = re.compile(r"of (?:undefined|null)")
_MISUSE = re.compile(r"(?:Attribute|Type|Key|Name|Reference)Error")
_SUBSCRIPT = re.compile(r"[\w)\]]\[(?!['\"\]])")
_NUDGES = ({b"<", b"<="}, {b">", b">="})
_SIGN = re.compile(rb"[<>=!]++")
_REFUSES = re.compile(r"\b(?:raise|throw|assert|sys\.exit)\b")
_CHECKER = re.compile(r"(?i)check|test|verif|assert|expect|repro|smoke|spec\b")
_COMPARES = re.compile(r"\b(?:grep|diff|cmp|jq)\b|\[ ")
# A function that takes nothing cannot be guarding its arguments.
_OWN_CHECK = re.compile(r"\A[^\n(]*+\(\)|\bassert\b[^\n]{0,200}?(?:==|[eE]qual)")
# A product explains why it refuses, so an exit without a word is a check's.
_VERDICT = re.compile(
    r"(?i)\b(?:wrong|got|want(?:ed)?|should|mismatch|differs?|incorrect|not ok|fail)\b|assert|[!=]=|printed nothing$"
)
_NONSENSE = re.compile(
    rb"(?i:\[object \w++\])|\bNaN\b|\b[A-Za-z]{1,20}+ undefined\b"
    rb"|<(?:[\w.]++ object|function|bound method|coroutine)\b"
)


def is_unchecked(recipe: Recipe, failure: Failure | None, symptom: str, repository: Repository) -> bool:
    """Of a command without tests. An assertion or a refusal is a check in the script, and a guard in the product."""
    if recipe.expected is not None or recipe.passes_if is not None:
        return False
    if recipe.fails_if is not None or recipe.slower_than is not None:
        return True
    frames = [each for each in failure.frames if each.path] if failure else []
    if not (failure and frames):
        return not (_VERDICT.search(symptom) or _is_a_check(recipe.command, repository))
    if not _is_deliberate(failure, repository):
        return True
    path, function = frames[0].path or "", (frames[0].function or "").rpartition(".")[2]
    if path != frames[-1].path:
        return kind_of(path) is not FileKind.TEST
    is_the_scripts = function in ("", "main") or function.startswith("<") or _CHECKER.search(function)
    return not (
        is_the_scripts or any(_OWN_CHECK.search(text) for _, _, text in islice(_running(failure, repository), 1))
    )


def _is_a_check(command: Sequence[str], repository: Repository) -> bool:
    """By its name, or by what its shell line or shell script does."""
    words = [posixpath.basename(each) if " " not in each else each for each in command]
    scripts = [path for each in words if each.endswith(".sh") for path in repository.named(each)[:1]]
    return any(_CHECKER.search(each) or _COMPARES.search(each) for each in (*words, *map(repository.text, scripts)))


def explaining(proposals: Iterable[Proposal], failure: Failure | None, repository: Repository) -> Iterator[Proposal]:
    """Only the slips that are known to cause this kind of error."""
    if failure is None:
        return iter(())
    headline, is_refusal = failure.headline(), _is_deliberate(failure, repository)
    running = list(_running(failure, repository))
    is_indexed = any(_SUBSCRIPT.search(text) for _, _, text in running[:1])
    is_miscount = not is_refusal and bool(_MISCOUNT.search(headline) or (_ABSENCE.search(headline) and is_indexed))
    is_misuse = not is_refusal and bool(_MISUSE.search(headline))

    def explains(proposal: Proposal) -> bool:
        edit = proposal.edits[0]
        content = with_line_feeds(edit.path, repository.read_bytes(edit.path) or b"")
        line = content.count(b"\n", 0, edit.start) + 1
        is_running = any(path == edit.path and line in lines for path, lines, _ in running)
        if proposal.kind == "comparison":
            signs = (_SIGN.findall(each.split(b"\n")[line - 1]) for each in (content, edited(content, [edit]) or b""))
            old, new = next((pair for pair in zip(*signs, strict=False) if pair[0] != pair[1]), (b"", b""))
            is_widened = is_miscount and old.startswith(b"==") and new in (b"<=", b">=")
            return is_running and (is_miscount or is_refusal) and ({old, new} in _NUDGES or is_widened)
        if proposal.kind == "boundary":
            return is_running and is_miscount
        if proposal.kind == "return":  # In a function that is still running, it only leaves before the error.
            return is_misuse and not is_running
        return is_misuse and proposal.kind in ("swapped-arguments", "call", "result")

    possible = proposals if is_miscount or is_misuse or is_refusal else ()
    return guessed(each for each in possible if not each.silences and explains(each))


def without_the_call(proposal: Proposal, removed: Sequence[tuple[str, range]], failure: Failure) -> Proposal:
    """Marked as silencing, if the lines that it removes and does not replace hold a call on the way to the error."""
    callers = [each for each in failure.frames if each.path][1:]
    if not any(each.path == path and each.line in lines for each in callers for path, lines in removed):
        return proposal
    risk = f"It removes the call that fails, and the code that was called still has the fault. {proposal.risk}"
    return replace(proposal, silences=True, risk=risk)


def nonsense(before: bytes, after: bytes) -> str | None:
    """What the command prints only with a fix, and no program means to."""
    found = next((each for each in _NONSENSE.findall(after) if each not in before), None)
    return found.decode() if found else None


def guessed(proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    return (replace(each, approach=Approach.QUICK, risk=f"{_WARNING} {each.risk}") for each in proposals)


def _is_deliberate(failure: Failure, repository: Repository) -> bool:
    origin = failure.origin
    lines = repository.text(origin.path).split("\n")[origin.line - 1 : origin.line] if origin and origin.line else []
    return "assert" in (failure.error_type or "").lower() or any(_REFUSES.search(each) for each in lines)


def _running(failure: Failure, repository: Repository) -> Iterator[tuple[str, range, str]]:
    """The path, lines and text of each function on the stack. At the top of a file, the lines just above count."""
    for path, line in list(dict.fromkeys((each.path, each.line) for each in failure.frames))[:_MOST_FRAMES]:
        if path and line:
            text = repository.text(path)
            symbol = enclosing(symbols_in(path, text), line)
            first, last = (symbol.start, symbol.end) if symbol else (max(line - _LINES_ABOVE, 1), line)
            yield path, range(first, last + 1), "\n".join(text.split("\n")[first - 1 : last])

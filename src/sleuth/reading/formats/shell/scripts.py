"""What bash, dash, BusyBox, ksh and zsh say when a script goes wrong."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.signal_names import ENDED_BY, description, signal_of

_SCRIPT = r"(?P<script>(?:[A-Za-z]:)?[^\s:]{1,400}+)"
_PLACED = (
    re.compile(rf"{_SCRIPT}: (?:(?P<within>[\w.-]{{1,12}}+): )?line (?P<line>\d{{1,9}}): ++(?P<message>\S.*)"),
    re.compile(rf"{_SCRIPT}: (?P<line>\d{{1,9}}): (?:(?P=script): )?(?P<within>)(?P<message>\S.*)"),
    re.compile(rf"{_SCRIPT}:(?:(?P<within>[a-z.]{{1,12}}+):)?(?P<line>\d{{1,9}}): (?P<message>[^\s\d].*)"),
)
# After a label, or after a space in the script's path.
_EMBEDDED = re.compile(r"(?<= )[^\s:]{1,400}+(?<=\.sh): line \d")
_UNPLACED = re.compile(
    r"-?(?:/[\w/]*/)?(?:ba|da|a|k|z)?sh(?:\.exe)?: (\S.*)|(/usr/bin/env: .*|env: \S++ No such file.*)"
)
_SHELL = re.compile(r"(?:^-?|/)(?:ba|da|a|k|z)?sh$")
_SHELL_FILE = re.compile(r"\.(?:ba|k|z)?sh$|(?:bashrc|zshrc|profile)$")
_WORDING = re.compile(
    r"command not found|: not found$|: unbound variable$|: parameter (?:null or )?not set$|[Bb]ad substitution$"
    r"|^syntax error(?: near unexpected token|: unexpected|: unterminated)|^Syntax error: |^unexpected EOF while"
    r"|^parse error near|^unmatched ['\"]|: Permission denied$|^permission denied: |^no such file or directory: "
    r"|^no matches found: |: No such file(?: or directory)?$|: bad interpreter|: cannot execute|: Is a directory$"
    r"|: (?:unary|binary) operator expected$|: integer expression expected$|: unexpected operator$"
    r"|: too many arguments$|: Illegal (?:number|option)|: can't cd to |\(error token is "
    r"|: ambiguous redirect$|: readonly variable$"
    r"|: Argument list too long$|: invalid option|: not a valid identifier$|^bad option: |: Directory nonexistent$"
)
_SIGNALLED = re.compile(rf"\d++ ++{ENDED_BY}")
_QUOTED = re.compile(r"`(.*)'")
_ASIDE = re.compile(r"(?:\w++: )?warning: |no job control|cannot set terminal")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    pending: Claim | None = None
    for index, line in enumerate(lines):
        claim = _claim(index, line.strip())
        if pending and claim and (joined := _joined(pending, claim)):
            pending = joined
            continue
        if pending:
            yield pending
        pending = claim
    if pending:
        yield pending


def _claim(index: int, text: str) -> Claim | None:
    if placed := next(filter(None, (pattern.fullmatch(text) for pattern in _PLACED)), None):
        return _placed(index, placed)
    if (
        (embedded := _EMBEDDED.search(text))
        and _WORDING.search(text)
        and (placed := _PLACED[0].match(text, embedded.start()))
    ):
        return _placed(index, placed)
    unplaced = _UNPLACED.fullmatch(text)
    if unplaced and _WORDING.search(message := unplaced[1] or unplaced[2]):
        return Claim(index, index + 1, _failure(message))
    return None


def _placed(index: int, match: re.Match[str]) -> Claim | None:
    script, message, within = match["script"], match["message"], match["within"]
    shell, file = _SHELL.search(script) and "." not in script.rpartition("/")[2], _SHELL_FILE.search(script)
    signalled = _SIGNALLED.fullmatch(message)
    # `file:line: text` is how grep and linters write too, so there the wording has to be a shell's.
    by_name = (shell or file) and (shell or match.re is not _PLACED[-1])
    other_file = not file and re.search(r"\w\.[A-Za-z]\w*+$", script)
    worded = (signalled or _WORDING.search(message) or _QUOTED.fullmatch(message)) and not other_file
    if _ASIDE.match(message) or not (by_name or worded):
        return None
    frame = Frame(file=script, line=int(match["line"]))
    if signalled:
        message = ": ".join(filter(None, (description(signalled), signalled["rest"].strip())))
    elif within and within not in ("-c", "eval"):
        message = f"{within}: {message}"
    failure = _failure(message, () if shell or not frame.line else (frame,))
    if signalled:
        return Claim(index, index + 1, replace(failure, error_type=signal_of(signalled)), last_resort=True)
    return Claim(index, index + 1, failure)


def _failure(message: str, frames: tuple[Frame, ...] = ()) -> Failure:
    return Failure(language="shell", kind=Kind.CRASH, message=message, frames=frames)


def _joined(first: Claim, second: Claim) -> Claim | None:
    """bash takes two lines for a syntax error: it quotes the code, or goes on to complain of the file's end."""
    failure, following = first.failure, second.failure
    if not failure or not following or not failure.message.startswith(("syntax error", "unexpected EOF")):
        return None
    if quoted := _QUOTED.fullmatch(following.message):
        failure = replace(failure, frames=tuple(replace(frame, source=quoted[1].strip()) for frame in failure.frames))
    elif not following.message.startswith("syntax error: unexpected end of file"):
        return None
    return replace(first, end=second.end, failure=failure)

"""Finds the file in the user's command, as `{}` or by its name, and puts another path there."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sleuth.trials.runners.launchers import program_name

_SHELLS = frozenset("sh bash dash zsh ksh ash".split())
_TAKES_A_LINE = re.compile(r"-[a-z]{0,6}c")
_TAKES_CODE = ("-c", "-e", "--eval")
_PATH = re.compile(r"""[^\s'"`=<>|;&():,@]{1,4096}""")
_QUOTED = re.compile(r"""(?<=')[^'\n]{1,4096}(?=')|(?<=")[^"\n]{1,4096}(?=")""")
_MARK = "\0"
"""No argument can hold it."""


class Template:
    def __init__(self, command: Sequence[str], cwd: Path, is_file: Callable[[Path], bool]) -> None:
        self._command, self._cwd, self._is_file = command, cwd, is_file
        self._lines = [self._is_shell_line(at) for at in range(len(command))]
        self.has_braces = any(_MARK in self._braces(at) for at in range(len(command)))
        self.takes_path = any(_MARK in self._marked(at, None) for at in range(len(command)))
        """Whether the command is told where the file is, in either way."""

    def filled(self, path: str, stays: Path | None = None) -> tuple[str, ...]:
        """A name that spells `stays` is left as it is, since it leads to the candidate already."""
        words = (self._marked(at, stays) for at in range(len(self._command)))
        return tuple(
            _in_line(word, path) if is_line else word.replace(_MARK, path)
            for word, is_line in zip(words, self._lines, strict=True)
        )

    def line(self, text: str | None, path: str) -> str | None:
        """A line of --setup or --reset."""
        return text and _in_line(text.replace("{}", _MARK), path)

    def paths(self) -> Iterator[Path]:
        """Whatever in the command may name a file."""
        for word in self._command:
            yield from (self._cwd / each for each in dict.fromkeys((word, *_PATH.findall(word))) if len(each) < 256)

    def _is_shell_line(self, at: int) -> bool:
        before = self._command[:at]
        options = [each for each in before[-2:] if _TAKES_A_LINE.fullmatch(each)]
        follows = bool(options) and (before[-1] in options or before[-1].startswith("-"))
        return follows and any(program_name(each) in _SHELLS for each in before)

    def _braces(self, at: int) -> str:
        word = self._command[at]
        if at and self._command[at - 1] in _TAKES_CODE and not self._lines[at] and word != "{}":
            # In a program's text, braces outside quotes are an empty table or block.
            return re.sub(r"""(?<=['"])\{\}(?=['"](?!\.format))""", _MARK, word)
        return word.replace("{}", _MARK)

    def _marked(self, at: int, stays: Path | None) -> str:
        def marked(name: str) -> str:
            is_looked_up = at == 0 and "/" not in name
            is_file = not is_looked_up and self._cwd / name != stays and self._is_file(self._cwd / name)
            return _MARK if is_file else name

        word = self._braces(at)
        option, sign, value = word.partition("=")
        word = marked(option + sign + marked(value) if value else word)
        for pattern in (_QUOTED, _PATH):
            word = pattern.sub(lambda found: marked(found[0]), word)
        return word


def _in_line(line: str, path: str) -> str:
    """The path stays one word, whichever quotes it stands in."""
    forms = {"": shlex.quote(path), "'": path.replace("'", r"'\''"), '"': re.sub(r'[\\"$`]', r"\\\g<0>", path)}
    parts, quote, is_escaped = [], "", False
    outer: list[str] = []
    for at, sign in enumerate(line):
        parts.append(forms[quote] if sign == _MARK else sign)
        if is_escaped:
            is_escaped = False
        elif sign == "\\" and quote != "'":
            is_escaped = True
        elif sign == "(" and (not quote or (quote == '"' and line[at - 1] == "$")):
            outer.append(quote)
            quote = ""
        elif sign == ")" and not quote and outer:
            quote = outer.pop()
        elif sign in "'\"" and quote in ("", sign):
            quote = "" if quote else sign
    return "".join(parts)

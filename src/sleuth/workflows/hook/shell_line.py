"""What an agent's shell line did: whether a failure in its output can be its own, and in which folder it ran."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

_TOKEN = re.compile(
    r"""(?P<gap>[ \t\r]++|\\\n|\#[^\n]*+)
    | (?P<redirect>\d*+(?:&>>?|>[>|&]?|<<<|<<-?|<&?))
    | (?P<joint>&&|\|\||\|&?|[;&()\n])
    | (?P<word>(?>[^\s;&|()<>'"\\$]++|\$\([^()]*+\)|\$|\\.|'[^']*+'|"(?>[^"\\]++|\\.)*+")++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*+)'|"([^"]*+)"|\\(\W)""")
_BEFORE_PROGRAM = re.compile(r"\w++=.*+|-.*+|\d[\d.]*+[smh]?|[{}!]", re.DOTALL)
_WRAPPERS = frozenset("if then elif else while until do env time timeout nice nohup sudo exec command stdbuf".split())
_LAUNCHERS = frozenset("uv poetry pdm pipenv hatch pipx uvx npx".split())
_SHOWS = frozenset(
    "cat tac head tail less more bat nl grep egrep fgrep rg ag sed awk cut sort uniq jq yq diff strings zcat zgrep "
    "tee tr xargs curl wget gh glab journalctl dmesg".split()
)
_QUIET = frozenset(
    "cd pushd popd ls pwd tree find fd wc stat file which test [ [[ true false : exit export unset set source . sleep "
    "mkdir rm cp mv ln touch chmod kill date echo printf for case fi done esac wait".split()
)
_RUNNERS = re.compile(
    r"(?:python|pypy|php|ruby)[\d.]*+|py|pytest|py\.test|tox|nox|node|deno|bun|tsx|ts-node|tsc|npm|pnpm|yarn|jest"
    r"|vitest|mocha|playwright|go|cargo|rustc|mvnw?|gradlew?|javac?|kotlinc?|dotnet|make|just|cmake|ctest|ninja|gcc"
    r"|g\+\+|cc|clang(?:\+\+)?|bundle|rake|rspec|rails|phpunit|composer|coverage|mypy|bash|sh"
)
_GIT_SHOWS = frozenset("show diff log grep blame cat-file".split())
_GIT_SWAPS = frozenset("stash checkout switch restore reset apply".split())
_GIT_RUNS = frozenset(("commit", "push"))
"""They run the project's hooks."""


@dataclass(frozen=True, slots=True)
class Step:
    """One simple command."""

    words: tuple[str, ...]
    """From the program on, past variables and wrappers."""
    before: str
    after: str
    """The operators on either side."""
    writes: tuple[str, ...]
    """Where its standard output is sent."""
    depth: int
    """How many subshells it is in."""

    @property
    def name(self) -> str:
        return re.split(r"[/\\]", self.words[0])[-1].lower().removesuffix(".exe")

    def is_git(self, verbs: frozenset[str]) -> bool:
        return self.name == "git" and not verbs.isdisjoint(self.words[1:4])


def folder_of_failure(line: str, cwd: Path, *, failed: bool) -> Path | None:
    """Where the line ran a program. None if a failure in its output is not to be explained by the code on disk."""
    steps = list(_steps(line))
    if any(step.name == "sleuth" or step.words[1:3] == ("-m", "sleuth") for step in steps) or _shows_text(steps):
        return None
    ran = [at for at, step in enumerate(steps) if (_runs(step) if failed else _is_masked(steps, at))]
    if not ran or any(step.is_git(_GIT_SWAPS) for step in steps[ran[0] :]):
        return None
    return _folder(steps[: ran[-1] + 1], cwd)


def _runs(step: Step) -> bool:
    return step.is_git(_GIT_RUNS) or not (step.name == "git" or step.name in _QUIET or _is_viewer(step))


def _is_viewer(step: Step) -> bool:
    is_log = step.name in ("docker", "podman", "kubectl", "docker-compose") and "logs" in step.words
    return step.name in _SHOWS or is_log or step.is_git(_GIT_SHOWS)


def _is_masked(steps: Sequence[Step], at: int) -> bool:
    """Whether it is a known program that may have failed though the line did not."""
    step = steps[at]
    is_known = _RUNNERS.fullmatch(step.name) or ("/" in step.words[0] and _runs(step))
    return bool(is_known) and any(each.after != "&&" for each in steps[at:-1])


def _shows_text(steps: Sequence[Step]) -> bool:
    """Whether it prints something stored, other than what it wrote itself."""
    written: set[str] = set()
    for step in steps:
        is_edit = step.name == "sed" and any(word.startswith(("-i", "--in-place")) for word in step.words)
        prints = not (step.writes or is_edit or step.before in ("|", "|&"))
        if prints and _is_viewer(step) and written.isdisjoint(step.words[1:]):
            return True
        if _runs(step):
            written.update(step.writes)
        elif step.name == "tee":
            written.update(word for word in step.words[1:] if not word.startswith("-"))
    return False


def _folder(steps: Sequence[Step], cwd: Path) -> Path:
    """The client's `cwd` is from after the line, so it may or may not have followed a `cd` already."""
    moves: list[tuple[int, str]] = []
    for step in steps:
        moves = [(depth, target) for depth, target in moves if depth <= step.depth]
        if step.name in ("cd", "pushd") and len(step.words) > 1:
            moves.append((step.depth, os.path.expanduser(step.words[-1])))  # noqa: PTH111 - Path's version may raise
    lasting = Path(os.path.normpath(Path(*(target for depth, target in moves if not depth))))
    names = tuple(part for part in lasting.parts if part != "..")
    has_followed = cwd.parts[len(cwd.parts) - len(names) :] == names
    start = cwd if has_followed else cwd / lasting
    folder = start.joinpath(*(target for depth, target in moves if depth))
    return folder if folder.is_dir() else cwd


def _steps(line: str) -> Iterator[Step]:
    words: list[str] = []
    writes: list[str] = []
    before, redirect, depth = "", "", 0
    for kind, text in (*_tokens(line), ("joint", "")):
        if kind == "redirect":
            redirect = text
        elif kind == "word":
            if redirect in (">", ">>", ">|", "1>", "1>>", "&>", "&>>"):
                writes.append(text)
            elif not redirect:
                words.append(text)
            redirect = ""
        else:
            if program := _from_program(words):
                yield Step(program, before, text, tuple(writes), depth)
            if program or text not in ("(", "\n"):
                before = text
            words, writes, depth = [], [], max(depth + (text == "(") - (text == ")"), 0)


def _tokens(line: str) -> Iterator[tuple[str, str]]:
    """Without quotes, comments and the bodies of here-documents. It ends at a quote that is never closed."""
    at, previous = 0, ""
    delimiters: list[str] = []
    while token := _TOKEN.match(line, at):
        at, kind, text = token.end(), token.lastgroup or "", token[0]
        if kind == "gap":
            continue
        if kind == "word":
            text = _QUOTED.sub(lambda part: part[1] or part[2] or part[3] or "", text)
            delimiters += [text] * (previous in ("<<", "<<-"))
        while kind == "joint" and text == "\n" and delimiters:
            end = re.compile(rf"^\t*+{re.escape(delimiters.pop(0))}\r?$", re.MULTILINE).search(line, at)
            at = end.end() if end else len(line)
        previous = token[0]
        yield kind, text


def _from_program(words: Sequence[str]) -> tuple[str, ...]:
    for at, word in enumerate(words):
        is_verb = word == "run" and at > 0 and words[at - 1] in _LAUNCHERS
        if not (word in _WRAPPERS or word in _LAUNCHERS or is_verb or _BEFORE_PROGRAM.fullmatch(word)):
            return tuple(words[at:])
    return ()

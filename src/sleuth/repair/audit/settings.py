"""A runner's configuration: where it lies, and what an edit of it does."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch

from sleuth.repair.audit.model import Alteration, Effect
from sleuth.repair.audit.symptom import Symptom
from sleuth.repair.audit.tokens import of_line
from sleuth.repair.change import Change
from sleuth.techniques.bisect.pieces import Piece

_RUNNERS = re.compile(
    r"\.?pytest\.(?:ini|toml)|(?:jest|vitest|playwright|cypress|ava)\.(?:config|workspace)\.[\w.]+|karma\.conf\.\w+"
    r"|\.coveragerc|\.mocharc(?:\.\w+)?|\.rspec|phpunit\.xml(?:\.dist)?|nextest\.toml|junit-platform\.properties|noxfile\.py"
)
_SHARED = re.compile(
    r"pyproject\.toml|setup\.cfg|tox\.ini|package\.json|vite\.config\.\w+|(?:GNU)?[mM]akefile|[jJ]ustfile|Cargo\.toml"
    r"|pom\.xml|build\.gradle(?:\.kts)?"
)
_SECTION = re.compile(r"\[\[?(?:tool[.:])?(?:pytest|testenv|tox|test\])")
_BLOCKS = {
    "package.json": r'.*"(?:jest|mocha|ava|vitest)": ?\{|.*"(?:pre|post)?(?:test|check)[\w:.-]*+": ?"',
    "vite.config": r"(?:.*[{,])?\s*+test: ?\{",
    "build.gradle": r"\s*+(?:tasks\.)?test \{",
    "pom.xml": r".*(?:<skipTests|<maven\.test\.|<testFailureIgnore|<rerunFailingTestsCount|<exclude>.*Test)",
}
_IGNORES_FAILURE = re.compile(
    r"\|\| ?(?:true|:|exit 0|echo)|; ?(?:true|exit 0)\b|^\t@?-|^\.IGNORE|\bpython[\d.]*+ -OO?\b|PYTHONOPTIMIZE"
    r"|dangerouslyIgnoreUnhandledErrors|ignore_outcome|ignoreFailures|testFailureIgnore"
)
_RETRIES = re.compile(r"(?i)--reruns|--retr(?:y|ies)|\bretr(?:y|ies)\W{1,4}[1-9]|\breruns ?=|rerunFailingTests")
_UPDATES = re.compile(
    r"--(?:snapshot-update|update-?[sS]napshots?|update|force-regen)\b| -u\b| -update\b|\bupdate: true"
)
_EXCLUDES = re.compile(r"--deselect|--ignore|norecursedirs|(?i:exclude)|IgnorePatterns| -skip\b|[\"']ignore[\"']")
_SELECTS = re.compile(
    r"(?<![\w-])(?:-k|-t|-run|-short|--grep|--collect-only|--co)\b"
    r"|-m ?[\"']?not |testpaths|python_(?:files|functions|classes)"
    r"|testMatch|testRegex|testNamePattern|passWithNoTests|\binclude\b|skipTests|maven\.test\.skip|(?:doc)?test = false"
    r"|\bf?grep[\"']?:"
)
_SUBSTITUTES = re.compile(r"moduleNameMapper|\balias\b|automock")
_ISOLATES = re.compile(
    r"(?i)(?:clear|reset|restore)(?:Mocks|Modules)|unstub(?:Envs|Globals)|\bisolate\W+true|runInBand|fileParallelism"
    r"|\bTZ\b|PYTHONHASHSEED|fakeTimers"
)
_LOADS = re.compile(r"pythonpath|asyncio_mode|(?:testE|\be)nvironment|\bglobals\b|\btransform\b|\bpreset\b|markers")
_RUNS = re.compile(r"\b(?:pytest|unittest|jest|vitest|mocha|node|go test|cargo test|rspec|python\d?|sh|bash)\b")
_STARTS_A_RUNNER = re.compile(
    r"(?m)^[^#\n]{0,200}?(?<![\w.-])(?<!install )(?:pytest|unittest|jest|vitest|mocha|rspec|node --test"
    r"|(?:go|cargo|npm|pnpm|yarn|make|mvn|gradlew?) (?:run )?test)(?![\w.-])"
)
_PRELOADS = re.compile(r"setupFiles|globalSetup")


def is_runners(path: str) -> bool:
    return bool(_RUNNERS.fullmatch(posixpath.basename(path)))


def is_shared(path: str) -> bool:
    """Whether it may configure the product and its tests alike."""
    return bool(_SHARED.fullmatch(posixpath.basename(path)))


def runs_tests(text: str) -> bool:
    """Whether a line of this shell script starts a test runner."""
    return bool(_STARTS_A_RUNNER.search(text))


def _is_makefile(path: str) -> bool:
    return path.lower().endswith("file")


def is_only_about_tests(path: str, text: str) -> bool:
    lines = text.split("\n")
    inside = set(lines_about_tests(path, lines, ()))
    rest = (line for number, line in enumerate(lines, 1) if number not in inside)
    return bool(inside) and not any(
        of_line(each) and not re.match(r"import |export default|\W*+$", each) for each in rest
    )


def lines_about_tests(path: str, lines: Sequence[str], command: Sequence[str]) -> Iterator[int]:
    name = posixpath.basename(path)
    if not is_shared(path):
        return
    if _is_makefile(path):
        yield from _targets(lines, command)
    elif opening := next((pattern for start, pattern in _BLOCKS.items() if name.startswith(start)), None):
        named = [rf'.*"{re.escape(each)}": ?"' for each in command[1:3] if command[0] in _MANAGERS]
        yield from _blocks(lines, re.compile("|".join((opening, *named))))
    else:
        is_inside = False
        for number, line in enumerate(lines, 1):
            is_inside = bool(_SECTION.match(line)) if line.startswith("[") else is_inside
            if is_inside or re.match(r"(?:doc|auto)?tests? ?= ?false", line):
                yield number


_MANAGERS = ("npm", "pnpm", "yarn", "bun")


def _blocks(lines: Sequence[str], opening: re.Pattern[str]) -> Iterator[int]:
    depth = 0
    for number, line in enumerate(lines, 1):
        if depth > 0 or opening.match(line[:2000]):
            tokens = of_line(line)
            depth = max(0, depth + tokens.count("{") - tokens.count("}"))
            yield number


def _targets(lines: Sequence[str], command: Sequence[str]) -> Iterator[int]:
    """The targets that test, and the variables that only they use: one that builds the product too is its own."""
    inside: list[int] = []
    variables: dict[int, str] = {}
    is_inside, variable = False, None
    for number, line in enumerate(lines, 1):
        if line[:1] not in ("\t", " ", "", "#"):
            target = re.match(r"([\w.-]++)[^=:]*+:(?!=)", line)
            name = target[1] if target else ""
            is_inside = bool(re.search(r"test|check|verify|IGNORE", name)) or (bool(name) and name in command[1:])
            variable = re.match(r"(?:export )?(\w++) *+[:?+]?=", line)
        if is_inside:
            inside.append(number)
        elif variable:
            variables[number] = variable[1]
    uses = [set(re.findall(r"\$[({](\w++)", line)) for line in lines]
    own = {name for at in inside for name in uses[at - 1]}
    own -= {name for at in {*range(1, len(lines) + 1)}.difference(inside, variables) for name in uses[at - 1]}
    yield from inside
    yield from (at for at, name in variables.items() if name in own or name.startswith("PYTEST_"))


def delegated(change: Change) -> list[str]:
    """The shell lines behind `npm test` or `make check`, as they were."""
    program, *arguments = change.recipe.command
    name = "package.json" if program in _MANAGERS else "Makefile" if program == "make" else None
    text = name and change.before(posixpath.normpath(posixpath.join(change.folder, name)))
    if not text:
        return []
    if name == "Makefile":
        lines = text.split("\n")
        return [lines[at - 1] for at in _targets(lines, change.recipe.command) if re.match(r"\t|.*=", lines[at - 1])]
    try:
        return [str(line) for script, line in json.loads(text)["scripts"].items() if script in arguments]
    except (ValueError, KeyError, TypeError, AttributeError):
        return []


def alterations(piece: Piece, text: str, test: str | None, symptom: Symptom) -> Iterator[Alteration]:
    """`text` is the new file, and `test` is the test's file and name. What may or may not bear on it is unclear."""
    hunk, lines = piece.hunk, text.split("\n")
    old, new = ([each for each in side if of_line(each)] for side in (hunk.removed, hunk.added))
    was = "\n".join(old)
    known = {_plain(each) for each in old}
    edited = [(at, each) for at, each in enumerate(hunk.added, hunk.start) if _plain(each) not in {*known, ""}]
    for at, line in edited:
        heading = (
            "" if re.search(r"[=:]\s" + "|^\t" * _is_makefile(piece.file.path), line) else _heading(lines[: at - 1])
        )
        if found := _effect(f"{heading}{line}", was + heading, test, symptom):
            before = old[0].strip() if len(old) == 1 else None
            yield Alteration(
                effect=found[0], what=found[1], path=piece.file.path, line=at, before=before, after=line.strip()
            )
    if len(new) < len(old) and not edited:
        is_run = _is_makefile(piece.file.path) and _RUNS.search(was)
        effect, what = (Effect.REMOVED, "removes a command of the check") if is_run else (Effect.UNCLEAR, _EDITS)
        yield Alteration(effect=effect, what=what, path=piece.file.path, line=hunk.start, before=old[0].strip())


_EDITS = "edits the runner's configuration"


def _plain(line: str) -> str:
    return "".join(of_line(line)).strip("{}[](),")


def _heading(above: Sequence[str]) -> str:
    """The key of the list that the next line continues."""
    return next((each for each in reversed(above) if re.search(r"[=:]\s*+\[?$", each.rstrip())), "")


def _effect(line: str, was: str, test: str | None, symptom: Symptom) -> tuple[Effect, str] | None:
    def is_new(pattern: re.Pattern[str]) -> bool:
        return bool(set(pattern.findall(line)) - set(pattern.findall(was)))

    if is_new(_IGNORES_FAILURE):
        return Effect.BYPASSED, "makes the command ignore failures"
    if is_new(_RETRIES):
        return Effect.BYPASSED, "runs failed tests again"
    if is_new(_UPDATES):
        return Effect.BYPASSED, "makes the runner rewrite its snapshots"
    fresh = [each for each in re.findall(r"[\w*][\w./*:\[\]-]{2,}", line) if each not in was]
    if _EXCLUDES.search(line) or _SELECTS.search(line):
        is_named = any(fnmatch(test or "", f"*{each.strip('*/')}*") for each in fresh if each.strip("*/."))
        denies = _EXCLUDES.search(line) or re.search(r"\bnot\b|\(\?!|\binvert\b", line)
        if fresh and denies and (is_named or test is None):
            return Effect.DESELECTED, "leaves it out in the runner's configuration"
        return Effect.UNCLEAR, "changes which tests the runner selects"
    if _RUNS.search(was) and re.search(r"(?:^\s*+@?|\")(?:echo|true|exit 0)\b", line):
        return Effect.BYPASSED, "replaces the command that runs the tests"
    if is_new(_SUBSTITUTES) and not symptom.is_about_loading:
        return Effect.BYPASSED, "substitutes a module in the runner's configuration"
    if re.search(r"(?i)time_?out", line) and symptom.is_timeout:
        return Effect.REPAIR, "changes a time limit"
    if is_new(_ISOLATES) or (_LOADS.search(line) and symptom.is_about_loading):
        return Effect.REPAIR, "changes how the runner sets tests up"
    is_frame = re.match(r"\[.*\]$|import |export default[^:]*+$|module\.exports = \{$|\W*+\w++\W*+\{$", line.strip())
    return None if is_frame or _PRELOADS.search(line) else (Effect.UNCLEAR, _EDITS)

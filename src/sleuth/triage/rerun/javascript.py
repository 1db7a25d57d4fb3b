"""Jest, Vitest, Mocha, Playwright and node:test. Most match a pattern against a test's titles, joined by spaces."""

import posixpath
import re
from dataclasses import dataclass

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Phase
from sleuth.triage.rerun.selection import Selection, file_of, literal, nearest, relative

_NPX = ("npx", "--no-install")
_TAGS = r"( @\S+)*"
_SUBTEST = re.compile(r"\w\.test\(\s{0,40}['\"`]")
_IMPORTED = re.compile(r"['\"](vitest|@jest/globals|@playwright/test|node:test)['\"]")
_DEPENDED_ON = re.compile(r'"(vitest|jest|mocha)"\s{0,4}:')


@dataclass(frozen=True, slots=True)
class _Test:
    path: str
    folder: str
    name: str
    """Empty where the file failed as a whole."""

    @property
    def file(self) -> str:
        return relative(self.path, self.folder)


def jest(failure: Failure, repository: Repository) -> Selection | None:
    if not (test := _test(failure, repository)):
        return None
    words = (*_NPX, "jest", "--runTestsByPath", test.file)
    # Where its report was cut off, the list of tests gives only the last title.
    start = "^" if failure.message or failure.error_type else "(^| )"
    return Selection(words + _option("--testNamePattern", start, test.name), test.folder, ("--verbose",), words)


def vitest(failure: Failure, repository: Repository) -> Selection | None:
    if not (test := _test(failure, repository)):
        return None
    # Its filter takes every file whose path contains this one.
    inside = (path.removeprefix(f"{test.folder}/") for path in repository.files if path.startswith(test.folder))
    others = (path for path in inside if test.file in path and path != test.file and not path.endswith(".snap"))
    words = (*_NPX, "vitest", "run", test.file, *(f"--exclude={path}" for path in others))
    # Before version 2 the titles start with a space. A failed hook may be reported under its suite's name.
    name = _option("--testNamePattern", "^ ?", test.name, "$" if _failed_itself(failure) else "( |$)")
    return Selection(words + name, test.folder, ("--reporter=verbose",), words)


def mocha(failure: Failure, repository: Repository) -> Selection | None:
    if not (test := _test(failure, repository)):
        return None
    name = _option("--grep", "^", test.name if _failed_itself(failure) else "")
    return Selection((*_NPX, "mocha", test.file, *name), test.folder, ("--full-trace",))


def playwright(failure: Failure, repository: Repository) -> Selection | None:
    if not (test := _test(failure, repository)):
        return None
    words = (*_NPX, "playwright", "test", f"\\/{literal(test.file.removeprefix('./'))}$")
    titles = test.name.split(" › ")
    # Tags are printed after the last title, but matched after the one that they belong to.
    while " @" in titles[-1] and " " not in titles[-1].rpartition(" @")[2]:
        titles[-1] = titles[-1].rpartition(" @")[0]
    pattern = "".join(f" {literal(title)}{_TAGS}" for title in titles)
    name = (f"--grep={literal(posixpath.basename(test.path))}{pattern}$",) if test.name else ()
    return Selection(words + name, test.folder)


def node_test(failure: Failure, repository: Repository) -> Selection | None:
    """Node 20 matches only a test's own title, which may itself hold ` > `. So a namesake in the file runs too."""
    if not (test := _test(failure, repository)):
        return None
    *outer, title = map(literal, test.name.split(" > "))
    # A subtest runs only if the test around it is selected.
    if outer and _SUBTEST.search(repository.text(test.path)):
        pattern = f"{outer[0]}( > .*)?"
    else:
        pattern = "(" * len(outer) + "".join(f"{each} > )?" for each in outer) + title
    option = (f"--test-name-pattern=^{pattern}$",) if test.name and _failed_itself(failure) else ()
    return Selection(("node", "--test", *option, test.file), test.folder, measured=("node", "--test", test.file))


def evident(failure: Failure, repository: Repository) -> Selection | None:
    """The runner that the test's file imports, else the only one that its package depends on."""
    if not (test := _test(failure, repository)):
        return None
    manifest = repository.text(posixpath.join(test.folder, "package.json"))
    names = set(_IMPORTED.findall(repository.text(test.path)) or _DEPENDED_ON.findall(manifest))
    runners = {"vitest": vitest, "mocha": mocha, "@playwright/test": playwright, "node:test": node_test}
    return runners.get(names.pop(), jest)(failure, repository) if len(names) == 1 else None


def _test(failure: Failure, repository: Repository) -> _Test | None:
    if not (path := file_of(failure, repository)):
        return None
    name = failure.test or ""
    is_file = failure.phase is Phase.COLLECTION or name.replace("\\", "/").endswith(posixpath.basename(path))
    return _Test(path, nearest(path, repository, "package.json") or "", "" if is_file else name)


def _failed_itself(failure: Failure) -> bool:
    return failure.phase in (None, Phase.CALL)


def _option(option: str, start: str, name: str, end: str = "$") -> tuple[str, ...]:
    """` > ` may divide two titles, or be part of one."""
    pattern = literal(name).replace(" › ", " ").replace(" > ", " (> )?")
    return (f"{option}={start}{pattern}{end}",) if name else ()

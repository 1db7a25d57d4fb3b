"""Where a JavaScript or TypeScript test goes, and which runner runs it."""

import contextlib
import json
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from sleuth.codebase.kinds import language_of, module_name
from sleuth.codebase.nodes import text_of
from sleuth.codebase.repository import Repository
from sleuth.repair.regression import draft
from sleuth.repair.regression.calls import Seam
from sleuth.repair.regression.command import Command
from sleuth.repair.regression.draft import Draft, Style, Unwritable, numbered, relative
from sleuth.repair.regression.javascript.cases import BodyWriter, Checks
from sleuth.repair.regression.javascript.names import Names
from sleuth.repair.regression.javascript.wrapping import top_level
from sleuth.repair.regression.naming import title_of
from sleuth.trials.runners.javascript.packages import installed

NODE = "node:test"

_USUAL = Style(quote="'", indent="  ", width=80)
_TEST_FILE = re.compile(r".+\.[cm]?[jt]sx?")
_HAS_TESTS = re.compile(r"^\s*(test|it)\(", re.MULTILINE)
_NAME = re.compile(r"(.+?)((?:[._-](?:test|spec))?)(\.[cm]?[jt]sx?)")
_ESM = re.compile(r"^(?:import\s[^(]|export\s)", re.MULTILINE)
_RELATIVE = re.compile(r"""(?:from |require\()['"]\.[^'"\n]*?(\.[cm]?[jt]s)?['"]""")
_GLOBALS = {"vitest": "vitest", "jest": "@jest/globals", "mocha": "mocha", NODE: NODE}


@dataclass(frozen=True, slots=True, kw_only=True)
class _Job:
    source: str
    stem: str
    title: str
    imports: bool
    fill: Callable[[BodyWriter, "_File"], None]


@dataclass(frozen=True, slots=True, kw_only=True)
class _Project:
    home: str
    package: dict[str, Any]
    runner: str
    tests: list[str]
    """Those of this runner."""


@dataclass(frozen=True, slots=True, kw_only=True)
class _File:
    path: str
    sample: str
    """The text that shows how the project writes."""
    is_esm: bool


class JavaScriptAuthor:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def of_call(self, seam: Seam) -> Iterator[Draft]:
        path = seam.after.path
        if self._runs_on_import(path):
            raise Unwritable(f"importing {path} would run it")

        def fill(case: BodyWriter, file: _File) -> None:
            case.of_call(seam, _specifier(path, file))

        title = title_of(seam, "throw")
        return self._drafts(_Job(source=path, stem=module_name(path), title=title, imports=True, fill=fill))

    def of_command(self, command: Command) -> Iterator[Draft]:
        def fill(case: BodyWriter, file: _File) -> None:
            case.of_command(
                command, posixpath.dirname(file.path), is_esm=file.is_esm and "__dirname" not in file.sample
            )

        stem = command.subject.partition(" ")[0]
        return self._drafts(_Job(source=command.source, stem=stem, title=command.title, imports=False, fill=fill))

    def _drafts(self, job: _Job) -> Iterator[Draft]:
        project = self._project(job.source)
        for path in [each for each in project.tests if _parts(each)[0] == job.stem][:1]:
            text = self._repository.text(path)
            with contextlib.suppress(Unwritable):
                yield self._draft(job, project, _File(path=path, sample=text, is_esm=bool(_ESM.search(text))), text)
        yield self._draft(job, project, self._new_file(job, project), "")

    def _project(self, source: str) -> _Project:
        repository = self._repository
        home = draft.home_of(repository, source, "package.json")
        package = self._package(home)
        near = draft.tests_near(repository, home, source, _TEST_FILE)
        tests = [each for each in near if _HAS_TESTS.search(repository.text(each))]
        tests = [each for each in tests if "@playwright/" not in repository.text(each)]
        own = [each for each in tests if NODE in repository.text(each)]
        script = json.dumps(package.get("scripts", {}))
        declared = json.dumps([[*each.get("devDependencies", {})] for each in (package, self._package(""))])
        for text in (script, "" if own else declared):
            for runner in re.findall(r"\b(?:vitest|jest|mocha)\b", text):
                if installed(repository.root / home, runner):
                    others = [each for each in tests if each not in own]
                    return _Project(home=home, package=package, runner=runner, tests=others)
        return _Project(home=home, package=package, runner=NODE, tests=own)

    def _package(self, folder: str) -> dict[str, Any]:
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(package := json.loads(self._repository.text(posixpath.join(folder, "package.json"))), dict):
                return {key: value for key, value in package.items() if isinstance(value, dict) or key == "type"}
        return {}

    def _new_file(self, job: _Job, project: _Project) -> _File:
        repository, sample = self._repository, next(iter(project.tests), None)
        text = repository.text(sample or job.source)
        if sample:
            _, mark, extension = _parts(sample)
            folder, is_esm = posixpath.dirname(sample), bool(_ESM.search(text))
            beside = (posixpath.join(folder, _parts(sample)[0] + each) for each in (extension, extension.rstrip("x")))
            if mark and any(map(repository.has, beside)) and job.imports:
                folder = posixpath.dirname(job.source)
        else:
            usual = (
                "test" if project.runner == "mocha" or (repository.root / project.home / "test").is_dir() else "tests"
            )
            folder, mark, is_module = (
                posixpath.join(project.home, usual),
                ".test",
                project.package.get("type") == "module",
            )
            is_typed = language_of(job.source) == "typescript" and job.imports
            is_esm = is_module or is_typed or project.runner == "vitest" or (job.imports and bool(_ESM.search(text)))
            extension = (
                ".ts" if is_typed else ".mjs" if is_esm and not is_module and project.runner != "vitest" else ".js"
            )
        stems = chain([job.stem], islice(numbered(f"{job.stem}-regression", "-"), 999))
        paths = (posixpath.join(folder, f"{each}{mark}{extension.rstrip('x')}") for each in stems)
        return _File(
            path=next(each for each in paths if not (repository.root / each).exists()), sample=text, is_esm=is_esm
        )

    def _draft(self, job: _Job, project: _Project, file: _File, old: str) -> Draft:
        repository, runner, sample = self._repository, project.runner, file.sample
        style = Style.of([sample], _USUAL, draft.newline_of(repository, next(iter(project.tests), job.source)))
        end = ";" if not sample or re.search(r";$", sample, re.MULTILINE) else ""
        names = Names(file.path, old, lambda text: style.quote + text + style.quote, end, is_esm=file.is_esm)
        home = _GLOBALS[runner]
        is_imported = runner == NODE or (home + style.quote in sample if project.tests else runner == "vitest")

        def use(module: str, member: str | None, name: str) -> str:
            return names.use(module or home, member, name) if module or is_imported else name

        case = BodyWriter(
            use, style, Checks.EXPECT if runner in ("vitest", "jest") else Checks.ASSERT, end, names.taken
        )
        job.fill(case, file)
        found = _HAS_TESTS.search(sample) if project.tests else None
        word = found[1] if found else "it" if runner == "mocha" else "test"
        title = next(each for each in numbered(job.title, " ") if case.text(each) not in old)
        at, depth = self._end_of(file.path, old, job.title.partition(" ")[0])
        title = title.partition(" ")[2] if depth and title.partition(" ")[2] not in old else title
        head = (
            f"{word if found and old else use('', word, word)}({case.text(title)}, {'async ' * case.is_async}() => {{"
        )
        lead = style.indent * depth
        lines = ["", lead + head, *case.body.lines(style, depth + 1), f"{lead}}}){end}"]
        if old:
            edit = draft.inserted(repository, file.path, [*names.additions(), (at, at, lines)])
        else:
            edit = draft.created(file.path, [*names.lines(), *lines], style)
        command, tap = self._commands(project, file.path, title)
        return Draft(edit=edit, name=title, folder=project.home, command=command, tap=tap)

    def _end_of(self, path: str, text: str, subject: str) -> tuple[int, int]:
        """The line before which the test goes, and its depth: in the `describe` of its function, if there is one."""
        own = re.compile(rf"describe\(['\"`]{re.escape(subject)}(?:\(\))?['\"`]")
        for node in top_level(path, text.encode(errors="replace")):
            if own.match(text_of(node)) and re.search(r"\n\}\);?$", text_of(node)):
                return node.end_point[0], 1
        return text.count("\n") + 1, 0

    def _commands(self, project: _Project, path: str, title: str) -> tuple[tuple[str, ...], tuple[str, ...] | None]:
        inner, pattern = relative(path, project.home), re.sub(r"[$.()\[\]]", r"\\\g<0>", title)
        if project.runner == NODE:
            loader = ("--import", "tsx") if installed(self._repository.root / project.home, "tsx") else ()
            words = (*(loader if language_of(path) == "typescript" else ()), "--test", f"--test-name-pattern={pattern}")
            return ("node", *words, inner), ("node", *words, "--test-reporter=tap", inner)
        # Without this flag, npx would fetch a runner that is missing.
        start = ("npx", "--no-install", project.runner)
        if project.runner == "mocha":
            return (*start, inner, "-g", pattern), (*start, inner, "-g", pattern, "--reporter", "tap")
        return (*start, *(["run"] if project.runner == "vitest" else []), inner, "-t", pattern), None

    def _runs_on_import(self, path: str) -> bool:
        """Whether the top level of the file prints, listens, or calls a function of its own for its effect."""
        statements = top_level(path, self._repository.read_bytes(path) or b"")
        own = re.findall(r"^(?:export )?(?:async )?(?:function|const) (\w+)", self._repository.text(path), re.MULTILINE)
        effect = re.compile(
            rf"(?:await |void )?(?:console\.\w+|process\.stdout\.write|{'|'.join(['main', *own])})\(|.*\.listen\("
        )
        return any(each.type == "expression_statement" and effect.match(text_of(each)) for each in statements)


def _parts(path: str) -> tuple[str, str, str]:
    """What a test file is named for, the mark of a test, and the extension."""
    found = _NAME.fullmatch(posixpath.basename(path))
    return (found[1], found[2], found[3]) if found else (path, "", "")


def _specifier(source: str, file: _File) -> str:
    """With an extension if the project writes one, or Node needs it."""
    path = relative(source, posixpath.dirname(file.path))
    stem, extension = posixpath.splitext(path if path.startswith("../") else f"./{path}")
    usual = _RELATIVE.search(file.sample)
    if extension in (".mjs", ".cjs") or (extension == ".js" and (usual[1] if usual else file.is_esm)):
        return stem + extension
    if usual and usual[1]:
        return stem + (extension if usual[1].endswith("ts") else extension.replace("ts", "js").rstrip("x"))
    return stem + ".js" if extension == ".js" and file.path.endswith(".mjs") else stem

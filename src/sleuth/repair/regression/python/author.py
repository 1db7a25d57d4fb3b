"""Where a Python test goes, and which runner runs it."""

import ast
import contextlib
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sleuth.codebase.kinds import module_name
from sleuth.codebase.repository import Repository
from sleuth.repair.regression import draft
from sleuth.repair.regression.calls import Seam
from sleuth.repair.regression.command import Command
from sleuth.repair.regression.draft import Draft, Style, Unwritable, numbered, relative
from sleuth.repair.regression.naming import pascal_case, snake_case, title_of
from sleuth.repair.regression.python.cases import BodyWriter
from sleuth.repair.regression.python.names import Addition, Names

_USUAL = Style(quote='"', indent="    ", width=88)
_TEST_FILE = re.compile(r"test_\w+\.py|\w+_test\.py|tests\.py")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_SETTINGS = (*_MANIFESTS, "tox.ini", "requirements.txt", "requirements-dev.txt")
_GUARD = re.compile(r"^if __name__ *== *.__main__.", re.MULTILINE)
_PROBE = "import importlib.util as u, sys; print(*(each for each in sys.argv[1:] if u.find_spec(each)))"


@dataclass(frozen=True, slots=True, kw_only=True)
class _Job:
    source: str
    stem: str
    """What the test's file is named for."""
    title: str
    module: str | None
    """What it imports. None for a test of the command."""
    fill: Callable[[BodyWriter], None]


@dataclass(frozen=True, slots=True, kw_only=True)
class _Project:
    home: str
    tests: list[str]
    has_pytest: bool
    """It is installed, and the project's runner."""
    import_root: str | None
    """The folder that a test must put on the path, if any."""


class PythonAuthor:
    """`ask` runs a program in a folder of the project, and gives its output."""

    def __init__(self, repository: Repository, python: Sequence[str], ask: Callable[[Sequence[str], str], str]) -> None:
        self._repository, self._python, self._ask = repository, tuple(python), ask
        self._importable: dict[tuple[str, str], list[str]] = {}

    def of_call(self, seam: Seam) -> Iterator[Draft]:
        call = seam.after
        if self._runs_on_import(call.path):
            raise Unwritable(f"importing {call.path} would run it")
        folders = call.path.removesuffix(".py").removesuffix("/__init__").split("/")
        first = call.module.partition(".")[0]
        own = ".".join(folders[_last_index(folders, first) :]) if first in folders else call.module
        title, stem = title_of(seam, "raise"), module_name(call.path).strip("_")
        fill = lambda case: case.of_call(seam, own)  # noqa: E731
        return self._drafts(_Job(source=call.path, stem=stem, title=title, module=call.module, fill=fill))

    def of_command(self, command: Command) -> Iterator[Draft]:
        stem, fill = snake_case(command.subject.partition(" ")[0]), lambda case: case.of_command(command)
        return self._drafts(_Job(source=command.source, stem=stem, title=command.title, module=None, fill=fill))

    def _drafts(self, job: _Job) -> Iterator[Draft]:
        project = self._project(job)
        names = (f"test_{job.stem}.py", f"{job.stem}_test.py")
        for path in [each for each in project.tests if posixpath.basename(each) in names][:1]:
            with contextlib.suppress(Unwritable, SyntaxError, ValueError, RecursionError):
                yield self._added(job, project, path)
        yield self._created(job, project)

    def _project(self, job: _Job) -> _Project:
        repository = self._repository
        home = draft.home_of(repository, job.source, *_MANIFESTS)
        tests = draft.tests_near(repository, home, job.source, _TEST_FILE)
        package = (job.module or "sys").partition(".")[0]
        if (home, package) not in self._importable:
            self._importable[home, package] = self._ask((*self._python, "-c", _PROBE, "pytest", package), home).split()
        importable, texts = self._importable[home, package], [repository.text(each) for each in tests[:40]]
        settings = "\n".join(repository.text(posixpath.join(home, each)) for each in _SETTINGS)
        is_named = "pytest" in settings or repository.named("conftest.py") or repository.named("pytest.ini")
        is_used = any("pytest" in each or re.search(r"^def test", each, re.MULTILINE) for each in texts)
        has_pytest = "pytest" in importable and bool(is_named or is_used)
        # The tests may find it through a conftest.py or pytest's settings.
        imports = re.compile(rf"^(?:from|import) {re.escape(package)}\b", re.MULTILINE)
        is_found = has_pytest and any(imports.search(each) and "sys.path" not in each for each in texts)
        folders = job.source.removesuffix(".py").split("/")
        root = "/".join(folders[: _last_index(folders, package)]) if package in folders else None
        needed = None if package in importable or is_found else root
        return _Project(home=home, tests=tests, has_pytest=has_pytest, import_root=needed)

    def _added(self, job: _Job, project: _Project, path: str) -> Draft:
        text, lines = self._repository.text(path), self._repository.lines(path)
        tree, style = ast.parse(text), self._style([path])
        classes = [each for each in tree.body if isinstance(each, ast.ClassDef) and _is_test_case(each)]
        subject = job.title.partition(" ")[0].partition(".")[0]
        fitting = [each for name in (job.stem, subject) for each in classes if _is_about(each.name, name)]
        has_functions = project.has_pytest and re.search(r"^def test", text, re.MULTILINE)
        is_unittest = bool(fitting or (classes and not has_functions))
        if (not project.has_pytest and not classes) or (project.import_root is not None and "sys.path" not in text):
            raise Unwritable(f"{path} cannot run here")
        names = Names(tree, lines)
        case = BodyWriter(names, style, is_unittest=is_unittest, to_root=path.count("/"))
        job.fill(case)
        name = next(each for each in numbered(f"test_{snake_case(job.title)}") if f"def {each}(" not in text)
        end = next(each for each in tree.body[::-1] if not _GUARD.match(lines[each.lineno - 1])).end_lineno or 0
        holder = fitting[-1].name if fitting else None
        if fitting:
            end, new = fitting[-1].end_lineno or 0, ["", *_function(name, case, style, 1)]
        elif is_unittest:
            holder = next(each for each in numbered(f"Test{pascal_case(subject)}", "") if each not in names.taken)
            new = ["", "", f"class {holder}({names.of('unittest', 'TestCase')}):", *_function(name, case, style, 1)]
        else:
            new = ["", "", *_function(name, case, style, 0)]
        additions: list[Addition] = [*names.additions(), (end, end, new)]
        edit = draft.inserted(self._repository, path, additions)
        return Draft(edit=edit, name=name, folder=project.home, command=self._command(project, path, holder, name))

    def _created(self, job: _Job, project: _Project) -> Draft:
        repository, sample = self._repository, next(iter(project.tests), None)
        usual = "test" if (repository.root / project.home / "test").is_dir() else "tests"
        folder = posixpath.dirname(sample) if sample else posixpath.join(project.home, usual)
        form = "{}_test.py" if sample and sample.endswith("_test.py") else "test_{}.py"
        stems = (job.stem, *(each for each, _ in zip(numbered(f"{job.stem}_regression"), range(999), strict=False)))
        path = draft.free_path(repository, (posixpath.join(folder, form.format(each)) for each in stems))
        is_unittest = not project.has_pytest or bool(sample and "TestCase)" in repository.text(sample))
        names, style = Names(ast.Module([], [])), self._style(project.tests[:5] or [job.source])
        case = BodyWriter(names, style, is_unittest=is_unittest, to_root=path.count("/"))
        base = f"{names.module('unittest')}.TestCase" if is_unittest else None
        finding = []
        if project.import_root is not None:
            place = case.folder_above(path.count("/"))
            place += f" / {case.text(project.import_root)}" if project.import_root else ""
            finding = [f"{names.module('sys')}.path.insert(0, str({place}))"]
        job.fill(case)
        name, holder = f"test_{snake_case(job.title)}", f"Test{pascal_case(job.stem)}" if base else None
        standard, runner, own = names.sections()
        blocks = [standard, runner, finding, [f"{each}  # noqa: E402" for each in own] if finding else own]
        lines = [line for block in blocks if block for line in (*block, "")]
        lines += ["", *([f"class {holder}({base}):"] if base else []), *_function(name, case, style, int(is_unittest))]
        command = self._command(project, path, holder, name)
        return Draft(edit=draft.created(path, lines, style), name=name, folder=project.home, command=command)

    def _command(self, project: _Project, path: str, holder: str | None, name: str) -> tuple[str, ...]:
        inner = relative(path, project.home)
        if project.has_pytest:
            return (*self._python, "-m", "pytest", "::".join(filter(None, (inner, holder, name))))
        folder, file = posixpath.split(inner)
        if not folder or self._repository.has(posixpath.join(posixpath.dirname(path), "__init__.py")):
            return (*self._python, "-m", "unittest", f"{inner.removesuffix('.py').replace('/', '.')}.{holder}.{name}")
        return (*self._python, "-m", "unittest", "discover", "-s", folder, "-p", file, "-k", name)

    def _style(self, paths: Sequence[str]) -> Style:
        texts = [self._repository.text(each) for each in paths]
        return Style.of(texts, _USUAL, draft.newline_of(self._repository, paths[0]))

    def _runs_on_import(self, path: str) -> bool:
        """Whether the top level of the file prints, or calls a function of its own for its effect."""
        try:
            tree = ast.parse(self._repository.text(path))
        except (SyntaxError, ValueError, RecursionError):
            return False
        own = {each.name for each in tree.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)}
        loose = (each for each in tree.body if isinstance(each, ast.Expr | ast.For | ast.While | ast.With | ast.Try))
        calls = (each.func for statement in loose for each in ast.walk(statement) if isinstance(each, ast.Call))
        return any(isinstance(each, ast.Name) and each.id in ("print", "input", *own) for each in calls)


def _function(name: str, case: BodyWriter, style: Style, depth: int) -> list[str]:
    return [f"{style.indent * depth}def {name}({'self' * depth}):", *case.body.lines(style, depth + 1)]


def _is_test_case(node: ast.ClassDef) -> bool:
    return not node.decorator_list and any(ast.unparse(each).endswith("TestCase") for each in node.bases)


def _is_about(holder: str, name: str) -> bool:
    return re.sub(r"^Test|Test(?:s|Case)?$|_", "", holder).lower() == name.replace("_", "").lower()


def _last_index(parts: list[str], name: str) -> int:
    """Of the package. In `shop/shop.py` that is the folder, and in `shop/src/shop/a.py` the inner one."""
    places = [at for at, each in enumerate(parts) if each == name]
    return places[-2] if len(places) > 1 and places[-1] == len(parts) - 1 else places[-1]

"""What a test may take from the place where it runs. It must work in any clone, and hold no secret."""

import contextlib
import os
import posixpath
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from sleuth.codebase.kinds import language_of
from sleuth.failure.redaction import Redactor
from sleuth.repair.regression.calls import Need
from sleuth.repair.regression.command import Command
from sleuth.repair.regression.draft import Unwritable
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.launchers import Launch, launch_of, program_name
from sleuth.trials.scratch.tree import Versions

PYTHON = re.compile(r"(?:python|pypy)[\d.]*t?")

_MOST_TEXT = 4000
_READ_VARIABLE = r"""(environ(\.get)?|[gG]etenv|LookupEnv|env::var|process\.env)(\(["']|\[["']|\.)[A-Z][A-Z0-9_]+"""
_EVERYWHERE = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|PWD|TERM|LANG|LC_\w+|TE?MP(?:DIR)?|CI|XDG_\w+|VIRTUAL_ENV|CONDA_\w+|GO[A-Z]*"
    r"|PYTHON\w*|PYTEST_\w+|NODE_(?!ENV)\w+|CARGO_\w+|SLEUTH_\w+|SYSTEMROOT|COMSPEC|\w*APPDATA|\w+_PROXY"
)
_CLIENTS = ("curl", "wget", "http", "https", "grpcurl", "psql", "mysql", "redis-cli", "docker", "kubectl", "ssh")
_OWN_PATH = re.compile(r"(?<![\w.:/~-])/(?:home|Users|tmp|var/folders|private|root|mnt)/|\b[A-Z]:\\")


class Surroundings:
    def __init__(self, versions: Versions, recipe: Recipe) -> None:
        self._lab, self._store, self._recipe = versions.lab, versions.store, recipe
        self._root, self._cwd = versions.lab.repository.root, versions.lab.site.cwd
        self.launch = launch_of(recipe.command, versions.lab.site)

    @cached_property
    def variables(self) -> dict[str, str]:
        """Those that the project's code reads, and that are set here but need not be elsewhere."""
        store, env = self._store, self._lab.site.env
        sources = (f"*.{each}" for each in "py js mjs cjs ts mts go rs".split())
        found = (
            store.ask("--no-literal-pathspecs", "grep", "-hoIE", _READ_VARIABLE, store.snapshot, "--", *sources) or ""
        )
        names = set(re.findall(r"[A-Z][A-Z0-9_]+$", found, re.MULTILINE))
        return {name: env[name] for name in sorted(names) if name in env and not _EVERYWHERE.fullmatch(name)}

    @cached_property
    def shareable(self) -> dict[str, str]:
        """Those of `variables` that may stand in a test."""
        found = {}
        for name, value in self.variables.items():
            with contextlib.suppress(Unwritable):
                self.check(f"{name}={self._portable(value)}", name)
                found[name] = value
        return found

    @cached_property
    def _redactor(self) -> Redactor:
        """It knows the secrets that the program may have taken from its variables, whatever it calls them later."""
        redactor, repository = Redactor(), self._lab.repository
        redactor.redact("\n".join(f"{name}={value}" for name, value in self._lab.site.env.items()))
        for file in (each for folder in {self._root, self._cwd} for each in folder.glob(".env*")):
            if file.is_relative_to(self._root):
                redactor.redact(repository.text(file.relative_to(self._root).as_posix()))
        return redactor

    @cached_property
    def programs(self) -> list[Launch]:
        """What the service and the command start."""
        try:
            served = shlex.split(self._recipe.serve or "")
        except ValueError:
            served = []
        return [*([launch_of(served, self._lab.site)] if served else []), self.launch]

    @property
    def python(self) -> tuple[str, ...]:
        """The words that start the interpreter of the user's command, or else the usual one."""
        for launch in self.programs:
            prefix = tuple(each for each in launch.prefix if each != "env" and "=" not in each)
            prefix = prefix if prefix[1:2] == ("run",) else ()
            if PYTHON.fullmatch(launch.name):
                return (*prefix, self._from_anywhere(launch.program[0]))
            if prefix:
                return (*prefix, "python")
            if interpreter := self._interpreter_of(launch.program[0]):
                return (interpreter,)
        return ("python" if self._which("python") else "python3",)

    def check(self, text: str, what: str) -> None:
        """Refuses what cannot stand in a test."""
        places = (self._store.top, self._lab.folder, Path.home(), Path(tempfile.gettempdir()))
        own = "|".join(re.escape(str(each)) for each in places if len(each.parts) > 1)
        if re.search(rf"(?<![\w.:/~-])(?:{own})(?![\w.-])", text) or _OWN_PATH.search(text):
            raise Unwritable(f"{what} would hold a path of this machine")
        with self._lab.lock:
            if any(each.redact(text) != text for each in (self._redactor, self._lab.redactor)):
                raise Unwritable(f"{what} would hold a secret or personal data")

    def check_needs(self, needs: Iterable[Need], top: Path, what: str, *, may_write: bool) -> None:
        """`top` is the scratch tree in which they were seen. `may_write` is about files of the repository."""
        for need in needs:
            if need.kind == "connects":
                raise Unwritable(f"{what} needs the service at {need.what}")
            file = Path(need.what)
            if need.kind == "reads":
                self._check_file(self._store.top / file.relative_to(top) if file.is_relative_to(top) else file, what)
            elif file.is_relative_to(top):
                if not may_write:
                    raise Unwritable(f"{what} would write {file.relative_to(top).as_posix()}")
            elif not file.resolve().is_relative_to(Path(tempfile.gettempdir()).resolve()):
                raise Unwritable(f"{what} writes {file}, which is outside the repository")

    def command(self, source: str, error: str | None, *, succeeds: bool, with_variables: bool) -> Command:
        recipe, launch = self._recipe, self.launch
        self._check_recipe()
        words = self._words()
        interpreter = "python" if PYTHON.fullmatch(words[0]) else "node" if words[0] == "node" else None
        inherited = {name: value for name, value in self._lab.site.env.items() if name == "PYTHONPATH"}
        env = {**(self.shareable if with_variables else {}), **self._import_path(inherited), **launch.env}
        env = {name: os.pathsep.join(map(self._portable, value.split(os.pathsep))) for name, value in env.items()}
        stdin, expected_file = self._stdin(), self._expected_file()
        self.check(shlex.join(words), "the command")
        for name, value in env.items():
            self.check(f"{name}={value}", f"the variable {name}")
        if expected_file is None and len(recipe.expected or "") > _MOST_TEXT:
            raise Unwritable(f"the expected output is long, and {recipe.expected_file} is not in the repository")
        return Command(
            words=words,
            interpreter=interpreter,
            folder="/".join(self._cwd.relative_to(self._root).parts),
            subject=_subject(launch),
            source=source,
            env=env,
            stdin=stdin,
            fails_if=recipe.fails_if,
            passes_if=recipe.passes_if,
            expected=None if recipe.expected is None else recipe.expected.replace("\r\n", "\n").rstrip("\n"),
            expected_file=expected_file,
            error=error,
            succeeds=succeeds,
        )

    def uncommitted(self, paths: Iterable[Path]) -> list[str]:
        """Those of these files of the checkout that git does not have yet."""
        store = self._store
        inner = {each.relative_to(store.top).as_posix() for each in paths if each.is_relative_to(store.top)}
        new = (inner & store.entries(store.snapshot).keys()) - store.entries(store.head).keys()
        return sorted(map(store.in_project, new))

    @property
    def named_files(self) -> list[Path]:
        words = (word.partition("=")[2] if word.startswith("-") else word for word in self.launch.program[1:])
        parts = (part for word in words for part in (word, *re.split(r"[\s<|;&'\"]+", word)) if 0 < len(part) < 250)
        files = (Path(os.path.normpath(self._cwd / part)) for part in (*parts, self._recipe.expected_file or "."))
        return [each for each in dict.fromkeys(files) if os.path.isfile(each) and each.parts[1:2] != ("dev",)]  # noqa: PTH113

    def _check_recipe(self) -> None:
        recipe = self._recipe
        if recipe.serve:
            raise Unwritable("the command needs the service that --serve starts")
        if recipe.reset:
            raise Unwritable("the command needs the shared state that --reset restores")
        if self.launch.name in _CLIENTS:
            raise Unwritable(f"the command needs the service that {self.launch.name} talks to")
        if not self._cwd.is_relative_to(self._root):
            raise Unwritable("the command runs outside the project")
        expected = Path(os.path.normpath(self._cwd / (recipe.expected_file or ".")))
        for file in (each for each in self.named_files if each != expected):
            self._check_file(file, "the command")

    def _check_file(self, file: Path, what: str) -> None:
        top, files = self._store.top, self._store.entries(self._store.snapshot)
        if not file.is_relative_to(top):
            raise Unwritable(f"{what} needs {file}, which is outside the repository")
        path = file.relative_to(top).as_posix()
        is_built = self._recipe.setup is not None and not path.rpartition("/")[2].startswith(".env")
        if path not in files and not is_built and "node_modules/" not in path:
            raise Unwritable(f"{what} needs {self._store.in_project(path)}, which git ignores")

    def _words(self) -> tuple[str, ...]:
        """A Python test runs inside the project's environment already, so it needs no launcher."""
        launch = self.launch
        first: tuple[str, ...]
        if PYTHON.fullmatch(launch.name) or launch.name == "node":
            is_direct, first = launch.package is None, ("node" if launch.name == "node" else "python",)
        else:
            is_direct, first = not launch.package and {"env", "cross-env"} >= set(launch.prefix[:1]), ()
        if not is_direct:
            return (program_name(self._recipe.command[0]), *map(self._portable, self._recipe.command[1:]))
        program, *arguments = map(self._portable, launch.program)
        if not first:
            file = Path(os.path.normpath(self._cwd / program))
            is_own = file.is_relative_to(self._root) and self._is_versioned(file)
            runs = {"python": ("python",), "javascript": ("node",)}.get(language_of(program) or "", ())
            is_built = file.is_relative_to(self._root) and self._recipe.setup is not None and "/" in launch.program[0]
            own = program if "/" in program else f"./{program}"
            first = (*runs, program) if is_own and runs else (own,) if is_own or is_built else (file.name,)
        return (*first, *arguments)

    def _portable(self, word: str) -> str:
        """With each path into the checkout made relative."""
        inside = rf"(?<![\w./-]){re.escape(str(self._root))}(?![\w.-])[^\s:'\"]*"
        return re.sub(inside, lambda found: posixpath.relpath(found[0], self._cwd.as_posix()), word)

    def _import_path(self, env: Mapping[str, str]) -> dict[str, str]:
        parts = (each for each in env.get("PYTHONPATH", "").split(os.pathsep) if each)
        own = [each for each in parts if (self._cwd / each).is_relative_to(self._root)]
        return {"PYTHONPATH": os.pathsep.join(own)} if own else {}

    def _stdin(self) -> str | None:
        given = self._lab.stdin()
        if not isinstance(given, bytes) or not given:
            return None
        text = given.decode(errors="replace")
        if len(text) > _MOST_TEXT or text.encode() != given:
            raise Unwritable("the command's standard input is too long, or no text, and is no file of the repository")
        return text

    def _expected_file(self) -> str | None:
        file = Path(os.path.normpath(self._cwd / (self._recipe.expected_file or ".")))
        is_own = file.is_relative_to(self._root) and self._is_versioned(file)
        return file.relative_to(self._root).as_posix() if is_own else None

    def _is_versioned(self, file: Path) -> bool:
        return file.relative_to(self._store.top).as_posix() in self._store.entries(self._store.snapshot)

    def _from_anywhere(self, program: str) -> str:
        return os.path.normpath(self._cwd / program) if "/" in program else program

    def _which(self, program: str) -> str | None:
        return shutil.which(self._from_anywhere(program), path=self._lab.site.env.get("PATH"))

    def _interpreter_of(self, program: str) -> str | None:
        """An installed script names its environment's Python in its first line."""
        try:
            with Path(self._which(program) or "").open("rb") as file:
                first = os.fsdecode(file.readline(500))
        except OSError:
            return None
        words = first[2:].split() if first.startswith("#!") else []
        return next((each for each in words if PYTHON.fullmatch(program_name(each))), None)


def _subject(launch: Launch) -> str:
    """The script or module, and its subcommand."""
    runs_others = PYTHON.fullmatch(launch.name) or launch.name in ("node", "go", "tsx", "sh", "bash", "npm", "ts-node")
    words = [each for each in launch.program[bool(runs_others) :] if not each.startswith("-") and each != "run"]
    name = program_name(words[0].rstrip("/")).rpartition(".")[0] if words and language_of(words[0]) else None
    name = name or (program_name(words[0].rstrip("/")) if words else "")
    if not re.fullmatch(r"[A-Za-z][\w.-]{0,30}", name):
        return "command"
    return " ".join([name, *(each for each in words[1:2] if re.fullmatch(r"[a-z][a-z-]{1,15}", each))])

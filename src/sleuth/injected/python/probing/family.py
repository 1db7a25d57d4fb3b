"""Follows the process's children, and tells its ordinary ends from the others."""

from __future__ import annotations

import os
import re
import sys
from typing import Any, Iterator

from .looking import Looker
from .stream import notice

_ENDS_ITS_WORKERS = ("_terminate_pool", "_exit_function", "_finalize_manager")
_RUNTIME = re.compile(r"(?:^|[\s/\\])(?:python[\d.]*|pypy[\d.]*|pytest|node|npm|npx|uv|\S+\.py)(?:\.exe)?(?:\s|$)")
_SHOWS_VARIABLES = re.compile(r"(?:\S*/)?(?:print)?env")
_ENVIRONMENT = 5
"""Its place among the arguments of `fork_exec`."""


class Family:
    def __init__(self, plan: dict[str, Any], looker: Looker) -> None:
        self._plan, self._looker = plan, looker
        self._hooks = os.environ["_SLEUTH_HOOKS"]

    def install(self) -> None:
        usual = os._exit

        def _exit(status: int) -> None:
            if self._is_a_librarys_exit(sys._getframe(1).f_code):
                self.end()
            usual(status)

        _exit.__module__, _exit.__qualname__ = "os", "_exit"
        vars(os)["_exit"] = _exit
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forked)
            self._pass_variables_on()

    def end(self) -> None:
        if self._looker.stream:
            self._looker.stream.send({"end": True})

    def loaded(self) -> None:
        """A fork server only waits once it has loaded the program, and may outlive the command."""
        if "multiprocessing.forkserver" in sys.modules:
            names = [name for path, name in _stack() if path.endswith("forkserver.py")]
            if names == ["main"]:
                self.end()

    def killing(self, pid: int) -> None:
        if any(name in _ENDS_ITS_WORKERS and "multiprocessing" in path for path, name in _stack()):
            notice(self._plan, "stopped", pid=pid)

    def starting(self, arguments: Any, env: Any) -> None:
        """Through `subprocess`, where `fork_exec` can still add the variables."""
        if os.name == "nt":
            self.starting_directly(arguments, env)
        elif self._lacking(os.environ if env is None else env) and "subprocess" in sys.modules:
            vars(sys.modules["subprocess"])["_USE_POSIX_SPAWN"] = False
        line = _line(arguments)
        for name, lead in self._plan["leads"].items():
            is_replaced = re.search(rf"(?<![\w$]){name}=(?!\S*\$\{{?{name})", line) and lead[:-1] not in line
            if is_replaced or (name == "PYTHONPATH" and re.search(self._plan["sealed"], line)):
                notice(self._plan, "sealed", by=name, command=line[:2000])

    def starting_directly(self, arguments: Any, env: Any) -> None:
        if _RUNTIME.search(line := _line(arguments)) and self._lacking(os.environ if env is None else env):
            for name in self._plan["leads"]:
                notice(self._plan, "sealed", by=name, command=line[:2000])

    def shell(self, line: Any) -> None:
        self.starting_directly(line, None)
        self.starting(line, None)

    def replacing(self, arguments: Any, env: Any) -> None:
        self.starting_directly(arguments, env)
        self.starting(arguments, env)
        self.end()

    def _lacking(self, env: Any) -> dict[str, str]:
        """What must be laid over `env` for a child to be entered."""
        given = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
        wanted = {"_SLEUTH_HOOKS": self._hooks, **self._plan["variables"]}
        lacking = {name: value for name, value in wanted.items() if name not in given}
        for name, lead in self._plan["leads"].items():
            if lead[:-1] not in given.get(name, ""):
                lacking[name] = lead + given[name] if given.get(name) else lead[:-1]
        return lacking

    def _pass_variables_on(self) -> None:
        """A test often gives its child a PYTHONPATH of its own."""
        module = __import__("_posixsubprocess")
        usual = module.fork_exec

        def fork_exec(*given: Any) -> Any:
            arguments, pairs = list(given), given[_ENVIRONMENT]
            env = dict(os.environb) if pairs is None else dict(each.split(b"=", 1) for each in pairs)
            if not _SHOWS_VARIABLES.fullmatch(_line(given[0])) and (lacking := self._lacking(env)):
                env.update({os.fsencode(name): os.fsencode(value) for name, value in lacking.items()})
                arguments[_ENVIRONMENT] = [b"=".join(each) for each in env.items()]
            return usual(*arguments)

        vars(module)["fork_exec"] = fork_exec
        if "subprocess" in sys.modules:
            vars(sys.modules["subprocess"])["_fork_exec"] = fork_exec

    def _forked(self) -> None:
        had_stream = self._looker.stream
        self._looker.forked()
        if had_stream and not any(name == "_execute_child" for _, name in _stack()):
            self._looker.begin()

    def _is_a_librarys_exit(self, caller: Any) -> bool:
        """Such as multiprocessing's, after a child's work. One that was only handed `os._exit` does not name it."""
        path = caller.co_filename
        is_library = "-packages" in path or path.startswith(os.path.dirname(os.__file__) + os.sep)
        return is_library and "_exit" in caller.co_names and "timeout" not in os.path.basename(path)


def _stack() -> Iterator[tuple[str, str]]:
    frame: Any = sys._getframe(1)
    while frame:
        yield frame.f_code.co_filename, frame.f_code.co_name
        frame = frame.f_back


def _line(arguments: Any) -> str:
    words = [arguments] if isinstance(arguments, (str, bytes, os.PathLike)) else arguments or ()
    return " ".join(map(os.fsdecode, words))

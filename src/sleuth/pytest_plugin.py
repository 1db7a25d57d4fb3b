"""`pytest --sleuth`: the diagnosis in pytest's summary. PYTEST_DONT_REWRITE

Every pytest beside Sleuth loads this module, so it imports the rest only when there is a failure to diagnose.
Its wrappers have the old form, which pytest 7 to 9 all take.
"""

import os
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

SECONDS = 60
_QUIET_SECONDS = 4
_CAPTURED_CHARS = 4000
_WATCHER = "_sleuth.pytest_hooks"
"""The plugin that Sleuth injects into its own trials."""
# A report's attributes, which xdist carries over from its workers.
_TRACE, _FILE = "_sleuth_trace", "_sleuth_file"


def pytest_addoption(parser: Any) -> None:
    parser.getgroup("terminal reporting").addoption(
        "--sleuth", action="store_true", help="Add Sleuth's diagnosis of the failures to the summary."
    )


def pytest_configure(config: Any) -> None:
    # A command of Sleuth's makes its own diagnosis, and judges the run by its output and its time.
    if config.option.sleuth and not config.pluginmanager.has_plugin(_WATCHER):
        config.pluginmanager.register(_Summary(), "sleuth-summary")


class _Summary:
    def __init__(self) -> None:
        self._env = dict(os.environ)  # Tests may leave theirs behind.
        self._interrupted = False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        outcome = yield
        with suppress(Exception):
            _complete(item, outcome.get_result(), call)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        outcome = yield
        with suppress(Exception):
            _complete(collector, outcome.get_result(), outcome.get_result().call)

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        # Errors of collection, and xdist's --maxfail, end the run with a subclass.
        self._interrupted = excinfo.type is KeyboardInterrupt

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: Any, config: Any) -> None:
        stats = terminalreporter.stats
        if self._interrupted or hasattr(config, "workerinput") or not (stats.get("failed") or stats.get("error")):
            return
        try:
            text = self._diagnosis(terminalreporter, config)
        except KeyboardInterrupt:
            text = "No diagnosis: interrupted."
        except Exception as error:
            text = f"No diagnosis: Sleuth itself failed, with {type(error).__name__}."
        for line in text.split("\n"):
            terminalreporter.write_line(line)

    def _diagnosis(self, terminal: Any, config: Any) -> str:
        from sleuth.reading.own_section import TITLE
        from sleuth.workflows.apart import ask

        terminal.write_sep("=", TITLE)
        request = {
            "text": "\n".join(_output(terminal.stats, config)),
            "folder": str(config.invocation_params.dir),
            "colour": bool(terminal.hasmarkup),
            "width": config.get_terminal_writer().fullwidth if terminal.isatty else None,
            "encoding": getattr(sys.stdout, "encoding", None) or "utf-8",
        }
        folder = _project((terminal.stats.get("failed") or terminal.stats["error"])[0], config)
        done = ask("summary", request, folder=folder, seconds=SECONDS, env=self._env, stop=_notice(terminal))
        if done.status is None:
            return f"No diagnosis within {SECONDS} s. What was indexed is kept, and `sleuth diagnose` has no limit."
        if done.status:
            return "No diagnosis: Sleuth itself failed. Pipe this output to `sleuth diagnose` to see why."
        return done.stdout.decode()


def _notice(terminal: Any) -> Callable[[], bool]:
    """To be called while waiting. It says once why it takes long, and never asks for the end."""
    due: float | None = time.monotonic() + _QUIET_SECONDS

    def tick() -> bool:
        nonlocal due
        if due is not None and time.monotonic() > due:
            due = None
            terminal.write_line("Reading the repository, which is slow only the first time. Ctrl-C skips it.")
            terminal.flush()
        return False

    return tick


def _complete(node: Any, report: Any, call: Any) -> None:
    """pytest's own report has no frames under --tb=no and --tb=line, and no file for a test outside the rootdir."""
    if not report.failed:
        return
    setattr(report, _FILE, str(node.path))
    option = node.config.option
    style = option.tbstyle
    if call.excinfo and style in ("no", "line"):
        option.tbstyle = "short"
        try:
            setattr(report, _TRACE, str(node.repr_failure(call.excinfo)))
        finally:
            option.tbstyle = style


def _file(report: Any, config: Any) -> Path:
    return Path(getattr(report, _FILE, None) or config.rootpath / report.nodeid.partition("::")[0])


def _project(report: Any, config: Any) -> Path:
    """A folder of it. The rootdir may be anywhere: under `-c /dev/null` it is /dev."""
    file = _file(report, config)
    usual: tuple[Path, ...] = (config.rootpath, config.invocation_params.dir)
    return next((each for each in usual if file.is_relative_to(each)), file.parent)


def _test_id(report: Any, config: Any) -> str:
    """From where pytest was started. Its own `cwd_relative_nodeid` takes another type in each version."""
    path = os.path.relpath(_file(report, config), config.invocation_params.dir)
    return "".join((Path(path).as_posix(), *report.nodeid.partition("::")[1:]))


def _output(stats: dict[str, list[Any]], config: Any) -> Iterator[str]:
    """The failures as pytest prints them by default, whatever this run's options hide."""
    yield _ruled("test session starts", "=")
    # pytest prints paths from where it was started, and Sleuth reads them from this folder.
    yield f"rootdir: {config.invocation_params.dir}"
    parts = [("error", "ERRORS", "ERROR"), ("failed", "FAILURES", "FAILED")]
    parts = [part for part in parts if stats.get(part[0])]
    for key, banner, _ in parts:
        yield _ruled(banner, "=")
        for report in stats[key]:
            if report.when == "collect":
                yield _ruled(f"ERROR collecting {_test_id(report, config)}", "_")
            else:
                yield _ruled(f"ERROR at {report.when} of " * (key == "error") + (report.head_line or "test"), "_")
            yield getattr(report, _TRACE, None) or report.longreprtext
            for title, content in report.sections:
                yield _ruled(title, "-")
                yield content[-_CAPTURED_CHARS:].split("\n", len(content) > _CAPTURED_CHARS)[-1].rstrip("\n")
    yield _ruled("short test summary info", "=")
    for key, _, word in parts:
        yield from (f"{word} {_test_id(report, config)}" for report in stats[key])
    yield _ruled(", ".join(f"{len(stats[key])} {key}" for key, _, _ in parts) + " in 0.00s", "=")


def _ruled(title: str, rule: str) -> str:
    side = rule * max((79 - len(title)) // 2, 3)
    return f"{side} {title} {side}"

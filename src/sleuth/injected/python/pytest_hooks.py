"""The pytest plugin. PYTEST_DONT_REWRITE

Its wrappers are generators, so they put no frame under a test. They have the old form, which pytest 7 to 9 all take.
"""

from __future__ import annotations

import os
from typing import Any, Generator

import pytest

from . import boot
from .ordering import arranged

Wrapper = Generator[None, Any, None]

_NO_REPORTS: dict[str, Any] = {
    "xmlpath": None,
    "htmlpath": None,
    "json_report": False,
    "report_log": None,
    "allure_report_dir": None,
    "log_file": os.devnull,
    "pastebin": None,
    "basetemp": None,
    "cacheclear": False,
    "cov_source": [],
    "snapshot_update": False,
    "update_snapshots": False,
    "benchmark_autosave": None,
    "benchmark_save": None,
    "benchmark_json": None,
}
"""A rerun leaves what the user's run wrote as it is, and cannot miss a coverage threshold."""
_NO_OTHER_CHOICE = {"lf": False, "stepwise": False, "stepwise_skip": False, "maxfail": 0, "testmon": False}
_NO_WORKERS = {"numprocesses": 0, "dist": "no", "distload": False, "tx": []}
_RUNS_NO_TESTS = ("collectonly", "showfixtures", "show_fixtures_per_test", "setupplan", "cacheshow")

boot.withdraw("PYTEST_PLUGINS", boot.PLUGIN, ",")
_recorder = boot.attached[0]
_plan = _recorder.plan
_arrangement = _plan.get("arrangement") or {}
pytest_plugins = [f"{__package__}.screening.plugin"] if _plan.get("screen") and not _plan["is_worker"] else []


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any) -> Wrapper:
    """pytest-cov reads its options this early."""
    with _recorder:
        _adjust(early_config.known_args_namespace)
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: Any) -> Wrapper:
    with _recorder:
        _adjust(config.option)
        chosen = (*_arrangement.get("loaded", ()), *(_plan["tests"] or ()))
        files = list(dict.fromkeys(test.partition("::")[0] for test in chosen))
        # Importing the other test modules takes time, and may be what makes a test fail.
        if files and all(os.path.isfile(file) and "[" not in file for file in files):
            config.args, config.option.pyargs = files, False
        config.pluginmanager.register(_Watcher(config), "sleuth-watcher")
        if _arrangement:
            config.pluginmanager.register(_Arranger(config), "sleuth-arranger")
    yield


def _adjust(options: Any) -> None:
    changes = dict(_NO_REPORTS) if _plan["is_rerun"] else {}
    if _plan["tests"] is not None or _arrangement.get("shuffle") is not None:
        changes.update(_NO_OTHER_CHOICE)
        # Groups are part of the tests' names, and only workers add them.
        if getattr(options, "dist", None) != "loadgroup":
            changes.update(_NO_WORKERS)
    vars(options).update({name: value for name, value in changes.items() if hasattr(options, name)})


class _Plugin:
    def __init__(self, config: Any) -> None:
        self._config = config
        self._root, self._here = config.rootpath, config.invocation_params.dir

    def _name(self, nodeid: object) -> str:
        """As pytest prints it: from the current folder. By the path's parts, since tests mock `os.path`."""
        file, separator, rest = str(nodeid).partition("::")
        parts, here = (self._root / file).parts, self._here.parts
        shared = next(
            (at for at, pair in enumerate(zip(parts, here)) if pair[0] != pair[1]), min(len(parts), len(here))
        )
        return "/".join(("..",) * (len(here) - shared) + parts[shared:]) + separator + rest


class _Arranger(_Plugin):
    """Sets the order of the tests, and writes down what is needed to have the same order again."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self._files: list[str] = []
        if _arrangement["watched"]:
            from .state import Witness

            self._witness = Witness(os.path.dirname(_plan["path"]), str(self._root), _arrangement["imports"])

    def pytest_sessionstart(self) -> None:
        with _recorder:
            options = vars(self._config.option)
            plugins = {
                "randomly": "randomly_seed" in options,
                "random_order": options.get("random_order_enabled"),
                "xdist": options.get("dist", "no") != "no",
            }
            if not _plan["is_worker"]:
                used = [name for name, is_used in plugins.items() if is_used]
                _recorder.results.add(kind="session", selectors=options.get("file_or_dir") or [], plugins=used)

    def pytest_collectstart(self, collector: Any) -> None:
        with _recorder:
            if isinstance(collector, pytest.Module) and collector.nodeid.endswith(".py"):
                self._files.append(self._name(collector.nodeid))

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: Any) -> None:
        """This comes after every plugin that reorders the tests."""
        with _recorder:
            _recorder.results.add(kind="collected", files=list(dict.fromkeys(self._files)))
            session.items[:] = arranged(session.items, lambda item: self._name(item.nodeid), _arrangement)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if _plan["is_worker"]:
            _recorder.results.add(kind="begin-in-worker", test=self._name(nodeid))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> Wrapper:
        """If the test gets as far as its call, the state with its fixtures replaces that without them."""
        if _arrangement["watched"] and _arrangement["watched"] == self._name(item.nodeid):
            with _recorder:
                self._witness.write(item)
        yield

    pytest_runtest_call = pytest_runtest_setup


class _Watcher(_Plugin):
    """Under xdist, the workers see inside the tests and the controller lists their results."""

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        boot.offer("PYTHONPATH", _plan["startup"], os.pathsep)
        os.environ.update({boot.PLAN: _plan["path"], boot.WORKER: "1"})

    def pytest_sessionstart(self) -> None:
        if not any(getattr(self._config.option, name, None) for name in _RUNS_NO_TESTS):
            self._report(kind="start")
        with _recorder:
            cache = getattr(self._config, "cache", None)
            if cache and _plan["is_rerun"]:
                store = cache.set
                cache.set = lambda key, value: None if key.startswith("cache/") else store(key, value)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        yield
        with _recorder:
            if _plan["tests"] is not None:
                wanted = set(_plan["tests"])
                items[:] = [item for item in items if self._name(item.nodeid) in wanted]

    def pytest_collectreport(self, report: Any) -> None:
        with _recorder:
            if report.failed:
                _recorder.results.add(kind="unloadable", name=self._name(report.nodeid))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        with _recorder:
            self._report(kind="begin", test=self._name(nodeid))

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Wrapper:
        _recorder.resume()
        yield
        _recorder.pause()

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        outcome = yield
        with _recorder:
            if outcome.excinfo is None and outcome.get_result().failed:
                _recorder.note_failure(self._name(item.nodeid), call.excinfo.value if call.excinfo else None)

    def pytest_runtest_logreport(self, report: Any) -> None:
        with _recorder:
            if report.outcome in ("failed", "skipped") or (report.passed and report.when == "call"):
                self._report(kind="result", test=self._name(report.nodeid), result=report.outcome)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        with _recorder:
            _recorder.finish(self._name(nodeid))

    def pytest_sessionfinish(self) -> None:
        _recorder.close()

    def _report(self, **record: str) -> None:
        if not _plan["is_worker"]:
            _recorder.results.add(**record)

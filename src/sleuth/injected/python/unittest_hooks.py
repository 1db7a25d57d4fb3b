"""Listens to the result object of unittest's main program, without putting a frame under any test."""

from __future__ import annotations

import sys
import unittest
from typing import Any, Callable, Iterator

from .ordering import arranged
from .recorder import Recorder

_RESULTS = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
}


def install(recorder: Recorder) -> None:
    runner: Any = unittest.TextTestRunner
    make_result, run_tests = runner._makeResult, unittest.TestProgram.runTests

    def make_watched_result(self: Any) -> Any:
        result = make_result(self)
        if sys._getframe(2).f_code is run_tests.__code__:
            # Runners that the tests start themselves are left alone.
            runner._makeResult = make_result
            _Watcher(recorder).listen_to(result)
            recorder.reach("loaded")
        return result

    runner._makeResult = make_watched_result
    tests, arrangement = recorder.plan["tests"], recorder.plan.get("arrangement") or {}
    if tests is not None or arrangement.get("shuffle") is not None:
        _select(None if tests is None else set(tests), arrangement)


def _select(wanted: set[str] | None, arrangement: dict[str, Any]) -> None:
    """A name may be a test's, or that of the class or module whose set-up failed."""
    program: Any = unittest.TestProgram
    run_tests = program.runTests

    def run_selected(self: Any) -> None:
        program.runTests = run_tests
        tests = [test for test in _flat(self.test) if wanted is None or wanted.intersection(_scopes(test))]
        self.test = unittest.TestSuite(arranged(tests, lambda test: test.id(), arrangement))
        self.failfast = False
        run_tests(self)

    program.runTests = run_selected


def _flat(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        for each in suite:
            yield from _flat(each)
    else:
        yield suite


def _scopes(test: Any) -> tuple[str, ...]:
    kind = type(test)
    whole = (test._testMethodName,) if _is_unloadable(test) else (f"{kind.__module__}.{kind.__qualname__}",)
    return (test.id(), kind.__module__, *whole)


def _is_unloadable(test: Any) -> bool:
    return type(test).__module__ == "unittest.loader" and type(test).__name__ == "_FailedTest"


def _name(test: Any) -> str:
    """An error outside any test comes under a name such as `setUpClass (shop.Cart)`; a subtest holds its test."""
    name: str = (test.test_case if type(test).__name__ == "_SubTest" else test).id()
    return name if isinstance(test, unittest.TestCase) else name.rpartition("(")[2].rstrip(")")


class _Watcher:
    """It collects between tests too, so a class's set-up counts as part of its first test."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def listen_to(self, result: Any) -> None:
        self._result = result
        for method, outcome in _RESULTS.items():
            self._before(result, method, self._listener(outcome))
        self._before(result, "addSubTest", self._on_subtest)
        self._before(result, "startTest", lambda test: self._recorder.results.add(kind="begin", test=_name(test)))
        self._before(result, "stopTest", self._on_stop)
        self._before(result, "stopTestRun", self._on_end)
        self._recorder.results.add(kind="start")
        self._recorder.resume()

    def _before(self, result: Any, name: str, listener: Callable[..., None]) -> None:
        method = getattr(result, name)

        def both(*arguments: Any, **options: Any) -> Any:
            with self._recorder:
                listener(*arguments, *options.values())
            return method(*arguments, **options)

        setattr(result, name, both)

    def _listener(self, outcome: str) -> Callable[..., None]:
        return lambda test, error=None: self._on_result(outcome, test, error)

    def _on_result(self, outcome: str, test: Any, error: Any) -> None:
        if _is_unloadable(test):
            self._recorder.results.add(kind="unloadable", name=test._testMethodName)
            return
        self._recorder.results.add(kind="result", test=_name(test), result=outcome)
        if outcome == "failed":
            self._recorder.pause()
            self._recorder.note_failure(_name(test), error and error[1])
            self._recorder.resume()
            if not isinstance(test, unittest.TestCase):
                self._on_stop(test)

    def _on_subtest(self, test: Any, subtest: Any, error: Any) -> None:
        if error:
            self._on_result("failed", test, error)

    def _on_stop(self, test: Any) -> None:
        self._recorder.pause()
        self._recorder.finish(_name(test))
        if self._recorder.is_done:
            self._result.stop()
        self._recorder.resume()

    def _on_end(self) -> None:
        self._recorder.pause()
        self._recorder.close()

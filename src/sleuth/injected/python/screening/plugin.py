"""The stages of a pytest run, for the screener. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from typing import Any, Generator

import pytest

from .. import boot

Wrapper = Generator[None, Any, None]

_screener: Any = boot.attached[0]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests() -> Wrapper:
    _screener.reach("unloaded")
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    """Otherwise each fork would leave a numbered folder among the user's own."""
    config.option.basetemp = os.path.join(_screener.plan["screen"]["temporary"], "p")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtestloop() -> Wrapper:
    _screener.reach("loaded")
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: Any) -> Wrapper:
    # Laying out a traceback takes longer than most tests.
    item.repr_failure = item._repr_failure_py = lambda *arguments, **options: "failed"
    yield
    if _screener.is_done:
        item.session.shouldfail = "screened"  # `shouldstop` would lay out one of its own.


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish() -> None:
    _screener.end()

import contextlib
import gc
import os
import signal
import sys
from importlib.machinery import PathFinder

import pytest
from hypothesis import HealthCheck, settings

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
with contextlib.suppress(ImportError):
    from hypothesis.internal.conjecture import providers

    # Hypothesis draws on the constants of whatever modules are loaded, so a seed would give each worker other examples.
    providers.is_local_module_file = lambda path: False

# Collection makes many objects and little garbage.
gc.set_threshold(50_000)


class PlainImports:
    """pytest would compile all of Sleuth anew in each worker, to rewrite its assertions, since it holds a plugin."""

    @staticmethod
    def find_spec(name, path, target=None):
        return PathFinder.find_spec(name, path) if name.startswith("sleuth.") else None


sys.meta_path.insert(0, PlainImports)

# The tests start programs by the thousand, and each start would pay for these.
QUICK_STARTS = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # The plugins installed here triple the time of a small pytest run.
    "OPENBLAS_NUM_THREADS": "1",  # Its idle threads spin when NumPy is imported.
    "GOGC": "400",  # Go's compiler and linker, and esbuild, end long before memory matters.
    "npm_config_update_notifier": "false",
}


def pytest_collection_finish():
    """The modules and the tests live to the end, so no collection of garbage need walk them."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def isolated_environment(tmp_path_factory):
    """No test touches the user's cache, or depends on their settings or git configuration."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("SLEUTH_", "GIT_"))]:
            patch.delenv(name)
        for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS"):
            patch.delenv(name, raising=False)
        # Node parses every certificate as it starts, which takes 0.1 s, and no test makes it use one.
        patch.delenv("NODE_EXTRA_CA_CERTS", raising=False)
        for name, value in QUICK_STARTS.items():
            patch.setenv(name, value)
        patch.setenv("SLEUTH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        # A pytest that a test starts would otherwise spend minutes removing the folders of this suite's earlier runs.
        patch.setenv("PYTEST_DEBUG_TEMPROOT", str(tmp_path_factory.mktemp("pytests")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        yield

"""The way in. Python runs this at start-up, since its folder leads PYTHONPATH; if that is lost, nothing breaks."""

import os
import sys


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [each for each in sys.path if each != here]
    sys.path_importer_cache.pop(here, None)
    before = set(sys.modules)
    package = sys.modules["_sleuth"] = type(sys)("_sleuth")
    package.__path__ = [os.path.dirname(here)]
    try:
        __import__("_sleuth.boot").boot.attach(here, before)
    except Exception:  # The program must run regardless. Sleuth sees that nothing was written, and says so.
        return


_start()
# Now the user's own. Where there is none, `site` expects this ImportError.
_kept_alive = sys.modules.pop("sitecustomize")
__import__("sitecustomize")

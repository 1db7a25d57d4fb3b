"""The way in. Python runs this at start-up, since its folder leads PYTHONPATH; if that is lost, nothing breaks.

Any Python may come across it, so it keeps to syntax that all of them read.
"""

import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [_each for _each in sys.path if _each != _here]
sys.path_importer_cache.pop(_here, None)
_before = set(sys.modules)
_package = sys.modules["_sleuth"] = type(sys)("_sleuth")
_package.__path__ = [os.path.dirname(_here)]
try:  # noqa: SIM105 - importing contextlib would show in the program's modules
    __import__("_sleuth.boot").boot.attach(_here, _before)
except Exception:  # The program must run regardless. Sleuth sees that nothing was written, and says so.
    pass

# Now the user's own. Where there is none, `site` expects this ImportError.
_kept_alive = sys.modules.pop("sitecustomize")
__import__("sitecustomize")

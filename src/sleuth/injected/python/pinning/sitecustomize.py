"""The way in for `pins`, in every Python process of a command. Any Python may come across it."""

import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [_each for _each in sys.path if _each != _here]
sys.path_importer_cache.pop(_here, None)
sys.modules.setdefault("_sleuth", type(sys)("_sleuth")).__path__ = [os.path.dirname(_here)]
try:  # noqa: SIM105 - importing contextlib would show in the program's modules
    __import__("_sleuth.pins").pins.install()
except Exception:  # The program must run regardless. Then the pin changes nothing, and is not blamed.
    pass

# Now the user's own. Where there is none, `site` expects this ImportError.
_kept_alive = sys.modules.pop("sitecustomize")
__import__("sitecustomize")

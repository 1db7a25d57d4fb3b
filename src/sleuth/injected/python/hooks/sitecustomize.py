"""The way in for the modules that `_SLEUTH_HOOKS` names, in every Python process. Any Python may come across it."""

import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [_each for _each in sys.path if _each != _here]
sys.path_importer_cache.pop(_here, None)
sys.modules.setdefault("_sleuth", type(sys)("_sleuth")).__path__ = [os.path.dirname(_here)]
for _name in os.environ.get("_SLEUTH_HOOKS", "").split():
    try:  # noqa: SIM105 - importing contextlib would show in the program's modules
        __import__("_sleuth." + _name, fromlist=["install"]).install()
    except Exception:  # The program must run regardless. Sleuth sees that the hook wrote nothing.
        pass

# Now the user's own. Where there is none, `site` expects this ImportError.
_kept_alive = sys.modules.pop("sitecustomize")
__import__("sitecustomize")

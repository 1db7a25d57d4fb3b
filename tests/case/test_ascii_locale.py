"""A case whose program runs in an ASCII locale, and has other letters in its name."""

import sys

from investigating import PLAN, RIGHT, SHOP, Shop
from support import write

ASCII_ONLY = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_its_frames_are_found_and_its_probes_placed(tmp_path):
    case = Shop(write(tmp_path, {"läden.py": SHOP, "other.toml": PLAN.replace("shop.py", "läden.py")}))
    assert case("open", "--", sys.executable, "läden.py", env=ASCII_ONLY)["origin"]["path"] == "läden.py"
    case("plan", "other.toml")
    assert case("test", env=ASCII_ONLY)["verdicts"] == RIGHT

"""The command line: a thin front over the workflows."""

import os
import sys

# PYTHONPATH is set for the project under test, which may have a `click` or a `yaml` of its own, and a broken one.
_THEIRS = {os.path.abspath(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each}  # noqa: PTH100
sys.path.sort(key=_THEIRS.__contains__)

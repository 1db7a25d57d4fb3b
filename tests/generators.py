"""The modules of `tools/`, which is no package."""

import sys
from importlib import import_module

from support import ROOT

sys.path.append(str(ROOT / "tools"))
command_reference, json_schema, references, results = map(
    import_module, ("command_reference", "json_schema", "references", "results")
)
